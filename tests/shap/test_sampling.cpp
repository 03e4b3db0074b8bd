#include <limpid/detail/math/statistics.hpp>
#include <limpid/shap/kernel.hpp>
#include <limpid/shap/permutation.hpp>
#include <limpid/shap/tree_shap.hpp>

#include "support/files.hpp"
#include "support/random_trees.hpp"

using limpid::kernel_shap;
using limpid::KernelEstimator;
using limpid::permutation_shap;

namespace {

/// The reference forest's first ten test rows against the training medians, with the exact values.
struct ReferenceTask {
  const limpid::TreeEnsemble& model = tumours().forest;
  Matrix rows = tumours().test.data.topRows(10);
  Vector baseline = Vector::NullaryExpr(30, [](Index j) {
    return limpid::detail::math::quantile(
        limpid::detail::math::sorted(limpid::DataView(tumours().train.data).column(j)), 0.5);
  });
  Matrix exact = limpid::TreeShap(model, baseline).explain(rows).values;

  struct Figures {
    double error = 0;     ///< The squared error, as a share of the exact values' sum of squares.
    double coverage = 0;  ///< The share of the 95% intervals that hold the truth.
    double variance = 0;  ///< The squared standard errors, as the same share as `error`.
  };

  /// Returns the means over the rows and three seeds.
  template <class Explain>
  [[nodiscard]] Figures judge(const Explain& explain) const {
    Figures figures;
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      const limpid::ShapValues shap = explain(seed);
      REQUIRE(gap(shap.values.rowwise().sum(), exact.rowwise().sum()) < 1e-12);
      figures.error +=
          ((shap.values - exact).rowwise().squaredNorm().array() / exact.rowwise().squaredNorm().array()).mean() / 3;
      figures.variance +=
          (shap.standard_errors.rowwise().squaredNorm().array() / exact.rowwise().squaredNorm().array()).mean() / 3;
      figures.coverage +=
          ((shap.values - exact).array().abs() <= 1.96 * shap.standard_errors.array() + 1e-14).cast<double>().mean() /
          3;
    }
    return figures;
  }
};

}  // namespace

TEST_CASE("Kernel SHAP beats shap's best error by the promised factors, with honest intervals", "[shap][slow]") {
  const ReferenceTask task;
  // Each limit is shap 0.50's least error on this task at that budget, divided by the promised factor.
  const auto [coalitions, limit] =
      GENERATE(std::pair(256, 2.3e-3 / 2.5), std::pair(1024, 5.3e-4 / 6), std::pair(4096, 1.3e-4 / 20));
  const auto figures = task.judge([&, budget = coalitions](std::uint64_t seed) {
    return kernel_shap(task.model, task.rows, task.baseline,
                       {.coalitions = budget, .seed = seed, .execution = {.threads = 2}});
  });
  CHECK(figures.error < limit);
  CHECK(figures.coverage >= 0.9);
}

TEST_CASE("The regression and the permutations have honest intervals too", "[shap]") {
  const ReferenceTask task;
  const auto regression = task.judge([&](std::uint64_t seed) {
    return kernel_shap(task.model, task.rows, task.baseline,
                       {.coalitions = 1024, .estimator = KernelEstimator::regression, .seed = seed});
  });
  const auto orders = task.judge(
      [&](std::uint64_t seed) { return permutation_shap(task.model, task.rows, task.baseline, {.seed = seed}); });
  CHECK(regression.error < 5.3e-4);
  CHECK(orders.error < 5.3e-4);
  CHECK(regression.coverage >= 0.9);
  CHECK(regression.coverage < 0.99);
  CHECK(orders.coverage >= 0.9);
  CHECK(orders.coverage < 0.99);
  CHECK(std::sqrt(orders.variance / orders.error) < 1.5);
}

