#pragma once
#include <cassert>
#include <limpid/detail/math/statistics.hpp>

// The statistics of a list of values that lie on one scale.
namespace limpid::detail::columns {

/// The most sorted values that a `Spread` keeps: the edges of 4096 equal shares.
inline constexpr Index most_kept_values = 4097;

/// The statistics of some finite values. All are 0 if there are none, but for `deviation`.
struct Spread {
  List<double> values;  ///< In rising order. A long list keeps `most_kept_values` evenly spaced quantiles.
  double share = 0;     ///< The share of the column's rows that hold one of the values.
  double mean = 0;
  double sd = 0;
  double median = 0;
  double deviation = 1;   ///< The median absolute deviation; the SD where that is 0; and 1 for a constant.
  bool is_whole = false;  ///< There are values, and all are whole numbers.
};

/// Returns the distance from `centre` that has rank `rank`, counted from 0, among those of the sorted values. The
/// `rank` + 1 nearest values are neighbours in the list, so a search among such windows replaces a second sort.
[[nodiscard]] inline double nth_deviation(const List<double>& ordered, double centre, Index rank) {
  assert(rank >= 0 && rank < ordered.size());
  const auto reach = [&](Index first) { return std::max(centre - ordered[first], ordered[first + rank] - centre); };
  // The reach falls while a window's lower end is the further one, and rises from then on.
  Index low = 0;
  Index high = ordered.size() - 1 - rank;
  while (high - low > 1) {
    const Index middle = std::midpoint(low, high);
    if (centre - ordered[middle] > ordered[middle + rank] - centre) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return std::min(reach(low), reach(high));
}

[[nodiscard]] inline double median_absolute_deviation(const List<double>& ordered, double median) {
  return std::midpoint(nth_deviation(ordered, median, (ordered.size() - 1) / 2),
                       nth_deviation(ordered, median, ordered.size() / 2));
}

/// Describes sorted finite values, which come from a column of `rows` rows.
LIMPID_DEFERRED
[[nodiscard]] Spread spread_of(const List<double>& ordered, Index rows) {
  Spread spread;
  if (ordered.empty()) return spread;
  spread.share = math::ratio(ordered.size(), rows);
  spread.mean = math::mean(ordered);
  spread.sd = ordered.front() == ordered.back() ? 0 : math::deviation_from(spread.mean, ordered);
  spread.median = math::quantile(ordered, 0.5);
  spread.is_whole = math::are_whole(ordered);

  if (const double deviation = median_absolute_deviation(ordered, spread.median); deviation > 0) {
    spread.deviation = deviation;
  } else if (spread.sd > 0) {
    spread.deviation = spread.sd;
  }

  if (ordered.size() <= most_kept_values) {
    spread.values = ordered;
    return spread;
  }
  constexpr Index gaps = most_kept_values - 1;
  spread.values.resize(most_kept_values);
  for (Index i = 0; i < spread.values.size(); ++i) spread.values[i] = ordered[i * (ordered.size() - 1) / gaps];
  return spread;
}

}  // namespace limpid::detail::columns
