// Values on the prediction scale against a background, and those of a loss, beside enumeration.
#include <Eigen/SparseCore>
#include <limpid/detail/tree_shap/engine.hpp>
#include <limpid/detail/tree_shap/leaf_sets.hpp>
#include <limpid/models/linear_model.hpp>
#include <limpid/models/margin.hpp>
#include <limpid/report/method_results.hpp>
#include <limpid/report/results.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/linear_shap.hpp>
#include <limpid/shap/loss.hpp>
#include <limpid/shap/summaries.hpp>

#include "support/black_box.hpp"
#include "support/random_trees.hpp"

namespace {

using limpid::LinkKind;
using limpid::Scale;

double relative_error(const Matrix& values, const Matrix& exact) {
  return (values - exact).squaredNorm() / exact.squaredNorm();
}

Matrix row_totals(const limpid::ShapValues& shap) {
  Matrix totals(shap.rows(), shap.outputs());
  for (Index i = 0; i < totals.size(); ++i) totals.data()[i] = shap.total(i / shap.outputs(), i % shap.outputs());
  return totals;
}

limpid::TreeEnsemble linked_trees(const limpid::Link& link, Index outputs) {
  return with_link(random_ensemble(5, {.depth = 2, .trees = 12 * outputs, .outputs = outputs, .is_plain = true}), link);
}

/// The last column is not read.
limpid::LinearModel linked_line(const limpid::Link& link, Index outputs) {
  Matrix coefficients = 1.5 * normal_rows(outputs, 5, 7);
  coefficients.col(4).setZero();
  return limpid::LinearModel({.coefficients = coefficients, .link = link});
}

/// Returns the values by the simple rule that rescales the margin's for each background row, for a single output.
Matrix rescaled_per_row(const limpid::ModelRef& model, const Matrix& rows, const Matrix& background) {
  const Matrix ends = model.predict(rows);
  const Matrix starts = model.predict(background);
  Matrix mean = Matrix::Zero(rows.rows(), rows.cols());
  for (Index b = 0; b < background.rows(); ++b) {
    const Matrix own = limpid::exact_shap(limpid::margin_of(model), rows, background.row(b)).values;
    for (Index r = 0; r < rows.rows(); ++r) {
      if (ends(r, 0) != starts(b, 0)) mean.row(r) += own.row(r) * (ends(r, 0) - starts(b, 0)) / own.row(r).sum();
    }
  }
  return mean / static_cast<double>(background.rows());
}

/// Enumerates each row's game, in which `loss(predictions, label)` is the answer.
template <class LossOf>
Matrix enumerated_losses(const limpid::ModelRef& model, const Matrix& rows, const List<double>& labels,
                         const Matrix& background, const LossOf& loss) {
  Matrix exact(rows.rows(), rows.cols());
  for (Index r = 0; r < rows.rows(); ++r) {
    const auto own = [&](const Matrix& x) -> Matrix { return loss(model.predict(x), labels[r]); };
    exact.row(r) = limpid::exact_shap(own, rows.row(r), background).values;
  }
  return exact;
}

Matrix minus_log_of_label(const Matrix& p, double label) {
  if (p.cols() > 1) return -p.col(static_cast<Index>(label)).array().log();
  return -(label * p.array() + (1 - label) * (1 - p.array())).log();
}

Matrix squared_distance(const Matrix& predictions, double label) { return (predictions.array() - label).square(); }

const limpid::OutputStep kinked_calibration{
    .maps = {{{.kind = limpid::MapKind::interpolate, .from = {-3, -1, 0, 0.5, 3}, .to = {0.1, 0.1, 0.3, 0.8, 0.9}}}}};

}  // namespace

TEST_CASE("Carried values are nearer the prediction's Shapley values than rescaling for each row is", "[shap]") {
  const Matrix rows = normal_rows(12, 5, 1);
  const Matrix background = normal_rows(40, 5, 2);
  for (const limpid::Link& link : {limpid::Link{LinkKind::sigmoid}, limpid::Link{LinkKind::exp, 0.5},
                                   limpid::Link{LinkKind::softplus}, limpid::Link{.steps = {kinked_calibration}}}) {
    for (const limpid::ModelRef& model :
         {limpid::described(linked_trees(link, 1)), limpid::described(linked_line(link, 1))}) {
      const limpid::ShapValues shap = limpid::Explainer(model, background, {.scale = Scale::prediction}).explain(rows);
      const limpid::ShapValues exact = limpid::exact_shap(model, rows, background);
      CAPTURE(link.kind, shap.about.method);
      CHECK(shap.about.method != exact.about.method);
      CHECK_THAT(shap.base_value(), WithinAbs(exact.base_value(), 1e-12));
      CHECK(gap(row_totals(shap), model.predict(rows)) < 1e-11);
      CHECK(relative_error(shap.values, exact.values) <
            relative_error(rescaled_per_row(model, rows, background), exact.values));
    }
  }
}

