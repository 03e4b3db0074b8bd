#pragma once
#include <limpid/detail/shap/linked_terms.hpp>
#include <limpid/detail/trees/fast_paths.hpp>

// Which models can be explained against a background without asking for predictions.
namespace limpid::detail::shap {

/// Returns whether the prediction is itself a sum of trees or of terms, up to a change of units.
[[nodiscard]] inline bool is_plain_sum(const ModelDescription& model) {
  const TreeEnsemble* const own = trees::trees_for(trees::FastPath::terms, model);
  if (own == nullptr) return model.additive != nullptr;
  return own->link().is_identity() || (outputs::is_affine(own->link()) && own->parts().offset != Offset::last_column);
}

/// Returns whether only the margin is such a sum, and its values can be carried through the link.
[[nodiscard]] inline bool has_carried_link(const ModelDescription& model) {
  if (is_plain_sum(model)) return false;
  const TreeEnsemble* const own = trees::trees_for(trees::FastPath::terms, model);
  if (own == nullptr) return has_linked_terms(model);
  return own->parts().offset != Offset::last_column && tree_shap::is_continuous(own->link());
}

/// Returns the coalitions that a row gets from a modest estimate, which are at least `least`, unless the caller has
/// `asked` for a number.
[[nodiscard]] inline Index coalitions_for(Index asked, Index least, Index columns) {
  constexpr Index coalitions_per_column = 8;  // A fit of one value for each column is then well determined.
  return asked > 0 ? asked : std::max(least, coalitions_per_column * columns);
}

}  // namespace limpid::detail::shap
