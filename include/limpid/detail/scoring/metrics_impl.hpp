#pragma once
#include <limpid/detail/call/descriptions.hpp>
#include <limpid/detail/scoring/scorer.hpp>
#include <limpid/global/metrics.hpp>

// Metrics that are called on bare predictions. subject.hpp says how the engine works.
namespace limpid {

LIMPID_ENTRY
double BuiltinMetric::operator()(const Labels& labels, const Matrix& predictions, const Values& weights,
                                 const MetricOptions& options) const {
  using namespace detail::scoring;
  detail::require_rows(name, "matrix of predictions", predictions);
  const CountedRows<> rows(name, predictions.rows(), labels, weights, options.queries);
  Matrix fewer;
  if (rows.numbers.size() < predictions.rows()) fewer = DataView(predictions).gather(rows.numbers);
  const Matrix& counted = fewer.size() > 0 ? fewer : predictions;
  if (counted.hasNaN()) detail::fail(name, "the predictions hold nan");
  detail::call::require_classes_fit(name, {.task = options.meaning.task, .classes = options.meaning.classes},
                                    counted.cols());

  const Subject<> subject({.function = name,
                           .meaning = options.meaning,
                           .outputs = counted.cols(),
                           .top = options.top,
                           .is_bare = true,
                           .predictions = [&]() -> const Matrix& { return counted; }},
                          rows, *this);
  refuse_idle_options(subject.request(), rows, {*this});
  return Scorer<>(subject, *this)(counted);
}

LIMPID_ENTRY
void Metric::check_labels(const List<double>& labels, const List<double>& weights) const {
  detail::require_one_per_row("Metric", "weights", weights, labels.size());
  if (!builtin_) return;
  const detail::scoring::CountedRows<> rows(builtin_->name, labels.size(), labels, weights, {});
  if (builtin_->needs_classes) detail::scoring::require_whole_labels(builtin_->name, rows);
  const std::string obstacle = detail::scoring::obstacle_in_labels(*builtin_, rows);
  if (!obstacle.empty()) detail::fail(builtin_->name, obstacle);
}

LIMPID_ENTRY
double Metric::operator()(const List<double>& labels, const Matrix& predictions, const List<double>& weights) const {
  detail::require_rows("Metric", "matrix of predictions", predictions);
  if (labels.size() != predictions.rows() || weights.size() != predictions.rows()) {
    detail::fail("Metric", "there are ", labels.size(), " labels and ", weights.size(), " weights for ",
                 predictions.rows(), " rows");
  }
  const double value = builtin_ ? (*builtin_)(labels, predictions, weights) : function_(labels, predictions, weights);
  if (!std::isfinite(value)) detail::fail("Metric", name_, " came out as ", value);
  return value;
}

}  // namespace limpid
