// Arguments and options that cannot be used. Each error must name its cause.
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "support/numbers.hpp"

namespace refusals {
namespace {

using namespace limpid;

double chance(Row x) { return 1 / (1 + std::exp(-x[0] - x[1])); }

List<double> three_shares(Row x) { return {chance(x) / 2, chance(x) / 2, 1 - chance(x)}; }

const Matrix& rows() {
  static const Matrix data = normal_rows(40, 2);
  return data;
}

Vector labels_from(std::initializer_list<double> pattern) {
  return as_row(pattern).replicate(1, rows().rows() / std::ssize(pattern)).transpose();
}

Tree stump() {
  return {.nodes = {{.feature = 0, .left = 1, .right = 2}, {}, {}}, .values = {0, -1, 1}, .covers = {2, 1, 1}};
}

ModelRef with_meaning(Task task, OutputUnit unit) { return described(chance, {.task = task, .unit = unit}); }

TEST_CASE("A view or a schema that contradicts itself is refused", "[edges]") {
  const double* const nowhere = nullptr;
  CHECK_THROWS_WITH(DataView(nowhere, 2, 3), says("2 x 3 values at a null pointer"));
  CHECK_THROWS_WITH(DataView(rows().data(), -1, 3), says("cannot view -1 x 3"));
  CHECK_THROWS_WITH(Labels(rows()).numbers(), says("40 x 2") && says("of_output"));
  CHECK_THROWS_WITH(Schema({Feature{.name = "city", .labels = {"Lyon"}}}), says("must be Kind::categorical"));
  CHECK_THROWS_WITH(Schema({{.name = "city", .kind = Kind::categorical, .unseen = UnseenLabel::as_other}}),
                    says("as_other"));
  CHECK_THROWS_WITH(Schema({{.name = "city", .hashed = true}}), says("`hashed`"));
}

TEST_CASE("Trees whose parts do not fit each other are refused", "[edges]") {
  const auto with_tree = [](const auto& change) {
    Tree tree = stump();
    change(tree);
    return TreeEnsemble({.features = 2, .trees = {tree}});
  };
  CHECK_THROWS_WITH(with_tree([](Tree& tree) { tree.covers.pop_back(); }), says("2 covers for 3 nodes"));
  CHECK_THROWS_WITH(with_tree([](Tree& tree) { tree.linear_leaves.resize(2); }), says("one entry per node"));
  CHECK_THROWS_WITH(with_tree([](Tree& tree) { tree.linear_leaves = {{}, {.features = {0}}, {}}; }),
                    says("0 slopes for 1 features"));
  CHECK_THROWS_WITH(TreeEnsemble({.features = 0}), says("0 features"));
  CHECK_THROWS_WITH(TreeEnsemble({.features = 1, .routing = {.zero_band = 1}}), says("count as zero"));
  CHECK_THROWS_WITH(fit_random_forest(rows(), labels_from({0, 1}), {.features_per_split = 3}),
                    says("features_per_split is 3"));
}

TEST_CASE("A description must fit the model that it describes", "[edges]") {
  const TreeEnsemble trees({.features = 2, .trees = {stump()}});
  CHECK_THROWS_WITH(described(trees, {.features = 3}), says("3 features but takes 2"));
  CHECK_THROWS_WITH(described(trees, {.outputs = 2}), says("2 outputs but has 1"));
  CHECK_THROWS_WITH(described(chance, {.additive = std::make_shared<AdditiveTerms>()}),
                    says("`intercepts` and `fill`"));
  CHECK_THROWS_AS(shap_values(described(three_shares, {.trees = trees}), rows(), rows()), ModelError);
}

TEST_CASE("Options of the methods that are out of range or incomplete are refused", "[edges]") {
  const ModelRef model = with_meaning(Task::binary, OutputUnit::probability);
  const Vector row = rows().row(0);
  CHECK_THROWS_WITH(anchor(model, row, rows(), {.precision = 1}), says("precision is 1"));
  CHECK_THROWS_WITH(anchor(model, row, rows(), {.precision = 0}), says("precision is 0"));
  CHECK_THROWS_WITH(anchor(model, row, rows(), {.confidence = 1}), says("confidence is 1"));
  CHECK_THROWS_WITH(anchor(model, row, rows(), {.confidence = 0}), says("confidence is 0"));
  CHECK_THROWS_WITH(counterfactual(model, row, rows(), {.derived = {1}}), says("go together"));
  CHECK_THROWS_WITH(counterfactual(three_shares, row, rows(), {.range = Range{0, 0.1}}), says("`output`"));
  CHECK_THROWS_WITH(partial_dependence(model, rows(), 0, {.grid = {.lower = 0.6, .upper = 0.4}}),
                    says("from percentile 0.6 to 0.4"));
  const Schema grouped({{.name = "height"}, {.name = "weight"}}, {{.name = "size", .features = {0, 1}}});
  CHECK_THROWS_WITH(ale(model, rows(), "size", {.schema = grouped}), says("'size' is a group") && says("'height'"));
  CHECK_THROWS_WITH(plot::ale(ale(model, rows(), 0), partial_dependence(model, rows(), 1)), says("different features"));

  const ShapValues shap = shap_values(model, rows().topRows(2), rows(), {.schema = grouped});
  CHECK_THROWS_WITH(reasons(shap, 0, rows()), says("40 rows but the SHAP values have 2"));
  CHECK_THROWS_AS(reasons(shap, 0, rows().topRows(2), {.codes = {{"H", "", {0}}, {"W", "", {1}}}}), InvalidArgument);
  CHECK_THROWS_WITH(reasons(shap_values(three_shares, row, rows()), 0, row), says("`output`"));
}

TEST_CASE("TreeSHAP refuses a scale that it cannot give, and an output of the wrong size", "[edges]") {
  const TreeEnsemble trees({.features = 2, .trees = {stump()}, .link = {LinkKind::sigmoid}});
  CHECK_THROWS_WITH(TreeShap(trees, {.scale = Scale::logit}), says("Scale::margin or Scale::prediction"));
  CHECK_THROWS_WITH(TreeShap(with_offset(trees), normal_rows(3, 3), {.scale = Scale::prediction}), says("offset"));
  std::array<double, 3> room{};
  CHECK_THROWS_WITH(TreeShap(trees).explain_row(rows().row(0), room), says("room for 2 values, not 3"));
}

TEST_CASE("A game refuses parts and values that are not its own", "[edges]") {
  const Vector image = Vector::Zero(12);
  CHECK_THROWS_WITH(Segments::grid(2, 2, 3, 1), says("3 x 1 does not fit"));
  CHECK_THROWS_WITH((Segments{.height = 2, .width = 2, .labels = {0}}.players()), says("1 labels"));
  CHECK_THROWS_WITH(image_game(chance, image, Segments::grid(2, 2, 2, 1), {.channels_first = true, .fill = {1, 2}}),
                    says("it needs 1, 3 or 12"));
  const ShapValues of_two = shap_values(chance, rows().row(0), rows());
  CHECK_THROWS_WITH(plot::text(of_two, "one two three"), says("2 players, but there are 3"));

  const ShapValues of_first = shap_values(chance, rows().row(0), rows(), {.masking = {.features = {0}}});
  CHECK_THROWS_WITH(faithfulness(chance, rows().row(0), rows(), of_first, {.masking = {.features = {1}}}),
                    says("'f0' where the game has 'f1'"));
  const ShapValues of_pairs = exact_shap([](Row x) { return List<double>{x[0], x[1]}; }, rows().row(0), rows());
  CHECK_THROWS_WITH(faithfulness(three_shares, rows().row(0), rows(), of_pairs, {.output = 0}),
                    says("of 2 outputs, but the game has 3"));
  const LimeResult of_last = lime(three_shares, rows().row(0), rows(), {.samples = 50, .output = 2});
  CHECK_THROWS_WITH(faithfulness(three_shares, rows().row(0), rows(), of_last, {.output = 1}),
                    says("explain output 2"));
  const ModelRef named = described(chance, {.classes = {"no", "yes"}});
  CHECK_THROWS_WITH(faithfulness(named, rows().row(0), rows(), of_two, {.output = "no"}), says("not about 'no'"));
  CHECK(faithfulness(named, rows().row(0), rows(), of_two, {.output = "yes"}).output == 0);
}

TEST_CASE("A metric says why it does not suit the task or the labels", "[edges]") {
  const auto score = [](const ModelRef& model, const Labels& labels, const Metric& metric, const Values& queries = {}) {
    return permutation_importance(model, rows(), labels, metric, {.queries = queries});
  };
  const ModelRef amounts = with_meaning(Task::regression, OutputUnit::target);
  const ModelRef chances = with_meaning(Task::binary, OutputUnit::probability);
  CHECK_THROWS_WITH(score(amounts, {labels_from({0, 1}), {"low", "high"}}, metrics::mse), says("labels are words"));
  CHECK_THROWS_WITH(score(chances, {labels_from({0, 2}), {"low", "high"}}, metrics::auc),
                    says("no position among the 2 words"));
  CHECK_THROWS_WITH(score(chances, labels_from({0.5, 1.5}), metrics::mse), says("neither its classes nor shares"));
  CHECK_THROWS_WITH(score(chances, labels_from({1, 2}), metrics::concordance), says("neither risks nor times"));
  CHECK_THROWS_WITH(score(with_meaning(Task::survival, OutputUnit::target), labels_from({3, -2}), metrics::mse),
                    says("censored"));
  CHECK_THROWS_WITH(
      score(with_meaning(Task::ranking, OutputUnit::score), labels_from({0, 5000}), metrics::ndcg, labels_from({1})),
      says("use ndcg_linear"));
  const Vector perfect = chances.predict(rows());
  CHECK_THROWS_WITH(permutation_importance(amounts, rows(), perfect, {.comparison = Comparison::ratio}),
                    says("mse is 0"));
}

TEST_CASE("A challenger whose answers cannot be matched is refused", "[edges]") {
  const auto two_amounts = described([](Row x) { return List<double>{x[0], x[1]}; }, {.task = Task::regression});
  CHECK_THROWS_WITH(compare_models(with_meaning(Task::regression, OutputUnit::target), two_amounts, rows()),
                    says("2 outputs but the first model has 1"));

  const auto shares = [](Row x) {
    const List<double> odds{std::exp(2 * x[0]), std::exp(2 * x[1]), 1};
    const double total = odds[0] + odds[1] + odds[2];
    return List<double>{odds[0] / total, odds[1] / total, odds[2] / total};
  };
  const auto rotated = [&](Row x) { return List<double>{shares(x)[1], shares(x)[2], shares(x)[0]}; };
  const ModelDescription nameless{.task = Task::multiclass, .unit = OutputUnit::probability};
  CHECK(compare_models(described(shares, nameless), described(shares, nameless), rows()).matching.empty());
  CHECK_THROWS_WITH(compare_models(described(shares, nameless), described(rotated, nameless), rows()), says("order"));
}

}  // namespace
}  // namespace refusals
