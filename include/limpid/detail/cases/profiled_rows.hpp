#pragma once
#include <cassert>
#include <limpid/core/data_view.hpp>
#include <limpid/detail/math/statistics.hpp>

// What a `Background` holds: its rows, and a summary of each column.
namespace limpid::detail::cases {

/// The most rows that a search goes through. It bounds the cost of explaining a case, however long the background is.
inline constexpr Index most_representatives = 4096;

/// The most sorted values that a profile keeps: the edges of as many equal shares as there are representatives.
inline constexpr Index most_profile_values = most_representatives + 1;

/// A summary of one column of the background, without its missing and infinite values.
struct ColumnProfile {
  List<double> values;  ///< In rising order. A long column keeps `most_profile_values` evenly spaced quantiles.
  List<double> levels;  ///< The distinct values, if all are whole and there are at most `most_profile_values`.
  double mean = 0;
  double sd = 0;
  double median = 0;
  double spread = 1;      ///< The median absolute deviation; the SD where that is 0; and 1 for a constant.
  bool is_whole = false;  ///< The column has values, and all are whole numbers.
};

/// Returns the distance from `centre` that has rank `rank`, counted from 0, among those of the sorted values. The
/// `rank` + 1 nearest values are neighbours in the list, so one pass over such windows replaces a second sort.
[[nodiscard]] inline double nth_deviation(const List<double>& ordered, double centre, Index rank) {
  assert(rank >= 0 && rank < ordered.size());
  double least = infinity;
  for (Index first = 0; first + rank < ordered.size(); ++first) {
    least = std::min(least, std::max(centre - ordered[first], ordered[first + rank] - centre));
  }
  return least;
}

[[nodiscard]] inline double median_absolute_deviation(const List<double>& ordered, double median) {
  return std::midpoint(nth_deviation(ordered, median, (ordered.size() - 1) / 2),
                       nth_deviation(ordered, median, ordered.size() / 2));
}

LIMPID_DEFERRED
[[nodiscard]] ColumnProfile profile_column(List<double> column) {
  const List<double> ordered = math::sorted(math::finite_values(std::move(column)));
  ColumnProfile profile;
  if (ordered.empty()) return profile;
  profile.mean = math::mean(ordered);
  profile.sd = math::standard_deviation(ordered);
  profile.median = math::quantile(ordered, 0.5);
  profile.is_whole = math::are_whole(ordered);
  if (profile.is_whole) profile.levels = math::few_distinct(ordered, most_profile_values + 1);

  if (const double deviation = median_absolute_deviation(ordered, profile.median); deviation > 0) {
    profile.spread = deviation;
  } else if (profile.sd > 0) {
    profile.spread = profile.sd;
  }

  profile.values.resize(std::min(ordered.size(), most_profile_values));
  const Index gaps = std::max<Index>(1, profile.values.size() - 1);
  for (Index i = 0; i < profile.values.size(); ++i) profile.values[i] = ordered[i * (ordered.size() - 1) / gaps];
  return profile;
}

/// The background's rows, with a profile of each column.
class ProfiledRows {
 public:
  ProfiledRows(DataView rows, List<ColumnProfile> columns) : rows_(std::move(rows)), columns_(std::move(columns)) {
    assert(columns_.size() == rows_.cols());
  }

  [[nodiscard]] const DataView& rows() const { return rows_; }
  [[nodiscard]] Index row_count() const { return rows_.rows(); }
  [[nodiscard]] const ColumnProfile& operator[](Index feature) const { return columns_[feature]; }

  /// Returns the numbers of evenly spaced rows that stand for all of them in a search.
  [[nodiscard]] List<Index> representatives() const { return math::spread_rows(row_count(), most_representatives); }

 private:
  DataView rows_;
  List<ColumnProfile> columns_;
};

}  // namespace limpid::detail::cases