TEST_CASE("Values are carried through links that mix the outputs, against a weighted background", "[shap]") {
  const Matrix rows = normal_rows(6, 5, 1);
  const Matrix background = normal_rows(30, 5, 2);
  const limpid::Values weights = Vector::LinSpaced(30, 0, 1);
  limpid::OutputStep normalised = kinked_calibration;
  normalised.balance = limpid::Balance::normalise;
  for (const limpid::Link& link : {limpid::Link{LinkKind::softmax}, limpid::Link{.steps = {normalised}}}) {
    for (const limpid::ModelRef& model :
         {limpid::described(linked_trees(link, 3)), limpid::described(linked_line(link, 3))}) {
      const limpid::Explainer explainer(model, background, {.scale = Scale::prediction, .weights = weights});
      const limpid::ShapValues shap = explainer.explain(rows);
      const limpid::ShapValues exact = limpid::exact_shap(model, rows, background, {.masking = {.weights = weights}});
      CHECK(!explainer.asks_for_predictions());
      CHECK_THAT(shap.base_value(2), WithinAbs(exact.base_value(2), 1e-12));
      CHECK(gap(row_totals(shap), model.predict(rows)) < 1e-12);
      CHECK(gap(shap.values.leftCols(5) + shap.values.middleCols(5, 5), -shap.values.rightCols(5)) < 1e-9);
      CHECK(relative_error(shap.values, exact.values) < 0.05);
    }
  }
}

TEST_CASE("Carried values are the same on any path and any number of threads", "[shap][threads]") {
  const Matrix rows = normal_rows(700, 5, 1);
  const Matrix background = normal_rows(40, 5, 2);
  const auto check_paths = [&](const auto& explainer) {
    limpid::ShapValues shap = explainer.explain(rows);
    CHECK(same(explainer.explain(rows, {.execution = {.threads = 3}}).values, shap.values));
    List<double> one(15);
    explainer.explain_row(rows.row(699), one);
    CHECK(gap(as_row(one), shap.values.row(699)) < 1e-10);
    return shap;
  };
  const limpid::TreeShap trees(linked_trees({LinkKind::softmax}, 3), background, {.scale = Scale::prediction});
  const limpid::ShapValues dense = check_paths(trees);
  const Eigen::SparseMatrix<double, Eigen::RowMajor> sparse = rows.sparseView();
  CHECK(gap(trees.explain(sparse).values, dense.values) < 1e-10);
  const limpid::LinearShap line(linked_line({LinkKind::softmax}, 3), background, {.scale = Scale::prediction});
  CHECK(check_paths(line)(5, 4, 1) == 0);
}

TEST_CASE("The leaves' sets give one row's exact values against every stratum", "[shap]") {
  using limpid::detail::tree_shap::LeafSets;
  const Index outputs = GENERATE(1, 2);
  const limpid::TreeEnsemble model =
      with_link(random_ensemble(4, {.depth = 7, .outputs = outputs}), {LinkKind::sigmoid});
  const Matrix rows = awkward_rows(3, 5, 1);
  const limpid::DataView background = awkward_rows(40, 5, 2);
  const limpid::TreeShap explainer(model, background, {.scale = Scale::prediction});
  const auto& game = limpid::detail::Access::inside(explainer).game();
  CHECK(!LeafSets<>(game, /*most_cycles=*/0).is_ready());
  const LeafSets<> sets(game, limpid::infinity);
  REQUIRE(sets.is_ready());
  LeafSets<>::Scratch scratch;
  List<double> values(5 * outputs);
  for (Index s = 0; s < game.strata->size(); ++s) {
    const Matrix exact = limpid::exact_shap(model.margin(), rows, background.gather((*game.strata)[s].rows)).values;
    sets.explain(rows.row(s % 3), scratch);
    sets.copy_values(scratch, s, values.data());
    CHECK(gap(as_row(values), exact.row(s % 3)) < 1e-12);
  }
}

