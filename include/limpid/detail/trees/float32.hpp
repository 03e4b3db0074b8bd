#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limpid/core/types.hpp>
#include <limpid/detail/charconv.hpp>

// Some libraries round a value to float before it meets a threshold. Rounding keeps the order, so each such comparison
// equals `x <= t` in double for one t. Loaders find that t here, and no kernel needs to round.
namespace limpid::detail::trees {

/// Rounds to nearest, and to an infinity beyond the range of float, where a plain cast is undefined.
[[nodiscard]] inline float to_float32(double x) {
  constexpr double largest = std::numeric_limits<float>::max();
  constexpr double overflow = 0x1.ffffffp127;  // This lies halfway from the largest float to 2^128, and rounds up.
  if (std::abs(x) >= overflow) return static_cast<float>(std::copysign(infinity, x));
  return static_cast<float>(std::clamp(x, -largest, largest));
}

/// Returns the number with the fewest digits that rounds to `x`, which is how a person would have written it.
[[nodiscard]] inline double shortest_spelling(float x) {
  std::array<char, 32> digits{};
  const char* const end = write_number(digits.data(), digits.data() + digits.size(), x).ptr;
  double spelled = 0;
  read_number(digits.data(), end, spelled);
  return spelled;
}

/// Returns the number of its type that lies `steps`, which is 0 or 1, above an `x` that is below infinity. A loader
/// takes three such steps for each split, and `std::nextafter` would be a call that branches on the sign.
template <FloatOrDouble Real>
[[nodiscard]] Real stepped_up(Real x, std::int32_t steps) {
  using Bits = std::conditional_t<std::is_same_v<Real, float>, std::int32_t, std::int64_t>;
  const Bits bits = x == 0 ? 0 : std::bit_cast<Bits>(x);
  const Bits direction = (bits >> std::numeric_limits<Bits>::digits) | 1;  // The bits of a negative number count down.
  return std::bit_cast<Real>(bits + direction * steps);
}

/// Returns the largest double that rounds to a float of at most `bound`, so that `float(x) <= bound` is
/// `x <= float32_at_most(bound)`.
[[nodiscard]] inline double float32_at_most(float bound) {
  if (!(bound < std::numeric_limits<float>::infinity())) return bound;
  constexpr double past_largest = 0x1p128;  // Rounding treats an infinity as if it stood here.
  const auto position = [&](float x) { return std::clamp(static_cast<double>(x), -past_largest, past_largest); };
  const double tie = (position(bound) + position(stepped_up(bound, 1))) / 2;
  // A tie rounds to the even neighbour, so that of an odd bound is one step too high.
  return -stepped_up(-tie, std::bit_cast<std::int32_t>(bound) & 1);
}

/// Returns the t for which `float(x) < bound` is `x <= t`. The bound must be above -infinity.
[[nodiscard]] inline double float32_below(float bound) {
  const bool has_lower = bound > -std::numeric_limits<float>::infinity();
  return float32_at_most(has_lower ? -stepped_up(-bound, 1) : bound);
}

}  // namespace limpid::detail::trees
