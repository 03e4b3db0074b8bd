#pragma once
#include <limpid/detail/cases/influence.hpp>
#include <limpid/detail/counterfactual/moves.hpp>
#include <limpid/detail/counterfactual/problem.hpp>

// The greedy walk toward the typical row of the target. Its constants are part of its documented definition.
namespace limpid::detail::counterfactual {

/// Returns background rows of the target: those that are `labelled` so, or else by the model's predictions, which may
/// take half of the rows that are left.
LIMPID_DEFERRED
[[nodiscard]] List<Candidate> rows_of_target(const Problem<>& problem, const std::optional<List<Index>>& labelled) {
  const cases::ProfiledRows& background = problem.subject.background;
  List<Candidate> members;
  if (labelled) {
    for (const Index row : *labelled) members.push_back(problem.space.background_candidate(row));
    return members;
  }
  List<Candidate> asked;
  const Index count = std::min(cases::most_representatives, problem.rows_left() / 2);
  for (const Index row : background.representatives(count)) {
    asked.push_back(problem.space.background_candidate(row));
  }
  Problem<> unlimited = problem;
  unlimited.keeps_limits = false;  // These rows only show the way, and are no answers.
  const List<Verdict> verdicts = unlimited.try_candidates(asked);
  for (Index i = 0; i < asked.size(); ++i) {
    if (verdicts[i].meets_target) members.push_back(asked[i]);
  }
  return members;
}

/// Returns the commonest value of a sorted list, or the least of those that tie.
LIMPID_DEFERRED
[[nodiscard]] double commonest(const List<double>& ordered) {
  assert(!ordered.empty());
  const auto times = [&](double x) { return math::count_up_to(ordered, x) - math::count_below(ordered, x); };
  return *std::max_element(ordered.begin(), ordered.end(), [&](double a, double b) { return times(a) < times(b); });
}

/// Returns each variable's median or commonest category among `members`. It is missing where they have only missing
/// values and codes.
LIMPID_DEFERRED
[[nodiscard]] Candidate typical_member(const SearchSpace<>& space, const List<Candidate>& members) {
  Candidate typical(space.size(), missing);
  for (Index v = 0; v < space.size(); ++v) {
    List<double> values;
    const Domain& domain = space.domain(v);
    for (const Candidate& member : members) {
      if (domain.is_on_scale(member[v])) values.push_back(member[v]);
    }
    if (values.empty()) continue;
    values = math::sorted(std::move(values));
    typical[v] = domain.is_categorical ? commonest(values) : math::quantile(values, 0.5);
  }
  return typical;
}

/// Returns the variables that may move and have the most influence.
LIMPID_DEFERRED
[[nodiscard]] List<Index> default_greedy_variables(const Problem<>& problem, Random random) {
  constexpr Index most_variables = 8;
  List<Index> variables = cases::by_influence(problem.subject, problem.rows_left(), random);
  std::erase_if(variables, [&](Index v) { return !problem.space.domain(v).may_move; });
  variables.resize(std::min(most_variables, variables.size()));
  return variables;
}

/// Returns the value a quarter of the way from `from` to `goal`, and at least one step on. Where there is no way in
/// between, it is the goal itself.
[[nodiscard]] inline double toward(const Domain& domain, double from, double goal) {
  constexpr double share_of_way = 0.25;
  const double way = goal - from;
  const bool lies_apart = domain.is_special(goal) && domain.clamped(goal) != goal;
  const bool has_way = !domain.is_categorical && domain.is_on_scale(from) && domain.is_on_scale(goal) && !lies_apart;
  if (!has_way || std::abs(way) < domain.step) return goal;
  if (const List<double>& choices = domain.choices; !choices.empty()) {
    const double quarter = domain.nearest(from + share_of_way * way);
    if (quarter != from || domain.nearest(goal) == from) return quarter;
    const Index neighbour = way > 0 ? math::count_up_to(choices, from) : math::count_below(choices, from) - 1;
    return choices[std::clamp<Index>(neighbour, 0, choices.size() - 1)];
  }
  const double next = from + std::copysign(std::max(share_of_way * std::abs(way), domain.step), way);
  return domain.is_special(from) ? domain.clamped(next) : next;
}

/// In each round, moves the one of `variables` that brings the largest lead, and appends the output to `trace`. Both
/// `variables` and `labelled` may be empty.
LIMPID_DEFERRED
[[nodiscard]] std::optional<Candidate> search_greedy(const Problem<>& problem, List<Index> variables,
                                                     const std::optional<List<Index>>& labelled, Random random,
                                                     List<double>& trace) {
  constexpr int most_rounds = 25;
  const SearchSpace<>& space = problem.space;
  // The bounds alone may have moved the case into the target.
  Candidate current = space.start();
  if (space.count_changes(current) > 0 && problem.try_candidates({current})[0].meets_target) return current;

  if (variables.empty()) variables = default_greedy_variables(problem, random);
  const List<Candidate> members = rows_of_target(problem, labelled);
  if (members.empty()) return std::nullopt;
  const Candidate goal = typical_member(space, members);

  for (int round = 0; round < most_rounds; ++round) {
    MoveCollector<> collector(space, current);
    for (const Index v : variables) collector.propose(v, toward(space.domain(v), current[v], goal[v]));
    const List<Move> moves = std::move(collector).take();
    const List<Verdict> verdicts = problem.try_moves(current, moves);
    const std::optional<Index> best = best_verdict(verdicts, [&](Index i) { return verdicts[i].lead; });
    if (!best) break;
    space.make(moves[*best], current);
    trace.push_back(verdicts[*best].output);
    if (verdicts[*best].meets_target) return current;
  }
  return std::nullopt;
}

}  // namespace limpid::detail::counterfactual
