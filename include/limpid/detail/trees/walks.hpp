#pragma once
#include <array>
#include <cassert>
#include <limpid/core/data_view.hpp>
#include <limpid/models/routing.hpp>

// Takes rows down trees one node at a time. predictor.hpp says when, and defines the words.
namespace limpid::detail::trees {

/// A row on its way down a tree.
struct Walk {
  const Tree* tree;
  const Node* nodes;  ///< These are the tree's, kept here to save a load at each step.
  std::int32_t row;
  std::int32_t node;
};

/// This many walks are kept on the stack at a time.
inline constexpr Index max_walks = 256;

/// Up to `max_walks` walks that go to their leaves together.
LIMPID_DEFERRED
class Walks {
 public:
  /// Starts walk number `w`.
  void start(Index w, const Tree& tree, std::int32_t row, std::int32_t node) {
    assert(w < max_walks);
    walks_[static_cast<std::size_t>(w)] = {.tree = &tree, .nodes = tree.nodes.data(), .row = row, .node = node};
    under_way_[moving_] = &walks_[static_cast<std::size_t>(w)];
    moving_ += static_cast<std::size_t>(!tree.nodes[node].is_leaf());
  }

  /// Each pass moves all that are still under way by one node, so that the CPU overlaps their waits for memory. Those
  /// that have arrived drop out of the list without a branch.
  void finish(const Routing& routing, const DataView& rows) {
    rows.visit([&](const auto value) {
      const Routing own_routing = routing;  // The compiler knows that no store changes a local copy.
      Walk** const first = under_way_.data();
      for (Walk** end = first + moving_; end != first;) {
        Walk** kept = first;
        for (Walk** next = first; next != end; ++next) {
          Walk* const walk = *next;
          const Node* const nodes = walk->nodes;
          const Node& node = nodes[walk->node];
          const std::int32_t child = own_routing.child(*walk->tree, node, value(walk->row, node.feature));
          walk->node = child;
          *kept = walk;
          kept += static_cast<Index>(!nodes[child].is_leaf());
        }
        end = kept;
      }
    });
    moving_ = 0;
  }

  [[nodiscard]] const Walk& operator[](Index w) const { return walks_[static_cast<std::size_t>(w)]; }

 private:
  std::array<Walk, max_walks> walks_;  // Only what has been started has a value.
  std::array<Walk*, max_walks> under_way_;
  std::size_t moving_ = 0;
};

/// Returns what the linear leaf of a finished walk predicts.
[[nodiscard]] inline double linear_value(const Routing& routing, const DataView& rows, const Walk& walk) {
  const LinearLeaf& leaf = walk.tree->linear_leaves[walk.node];
  double value = leaf.intercept;
  for (Index i = 0; i < leaf.features.size(); ++i) {
    const double x = rows(walk.row, leaf.features[i]);
    if (routing.is_missing(x)) return walk.tree->values[walk.node];
    value += leaf.slopes[i] * x;
  }
  return value;
}

/// Adds what the leaf of a finished walk says about the tree's k-th output to `sums[k * stride]`.
inline void add_leaf(const Routing& routing, const DataView& rows, const Walk& walk, double* sums, Index stride) {
  const Tree& tree = *walk.tree;
  if (!tree.linear_leaves.empty()) [[unlikely]] {
    *sums += linear_value(routing, rows, walk);
  } else {
    for (Index k = 0; k < tree.width; ++k) sums[k * stride] += tree.values[walk.node * tree.width + k];
  }
}

}  // namespace limpid::detail::trees
