#pragma once
#include <limpid/detail/outputs/rounding.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/detail/pipeline/folding.hpp>
#include <limpid/detail/pipeline/source_terms.hpp>
#include <limpid/detail/pipeline/stages.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/detail/trees/margin_meaning.hpp>
#include <limpid/models/margin.hpp>

// Makes the one model that the methods see, and says all that is known of it. encoder.hpp defines the words.
namespace limpid::detail::pipeline {

/// Returns the columns that the model may read, of the `features` that it takes.
LIMPID_DEFERRED
[[nodiscard]] List<Index> columns_read(const ModelDescription& model, Index features) {
  const bool is_known = !model.reads.empty() || model.trees.get() != nullptr;
  return is_known ? find_columns(class_name, model.reads, model.schema, features) : first_indices(features);
}

LIMPID_DEFERRED
[[nodiscard]] List<Index> slots_read(const ModelDescription& model, const Encoder<>& encoder) {
  List<Index> read = columns_read(model, encoder.columns());
  for (Index& column : read) column = encoder.slot_of(column);
  return read;
}

/// All that stands behind a pipeline's model.
struct Back {
  List<OutputStep> steps{};
  OutputMeaning meaning{};  ///< This is final, and nothing is added from the model.
  Scale scale = Scale::prediction;
};

LIMPID_DEFERRED
[[nodiscard]] Back back_of(const ModelDescription& model, List<OutputStep> steps, const OutputMeaning& stated) {
  outputs::check_steps(class_name, steps, model.outputs);
  OutputMeaning meaning = model.meaning();
  if (stated.task != Task::unknown) meaning.task = stated.task;
  if (!stated.classes.empty()) meaning.classes = stated.classes;
  meaning.task = call::task_with_classes(meaning.task, meaning.classes.size());
  if (!steps.empty()) {
    const bool classifies = meaning.task == Task::classification || meaning.task == Task::binary ||
                            meaning.task == Task::multiclass || meaning.task == Task::multilabel;
    const bool gives_probabilities = classifies && outputs::gives_probabilities({.steps = steps});
    meaning.unit = gives_probabilities ? OutputUnit::probability : OutputUnit::unknown;
    meaning.cutoff.reset();
  }
  if (stated.unit != OutputUnit::unknown) meaning.unit = stated.unit;
  if (stated.cutoff) meaning.cutoff = stated.cutoff;
  const Scale scale = steps.empty() ? model.scale : Scale::prediction;
  return {std::move(steps), std::move(meaning), scale};
}

/// Puts a front and a back around one model. The arguments must outlive it, but not its result.
LIMPID_DEFERRED
class Assembly {
 public:
  /// `finder` is null if there are no input steps.
  Assembly(const std::shared_ptr<const Front>& front, StretchFinder<>* finder, const ModelRef& model, const Back& back)
      : front_(front),
        encoder_(front->encoder.get()),
        finder_(finder),
        model_(model),
        inner_(model.description()),
        back_(back) {}

  [[nodiscard]] ModelRef whole() const {
    ModelDescription facts = common_facts();
    if (inner_.trees.get() != nullptr) {
      if (const std::optional<TreeEnsemble> trees = trees_over_sources()) facts.trees = *trees;
    }
    if (facts.trees.get() == nullptr) {
      facts.reads = sources_read();
      facts.encoded = encoded_trees();
      if (!facts.encoded) add_margin(facts);
      if (!facts.encoded) facts.additive = additive_terms();
    }
    // Trees that only a description claims are compared with the model's own answers, as they would be without steps.
    const bool is_proven = call::are_trees_proven(Access::inside(model_));
    std::function<void(const Matrix&, Matrix&)> predict;
    if (is_proven && facts.trees.get() != nullptr) {
      predict = [trees = facts.trees](const Matrix& rows, Matrix& out) { out = trees.get()->predict(rows); };
    } else {
      predict = [stages = std::make_shared<const Stages<>>(front_, model_, back_.steps)](
                    const Matrix& rows, Matrix& out) { stages->predict(rows, out); };
    }
    return Access::make<ModelRef>(call::complete(std::move(predict), std::move(facts), is_proven));
  }

 private:
  [[nodiscard]] ModelDescription common_facts() const {
    ModelDescription facts;
    facts.schema = front_->schema;
    facts.excluded = front_->excluded;
    facts.task = back_.meaning.task;
    facts.classes = back_.meaning.classes;
    facts.unit = back_.meaning.unit;
    facts.cutoff = back_.meaning.cutoff;
    facts.features = inner_.features > 0 && !encoder_ ? inner_.features : front_->schema.size();
    facts.outputs = inner_.outputs;
    facts.scale = back_.scale;
    facts.settings = inner_.settings;
    if (!encoder_) facts.missing_value = inner_.missing_value;
    // Trees that add in float32 carry their error through the steps themselves, and know more about it.
    const TreeEnsemble* const trees = trees::any_trees_of(inner_);
    if (back_.steps.empty() || trees == nullptr || !trees->parts().sums_in_float32 || !has_trees_behind_front()) {
      const outputs::Drift drift{.rounding = {inner_.rounding, inner_.relative_rounding}};
      const outputs::Rounding rounding = outputs::rounding_after(back_.steps, inner_.outputs, drift);
      facts.rounding = rounding.absolute;
      facts.relative_rounding = rounding.relative;
    }
    return facts;
  }

  [[nodiscard]] FeatureList sources_read() const {
    if (encoder_) return encoder_->sources_behind(slots_read(inner_, *encoder_));
    return inner_.schema.empty() ? inner_.reads : FeatureList(columns_read(inner_, inner_.schema.size()));
  }

