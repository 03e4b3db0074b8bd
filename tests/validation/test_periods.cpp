#include <atomic>
#include <limpid/core/random.hpp>
#include <limpid/detail/periods/shift.hpp>
#include <limpid/global/quality.hpp>
#include <limpid/validation/periods.hpp>

#include "support/catch.hpp"

namespace {

/// Returns a column in which each code occurs as often as its count says.
limpid::Matrix column_of_codes(const limpid::List<limpid::Index>& counts) {
  limpid::List<double> codes;
  for (limpid::Index code = 0; code < counts.size(); ++code) {
    codes.resize(codes.size() + counts[code], static_cast<double>(code));
  }
  return Eigen::Map<limpid::Matrix>(codes.data(), codes.size(), 1);
}

limpid::Matrix period_rows(limpid::Random& random, limpid::Index rows, limpid::Index cols) {
  return limpid::Matrix::NullaryExpr(rows, cols, [&] { return random.normal(); });
}

limpid::PeriodComparison compare_codes(const limpid::Matrix& earlier, const limpid::Matrix& later,
                                       limpid::PeriodOptions options = {}) {
  options.schema = limpid::Schema({{.name = "job", .kind = limpid::Kind::categorical, .labels = {"a", "b", "c", "d"}}});
  options.explained_rows = 0;
  return limpid::compare_periods([](limpid::Row) { return 2.0; }, earlier, later, options);
}

double period_line(limpid::Row x) { return 3 * x[0] - x[1]; }

}  // namespace

TEST_CASE("The stability index and its test match a hand calculation and scipy", "[validation]") {
  const auto shift = compare_codes(column_of_codes({50, 30, 20}), column_of_codes({60, 40, 100}))["job"].values;
  CHECK_THAT(shift.psi, WithinAbs(0.2 * std::log(0.5 / 0.3) + 0.1 * std::log(1.5) + 0.3 * std::log(2.5), 1e-12));
  CHECK_THAT(shift.p_value,
             Catch::Matchers::WithinRel(3.4923522036015308e-06, 1e-9));  // periods_reference.py prints these.
  REQUIRE(shift.bins.size() == 3);
  CHECK(shift.bins[2].name == "c");
  CHECK(shift.bins[2].later == 0.5);
  const auto pooled = compare_codes(column_of_codes({50, 43, 4, 3}), column_of_codes({90, 95, 8, 7}));
  CHECK_THAT(pooled["job"].values.p_value, Catch::Matchers::WithinRel(0.7141414726026147, 1e-9));

  using limpid::detail::periods::chi_squared_tail;
  CHECK_THAT(chi_squared_tail(0.3, 1), Catch::Matchers::WithinRel(0.583882420770365, 1e-9));
  CHECK_THAT(chi_squared_tail(7.5, 2), Catch::Matchers::WithinRel(0.023517745856009114, 1e-9));
  CHECK_THAT(chi_squared_tail(20, 9), Catch::Matchers::WithinRel(0.017912404529843298, 1e-9));
  CHECK_THAT(chi_squared_tail(2100, 2000), Catch::Matchers::WithinRel(0.05867111137731806, 1e-9));
}

TEST_CASE("New categories, gaps and weights are counted", "[validation]") {
  limpid::Matrix later = column_of_codes({50, 20, 10, 20});
  later.topRows(10).setConstant(limpid::missing);
  const limpid::FeatureDrift job = compare_codes(column_of_codes({60, 40}), later)["job"];
  CHECK(job.new_categories == limpid::List<std::string>{"d", "c"});
  CHECK_THAT(job.new_share, WithinAbs(0.3, 1e-12));
  CHECK_THAT(job.missing_share.difference.value, WithinAbs(0.1, 1e-12));
  const double of_empty_bins = 2 * 0.095 * std::log(20.0) + 0.195 * std::log(40.0);
  CHECK_THAT(job.values.psi, WithinAbs(0.2 * std::log(1.5) + 0.2 * std::log(2.0) + of_empty_bins, 1e-12));

  const auto weighted =
      compare_codes(column_of_codes({3, 1}), column_of_codes({1, 1, 1}), {.later_weights = {6, 2, 0}})["job"];
  CHECK_THAT(weighted.values.psi, WithinAbs(0, 1e-12));
  CHECK(weighted.new_categories.empty());
}

TEST_CASE("Without drift the test rejects at its level, also with weights and with many rare levels", "[validation]") {
  const limpid::Schema schema({{.name = "amount"}, {.name = "shop", .kind = limpid::Kind::categorical}});
  limpid::Random random(1, "no drift");
  const auto draw = [&](limpid::Index rows, limpid::Values& weights) {
    limpid::Matrix table = period_rows(random, rows, 2);
    for (limpid::Index i = 0; i < rows; ++i) {
      table(i, 1) = std::floor(std::pow(1000.0, random.uniform()));
      weights.push_back(table(i, 0) > 0.5 ? 5 : 1);
    }
    return table;
  };
  limpid::List<int> rejected(2, 0);
  for (int run = 0; run < 200; ++run) {
    limpid::PeriodOptions options{.explained_rows = 0, .schema = schema};
    const limpid::Matrix earlier = draw(400, options.weights);
    const limpid::Matrix later = draw(250, options.later_weights);
    const auto result = limpid::compare_periods(period_line, earlier, later, options);
    for (const limpid::Index j : {0, 1}) rejected[j] += result[j].values.p_value < 0.1 ? 1 : 0;
  }
  for (const int count : rejected) CHECK_THAT(count, WithinAbs(20, 12));  // That is three SDs.
}

