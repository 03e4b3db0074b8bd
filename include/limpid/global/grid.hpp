#pragma once
#include <limpid/core/types.hpp>

namespace limpid {

/// The values at which partial dependence shows a feature's effect.
///
/// By default that is scikit-learn's grid: every distinct value if there are fewer than `points`, and otherwise
/// `points` even steps between two percentiles. A category or a one-hot group gets every level, and a column of whole
/// numbers gets whole numbers. A value that dominates the column or lies apart from it, such as 0 or -999, is a point
/// of its own, and the percentiles are those of the other values. If any row is missing, the grid ends with NaN.
struct Grid {
  Index points = 100;   ///< The most numbers on the grid of a numeric feature; at least 2. Two are always steps.
  double lower = 0.05;  ///< The percentile at which the steps start, as a share from 0 to 1.
  double upper = 0.95;  ///< The percentile at which they end, above `lower`. Neither is a value of the feature.

  /// The grid itself, in the feature's own units and in any order; NaN stands for missing. It is an error to set any
  /// of the other members as well. For a one-hot group, which must then be given by its own name, the values are
  /// positions among its levels.
  List<double> values{};

  /// The most levels of a category or a one-hot group, which are then its most frequent ones; 0 gives all of them.
  Index levels = 0;
};

}  // namespace limpid
