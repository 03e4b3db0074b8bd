#include <limpid/core/values.hpp>
#include <limpid/detail/columns/contents.hpp>
#include <limpid/detail/columns/one_hot.hpp>

#include "support/numbers.hpp"

namespace {

namespace columns = limpid::detail::columns;

/// Returns `count` even steps from `lowest` to `highest`, followed by each heap's value as often as it says.
List<double> steps_and_heaps(double lowest, double highest, Index count, const List<columns::Run>& heaps = {}) {
  List<double> values;
  for (Index i = 0; i < count; ++i) {
    values.push_back(std::lerp(lowest, highest, limpid::detail::math::ratio(i, count - 1)));
  }
  for (const columns::Run& heap : heaps) {
    for (Index i = 0; i < heap.count; ++i) values.push_back(heap.value);
  }
  return values;
}

columns::Contents plain_contents(List<double> values) { return columns::contents_of(std::move(values), {}); }

List<double> special_values(const columns::Contents& contents) {
  List<double> values;
  for (const columns::Special& special : contents.specials) values.push_back(special.value);
  return values;
}

}  // namespace

TEST_CASE("Few values need not be whole, but they must repeat", "[core]") {
  const auto quarters = plain_contents({0.25, 0.75, 0.25, 0.25});
  CHECK(quarters.shape == columns::Shape::few_values);
  CHECK(quarters.levels()[0].share == 0.75);
  CHECK(quarters.specials.empty());
  CHECK(plain_contents({0, 1}).shape == columns::Shape::few_values);
  CHECK(plain_contents(steps_and_heaps(1, 1, 0, {{0, 999}, {1, 1}})).shape == columns::Shape::few_values);
  CHECK(plain_contents({0.3, 1.7, 2.2, 0.9, 1.1}).shape == columns::Shape::continuous);
  CHECK(plain_contents({31, 45, 27, 45, 60}).shape == columns::Shape::whole_numbers);
  CHECK(plain_contents(steps_and_heaps(1.5, 4.25, 5, {{0, 300}})).shape == columns::Shape::continuous);
}

