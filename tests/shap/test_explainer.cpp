#include <limpid/models/average.hpp>
#include <limpid/models/linear_model.hpp>
#include <limpid/models/margin.hpp>
#include <limpid/models/offset.hpp>
#include <limpid/models/pipeline.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/explainer.hpp>

#include "support/black_box.hpp"
#include "support/random_trees.hpp"

using limpid::Explainer;

TEST_CASE("An explainer gives trees and linear models their exact values on the margin", "[shap]") {
  const Matrix rows = normal_rows(2, 5, 1);
  const Matrix background = normal_rows(Explainer::default_sample + 6, 5, 2);
  const limpid::Link sigmoid{limpid::LinkKind::sigmoid};
  const auto trees = with_link(random_ensemble(2, {.trees = 6, .is_plain = true}), sigmoid);
  const limpid::LinearModel linear({.coefficients = normal_rows(1, 5, 3), .link = sigmoid});
  for (const limpid::ModelRef& model : {limpid::described(trees), limpid::described(linear)}) {
    const Explainer explainer(model, background);
    const limpid::ShapValues shap = explainer.explain(rows);
    CHECK(!explainer.asks_for_predictions());
    CHECK(shap.about.scale == limpid::Scale::margin);
    CHECK(gap(shap.values, limpid::exact_shap(limpid::margin_of(model), rows, background).values) < 1e-12);
    CHECK_THROWS_WITH(Explainer(model, background, {.coalitions = 50}), says("coalitions"));
  }
  CHECK(!Explainer(linear, background, {.scale = limpid::Scale::prediction}).asks_for_predictions());
}

TEST_CASE("An explainer owns a black box and its weighted background, and explains the prediction", "[shap]") {
  const auto product = [](limpid::Row x) { return x[0] * x[1] + x[2]; };
  const Matrix rows = normal_rows(2, 3, 1);
  const Explainer explainer(product, normal_rows(3, 3, 2), {.weights = {1, 0, 3}});
  const limpid::ShapValues shap = explainer.explain(rows);
  const auto truth = limpid::exact_shap(product, rows, normal_rows(3, 3, 2), {.masking = {.weights = {1, 0, 3}}});
  CHECK(explainer.asks_for_predictions());
  CHECK(shap.about.scale == limpid::Scale::prediction);
  CHECK(gap(shap.values, truth.values) < 1e-12);
  CHECK_THROWS_WITH(Explainer(product, rows, {.scale = limpid::Scale::margin}), says("Explainer") && says("margin"));
}

TEST_CASE("What an explainer asks of a black box does not grow with the background", "[shap]") {
  const auto product = [](limpid::Row x) { return x[0] * x[1] + x[11]; };
  const Explainer explainer(product, normal_rows(1000, 12, 2));
  const Matrix rows = normal_rows(2, 12, 1);
  const limpid::ShapValues both = explainer.explain(rows);
  CHECK(both.about.model_rows <= rows.rows() * (Explainer::default_coalitions + 2) * Explainer::default_sample);
  CHECK(both.about.seed == 0);
  const limpid::ShapValues second = explainer.explain(rows.row(1), {.execution = {.first_row = 1}});
  CHECK(gap(second.values, both.values.bottomRows(1)) < 1e-12);
}

TEST_CASE("An explainer takes a mean of linked trees apart, also behind input steps", "[shap]") {
  const limpid::Link sigmoid{limpid::LinkKind::sigmoid};
  List<limpid::ModelRef> folds;
  for (const std::uint64_t seed : {2U, 3U}) {
    folds.push_back(limpid::described(with_link(random_ensemble(seed, {.trees = 6, .is_plain = true}), sigmoid)));
  }
  limpid::InputStep reversing;
  for (Index j = 4; j >= 0; --j) reversing.columns.push_back({.sources = {j}});
  const limpid::Pipeline whole(limpid::average(folds), {.inputs = {reversing}});
  const Matrix rows = normal_rows(3, 5, 1);
  const Matrix background = normal_rows(6, 5, 2);

  const Explainer explainer(whole, background);
  const limpid::ShapValues shap = explainer.explain(rows);
  CHECK(!explainer.asks_for_predictions());
  const Matrix totals = shap.values.rowwise().sum().array() + shap.base_value(0);
  CHECK(gap(totals, whole.predict(rows)) < 1e-12);
  Matrix mean = Matrix::Zero(3, 5);
  for (const limpid::ModelRef& fold : folds) {
    const limpid::TreeShap own(fold, whole.transform(background), {.scale = limpid::Scale::prediction});
    mean += own.explain(whole.transform(rows)).values.rowwise().reverse() / 2;
  }
  CHECK(gap(shap.values, mean) < 1e-12);
  CHECK(Explainer(whole, background, {.coalitions = 30}).asks_for_predictions());
}

TEST_CASE("An explainer predicts where TreeSHAP has no rule for the link", "[shap]") {
  const limpid::TreeEnsemble plain = random_ensemble(2, {.features = 4, .trees = 6, .is_plain = true});
  const limpid::OutputStep grades{.maps = {{{.kind = limpid::MapKind::bins, .from = {-1, 0, 1}}}}};
  const limpid::ModelRef graded =
      limpid::described(with_link(random_ensemble(2, {.trees = 6, .is_plain = true}), {.steps = {grades}}));
  const limpid::ModelRef exposed =
      limpid::described(limpid::with_offset(with_link(plain, {limpid::LinkKind::exp}), "exposure"));
  const Matrix rows = normal_rows(2, 5, 1);
  const Matrix background = normal_rows(6, 5, 2);
  for (const limpid::ModelRef& model : {graded, exposed}) {
    const Explainer explainer(model, background, {.scale = limpid::Scale::prediction});
    CHECK(explainer.asks_for_predictions());
    CHECK(gap(explainer.explain(rows).values, limpid::exact_shap(model, rows, background).values) < 1e-9);
  }
}

TEST_CASE("An explainer checks a mean's members, and keeps what was said of the mean", "[shap]") {
  List<limpid::ModelRef> folds;
  for (const std::uint64_t seed : {2U, 3U}) {
    const limpid::TreeEnsemble trees = random_ensemble(seed, {.trees = 6, .is_plain = true});
    folds.push_back(limpid::described(with_link(trees, {limpid::LinkKind::sigmoid})));
  }
  const limpid::ModelRef mean = limpid::average(folds);
  const Matrix background = normal_rows(6, 5, 2);

  const auto halved = [mean](const Matrix& rows) -> Matrix { return mean.predict(rows) / 2; };
  CHECK_THROWS_WITH(Explainer(limpid::described(halved, mean.description()), background), says("`members`"));

  const limpid::ExcludedValues large{.feature = 0, .values = {100, limpid::infinity}};
  const Explainer explainer(limpid::described(mean, {.settings = {{"version", 7}}, .excluded = {large}}), background);
  CHECK_THROWS_WITH(explainer.explain(Matrix::Constant(1, 5, 200).eval()), says("is 200"));
  const List<limpid::Setting> settings = explainer.explain(normal_rows(1, 5, 1)).about.settings;
  CHECK(std::any_of(settings.begin(), settings.end(), [](const auto& setting) { return setting.name == "version"; }));
}
