#include <limpid/detail/math/statistics.hpp>
#include <limpid/global/ale.hpp>
#include <limpid/global/interaction_strength.hpp>
#include <limpid/global/pair_ale.hpp>
#include <limpid/global/partial_dependence.hpp>

#include "support/black_box.hpp"
#include "support/random_trees.hpp"

// Partial dependence, ALE and H on each kind of column, with models whose effects are known by construction.

namespace {

/// Returns a table whose first column is `value(row)`, beside normal noise.
template <class Value>
Matrix table_led_by(Index rows, const Value& value) {
  Matrix data = normal_rows(rows, 2);
  for (Index row = 0; row < rows; ++row) data(row, 0) = value(row);
  return data;
}

/// Requires that a curve follows `effect` at every point, up to a constant.
template <class Effect>
void check_follows(const List<double>& points, const Matrix& heights, const Effect& effect) {
  for (Index i = 0; i < points.size(); ++i) {
    CAPTURE(points[i]);
    REQUIRE_THAT(heights(i, 0) - heights(0, 0), WithinAbs(effect(points[i]) - effect(points[0]), 1e-9));
  }
}

double height_range(const Matrix& heights) { return heights.maxCoeff() - heights.minCoeff(); }

/// Ages from 20 to 80, and -999 in every 50th row.
Matrix marked_ages() {
  return table_led_by(1000, [](Index row) { return row % 50 == 0 ? -999 : 20 + 0.06 * static_cast<double>(row); });
}

/// The columns are size, red, blue and tall. Every third row is green, which has no column.
Matrix colour_rows() {
  Matrix data = normal_rows(60, 4);
  for (Index row = 0; row < data.rows(); ++row) {
    data.row(row).tail(3) << (row % 3 == 0 ? 1 : 0), (row % 3 == 1 ? 1 : 0), static_cast<double>(row % 2);
  }
  return data;
}

limpid::Schema colour_schema() {
  return limpid::Schema(limpid::Schema::named({"size", "red", "blue", "tall"}).features(),
                        {{.name = "colour", .features = {1, 2}, .one_hot = true, .dropped_level = "green"}});
}

/// Red adds 10 and blue 20, and blue 6 more if tall. A row of two colours gets no answer.
limpid::ModelRef colour_model() {
  return limpid::described(
      [](Row x) { return x[1] + x[2] > 1 ? missing : x[0] + 10 * x[1] + 20 * x[2] + 6 * x[2] * x[3]; },
      {.schema = colour_schema()});
}

}  // namespace

TEST_CASE("A hump among the few rows that have a value shows in both curves", "[global][columns]") {
  const Index one_in = GENERATE(8, 25, 150);
  const Matrix data = table_led_by(120 * one_in, [&](Index row) {
    return row % one_in == 0 ? 10.5 + 75 * limpid::detail::math::ratio(row, one_in) : 0;
  });
  const auto hump = [](double gain) { return gain > 3000 && gain < 6000 ? 5.0 : 0.0; };
  const auto model = [&](Row x) { return hump(x[0]) + x[1]; };
  const auto dependence = limpid::partial_dependence(model, data, 0);
  const auto curve = limpid::ale(model, data, 0);
  CHECK(dependence.grid.front() == 0);
  CHECK(dependence.grid.size() == 100);
  CHECK(curve.edges.front() == 0);
  CHECK_THAT(height_range(dependence.average), WithinAbs(5, 1e-9));
  CHECK_THAT(height_range(curve.effects), WithinAbs(5, 1e-9));
  check_follows(curve.edges, curve.effects, hump);
}

TEST_CASE("A dominant value in the middle of a spread gets its own steps", "[global][columns]") {
  const Matrix data =
      table_led_by(900, [](Index row) { return row % 3 == 0 ? 0.1 * static_cast<double>(row) + 0.05 : 40; });
  const auto spike = [](double hours) { return hours == 40 ? 3.0 : 0.0; };
  const auto curve = limpid::ale([&](Row x) { return spike(x[0]); }, data, 0);
  for (Index edge = 0; edge < curve.edges.size(); ++edge) {
    CHECK_THAT(curve.effects(edge, 0), WithinAbs(spike(curve.edges[edge]) - 2, 1e-9));  // Its mean is 2.
  }
  CHECK_THAT(height_range(limpid::partial_dependence([&](Row x) { return spike(x[0]); }, data, 0).average),
             WithinAbs(3, 1e-9));
}

