#include <limpid/models/linear_model.hpp>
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
  CHECK(Explainer(linear, background, {.scale = limpid::Scale::prediction}).asks_for_predictions());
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
