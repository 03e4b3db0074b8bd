#include <limpid/core/ranking.hpp>
#include <limpid/detail/arithmetic.hpp>

#include "support/numbers.hpp"

TEST_CASE("Sorting by digits equals a stable sort by comparing", "[core]") {
  const Index count = GENERATE(0, 5, 47, 48, 700, 20'000);
  limpid::Random random(1, "sorting");
  const List<std::function<double()>> spreads{
      [&] { return random.normal(); }, [&] { return std::pow(random.normal(), 51); },
      [&] { return std::round(random.normal()); }, [&] { return 1 + 1e-14 * random.normal(); }};
  for (const auto& draw : spreads) {
    List<double> values(count);
    std::generate(values.begin(), values.end(), draw);
    values.insert(values.begin() + count / 2, {0, -0.0, limpid::infinity, -limpid::infinity, 0});
    List<Index> expected = limpid::detail::first_indices(values.size());
    std::sort(expected.begin(), expected.end(),
              [&](Index a, Index b) { return std::pair(-values[a], a) < std::pair(-values[b], b); });
    CHECK((limpid::largest(values, values.size()) == expected));
  }
}

TEST_CASE("A missing value ranks last, or by size as asked", "[core]") {
  CHECK(limpid::largest({missing, -3, 2}, 5) == List<Index>{2, 1, 0});
  CHECK(limpid::largest_by_size({missing, -3, 2}, 2) == List<Index>{1, 2});
}

TEST_CASE("A ranking puts NaN after every number", "[core]") {
  CHECK(limpid::largest({missing, -limpid::infinity, 2, missing, 0}, 5) == List<Index>{2, 4, 1, 0, 3});
}
