#pragma once
#include <limpid/detail/evaluation/representatives.hpp>
#include <limpid/detail/games/background_rows.hpp>
#include <limpid/detail/shap/sources.hpp>
#include <limpid/models/margin.hpp>
#include <limpid/shap/explainer.hpp>
#include <limpid/shap/permutation.hpp>

// SHAP values for as many rows as a budget of predictions pays for. evaluation.hpp says how the engine works.
namespace limpid::detail::evaluation {

/// What the contributions may cost, and what they add up to.
struct Allowance {
  std::optional<Scale> scale{};  ///< By default it is the margin if the model has one.
  Index budget = 0;              ///< The most rows that the model may be asked about, over all calls of `explain`.
  std::uint64_t seed = 0;
  DataView background{};  ///< By default it is the evaluation's own rows, with their weights.
  Values weights{};       ///< Those of `background`.
  /// The background shrinks until the budget pays for this many rows. A mean gains more from further rows than from a
  /// larger background.
  Index wanted_rows = 300;
};

/// Explains rows of a table against a sample of it. Trees and linear models cost no predictions.
LIMPID_DEFERRED
class Contributions {
 public:
  Contributions(const Evaluation<>& evaluation, const Allowance& allowance) {
    // The background of trees costs little, and its mean is then within a few hundredths of an SD of the table's.
    constexpr Index rows_behind_closed_forms = 500;
    constexpr Index fewest_background_rows = 8;
    constexpr Index fewest_coalitions = 64;
    constexpr Index rows_for_checks = 256;  // A call may first predict a few rows, to check the model.

    const bool is_own = allowance.background.rows() == 0;
    DataView background = is_own ? evaluation.data : allowance.background;
    ExplainerOptions options{.scale = allowance.scale,
                             .weights = is_own ? evaluation.weights : allowance.weights,
                             .sample = rows_behind_closed_forms,
                             .seed = allowance.seed};
    explainer_.emplace(evaluation.model, background, options);
    background_rows_ = options.sample;
    const Index values_per_row = background.cols() * evaluation.outputs();
    most_rows_ = std::max<Index>(1, most_values / values_per_row);
    if (!explainer_->asks_for_predictions()) return;

    const Index per_row = allowance.budget / allowance.wanted_rows;
    const bool is_ample = per_row >= Explainer::default_coalitions * Explainer::default_sample;
    options.coalitions =
        shap::coalitions_for(0, is_ample ? Explainer::default_coalitions : fewest_coalitions, background.cols());
    options.sample = std::clamp(per_row / options.coalitions, fewest_background_rows, Explainer::default_sample);
    if (is_own) {
      const games::BackgroundRows chosen = representative_rows(evaluation, options.sample, options.seed);
      background = chosen.table;
      options.weights = chosen.shares;
    }
    explainer_.emplace(evaluation.model, background, options);
    background_rows_ = options.sample;
    cost_per_row_ = (options.coalitions + 2) * std::min(options.sample, background.rows());
    most_rows_ = std::clamp<Index>((allowance.budget - rows_for_checks) / cost_per_row_, 0, most_rows_);
    most_fitted_rows_ = most_fit_terms / (options.coalitions * values_per_row);
    by_permutations_ = permuting(evaluation, background, options);
  }

  /// Returns how many rows may be explained in all. It is 0 if the budget does not pay for one.
  [[nodiscard]] Index most_rows() const { return most_rows_; }

  /// Returns the most rows of a background that it uses.
  [[nodiscard]] Index background_rows() const { return background_rows_; }

  /// Returns the most predictions that a row costs, which is 0 for a closed form.
  [[nodiscard]] Index cost_per_row() const { return cost_per_row_; }

  /// A few rows get the best estimator. For many rows of many values, its fits would take far longer than a quick model
  /// does, so those get permutations, on the same background. Their error adds little to that of its few rows.
  [[nodiscard]] ShapValues explain(const DataView& rows, const Execution& execution) const {
    if (by_permutations_ && rows.rows() > most_fitted_rows_) return by_permutations_(rows, execution);
    return explainer_->explain(rows, {.execution = execution});
  }

 private:
  static constexpr Index most_values = Index{1} << 22;  // They take 32 MiB.

  /// Kernel SHAP's fits take some 70 ns for each coalition and value, and so 0.7 s for this many.
  static constexpr Index most_fit_terms = 10'000'000;

  using Method = std::function<ShapValues(const DataView&, const Execution&)>;

  /// Returns Permutation SHAP for the games that an `Explainer` with these options plays.
  [[nodiscard]] static Method permuting(const Evaluation<>& evaluation, const DataView& background,
                                        const ExplainerOptions& options) {
    const bool takes_margin =
        options.scale ? options.scale == Scale::margin : has_margin(evaluation.model.description());
    const ModelRef model = takes_margin ? trees::margin_model(evaluation.function, evaluation.model) : evaluation.model;
    const games::BackgroundRows used = games::own_copy(games::choose_background(
        evaluation.function, background, {.weights = options.weights, .sample = options.sample}, options.seed));
    const PermutationShapOptions settled{.coalitions = options.coalitions,
                                         .scale = options.scale == Scale::logit ? Scale::logit : Scale::prediction,
                                         .masking = {.weights = used.shares},
                                         .seed = options.seed};
    return [=](const DataView& rows, const Execution& execution) {
      PermutationShapOptions own = settled;
      own.execution = execution;
      return limpid::permutation_shap(model, rows, used.table, own);
    };
  }

  std::optional<Explainer> explainer_;
  Method by_permutations_;  // It is empty for a closed form.
  Index most_fitted_rows_ = 0;
  Index most_rows_ = 0;
  Index cost_per_row_ = 0;
  Index background_rows_ = 0;
};

/// Returns the rows that the model predicted for these values, which are none for a closed form.
LIMPID_DEFERRED
[[nodiscard]] Index rows_predicted(const Contributions<>& contributions, const ShapValues& shap) {
  return contributions.cost_per_row() > 0 ? shap.about.model_rows : 0;
}

}  // namespace limpid::detail::evaluation
