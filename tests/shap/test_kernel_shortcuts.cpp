#include <limpid/detail/kernel_shap/curve.hpp>
#include <limpid/detail/kernel_shap/term_bits.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/kernel.hpp>

#include "support/numbers.hpp"

namespace {

namespace kernel_engine = limpid::detail::kernel_shap;

/// A link on top of a sum, in which the first half of the players add `up` and the others `down`.
struct TwoKindsGame {
  Index players;
  double up;
  double down;

  [[nodiscard]] double worth(double ups, double downs) const { return std::tanh(0.4 + up * ups + down * downs); }

  double operator()(Row in) const {
    const auto middle = in.begin() + players / 2;
    return worth(std::accumulate(in.begin(), middle, 0.0), std::accumulate(middle, in.end(), 0.0));
  }

  /// Shapley's formula, summed over how many of each kind come before a player of the first kind.
  [[nodiscard]] Matrix values() const {
    List<double> log_factorials(players + 1, 0.0);
    for (Index n = 2; n <= players; ++n) log_factorials[n] = log_factorials[n - 1] + std::log(static_cast<double>(n));
    const auto log_choices = [&](Index n, Index k) {
      return log_factorials[n] - log_factorials[k] - log_factorials[n - k];
    };
    const auto all = static_cast<double>(players);
    const double half = all / 2;
    double first = 0;
    for (Index i = 0; i < players / 2; ++i) {
      for (Index j = 0; j <= players / 2; ++j) {
        const auto a = static_cast<double>(i);
        const auto b = static_cast<double>(j);
        const double share =
            std::exp(log_choices(players / 2 - 1, i) + log_choices(players / 2, j) - log_choices(players - 1, i + j));
        first += share * (worth(a + 1, b) - worth(a, b)) / all;
      }
    }
    Matrix exact = Matrix::Constant(1, players, first);
    exact.rightCols(players / 2).setConstant((worth(half, half) - worth(0, 0)) / half - first);
    return exact;
  }
};

double error_share(const Matrix& values, const Matrix& exact) {
  return (values - exact).squaredNorm() / exact.squaredNorm();
}

double covered_share(const limpid::ShapValues& shap, const Matrix& exact) {
  return ((shap.values - exact).array().abs() <= 1.96 * shap.standard_errors.array()).cast<double>().mean();
}

Matrix as_one_row(const List<double>& values) { return Matrix::Map(values.data(), 1, values.size()); }

}  // namespace

TEST_CASE("The default stops early on a link over a sum, and an explicit budget does not", "[shap]") {
  const TwoKindsGame linked{40, 0.11, -0.14};
  const limpid::Game game(40, linked);
  double covered = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const limpid::ShapValues shap = limpid::kernel_shap(game, {.seed = seed});
    CHECK(shap.about.model_rows < 2000);
    CHECK(error_share(shap.values, linked.values()) < 1e-4);
    CHECK(shap.standard_errors.norm() <= 0.01 * shap.values.norm());
    CHECK(std::abs(shap.values.sum() - linked.values().sum()) < 1e-12);
    covered += covered_share(shap, linked.values()) / 10;
  }
  CHECK(covered >= 0.9);
  const auto estimator = limpid::KernelEstimator::regression;
  const limpid::Game nearly_linear(40, TwoKindsGame{40, 0.001, -0.002});
  CHECK(limpid::kernel_shap(nearly_linear, {.estimator = estimator}).about.model_rows == 1024);
  CHECK(limpid::kernel_shap(nearly_linear, {.coalitions = 2048, .estimator = estimator}).about.model_rows == 2048);
}

TEST_CASE("The default's intervals hold where a sharp link is saturated at both ends", "[shap]") {
  constexpr Index players = 14;
  double covered = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    limpid::Random random(seed, "saturated");
    Vector slopes = Vector::NullaryExpr(players, [&] { return random.normal(); });
    slopes.array() -= slopes.mean() + 0.1;
    const limpid::Game game(players, [&](Row in) {
      const double score = 4.5 + slopes.dot(Vector::Map(in.data(), players));
      return score / (1 + std::abs(score));
    });
    covered += covered_share(limpid::kernel_shap(game, {.seed = seed}), limpid::exact_shap(game).values) / 12;
  }
  CHECK(covered >= 0.9);
}

