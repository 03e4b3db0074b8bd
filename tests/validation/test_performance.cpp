// The figures of `performance`, against those of make_performance.py or by hand. The table holds the answers
// themselves.
#include <limpid/validation/performance.hpp>

#include "support/files.hpp"

namespace performed {
namespace {

using limpid::OutputPerformance;
using limpid::Performance;
using limpid::Task;
using Numbers = List<double>;

Matrix echo(const Matrix& rows) { return rows; }

Performance measure(const limpid::ModelDescription& facts, const Matrix& answers, const limpid::Labels& labels,
                    const limpid::PerformanceOptions& options = {}) {
  return limpid::performance(limpid::described(&echo, facts), answers, labels, options);
}

/// One of the script's cases.
struct Stored {
  explicit Stored(const char* case_name) : name(case_name) {}

  [[nodiscard]] Matrix matrix(const char* key) const { return to_matrix(all[name][key]); }
  [[nodiscard]] Numbers operator[](const char* key) const {
    Numbers numbers;
    flatten(all[name][key], numbers);
    return numbers;
  }

  const char* name;
  nlohmann::json all = read_json(source_file("tests/validation/performance.json"));
  limpid::Values weights = to_matrix(all["weights"]);
};

TEST_CASE("the figures of two classes are scikit-learn's, with ties and weights", "[validation]") {
  const Stored stored("two");
  const Performance result = measure({}, stored.matrix("p"), stored["y"], {.cutoff = 0.3, .weights = stored.weights});
  const OutputPerformance::Separation curve = result.shown().separation.value();
  const OutputPerformance::Decisions rates = result.shown().decisions.value();
  CHECK(
      gap(Numbers{result.score.value, curve.ks, curve.average_precision, curve.average_precision_of_others,
                  rates.precision.value, rates.recall.value, rates.specificity.value, rates.precision_of_others.value},
          stored["figures"]) < 1e-12);
  CHECK_THAT(curve.gini, WithinAbs(2 * stored["figures"][0] - 1, 1e-12));
  CHECK_THAT(result.skill.value, WithinAbs(curve.gini, 1e-12));
  CHECK(gap(result.confusion, stored.matrix("confusion")) == 0);
  Numbers points;
  for (Index i = 1; i < curve.roc.size(); ++i) {
    points.insert(points.end(),
                  {curve.roc[i].false_positive_rate, curve.roc[i].true_positive_rate, curve.roc[i].threshold});
  }
  CHECK(gap(points, stored["roc"]) < 1e-12);
  Numbers constant;
  for (const auto& metric : result.constant.metrics) constant.push_back(metric.second);
  CHECK(gap(constant, stored["constant"]) < 1e-12);

  // Each end of Wilson's interval lies z of its own standard errors from the value. Student's t adds a little to z.
  const Performance plain = measure({}, stored.matrix("p"), stored["y"], {.cutoff = 0.3});
  const auto [auc, lower, upper] = plain.score;
  for (const double end : {lower, upper}) {
    const double z = std::abs(auc - end) / (stored["auc_error"][0] * std::sqrt(end * (1 - end) / (auc * (1 - auc))));
    CHECK(z > 1.96);
    CHECK(z < 2.1);
  }
  const limpid::Interval recall = plain.shown().decisions.value().recall;
  CHECK(gap(Numbers{recall.lower, recall.upper}, stored["recall_ends"]) < 1e-12);
}

TEST_CASE("the figures of three classes are scikit-learn's", "[validation]") {
  const Stored stored("three");
  const Performance result = measure({}, stored.matrix("p"), stored["y"], {.weights = stored.weights});
  Numbers aucs;
  Numbers precisions;
  for (const OutputPerformance& own : result.outputs) {
    aucs.push_back(own.separation.value().auc.value);
    precisions.push_back(own.decisions.value().precision.value);
  }
  CHECK(gap(aucs, stored["aucs"]) < 1e-12);
  CHECK(gap(precisions, stored["precisions"]) < 1e-12);
  CHECK(gap(result.confusion, stored.matrix("confusion")) == 0);
  CHECK_THAT(result.score.value, WithinAbs(stored.matrix("aucs").mean(), 1e-12));
  CHECK_THAT(result.constant["brier"], WithinAbs(stored["constant_brier"][0], 1e-12));

  Numbers bands;
  for (const OutputPerformance::Band& band : measure({}, stored.matrix("p"), stored["y"]).shown(2).bands) {
    bands.insert(bands.end(), {band.observed.value, band.predicted});
  }
  CHECK(gap(bands, stored["calibration"]) < 1e-12);
}

TEST_CASE("the residuals of a regression are NumPy's", "[validation]") {
  const Stored stored("amounts");
  const Performance result = measure({}, stored.matrix("p"), stored["y"], {.weights = stored.weights});
  const OutputPerformance::Residuals residuals = result.shown().residuals.value();
  CHECK(gap(Numbers{residuals.rmse, residuals.mae, residuals.r2, result.shown().mean_residual.value,
                    result.constant["mse"], result.constant["mae"]},
            stored["figures"]) < 1e-12);
  CHECK_THAT(result.skill.value, WithinAbs(residuals.r2, 1e-12));
  CHECK(gap(residuals.quantiles, stored["quantiles"]) == 0);

  const OutputPerformance plain = measure({}, stored.matrix("p"), stored["y"]).shown();
  const OutputPerformance::Band& top = plain.bands.back();
  CHECK(gap(Numbers{top.predicted, top.observed.value, top.residuals.lower, top.residuals.upper}, stored["top_band"]) <
        1e-12);
  CHECK(gap(plain.residuals.value().histogram.shares, stored["histogram"]) < 1e-12);
  CHECK(gap(Numbers{plain.mean_residual.lower, plain.mean_residual.upper}, stored["bias_ends"]) < 1e-8);

  const Performance two = measure({.task = Task::regression}, Matrix{{1, 0}, {2, 0}}, Matrix{{1, 3}, {2, 4}});
  CHECK(two.shown(0).residuals.value().mae == 0);
  CHECK(two.shown(1).residuals.value().mae == 3.5);
  CHECK_THROWS_WITH(measure({}, stored.matrix("p"), stored["y"], {.cutoff = 3}), says("cutoff"));
}

TEST_CASE("bands of survival are Kaplan and Meier's, and a ranker's go by the place in the query", "[validation]") {
  const Stored stored("lives");
  const OutputPerformance lives = measure({.task = Task::survival, .unit = limpid::OutputUnit::score},
                                          stored.matrix("p"), stored["y"], {.weights = stored.weights})
                                      .shown();
  REQUIRE(lives.bands.size() == 2);
  CHECK(gap(Numbers{lives.horizon, lives.bands[0].observed.value, lives.bands[1].observed.value}, stored["figures"]) <
        1e-12);

  const Performance ranks =
      measure({.task = Task::ranking}, Matrix{{1}, {2}, {8}, {9}}, {0, 1, 0, 3}, {.queries = {5, 5, 6, 6}});
  REQUIRE(ranks.shown().bands.size() == 2);
  CHECK(ranks.shown().bands[1].observed.value == 2);
  CHECK_THAT(ranks.constant["ndcg"], WithinAbs((1 + 1 / std::log2(3)) / 2, 1e-15));
}

TEST_CASE("lift seeks the rarer side, and the confusion matrix keeps the order of the classes", "[validation]") {
  const Matrix good{{0.2}, {0.2}, {0.7}, {0.7}, {0.7}, {0.9}, {0.9}, {0.9}};
  const limpid::Labels labels{0, 1, 0, 1, 1, 1, 1, 1};
  const OutputPerformance own = measure({}, good, labels).shown();
  const OutputPerformance::Lift lift = own.lift.value();
  CHECK(lift.seeks_others);
  CHECK(gap(lift.taken, Numbers{0.25, 0.625, 1}) < 1e-15);
  CHECK(gap(lift.found, Numbers{0.5, 1, 1}) < 1e-15);
  CHECK(gap(lift.lifts, Numbers{2, 4.0 / 3, 0}) < 1e-15);
  CHECK(own.separation.value().others.shares == Numbers{0.5, 0, 0, 0.5, 0});

  Matrix both(good.rows(), 2);
  both << 1 - good.array(), good;
  const Performance first = measure({}, both, labels, {.cutoff = 0.25, .output = 0});
  CHECK_FALSE(first.shown().lift.value().seeks_others);
  CHECK(first.confusion == Matrix{{2, 0}, {3, 3}});
  CHECK_THROWS_WITH(first.shown(1), says("no figures for output 1"));

  const Performance answers = measure({.task = Task::classification}, Matrix{{1}, {2}, {4}}, {1, 2, 3});
  CHECK(answers.classes == List<std::string>{"1", "2", "3", "4"});
  CHECK(answers.confusion(2, 3) == 1);
  CHECK_FALSE(measure({.task = Task::binary}, Matrix{{0.2}, {0.7}}, {0, 0}).shown().separation);
  CHECK_THROWS_WITH(measure({}, good, {}), says("no labels"));
}

TEST_CASE("a long ROC curve is thinned, and the interval of R2 covers the truth", "[validation]") {
  constexpr Index draws = 200;
  Index covered = 0;
  for (Index seed = 0; seed < draws; ++seed) {
    const Matrix x = normal_rows(200, 2, static_cast<std::uint64_t>(seed));
    covered += measure({}, x.col(0), x.col(0) + x.col(1)).skill.excludes(0.5) ? 0 : 1;
  }
  CHECK(covered >= 182);  // This is 2.6 standard errors from 95%,
  CHECK(covered <= 198);  // and so is this.

  const Matrix x = normal_rows(5000, 2);
  const Performance result = measure({}, x.col(0), (x.rowwise().sum().array() > 0).cast<double>());
  const auto roc = result.shown().separation.value().roc;
  CHECK(roc.size() <= 203);
  CHECK(roc.size() > 180);
  CHECK(roc.back().true_positive_rate == 1);
  CHECK_THAT(result.score.value, WithinAbs(result.quality["auc"], 1e-12));
}

}  // namespace
}  // namespace performed
