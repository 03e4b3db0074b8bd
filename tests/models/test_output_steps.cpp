#include <cmath>
#include <limpid/limpid.hpp>

#include "support/random_trees.hpp"

namespace {

using limpid::MapKind;
using limpid::OutputStep;
using limpid::ValueMap;

/// Each of three features adds a staircase from -2 to 2, in steps of a half, to every output. Output k has it k + 1
/// times for feature k.
limpid::EnsembleParts staircase_parts(Index outputs = 1) {
  limpid::EnsembleParts parts{.features = 3, .base = List<double>(outputs, 0.0)};
  for (std::int32_t feature = 0; feature < 3; ++feature) {
    for (int edge = 0; edge < 8; ++edge) {
      for (Index k = 0; k < outputs; ++k) {
        const double height = 0.25 * static_cast<double>(k == feature ? k + 1 : 1);
        const limpid::Node split{.feature = feature, .threshold = edge / 2.0 - 1.75, .left = 1, .right = 2};
        parts.trees.push_back(
            {.nodes = {split, {}, {}}, .values = {0, -height, height}, .covers = {2, 1, 1}, .output = k});
      }
    }
  }
  return parts;
}

OutputStep step_of(List<ValueMap> maps) {
  OutputStep step;
  step.maps.push_back(std::move(maps));
  return step;
}

OutputStep platt_step(double slope, double intercept) {
  return step_of({ValueMap::linear(slope, intercept), {MapKind::sigmoid}});
}

/// It is flat at 0.1 up to -1, at 0.5 from 0 to 1, and at 0.9 from 2 on.
OutputStep isotonic_step() { return step_of({{MapKind::interpolate, {}, {-1, 0, 1, 2}, {0.1, 0.5, 0.5, 0.9}}}); }

limpid::TreeEnsemble calibrated_stairs(const OutputStep& step) {
  limpid::EnsembleParts parts = staircase_parts();
  parts.link.steps = {step};
  parts.meaning = {limpid::Task::binary, {"repaid", "defaulted"}, limpid::OutputUnit::probability};
  return limpid::TreeEnsemble(parts);
}

auto without_trees(const limpid::TreeEnsemble& model) {
  return [model](const Matrix& rows) { return model.predict(rows); };
}

}  // namespace

TEST_CASE("Output steps follow the link's function, each output with its own maps", "[models]") {
  limpid::Link link{limpid::LinkKind::exp, 2};
  link.steps = {{.maps = {{ValueMap::linear(2, 0)}, {ValueMap::linear(1, 3)}}, .balance = limpid::Balance::normalise}};
  std::vector<double> values{0, std::log(3.0) / 2};
  link.apply(values.data(), 2);
  CHECK(gap(values, {0.25, 0.75}) < 1e-15);

  link.steps[0].maps = {{ValueMap::linear(0, 0)}};
  link.apply(values.data(), 2);
  CHECK(values == std::vector{0.5, 0.5});

  link = {.steps = {{.maps = {{{MapKind::log}}}, .balance = limpid::Balance::softmax}}};
  values = {1, 3, 4, 4};
  link.apply_to_rows(values.data(), 2, 2);
  CHECK(gap(values, {0.25, 0.75, 0.5, 0.5}) < 1e-15);
  CHECK_FALSE(link.is_identity());
}

TEST_CASE("A model refuses steps that do not fit it", "[models]") {
  CHECK_THROWS_WITH(calibrated_stairs({.maps = {{}, {}}}), says("maps for 2 outputs, but the model has 1"));
  CHECK_THROWS_WITH(calibrated_stairs({.balance = limpid::Balance::softmax}), says("has only one"));
  CHECK_THROWS_WITH(calibrated_stairs(step_of({{MapKind::clip, {2, 1}}})), says("output step 0: the map `clip`"));
}

TEST_CASE("The margin's cutoff parts the cases as the calibrated model does", "[models]") {
  const Matrix rows = normal_rows(300, 3);
  for (const OutputStep& step : {platt_step(0.8, -0.3), platt_step(-0.8, 0.3), isotonic_step()}) {
    const limpid::TreeEnsemble model = calibrated_stairs(step);
    const limpid::OutputMeaning meaning = model.margin().meaning();
    CHECK(meaning.unit == limpid::OutputUnit::score);
    CHECK(limpid::margin_of(model).description().meaning() == meaning);
    const double cutoff = meaning.cutoff.value_or(missing);
    const Matrix margins = model.margin().predict(rows);
    const Matrix shares = model.predict(rows);
    for (Index r = 0; r < rows.rows(); ++r) {
      REQUIRE(meaning.classes[margins(r) > cutoff ? 1 : 0] == (shares(r) > 0.5 ? "defaulted" : "repaid"));
    }
  }
  CHECK_THAT(calibrated_stairs(isotonic_step()).margin().meaning().cutoff.value_or(0), WithinAbs(1, 1e-12));
  CHECK_THAT(calibrated_stairs(platt_step(-2, 1)).margin().meaning().cutoff.value_or(0), WithinAbs(0.5, 1e-12));
}

