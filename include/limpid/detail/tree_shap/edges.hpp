#pragma once
#include <limpid/detail/tree_shap/columns.hpp>
#include <limpid/detail/tree_shap/paths.hpp>
#include <limpid/detail/trees/row_coder.hpp>

// The parts of the trees that are explained edge by edge rather than from tables.
namespace limpid::detail::tree_shap {

/// All that the kernels need of one edge. `share`, `kept`, `slot` and `slots` are as in `PathNode`.
struct Edge {
  const Node* split;
  double value;  ///< This counts for every row that gets this far.
  double share;
  double kept;
  std::int32_t depth;           ///< It is 1 just below the root.
  std::int32_t previous_depth;  ///< The depth of the last edge above with the same player, or 0.
  std::int32_t slot;
  std::int32_t slots;
  std::int32_t column;      ///< The column of its player.
  std::int32_t input;       ///< Its position among the coder's tests if it is coded, and else in `features()`.
  std::int32_t below;       ///< How many of the following edges lie below this one.
  std::int32_t first_link;  ///< With pairs, it has a link for each slot from here on.
  bool is_left;
  bool is_coded;  ///< Its split is more than a comparison, so the direct pass decides it on byte codes.
};

/// Pairs an edge's player with the player of one slot of its path.
struct PairLink {
  std::int32_t depth = 0;  ///< The depth of that player's last edge so far.
  std::int32_t column = discard_column;
};

/// One output of one tree, as a half-open range of edges in depth-first order.
struct EdgeList {
  const Tree* tree;
  Index first;
  Index last = 0;
  Index depth = 0;  ///< The greatest of any of its edges.
  Index slots = 0;  ///< The most of any of its edges.
};

/// All the edges of a plan.
LIMPID_DEFERRED
class EdgeLists {
 public:
  explicit EdgeLists(const TreeGame& game)
      : routing_(game.routing()), is_direct_(!game.is_interventional()), features_(game.model.features()) {}

  void reserve(Index edges) { edges_.reserve(edges); }

  /// Adds the tree whose leaves have `values`, and overwrites those. Edges that lead only to zeros are left out.
  ///
  /// For the direct pass, each split first *lifts* one child's value up to itself and takes it off both children. The
  /// game stays the same, because a split's shares sum to 1, and at least a quarter of the edges go.
  void add(const Paths<>& paths, List<double>& values, Index output, SumColumns<>& columns) {
    lift_and_count(paths.tree(), values);
    EdgeList list{.tree = &paths.tree(), .first = edges_.size()};
    for (const Index n : paths.preorder()) {
      if (n == 0 || !is_needed(n, values)) continue;
      const PathNode& node = paths[n];
      const Node& split = paths.split_above(n);
      const bool is_coded = !routing_.is_plain(split);
      edges_.push_back({.split = &split,
                        .value = values[n],
                        .share = node.share,
                        .kept = node.kept,
                        .depth = node.depth,
                        .previous_depth = paths[node.previous].depth,
                        .slot = node.slot,
                        .slots = node.slots,
                        .column = columns.of_player(output, node.player),
                        .input = is_coded ? add_coded_split(paths.tree(), split) : features_.number(split.feature),
                        .below = below_[n],
                        .first_link = static_cast<std::int32_t>(links_.size()),
                        .is_left = split.left == n,
                        .is_coded = is_coded});
      if (columns.has_pairs()) add_links(paths, n, output, columns);
      list.depth = std::max<Index>(list.depth, node.depth);
      list.slots = std::max<Index>(list.slots, node.slots);
    }
    list.last = edges_.size();
    assert(list.last - list.first == below_[0] && "every listed edge hangs from a listed one, up to the root");
    if (list.last > list.first) lists_.push_back(list);
  }

  /// Makes the coder, which only the direct pass needs. Call it once, after the last tree.
  void finish() {
    const List<trees::SplitRef> splits = std::move(coded_splits_);
    if (is_direct_) coder_ = trees::RowCoder<>(routing_, splits);
  }

  [[nodiscard]] const List<EdgeList>& lists() const { return lists_; }
  [[nodiscard]] std::span<const Edge> edges(const EdgeList& list) const {
    return {edges_.data() + list.first, edges_.data() + list.last};
  }
  [[nodiscard]] const PairLink& link(Index position) const { return links_[position]; }
  [[nodiscard]] const trees::RowCoder<>& coder() const { return coder_; }

  /// Returns the features that the edges which are not coded compare.
  [[nodiscard]] const List<Index>& features() const { return features_.used(); }

  [[nodiscard]] Index bytes() const {
    return edges_.size() * Index{sizeof(Edge)} + links_.size() * Index{sizeof(PairLink)};
  }

 private:
  [[nodiscard]] bool is_needed(Index node, const List<double>& values) const {
    return values[node] != 0 || below_[node] > 0;
  }

  /// Gives every split its value, and counts the needed edges below it. Children come after their parents.
  void lift_and_count(const Tree& tree, List<double>& values) {
    below_.assign(tree.nodes.size(), 0);
    for (Index n = tree.nodes.size() - 1; n >= 0; --n) {
      const Node& split = tree.nodes[n];
      if (split.is_leaf()) continue;
      const Index lifted = below_[split.left] == 0 ? split.left : split.right;  // Its edge goes, if none is below it.
      values[n] = is_direct_ ? values[lifted] : 0;
      for (const Index child : {split.left, split.right}) {
        values[child] -= values[n];
        below_[n] += below_[child] + static_cast<std::int32_t>(is_needed(child, values));
      }
    }
  }

  /// Returns the position that the split's test will have in the coder.
  std::int32_t add_coded_split(const Tree& tree, const Node& split) {
    coded_splits_.push_back({.tree = &tree, .node = &split});
    return static_cast<std::int32_t>(coded_splits_.size() - 1);
  }

  /// Going up from `node`, the first edge of each slot is that player's last so far.
  void add_links(const Paths<>& paths, Index node, Index output, SumColumns<>& columns) {
    const Index first = links_.size();
    links_.resize(first + paths[node].slots);
    for (Index n = node, unlinked = paths[node].slots; unlinked > 0; n = paths[n].parent) {
      PairLink& link = links_[first + paths[n].slot];
      if (link.depth > 0) continue;
      link = {.depth = paths[n].depth, .column = columns.of_pair(output, paths[node].player, paths[n].player)};
      --unlinked;
    }
  }

  Routing routing_;
  bool is_direct_;
  List<EdgeList> lists_;
  List<Edge> edges_;
  List<PairLink> links_;
  Renumbering<> features_;
  List<trees::SplitRef> coded_splits_;
  trees::RowCoder<> coder_;
  List<std::int32_t> below_;  // For each node of the current tree, the needed edges below it.
};

}  // namespace limpid::detail::tree_shap
