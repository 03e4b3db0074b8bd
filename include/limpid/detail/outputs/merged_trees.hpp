#pragma once
#include <algorithm>
#include <limpid/models/ensemble.hpp>

// The mean of sums of trees is one sum of trees.
namespace limpid::detail::outputs {

/// Returns whether the models are all trees without a link or an offset, which route their rows alike.
LIMPID_DEFERRED
[[nodiscard]] bool can_merge(const List<ModelRef>& models) {
  const TreeEnsemble* const first = models[0].description().trees.get();
  return std::all_of(models.begin(), models.end(), [&](const ModelRef& model) {
    const TreeEnsemble* const trees = model.description().trees.get();
    return trees != nullptr && trees->link().is_identity() && trees->parts().offset != Offset::last_column &&
           trees->parts().routing == first->parts().routing;
  });
}

inline void divide_values(Tree& tree, double divisor) {
  for (double& value : tree.values) value /= divisor;
  for (LinearLeaf& leaf : tree.linear_leaves) {
    leaf.intercept /= divisor;
    for (double& slope : leaf.slopes) slope /= divisor;
  }
}

/// Returns the mean of models that can be merged, as one ensemble with the schema and the meaning of `facts`.
LIMPID_DEFERRED
[[nodiscard]] TreeEnsemble merged_trees(const List<ModelRef>& models, const ModelDescription& facts) {
  const EnsembleParts& first = models[0].description().trees.get()->parts();
  const auto count = static_cast<double>(models.size());
  EnsembleParts merged;
  merged.features = first.features;
  merged.base.assign(first.base.size(), 0.0);
  merged.divisor = first.divisor * count;
  merged.routing = first.routing;
  merged.schema = facts.schema;
  merged.source = first.source;
  merged.meaning = facts.meaning();
  merged.offset = first.offset;
  merged.absent = first.absent;
  for (const ModelRef& model : models) {
    const EnsembleParts& parts = model.description().trees.get()->parts();
    for (Index k = 0; k < merged.base.size(); ++k) merged.base[k] += parts.base[k];
    for (const Tree& tree : parts.trees) divide_values(merged.trees.emplace_back(tree), parts.divisor / first.divisor);
    if (parts.sums_in_float32) merged.sums_in_float32 = true;
    if (parts.absent != first.absent) merged.absent = Absent::unknown;
  }
  for (double& base : merged.base) base /= count;
  return TreeEnsemble(std::move(merged));
}

}  // namespace limpid::detail::outputs
