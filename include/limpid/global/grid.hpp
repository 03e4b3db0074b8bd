#pragma once
#include <limpid/core/types.hpp>

namespace limpid {

/// The values at which partial dependence shows a feature's effect.
///
/// By default that is scikit-learn's grid: every distinct value if there are fewer than `points`, and otherwise
/// `points` even steps between two percentiles. A categorical feature gets every level, a column of whole numbers gets
/// whole numbers, and the grid of a column with missing values ends with NaN.
struct Grid {
  Index points = 100;   ///< The most numbers on the grid of a numeric feature; at least 2.
  double lower = 0.05;  ///< The percentile at which the steps start, as a share from 0 to 1.
  double upper = 0.95;  ///< The percentile at which they end, above `lower`. Neither is a value of the feature.

  /// The grid itself, in the feature's own units and in any order; NaN stands for missing. It is an error to set any
  /// of the other members as well.
  List<double> values{};
};

}  // namespace limpid
