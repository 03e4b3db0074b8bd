#pragma once
#include <limpid/core/feature_key.hpp>
#include <utility>

namespace limpid {

/// A tree that joins players into ever larger groups: tokens into phrases, segments into regions, or columns into
/// families. `partition_shap` shares the credit along it.
///
///     limpid::Hierarchy::nested({{"height", "weight"}, {"age", {"income", "debt"}}})
///     limpid::Hierarchy::from_merges(3, {{0, 1}, {2, 3}})
///
/// Its *nodes* are numbered as in SciPy's `linkage`: first the leaves, and then the groups, each after its members. The
/// last node is the root. A leaf stands for a player as a result's look-up does, by column number or name. The tokens
/// of a text and the segments of an image are their own columns.
class Hierarchy {
 public:
  /// A player, or a group of branches in braces.
  struct Branch {
    /// A column number or a name makes a leaf, and a list of branches makes a group.
    template <std::convertible_to<FeatureKey> Key>
    Branch(const Key& key) : player(key), is_player(true) {}
    Branch(std::initializer_list<Branch> branches) : members(branches) {}
    Branch(std::vector<Branch> branches) : members(std::move(branches)) {}

    FeatureKey player;            ///< Only a leaf has one.
    bool is_player = false;       ///< It is a leaf, and not a group.
    std::vector<Branch> members;  ///< Only a group has any.
  };

  /// Makes an empty hierarchy, which stands for none.
  Hierarchy() = default;

  /// Makes the hierarchy in which leaf i is player i, and merge i joins two earlier nodes into node `players + i`.
  /// @throws InvalidArgument unless the merges use each node but the last exactly once.
  LIMPID_ENTRY
  [[nodiscard]] static Hierarchy from_merges(Index players, const List<std::pair<Index, Index>>& merges);

  /// Does the same with groups of two or more earlier nodes.
  LIMPID_ENTRY
  [[nodiscard]] static Hierarchy from_groups(Index players, List<List<Index>> groups);

  /// Does the same where leaf i is the player `leaves[i]`.
  LIMPID_ENTRY
  [[nodiscard]] static Hierarchy over(FeatureList leaves, List<List<Index>> groups);

  /// Makes the hierarchy that the braces show. Its leaves are numbered in the order in which they are written.
  /// @throws InvalidArgument if a group is empty.
  LIMPID_ENTRY
  [[nodiscard]] static Hierarchy nested(const Branch& root);

  /// Halves the players in their order, again and again. It suits players whose neighbours belong with them, such as
  /// the steps of a time series.
  /// @throws InvalidArgument if there are no players.
  LIMPID_ENTRY
  [[nodiscard]] static Hierarchy balanced(Index players);

  /// Returns the same tree with a size for each leaf, such as a segment's area. Where nothing else is known, a group
  /// shares its credit in proportion to them. They are equal by default, and no exact value depends on them.
  /// @throws InvalidArgument unless there is one for each leaf, finite and above 0.
  LIMPID_ENTRY
  [[nodiscard]] Hierarchy with_sizes(List<double> sizes) const;

  /// Returns whether it has no leaves, and so stands for none.
  [[nodiscard]] bool empty() const { return leaves_.empty(); }

  /// Returns the number of leaves.
  [[nodiscard]] Index players() const { return leaves_.size(); }

  /// Returns the player of each leaf.
  [[nodiscard]] const List<FeatureKey>& leaves() const& { return leaves_; }
  [[nodiscard]] List<FeatureKey> leaves() const&& { return leaves_; }

  /// Returns the members of each group. Group i is node `players() + i`.
  [[nodiscard]] const List<List<Index>>& groups() const& { return groups_; }
  [[nodiscard]] List<List<Index>> groups() const&& { return groups_; }

  /// Returns the size of a leaf, whose number is not checked.
  [[nodiscard]] double size_of(Index leaf) const { return sizes_.empty() ? 1 : sizes_[leaf]; }

 private:
  List<FeatureKey> leaves_;
  List<List<Index>> groups_;
  List<double> sizes_;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/partition/hierarchy_impl.hpp>
#endif
