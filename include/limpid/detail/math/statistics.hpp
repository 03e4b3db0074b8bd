#pragma once
#include <cassert>
#include <limpid/core/ranking.hpp>
#include <limpid/core/schema.hpp>
#include <limpid/core/values.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/math/sorting.hpp>
#include <numeric>

// This folder holds the mathematics that several engines share. Nothing in it knows about models, and each file stands
// on its own but for those that it includes.
//
//   statistics.hpp      means, quantiles and ranks of a list
//   column_scales.hpp   the mean and SD of each column of a table
//   sorting.hpp         a stable sort by the digits of doubles
//   ranking_impl.hpp    `limpid::largest`, on top of that sort
//   ranker.hpp          ranks many values among one sorted list
//   vectors.hpp         dot products and multiples of long lists
//   cross_products.hpp  the padded table, and products of such tables in SIMD kernels
//   cholesky.hpp        factorises a padded table, and solves with the factor
//   least_squares.hpp   ridge regression and forward selection, from cross products
//   lattice.hpp         evenly spread points, and the normal distribution
//   quadrature.hpp      Gauss-Legendre rules
//   link_functions.hpp  the sigmoid and its relatives
//
// A parameter named `ordered` is a list in rising order, without NaN.
namespace limpid::detail::math {

[[nodiscard]] inline double square(double x) { return x * x; }
[[nodiscard]] inline double sum(const List<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}
[[nodiscard]] inline double mean(const List<double>& values) {
  return sum(values) / static_cast<double>(values.size());
}
[[nodiscard]] inline double ratio(Index part, Index whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

/// Returns `std::round(x)`, which without -march is a call of the C library and several times slower.
[[nodiscard]] inline double nearest_whole(double x) {
  constexpr double all_whole_from = 0x1p52;
  constexpr double under_half = 0x1.fffffffffffffp-2;  // Adding 0.5 itself would carry this very number up to 1.
  if (!(std::abs(x) < all_whole_from)) return x;
  return std::copysign(static_cast<double>(static_cast<std::int64_t>(std::abs(x) + under_half)), x);
}

/// Returns the root mean square of the values' distances from `centre`.
[[nodiscard]] inline double deviation_from(double centre, const List<double>& values) {
  double squares = 0;
  for (const double value : values) squares += square(value - centre);
  return std::sqrt(squares / static_cast<double>(values.size()));
}

/// Returns the SD of the values themselves, so it divides by their number. It is exactly 0 if they are all equal, or if
/// there are none.
[[nodiscard]] inline double standard_deviation(const List<double>& values) {
  if (std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end()) return 0;
  return deviation_from(mean(values), values);
}

/// Returns the list without its missing and infinite values.
LIMPID_DEFERRED
[[nodiscard]] List<double> finite_values(List<double> values) {
  std::erase_if(values, [](double x) { return !std::isfinite(x); });
  return values;
}

/// Returns the values in rising order. None may be NaN.
LIMPID_DEFERRED
[[nodiscard]] List<double> sorted(List<double> values) {
  if (!sort_by_counting(values)) sort_by(values, [](double x) { return x; });
  return values;
}

/// Drops repeats from a sorted list.
LIMPID_DEFERRED
[[nodiscard]] List<double> distinct(List<double> ordered) {
  ordered.erase(std::unique(ordered.begin(), ordered.end()), ordered.end());
  return ordered;
}

LIMPID_DEFERRED
[[nodiscard]] bool are_whole(const List<double>& values) {
  return std::all_of(values.begin(), values.end(), [](double x) { return x == nearest_whole(x); });
}

/// Interpolates a sorted list at a position counted from 0. The list must not be empty.
[[nodiscard]] inline double at_position(const List<double>& ordered, double position) {
  assert(!ordered.empty());
  position = std::clamp(position, 0.0, static_cast<double>(ordered.size() - 1));
  const auto below = static_cast<Index>(position);
  return std::lerp(ordered[below], ordered[std::min(below + 1, ordered.size() - 1)],
                   position - static_cast<double>(below));
}

/// Returns the quantile for a `share` from 0 to 1, by NumPy's default definition.
[[nodiscard]] inline double quantile(const List<double>& ordered, double share) {
  return at_position(ordered, share * static_cast<double>(ordered.size() - 1));
}

/// Returns the distinct quantiles at 0, 1 / `parts`, ..., 1, or nothing for an empty list.
LIMPID_DEFERRED
[[nodiscard]] List<double> quantile_edges(const List<double>& ordered, Index parts) {
  List<double> edges;
  for (Index i = 0; i <= parts && !ordered.empty(); ++i) {
    edges.push_back(at_position(ordered, ratio(i * (ordered.size() - 1), parts)));
  }
  return distinct(edges);
}

/// Returns how many of a sorted list lie below `x`. For inner edges, that is the bin (lower, upper] which holds it.
/// Unlike `std::lower_bound` it has no branch on the values, which random ones would make the CPU guess wrong.
[[nodiscard]] inline Index count_below(const List<double>& ordered, double x) {
  if (ordered.empty()) return 0;
  Index first = 0;
  for (Index left = ordered.size(); left > 1; left -= left / 2) {
    first += static_cast<Index>(ordered[first + left / 2 - 1] < x) * (left / 2);
  }
  return first + static_cast<Index>(ordered[first] < x);
}

/// Returns how many of a sorted list are at most `x`.
[[nodiscard]] inline Index count_up_to(const List<double>& ordered, double x) {
  return std::upper_bound(ordered.begin(), ordered.end(), x) - ordered.begin();
}

/// Returns the distinct values in rising order if there are fewer than `limit`, and otherwise nothing. It needs no
/// sort, and stops as soon as it has seen too many.
LIMPID_DEFERRED
[[nodiscard]] List<double> few_distinct(const List<double>& values, Index limit) {
  List<double> seen;
  for (const double value : values) {
    if (!seen.empty() && seen.back() == value) continue;
    const Index at = count_below(seen, value);
    if (at == seen.size() || seen[at] != value) seen.insert(seen.begin() + at, value);
    if (seen.size() >= limit) return {};
  }
  return seen;
}

/// Returns each value's rank, counted from 0. Ties share their mean rank, and NaN stays NaN.
LIMPID_DEFERRED
[[nodiscard]] List<double> ranks(const List<double>& values) {
  const List<Keyed> order = in_order(values);
  List<double> result(values.size(), missing);
  for (Index first = 0, last = 0; first < order.size(); first = last) {
    while (last < order.size() && order[last].value == order[first].value) ++last;
    for (Index i = first; i < last; ++i) result[order[i].position] = ratio(first + last - 1, 2);
  }
  return result;
}

/// Returns Pearson's correlation of two equally long lists without NaN, or 0 if either is constant.
[[nodiscard]] inline double correlation(const List<double>& a, const List<double>& b) {
  assert(a.size() == b.size());
  const double spread = standard_deviation(a) * standard_deviation(b);
  if (spread == 0) return 0;
  const double mean_a = mean(a);
  const double mean_b = mean(b);
  double products = 0;
  for (Index i = 0; i < a.size(); ++i) products += (a[i] - mean_a) * (b[i] - mean_b);
  return std::clamp(products / static_cast<double>(a.size()) / spread, -1.0, 1.0);
}

/// Returns the numbers of `count` evenly spaced rows out of `rows`, or all of them if there are no more.
[[nodiscard]] inline List<Index> spread_rows(Index rows, Index count) {
  List<Index> chosen(std::min(rows, count));
  for (Index i = 0; i < chosen.size(); ++i) chosen[i] = i * rows / chosen.size();
  return chosen;
}

}  // namespace limpid::detail::math
