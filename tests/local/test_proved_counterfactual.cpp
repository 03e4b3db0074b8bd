// What a counterfactual claims about a tree model, against the enumeration of all its cells.
#include <limpid/local/counterfactual.hpp>

#include "support/small_counterfactuals.hpp"

namespace {

constexpr std::uint64_t questions = 4000;

using Tally = std::map<std::string, Index>;

/// Costs are sums of a few doubles, which the library and the enumeration add in different orders.
constexpr double cost_tolerance = 1e-9;

/// Returns nothing if the constraints contradict each other, and checks that they then do.
template <class AnyRow>
std::optional<limpid::Counterfactual> ask(const SmallQuestion& question, const AnyRow& row) {
  try {
    return limpid::counterfactual(question.model, row, question.background, question.options);
  } catch (const limpid::InvalidArgument& error) {
    REQUIRE_THAT(error.what(), says("leave it no value"));
    REQUIRE(question.least_cost() == limpid::infinity);
    return std::nullopt;
  }
}

/// Checks that the answer obeys every constraint, meets the target and costs what it says. Returns the most that
/// rounding its continuous values can have added to that.
double check_point(const SmallQuestion& question, const limpid::Counterfactual& answer) {
  const Vector after = question.predict(answer.point.transpose()).transpose();
  // Behind output steps each row has a rounding of its own, which is less than the model's.
  const bool has_one_rounding = question.small.parts.link.steps.empty();
  REQUIRE(question.meets_target(question.predict(question.row).transpose(), after, has_one_rounding));
  double cost = 0;
  double rounding = 0;
  Index changes = 0;
  for (const SmallVariable& variable : question.variables) {
    List<double> values;
    for (const Index j : variable.columns) values.push_back(answer.point[j]);
    const std::optional<SmallState> state = variable.state_of(values, question.options.change_cost);
    CAPTURE(values, variable.columns);
    REQUIRE(state);
    cost += state->cost;
    changes += state->changes;
    if (state->changes == 0 || !variable.takes_any_number() || variable.step() > 0) continue;
    const double fourth_digit = std::pow(10, std::floor(std::log10(variable.spread())) - 3);
    rounding += variable.rule.cost * fourth_digit / variable.spread();
  }
  REQUIRE(changes == answer.sparsity);
  REQUIRE(question.admits_changes(changes));
  REQUIRE_THAT(answer.cost, WithinAbs(cost, cost_tolerance));
  return rounding;
}

/// Checks everything that the answer claims, given the least cost of any.
void check_claims(const SmallQuestion& question, const limpid::Counterfactual& answer, double least) {
  CAPTURE(least, answer.cost, answer.lower_bound, answer.sentence());
  REQUIRE(answer.lower_bound <= least);
  REQUIRE(answer.lower_bound <= answer.cost);
  REQUIRE((answer.status == limpid::CounterfactualStatus::impossible) == (answer.lower_bound == limpid::infinity));
  if (!answer.is_valid) {
    REQUIRE(answer.cost == limpid::infinity);
    REQUIRE_FALSE(answer.is_optimal);
    return;
  }
  const double rounding = check_point(question, answer);
  if (answer.is_optimal) REQUIRE(answer.cost <= answer.lower_bound + rounding + cost_tolerance);
}

bool is_settled(const limpid::Counterfactual& answer) {
  return answer.is_optimal || answer.status == limpid::CounterfactualStatus::impossible;
}

/// Some links mix their outputs in ways that say nothing about the sums of the trees.
bool has_plain_link(const SmallQuestion& question) {
  using enum limpid::LinkKind;
  const limpid::Link& link = question.small.parts.link;
  const bool is_joint = link.kind == sorted || link.kind == expectiles || link.kind == mean_and_variance;
  return !is_joint && (link.steps.empty() || question.small.parts.base.size() == 1);
}

/// Counts the kinds of target and of change that a settled answer has.
void add_to_tally(const SmallQuestion& question, const limpid::Counterfactual& answer, Tally& tally) {
  const limpid::CounterfactualOptions& options = question.options;
  const std::string outcome = answer.is_valid ? "optimal" : "impossible";
  const auto count = [&](bool holds, const std::string& kind) { tally[outcome + ": " + kind] += holds ? 1 : 0; };
  count(options.range.has_value(), "range");
  count(!options.range && !options.cutoff, "largest class");
  count(options.cutoff && question.small.parts.link.kind == limpid::LinkKind::softmax, "softmax cutoff");
  count(options.cutoff == answer.before[answer.output], "case on the cutoff");
  count(options.margin > 0, "margin");
  count(question.model.description().scale == limpid::Scale::margin, "link set aside");
  count(options.max_changes > 0, "cap on changes");
  count(question.small.parts.sums_in_float32, "float32 sums");
  count(!question.small.parts.link.steps.empty(), "calibration");
  if (!answer.is_valid) return;
  count(answer.sparsity > 1, "several changes");
  for (const limpid::Change& change : answer.changes) {
    const SmallVariable& variable = question.variables[std::min(change.feature, question.variables.size() - 1)];
    count(true, "column of kind " + std::to_string(static_cast<int>(variable.kind)));
    count(std::isnan(change.from), "filled NaN");
    count(change.from == variable.marker, "filled marker");
    count(variable.rule.step > 0, "step");
    count(!variable.rule.allowed.empty(), "allowed");
    count(variable.rule.direction != limpid::Direction::any, "direction");
    count(variable.breaks_bounds(variable.own), "case out of bounds");
    count(variable.rule.cost != 1, "cost");
  }
}

}  // namespace

