#pragma once
#include <cmath>
#include <limpid/core/types.hpp>
#include <numbers>

namespace limpid::detail::math {

struct Quadrature {
  List<double> points;
  List<double> weights;
};

/// The Gauss-Legendre rule on [0, 1], which is exact for polynomials of degree below 2 * `count`. Costs count^2.
[[nodiscard]] inline Quadrature gauss_legendre(Index count) {
  Quadrature rule{List<double>(count), List<double>(count)};
  const auto n = static_cast<double>(count);
  for (Index i = 0; 2 * i < count; ++i) {
    double x = std::cos(std::numbers::pi * (static_cast<double>(i) + 0.75) / (n + 0.5));
    double slope = 1;
    for (int newton_step = 0; newton_step < 6; ++newton_step) {
      double previous = 1;
      double legendre = x;
      for (Index degree = 2; degree <= count; ++degree) {
        const auto k = static_cast<double>(degree);
        previous = std::exchange(legendre, ((2 * k - 1) * x * legendre - (k - 1) * previous) / k);
      }
      slope = n * (previous - x * legendre) / ((1 - x) * (1 + x));
      x -= legendre / slope;
    }
    rule.points[i] = (1 - x) / 2;
    rule.points[count - 1 - i] = (1 + x) / 2;
    rule.weights[i] = rule.weights[count - 1 - i] = 1 / ((1 - x) * (1 + x) * slope * slope);
  }
  return rule;
}

}  // namespace limpid::detail::math
