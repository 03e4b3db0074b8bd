#include <limpid/shap/kernel.hpp>
#include <limpid/shap/permutation.hpp>
#include <limpid/shap/shap_values.hpp>

#include "support/black_box.hpp"
#include "support/enumeration.hpp"
#include "support/random_trees.hpp"

using limpid::shap_values;

namespace {

/// A small forest, with rows to explain and a background.
struct ForestTask {
  limpid::TreeEnsemble sums = random_ensemble(2, {.trees = 6, .is_plain = true});
  limpid::TreeEnsemble classifier = with_link(sums, {limpid::LinkKind::sigmoid});
  Matrix rows = normal_rows(2, 5, 1);
  Matrix background = normal_rows(6, 5, 2);

  /// Returns the Shapley values of the model's predictions, from their definition.
  [[nodiscard]] Matrix truth(const limpid::TreeEnsemble& model, const List<double>& weights = {}) const {
    return of_each_row([&](const Matrix& row, unsigned known) {
      return interventional_worth(model, row, known, 0, background, weights);
    });
  }

  [[nodiscard]] Matrix of_each_row(const std::function<double(const Matrix&, unsigned)>& worth) const {
    Matrix values(rows.rows(), rows.cols());
    for (Index i = 0; i < rows.rows(); ++i) {
      values.row(i) =
          as_row(enumerate_shapley(all_worths(5, [&](unsigned known) { return worth(rows.row(i), known); })));
    }
    return values;
  }
};

/// One stump, whose left leaf is 1 + 2 * x1.
limpid::TreeEnsemble with_a_linear_leaf(const limpid::Link& link) {
  limpid::Tree tree{.nodes = {{.feature = 0, .left = 1, .right = 2}, {}, {}}, .values = {0, 1, 3}, .covers = {2, 1, 1}};
  tree.linear_leaves.resize(3);
  tree.linear_leaves[1] = {.intercept = 1, .features = {1}, .slopes = {2}};
  tree.linear_leaves[2] = {.intercept = 3};
  return limpid::TreeEnsemble({.features = 5, .trees = {tree}, .link = link});
}

double first_three_together(Row x) { return x[0] * x[1] * x[2]; }

/// Explains `first_three_together` among any number of features, at ones against zeros.
limpid::ShapValues among(Index features, const limpid::ShapOptions& options = {},
                         const limpid::FeatureList& reads = {}) {
  return shap_values(limpid::described(first_three_together, {.reads = reads}), Vector::Ones(features).eval(),
                     Vector::Zero(features).eval(), options);
}

}  // namespace

TEST_CASE("shap_values takes TreeSHAP for a sum of leaves", "[shap]") {
  const ForestTask task;
  const List<double> weights{1, 0, 2, 3, 1, 1};
  const limpid::ShapValues shap = shap_values(task.sums, task.rows, task.background, {.masking = {.weights = weights}});
  CHECK(shap.about.method == "TreeSHAP");
  CHECK(shap.about.scale == limpid::Scale::prediction);
  CHECK(gap(shap.values, task.truth(task.sums, weights)) < 1e-13);
  CHECK_THAT(shap.total(1), WithinAbs(task.sums.predict(task.rows)(1, 0), 1e-13));

  const limpid::TreeEnsemble doubled = with_link(task.sums, {limpid::LinkKind::identity, 2});
  const limpid::ShapValues of_doubled = shap_values(doubled, task.rows, task.background);
  CHECK(of_doubled.about.method == "TreeSHAP");
  CHECK(gap(of_doubled.values, task.truth(doubled)) < 1e-12);
}

TEST_CASE("shap_values explains the prediction behind a link, and the margin on request", "[shap]") {
  const ForestTask task;
  const limpid::ShapValues shap = shap_values(task.classifier, task.rows, task.background);
  CHECK(shap.about.method == "Exact SHAP");
  CHECK(gap(shap.values, task.truth(task.classifier)) < 1e-14);
  CHECK_THAT(shap.base_value(), WithinAbs(task.classifier.predict(task.background).mean(), 1e-14));

  const limpid::ShapValues margin =
      shap_values(task.classifier, task.rows, task.background, {.scale = limpid::Scale::margin});
  CHECK(margin.about.method == "TreeSHAP");
  CHECK(margin.about.scale == limpid::Scale::margin);
  CHECK(gap(margin.values, task.truth(task.sums)) < 1e-13);

  const limpid::ShapValues logit =
      shap_values(task.classifier, task.rows, task.background, {.scale = limpid::Scale::logit});
  CHECK(logit.about.method == "Exact SHAP");
  CHECK(logit.about.meaning.unit == limpid::OutputUnit::log_odds);
  CHECK_THAT(logit.base_value(), WithinAbs(std::log(shap.base_value() / (1 - shap.base_value())), 1e-13));
}

