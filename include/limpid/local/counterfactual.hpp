#pragma once
#include <functional>
#include <limpid/core/class_key.hpp>
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>
#include <limpid/local/background.hpp>
#include <limpid/local/constraint.hpp>

// Counterfactuals: what small change to this case would turn the decision?
// The entry points are `counterfactual` and `counterfactuals`, at the end. An *answer* is a changed case.
//
// *Distance* is the sum of the absolute changes, each divided by its feature's median absolute deviation in the
// background, or by its standard deviation where that is 0 or one value dominates the column. A changed category or
// one-hot group counts 1, and an ordered category 1 for each grade. Markers and codes such as -999
// are no part of that scale: a change from one, or from a missing value, counts 1 plus the new
// value's distance from the median.
namespace limpid {

/// How `counterfactual` looks for an answer. Only `automatic` can prove anything about it.
enum class CounterfactualSearch {
  automatic,  ///< Scans each feature, combines the best moves as a knapsack, and tightens. Reads a tree model's splits.
  wachter,    ///< Minimises lambda (f - target)^2 + distance, for a rising lambda (Wachter and others, 2017).
  greedy,     ///< Moves the most helpful of 8 features a quarter of the way to the target class's median, 25 times.
  nearest_unlike,  ///< Takes the nearest background row of the target, and undoes each difference that is not needed.
};

/// The *target* is what the model's output must reach, and is by default any class but the case's. With one output, or
/// with `output`, the class is 1 above `cutoff` and otherwise 0. Of several outputs that are rival classes, it is the
/// largest one. Any other model with several outputs needs `output`.
struct CounterfactualOptions {
  /// In the units of the output. The default is the model's own, as `OutputRules` derives it; a regression, a ranker
  /// and a survival model have none. It does not apply together with `range`, or where the class is the largest output.
  std::optional<double> cutoff{};
  /// How far past the cutoff, ahead of the other classes or inside the range the output must be, in its own units. This
  /// is room for safety, and has nothing to do with `Scale::margin`. The model's own `rounding` is added to it.
  double margin = 0;
  /// The one class to reach, by its label or its position: `"good"` or `1`.
  std::optional<ClassKey> target_class{};
  std::optional<Range> range{};   ///< In place of a class, the values that the output must lie within.
  std::optional<Index> output{};  ///< The output that `cutoff` or `range` is about, if the model has several.

  FeatureList fixed{};             ///< The features that keep the case's values: `{"age", 4}`.
  List<Constraint> constraints{};  ///< At most one for each feature.
  FeatureList derived{};  ///< The features that `derive` writes. They cost nothing and do not count as changes.

  /// Recomputes the derived features in a candidate row. With threads, it is called from several at once.
  std::function<void(std::span<double> row)> derive{};

  Index max_changes = 0;   ///< The most features that may change; 0 for no limit.
  Index budget = 100'000;  ///< The most rows that the model is asked about; at least 3.

  CounterfactualSearch search = CounterfactualSearch::automatic;  ///< Some options below apply to only one.

  /// Only for `automatic`: what the search adds to the distance for each changed feature.
  double change_cost = 1;
  /// Only for `automatic` on a tree model: how much work may go into proving or improving the answer, in visits to the
  /// trees' nodes. A million take 2 to 5 ms. With 0, the answer is the search's own and nothing is proved.
  Index effort = 50'000'000;
  /// Only for `automatic`: what it pays for each unit of distance from the nearest background row of the target.
  double near_data = 0;
  /// Only for `greedy`: the features that it may move. By default they are the 8 that move the model most.
  FeatureList candidates{};
  /// Only for `greedy`, and not with `range`: each background row's class, as the labels of a metric give it. By
  /// default the model's own are used.
  Values labels{};

  std::uint64_t seed = 0;  ///< It decides what the searches `automatic` and `greedy` draw.
  Schema schema{};  ///< It replaces the model's own. Answers obey its bounds, steps, categories and one-hot groups.
  Execution execution{};  ///< Threads, progress and cancellation.