TEST_CASE("Changes in contributions are those of a linear model's terms, and add up", "[validation]") {
  limpid::Random random(2, "terms");
  const limpid::Matrix earlier = period_rows(random, 60, 2);
  const limpid::Matrix later = period_rows(random, 40, 2).array() + 1;
  const auto truth = [](const limpid::Matrix& rows) { return limpid::Vector(rows.col(0) * 3); };
  limpid::PeriodOptions options{.labels = truth(earlier), .later_labels = truth(later), .cutoff = 0};
  const auto result = limpid::compare_periods(period_line, earlier, later, options);

  const auto variance_of_mean = [](const limpid::Matrix& rows) {
    const auto n = static_cast<double>(rows.rows());
    return (rows.col(0).array() - rows.col(0).mean()).square().sum() / (n - 1) / n;
  };
  const limpid::Interval first = result[0].contribution.difference;
  CHECK_THAT(first.value, WithinAbs(3 * (later.col(0).mean() - earlier.col(0).mean()), 1e-9));
  const double error = 3 * std::sqrt(variance_of_mean(earlier) + variance_of_mean(later));
  CHECK_THAT((first.upper - first.value) / error, WithinAbs(1.99, 0.02));  // Student's t for 60 to 98 degrees.
  CHECK_THAT(result[1].importance.second, WithinAbs((later.col(1).array() - earlier.col(1).mean()).abs().mean(), 1e-9));
  CHECK_THAT(result.sampling_error, WithinAbs(0, 1e-9));
  REQUIRE(result.decision_rate);
  CHECK_THAT(result.decision_rate->second,
             WithinAbs((3 * later.col(0).array() > later.col(1).array()).cast<double>().mean(), 1e-12));
  CHECK(result.quality[0].name == "mse");
  CHECK_THAT(result.quality[0].second, WithinAbs(later.col(1).squaredNorm() / 40, 1e-12));

  options.explained_rows = 10;
  const auto sampled = limpid::compare_periods(period_line, earlier, later, options);
  CHECK(sampled.later_explained == 10);
  CHECK_THAT(
      sampled[0].contribution.difference.value + sampled[1].contribution.difference.value + sampled.sampling_error,
      WithinAbs(sampled.mean_prediction.difference.value, 1e-9));
}

TEST_CASE("Of many classes the one that moves most is followed, and a group by its most shifted column",
          "[validation]") {
  limpid::Random random(3, "classes");
  const limpid::Matrix earlier = period_rows(random, 200, 3);
  limpid::Matrix later = period_rows(random, 200, 3);
  later.col(2).array() += 2;
  const auto softmax = [](const limpid::Vector& x) { return limpid::Vector(x.array().exp() / x.array().exp().sum()); };
  const limpid::Schema schema(limpid::Schema::named({"a", "b", "c"}).features(), {{"pair", {1, 2}}});
  const auto result = limpid::compare_periods(softmax, earlier, later, {.explained_rows = 0, .schema = schema});
  CHECK(result.output == 2);
  REQUIRE(result.classes.bins.size() == 3);
  CHECK(result.classes.bins[2].later > 0.8);
  CHECK(result["pair"].values.bins[0].name.starts_with("c: "));
  CHECK(result["pair"].values.psi > 1);
}

TEST_CASE("Comparing periods keeps to its budget, whatever the threads", "[validation][threads]") {
  limpid::Random random(4, "budget");
  const limpid::Matrix earlier = period_rows(random, 300, 9);
  const limpid::Matrix later = period_rows(random, 200, 9);
  std::atomic<limpid::Index> asked = 0;
  const auto counting = [&](limpid::Row x) {
    ++asked;
    return x[0] * x[1] + x[2];
  };
  for (const limpid::Index budget : {0, 20'000}) {
    asked = 0;
    double done = 0;
    const auto result = limpid::compare_periods(
        counting, earlier, later, {.budget = budget, .execution = {.progress = [&](double share) { done = share; }}});
    CHECK(asked <= 500 + budget);
    CHECK(result.about.model_rows == asked);
    CHECK((result.later_explained > 0) == (budget > 0));
    CHECK(done == 1);
  }
  const auto with = [&](int threads) {
    return limpid::compare_periods(counting, earlier, later, {.budget = 20'000, .execution = {.threads = threads}});
  };
  CHECK(with(1).sampling_error == with(3).sampling_error);

  CHECK_THROWS_WITH(limpid::compare_periods(counting, earlier, later.leftCols(8)), says("later period"));
  CHECK_THROWS_WITH(limpid::compare_periods(counting, earlier, later, {.bins = 1}), says("bins"));
  CHECK_THROWS_WITH(limpid::compare_periods(counting, earlier, later, {.later_labels = {1, 2}}),
                    says("later period: there are 2 labels"));
}
