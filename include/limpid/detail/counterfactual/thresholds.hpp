#pragma once
#include <cassert>
#include <limpid/detail/counterfactual/steps.hpp>
#include <limpid/models/ensemble.hpp>

// A tree model's answer changes only where a value crosses a threshold, so only the values just past one need a try.
namespace limpid::detail::counterfactual {

/// Returns, for each feature, the thresholds that `row` can meet if only that feature changes. They are in no order.
LIMPID_DEFERRED
[[nodiscard]] List<List<double>> thresholds_in_reach(const TreeEnsemble& model, const List<double>& row) {
  assert(row.size() == model.features());
  constexpr std::int32_t none_yet = -1;
  struct Branch {
    std::int32_t node;
    std::int32_t changed_feature;  // The one that must change for the row to get here. On its own path there is none.
  };
  const Routing routing = model.parts().routing;
  List<List<double>> thresholds(model.features());
  List<Branch> pending;
  for (const Tree& tree : model.trees()) {
    pending.push_back({.node = 0, .changed_feature = none_yet});
    while (!pending.empty()) {
      Branch branch = pending.back();
      pending.pop_back();
      // It follows the row down to a leaf, and sets aside the other child wherever the one change could lead there.
      while (!tree.nodes[branch.node].is_leaf()) {
        const Node& node = tree.nodes[branch.node];
        branch.node = routing.child(tree, node, row[node.feature]);
        if (branch.changed_feature != none_yet && branch.changed_feature != node.feature) continue;
        const std::int32_t other_child = node.left + node.right - branch.node;
        pending.push_back({.node = other_child, .changed_feature = node.feature});
        if (node.category_set < 0) thresholds[node.feature].push_back(node.threshold);
      }
    }
  }
  return thresholds;
}

/// Returns the multiple of `step` that is nearest to `from` on the other side of a split. A value goes left if it is at
/// most the threshold.
[[nodiscard]] inline double just_past(double threshold, double from, double step) {
  double left = on_step(threshold, step, Rounding::down);
  // Rounding down keeps a multiple that lies a hair above the threshold, which would go right.
  if (!(left <= threshold)) left = on_step(threshold - step / 2, step, Rounding::down);
  if (from > threshold) return left;
  // At a huge threshold, a step can be too small to change a double.
  return std::max(on_step(left + step / 2, step, Rounding::up), std::nextafter(threshold, infinity));
}

}  // namespace limpid::detail::counterfactual
