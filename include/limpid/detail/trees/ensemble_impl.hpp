#pragma once
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/trees/margin_unit.hpp>
#include <limpid/detail/trees/normalise.hpp>
#include <limpid/detail/trees/predictor.hpp>
#include <limpid/models/ensemble.hpp>

namespace limpid {
namespace detail::trees {

/// Sets the flag of each feature that a split or a linear leaf of the tree looks at.
inline void mark_features_read(const Tree& tree, List<char>& is_read) {
  for (const Node& node : tree.nodes) {
    if (!node.is_leaf()) is_read[node.feature] = 1;
  }
  for (const LinearLeaf& leaf : tree.linear_leaves) {
    for (const Index feature : leaf.features) is_read[feature] = 1;
  }
}

LIMPID_ENTRY
ModelDescription description_of(const TreeEnsemble& model) {
  const bool has_its_link = model.link() == model.parts().link;
  const OutputMeaning& meaning = model.parts().meaning;
  ModelDescription description{.schema = model.schema(),
                               .task = meaning.task,
                               .classes = meaning.classes,
                               .unit = has_its_link ? meaning.unit : margin_unit(model.parts().link, meaning.unit),
                               .cutoff = has_its_link ? meaning.cutoff : std::nullopt,
                               .trees = model,
                               .features = model.features(),
                               .outputs = model.outputs(),
                               .scale = has_its_link ? Scale::prediction : Scale::margin};
  for (Index feature = 0; feature < model.features(); ++feature) {
    if (model.is_read()[feature] != 0) description.reads.emplace_back(feature);
  }
  const RoundsUsed& rounds = model.parts().rounds;
  if (rounds.last - rounds.first != rounds.saved) {
    description.settings.emplace_back("rounds", concat(rounds.first, " to ", rounds.last - 1, " of ", rounds.saved));
  }
  return description;
}

}  // namespace detail::trees

LIMPID_ENTRY
TreeEnsemble::TreeEnsemble(EnsembleParts parts) : link_(parts.link) {
  const auto made = std::make_shared<Inside>();
  detail::trees::normalise(parts);
  made->parts = std::move(parts);
  made->is_read = List<char>(made->parts.features);
  for (const Tree& tree : made->parts.trees) {
    detail::trees::mark_features_read(tree, made->is_read);
    if (!tree.linear_leaves.empty()) made->has_linear_leaves = true;
  }
  made->predictor = std::make_shared<const detail::trees::Predictor<>>(made->parts);
  inside_ = made;
}

LIMPID_ENTRY
Matrix TreeEnsemble::predict(DataView data, const Execution& execution) const {
  detail::require_columns("TreeEnsemble::predict", "data", data, features());
  Matrix out(data.rows(), outputs());
  inside_->predictor->margins(data, out.data(), execution);
  link_.apply_to_rows(out.data(), data.rows(), outputs());
  return out;
}

}  // namespace limpid
