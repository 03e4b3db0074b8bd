#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>
#include <limpid/global/quality.hpp>
#include <limpid/validation/contrast.hpp>
#include <optional>

// A model beside a challenger, on the same rows: which is better, where they disagree, and why.
//
//     const limpid::ModelComparison versus = limpid::compare_models(model, challenger, X, y);
//     const bool is_settled = versus.quality[0].difference.excludes(0);
//
// The table has the first model's columns and codes, and the result is in its terms. The challenger is matched to it:
//
// | What | How it is matched | It is refused if |
// | --- | --- | --- |
// | Columns | By name, so it may read some, in any order. Where either has no names, by position. | One is absent |
// | Categories | By label. A label that it does not know becomes what its `unseen` says. | Only one has the words |
// | Classes | By label, and one output goes with two. Nameless ones, and 0, 1, ..., by position. | They differ |
// | Units | Its log-odds become probabilities, and its logarithms amounts. | No such step fits |
// | Scores | They are brought to the first model's mean and SD. | |
// | Tasks | | They differ |
//
// Each model decides by its own cutoff, unless the options give one.
namespace limpid {

/// The options of `compare_models`.
struct ChallengerOptions {
  /// The first model's output that is compared. By default it is the only one or the second of two classes. Of more
  /// classes, each row is compared on the one that the first model gives it.
  std::optional<Index> output{};
  std::optional<double> cutoff{};  ///< The output above which a row gets its class, in the first model's unit.
  Values weights{};                ///< A row counts in proportion to its weight.
  Values queries{};                ///< For rankers with labels, the number of each row's query.
  Index regions = 3;               ///< The most regions of disagreement that are sought.
  Index cases = 5;                 ///< How many of the largest disagreements are listed.
  Index explained_rows = 1000;     ///< The most rows that get SHAP values for the overall means; 0 leaves all out.
  Index budget = 2'000'000;        ///< The most rows that the two models are asked about in all, besides the table.
  std::uint64_t seed = 0;          ///< Decides the halves, the background, and which rows are explained.
  Schema schema{};                 ///< Describes the table. It is the first model's own by default.
  Execution execution{};           ///< Threads, progress and cancellation.
};

/// How the two models' decisions differ. All figures are shares of all rows.
struct DecisionAgreement {
  Interval differing{};           ///< The rows that the two give different classes.
  double only_first = missing;    ///< Only the first model gives the class. It is NaN if the largest of many decides.
  double only_second = missing;   ///< Only the challenger gives it.
  double first_right = missing;   ///< They differ, and the first model is right. It is NaN without classes as labels.
  double second_right = missing;  ///< They differ, and the challenger is right.
  std::optional<double> first_cutoff{};   ///< The first model's. It is empty if its largest output decides.
  std::optional<double> second_cutoff{};  ///< The challenger's, in the first model's terms.
};

/// How differently the models use one feature or group. A *gap* is the challenger's number minus the first model's.
struct FeatureGap {
  Contrast importance{};   ///< Its mean absolute SHAP value in each model.
  Interval mean_gap{};     ///< The mean of the gaps between a row's two SHAP values.
  Interval typical_gap{};  ///< The mean of their absolute values.
};

/// Rows on which the models disagree more than elsewhere. All figures come from the half that did not choose it.
struct DisagreementRegion {
  std::string name{};       ///< Such as "age: under 25, and home: rent".
  List<Index> features{};   ///< The first column of each of the one or two players that define it.
  Index rows = 0;           ///< How many rows of that half lie in it.
  double share = 0;         ///< Their share of the half.
  Contrast disagreement{};  ///< The mean disagreement elsewhere, as `first`, and in the region, as `second`.
  Contrast prediction{};    ///< Each model's mean prediction in the region.
  List<double> gaps{};      ///< For each player, the mean gap of its SHAP values there. It may be empty.
};

/// One of the rows with the largest gaps between the two predictions.
struct DisputedCase {
  Index row = 0;            ///< Its number in the table.
  Index output = 0;         ///< The first model's output on which this row was compared.
  double first = missing;   ///< The first model's prediction.
  double second = missing;  ///< The challenger's, in the first model's terms.
  List<double> gaps{};      ///< For each player, the gap of its SHAP values. It is empty if the row was not explained.
};

/// In each `Contrast`, `first` is the model and `second` the challenger.
struct ModelComparison {
  std::string matching{};         ///< Sentences on what it took to match the challenger to the model, if anything.
  Index rows = 0;                 ///< How many rows of the table were compared.
  std::optional<Index> output{};  ///< It is empty if each row is compared on the class that the first model gives it.

