#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/core/data_view.hpp>
#include <limpid/core/random.hpp>
#include <limpid/core/values.hpp>
#include <numeric>
#include <stdexcept>

// Applies --weight for the methods that take no weights, by repeating rows.
namespace explain {

/// Returns `count` row numbers. The `i`th lies at the share `place(i)`, between 0 and 1, of the total of the weights.
template <class Place>
limpid::List<limpid::Index> rows_along_weights(const limpid::Values& weights, limpid::Index count, const Place& place) {
  limpid::List<double> totals(weights.size());
  std::partial_sum(weights.begin(), weights.end(), totals.begin());
  if (totals.back() <= 0) throw std::invalid_argument("every row's --weight is 0");
  limpid::List<limpid::Index> rows(count);
  for (limpid::Index i = 0; i < count; ++i) {
    rows[i] = std::lower_bound(totals.begin(), totals.end(), totals.back() * place(i)) - totals.begin();
  }
  return rows;
}

/// Draws `count` row numbers, each with a chance in proportion to its weight.
inline limpid::List<limpid::Index> random_rows_by_weight(const limpid::Values& weights, limpid::Index count,
                                                         limpid::Random& random) {
  return rows_along_weights(weights, count, [&](limpid::Index /*i*/) { return random.uniform(); });
}

/// Returns `count` row numbers, among which each row occurs in proportion to its weight, to within one.
inline limpid::List<limpid::Index> rows_in_proportion(const limpid::Values& weights, limpid::Index count) {
  const auto middle_of_step = [&](limpid::Index i) {
    return (static_cast<double>(i) + 0.5) / static_cast<double>(count);
  };
  return rows_along_weights(weights, count, middle_of_step);
}

/// Returns rows that stand for the weighted ones, or the same view without weights. Small whole weights are met
/// exactly.
inline limpid::DataView repeated_by_weight(const limpid::DataView& rows, const limpid::Values& weights) {
  if (weights.empty()) return rows;
  constexpr limpid::Index most_growth = 8;       // A row of the mean weight is then met to within an eighth.
  constexpr limpid::Index enough_rows = 20'000;  // More would not change an estimate that is made from them.
  const limpid::Index most = std::max(weights.size(), std::min(most_growth * weights.size(), enough_rows));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const bool are_whole = std::all_of(weights.begin(), weights.end(), [](double w) { return w == std::floor(w); });
  const bool can_be_exact = are_whole && total <= static_cast<double>(most);
  return rows.gather(rows_in_proportion(weights, can_be_exact ? static_cast<limpid::Index>(total) : most));
}

}  // namespace explain
