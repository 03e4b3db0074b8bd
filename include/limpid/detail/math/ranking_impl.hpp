#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/math/sorting.hpp>

namespace limpid {

LIMPID_ENTRY
List<Index> largest(List<double> values, Index count) {
  // The sort is a rising one, so the values are negated, and NaN is put at its end.
  for (double& value : values) value = std::isnan(value) ? infinity : -value;
  const List<detail::math::Keyed> order = detail::math::in_order(values);
  List<Index> positions(std::clamp<Index>(count, 0, order.size()));
  for (Index i = 0; i < positions.size(); ++i) positions[i] = order[i].position;
  return positions;
}

LIMPID_ENTRY
List<Index> largest_by_size(List<double> values, Index count) {
  for (double& value : values) value = std::abs(value);
  return largest(std::move(values), count);
}

}  // namespace limpid
