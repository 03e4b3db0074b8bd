#pragma once
#include <functional>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/math/sorting.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <optional>

namespace limpid {
namespace detail::scoring {

/// There is one label, one row of predictions and one weight per row; the weights sum to 1.
using MetricFunction = double(const List<double>& labels, const Matrix& predictions, const List<double>& weights);

struct BuiltinMetric {
  const char* name;
  bool is_score;
  bool needs_classes;
  bool needs_varied_labels;
  MetricFunction* function;

  void check_labels(const List<double>& labels, const List<double>& weights) const {
    double first = missing;
    bool varies = false;
    for (Index row = 0; row < labels.size(); ++row) {
      if (needs_classes && !(labels[row] >= 0 && labels[row] < 0x1p31 && labels[row] == std::floor(labels[row]))) {
        fail(name, "the label ", labels[row], " of row ", row,
             " is not a class; number the classes from 0, or use mse");
      }
      if (weights[row] > 0 && std::isnan(first)) first = labels[row];
      varies = varies || (weights[row] > 0 && labels[row] != first);
    }
    if (needs_varied_labels && !varies) {
      fail(name, "every label is ", first, ", and it needs at least two different ones");
    }
  }

  /// @throws InvalidArgument if the labels or predictions do not suit the metric.
  double operator()(const Values& labels, const Matrix& predictions, const Values& weights = {}) const {
    require_rows(name, "matrix of predictions", predictions);
    require_one_per_row(name, "labels", labels, predictions.rows());
    const List<double> shares = weight_shares(name, weights, labels.size());
    check_labels(labels, shares);
    return function(labels, predictions, shares);
  }
};

/// The weighted mean of `loss(label, that row's predictions)`.
template <class Loss>
double mean_over_rows(const List<double>& labels, const Matrix& predictions, const List<double>& weights,
                      const Loss& loss) {
  double total = 0;
  for (Index row = 0; row < labels.size(); ++row) {
    total += weights[row] * loss(labels[row], predictions.data() + row * predictions.cols());
  }
  return total;
}

/// One output is the probability of class 1; otherwise there is one output per class.
inline void require_output_per_class(const char* metric, const List<double>& labels, const Matrix& predictions) {
  const double largest = *std::max_element(labels.begin(), labels.end());
  if (largest >= static_cast<double>(std::max<Index>(2, predictions.cols()))) {
    fail(metric, "there is a label ", largest, " but the model has ", predictions.cols(),
         " outputs; classes count from 0, in the model's order");
  }
}

inline void require_within(const char* metric, const Matrix& predictions, double most) {
  for (const double p : std::span(predictions.data(), predictions.data() + predictions.size())) {
    if (!(p >= -1e-9 && p <= most + 1e-9)) {
      fail(metric, "the prediction ", p, " is not a probability; for raw scores use auc");
    }
  }
}

inline void require_one_output(const char* metric, const Matrix& predictions) {
  if (predictions.cols() != 1) {
    fail(metric, "the model has ", predictions.cols(), " outputs; choose one with the option `output`");
  }
}

inline double accuracy(const List<double>& labels, const Matrix& predictions, const List<double>& weights) {
  const Index outputs = predictions.cols();
  const double last_class = std::max(1.0, *std::max_element(labels.begin(), labels.end()));
  const bool gives_classes =
      outputs == 1 && last_class > 1 && math::are_whole({predictions.data(), predictions.data() + predictions.size()});
  if (!gives_classes) require_output_per_class("accuracy", labels, predictions);
  if (!gives_classes && outputs == 1) require_within("accuracy", predictions, 1);
  return mean_over_rows(labels, predictions, weights, [&](double label, const double* p) {
    const double chosen = outputs > 1     ? static_cast<double>(std::max_element(p, p + outputs) - p)
                          : gives_classes ? *p
                                          : static_cast<double>(*p > 0.5);
    return static_cast<double>(chosen == label);
  });
}

/// The chance that a row of the class outscores one outside it, with ties as a half. NaN if either kind is absent.
inline double auc_of_class(const List<double>& labels, const Matrix& predictions, const List<double>& weights,
                           Index output, double positive) {
  struct Scored {
    double score;
    double signed_weight;
  };
  List<Scored> rows(labels.size());
  for (Index i = 0; i < rows.size(); ++i) {
    rows[i] = {predictions.data()[i * predictions.cols() + output], labels[i] == positive ? weights[i] : -weights[i]};
  }
  math::sort_by(rows, [](const Scored& row) { return row.score; });
  double positives = 0;
  double negatives = 0;
  double wins = 0;
  for (Index first = 0, last = 0; first < rows.size(); first = last) {
    double tied_positives = 0;
    double tied_negatives = 0;
    do {
      tied_positives += std::max(rows[last].signed_weight, 0.0);
      tied_negatives += std::max(-rows[last].signed_weight, 0.0);
      ++last;
    } while (last < rows.size() && rows[last].score == rows[first].score);
    wins += tied_positives * (negatives + tied_negatives / 2);
    positives += tied_positives;
    negatives += tied_negatives;
  }
  return wins / (positives * negatives);
}

inline double auc(const List<double>& labels, const Matrix& predictions, const List<double>& weights) {
  require_output_per_class("auc", labels, predictions);
  if (predictions.cols() == 1) return auc_of_class(labels, predictions, weights, 0, 1);
  List<double> per_class;
  for (Index k = 0; k < predictions.cols(); ++k) {
    per_class.push_back(auc_of_class(labels, predictions, weights, k, static_cast<double>(k)));
  }
  return math::mean(math::finite_values(per_class));
}

inline double log_loss(const List<double>& labels, const Matrix& predictions, const List<double>& weights) {
  require_output_per_class("log_loss", labels, predictions);
  require_within("log_loss", predictions, 1);
  return mean_over_rows(labels, predictions, weights, [&](double label, const double* p) {
    const double of_label = predictions.cols() > 1 ? p[static_cast<Index>(label)] : label == 1 ? *p : 1 - *p;
    return -std::log(std::max(of_label, std::numeric_limits<double>::epsilon()));
  });
}

inline double brier(const List<double>& labels, const Matrix& predictions, const List<double>& weights) {
  require_output_per_class("brier", labels, predictions);
  require_within("brier", predictions, 1);
  const Index outputs = predictions.cols();
  return mean_over_rows(labels, predictions, weights, [&](double label, const double* p) {
    if (outputs <= 2) return math::square(p[outputs - 1] - label);
    double total = 0;
    for (Index k = 0; k < outputs; ++k)
      total += math::square(p[k] - static_cast<double>(static_cast<double>(k) == label));
    return total;
  });
}

inline double mse(const List<double>& labels, const Matrix& predictions, const List<double>& weights) {
  require_one_output("mse", predictions);
  return mean_over_rows(labels, predictions, weights,
                        [](double label, const double* p) { return math::square(*p - label); });
}

inline double mae(const List<double>& labels, const Matrix& predictions, const List<double>& weights) {
  require_one_output("mae", predictions);
  return mean_over_rows(labels, predictions, weights,
                        [](double label, const double* p) { return std::abs(*p - label); });
}

inline double r2(const List<double>& labels, const Matrix& predictions, const List<double>& weights) {
  require_one_output("r2", predictions);
  const double centre = std::inner_product(labels.begin(), labels.end(), weights.begin(), 0.0);
  const double variance = mean_over_rows(labels, predictions, weights,
                                         [&](double label, const double*) { return math::square(label - centre); });
  return 1 - mse(labels, predictions, weights) / variance;
}

}  // namespace detail::scoring

/// Each can be passed to `permutation_importance`, or called as `metrics::auc(labels, predictions, weights = {})`.
/// Classes count from 0. One output is the probability of class 1; otherwise there is one output per class.
namespace metrics {

/// Class 1 above 0.5, or the largest output. With more than two classes, a single output may be the class itself.
inline constexpr detail::scoring::BuiltinMetric accuracy{"accuracy", true, true, false, detail::scoring::accuracy};

/// Ties count as a half. For several classes, the mean over those present of each against the rest.
inline constexpr detail::scoring::BuiltinMetric auc{"auc", true, true, true, detail::scoring::auc};

/// Probabilities below 2^-52 count as that.
inline constexpr detail::scoring::BuiltinMetric log_loss{"log_loss", false, true, false, detail::scoring::log_loss};

/// For more than two classes, summed over them.
inline constexpr detail::scoring::BuiltinMetric brier{"brier", false, true, false, detail::scoring::brier};
inline constexpr detail::scoring::BuiltinMetric mse{"mse", false, false, false, detail::scoring::mse};
inline constexpr detail::scoring::BuiltinMetric mae{"mae", false, false, false, detail::scoring::mae};
inline constexpr detail::scoring::BuiltinMetric r2{"r2", true, false, true, detail::scoring::r2};

inline constexpr std::array all{accuracy, auc, log_loss, brier, mse, mae, r2};

}  // namespace metrics

/// One of `metrics`, or the caller's own function of (labels, predictions, weights that sum to 1).
class Metric {
 public:
  using Function = std::function<detail::scoring::MetricFunction>;

