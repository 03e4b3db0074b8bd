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

/// What a model's splits and linear leaves make of its features.
LIMPID_DEFERRED
class FeatureUse {
 public:
  explicit FeatureUse(Index features) : is_read_(features + 1) {}

  /// The tree must be normalised.
  void add(const Tree& tree) {
    char* const is_read = is_read_.data() + 1;
    bool takes_zero = takes_zero_as_missing_;
    for (const Node& node : tree.nodes) {
      is_read[node.feature] = 1;
      takes_zero |= node.zero_is_missing;
    }
    takes_zero_as_missing_ = takes_zero;
    for (const LinearLeaf& leaf : tree.linear_leaves) {
      for (const Index feature : leaf.features) is_read[feature] = 1;
    }
  }

  /// Returns a flag for each feature.
  [[nodiscard]] List<char> is_read() const { return {is_read_.begin() + 1, is_read_.end()}; }

  [[nodiscard]] bool takes_zero_as_missing() const { return takes_zero_as_missing_; }

 private:
  List<char> is_read_;  // The first flag is that of the leaves' feature, -1, so that they need no branch.
  bool takes_zero_as_missing_ = false;
};

/// Returns the one number beside NaN that the model takes as missing, if there is one.
LIMPID_DEFERRED
[[nodiscard]] std::optional<double> missing_value_of(const Routing& routing, const FeatureUse<>& use) {
  if (routing.missing_from == routing.missing_to) return routing.missing_from;
  if (routing.has_sentinel()) {
    // The range is all that rounds to one float. Its shortest spelling gives the number as a person would write it.
    const float marker = to_float32(routing.missing_to);
    if (to_float32(routing.missing_from) != marker) return std::nullopt;
    const double spelled = shortest_spelling(marker);
    return routing.is_missing(spelled) ? spelled : routing.missing_to;
  }
  if (use.takes_zero_as_missing()) return 0.0;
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
  if (rounds.to - rounds.from != rounds.saved) {
    description.settings.emplace_back("rounds", concat(rounds.from, " to ", rounds.to - 1, " of ", rounds.saved));
  }
  return description;
}

}  // namespace detail::trees

LIMPID_ENTRY
TreeEnsemble::TreeEnsemble(EnsembleParts parts) {
  const auto made = std::make_shared<Inside>();
  detail::trees::check_all_but_trees(parts);
  made->parts = std::move(parts);
  detail::trees::FeatureUse<> use(made->parts.features);
  detail::trees::MarginRounding<> margins(made->parts);
  // A large model does not fit the cache, so each tree gets all its passes at once.
  for (Index t = 0; t < made->parts.trees.size(); ++t) {
    Tree& tree = made->parts.trees[t];
    detail::trees::TreeNormaliser<>(tree, t, made->parts).normalise();
    use.add(tree);
    margins.add(tree);
    if (!tree.linear_leaves.empty()) made->has_linear_leaves = true;
  }
  made->is_read = use.is_read();
  if (made->parts.offset == Offset::last_column) made->is_read.back() = 1;
  for (Index feature = 0; feature < made->parts.features; ++feature) {
    if (made->is_read[feature] != 0) made->columns_read.push_back(feature);
  }
  const detail::trees::Rounding rounding = margins.bound();
  made->margin_rounding = rounding.absolute;
  made->relative_margin_rounding = rounding.relative;
  made->missing_value = detail::trees::missing_value_of(made->parts.routing, use);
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
