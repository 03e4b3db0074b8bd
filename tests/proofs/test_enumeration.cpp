#include <limpid/proofs/largest_effect.hpp>
#include <limpid/proofs/monotone.hpp>
#include <limpid/proofs/output_range.hpp>
#include <limpid/proofs/sufficient_reason.hpp>
#include <map>

#include "small_boxes.hpp"

// Each proof is compared with the predictions for all the rows of a small box: once with the default effort, when it
// must give the whole answer, and once with too little, when it must claim nothing false.
namespace {

using small_boxes::SmallBox;

/// Counts the outcomes, so that a test cannot pass by never meeting one.
using Outcomes = std::map<std::string, Index>;

constexpr std::uint64_t small_box_seeds = 2500;

/// Returns whether one output keeps the order of the margins, as the manual requires.
bool keeps_order(const limpid::Link& link) {
  const bool mixes = link.kind == limpid::LinkKind::sorted || link.kind == limpid::LinkKind::expectiles;
  return !mixes && (link.steps.empty() || link.steps.front().balance == limpid::Balance::none);
}

/// Calls the check for each seed with both efforts.
Outcomes check_small_boxes(const std::function<void(SmallBox&, Index effort, Outcomes&)>& check) {
  Outcomes outcomes;
  for (std::uint64_t seed = 0; seed < small_box_seeds; ++seed) {
    SmallBox small(seed);
    if (small.variables.empty() || small.is_empty() || !keeps_order(small.model.trees()->link())) continue;
    for (const Index effort : {limpid::default_proof_effort, Index{1} << small.dice.below(20)}) {
      CAPTURE(seed, effort);
      check(small, effort, outcomes);
    }
  }
  return outcomes;
}

void check_met(Outcomes outcomes, const Outcomes& least) {
  for (const auto& [outcome, count] : least) {
    CAPTURE(outcome);
    CHECK(outcomes[outcome] >= count);
  }
}

/// Checks that both rows are in the box, have these predictions, and differ in no other variables than `moved`.
void check_pair(const SmallBox& small, const Matrix& witness, Index output, const List<double>& predictions,
                const List<Index>& moved) {
  REQUIRE(witness.rows() == 2);
  for (const Index r : {0, 1}) {
    CAPTURE(witness);
    CHECK(small.holds(witness.row(r)));
    CHECK(small.model.predict(witness)(r, output) == predictions[r]);
  }
  for (Index v = 0; v < small.variables.size(); ++v) {
    if (std::ranges::count(moved, v) == 0) CHECK(small.agree(witness.row(0), witness.row(1), v));
  }
}

/// Returns an output's predictions, with a row for each state of the variables that are not `moved`.
Matrix predictions_along(const SmallBox& small, const List<List<small_boxes::State>>& states, const List<Index>& moved,
                         Index output) {
  Index length = 1;
  for (const Index v : moved) length *= states[v].size();
  if (length == 0) return {};
  const Vector all = small.model.predict(small.rows_of(states, moved)).col(output);
  return Matrix::Map(all.data(), all.size() / length, length);
}

void check_monotone(SmallBox& small, Index effort, Outcomes& outcomes) {
  const Index v = small.dice.below(small.variables.size());
  const Index j = small.variables[v].front();
  if (small.is_level(j) || (small.schema[j].kind == limpid::Kind::categorical && !small.schema[j].ordered)) return;
  const Index output = small.dice.below(small.model.outputs());
  auto states = small.states;
  std::erase_if(states[v], [&](const auto& state) { return small.is_gap(j, state.front()); });
  const Matrix curves = predictions_along(small, states, {v}, output);
  const Index steps = std::max<Index>(0, curves.cols() - 1);

  for (const double sign : {1, -1}) {
    CAPTURE(j, sign);
    const bool is_monotone = (sign * curves.rightCols(steps).array() >= sign * curves.leftCols(steps).array()).all();
    const auto direction = sign > 0 ? limpid::Direction::rising : limpid::Direction::falling;
    const auto proof =
        limpid::verify_monotone(small.model, j, direction, {.output = output, .box = small.box, .effort = effort});
    if (proof.status == limpid::ProofStatus::fails) {
      check_pair(small, proof.witness, output, proof.predictions, {v});
      CHECK(proof.witness(0, j) < proof.witness(1, j));
      CHECK_FALSE(small.is_gap(j, proof.witness(0, j)));
      CHECK_FALSE(small.is_gap(j, proof.witness(1, j)));
      CHECK(sign * proof.predictions[1] < sign * proof.predictions[0]);
      CHECK_FALSE(is_monotone);
      ++outcomes[std::abs(proof.predictions[1] - proof.predictions[0]) < 1e-14 ? "fails by rounding" : "fails"];
    } else if (proof.status == limpid::ProofStatus::holds) {
      CHECK(is_monotone);
      CHECK(proof.witness.size() == 0);
      ++outcomes[curves.rightCols(steps) == curves.leftCols(steps) ? "is flat" : "holds"];
    } else {
      CHECK(effort < limpid::default_proof_effort);
      ++outcomes["unknown"];
    }
  }
}

void check_range(SmallBox& small, Index effort, Outcomes& outcomes) {
  const Index output = small.dice.below(small.model.outputs());
  const Matrix all = predictions_along(small, small.states, {}, output);
  const auto range = limpid::output_range(small.model, small.box, {.output = output, .effort = effort});
  check_pair(small, range.witness, output, {range.reached.lower, range.reached.upper}, {0, 1, 2, 3});
  CHECK(range.bounds.lower <= all.minCoeff());
  CHECK(range.bounds.upper >= all.maxCoeff());
  CHECK(range.reached.lower >= all.minCoeff());
  CHECK(range.reached.upper <= all.maxCoeff());
  CHECK(range.is_exact == (range.bounds.lower == range.reached.lower && range.bounds.upper == range.reached.upper));
  if (effort == limpid::default_proof_effort) CHECK(range.is_exact);
  ++outcomes[!range.is_exact ? "bounded" : all.minCoeff() == all.maxCoeff() ? "constant" : "exact"];
}

void check_effect(SmallBox& small, Index effort, Outcomes& outcomes) {
  List<Index> moved{small.dice.below(small.variables.size())};
  if (small.dice.one_in(3)) moved.push_back((moved.front() + 1) % small.variables.size());
  limpid::FeatureList features;
  for (const Index v : moved) features.emplace_back(small.dice.pick(small.variables[v]));
  const Index output = small.dice.below(small.model.outputs());
  const Matrix all = predictions_along(small, small.states, moved, output);
  const double truth = (all.rowwise().maxCoeff() - all.rowwise().minCoeff()).maxCoeff();
  const double rounding = 1e-11 * std::max(1.0, all.cwiseAbs().maxCoeff());

  const auto found =
      limpid::largest_effect(small.model, features, {.output = output, .box = small.box, .effort = effort});
  check_pair(small, found.witness, output, found.predictions, moved);
  CHECK(found.effect == found.predictions[1] - found.predictions[0]);
  CHECK(found.effect >= 0);
  CHECK(found.effect <= truth);
  CHECK(found.upper_bound >= truth);
  if (found.is_exact) CHECK(found.upper_bound - found.effect <= rounding);
  if (effort == limpid::default_proof_effort) CHECK(found.is_exact);
  ++outcomes[!found.is_exact ? "bounded" : truth == 0 ? "none" : "exact"];
}

/// Chooses the largest output, a cutoff or a range. Their ends are predictions, so that rows lie exactly on them.
limpid::SufficientReasonOptions some_decision(SmallBox& small) {
  const bool has_rivals = small.model.outputs() > 1 && small.model.meaning().task != limpid::Task::regression;
  if (has_rivals && !small.dice.one_in(3)) return {};
  const Index output = small.dice.below(small.model.outputs());
  const auto some_level = [&] { return small.model.predict(small.some_row().transpose())(0, output); };
  const double one = some_level();
  const double other = some_level();
  if (small.dice.one_in(3))
    return {.range = limpid::Range{std::min(one, other), std::max(one, other)}, .output = output};
  return {.cutoff = one, .output = output};
}

List<Index> classes_of(const SmallBox& small, const Matrix& rows, const limpid::SufficientReasonOptions& decision) {
  const Matrix answers = small.model.predict(rows);
  List<Index> classes;
  for (const auto& answer : answers.rowwise()) {
    const double value = answer[decision.output.value_or(0)];
    classes.push_back(std::max_element(answer.begin(), answer.end()) - answer.begin());
    if (decision.cutoff) classes.back() = value > *decision.cutoff ? 1 : 0;
    if (decision.range) classes.back() = value >= decision.range->lower && value <= decision.range->upper ? 1 : 0;
  }
  return classes;
}

void check_reason(SmallBox& small, Index effort, Outcomes& outcomes) {
  limpid::SufficientReasonOptions options = some_decision(small);
  options.box = small.box;
  options.effort = effort;
  const Vector row = small.some_row();
  const Index own = classes_of(small, row.transpose(), options).front();
  const auto reason = limpid::sufficient_reason(small.model, row.transpose(), options);
  CHECK(reason.predicted_class == own);

  auto states = small.states;
  for (Index v = 0; v < states.size(); ++v) {
    if (reason.premise(small.variables[v].front())) states[v].clear();
    states[v].push_back(small.state_in(row, v));
  }
  const List<Index> classes = classes_of(small, small.rows_of(states), options);
  CHECK(std::ranges::count(classes, own) == classes.size());

  for (const limpid::Premise& premise : reason.premises) {
    if (reason.is_minimal) REQUIRE(premise.witness.size() == row.size());
    if (premise.witness.size() == 0) continue;
    CHECK(classes_of(small, premise.witness.transpose(), options).front() != own);
    for (Index v = 0; v < states.size(); ++v) {
      if (small.agree(premise.witness, row, v)) continue;
      CHECK(small.holds(premise.witness, v));
      if (const auto kept = reason.premise(small.variables[v].front())) CHECK(kept->feature == premise.feature);
    }
  }
  if (effort == limpid::default_proof_effort) CHECK(reason.is_minimal);
  ++outcomes[!reason.is_minimal ? "not minimal" : reason.premises.empty() ? "empty" : "minimal"];
  ++outcomes[options.cutoff ? "cutoff" : options.range ? "range" : "largest"];
}

}  // namespace

TEST_CASE("verify_monotone agrees with all the rows of small boxes", "[proofs]") {
  check_met(check_small_boxes(check_monotone),
            {{"holds", 200}, {"is flat", 200}, {"fails", 1000}, {"fails by rounding", 5}, {"unknown", 200}});
}

TEST_CASE("output_range agrees with all the rows of small boxes", "[proofs]") {
  check_met(check_small_boxes(check_range), {{"exact", 1000}, {"constant", 100}, {"bounded", 500}});
}

TEST_CASE("largest_effect agrees with all the rows of small boxes", "[proofs]") {
  check_met(check_small_boxes(check_effect), {{"exact", 1000}, {"none", 100}, {"bounded", 500}});
}

TEST_CASE("sufficient_reason agrees with all the rows of small boxes", "[proofs]") {
  check_met(
      check_small_boxes(check_reason),
      {{"minimal", 1000}, {"empty", 200}, {"not minimal", 500}, {"cutoff", 500}, {"range", 500}, {"largest", 500}});
}
