#pragma once
#include <limpid/core/types.hpp>

namespace limpid {

/// A figure from a table's rows, with its 95% confidence interval for the population that they were drawn from. All
/// three are NaN if the rows do not give the figure.
struct Interval {
  double value = missing;
  double lower = missing;
  double upper = missing;

  /// Returns whether the whole interval lies on one side of `other`.
  [[nodiscard]] bool excludes(double other) const { return lower > other || upper < other; }
};

}  // namespace limpid
