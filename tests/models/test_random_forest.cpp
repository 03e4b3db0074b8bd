#include <limpid/models/random_forest.hpp>

#include "support/files.hpp"

using limpid::fit_random_forest;

TEST_CASE("The bundled forest classifies the tumours well, whatever the seed", "[models]") {
  const Tumours& t = tumours();
  const std::uint64_t seed = GENERATE(1U, 2U, 3U);
  const Vector p = fit_random_forest(t.train.data, t.train.labels, {.trees = 300, .min_leaf_rows = 2, .seed = seed})
                       .predict(t.test.data);
  const auto benign = t.test.labels.array() == 1;
  double ordered_pairs = 0;
  for (Index i = 0; i < p.size(); ++i) {
    ordered_pairs += benign[i] ? static_cast<double>((!benign && p.array() < p[i]).count()) : 0;
  }
  CHECK(((p.array() > 0.5) == benign).cast<double>().mean() >= 0.94);
  CHECK(ordered_pairs / static_cast<double>(benign.count() * (!benign).count()) >= 0.99);
}

TEST_CASE("A stump takes the split of least squared error", "[models]") {
  const Matrix data = normal_rows(40, 3);
  const Vector y = (normal_rows(40, 1, 2) + data.col(1)).array() + 1e9;
  double least = limpid::infinity;
  for (Index i = 0; i < data.size(); ++i) {
    const Vector left = (data.col(i % 3).array() <= data.data()[i]).cast<double>();
    const Vector centred = y.array() - y.mean();
    if (left.sum() < 40) {
      least = std::min(
          least, centred.squaredNorm() - std::pow(centred.dot(left), 2) * (1 / left.sum() + 1 / (40 - left.sum())));
    }
  }
  const auto model =
      fit_random_forest(data, y, {.trees = 1, .features_per_split = 3, .max_depth = 1, .bootstrap = false});
  CHECK_THAT((model.predict(data) - y).squaredNorm(), WithinAbs(least, 1e-4));
}

TEST_CASE("An unlimited tree fits its rows, and the limits hold", "[models]") {
  const Matrix data = normal_rows(3000, 4);
  const Vector y = data.rowwise().prod();
  CHECK(gap(fit_random_forest(data, y, {.trees = 1, .bootstrap = false}).predict(data), y) < 1e-12);
  const auto limited =
      fit_random_forest(data, y, {.trees = 1, .min_leaf_rows = 50, .max_depth = 4, .bootstrap = false});
  CHECK(limited.trees()[0].nodes.size() <= 31);
  for (const double cover : limited.trees()[0].covers) CHECK(cover >= 50);
}

TEST_CASE("Several classes give one probability each", "[models]") {
  const Matrix data = normal_rows(600, 2);
  const Vector y = (data.col(0).array() > 0).cast<double>() + (data.col(0).array() > 1).cast<double>();
  const Matrix p = fit_random_forest(data, y, {.trees = 30, .task = limpid::Task::multiclass, .features_per_split = 2})
                       .predict(Matrix{{-1, 0}, {0.5, 0}, {2, 0}});
  CHECK(gap(p, Matrix::Identity(3, 3)) < 1e-12);
  CHECK(fit_random_forest(data, y, {.trees = 1, .task = limpid::Task::regression}).outputs() == 1);
}

TEST_CASE("The task decides the forest's outputs", "[models]") {
  using limpid::Task;
  const Matrix data{{1}, {2}, {3}, {4}};
  const auto fitted = [&](const limpid::Values& labels, Task task) {
    return fit_random_forest(data, labels, {.trees = 1, .task = task, .bootstrap = false}).predict(data);
  };
  for (const Task task : {Task::automatic, Task::classification, Task::binary}) {
    CHECK(same(fitted({0, 0, 1, 1}, task), Matrix{{0}, {0}, {1}, {1}}));
  }
  CHECK(same(fitted({0, 0, 1, 1}, Task::multiclass), Matrix{{1, 0}, {1, 0}, {0, 1}, {0, 1}}));
  for (const Task task : {Task::classification, Task::multiclass}) {
    CHECK(same(fitted({7, 7, -1, 2}, task), Matrix{{0, 0, 1}, {0, 0, 1}, {1, 0, 0}, {0, 1, 0}}));
  }
  CHECK(same(fitted({2, 2, 1, 1}, Task::classification), Matrix{{1}, {1}, {0}, {0}}));
  CHECK(same(fitted({0, 0, 2, 2}, Task::regression), Matrix{{0}, {0}, {2}, {2}}));

  CHECK_THROWS_WITH(fitted({0, 1, 2, 1}, Task::binary), says("3 classes, and Task::binary takes two"));
  CHECK_THROWS_WITH(fitted({3, 3, 3, 3}, Task::multiclass), says("the number of classes is 1"));
  CHECK_THROWS_WITH(fitted({0, 0, 1, 1}, Task::multilabel), says("cannot train for Task::multilabel"));
  CHECK_THROWS_WITH(fitted({0, 0, 1, 1}, Task::ranking), says("cannot train for Task::ranking"));
  CHECK_THROWS_WITH(fitted({0, 0, 1, 1}, Task::survival), says("cannot train for Task::survival"));
  CHECK_THROWS_WITH(fitted({0, 0, 1, 1}, Task::anomaly), says("cannot train for Task::anomaly"));
}