TEST_CASE("A small ensemble's counterfactual is the cheapest of all cells, or proved impossible", "[local]") {
  Tally tally;
  Index improved = 0;
  for (std::uint64_t seed = 0; seed < questions; ++seed) {
    CAPTURE(seed);
    SmallQuestion question = small_question(seed);
    if (has_plain_link(question)) question.options.budget = limpid::CounterfactualOptions().budget;
    const std::optional<limpid::Counterfactual> answer = ask(question, question.row);
    if (!answer) continue;
    const double least = question.least_cost();
    check_claims(question, *answer, least);
    CAPTURE(least, answer->cost, answer->lower_bound, answer->sentence());
    if (has_plain_link(question)) CHECK(is_settled(*answer));
    if (!is_settled(*answer) || answer->status == limpid::CounterfactualStatus::already_met) continue;
    add_to_tally(question, *answer, tally);
    if (!answer->is_valid) continue;

    question.options.effort = 0;
    const limpid::Counterfactual unproved = *ask(question, question.row);
    check_claims(question, unproved, least);
    REQUIRE(unproved.lower_bound == 0);
    if (unproved.cost > answer->cost + 0.01) ++improved;
  }
  CHECK(improved >= 10);
  CHECK(tally.size() == 34);
  for (const auto& [kind, count] : tally) {
    INFO(kind);
    CHECK(count >= 10);
  }
}

TEST_CASE("The bound holds however little effort or budget there is", "[local]") {
  Tally tally;
  for (std::uint64_t seed = 100'000; seed < 100'000 + questions / 4; ++seed) {
    CAPTURE(seed);
    SmallQuestion question = small_question(seed);
    if (!has_plain_link(question) || !ask(question, question.row)) continue;
    const double least = question.least_cost();
    Dice dice(seed, "limits");
    for (const Index effort : {1, 1500, 3000, 6000, 12'000, 50'000, 1'000'000}) {
      question.options.effort = effort;
      // The smaller budgets leave the scans no rows, so that the proof has to find the answer too.
      question.options.budget = dice.pick<Index>({3, 5, 8, 20, 2000});
      CAPTURE(effort, question.options.budget);
      const limpid::Counterfactual answer = *ask(question, question.row);
      check_claims(question, answer, least);
      REQUIRE(answer.about.model_rows <= question.options.budget);
      ++tally[is_settled(answer) ? "settled" : answer.lower_bound > 0 ? "partly proved" : "not proved"];
    }
  }
  for (const char* const kind : {"settled", "partly proved", "not proved"}) {
    INFO(kind);
    CHECK(tally[kind] >= 100);
  }
}

TEST_CASE("A proved answer for a case of floats also holds as floats", "[local]") {
  Index optimal = 0;
  for (std::uint64_t seed = 200'000; seed < 200'000 + questions / 4; ++seed) {
    CAPTURE(seed);
    const SmallQuestion question = small_question(seed, true);
    const Eigen::RowVectorXf row = question.row.cast<float>();
    const std::optional<limpid::Counterfactual> answer = ask(question, row);
    if (!answer) continue;
    check_claims(question, *answer, question.least_cost());
    if (answer->status != limpid::CounterfactualStatus::found) continue;
    const Matrix stored = answer->point.transpose().cast<float>().cast<double>();
    REQUIRE(
        question.meets_target(question.predict(question.row).transpose(), question.predict(stored).transpose(), false));
    if (answer->is_optimal) ++optimal;
  }
  CHECK(optimal >= 200);
}

TEST_CASE("Each of several answers claims only what holds among all answers", "[local]") {
  Index later_answers = 0;
  for (std::uint64_t seed = 300'000; seed < 300'000 + questions / 4; ++seed) {
    CAPTURE(seed);
    SmallQuestion question = small_question(seed);
    if (!has_plain_link(question) || !ask(question, question.row)) continue;
    const auto answers =
        limpid::counterfactuals(question.model, question.row, question.background, 3, question.options);
    const double least = question.least_cost();
    for (const limpid::Counterfactual& answer : answers) check_claims(question, answer, least);
    later_answers += answers.size() - 1;
  }
  CHECK(later_answers >= 100);
}
