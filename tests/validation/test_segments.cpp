#include <limpid/models/linear_model.hpp>
#include <limpid/validation/segments.hpp>

#include "support/numbers.hpp"

namespace segment_tests {
using namespace limpid;

static double chance(Row x) { return 1 / (1 + std::exp(-(3 * x[0] - 2 * x[1] + 0.5 * x[2] - 1))); }

/// The table of segments_reference.py. Its last column is a group: 0, 1 or 2.
struct Sample {
  Matrix data = Matrix(300, 3);
  Values labels;
  Values weights;

  Sample() {
    const auto cycle = [](Index i, Index period) {
      return static_cast<double>(i % period) / static_cast<double>(period);
    };
    for (Index i = 0; i < data.rows(); ++i) {
      const std::array row{cycle(i * 37, 101), cycle(i * 53, 89), std::floor(static_cast<double>(i % 7) / 3)};
      std::copy(row.begin(), row.end(), &data(i, 0));
      labels.push_back(cycle(i * 71, 97) < chance(row) ? 1 : 0);
      weights.push_back(static_cast<double>(1 + i % 4));
    }
  }
};

static List<std::string> names_in(const SegmentComparison& result) {
  List<std::string> names;
  for (const Segment& segment : result.segments) names.push_back(segment.name);
  return names;
}

static List<double> figures_of(const Segment& s) {
  return {s.metric.value,        s.metrics[2].second,        s.prediction.value,         s.outcome.value,
          s.decision_rate.value, s.true_positive_rate.value, s.false_positive_rate.value};
}

TEST_CASE("A segment's figures are those of scikit-learn and SciPy", "[validation]") {
  const Sample sample;
  const SegmentComparison result =
      compare_segments(chance, sample.data, sample.labels, 2, {.cutoff = 0.4, .budget = 0});
  REQUIRE(names_in(result) == List<std::string>{"0", "1", "2"});
  const Segment& last = result["2"];
  CHECK(gap(figures_of(last), {0.762962962962963, 0.5636019774340713, 0.5770740046774373, 0.6428571428571429,
                               0.7380952380952381, 0.8888888888888888, 0.4666666666666667}) < 1e-12);
  CHECK(gap({last.decision_rate.lower, last.decision_rate.upper},
            List<double>{0.5893126929422804, 0.8469735971216702}) < 1e-12);
  CHECK(gap({last.prediction_gap.lower, last.prediction_gap.upper},
            List<double>{0.09661124973030703, 0.2484506630223458}) < 1e-8);
  CHECK_THAT(last.bias.value, WithinAbs(0.5770740046774373 - 0.6428571428571429, 1e-12));
  CHECK_THAT(last.share.value, WithinAbs(42.0 / 300, 1e-15));
  CHECK(last.decision_ratio.value == last.decision_rate.value / result["0"].decision_rate.value);
  CHECK(std::isnan(result["0"].decision_gap.value));
  CHECK(last.contributions.empty());

  const auto weighted =
      compare_segments(chance, sample.data, sample.labels, 2, {.cutoff = 0.4, .weights = sample.weights, .budget = 0});
  CHECK(gap(figures_of(weighted["2"]), {0.7909867909867909, 0.5365852643686625, 0.5956462205464359, 0.6285714285714286,
                                        0.7619047619047619, 0.9393939393939394, 0.46153846153846156}) < 1e-12);
}

TEST_CASE("Groups come from words, quantiles and one-hot columns, and small ones are pooled", "[validation]") {
  const Sample sample;
  List<std::string> words;
  Values weights;
  for (Index row = 0; row < 300; ++row) {
    words.push_back(row < 100 ? "west" : row < 220 ? "other" : row < 250 ? "" : detail::concat("shop ", row % 10));
    weights.push_back(row < 70 ? 0 : 1);
  }
  const List<Grouping> by = {{"branch", words}};
  const auto branches = compare_segments(chance, sample.data, by[0], {.weights = weights, .budget = 0});
  CHECK(names_in(branches) == List<std::string>{"other", "west", "missing", "(other)"});
  CHECK(branches["west"].rows == 30);
  CHECK(branches["(other)"].pooled == 10);
  CHECK(branches.metric.empty());
  const auto few = compare_segments(chance, sample.data, by[0], {.reference = "west", .max_groups = 3, .budget = 0});
  CHECK(names_in(few) == List<std::string>{"west", "missing", "other"});

  const auto large = compare_segments(chance, sample.data, 2, {.min_rows = 50, .budget = 0});
  CHECK(names_in(large) == List<std::string>{"0", "1"});
  CHECK_THAT(large.omissions.front(), says("42 rows are in no group"));
  CHECK(compare_segments(chance, sample.data, 2, {.min_rows = 500}).segments.size() == 1);
  const auto thirds = compare_segments(chance, sample.data, 0, {.bins = 3, .budget = 0});
  REQUIRE(thirds.segments.size() == 3);
  CHECK_THAT(thirds.segments[1].share.value, WithinAbs(1.0 / 3, 0.03));

  Matrix coded = sample.data;
  coded.col(1) = (sample.data.col(2).array() == 2).cast<double>();
  coded.col(2) = 1 - coded.col(1).array();
  const Schema schema({{.name = "income"}, {.name = "rents"}, {.name = "owns"}}, {{"home", {1, 2}, true}});
  const List<Grouping> names = {"home", "rents"};
  for (const Grouping& name : names) {
    const auto homes = compare_segments(chance, coded, name, {.budget = 20'000, .schema = schema});
    CHECK(homes["rents"].rows == 42);
    CHECK(homes.features == List<Index>{1, 2});
    CHECK(homes.players.names() == List<std::string>{"income", "home"});
  }
}

TEST_CASE("A linear model's gap is each coefficient times the gap in its feature", "[validation]") {
  const Sample sample;
  const LinearModel model({.coefficients = Matrix{{3, 0, 0.5}}, .intercepts = {1}});
  const auto result = compare_segments(model, sample.data, 2, {.weights = sample.weights});
  const auto mean_in = [&](double group) {
    const Vector weights =
        (sample.data.col(2).array() == group).cast<double>() * Vector::Map(sample.weights.data(), 300).array();
    return weights.dot(sample.data.col(0)) / weights.sum();
  };
  const auto reference = static_cast<double>(result.reference);
  const List<Interval>& parts = result["2"].contributions;
  CHECK(gap({parts[0].value, parts[1].value, parts[2].value},
            List<double>{3 * (mean_in(2) - mean_in(reference)), 0, 0.5 * (2 - reference)}) < 1e-12);
}

TEST_CASE("From a sample within the budget, contributions add up to the gap of all rows", "[validation][threads]") {
  constexpr Index runs = 200;
  constexpr Index budget = 60'000;
  std::atomic<Index> calls = 0;
  const auto model = [&](Row x) {
    ++calls;
    return 2 * x[0] + x[1] * x[1];
  };
  Values side;
  for (Index row = 0; row < 600; ++row) side.push_back(row < 450 ? 0 : 1);
  double hits = 0;
  for (std::uint64_t seed = 0; seed < runs; ++seed) {
    Matrix data = normal_rows(600, 2, seed);
    data.bottomRows(150).col(0).array() += 1;
    calls = 0;
    const SegmentComparison result = compare_segments(model, data, {"side", side}, {.budget = budget, .seed = seed});
    const Segment& second = result["1"];
    REQUIRE(calls <= 600 + budget);
    REQUIRE(calls == result.about.model_rows);
    REQUIRE(second.explained_rows < second.rows);
    REQUIRE_THAT(second.contributions[0].value + second.contributions[1].value,
                 WithinAbs(second.prediction_gap.value, 1e-10));
    hits += second.contributions[0].excludes(2) ? 0 : 1;
    if (seed > 0) continue;
    List<double> progress;
    const Execution execution{.threads = 3, .progress = [&](double done) { progress.push_back(done); }};
    const auto again = compare_segments(model, data, {"side", side}, {.budget = budget, .execution = execution});
    CHECK(again["1"].contributions[0].upper == second.contributions[0].upper);
    CHECK(std::is_sorted(progress.begin(), progress.end()));
    CHECK(progress.back() == 1);
    calls = 0;
    CHECK_THAT(compare_segments(model, data, {"side", side}, {.budget = 1}).omissions.front(), says("not explained"));
    CHECK(calls == 600);
  }
  CHECK_THAT(hits / runs, WithinAbs(0.95, 0.046));  // That is three standard errors.
}

TEST_CASE("Segments have the figures that their task gives", "[validation]") {
  const Sample sample;
  const SegmentOptions quick{.budget = 0};
  SECTION("Rankers are scored only by whole queries") {
    const auto ranker = described(chance, {.task = Task::ranking});
    Values queries;
    Values halves;
    for (Index row = 0; row < 300; ++row) {
      queries.push_back(std::floor(static_cast<double>(row) / 10));
      halves.push_back(row < 150 ? 0 : 1);
    }
    const auto whole =
        compare_segments(ranker, sample.data, sample.labels, {"half", halves}, {.queries = queries, .budget = 0});
    CHECK_THAT(whole["0"].metric.value + whole["1"].metric.value,
               WithinAbs(2 * quality(ranker, sample.data, sample.labels, {.queries = queries})["ndcg"], 1e-12));
    CHECK(std::isnan(whole["0"].outcome.value));
    const auto divided = compare_segments(ranker, sample.data, sample.labels, 2, {.queries = queries, .budget = 0});
    CHECK(divided.metric.empty());
    CHECK_THAT(divided.omissions.front(), says("NDCG is left out"));
  }
  SECTION("Of many classes, the largest output decides") {
    const LinearModel model({.coefficients = Matrix{{0, 0, -9}, {1, 0, 0}, {0, 0, 9}},
                             .intercepts = {4, 0, -13},
                             .link = {LinkKind::softmax}});
    const auto result = compare_segments(model, sample.data, sample.data.col(2), 2, {.output = 2});
    CHECK(result["2"].true_positive_rate.value == 1);
    CHECK(result["1"].decision_rate.value == 0);
    CHECK(std::isnan(result["2"].metric.value));  // Its rows are all of one class.
    CHECK_THAT(result["2"].contributions[2].value, WithinAbs(1, 0.02));
    CHECK_THAT(result["2"].unexplained, WithinAbs(0, 1e-9));
  }
  SECTION("Log-odds are compared with outcomes as probabilities") {
    const auto odds = described([](Row x) { return std::log(chance(x) / (1 - chance(x))); },
                                {.task = Task::binary, .unit = OutputUnit::log_odds});
    CHECK_THAT(compare_segments(odds, sample.data, sample.labels, 2, quick)["2"].bias.value,
               WithinAbs(0.5770740046774373 - 0.6428571428571429, 1e-12));
  }
  SECTION("The expected AUC is that of outcomes that follow the probabilities") {
    // Of four rows of 0.2 and 0.8, half have the class. A pair is in order by 0.8 * 0.8, and tied by 2 * 0.8 * 0.2.
    const Matrix data{{0.2, 0}, {0.8, 0}, {0.2, 0}, {0.8, 0}};
    const auto result = compare_segments([](Row x) { return x[0]; }, data, {0, 1, 1, 0}, 1, quick);
    CHECK_THAT(result.overall.expected_metric, WithinAbs(0.8, 1e-12));
  }
}

TEST_CASE("compare_segments refuses what does not fit", "[validation]") {
  const Sample sample;
  const Matrix& data = sample.data;
  CHECK_THROWS_WITH(compare_segments(chance, data, "sex"), says("'sex' is neither a feature nor a one-hot group"));
  CHECK_THROWS_WITH(compare_segments(chance, data, 3), says("feature 3 is out of range"));
  CHECK_THROWS_WITH(compare_segments(chance, data, Grouping("branch", {"a", "b"})), says("has 2 values for 300 rows"));
  CHECK_THROWS_WITH(compare_segments(chance, data, Grouping("branch", {sample.weights, {"a", "b"}})),
                    says("no position among its 2 words"));
  CHECK_THROWS_WITH(compare_segments(chance, data, 2, {.reference = "7"}), says("the groups are '0', '1', '2'"));
  CHECK_THROWS_WITH(compare_segments(chance, data, 2, {.max_groups = 1}), says("max_groups is 1"));
  CHECK_THROWS_WITH(compare_segments(chance, data, 2, {.queries = sample.weights}), says("`queries` does not apply"));
  const std::atomic<bool> cancel = true;
  CHECK_THROWS_AS(compare_segments(chance, data, 2, {.execution = {.cancel = &cancel}}), Cancelled);
}

}  // namespace segment_tests
