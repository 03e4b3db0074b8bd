#pragma once
#include <limpid/detail/call/descriptions.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/detail/trees/margin_meaning.hpp>
#include <limpid/models/margin.hpp>

namespace limpid::detail::trees {

/// Returns the margin of the trees behind a model's encoding, as a model of that model's columns.
LIMPID_DEFERRED
[[nodiscard]] ModelRef encoded_margin(const ModelDescription& model) {
  const auto raw = std::make_shared<EncodedTrees>(*model.encoded);
  raw->trees = model.encoded->trees.get()->margin();
  const auto predict = [raw](const Matrix& rows) {
    Matrix encoded;
    raw->encode(rows, encoded);
    return raw->trees.get()->predict(encoded);
  };
  ModelDescription facts{.reads = model.reads};
  facts.encoded = raw;
  return described(predict, facts);
}

LIMPID_ENTRY
ModelRef margin_model(const char* function, const ModelRef& model) {
  const ModelDescription& facts = model.description();
  const TreeEnsemble* const trees = any_trees_of(facts);
  const Link* const link = link_of(facts);
  if (!has_margin(facts)) {
    fail(function, "Scale::margin needs a model that describes trees or a `margin`; use Scale::prediction or ",
         "Scale::logit");
  }
  const bool has_trees_link = trees != nullptr && !trees->link().is_identity();
  if (!has_trees_link && (!facts.margin || facts.trees.get() != nullptr)) return model;

  ModelDescription shared = call::shared_with_margin(facts);
  shared.scale = Scale::margin;
  const OutputMeaning meaning = link != nullptr ? margin_meaning(*link, facts.meaning()) : facts.meaning();
  shared.task = meaning.task;
  shared.classes = meaning.classes;
  if (link != nullptr) shared.cutoff = margin_cutoff(*link, facts.meaning());
  if (facts.trees.get() != nullptr) return described(trees->margin(), shared);
  // The margin and the encoding may refer to the model, which the result must therefore keep.
  const ModelRef raw = facts.margin ? *facts.margin : encoded_margin(facts);
  const auto owners = std::make_shared<std::pair<ModelRef, ModelRef>>(model, raw);
  return Access::make<ModelRef>(call::redescribe(Access::inside(raw), shared, owners));
}

}  // namespace limpid::detail::trees

namespace limpid {

LIMPID_ENTRY
bool has_margin(const ModelDescription& model) {
  const bool is_its_own = model.additive || model.scale == Scale::margin || (model.link && model.link->is_identity());
  return is_its_own || model.margin || detail::trees::any_trees_of(model) != nullptr;
}

}  // namespace limpid
