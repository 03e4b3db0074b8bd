#pragma once
#include <algorithm>
#include <limpid/models/ensemble.hpp>

// The one place that decides whether a method may work on a model's trees instead of its predictions.
namespace limpid::detail::trees {

/// What a fast path relies on.
enum class FastPath {
  /// The margin is a sum of constant leaves, and perhaps of an offset. TreeSHAP against a background needs this.
  terms,
  /// The answer changes only where a row crosses a split, and the margin is a sum of constant leaves. Reusing trees'
  /// values between variations, and proposing values past thresholds, need this.
  splits,
  /// The prediction itself is that sum, with no link after it. Partial dependence from counts needs this.
  sums,
  /// Every node also knows its training cover. Path-dependent TreeSHAP needs this.
  covers,
};

/// Returns why the path does not apply to the model, as a clause for a message, or null if it does.
[[nodiscard]] inline const char* obstacle_to(FastPath path, const ModelDescription& model) {
  const TreeEnsemble* const trees = model.trees.get();
  if (trees == nullptr) return "the model does not describe any trees";
  if (trees->has_linear_leaves()) return "the model has linear leaves";
  if (path == FastPath::terms) return nullptr;
  if (trees->parts().offset == Offset::last_column) return "the model's offset has no covers";
  if (path == FastPath::sums && !trees->link().is_identity()) return "the model has a link";
  const auto lacks_covers = [](const Tree& tree) { return tree.covers.empty(); };
  if (path == FastPath::covers && std::any_of(trees->trees().begin(), trees->trees().end(), lacks_covers)) {
    return "the model's file holds no covers";
  }
  return nullptr;
}

/// Returns the model's trees if the path applies to them, and otherwise null.
[[nodiscard]] inline const TreeEnsemble* trees_for(FastPath path, const ModelDescription& model) {
  return obstacle_to(path, model) == nullptr ? model.trees.get() : nullptr;
}

}  // namespace limpid::detail::trees
