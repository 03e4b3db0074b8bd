#pragma once
#include <limpid/detail/cases/wording.hpp>
#include <limpid/detail/counterfactual/problem.hpp>
#include <limpid/local/counterfactual.hpp>

// Turns what a search found into a result. counterfactual_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::counterfactual {

/// Describes how a variable differs between the case and `point`. `value` is its new value as a candidate holds it.
LIMPID_DEFERRED
[[nodiscard]] Change describe_change(const Problem<>& problem, Index v, double value, const cases::Point& point) {
  const cases::ExplainedCase<>& subject = problem.subject;
  const Schema& schema = subject.model.schema();
  const cases::Variable& variable = subject.variables[v];
  const Domain& domain = problem.space.domain(v);
  const cases::Holding& holding = problem.space.holding(v);
  // A dropped level has no column of its own, so the one that is no longer set stands for the change.
  const bool is_unset = holding.coding && point[variable.column_in(point)] != 1;
  const Index j = variable.column_in(is_unset ? subject.row : point);
  const int digits = std::max(text::value_digits, text::digits_to_tell(subject.row[j], point[j]));
  // A number that was rounded for show might fall back across the threshold that it has just passed.
  const bool must_be_exact = !variable.is_categorical && !domain.is_derived;
  return {.feature = j,
          .name = variable.name,
          .from = subject.row[j],
          .to = point[j],
          .from_text = cases::held_text(schema, variable, holding, subject.row, digits),
          .to_text = must_be_exact ? Schema::number_label(point[j])
                                   : cases::held_text(schema, variable, holding, point, digits),
          .is_number = !variable.is_categorical && !holding.is_missing_in(variable, subject.row) &&
                       !holding.is_missing_in(variable, point),
          .is_derived = domain.is_derived,
          .distance = domain.distance_from_origin(value)};
}

/// Returns the candidate's changes, and then those of the derived features in its `point`.
LIMPID_DEFERRED
[[nodiscard]] List<Change> list_changes(const Problem<>& problem, const Candidate& candidate,
                                        const cases::Point& point) {
  List<Change> changes;
  for (const Index v : problem.space.changed_variables(candidate)) {
    changes.push_back(describe_change(problem, v, candidate[v], point));
  }
  for (const Index v : problem.space.derived_variables()) {
    const cases::Variable& variable = problem.subject.variables[v];
    const double from = problem.subject.row[variable.first_column()];
    const double to = point[variable.first_column()];
    const bool is_unchanged = is_same_value(from, to) || std::abs(to - from) <= derived_tolerance * std::abs(to);
    if (!is_unchanged) changes.push_back(describe_change(problem, v, point[variable.column_in(point)], point));
  }
  return changes;
}

/// Returns the distance from a row to the nearest of the background's representatives.
/// The case is no evidence that its own answer is typical, so it does not count, however often the background holds it.
LIMPID_DEFERRED
[[nodiscard]] double distance_to_background(const Problem<>& problem, const cases::Point& point) {
  const SearchSpace<>& space = problem.space;
  const Candidate candidate = space.candidate_of(point);
  double least = infinity;
  for (const Index row : problem.subject.background.representatives()) {
    const double distance = space.distance_to_row(candidate, row, least);
    if (distance < least && space.count_changes(space.background_candidate(row)) > 0) least = distance;
  }
  return least;
}

/// Returns the result for what a search found. It checks the candidate against everything once more, with a prediction
/// of its own, and reports the case as `not_found` if any check fails.
LIMPID_DEFERRED
[[nodiscard]] Counterfactual checked_answer(const Problem<>& problem, const std::optional<Candidate>& found) {
  const SearchSpace<>& space = problem.space;
  Counterfactual answer{.before = problem.before, .after = problem.before, .players = problem.subject.players};
  cases::Point point = problem.subject.row;
  if (found && space.admits(*found)) {
    cases::Point moved(point.size());
    space.write(*found, moved.data());
    const bool are_derived_allowed = space.derive(moved.data());
    const List<double> after = problem.subject.predict(moved);
    answer.is_valid = are_derived_allowed && problem.target_at(moved).judge(after.data()).meets_target;
    if (answer.is_valid) {
      point = moved;
      answer.after = after;
      answer.sparsity = space.count_changes(*found);
      answer.status = answer.sparsity > 0 ? CounterfactualStatus::found : CounterfactualStatus::already_met;
      answer.distance = space.distance(space.origin(), *found);
      answer.changes = list_changes(problem, *found, point);
    }
  }
  answer.point.resize(point.size());
  std::copy(point.begin(), point.end(), answer.point.data());
  answer.output = problem.target.output_for(answer.after.data());
  answer.plausibility = distance_to_background(problem, point);
  return answer;
}

}  // namespace limpid::detail::counterfactual
