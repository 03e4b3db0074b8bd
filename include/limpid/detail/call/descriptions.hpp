#pragma once
#include <limpid/core/description.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/data_checks.hpp>

// Merges and checks what models say about themselves.
namespace limpid::detail::call {

/// Returns `base` with everything that `facts` states in its place.
LIMPID_DEFERRED
[[nodiscard]] ModelDescription overlaid(ModelDescription base, const ModelDescription& facts) {
  if (base.features > 0 && facts.features > 0 && base.features != facts.features) {
    fail("Model", "it is described with ", facts.features, " features but takes ", base.features);
  }
  if (base.outputs > 0 && facts.outputs > 0 && base.outputs != facts.outputs) {
    fail("Model", "it is described with ", facts.outputs, " outputs but has ", base.outputs);
  }
  if (!facts.schema.empty()) base.schema = facts.schema;
  if (facts.task != Task::unknown) base.task = facts.task;
  if (!facts.classes.empty()) base.classes = facts.classes;
  if (facts.unit != OutputUnit::unknown) base.unit = facts.unit;
  if (facts.cutoff) base.cutoff = facts.cutoff;
  if (facts.missing_value) base.missing_value = facts.missing_value;
  if (facts.rounding != 0) base.rounding = facts.rounding;
  if (facts.relative_rounding != 0) base.relative_rounding = facts.relative_rounding;
  if (!facts.reads.empty()) base.reads = facts.reads;
  if (facts.trees.get() != nullptr) base.trees = facts.trees;
  if (facts.encoded) base.encoded = facts.encoded;
  if (facts.margin) base.margin = facts.margin;
  if (facts.members) base.members = facts.members;
  if (facts.link) base.link = facts.link;
  if (facts.additive) base.additive = facts.additive;
  if (!facts.excluded.empty()) base.excluded = facts.excluded;
  if (facts.features != 0) base.features = facts.features;
  if (facts.outputs != 0) base.outputs = facts.outputs;
  if (facts.batch_rows != 0 && (base.batch_rows == 0 || facts.batch_rows < base.batch_rows)) {
    base.batch_rows = facts.batch_rows;
  }
  if (facts.scale != Scale::prediction) base.scale = facts.scale;
  for (const Setting& setting : facts.settings) {
    std::erase_if(base.settings, [&](const Setting& earlier) { return earlier.name == setting.name; });
    base.settings.push_back(setting);
  }
  return base;
}

/// Returns those of a model's facts that hold for its margin and its members too, which says nothing of the outputs.
LIMPID_DEFERRED
[[nodiscard]] ModelDescription inherited_facts(const ModelDescription& facts) {
  return {.schema = facts.schema,
          .features = facts.features,
          .settings = facts.settings,
          .missing_value = facts.missing_value,
          .excluded = facts.excluded,
          .batch_rows = facts.batch_rows};
}

/// Returns what `facts` that are laid over `model` change about its `margin`. A falling link has turned the margin's
/// classes round, and one that goes both ways has left it none; new labels follow suit.
LIMPID_DEFERRED
[[nodiscard]] ModelDescription changes_to_margin(const ModelDescription& model, const ModelDescription& margin,
                                                 const ModelDescription& facts) {
  ModelDescription changes = inherited_facts(facts);
  const bool has_lost_task = !facts.margin && model.task != Task::unknown && margin.task == Task::unknown;
  if (has_lost_task) return changes;
  changes.task = facts.task;
  changes.classes = facts.classes;
  const std::string second_class = model.classes.size() == 2 ? model.classes[1] : "1";
  if (margin.classes.size() == 2 && margin.classes[0] == second_class && changes.classes.size() == 2) {
    std::swap(changes.classes[0], changes.classes[1]);
  }
  return changes;
}

/// Returns what trees behind an encoding say about their model, which is nothing about its columns.
LIMPID_DEFERRED
[[nodiscard]] ModelDescription described_outputs(const EncodedTrees& encoded) {
  if (encoded.trees.get() == nullptr || !encoded.encode) {
    fail("Model", "its description's `encoded` needs both `trees` and `encode`");
  }
  const auto& held = Access::inside(encoded.trees);
  ModelDescription facts = held.describe(*held.trees);
  if (encoded.credited.size() != facts.features) {
    fail("Model", "its encoded trees have ", facts.features, " columns, but `credited` has ", encoded.credited.size(),
         " lists");
  }
  facts.schema = {};
  facts.reads = {};
  facts.trees = {};
  facts.features = 0;
  facts.missing_value.reset();
  return facts;
}

/// Requires a class for each output, or two classes for a single one.
inline void require_classes_fit(const char* function, const ModelDescription& description, Index outputs) {
  const Index classes = description.classes.size();
  const bool is_positive_class = outputs == 1 && classes == 2 && description.task != Task::multilabel;
  if (classes > 0 && classes != outputs && !is_positive_class) {
    fail(function, "the model is described with ", classes, " classes but has ", outputs,
         outputs == 1 ? " output" : " outputs", "; it needs one for each class, or one for the second of two");
  }
}

/// Settles a task that the number of classes decides, and refuses classes that contradict the task.
inline Task task_with_classes(Task task, Index classes) {
  if (classes == 0 || task == Task::multilabel) return task;
  const Task by_count = classes > 2 ? Task::multiclass : Task::binary;
  if (classes == 1) fail("Model", "it is described with one class; give both, with the one that it predicts second");
  if (task == Task::unknown || task == Task::classification) return by_count;
  if (task != by_count && task != Task::multiclass) {
    fail("Model", "it is described with ", classes, " classes, which its task does not have");
  }
  return task;
}

/// Returns the description with all that follows from it, such as what its trees say.
LIMPID_DEFERRED
[[nodiscard]] ModelDescription completed(ModelDescription description) {
  if (description.trees.get() != nullptr) {
    const auto& held = Access::inside(description.trees);
    description = overlaid(held.describe(*held.trees), description);
  } else if (description.encoded) {
    description = overlaid(described_outputs(*description.encoded), description);
  }
  if (description.additive) {
    if (description.additive->intercepts.empty() || !description.additive->fill) {
      fail("Model", "its description's `additive` needs both `intercepts` and `fill`");
    }
    const Matrix& slopes = description.additive->slopes;
    if (slopes.size() > 0) description = overlaid({.features = slopes.cols(), .outputs = slopes.rows()}, description);
    description = overlaid({.outputs = description.additive->intercepts.size()}, description);
  }
  require_at_least("Model", "features", description.features, 0);
  require_at_least("Model", "outputs", description.outputs, 0);
  require_at_least("Model", "batch_rows", description.batch_rows, 0);
  if (description.features > 0) require_schema_fits("Model", description.schema, description.features);
  description.task = task_with_classes(description.task, description.classes.size());
  if (description.outputs > 0) require_classes_fit("Model", description, description.outputs);
  return description;
}

}  // namespace limpid::detail::call
