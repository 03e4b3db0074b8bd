#pragma once
#include <limpid/detail/counterfactual/problem.hpp>

// The search that starts from a real row which meets the target. It also gives the default search its first answer.
namespace limpid::detail::counterfactual {

/// Returns up to `count` background rows that meet the target once they are brought into the domains, nearest first. It
/// predicts about `most_tries` rows at most.
LIMPID_DEFERRED
[[nodiscard]] List<Candidate> nearest_unlike_rows(const Problem<>& problem, Index count, Index most_tries) {
  // A smaller batch wastes fewer rows after a success, and calls the model more often.
  constexpr Index batch_size = 32;
  const SearchSpace<>& space = problem.space;
  const cases::ProfiledRows& background = problem.subject.background;
  const bool tries_all = most_tries >= background.row_count() && !background.is_sampled();
  const List<Index> rows = tries_all ? first_indices(background.row_count()) : background.representatives();
  const auto permitted = [&](Index row) { return space.nearest(space.background_candidate(row)); };

  List<double> nearness;
  for (const Index row : rows) nearness.push_back(-space.weighted_distance(space.origin(), permitted(row)));
  const List<Index> order = largest(nearness, nearness.size());

  // The nearest rows are mostly of the case's own class, so a few tries are spread over all distances.
  const Index stride = ceil_div(order.size(), std::max<Index>(1, most_tries));
  List<Candidate> found;
  for (Index next = 0; next < order.size() && found.size() < count && problem.rows_left() > 0;) {
    List<Candidate> batch;
    for (; next < order.size() && batch.size() < batch_size; next += stride) {
      batch.push_back(permitted(rows[order[next]]));
    }
    const List<Verdict> verdicts = problem.try_candidates(batch);
    for (Index i = 0; i < batch.size() && found.size() < count; ++i) {
      if (verdicts[i].meets_target) found.push_back(batch[i]);
    }
  }
  return found;
}

/// Undoes each change that the candidate does not need to meet the target, costliest first.
LIMPID_DEFERRED
[[nodiscard]] Candidate undo_needless_changes(const Problem<>& problem, Candidate candidate) {
  const SearchSpace<>& space = problem.space;
  for (const Index v : space.changed_variables(candidate)) {
    const Move undo{v, space.domain(v).least_change()};
    // Under a limit, undoing one change may take a larger one of its partner.
    if (space.may_push(v) && space.cost(space.after(candidate, undo), 0) > space.cost(candidate, 0)) continue;
    if (problem.try_move(candidate, undo).meets_target) space.make(undo, candidate);
  }
  return candidate;
}

/// Returns the nearest row of the target without its needless changes. Under a cap on changes that row may keep too
/// many, and then the next nearest get their turn.
LIMPID_DEFERRED
[[nodiscard]] std::optional<Candidate> search_nearest_unlike(const Problem<>& problem, bool has_cap_on_changes) {
  constexpr Index most_rows_under_cap = 50;  // Each costs a prediction for every variable in which it differs.
  const Index count = has_cap_on_changes ? most_rows_under_cap : 1;
  for (const Candidate& row : nearest_unlike_rows(problem, count, problem.subject.background.row_count())) {
    Candidate candidate = undo_needless_changes(problem, row);
    if (problem.space.admits(candidate)) return candidate;
  }
  return std::nullopt;
}

}  // namespace limpid::detail::counterfactual