  /// Limits that features set on each other, such as a loan no larger than the price. They may share features.
  List<Relation> relations{};
};

/// How the search for a `Counterfactual` ended.
enum class CounterfactualStatus {
  found,        ///< The point meets the target and every constraint.
  already_met,  ///< The case itself does.
  not_found,    ///< The search or its budget ended. That does not prove that there is no answer.
  /// It is proved that no change within the constraints meets the target. Where they set no bound, the background's
  /// range is the limit, so wider bounds may still give an answer.
  impossible,
};

/// How one feature or one-hot group differs between the case and the answer.
struct Change {
  Index feature = 0;   ///< Its column. Of a one-hot group, the one now set, or for the dropped level the one unset.
  std::string name{};  ///< The name of the feature or the group.
  double from = 0;     ///< The case's value in that column.
  double to = 0;       ///< The answer's value.
  std::string from_text{};  ///< The case's value as a label, "missing" or a rounded number.
  std::string to_text{};    ///< The same for the answer. A number that the search chose is written exactly.
  bool is_number = true;    ///< This is false for a category, and for a value that was missing.
  bool is_derived = false;  ///< It follows from the other changes, through `derive`.
  double distance = 0;      ///< The distance of this change alone.
};

/// A changed case. Unless its status is `found`, the point is the case itself and there are no changes.
struct Counterfactual {
  /// A search that fails does not throw, so look at this first.
  CounterfactualStatus status = CounterfactualStatus::not_found;
  Vector point{};          ///< The whole changed row, with one value for each column.
  List<Change> changes{};  ///< The costliest first, and the derived features last.
  List<double> before{};   ///< The model's outputs for the case.
  List<double> after{};    ///< Its outputs for the point, from a prediction of its own after all rounding.
  Index output = 0;        ///< The output that the target is about. Of several classes, it is the new one.
  bool is_valid = false;   ///< This is true if the status is `found` or `already_met`.
  Index sparsity = 0;      ///< The number of changes that are not derived.
  double distance = 0;     ///< Their distance, without `Constraint::cost` and `change_cost`.
  /// The distance to the nearest of up to 4,096 background rows, other than the case itself. Less is more typical.
  double plausibility = 0;
  List<double> trace{};  ///< For `greedy`, the target's output after each round. It is empty otherwise.
  About about{};         ///< The method, its settings and its cost.
  Players players{};     ///< Each one-hot group, and each feature outside one.

  /// The class that the point reaches or was to reach, as `CounterfactualOptions` defines it. A range has none.
  std::optional<Index> target_class{};
  std::string class_label{};      ///< The label of that class, such as "good" or "not spam", if the model has labels.
  std::string own_class_label{};  ///< The label of the case's class.
  /// The case itself lies within the model's `rounding` of another class, so the deployed model may not give it the
  /// class that limpid does. The point has its class in any case.
  bool is_borderline = false;

  /// What `automatic` minimises, but for `near_data`: each change's distance times its `Constraint::cost`, plus
  /// `change_cost`. It is infinite if there is no answer.
  double cost = infinity;
  /// It is proved that no answer costs less. It is 0 if nothing is proved, and infinite if the status is `impossible`.
  double lower_bound = 0;
  /// It is proved that this is the cheapest answer. Its `cost` exceeds `lower_bound` only because each new value of a
  /// continuous feature is rounded, to the fourth significant digit of the feature's spread.
  bool is_optimal = false;

  /// Returns the answer in words: "The prediction goes from 0.888 to 0.4981 if worst area rises from 830.5 to 948.2."
  /// If the model has labels, a second sentence names the two classes.
  LIMPID_ENTRY
  [[nodiscard]] std::string sentence() const;

  /// Returns the change to a feature or a one-hot group, or nothing if it stays as it is.
  /// @throws InvalidArgument if there is no such feature.
  LIMPID_ENTRY
  [[nodiscard]] std::optional<Change> change(const FeatureKey& feature) const;
};

namespace detail::counterfactual {
LIMPID_ENTRY
ResultList<Counterfactual> explain_row(const ModelRef& model, const DataView& row, const BackgroundView& background,
                                       Index count, const CounterfactualOptions& options);
}  // namespace detail::counterfactual

/// Returns a small change to `row` that brings the model to the target and obeys every constraint. Look at its `status`
/// first.
///
///     const auto answer = limpid::counterfactual(model, X.row(3), X, {.cutoff = 0.3, .fixed = {"age"}});
///     if (answer.status == limpid::CounterfactualStatus::found) std::cout << answer.sentence();
///
/// `background` is a `Background` or any table of typical rows, which gives each feature's scale and range. The search
/// predicts a few thousand rows, and never more than `options.budget`.
/// @throws InvalidArgument if the row, the background and the model do not match, the constraints contradict each
/// other, nothing settles the target, or an option is invalid or does not apply; ModelError if an output has the wrong
/// shape or is not finite.
template <Model M>
[[nodiscard]] Counterfactual counterfactual(M&& model, DataView row, const BackgroundView& background,
                                            const CounterfactualOptions& options = {}) {
  return detail::counterfactual::explain_row(ModelRef(model), row, background, 1, options)[0];
}

/// Returns up to `count` different answers within one budget. After each, one of the features that it changed is
/// fixed for all later ones, the costliest if that leaves an answer. If there is no answer, the list holds the one
/// result that says so. An entry's `about.model_rows` counts the predictions up to that answer, and the list's counts
/// them all.
/// @throws InvalidArgument in the same cases, and if `count` is below 1.
template <Model M>
[[nodiscard]] ResultList<Counterfactual> counterfactuals(M&& model, DataView row, const BackgroundView& background,
                                                         Index count, const CounterfactualOptions& options = {}) {
  return detail::counterfactual::explain_row(ModelRef(model), row, background, count, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/counterfactual/counterfactual_impl.hpp>
#include <limpid/detail/counterfactual/sentence_impl.hpp>
#endif
