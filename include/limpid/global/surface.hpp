#pragma once
#include <limpid/core/result.hpp>
#include <limpid/core/schema.hpp>

namespace limpid {

/// The effect of two features together, from `pair_dependence` or `pair_ale`. The first gives mean predictions, and the
/// second only what the two add to their single effects. A one-hot group counts as one categorical feature, as in
/// `PartialDependence`.
struct Surface {
  FeaturePair features{};      ///< Their column numbers, in the order in which they were given.
  Feature first{};             ///< What the schema says about the first one. It always has a name.
  Feature second{};            ///< The same for the second one.
  List<double> first_grid{};   ///< The first feature's values, in its own units. NaN stands for missing.
  List<double> second_grid{};  ///< The second feature's values.

  /// One matrix for each output, in that output's units, with one row for each point of the first grid and one column
  /// for each point of the second.
  List<Matrix> values{};
  About about{};      ///< The method, its settings and its cost.
  Players players{};  ///< The first feature, and then the second.
};

}  // namespace limpid