TEST_CASE("A spread is measured without the dominant value and the marker, however rare it is", "[core]") {
  const auto gain = plain_contents(steps_and_heaps(100.5, 5100.5, 101, {{0, 99'879}, {-999, 20}}));
  CHECK(special_values(gain) == List<double>{-999, 0});
  CHECK(gain.specials[0].role == columns::Role::apart);
  CHECK(gain.specials[1].role == columns::Role::dominant);
  CHECK(gain.specials[1].share == 0.99879);
  CHECK(gain.spread().values.size() == 101);
  CHECK_THAT(gain.spread().median, WithinAbs(2600.5, 1e-9));
  CHECK_THAT(gain.spread().deviation, WithinAbs(25 * 50, 1e-9));
  CHECK_THAT(gain.spread().sd, WithinAbs(50 * std::sqrt((101.0 * 101 - 1) / 12), 1e-9));
}

TEST_CASE("Values that lie apart are found at either end, alone or in a cluster", "[core]") {
  const auto apart = [](const List<double>& values) { return special_values(plain_contents(values)); };
  CHECK(apart(steps_and_heaps(18, 90, 500, {{-1, 3}})) == List<double>{-1});
  CHECK(apart(steps_and_heaps(18, 90, 500, {{-999, 1}, {9999, 2}})) == List<double>{-999, 9999});
  CHECK(apart(steps_and_heaps(0, 200'000, 100, {{-999, 2}})) == List<double>{-999});
  CHECK(apart(steps_and_heaps(0, 13, 14, {{96, 2}, {98, 3}})) == List<double>{96, 98});
  CHECK(apart({0, 1, 1, 0, 1, -999, -999}) == List<double>{-999});
  CHECK(apart(steps_and_heaps(18, 90, 500, {{700, 1}})).empty());
  CHECK(apart(steps_and_heaps(0, 800, 801, {{-9, 30}, {-8, 20}, {-7, 10}})) == List<double>{-9, -8, -7});
  CHECK(apart(steps_and_heaps(18, 90, 73, {{98, 4}, {99, 9}})) == List<double>{98, 99});
  const auto with_ceiling = plain_contents(steps_and_heaps(10, 97, 500, {{100, 40}}));
  REQUIRE(special_values(with_ceiling) == List<double>{100});
  CHECK(with_ceiling.specials[0].role == columns::Role::dominant);  // It is a point on the scale, and not apart.
  CHECK(apart({1, 1, 2, 2, 5, 5, 20, 20}).empty());
}

TEST_CASE("Ordinary columns have no special values", "[core]") {
  const auto seed = GENERATE(1U, 2U, 3U, 4U, 5U);
  const Index rows = GENERATE(30, 300, 10'000);
  const Matrix normal = normal_rows(rows, 1, seed);
  CHECK(plain_contents(limpid::Values(normal)).specials.empty());
  CHECK(plain_contents(limpid::Values(Matrix(normal.array().exp()))).specials.empty());
  CHECK(plain_contents(limpid::Values(Matrix((10 * normal).array().round()))).specials.empty());
}

TEST_CASE("A kept summary gives the same verdict on a declared marker as the column does", "[core]") {
  const double marker = GENERATE(-999.0, 3.0, 12.0);
  const List<double> values = steps_and_heaps(0.5, 9.5, 50, {{-999, 4}, {0, 100}, {3, 2}});
  const Matrix data = Eigen::Map<const Matrix>(values.data(), values.size(), 1);
  const auto summary = std::make_shared<const columns::Summary>(columns::summarise(values));
  const auto kept = columns::contents_of(summary, data, 0, {}, marker);
  const auto fresh = columns::contents_of(values, {.missing_value = marker});
  CHECK(special_values(kept) == special_values(fresh));
  CHECK(kept.spread().values == fresh.spread().values);
  CHECK(kept.is_missing(marker));
  if (marker != 12) CHECK(kept.special(marker)->role == columns::Role::missing);
}

TEST_CASE("A model's marker of 0 is an amount and a state of its own, however few rows hold it", "[core]") {
  const List<double> values = steps_and_heaps(-4.7, 9.5, 200, {{0, GENERATE(1, 5, 400)}});
  const Matrix data = Eigen::Map<const Matrix>(values.data(), values.size(), 1);
  const auto summary = std::make_shared<const columns::Summary>(columns::summarise(values));
  for (const auto& contents :
       {columns::contents_of(values, {}, 0.0), columns::contents_of(summary, data, 0, {}, 0.0)}) {
    REQUIRE(contents.specials.size() == 1);
    CHECK(contents.specials[0].value == 0);
    CHECK(contents.is_on_scale(0));
    CHECK_FALSE(contents.is_missing(0));
  }
  CHECK(columns::contents_of(values, {.missing_value = 0}, 0.0).is_missing(0));
  CHECK(columns::contents_of(summary, data, 0, {.missing_value = 0}, {}).is_missing(0));
}

TEST_CASE("A model that takes 0 as missing leaves a category its first level", "[core]") {
  const limpid::Feature city{.kind = limpid::Kind::categorical, .labels = {"Oslo", "Lyon"}};
  CHECK_FALSE(columns::contents_of({0, 1, 1}, city, 0.0).is_missing(0));
  CHECK(columns::contents_of({0, 1, -999}, city, -999.0).is_missing(-999));
}

TEST_CASE("A one-hot group has a dropped level if the schema or a row says so", "[core]") {
  const auto schema = limpid::Schema::named({"red", "blue"});
  const limpid::Group group{.features = {0, 1}, .one_hot = true};
  const Matrix full{{1, 0}, {0, 1}, {missing, missing}};
  CHECK_FALSE(columns::one_hot_levels(group, schema, full).has_dropped_level());
  const limpid::Group declared{.features = {0, 1}, .one_hot = true, .dropped_level = "green"};
  CHECK(columns::one_hot_levels(declared, schema, full).levels[2].name == "green");

  const Matrix dropped{{1, 0}, {0, 0}, {0, 0}, {1, 1}};
  const auto coding = columns::one_hot_levels(group, schema, dropped);
  CHECK(coding.levels[2].share == 0.5);
  CHECK(coding.level_in(dropped, 1) == 2);
  CHECK(coding.level_in(dropped, 3) == -1);

  const Matrix sparse{{1, missing}, {missing, 1}};
  CHECK(std::isnan(columns::one_hot_levels(group, schema, sparse).value(0, 1)));
}
