#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/models/ensemble.hpp>
#include <limpid/models/input_step.hpp>
#include <limpid/models/output_step.hpp>
#include <memory>

namespace limpid {

namespace detail::pipeline {
struct Front;
}  // namespace detail::pipeline

/// What stands around the model of a `Pipeline`.
struct PipelineSteps {
  /// The *source columns*: those of the user's table, in their own units and labels. Without input steps it is by
  /// default the model's own; with them, as many nameless columns as the first step's numbers need. A plain continuous
  /// feature that reaches the model unchanged takes its kind and its labels from the model's schema.
  Schema schema{};
  List<InputStep> inputs{};    ///< They are applied in turn, and the last one's columns are those of the model.
  List<OutputStep> outputs{};  ///< They are applied in turn to the model's outputs.
  /// What the final outputs mean. What it leaves out is the model's own, but for the unit and the cutoff after output
  /// steps.
  OutputMeaning meaning{};
  std::string source{};  ///< The library that trained it. It is only reported.
};

/// A whole deployed model: input steps, any model, and output steps. It comes from `load_pipeline`, or from parts:
///
///     const limpid::DerivedColumn log_income{.sources = {"income"}, .maps = {{limpid::MapKind::log}}};
///     const limpid::InputStep step{{log_income, {.sources = {"age"}}}};
///     const limpid::Pipeline whole(network, {.schema = limpid::Schema::named({"age", "income"}), .inputs = {step}});
///
/// It is a `Model` of the source columns, so every method explains it in those. Steps around trees are *folded* into
/// them where that gives the same answers, and the methods then use all their fast paths.
///
/// It never changes, and copies are cheap. It is as safe to use from several threads as its model is.
class Pipeline {
 public:
  /// Keeps the model as `described` does.
  /// @throws InvalidArgument, naming the step and the column, if a step does not fit its neighbours or the model.
  template <Model M>
    requires(!std::same_as<std::remove_cvref_t<M>, Pipeline>)
  explicit Pipeline(M&& model) : Pipeline(std::forward<M>(model), PipelineSteps{}) {}

  template <Model M>
  Pipeline(M&& model, PipelineSteps steps) {
    assemble(described(std::forward<M>(model)), std::move(steps));
  }

  /// Returns a row of predictions for each row of `data`, which has the source columns.
  /// @throws InvalidArgument if the data does not fit, naming a column whose value the model cannot take.
  LIMPID_ENTRY
  [[nodiscard]] Matrix predict(DataView data, const Execution& execution = {}) const;

  /// Does the same for sparse rows, as `TreeEnsemble::predict` does.
  /// @throws InvalidArgument also unless the pipeline has `trees()`, and they say what an absent value is.
  LIMPID_ENTRY
  [[nodiscard]] Matrix predict(const SparseView& data, const Execution& execution = {}) const;

  /// Returns the columns that the model inside gets for `data`.
  LIMPID_ENTRY
  [[nodiscard]] Matrix transform(DataView data) const;

  /// Returns the same pipeline without its output steps and its model's link, so that it predicts the raw score.
  /// For a model that describes no margin, that is what it gives before the output steps.
  /// @throws InvalidArgument if there is neither, as in an average of calibrated models.
  LIMPID_ENTRY
  [[nodiscard]] Pipeline margin() const;

  /// Returns how many source columns it takes, or 0 if neither its schema nor its model says so.
  [[nodiscard]] Index features() const { return description().features; }

  /// Returns how many numbers it predicts for a row, or 0 if its model does not say so.
  [[nodiscard]] Index outputs() const { return description().outputs; }

  /// Returns the source columns.
  [[nodiscard]] Schema schema() const { return description().schema; }

  /// Returns what the outputs of `predict` mean.
  [[nodiscard]] OutputMeaning meaning() const { return description().meaning(); }

  /// Returns trees over the source columns that give the pipeline's own answers, or nothing if it does not fold.
  /// They answer even for the values that the pipeline excludes.
  [[nodiscard]] std::optional<TreeEnsemble> trees() const {
    const TreeEnsemble* const folded = description().trees.get();
    return folded != nullptr ? std::optional(*folded) : std::nullopt;
  }

  /// Returns the library that trained it, or "" if neither its steps nor its trees say so.
  [[nodiscard]] std::string source() const { return inside_->source; }

 private:
  friend struct detail::Access;
  friend struct ModelTraits<Pipeline>;

  struct Inside {
    ModelRef whole;
    std::shared_ptr<const detail::pipeline::Front> front;
    std::string source;
  };

  LIMPID_ENTRY
  void assemble(const ModelRef& model, PipelineSteps steps);

  [[nodiscard]] const ModelDescription& description() const { return inside_->whole.description(); }

  std::shared_ptr<const Inside> inside_;
};

/// A pipeline tells the methods its source columns and the meaning of its final outputs, and as much of its model's
/// trees, margin and terms as the steps leave valid.
template <std::same_as<Pipeline> Whole>
struct ModelTraits<Whole> {
  static ModelDescription describe(const Whole& model) { return model.description(); }
  static Matrix predict(const Whole& model, const Matrix& rows) { return model.predict(rows); }
};

template <>
struct detail::call::Proof<Pipeline> {
  static bool holds(const Pipeline& model) { return are_trees_proven(Access::inside(Access::inside(model).whole)); }
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/pipeline/pipeline_impl.hpp>
#endif
