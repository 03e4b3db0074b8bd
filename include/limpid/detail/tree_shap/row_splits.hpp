#pragma once
#include <limpid/detail/math/quadrature.hpp>
#include <limpid/detail/tree_shap/direct.hpp>
#include <limpid/detail/tree_shap/row_inputs.hpp>

// Lists the splits that a single row goes through in the path-dependent game, in the order that row_pass.hpp needs.
//
// That kernel goes down a run of splits and then back up it, so no branch depends on a tree's shape. Each split keeps
// its numbers in a *cell* meanwhile. A large tree is cut into a *crown* and *bunches* of the small subtrees below it.
// The bunches take turns with the same cells, which therefore stay in the first-level cache. Each is listed level by
// level, so that neighbours in the list do not wait for each other.
namespace limpid::detail::tree_shap {

/// The cell of every child that is not listed. What the kernel passes down to it is lost, and it passes up zeros.
inline constexpr std::int32_t idle_cell = 0;

struct RowSplit {
  double share;      ///< That of the left child.
  double kept;       ///< What the player has kept above this split.
  double step;       ///< The value of the rightmost leaf of the left child, less that of the right child.
  double threshold;  ///< This and the next make a `RowInputs::Comparison`.
  std::int32_t input;
  std::int32_t previous;  ///< The number of the player's last edge above, or 0. See `RowSplits::edge_number`.
  std::int32_t column;
  std::int32_t cell;
  std::int32_t left_cell = idle_cell;
  std::int32_t right_cell = idle_cell;
};

/// One output of one tree. Its crown is the splits from `first` to `crown_end`, and its bunches follow them.
struct RowTree {
  Index first = 0;
  Index crown_end = 0;
  Index first_bunch = 0;  ///< This and the next bound its part of `RowSplits::bunch_ends`.
  Index last_bunch = 0;
  Index points = 0;
};

LIMPID_DEFERRED
class RowSplits {
 public:
  /// Rules and cells have room for a multiple of this many points.
  static constexpr Index point_multiple = doubles_in(simd::Simd::avx512);

  explicit RowSplits(const TreeGame& game) : attribution_(game.attribution), inputs_(game) {}

  /// Numbers the edges of a tree by the position of their split in it. No edge has the number 0 or 1.
  [[nodiscard]] static constexpr Index edge_number(Index position, bool is_right) {
    return 2 * (position + 1) + static_cast<Index>(is_right);
  }

  void reserve(Index splits) { splits_.reserve(splits); }

  /// Adds the tree whose leaves have `values`, and overwrites those. Subtrees of equal leaves are left out.
  void add(const Paths<>& paths, List<double>& values, Index output, SumColumns<>& columns) {
    count_splits(paths.tree(), values);
    if (sizes_[0] == 0) return;
    RowTree tree{.first = splits_.size(), .first_bunch = bunch_ends_.size()};
    const Index cells = order_splits(paths, tree);
    Index slot_count = 0;
    for (const std::int32_t n : order_) {
      const Node& split = paths.tree().nodes[n];
      const PathNode& left = paths[split.left];
      const Index previous =
          left.previous > 0 ? edge_number(positions_[paths[left.previous].parent], !paths.is_left(left.previous)) : 0;
      const auto comparison = inputs_.add(paths.tree(), split);
      splits_.push_back({.share = left.share,
                         .kept = paths[left.previous].kept,
                         .step = values[split.left] - values[split.right],
                         .threshold = comparison.threshold,
                         .input = comparison.input,
                         .previous = static_cast<std::int32_t>(previous),
                         .column = columns.of_player(output, left.player),
                         .cell = cells_[n],
                         .left_cell = cells_[split.left],
                         .right_cell = cells_[split.right]});
      slot_count = std::max<Index>(slot_count, left.slot_count);
    }
    tree.points = points_for(slot_count, attribution_);
    add_rule(tree.points);
    most_edges_ = std::max(most_edges_, edge_number(order_.size(), false));
    most_cell_points_ = std::max(most_cell_points_, cells * round_up(tree.points, point_multiple));
    trees_.push_back(tree);
  }

  /// Call this once, after the last tree.
  void finish() { inputs_.finish(); }

  [[nodiscard]] const List<RowTree>& trees() const { return trees_; }
  [[nodiscard]] const List<RowSplit>& splits() const { return splits_; }
  [[nodiscard]] const List<Index>& bunch_ends() const { return bunch_ends_; }
  [[nodiscard]] const RowInputs<>& inputs() const { return inputs_; }
  [[nodiscard]] Index bytes() const { return splits_.size() * Index{sizeof(RowSplit)}; }

