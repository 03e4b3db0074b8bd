#pragma once
#include <limpid/detail/tree_shap/columns.hpp>
#include <limpid/detail/tree_shap/paths.hpp>
#include <limpid/detail/trees/row_coder.hpp>

// The splits that a batch goes through one by one in the path-dependent game, rather than finding them in tables.
//
// A split is listed as a *fork* if a leaf below it has a value. A child that is no fork is just a number. The *first*
// child is the left one, unless only the right one is a fork. While the pass is at or below a fork, that fork's numbers
// stand at its *place*: twice its depth, plus 1 if it is a second child. The root's place is 0.
namespace limpid::detail::tree_shap {

/// All that the direct pass needs of one split. It fills one cache line.
struct Fork {
  double threshold;
  double share;        ///< That of the first child.
  double kept;         ///< That of the edge into this fork.
  double first_value;  ///< This and the next are for children that are no forks.
  double second_value;
  std::int32_t place;
  std::int32_t previous;    ///< The place that the player's last edge above leads to, or 0.
  std::int32_t column;      ///< The column of its player.
  std::int32_t input;       ///< Its position among the coder's tests if it is coded, and else in `features()`.
  std::int32_t first_link;  ///< With pairs, its links run from here to one that has the `discard_column`.
  std::uint8_t child_forks;
  bool is_left_first;
  bool is_missing_first;
  bool is_coded;  ///< It is more than a comparison, so it is decided on byte codes.

  [[nodiscard]] Index depth() const { return place / 2; }

  /// The second child's place follows this one.
  [[nodiscard]] Index first_place() const { return 2 * depth() + 2; }
};

/// Pairs a fork's player with another one of its path.
struct ForkLink {
  std::int32_t place = 0;  ///< The place that the other's last edge so far leads to.
  std::int32_t column = discard_column;
};

/// One output of one tree, as a half-open range of forks in depth-first order.
struct ForkList {
  Index first;
  Index last = 0;
  Index depth = 0;       ///< The greatest of any of its forks.
  Index slot_count = 0;  ///< The most of any of their children.
};

/// All the forks of a plan.
LIMPID_DEFERRED
class ForkLists {
 public:
  explicit ForkLists(const TreeGame& game) : routing_(game.routing()), features_(game.model.features()) {}

  void reserve(Index forks) { forks_.reserve(forks); }

  /// Adds the tree whose leaves have `values`, and overwrites the values of its splits.
  void add(const Paths<>& paths, List<double>& values, Index output, SumColumns<>& columns) {
    const Tree& tree = paths.tree();
    mark_forks(tree, values);
    if (places_[0] == no_place) return;
    ForkList list{.first = forks_.size()};
    for (const Index n : paths.preorder()) {
      if (places_[n] == no_place) continue;
      const Node& split = tree.nodes[n];
      const bool is_left_first = places_[split.left] != no_place || places_[split.right] == no_place;
      const Index first = is_left_first ? split.left : split.right;
      const Index second = is_left_first ? split.right : split.left;
      const PathNode& edge = paths[first];
      const bool is_coded = !routing_.is_plain(split);
      std::uint8_t child_forks = 0;
      for (const Index child : {first, second}) {
        if (places_[child] != no_place) places_[child] = 2 * edge.depth + child_forks++;
      }
      forks_.push_back({.threshold = split.threshold,
                        .share = edge.share,
                        .kept = paths[n].kept,
                        .first_value = values[first],
                        .second_value = values[second],
                        .place = places_[n],
                        .previous = places_[edge.previous],
                        .column = columns.of_player(output, edge.player),
                        .input = is_coded ? add_coded_split(tree, split) : features_.number(split.feature),
                        .first_link = static_cast<std::int32_t>(links_.size()),
                        .child_forks = child_forks,
                        .is_left_first = is_left_first,
                        .is_missing_first = split.missing_left == is_left_first,
                        .is_coded = is_coded});
      if (columns.has_pairs()) add_links(paths, first, output, columns);
      list.depth = std::max<Index>(list.depth, paths[n].depth);
      list.slot_count = std::max<Index>(list.slot_count, edge.slot_count);
    }
    list.last = forks_.size();
    lists_.push_back(list);
  }

  /// Makes the coder. Call it once, after the last tree.
  void finish() {
    const List<trees::SplitRef> splits = std::move(coded_splits_);
    coder_ = trees::RowCoder<>(routing_, splits);
  }

  [[nodiscard]] Index size() const { return forks_.size(); }
  [[nodiscard]] const List<ForkList>& lists() const { return lists_; }
  [[nodiscard]] std::span<const Fork> forks(const ForkList& list) const {
    return {forks_.data() + list.first, forks_.data() + list.last};
  }
  [[nodiscard]] const ForkLink* links(const Fork& fork) const { return &links_[fork.first_link]; }
  [[nodiscard]] const trees::RowCoder<>& coder() const { return coder_; }

  /// Returns the features that the forks which are not coded compare.
  [[nodiscard]] const List<Index>& features() const { return features_.used(); }

  [[nodiscard]] Index bytes() const {
    return forks_.size() * Index{sizeof(Fork)} + links_.size() * Index{sizeof(ForkLink)};
  }

 private:
  static constexpr std::int32_t no_place = -1;

  /// Gives every fork the place 0 for now, and every split the value 0. Children come after their parents.
  void mark_forks(const Tree& tree, List<double>& values) {
    places_.assign(tree.nodes.size(), no_place);
    const auto counts = [&](Index n) { return values[n] != 0 || places_[n] != no_place; };
    for (Index n = tree.nodes.size() - 1; n >= 0; --n) {
      const Node& split = tree.nodes[n];
      if (split.is_leaf()) continue;
      values[n] = 0;
      if (counts(split.left) || counts(split.right)) places_[n] = 0;
    }
  }

  /// Returns the position that the split's test will have in the coder.
  std::int32_t add_coded_split(const Tree& tree, const Node& split) {
    coded_splits_.push_back({.tree = &tree, .node = &split});
    return static_cast<std::int32_t>(coded_splits_.size() - 1);
  }

  /// Adds the links of the fork above `child`.
  void add_links(const Paths<>& paths, Index child, Index output, SumColumns<>& columns) {
    paths.find_last_edges(child, last_edges_);
    for (const Index n : last_edges_) {
      const std::int32_t column = columns.of_pair(output, paths[child].player, paths[n].player);
      if (column != discard_column) links_.push_back({.place = places_[n], .column = column});
    }
    links_.push_back({});
  }

  Routing routing_;
  List<ForkList> lists_;
  List<Fork> forks_;
  List<ForkLink> links_;
  Renumbering<> features_;
  List<trees::SplitRef> coded_splits_;
  trees::RowCoder<> coder_;
  List<std::int32_t> places_;  // For each node of the current tree.
  List<std::int32_t> last_edges_;
};

}  // namespace limpid::detail::tree_shap
