#pragma once
#include <limpid/detail/cases/holding.hpp>
#include <limpid/detail/counterfactual/steps.hpp>

// counterfactual_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::counterfactual {

/// What one variable may become, and what that costs. Its permitted values are the origin if it may stay, and if it may
/// move, its `specials` and either its `choices` or the multiples of `step` from `lower` to `upper`.
struct Domain {
  double origin = 0;     ///< The case's own value.
  bool may_stay = true;  ///< This is false if the case breaks the caller's bounds.
  bool may_move = true;
  bool is_categorical = false;  ///< Its values have no order, so this is false for grades.
  bool is_derived = false;      ///< The search leaves it alone, and the caller's `derive` writes it.
  bool ends_at_gap = false;     ///< Permitted values lie beyond ones that the model excludes, and are left out.
  double lower = -infinity;     ///< The bounds of a changed value, which are multiples of `step` themselves.
  double upper = infinity;
  double step = 0;          ///< 0 allows any value.
  List<double> choices{};   ///< If it is not empty, it holds the only changed values, in rising order.
  List<double> specials{};  ///< The column's special amounts that it may change to, which may lie beyond the bounds.
  double spread = 1;        ///< The change that counts as a distance of 1.
  double median = 0;        ///< That of the background.
  double weight = 1;        ///< The caller's factor on its distance.
  const cases::Holding* holding = nullptr;  ///< It is null if every finite value is on the scale.
  /// A model that rounds its inputs to float also takes the neighbours of its marker as missing.
  Range taken_as_missing{.lower = infinity, .upper = -infinity};

  [[nodiscard]] bool is_changed(double value) const { return !is_same_value(value, origin); }

  /// Returns false for a value that is missing, infinite, or a code such as -999.
  [[nodiscard]] bool is_on_scale(double value) const {
    if (holding == nullptr) return std::isfinite(value);
    return holding->is_on_scale(value) && (value < taken_as_missing.lower || value > taken_as_missing.upper);
  }

  [[nodiscard]] bool is_special(double value) const {
    return std::find(specials.begin(), specials.end(), value) != specials.end();
  }

  /// Returns the value to measure steps from: `value` itself, or the median if that is not on the scale.
  [[nodiscard]] double on_scale_or_median(double value) const { return is_on_scale(value) ? value : median; }

  /// Returns what values are rounded to: the step, or else the fourth significant digit of the spread.
  [[nodiscard]] double grain() const {
    constexpr int digits_after_first = 3;
    return step > 0 ? step : std::pow(10, std::floor(std::log10(spread)) - digits_after_first);
  }

  /// Returns the permitted value that is closest to `value`. A category that is not permitted becomes the origin.
  [[nodiscard]] double nearest(double value) const {
    if (!may_move) return origin;
    if (is_plain_within_bounds(value)) return value;
    if (may_stay && !is_changed(value)) return origin;
    if (is_special(value)) return value;
    if (!is_on_scale(value)) {
      if (std::find(choices.begin(), choices.end(), value) != choices.end()) return value;
      if (may_stay) return origin;
      // The variable may not stay, so it goes as near to its origin as it can.
      constexpr double huge = 1e300;  // It lies beyond any bound, and unlike infinity it can be subtracted.
      value = std::isinf(origin) ? std::copysign(huge, origin) : on_scale_or_median(origin);
    }
    const double moved = choices.empty() ? nearest_in_bounds(value) : nearest_choice(value);
    if (!may_stay) return moved;
    if (is_categorical) return moved == value ? moved : origin;
    return is_on_scale(origin) && std::abs(value - origin) < std::abs(value - moved) ? origin : moved;
  }

  /// Returns the value within the bounds that is nearest, whether it is permitted or not.
  [[nodiscard]] double clamped(double value) const { return std::max(lower, std::min(value, upper)); }

  /// Returns the permitted value that changes least, which is the origin if it may stay.
  [[nodiscard]] double least_change() const { return nearest(origin); }

  /// Returns the distance between two values, in spreads and without the weight. Another category counts 1. So does
  /// entering or leaving the scale, on top of the distance from the median on it.
  [[nodiscard]] double distance(double a, double b) const {
    if (is_categorical) return is_same_value(a, b) ? 0 : 1;
    const bool has_a = is_on_scale(a);
    const bool has_b = is_on_scale(b);
    // Equal values need no test here, which a column of many zeros would have mispredicted.
    if (has_a && has_b) return std::abs(a - b) / spread;
    if (is_same_value(a, b)) return 0;
    if (has_a) return 1 + std::abs(a - median) / spread;
    if (has_b) return 1 + std::abs(b - median) / spread;
    return 1;
  }

  [[nodiscard]] double distance_from_origin(double value) const { return distance(origin, value); }

 private:
  /// Returns whether the variable is a number without steps or values off its scale, whose bounds permit the value.
  /// Nearly every value of a background row is such a one.
  [[nodiscard]] bool is_plain_within_bounds(double value) const {
    const bool is_plain = holding == nullptr && step == 0 && choices.empty();
    return is_plain && value >= lower && value <= upper && std::isfinite(value);
  }

  [[nodiscard]] double nearest_in_bounds(double value) const {
    const double inside = std::clamp(step > 0 ? on_step(value, step, Rounding::nearest) : value, lower, upper);
    if (holding == nullptr || is_on_scale(inside)) return inside;
    // A marker lies among the real values, so its neighbour stands in.
    const double above = on_step(inside + grain(), grain(), Rounding::nearest);
    return above <= upper ? above : std::max(lower, on_step(inside - grain(), grain(), Rounding::nearest));
  }

  [[nodiscard]] double nearest_choice(double value) const {
    const Index above = std::min(math::count_below(choices, value), choices.size() - 1);
    const bool is_below_closer = above > 0 && value - choices[above - 1] < choices[above] - value;
    return choices[is_below_closer ? above - 1 : above];
  }
};

}  // namespace limpid::detail::counterfactual
