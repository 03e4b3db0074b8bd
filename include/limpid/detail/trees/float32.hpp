#pragma once
#include <cmath>

#include <limpid/core/types.hpp>

namespace limpid::detail::trees {

/// Rounds to nearest, and to an infinity beyond the range of float, where a plain cast is undefined.
[[nodiscard]] inline float to_float32(double x) {
  constexpr double overflow = 0x1.ffffffp127;
  constexpr double largest = std::numeric_limits<float>::max();
  if (std::abs(x) >= overflow) return static_cast<float>(std::copysign(infinity, x));
  return static_cast<float>(std::clamp(x, -largest, largest));
}

/// The largest double that rounds to a float of at most `bound`: `float(x) <= bound` is `x <= float32_at_most(bound)`.
[[nodiscard]] inline double float32_at_most(float bound) {
  constexpr float top = std::numeric_limits<float>::infinity();
  if (bound == top) return infinity;
  const auto unbounded = [](float x) { return std::clamp(static_cast<double>(x), -0x1p128, 0x1p128); };
  const double tie = (unbounded(bound) + unbounded(std::nextafter(bound, top))) / 2;
  return to_float32(tie) <= bound ? tie : std::nextafter(tie, -infinity);
}

/// `float(x) < bound` is `x <= float32_below(bound)`, for a bound above -infinity.
[[nodiscard]] inline double float32_below(float bound) {
  return float32_at_most(std::nextafter(bound, -std::numeric_limits<float>::infinity()));
}

}  // namespace limpid::detail::trees
