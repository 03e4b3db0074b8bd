#include <map>

#include "support/numbers.hpp"

TEST_CASE("Draws depend on the seed, the purpose and the item, and on nothing else", "[core]") {
  const auto first = [](std::uint64_t seed, const char* purpose, Index item) {
    return limpid::Random(seed, purpose, item).bits();
  };
  CHECK(first(1, "a", 2) == first(1, "a", 2));
  CHECK(first(1, "a", 2) != first(2, "a", 1));
  CHECK(first(1, "a", 2) != first(1, "b", 2));
  CHECK(first(1, "a", 2) != first(1, "a", 3));
}

TEST_CASE("Draws have their distributions", "[core]") {
  const Vector normal = normal_rows(100'000, 1);
  CHECK_THAT(normal.mean(), WithinAbs(0, 0.01));
  CHECK_THAT(normal.array().square().mean(), WithinAbs(1, 0.015));
  CHECK_THAT((normal.array() > 1.96).cast<double>().mean(), WithinAbs(0.025, 0.002));

  limpid::Random random(1, "shuffles");
  std::map<std::vector<int>, int> counts;
  for (int i = 0; i < 60'000; ++i) {
    List<int> items{1, 2, 3};
    random.shuffle(items);
    ++counts[items];
  }
  REQUIRE(counts.size() == 6);
  for (const auto& count : counts) CHECK(std::abs(count.second - 10'000) < 350);
}
