#pragma once
#include <array>
#include <limpid/detail/simd/dispatch.hpp>

namespace limpid::detail::kernel_shap {

/// `sinh_over_x` is accurate for any x up to this size.
inline constexpr double largest_series_argument = 3;

/// Returns sinh(x) / x, given the square of x. Given minus that square, it returns sin(x) / x. It sums the Taylor
/// series, which unlike the functions of <cmath> fills the SIMD lanes.
template <class P>
LIMPID_INLINE P sinh_over_x(const P& square) {
  constexpr std::size_t terms = 14;  // The next one, 3^28 / 29!, is below the rounding error.
  constexpr auto factors = [] {
    std::array<double, terms> inverse_factorials{1};  // Entry k is 1 / (2k + 1)!.
    for (std::size_t k = 1; k < terms; ++k) {
      inverse_factorials[k] = inverse_factorials[k - 1] / static_cast<double>(2 * k * (2 * k + 1));
    }
    return inverse_factorials;
  }();
  P series = P::all(factors[terms - 1]);
  LIMPID_UNROLL
  for (std::size_t k = 2; k <= terms; ++k) series = multiply_add(series, square, P::all(factors[terms - k]));
  return series;
}

}  // namespace limpid::detail::kernel_shap
