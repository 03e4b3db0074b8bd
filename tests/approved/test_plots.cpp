// Every plot, on tables with the values that make one hard to draw.
#include "approval.hpp"
#include "scenes.hpp"

namespace {

void check_plot(const std::string& name, const std::string& picture) { check_approved(name + ".svg", picture); }

}  // namespace

TEST_CASE("The plots of contributions are as approved", "[approved]") {
  using namespace limpid;
  const auto& scene = scenes::loan_scene();
  const Matrix loans = scene.test.data.topRows(70);
  const ShapValues shap = shap_values(scene.forest, loans, loans);
  check_plot("loans-bars", plot::shap_bars(shap, {.top = 5}));
  check_plot("loans-waterfall", plot::waterfall(shap, 2, loans, {.top = 5}));
  check_plot("loans-beeswarm", plot::beeswarm(shap, loans));
  check_plot("loans-income-scatter", plot::shap_dependence(shap, loans, "income", {}, "debt"));
  check_plot("loans-debt-scatter", plot::shap_dependence(shap, loans, "debt"));
  check_plot("loans-region-scatter", plot::shap_dependence(shap, loans, "region", {.width = 360}, "grade"));
  check_plot("loans-interactions", plot::interactions(TreeShap(scene.forest).interactions(loans), {.top = 5}));
  check_plot("loans-importance",
             plot::importance(permutation_importance(scene.forest, scene.test.data, scene.test.labels)));
  check_plot("loans-lime", plot::lime(lime(scene.forest, loans.row(2), loans, {.samples = 300})));
  check_plot("loans-counterfactual",
             plot::counterfactual(counterfactual(scene.forest, loans.row(2), loans, {.cutoff = 0.7})));
  check_plot("loans-faithfulness",
             plot::faithfulness(faithfulness(scene.forest, loans.row(2), loans, {shap, 2}, {.random_orders = 4})));

  const ModelRef price = scenes::house_model();
  const Matrix houses = scenes::houses(80, 1).data;
  const ShapValues amounts = shap_values(price, houses, houses.bottomRows(6));
  check_plot("houses-waterfall", plot::waterfall(amounts, 0, houses, {.width = 340}));
  check_plot("houses-cut-waterfall", plot::waterfall(amounts, 5, {}, {.notes = false, .x_limits = {0, 1e6}}));
  check_plot("houses-beeswarm", plot::beeswarm(amounts, houses, {.top = 3, .width = 420}));
  check_plot("houses-area-scatter", plot::shap_dependence(amounts, houses, 0));
  check_plot("houses-district-scatter", plot::shap_dependence(amounts, houses, "district", {.top = 6}));
  const auto slopes = [&](std::uint64_t seed) {
    return lime(price, houses.row(0), houses, {.samples = 60, .seed = seed}).slopes;
  };
  check_plot("houses-stability", plot::stability(stability(slopes, 5, 3, scenes::house_schema())));
}

TEST_CASE("The plots of effects are as approved", "[approved]") {
  using namespace limpid;
  const auto& scene = scenes::loan_scene();
  const DependenceOptions brief{.grid = {.points = 8}, .curves = 4};
  const auto check_curves = [&](const std::string& name, const ModelRef& model, const Matrix& data, Index feature) {
    const PartialDependence dependence = partial_dependence(model, data, feature, brief);
    check_plot(name + "-dependence", plot::partial_dependence(dependence));
    check_plot(name + "-ale", plot::ale(ale(model, data, feature, {.bins = 6}), dependence, {.width = 480}));
  };
  const Matrix houses = scenes::houses(300, 1).data;
  check_curves("loans-income", ModelRef(scene.forest), scene.test.data, scenes::income);
  check_curves("loans-home", ModelRef(scene.forest), scene.test.data, scenes::home);
  check_curves("houses-area", scenes::house_model(), houses, 0);
  check_curves("houses-district", scenes::house_model(), houses, 2);
  check_curves("houses-garden", scenes::house_model(), houses, 3);
  check_plot("flowers-cut-dependence",
             plot::partial_dependence(partial_dependence(scenes::flower_model(), scenes::flowers(50, 1).data, 0, brief),
                                      {.output = 1, .x_limits = {-1, 1}, .y_limits = {0.1, 0.4}}));
  const PartialDependence common =
      partial_dependence(scenes::house_model(), houses, 2, {.grid = {.levels = 5}, .curves = 0});
  check_plot("houses-common-districts", plot::partial_dependence(common));
  check_plot("houses-telling-districts", plot::ale(ale(scenes::house_model(), houses, 2), common, {.top = 3}));
  const Grid grid{.points = 4};
  check_plot("loans-surface", plot::surface(pair_ale(scene.forest, scene.test.data, {"debt", "home"}, {.bins = 3})));
  check_plot("houses-surface", plot::surface(pair_dependence(scenes::house_model(), houses, {"district", "garden"},
                                                             {.first_grid = grid, .second_grid = grid})));
  check_plot("loans-histogram", plot::histogram(scene.forest.predict(scene.test.data), scene.test.labels));
  check_plot("houses-histogram", plot::histogram(scenes::houses(300, 1).labels, {}, {.y_limits = {0, 15}}));
}

