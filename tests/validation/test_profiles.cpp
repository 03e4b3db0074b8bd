#include <limpid/validation/profiles.hpp>
#include <numbers>

#include "support/numbers.hpp"

namespace {

double profiled_first(Row x) { return x[0]; }

/// Returns `alone` for each column, under a model that plays no part in it.
List<double> alone_of(const Matrix& data, const Vector& labels, const limpid::ProfileOptions& options = {}) {
  List<double> figures;
  for (const auto& profile : limpid::feature_profiles([](Row) { return 0.5; }, data, labels, options)) {
    figures.push_back(profile.alone);
  }
  return figures;
}

}  // namespace

TEST_CASE("A profile has the shares, means and intervals of a hand calculation", "[validation]") {
  const limpid::Schema schema({{.name = "p"}, {.name = "debt", .missing_value = -1}, {.name = "own"}, {.name = "rent"}},
                              {{.name = "home", .features = {2, 3}, .one_hot = true}});
  const Matrix data{{0.1, 0, 1, 0},  {0.3, 0, 1, 0},       {0.5, 1, 0, 1},
                    {0.7, -1, 0, 1}, {0.9, missing, 0, 1}, {0.2, 7, 0, 0}};
  const auto profiles = limpid::feature_profiles(profiled_first, data, {0, 1, 0, 1, 1, 0},
                                                 {.weights = {1, 1, 2, 2, 2, 0}, .schema = schema});
  REQUIRE(profiles.size() == 3);
  CHECK(profiles.about.model_rows == 5);
  CHECK(profiles["debt"].holds == "flag");
  CHECK(profiles["debt"].missing_share == 0.5);
  CHECK(profiles["debt"].quantiles == List<double>{0, 0, 0, 0, 1, 1, 1});
  CHECK(profiles["p"].quantiles == List<double>{0.1, 0.1, 0.3, 0.5, 0.7, 0.9, 0.9});

  const limpid::FeatureProfile& home = profiles["home"];
  CHECK(home.holds == "2 categories");
  REQUIRE(home.bins.size() == 2);
  const limpid::ProfileBin& rent = home.bins[1];
  CHECK(rent.label == "rent");
  CHECK(rent.rows == 3);
  CHECK(rent.share == 0.75);
  CHECK_THAT(rent.prediction, WithinAbs(0.7, 1e-12));
  // Wilson's interval for 2 of 3.
  CHECK(gap(List<double>{rent.outcome.value, rent.outcome.lower, rent.outcome.upper}, {2.0 / 3, 0.20766, 0.93851}) <
        1e-5);

  const auto unlabelled = limpid::feature_profiles(profiled_first, data, {.schema = schema});
  CHECK(std::isnan(unlabelled["home"].alone));
  CHECK(std::isnan(unlabelled["home"].bins[0].outcome.value));
  CHECK_THAT(unlabelled["home"].bins[0].prediction, WithinAbs(0.2, 1e-12));
  CHECK(limpid::feature_profiles(profiled_first, data, {.weights = {1, 1, 1, 1, 0, 0}}).about.model_rows == 4);
  CHECK(limpid::feature_profiles(profiled_first, data, {1, 1, 0, 0, 0, 0})[2].bins[1].outcome.value == 1);
  CHECK_THROWS_WITH(limpid::feature_profiles(profiled_first, data, {.bins = 0}), says("feature_profiles: bins is 0"));
  CHECK_THROWS_WITH(limpid::feature_profiles(profiled_first, data, {.queries = {1, 2}}), says("`queries`"));
}

TEST_CASE("A histogram counts every row, in bars that neither an outlier nor rounding distorts", "[validation]") {
  Matrix data(1001, 1);
  for (Index row = 0; row < 1000; ++row) data(row, 0) = static_cast<double>(row % 100) / 10;
  data(1000, 0) = 1e9;
  const limpid::FeatureProfile profile = limpid::feature_profiles(profiled_first, data)[0];
  CHECK(profile.quantiles.back() == 1e9);
  CHECK_THAT(profile.histogram.width, WithinAbs(0.4, 1e-9));
  CHECK(gap(profile.histogram.shares, List<double>(25, 40.0 / 1001)) < 1e-12);
  CHECK_THAT(profile.histogram.above, WithinAbs(1.0 / 1001, 1e-15));
}

