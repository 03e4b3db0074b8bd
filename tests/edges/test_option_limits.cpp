// Each option takes its least value, and is refused by name below that, or where it would have no effect.
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "support/numbers.hpp"

namespace option_limits {
namespace {

using namespace limpid;

struct Subject {
  Matrix data = normal_rows(40, 6);
  Vector row = data.row(0);
  Matrix few = data.bottomRows(3);
  Vector labels = (data.col(0).array() > 0).cast<double>();
  TreeEnsemble trees = fit_random_forest(data, labels, {.trees = 2});
  ModelRef model = described([](Row x) { return 1 / (1 + std::exp(-x[0] * x[1] - x[2])); },
                             {.task = Task::binary, .unit = OutputUnit::probability});
};

void check_least(const std::string& option, Index least, const std::function<void(Index)>& call) {
  CAPTURE(option, least);
  CHECK_NOTHROW(call(least));
  CHECK_THROWS_WITH(call(least - 1), says(option));
}

/// The call's result is of no interest, which the macro spares each line from saying.
#define CHECK_LEAST(option, least, ...) check_least(option, least, [&](Index n) { static_cast<void>(__VA_ARGS__); })

/// For an option that is a real number, and may be 0 but no less.
double just(Index n) { return 1e-9 * static_cast<double>(n); }

TEST_CASE("The options of models and of the global methods have their least values", "[edges]") {
  const Subject s;
  const auto first = [](Row x) { return x[0]; };
  CHECK_LEAST("features", 0, described(first, {.features = n}));
  CHECK_LEAST("outputs", 0, described(first, {.outputs = n}));
  CHECK_LEAST("batch_rows", 0, described(first, {.batch_rows = n}));
  CHECK_LEAST("outputs", 1, OutputRules({}, n, "test"));
  CHECK_LEAST("column", 0, Players({{.features = {n}}}));
  CHECK_LEAST("trees", 1, fit_random_forest(s.data, s.labels, {.trees = n}));
  CHECK_LEAST("min_leaf_rows", 1, fit_random_forest(s.data, s.labels, {.trees = 1, .min_leaf_rows = n}));
  CHECK_LEAST("max_depth", 0, fit_random_forest(s.data, s.labels, {.trees = 1, .max_depth = n}));
  CHECK_LEAST("threads", 0, s.trees.predict(s.data, {.threads = static_cast<int>(n)}));
  CHECK_LEAST("repeats", 1, permutation_importance(s.model, s.data, s.labels, {.repeats = n}));
  CHECK_LEAST("conditional_bins", 0, permutation_importance(s.model, s.data, s.labels, {.conditional_bins = n}));
  CHECK_LEAST("curves", 0, partial_dependence(s.model, s.data, 0, {.curves = n}));
  CHECK_LEAST("points", 2, partial_dependence(s.model, s.data, 0, {.grid = {.points = n}}));
  CHECK_LEAST("levels", 0, partial_dependence(s.model, s.data, 0, {.grid = {.levels = n}}));
  CHECK_LEAST("bins", 1, ale(s.model, s.data, 0, {.bins = n}));
  CHECK_LEAST("bins", 1, pair_ale(s.model, s.data, {0, 1}, {.bins = n}));
  CHECK_LEAST("sample", 2, interaction_strength(s.model, s.data, {.sample = n}));
  CHECK_LEAST("strongest", 0, interaction_strength(s.model, s.data, {.sample = 5, .strongest = n}));
}

TEST_CASE("The options of the methods for one row have their least values", "[edges]") {
  const Subject s;
  const ShapValues shap = shap_values(s.trees, s.row);
  const auto seeded = [](std::uint64_t seed) { return List<double>{1, static_cast<double>(seed)}; };
  CHECK_LEAST("coalitions", 0, shap_values(s.model, s.row, s.few, {.coalitions = n}));
  CHECK_LEAST("precision", 0, shap_values(s.trees, s.row, s.few, {.precision = just(n)}));
  CHECK_LEAST("precision", 0, kernel_shap(s.model, s.row, s.few, {.precision = just(n)}));
  CHECK_LEAST("sample", 0, exact_shap(s.model, s.row, s.few, {.masking = {.sample = n}}));
  CHECK_LEAST("coalitions", 0, Explainer(s.model, s.few, {.coalitions = n}));
  CHECK_LEAST("coalitions", 0, loss_shap(s.model, s.data.topRows(2), {0, 1}, s.few, {.coalitions = n}));
  // An order of six players and its reverse take 10 coalitions, beside the empty and the full one.
  CHECK_LEAST("coalitions", 22, permutation_shap(s.model, s.row, s.few, {.coalitions = n}));
  CHECK_LEAST("players", 1, Hierarchy::balanced(n));
  CHECK_LEAST("players", 1, Hierarchy::from_merges(n, {}));
  CHECK_LEAST("batch_rows", 0, text_game([](const std::string&) { return 0.0; }, "a b", {.batch_rows = n}));
  CHECK_LEAST("steps", 1, faithfulness(s.trees, s.row, s.few, shap, {.steps = n}));
  CHECK_LEAST("random_orders", 0, faithfulness(s.trees, s.row, s.few, shap, {.random_orders = n}));
  CHECK_LEAST("top", 1, reasons(shap, 0, s.row, {.top = n}));
  CHECK_LEAST("near_tie", 0, reasons(shap, 0, s.row, {.near_tie = just(n)}));
  CHECK_LEAST("top", 0, contribution_table(shap, 0, s.row, {}, n));
  CHECK_LEAST("top", 1, plot::shap_bars(shap, {.top = n}));
  CHECK_LEAST("top", 0, lime(s.model, s.row, s.data, {.samples = 50, .top = n}));
  CHECK_LEAST("kernel_width", 0, lime(s.model, s.row, s.data, {.samples = 50, .kernel_width = just(n)}));
  CHECK_LEAST("ridge", 0, lime(s.model, s.row, s.data, {.samples = 50, .ridge = just(n)}));
  CHECK_LEAST("runs", 2, stability(seeded, n, 1));
  CHECK_LEAST("top", 1, stability(seeded, 2, n));
  CHECK_LEAST("top", 1, agreement({1, 2}, {2, 1}, n));
  CHECK_LEAST("budget", 200, anchor(s.model, s.row, s.data, {.budget = n}));
  CHECK_LEAST("effort", 1, output_range(s.trees, {}, {.effort = n}));
}

TEST_CASE("The options of a counterfactual have their least values", "[edges]") {
  const Subject s;
  CHECK_LEAST("count", 1, counterfactuals(s.trees, s.row, s.data, n));
  CHECK_LEAST("margin", 0, counterfactual(s.trees, s.row, s.data, {.margin = just(n)}));
  CHECK_LEAST("max_changes", 0, counterfactual(s.trees, s.row, s.data, {.max_changes = n}));
  CHECK_LEAST("budget", 3, counterfactual(s.trees, s.row, s.data, {.budget = n}));
  CHECK_LEAST("change_cost", 0, counterfactual(s.trees, s.row, s.data, {.change_cost = just(n)}));
  CHECK_LEAST("effort", 0, counterfactual(s.trees, s.row, s.data, {.effort = n}));
  CHECK_LEAST("near_data", 0, counterfactual(s.trees, s.row, s.data, {.near_data = just(n)}));
  CHECK_LEAST("rounding", 0, counterfactual(described(s.model, {.rounding = just(n)}), s.row, s.data));
  CHECK_LEAST("relative_rounding", 0,
              counterfactual(described(s.model, {.relative_rounding = just(n)}), s.row, s.data));
}

TEST_CASE("The options of the comparisons and of the report have their least values", "[edges]") {
  const Subject s;
  CHECK_LEAST("regions", 0, compare_models(s.trees, s.trees, s.data, {.regions = n}));
  CHECK_LEAST("cases", 0, compare_models(s.trees, s.trees, s.data, {.cases = n}));
  CHECK_LEAST("explained_rows", 0, compare_models(s.trees, s.trees, s.data, {.explained_rows = n}));
  CHECK_LEAST("budget", 0, compare_models(s.trees, s.trees, s.data, {.budget = n}));
  CHECK_LEAST("bins", 2, compare_periods(s.trees, s.data, s.data, {.bins = n}));
  CHECK_LEAST("explained_rows", 0, compare_periods(s.trees, s.data, s.data, {.explained_rows = n}));
  CHECK_LEAST("budget", 0, compare_periods(s.trees, s.data, s.data, {.budget = n}));
  CHECK_LEAST("max_groups", 2, compare_segments(s.trees, s.data, 0, {.max_groups = n, .min_rows = 5}));
  CHECK_LEAST("min_rows", 1, compare_segments(s.trees, s.data, 0, {.min_rows = n}));
  CHECK_LEAST("bins", 2, compare_segments(s.trees, s.data, 0, {.min_rows = 5, .bins = n}));
  CHECK_LEAST("budget", 0, compare_segments(s.trees, s.data, 0, {.min_rows = 5, .budget = n}));
  CHECK_LEAST("budget", 0, validation_report(s.trees, s.few, {.cases = List<Index>(), .budget = n}));
  CHECK_LEAST("budget", 40, validation_report(s.model, s.data, {.budget = n}));
}

#undef CHECK_LEAST

TEST_CASE("An option that would have no effect is refused by name", "[edges]") {
  const Subject s;
  const auto refused = [](const std::string& option) { return says('`' + option + "` does not apply"); };
  const auto greedy = CounterfactualSearch::greedy;
  CHECK_THROWS_WITH(counterfactual(s.model, s.row, s.data, {.cutoff = 0.5, .range = Range{0, 1}}), refused("cutoff"));
  CHECK_THROWS_WITH(counterfactual(s.model, s.row, s.data, {.target_class = 1, .range = Range{0, 1}}),
                    refused("target_class"));
  CHECK_THROWS_WITH(counterfactual(s.model, s.row, s.data, {.search = greedy, .change_cost = 2}),
                    refused("change_cost"));
  CHECK_THROWS_WITH(counterfactual(s.model, s.row, s.data, {.search = greedy, .near_data = 2}), refused("near_data"));
  CHECK_THROWS_WITH(counterfactual(s.trees, s.row, s.data, {.search = greedy, .effort = 2}), refused("effort"));
  CHECK_THROWS_WITH(counterfactual(s.model, s.row, s.data, {.effort = 2}), refused("effort"));
  CHECK_THROWS_WITH(counterfactual(s.model, s.row, s.data, {.candidates = {0}}), refused("candidates"));
  CHECK_THROWS_WITH(counterfactual(s.model, s.row, s.data, {.labels = s.labels}), refused("labels"));
  CHECK_THROWS_WITH(partial_dependence(s.model, s.data, 0, {.grid = {.points = 5, .values = {1}}}), refused("points"));
  CHECK_THROWS_WITH(partial_dependence(s.model, s.data, 0, {.grid = {.lower = 0, .values = {1}}}), refused("lower"));
  CHECK_THROWS_WITH(partial_dependence(s.model, s.data, 0, {.grid = {.upper = 1, .values = {1}}}), refused("upper"));
  CHECK_THROWS_WITH(partial_dependence(s.model, s.data, 0, {.grid = {.values = {1}, .levels = 2}}), refused("levels"));
  CHECK_THROWS_WITH(shap_values(s.trees, s.row, {.coalitions = 50}), refused("coalitions"));
  CHECK_THROWS_WITH(shap_values(s.trees, s.row, {.precision = 1}), refused("precision"));
  CHECK_THROWS_WITH(shap_values(s.trees, s.row, {.masking = {.weights = {1}}}), refused("masking.weights"));
  CHECK_THROWS_WITH(shap_values(s.trees, s.row, {.masking = {.sample = 1}}), refused("masking.sample"));
  CHECK_THROWS_WITH(shap_values(s.trees, s.row, {.masking = {.features = {1}}}), refused("masking.features"));
  CHECK_THROWS_WITH(shap_values(s.trees, s.row, s.few, {.scale = Scale::loss}), says("loss_shap"));
  CHECK_THROWS_WITH(exact_shap(s.trees, s.row, s.few, {.scale = Scale::loss}), says("loss_shap"));
  CHECK_THROWS_WITH(Explainer(s.trees, s.few, {.scale = Scale::loss}), says("loss_shap"));
  CHECK_THROWS_WITH(compare_periods(s.trees, s.data, s.data, {.queries = s.labels}), refused("queries"));
  CHECK_THROWS_WITH(compare_periods(s.trees, s.data, s.data, {.later_queries = s.labels}), refused("later_queries"));
  CHECK_THROWS_WITH(compare_models(s.trees, s.trees, s.data, {.queries = s.labels}), refused("queries"));
  CHECK_THROWS_WITH(compare_segments(s.trees, s.data, 0, {.queries = s.labels}), refused("queries"));
  CHECK_THROWS_WITH(feature_profiles(s.trees, s.data, {.queries = s.labels}), refused("queries"));
  CHECK_THROWS_WITH(validation_report(s.trees, s.data, {.later = {.weights = {1}}}), refused("later"));
  CHECK_THROWS_WITH(validation_report(s.trees, s.data, {.background_weights = {1}}), refused("background_weights"));
  CHECK_THROWS_WITH(validation_report(s.trees, s.data, {.cases = List<Index>(), .adverse_class = 1}),
                    refused("adverse_class"));
}

TEST_CASE("A value that is no number, or a part that is empty, is refused", "[edges]") {
  const Subject s;
  const Vector zeros = Vector::Zero(40);
  CHECK_THROWS_WITH(counterfactual(s.model, s.row, s.data, {.cutoff = missing}), says("the cutoff is nan"));
  CHECK_THROWS_WITH(quality(s.model, s.data, s.labels, {.cutoff = infinity}), says("the cutoff is inf"));
  CHECK_THROWS_WITH(anchor(s.model, s.row, s.data, {.range = Range{1, 0}}), says("lower <= upper"));
  CHECK_THROWS_WITH(ale(s.model, s.data, 0, {.weights = zeros}), says("the weights sum to 0"));
  CHECK_THROWS_WITH(quality(s.model, s.few, {0, 1, missing}), says("nan at row 2"));
  CHECK_THROWS_WITH(metrics::mse({0, 1}, Matrix{{0}, {missing}}), says("the predictions hold nan"));
  CHECK_THROWS_WITH(performance(s.model, s.data, {}), says("no labels"));
  CHECK_THROWS_WITH(agreement({1, missing}, {1, 2}), says("nan"));
  CHECK_THROWS_WITH(agreement({1, 2}, {1}), says("values"));
  CHECK_THROWS_WITH(Players({{.name = "nobody"}}), says("'nobody' has no columns"));
  CHECK_THROWS_WITH(Schema({{}}, {{.name = "nobody"}}), says("'nobody' is empty"));
  CHECK_THROWS_WITH(text_game([](const std::string&) { return 0.0; }, " ?! "), says("no words"));
  CHECK_THROWS_WITH(image_game([](Row x) { return x[0]; }, {0, missing}, Segments::grid(1, 2, 1, 2), {.blur = 1}),
                    says("`blur` needs finite values"));
  CHECK_THROWS_WITH(TreeEnsemble({.features = 1, .base = {infinity}}), says("the base margin is inf"));
  CHECK_THROWS_WITH(TreeEnsemble({.features = 1, .divisor = 0.5}), says("the divisor is 0.5"));
  CHECK_THROWS_WITH(TreeEnsemble({.features = 1, .link = {.scale = missing}}), says("scale is nan"));
  CHECK_THROWS_WITH(TreeEnsemble({.features = 1, .meaning = {.cutoff = missing}}), says("the cutoff is nan"));
  CHECK_THROWS_WITH(Pipeline(s.model, {.inputs = {{{{.sources = {0}, .weights = {infinity}}}}}}),
                    says("a weight is not finite"));
}

}  // namespace
}  // namespace option_limits
