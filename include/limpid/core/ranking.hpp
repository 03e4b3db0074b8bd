#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/core/types.hpp>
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
[[nodiscard]] inline List<Index> largest(List<double> values, Index count) {
  std::replace_if(values.begin(), values.end(), [](double x) { return std::isnan(x); }, -infinity);
  List<Index> order = detail::first_indices(values.size());
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return values[a] != values[b] ? values[a] > values[b] : a < b; });
  order.resize(std::clamp<Index>(count, 0, order.size()));
  return order;
}

/// The same by absolute value.
[[nodiscard]] inline List<Index> largest_by_size(List<double> values, Index count) {
  for (double& value : values) value = std::abs(value);
  return largest(std::move(values), count);
}

}  // namespace limpid