TEST_CASE("An early stop does not miss a rare rule on top of a link", "[shap]") {
  const TwoKindsGame linked{30, 0.002, -0.003};
  const limpid::Game game(30, [&](Row in) {
    const bool holds = in[0] * in[1] * in[2] * in[3] == 1 && in[4] + in[5] + in[6] + in[7] == 0;
    return linked(in) + (holds ? 1 : 0);
  });
  // The rule holds in 3 of the full budget's coalitions on average, so even that meets it only 96% of the time.
  double went_on = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const limpid::ShapValues shap =
        limpid::kernel_shap(game, {.estimator = limpid::KernelEstimator::regression, .seed = seed});
    went_on += static_cast<double>(shap.about.model_rows > 2000) / 60;
  }
  CHECK(went_on >= 0.85);
}

TEST_CASE("The default goes on for its hardest output, whatever the units and threads", "[shap][threads]") {
  const limpid::Game game(12, [](Row in) {
    const double sum = std::accumulate(in.begin(), in.end(), 0.0);
    return std::array{1000 * std::tanh(0.05 * sum), std::sin(sum * (1 + in[0] + in[1] * in[2]) + in[3] * in[4])};
  });
  const limpid::ShapValues shap = limpid::kernel_shap(game);
  CHECK(shap.about.model_rows == 4096);
  CHECK(gap(shap.values, limpid::exact_shap(game).values) < 1e-10);
  CHECK(shap.standard_errors.isZero(0));
  CHECK(same(limpid::kernel_shap(game, {.execution = {.threads = 2}}).values, shap.values));
}

TEST_CASE("A curve's values are those of enumerating it", "[shap][simd]") {
  constexpr Index players = 11;
  limpid::Random random(1, "curve");
  kernel_engine::CoalitionPairs<> pairs(players, random);
  pairs.extend_to(1023);
  List<double> direction(players);
  for (double& entry : direction) entry = random.normal();
  const List<double> angles = pairs.table().times(direction);
  List<double> odd_parts = angles;
  for (double& part : odd_parts) part = std::tanh(part / 4);
  const kernel_engine::KernelRegression<> regression(pairs, 1);
  const auto rule = limpid::detail::math::gauss_legendre(kernel_engine::curve_quadrature_points);
  for (const auto simd : supported_simd()) {
    const kernel_engine::Curve<> curve(regression, odd_parts, direction, angles, simd);
    CHECK(gap(as_one_row(curve.at_pairs()), as_one_row(odd_parts)) < 1e-2);
    // On all the pairs, the regression is exact.
    const Matrix exact = as_one_row(regression.estimate(regression.fit(curve.at_pairs(), curve.of_everybody())).values);
    CHECK(gap(as_one_row(curve.values(rule)), exact) < 1e-10);
  }
}

TEST_CASE("Products with the table of signs equal plain loops", "[shap][simd]") {
  const Index players = GENERATE(8, 9, 21);
  limpid::Random random(4, "sign table");
  kernel_engine::CoalitionPairs<> pairs(players, random);
  pairs.extend_to(43);
  List<double> coefficients(players);
  for (double& coefficient : coefficients) coefficient = random.normal();
  List<double> by_pair(pairs.size());
  List<double> by_player(players);
  for (Index n = 0; n < pairs.size(); ++n) {
    for (Index j = 0; j < players; ++j) by_pair[n] += pairs.signs(n)[j] * coefficients[j];
    for (Index j = 0; j < players; ++j) by_player[j] += pairs.signs(n)[j] * by_pair[n];
  }
  CHECK(gap(as_one_row(pairs.table().times(coefficients)), as_one_row(by_pair)) < 1e-12);
  for (const auto simd : supported_simd()) {
    CHECK(gap(as_one_row(pairs.table().transposed_times(by_pair, simd)), as_one_row(by_player)) < 1e-11);
  }
}