TEST_CASE("A feature alone gets the AUC or the R squared that theory gives, and an ID gets nothing", "[validation]") {
  constexpr Index rows = 6000;
  const limpid::Schema schema({{}, {}, {}, {.kind = limpid::Kind::categorical}, {.kind = limpid::Kind::categorical}});
  const Matrix noise = normal_rows(rows, 2);
  Matrix data(rows, 5);
  Vector labels(rows);
  for (Index row = 0; row < rows; ++row) {
    const double label = labels[row] = row % 4 == 0 ? 1 : 0;
    data.row(row) << noise(row, 0) + label, noise(row, 0) * (label == 1 ? 3 : 1),
        label == 1 && row % 8 == 0 ? missing : 1, static_cast<double>(row),
        std::floor(1000 * std::erfc(noise(row, 1) / std::numbers::sqrt2));
  }
  // Two normal curves one SD apart; one three times as wide as the other; and half of a class missing.
  const List<double> aucs{std::erfc(-0.5) / 2, 2 / std::numbers::pi * std::atan(3), 0.75, 0.5, 0.5};
  CHECK(gap(alone_of(data, labels, {.schema = schema}), aucs) < 0.02);

  for (Index row = 0; row < rows; ++row) {
    labels[row] = noise(row, 0) * noise(row, 0) + std::numbers::sqrt2 * noise(row, 1);
    data.row(row).head(3) << noise(row, 0), noise(row, 1), labels[row];
  }
  CHECK(gap(alone_of(data.leftCols(4), labels, {.schema = limpid::Schema({{}, {}, {}, schema[3]})}), {0.5, 0.5, 1, 0}) <
        0.03);

  labels = (3 * noise.col(0)).array().exp();
  CHECK_THAT(alone_of(1.01 * Matrix(labels), labels, {})[0], WithinAbs(1, 1e-9));
}

TEST_CASE("Of many classes, alone is the mean of their AUCs, whatever the threads", "[validation][threads]") {
  Matrix data = normal_rows(300, 2);
  Vector labels(300);
  for (Index row = 0; row < 300; ++row) {
    labels[row] = static_cast<double>(row % 3);
    data(row, 0) = row % 3 == 0 ? 1 : 0;
  }
  const auto model = [](const Matrix& rows) -> Matrix { return Matrix::Constant(rows.rows(), 3, 1.0 / 3); };
  const auto profiles = limpid::feature_profiles(model, data, labels, {.output = 2});
  CHECK_THAT(profiles[0].alone, WithinAbs((1 + 0.75 + 0.75) / 3, 1e-12));
  CHECK(profiles[0].bins[0].outcome.value == 0.5);
  CHECK(limpid::feature_profiles(model, data, labels, {.execution = {.threads = 2}})[1].alone == profiles[1].alone);
}

TEST_CASE("Survival times have no outcomes, and scores are not compared with theirs", "[validation]") {
  const Matrix data = normal_rows(40, 1);
  const auto as = [](limpid::Task task) {
    return limpid::described(profiled_first, {.task = task, .unit = limpid::OutputUnit::score});
  };
  const Vector times = data.col(0).array() + 10;
  CHECK(std::isnan(limpid::feature_profiles(as(limpid::Task::survival), data, times)[0].bins[0].outcome.value));
  const Vector grades = (data.col(0).array() > 0).cast<double>();
  const auto ranked =
      limpid::feature_profiles(as(limpid::Task::ranking), data, grades, {.queries = List<double>(40, 1.0)});
  CHECK_FALSE(ranked[0].is_comparable);
  CHECK(ranked[0].bins.back().outcome.value == 1);
}
