#include <limpid/detail/math/quadrature.hpp>

#include "support/numbers.hpp"

TEST_CASE("A Gauss-Legendre rule integrates powers below twice its size", "[detail]") {
  const Index count = GENERATE(1, 2, 3, 8, 101, 1000);
  const auto rule = limpid::detail::math::gauss_legendre(count);
  for (const Index power : {Index{0}, count, 2 * count - 1}) {
    double sum = 0;
    for (Index q = 0; q < count; ++q) sum += rule.weights[q] * std::pow(rule.points[q], power);
    CHECK_THAT(sum, WithinAbs(1 / static_cast<double>(power + 1), 1e-14));
  }
}
