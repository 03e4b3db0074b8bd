#pragma once
#include <limpid/detail/performance/ranked_rows.hpp>
#include <map>

// The model that gives every row the mean label, or the shares of the classes. ranked_rows.hpp says how the engine
// works.
namespace limpid::detail::performance {

/// Returns the metrics of classes, by name. `labels` are those that `quality` scores.
LIMPID_DEFERRED
[[nodiscard]] std::map<std::string, double> constant_on_classes(const evaluation::Evaluation<>& table,
                                                                const List<double>& labels) {
  const List<double> classes = scoring::distinct_values(labels);
  List<double> weights(classes.size(), 0.0);
  for (Index row = 0; row < labels.size(); ++row) weights[math::count_below(classes, labels[row])] += table.weight(row);
  const double total = math::sum(weights);
  double entropy = 0;
  double impurity = 0;
  for (const double weight : weights) {
    entropy += weight / total * std::log(total / weight);
    impurity += weight / total * (1 - weight / total);
  }
  const bool sums_over_classes = !table.scored_output() && table.outputs() > 2;
  return {{metrics::accuracy.name, *std::max_element(weights.begin(), weights.end()) / total},
          {metrics::auc.name, 0.5},
          {metrics::log_loss.name, entropy},
          {metrics::brier.name, sums_over_classes ? impurity : impurity / 2}};
}

LIMPID_DEFERRED
[[nodiscard]] std::map<std::string, double> constant_on_amounts(const evaluation::Evaluation<>& table,
                                                                const List<double>& labels, double mean) {
  Mean squares;
  Mean sizes;
  for (Index row = 0; row < labels.size(); ++row) {
    squares.add(math::square(labels[row] - mean), table.weight(row));
    sizes.add(std::abs(labels[row] - mean), table.weight(row));
  }
  return {{metrics::mse.name, squares.value()}, {metrics::mae.name, sizes.value()}, {metrics::r2.name, 0}};
}

/// Returns the evaluation's metrics for the constant model. `result` has its outputs.
LIMPID_DEFERRED
[[nodiscard]] Quality constant_quality(const evaluation::Evaluation<>& table, const Performance& result) {
  using scoring::Family;
  if (table.family() == Family::relevance) return table.quality_with(Matrix::Zero(table.rows(), table.outputs()));
  std::map<std::string, double> values{{metrics::concordance.name, 0.5}};
  if (table.family() == Family::classes) values = constant_on_classes(table, table.scored_labels());
  if (table.family() == Family::amounts) {
    values = constant_on_amounts(table, table.scored_labels(), result.shown().observed);
  }
  Quality constant = result.quality;
  constant.cutoff.reset();
  for (auto& [name, value] : constant.metrics) value = values.at(name);
  return constant;
}

/// Returns R2 with the interval of a ratio of two means over the same rows, by the delta method. The labels must vary.
LIMPID_DEFERRED
[[nodiscard]] Interval r2_interval(const evaluation::Evaluation<>& table, const Performance& result) {
  const evaluation::OutputRows own = table.of_output(table.output);
  const double mean = result.shown().observed;
  const double variance = result.constant[metrics::mse.name];
  const double unexplained = result.quality[metrics::mse.name] / variance;
  Mean influence;
  for (Index row = 0; row < table.rows(); ++row) {
    const double error = math::square(own.outcomes[row] - own.expected[row]);
    influence.add((error - unexplained * math::square(own.outcomes[row] - mean)) / variance, table.weight(row));
  }
  const double factor = unexplained > 0 ? std::exp(influence.estimate().reach() / unexplained) : 1;
  return {1 - unexplained, 1 - unexplained * factor, 1 - unexplained / factor};
}

/// Returns `Performance::skill`, for a result that has all else.
LIMPID_DEFERRED
[[nodiscard]] Interval skill_of(const evaluation::Evaluation<>& table, const Performance& result) {
  constexpr double rounding = 1e-12;  // A perfect score, summed from weights, misses 1 by less than this.
  const Metric metric = table.chief_metric();
  const double constant_error = metric.error(result.constant[result.metric]);
  if (constant_error <= (table.chief_metric().is_score ? rounding : 0)) return {};
  if (table.family() == scoring::Family::amounts) return r2_interval(table, result);
  const auto skill_at = [&](double value) { return 1 - metric.error(value) / constant_error; };
  return {skill_at(result.score.value), skill_at(result.score.lower), skill_at(result.score.upper)};
}

}  // namespace limpid::detail::performance
