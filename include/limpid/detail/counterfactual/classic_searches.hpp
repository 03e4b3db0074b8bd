#pragma once
#include <limpid/detail/counterfactual/problem.hpp>
#include <limpid/detail/math/statistics.hpp>

// The three searches of the textbooks. Each returns a state that met the target, or nothing.

namespace limpid::detail::counterfactual {

/// The background's rows, brought within the constraints and nearest first, until `count` of them meet the target or
/// `most_rows` have been tried.
LIMPID_DEFERRED
[[nodiscard]] List<State> nearest_unlike_rows(const Problem<>& problem, Index count, Index most_rows) {
  const Space<>& space = problem.space;
  const DataView rows = problem.subject.background.rows();
  const List<Index> considered =
      most_rows < rows.rows() ? problem.subject.background.representatives() : first_indices(rows.rows());
  List<double> nearness;
  for (const Index row : considered) {
    nearness.push_back(-space.distance(space.origin, space.nearest(space.background_state(row))));
  }
  const List<Index> order = largest(nearness, nearness.size());
  List<State> found;
  // The nearest rows are mostly of the case's own class, so with few tries they thin out with distance.
  const Index gap = ceil_div(order.size(), std::max<Index>(1, most_rows));
  for (Index first = 0; first < order.size() && found.size() < count && problem.rows_left() > 0; first += 32 * gap) {
    List<State> states;
    for (Index i = first; i < std::min(order.size(), first + 32 * gap); i += gap) {
      states.push_back(space.nearest(space.background_state(considered[order[i]])));
    }
    const List<Verdict> verdicts = problem.try_states(states);
    for (Index i = 0; i < states.size() && found.size() < count; ++i) {
      if (verdicts[i].meets_target) found.push_back(states[i]);
    }
  }
  return found;
}

/// Undoes each change that is not needed, costliest first.
LIMPID_DEFERRED
[[nodiscard]] State undo_needless(const Problem<>& problem, State state) {
  for (const Index u : problem.space.changed_units(state)) {
    const Move undo{u, problem.space.axes[u].nearest(problem.space.origin[u])};
    if (problem.try_moves(state, {undo})[0].meets_target) state[u] = undo.value;
  }
  return state;
}

/// With a cap on changes, the next nearest rows get their turn.
LIMPID_DEFERRED
[[nodiscard]] std::optional<State> search_nearest_unlike(const Problem<>& problem) {
  for (const State& row : nearest_unlike_rows(problem, problem.options.max_changes > 0 ? 50 : 1,
                                              problem.subject.background.rows().rows())) {
    if (State state = undo_needless(problem, row); problem.space.admits(state)) return state;
  }
  return std::nullopt;
}

/// The position of the move whose `value(move, verdict)` is largest, or -1 if none was predicted.
template <class Value>
[[nodiscard]] Index best_move(const List<Move>& moves, const List<Verdict>& verdicts, const Value& value) {
  Index best = -1;
  for (Index i = 0; i < moves.size(); ++i) {
    if (verdicts[i].lead > -infinity &&
        (best < 0 || value(moves[i], verdicts[i]) > value(moves[best], verdicts[best]))) {
      best = i;
    }
  }
  return best;
}

/// Adds the move, brought within the constraints, unless it then does nothing or is one change too many.
LIMPID_DEFERRED
void propose(const Space<>& space, const State& state, bool is_full, Move move, List<Move>& moves) {
  move.value = space.axes[move.unit].nearest(move.value);
  if (!is_same_value(move.value, state[move.unit]) &&
      (!is_full || space.axes[move.unit].is_changed(state[move.unit]))) {
    moves.push_back(move);
  }
}

/// Per unit, over the background's rows of the target: the median, or the commonest category.
LIMPID_DEFERRED
[[nodiscard]] std::optional<State> target_medians(const Problem<>& problem) {
  List<State> members;
  List<Index> rows = problem.subject.background.representatives();
  if (problem.options.labels.empty()) {
    rows = math::spread_rows(problem.subject.background.rows().rows(), std::min(rows.size(), problem.rows_left() / 2));
  }
  for (const Index row : rows) members.push_back(problem.space.background_state(row));
  const List<Verdict> verdicts = problem.options.labels.empty() ? problem.try_states(members) : List<Verdict>();
  const auto wanted = static_cast<double>(problem.target_class(problem.before.data()));
  List<List<double>> columns(problem.space.axes.size());
  for (Index i = 0; i < rows.size(); ++i) {
    if (verdicts.empty() ? problem.options.labels[rows[i]] != wanted : !verdicts[i].meets_target) continue;
    for (Index u = 0; u < columns.size(); ++u) columns[u].push_back(members[i][u]);
  }
  if (columns[0].empty()) return std::nullopt;
  State medians;
  for (Index u = 0; u < columns.size(); ++u) {
    const List<double> values = math::sorted(math::finite_values(columns[u]));
    const auto count = [&](double x) { return math::count_up_to(values, x) - math::count_below(values, x); };
    const auto commonest = [&] {
      return *std::max_element(values.begin(), values.end(), [&](double a, double b) { return count(a) < count(b); });
    };
    medians.push_back(values.empty()                         ? missing
                      : problem.space.axes[u].is_categorical ? commonest()
                                                             : math::quantile(values, 0.5));
  }
  return medians;
}

LIMPID_DEFERRED
[[nodiscard]] std::optional<State> search_greedy(const Problem<>& problem, Random random, List<double>& trace) {
  const Space<>& space = problem.space;
  List<Index> units = units_of(problem.subject, problem.subject.model.columns(problem.options.candidates));
  if (units.empty()) {
    units = rank_units(problem.subject, std::min<Index>(32, problem.rows_left() / 4 / (space.axes.size() + 1)), random);
    std::erase_if(units, [&](Index u) { return !space.axes[u].may_move; });
    units.resize(std::min<Index>(8, units.size()));
  }
  const std::optional<State> medians = target_medians(problem);
  State state = space.nearest(space.origin);
  for (int round = 0; medians && round < 25; ++round) {
    List<Move> moves;
    for (const Index u : units) {
      const Axis& axis = space.axes[u];
      const double way = (*medians)[u] - state[u];
      const bool jumps = !axis.choices.empty() || !std::isfinite(way) || std::abs(way) < axis.step;
      const double value =
          jumps ? (*medians)[u] : state[u] + std::copysign(std::max(std::abs(way) / 4, axis.step), way);
      propose(space, state, space.changes(state) >= space.max_changes(), {u, value}, moves);
    }
    const List<Verdict> verdicts = problem.try_moves(state, moves);
    const Index best =
        best_move(moves, verdicts, [](const Move& /*move*/, const Verdict& verdict) { return verdict.lead; });
    if (best < 0) break;
    state[moves[best].unit] = moves[best].value;
    trace.push_back(verdicts[best].output);
    if (verdicts[best].meets_target) return state;
  }
  return std::nullopt;
}

/// A compass search at many scales, since a tree model is flat at small ones. It aims a little past the target.
LIMPID_DEFERRED
[[nodiscard]] std::optional<State> search_wachter(const Problem<>& problem) {
  const Space<>& space = problem.space;
  State state = space.nearest(space.origin);
  Verdict verdict = problem.try_state(state);
  const double shortfall =
      std::max(std::abs(problem.judge(problem.before.data()).lead), 1e-3 * std::abs(verdict.output) + 1e-9);
  const auto& range = problem.options.range;
  const double aim = std::min(shortfall / 10, range ? (range->upper - range->lower) / 2 : infinity);
  std::optional<State> overshot;  // The objective dislikes an answer far past the target, but it is an answer.
  double lambda = 1 / math::square(shortfall);
  for (int raised = 0; raised < 20 && problem.rows_left() > 0;) {
    List<Move> moves;
    const bool is_full = space.changes(state) >= space.max_changes();
    for (Index u = 0; u < state.size(); ++u) {
      const Axis& axis = space.axes[u];
      const double from = std::isfinite(state[u]) ? state[u] : axis.median;
      propose(space, state, is_full, {u, axis.origin}, moves);
      for (const double choice : axis.choices) propose(space, state, is_full, {u, choice}, moves);
      for (int scale = -3; axis.choices.empty() && scale <= 2; ++scale) {
        for (const double sign : {-1, 1}) {
          propose(space, state, is_full, {u, from + sign * axis.spread * std::pow(3, scale)}, moves);
        }
      }
    }
    const auto gain = [&](const Move& move, const Verdict& after) {
      const Axis& axis = space.axes[move.unit];
      return lambda * (math::square(verdict.lead - aim) - math::square(after.lead - aim)) +
             axis.weight * (axis.distance(axis.origin, state[move.unit]) - axis.distance(axis.origin, move.value));
    };
    const List<Verdict> verdicts = problem.try_moves(state, moves);
    const auto nearness = [&](const Move& move, const Verdict& after) {
      return after.meets_target ? -space.axes[move.unit].distance(space.origin[move.unit], move.value) : -infinity;
    };
    Index best = best_move(moves, verdicts, nearness);
    if (best >= 0 && verdicts[best].meets_target) (overshot = state).value()[moves[best].unit] = moves[best].value;
    for (; raised < 20; ++raised, lambda *= 3) {
      best = best_move(moves, verdicts, gain);
      if (best >= 0 && gain(moves[best], verdicts[best]) > 1e-6) break;
      if (verdict.meets_target) return state;
    }
    if (raised < 20) {
      state[moves[best].unit] = moves[best].value;
      verdict = verdicts[best];
    }
  }
  return verdict.meets_target ? std::optional(state) : overshot;
}

}  // namespace limpid::detail::counterfactual