TEST_CASE("Nothing is invented between a marker and the real values", "[global][columns]") {
  const Matrix data = marked_ages();
  const auto effect = [](double age) { return age == -999 ? 500 : (age < 20 ? missing : age); };
  const auto model = [&](Row x) { return effect(x[0]) + x[1]; };
  const auto dependence = limpid::partial_dependence(model, data, 0, {.grid = {.lower = 0}});
  const auto curve = limpid::ale(model, data, 0, {.bins = 200});
  CHECK(dependence.apart == List<double>{-999});
  CHECK(curve.apart == List<double>{-999});
  check_follows(dependence.grid, dependence.average, effect);
  check_follows(curve.edges, curve.effects, effect);
  CHECK(limpid::pair_ale(model, data, {0, 1}).values[0].isZero(1e-9));
  CHECK(limpid::pair_dependence(model, data, {0, 1}).first_grid.front() == -999);
}

TEST_CASE("A declared marker is shown as missing, and the model gets it as it is written", "[global][columns]") {
  const Matrix data = marked_ages();
  limpid::ModelDescription description;
  if (GENERATE(true, false)) {
    description.missing_value = -999;
  } else {
    description.schema = limpid::Schema(List<limpid::Feature>{{.missing_value = -999}, {}});
  }
  const auto model = limpid::described([](Row x) { return x[0] == -999 ? 500 : x[0]; }, description);
  const auto dependence = limpid::partial_dependence(model, data, 0);
  CHECK(dependence.grid.front() > 20);
  CHECK(std::isnan(dependence.grid.back()));
  CHECK_THAT(dependence.average(dependence.grid.size() - 1, 0), WithinAbs(500, 1e-9));

  const auto curve = limpid::ale(model, data, 0);
  CHECK(curve.edges.front() > 20);
  CHECK(curve.missing_rows == 20);
  CHECK_THAT(curve.missing_effect.at(0) - curve.effects(0, 0), WithinAbs(500 - curve.edges[0], 1e-9));
  const auto surface = limpid::pair_ale(model, data, {0, 1});
  CHECK(std::isnan(surface.first_grid.back()));
  CHECK(surface.values[0].isZero(1e-9));
}

TEST_CASE("A marker beside NaN keeps a point of its own, unless the model takes it for the same", "[global][columns]") {
  const Matrix data{{1}, {2}, {-999}, {missing}};
  const auto model = [](Row x) { return std::isnan(x[0]) ? 7 : x[0]; };
  const auto declared = limpid::partial_dependence(
      model, data, 0, {.schema = limpid::Schema(List<limpid::Feature>{{.missing_value = -999}})});
  CHECK(same(declared.average, Vector{{1, 2, -999, 7}}));
  CHECK(declared.monotone_breaks(limpid::Direction::rising) == 0);
  CHECK(limpid::partial_dependence(limpid::described(model, {.missing_value = -999}), data, 0).grid.size() == 3);
  CHECK(limpid::ale([](Row x) { return x[0]; }, data, 0).missing_effect.empty());  // It cannot answer NaN.
}

TEST_CASE("A flag whose 0 means missing is not a constant", "[global][columns]") {
  const Matrix data = table_led_by(40, [](Index row) { return row % 4 == 0 ? 1.0 : 0.0; });
  const auto model = limpid::described([](Row x) { return 8 * x[0]; }, {.missing_value = 0});
  const auto curve =
      limpid::ale(model, data, 0, {.schema = limpid::Schema(List<limpid::Feature>{{.missing_value = 0}, {}})});
  CHECK_FALSE(curve.is_constant);
  CHECK(curve.missing_effect == List<double>{-8});

  const auto of_sparse_model = limpid::ale(model, data, 0);
  CHECK(of_sparse_model.missing_rows == 0);
  CHECK(of_sparse_model.edges == List<double>{0, 1});
}

