#pragma once
#include <limpid/shap/shap_values.hpp>
#include <limpid/shap/tree_shap.hpp>
#include <optional>

// SHAP values for a program that does not know what kind of model it will get, such as a service that gives reasons.
namespace limpid {

/// What an `Explainer` is made with. Each call then takes `ExplainOptions`.
struct ExplainerOptions {
  /// What the values add up to: by default the margin if the model has one, and otherwise the prediction.
  std::optional<Scale> scale{};
  Values weights{};  ///< One for each background row, not negative and in any unit. They are equal by default.
  /// How many background rows are used, drawn once by their weights. By default all of them for trees and linear
  /// models, and `Explainer::default_sample` for any other.
  Index sample = 0;
  /// The most coalitions for a row, where the values come from predictions. By default it is
  /// `Explainer::default_coalitions`, or more for a wide table. If it is given, so do those that would be carried
  /// through a link.
  Index coalitions = 0;
  std::uint64_t seed = 0;  ///< Decides whatever is drawn.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
};

/// Explains any model against a background, by the quickest sound method. Make it once, and use it for every request:
///
///     const limpid::Explainer explainer(limpid::load_pipeline(path), accepted);
///     const limpid::ShapValues shap = explainer.explain(applicant);
///
/// | The model is | The method is |
/// | --- | --- |
/// | Trees with constant leaves, folded or behind an encoding | `TreeShap` |
/// | Linear in functions of single columns | `LinearShap` |
/// | A mean of calibrated trees | The mean of their `TreeShap` values on `Scale::prediction` |
/// | Anything else | The best estimator of `shap_values`, on a sample of the background and a modest budget |
///
/// On `Scale::prediction`, the values of trees and linear models are carried through the link as `TreeShap` does it.
/// Where that has no rule, as for a link that jumps, they count as anything else.
///
/// Unlike `shap_values`, it lets the model decide the scale and the effort. The result's `about` says what was chosen.
///
/// It owns all that it needs, and copies are cheap. It is as safe to use from several threads as its model is.
class Explainer {
 public:
  /// How many background rows are used where the values come from predictions, unless the options say.
  static constexpr Index default_sample = 64;
  /// How many coalitions a row then gets, or more for a wide table. Each costs a prediction of every such row.
  static constexpr Index default_coalitions = 256;

  /// Keeps the model as `described` does, and a copy of the background's rows that it uses.
  /// @throws InvalidArgument if the background or an option does not fit the model, and ModelError if the model
  /// disagrees with the trees, terms or members that it describes.
  template <Model M>
  Explainer(M&& model, DataView background, const ExplainerOptions& options = {}) {
    prepare(described(std::forward<M>(model)), background, options);
  }

  /// Returns whether the values come from the model's predictions, at thousands of them for each row.
  [[nodiscard]] bool asks_for_predictions() const { return asks_for_predictions_; }

  /// Returns whether the seed has any effect.
  [[nodiscard]] bool draws() const { return draws_; }

  /// Returns the values of every row of `data`. It throws as `shap_values` does.
  [[nodiscard]] ShapValues explain(DataView data, const ExplainOptions& options = {}) const& {
    return explain_(data, options);
  }

  /// A temporary explainer makes the same call with `ExplainOptions::is_only_call`, if there are several rows.
  [[nodiscard]] ShapValues explain(DataView data, const ExplainOptions& options = {}) const&& {
    return explain_(data, detail::for_temporary(options, data.rows()));
  }

 private:
  LIMPID_ENTRY
  void prepare(const ModelRef& model, const DataView& background, const ExplainerOptions& options);

  std::function<ShapValues(const DataView&, const ExplainOptions&)> explain_;
  bool asks_for_predictions_ = false;
  bool draws_ = false;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/shap/explainer_impl.hpp>
#endif
