#include <limpid/detail/anchor/certifier.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/local/anchor.hpp>

#include "support/files.hpp"

using limpid::anchor;
using limpid::AnchorStatus;

namespace {

/// On 10,000 rows of the background, each value that breaks the rule redrawn from those that obey it.
double forced_precision(const limpid::TreeEnsemble& model, const limpid::Anchor& rule, const Matrix& background) {
  limpid::Random random(99, "independent check");
  Matrix rows(10'000, background.cols());
  for (Index i = 0; i < rows.rows(); ++i) {
    rows.row(i) = background.row(random.below(background.rows()));
    for (const limpid::Condition& c : rule.conditions) {
      while (!(rows(i, c.feature) > c.lower && rows(i, c.feature) <= c.upper)) {
        rows(i, c.feature) = background(random.below(background.rows()), c.feature);
      }
    }
  }
  return ((model.predict(rows).array() > 0.5) == (rule.predicted_class == 1)).cast<double>().mean();
}

Matrix unit_cube_rows(Index rows, Index cols) {
  limpid::Random random(1, "unit cube");
  return Matrix::NullaryExpr(rows, cols, [&] { return random.uniform(); });
}

}  // namespace

TEST_CASE("Default anchors keep their stated precision on independent samples", "[local]") {
  const Tumours& t = tumours();
  double coverage = 0;
  for (Index row = 0; row < 8; ++row) {
    const limpid::Anchor rule = anchor(t.forest, t.test.data.row(row), t.train.data);
    CAPTURE(row, rule.rule());
    const double precision = forced_precision(t.forest, rule, t.train.data);
    CHECK(rule.status == AnchorStatus::found);
    CHECK(precision >= 0.95);
    CHECK_THAT(rule.precision, WithinAbs(precision, 0.02));
    CHECK(rule.about.model_rows <= 40'000);
    for (const limpid::Condition& condition : rule.conditions) {
      CHECK(condition.holds(t.test.data(row, condition.feature)));
    }
    coverage += rule.coverage / 8;
  }
  CHECK(coverage >= 0.35);
}

TEST_CASE("The greedy search falls short on the patient, and says so", "[local]") {
  const Tumours& t = tumours();
  const limpid::Anchor rule =
      anchor(t.forest, t.test.data.row(3), t.train.data, {.search = limpid::AnchorSearch::greedy});
  CHECK(rule.status == AnchorStatus::falls_short);
  CHECK(rule.conditions.size() == 4);
  CHECK_THAT(rule.precision, WithinAbs(0.7, 0.1));
  CHECK_THAT(rule.precision, WithinAbs(forced_precision(t.forest, rule, t.train.data), 0.05));
  CHECK(rule.covered_rows < 15);
}

TEST_CASE("A constant model has the trivial anchor", "[local]") {
  const limpid::Anchor rule = anchor([](Row) { return 1; }, Vector{{0.5, 0.5}}, unit_cube_rows(100, 2));
  CHECK(rule.status == AnchorStatus::trivial);
  CHECK(rule.conditions.empty());
  CHECK(rule.rule() == "always");
  CHECK(rule.precision == 1);
  CHECK(rule.coverage == 1);
}

TEST_CASE("Cuts are refined where needed, and never padded", "[local]") {
  const double edge = GENERATE(0.9, 0.97, 0.43);
  const limpid::Anchor rule =
      anchor([&](Row x) { return x[0] > edge; }, Vector{{edge + 0.01, 0.5, 0.5}}, unit_cube_rows(2000, 3));
  REQUIRE(rule.status == AnchorStatus::found);
  REQUIRE(rule.conditions.size() == 1);
  CHECK_THAT(rule.conditions[0].lower, WithinAbs(edge, 0.05 * (1 - edge) + 0.01));
}

TEST_CASE("A class that needs several conditions at once is found, and coverage counts rows that meet all", "[local]") {
  const Matrix background = unit_cube_rows(1000, 6);
  const limpid::Anchor rule = anchor([](Row x) { return x[0] > 0.9 && x[1] > 0.9 && x[2] < 0.1 && x[3] > 0.9; },
                                     Vector{{0.97, 0.97, 0.03, 0.97, 0.5, 0.5}}, background);
  CHECK(rule.status == AnchorStatus::found);
  CHECK(rule.conditions.size() == 4);

  const limpid::Anchor two =
      anchor([](Row x) { return x[0] > 0.5 && x[1] > 0.5; }, Vector::Constant(6, 0.9).eval(), background);
  REQUIRE(two.conditions.size() == 2);
  const auto meets = [&](const limpid::Condition& c) { return (background.col(c.feature).array() > c.lower).eval(); };
  CHECK(two.covered_rows == (meets(two.conditions[0]) && meets(two.conditions[1])).count());
  CHECK(two.observed_precision >= 0.95);
}

TEST_CASE("The observed precision counts each covered row once, whether or not a sample has met it", "[local]") {
  const Matrix background = unit_cube_rows(GENERATE(60, 700), 3);
  const auto model = [](Row x) { return x[0] + 0.3 * x[1] > 0.7; };
  const limpid::Anchor rule = anchor(model, Vector::Constant(3, 0.9).eval(), background, {.precision = 0.7});
  Index covered = 0;
  Index hits = 0;
  for (Index i = 0; i < background.rows(); ++i) {
    const auto holds = [&](const limpid::Condition& c) { return c.holds(background(i, c.feature)); };
    if (!std::all_of(rule.conditions.begin(), rule.conditions.end(), holds)) continue;
    ++covered;
    hits += static_cast<Index>(model(Row(background.data() + 3 * i, 3)));
  }
  REQUIRE(covered <= 400);
  REQUIRE(hits < covered);
  CHECK(rule.observed_precision == static_cast<double>(hits) / static_cast<double>(covered));
}

TEST_CASE("Missing values, categories and unseen levels make conditions of their own", "[local]") {
  Matrix background = unit_cube_rows(300, 2);
  background.col(1) = (2 * background.col(1)).array().floor();
  const limpid::Schema schema({{"debt"}, {"city", limpid::Kind::categorical, {"Oslo", "Lyon", "Bern"}}});
  CHECK(anchor([](Row x) { return std::isnan(x[0]); }, Vector{{missing, 0}}, background, {.schema = schema}).rule() ==
        "debt is missing");

  const auto by_city = [](Row x) { return std::array{x[1] == 0, x[1] == 1, x[1] == 2}; };
  const limpid::Anchor unseen = anchor(by_city, Vector{{0.5, 2}}, background, {.schema = schema});
  CHECK(unseen.rule() == "city is Bern");
  CHECK(unseen.predicted_class == 2);
  CHECK(unseen.output == 2);
  CHECK(unseen.coverage == 0);
  CHECK(std::isnan(unseen.observed_precision));
}

TEST_CASE("Noise has no anchor, within any budget", "[local]") {
  limpid::Random noise(1, "noise");
  const Index budget = GENERATE(200, 5000, 200'000);
  const limpid::Anchor rule =
      anchor([&](Row) { return noise.uniform(); }, Vector{{0.5, 0.5}}, unit_cube_rows(100, 2), {.budget = budget});
  CHECK(rule.status == AnchorStatus::falls_short);
  CHECK(rule.about.model_rows <= budget);
}

TEST_CASE("A rule that falls short is certified within the risk, even by a look after every sample", "[local]") {
  const double p = GENERATE(0.5, 0.9, 0.95);
  const double risk = 0.025;
  // This is the exact chance of each number of misses among the runs that have not been certified yet.
  List<double> going{1.0};
  double certified = 0;
  for (Index trials = 1; trials <= 500; ++trials) {
    going.push_back(0);
    for (Index misses = trials; misses >= 0; --misses) {
      going[misses] = going[misses] * p + (misses > 0 ? going[misses - 1] * (1 - p) : 0);
      if (limpid::detail::anchor::evidence_against(p, trials - misses, trials) < 1 / risk) continue;
      certified += going[misses];
      going[misses] = 0;
    }
  }
  CHECK(certified <= risk);
  CHECK(certified >= risk / 3);
}

TEST_CASE("The lower bound lies a little below Clopper and Pearson's, which allows only one look", "[local]") {
  using limpid::detail::anchor::sequential_lower_bound;
  const double one_look = std::pow(0.05, 1.0 / 400);
  CHECK(sequential_lower_bound(400, 400, 0.05) < one_look);
  CHECK(sequential_lower_bound(400, 400, 0.05) > one_look - 0.01);
  CHECK(sequential_lower_bound(1, 20, 0.05) < 1 - std::pow(0.95, 1.0 / 20));
  CHECK(sequential_lower_bound(0, 20, 0.05) == 0);
}

TEST_CASE("Forced values are uniform among those that obey, however narrow the rule", "[local]") {
  const double edge = GENERATE(0.5, 0.88, 0.96);
  Matrix background = unit_cube_rows(2000, 1);
  std::sort(background.data(), background.data() + background.size());
  List<double> asked;
  const auto is_high = [&](Row x) { return asked.emplace_back(x[0]) > edge; };
  const limpid::Anchor rule = anchor(is_high, Vector{{0.99}}, background, {.precision = 0.99});
  REQUIRE(rule.conditions.size() == 1);
  const double lower = rule.conditions[0].lower;
  const double middle = (lower + 1) / 2;
  // Only the rows for the observed precision come after the fresh samples, and they come in rising order.
  const auto end_of_fresh = std::is_sorted_until(asked.rbegin(), asked.rend(), std::greater()).base();
  const Index high = std::count_if(end_of_fresh - rule.samples, end_of_fresh, [&](double x) { return x > middle; });
  const double expected = limpid::detail::math::ratio((background.array() > middle).count(), rule.covered_rows);
  CHECK_THAT(limpid::detail::math::ratio(high, rule.samples), WithinAbs(expected, 0.04));
}

TEST_CASE("The coverage of a long background is estimated, even if its rows repeat a pattern", "[local]") {
  Matrix background = unit_cube_rows(40'000, 2);
  for (Index i = 0; i < background.rows(); ++i) background(i, 0) = static_cast<double>(i % 2);
  const limpid::Background whole(background);
  const auto is_set = [](Row x) { return x[0] == 1; };
  const limpid::Anchor rule = anchor(is_set, Vector{{1, 0.5}}, whole, {.cutoff = 0.5});
  CHECK(rule.rule() == "f0 is 1");
  CHECK(rule.coverage_samples == 20'000);
  CHECK_THAT(rule.coverage, WithinAbs(0.5, 0.015));
  CHECK(std::abs(rule.covered_rows - 20'000) <= 600);
  CHECK(rule.about.model_rows <= 2000);
  CHECK(anchor(is_set, Vector{{1, 0.5}}, background.topRows(1000)).coverage_samples == 0);
}

TEST_CASE("A rule is certified on independent draws, at the stated confidence", "[local]") {
  const Matrix background = unit_cube_rows(100, 1);
  List<double> asked;
  const auto constant = [&](Row x) { return 1 + 0 * asked.emplace_back(x[0]); };
  const limpid::Anchor rule = anchor(constant, Vector{{0.5}}, background, {.confidence = 0.9});
  CHECK(std::pow(rule.lower_bound, rule.samples) <= 0.1);

  // The search takes each row in turn, whereas 100 independent draws hit about 63. The real rows are asked last.
  const List<double> fresh(asked.end() - 200, asked.end() - 100);
  CHECK(limpid::detail::math::distinct(limpid::detail::math::sorted(fresh)).size() < 80);
}

TEST_CASE("An anchor keeps the side of the cutoff that was given", "[local]") {
  const limpid::Anchor rule =
      anchor([](Row x) { return x[0]; }, Vector{{0.3}}, unit_cube_rows(1000, 1), {.cutoff = 0.2});
  CHECK(rule.predicted_class == 1);
  REQUIRE(rule.conditions.size() == 1);
  CHECK_THAT(rule.conditions[0].lower, WithinAbs(0.2, 0.05));
}

TEST_CASE("Among very many features, those that move the model are found", "[local]") {
  const limpid::Anchor rule = anchor([](Row x) { return x[137] > 0.5; }, Vector::Constant(150, 0.6).eval(),
                                     unit_cube_rows(200, 150), {.search = limpid::AnchorSearch::greedy});
  REQUIRE_FALSE(rule.conditions.empty());
  CHECK(rule.conditions[0].feature == 137);
}