TEST_CASE("A forest needs its task unless the labels can have only one", "[models]") {
  using limpid::Task;
  const Matrix data = normal_rows(200, 1);
  const auto meaning_for = [&](const auto& label_of_row) {
    const Vector labels = Vector::NullaryExpr(200, [&](Index row) { return static_cast<double>(label_of_row(row)); });
    return fit_random_forest(data, labels, {.trees = 1}).meaning();
  };
  const limpid::OutputMeaning amounts{.task = Task::regression, .unit = limpid::OutputUnit::target};
  CHECK(meaning_for([](Index row) { return row % 2; }) ==
        limpid::OutputMeaning{Task::binary, {"0", "1"}, limpid::OutputUnit::probability});
  CHECK(meaning_for([](Index row) { return static_cast<double>(row % 5) / 4; }) == amounts);
  CHECK(meaning_for([](Index row) { return row * row; }) == amounts);
  for (const Index count : {3, 11, 26, 100}) {
    CHECK_THROWS_WITH(meaning_for([&](Index row) { return row % count; }), says("set `task`"));
  }
  CHECK_THROWS_WITH(meaning_for([](Index row) { return 1 + row % 2; }), says("set `task`"));
  CHECK_THROWS_WITH(meaning_for([](Index row) { return 10 * (row % 30); }), says("set `task`"));
}

TEST_CASE("A forest's classes have the caller's own labels", "[models]") {
  using limpid::Task;
  const Matrix data{{1}, {2}, {3}};
  CHECK(fit_random_forest(data, {30, 10, 20}, {.task = Task::classification}).meaning().classes ==
        List<std::string>{"10", "20", "30"});
  const limpid::ForestOptions named{.trees = 1, .bootstrap = false, .classes = {"red", "green", "blue"}};
  const auto forest = fit_random_forest(data, {2, 0, 2}, named);
  CHECK(forest.meaning().classes == named.classes);
  CHECK(same(forest.predict(data), Matrix{{0, 0, 1}, {1, 0, 0}, {0, 0, 1}}));
  CHECK_THROWS_WITH(fit_random_forest(data, {1, 2, 3}, named), says("3 is not a position"));
  CHECK_THROWS_WITH(fit_random_forest(data, {0, 1, 1}, {.task = Task::regression, .classes = {"no", "yes"}}),
                    says("classes"));
}

TEST_CASE("Splits learn where missing values and categories belong", "[models]") {
  const limpid::ForestOptions stump{.trees = 1, .max_depth = 1, .bootstrap = false};
  const Matrix data{{1}, {2}, {missing}, {3}, {4}};
  for (const Vector& y : {Vector{{0, 0, 0, 1, 1}}, Vector{{0, 0, 1, 1, 1}}, Vector{{0, 0, 1, 0, 0}}}) {
    CHECK(gap(fit_random_forest(data, y, stump).predict(data), y) == 0);
  }
  limpid::ForestOptions by_sets = stump;
  by_sets.schema = limpid::Schema({{.kind = limpid::Kind::categorical}});
  const Vector alternating{{1, 0, 0, 1, 0}};
  CHECK(gap(fit_random_forest(data, alternating, by_sets).predict(data), alternating) == 0);
}

TEST_CASE("A forest depends on its seed and not on the threads", "[models][threads]") {
  const Matrix data = normal_rows(500, 6);
  const auto fit = [&](std::uint64_t seed, int threads) {
    return fit_random_forest(data, data.col(0), {.trees = 40, .seed = seed, .execution = {.threads = threads}}).parts();
  };
  CHECK(fit(1, 1) == fit(1, 3));
  CHECK_FALSE(fit(1, 1) == fit(2, 1));
}

TEST_CASE("Fitting names a bad argument", "[models]") {
  const Matrix data{{1}, {2}};
  CHECK_THROWS_WITH(fit_random_forest(Matrix(0, 1), {}), says("the data is empty"));
  CHECK_THROWS_WITH(fit_random_forest(data, {1}), says("1 labels for 2 rows"));
  CHECK_THROWS_WITH(fit_random_forest(data, {1, missing}), says("nan at row 1"));
  CHECK_THROWS_WITH(fit_random_forest(data, {1, 0}, {.trees = 0}), says("trees is 0"));
  CHECK_THROWS_WITH(fit_random_forest(data, {1, 0.5}, {.task = limpid::Task::classification}),
                    says("0.5 is not a class"));
  const limpid::Schema cities({{.name = "city", .kind = limpid::Kind::categorical}});
  CHECK_THROWS_WITH(fit_random_forest(Matrix{{1}, {2.5}}, {1, 0}, {.schema = cities}), says("'city' holds 2.5"));
}

TEST_CASE("Missing values that training never saw join the larger side", "[models]") {
  const Matrix data{{1}, {2}, {3}};
  const limpid::ForestOptions stump{.trees = 1, .max_depth = 1, .bootstrap = false};
  CHECK(fit_random_forest(data, {0, 0, 1}, stump).predict(Vector{{missing}})(0, 0) == 0);
  CHECK(fit_random_forest(data, {0, 1, 1}, stump).predict(Vector{{missing}})(0, 0) == 1);
}

TEST_CASE("A split sees only its share of the features", "[models]") {
  const Matrix data = normal_rows(100, 4);
  const auto forest = fit_random_forest(data, data.col(0), {.trees = 400, .features_per_split = 2, .max_depth = 1});
  const auto on_best = std::count_if(forest.trees().begin(), forest.trees().end(),
                                     [](const limpid::Tree& tree) { return tree.nodes[0].feature == 0; });
  CHECK(std::abs(on_best - 200) < 40);
}
