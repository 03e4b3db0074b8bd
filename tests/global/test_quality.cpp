#include <limpid/global/importance.hpp>
#include <limpid/global/quality.hpp>

#include "support/black_box.hpp"
#include "support/files.hpp"
#include "support/random_trees.hpp"

using limpid::described;
using limpid::OutputUnit;
using limpid::quality;
using limpid::Task;

namespace {

/// These models answer with their rows, so that a test can write the predictions down.
Matrix echo(const Matrix& rows) { return rows; }

List<std::string> metric_names(const limpid::Quality& result) {
  List<std::string> names;
  for (const auto& metric : result.metrics) names.push_back(metric.first);
  return names;
}

/// Harrell's concordance of risks, by its definition.
double concordance_by_pairs(const List<double>& times, const Matrix& risks, const List<double>& weights) {
  double pairs = 0;
  double right = 0;
  for (Index i = 0; i < times.size(); ++i) {
    for (Index j = 0; j < times.size(); ++j) {
      if (times[i] <= 0 || !(times[i] < std::abs(times[j]) || times[j] == -times[i])) continue;
      pairs += weights[i] * weights[j];
      if (risks(i, 0) >= risks(j, 0)) right += weights[i] * weights[j] * (risks(i, 0) == risks(j, 0) ? 0.5 : 1);
    }
  }
  return right / pairs;
}

}  // namespace

TEST_CASE("Labels are the user's own, and the result names the classes", "[global]") {
  const Matrix p{{0.7, 0.2, 0.1}, {0.5, 0.3, 0.2}, {0.1, 0.4, 0.5}};
  const auto check = [&](const limpid::ModelDescription& facts, const limpid::Labels& labels,
                         const List<std::string>& classes) {
    const limpid::Quality result = quality(described(echo, facts), p, labels);
    CHECK_THAT(result["accuracy"], WithinAbs(2.0 / 3, 1e-15));
    CHECK_THAT(result["auc"], WithinAbs(2.5 / 3, 1e-15));
    CHECK_THAT(result["log_loss"], WithinAbs(-std::log(0.7 * 0.3 * 0.5) / 3, 1e-15));
    CHECK(result.about.meaning.classes == classes);
    CHECK(!result.cutoff);
    CHECK(limpid::permutation_importance(described(echo, facts), p, labels).baseline == result["auc"]);
  };
  check({}, {1, 2, 3}, {"1", "2", "3"});
  check({.task = Task::multiclass}, {-1, 0, 1}, {"-1", "0", "1"});
  check({}, std::vector<std::string>{"ant", "bee", "cat"}, {"ant", "bee", "cat"});
  check({}, limpid::Labels({2, 1, 0}, {"cat", "bee", "ant"}), {"ant", "bee", "cat"});
  check({.classes = {"3.0", "1.0", "2.0"}}, {3, 1, 2}, {"3.0", "1.0", "2.0"});
  check({.classes = {"low", "mid", "high"}}, {"low", "mid", "high"}, {"low", "mid", "high"});
  check({.classes = {"low", "mid", "high"}}, {0, 1, 2}, {"low", "mid", "high"});

  const Matrix single{{0.9}, {0.2}, {0.6}};
  CHECK(quality(echo, single, {1, -1, 1})["accuracy"] == 1);
  CHECK(quality(echo, single, {"good", "bad", "good"})["auc"] == 1);
  CHECK(quality(described(echo, {.classes = {"1", "0"}}), single, {0, 1, 0})["auc"] == 1);
  CHECK(quality(echo, Matrix{{0.1, 0.9}, {0.8, 0.2}}, {1, 0}, {.output = 0})["auc"] == 1);
  CHECK(quality(echo, p, {1, 2, 3}, {.output = 1})["auc"] == 0.5);
}

TEST_CASE("Labels that fit in more than one way, or in none, are refused", "[global]") {
  const Matrix p{{0.7, 0.2, 0.1}, {0.5, 0.3, 0.2}, {0.1, 0.4, 0.5}};
  CHECK_THROWS_WITH(quality(echo, p, {1, 2, 2}), says("describe it with its `classes`"));
  CHECK_THROWS_WITH(quality(echo, p, {"ant", "bee", "bee"}), says("describe it with its `classes`"));
  CHECK_THROWS_WITH(quality(echo, p, {"1", "2", "10"}), says("sort differently"));
  CHECK_THROWS_WITH(quality(echo, p, {0, 1, 0}, {.output = 2}), says("may mark the class"));
  CHECK_THROWS_WITH(quality(described(echo, {.classes = {"1", "2", "3"}}), p, {0, 1, 2}), says("'0' is none of"));
  CHECK_THROWS_WITH(quality(described(echo, {.classes = {"a", "b", "c"}}), p, {1, 2, 3}), says("'3' is none of"));
  CHECK_THROWS_WITH(quality(echo, Matrix{{1}, {2}, {2}}, {1, 2, 3}), says("may be classes or amounts"));
  CHECK_THAT(quality(echo, p, {0, 2, 2})["accuracy"], WithinAbs(2.0 / 3, 1e-15));
  CHECK(metric_names(quality(echo, Matrix{{1.5}, {2}, {2}}, {1, 2, 3})) == List<std::string>{"mse", "mae", "r2"});

  const auto detector = described(echo, {.task = Task::anomaly, .unit = OutputUnit::score});
  CHECK(quality(detector, Matrix{{-0.7}, {-0.4}}, {-1, 1})["auc"] == 1);
  CHECK_THROWS_WITH(quality(detector, Matrix{{-0.7}, {-0.4}}, {1, 0}), says("which rows should score high"));
}

