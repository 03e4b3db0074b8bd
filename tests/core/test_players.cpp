#include <limpid/core/players.hpp>
#include <limpid/detail/keys.hpp>

#include "support/numbers.hpp"

namespace {

limpid::Schema person() {
  return limpid::Schema({{.name = "age"}, {.name = "height"}, {.name = "city"}, {.name = "weight"}},
                        {{.name = "build", .features = {3, 1}}});
}

}  // namespace

TEST_CASE("A group is one player, in the place of its first feature", "[core]") {
  const auto players = limpid::Players::grouped(limpid::Schema(List<limpid::Feature>(4), {{"", {3, 1}}}), 4);
  CHECK(players.names() == List<std::string>{"f0", "f3 + f1", "f2"});
  CHECK(players.holding(3) == 1);
  CHECK(players.holding(4) == -1);
}

TEST_CASE("A player is found by its column or its name, and never by its position", "[core]") {
  const auto players = limpid::Players::single(person(), {2, 0});
  CHECK(players.position(2) == 0);
  CHECK(players.position("city") == 0);
  CHECK(players.position(0) == 1);
  CHECK_THROWS_WITH(players.position(1), says("feature 1 ('height') took no part"));
  CHECK_THROWS_WITH(players.position(4), says("out of range"));
  CHECK_THROWS_WITH(players.position("salary"), says("no feature named 'salary'"));
}

TEST_CASE("A loop over the columns cannot count a group twice", "[core]") {
  const auto players = limpid::Players::grouped(person(), 4);
  CHECK(players.position("build") == 1);
  CHECK(players.position(1) == 1);
  CHECK_THROWS_WITH(players.position(3), says("explained as a part of 'build'"));
}

TEST_CASE("Players take the names of another schema, and a group keeps its own", "[core]") {
  const limpid::Players nameless{{.features = {0}}, {.name = "size", .features = {1, 3}}, {.features = {2}}};
  CHECK(nameless.renamed(person()).names() == List<std::string>{"age", "size", "city"});
  CHECK(nameless.renamed(person()).schema() == person());
}

TEST_CASE("Players refuse a column that two of them claim", "[core]") {
  CHECK_THROWS_WITH(limpid::Players({{.features = {0, 1}}, {.features = {1}}}), says("column 1 belongs to two"));
}

TEST_CASE("A list of features mixes numbers, names and groups", "[core]") {
  const auto columns = [](const limpid::FeatureList& features, const limpid::Schema& schema = person()) {
    return limpid::detail::find_columns("test", features, schema, 4);
  };
  CHECK(columns({2, "age", "build"}) == List<Index>{2, 0, 3, 1});
  CHECK(columns(std::vector<std::string>{"city", "age"}) == List<Index>{2, 0});
  CHECK(columns(std::vector<int>{3, 1}) == List<Index>{3, 1});
  CHECK(columns({"f2"}, {}) == List<Index>{2});
  CHECK_THROWS_WITH(columns({"Age"}), says("no feature named 'Age'"));
  CHECK_THROWS_WITH(columns({"age"}, {}), says("the features have no names"));
  const limpid::Schema twins(List<limpid::Feature>(4), {{"pair", {0, 1}}, {"pair", {2, 3}}});
  CHECK_THROWS_WITH(columns({"pair"}, twins), says("several groups are named 'pair'"));
  CHECK_THROWS_WITH(columns({-1}), says("out of range"));
}
