#include <limpid/local/reasons.hpp>
#include <limpid/shap/kernel.hpp>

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
  CHECK_THROWS_WITH(limpid::reasons(shap, 0, data, {.codes = {{"X", "", {"height"}}}, .output = 1}),
                    says("no feature named 'height'"));
  CHECK_THROWS_WITH(limpid::reasons(shap, 0, data, {.codes = {{"A", "", {"debt"}}, {"B", "", {1}}}, .output = 1}),
                    says("two codes"));
}

TEST_CASE("A code can name a player that no schema knows", "[local]") {
  const limpid::ShapValues shap{
      .values = Matrix{{1, 2}}, .base_values = {0}, .players = {{"size", {0, 2}}, {"colour", {1}}}};
  const Matrix data = Matrix::Zero(1, 3);
  CHECK(texts_of(limpid::reasons(shap, 0, data, {.codes = {{"S", "Too large", {"size"}}}})) ==
        List<std::string>{"colour", "Too large"});
}

TEST_CASE("The adverse class is named where the labels do not settle it", "[local]") {
  const Matrix data = Matrix::Zero(1, 2);
  const auto explained = [](const List<std::string>& classes, const Matrix& values) {
    limpid::ShapValues shap{.values = values,
                            .base_values = List<double>(values.cols() / 2, 0.5),
                            .players = limpid::Players::grouped({}, 2)};
    shap.about.meaning.classes = classes;
    return shap;
  };
  // In both, f0 makes the first class more likely and f1 the second.
  const Matrix values = GENERATE(Matrix{{-0.2, 0.1}}, Matrix{{0.2, -0.1, -0.2, 0.1}});
  const limpid::ShapValues words = explained({"bad", "good"}, values);
  CHECK_THROWS_WITH(limpid::reasons(words, 0, data), says("`adverse_class`"));
  const limpid::Reasons bad = limpid::reasons(words, 0, data, {.adverse_class = "bad"});
  CHECK(texts_of(bad) == List<std::string>{"f0"});
  CHECK(bad.adverse_class == "bad");
  CHECK(texts_of(limpid::reasons(words, 0, data, {.adverse_class = "good"})) == List<std::string>{"f1"});

  const limpid::Reasons event = limpid::reasons(explained({"0", "1"}, values), 0, data);
  CHECK(texts_of(event) == List<std::string>{"f1"});
  CHECK(event.adverse_class == "1");
}

TEST_CASE("A contribution within its sampling error is no reason", "[local]") {
  const limpid::ShapValues shap{.values = Matrix{{1, 0.9, 0.3, -1}},
                                .standard_errors = Matrix::Constant(1, 4, 0.1),
                                .base_values = {0},
                                .players = limpid::Players::grouped({}, 4)};
  const limpid::Reasons found = limpid::reasons(shap, 0, Matrix::Zero(1, 4).eval());
  CHECK(texts_of(found) == List<std::string>{"f0~", "f1"});
  CHECK(found.undecided == 1);
}

TEST_CASE("Sampled SHAP gives no reason that the model ignores", "[local]") {
  // Five features are found and enumerated. Fifteen are too many for that, and the others' values are noise.
  const auto [read, estimator] =
      GENERATE(std::pair<Index, limpid::KernelEstimator>(5, limpid::KernelEstimator::corrected),
               std::pair<Index, limpid::KernelEstimator>(15, limpid::KernelEstimator::regression));
  const auto risk = [count = read](Row x) {
    return 1 / (1 + std::exp(-std::accumulate(x.begin(), x.begin() + count, 0.0)));
  };
  limpid::Random random(1, "applicants");
  // Most features speak for the applicants, which leaves room in their lists.
  const Matrix rows = Matrix::NullaryExpr(30, 30, [&] { return 0.5 * random.normal() - 0.5; });
  const limpid::ShapValues shap = limpid::kernel_shap(risk, rows, Vector::Zero(30).eval(), {.estimator = estimator});
  Index listed = 0;
  for (Index row = 0; row < rows.rows(); ++row) {
    for (const limpid::Reason& reason : limpid::reasons(shap, row, rows).reasons) {
      CHECK(reason.features[0] < read);
      CHECK(rows(row, reason.features[0]) > 0);
      ++listed;
    }
  }
  CHECK(listed >= 15);
}

TEST_CASE("Reasons say what they only assume to be adverse", "[local]") {
  limpid::ShapValues shap{.values = Matrix{{-1, -2}}, .base_values = {0}, .players = limpid::Players::grouped({}, 2)};
  const Matrix data = Matrix::Zero(1, 2);
  CHECK(limpid::reasons(shap, 0, data).assumed_adverse == "a higher output");
  shap.about.meaning.task = limpid::Task::binary;
  CHECK(limpid::reasons(shap, 0, data).assumed_adverse == "the second class");
  CHECK(limpid::reasons(shap, 0, data, {.adverse = limpid::Direction::rising}).assumed_adverse.empty());
  CHECK(limpid::reasons(shap, 0, data, {.adverse_class = 0}).reasons.size() == 2);
  CHECK_THROWS_WITH(limpid::reasons(shap, 0, data, {.adverse_class = "1"}), says("no labels"));
  shap.about.meaning.classes = {"0", "1"};
  CHECK(limpid::reasons(shap, 0, data).assumed_adverse == "class 1");
  CHECK(limpid::reasons(shap, 0, data, {.adverse_class = "1"}).assumed_adverse.empty());
}
