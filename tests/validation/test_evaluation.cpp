// What the methods of validation/ take a model's answers and labels for. The table holds the answers themselves.
#include <limpid/detail/evaluation/evaluation.hpp>
#include <limpid/global/importance.hpp>
#include <limpid/models/margin.hpp>

#include "support/numbers.hpp"

namespace evaluated {
namespace {

using limpid::OutputUnit;
using limpid::Task;
using limpid::detail::evaluation::Question;
using Evaluation = limpid::detail::evaluation::Evaluation<>;
using Numbers = List<double>;
using Flags = List<char>;

Matrix echo(const Matrix& rows) { return rows; }

Evaluation evaluate(const limpid::ModelDescription& facts, const Matrix& answers, const limpid::Labels& labels,
                    const Question& question = {}) {
  return {"test", limpid::described(&echo, facts), limpid::DataView(Matrix(answers)), labels, question};
}

/// Returns a model of one split, whose margins are -1 and 1.
limpid::TreeEnsemble stump(const limpid::Link& link, Index outputs = 1) {
  const limpid::Tree tree{.nodes = {{.feature = 0, .left = 1, .right = 2}, {}, {}}, .values = {0, -1, 1}};
  return limpid::TreeEnsemble({.features = 1, .trees = {tree}, .base = Numbers(outputs, 0.0), .link = link});
}

const Matrix chances{{0.1}, {0.4}, {0.6}, {0.9}};
const Matrix two{{0.9, 0.1}, {0.6, 0.4}, {0.4, 0.6}, {0.1, 0.9}};
const Matrix three{{0.5, 0.3, 0.2}, {0.1, 0.5, 0.4}, {0.1, 0.2, 0.7}, {0.3, 0.4, 0.3}};

TEST_CASE("an evaluation settles a bare model by its labels, and drops rows of weight 0", "[validation]") {
  const Evaluation words = evaluate({}, chances, {"no", "yes", "other", "yes"}, {.weights = {1, 2, 0, 1}});
  CHECK(words.model.description().classes == List<std::string>{"no", "yes"});
  CHECK(words.numbers == List<Index>{0, 1, 3});
  CHECK(words.of_output(0).outcomes == Numbers{0, 1, 1});
  CHECK(words.of_output(0).decisions == Flags{0, 0, 1});
  CHECK(words.quality.value()["accuracy"] == 0.5);

  const Evaluation amounts = evaluate({}, chances, {0.5, 0.4, 0.6, 0.9});
  CHECK(amounts.rules.meaning().task == Task::unknown);
  CHECK_FALSE(amounts.cutoff);
  CHECK(amounts.of_output(0).expected == Numbers{0.1, 0.4, 0.6, 0.9});

  const Evaluation scores = evaluate({}, 10 * two, {"a", "b", "a", "b"});
  CHECK(scores.output == 1);
  CHECK(scores.is_decided_by_largest());
  CHECK(scores.of_output(1).expected.empty());
  CHECK(evaluate({}, chances, {}).cutoff == 0.5);
}

TEST_CASE("an evaluation's cutoff only decides where the labels are no classes", "[validation]") {
  const Evaluation amounts = evaluate({.task = Task::regression}, chances, {0, 0, 1, 1}, {.cutoff = 0.2});
  CHECK(amounts.of_output(0).decisions == Flags{0, 1, 1, 1});
  CHECK_FALSE(amounts.quality.value().cutoff);
  CHECK_THAT(amounts.quality.value()["mae"], WithinAbs(0.25, 1e-15));

  const Evaluation soft = evaluate({.task = Task::binary}, two, {0, 0.5, 1, 1});
  CHECK(soft.scored_output() == 1);
  CHECK(soft.of_output(1).outcomes == Numbers{0, 0.5, 1, 1});
  CHECK_FALSE(soft.has_labels_for(0));
  CHECK_THAT(soft.quality_of({0, 3})["mae"], WithinAbs(0.1, 1e-15));
}

TEST_CASE("an evaluation's cutoff sets one rival against the rest", "[validation]") {
  const Evaluation first = evaluate({}, two, {0, 1, 1, 1}, {.output = 0, .cutoff = 0.8});
  CHECK(first.quality.value()["accuracy"] == 1);
  CHECK(first.of_output(0).outcomes == Numbers{1, 0, 0, 0});
  CHECK(first.of_output(0).decisions == Flags{1, 0, 0, 0});
  CHECK(first.of_output(1).decisions == Flags{0, 1, 1, 1});

  const Evaluation together = evaluate({}, three, {1, 2, 3, 1}, {.output = 2});
  CHECK_FALSE(together.scored_output());
  CHECK(together.quality.value()["accuracy"] == 0.75);
  const Evaluation apart = evaluate({}, three, {1, 2, 3, 1}, {.output = 2, .cutoff = 0.25});
  CHECK(apart.quality.value()["accuracy"] == 0.5);
  CHECK(apart.of_output(2).decisions == Flags{0, 1, 1, 1});
  CHECK(apart.of_output(1).decisions == Flags{0, 1, 0, 1});
  CHECK(apart.of_output(0).outcomes == Numbers{1, 0, 0, 1});
  CHECK_THROWS_WITH(evaluate({}, three, {1, 2, 3, 1}, {.cutoff = 0.25}), says("say with `output`"));
}

TEST_CASE("several questions take a column of labels each, or one for the output", "[validation]") {
  const Matrix tags{{1, 0, 0}, {0, 1, 0}, {0, 0, 0}, {1, 0, 0}};
  const limpid::ModelDescription facts{.task = Task::multilabel};
  const Evaluation all = evaluate(facts, three, tags);
  CHECK(all.scored_output() == 0);
  CHECK(all.of_output(1).outcomes == Numbers{0, 1, 0, 0});
  CHECK(all.of_output(2).outcomes == Numbers{0, 0, 0, 0});
  CHECK(evaluate({}, 0.5 * three, tags).rules.meaning().task == Task::multilabel);
  CHECK(evaluate({.task = Task::regression}, three, three).of_output(2).outcomes == Numbers{0.2, 0.4, 0.7, 0.3});
  CHECK_FALSE(evaluate(facts, three, {0, 1, 0, 0}, {.output = 1}).has_labels_for(0));
  CHECK_THROWS_WITH(evaluate(facts, three, {0, 1, 0, 0}), says("choose it with the option `output`"));
  CHECK_THROWS_WITH(evaluate({}, three, tags), says("rival classes"));
  CHECK_THROWS_WITH(evaluate(facts, two, tags), says("3 columns, but the model has 2 outputs"));

  const limpid::ModelRef model = limpid::described(&echo, facts);
  CHECK(limpid::quality(model, three, tags, {.output = 1})["auc"] == 1);
  CHECK(limpid::permutation_importance(model, three, tags, {.output = 1}).baseline == 1);
  CHECK_THROWS_WITH(limpid::quality(model, three, tags), says("choose one with the option `output`"));
}

TEST_CASE("a subset of an evaluation is read as the whole was", "[validation]") {
  const Evaluation answers = evaluate({.task = Task::classification}, Matrix{{1}, {2}, {3}, {3}}, {1, 2, 3, 1});
  CHECK(answers.predicts_labels());
  CHECK_FALSE(answers.cutoff);
  CHECK(answers.quality_of({0, 3})["accuracy"] == 0.5);

  const Evaluation scores = evaluate({}, Matrix{{0.2}, {0.7}, {5}, {-3}}, {1, 2, 2, 1});
  CHECK(scores.quality_of({0, 1}).metrics.size() == 1);
  CHECK(scores.quality_of({1, 2}).metrics.empty());

  const Evaluation ranks = evaluate({.task = Task::ranking}, chances, {1, 0, 0, 2}, {.queries = {7, 7, 8, 8}});
  CHECK_THAT(ranks.quality_of({0, 1})["ndcg"], WithinAbs(1 / std::log2(3), 1e-15));
  CHECK(ranks.quality_of({0, 2}).metrics.empty());

  const Evaluation lives = evaluate({.task = Task::survival, .unit = OutputUnit::score}, chances, {-9, -5, 3, 1});
  CHECK(lives.quality_of({1, 2})["concordance"] == 1);
  CHECK(lives.quality_of({0, 1}).metrics.empty());

  const Evaluation odd = evaluate({.task = Task::anomaly, .unit = OutputUnit::score}, chances, {-1, -1, 1, 1});
  CHECK(odd.of_output(0).outcomes == Numbers{0, 0, 1, 1});
  CHECK(odd.quality_of({2, 3}).metrics.empty());
}

TEST_CASE("margins go through their link, and get what is described later", "[validation]") {
  const Matrix data{{-1}, {1}, {1}};
  const limpid::ModelRef logits =
      limpid::described(stump({limpid::LinkKind::softmax}, 3).margin(), {.task = Task::multiclass});
  const Evaluation rivals("test", logits, data, {1, 0, 2}, {.output = 0, .cutoff = 0});
  CHECK_THAT(rivals.of_output(0).expected[1], WithinAbs(std::exp(1) / (std::exp(1) + 2), 1e-15));

  const Evaluation scaled("test", limpid::described(stump({limpid::LinkKind::sigmoid, 2})), data, {"a", "b", "a"}, {});
  CHECK(limpid::margin_of(scaled.model).description().meaning() ==
        limpid::OutputMeaning{Task::binary, {"a", "b"}, OutputUnit::score, 0});
  const limpid::ModelRef risk = limpid::described(stump({limpid::LinkKind::exp}), {.unit = OutputUnit::score});
  CHECK(limpid::margin_of(risk).description().unit == OutputUnit::score);
}

}  // namespace
}  // namespace evaluated
