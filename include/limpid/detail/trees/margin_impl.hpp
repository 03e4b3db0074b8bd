#pragma once
#include <limpid/detail/call/agreement.hpp>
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
    call::encode_rows("Model", *raw, rows, encoded);
    return raw->trees.get()->predict(encoded);
  };
  ModelDescription facts{.reads = model.reads};
  facts.encoded = raw;
  return described(predict, facts);
}

/// Returns the margin of a model that has a link, before the model's own facts are laid over it.
LIMPID_DEFERRED
[[nodiscard]] ModelRef bare_margin(const ModelDescription& model) {
  if (model.trees.get() != nullptr) return described(model.trees.get()->margin());
  return model.margin ? *model.margin : encoded_margin(model);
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

  const ModelRef raw = bare_margin(facts);
  ModelDescription shared = call::inherited_facts(facts);
  shared.scale = Scale::margin;
  if (link != nullptr) {
    const OutputMeaning meaning = margin_meaning(*link, facts.meaning());
    shared.task = meaning.task;
    shared.classes = meaning.classes;
    // A cutoff of 0 in log-odds goes without saying, but must still replace one that the trees were saved with.
    shared.cutoff = facts.cutoff ? margin_cutoff(*link, facts.meaning()) : meaning.cutoff;
    if (has_trees_link) shared.unit = meaning.unit;
  } else if (raw.description().task == Task::unknown) {
    // Without a link, a margin that says what it means is believed, since only it knows which class it rises for.
    shared.task = facts.task;
    shared.classes = facts.classes;
  }
  const auto owners = std::make_shared<std::pair<ModelRef, ModelRef>>(model, raw);
  return Access::make<ModelRef>(call::redescribe(Access::inside(raw), shared, owners, &Access::inside(model)));
}

}  // namespace limpid::detail::trees

namespace limpid {

LIMPID_ENTRY
bool has_margin(const ModelDescription& model) {
  const bool is_its_own = model.additive || model.scale == Scale::margin || (model.link && model.link->is_identity());
  return is_its_own || model.margin || detail::trees::any_trees_of(model) != nullptr;
}

}  // namespace limpid
