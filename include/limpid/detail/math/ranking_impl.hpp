#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/math/sorting.hpp>

namespace limpid {

LIMPID_ENTRY
List<Index> largest(const List<double>& values, Index count) {
  // The sort is a rising one and cannot take NaN, so the values are negated and NaN is picked out afterwards.
  List<double> keys = values;
  for (double& key : keys) key = std::isnan(key) ? 0 : -key;
  const List<detail::math::Keyed> order = detail::math::in_order(keys);
  List<Index> positions(std::clamp<Index>(count, 0, order.size()));
  Index filled = 0;
  for (const bool takes_missing : {false, true}) {
    for (const detail::math::Keyed& entry : order) {
      const bool is_wanted = filled < positions.size() && std::isnan(values[entry.position]) == takes_missing;
      if (is_wanted) positions[filled++] = entry.position;
    }
  }
  return positions;
}

LIMPID_ENTRY
List<Index> largest_by_size(List<double> values, Index count) {
  for (double& value : values) value = std::abs(value);
  return largest(values, count);
}

}  // namespace limpid
