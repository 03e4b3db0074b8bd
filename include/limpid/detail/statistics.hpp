#pragma once
#include <bit>
#include <cstdint>
#include <limpid/core/data_view.hpp>
#include <limpid/core/ranking.hpp>
#include <limpid/core/schema.hpp>

namespace limpid::detail {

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

/// Of the values themselves, so divided by their number. Exactly 0 if they are all equal, or there are none.
[[nodiscard]] inline double standard_deviation(const List<double>& values) {
  if (std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end()) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += square(value - centre);
  return std::sqrt(squares / static_cast<double>(values.size()));
}

/// Without missing and infinite values.
[[nodiscard]] inline List<double> finite_values(List<double> values) {
  std::erase_if(values, [](double x) { return !std::isfinite(x); });
  return values;
}

/// Of values that are not NaN. A long list is sorted by the digits of its bits, several times faster than by comparing.
[[nodiscard]] inline List<double> sorted(List<double> values) {
  if (values.size() < 4096) {
    std::sort(values.begin(), values.end());
    return values;
  }
  List<double> other(values.size());
  for (unsigned shift = 0; shift < 64; shift += 11) {
    const auto digit = [shift](double x) {
      const auto bits = std::bit_cast<std::int64_t>(x);
      return static_cast<std::size_t>(static_cast<std::uint64_t>(bits ^ (bits >> 63 | INT64_MIN)) >> shift & 2047U);
    };
    std::array<Index, 2049> starts{};
    for (const double x : values) ++starts[digit(x) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const double x : values) other[starts[digit(x)]++] = x;
    std::swap(values, other);
  }
  return values;
}

/// Drops repeats from a sorted list.
[[nodiscard]] inline List<double> distinct(List<double> ordered) {
  ordered.erase(std::unique(ordered.begin(), ordered.end()), ordered.end());
  return ordered;
}

[[nodiscard]] inline bool are_whole(const List<double>& values) {
  return std::all_of(values.begin(), values.end(), [](double x) { return x == std::trunc(x); });
}

/// Interpolates a sorted list at a position counted from 0.
[[nodiscard]] inline double at_position(const List<double>& ordered, double position) {
  position = std::clamp(position, 0.0, static_cast<double>(ordered.size() - 1));
  const auto below = static_cast<Index>(position);
  return std::lerp(ordered[below], ordered[std::min(below + 1, ordered.size() - 1)],
                   position - static_cast<double>(below));
}

/// NumPy's default definition, of a sorted list.
[[nodiscard]] inline double quantile(const List<double>& ordered, double share) {
  return at_position(ordered, share * static_cast<double>(ordered.size() - 1));
}

/// The distinct quantiles at 0, 1 / `parts`, ..., 1.
[[nodiscard]] inline List<double> quantile_edges(const List<double>& ordered, Index parts) {
  List<double> edges;
  for (Index i = 0; i <= parts && !ordered.empty(); ++i)
    edges.push_back(at_position(ordered, ratio(i * (ordered.size() - 1), parts)));
  return distinct(edges);
}

/// How many of a sorted list lie below `x`. For inner edges, that is the bin (lower, upper] which holds it.
[[nodiscard]] inline Index count_below(const List<double>& ordered, double x) {
  return std::lower_bound(ordered.begin(), ordered.end(), x) - ordered.begin();
}

/// From 0. Ties share their mean rank, and NaN stays NaN.
[[nodiscard]] inline List<double> ranks(const List<double>& values) {
  List<std::pair<double, Index>> order;
  for (Index i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) order.emplace_back(values[i], i);
  }
  std::sort(order.begin(), order.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  List<double> result(values.size(), missing);
  for (Index first = 0, last = 0; first < order.size(); first = last) {
    while (last < order.size() && order[last].first == order[first].first) ++last;
    for (Index i = first; i < last; ++i) result[order[i].second] = ratio(first + last - 1, 2);
  }
  return result;
}

/// Pearson's, of two lists without NaN; 0 if either is constant.
[[nodiscard]] inline double correlation(const List<double>& a, const List<double>& b) {
  const double spread = standard_deviation(a) * standard_deviation(b);
  if (spread == 0) return 0;
  const double mean_a = mean(a);
  const double mean_b = mean(b);
  double products = 0;
  for (Index i = 0; i < a.size(); ++i) products += (a[i] - mean_a) * (b[i] - mean_b);
  return std::clamp(products / static_cast<double>(a.size()) / spread, -1.0, 1.0);
}

/// `count` of `rows` rows, evenly spaced; all of them if there are no more.
[[nodiscard]] inline List<Index> spread_rows(Index rows, Index count) {
  List<Index> chosen(std::min(rows, count));
  for (Index i = 0; i < chosen.size(); ++i) chosen[i] = i * rows / chosen.size();
  return chosen;
}

template <class = void>
[[nodiscard]] Matrix gather_rows(DataView data, const List<Index>& rows) {
  Matrix gathered(rows.size(), data.cols());
  for (Index i = 0; i < rows.size(); ++i) data.copy_row(rows[i], gathered.data() + i * data.cols());
  return gathered;
}

}  // namespace limpid::detail
