// Counterfactuals and anchors on each kind of column.
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>

#include "support/numbers.hpp"

using limpid::anchor;
using limpid::AnchorSearch;
using limpid::counterfactual;
using limpid::CounterfactualSearch;
using limpid::CounterfactualStatus;

namespace {

/// Column 0 holds `value(u)` for evenly spaced u in (0, 1), and column 1 is noise.
template <class Value>
Matrix column_beside_noise(const Value& value, Index rows = 1000) {
  limpid::Random random(1, "noise beside a column");
  Matrix table(rows, 2);
  for (Index i = 0; i < rows; ++i) {
    table(i, 0) = value((static_cast<double>(i) + 0.5) / static_cast<double>(rows));
    table(i, 1) = random.uniform();
  }
  return table;
}

/// A fifth of the rows hold -999, and the others lie evenly from 20 to 100.
Matrix ages_with_marker() {
  return column_beside_noise([](double u) { return u < 0.2 ? -999 : 100 * u; });
}

/// Red, green and blue, of which blue is written as zeros.
Matrix colours_without_blue() {
  Matrix table = Matrix::Zero(300, 2);
  table.col(0).head(100).setOnes();
  table.col(1).tail(100).setOnes();
  return table;
}

auto all_searches() {
  return Catch::Generators::values({CounterfactualSearch::automatic, CounterfactualSearch::wachter,
                                    CounterfactualSearch::greedy, CounterfactualSearch::nearest_unlike});
}

}  // namespace

TEST_CASE("A column of few values changes to one of them", "[local]") {
  const CounterfactualSearch search = GENERATE(all_searches());
  CAPTURE(static_cast<int>(search));
  const Matrix terms = column_beside_noise([](double u) { return u < 0.3 ? 12 : (u < 0.7 ? 36 : 60); });
  const auto is_long = [](Row x) { return x[0] > 40; };
  CHECK(counterfactual(is_long, Vector{{12, 0.5}}, terms, {.search = search}).point[0] == 60);
  const Matrix flag = column_beside_noise([](double u) { return u < 0.9 ? -0.33 : 3.01; });
  CHECK(counterfactual([](Row x) { return x[0] > 0; }, Vector{{-0.33, 0.5}}, flag, {.search = search}).point[0] ==
        3.01);
  CHECK(counterfactual(is_long, Vector{{12, 0.5}}, terms, {.constraints = {{.feature = 0, .step = 6}}}).point[0] == 42);
}

TEST_CASE("No search tries a value between a marker and the real ones", "[local]") {
  const CounterfactualSearch search = GENERATE(all_searches());
  const limpid::Schema schema({{.name = "age", .lower = GENERATE(-limpid::infinity, -999.0)}, {.name = "noise"}});
  CAPTURE(static_cast<int>(search), schema[0].lower);
  const Matrix background = ages_with_marker();
  const auto is_old = [](Row x) { return x[0] == -999 || x[0] >= 20 ? static_cast<double>(x[0] > 0) : missing; };
  const auto filled = counterfactual(is_old, Vector{{-999, 0.5}}, background, {.search = search, .schema = schema});
  REQUIRE(filled.is_valid);
  CHECK_THAT(filled.distance, WithinAbs(1 + std::abs(filled.point[0] - 60) / 20, 1e-9));
  CHECK(counterfactual(is_old, Vector{{50, 0.5}}, background, {.search = search, .schema = schema}).status ==
        CounterfactualStatus::not_found);
}

TEST_CASE("A marker that means missing is treated as missing", "[local]") {
  const Matrix background = ages_with_marker();
  const auto is_young = [](Row x) { return x[0] != -999 && x[0] < 60; };
  const limpid::Schema plain({{.name = "age", .lower = 0}, {.name = "noise"}});
  const limpid::Schema marked({{.name = "age", .lower = 0, .missing_value = -999}, {.name = "noise"}});
  const auto model = GENERATE(true, false) ? limpid::described(is_young, {.schema = marked})
                                           : limpid::described(is_young, {.schema = plain, .missing_value = -999});
  const Vector unknown{{-999, 0.5}};
  CHECK(counterfactual(model, unknown, background).status == CounterfactualStatus::not_found);
  const auto filled =
      counterfactual(model, unknown, background, {.constraints = {{.feature = 0, .may_fill_missing = true}}});
  CHECK_THAT(filled.sentence(), says("age changes from missing to 59."));

  CHECK(anchor(model, unknown, background).rule() == "age is missing");
  const limpid::Anchor young = anchor(model, Vector{{30, 0.5}}, background);
  REQUIRE(young.conditions.size() == 1);
  CHECK(young.conditions[0].lower == -limpid::infinity);
  CHECK_FALSE(young.conditions[0].holds(-999));
  CHECK_THAT(young.coverage, WithinAbs(0.4, 0.025));
}

TEST_CASE("A zero that lies apart from the other amounts can be reached and left", "[local]") {
  const Matrix loans = column_beside_noise([](double u) { return u < 0.6 ? 0 : 5000 + 100 * u; });
  const limpid::CounterfactualOptions options{.search = GENERATE(all_searches())};
  CAPTURE(static_cast<int>(options.search));
  const auto is_small = [](Row x) { return x[0] < 3000; };
  CHECK(counterfactual(is_small, Vector{{5080, 0.5}}, loans, options).point[0] == 0);
  CHECK(counterfactual(is_small, Vector{{0, 0.5}}, loans, options).point[0] >= 5060);
}