TEST_CASE("shap_values gives the same values whether or not it sees the trees", "[shap]") {
  const ForestTask task;
  const limpid::Schema grouped(List<limpid::Feature>(5), {{"pair", {3, 1}}});
  const auto compare = [&](const limpid::ShapOptions& options, const std::string& method) {
    const limpid::ShapValues seen = shap_values(task.sums, task.rows, task.background, options);
    const limpid::ShapValues hidden = shap_values(black_box(task.sums), task.rows, task.background, options);
    CHECK(seen.about.method == method);
    CHECK(hidden.about.method == "Exact SHAP");
    CHECK(seen.players == hidden.players);
    CHECK(seen.about.seed == hidden.about.seed);
    CHECK(gap(seen.values, hidden.values) < 1e-13);
    CHECK(gap(seen.base_values, hidden.base_values) < 1e-13);
  };
  compare({.schema = grouped}, "TreeSHAP");
  compare({.masking = {.weights = {9, 1, 1, 0, 1, 2}, .sample = 3}, .seed = 5}, "TreeSHAP");
  compare({.masking = {.features = {0, 1, 2, 4}}, .schema = grouped}, "TreeSHAP");
  compare({.masking = {.features = {0, 2}}}, "Exact SHAP");
}

TEST_CASE("shap_values keeps what a wrapper says about its trees", "[shap]") {
  const ForestTask task;
  const limpid::Schema names = limpid::Schema::named({"a", "b", "c", "d", "e"});
  const auto wrapper = limpid::described(
      black_box(task.classifier),
      {.schema = names, .classes = {"no", "yes"}, .unit = limpid::OutputUnit::probability, .trees = task.classifier});
  const limpid::ShapOptions margin{.scale = limpid::Scale::margin};
  for (const limpid::ShapValues& shap :
       {shap_values(wrapper, task.rows, task.background, margin), shap_values(wrapper, task.rows, margin)}) {
    CHECK(shap.about.method == "TreeSHAP");
    CHECK(shap.about.meaning.class_of(0, 1) == "yes");
    CHECK(shap.about.meaning.unit != limpid::OutputUnit::probability);
    CHECK(shap.players.schema() == names);
    CHECK_THAT(shap.total(0), WithinAbs(task.sums.predict(task.rows)(0, 0), 1e-13));
  }

  const auto impostor = limpid::described(black_box(task.sums), {.trees = task.classifier});
  CHECK_THROWS_AS(shap_values(impostor, task.rows, task.background, margin), limpid::ModelError);
  CHECK_THROWS_AS(shap_values(impostor, task.rows, margin), limpid::ModelError);
}

TEST_CASE("shap_values predicts where trees have linear leaves", "[shap]") {
  const ForestTask task;
  const limpid::TreeEnsemble model = with_a_linear_leaf({limpid::LinkKind::sigmoid});
  const limpid::ShapValues shap = shap_values(model, task.rows, task.background, {.scale = limpid::Scale::margin});
  CHECK(shap.about.method == "Exact SHAP");
  CHECK(shap.about.scale == limpid::Scale::margin);
  CHECK(gap(shap.values, task.truth(with_a_linear_leaf({}))) < 1e-13);
  CHECK_THROWS_WITH(shap_values(model, task.rows), says("linear leaves"));
}

TEST_CASE("shap_values enumerates while that is no dearer than sampling", "[shap]") {
  CHECK(among(11).about.method == "Exact SHAP");
  CHECK(among(12, {.coalitions = 4096}).about.method == "Exact SHAP");
  CHECK(among(8, {.coalitions = 255}).about.method == "Kernel SHAP");
  CHECK(among(12, {.coalitions = 4096, .precision = 0.1}).about.method == "Kernel SHAP");

  const limpid::ShapValues few_read = among(2000, {}, {0, 1, 2, 1999});
  CHECK(few_read.about.method == "Exact SHAP");
  CHECK(few_read.about.model_rows == 16);
  CHECK(few_read.standard_errors.size() == 0);
  CHECK(gap(few_read.values.leftCols(4), Matrix{{1, 1, 1, 0}} / 3) < 1e-15);
}