  /// Returns a tree's rule. It is padded with points of no weight.
  [[nodiscard]] const math::Quadrature& rule(const RowTree& tree) const { return rules_[tree.points]; }

  // These give the most that any tree needs.
  [[nodiscard]] Index most_points() const { return rules_.size() - 1; }
  [[nodiscard]] Index most_edges() const { return most_edges_; }
  [[nodiscard]] Index most_cell_points() const { return most_cell_points_; }

 private:
  /// The cells of this many splits take 24 KB with 16 points. Fewer would end the kernel's loops more often.
  static constexpr std::int32_t bunch_splits = 96;

  /// Gives every split the value of its rightmost leaf, and counts the splits to list in each subtree.
  void count_splits(const Tree& tree, List<double>& values) {
    sizes_.assign(tree.nodes.size(), 0);
    for (Index n = tree.nodes.size() - 1; n >= 0; --n) {
      const Node& split = tree.nodes[n];
      if (split.is_leaf()) continue;
      values[n] = values[split.right];
      const std::int32_t below = sizes_[split.left] + sizes_[split.right];
      if (below > 0 || values[split.left] != values[split.right]) sizes_[n] = below + 1;
    }
  }

  /// Puts the crown and then each bunch into `order_`, and returns how many cells they need. The splits of the crown
  /// and the roots of the small subtrees have cells of their own, after those that the bunches share.
  Index order_splits(const Paths<>& paths, RowTree& tree) {
    cells_.assign(paths.size(), idle_cell);
    order_.clear();
    roots_.clear();
    std::int32_t cells = idle_cell + 1 + bunch_splits;
    for (const std::int32_t n : paths.preorder()) {
      if (sizes_[n] == 0 || (n > 0 && sizes_[paths[n].parent] <= bunch_splits)) continue;
      cells_[n] = cells++;
      (sizes_[n] > bunch_splits ? order_ : roots_).push_back(n);
    }
    tree.crown_end = tree.first + order_.size();
    for (Index root = 0; root < roots_.size();) {
      root = add_bunch(paths.tree(), root);
      bunch_ends_.push_back(tree.first + order_.size());
    }
    tree.last_bunch = bunch_ends_.size();
    positions_.resize(paths.size());
    for (Index i = 0; i < order_.size(); ++i) positions_[order_[i]] = static_cast<std::int32_t>(i);
    return cells;
  }

  /// Appends as many small subtrees as fit one bunch, from number `root` on, and returns the number of the next.
  Index add_bunch(const Tree& tree, Index root) {
    const Index first = order_.size();
    for (Index size = 0; root < roots_.size() && size + sizes_[roots_[root]] <= bunch_splits; ++root) {
      size += sizes_[roots_[root]];
      order_.push_back(roots_[root]);
    }
    std::int32_t cell = idle_cell;
    for (Index i = first; i < order_.size(); ++i) {
      const Node& split = tree.nodes[order_[i]];
      for (const std::int32_t child : {split.left, split.right}) {
        if (sizes_[child] == 0) continue;
        cells_[child] = ++cell;
        order_.push_back(child);
      }
    }
    return root;
  }

  void add_rule(Index points) {
    if (rules_.size() <= points) rules_.resize(points + 1);
    math::Quadrature& rule = rules_[points];
    if (!rule.points.empty()) return;
    rule = math::gauss_legendre(points);
    while (rule.points.size() % point_multiple != 0) {
      rule.points.push_back(1);  // The kernel then divides by 1.
      rule.weights.push_back(0);
    }
  }

  Attribution attribution_;
  List<RowTree> trees_;
  List<RowSplit> splits_;
  List<Index> bunch_ends_;
  List<math::Quadrature> rules_;  // For each number of points, its rule if some tree needs it.
  RowInputs<> inputs_;
  Index most_edges_ = 0;
  Index most_cell_points_ = 0;

  // These describe the current tree, and all but the last two have an entry for each node.
  List<std::int32_t> sizes_;      // The listed splits of its subtree.
  List<std::int32_t> cells_;      // Its cell.
  List<std::int32_t> positions_;  // Its place in `order_`.
  List<std::int32_t> order_;      // The nodes to list.
  List<std::int32_t> roots_;      // The roots of the small subtrees.
};

}  // namespace limpid::detail::tree_shap