TEST_CASE("A few rows of many trees get the carried values of a batch", "[shap]") {
  const limpid::TreeEnsemble model = with_link(
      random_ensemble(4, {.features = 30, .depth = 6, .trees = 200, .leaf_chance = 0}), {LinkKind::sigmoid, 0.1});
  const Matrix rows = awkward_rows(5, 30, 1);
  const limpid::TreeShap explainer(model, awkward_rows(60, 30, 2), {.scale = Scale::prediction});
  const limpid::ShapValues batch = explainer.explain(rows, {.is_only_call = true});
  CHECK(gap(row_totals(batch), model.predict(rows)) < 1e-11);
  CHECK(gap(explainer.explain(rows).values, batch.values) < 1e-9);
}

TEST_CASE("Carried values add up where a row has a stratum's mean, and where a link has no answer", "[shap]") {
  // Each pair of neighbours is a stratum, and the case lies in the middle of the first.
  Matrix pairs(16, 1);
  for (Index i = 0; i < 16; ++i) pairs(i, 0) = static_cast<double>(4 * (i - i % 2) + 2 * (i % 2));
  const limpid::LinearModel rate({.coefficients = Matrix{{0.125}}, .link = {LinkKind::exp}});
  const Matrix middle{{1}};
  const limpid::ShapValues shap = limpid::LinearShap(rate, pairs, {.scale = Scale::prediction}).explain(middle);
  CHECK(gap(row_totals(shap), rate.predict(middle)) < 1e-11);

  // Some mixtures of these rows have a negative margin.
  const limpid::OutputStep logarithm{.maps = {{{.kind = limpid::MapKind::log}}}};
  const limpid::LinearModel logged({.coefficients = Matrix{{1, 1}}, .link = {.steps = {logarithm}}});
  const Matrix distant{{10, -8}};
  const limpid::LinearShap explainer(logged, Matrix{{-9, 10}}, {.scale = Scale::prediction});
  CHECK(gap(row_totals(explainer.explain(distant)), logged.predict(distant)) < 1e-12);
}

TEST_CASE("A result says whether its values are exact, approximate or only in proportion", "[shap]") {
  const limpid::TreeEnsemble model = linked_trees({LinkKind::sigmoid}, 1);
  const Matrix rows = normal_rows(4, 5, 1);
  const Matrix background = normal_rows(10, 5, 2);
  CHECK_THAT(limpid::to_text(limpid::shap_values(model, rows)), says("The values are the margin's in proportion"));
  CHECK_THAT(limpid::to_text(limpid::TreeShap(model, background, {.scale = Scale::prediction}).explain(rows)),
             says("The values are approximate"));
  CHECK_THAT(limpid::to_text(limpid::shap_values(model, rows, background)), says("The values are exact"));
  CHECK(limpid::Explainer(model, background, {.scale = Scale::prediction, .coalitions = 40}).asks_for_predictions());
}

TEST_CASE("The values of the log loss add up to it, and are near its Shapley values", "[shap][threads]") {
  const Index outputs = GENERATE(1, 3);
  const limpid::Link link{outputs == 1 ? LinkKind::sigmoid : LinkKind::softmax};
  const List<std::string> classes = outputs == 1 ? List<std::string>{"z", "y"} : List<std::string>{"z", "y", "x"};
  const Matrix rows = normal_rows(6, 5, 1);
  const Matrix background = normal_rows(30, 5, 2);
  const List<double> positions{0, 1, 1, 0, outputs == 1 ? 1.0 : 2.0, 0};
  List<std::string> words;
  for (const double position : positions) words.push_back(classes[static_cast<Index>(position)]);
  for (const limpid::ModelRef& model : {limpid::described(linked_trees(link, outputs), {.classes = classes}),
                                        limpid::described(linked_line(link, outputs), {.classes = classes})}) {
    const Matrix exact = enumerated_losses(model, rows, positions, background, minus_log_of_label);
    const limpid::ShapValues loss = limpid::loss_shap(model, rows, words, background);
    CHECK(loss.about.scale == Scale::loss);
    CHECK(relative_error(loss.values, exact) < 0.01);
    for (Index r = 0; r < rows.rows(); ++r) {
      CHECK_THAT(loss.start(r), WithinAbs(minus_log_of_label(model.predict(background), positions[r]).mean(), 1e-9));
      CHECK_THAT(loss.total(r), WithinAbs(minus_log_of_label(model.predict(rows.row(r)), positions[r])(0, 0), 1e-9));
    }
    CHECK(same(limpid::loss_shap(model, rows, words, background, {.execution = {.threads = 3}}).values, loss.values));
    CHECK(gap(limpid::loss_shap(model, rows, words, background, {.coalitions = 32}).values, exact) < 1e-9);
  }
}

