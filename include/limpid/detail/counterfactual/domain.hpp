#pragma once
#include <limpid/detail/counterfactual/steps.hpp>
#include <limpid/detail/math/statistics.hpp>

// counterfactual_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::counterfactual {

/// What one variable may become, and what that costs. Its permitted values are the origin if it may stay, and if it may
/// move, either its `choices` or the multiples of `step` from `lower` to `upper`.
struct Domain {
  double origin = 0;     ///< The case's own value.
  bool may_stay = true;  ///< This is false if the case breaks the caller's bounds.
  bool may_move = true;
  bool is_categorical = false;
  bool is_derived = false;   ///< The search leaves it alone, and the caller's `derive` writes it.
  double lower = -infinity;  ///< The bounds of a changed value, which are multiples of `step` themselves.
  double upper = infinity;
  double step = 0;         ///< 0 allows any value.
  List<double> choices{};  ///< If it is not empty, it holds the only changed values, in rising order.
  double spread = 1;       ///< The change that counts as a distance of 1.
  double median = 0;       ///< That of the background.
  double weight = 1;       ///< The caller's factor on its distance.

  [[nodiscard]] bool is_changed(double value) const { return !is_same_value(value, origin); }

  /// Returns the value to measure steps from: `value` itself, or the median if that is missing or infinite.
  [[nodiscard]] double finite_or_median(double value) const { return std::isfinite(value) ? value : median; }

  /// Returns the permitted value that is closest to `value`. A category that is not permitted becomes the origin.
  [[nodiscard]] double nearest(double value) const {
    if (!may_move) return origin;
    if (may_stay && (!is_changed(value) || !std::isfinite(value))) return origin;
    if (!std::isfinite(value)) {
      // The variable may not stay, so it goes as near to its origin as it can.
      constexpr double huge = 1e300;  // It lies beyond any bound, and unlike infinity it can be subtracted.
      value = std::isnan(origin) ? median : std::clamp(origin, -huge, huge);
    }
    const double moved = choices.empty() ? nearest_in_bounds(value) : nearest_choice(value);
    const bool is_origin_closer = is_categorical ? moved != value : std::abs(value - origin) < std::abs(value - moved);
    return may_stay && is_origin_closer ? origin : moved;
  }

  /// Returns the permitted value that changes least, which is the origin if it may stay.
  [[nodiscard]] double least_change() const { return nearest(origin); }

  /// Returns the distance between two values, in spreads and without the weight. Another category counts 1. So does
  /// gaining or losing a finite value, on top of that value's distance from the median.
  [[nodiscard]] double distance(double a, double b) const {
    if (is_same_value(a, b)) return 0;
    if (is_categorical) return 1;
    if (std::isfinite(a) && std::isfinite(b)) return std::abs(a - b) / spread;
    if (std::isfinite(a)) return 1 + std::abs(a - median) / spread;
    if (std::isfinite(b)) return 1 + std::abs(b - median) / spread;
    return 1;
  }

  [[nodiscard]] double distance_from_origin(double value) const { return distance(origin, value); }

 private:
  [[nodiscard]] double nearest_in_bounds(double value) const {
    return std::clamp(step > 0 ? on_step(value, step, Rounding::nearest) : value, lower, upper);
  }

  [[nodiscard]] double nearest_choice(double value) const {
    const Index above = std::min(math::count_below(choices, value), choices.size() - 1);
    const bool is_below_closer = above > 0 && value - choices[above - 1] < choices[above] - value;
    return choices[is_below_closer ? above - 1 : above];
  }
};

}  // namespace limpid::detail::counterfactual
