#pragma once
#include <limpid/detail/tree_shap/columns.hpp>
#include <limpid/detail/tree_shap/game.hpp>

// Two players are *joined* if some path of some tree tests both. No other pair can interact.
namespace limpid::detail::tree_shap {

/// Returns the joined pairs by their positions among the players, each once.
LIMPID_DEFERRED
[[nodiscard]] List<FeaturePair> joined_pairs(const TreeGame& game) {
  Renumbering<> tested(game.players.size());
  std::vector<bool> is_joined;  // This has a bit for each pair of the players tested so far, by their new numbers.
  List<FeaturePair> pairs;
  const auto join = [&](Index one, Index other) {
    const Index a = tested.number(one);
    const Index b = tested.number(other);
    const Index later = std::max(a, b);
    const auto bit = static_cast<std::size_t>(later * (later - 1) / 2 + std::min(a, b));
    if (bit >= is_joined.size()) is_joined.resize(bit + 1);
    if (!is_joined[bit]) pairs.push_back({one, other});
    is_joined[bit] = true;
  };
  List<Index> parents;
  for (const Tree& tree : game.model.trees()) {
    const auto player_at = [&](Index node) { return game.players.holding(tree.nodes[node].feature); };
    parents.assign(tree.nodes.size(), -1);
    for (Index n = 0; n < tree.nodes.size(); ++n) {  // Parents come before their children.
      if (tree.nodes[n].is_leaf()) continue;
      for (const Index child : {tree.nodes[n].left, tree.nodes[n].right}) parents[child] = n;
      for (Index above = parents[n]; above >= 0; above = parents[above]) {
        if (player_at(above) != player_at(n)) join(player_at(above), player_at(n));
      }
    }
  }
  return pairs;
}

/// Returns the index of every pair. In a wide model, those that are not joined take no room.
/// `find_joined()` returns the others.
template <class FindJoined>
[[nodiscard]] PairIndex index_of_all_pairs(const char* function, Index players, const FindJoined& find_joined) {
  constexpr Index most_dense_players = 256;  // Their pairs take 256 KB for a row, and need no search.
  PairIndex dense(function, players, {});
  if (players <= most_dense_players) return dense;
  List<FeaturePair> joined = find_joined();
  constexpr Index numbers_per_listed_pair = 3;  // The list holds its two positions, beside its value.
  if (joined.size() * numbers_per_listed_pair > dense.size()) return dense;
  return PairIndex::sparse(function, players, std::move(joined));
}

}  // namespace limpid::detail::tree_shap