TEST_CASE("Metrics obey the unit and the cutoff", "[global]") {
  const Matrix p{{0.9}, {0.55}, {0.3}, {0.05}};
  const List<double> y{1, 1, 1, 0};
  const auto plain = quality(echo, p, y);
  CHECK(plain["accuracy"] == 0.75);
  CHECK(plain.cutoff == 0.5);
  CHECK(quality(echo, p, y, {.cutoff = 0.1})["accuracy"] == 1);
  CHECK(limpid::permutation_importance(echo, p, y, limpid::metrics::accuracy, {.cutoff = 0.1}).baseline == 1);
  CHECK_THROWS_WITH(quality(echo, p, y, {.cutoff = 50}), says("from 0 to 1"));
  CHECK_THROWS_WITH(limpid::permutation_importance(echo, p, y, {.cutoff = 0.1}), says("`cutoff` does not apply"));
  CHECK_THROWS_WITH(plain["mse"], says("those that suit are 'accuracy'"));

  const Matrix logits = (p.array() / (1 - p.array())).log();
  const auto on_logits = quality(described(echo, {.task = Task::binary, .unit = OutputUnit::log_odds}), logits, y);
  CHECK(on_logits.cutoff == 0);
  for (const auto& [name, value] : plain.metrics) CHECK_THAT(on_logits[name], WithinAbs(value, 1e-15));
  CHECK(metric_names(quality(echo, logits, y)) == List<std::string>{"auc"});

  const auto of_logs = described(echo, {.task = Task::regression, .unit = OutputUnit::log_target});
  CHECK_THAT(quality(of_logs, Matrix{{0}, {std::log(4)}}, {1, 2})["mse"], WithinAbs(2, 1e-14));
  CHECK(metric_names(quality(described(echo, {.task = Task::regression}), p, y))[0] == "mse");
}

TEST_CASE("A classifier's margins score as its probabilities do", "[global]") {
  const auto model =
      with_link(random_ensemble(1U, {.depth = 4, .trees = 5, .outputs = 3}), {limpid::LinkKind::softmax});
  const Matrix data = awkward_rows(200, 5, 1);
  const limpid::Values y = normal_rows(200, 1).array().abs().min(2).floor() + 1;
  const limpid::ModelDescription facts{.task = Task::multiclass};
  const auto of_margins = quality(described(model.margin(), facts), data, y);
  const auto of_probabilities = quality(described(model, facts), data, y);
  CHECK(of_probabilities.metrics.size() == 4);
  for (const auto& [name, value] : of_probabilities.metrics) CHECK_THAT(of_margins[name], WithinAbs(value, 1e-12));
}

TEST_CASE("Multilabel outputs are not rivals", "[global]") {
  const Matrix p{{0.9, 0.8}, {0.1, 0.3}, {0.95, 0.6}};
  for (const Task task : {Task::multilabel, Task::unknown}) {
    const auto model = described(echo, {.task = task});
    CHECK(quality(model, p, {1, 0, 1}, {.output = 1})["accuracy"] == 1);
    CHECK(quality(model, p, {1, 0, 1}, {.output = 0})["auc"] == 1);
    CHECK_THROWS_WITH(quality(model, p, {1, 0, 1}), says("`output`"));
  }
}

TEST_CASE("A metric refuses a task that it does not suit", "[global]") {
  using limpid::permutation_importance;
  const Matrix scores{{0.5}, {2}, {1}};
  const auto ranker = described(echo, {.task = Task::ranking, .unit = OutputUnit::score});
  const auto cox = described(echo, {.task = Task::survival, .unit = OutputUnit::score});
  const auto classifier = described(echo, {.classes = {"1", "2", "3"}});
  const Matrix p = Matrix::Identity(3, 3);
  CHECK_THROWS_WITH(permutation_importance(ranker, scores, {0, 2, 1}), says("`queries`"));
  CHECK_THROWS_WITH(permutation_importance(ranker, scores, {0, 2, 1}, limpid::metrics::mse), says("use ndcg"));
  CHECK_THROWS_WITH(permutation_importance(cox, scores, {3, 1, 2}, limpid::metrics::mse), says("use concordance"));
  CHECK_THROWS_WITH(permutation_importance(classifier, p, {1, 2, 3}, limpid::metrics::r2), says("metric of classes"));
  CHECK_THROWS_WITH(permutation_importance(classifier, p, {1, 2, 3}, limpid::metrics::r2, {.output = 0}),
                    says("no amounts"));
  CHECK_THROWS_WITH(quality(described(echo, {.task = Task::survival}), scores, {3, 1, 2}), says("a risk or a time"));
  CHECK_THROWS_WITH(quality(cox, scores, {-3, -1, -2}), says("no row is known"));
  CHECK_THROWS_WITH(quality(cox, scores, {3, 1, 2}, {.top = 3}), says("`top` does not apply"));
  CHECK(permutation_importance(cox, scores, {3, 1, 2}).baseline == 1);
}

