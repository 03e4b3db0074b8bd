#include <limpid/detail/math/statistics.hpp>
#include <limpid/global/partial_dependence.hpp>

#include "support/black_box.hpp"
#include "support/files.hpp"
#include "support/random_trees.hpp"

using limpid::partial_dependence;

namespace {

List<double> default_grid(const List<double>& column, const limpid::Schema& schema = {}) {
  return partial_dependence([](Row) { return 0; }, limpid::DataView(column, column.size(), 1), 0, {.schema = schema})
      .grid;
}

}  // namespace

TEST_CASE("The reference forest has scikit-learn's grids, averages and ICE curves", "[global]") {
  const Tumours& t = tumours();
  for (const auto& item : t.expected["partial_dependence"].items()) {
    const auto result = partial_dependence(t.forest, t.test.data, t.feature(item.key()));
    CHECK(gap(as_row(result.grid).transpose(), to_matrix(item.value()["grid"])) < 1e-12 * result.grid.back());
    CHECK(gap(result.average, to_matrix(item.value()["average"])) < 1e-12);
    CHECK(gap(result.ice[0].row(3).transpose(), to_matrix(item.value()["ice_of_case"])) < 1e-12);
    CHECK(gap(partial_dependence(t.forest, t.test.data, result.feature, {.curves = 0}).average, result.average) <
          1e-12);
  }
}

TEST_CASE("A product's dependence is the grid times the other factor's weighted mean", "[global]") {
  const Matrix data{{5, 1, 2}, {6, 3, 2}, {7, -2, 8}};
  const auto model = [](Row x) { return std::array{x[0] * x[1], x[0] * x[1] * x[2]}; };
  const auto result = partial_dependence(model, data, 0, {.grid = {.values = {1, 3}}, .weights = {1, 2, 1}});
  CHECK(gap(result.average, Matrix{{1.25, -0.5}, {3.75, -1.5}}) < 1e-15);
  CHECK(same(result.ice[0], Matrix{{1, 3}, {3, 9}, {-2, -6}}));
  CHECK(result.monotone_breaks(limpid::Direction::rising) == 1);
  CHECK(result.monotone_breaks(limpid::Direction::falling) == 2);
  CHECK(same(partial_dependence(model, data, 0, {.grid = {.values = {1, 3}}, .centred = true}).ice[0],
             Matrix{{0, 2}, {0, 6}, {0, -4}}));

  const auto surface = limpid::pair_dependence(model, data, {1, 0});
  CHECK(gap(surface.values[1], 4 * Vector{{-2, 1, 3}} * Vector{{5, 6, 7}}.transpose()) < 1e-13);
}

TEST_CASE("Grids suit their columns", "[global]") {
  CHECK(default_grid({0, 1, 1, 0}) == List<double>{0, 1});
  CHECK(same(as_row(default_grid({2, missing, 1, limpid::infinity})), Matrix{{1, 2, missing}}));
  CHECK(default_grid({1, 1}, limpid::Schema({{"c", limpid::Kind::categorical, {"a", "b", "c"}}})) ==
        List<double>{0, 1, 2});

  List<double> counts;
  List<double> tiny;
  List<double> sparse(9700, 0.0);
  for (int i = 0; i < 300; ++i) {
    counts.push_back(i % 105);
    tiny.push_back(1e-10 + i * 1e-14);
    sparse.push_back(0.5 + i);
  }
  const List<double> whole = default_grid(counts);
  CHECK(limpid::detail::math::are_whole(whole));
  CHECK(whole == limpid::detail::math::distinct(whole));
  CHECK(whole.size() > 80);
  CHECK(limpid::detail::math::are_whole(default_grid(sparse, limpid::Schema({{.kind = limpid::Kind::integer}}))));
  CHECK(limpid::detail::math::distinct(default_grid(tiny)).size() == 100);
  CHECK(default_grid(sparse).front() == 0);
  CHECK(default_grid(sparse).back() > 250);
}

