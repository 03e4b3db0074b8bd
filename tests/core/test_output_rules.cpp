#include <limpid/core/output_rules.hpp>

#include "support/numbers.hpp"

using limpid::OutputRules;
using limpid::OutputUnit;
using limpid::Task;

TEST_CASE("The default cutoff follows from the task and the unit", "[core]") {
  CHECK(OutputRules({.task = Task::binary, .unit = OutputUnit::probability}, 1).cutoff() == 0.5);
  CHECK(OutputRules({.task = Task::binary, .unit = OutputUnit::log_odds}, 1).cutoff() == 0);
  CHECK(OutputRules({.task = Task::anomaly, .unit = OutputUnit::score, .cutoff = 0.6}, 1).cutoff() == 0.6);
  CHECK_THROWS_WITH(OutputRules({.task = Task::binary, .unit = OutputUnit::score}, 1).cutoff(), says("`cutoff`"));

  const Matrix rates{{0.1}, {0.9}};
  for (const Task task : {Task::regression, Task::ranking, Task::survival, Task::anomaly}) {
    const OutputRules rules({.task = task}, rates);
    CHECK_FALSE(rules.classifies());
    CHECK_THROWS_WITH(rules.cutoff(), says("`cutoff`"));
    CHECK(rules.cutoff(50) == 50);
  }
}

TEST_CASE("A cutoff on a probability lies from 0 to 1", "[core]") {
  CHECK_THROWS_WITH(OutputRules({.unit = OutputUnit::probability}, 1).cutoff(50), says("from 0 to 1"));
  CHECK_THROWS_WITH(OutputRules({.classes = {"bad", "good"}}, Matrix{{0.2}}).cutoff(-1), says("from 0 to 1"));
  CHECK(OutputRules({}, Matrix{{0.2}}).cutoff(50) == 50);
}

TEST_CASE("A model that says nothing is a classifier only if its outputs look like probabilities", "[core]") {
  CHECK(OutputRules({}, Matrix{{0.0}, {1.0}}).cutoff() == 0.5);
  CHECK_FALSE(OutputRules({}, Matrix{{0.2}, {1.01}}).default_cutoff());
  CHECK(OutputRules({}, Matrix{{0.2, 0.3, 0.5}, {1, 0, 0}}).are_rivals());
  CHECK_FALSE(OutputRules({}, Matrix{{0.2, 0.8}, {0.9, 0.9}}).are_rivals());
  CHECK_FALSE(OutputRules({}, Matrix{{-1, 2}}).are_rivals());
}

TEST_CASE("The output to explain is the case's class, and must be named where there are no rivals", "[core]") {
  const OutputRules three({.classes = {"a", "b", "c"}}, 3);
  CHECK(three.output({}, std::array{0.2, 0.1, 0.7}) == 2);
  CHECK_THROWS_WITH(three.output(), says("`output`"));
  CHECK(OutputRules({.task = Task::classification}, 2).output() == 1);
  CHECK_THROWS_WITH(OutputRules({.task = Task::multilabel}, 2).output({}, std::array{0.1, 0.9}), says("`output`"));
}

TEST_CASE("A class is found by its own label", "[core]") {
  const OutputRules numbers({.classes = {"3", "1", "2.0"}}, 3);
  CHECK(numbers.find_class("3") == 0);
  CHECK(numbers.find_class("2") == 2);
  CHECK(numbers.find_class(1) == 1);
  CHECK_THROWS_WITH(numbers.find_class("0"), says("the classes are '3', '1' and '2.0'"));
  const OutputRules words({.classes = {"Bad", "Good"}}, 1);
  CHECK(words.find_class("good") == 1);
  CHECK(words.find_class("0") == 0);
  CHECK_THROWS_WITH(words.find_class("2"), says("no class '2'"));
  const OutputRules unlabelled({.task = Task::multiclass}, 3);
  CHECK(unlabelled.find_class(1) == 1);
  CHECK_THROWS_WITH(unlabelled.find_class("1"), says("no labels"));
}

TEST_CASE("The adverse class must be named unless the labels settle it", "[core]") {
  using limpid::Direction;
  CHECK(OutputRules({}, 1).adverse().direction == Direction::rising);
  CHECK(OutputRules({.classes = {"False", "True"}}, 1).adverse().direction == Direction::rising);
  CHECK(OutputRules({.classes = {"1", "0"}}, 1).adverse().direction == Direction::falling);
  CHECK(OutputRules({.classes = {"0", "1"}}, 2).adverse().output == 1);

  const OutputRules words({.classes = {"bad", "good"}}, 1);
  CHECK_THROWS_WITH(words.adverse(), says("`adverse_class`"));
  CHECK(words.adverse("bad").direction == Direction::falling);
  CHECK_THROWS_WITH(words.adverse("bad", {}, Direction::rising), says("contradicts"));
  CHECK(OutputRules({.classes = {"bad", "good"}}, 2).adverse("bad").output == 0);
  CHECK_THROWS_WITH(OutputRules({.classes = {"1", "2"}}, 1).adverse(), says("`adverse_class`"));
}