TEST_CASE("Many zeros neither shrink a column's scale nor hide its other values", "[local]") {
  const double zeros = GENERATE(0.49, 0.95);
  const Matrix gains =
      column_beside_noise([&](double u) { return u < zeros ? 0 : std::pow(1e4, (u - zeros) / (1 - zeros)); });
  const auto hump = [](Row x) { return x[0] > 20 && x[0] < 200; };
  const auto answer = counterfactual(hump, Vector{{0, 0.5}}, gains);
  const double sd = std::sqrt((gains.col(0).array() - gains.col(0).mean()).square().mean());
  CHECK_THAT(answer.point[0], WithinAbs(20.5, 0.5));
  CHECK_THAT(answer.distance, WithinAbs(answer.point[0] / sd, 1e-9));

  const limpid::Anchor inside = anchor(hump, Vector{{60, 0.5}}, gains);
  CHECK(inside.status == limpid::AnchorStatus::found);
  CHECK(inside.coverage > 0.15 * (1 - zeros));  // The hump holds a quarter of the gains.
  const auto has_gain = [](Row x) { return x[0] > 0; };
  CHECK(anchor(has_gain, Vector{{60, 0.5}}, gains).rule() == "f0 > 0");
  CHECK(anchor(has_gain, Vector{{2, 0.5}}, gains, {.search = AnchorSearch::greedy}).precision == 1);
}

TEST_CASE("A rare flag is a condition of its own", "[local]") {
  const Matrix flags = column_beside_noise([](double u) { return u > 0.9; });
  const limpid::AnchorOptions options{.search = GENERATE(AnchorSearch::automatic, AnchorSearch::greedy)};
  const auto is_set = [](Row x) { return x[0]; };
  CHECK(anchor(is_set, Vector{{1, 0.5}}, flags, options).rule() == "f0 is 1");
  CHECK(anchor(is_set, Vector{{0, 0.5}}, flags, options).rule() == "f0 is 0");
}

TEST_CASE("Grades change to the nearest that will do, and conditions are ranges of them", "[local]") {
  const limpid::Feature grade{.name = "grade",
                              .kind = limpid::Kind::categorical,
                              .labels = {"poor", "fair", "good", "great", "top"},
                              .ordered = true};
  const limpid::Schema schema({grade, {.name = "noise"}});
  const Matrix grades = column_beside_noise([](double u) { return std::floor(5 * u); });
  const auto passes = limpid::described([](Row x) { return x[0] >= 2; }, {.schema = schema});
  const auto answer = counterfactual(passes, Vector{{4, 0.5}}, grades, {.search = GENERATE(all_searches())});
  CHECK_THAT(answer.sentence(), says("grade changes from top to fair"));
  CHECK(answer.distance == 3);
  CHECK(anchor(passes, Vector{{3, 0.5}}, grades).rule() == "grade >= good");
  CHECK(anchor(passes, Vector{{0, 0.5}}, grades).rule() == "grade <= fair");
  const auto is_middling = [](Row x) { return x[0] >= 1 && x[0] <= 3; };
  CHECK(anchor(is_middling, Vector{{2, 0.5}}, grades, {.schema = schema}).rule() == "fair <= grade <= great");
}

TEST_CASE("The dropped level of a one-hot group is a level like the others", "[local]") {
  const limpid::Schema schema({{"red"}, {"green"}},
                              {{.name = "colour", .features = {0, 1}, .one_hot = true, .dropped_level = "blue"}});
  const Matrix background = colours_without_blue();
  const auto is_blue = limpid::described([](Row x) { return x[0] + x[1] == 0; }, {.schema = schema});
  const auto answer = counterfactual(is_blue, Vector{{0, 1}}, background, {.search = GENERATE(all_searches())});
  CHECK(answer.sentence() == "The prediction goes from 0 to 1 if colour changes from green to blue.");
  CHECK(answer.changes.at(0).feature == 1);

  const limpid::Anchor rule = anchor(is_blue, Vector{{0, 0}}, background);
  CHECK(rule.rule() == "colour is blue");
  CHECK(rule.covered_rows == 100);
  for (const Index row : {0, 150, 299}) {
    const auto holds = [&](const limpid::Condition& c) { return c.holds(background(row, c.feature)); };
    CHECK(std::all_of(rule.conditions.begin(), rule.conditions.end(), holds) == (row == 150));
  }
}

TEST_CASE("A one-hot group without a dropped level is never all zeros", "[local]") {
  const limpid::Schema schema({{"red"}, {"green"}}, {{.name = "colour", .features = {0, 1}, .one_hot = true}});
  const Matrix background{{1, 0}, {0, 1}, {1, 0}};
  const auto answer = counterfactual([](Row x) { return x[0] + x[1]; }, Vector{{0, 1}}, background, {.schema = schema});
  CHECK(answer.status == CounterfactualStatus::not_found);
}
