#pragma once
#include <cassert>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/tree_shap/game.hpp>

namespace limpid::detail::tree_shap {

/// Describes a node by the edge that leads to it. The defaults describe the root.
struct PathNode {
  std::int32_t parent = -1;
  std::int32_t depth = 0;
  std::int32_t player = -1;     ///< The player of the split above the node.
  std::int32_t previous = 0;    ///< The nearest node above whose edge has the same player, or else the root.
  std::int32_t slot = 0;        ///< The player's number among the path's distinct players.
  std::int32_t slot_count = 0;  ///< How many distinct players the path has so far.
  double share = 1;             ///< The part of the parent's cover that takes this edge.
  double kept = 1;              ///< The product of the shares of this player's edges so far.
};

/// The paths of one tree at a time. Nodes keep the numbers that they have in the tree.
LIMPID_DEFERRED
class Paths {
 public:
  /// Time and memory grow with the square of a path's slots, so a tree with more is refused.
  static constexpr Index max_slots = 2000;

  explicit Paths(const Players& players) : players_(players), latest_(players.size(), 0) {}

  /// Describes every node of `tree`, which must outlive the description. It does not recurse, so any depth is safe.
  void trace(const Tree& tree) {
    tree_ = &tree;
    nodes_ = node_memory_.reserve(size());
    nodes_[0] = PathNode{};
    most_slots_ = 0;
    preorder_.clear();
    stack_.push_back(0);
    while (!stack_.empty()) {
      const std::int32_t entry = stack_.back();
      stack_.pop_back();
      if (entry >= 0) {
        enter(entry);
      } else {
        leave(-entry);
      }
    }
    assert(preorder_.size() == size() && "the root reaches every node");
    if (most_slots_ > max_slots) {
      fail("TreeShap", "a path of a tree tests ", most_slots_, " distinct features, above the limit of ", max_slots,
           "; use permutation_shap");
    }
  }

  [[nodiscard]] const Tree& tree() const { return *tree_; }
  [[nodiscard]] Index size() const { return tree_->nodes.size(); }
  [[nodiscard]] const PathNode& operator[](Index node) const { return nodes_[node]; }

  /// Returns the nodes in depth-first order: each is followed by its left subtree, and then by its right one.
  [[nodiscard]] const List<std::int32_t>& preorder() const { return preorder_; }

  /// Returns the most slots on any path.
  [[nodiscard]] Index most_slots() const { return most_slots_; }

  // These two are for any node but the root.
  [[nodiscard]] const Node& split_above(Index node) const { return tree_->nodes[nodes_[node].parent]; }
  [[nodiscard]] bool is_left(Index node) const { return split_above(node).left == node; }

  /// Finds, for each slot of the path to `node`, the node that the last edge of that slot leads to.
  void find_last_edges(Index node, List<std::int32_t>& last) const {
    last.assign(nodes_[node].slot_count, 0);
    for (Index n = node, unfound = last.size(); unfound > 0; n = nodes_[n].parent) {
      if (last[nodes_[n].slot] > 0) continue;
      last[nodes_[n].slot] = static_cast<std::int32_t>(n);
      --unfound;
    }
  }

 private:
  void enter(std::int32_t node) {
    preorder_.push_back(node);
    const Node& split = tree_->nodes[node];
    if (split.is_leaf()) return;
    assert(split.left > node && split.right > node && "parents come before their children");
    if (node > 0) {
      latest_[nodes_[node].player] = node;
      stack_.push_back(-node);
    }
    describe_child(node, split.right);
    describe_child(node, split.left);
  }

  void leave(std::int32_t node) { latest_[nodes_[node].player] = nodes_[node].previous; }

  void describe_child(std::int32_t parent, std::int32_t child) {
    const Node& split = tree_->nodes[parent];
    const PathNode& above = nodes_[parent];
    PathNode& node = nodes_[child];
    node.parent = parent;
    node.depth = above.depth + 1;
    node.player = static_cast<std::int32_t>(players_.holding(split.feature));
    node.previous = latest_[node.player];
    node.slot = node.previous > 0 ? nodes_[node.previous].slot : above.slot_count;
    node.slot_count = std::max(above.slot_count, node.slot + 1);
    node.share = cover_share(*tree_, split, child);
    node.kept = nodes_[node.previous].kept * node.share;
    most_slots_ = std::max<Index>(most_slots_, node.slot_count);
    stack_.push_back(child);
  }

  const Players& players_;
  const Tree* tree_ = nullptr;
  simd::Scratch<PathNode> node_memory_;
  PathNode* nodes_ = nullptr;
  List<std::int32_t> preorder_;
  List<std::int32_t> latest_;  // For each player, the last node on the current path with an edge of it, or the root.
  List<std::int32_t> stack_;   // The nodes to enter. An entry -n means to leave node n, whose subtree is then done.
  Index most_slots_ = 0;
};

}  // namespace limpid::detail::tree_shap
