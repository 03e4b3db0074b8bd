#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/core/sorting.hpp>
#include <numeric>

namespace limpid {
namespace detail {

/// 0, 1, ..., `count` - 1.
[[nodiscard]] inline List<Index> first_indices(Index count) {
  List<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace detail

/// The positions of the `count` largest values, largest first. Ties keep their order, and NaN comes last.
template <class = void>
[[nodiscard]] List<Index> largest(List<double> values, Index count) {
  for (double& value : values) value = std::isnan(value) ? infinity : -value;
  const List<detail::Keyed> order = detail::in_order(values);
  List<Index> positions(std::clamp<Index>(count, 0, order.size()));
  for (Index i = 0; i < positions.size(); ++i) positions[i] = order[i].position;
  return positions;
}

/// The same by absolute value.
template <class = void>
[[nodiscard]] List<Index> largest_by_size(List<double> values, Index count) {
  for (double& value : values) value = std::abs(value);
  return largest(std::move(values), count);
}

}  // namespace limpid
