#pragma once
#include <cmath>
#include <limpid/detail/math/statistics.hpp>
#include <optional>

// Rounds values to multiples of a step, so that answers read as a person would write them: 3.1, not 3.1000000000000005.
namespace limpid::detail::counterfactual {

enum class Rounding { down, nearest, up };

/// Returns a multiple of `step`, as the double that is closest to its decimal form where the step divides 1.
[[nodiscard]] inline double on_step(double value, double step, Rounding rounding) {
  constexpr double reciprocal_tolerance = 1e-12;  // This lets 0.1 count as a tenth, which no double is exactly.
  constexpr double count_tolerance = 4e-16;       // This is about two units in a double's last place.

  // Whole numbers are the usual steps, and need none of the divisions below.
  if (step == 1 && rounding == Rounding::nearest) return math::nearest_whole(value) + 0.0;

  // Dividing by a whole number rounds only once, whereas multiplying by 0.1 carries that number's own error.
  const double steps_in_one = math::nearest_whole(1 / step);
  const bool divides_one = std::abs(steps_in_one * step - 1) < reciprocal_tolerance;
  const double steps = divides_one ? value * steps_in_one : value / step;

  // A value that lies on a step but for rounding must stay there, whichever way is asked for.
  double whole = math::nearest_whole(steps);
  const bool is_on_step = std::abs(steps - whole) <= count_tolerance * std::abs(steps);
  if (!is_on_step && rounding == Rounding::down) whole = std::floor(steps);
  if (!is_on_step && rounding == Rounding::up) whole = std::ceil(steps);

  const double multiple = divides_one ? whole / steps_in_one : whole * step;
  return multiple + 0.0;  // This turns -0 into 0.
}

/// Returns the multiple of `step` in a range that is nearest to `anchor` among those that pass the test, if any does.
template <class Test>
[[nodiscard]] std::optional<double> multiple_within(const Range& range, double anchor, double step,
                                                    const Test& passes) {
  const auto first_from = [&](double start, double sign) -> std::optional<double> {
    const Rounding away = sign > 0 ? Rounding::up : Rounding::down;
    double value = on_step(start, step, away);
    // Rounding keeps a multiple that lies a hair before the start.
    while (sign * value < sign * start || !passes(value)) {
      const double next = on_step(value + sign * step / 2, step, away);
      // A step that is finer than the doubles here may round to none, or even backward.
      value = sign * next > sign * value ? next : std::nextafter(value, sign * infinity);
      if (!(sign * value <= sign * (sign > 0 ? range.upper : range.lower))) return std::nullopt;
    }
    return value >= range.lower && value <= range.upper ? std::optional(value) : std::nullopt;
  };
  if (anchor <= range.lower) return first_from(range.lower, 1);
  if (anchor >= range.upper) return first_from(range.upper, -1);
  const std::optional<double> above = first_from(anchor, 1);
  const std::optional<double> below = first_from(anchor, -1);
  return above && (!below || *above - anchor < anchor - *below) ? above : below;
}

}  // namespace limpid::detail::counterfactual
