#pragma once
#include <limpid/detail/statistics.hpp>

namespace limpid {
namespace detail {

/// One column of the background, without its missing and infinite values.
struct ColumnProfile {
  /// Sorted. A longer column keeps this many evenly spaced quantiles.
  static constexpr Index most_values = 4097;

  ColumnProfile() = default;

  explicit ColumnProfile(const List<double>& column) : values(sorted(finite_values(column))) {
    if (values.empty()) return;
    mean = detail::mean(values);
    sd = standard_deviation(values);
    median = quantile(values, 0.5);
    is_whole = are_whole(values);
    levels = distinct(values);
    if (!is_whole || levels.size() > most_values) levels.clear();
    List<double> deviations = values;
    for (double& deviation : deviations) deviation = std::abs(deviation - median);
    // They fall and then rise, so a merge sorts them.
    const auto middle = deviations.begin() + count_below(values, median);
    List<double> ordered(values.size());
    std::merge(std::reverse_iterator(middle), deviations.rend(), middle, deviations.end(), ordered.begin());
    for (const double candidate : {sd, quantile(ordered, 0.5)}) spread = candidate > 0 ? candidate : spread;
    if (values.size() <= most_values) return;
    for (Index i = 0; i < most_values; ++i) values[i] = values[i * (values.size() - 1) / (most_values - 1)];
    values = {values.begin(), values.begin() + most_values};
  }

  List<double> values;
  List<double> levels;  ///< The distinct values, if they are whole numbers and not too many.
  double mean = 0;
  double sd = 0;
  double median = 0;
  double spread = 1;  ///< The median absolute deviation; the SD where that is 0; 1 for a constant.
  bool is_whole = false;
};

}  // namespace detail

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
  [[nodiscard]] const detail::ColumnProfile& operator[](Index feature) const { return columns_[feature]; }

  /// Enough rows to stand for all in a search.
  [[nodiscard]] List<Index> representatives() const { return detail::spread_rows(rows_.rows(), 4096); }

 private:
  DataView rows_;
  List<detail::ColumnProfile> columns_;
};

}  // namespace limpid
