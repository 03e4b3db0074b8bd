#pragma once
#include <limpid/detail/tree_shap/columns.hpp>
#include <limpid/detail/tree_shap/paths.hpp>

// The parts of the trees that the interventional game walks edge by edge, rather than finding them in tables.
namespace limpid::detail::tree_shap {

/// All that the joint walk needs of one edge. `slot` and `slot_count` are as in `PathNode`.
struct Edge {
  const Node* split;
  double value;                 ///< That of the leaf that it leads to, if it does.
  std::int32_t depth;           ///< It is 1 just below the root.
  std::int32_t previous_depth;  ///< The depth of the last edge above with the same player, or 0.
  std::int32_t slot;
  std::int32_t slot_count;
  std::int32_t column;      ///< The column of its player.
  std::int32_t input;       ///< Its feature's position in `features()`, unless it is coded.
  std::int32_t below;       ///< How many of the following edges lie below this one.
  std::int32_t first_link;  ///< With pairs, an edge that opens a slot has a link for each slot from here on.
  bool is_left;
  bool is_coded;  ///< Its split is more than a comparison.
};

/// One output of one tree, as a half-open range of edges in depth-first order.
struct EdgeList {
  const Tree* tree;
  Index first;
  Index last = 0;
  Index depth = 0;       ///< The greatest of any of its edges.
  Index slot_count = 0;  ///< The most of any of its edges.
};

/// All the edges of a plan.
LIMPID_DEFERRED
class EdgeLists {
 public:
  explicit EdgeLists(const TreeGame& game) : routing_(game.routing()), features_(game.model.features()) {}

  void reserve(Index edges) { edges_.reserve(edges); }

  /// Adds the tree whose leaves have `values`, and overwrites those of its splits. Edges that lead only to zeros are
  /// left out.
  void add(const Paths<>& paths, List<double>& values, Index output, SumColumns<>& columns) {
    count_edges(paths.tree(), values);
    EdgeList list{.tree = &paths.tree(), .first = edges_.size()};
    for (const Index n : paths.preorder()) {
      if (n == 0 || !is_needed(n, values)) continue;
      const PathNode& node = paths[n];
      const Node& split = paths.split_above(n);
      const bool is_coded = !routing_.is_plain(split);
      edges_.push_back({.split = &split,
                        .value = values[n],
                        .depth = node.depth,
                        .previous_depth = paths[node.previous].depth,
                        .slot = node.slot,
                        .slot_count = node.slot_count,
                        .column = columns.of_player(output, node.player),
                        .input = is_coded ? 0 : features_.number(split.feature),
                        .below = below_[n],
                        .first_link = static_cast<std::int32_t>(links_.size()),
                        .is_left = split.left == n,
                        .is_coded = is_coded});
      if (columns.has_pairs() && node.previous == 0) add_links(paths, n, output, columns);
      list.depth = std::max<Index>(list.depth, node.depth);
      list.slot_count = std::max<Index>(list.slot_count, node.slot_count);
    }
    list.last = edges_.size();
    assert(list.last - list.first == below_[0] && "every listed edge hangs from a listed one, up to the root");
    if (list.last > list.first) lists_.push_back(list);
  }

  [[nodiscard]] Index size() const { return edges_.size(); }
  [[nodiscard]] const List<EdgeList>& lists() const { return lists_; }
  [[nodiscard]] std::span<const Edge> edges(const EdgeList& list) const {
    return {edges_.data() + list.first, edges_.data() + list.last};
  }

  /// Returns the column of the pair that an edge's player makes with the player of one slot of its path.
  [[nodiscard]] std::int32_t link(Index position) const { return links_[position]; }

  /// Returns the features that the edges which are not coded compare.
  [[nodiscard]] const List<Index>& features() const { return features_.used(); }

  [[nodiscard]] Index bytes() const {
    return edges_.size() * Index{sizeof(Edge)} + links_.size() * Index{sizeof(std::int32_t)};
  }

 private:
  [[nodiscard]] bool is_needed(Index node, const List<double>& values) const {
    return values[node] != 0 || below_[node] > 0;
  }

  /// Gives every split the value 0, and counts the needed edges below it. Children come after their parents.
  void count_edges(const Tree& tree, List<double>& values) {
    below_.assign(tree.nodes.size(), 0);
    for (Index n = tree.nodes.size() - 1; n >= 0; --n) {
      const Node& split = tree.nodes[n];
      if (split.is_leaf()) continue;
      values[n] = 0;
      for (const Index child : {split.left, split.right}) {
        below_[n] += below_[child] + static_cast<std::int32_t>(is_needed(child, values));
      }
    }
  }

  void add_links(const Paths<>& paths, Index node, Index output, SumColumns<>& columns) {
    paths.find_last_edges(node, last_edges_);
    for (const Index n : last_edges_) links_.push_back(columns.of_pair(output, paths[node].player, paths[n].player));
  }

  Routing routing_;
  List<EdgeList> lists_;
  List<Edge> edges_;
  List<std::int32_t> links_;
  Renumbering<> features_;
  List<std::int32_t> last_edges_;
  List<std::int32_t> below_;  // For each node of the current tree, the needed edges below it.
};

}  // namespace limpid::detail::tree_shap
