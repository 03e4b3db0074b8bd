#pragma once
#include <limpid/core/types.hpp>

namespace limpid {

/// A figure from a table's rows, with its 95% confidence interval for the population that they were drawn from. All
/// three are NaN if the rows do not give the figure.
struct Interval {
  double value = missing;  ///< What the rows themselves give. It need not lie midway between the ends.
  double lower = missing;  ///< The least that the population's figure is likely to be.
  double upper = missing;  ///< The most that it is likely to be.

  /// Returns whether the whole interval lies on one side of `other`.
  [[nodiscard]] bool excludes(double other) const { return lower > other || upper < other; }
};

}  // namespace limpid
