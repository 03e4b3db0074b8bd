#pragma once
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/math/vectors.hpp>

// Arithmetic on lists with an entry for each pair or player. Every fit passes over the pairs several times, and at -O2
// compilers take such a loop one entry at a time, so the loops here take several.
namespace limpid::detail::kernel_shap {

using TwoEntries = simd::Pack<double, 2>;

LIMPID_DEFERRED
[[nodiscard]] double sum_of_squares(const List<double>& values) {
  return math::dot(values.data(), values.data(), values.size());
}

[[nodiscard]] inline double root_mean_square(const List<double>& values) { return math::deviation_from(0, values); }

[[nodiscard]] inline double weighted_squares(const List<double>& weights, const List<double>& values) {
  const auto squares_at = [&](Index i) {
    const auto two = TwoEntries::load(&values[i]);
    return TwoEntries::load(&weights[i]) * two * two;
  };
  TwoEntries first = TwoEntries::zero();
  TwoEntries second = TwoEntries::zero();
  Index i = 0;
  for (; i + 4 <= values.size(); i += 4) {
    first = first + squares_at(i);
    second = second + squares_at(i + 2);
  }
  double sum = (first + second).sum();
  for (; i < values.size(); ++i) sum += weights[i] * math::square(values[i]);
  return sum;
}

/// Returns the largest absolute value, or 0 if there is none.
[[nodiscard]] inline double largest_size(const List<double>& values) {
  double largest = 0;
  Index i = 0;
  for (; i + 4 <= values.size(); i += 4) {
    const double first = std::max(std::abs(values[i]), std::abs(values[i + 1]));
    const double second = std::max(std::abs(values[i + 2]), std::abs(values[i + 3]));
    const double of_four = std::max(first, second);  // Only one comparison in four waits for the one before.
    largest = std::max(largest, of_four);
  }
  for (; i < values.size(); ++i) largest = std::max(largest, std::abs(values[i]));
  return largest;
}

[[nodiscard]] inline List<double> times_weights(const List<double>& weights, List<double> values) {
  Index i = 0;
  for (; i + 2 <= values.size(); i += 2)
    (TwoEntries::load(&values[i]) * TwoEntries::load(&weights[i])).store(&values[i]);
  if (i < values.size()) values[i] *= weights[i];
  return values;
}

LIMPID_DEFERRED
void add_multiple(List<double>& sums, double factor, const List<double>& values) {
  assert(values.size() == sums.size());
  math::add_multiple(sums.data(), factor, values.data(), sums.size());
}

}  // namespace limpid::detail::kernel_shap
