// LIME's kernels against plain loops, and its two solvers against each other.
#include <limpid/detail/lime/direct_solver.hpp>
#include <limpid/detail/lime/iterative_solver.hpp>
#include <limpid/detail/lime/regressor.hpp>
#include <limpid/detail/lime/strata.hpp>

#include "support/numbers.hpp"

namespace {

namespace lime_engine = limpid::detail::lime;
using limpid::detail::simd::Simd;

/// Even samples of a curved model with an interaction. The second term is left in every tenth sample, and the third
/// has so few values that it lacks some hinges.
lime_engine::Neighbourhood curved_neighbourhood(Index count, Index terms) {
  limpid::Random random(1, "test");
  lime_engine::Strata<> strata(count, terms, /*is_even=*/true, random);
  lime_engine::Neighbourhood samples(count);
  for (Index t = 0; t < terms; ++t) {
    lime_engine::Term& term = samples.terms.emplace_back();
    term.player = t;
    term.dense = strata.next_normal(1);
    term.is_even_spread = true;
  }
  for (Index n = 0; n < count; n += 10) samples.terms[1].sparse.add(n, -samples.terms[1].dense.data()[n]);
  List<double> few(samples.terms[2].dense.data(), samples.terms[2].dense.data() + count);
  for (double& value : few) value = std::clamp(std::round(value), 0.0, 2.0);
  samples.terms[2].dense = lime_engine::dense(std::move(few));
  for (Index n = 0; n < count; ++n) {
    const auto x = [&](Index t) { return samples.terms[t].dense.data()[n]; };
    samples.changes.push_back(std::tanh(2 * x(0)) + x(0) * x(3) + std::abs(x(3) - 1) + x(2) + (n % 10 == 0 ? 0 : x(1)));
  }
  return samples;
}

}  // namespace

TEST_CASE("LIME's iteration reaches the direct solution, controls included", "[local]") {
  const lime_engine::Neighbourhood samples = curved_neighbourhood(1001, 30);
  const lime_engine::Regression regression(samples, 0);
  const List<Index> terms = limpid::detail::first_indices(30);
  const List<double> direct = lime_engine::DirectSolver<>(regression, terms).solve(List<char>(30, 1));
  lime_engine::IterativeSolver<> solver(regression, terms);
  REQUIRE(solver.solve());
  const List<double> iterated = solver.coefficients();
  // The iteration stops at a tenth of a coefficient's noise, which is about 0.015 here.
  for (const Index t : terms) CHECK_THAT(iterated[t], WithinAbs(direct[t], 2e-3));
}

TEST_CASE("LIME's controls have no mean, and are the same on every instruction set", "[local]") {
  const Simd simd = GENERATE(Simd::avx2, Simd::avx512);
  constexpr Index count = 1001;
  const lime_engine::Neighbourhood samples = curved_neighbourhood(count, 4);
  const lime_engine::Controls<> controls(samples, {0, 2, 3});
  REQUIRE(controls.size() > 2 * 7 + 3);
  REQUIRE(controls.size() < 3 * 7 + 3);
  limpid::detail::math::PaddedTable plain(count, controls.size());
  limpid::detail::math::PaddedTable wide = plain;
  controls.write(0, count, plain, 0, Simd::baseline);
  controls.write(0, count, wide, 0, limpid::detail::simd::is_supported(simd) ? simd : Simd::baseline);
  for (Index c = 0; c < controls.size(); ++c) {
    double sum = 0;
    double gap = 0;
    for (Index n = 0; n < count; ++n) {
      sum += plain(n, c);
      gap = std::max(gap, std::abs(wide(n, c) - plain(n, c)));
    }
    const bool is_hinge = c < controls.size() - 3;  // A product's mean is 0 only in expectation.
    CHECK_THAT(sum / count, WithinAbs(0, is_hinge ? 1e-12 : 0.02));
    CHECK(gap < 1e-14);
  }
}

TEST_CASE("Even picks are the single picks at the middles of their strata", "[local]") {
  limpid::Random random(5, "picks");
  lime_engine::Choices choices;
  for (int level = 0; level < 40; ++level) choices.add({.value = random.normal(), .share = random.uniform() / 40});
  const Index count = GENERATE(1, 7, 300);
  const List<double> picked = choices.pick_evenly(count);
  for (Index i = 0; i < count; ++i) CHECK(picked[i] == choices.pick(limpid::detail::math::ratio(2 * i + 1, 2 * count)));
}

TEST_CASE("Columns become rows on every instruction set, whatever their gaps", "[local]") {
  const Simd simd = GENERATE(Simd::baseline, Simd::avx2, Simd::avx512);
  if (!limpid::detail::simd::is_supported(simd)) return;
  constexpr Index first = 3;
  constexpr Index count = 43;
  constexpr Index width = 23;
  const Matrix values = normal_rows(width, first + count);
  List<lime_engine::DenseColumn> columns;
  Matrix expected = Matrix::Zero(count, width);
  for (Index j = 0; j < width; ++j) {
    if (j == 2 || j == 13) continue;
    const auto base = static_cast<double>(j);
    columns.push_back({.values = values.row(j).data(), .column = j, .base = base, .scale = 2});
    for (Index i = 0; i < count; ++i) expected(i, j) = base + 2 * values(j, first + i);
  }
  Matrix rows = Matrix::Zero(count, width);
  limpid::detail::simd::dispatch(simd, lime_engine::WriteColumns{columns, first, count, rows.data(), width});
  CHECK(rows == expected);
}
