#pragma once
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/scoring/formulas.hpp>
#include <limpid/global/metrics.hpp>

// Checks a metric's arguments, and hands them to its function in formulas.hpp.
namespace limpid::detail::scoring {

LIMPID_DEFERRED
void require_classes(const char* metric, const List<double>& labels) {
  for (Index row = 0; row < labels.size(); ++row) {
    if (!is_code(labels[row])) {
      fail(metric, "the label ", labels[row], " of row ", row,
           " is not a class; number the classes from 0, or use mse");
    }
  }
}

/// Rows of weight 0 do not count.
LIMPID_DEFERRED
void require_varied_labels(const char* metric, const List<double>& labels, const List<double>& weights) {
  double first = missing;
  for (Index row = 0; row < labels.size(); ++row) {
    if (weights[row] <= 0) continue;
    if (std::isnan(first)) first = labels[row];
    if (labels[row] != first) return;
  }
  fail(metric, "every label is ", first, ", and it needs at least two different ones");
}

LIMPID_DEFERRED
void check_labels(const BuiltinMetric& metric, const List<double>& labels, const List<double>& weights) {
  if (metric.needs_classes) require_classes(metric.name, labels);
  if (metric.needs_varied_labels) require_varied_labels(metric.name, labels, weights);
}

LIMPID_DEFERRED
[[nodiscard]] double value_of(const BuiltinMetric& metric, const ScoredRows& rows) {
  using Formula = BuiltinMetric::Formula;
  switch (metric.formula) {
    case Formula::accuracy: return accuracy(rows);
    case Formula::auc: return auc(rows);
    case Formula::log_loss: return log_loss(rows);
    case Formula::brier: return brier(rows);
    case Formula::mse: return mse(rows);
    case Formula::mae: return mae(rows);
    case Formula::r2: return r2(rows);
  }
  fail(metric.name, "it has no formula");
}

}  // namespace limpid::detail::scoring

namespace limpid {

LIMPID_ENTRY
double BuiltinMetric::operator()(const Values& labels, const Matrix& predictions, const Values& weights) const {
  detail::require_rows(name, "matrix of predictions", predictions);
  detail::require_one_per_row(name, "labels", labels, predictions.rows());
  const List<double> shares = detail::weight_shares(name, weights, labels.size());
  detail::scoring::check_labels(*this, labels, shares);
  return detail::scoring::value_of(*this, {.labels = labels, .predictions = predictions, .weights = shares});
}

LIMPID_ENTRY
void Metric::check_labels(const List<double>& labels, const List<double>& weights) const {
  detail::require_one_per_row("Metric", "weights", weights, labels.size());
  if (builtin_) detail::scoring::check_labels(*builtin_, labels, weights);
}

LIMPID_ENTRY
double Metric::operator()(const List<double>& labels, const Matrix& predictions, const List<double>& weights) const {
  detail::require_rows("Metric", "matrix of predictions", predictions);
  if (labels.size() != predictions.rows() || weights.size() != predictions.rows()) {
    detail::fail("Metric", "there are ", labels.size(), " labels and ", weights.size(), " weights for ",
                 predictions.rows(), " rows");
  }
  const detail::scoring::ScoredRows rows{.labels = labels, .predictions = predictions, .weights = weights};
  const double value = builtin_ ? detail::scoring::value_of(*builtin_, rows) : function_(labels, predictions, weights);
  if (!std::isfinite(value)) detail::fail("Metric", name_, " came out as ", value);
  return value;
}

}  // namespace limpid
