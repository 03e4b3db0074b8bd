#pragma once
#include <algorithm>
#include <limpid/core/schema.hpp>
#include <limpid/detail/maps/apply.hpp>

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
    case MapKind::logit:
    case MapKind::normal_quantile: points = {0.5}; break;
    default: break;
  }
  std::erase_if(points, [](double point) { return std::isnan(point); });
  std::sort(points.begin(), points.end());
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

/// Returns whether the map has numbers outside its domain, or a pole.
[[nodiscard]] inline bool is_partial(const ValueMap& map) {
  switch (map.kind) {
    case MapKind::log:
    case MapKind::log1p:
    case MapKind::log2:
    case MapKind::log10:
    case MapKind::logit:
    case MapKind::normal_quantile:
    case MapKind::box_cox:
    case MapKind::inverse_box_cox:
    case MapKind::inverse_yeo_johnson: return true;
    case MapKind::power: return map.numbers[0] < 0 || map.numbers[0] != std::floor(map.numbers[0]);
    default: return false;
  }
}

/// Returns a guess at the value at which the map passes `y`, which is only fit to start a search. It may be NaN.
LIMPID_DEFERRED
[[nodiscard]] double rough_inverse(const ValueMap& map, double y) {
  if (std::isnan(y)) return y;
  const List<double>& n = map.numbers;
  switch (map.kind) {
    case MapKind::affine: return (y - n[3]) / n[2] * n[1] + n[0];
    case MapKind::clip:
    case MapKind::replace: return y;
    case MapKind::bins:
      return y >= 0 && y < static_cast<double>(map.from.size()) ? map.from[static_cast<Index>(y)] : missing;
    case MapKind::interpolate:
    case MapKind::quantile: {
      // Only a rising line is searched well, but the search is safe on any.
      Index start = 0;
      for (Index segments = map.to.size() - 1; segments > 1; segments -= segments / 2) {
        start += map.to[start + segments / 2] <= y ? segments / 2 : 0;  // A branch here could not be predicted.
      }
      const Index end = std::min(start + 1, map.to.size() - 1);
      return map.from[start] + (y - map.to[start]) / (map.to[end] - map.to[start]) * (map.from[end] - map.from[start]);
    }
    case MapKind::log: return std::exp(y);
    case MapKind::log1p: return std::expm1(y);
    case MapKind::power: return std::pow(y, 1 / n[0]);
    case MapKind::normal_quantile: return mapped(ValueMap{MapKind::normal_share}, y);
    case MapKind::box_cox: return inverse_box_cox(y, n[0]);
    case MapKind::yeo_johnson:
      return y >= 0 ? inverse_yeo_johnson_half(y, n[0]) : -inverse_yeo_johnson_half(-y, 2 - n[0]);
    case MapKind::to_float32: {
      const float nearest = trees::to_float32(y);
      return nearest <= y ? trees::float32_at_most(nearest) : trees::float32_below(nearest);
    }
    default: return missing;
  }
}

}  // namespace limpid::detail::maps
