#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/games/estimate.hpp>
#include <limpid/detail/partition/descent.hpp>
#include <queue>

// Spends a budget that is too small for the exact values. Each round hands the credit down, and then makes the cuts
// that promise to remove the most squared error, as one batch.
namespace limpid::detail::partition {

/// The least unrest in steering and in errors, since a game may only seem additive. The values take it as it seems.
inline constexpr double assumed_unrest = 0.02;

/// Chooses the cuts of one round.
LIMPID_DEFERRED
class Round {
 public:
  Round(Ledger<>& ledger, Index output)
      : ledger_(ledger), descent_(ledger, output, assumed_unrest), plans_(ledger.tree().nodes.size()) {
    for (Index node = ledger.tree().order.size(); node < plans_.size(); ++node) {
      if (descent_[node].contexts.empty()) continue;
      list_cuts(node);
      offer(node);
    }
  }

  /// Enters `count` cuts, or all that can be made in the open contexts if those are fewer.
  void choose(Index count) {
    for (Index chosen = 0; chosen < count && !offers_.empty(); ++chosen) {
      const Index node = offers_.top().second;
      offers_.pop();
      Plan& plan = plans_[node];
      const Index context = plan.uncut[plan.leader].back();
      plan.uncut[plan.leader].pop_back();
      plan.division.add(descent_[node].contexts[context], plan.leader, 0);
      ledger_.cut_pair(node, context, plan.leader);
      offer(node);
    }
  }

 private:
  /// A group's cuts that can still be made.
  struct Plan {
    Division division{};                 ///< It takes in the cuts of this round too.
    std::array<List<Index>, 2> uncut{};  ///< For each leader, the contexts in rising order of their activity.
    std::size_t leader = 0;              ///< That of the cut on offer.
  };

  void list_cuts(Index node) {
    Plan& plan = plans_[node];
    plan.division = descent_[node].division;
    List<double> quietness;
    for (const Signs& context : descent_[node].contexts) quietness.push_back(-context.activity);
    for (const Index context : largest(quietness, quietness.size())) {
      for (const std::size_t leader : {0U, 1U}) {
        if (ledger_.contexts(node)[context].cuts[leader] < 0) plan.uncut[leader].push_back(context);
      }
    }
  }

  /// Offers the better of a group's two next cuts.
  void offer(Index node) {
    constexpr double first_bonus = 2;  // A group's first cut also opens the way to everything below it.
    constexpr double thinning = 0.25;  // A large group spreads its error thinly, though seldom evenly.
    Plan& plan = plans_[node];
    double best = -1;
    for (const std::size_t leader : {0U, 1U}) {
      if (plan.uncut[leader].empty()) continue;
      const double promise = plan.division.promise(descent_[node].contexts[plan.uncut[leader].back()], leader);
      if (promise <= best) continue;
      best = promise;
      plan.leader = leader;
    }
    if (best < 0) return;
    if (ledger_.contexts(ledger_.tree().nodes[node].members[0]).empty()) best *= first_bonus;
    offers_.emplace(best * std::pow(ledger_.tree().nodes[node].size, -thinning), node);
  }

  Ledger<>& ledger_;
  Descent<> descent_;
  List<Plan> plans_;
  std::priority_queue<std::pair<double, Index>> offers_;  // Each group's best promise.
};

/// Fills the ledger up to `budget` entries, or until every cut is made. `output` decides where they go.
LIMPID_DEFERRED
void refine(Ledger<>& ledger, Index budget, Index output, const Execution& execution) {
  // Large rounds make better batches, and growing ones keep the total time near linear. But a round goes only one level
  // deeper, so a small budget needs small rounds to reach the players.
  constexpr Index wanted_rounds = 16;
  const Index smallest_round = std::clamp<Index>(budget / wanted_rounds, 2, 8);
  constexpr Index growth_divisor = 8;
  while (ledger.entries() < budget) {
    const Index before = ledger.entries();
    Round<>(ledger, output).choose(std::min(std::max(smallest_round, before / growth_divisor), budget - before));
    if (ledger.entries() == before) return;
    const auto share = [budget](Index entries) { return static_cast<double>(entries) / static_cast<double>(budget); };
    ledger.ask(stage(execution, share(before), share(ledger.entries())));
  }
}

/// Returns each output's values, with the errors that the divisions admit to.
LIMPID_DEFERRED
[[nodiscard]] List<games::Estimate> refined_values(const Ledger<>& ledger) {
  constexpr double no_unrest = 1e-6;  // Much less would let rounding errors into the slopes.
  // The cuts go where the gains look large, so what hides elsewhere is underrated.
  constexpr double error_margin = 1.5;
  List<games::Estimate> estimates(ledger.outputs());
  for (Index output = 0; output < estimates.size(); ++output) {
    const Descent<> trusting(ledger, output, no_unrest);
    const Descent<> wary(ledger, output, assumed_unrest);
    for (Index player = 0; player < ledger.tree().order.size(); ++player) {
      estimates[output].values.push_back(trusting[player].mean.gain * trusting.unit());
      estimates[output].errors.push_back(error_margin * std::sqrt(wary[player].variance) * wary.unit());
    }
  }
  return estimates;
}

}  // namespace limpid::detail::partition
