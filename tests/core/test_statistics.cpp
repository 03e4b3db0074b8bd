// The quick forms of standard functions, against those functions.
#include <limpid/core/random.hpp>
#include <limpid/detail/math/statistics.hpp>

#include "support/numbers.hpp"

TEST_CASE("The nearest whole number is that of the definition of std::round", "[core]") {
  for (const double half : {0.0, 0.5, 1.5, 2.5, 1023.5, 0x1p51 + 0.5, 0x1p52 - 0.5, 0x1p52, 1e300}) {
    for (const double x : {std::nextafter(half, -1.0), half, std::nextafter(half, 2e300)}) {
      // MinGW's own std::round takes the number just below a half up to 1.
      const double nearest = std::floor(x) + (x - std::floor(x) >= 0.5 ? 1 : 0);
      CHECK(limpid::detail::math::nearest_whole(x) == nearest);
      CHECK(limpid::detail::math::nearest_whole(-x) == -nearest);
    }
  }
  CHECK(std::isnan(limpid::detail::math::nearest_whole(missing)));
}

TEST_CASE("Counting the values below a number agrees with a plain count", "[core]") {
  limpid::Random random(0, "test");
  List<double> ordered;
  for (Index size = 0; size < 20; ++size) {
    for (Index halves = -1; halves < 2 * size + 2; ++halves) {
      const double x = static_cast<double>(halves) / 2;
      const Index expected = std::count_if(ordered.begin(), ordered.end(), [&](double value) { return value < x; });
      REQUIRE(limpid::detail::math::count_below(ordered, x) == expected);
    }
    ordered.push_back((ordered.empty() ? 0 : ordered.back()) + static_cast<double>(random.below(2)));
  }
}
