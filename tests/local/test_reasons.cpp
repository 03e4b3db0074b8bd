#include <limpid/local/reasons.hpp>

#include "support/numbers.hpp"

namespace {

limpid::Reasons reasons_for(const Matrix& values, const limpid::ReasonOptions& options = {},
                            Index missing_column = -1) {
  const limpid::ShapValues shap{
      .values = values, .base_values = {0}, .players = limpid::Players::grouped({}, values.cols())};
  Matrix data = Matrix::Zero(1, values.cols());
  if (missing_column >= 0) data(0, missing_column) = missing;
  return limpid::reasons(shap, 0, data, options);
}

List<std::string> texts_of(const limpid::Reasons& found) {
  List<std::string> texts;
  for (const limpid::Reason& reason : found.reasons) texts.push_back(reason.text + (reason.nearly_ties ? "~" : ""));
  return texts;
}

}  // namespace

TEST_CASE("Only adverse contributions are reasons, however few", "[local]") {
  CHECK(texts_of(reasons_for(Matrix{{-9, 1, 0, 2}})) == List<std::string>{"f3", "f1"});
  CHECK(texts_of(reasons_for(Matrix{{-9, 1, 0, 2}}, {.adverse = limpid::Direction::falling})) ==
        List<std::string>{"f0"});
}

TEST_CASE("Columns are grouped before they are ranked", "[local]") {
  const auto found = reasons_for(Matrix{{3, 2, 2, 5, -5}},
                                 {.codes = {{"R1", "Too much debt", {1, 2}}, {"R2", "Cancels out", {3, 4}}}});
  CHECK(texts_of(found) == List<std::string>{"Too much debt", "f0"});
  CHECK((found.reasons[0].code == "R1" && found.reasons[0].contribution == 4));
}

TEST_CASE("A near tie at the cut keeps its order and is flagged", "[local]") {
  CHECK(texts_of(reasons_for(Matrix{{1, 9, 7, 1, 5}})) == List<std::string>{"f1", "f2", "f4", "f0~"});
  CHECK(texts_of(reasons_for(Matrix{{1, 0.96, 0.9}})) == List<std::string>{"f0~", "f1", "f2"});
}

TEST_CASE("A missing value is called missing, not low", "[local]") {
  CHECK(texts_of(reasons_for(Matrix{{1}}, {.codes = {{"R", "Income too low", {0}}}}, 0)) ==
        List<std::string>{"f0 is missing"});
  CHECK(texts_of(reasons_for(Matrix{{1}}, {.codes = {{"R", "Income too low", {0}, "No income given"}}}, 0)) ==
        List<std::string>{"No income given"});
}

TEST_CASE("A code is called missing only if its most adverse part is", "[local]") {
  const limpid::ReasonOptions debt{.codes = {{"R", "Debt too high", {0, 1}}}};
  CHECK(texts_of(reasons_for(Matrix{{1, 2}}, debt, 0)) == List<std::string>{"Debt too high"});
  CHECK(texts_of(reasons_for(Matrix{{1, 2}}, debt, 1)) == List<std::string>{"f1 is missing"});
}
