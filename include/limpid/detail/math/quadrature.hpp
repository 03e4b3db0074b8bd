#pragma once
#include <cmath>
#include <limpid/core/types.hpp>
#include <numbers>

namespace limpid::detail::math {

/// A rule that takes the integral of f to be the sum of `weights[i] * f(points[i])`.
struct Quadrature {
  List<double> points;  ///< They are in rising order.
  List<double> weights;
};

struct ValueAndSlope {
  double value;
  double slope;
};

/// Evaluates the Legendre polynomial of a degree from 1 up, by its three-term recurrence, at an x between -1 and 1.
[[nodiscard]] inline ValueAndSlope legendre(Index degree, double x) {
  double previous = 1;
  double value = x;
  for (Index step = 2; step <= degree; ++step) {
    const auto k = static_cast<double>(step);
    const double next = ((2 * k - 1) * x * value - (k - 1) * previous) / k;
    previous = value;
    value = next;
  }
  return {.value = value, .slope = static_cast<double>(degree) * (previous - x * value) / ((1 - x) * (1 + x))};
}

/// Returns the Gauss-Legendre rule on [0, 1], which is exact for polynomials of degree below 2 * `count`. Its points
/// are the roots of a Legendre polynomial, which come in mirrored pairs. Finding them costs count^2.
[[nodiscard]] inline Quadrature gauss_legendre(Index count) {
  constexpr int newton_steps = 6;  // The first guess is close, and each step doubles the number of correct digits.
  Quadrature rule{.points = List<double>(count), .weights = List<double>(count)};
  for (Index i = 0; 2 * i < count; ++i) {
    // This is the usual asymptotic guess at the i-th largest root on [-1, 1].
    double x = std::cos(std::numbers::pi * (static_cast<double>(i) + 0.75) / (static_cast<double>(count) + 0.5));
    ValueAndSlope at{};
    for (int step = 0; step < newton_steps; ++step) {
      at = legendre(count, x);
      x -= at.value / at.slope;
    }
    const Index mirror = count - 1 - i;
    rule.points[i] = (1 - x) / 2;
    rule.points[mirror] = (1 + x) / 2;
    rule.weights[i] = 1 / ((1 - x) * (1 + x) * at.slope * at.slope);
    rule.weights[mirror] = rule.weights[i];
  }
  return rule;
}

}  // namespace limpid::detail::math