TEST_CASE("The values of the squared error are exact for a linear model and for a callable", "[shap]") {
  const Matrix rows = normal_rows(4, 5, 1);
  const Matrix background = normal_rows(30, 5, 2);
  const List<double> amounts{0.5, 2, 1, 3.25};
  const limpid::LossShapOptions squared{.loss = limpid::Loss::squared_error};
  const auto error_of = [&](const limpid::ModelRef& model) {
    const limpid::ShapValues loss = limpid::loss_shap(model, rows, amounts, background, squared);
    CHECK_THAT(loss.total(3), WithinAbs(squared_distance(model.predict(rows), amounts[3])(3, 0), 1e-9));
    return relative_error(loss.values, enumerated_losses(model, rows, amounts, background, squared_distance));
  };
  CHECK(error_of(limpid::described(linked_line({}, 1))) < 1e-24);
  CHECK(error_of(limpid::described([](limpid::Row x) { return x[0] * x[1] + x[2]; })) < 1e-24);
  CHECK(error_of(limpid::described(linked_trees({}, 1))) < 0.05);
  CHECK(error_of(limpid::described(linked_line({LinkKind::exp, 0.2}, 1))) < 0.05);
}

TEST_CASE("A loss's mean is a global importance, and its forms have each row's own start", "[shap]") {
  const limpid::LinearModel model({.coefficients = Matrix{{1, 1}}});
  const Matrix rows{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
  const limpid::Labels truth{1, 1, -1, -3};
  const limpid::ShapValues loss = limpid::loss_shap(model, rows, truth, rows, {.loss = limpid::Loss::squared_error});
  // With columns that are uncorrelated, a term t has the mean value -2 cov(t, label).
  CHECK(gap(as_row(limpid::mean_contributions(loss)), Matrix{{-3, -1}}) < 1e-12);
  CHECK(loss.start(3) == 11);
  CHECK(loss.base_value() == 5);
  CHECK(limpid::sum_groups(loss, {{"both", {0, 1}}}).start(3) == 11);
  CHECK_THAT(limpid::to_text(loss), says("scale: loss") && says("squared error") && says("mean value"));
  CHECK_THAT(limpid::to_json(loss), says(R"("row_base_values":[[3],[3],[3],[11]])"));
  CHECK_THAT(limpid::to_csv(loss), says("\n3,0,11,"));
}

TEST_CASE("loss_shap names what does not fit", "[shap]") {
  const Matrix rows = normal_rows(2, 5, 1);
  const Matrix background = normal_rows(5, 5, 2);
  const auto named = limpid::described(linked_line({LinkKind::sigmoid}, 1), {.classes = {"no", "yes"}});
  const auto bare = [](limpid::Row x) { return 5 * x[0]; };
  const limpid::Labels words{"no", "maybe"};
  const limpid::Labels numbers{0, 1};
  CHECK_THROWS_WITH(limpid::loss_shap(named, rows, words, background), says("'maybe' is none of the model's classes"));
  CHECK_THROWS_WITH(limpid::loss_shap(named, background, numbers, background), says("2 labels for 5 rows"));
  CHECK_THROWS_WITH(limpid::loss_shap(bare, rows, numbers, background), says("give `loss`"));
  CHECK_THROWS_WITH(limpid::loss_shap(bare, rows, numbers, background, {.loss = limpid::Loss::log_loss}),
                    says("needs the probability"));
  CHECK_THROWS_WITH(limpid::shap_values(named, rows, background, {.scale = Scale::loss}), says("call loss_shap"));
  CHECK_THROWS_WITH(limpid::exact_shap(named, rows, background, {.scale = Scale::loss}), says("call loss_shap"));
}
