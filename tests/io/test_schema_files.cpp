#include "support/files.hpp"

namespace {

limpid::Schema applicant_columns() { return limpid::Schema::named({"age", "net_income", "housing", "red", "blue"}); }

limpid::Schema typed_schema(const std::string& text) {
  const TemporaryFolder folder;
  return limpid::load_schema(folder.add("schema.json", text), applicant_columns());
}

}  // namespace

TEST_CASE("A schema file changes what it mentions, by name or in lists", "[io]") {
  const limpid::Schema expected({{.name = "age", .kind = limpid::Kind::integer, .lower = 18},
                                 {.name = "net_income", .step = 100},
                                 {.name = "housing", .kind = limpid::Kind::categorical, .labels = {"own", "7"}},
                                 {.name = "red"},
                                 {.name = "blue"}},
                                {{.name = "colour", .features = {3, 4}}});
  CHECK(typed_schema(R"({"features": {"Age": {"kind": "Integer", "lower": 18}, "net income": {"step": 100},
    "housing": {"labels": ["own", 7]}}, "groups": {"colour": ["red", "blue"]}})") == expected);
  CHECK(typed_schema(R"({"features": [{"name": "age", "kind": "integer", "lower": "18"},
    {"name": "housing", "labels": ["own", "7"]}, {"name": "net_income", "step": 1e2}],
    "groups": [{"name": "colour", "features": ["red", "blue"], "one_hot": false}]})") == expected);
}

TEST_CASE("A schema file gives orders, markers and dropped levels", "[io]") {
  const limpid::Schema schema = typed_schema(R"({"features": {"age": {"missing_value": -999},
    "housing": {"labels": ["poor", "good"], "ordered": true}, "net_income": {"labels": [9007199254740993]}},
    "groups": {"colour": {"features": ["red", "blue"], "dropped_level": "green"}}})");
  CHECK(schema[0].missing_value == -999);
  CHECK(schema[1].labels[0] == "9007199254740993");
  CHECK(schema[2].ordered);
  CHECK(schema.groups()[0] == limpid::Group{"colour", {3, 4}, true, "green"});
}

TEST_CASE("A schema file gives constraints, with labels as codes", "[io]") {
  const TemporaryFolder folder;
  const std::string file = folder.add("schema.json", R"({"features": {
    "housing": {"labels": ["family", "own", "rent"], "allowed": ["rent", "own"]},
    "net_income": {"direction": "rising", "cost": 2}, "age": {"allowed": []}}})");
  const List<limpid::Constraint> constraints =
      limpid::load_constraints(file, limpid::load_schema(file, applicant_columns()));
  REQUIRE(constraints.size() == 3);
  CHECK(Index{constraints[0].feature} == 2);
  CHECK(constraints[0].allowed == List<double>{2, 1});
  CHECK_FALSE(constraints[0].fixed);
  CHECK(constraints[1].direction == limpid::Direction::rising);
  CHECK(constraints[1].cost == 2);
  CHECK(constraints[2].fixed);
}

TEST_CASE("A slip in a schema file is never ignored", "[io]") {
  CHECK_THROWS_WITH(typed_schema(R"({"features": {"age": {"fixd": true}}})"), says("the key \"fixd\" is not one of"));
  CHECK_THROWS_WITH(typed_schema(R"({"features": {"age": {"step": 1, "step": 2}}})"), says("\"step\" repeats"));
  CHECK_THROWS_WITH(typed_schema(R"({"features": {"height": {}}})"), says("no single feature named \"height\""));
  CHECK_THROWS_WITH(typed_schema(R"({"features": {"age": {"kind": "whole"}}})"),
                    says("the kind \"whole\" is not one of continuous, integer, categorical"));
  CHECK_THROWS_AS(typed_schema(R"({"features": {"age": {"lower": 2, "upper": 1}}})"), limpid::FileError);
}
