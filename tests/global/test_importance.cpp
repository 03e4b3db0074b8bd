#include <limpid/global/importance.hpp>
#include <limpid/models/random_forest.hpp>

#include "support/black_box.hpp"
#include "support/files.hpp"
#include "support/random_trees.hpp"

using limpid::permutation_importance;

TEST_CASE("Shuffling a term of a linear model adds twice its variance to the squared error", "[global]") {
  const Matrix data = normal_rows(20'000, 3);
  const auto model = [](Row x) { return 2 * x[0] - x[1]; };
  const Vector y = 2 * data.col(0) - data.col(1) + normal_rows(20'000, 1, 2);
  const auto result = permutation_importance(model, data, y, limpid::metrics::mse, {.repeats = 4});
  CHECK(gap(result.mean, {8, 2, 0}) < 0.2);
  CHECK(result.repeats.row(2).isZero(0));
  CHECK(result.about.model_rows == 1 + 20'000 * 13);
  CHECK(permutation_importance(model, data, y, limpid::metrics::r2).mean[0] > 1);
  const auto ratios =
      permutation_importance(model, data, y, limpid::metrics::mse, {.comparison = limpid::Comparison::ratio});
  CHECK(gap(ratios.mean, {9, 3, 1}) < 0.3);
  CHECK(ratios.mean[2] == 1);
}

TEST_CASE("The reference forest's importances match scikit-learn's within sampling error", "[global]") {
  const Tumours& t = tumours();
  const auto result =
      permutation_importance(t.forest, t.test.data, t.test.labels, limpid::metrics::auc, {.repeats = 200});
  const Matrix mean = to_matrix(t.expected["auc_drop_200_repeats"]["mean"]);
  const Matrix sd = to_matrix(t.expected["auc_drop_200_repeats"]["sd"]);
  for (Index j = 0; j < 30; ++j) {
    CHECK_THAT(result.mean[j], WithinAbs(mean(j, 0), 4 * sd(j, 0) * std::sqrt(2.0 / 200)));
    CHECK_THAT(result.sd[j], WithinAbs(sd(j, 0), 0.3 * sd(j, 0)));
  }
}

TEST_CASE("A twin hides a feature's importance, and their group reveals it", "[global]") {
  const Tumours& t = tumours();
  const auto importance_among = [&](const std::vector<Index>& columns, bool grouped) {
    const Matrix train = t.train.data(Eigen::seqN(0, 426), columns);
    const Matrix test = t.test.data(Eigen::seqN(0, 143), columns);
    const auto forest = limpid::fit_random_forest(train, t.train.labels, {.trees = 300, .min_leaf_rows = 2});
    const limpid::Schema schema = grouped ? limpid::correlations(train).grouped(0.9) : limpid::Schema();
    return permutation_importance(forest, test, t.test.labels, limpid::metrics::auc, {.repeats = 50, .schema = schema})
        .mean[0];
  };
  CHECK_THAT(importance_among({0, 1, 4}, false), WithinAbs(0.31, 0.04));
  CHECK_THAT(importance_among({0, 1, 4, 2}, false), WithinAbs(0.04, 0.02));
  CHECK(importance_among({0, 1, 4, 2}, true) > 0.3);
}

TEST_CASE("A group shares one shuffle, and a conditional shuffle stays within bins", "[global]") {
  Matrix data = normal_rows(2000, 3);
  data.col(1) = data.col(0) + 0.01 * data.col(1);
  const auto difference = [](Row x) { return x[0] - x[1]; };
  const Vector zeros = Vector::Zero(2000);
  const auto together =
      permutation_importance(difference, data, zeros, limpid::metrics::mse,
                             {.schema = limpid::Schema(List<limpid::Feature>(3), {{"twins", {0, 1}}})});
  CHECK(together.players[0].name == "twins");
  CHECK(std::abs(together.mean[0]) < 1e-15);

  const auto sum = [](Row x) { return x[0] + x[2]; };
  const auto conditional =
      permutation_importance(sum, data, data.col(0) + data.col(2), limpid::metrics::mse, {.conditional_bins = 20});
  CHECK(conditional.relatives[0] == 1);
  CHECK(conditional.mean[0] < 0.06);
  CHECK_THAT(conditional.mean[2], WithinAbs(2, 0.15));
}

TEST_CASE("With a rare class accuracy sees nothing, so the caller names the metric", "[global]") {
  const Matrix data = normal_rows(500, 1);
  const auto model = [](Row x) { return 0.4 / (1 + std::exp(-x[0])); };
  const limpid::Values y = data.col(0).array() > 2;
  CHECK(permutation_importance(model, data, y, limpid::metrics::accuracy).mean[0] == 0);
  CHECK(permutation_importance(model, data, y, limpid::metrics::auc).mean[0] > 0.3);
  const auto own = limpid::Metric::loss("first row", [](const auto&, const Matrix& p, const auto&) { return p(0, 0); });
  CHECK(permutation_importance(model, data, y, own).baseline == model(std::vector{data(0, 0)}));
}

TEST_CASE("The tree path and any number of threads give the plain path's bits", "[global][threads]") {
  const auto model = with_link(random_ensemble(GENERATE(0U, 1U, 2U), {.depth = 9, .trees = 20, .outputs = 3}),
                               {limpid::LinkKind::softmax});
  const Matrix data = awkward_rows(600, 5, 1);
  const limpid::Values y = normal_rows(600, 1).array().abs().min(2).floor();
  limpid::ImportanceOptions options{.repeats = 12,
                                    .conditional_bins = GENERATE(0, 4),
                                    .schema = limpid::Schema(List<limpid::Feature>(5), {{"g", {1, 4}}})};
  const auto hidden =
      limpid::described(black_box(model), {.missing_value = limpid::ModelRef(model).description().missing_value});
  const Matrix plain = permutation_importance(hidden, data, y, limpid::metrics::log_loss, options).repeats;
  options.execution.threads = 3;
  CHECK(same(permutation_importance(model, data, y, limpid::metrics::log_loss, options).repeats, plain));
  CHECK(same(permutation_importance(hidden, data, y, limpid::metrics::log_loss, options).repeats, plain));
}

TEST_CASE("Importance refuses bad arguments before any prediction", "[global]") {
  const auto untouchable = [](Row) -> double { throw std::logic_error("predicted"); };
  const Matrix data{{1}, {2}};
  CHECK_THROWS_WITH(permutation_importance(untouchable, data, {1, 1}, limpid::metrics::auc), says("every label is 1"));
  CHECK_THROWS_WITH(permutation_importance(untouchable, data, {1}, limpid::metrics::auc), says("1 labels for 2 rows"));
  CHECK_THROWS_WITH(permutation_importance(untouchable, data, {1, 0}, limpid::metrics::auc, {.repeats = 0}),
                    says("repeats is 0"));
}

TEST_CASE("Importance scores the chosen output, by the rows' weights", "[global]") {
  const Matrix data = normal_rows(200, 2);
  const auto both = [](Row x) { return std::array{x[0], x[1]}; };
  const auto second = permutation_importance(both, data, data.col(1), limpid::metrics::mse, {.output = 1});
  CHECK(second.baseline == 0);
  CHECK(second.mean[0] == 0);
  CHECK(second.mean[1] > 1);

  const auto first = [](Row x) { return x[0]; };
  CHECK(permutation_importance(first, Matrix{{1}, {3}}, {0, 0}, limpid::metrics::mse, {.weights = {3, 1}}).baseline ==
        3);
}

TEST_CASE("Shuffles that do not all fit in memory are scored in waves, to the same result", "[global]") {
  // With this many outputs, the predictions of only two shuffles fit at once.
  const Matrix data = normal_rows(500, 2);
  const auto wide = [](const Matrix& rows) { return Matrix(rows.col(1).replicate(1, 10'000)); };
  const auto narrow = [](Row x) { return x[1]; };
  const auto metric =
      limpid::Metric::loss("first row", [](const auto&, const Matrix& p, const auto&) { return p(0, 0); });
  CHECK(same(permutation_importance(wide, data, data.col(0), metric, {.repeats = 2}).repeats,
             permutation_importance(narrow, data, data.col(0), metric, {.repeats = 2}).repeats));
}

TEST_CASE("Rows of weight 0 are as if absent, and give no values to the others", "[global]") {
  const auto first = [](Row x) { return x[0]; };
  Matrix data = normal_rows(2000, 2);
  data.bottomRows(1000).setConstant(1000);
  Vector weights = Vector::Zero(2000);
  weights.head(1000).setOnes();
  const Matrix kept = data.topRows(1000);
  const Index bins = GENERATE(0, 4);
  const auto weighted =
      permutation_importance(first, data, data.col(0), {.conditional_bins = bins, .weights = weights});
  CHECK(same(weighted.repeats, permutation_importance(first, kept, kept.col(0), {.conditional_bins = bins}).repeats));
  CHECK_THAT(weighted.mean[0], WithinAbs(2, 0.2));
}

TEST_CASE("Rows give their values in proportion to their weights", "[global]") {
  // Half the rows hold 1, but they have a tenth of the weight. A shuffle adds twice the weighted variance.
  const auto first = [](Row x) { return x[0]; };
  Matrix data = Matrix::Zero(4000, 1);
  data.topRows(2000).setOnes();
  const Vector weights = 9 - 8 * data.col(0).array();
  CHECK_THAT(permutation_importance(first, data, data.col(0), limpid::metrics::mse, {.weights = weights}).mean[0],
             WithinAbs(2 * 0.1 * 0.9, 0.005));
}

TEST_CASE("A conditional shuffle keeps apart what a relative's states keep apart", "[global]") {
  // Column 0 follows from the state of the others, so within their bins a shuffle changes nothing.
  constexpr Index rows = 1000;
  const Matrix noise = normal_rows(rows, 1);
  Matrix data = Matrix::Zero(rows, 3);
  List<limpid::Feature> features(3);
  List<limpid::Group> groups;
  const std::string kind = GENERATE("rare flag", "mostly zero", "categories", "one-hot");
  for (Index row = 0; row < rows; ++row) {
    const auto level = static_cast<double>(row % 30);
    if (kind == "rare flag") data(row, 0) = data(row, 1) = static_cast<double>(row % 50 != 0);
    if (kind == "mostly zero" && row % 10 == 0) data.row(row) << 1, 0.01 + std::abs(noise(row, 0)), 0;
    if (kind == "categories") data.row(row) << static_cast<double>(row % 2), level, 0.3 * noise(row, 0) + level / 30;
    if (kind == "one-hot") {
      data(row, 0) = static_cast<double>(row % 3);
      if (row % 3 > 0) data(row, row % 3) = 1;
    }
  }
  if (kind == "categories") features[1].kind = limpid::Kind::categorical;
  if (kind == "one-hot") groups.push_back({.name = "colour", .features = {1, 2}, .one_hot = true});
  const auto result = permutation_importance([](Row x) { return x[0]; }, data, data.col(0), limpid::metrics::mse,
                                             {.conditional_bins = 4, .schema = limpid::Schema(features, groups)});
  INFO(kind);
  CHECK(result.relatives[0] == (kind == "one-hot" ? 2 : 1));
  CHECK(result.mean[0] == 0);
}
