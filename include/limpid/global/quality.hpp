#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>
#include <limpid/global/metrics.hpp>
#include <optional>

// How well a model's answers match the labels, by every metric that suits its task.
//
//     const limpid::Quality result = limpid::quality(model, X, y, {.cutoff = 0.1});
//     const double accuracy = result["accuracy"];
namespace limpid {

/// The options of `quality`.
struct QualityOptions {
  /// The output above which a row gets its class, in the output's unit. By default it is the model's own.
  std::optional<double> cutoff{};
  /// The only output that is scored. Of rival classes, its class is scored against the rest. By default all are.
  std::optional<Index> output{};
  Values weights{};       ///< A row counts as if it were repeated in proportion to its weight.
  Values queries{};       ///< For a ranker, the number of each row's query. A query's rows need not be adjacent.
  Index top = 0;          ///< NDCG counts only this many leading places of each query; 0 counts them all.
  Execution execution{};  ///< Threads, progress and cancellation.
};

/// A model's scores on one table, which are looked up by the metric's name.
struct Quality {
  /// The name and value of each metric that suits the task, the unit and the labels, in the order of `metrics::all`.
  List<std::pair<std::string, double>> metrics{};
  std::optional<double> cutoff{};  ///< The one that `accuracy` used. It is empty if none played a part.
  About about{};                   ///< Its `meaning` has the task and the classes that the labels were matched to.
  Players players{};               ///< It is empty, since the result is about no feature.

  /// Returns the value of the metric with this name.
  /// @throws InvalidArgument if it is not among `metrics`.
  LIMPID_ENTRY
  [[nodiscard]] double operator[](std::string_view metric) const;
};

namespace detail::scoring {
LIMPID_ENTRY
Quality quality(const ModelRef& model, const DataView& data, const Labels& labels, const QualityOptions& options);
}  // namespace detail::scoring

/// Predicts each row once, and scores the answers.
///
/// | Task | Metrics |
/// | --- | --- |
/// | Classes | `accuracy`, `auc`, and for probabilities or log-odds `log_loss` and `brier` |
/// | Regression | `mse`, `mae`, `r2` |
/// | Survival | `concordance` |
/// | Ranking | `ndcg`, `ndcg_linear` |
///
/// @param labels The true class or value of each row, as `Labels` describes.
/// @throws InvalidArgument if the data does not fit the model, neither the model nor the labels settle the task, the
/// labels cannot be matched to its classes, a ranker has no `queries`, or an option does not apply.
/// @throws ModelError if the model's answers have the wrong shape or are not finite.
template <Model M>
[[nodiscard]] Quality quality(M&& model, const DataView& data, const Labels& labels,
                              const QualityOptions& options = {}) {
  return detail::scoring::quality(ModelRef(model), data, labels, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/scoring/quality_impl.hpp>
#endif
