// Which decision counterfactuals turn and anchors keep, for each meaning of a model's outputs.
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>

#include "support/numbers.hpp"

using limpid::anchor;
using limpid::counterfactual;
using limpid::CounterfactualSearch;
using limpid::CounterfactualStatus;
using limpid::described;
using limpid::OutputUnit;
using limpid::Range;
using limpid::Task;

namespace {

/// Two independent columns, uniform on [0, 1).
Matrix unit_square(Index rows = 500) {
  limpid::Random random(1, "unit square");
  return Matrix::NullaryExpr(rows, 2, [&] { return random.uniform(); });
}

double first_column(Row x) { return x[0]; }

}  // namespace

TEST_CASE("A model that does not classify has no default cutoff", "[local]") {
  const Matrix background = unit_square();
  const auto rate = described(first_column, {.task = GENERATE(Task::regression, Task::ranking, Task::survival)});
  CHECK_THROWS_WITH(counterfactual(rate, background.row(0), background), says("`cutoff`"));
  CHECK_THROWS_WITH(anchor(rate, background.row(0), background), says("`cutoff`"));
  CHECK(counterfactual(rate, background.row(0), background, {.cutoff = 0.5}).is_valid);
}

TEST_CASE("A model that says nothing has the cutoff 0.5 only if the whole background lies in [0, 1]", "[local]") {
  Matrix background = unit_square();
  const Vector row{{0.1, 0.1}};
  const auto unasked = counterfactual(first_column, row, background);
  const auto asked = counterfactual(first_column, row, background, {.cutoff = 0.5});
  CHECK(unasked.sentence() == asked.sentence());
  CHECK(unasked.about.model_rows == asked.about.model_rows + background.rows());
  background(317, 0) = 1.5;
  CHECK_THROWS_WITH(counterfactual(first_column, row, background), says("`cutoff`"));
  CHECK_THROWS_WITH(anchor(first_column, row, background), says("`cutoff`"));
}

TEST_CASE("Log-odds part at 0, and a probability takes no cutoff of 50", "[local]") {
  const Matrix background = unit_square();
  const auto odds = described([](Row x) { return 4 * x[0] - 1; }, {.unit = OutputUnit::log_odds});
  const Vector row{{0.3, 0.5}};
  CHECK(anchor(odds, row, background).predicted_class == 1);
  CHECK_THAT(counterfactual(odds, row, background).point[0], WithinAbs(0.25, 0.002));

  const auto chance = described(first_column, {.unit = OutputUnit::probability});
  CHECK_THROWS_WITH(counterfactual(chance, row, background, {.cutoff = 50}), says("from 0 to 1"));
  CHECK_THROWS_WITH(counterfactual(chance, row, background, {.range = Range{40, 60}}), says("from 0 to 1"));
  CHECK_THROWS_WITH(anchor(chance, row, background, {.cutoff = 50}), says("from 0 to 1"));
}

TEST_CASE("The labels of a multilabel model are no rivals", "[local]") {
  const Matrix background = unit_square();
  const auto both = [](Row x) { return std::array{x[0], x[1]}; };
  const auto tags = described(both, {.task = Task::multilabel, .classes = {"spam", "urgent"}});
  const Vector row{{0.9, 0.2}};
  CHECK_THROWS_WITH(counterfactual(both, row, background), says("`output`"));
  CHECK_THROWS_WITH(counterfactual(tags, row, background), says("`output`"));
  CHECK_THROWS_WITH(anchor(tags, row, background), says("`output`"));
  CHECK(anchor(tags, row, background, {.output = 1}).class_label == "not urgent");

  const auto answer = counterfactual(tags, row, background, {.target_class = "urgent"});
  CHECK(answer.point[0] == 0.9);
  CHECK_THAT(answer.point[1], WithinAbs(0.5, 0.005));
  CHECK(answer.class_label == "urgent");
  CHECK_THROWS_WITH(counterfactual(tags, row, background, {.target_class = "urgent", .output = 0}), says("'spam'"));
}

TEST_CASE("A target is given by its label, and results name their classes", "[local]") {
  const Matrix background = unit_square();
  const Vector row{{0.2, 0.1}};
  const auto credit = described(first_column, {.classes = {"bad", "good"}});
  const auto turned = counterfactual(credit, row, background, {.target_class = "good"});
  CHECK_THAT(turned.sentence(), says("The class changes from bad to good."));
  CHECK(turned.target_class == 1);
  CHECK(counterfactual(credit, row, background, {.target_class = "bad"}).status == CounterfactualStatus::already_met);
  CHECK(anchor(credit, row, background).class_label == "bad");

  const auto grades = described([](Row x) { return std::array{0.5, x[0], x[1]}; }, {.classes = {"1", "2", "3"}});
  CHECK(counterfactual(grades, row, background, {.target_class = "2"}).changes[0].feature == 0);
  CHECK(counterfactual(grades, row, background, {.target_class = "3"}).changes[0].feature == 1);
  CHECK_THROWS_WITH(counterfactual(grades, row, background, {.target_class = "0"}), says("no class '0'"));
}

TEST_CASE("A stated cutoff parts two rival outputs", "[local]") {
  const auto two =
      described([](Row x) { return std::array{1 - x[0], x[0]}; }, {.classes = {"no", "yes"}, .cutoff = 0.2});
  const Vector row{{0.3, 0.5}};
  CHECK(anchor(two, row, unit_square()).class_label == "yes");
  CHECK_THAT(counterfactual(two, row, unit_square()).point[0], WithinAbs(0.2, 0.002));
}

