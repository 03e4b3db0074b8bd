#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/detail/math/statistics.hpp>

namespace limpid::detail::math {

/// Each column's mean and SD over its finite values, from two passes over the rows.
LIMPID_DEFERRED
struct ColumnScales {
  explicit ColumnScales(const DataView& data) : centres(data.cols(), 0.0), spreads(centres) {
    List<double> counts = centres;
    List<double> origins(data.cols(), missing);  // About its first value, a constant column sums to exactly 0.
    const auto for_each_finite = [&](const auto& visit) {
      for (Index row = 0; row < data.rows(); ++row) {
        for (Index j = 0; j < data.cols(); ++j) {
          if (std::isfinite(data(row, j))) {
            visit(j, data(row, j));
          } else {
            has_gaps = true;
          }
        }
      }
    };
    for_each_finite([&](Index j, double x) {
      if (counts[j] == 0) origins[j] = x;
      counts[j] += 1;
      centres[j] += x - origins[j];
    });
    for (Index j = 0; j < data.cols(); ++j) centres[j] = origins[j] + centres[j] / counts[j];
    for_each_finite([&](Index j, double x) { spreads[j] += square(x - centres[j]); });
    for (Index j = 0; j < data.cols(); ++j) spreads[j] = counts[j] > 0 ? std::sqrt(spreads[j] / counts[j]) : 0;
  }

  /// Returns how many SDs `x` lies above the column's mean; 0 for a value that is not finite, and in a constant column.
  [[nodiscard]] double standardised(Index column, double x) const {
    return std::isfinite(x) && spreads[column] > 0 ? (x - centres[column]) / spreads[column] : 0;
  }

  List<double> centres;   ///< The means; NaN for a column with no finite value.
  List<double> spreads;   ///< The SDs, which divide by the number of values.
  bool has_gaps = false;  ///< Whether any value of the table is not finite.
};

}  // namespace limpid::detail::math