TEST_CASE("Few values are never interpolated, however few points are allowed", "[global][columns]") {
  const List<double> levels{0.25, 0.75, 1.5, 4.5};
  const Matrix data = table_led_by(40, [&](Index row) { return levels[row % 4]; });
  const auto model = [&](Row x) { return std::count(levels.begin(), levels.end(), x[0]) == 1 ? x[0] : missing; };
  CHECK(limpid::partial_dependence(model, data, 0, {.grid = {.points = 4}}).grid == levels);
  CHECK(limpid::partial_dependence(model, data, 0, {.grid = {.points = 2}}).grid == List<double>{0.25, 4.5});
  CHECK(limpid::ale(model, data, 0, {.bins = 2}).edges == List<double>{0.25, 0.75, 4.5});
}

TEST_CASE("Ordered categories keep their order in ALE", "[global][columns]") {
  Matrix data = table_led_by(500, [](Index row) { return static_cast<double>(row % 5); });
  for (Index row = 0; row < data.rows(); ++row) data(row, 1) += static_cast<double>(row % 2 * 2 + row % 5 % 2 * 9);
  const limpid::Schema schema({{.kind = limpid::Kind::categorical, .ordered = true}, {}});
  const auto curve = limpid::ale([](Row x) { return x[0] * x[0]; }, data, 0, {.schema = schema});
  CHECK(curve.edges == List<double>{0, 1, 2, 3, 4});
  CHECK(gap(curve.effects, Vector{{-6, -5, -2, 3, 10}}) < 1e-12);
}

TEST_CASE("A one-hot group is one curve over its levels, the dropped one included", "[global][columns]") {
  const Matrix data = colour_rows();
  const limpid::FeatureKey key =
      GENERATE(limpid::FeatureKey("colour"), limpid::FeatureKey("blue"), limpid::FeatureKey(1));
  const auto dependence = limpid::partial_dependence(colour_model(), data, key);
  CHECK(dependence.feature == 1);
  CHECK(dependence.description.name == "colour");
  CHECK(dependence.description.labels == List<std::string>{"red", "blue", "green"});
  CHECK(gap(dependence.average.array() - data.col(0).mean(), Vector{{10, 23, 0}}) < 1e-12);

  const auto curve = limpid::ale(colour_model(), data, key);
  const List<double> effects{10 - 11, 23 - 11, 0 - 11};
  REQUIRE(curve.edges.size() == 3);
  for (Index edge = 0; edge < 3; ++edge) {
    CHECK_THAT(curve.effects(edge, 0), WithinAbs(effects[static_cast<Index>(curve.edges[edge])], 1e-12));
  }
  const auto all = limpid::partial_dependence_of_all(colour_model(), data);
  CHECK(all.size() == 4);
  CHECK(same(all["colour"].average, dependence.average));
  CHECK(same(all[2].average, dependence.average));
  CHECK(all[3].description.name == "tall");
}

TEST_CASE("A one-hot group is one side of a pair, and one feature of H", "[global][columns]") {
  Matrix data = colour_rows();
  data.col(0).setZero();
  CHECK(gap(limpid::pair_dependence(colour_model(), data, {"colour", "tall"}).values[0],
            Matrix{{10, 10}, {20, 26}, {0, 0}}) < 1e-12);
  // What is left of 6 * blue * tall is 6 * (blue - 1/3) * (tall - 1/2), whose variance is 2.
  const auto surface = limpid::pair_ale(colour_model(), data, {"tall", "red"});
  for (Index edge = 0; edge < 3; ++edge) {
    CHECK_THAT(surface.values[0](1, edge), WithinAbs(surface.second_grid[edge] == 1 ? 2 : -1, 1e-12));
  }
  const auto h = limpid::interaction_strength(colour_model(), data);
  CHECK(h.names == List<std::string>{"size", "colour", "tall"});
  CHECK_THAT(h.pair_size({"blue", "tall"}), WithinAbs(std::sqrt(2), 1e-12));
  CHECK(h.of_feature("colour") == h.of_feature(2));
  CHECK(h.of_pair({"size", 3}) == 0);

  CHECK_THROWS_WITH(limpid::pair_ale(colour_model(), data, {"red", "blue"}), says("levels of one feature"));
  CHECK_THROWS_WITH(limpid::partial_dependence(colour_model(), data, "red", {.grid = {.values = {0, 1}}}),
                    says("name the group"));
  CHECK_THROWS_WITH(limpid::partial_dependence(colour_model(), data, "colour", {.grid = {.values = {3}}}),
                    says("are 0 to 2"));
}

