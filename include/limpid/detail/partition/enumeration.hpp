#pragma once
#include <bit>
#include <limpid/detail/games/estimate.hpp>
#include <limpid/detail/games/weights.hpp>
#include <limpid/detail/partition/ledger.hpp>

namespace limpid::detail::partition {

/// Finds the exact values from every cut. Within a context, a group's members share its gain by their Shapley values.
LIMPID_DEFERRED
class Enumeration {
 public:
  /// The ledger must hold the ends alone, and the budget must cover `exact_cost`.
  Enumeration(Ledger<>& ledger, const Execution& execution)
      : ledger_(ledger), tree_(ledger.tree()), first_entry_(tree_.nodes.size()), chances_(tree_.nodes.size()) {
    if (!chances_.empty()) chances_.back().push_back(1);
    for (Index node = tree_.root(); node >= tree_.order.size(); --node) enter_cuts(node);
    ledger.ask(execution);
  }

  [[nodiscard]] List<games::Estimate> values() const {
    const Index players = tree_.order.size();
    List<games::Estimate> estimates(ledger_.outputs(), {.values = List<double>(players, 0.0)});
    const auto add_gain = [&](Index player, const Context& context, double chance) {
      for (Index output = 0; output < estimates.size(); ++output) {
        const double gain = ledger_.worth(context.with, output) - ledger_.worth(context.without, output);
        estimates[output].values[player] += chance * gain;
      }
    };
    if (players == 1) add_gain(0, Context(), 1);
    for (Index node = players; node < tree_.nodes.size(); ++node) {
      for_each_inner_context(node, [&](Index member, const Context& context, double chance) {
        if (member < players) add_gain(member, context, chance);
      });
    }
    return estimates;
  }

 private:
  /// Returns the bits of all of a group's members.
  [[nodiscard]] Index everyone(Index node) const { return (Index{1} << tree_.nodes[node].members.size()) - 1; }

  /// The players' own contexts are not stored, since a large group would have very many.
  void enter_cuts(Index node) {
    first_entry_[node] = ledger_.entries();
    for (Index context = 0; context < ledger_.contexts(node).size(); ++context) {
      for (Index members = 1; members < everyone(node); ++members) ledger_.enter({node, context, members});
    }
    for_each_inner_context(node, [&](Index member, const Context& context, double chance) {
      if (member < tree_.order.size()) return;
      ledger_.open(member, context);
      chances_[member].push_back(chance);
    });
  }

  [[nodiscard]] Index entry_of(const Cut& cut) const {
    const Context& context = ledger_.contexts(cut.node)[cut.context];
    if (cut.members == 0) return context.without;
    if (cut.members == everyone(cut.node)) return context.with;
    return first_entry_[cut.node] + cut.context * (everyone(cut.node) - 1) + cut.members - 1;
  }

  /// Visits each member of a group with each of its contexts, and the chance of that in a random order.
  template <class Visit>
  void for_each_inner_context(Index node, const Visit& visit) const {
    const List<Index>& members = tree_.nodes[node].members;
    const games::CoalitionWeights weights(members.size(), Attribution::shapley);
    for (Index context = 0; context < chances_[node].size(); ++context) {
      for (Index before = 0; before < everyone(node); ++before) {
        const Cut cut{node, context, before};
        const Index in = std::popcount(static_cast<std::uint64_t>(before));
        const double chance = chances_[node][context] * weights(in, members.size() - 1 - in);
        for (Index m = 0; m < members.size(); ++m) {
          const Index after = before | (Index{1} << m);
          if (after == before) continue;
          visit(members[m], {.outer = cut, .without = entry_of(cut), .with = entry_of({node, context, after})}, chance);
        }
      }
    }
  }

  Ledger<>& ledger_;
  const Tree& tree_;
  List<Index> first_entry_;     // That of each group's first cut. The others follow, context after context.
  List<List<double>> chances_;  // Of each group's contexts.
};

}  // namespace limpid::detail::partition
