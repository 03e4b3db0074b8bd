#pragma once
#include <cstdint>
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>
#include <limpid/global/correlation.hpp>
#include <limpid/global/metrics.hpp>
#include <optional>

// Permutation importance: how much worse the model does without the information in a feature.
//
//     const limpid::Importance result = limpid::permutation_importance(model, X, y);
//     const double drop_in_quality = result["age"].mean;
namespace limpid {

/// How the error after a shuffle is compared with the error before. A score's error is 1 minus the score.
enum class Comparison {
  difference,  ///< after - before, in the metric's units.
  ratio,       ///< after / before.
};

/// The options of `permutation_importance`.
struct ImportanceOptions {
  Index repeats = 10;                              ///< How often each feature is shuffled; at least 1.
  Comparison comparison = Comparison::difference;  ///< It sets the unit of the importances.

  /// Above 0, each feature is shuffled only among rows in the same one of this many quantile bins of its *relative*:
  /// the other feature that it is most correlated with. It then scores what it adds to that relative. A category, a
  /// level of a one-hot group, a flag's value, a dominant value and a missing one each have a bin of their own.
  Index conditional_bins = 0;

  /// The only output that is scored. Of rival classes, its class is scored against the rest. By default all are.
  std::optional<Index> output{};
  /// A row counts as if it were repeated in proportion to its weight, in the metric and as a source of shuffled values.
  Values weights{};
  Values queries{};                ///< For a ranker, the number of each row's query.
  Index top = 0;                   ///< NDCG counts only this many leading places of each query; 0 counts them all.
  std::optional<double> cutoff{};  ///< For `accuracy`, in the output's unit. By default it is the model's own.
  std::uint64_t seed = 0;          ///< It decides the shuffles.
  Schema schema{};                 ///< The model's own by default. Each of its groups is shuffled as one.
  Execution execution{};           ///< Threads, progress and cancellation.
};

/// One player's entries in an `Importance`.
struct FeatureImportance {
  double mean = 0;      ///< Its mean importance over the repeats.
  double sd = 0;        ///< The standard deviation over the repeats.
  Index relative = -1;  ///< The column within whose bins it was shuffled, or -1; see `conditional_bins`.
};

/// Importances are differences or ratios of errors, as `Comparison` says, and larger always means more important. A
/// feature that the model never reads has exactly 0, or a ratio of exactly 1.
struct Importance {
  Players players{};    ///< What was shuffled: each group of the schema, and each feature outside one.
  List<double> mean{};  ///< For each player, its mean importance over the repeats.
  List<double> sd{};    ///< For each player, the standard deviation over the repeats, with their number as divisor.
  Matrix repeats{};     ///< One row for each player, and one column for each repeat.
  double baseline = 0;  ///< The metric's value without any shuffle.

  /// For each player, the column within whose bins it was shuffled, or -1 if it is correlated with none. The list is
  /// empty without `conditional_bins`.
  List<Index> relatives{};
  About about{};  ///< The method, its settings and its cost.

  /// Returns the entries of a feature, given by its column number or name, or of a group, given by its name.
  /// @throws InvalidArgument if there is no such player.
  LIMPID_ENTRY
  [[nodiscard]] FeatureImportance operator[](const FeatureKey& feature) const;
};

namespace detail::importance {
LIMPID_ENTRY
Importance permutation_importance(const ModelRef& model, const DataView& data, const Labels& labels,
                                  const std::optional<Metric>& metric, const ImportanceOptions& options);
}  // namespace detail::importance

/// Returns how much worse the metric gets when each feature's values are shuffled among the rows (Breiman, 2001).
///
/// It predicts rows * features * repeats rows. For a tree model only the trees that read the feature run again.
/// @param data One row for each case, preferably of cases that the model was not trained on.
/// @param labels The true class or value of each row, as `Labels` describes.
/// @param metric One of `metrics`, or your own from `Metric::score` or `Metric::loss`.
/// @throws InvalidArgument if the data does not fit the model, the labels or weights do not match the rows or do not
/// suit the metric, the metric does not suit the model's task, an option is out of range, or a ratio is asked of a
/// model that makes no errors.
/// @throws ModelError if the model's answers have the wrong shape or are not finite.
template <Model M>
[[nodiscard]] Importance permutation_importance(M&& model, const DataView& data, const Labels& labels,
                                                const Metric& metric, const ImportanceOptions& options = {}) {
  return detail::importance::permutation_importance(ModelRef(model), data, labels, metric, options);
}

/// Does the same by the metric that suits the model: `auc` for a classifier, `mse` for a regression, `concordance` for
/// survival and `ndcg` for a ranker. The result's `about` names it.
/// @throws InvalidArgument also if neither the model nor the labels settle the task, or a ranker has no `queries`.
template <Model M>
[[nodiscard]] Importance permutation_importance(M&& model, const DataView& data, const Labels& labels,
                                                const ImportanceOptions& options = {}) {
  return detail::importance::permutation_importance(ModelRef(model), data, labels, std::nullopt, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/importance/importance_impl.hpp>
#endif