TEST_CASE("Pairs beyond the process's limit still lower the error", "[shap][slow]") {
  const ReferenceTask task;
  const auto error = [&](Index coalitions) {
    return (kernel_shap(task.model, task.rows.topRows(2), task.baseline, {.coalitions = coalitions}).values -
            task.exact.topRows(2))
        .squaredNorm();
  };
  CHECK(error(16'384) < error(4096) / 2);
}

TEST_CASE("Games of degree two are exact from few coalitions, for any number of players", "[shap]") {
  const Index d = GENERATE(15, 200);
  const Vector weights = Vector::LinSpaced(d, 1, static_cast<double>(d));
  const auto model = [&](const Vector& x) { return std::array{weights.dot(x), weights.dot(x) + 4 * x[0] * x[1]}; };
  Matrix expected = weights.transpose().replicate(1, 2);
  expected.middleCols(d, 2).array() += 2;
  const Vector ones = Vector::Ones(d);
  const Vector zeros = Vector::Zero(d);
  CHECK(gap(kernel_shap(model, ones, zeros, {.coalitions = 4 * d}).values, expected) < 1e-8);
  CHECK(gap(kernel_shap(model, ones, zeros, {.estimator = KernelEstimator::regression}).values, expected) < 1e-8);
  CHECK(gap(permutation_shap(model, ones, zeros, {.coalitions = 4 * d}).values, expected) < 1e-9);
}

TEST_CASE("Permutation sampling is unbiased, and gives an ignored feature exactly 0", "[shap]") {
  const auto model = [](Row x) { return x[0] * x[1] * x[2] + x[0] * x[3] * x[4]; };
  const Matrix values =
      permutation_shap(model, Matrix::Ones(4000, 6).eval(), Vector::Zero(6).eval(), {.coalitions = 22}).values;
  CHECK(gap(values.colwise().mean(), Matrix{{2, 1, 1, 1, 1, 0}} / 3) < 0.01);
  CHECK(values.col(5).isZero(0));
}

TEST_CASE("Sampling stops at the precision that was asked for", "[shap]") {
  const ReferenceTask task;
  const auto row = task.rows.row(3);
  for (const limpid::ShapValues& shap :
       {kernel_shap(task.model, row, task.baseline, {.coalitions = 100'000, .precision = 5e-4}),
        permutation_shap(task.model, row, task.baseline, {.coalitions = 1'000'000, .precision = 5e-4})}) {
    CHECK(shap.standard_errors.maxCoeff() <= 5e-4);
    CHECK(shap.about.model_rows < 100'000);
    CHECK(gap(shap.values, task.exact.row(3)) < 2e-3);
  }
}

TEST_CASE("Threads and shards do not change the draws", "[shap][threads]") {
  const ReferenceTask task;
  const Matrix background = tumours().train.data.topRows(7);
  const auto both = [&](const Matrix& rows, const limpid::Execution& execution) {
    return Matrix(kernel_shap(task.model, rows, background, {.coalitions = 600, .execution = execution}).values +
                  permutation_shap(task.model, rows, background, {.execution = execution}).values);
  };
  const Matrix whole = both(task.rows.topRows(4), {});
  CHECK(same(both(task.rows.topRows(4), {.threads = 3}), whole));
  CHECK(same(both(task.rows.middleRows(2, 1), {.threads = 3, .first_row = 2}), whole.row(2)));
}

TEST_CASE("A budget that covers every coalition gives exact values from no more than those", "[shap]") {
  const auto model = [](Row x) { return x[0] * x[1] * x[2] + x[0] * x[3]; };
  const Vector ones = Vector::Ones(4);
  const Vector zeros = Vector::Zero(4);
  for (const limpid::ShapValues& shap : {permutation_shap(model, ones, zeros), kernel_shap(model, ones, zeros)}) {
    CHECK(gap(shap.values, Matrix{{5, 2, 2, 3}} / 6) < 1e-15);
    CHECK(shap.about.model_rows == 16);
    CHECK(shap.standard_errors.isZero(0));
  }
}

TEST_CASE("Features that no tree reads get exactly 0, at no cost", "[shap]") {
  limpid::EnsembleParts parts = random_ensemble(1, {.features = 8, .trees = 10}).parts();
  parts.features = 50;
  const limpid::TreeEnsemble model(parts);
  const Matrix rows = awkward_rows(9, 50, 1);
  const limpid::ShapValues shap = kernel_shap(model, rows.row(0), rows.bottomRows(8));
  CHECK(gap(shap.values, limpid::TreeShap(model, rows.bottomRows(8)).explain(rows.row(0)).values) < 1e-13);
  CHECK(shap.about.model_rows == 256 * 8);
}

TEST_CASE("With very many players Kernel SHAP is the regression, and says so", "[shap]") {
  limpid::Game game(1025, [](Row in) { return in[0] + 2 * in[3] * in[4]; });
  for (Index player = 20; player < 1025; ++player) game.idle_players.push_back(player);
  const limpid::ShapValues shap = kernel_shap(game);
  CHECK(gap(shap.values.leftCols(6), Matrix{{1, 0, 0, 1, 1, 0}}) < 1e-12);
  CHECK(shap.about.settings[1].text == "regression");
}

TEST_CASE("Values and standard errors are in the model's units", "[shap][simd]") {
  const auto explain = [](double unit) {
    const limpid::Game game(
        12, [unit](Row in) { return unit * std::sin(in[0] + 2 * in[1] + in[2] * in[3] + in[4] - in[5]); });
    return kernel_shap(game, {.coalitions = 200});
  };
  CHECK(gap(explain(1024).values, 1024 * explain(1).values) < 1e-9);
  CHECK(gap(explain(1024).standard_errors, 1024 * explain(1).standard_errors) < 1e-9);
}

TEST_CASE("The regression's errors vanish as the coalitions run out", "[shap]") {
  const limpid::Game game(10, [](Row in) { return std::sin(std::accumulate(in.begin(), in.end(), 3 * in[0])); });
  const limpid::ShapValues shap =
      kernel_shap(game, {.coalitions = 1024, .estimator = KernelEstimator::regression, .precision = 1e-30});
  CHECK(shap.standard_errors.isZero(0));
}
