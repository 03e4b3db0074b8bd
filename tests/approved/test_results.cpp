// What each result prints and saves, for each kind of model.
#include "approval.hpp"
#include "scenes.hpp"

namespace {

/// Adds the methods that suit any model. `feature` is a number, and `other` any other column.
void add_common_methods(Transcript& out, const limpid::ModelRef& model, const scenes::Rows& rows, Index feature,
                        Index other) {
  using namespace limpid;
  const Matrix& data = rows.data;
  const Matrix few = data.topRows(2);
  const Matrix background = data.bottomRows(12);
  const Grid grid{.points = 4, .levels = 4};
  out.add("quality", quality(model, data, rows.labels, {.weights = rows.weights}));
  out.add("performance", performance(model, data, rows.labels, {.weights = rows.weights}));
  out.add("importance", permutation_importance(model, data, rows.labels, {.repeats = 3}));
  out.add("conditional importance",
          permutation_importance(
              model, data, rows.labels,
              {.repeats = 2, .comparison = Comparison::ratio, .conditional_bins = 4, .weights = rows.weights}));
  out.add("correlations", correlations(data, {.schema = model.description().schema}));
  out.add("dependence", partial_dependence(model, data, feature, {.grid = grid, .curves = 2, .centred = true}));
  out.add_saved("all dependences", partial_dependence_of_all(model, data, {.grid = grid, .curves = 0}));
  out.add("ALE", ale(model, data, feature, {.bins = 4, .weights = rows.weights}));
  out.add("another ALE", ale(model, data, other, {.bins = 4}));
  out.add("pair dependence", pair_dependence(model, data, {feature, other}, {.first_grid = grid, .second_grid = grid}));
  out.add_saved("pair ALE", pair_ale(model, data, {feature, other}, {.bins = 3}));
  out.add("interaction strength", interaction_strength(model, data, {.sample = 30, .strongest = 3}));
  out.add("SHAP", shap_values(model, few, background));
  const LimeResult nearby = lime(model, data.row(1), data, {.samples = 400});
  out.add("LIME", nearby);
  out.add("faithfulness", faithfulness(model, data.row(1), background, nearby, {.random_orders = 3}));
  out.add("profiles", feature_profiles(model, data, rows.labels, {.bins = 3, .levels = 4, .weights = rows.weights}));
}

}  // namespace

TEST_CASE("The results of a forest of loans are as approved", "[approved]") {
  using namespace limpid;
  const auto& [forest, challenger, opaque, test, later] = scenes::loan_scene();
  Transcript out;
  add_common_methods(out, ModelRef(forest), test, scenes::income, scenes::north);
  const Matrix few = test.data.topRows(6);
  const ShapValues sampled = permutation_shap(opaque, few.topRows(2), few, {.coalitions = 40});
  out.add("sampled SHAP", sampled);
  out.add("reasons from a sample", reasons(sampled, 1, few.topRows(2), {.adverse_class = "repaid"}));
  out.add("reasons", reasons(shap_values(forest, few), 2, few,
                             {.codes = {{"M", "Too little money", {"income", "debt"}}}, .adverse_class = "defaulted"}));
  out.add("interactions", exact_interactions(forest, few.row(1), test.data.bottomRows(12)));
  out.add("chosen interactions", TreeShap(forest).interactions(few.row(0), {.pairs = {{"debt", "home"}}}));
  out.add("loss", loss_shap(forest, few.topRows(2), {1, 0}, few));
  out.add("counterfactuals", counterfactuals(forest, few.row(0), test.data, 2, {.fixed = {"age"}}));
  out.add("no counterfactual", counterfactual(forest, few.row(0), test.data, {.cutoff = 0.999}));
  out.add("anchor", anchor(forest, few.row(0), test.data));
  out.add("short anchor", anchor(forest, few.row(0), test.data, {.precision = 0.999, .budget = 300}));
  out.add("monotone", verify_monotone(forest, "debt", Direction::rising));
  out.add("range", output_range(forest, Box::around(few.row(0), 0.1)));
  out.add("largest effect", largest_effect(forest, {"age"}, {.box = Box::of(test.data)}));
  out.add("sufficient reason", sufficient_reason(forest, few.row(0)));
  out.add("segments", compare_segments(forest, test.data, test.labels, "home", {.weights = test.weights}));
  out.add("segments of a number", compare_segments(opaque, test.data, "income", {.bins = 2, .budget = 20'000}));
  out.add("periods",
          compare_periods(forest, test.data, later.data, {.labels = test.labels, .later_labels = later.labels}));
  out.add("challenger", compare_models(forest, challenger, test.data, test.labels, {.explained_rows = 300}));
  out.check("loans");
}

TEST_CASE("The results of a function of houses are as approved", "[approved]") {
  using namespace limpid;
  const ModelRef model = scenes::house_model();
  const scenes::Rows rows = scenes::houses(400, 1);
  const scenes::Rows later = scenes::houses(300, 2, 1.2);
  const auto by_area = described([](Row x) { return 40'000 + 1200 * x[0]; }, model.description());
  Transcript out;
  add_common_methods(out, model, rows, 0, 3);
  out.add("counterfactual", counterfactual(model, rows.data.row(0), rows.data, {.range = Range{300'000, 310'000}}));
  out.add("anchor", anchor(model, rows.data.row(0), rows.data, {.range = Range{0, 250'000}}));
  out.add("segments", compare_segments(model, rows.data, rows.labels, "district", {.max_groups = 4, .budget = 50'000}));
  out.add("periods", compare_periods(model, rows.data, later.data, {.weights = rows.weights, .budget = 50'000}));
  out.add("challenger", compare_models(model, by_area, rows.data, rows.labels, {.budget = 50'000}));
  const auto slopes = [&](std::uint64_t seed) {
    return lime(model, rows.data.row(0), rows.data, {.samples = 60, .seed = seed}).slopes;
  };
  out.add("stability", stability(slopes, 4, 2, scenes::house_schema()));
  out.add("agreement", agreement(slopes(0), slopes(1), 3, scenes::house_schema()));
  out.check("houses");
}

TEST_CASE("The results of a function of three classes are as approved", "[approved]") {
  using namespace limpid;
  const ModelRef model = scenes::flower_model();
  const scenes::Rows rows = scenes::flowers(400, 1);
  const scenes::Rows later = scenes::flowers(300, 2, 0.7);
  Transcript out;
  add_common_methods(out, model, rows, 0, 2);
  out.add("interactions", exact_interactions(model, rows.data.row(1), rows.data.bottomRows(12)));
  out.add("counterfactual", counterfactual(model, rows.data.row(0), rows.data));
  out.add("anchor", anchor(model, rows.data.row(0), rows.data));
  out.add("segments", compare_segments(model, rows.data, rows.labels, "stem", {.bins = 2, .budget = 20'000}));
  out.add("periods", compare_periods(model, rows.data, later.data,
                                     {.labels = rows.labels, .later_labels = later.labels, .budget = 20'000}));
  out.add("challenger", compare_models(model, scenes::flower_model(2), rows.data, rows.labels, {.budget = 20'000}));
  out.check("flowers");
}