TEST_CASE("shap_values otherwise takes the better estimator for the players that are read", "[shap]") {
  const limpid::ShapValues some = among(30, {.coalitions = 200, .seed = 3});
  CHECK(some.about.method == "Kernel SHAP");
  CHECK(same(some.values, limpid::kernel_shap(first_three_together, Vector::Ones(30).eval(), Vector::Zero(30).eval(),
                                              {.coalitions = 200, .seed = 3})
                              .values));

  const limpid::ShapValues some_read = among(2000, {.coalitions = 200}, limpid::detail::first_indices(12));
  CHECK(some_read.about.method == "Kernel SHAP");
  CHECK(some_read.about.settings[1].text == "corrected");
  CHECK(gap(some_read.values.leftCols(4), Matrix{{1, 1, 1, 0}} / 3) < 1e-3);

  const limpid::ShapValues many = among(1025, {.coalitions = 4100});
  CHECK(many.about.method == "Permutation SHAP");
  CHECK(many.standard_errors.cols() == 1025);
  CHECK_THAT(many.total(0), WithinAbs(1, 1e-14));
}

TEST_CASE("Without a background, shap_values follows the covers", "[shap]") {
  const ForestTask task;
  const Matrix truth = task.of_each_row(
      [&](const Matrix& row, unsigned known) { return path_dependent_worth(task.sums, row, known, 0); });
  CHECK(gap(shap_values(task.sums, task.rows).values, truth) < 1e-13);
  CHECK(gap(shap_values(task.classifier, task.rows, {.scale = limpid::Scale::margin}).values, truth) < 1e-13);

  const limpid::ShapValues rescaled = shap_values(task.classifier, task.rows);
  CHECK(rescaled.about.method == "TreeSHAP");
  CHECK(rescaled.about.settings.back().text == "mean slope");
  CHECK_THAT(rescaled.total(1), WithinAbs(task.classifier.predict(task.rows)(1, 0), 1e-13));
}

TEST_CASE("shap_values says what it lacks, and refuses what cannot apply", "[shap]") {
  const ForestTask task;
  limpid::EnsembleParts parts = task.sums.parts();
  for (limpid::Tree& tree : parts.trees) tree.covers.clear();
  const limpid::TreeEnsemble uncovered(parts);
  const auto callable = black_box(task.sums);
  CHECK(shap_values(uncovered, task.rows, task.background).about.method == "TreeSHAP");
  CHECK_THROWS_WITH(shap_values(uncovered, task.rows), says("no covers"));
  CHECK_THROWS_WITH(shap_values(callable, task.rows), says("call shap_values(model, data, background)"));
  CHECK_THROWS_WITH(shap_values(callable, task.rows, task.background, {.scale = limpid::Scale::margin}),
                    says("Scale::margin needs a model that describes trees"));

  CHECK_THROWS_WITH(shap_values(task.sums, task.rows, {.coalitions = 9}), says("`coalitions` does not apply"));
  CHECK_THROWS_WITH(shap_values(task.sums, task.rows, {.precision = 1}), says("`precision` does not apply"));
  CHECK_THROWS_WITH(shap_values(task.sums, task.rows, {.scale = limpid::Scale::logit}), says("does not apply"));
  CHECK_THROWS_WITH(shap_values(task.sums, task.rows, {.masking = {.weights = {1}}}), says("`masking.weights`"));
  CHECK_THROWS_WITH(shap_values(task.sums, task.rows, {.masking = {.sample = 1}}), says("`masking.sample`"));
  CHECK_THROWS_WITH(shap_values(task.sums, task.rows, {.masking = {.features = {1}}}), says("`masking.features`"));

  CHECK_THROWS_WITH(shap_values(task.sums, task.rows, task.background, {.coalitions = -1}), says("at least 0"));
  CHECK_THROWS_WITH(shap_values(task.sums, task.rows, task.background.leftCols(4)),
                    says("limpid::shap_values: the background has 4 columns"));
  CHECK_THROWS_WITH(among(30, {.coalitions = 31}), says("limpid::shap_values: 31 coalitions are too few for 30"));
}