TEST_CASE("The greedy walk reads labels as the model's own", "[local]") {
  const Matrix background = unit_square();
  const Vector labels = (background.col(0).array() > 0.5).cast<double>() + 1;
  const limpid::CounterfactualOptions options{.search = CounterfactualSearch::greedy, .labels = labels};
  const Vector row{{0.2, 0.5}};
  CHECK(counterfactual(described(first_column, {.classes = {"1", "2"}}), row, background, options).point[0] > 0.5);
  CHECK(counterfactual(first_column, row, background, options).point[0] > 0.5);
  CHECK_THROWS_WITH(counterfactual(described(first_column, {.classes = {"2", "3"}}), row, background, options),
                    says("'1'"));
}

TEST_CASE("An anchor keeps a regression within a band", "[local]") {
  const Matrix background = unit_square(2000);
  const auto price = described([](Row x) { return 1000 * x[0]; }, {.task = Task::regression});
  const limpid::Anchor rule = anchor(price, Vector{{0.45, 0.5}}, background, {.range = Range{300, 600}});
  REQUIRE(rule.status == limpid::AnchorStatus::found);
  REQUIRE(rule.conditions.size() == 1);
  const limpid::Condition& band = rule.conditions[0];
  CHECK((std::min(band.upper, 0.6) - std::max(band.lower, 0.3)) / (band.upper - band.lower) >= 0.95);
  CHECK(rule.coverage > 0.15);  // The band itself holds 0.3.
  CHECK_THROWS_WITH(anchor(price, Vector{{0.9, 0.5}}, background, {.range = Range{300, 600}}), says("outside"));
  CHECK_THROWS_WITH(anchor(price, Vector{{0.4, 0.5}}, background, {.cutoff = 1, .range = Range{300, 600}}),
                    says("`cutoff`"));
}

TEST_CASE("An answer clears the cutoff by the model's rounding", "[local]") {
  // Floats near a million are 1/16 apart, so rounding moves an output by 1/32 at most.
  const auto exact = [](Row x) { return 1e6 + x[0]; };
  const auto model = described(exact, {.rounding = 1.0 / 32});
  for (const double start : {0.1, 0.9}) {
    const auto answer = counterfactual(model, Vector{{start, 0}}, unit_square(), {.cutoff = 1e6 + 0.5});
    REQUIRE(answer.is_valid);
    const double deployed = static_cast<float>(answer.after[0]);
    CHECK(deployed - 1e6 == (start < 0.5 ? 0.5625 : 0.4375));
  }
  CHECK(counterfactual(model, Vector{{0.49, 0}}, unit_square(), {.cutoff = 1e6 + 0.5}).is_borderline);
  CHECK_FALSE(counterfactual(model, Vector{{0.4, 0}}, unit_square(), {.cutoff = 1e6 + 0.5}).is_borderline);

  const auto rough = described(first_column, {.relative_rounding = 0.2});
  CHECK_THAT(counterfactual(rough, Vector{{0.1, 0}}, unit_square(), {.cutoff = 0.4}).point[0], WithinAbs(0.5, 0.002));
  const auto chance = described([](Row x) { return x[0] > 0.5; }, {.unit = OutputUnit::probability, .rounding = 1e-6});
  CHECK(counterfactual(chance, Vector{{0.9, 0}}, unit_square(), {.range = Range{0, 0.1}}).is_valid);
}

TEST_CASE("The answer for a case in float holds once it is stored in float", "[local]") {
  // Floats near a billion are 64 apart.
  const Matrix background = (1e9 + 1000 * unit_square().array()).floor();
  const auto late = [](Row x) { return x[0] > 1e9 + 520; };
  const auto answer = counterfactual(late, std::array{1e9F, 1e9F}, background);
  REQUIRE(answer.is_valid);
  CHECK(static_cast<double>(static_cast<float>(answer.point[0])) == 1e9 + 576);
}

TEST_CASE("Plausibility is the distance to the nearest row other than the case", "[local]") {
  const Matrix background{{0.45}, {0.0}, {0.1}, {0.9}, {1.0}};  // The median absolute deviation is 0.45.
  const auto answer = counterfactual(first_column, background.row(0), background);
  CHECK_THAT(answer.plausibility, WithinAbs((0.9 - answer.point[0]) / 0.45, 0.005));
}

TEST_CASE("One row is no background", "[local]") {
  const Matrix row{{0.3, 0.4}};
  CHECK_THROWS_WITH(counterfactual(first_column, row, row), says("`background`"));
  CHECK_THROWS_WITH(anchor(first_column, row, row), says("`background`"));
}

TEST_CASE("Where its bounds alone bring the case to the target, no search changes more", "[local]") {
  const auto search = GENERATE(CounterfactualSearch::automatic, CounterfactualSearch::wachter,
                               CounterfactualSearch::greedy, CounterfactualSearch::nearest_unlike);
  CAPTURE(static_cast<int>(search));
  const auto answer = counterfactual(first_column, Vector{{0.1, 0.1}}, unit_square(),
                                     {.constraints = {{.feature = 0, .lower = 0.6}}, .search = search});
  CHECK(answer.sparsity == 1);
  CHECK(answer.point[0] == 0.6);
}

TEST_CASE("Wachter's search falls back on the nearest answer that it has seen", "[local]") {
  // The flag overshoots the aim so far that the search never takes it, and follows the slope to a dead end instead.
  Matrix background = unit_square();
  background.col(1) = background.col(1).array().round();
  const auto model = [](Row x) { return x[0] + 1e6 * x[1]; };
  const auto answer =
      counterfactual(model, Vector{{0.1, 0}}, background, {.cutoff = 2, .search = CounterfactualSearch::wachter});
  CHECK(answer.point[0] == 0.1);
  CHECK(answer.point[1] == 1);
}
