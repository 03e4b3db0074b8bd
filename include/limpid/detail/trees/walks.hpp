#pragma once
#include <algorithm>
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

/// This many walks advance in step, so that the CPU overlaps their waits for memory. A larger group would spend more
/// time waiting for its longest walk.
inline constexpr Index walks_per_group = 16;

/// This many walks are kept on the stack at a time.
inline constexpr Index max_walks = 256;
static_assert(max_walks % walks_per_group == 0);

/// Takes a group of walks to their leaves. One that has arrived is held in place by a mask, which is cheaper than a
/// branch. `value(row, feature)` reads the data.
template <class Value>
LIMPID_INLINE void finish_group(const Routing& routing, const Value& value, Walk* group) {
  // A leaf's feature is -1, so the AND of all features is negative once every walk stands at a leaf.
  std::int32_t all_features = 0;
  while (all_features >= 0) {
    all_features = -1;
    for (Walk* walk = group; walk != group + walks_per_group; ++walk) {
      const Node& node = walk->nodes[walk->node];
      const std::int32_t ones_if_arrived = -static_cast<std::int32_t>(node.is_leaf());
      const double x = value(walk->row, node.feature & ~ones_if_arrived);  // At a leaf, it reads column 0 in vain.
      const std::int32_t child = routing.child(*walk->tree, node, x);
      walk->node = (walk->node & ones_if_arrived) | (child & ~ones_if_arrived);
      all_features &= walk->nodes[walk->node].feature;
    }
  }
}

/// Takes the first `count` of `walks`, which has room for `max_walks`, to their leaves.
LIMPID_DEFERRED
void finish_walks(const Routing& routing, const DataView& rows, Walk* walks, Index count) {
  assert(count > 0 && count <= max_walks);
  std::fill(walks + count, walks + round_up(count, walks_per_group), walks[0]);  // Repeats fill the last group.
  rows.visit([&](const auto value) {
    const Routing own_routing = routing;  // The compiler knows that no store changes a local copy.
    for (Walk* group = walks; group < walks + count; group += walks_per_group) finish_group(own_routing, value, group);
  });
}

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