TEST_CASE("Every tree path equals brute force, on the margin and through a link", "[global][threads]") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    limpid::EnsembleParts parts = random_ensemble(seed, {.depth = 9, .trees = 10, .outputs = 2}).parts();
    parts.base = {100, -3};
    parts.link = {seed % 2 == 0 ? limpid::LinkKind::identity : limpid::LinkKind::sigmoid};
    const limpid::TreeEnsemble model(parts);
    const Matrix data = awkward_rows(1100, 5, seed);
    const auto fast =
        limpid::partial_dependence_of_all(model, data, {.grid = {.points = 20}, .execution = {.threads = 2}});
    for (Index j = 0; j < 5; ++j) {
      CAPTURE(seed, j);
      const auto plain = partial_dependence(box_with_marker(model), data, j, {.grid = {.points = 20}});
      const auto alone = partial_dependence(model, data, j, {.grid = {.points = 20}});
      REQUIRE(gap(fast[j].average, plain.average) < 1e-12);
      REQUIRE(gap(alone.average, plain.average) < 1e-12);
      REQUIRE(gap(fast[j].ice[1], plain.ice[1]) < 1e-12);
      REQUIRE(same(fast[j].ice[1], alone.ice[1]));
    }
    REQUIRE(gap(limpid::pair_dependence(model, data, {2, 0}).values[1],
                limpid::pair_dependence(box_with_marker(model), data, {2, 0}).values[1]) < 1e-12);
  }
}

TEST_CASE("Counts serve more features than fit in one pass", "[global][simd]") {
  const auto model = random_ensemble(1, {.features = 300, .trees = 40});
  const Matrix data = awkward_rows(40, 300, 1);
  const auto fast = limpid::partial_dependence_of_all(model, data, {.grid = {.points = 5}, .curves = 0});
  for (Index j = 0; j < 300; ++j) {
    REQUIRE(gap(fast[j].average, partial_dependence(box_with_marker(model), data, j, {.grid = {.points = 5}}).average) <
            1e-12);
  }
}

TEST_CASE("Weights and linear leaves keep a tree model off the paths that cannot serve them", "[global]") {
  const auto linear = limpid::load_model(case_file("lgb-linear/model.txt")).margin();
  const Matrix data = limpid::read_csv(case_file("lgb-linear/rows.csv"), linear).data;
  for (Index j = 0; j < data.cols(); ++j) {
    REQUIRE(gap(partial_dependence(linear, data, j, {.curves = 0}).average,
                partial_dependence(box_with_marker(linear), data, j).average) < 1e-12);
  }
  const auto model = random_ensemble(1, {.trees = 10});
  const Matrix rows = awkward_rows(50, 5, 1);
  const limpid::DependenceOptions weighted{.curves = 0, .weights = normal_rows(50, 1).cwiseAbs()};
  CHECK(gap(partial_dependence(model, rows, 0, weighted).average,
            partial_dependence(box_with_marker(model), rows, 0, weighted).average) < 1e-12);
}

TEST_CASE("Partial dependence of a forest behind a logit keeps the forest's exact zeros and ones", "[global]") {
  constexpr double least = std::numeric_limits<double>::epsilon();
  limpid::EnsembleParts parts = tumours().forest.parts();
  parts.link.steps.emplace_back().maps = {{{limpid::MapKind::clip, {least, 1 - least}}, {limpid::MapKind::logit}}};
  parts.meaning = {};
  const limpid::TreeEnsemble model(parts);
  const auto called = [&](const Matrix& rows) { return model.predict(rows); };
  const Matrix& rows = tumours().test.data;
  const Index feature = tumours().feature("worst texture");
  const Matrix expected = limpid::partial_dependence(called, rows, feature).average;
  CHECK((limpid::partial_dependence(model, rows, feature).average - expected).cwiseAbs().maxCoeff() < 1e-12);
}
