#pragma once
#include <limpid/core/description.hpp>
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/meaning/labels.hpp>
#include <limpid/detail/meaning/spellings.hpp>

// What a model was trained to do, by its file, and what the caller's options add to that.
namespace limpid::detail::formats {

/// The link of an objective. It has no steps, so it can be a constant.
struct ObjectiveLink {
  LinkKind kind = LinkKind::identity;
  double scale = 1;

  bool operator==(const ObjectiveLink&) const = default;

  [[nodiscard]] bool is_identity() const { return *this == ObjectiveLink{}; }
};

/// What follows from the name of a training objective. The default is a custom one, of which only the margin is known.
struct Objective {
  ObjectiveLink link{};
  Task task = Task::unknown;
  OutputUnit unit = OutputUnit::unknown;
  /// Whether models of other tasks are saved with this objective too, so that the caller may state another.
  bool is_open = false;
};

/// These are the objectives that the libraries share.
inline constexpr Objective plain_regression{.task = Task::regression, .unit = OutputUnit::target};
inline constexpr Objective log_link_regression{{LinkKind::exp}, Task::regression, OutputUnit::target};
inline constexpr Objective logistic{{LinkKind::sigmoid}, Task::binary, OutputUnit::probability};
inline constexpr Objective cross_entropy{{LinkKind::sigmoid}, Task::binary, OutputUnit::probability, /*is_open=*/true};
inline constexpr Objective one_versus_all{{LinkKind::sigmoid}, Task::multiclass, OutputUnit::probability};
inline constexpr Objective multinomial{{LinkKind::softmax}, Task::multiclass, OutputUnit::probability};
inline constexpr Objective ranker{.task = Task::ranking, .unit = OutputUnit::score};

/// Sets the link, the task and the unit of a model whose base is known.
inline void set_objective(EnsembleParts& parts, const Objective& objective, const LoadOptions& options) {
  parts.link = {objective.link.kind, objective.link.scale};
  parts.meaning.task = objective.task;
  parts.meaning.unit = objective.unit;
  // With several outputs, an objective for two classes asks its question of each.
  if (objective.task == Task::binary && parts.base.size() > 1) parts.meaning.task = Task::multilabel;
  if (objective.link.kind == LinkKind::step) parts.meaning.cutoff = 0.5;  // This lies between its only two outputs.

  const bool wants_classes = options.task == Task::unknown && !options.classes.empty();
  const bool is_overruled = wants_classes ? objective.task == Task::regression
                                          : options.task != Task::unknown && options.task != parts.meaning.task;
  if (objective.is_open && is_overruled) {
    parts.meaning.task = Task::unknown;
    if (objective.unit == OutputUnit::target) parts.meaning.unit = OutputUnit::unknown;
  }
}

[[nodiscard]] inline bool has_classes(Task task) {
  return task == Task::binary || task == Task::multiclass || task == Task::multilabel;
}

/// Returns "0", "1" and so on, which label the classes of a model that was trained on their positions.
LIMPID_DEFERRED
[[nodiscard]] List<std::string> numbered_classes(Index count) {
  List<std::string> labels(count);
  for (Index k = 0; k < count; ++k) labels[k] = concat(k);
  return labels;
}

/// Returns whether a model with these outputs and this link can have the task.
[[nodiscard]] inline bool can_have(const EnsembleParts& parts, Task task) {
  const Index outputs = parts.base.size();
  const bool are_rivals = parts.link.kind == LinkKind::softmax;
  switch (task) {
    case Task::binary: return outputs <= 2;
    case Task::multiclass: return outputs >= 2;
    case Task::regression:
    case Task::multilabel: return !are_rivals;
    case Task::ranking:
    case Task::survival:
    case Task::anomaly: return outputs == 1;
    case Task::unknown:
    case Task::classification: break;
  }
  return true;
}

LIMPID_DEFERRED
LIMPID_COLD void state_task(EnsembleParts& parts, Task stated) {
  const Task saved = parts.meaning.task;
  const Index outputs = parts.base.size();
  if (stated == Task::unknown || stated == saved) return;
  if (stated == Task::classification && has_classes(saved)) return;
  if (stated == Task::classification) stated = outputs > 2 ? Task::multiclass : Task::binary;
  if (stated == Task::binary && saved == Task::multiclass && outputs == 2) return;
  if (saved != Task::unknown) {
    files::malformed("the task is given as ", meaning::task_names(stated), ", but the file says that it is ",
                     meaning::task_names(saved));
  }
  if (!can_have(parts, stated)) {
    files::malformed("the task is given as ", meaning::task_names(stated), ", which does not fit the model's ", outputs,
                     outputs == 1 ? " output" : " outputs");
  }
  parts.meaning.task = stated;
}

/// `TreeEnsemble` checks their number.
LIMPID_DEFERRED
LIMPID_COLD void state_classes(EnsembleParts& parts, const List<std::string>& stated) {
  if (stated.empty()) return;
  if (parts.meaning.task == Task::unknown) state_task(parts, Task::classification);
  if (!has_classes(parts.meaning.task)) {
    files::malformed("classes are given, but the model's task is ", meaning::task_names(parts.meaning.task));
  }
  const List<std::string>& saved = parts.meaning.classes;
  if (saved != stated && !meaning::are_positions(saved)) {
    files::malformed("classes are given, but the file has its own: ", files::some_of(saved));
  }
  parts.meaning.classes = stated;
}

LIMPID_DEFERRED
LIMPID_COLD void state_codes(EnsembleParts& parts) {
  List<Feature> features = parts.schema.features();
  bool applies = false;
  for (Feature& feature : features) {
    if (feature.labels_unknown || (feature.kind == Kind::categorical && feature.labels.empty())) applies = true;
    feature.labels_unknown = false;
  }
  if (!applies) files::malformed("`codes` does not apply, since no categorical feature of the model lacks its labels");
  parts.schema = Schema(std::move(features), parts.schema.groups());
}

/// Adds what the caller states, and complains of whatever the file contradicts.
LIMPID_DEFERRED
LIMPID_COLD void state_facts(EnsembleParts& parts, const LoadOptions& options) {
  state_task(parts, options.task);
  state_classes(parts, options.classes);
  if (options.codes) state_codes(parts);
}

/// Does the same for a model that is more than trees, and returns its schema and its meaning with those facts.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] ModelDescription stated_facts(const ModelDescription& model, const LoadOptions& options) {
  EnsembleParts outline;
  outline.base.assign(model.outputs, 0.0);
  outline.schema = model.schema;
  outline.meaning = model.meaning();
  state_facts(outline, options);
  return {.schema = outline.schema, .task = outline.meaning.task, .classes = outline.meaning.classes};
}

}  // namespace limpid::detail::formats