TEST_CASE("A margin has a unit only where the steps are one plain function", "[models]") {
  const limpid::OutputMeaning odds = calibrated_stairs(step_of({{MapKind::sigmoid}})).margin().meaning();
  CHECK(odds.unit == limpid::OutputUnit::log_odds);
  CHECK_FALSE(odds.cutoff);

  const limpid::TreeEnsemble arch = calibrated_stairs(step_of({{MapKind::interpolate, {}, {-1, 0, 1}, {0, 1, 0}}}));
  CHECK(arch.margin().meaning() == limpid::OutputMeaning{.unit = limpid::OutputUnit::score});
}

TEST_CASE("Behind a falling calibration the margin is a score for the other class", "[models]") {
  const limpid::TreeEnsemble model = calibrated_stairs(platt_step(-0.8, 0.3));
  const Matrix rows = normal_rows(100, 3);
  const List<std::string> swapped{"defaulted", "repaid"};
  CHECK(limpid::TreeShap(model).explain(rows).about.meaning.classes == swapped);
  CHECK(limpid::shap_values(model, rows.row(0), rows, {.scale = limpid::Scale::margin}).about.meaning.classes ==
        swapped);

  limpid::EnsembleParts parts = model.parts();
  parts.meaning.classes = {};
  const limpid::TreeEnsemble numbered(parts);
  const Vector labels = (rows.col(0).array() < 0).cast<double>();
  for (const auto& metric : {limpid::metrics::auc, limpid::metrics::log_loss, limpid::metrics::accuracy}) {
    const auto score = [&](const limpid::TreeEnsemble& m) {
      return limpid::permutation_importance(m, rows, labels, metric, {.repeats = 1}).baseline;
    };
    CHECK_THAT(score(numbered.margin()), WithinAbs(score(numbered), 1e-12));
  }
}

TEST_CASE("The fast paths give the answers of a black box behind any steps", "[models]") {
  limpid::EnsembleParts rivals = staircase_parts(3);
  rivals.link.steps = {platt_step(0.7, 0.1)};
  rivals.link.steps[0].balance = limpid::Balance::normalise;
  const Matrix rows = normal_rows(40, 3);
  const Matrix background = normal_rows(6, 3, 2);
  for (const limpid::TreeEnsemble& model :
       {calibrated_stairs(isotonic_step()), calibrated_stairs(platt_step(-1, 0)),
        calibrated_stairs(step_of({ValueMap::linear(-3, 7)})), limpid::TreeEnsemble(rivals)}) {
    const Matrix exact = limpid::exact_shap(without_trees(model), rows, background).values;
    CHECK(gap(limpid::shap_values(model, rows, background).values, exact) < 1e-9);
    const limpid::PartialDependence slow = limpid::partial_dependence(without_trees(model), rows, 0);
    CHECK(gap(limpid::partial_dependence(model, rows, 0).average, slow.average) < 1e-12);
  }
  const limpid::TreeEnsemble scaled = calibrated_stairs(step_of({ValueMap::linear(-3, 7)}));
  CHECK(limpid::shap_values(scaled, rows, background).about.method == "TreeSHAP");
  CHECK_THROWS_WITH(limpid::TreeShap(limpid::TreeEnsemble(rivals), {.scale = limpid::Scale::prediction}),
                    says("smooth"));
}

TEST_CASE("Rescaled values add up to the prediction, across flat parts too", "[models]") {
  const Matrix rows = normal_rows(60, 3);
  for (const OutputStep& step : {platt_step(-0.8, 0.3), isotonic_step()}) {
    const limpid::TreeEnsemble model = calibrated_stairs(step);
    const limpid::ShapValues shap = limpid::TreeShap(model, {.scale = limpid::Scale::prediction}).explain(rows);
    const Matrix shares = model.predict(rows);
    for (Index r = 0; r < rows.rows(); ++r) REQUIRE_THAT(shap.total(r, 0), WithinAbs(shares(r), 1e-12));
  }
  const limpid::TreeEnsemble banded = calibrated_stairs(step_of({{MapKind::bins, {}, {0}}}));
  CHECK_THROWS_WITH(limpid::TreeShap(banded, {.scale = limpid::Scale::prediction}), says("smooth"));
}

