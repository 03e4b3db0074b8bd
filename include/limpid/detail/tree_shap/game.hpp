#pragma once
#include <limpid/core/players.hpp>
#include <limpid/detail/trees/ensemble_inside.hpp>
#include <limpid/models/ensemble.hpp>
#include <limpid/shap/attribution.hpp>
#include <limpid/shap/interactions.hpp>

// What every TreeSHAP path shares: the game, and each node's place on its path. docs/tree-shap.md has the derivation.

namespace limpid::detail::tree_shap {

/// The part of a split's cover that goes to `child`. A split that no training row reached is divided evenly.
[[nodiscard]] inline double cover_share(const Tree& tree, const Node& split, Index child) {
  const double total = tree.covers.empty() ? 0 : tree.covers[split.left] + tree.covers[split.right];
  return total > 0 ? tree.covers[child] / total : 0.5;
}

/// A leaf counts for a coalition if the row meets its conditions on the players inside. It is then worth its value
/// times the share of the training cover, or of the background, that meets its conditions on the players outside.
struct TreeGame {
  TreeEnsemble model;
  Players players;
  Attribution attribution = Attribution::shapley;
  bool is_rescaled = false;           ///< Whether results are carried through the link.
  List<double> base_margins{};        ///< The worth of the empty coalition.
  List<double> background_columns{};  ///< Column after column.
  List<double> background_weights{};  ///< They sum to 1. Empty for the path-dependent game.
  /// The caller's model, which claims to be these trees. It is kept if there were no rows yet to compare the two on.
  std::optional<ModelRef> claimant{};

  [[nodiscard]] bool is_interventional() const { return !background_weights.empty(); }
  [[nodiscard]] const Routing& routing() const { return model.parts().routing; }

  [[nodiscard]] DataView background() const {
    return {background_columns.data(), background_weights.size(), model.features(), 1, background_weights.size()};
  }

  LIMPID_DEFERRED
  void set_background(DataView rows, List<double> weights) {
    background_weights = std::move(weights);
    background_columns.resize(rows.rows() * rows.cols());
    for (Index j = 0; j < rows.cols(); ++j) rows.copy_column(j, &background_columns[j * rows.rows()]);
    List<double> margins(rows.rows() * model.outputs());
    trees::predictor_of(model).margins(rows, margins.data(), {});
    base_margins.assign(model.outputs(), 0.0);
    for (Index i = 0; i < margins.size(); ++i) {
      base_margins[i % model.outputs()] += background_weights[i / model.outputs()] * margins[i];
    }
  }

  LIMPID_DEFERRED
  void set_base_from_covers() {
    base_margins.assign(model.outputs(), 0.0);
    List<double> reach;
    for (const Tree& tree : model.trees()) {
      reach.assign(tree.nodes.size(), 1.0);
      for (Index n = 0; n < tree.nodes.size(); ++n) {
        const Node& node = tree.nodes[n];
        if (node.is_leaf()) {
          for (Index k = 0; k < tree.width; ++k) {
            base_margins[tree.output + k] += reach[n] * tree.values[n * tree.width + k];
          }
        } else {
          for (const Index child : {node.left, node.right}) reach[child] = reach[n] * cover_share(tree, node, child);
        }
      }
    }
    for (Index k = 0; k < model.outputs(); ++k) {
      base_margins[k] = model.parts().base[k] + base_margins[k] / model.parts().divisor;
    }
  }
};

/// Describes a node by the edge that leads to it.
struct PathNode {
  std::int32_t parent = -1;
  std::int32_t depth = 0;
  std::int32_t player = -1;
  std::int32_t previous = 0;  ///< The nearest node above whose edge has the same player; the root if there is none.
  std::int32_t slot = 0;      ///< The player's place among the path's distinct players.
  std::int32_t slots = 0;     ///< How many distinct players the path has so far.
  double share = 1;
  double kept = 1;  ///< The product of the shares of this player's edges so far.
};

/// The paths of one tree at a time.
LIMPID_DEFERRED
class Paths {
 public:
  /// Time and memory grow with the square of this.
  static constexpr Index max_slots = 2000;

  explicit Paths(const Players& players) : players_(players), latest_(players.size(), 0) {}

  void trace(const Tree& tree) {
    tree_ = &tree;
    nodes_.assign(tree.nodes.size(), PathNode{});
    preorder_.clear();
    most_slots_ = 0;
    stack_.assign(1, 0);
    while (!stack_.empty()) {
      const std::int32_t n = stack_.back();
      stack_.pop_back();
      if (n < 0) {
        latest_[nodes_[-n].player] = nodes_[-n].previous;
        continue;
      }
      preorder_.push_back(n);
      const Node& split = tree.nodes[n];
      if (split.is_leaf()) continue;
      if (n > 0) {
        latest_[nodes_[n].player] = n;
        stack_.push_back(-n);
      }
      describe(n, split.right);
      describe(n, split.left);
    }
    if (most_slots_ > max_slots) {
      fail("TreeShap", "a path of a tree tests ", most_slots_, " distinct features, above the limit of ", max_slots,
           "; use permutation_shap");
    }
  }

  [[nodiscard]] const Tree& tree() const { return *tree_; }
  [[nodiscard]] Index size() const { return nodes_.size(); }
  [[nodiscard]] const PathNode& operator[](Index node) const { return nodes_[node]; }
  [[nodiscard]] const List<std::int32_t>& preorder() const { return preorder_; }
  [[nodiscard]] Index most_slots() const { return most_slots_; }

  [[nodiscard]] const Node& split_above(Index node) const { return tree_->nodes[nodes_[node].parent]; }
  [[nodiscard]] bool is_left(Index node) const { return split_above(node).left == node; }

 private:
  void describe(std::int32_t parent, std::int32_t child) {
    const Node& split = tree_->nodes[parent];
    const PathNode& above = nodes_[parent];
    PathNode& node = nodes_[child];
    node.parent = parent;
    node.depth = above.depth + 1;
    node.player = static_cast<std::int32_t>(players_.holding(split.feature));
    node.previous = latest_[node.player];
    node.slot = node.previous > 0 ? nodes_[node.previous].slot : above.slots;
    node.slots = std::max(above.slots, node.slot + 1);
    node.share = cover_share(*tree_, split, child);
    node.kept = nodes_[node.previous].kept * node.share;
    most_slots_ = std::max<Index>(most_slots_, node.slots);
    stack_.push_back(child);
  }

  const Players& players_;
  const Tree* tree_ = nullptr;
  List<PathNode> nodes_;
  List<std::int32_t> preorder_;
  List<std::int32_t> latest_;  // Per player, the last node on the current path with an edge of it.
  List<std::int32_t> stack_;
  Index most_slots_ = 0;
};

}  // namespace limpid::detail::tree_shap
