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
  CHECK(found.reasons[0].code == "R1");
  CHECK(found.reasons[0].contribution == 4);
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

TEST_CASE("Codes take the names of features and groups, and reasons are looked up by them", "[local]") {
  const limpid::Schema schema({{"age"}, {"debt"}, {"income"}, {"rents"}, {"owns"}}, {{"housing", {3, 4}, true}});
  const limpid::ShapValues shap{.values = Matrix{{0, 0, 0, 0, -1, 2, 3, 4}},
                                .base_values = {0, 0},
                                .players = limpid::Players::grouped(schema, 5),
                                .about = {.method = "by hand"}};
  const Matrix data = Matrix::Zero(1, 5);
  const limpid::Reasons found = limpid::reasons(
      shap, 0, data, {.codes = {{"D", "Debt", {"debt", 2}}, {"H", "Housing", {"housing"}}}, .output = 1});
  CHECK(texts_of(found) == List<std::string>{"Debt", "Housing"});
  CHECK(found.reason("income").value().contribution == 5);
  CHECK(found.reason(1).value().code == "D");
  CHECK(found.reason("housing").value().features == List<Index>{3, 4});
  CHECK_FALSE(found.reason("age").has_value());
  CHECK(found.players == shap.players);
  CHECK(found.about.method == "by hand");
  CHECK(found.output == 1);
  CHECK_THROWS_WITH(limpid::reasons(shap, 0, data, {.near_tie = -1}), says("near_tie is -1"));
  CHECK_THROWS_WITH(found.reason("height"), says("no feature named 'height'"));
  CHECK_THROWS_WITH(limpid::reasons(shap, 0, data, {.codes = {{"X", "", {"height"}}}}),
                    says("no feature named 'height'"));
  CHECK_THROWS_WITH(limpid::reasons(shap, 0, data, {.codes = {{"A", "", {"debt"}}, {"B", "", {1}}}}),
                    says("two codes"));
}

TEST_CASE("A code can name a player that no schema knows", "[local]") {
  const limpid::ShapValues shap{
      .values = Matrix{{1, 2}}, .base_values = {0}, .players = {{"size", {0, 2}}, {"colour", {1}}}};
  const Matrix data = Matrix::Zero(1, 3);
  CHECK(texts_of(limpid::reasons(shap, 0, data, {.codes = {{"S", "Too large", {"size"}}}})) ==
        List<std::string>{"colour", "Too large"});
}
