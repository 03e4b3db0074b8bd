#pragma once
#include <array>
#include <functional>
#include <limpid/core/output_meaning.hpp>
#include <limpid/core/values.hpp>
#include <optional>
#include <string>

// Measures of how well predictions match labels. Call one, or pass it to `permutation_importance`:
//
//     const double quality = limpid::metrics::auc(labels, model.predict(X));
//
// For the metrics of classes, a single output is about the second of two classes, and otherwise there is one output
// for each class. All other metrics take a single output. Log-odds and logarithms are first turned into the
// probabilities and amounts that they stand for.
namespace limpid {

/// What a metric that is called on bare predictions cannot learn from a model.
struct MetricOptions {
  OutputMeaning meaning{};  ///< The task, classes, unit and cutoff of the predictions, as far as they are known.
  Values queries{};         ///< For NDCG, the number of each row's query. A query's rows need not be adjacent.
  Index top = 0;            ///< NDCG counts only this many leading places of each query; 0 counts them all.
};

namespace detail::scoring {
enum class Formula { accuracy, auc, log_loss, brier, mse, mae, r2, concordance, ndcg, ndcg_linear };
}  // namespace detail::scoring

/// The type of the values in `metrics`. Use those, and do not make your own: `Metric` is for that.
struct BuiltinMetric {
  detail::scoring::Formula formula;  ///< It tells the engine what to compute.
  const char* name;                  ///< Its name in `metrics`, such as "log_loss".
  bool is_score = false;             ///< A score is 1 at best and falls from there. A loss is 0 at best and rises.
  bool needs_classes = false;        ///< The labels must be classes.
  bool needs_varied_labels = false;  ///< The rows of positive weight must have two different labels.

  /// Returns the metric's value. To score a model, prefer `quality`, which knows the model's classes and unit.
  /// @param labels The true class or value of each row. Without `meaning.classes`, labels that are all positions of
  /// outputs are taken as such, and any others in sorted order.
  /// @param predictions One row for each label, and one column for each of the model's outputs.
  /// @param weights One for each row, at least 0 and of any total. By default all rows count alike.
  /// @throws InvalidArgument if the sizes differ, or the labels or predictions do not suit the metric.
  LIMPID_ENTRY
  [[nodiscard]] double operator()(const Labels& labels, const Matrix& predictions, const Values& weights = {},
                                  const MetricOptions& options = {}) const;
};

/// The built-in metrics. Each is a value that can be called, or passed as a `Metric`.
namespace metrics {

/// The share of rows whose class is predicted: the second class if a single output is above the cutoff, or else the
/// class with the largest output. A single output may also be the predicted class itself.
inline constexpr BuiltinMetric accuracy{
    .formula = detail::scoring::Formula::accuracy, .name = "accuracy", .is_score = true, .needs_classes = true};

/// The area under the ROC curve: the chance that a row of the class outscores a row outside it, with ties as a half.
/// It takes scores on any scale. For several classes it is the mean, over those present, of each against the rest.
inline constexpr BuiltinMetric auc{.formula = detail::scoring::Formula::auc,
                                   .name = "auc",
                                   .is_score = true,
                                   .needs_classes = true,
                                   .needs_varied_labels = true};

/// The mean of -ln(the probability of the true class). Probabilities below 2^-52 count as that.
inline constexpr BuiltinMetric log_loss{
    .formula = detail::scoring::Formula::log_loss, .name = "log_loss", .needs_classes = true};

/// The mean squared error of the probability of the second class. For more than two it is summed over all of them.
inline constexpr BuiltinMetric brier{
    .formula = detail::scoring::Formula::brier, .name = "brier", .needs_classes = true};

/// The mean squared error.
inline constexpr BuiltinMetric mse{.formula = detail::scoring::Formula::mse, .name = "mse"};

/// The mean absolute error.
inline constexpr BuiltinMetric mae{.formula = detail::scoring::Formula::mae, .name = "mae"};

/// The share of the labels' variance that is explained: 1 - mse / variance.
inline constexpr BuiltinMetric r2{
    .formula = detail::scoring::Formula::r2, .name = "r2", .is_score = true, .needs_varied_labels = true};

/// Harrell's concordance: among the pairs of rows of which one is known to have had its event first, the share that the
/// model puts in that order, with ties as a half. A label is a time, and is negative if the row was censored then.
/// The unit `score` makes the output a risk, and `target` or `log_target` makes it a time.
inline constexpr BuiltinMetric concordance{
    .formula = detail::scoring::Formula::concordance, .name = "concordance", .is_score = true};

/// The mean over the queries of the normalised discounted cumulative gain. A row gains 2^label - 1, as in LightGBM and
/// XGBoost. Tied rows share their places, and a query with no relevant row scores 1.
inline constexpr BuiltinMetric ndcg{.formula = detail::scoring::Formula::ndcg, .name = "ndcg", .is_score = true};

/// The same with the label itself as the gain, as in CatBoost and scikit-learn.
inline constexpr BuiltinMetric ndcg_linear{
    .formula = detail::scoring::Formula::ndcg_linear, .name = "ndcg_linear", .is_score = true};

/// Every built-in metric, for finding one by its `name`.
inline constexpr std::array all{accuracy, auc, log_loss, brier, mse, mae, r2, concordance, ndcg, ndcg_linear};

}  // namespace metrics

/// What `permutation_importance` measures by: one of `metrics`, or a function of your own from `score` or `loss`.
class Metric {
 public:
  /// There is one label, one row of predictions and one weight for each row, and the weights sum to 1. Numbers arrive
  /// as they were given, and words as positions among the classes. Rows of weight 0 are left out. With several threads
  /// the function is called from all of them at once.
  using Function =
      std::function<double(const List<double>& labels, const Matrix& predictions, const List<double>& weights)>;