TEST_CASE("A counterfactual finds its way off a flat part", "[models]") {
  const limpid::TreeEnsemble model = calibrated_stairs(isotonic_step());
  const Matrix row{{-2, -2, -2}};
  const limpid::Counterfactual answer = limpid::counterfactual(model, row, normal_rows(200, 3));
  REQUIRE(answer.status == limpid::CounterfactualStatus::found);
  CHECK(model.predict(answer.point)(0) > 0.5);

  const Matrix background = normal_rows(200, 3);
  const limpid::TreeEnsemble falling =
      calibrated_stairs(step_of({ValueMap::linear(-1, 0), isotonic_step().maps[0][0]}));
  for (const limpid::TreeEnsemble& trees : {model, falling}) {
    for (const Matrix& start : {Matrix{{-2, -1.6, -0.9}}, Matrix{{1.3, 2, 1.9}}}) {
      // This is the margin at which the prediction is 0.7.
      const double edge = trees.link().steps[0].maps[0].size() == 1 ? 1.5 : -1.5;
      const limpid::Counterfactual whole = limpid::counterfactual(trees, start, background, {.cutoff = 0.7});
      const limpid::Counterfactual raw = limpid::counterfactual(trees.margin(), start, background, {.cutoff = edge});
      CHECK_THAT(whole.distance, WithinAbs(raw.distance, 1e-12));
    }
  }
}

TEST_CASE("A counterfactual clears the rounding of its own row, and not that of the steepest part", "[models]") {
  // The trees give multiples of a half. The margin 1 lies on a small jump, and none lies on the large one.
  limpid::EnsembleParts parts = staircase_parts();
  parts.sums_in_float32 = true;
  parts.link.steps = {step_of({{MapKind::interpolate, {}, {0, 1 - 1e-9, 1, 2.2, 2.2 + 1e-9}, {0, 0, 0.2, 0.3, 0.8}}})};
  const limpid::TreeEnsemble model(parts);
  CHECK(limpid::described(model).description().rounding > 0.49);
  const Matrix background = normal_rows(200, 3);
  const auto margin_reached = [&](const auto& explained) {
    const limpid::Counterfactual answer =
        limpid::counterfactual(explained, Matrix{{0, 0, 0}}, background, {.cutoff = 0.1});
    return model.margin().predict(answer.point)(0);
  };
  CHECK(margin_reached(model) == 1.5);
  CHECK(margin_reached(limpid::described(model, {.rounding = 0.6})) == 2.5);
  const limpid::ModelRef mean = limpid::average({limpid::described(model), limpid::described(model)});
  CHECK(margin_reached(mean) == 1.5);
  CHECK(margin_reached(limpid::described(mean, {.rounding = 0.6})) == 2.5);
}

TEST_CASE("The effects of a mean of calibrated trees are those of its predictions", "[models]") {
  const limpid::ModelRef mean = limpid::average(
      {limpid::described(calibrated_stairs(platt_step(2, 0))), limpid::described(calibrated_stairs(isotonic_step()))});
  const auto black_box = limpid::batch([&](const Matrix& batch) { return mean.predict(batch); });
  const Matrix rows = normal_rows(700, 3);
  CHECK(gap(limpid::partial_dependence(mean, rows, 1).average, limpid::partial_dependence(black_box, rows, 1).average) <
        1e-14);
  CHECK(gap(limpid::ale(mean, rows, 1).effects, limpid::ale(black_box, rows, 1).effects) < 1e-14);
  const limpid::ModelRef other =
      limpid::described([](limpid::Row x) { return x[0]; }, {.members = mean.description().members});
  CHECK_THROWS_WITH(limpid::partial_dependence(other, rows, 1), says("members"));
}

TEST_CASE("The bound on rounding holds behind steps", "[models]") {
  const List<OutputStep> steps{
      platt_step(-3, 1), step_of({{MapKind::interpolate, {}, {0, 0.5, 0.5 + 1e-9, 1}, {0, 0.2, 0.3, 1}}}),
      step_of({ValueMap::linear(4, 2), {MapKind::expm1}}), step_of({ValueMap::linear(3, -1), {MapKind::power, {2}}}),
      step_of({{MapKind::inverse_box_cox, {0.3}}, ValueMap::linear(1e3, 5)})};
  for (const limpid::LinkKind kind : {limpid::LinkKind::identity, limpid::LinkKind::sigmoid}) {
    for (const OutputStep& step : steps) {
      limpid::EnsembleParts parts = staircase_parts();
      parts.sums_in_float32 = true;
      parts.link.kind = kind;
      parts.link.steps = {step};
      const limpid::TreeEnsemble model(parts);
      const double error = limpid::described(model.margin()).description().rounding;
      const limpid::ModelDescription facts = limpid::described(model).description();
      CHECK(facts.rounding < 0.11);
      for (int eighths = -16; eighths <= 16; ++eighths) {
        std::array values{eighths / 8.0, eighths / 8.0 + error};
        model.link().apply_to_rows(values.data(), 2, 1);
        REQUIRE(std::abs(values[1] - values[0]) <= facts.rounding + facts.relative_rounding * std::abs(values[0]));
      }
    }
  }
}

TEST_CASE("An offset goes in before the steps", "[models]") {
  const limpid::TreeEnsemble model = calibrated_stairs(platt_step(2, 0));
  CHECK_THAT(limpid::with_offset(model).predict(Matrix{{0, 0, 0, 1}})(0), WithinAbs(1 / (1 + std::exp(-2)), 1e-15));
  CHECK(limpid::with_offset(model.margin()).predict(Matrix{{0, 0, 0, 1}})(0) == 1);
}
