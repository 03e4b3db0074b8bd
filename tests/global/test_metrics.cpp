#include <limpid/global/metrics.hpp>

#include "support/files.hpp"

namespace metrics = limpid::metrics;

TEST_CASE("Metrics give their hand-computed values", "[global]") {
  const Vector p{{0.9, 0.5, 0.5, 0.2}};
  const List<double> y{1, 1, 0, 0};
  CHECK(metrics::accuracy(y, p) == 0.75);
  CHECK(metrics::auc(y, p) == 0.875);
  CHECK_THAT(metrics::log_loss(y, p), WithinAbs(-std::log(0.9 * 0.5 * 0.5 * 0.8) / 4, 1e-15));
  CHECK_THAT(metrics::brier(y, p), WithinAbs(0.55 / 4, 1e-15));
  CHECK_THAT(metrics::mse(y, p), WithinAbs(0.55 / 4, 1e-15));
  CHECK_THAT(metrics::mae(y, p), WithinAbs(1.3 / 4, 1e-15));
  CHECK_THAT(metrics::r2(y, p), WithinAbs(0.45, 1e-15));
  CHECK_THAT(metrics::auc(tumours().test.labels, tumours().forest.predict(tumours().test.data)),
             WithinAbs(4741.0 / 4770, 1e-14));
}

TEST_CASE("A weight of two counts as the row twice", "[global]") {
  for (const auto& metric :
       {metrics::accuracy, metrics::auc, metrics::log_loss, metrics::brier, metrics::mse, metrics::mae, metrics::r2}) {
    CHECK_THAT(metric({1, 1, 0, 0}, Vector{{0.9, 0.4, 0.6, 0.2}}, {1, 2, 1, 1}),
               WithinAbs(metric({1, 1, 1, 0, 0}, Vector{{0.9, 0.4, 0.4, 0.6, 0.2}}), 1e-15));
  }
}

TEST_CASE("Metrics of several classes", "[global]") {
  const Matrix p{{0.7, 0.2, 0.1}, {0.5, 0.3, 0.2}, {0.1, 0.4, 0.5}};
  CHECK_THAT(metrics::accuracy({0, 1, 2}, p), WithinAbs(2.0 / 3, 1e-15));
  CHECK_THAT(metrics::accuracy({0, 1, 2}, Vector{{0, 2, 2}}), WithinAbs(2.0 / 3, 1e-15));
  CHECK_THAT(metrics::auc({0, 1, 2}, p), WithinAbs(2.5 / 3, 1e-15));
  CHECK_THAT(metrics::log_loss({0, 1, 2}, p), WithinAbs(-std::log(0.7 * 0.3 * 0.5) / 3, 1e-15));
  CHECK_THAT(metrics::brier({0, 1, 2}, p), WithinAbs((0.14 + 0.78 + 0.42) / 3, 1e-15));
  CHECK(metrics::brier({1}, Matrix{{0.25, 0.75}}) == metrics::brier({1}, Matrix{{0.75}}));
}

TEST_CASE("A metric that has no meaning is an error, never NaN", "[global]") {
  CHECK_THROWS_WITH(metrics::auc({1, 1}, Vector{{0.1, 0.2}}), says("every label is 1"));
  CHECK_THROWS_WITH(metrics::auc({1, 0}, Vector{{0.1, 0.2}}, {1, 0}), says("every label is 1"));
  CHECK_THROWS_WITH(metrics::auc({1, 2, 3}, Vector{{0.1, 0.2, 0.3}}), says("the model has 2 classes"));
  CHECK_THROWS_WITH(metrics::accuracy({1, 0}, Vector{{2.5, -1}}), says("no cutoff of its own"));
  CHECK_THROWS_WITH(metrics::brier({1, 0}, Vector{{2.5, -1}}), says("2.5 is not a probability"));
  CHECK_THROWS_WITH(metrics::log_loss({1, 0.5}, Vector{{0.1, 0.2}}), says("0.5 of row 1 is not a class"));
  CHECK_THROWS_WITH(metrics::mse({1}, Matrix{{1, 2}}), says("2 outputs"));
}

TEST_CASE("A Metric checks its sizes and its value, and keeps its name when it is a temporary", "[global]") {
  const limpid::Metric mse = metrics::mse;
  CHECK(mse({1, 3}, Vector{{0, 0}}, {0.5, 0.5}) == 5);
  CHECK_THROWS_WITH(mse({1, 3}, Vector{{0, 0}}, {1}), says("2 labels and 1 weights for 2 rows"));
  CHECK_THROWS_WITH(limpid::Metric(metrics::auc).check_labels({0, 1}, {1}), says("1 weights for 2 rows"));
  const auto broken = limpid::Metric::loss("broken", [](const auto&, const Matrix&, const auto&) { return missing; });
  CHECK_THROWS_WITH(broken({1}, Matrix{{1}}, {1}), says("broken came out as nan"));

  STATIC_REQUIRE(std::same_as<decltype(metrics::auc), const limpid::BuiltinMetric>);
  STATIC_REQUIRE(std::same_as<decltype(limpid::Metric(metrics::auc).name()), std::string>);
}
