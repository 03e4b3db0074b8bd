#pragma once
#include <array>
#include <limpid/global/quality.hpp>
#include <limpid/validation/interval.hpp>

// How well a model predicts, with the curves and tables that fit its task.
//
//     const limpid::Performance result = limpid::performance(model, X, y, {.cutoff = 0.2});
//     const double gini = result.shown().separation->gini;
//     const double recall = result.shown().decisions->recall.value;
//
// A share or a mean is always by weight.
namespace limpid {

/// The options of `performance`.
struct PerformanceOptions {
  /// The output above which a row gets its class, in the output's unit. By default it is the model's own.
  std::optional<double> cutoff{};
  /// The output that is `shown`, and that `cutoff` is about. Several questions with one column of labels need it.
  std::optional<Index> output{};
  Values weights{};       ///< A row counts as if it were repeated in proportion to its weight.
  Values queries{};       ///< For a ranker, the number of each row's query. A query's rows need not be adjacent.
  Execution execution{};  ///< Threads, progress and cancellation.
};

/// One output against the truth. With classes, the *positive* rows are those that have the output's class.
struct OutputPerformance {
  /// A tenth of the rows, by their output. Equal outputs stay together, so bands may be larger and fewer.
  struct Band {
    double lowest = missing;     ///< Its least output, or for a ranker its least place in a query, from 0 to 1.
    double highest = missing;    ///< Its greatest.
    Index rows = 0;              ///< Their count, whatever their weights.
    double share = 0;            ///< Of all rows.
    double predicted = missing;  ///< The mean probability or amount. Scores have none.
    /// The share of positive rows, or the mean label. For survival, the share with an event by the `horizon`.
    Interval observed{};
    Range residuals{missing, missing};  ///< For amounts, a tenth of the residuals lie below it and a tenth above.
  };

  /// Bins of equal width, each from one edge up to the next.
  struct Histogram {
    List<double> edges{};   ///< They rise, and are one more than `shares`.
    List<double> shares{};  ///< They sum to 1, since the outer bins also hold what lies beyond the edges.
  };

  /// One point of the ROC curve: what follows from calling the rows positive whose output is at least `threshold`.
  struct RocPoint {
    double threshold = infinity;     ///< In the output's unit. It is infinite where no row is called positive.
    double false_positive_rate = 0;  ///< The share of the other rows that are called positive.
    double true_positive_rate = 0;   ///< The share of the positive rows that are.
  };

  /// How well the output puts the positive rows above the others, at any cutoff.
  struct Separation {
    Interval auc{};                 ///< Its interval is Wilson's, for DeLong's standard error.
    double gini = missing;          ///< 2 AUC - 1.
    double ks = missing;            ///< The largest gap between the two rates of the ROC curve.
    double ks_threshold = missing;  ///< The threshold at which that gap lies.
    /// The mean, over the positive rows, of the precision at that row's output as the threshold.
    double average_precision = missing;
    double average_precision_of_others = missing;  ///< That of finding the other rows, from the lowest output up.
    /// At most 203 of the curve's points, from (0, 0) to (1, 1). The figures above come from all of them.
    List<RocPoint> roc{};
    Histogram positives{};  ///< The outputs of the positive rows.
    Histogram others{};     ///< Those of the others, between the same edges.
  };

  /// What is found by taking the bands in turn, starting where the sought rows are densest.
  struct Lift {
    /// Whether it seeks the rows *without* the class, from the lowest output up. It does if they are the rarer of two
    /// sides, since a class that nine rows in ten have can be lifted by no more than 1.11.
    bool seeks_others = false;
    List<double> taken{};  ///< The share of all rows, up to and with each band.
    List<double> found{};  ///< The share of the sought rows that lie among those.
    List<double> lifts{};  ///< The sought rows' share of each band, over their share of all rows.
  };

  /// The model's decisions against the truth. The four counts are sums of weights, or without weights, rows.
  struct Decisions {
    double true_positives = 0;       ///< They have the class, and are given it.
    double false_positives = 0;      ///< They lack it, but are given it.
    double false_negatives = 0;      ///< They have it, but are not given it.
    double true_negatives = 0;       ///< They lack it, and are not given it.
    Interval precision{};            ///< The share of positive rows among those that are given the class.
    Interval recall{};               ///< The share of the positive rows that are given it.
    Interval specificity{};          ///< The share of the others that are not.
    Interval precision_of_others{};  ///< The share of the others among the rows that are not given it.
  };

