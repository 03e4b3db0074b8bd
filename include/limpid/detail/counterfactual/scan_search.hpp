#pragma once
#include <limpid/detail/counterfactual/classic_searches.hpp>
#include <limpid/detail/counterfactual/knapsack.hpp>
#include <limpid/detail/counterfactual/proposals.hpp>

namespace limpid::detail::counterfactual {

/// The default search. Each round varies every unit alone from one state, treats the gains as additive to find the
/// cheapest combinations at many levels of gain, asks the model which of them hold, and tightens the cheapest that
/// does. The first round starts from the case, and later ones from the best answer, where additivity holds best.
LIMPID_DEFERRED
class ScanSearch {
 public:
  ScanSearch(const Problem<>& problem, Random random)
      : problem_(problem),
        space_(problem.space),
        random_(random),
        proposals_(problem.subject, problem.space, random.fork(1)) {}

  [[nodiscard]] std::optional<State> run() && {
    const List<State> unlike = nearest_unlike_rows(problem_, 1, std::min<Index>(256, problem_.rows_left() / 4));
    if (!unlike.empty() && problem_.options.near_data > 0) prototype_ = unlike[0];
    if (!unlike.empty()) tighten(undo_needless(problem_, unlike[0]));

    State from = space_.nearest(space_.origin);
    const bool is_thorough = proposals_.reads_trees();
    Index idle_rounds = 0;
    for (Index round = 0; round < 12 && idle_rounds < 2 && problem_.rows_left() > 0; ++round) {
      const double cost_before = best_cost_;
      const std::optional<State> closest = improve(from, round == 0 ? 12 : 7);
      if (!best_ && !closest) search_at_random();
      if (!best_ && !closest) break;
      from = best_cost_ < cost_before || (best_ && round == 0) || !closest ? *best_ : *closest;
      idle_rounds = !best_ || best_cost_ < 0.995 * cost_before ? 0 : idle_rounds + 1;
      if (best_ && !is_thorough && round >= 4) break;
    }
    if (!best_) search_at_random();
    if (best_ && is_thorough) try_without_each_change();
    return best_;
  }

 private:
  [[nodiscard]] double cost(Index u, double value) const {
    const Axis& axis = space_.axes[u];
    const double pull = prototype_ ? problem_.options.near_data * axis.distance(value, (*prototype_)[u]) : 0;
    return pull + (axis.is_changed(value)
                       ? axis.weight * axis.distance(axis.origin, value) + problem_.options.change_cost
                       : 0);
  }

  [[nodiscard]] double cost(const State& state) const {
    double total = 0;
    for (Index u = 0; u < state.size(); ++u) total += cost(u, state[u]);
    return total;
  }

  /// How far a unit can move before that alone costs more than the best answer.
  [[nodiscard]] double reach(Index u) const {
    return space_.axes[u].weight > 0 ? std::max(0.0, best_cost_ - problem_.options.change_cost) / space_.axes[u].weight
                                     : infinity;
  }

  [[nodiscard]] List<Move> list_moves(const State& from, Index per_unit) {
    proposals_.look_from(from);
    List<Move> moves;
    for (Index u = 0; u < from.size(); ++u) {
      if (u == banned_) continue;
      for (const double value : proposals_.values(u, per_unit, reach(u))) moves.push_back({u, value});
      if (prototype_) moves.push_back({u, (*prototype_)[u]});
      if (space_.axes[u].is_changed(from[u])) moves.push_back({u, space_.axes[u].nearest(space_.origin[u])});
    }
    if (const Index room = problem_.rows_left() * 2 / 3; moves.size() > room) {
      random_.sample_to_front(moves, room);
      moves.resize(room);
    }
    return moves;
  }

  /// One round. Returns a state that misses the target but comes closer than `from`, to go on from.
  std::optional<State> improve(const State& from, Index per_unit) {
    List<Move> moves = list_moves(from, per_unit);
    moves.push_back({0, from[0]});
    const List<Verdict> verdicts = problem_.try_moves(from, moves);
    const double lead = std::max(verdicts.back().lead, -1e100);
    List<List<Offer>> offers;
    for (Index u = 0; u < from.size(); ++u) {
      offers.push_back({{from[u], cost(u, from[u]), 0, space_.axes[u].is_changed(from[u])}});
    }
    for (Index i = 0; i < moves.size(); ++i) {
      const auto [u, value] = moves[i];
      if (verdicts[i].lead > -infinity) {
        offers[u].push_back({value, cost(u, value), verdicts[i].lead - lead, space_.axes[u].is_changed(value)});
      }
    }
    // Tightening often saves a little more than the scan can see.
    const Knapsack<> knapsack(std::move(offers), 1.1 * best_cost_,
                              space_.max_changes() < from.size() ? space_.max_changes() : 0);
    const List<State> states = pick(knapsack, -lead);
    const List<Verdict> outcomes = problem_.try_states(states);
    Index tightened = 0;
    Index overshoots = 0;
    std::optional<State> closest;
    double closest_lead = best_ ? -infinity : lead;
    for (Index i = 0; i < states.size() && tightened < (proposals_.reads_trees() ? 3 : 1); ++i) {
      if (outcomes[i].meets_target || outcomes[i].lead > 0) {
        const bool may_overshoot = !outcomes[i].meets_target && overshoots++ < 4;
        if (outcomes[i].meets_target || may_overshoot) {
          tightened += static_cast<Index>(tighten(states[i], outcomes[i].meets_target));
        }
      } else if (outcomes[i].lead > closest_lead && tightened + overshoots == 0) {
        closest = states[i];
        closest_lead = outcomes[i].lead;
      }
    }
    return closest;
  }

