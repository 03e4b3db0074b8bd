#pragma once
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/trees/float32.hpp>
#include <limpid/detail/trees/margin_meaning.hpp>
#include <limpid/detail/trees/normalise.hpp>
#include <limpid/detail/trees/predictor.hpp>
#include <limpid/detail/trees/rounding.hpp>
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

/// Returns the one number beside NaN that the model takes as missing, if there is one.
LIMPID_DEFERRED
[[nodiscard]] std::optional<double> missing_value_of(const EnsembleParts& parts) {
  const Routing& routing = parts.routing;
  if (routing.missing_from == routing.missing_to) return routing.missing_from;
  if (routing.has_sentinel()) {
    // The range is all that rounds to one float. Its shortest spelling gives the number as a person would write it.
    const float marker = to_float32(routing.missing_to);
    if (to_float32(routing.missing_from) != marker) return std::nullopt;
    const double spelled = shortest_spelling(marker);
    return routing.is_missing(spelled) ? spelled : routing.missing_to;
  }
  for (const Tree& tree : parts.trees) {
    for (const Node& node : tree.nodes) {
      if (node.zero_is_missing) return 0.0;
    }
  }
  return std::nullopt;
}

LIMPID_ENTRY
ModelDescription description_of(const TreeEnsemble& model) {
  const auto& inside = Access::inside(model);
  const OutputMeaning meaning = model.meaning();
  const Rounding rounding =
      rounding_after(model.link(), model.outputs(), {inside.margin_rounding, inside.relative_margin_rounding});
  ModelDescription description{.schema = model.schema(),
                               .task = meaning.task,
                               .classes = meaning.classes,
                               .unit = meaning.unit,
                               .cutoff = meaning.cutoff,
                               .trees = model,
                               .features = model.features(),
                               .outputs = model.outputs(),
                               .scale = model.is_margin() ? Scale::margin : Scale::prediction,
                               .missing_value = inside.missing_value,
                               .rounding = rounding.absolute,
                               .relative_rounding = rounding.relative};
  description.reads = inside.columns_read;
  const RoundsUsed& rounds = model.parts().rounds;
  if (rounds.last - rounds.first != rounds.saved) {
    description.settings.emplace_back("rounds", concat(rounds.first, " to ", rounds.last - 1, " of ", rounds.saved));
  }
  return description;
}

}  // namespace detail::trees

LIMPID_ENTRY
TreeEnsemble::TreeEnsemble(EnsembleParts parts) {
  const auto made = std::make_shared<Inside>();
  detail::trees::normalise(parts);
  made->parts = std::move(parts);
  made->is_read = List<char>(made->parts.features);
  for (const Tree& tree : made->parts.trees) {
    detail::trees::mark_features_read(tree, made->is_read);
    if (!tree.linear_leaves.empty()) made->has_linear_leaves = true;
  }
  if (made->parts.offset == Offset::last_column) made->is_read.back() = 1;
  for (Index feature = 0; feature < made->parts.features; ++feature) {
    if (made->is_read[feature] != 0) made->columns_read.push_back(feature);
  }
  const detail::trees::Rounding rounding = detail::trees::margin_rounding(made->parts);
  made->margin_rounding = rounding.absolute;
  made->relative_margin_rounding = rounding.relative;
  made->missing_value = detail::trees::missing_value_of(made->parts);
  made->predictor = std::make_shared<const detail::trees::Predictor<>>(made->parts);
  inside_ = made;
}

LIMPID_ENTRY
OutputMeaning TreeEnsemble::meaning() const {
  return is_margin_ ? detail::trees::margin_meaning(parts().link, parts().meaning) : parts().meaning;
}

LIMPID_ENTRY
Matrix TreeEnsemble::predict(DataView data, const Execution& execution) const {
  detail::require_columns("TreeEnsemble::predict", "data", data, features());
  Matrix out(data.rows(), outputs());
  inside_->predictor->margins(data, out.data(), execution);
  link().apply_to_rows(out.data(), data.rows(), outputs());
  return out;
}

}  // namespace limpid
