#pragma once
#include <limpid/core/about.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/schema.hpp>

namespace limpid {

/// The effect of two features together.
struct Surface {
  FeaturePair features{};
  Feature first{};
  Feature second{};
  List<double> first_grid{};
  List<double> second_grid{};
  List<Matrix> values{};  ///< Per output: one row per point of the first grid, one column per point of the second.
  About about{};
  Players players{};
};

}  // namespace limpid