  Metric(const detail::scoring::BuiltinMetric& builtin)
      : name_(builtin.name), is_score_(builtin.is_score), function_(builtin.function), builtin_(builtin) {}

  /// Higher is better, and 1 is perfect.
  [[nodiscard]] static Metric score(std::string name, Function function) {
    return {std::move(name), true, std::move(function)};
  }

  /// Lower is better, and 0 is perfect.
  [[nodiscard]] static Metric loss(std::string name, Function function) {
    return {std::move(name), false, std::move(function)};
  }

  [[nodiscard]] const std::string& name() const { return name_; }

  /// The distance of a value from perfection.
  [[nodiscard]] double error(double value) const { return is_score_ ? 1 - value : value; }

  void check_labels(const List<double>& labels, const List<double>& weights) const {
    if (builtin_) builtin_->check_labels(labels, weights);
  }

  double operator()(const List<double>& labels, const Matrix& predictions, const List<double>& weights) const {
    const double value = function_(labels, predictions, weights);
    if (!std::isfinite(value)) detail::fail("Metric", name_, " came out as ", value);
    return value;
  }

 private:
  Metric(std::string name, bool is_score, Function function)
      : name_(std::move(name)), is_score_(is_score), function_(std::move(function)) {}

  std::string name_;
  bool is_score_;
  Function function_;
  std::optional<detail::scoring::BuiltinMetric> builtin_;
};

}  // namespace limpid
