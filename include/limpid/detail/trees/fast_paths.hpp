#pragma once
#include <algorithm>
#include <limpid/detail/maps/shape.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/models/ensemble.hpp>

// The one place that decides whether a method may work on a model's trees instead of its predictions.
namespace limpid::detail::trees {

/// What a fast path relies on.
enum class FastPath {
  /// The margin is a sum of constant leaves, and perhaps of an offset. TreeSHAP against a background needs this.
  terms,
  /// Each of those terms also reads the model's own columns, or ones that are each made from a single one of them. Only
  /// then does TreeSHAP give the Shapley values of the model's columns.
  own_terms,
  /// The answer changes only where a row crosses a split, and the margin is a sum of constant leaves. Proposing
  /// values past thresholds needs this, and so do proofs.
  splits,
  /// The link also has no pole, which would magnify a sum's last bits, as the logit of a forest's 0 does. To reuse
  /// trees' values between variations needs this, since it adds them in another order.
  reordered_sums,
  /// The prediction itself is that sum, with no link after it. Partial dependence from counts needs this.
  sums,
  /// Every node also knows its training cover. Path-dependent TreeSHAP needs this.
  covers,
};

/// Returns the encoding that stands before the model's trees, or null if they read its own columns or it has none.
[[nodiscard]] inline const EncodedTrees* encoding_of(const ModelDescription& model) {
  return model.trees.get() == nullptr ? model.encoded.get() : nullptr;
}

/// Returns the model's trees, whichever columns they read, or null.
[[nodiscard]] inline const TreeEnsemble* any_trees_of(const ModelDescription& model) {
  const EncodedTrees* const encoding = encoding_of(model);
  return encoding != nullptr ? encoding->trees.get() : model.trees.get();
}

/// Returns the link between the model's margin and its predictions, even if it is set aside, or null if it is unknown.
[[nodiscard]] inline const Link* link_of(const ModelDescription& model) {
  const TreeEnsemble* const trees = any_trees_of(model);
  return trees != nullptr ? &trees->parts().link : model.link.get();
}

/// Returns why the path does not apply to the model, as a clause for a message, or null if it does.
[[nodiscard]] inline const char* obstacle_to(FastPath path, const ModelDescription& model) {
  const TreeEnsemble* const trees = any_trees_of(model);
  if (trees == nullptr) return "the model does not describe any trees";
  if (const EncodedTrees* const encoding = encoding_of(model)) {
    const bool needs_own_columns =
        path == FastPath::splits || path == FastPath::reordered_sums || path == FastPath::sums;
    if (needs_own_columns) return "the model's trees read encoded columns";
    if (path == FastPath::own_terms && !encoding->is_columnwise) return "the model's trees read combined columns";
  }
  if (trees->has_linear_leaves()) return "the model has linear leaves";
  if (path == FastPath::terms || path == FastPath::own_terms) return nullptr;
  if (trees->parts().offset == Offset::last_column) return "the model's offset has no covers";
  if (path == FastPath::sums && !trees->link().is_identity()) return "the model has a link";
  const auto has_no_pole = [](const ValueMap& map) { return !maps::is_partial(map); };
  if (path == FastPath::reordered_sums && !outputs::every_map(trees->link().steps, has_no_pole)) {
    return "the model's link has a pole";
  }
  const auto lacks_covers = [](const Tree& tree) { return tree.covers.empty(); };
  if (path == FastPath::covers && std::any_of(trees->trees().begin(), trees->trees().end(), lacks_covers)) {
    return "the model's file holds no covers";
  }
  return nullptr;
}

/// Returns the model's trees if the path applies to them, and otherwise null. For TreeSHAP's paths they may stand
/// behind `encoding_of(model)`.
[[nodiscard]] inline const TreeEnsemble* trees_for(FastPath path, const ModelDescription& model) {
  return obstacle_to(path, model) == nullptr ? any_trees_of(model) : nullptr;
}

}  // namespace limpid::detail::trees