TEST_CASE("Sums over terms that are kept as bits equal plain loops", "[shap][simd]") {
  namespace math = limpid::detail::math;
  constexpr Index players = 19;
  const Index pairs = GENERATE(1, 64, 131);
  limpid::Random random(3, "term bits");
  const Index words = limpid::detail::ceil_div(pairs, kernel_engine::word_bits);
  List<kernel_engine::TermBits> terms(players, kernel_engine::TermBits(words));
  List<double> values(pairs);
  Matrix signs(pairs, players);
  math::PaddedTable scaled(words * kernel_engine::word_bits, players);
  for (Index n = 0; n < pairs; ++n) {
    values[n] = random.normal();
    for (Index j = 0; j < players; ++j) {
      const std::uint64_t bit = random.bits() & 1U;
      terms[j][n / kernel_engine::word_bits] |= bit << (n % kernel_engine::word_bits);
      signs(n, j) = bit == 1 ? -1 : 1;
      scaled.row(n)[j] = signs(n, j) * values[n];
    }
  }
  List<double> shifted = values;
  kernel_engine::add_signed(shifted, 2, terms[0]);
  double sum = 0;
  for (Index n = 0; n < pairs; ++n) {
    CHECK(shifted[n] == values[n] + 2 * signs(n, 0));
    sum += scaled(n, 0);
  }
  CHECK(std::abs(kernel_engine::signed_sum(terms[0], values) - sum) < 1e-12);

  using kernel_engine::AddTripleProducts;
  for (const auto simd : supported_simd()) {
    math::PaddedTable products(AddTripleProducts::row_of(players, 0), players);
    limpid::detail::simd::dispatch(simd, AddTripleProducts{.terms = terms, .scaled = scaled, .out = products});
    double worst = 0;
    for (Index c = 0; c < players; ++c) {
      for (Index b = 0; b < c; ++b) {
        for (Index a = 0; a < b; ++a) {
          double expected = 0;
          for (Index n = 0; n < pairs; ++n) expected += scaled(n, a) * signs(n, b) * signs(n, c);
          worst = std::max(worst, std::abs(products(AddTripleProducts::row_of(c, b), a) - expected));
        }
      }
    }
    CHECK(worst < 1e-12);
  }
}

TEST_CASE("The iterative solver agrees with the direct one, in values and errors", "[shap][simd]") {
  constexpr Index players = 261;
  limpid::Random random(2, "solvers");
  kernel_engine::CoalitionPairs<> pairs(players, random);
  pairs.extend_to(4 * players);
  REQUIRE(kernel_engine::IterativeSolver<>::suits(pairs, 1));
  REQUIRE_FALSE(kernel_engine::IterativeSolver<>::suits(pairs, 2));
  const kernel_engine::KernelRegression<> iterative(pairs, 1);
  const kernel_engine::KernelRegression<> direct(pairs, 2);
  List<double> slopes(players);
  for (double& slope : slopes) slope = random.normal();
  List<double> odd_parts = pairs.table().times(slopes);
  const double total = limpid::detail::math::sum(slopes);
  CHECK(gap(as_one_row(iterative.fit(odd_parts, total).coefficients), as_one_row(slopes)) < 1e-11);

  for (Index pair = 0; pair < pairs.size(); ++pair) {
    const kernel_engine::Sign* const signs = pairs.signs(pair);
    for (Index p = 0; p + 2 < players; p += 3) odd_parts[pair] += signs[p] * signs[p + 1] * signs[p + 2] - signs[p];
  }
  const auto ours = iterative.estimate(iterative.fit(odd_parts, total));
  const auto expected = direct.estimate(direct.fit(odd_parts, total));
  const Matrix errors = as_one_row(expected.errors);
  CHECK((as_one_row(ours.values) - as_one_row(expected.values)).norm() < 0.05 * errors.norm());
  CHECK((as_one_row(ours.errors) - errors).norm() < 0.2 * errors.norm());
}

TEST_CASE("With many players a curve beats the regression, with honest intervals", "[shap]") {
  const TwoKindsGame linked{300, 0.03, -0.035};
  const limpid::Game game(300, linked);
  const Matrix exact = linked.values();
  const limpid::ShapValues curved = limpid::kernel_shap(game, {.coalitions = 2400});
  const limpid::ShapValues plain = limpid::kernel_shap(game, {.estimator = limpid::KernelEstimator::regression});
  CHECK(curved.about.model_rows == 2400);
  CHECK(error_share(curved.values, exact) < error_share(plain.values, exact) / 4);
  CHECK(covered_share(curved, exact) >= 0.9);
  CHECK(covered_share(plain, exact) >= 0.9);
}
