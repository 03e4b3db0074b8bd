#pragma once
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/math/statistics.hpp>

namespace limpid {
namespace detail::cases {

/// Of the distances from `centre`, the one of rank `n`. The nearer values are neighbours in the sorted list.
[[nodiscard]] inline double nth_deviation(const List<double>& ordered, double centre, Index n) {
  double least = infinity;
  for (Index i = 0; i + n < ordered.size(); ++i) {
    least = std::min(least, std::max(centre - ordered[i], ordered[i + n] - centre));
  }
  return least;
}

/// One column of the background, without its missing and infinite values.
struct ColumnProfile {
  static constexpr Index most_values = 4097;

  LIMPID_DEFERRED
  explicit ColumnProfile(List<double> column) {
    const List<double> all = math::sorted(math::finite_values(std::move(column)));
    if (all.empty()) return;
    mean = detail::math::mean(all);
    sd = math::standard_deviation(all);
    median = math::quantile(all, 0.5);
    is_whole = math::are_whole(all);
    if (is_whole) levels = math::few_distinct(all, most_values + 1);
    const double deviation =
        std::midpoint(nth_deviation(all, median, (all.size() - 1) / 2), nth_deviation(all, median, all.size() / 2));
    for (const double candidate : {sd, deviation}) spread = candidate > 0 ? candidate : spread;
    values.resize(std::min(all.size(), most_values));
    for (Index i = 0; i < values.size(); ++i) {
      values[i] = all[i * (all.size() - 1) / std::max<Index>(1, values.size() - 1)];
    }
  }

  List<double> values;  ///< Sorted. A longer column keeps `most_values` evenly spaced quantiles.
  List<double> levels;  ///< The distinct values, if they are whole numbers and not too many.
  double mean = 0;
  double sd = 0;
  double median = 0;
  double spread = 1;  ///< The median absolute deviation; the SD where that is 0; 1 for a constant.
  bool is_whole = false;
};

}  // namespace detail::cases

/// Typical rows, usually of the training data, with the statistics that LIME, counterfactuals and anchors need. Any
/// table converts to one; make it once to explain many cases. The rows are not copied and must outlive it.
class Background {
 public:
  template <class Rows>
    requires std::convertible_to<const Rows&, DataView>
  Background(const Rows& rows) : rows_(rows) {
    detail::require_rows("Background", "background", rows_);
    for (Index j = 0; j < rows_.cols(); ++j) columns_.emplace_back(rows_.column(j));
  }

  [[nodiscard]] DataView rows() const { return rows_; }
  [[nodiscard]] const detail::cases::ColumnProfile& operator[](Index feature) const { return columns_[feature]; }

  /// Enough rows to stand for all in a search.
  [[nodiscard]] List<Index> representatives() const { return detail::math::spread_rows(rows_.rows(), 4096); }

 private:
  DataView rows_;
  List<detail::cases::ColumnProfile> columns_;
};

}  // namespace limpid
