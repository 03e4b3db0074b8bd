#pragma once
#include <algorithm>
#include <limpid/core/schema.hpp>
#include <limpid/models/value_map.hpp>

namespace limpid::detail::maps {

/// Returns which way the map goes over all the values of its domain, or `any` if it may go both ways. It may have flat
/// parts, and a constant counts as rising. Missing values do not count.
[[nodiscard]] inline Direction direction_of(const ValueMap& map) {
  const List<double>& n = map.numbers;
  switch (map.kind) {
    case MapKind::affine: return n[2] != 0 && (n[1] < 0) != (n[2] < 0) ? Direction::falling : Direction::rising;
    case MapKind::replace: return std::isnan(n[0]) || n[0] == n[1] ? Direction::rising : Direction::any;
    case MapKind::lookup: return Direction::any;
    case MapKind::interpolate:
    case MapKind::quantile:
      if (std::is_sorted(map.to.begin(), map.to.end())) return Direction::rising;
      return std::is_sorted(map.to.rbegin(), map.to.rend()) ? Direction::falling : Direction::any;
    case MapKind::power:
      // Only a whole exponent takes negative values too.
      if (n[0] != std::floor(n[0])) return n[0] > 0 ? Direction::rising : Direction::falling;
      return n[0] == 0 || std::fmod(n[0], 2) == 1 ? Direction::rising : Direction::any;
    default: return Direction::rising;
  }
}

/// Returns the same for several maps in turn.
[[nodiscard]] inline Direction direction_of(std::span<const ValueMap> maps) {
  bool falls = false;
  for (const ValueMap& map : maps) {
    const Direction direction = direction_of(map);
    if (direction == Direction::any) return direction;
    if (direction == Direction::falling) falls = !falls;
  }
  return falls ? Direction::falling : Direction::rising;
}

/// Returns the map's *turning points*, in rising order. Between two of them, and beyond the outer ones, it goes one way
/// only, and is NaN at most on a stretch at one end.
LIMPID_DEFERRED
[[nodiscard]] List<double> turning_points(const ValueMap& map) {
  List<double> points;
  switch (map.kind) {
    case MapKind::replace: points = {map.numbers[0]}; break;
    case MapKind::lookup: points = map.from; break;
    case MapKind::interpolate:
    case MapKind::quantile:
      if (direction_of(map) == Direction::any) points = map.from;
      break;
    case MapKind::power:
    case MapKind::inverse_yeo_johnson: points = {0.0}; break;
    case MapKind::normal_quantile: points = {0.5}; break;
    default: break;
  }
  std::erase_if(points, [](double point) { return std::isnan(point); });
  std::sort(points.begin(), points.end());
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

}  // namespace limpid::detail::maps