  /// A residual is the label minus the predicted amount.
  struct Residuals {
    /// The shares of the rows at which `quantiles` are taken.
    static constexpr std::array quantile_shares{0.05, 0.25, 0.5, 0.75, 0.95};

    double rmse = missing;  ///< The root of their mean square, in the labels' unit.
    double mae = missing;   ///< The mean of their absolute values.
    double r2 = missing;    ///< The share of the labels' variance that is explained.
    /// For each of `quantile_shares`, the least residual that this share of the rows do not exceed.
    List<double> quantiles{};
    Histogram histogram{};  ///< Its edges are in the labels' unit.
  };

  Index output = 0;            ///< Its position among the model's outputs.
  std::string name{};          ///< Its class, or "" if it has none.
  double observed = missing;   ///< As in a band, for all rows.
  double predicted = missing;  ///< The same.
  Interval mean_residual{};    ///< `observed` - `predicted`, so it is positive if the model predicts too little.
  double horizon = missing;    ///< For survival, the median time of the events.
  List<Band> bands{};          ///< From the lowest output up. They show the calibration.

  std::optional<Separation> separation{};  ///< With classes, if there are positive rows and others.
  std::optional<Lift> lift{};              ///< The same.
  std::optional<Decisions> decisions{};    ///< With classes, if a cutoff or the largest output decides.
  std::optional<Residuals> residuals{};    ///< With amounts.
};

/// How well a model predicts one table: as a whole, beside a constant model, and output by output.
struct Performance {
  Quality quality{};     ///< Every metric that suits the task, as `quality` gives them.
  Quality constant{};    ///< The same for a model that gives every row the mean label, or the classes' shares.
  std::string metric{};  ///< The name of the chief one, which `permutation_importance` also goes by.
  Interval score{};      ///< Its value.
  /// The share of the way from the constant model's score to a perfect one. That is Gini for the AUC, and R2 for the
  /// MSE. It is NaN if the constant model is perfect.
  Interval skill{};
  std::optional<double> cutoff{};  ///< It is empty if there is no decision, or the largest output decides.

  /// One for each output that has labels. Of two rival classes there is only the one that is shown, and a model that
  /// answers with the class itself has none.
  List<OutputPerformance> outputs{};
  Index output = 0;  ///< The one that was asked for, or else the second of two classes, or else the first.

  List<std::string> classes{};  ///< The names of the rows and columns of `confusion`.
  /// Where each row gets one class: the weight of the rows of each true class, by the class that they get in the
  /// columns. Among three rivals or more, that is the one with the largest output. It is empty above 1,000 classes.
  Matrix confusion{};

  About about{};      ///< The method, its settings and its cost.
  Players players{};  ///< It is empty, since the result is about no feature.

  /// Returns the entry of `outputs` that is about this output of the model, or by default about `output`.
  /// @throws InvalidArgument if there is none.
  LIMPID_ENTRY
  [[nodiscard]] const OutputPerformance& shown(std::optional<Index> other = {}) const&;
  [[nodiscard]] OutputPerformance shown(std::optional<Index> other = {}) const&& { return shown(other); }
};

namespace detail::evaluation {
LIMPID_DEFERRED
class Evaluation;
}  // namespace detail::evaluation

namespace detail::performance {
/// The evaluation must have labels.
LIMPID_ENTRY
Performance measure(const evaluation::Evaluation<>& evaluation, const Execution& execution = {});

LIMPID_ENTRY
Performance measure(const ModelRef& model, const DataView& data, const Labels& labels,
                    const PerformanceOptions& options);
}  // namespace detail::performance

/// Predicts each row once, and measures every output that has labels.
///
/// | Task | Chief metric | Each output has `bands`, and |
/// | --- | --- | --- |
/// | Classes, multilabel, anomaly | `auc` | `separation`, `lift`, `decisions` |
/// | Regression, or labels that are shares | `mse` | `residuals` |
/// | Survival | `concordance` | `horizon` |
/// | Ranking | `ndcg` | |
///
/// The intervals take the rows, or a ranker's queries, as independent draws, and weights as known for each draw.
/// @param labels The true class or value of each row, or a column for each output, as `Labels` describes.
/// @throws InvalidArgument and ModelError as `quality` does.
template <Model M>
[[nodiscard]] Performance performance(M&& model, const DataView& data, const Labels& labels,
                                      const PerformanceOptions& options = {}) {
  return detail::performance::measure(ModelRef(model), data, labels, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/performance/performance_impl.hpp>
#endif
