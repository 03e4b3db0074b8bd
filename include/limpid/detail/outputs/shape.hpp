#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/detail/maps/shape.hpp>
#include <limpid/models/link.hpp>

// What the methods may assume about a link with output steps. Each answer errs on the side of assuming less.
namespace limpid::detail::outputs {

/// Returns whether every map of every step passes the test.
template <class Test>
[[nodiscard]] bool every_map(const List<OutputStep>& steps, const Test& test) {
  for (const OutputStep& step : steps) {
    for (const List<ValueMap>& list : step.maps) {
      if (!std::all_of(list.begin(), list.end(), test)) return false;
    }
  }
  return true;
}

/// Returns whether some step makes an output depend on the others.
[[nodiscard]] inline bool balances(const List<OutputStep>& steps) {
  return std::any_of(steps.begin(), steps.end(), [](const OutputStep& step) { return step.balance != Balance::none; });
}

/// Returns whether each prediction is a constant plus a multiple of its own margin.
[[nodiscard]] inline bool is_affine(const Link& link) {
  return link.kind == LinkKind::identity && !balances(link.steps) &&
         every_map(link.steps, [](const ValueMap& map) { return map.kind == MapKind::affine; });
}

/// Returns whether the map has no jump beyond those of rounding.
[[nodiscard]] inline bool is_continuous(const ValueMap& map) {
  switch (map.kind) {
    case MapKind::lookup:
    case MapKind::bins: return false;
    case MapKind::replace: return std::isnan(map.numbers[0]);
    case MapKind::power: return map.numbers[0] >= 0;
    case MapKind::interpolate:
    case MapKind::quantile:
      for (Index i = 1; i < map.from.size(); ++i) {
        if (map.from[i] == map.from[i - 1] && map.to[i] != map.to[i - 1]) return false;
      }
      return true;
    default: return true;
  }
}

/// Returns whether the last of the maps that do more than round gives a number from 0 to 1.
[[nodiscard]] inline bool ends_in_share(const List<ValueMap>& list) {
  const auto is_share = [](double value) { return value >= 0 && value <= 1; };
  const auto last =
      std::find_if(list.rbegin(), list.rend(), [](const ValueMap& map) { return map.kind != MapKind::to_float32; });
  if (last == list.rend()) return false;
  switch (last->kind) {
    case MapKind::sigmoid:
    case MapKind::normal_share: return true;
    case MapKind::clip: return is_share(last->numbers[0]) && is_share(last->numbers[1]);
    case MapKind::interpolate:
    case MapKind::quantile: return std::all_of(last->to.begin(), last->to.end(), is_share);
    default: return false;
  }
}

/// Returns whether the link's form makes probabilities of any margins.
[[nodiscard]] inline bool gives_probabilities(const Link& link) {
  if (link.steps.empty()) return link.kind == LinkKind::sigmoid || link.kind == LinkKind::softmax;
  const OutputStep& last = link.steps.back();
  if (last.balance != Balance::none) return true;
  return !last.maps.empty() && std::all_of(last.maps.begin(), last.maps.end(), ends_in_share);
}

/// Returns the direction of one function after another.
[[nodiscard]] inline Direction composed(Direction first, Direction second) {
  if (first == Direction::any || second == Direction::any) return Direction::any;
  return first == second ? Direction::rising : Direction::falling;
}

/// Returns which way every prediction goes as its own margin rises, or `any` if there is no one such way. A balance
/// keeps the direction, since what it divides is not negative.
LIMPID_DEFERRED
[[nodiscard]] Direction direction_of(const Link& link) {
  const bool falls = link.kind == LinkKind::negative_exp ? link.scale > 0 : link.scale < 0;
  Direction whole = falls ? Direction::falling : Direction::rising;
  for (const OutputStep& step : link.steps) {
    Direction shared = Direction::rising;
    for (Index k = 0; k < step.maps.size(); ++k) {
      const Direction own = maps::direction_of(step.maps[k]);
      shared = k == 0 || own == shared ? own : Direction::any;
    }
    whole = composed(whole, shared);
  }
  return whole;
}

}  // namespace limpid::detail::outputs