  List<MetricContrast> quality{};  ///< The metrics that both give, the chief one first, with paired intervals.
  std::optional<DecisionAgreement> decisions{};  ///< It is empty unless both models decide.

  Contrast mean_prediction{};       ///< In the first model's unit.
  Interval typical_gap{};           ///< The mean absolute gap between the two predictions.
  double prediction_deviation = 0;  ///< The SD of the first model's predictions, which tells what a large gap is.
  double correlation = missing;     ///< Pearson's, of the two predictions.

  /// Whether a region's disagreement is the share of differing decisions. Where fewer than 50 differ, or they show no
  /// region, it is the absolute gap between the predictions.
  bool regions_count_decisions = false;
  List<DisagreementRegion> regions{};  ///< Where the two disagree most. There may be none.
  List<DisputedCase> cases{};          ///< The largest gap first.

  List<FeatureGap> features{};  ///< One for each of `players`. They are NaN if no rows were explained.
  Index explained_rows = 0;     ///< How many rows are behind `features`.

  About about{};      ///< Its `model_rows` counts both models.
  Players players{};  ///< Each group of the schema, and each feature outside one.

  /// Returns the entry of a feature or a group.
  /// @throws InvalidArgument if there is none.
  [[nodiscard]] const FeatureGap& operator[](const FeatureKey& key) const& { return features[players.position(key)]; }
  [[nodiscard]] FeatureGap operator[](const FeatureKey& key) const&& { return (*this)[key]; }
};

namespace detail {
namespace evaluation {
LIMPID_DEFERRED
class Evaluation;
}  // namespace evaluation

namespace challenger {
/// Evaluates the challenger on the rows, labels and weights of `first`, matched as the table above says. Pass it as
/// loaded, with its own schema. It and the table must outlive the result, which needs evaluation.hpp to be used.
LIMPID_ENTRY
evaluation::Evaluation<> evaluate_beside(const evaluation::Evaluation<>& first, const ModelRef& challenger,
                                         const Execution& execution = {});

/// Takes `second` from `evaluate_beside`. Of the options it reads those from `regions` to `seed`, and `execution`.
LIMPID_ENTRY
ModelComparison compare(const evaluation::Evaluation<>& first, const evaluation::Evaluation<>& second,
                        const ChallengerOptions& options);

LIMPID_ENTRY
ModelComparison compare_on_table(const ModelRef& model, const ModelRef& challenger, const DataView& data,
                                 const Labels& labels, const ChallengerOptions& options);
}  // namespace challenger
}  // namespace detail

/// Predicts the table once with each model, and compares them. The SHAP values are on the scale of the prediction, for
/// the same rows against the same background. Trees and linear models need no budget for them.
/// @param labels The true class or value of each row, as `Labels` describes.
/// @throws InvalidArgument if the challenger cannot be matched, an option is out of range, or as `quality` does.
/// @throws ModelError if a model's answers have the wrong shape or are not finite.
template <Model M, Model C>
[[nodiscard]] ModelComparison compare_models(M&& model, C&& challenger, const DataView& data, const Labels& labels,
                                             const ChallengerOptions& options) {
  return detail::challenger::compare_on_table(ModelRef(model), ModelRef(challenger), data, labels, options);
}

/// These two do the same with the default options. They deduce the labels' type, since GCC would otherwise take
/// `{.weights = w}` for labels as readily as for options.
template <Model M, Model C, std::convertible_to<Labels> Given>
[[nodiscard]] ModelComparison compare_models(M&& model, C&& challenger, const DataView& data, const Given& labels) {
  return compare_models(model, challenger, data, labels, ChallengerOptions{});
}
template <Model M, Model C, class Label>
[[nodiscard]] ModelComparison compare_models(M&& model, C&& challenger, const DataView& data,
                                             std::initializer_list<Label> labels) {
  return compare_models(model, challenger, data, List<Label>(labels), ChallengerOptions{});
}

/// Does the same without labels, and so without quality.
template <Model M, Model C>
[[nodiscard]] ModelComparison compare_models(M&& model, C&& challenger, const DataView& data,
                                             const ChallengerOptions& options = {}) {
  return detail::challenger::compare_on_table(ModelRef(model), ModelRef(challenger), data, Labels(), options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/challenger/challenger_impl.hpp>
#endif
