#include <limpid/core/schema.hpp>

#include "support/numbers.hpp"

TEST_CASE("A schema builds a row by name and label", "[core]") {
  using limpid::Kind;
  const limpid::Schema schema(
      {{.name = "age"},
       {.name = "city", .kind = Kind::categorical, .labels = {"Oslo", "Lyon"}},
       {.name = "zone", .kind = Kind::categorical, .labels = {"30", "10"}, .unseen = limpid::UnseenLabel::as_missing}});
  CHECK(same(schema.row({{"city", "Lyon"}, {"zone", 10}, {"age", 31}}), Vector{{31, 1, 1}}));
  CHECK(same(schema.row({{"city", missing}, {"zone", "99"}, {"age", 31}}), Vector{{31, missing, missing}}));
  CHECK_THROWS_WITH(schema.row({{"city", "Rome"}, {"zone", 10}, {"age", 31}}),
                    says("'Rome' is not a label of feature 'city'"));
  CHECK_THROWS_WITH(schema.row({{"city", "Lyon"}, {"zone", 10}}), says("'age' is given 0 times"));
  CHECK_THROWS_WITH(schema.index("height"), says("no feature named 'height'"));
}

TEST_CASE("A schema checks itself", "[core]") {
  CHECK_THROWS_WITH(limpid::Schema::named({"a", "a"}), says("'a' repeats"));
  CHECK_THROWS_WITH(limpid::Schema({{.name = "a", .lower = 2, .upper = 1}}), says("bounds [2, 1]"));
  CHECK_THROWS_WITH(limpid::Schema(List<limpid::Feature>(2), {{"g", {0, 2}}}), says("names feature 2"));
  CHECK_THROWS_WITH(limpid::Schema(List<limpid::Feature>(2), {{"g", {0}}, {"h", {0}}}), says("more than one group"));
}

TEST_CASE("The parts of a temporary schema outlive it", "[core]") {
  std::string names;
  for (const limpid::Feature& feature : limpid::Schema::named({"a", "b"}).features()) names += feature.name;
  CHECK(names == "ab");
  const limpid::Feature& second = limpid::Schema::named({"a", "b"})[1];
  CHECK(second.name == "b");
}

TEST_CASE("A schema refuses an order, a marker or a dropped level that does not fit", "[core]") {
  const auto with = [](const limpid::Feature& feature) { return limpid::Schema(List<limpid::Feature>{feature}); };
  const auto category = limpid::Kind::categorical;
  CHECK_THROWS_WITH(with({.name = "a", .ordered = true}), says("`ordered`"));
  CHECK_THROWS_WITH(with({.name = "a", .missing_value = missing}), says("NaN"));
  CHECK_THROWS_WITH(with({.kind = category, .labels = {"x", "y"}, .missing_value = 1}), says("label 'y'"));
  CHECK_NOTHROW(with({.kind = category, .labels = {"x", "y"}, .ordered = true, .missing_value = -1}));
  CHECK_NOTHROW(with({.lower = 0, .missing_value = -999}));

  const List<limpid::Feature> colours{{"red"}, {"blue"}};
  const auto grouped = [&](bool one_hot, const std::string& dropped) {
    const limpid::Group group{"colour", {0, 1}, one_hot, dropped};
    return limpid::Schema(colours, {group});
  };
  CHECK_THROWS_WITH(grouped(false, "green"), says("`one_hot`"));
  CHECK_THROWS_WITH(grouped(true, "red"), says("one of its columns"));
  CHECK_NOTHROW(grouped(true, "green"));
}
