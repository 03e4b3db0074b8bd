#pragma once
#include <limpid/shap/hierarchy.hpp>

// Makes hierarchies, and checks that each is one tree.
namespace limpid {
namespace detail::partition {

LIMPID_DEFERRED
void require_one_tree(Index players, const List<List<Index>>& groups) {
  const char* const function = "Hierarchy";
  require_at_least(function, "the number of players", players, 1);
  List<char> is_joined(players + groups.size(), 0);
  for (Index node = players; node < is_joined.size(); ++node) {
    const List<Index>& members = groups[node - players];
    if (members.size() < 2) fail(function, "node ", node, " must join at least 2 nodes, but joins ", members.size());
    for (const Index member : members) {
      if (member < 0 || member >= node) {
        fail(function, "node ", node, " joins node ", member, ", but can join only nodes 0 to ", node - 1);
      }
      if (is_joined[member] != 0) fail(function, "node ", member, " is joined twice; each node has one parent");
      is_joined[member] = 1;
    }
  }
  for (Index node = 0; node + 1 < is_joined.size(); ++node) {
    if (is_joined[node] == 0) fail(function, "node ", node, " is never joined; go on until one node holds them all");
  }
}

LIMPID_DEFERRED
[[nodiscard]] Index count_leaves(const Hierarchy::Branch& branch) {
  if (branch.is_player) return 1;
  if (branch.members.empty()) fail("Hierarchy", "a group is empty; leave it out");
  Index leaves = 0;
  for (const Hierarchy::Branch& member : branch.members) leaves += count_leaves(member);
  return leaves;
}

/// Appends the leaves and groups of a branch, and returns its node. A group of one is its member.
LIMPID_DEFERRED
Index add_branch(const Hierarchy::Branch& branch, Index players, List<FeatureKey>& leaves, List<List<Index>>& groups) {
  if (branch.is_player) {
    leaves.push_back(branch.player);
    return leaves.size() - 1;
  }
  List<Index> members;
  for (const Hierarchy::Branch& member : branch.members) members.push_back(add_branch(member, players, leaves, groups));
  if (members.size() == 1) return members[0];
  groups.push_back(std::move(members));
  return players + groups.size() - 1;
}

/// Appends the groups that halve `count` players from `first` on, and returns their node.
LIMPID_DEFERRED
Index add_halves(Index first, Index count, Index players, List<List<Index>>& groups) {
  if (count <= 1) return first;
  const Index left = add_halves(first, count / 2, players, groups);
  const Index right = add_halves(first + count / 2, count - count / 2, players, groups);
  groups.push_back({left, right});
  return players + groups.size() - 1;
}

}  // namespace detail::partition

LIMPID_ENTRY
Hierarchy Hierarchy::over(FeatureList leaves, List<List<Index>> groups) {
  detail::partition::require_one_tree(leaves.size(), groups);
  Hierarchy made;
  made.leaves_.swap(leaves);
  made.groups_ = std::move(groups);
  return made;
}

LIMPID_ENTRY
Hierarchy Hierarchy::from_groups(Index players, List<List<Index>> groups) {
  detail::require_at_least("Hierarchy", "the number of players", players, 1);
  FeatureList leaves;
  for (Index player = 0; player < players; ++player) leaves.emplace_back(player);
  return over(std::move(leaves), std::move(groups));
}

LIMPID_ENTRY
Hierarchy Hierarchy::from_merges(Index players, const List<std::pair<Index, Index>>& merges) {
  List<List<Index>> groups;
  for (const std::pair<Index, Index>& merge : merges) groups.push_back({merge.first, merge.second});
  return from_groups(players, std::move(groups));
}

LIMPID_ENTRY
Hierarchy Hierarchy::nested(const Branch& root) {
  Hierarchy made;
  detail::partition::add_branch(root, detail::partition::count_leaves(root), made.leaves_, made.groups_);
  return made;
}

LIMPID_ENTRY
Hierarchy Hierarchy::balanced(Index players) {
  List<List<Index>> groups;
  detail::partition::add_halves(0, players, players, groups);
  return from_groups(players, std::move(groups));
}

LIMPID_ENTRY
Hierarchy Hierarchy::with_sizes(List<double> sizes) const {
  if (sizes.size() != players())
    detail::fail("Hierarchy", "there are ", sizes.size(), " sizes for ", players(), " leaves");
  double total = 0;
  for (const double size : sizes) {
    total += size;
    if (!(size > 0 && total < infinity))
      detail::fail("Hierarchy", "a size is ", size, " but must be finite and above 0");
  }
  Hierarchy sized = *this;
  sized.sizes_ = std::move(sizes);
  return sized;
}

}  // namespace limpid
