#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/counterfactual/knapsack.hpp>
#include <limpid/detail/counterfactual/problem.hpp>

// counterfactual_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::counterfactual {

/// A scan under limits. The moves of variables that limit each other cannot be combined freely, so each *cluster* of
/// such variables is one item of the knapsack. Its offers are *trials*: a few moves together, which obey the limits.
/// Any other variable is a cluster by itself. The problem and the base must outlive it.
LIMPID_DEFERRED
class JointScan {
 public:
  /// Predicts the trials that come of `moves`, and no more than `most_rows` rows unless those are more.
  JointScan(const Problem<>& problem, const Candidate& base, const List<Move>& moves, Index most_rows, Random& random)
      : space_(problem.space), base_(base), cluster_of_(first_indices(space_.size())) {
    for (const PairLimit<>& limit : space_.limits()) {
      const Index absorbed = cluster_of_[limit.party(1).variable];
      std::replace(cluster_of_.begin(), cluster_of_.end(), absorbed, Index{cluster_of_[limit.party(0).variable]});
    }
    trials_.emplace_back();  // This one changes nothing, and so gets the base's own lead.
    for (const Move& move : moves) add_trial(base, move);
    add_tight_trials();
    add_sliding_trials(moves);
    add_double_trials(moves, random);
    trials_.resize(std::min(trials_.size(), std::max(most_rows, moves.size() + 1)));

    cases::Point start(problem.subject.features());
    space_.write(base, start.data());
    verdicts_ = problem.try_rows(trials_.size(), [&](Index i, double* row) {
      std::copy(start.begin(), start.end(), row);
      for (const Move& move : trials_[i].moves) space_.write_move(move, row);
    });
  }

  [[nodiscard]] double base_lead() const { return std::max(verdicts_.front().lead, -largest_lead); }

  /// Returns each cluster's offers, whose values number the trials. `cost(v, value)` is that of one variable.
  template <class Cost>
  [[nodiscard]] List<List<Offer>> offers(const Cost& cost) const {
    const auto changes = [&](Index v, double x) { return static_cast<std::int32_t>(space_.domain(v).is_changed(x)); };
    List<List<Offer>> offers(space_.size(), List<Offer>(1));
    for (Index v = 0; v < space_.size(); ++v) {
      Offer& as_in_base = offers[cluster_of_[v]].front();
      as_in_base.cost += cost(v, base_[v]);
      as_in_base.changes += changes(v, base_[v]);
    }
    for (Index i = 1; i < trials_.size(); ++i) {
      if (!verdicts_[i].is_known()) continue;
      Offer offer = offers[trials_[i].cluster].front();
      for (const auto& [v, value] : trials_[i].moves) {
        offer.cost += cost(v, value) - cost(v, base_[v]);
        offer.changes += changes(v, value) - changes(v, base_[v]);
      }
      // Through a derived feature, a trial may also undo a change in another cluster.
      offers[trials_[i].cluster].push_back({.value = static_cast<double>(i),
                                            .cost = std::max(offer.cost, 0.0),
                                            .gain = verdicts_[i].lead - base_lead(),
                                            .changes = std::max(offer.changes, 0)});
    }
    return offers;
  }

  /// Returns the candidate that the values of one offer for each cluster stand for.
  [[nodiscard]] Candidate combine(const List<double>& chosen) const {
    Candidate candidate = base_;
    for (const double number : chosen) {
      for (const Move& move : trials_[static_cast<Index>(number)].moves) candidate[move.variable] = move.value;
    }
    space_.mend(candidate);
    return candidate;
  }

 private:
  struct Trial {
    Index cluster = 0;
    List<Move> moves{};
  };

  /// Adds the trial that makes a move from `from`, which differs from the base only in the move's cluster.
  void add_trial(const Candidate& from, const Move& move) {
    Trial trial{.cluster = cluster_of_[move.variable], .moves = {move}};
    if (space_.may_push(move.variable)) {
      const Candidate moved = space_.after(from, move);
      trial.moves.clear();
      for (Index v = 0; v < space_.size(); ++v) {
        if (!is_same_value(moved[v], base_[v])) trial.moves.push_back({v, moved[v]});
      }
    }
    if (!trial.moves.empty()) trials_.push_back(std::move(trial));
  }

  /// Takes each variable of a limit as far as it can go without a change to its partner, or a further one.
  void add_tight_trials() {
    for (const PairLimit<>& limit : space_.limits()) {
      for (const Index side : {0, 1}) {
        const Party& party = limit.party(side);
        const Index partner = limit.party(1 - side).variable;
        const List<double> both{base_[partner], space_.domain(partner).least_change()};
        for (const double held : math::distinct(math::sorted(math::finite_values(both)))) {
          const std::optional<double> tight =
              permitted_within(space_.domain(party.variable), limit.room_for(side, held), -party.best_of({}));
          Candidate from = base_;
          from[partner] = held;
          if (tight) add_trial(from, {party.variable, *tight});
        }
      }
    }
  }

  /// Repeats each move with the rest of its cluster undone, so that the partners only change as far as it pushes them.
  void add_sliding_trials(const List<Move>& moves) {
    for (const Move& move : moves) {
      if (!space_.may_push(move.variable)) continue;
      Candidate from = base_;
      bool has_undone = false;
      for (Index v = 0; v < space_.size(); ++v) {
        if (v == move.variable || cluster_of_[v] != cluster_of_[move.variable]) continue;
        from[v] = space_.domain(v).least_change();
        has_undone = has_undone || !is_same_value(from[v], base_[v]);
      }
      if (has_undone) add_trial(from, move);
    }
  }

  /// Pairs each move with a random one of another variable in its cluster, since both may help in their own right.
  void add_double_trials(const List<Move>& moves, Random& random) {
    List<List<Move>> by_cluster(space_.size());
    for (const Move& move : moves) by_cluster[cluster_of_[move.variable]].push_back(move);
    for (const Move& move : moves) {
      if (!space_.may_push(move.variable)) continue;
      List<Move> others = by_cluster[cluster_of_[move.variable]];
      std::erase_if(others, [&](const Move& other) { return other.variable == move.variable; });
      if (!others.empty()) add_trial(space_.after(base_, others[random.below(others.size())]), move);
    }
  }

  const SearchSpace<>& space_;
  const Candidate& base_;
  List<Index> cluster_of_;  // A cluster has the number of one of its variables.
  List<Trial> trials_;
  List<Verdict> verdicts_;
};

}  // namespace limpid::detail::counterfactual