TEST_CASE("The plots of a model's performance and of its features are as approved", "[approved]") {
  using namespace limpid;
  const auto& scene = scenes::loan_scene();
  const Performance decided = performance(scene.forest, scene.test.data, scene.test.labels, {.cutoff = 0.4});
  check_plot("loans-roc", plot::roc(decided));
  check_plot("loans-separation", plot::separation(decided));
  check_plot("loans-calibration", plot::calibration(decided));
  check_plot("loans-lift", plot::lift(decided));
  check_plot("loans-confusion", plot::confusion(decided));
  const auto scores = described([&](const Matrix& rows) { return Matrix(5 * scene.forest.predict(rows)); },
                                {.classes = {"repaid", "defaulted"}, .unit = OutputUnit::score});
  check_plot("loans-calibration-of-scores", plot::calibration(performance(scores, scene.test.data, scene.test.labels)));

  const scenes::Rows houses = scenes::houses(400, 1);
  const Performance amounts = performance(scenes::house_model(), houses.data, houses.labels);
  check_plot("houses-calibration", plot::calibration(amounts));
  check_plot("houses-residuals", plot::residuals(amounts));
  check_plot("houses-residual-histogram", plot::residual_histogram(amounts));
  const scenes::Rows flowers = scenes::flowers(300, 1);
  check_plot("flowers-confusion",
             plot::confusion(performance(scenes::flower_model(), flowers.data, flowers.labels), {.width = 360}));

  const auto of_loans = feature_profiles(scene.forest, scene.test.data, scene.test.labels);
  const auto of_houses = feature_profiles(scenes::house_model(), houses.data, houses.labels, {.levels = 6});
  for (const std::string name : {"income", "debt", "region"}) {
    check_plot("loans-" + name + "-profile", plot::distribution(of_loans[name]));
  }
  check_plot("houses-area-profile", plot::distribution(of_houses[0], {.width = 400}));
  check_plot("houses-district-profile", plot::distribution(of_houses["district"]));
  check_plot("houses-garden-profile", plot::distribution(of_houses["garden"]));
}

TEST_CASE("The plots of columns with long tails are as approved", "[approved]") {
  using namespace limpid;
  Matrix data = scenes::bells(400, 3, 1);
  data.col(0) = (data.col(0).array() / 2 + 1.6).square().square().square();
  data.col(1) = data.col(1).array().cube() * data.col(2).array().abs() / 1e6;
  const ModelRef model =
      described([](Row x) { return x[0] * (1 + x[2] / 4) + 1e7 * x[1]; }, {.task = Task::regression});
  const Vector labels = model.predict(data) + 20 * scenes::bells(400, 1, 2);
  const auto profiles = feature_profiles(model, data, labels);
  check_plot("tail-profile", plot::distribution(profiles[0]));
  check_plot("tails-profile", plot::distribution(profiles[1]));
  check_plot("tail-ale", plot::ale(ale(model, data, 0), partial_dependence(model, data, 0, {.grid = {.points = 5}})));
  check_plot("tails-histogram", plot::histogram(data.col(1)));
  const Matrix some = data.topRows(120);
  check_plot("tails-scatter", plot::shap_dependence(shap_values(model, some, data.bottomRows(3)), some, 1));
  check_plot("tail-residuals", plot::residuals(performance(model, data, labels)));
}

TEST_CASE("The plots of comparisons are as approved", "[approved]") {
  using namespace limpid;
  const auto& [forest, challenger, opaque, test, later] = scenes::loan_scene();
  const SegmentComparison homes = compare_segments(forest, test.data, test.labels, "home");
  check_plot("loans-segments", plot::segments(homes));
  check_plot("loans-segment-shares", plot::segments(homes, &Segment::share));
  check_plot("loans-segment-biases", plot::segments(homes, &Segment::bias, {.notes = false}));
  check_plot("loans-segment-ratios", plot::segments(homes, &Segment::decision_ratio));
  check_plot("loans-segment-metrics", plot::segments(homes, &Segment::metric, {.width = 400}));
  check_plot("loans-segment-gap", plot::segment_gap(homes, "other", {.top = 3}));
  const PeriodComparison periods = compare_periods(forest, test.data, later.data, {.explained_rows = 100});
  check_plot("loans-drift", plot::drift(periods));
  check_plot("loans-shift", plot::shift(periods["income"].values, {.top = 5}));
  check_plot("loans-contribution-drift", plot::contribution_drift(periods, {.top = 3}));
  const ModelComparison versus = compare_models(forest, challenger, test.data, test.labels);
  check_plot("loans-model-gaps", plot::model_gaps(versus));
  check_plot("loans-region-gaps", plot::region_gaps(versus, 0, {.top = 4}));
}
