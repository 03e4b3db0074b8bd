#pragma once
#include <limpid/detail/tree_shap/columns.hpp>
#include <limpid/detail/tree_shap/game.hpp>
#include <limpid/detail/trees/row_coder.hpp>

namespace limpid::detail::tree_shap {

struct Edge {
  const Node* split;
  double value;  ///< Counts for every row that gets this far.
  double share;
  double kept;
  std::int32_t depth;           ///< 1 just below the root.
  std::int32_t previous_depth;  ///< Of the last edge above with the same player, or 0.
  std::int32_t slot;
  std::int32_t slots;
  std::int32_t column;
  std::int32_t input;       ///< Its place among the coder's tests, or else among `EdgeLists::features`.
  std::int32_t below;       ///< How many of the following edges lie below this one.
  std::int32_t first_link;  ///< With pairs: the first of `slots` links.
  bool is_left;
  bool is_coded;
};

/// From an edge to one player of its path.
struct PairLink {
  std::int32_t depth;  ///< Of that player's last edge.
  std::int32_t column;
};

/// One output of one tree, as edges in depth-first order.
struct EdgeList {
  const Tree* tree;
  Index first;
  Index last;
  Index depth;
  Index slots;
};

/// The parts of the trees that are explained edge by edge rather than from tables.
LIMPID_DEFERRED
class EdgeLists {
 public:
  /// Splits that are more than a comparison are decided on byte codes.
  explicit EdgeLists(const TreeGame& game) : routing_(game.routing()), features_(game.model.features()) {}

  /// Adds the tree whose leaves have `values` (one per node, and used up). Edges that lead only to zeros are left out.
  /// With `lift`, each split first passes one child's value up to its parent. The game stays the same, because a
  /// split's shares sum to 1, and at least a quarter of the edges go.
  void add(const Paths<>& paths, List<double>& values, Index output, bool lift, SumColumns& columns) {
    count_edges_below(paths.tree(), values, lift);
    EdgeList list{&paths.tree(), edges_.size(), 0, 0, 0};
    for (const Index n : paths.preorder()) {
      if (n == 0 || !is_needed(n, values)) continue;
      const PathNode& node = paths[n];
      const Node& split = paths.split_above(n);
      const bool is_coded = !routing_.is_plain(split);
      if (is_coded) coded_.push_back({&paths.tree(), &split});
      edges_.push_back({&split, values[n], node.share, node.kept, node.depth, paths[node.previous].depth, node.slot,
                        node.slots, columns.of(output, node.player),
                        is_coded ? static_cast<std::int32_t>(coded_.size() - 1) : features_(split.feature), below_[n],
                        static_cast<std::int32_t>(links_.size()), split.left == n, is_coded});
      if (columns.has_pairs()) add_links(paths, n, output, columns);
      list.depth = std::max<Index>(list.depth, node.depth);
      list.slots = std::max<Index>(list.slots, node.slots);
    }
    list.last = edges_.size();
    if (list.last > list.first) lists_.push_back(list);
  }

  void reserve(Index edges) { edges_.reserve(edges); }

  /// Call once, after the last tree.
  void finish() { coder_ = trees::RowCoder<>(routing_, std::exchange(coded_, {})); }

  [[nodiscard]] const trees::RowCoder<>& coder() const { return coder_; }
  [[nodiscard]] const List<EdgeList>& lists() const { return lists_; }
  [[nodiscard]] const List<Index>& features() const { return features_.used(); }
  [[nodiscard]] std::span<const Edge> edges(const EdgeList& list) const {
    return {edges_.data() + list.first, edges_.data() + list.last};
  }
  [[nodiscard]] bool has_pairs() const { return !links_.empty(); }
  [[nodiscard]] const PairLink& link(const Edge& edge, Index slot) const { return links_[edge.first_link + slot]; }
  [[nodiscard]] Index bytes() const {
    return edges_.size() * Index{sizeof(Edge)} + links_.size() * Index{sizeof(PairLink)};
  }

 private:
  [[nodiscard]] bool is_needed(Index node, const List<double>& values) const {
    return values[node] != 0 || below_[node] > 0;
  }

  void count_edges_below(const Tree& tree, List<double>& values, bool lift) {
    below_.assign(tree.nodes.size(), 0);
    for (Index n = tree.nodes.size() - 1; n >= 0; --n) {
      const Node& split = tree.nodes[n];
      if (split.is_leaf()) continue;
      values[n] = lift ? values[below_[split.left] == 0 ? split.left : split.right] : 0;
      for (const Index child : {split.left, split.right}) {
        values[child] -= values[n];
        below_[n] += below_[child] + static_cast<std::int32_t>(is_needed(child, values));
      }
    }
  }

  void add_links(const Paths<>& paths, Index node, Index output, SumColumns& columns) {
    const Index first = links_.size();
    links_.resize(first + paths[node].slots, PairLink{0, SumColumns::discard});
    for (Index n = node, unlinked = paths[node].slots; unlinked > 0; n = paths[n].parent) {
      PairLink& link = links_[first + paths[n].slot];
      if (link.depth > 0) continue;
      link = {paths[n].depth, columns.of(output, paths[node].player, paths[n].player)};
      --unlinked;
    }
  }

  Routing routing_;
  List<trees::SplitRef> coded_;
  trees::RowCoder<> coder_;
  List<EdgeList> lists_;
  List<Edge> edges_;
  List<PairLink> links_;
  Renumbering features_;
  List<std::int32_t> below_;
};

}  // namespace limpid::detail::tree_shap
