#pragma once
#include <cmath>
#include <limpid/detail/math/statistics.hpp>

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

}  // namespace limpid::detail::counterfactual