  /// Lets any entry of `metrics` stand where a `Metric` is asked for.
  Metric(const BuiltinMetric& builtin) : name_(builtin.name), is_score_(builtin.is_score), builtin_(builtin) {}

  /// Makes a metric for which higher is better and 1 is perfect. Results record its `name`.
  [[nodiscard]] static Metric score(std::string name, Function function) {
    return {std::move(name), /*is_score=*/true, std::move(function)};
  }

  /// Makes a metric for which lower is better and 0 is perfect.
  [[nodiscard]] static Metric loss(std::string name, Function function) {
    return {std::move(name), /*is_score=*/false, std::move(function)};
  }

  /// Returns what results call it, such as "auc".
  [[nodiscard]] const std::string& name() const& { return name_; }
  [[nodiscard]] std::string name() const&& { return name_; }

  /// Returns the entry of `metrics` that this is, or nothing for a function of your own.
  [[nodiscard]] std::optional<BuiltinMetric> builtin() const { return builtin_; }

  /// Returns how far one of the metric's values is from perfect: a loss itself, or 1 minus a score.
  [[nodiscard]] double error(double value) const { return is_score_ ? 1 - value : value; }

  /// Checks the labels once, before any prediction is paid for. A function of your own accepts any labels.
  /// @throws InvalidArgument if they do not suit the metric, or there is not one weight for each.
  LIMPID_ENTRY
  void check_labels(const List<double>& labels, const List<double>& weights) const;

  /// Returns the metric's value, for labels that `check_labels` has accepted and weights that sum to 1.
  /// @throws InvalidArgument if the sizes differ, the predictions do not suit the metric, or the value is not finite.
  LIMPID_ENTRY
  [[nodiscard]] double operator()(const List<double>& labels, const Matrix& predictions,
                                  const List<double>& weights) const;

 private:
  Metric(std::string name, bool is_score, Function function)
      : name_(std::move(name)), is_score_(is_score), function_(std::move(function)) {}

  std::string name_;
  bool is_score_;
  std::optional<BuiltinMetric> builtin_;
  Function function_;  // This is empty for a built-in metric.
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/scoring/metrics_impl.hpp>
#endif