  /// Combinations by rising cost: the first few that should be enough, and a spread of the others, since the gains of a
  /// model that saturates add up to more or less than their sum.
  [[nodiscard]] List<State> pick(const Knapsack<>& knapsack, double needed) const {
    const List<Knapsack<>::Choice>& front = knapsack.front();
    const Index enough =
        std::partition_point(front.begin(), front.end(), [&](const auto& choice) { return choice.gain <= needed; }) -
        front.begin();
    const Index gap = proposals_.reads_trees() ? 1 : 1 + front.size() / 20;
    List<State> states;
    for (Index i = 0; i < front.size(); ++i) {
      if ((front.size() - 1 - i) % gap == 0 || (i >= enough - 2 && i < enough + 6)) {
        states.push_back(knapsack.values(front[i]));
      }
    }
    return states;
  }

  /// Brings each change as near to the case as the target allows, costliest first, and keeps the result if it is the
  /// best. A state that overshoots a range comes back toward it. Returns whether the result meets the target.
  bool tighten(State state, bool meets_target = true) {
    for (const Index u : space_.changed_units(state)) {
      const Axis& axis = space_.axes[u];
      double fails = axis.nearest(axis.origin);
      const auto try_value = [&](double value) {
        const Verdict verdict =
            cost(u, value) < cost(u, state[u]) ? problem_.try_moves(state, {{u, value}})[0] : Verdict{};
        const bool holds = verdict.meets_target || (!meets_target && verdict.lead > 0);
        meets_target = meets_target || verdict.meets_target;
        (holds ? state[u] : fails) = value;
        return holds;
      };
      if (try_value(fails) || axis.is_categorical) continue;
      if (!std::isfinite(fails)) fails = axis.nearest(axis.median);
      for (int halving = 0; halving < (!meets_target ? 20 : proposals_.reads_trees() ? 12 : 8); ++halving) {
        const double middle = proposals_.tidy(u, std::midpoint(fails, state[u]));
        if (middle == fails || middle == state[u]) break;
        try_value(middle);
      }
    }
    if (meets_target && space_.admits(state) && cost(state) < best_cost_) {
      best_ = state;
      best_cost_ = cost(state);
    }
    return meets_target;
  }

  /// For plateaus, where no single change helps and no background row qualifies.
  void search_at_random() {
    List<Index> units = first_indices(space_.axes.size());
    std::erase_if(units, [&](Index u) { return !space_.axes[u].may_move; });
    for (; !units.empty() && !best_ && random_rounds_ < 32 && problem_.rows_left() > 0; ++random_rounds_) {
      List<State> states(128, space_.nearest(space_.origin));
      for (State& state : states) {
        const Index count = 1 + random_.below(std::min(units.size(), space_.max_changes()));
        random_.sample_to_front(units, count);
        for (Index i = 0; i < count; ++i) state[units[i]] = proposals_.random_value(units[i]);
      }
      const List<Verdict> verdicts = problem_.try_states(states);
      for (Index i = 0; i < states.size() && !best_; ++i) {
        if (verdicts[i].meets_target) tighten(states[i]);
      }
    }
  }

  /// Leaves a local optimum by doing without one of its changes. Worth its predictions only where they are cheap.
  void try_without_each_change() {
    List<Index> units = space_.changed_units(*best_);
    units.resize(std::min<Index>(4, units.size()));
    for (const Index u : units) {
      State from = *best_;
      from[u] = space_.axes[u].nearest(space_.origin[u]);
      banned_ = u;
      const double cost_before = best_cost_;
      static_cast<void>(improve(from, 0));
      banned_ = -1;
      if (best_cost_ < cost_before) static_cast<void>(improve(State(*best_), 0));
    }
  }

  const Problem<>& problem_;
  const Space<>& space_;
  Random random_;
  Proposals<> proposals_;
  std::optional<State> prototype_;
  std::optional<State> best_;
  double best_cost_ = infinity;
  Index banned_ = -1;
  int random_rounds_ = 0;
};

}  // namespace limpid::detail::counterfactual