  /// Returns whether the trees need other parts to give the pipeline's outputs, and to say what those mean.
  [[nodiscard]] bool changes_outputs_of(const TreeEnsemble& trees) const {
    OutputMeaning own = trees.meaning();
    own.task = call::task_with_classes(own.task, own.classes.size());
    return !back_.steps.empty() || (!trees.is_margin() && own != back_.meaning);
  }

  /// Builds trees from parts that stem from `original`, with the output steps in their link.
  [[nodiscard]] TreeEnsemble finished(EnsembleParts parts, const TreeEnsemble& original) const {
    if (back_.steps.empty() && original.is_margin()) return TreeEnsemble(std::move(parts)).margin();
    parts.link = followed_by_steps(original.link());
    parts.meaning = back_.meaning;
    return TreeEnsemble(std::move(parts));
  }

  [[nodiscard]] Link followed_by_steps(Link link) const {
    link.steps.insert(link.steps.end(), back_.steps.begin(), back_.steps.end());
    return link;
  }

  [[nodiscard]] std::optional<TreeEnsemble> trees_over_sources() const {
    const TreeEnsemble& trees = *inner_.trees.get();
    if (encoder_) {
      std::optional<EnsembleParts> folded = fold(trees, *encoder_, *finder_, front_->schema);
      if (!folded) return std::nullopt;
      return finished(std::move(*folded), trees);
    }
    if (!changes_outputs_of(trees) && trees.schema() == front_->schema) return trees;
    EnsembleParts parts = trees.parts();
    parts.schema = front_->schema;
    return finished(std::move(parts), trees);
  }

  /// Returns whether the model has trees, and each column that it reads depends on at most one source.
  [[nodiscard]] bool has_trees_behind_front() const {
    if (trees::any_trees_of(inner_) == nullptr) return false;
    if (!encoder_) return true;
    const List<Index> read = slots_read(inner_, *encoder_);
    return std::none_of(read.begin(), read.end(),
                        [&](Index slot) { return encoder_->all_slots()[slot].source == several_sources; });
  }

  /// Returns the sources of some of the model's columns. A column without a source of its own is constant or unread, so
  /// it has no credit to give, and any source may stand for it.
  [[nodiscard]] List<Index> sources_credited(List<Index> columns) const {
    for (Index& column : columns) {
      column = encoder_->column(checked_index(class_name, "credited column", column, encoder_->columns())).source;
    }
    std::erase_if(columns, [](Index source) { return source < 0; });
    std::sort(columns.begin(), columns.end());
    columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
    return columns.empty() ? List<Index>{0} : columns;
  }

  [[nodiscard]] std::shared_ptr<const EncodedTrees> encoded_trees() const {
    if (!has_trees_behind_front()) return nullptr;
    const TreeEnsemble& trees = *trees::any_trees_of(inner_);
    const EncodedTrees* const own = trees::encoding_of(inner_);
    const auto encoded = std::make_shared<EncodedTrees>();
    encoded->trees = changes_outputs_of(trees) ? finished(trees.parts(), trees) : trees;
    encoded->is_columnwise = own == nullptr || own->is_columnwise;
    for (Index column = 0; column < trees.features(); ++column) {
      const List<Index> columns = own != nullptr ? own->credited[column] : List<Index>{column};
      encoded->credited.push_back(encoder_ ? sources_credited(columns) : columns);
    }
    // The model is captured because its own `encode` may refer to it.
    encoded->encode = [front = front_, model = model_](const Matrix& rows, Matrix& out) {
      const EncodedTrees* const second = trees::encoding_of(model.description());
      if (second == nullptr) return encode(class_name, *front, rows, out);
      if (!front->encoder) return second->encode(rows, out);
      Matrix between;
      encode(class_name, *front, rows, between);
      second->encode(between, out);
    };
    return encoded;
  }

  [[nodiscard]] std::shared_ptr<const AdditiveTerms> additive_terms() const {
    if (!inner_.additive) return nullptr;
    const auto before_steps =
        encoder_ ? SourceTerms<>::of(front_, model_, columns_read(inner_, encoder_->columns())) : inner_.additive;
    return linear::linked_terms(before_steps, followed_by_steps({}));
  }

  /// The margin is that of the model, or else what the model gives before the output steps.
  void add_margin(ModelDescription& facts) const {
    if (!has_margin(inner_) && back_.steps.empty()) return;
    const ModelRef raw = has_margin(inner_) ? trees::margin_model(class_name, model_) : model_;
    const bool is_own_margin = &Access::inside(raw) == &Access::inside(model_);
    const Link* const link = trees::link_of(inner_);
    if (is_own_margin && !back_.steps.empty()) {
      facts.link = std::make_shared<const Link>(followed_by_steps({}));
    } else if (link != nullptr || is_own_margin) {
      facts.link = std::make_shared<const Link>(followed_by_steps(link != nullptr ? *link : Link{}));
    }
    if (is_own_margin && back_.steps.empty()) return;
    const OutputMeaning meaning =
        facts.link ? trees::margin_meaning(*facts.link, back_.meaning) : raw.description().meaning();
    const Back bare{.meaning = meaning, .scale = Scale::margin};
    facts.margin = std::make_shared<const ModelRef>(Assembly(front_, finder_, raw, bare).whole());
  }

  const std::shared_ptr<const Front>& front_;
  const Encoder<>* encoder_;
  StretchFinder<>* finder_;
  const ModelRef& model_;
  const ModelDescription& inner_;
  const Back& back_;
};

}  // namespace limpid::detail::pipeline
