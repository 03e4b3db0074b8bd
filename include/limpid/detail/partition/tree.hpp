#pragma once
#include <cmath>
#include <limpid/detail/games/player_lists.hpp>
#include <limpid/detail/partition/overview.hpp>
#include <limpid/shap/hierarchy.hpp>

// Fits a hierarchy to a game. Nothing here recurses, since a hierarchy may be as deep as it has players.
namespace limpid::detail::partition {

/// Returns a column of the player, feature or group that `key` names. `named` are the players before any options.
LIMPID_DEFERRED
[[nodiscard]] Index column_of(const char* function, const FeatureKey& key, const Players& players, const Players& named,
                              Index features) {
  if (!key.is_name()) return checked_index(function, "the hierarchy's column", key, features);
  const std::string name = key.name();
  for (const Players* const among : {&players, &named}) {
    const Schema schema = among->schema();
    if (const Index column = schema.has_names() ? schema.find(name, features) : -1; column >= 0) return column;
    for (const Group& player : *among) {
      if (player.name == name) return (*among)[among->position(key)].features[0];
    }
    for (const Group& group : schema.groups()) {
      if (group.name == name) return group.features[0];
    }
  }
  fail(function, "the hierarchy has '", name, "', which is the name of no player or feature");
}

/// Returns the position among `players` for each leaf, or -1 where it does not play or its group has an earlier leaf.
LIMPID_DEFERRED
[[nodiscard]] List<Index> players_of_leaves(const char* function, const Hierarchy& hierarchy, const Players& players,
                                            const Players& named, Index features) {
  List<Index> positions;
  List<Index> mentions(players.size(), 0);
  for (const FeatureKey& key : hierarchy.leaves()) {
    const Index position = players.holding(column_of(function, key, players, named, features));
    if (position >= 0 && ++mentions[position] > players[position].features.size()) {
      fail(function, "the hierarchy has '", players[position].name, "' twice; give each player one place");
    }
    positions.push_back(position >= 0 && mentions[position] == 1 ? position : -1);
  }
  for (Index p = 0; p < players.size(); ++p) {
    if (mentions[p] == 0) fail(function, "the hierarchy lacks '", players[p].name, "'; give each player one place");
  }
  return positions;
}

struct Node {
  List<Index> members{};  ///< It is empty for a player.
  Index parent = -1;
  Index first = 0;          ///< Where its players begin in `Tree::order`.
  Index players = 1;        ///< How many it holds.
  double size = 0;          ///< The sum of their sizes in the hierarchy.
  bool is_halving = false;  ///< Its two members are halves of a larger group, which the hierarchy does not divide.
};

/// A hierarchy over the active players alone. Each node comes after its members, and the last is the root.
struct Tree {
  List<Node> nodes{};
  List<Index> order{};  ///< The active players, with those of each node side by side.

  [[nodiscard]] Index root() const { return nodes.size() - 1; }
};

/// Whether a group of more than two stays as it is, or becomes pairs of pairs.
enum class LargeGroups { whole, halved };

/// Appends the node of these members and returns its number.
LIMPID_DEFERRED
Index add_group(Tree& tree, List<Index> members, bool is_halving) {
  Node group{.players = 0, .is_halving = is_halving};
  for (const Index member : members) {
    tree.nodes[member].parent = tree.nodes.size();
    group.players += tree.nodes[member].players;
    group.size += tree.nodes[member].size;
  }
  group.members = std::move(members);
  tree.nodes.push_back(std::move(group));
  return tree.root();
}

/// Joins neighbours among `members` until one node is left, and returns that.
LIMPID_DEFERRED
Index add_halved_group(Tree& tree, List<Index> members) {
  while (members.size() > 1) {
    List<Index> pairs;
    for (Index i = 0; i < members.size(); i += 2) {
      pairs.push_back(i + 1 < members.size() ? add_group(tree, {members[i], members[i + 1]}, true) : members[i]);
    }
    members = std::move(pairs);
  }
  return members[0];
}

/// Returns the tree of the leaves for which `active` holds a number, and not -1. Those are 0 to `players` - 1, and each
/// is also its player's node. To leave an idle player out changes no other's value.
LIMPID_DEFERRED
[[nodiscard]] Tree make_tree(const Hierarchy& hierarchy, List<Index> active, Index players, LargeGroups large) {
  Tree tree{.nodes = List<Node>(players), .order = List<Index>(players)};
  for (Index leaf = 0; leaf < active.size(); ++leaf) {
    if (active[leaf] >= 0) tree.nodes[active[leaf]].size = hierarchy.size_of(leaf);
  }
  List<Index>& node_of = active;  // It grows by an entry for each of the hierarchy's groups.
  for (const List<Index>& group : hierarchy.groups()) {
    List<Index> members;
    for (const Index member : group) {
      if (node_of[member] >= 0) members.push_back(node_of[member]);
    }
    if (members.size() < 2) {
      node_of.push_back(members.empty() ? -1 : members[0]);
    } else if (members.size() > 2 && large == LargeGroups::halved) {
      node_of.push_back(add_halved_group(tree, std::move(members)));
    } else {
      node_of.push_back(add_group(tree, std::move(members), false));
    }
  }
  for (Index node = tree.root(); node >= 0; --node) {
    Index first = tree.nodes[node].first;
    if (node < players) tree.order[first] = node;
    for (const Index member : tree.nodes[node].members) {
      tree.nodes[member].first = first;
      first += tree.nodes[member].players;
    }
  }
  return tree;
}

/// Returns how many coalitions the exact values take, which may be infinite.
LIMPID_DEFERRED
[[nodiscard]] double exact_cost(const Tree& tree) {
  List<double> cuts(tree.nodes.size(), 0.0);  // Each node's, and those below it, for one of its contexts.
  for (Index node = tree.order.size(); node < tree.nodes.size(); ++node) {
    const double subsets = std::exp2(static_cast<double>(tree.nodes[node].members.size()));
    cuts[node] = subsets - 2;
    for (const Index member : tree.nodes[node].members) cuts[node] += cuts[member] > 0 ? cuts[member] * subsets / 2 : 0;
  }
  return 2 + (cuts.empty() ? 0 : cuts.back());
}

}  // namespace limpid::detail::partition