TEST_CASE("Trees give groups and markers the curves of the same black box", "[global][columns]") {
  const auto trees = random_ensemble(3, {.features = 4, .trees = 20});
  Matrix data = colour_rows();
  data.col(0).head(5).setConstant(-999);
  List<limpid::Feature> features = colour_schema().features();
  features[0].missing_value = -999;
  const limpid::Schema schema(features, colour_schema().groups());
  const auto fast = limpid::partial_dependence_of_all(trees, data, {.curves = 3, .schema = schema});
  for (Index j = 0; j < 4; ++j) {
    CHECK(gap(fast[j].average,
              limpid::partial_dependence(box_with_marker(trees), data, j, {.schema = schema}).average) < 1e-12);
    CHECK(gap(limpid::ale(trees, data, j, {.schema = schema}).effects,
              limpid::ale(box_with_marker(trees), data, j, {.schema = schema}).effects) < 1e-12);
  }
}

TEST_CASE("A weight counts as so many copies of a row, and 0 as none", "[global][columns]") {
  const Matrix data{{0, 1, 2}, {1000, 1000, 1000}, {1, 3, 0}, {2, 1, 1}, {1, 2, 2}, {2, 3, 5}, {0, 2, 1}};
  const limpid::Values weights{1, 0, 3, 2, 1, 1, 2};
  const Matrix copies = limpid::DataView(data).gather({0, 2, 2, 2, 3, 3, 4, 5, 6, 6});
  const auto model = [](Row x) { return x[0] * x[1] * x[2] + x[1]; };

  const auto dependence = limpid::partial_dependence(model, data, 0, {.weights = weights});
  CHECK(gap(dependence.average, limpid::partial_dependence(model, copies, 0).average) < 1e-12);
  CHECK(dependence.ice_rows == List<Index>{0, 2, 3, 4, 5, 6});
  CHECK(gap(limpid::pair_dependence(model, data, {0, 1}, {.weights = weights}).values[0],
            limpid::pair_dependence(model, copies, {0, 1}).values[0]) < 1e-12);
  CHECK(gap(limpid::ale(model, data, 0, {.weights = weights}).effects, limpid::ale(model, copies, 0).effects) < 1e-12);
  CHECK(gap(limpid::pair_ale(model, data, {0, 1}, {.weights = weights}).values[0],
            limpid::pair_ale(model, copies, {0, 1}).values[0]) < 1e-12);
  CHECK(gap(limpid::interaction_strength(model, data, {.weights = weights}).of_features,
            limpid::interaction_strength(model, copies).of_features) < 1e-12);
}

TEST_CASE("A grid can keep to the most frequent levels of a large category", "[global][columns]") {
  const Matrix data =
      table_led_by(3000, [](Index row) { return static_cast<double>(row % 3 == 0 ? row : 7 * (row % 3)); });
  const limpid::Schema schema({{.kind = limpid::Kind::categorical}, {}});
  const auto result =
      limpid::partial_dependence([](Row x) { return x[0]; }, data, 0, {.grid = {.levels = 2}, .schema = schema});
  CHECK(result.grid == List<double>{7, 14});
  CHECK(result.about.model_rows == 2 * 3000);
  CHECK(result.about.settings.back().number == 1000);
}
