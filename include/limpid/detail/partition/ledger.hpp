#pragma once
#include <array>
#include <limpid/detail/games/coalition_calls.hpp>
#include <limpid/detail/partition/tree.hpp>

namespace limpid::detail::partition {

/// A context of a node and some of its members, one bit for each.
struct Cut {
  Index node = -1;
  Index context = 0;
  Index members = 0;
};

/// An open context. Coalitions are known by their *entries* in the ledger.
struct Context {
  Cut outer{};        ///< The context as a cut of the node's parent. The root's has no node.
  Index without = 0;  ///< The entry of the context alone.
  Index with = 1;     ///< The entry of the context and the node.
  /// In a group of two, the entry of the context and the first member, and that with the second; -1 until it is cut.
  std::array<Index, 2> cuts{-1, -1};
};

/// What has been asked of one game. Entry 0 is the empty coalition, entry 1 the full one, and the cuts follow.
LIMPID_DEFERRED
class Ledger {
 public:
  /// Asks for the ends. `tree` and `calls` must outlive it.
  Ledger(const Tree& tree, games::CoalitionCalls& calls, const Execution& execution)
      : tree_(tree), calls_(calls), ends_(calls.end_worths(execution)), contexts_(tree.nodes.size()) {
    worths_.insert(worths_.end(), ends_.data(), ends_.data() + ends_.size());
    if (!contexts_.empty()) contexts_.back().emplace_back();
  }

  [[nodiscard]] const Tree& tree() const { return tree_; }
  [[nodiscard]] const Matrix& ends() const { return ends_; }
  [[nodiscard]] Index outputs() const { return ends_.cols(); }
  [[nodiscard]] const List<Context>& contexts(Index node) const { return contexts_[node]; }

  /// Returns the number of entries, with those whose worths have yet to be asked for.
  [[nodiscard]] Index entries() const { return worths_.size() / outputs() + waiting_.size(); }

  [[nodiscard]] double worth(Index entry, Index output) const { return worths_[entry * outputs() + output]; }

  /// Returns the entry of a new cut, whose worth is known after the next `ask`.
  Index enter(const Cut& cut) {
    waiting_.push_back(cut);
    return entries() - 1;
  }

  void open(Index node, const Context& context) { contexts_[node].push_back(context); }

  /// Enters the cut of a group of two in which member `leader`, 0 or 1, comes first, and opens the members' contexts.
  void cut_pair(Index node, Index context, std::size_t leader) {
    const Cut cut{.node = node, .context = context, .members = Index{1} << leader};
    Context& whole = contexts_[node][context];
    const Index entry = whole.cuts[leader] = enter(cut);
    const List<Index>& members = tree_.nodes[node].members;
    open(leader == 0 ? members[0] : members[1],
         {.outer = {.node = node, .context = context}, .without = whole.without, .with = entry});
    open(leader == 0 ? members[1] : members[0], {.outer = cut, .without = entry, .with = whole.with});
  }

  /// Asks the game about the cuts that were entered since the last time.
  void ask(const Execution& execution) {
    if (waiting_.empty()) return;
    const auto make = [this](Index number, std::span<double> coalition) { write(waiting_[number], coalition); };
    const Matrix answers = calls_.worths(waiting_.size(), make, execution);
    worths_.insert(worths_.end(), answers.data(), answers.data() + answers.size());
    waiting_.clear();
  }

 private:
  void write(Cut cut, std::span<double> coalition) const {
    std::fill(coalition.begin(), coalition.end(), 0.0);
    double* const is_present = coalition.data();
    for (; cut.node >= 0; cut = contexts_[cut.node][cut.context].outer) {
      const List<Index>& members = tree_.nodes[cut.node].members;
      for (Index m = 0; m < members.size(); ++m) {
        if (((cut.members >> m) & 1) == 0) continue;
        const Node& member = tree_.nodes[members[m]];
        for (Index i = 0; i < member.players; ++i) is_present[tree_.order[member.first + i]] = 1;
      }
    }
  }

  const Tree& tree_;
  games::CoalitionCalls& calls_;
  Matrix ends_;
  List<List<Context>> contexts_;
  List<double> worths_;  // Entry after entry, each with all its outputs.
  List<Cut> waiting_;
};

}  // namespace limpid::detail::partition
