#pragma once
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/detail/unordered.hpp>
#include <limpid/models/parts.hpp>

namespace limpid::detail::formats {

/// Fills `Feature::monotone` from the constraints of training, which every library writes as 1, -1 or 0 for a column.
/// They bind the margin, so the link has its say. Constraints on several outputs tell nothing about any one class.
LIMPID_DEFERRED
LIMPID_COLD void mark_monotone(List<Feature>& features, const List<double>& signs, const EnsembleParts& parts) {
  if (parts.base.size() != 1) return;
  const Direction of_link = outputs::direction_of(parts.link);
  for (Index j = 0; j < std::min(signs.size(), features.size()); ++j) {
    if (signs[j] == 0 || is_unordered(features[j])) continue;
    features[j].monotone = outputs::composed(signs[j] > 0 ? Direction::rising : Direction::falling, of_link);
  }
}

}  // namespace limpid::detail::formats