TEST_CASE("Concordance counts the pairs of its definition, for risks and for times", "[global]") {
  const Matrix draws = normal_rows(300, 4);
  const Matrix risks = (4 * draws.col(0)).array().round();
  const limpid::Values times =
      (3 * (draws.col(1) - draws.col(0)).array() / 2).exp().min(9).round() * (draws.col(2).array() + 0.5).sign();
  const limpid::Values weights = (2 * draws.col(3)).array().abs().floor();
  const double expected = concordance_by_pairs(times, risks, weights);
  CHECK(expected > 0.6);
  const auto value = [&](OutputUnit unit, const Matrix& answers) {
    return quality(described(echo, {.task = Task::survival, .unit = unit}), answers, times,
                   {.weights = weights})["concordance"];
  };
  CHECK_THAT(value(OutputUnit::score, risks), WithinAbs(expected, 1e-12));
  CHECK_THAT(value(OutputUnit::log_target, -risks), WithinAbs(expected, 1e-12));
}

TEST_CASE("NDCG is a mean over queries, in which tied rows share their places", "[global]") {
  // Query 7 is ranked 1, 2, 0 by its labels. Query 3 has nothing relevant, and query 5 is a tie.
  const Matrix scores{{3}, {1}, {2}, {2}, {1}, {4}, {4}};
  const List<double> labels{1, 0, 2, 0, 0, 1, 0};
  const limpid::Values queries{7, 3, 7, 3, 7, 5, 5};
  const double second = 1 / std::log2(3);
  const double tie = (1 + second) / 2;
  const auto result = quality(echo, scores, labels, {.queries = queries});
  CHECK_THAT(result["ndcg"], WithinAbs(((1 + 3 * second) / (3 + second) + 1 + tie) / 3, 1e-15));
  CHECK_THAT(result["ndcg_linear"], WithinAbs(((1 + 2 * second) / (2 + second) + 1 + tie) / 3, 1e-15));
  CHECK_THAT(limpid::metrics::ndcg(labels, scores, {2, 0, 2, 0, 2, 1, 1}, {.queries = queries, .top = 1}),
             WithinAbs((2.0 / 3 + 0.5) / 3, 1e-15));
  CHECK(limpid::permutation_importance(echo, scores, labels, {.queries = queries}).baseline == result["ndcg"]);
}

TEST_CASE("Rows of weight 0 are never looked at", "[global]") {
  const Matrix p{{0.9}, {missing}, {0.2}, {0.6}};
  const auto weighted = quality(echo, p, {2, missing, 1, 1}, {.weights = {1, 0, 1, 2}});
  const auto repeated = quality(echo, Matrix{{0.9}, {0.2}, {0.6}, {0.6}}, {2, 1, 1, 1});
  for (const auto& [name, value] : repeated.metrics) CHECK_THAT(weighted[name], WithinAbs(value, 1e-15));
}

TEST_CASE("A classifier ranks the rows of the class that it scores, whatever its labels", "[global]") {
  const Matrix rows{{0.9}, {0.2}, {0.3}, {0.6}};
  const auto ndcg_of = [&](const List<std::string>& classes, const limpid::Labels& labels) {
    const auto model =
        limpid::described([](Row x) { return x[0]; }, {.task = limpid::Task::binary, .classes = classes});
    return limpid::quality(model, rows, labels, {.queries = {1, 1, 2, 2}})["ndcg"];
  };
  // The relevant row comes first in one query, and second in the other.
  const auto expected = Catch::Matchers::WithinAbs((1 + 1 / std::log2(3.0)) / 2, 1e-12);
  CHECK_THAT(ndcg_of({}, {1, 0, 1, 0}), expected);
  CHECK_THAT(ndcg_of({}, {1, -1, 1, -1}), expected);
  CHECK_THAT(ndcg_of({}, {"yes", "no", "yes", "no"}), expected);
  CHECK_THAT(ndcg_of({"skip", "click"}, {"click", "skip", "click", "skip"}), expected);
  CHECK_THAT(ndcg_of({"1", "0"}, {0, 1, 1, 0}), Catch::Matchers::WithinAbs(1, 1e-12));
  CHECK_THROWS_WITH(ndcg_of({"0", "1"}, {1, -1, 1, -1}), says("`classes`"));
}
