#pragma once
#include <limpid/detail/evaluation/chief_metric.hpp>
#include <limpid/detail/evaluation/contributions.hpp>
#include <limpid/validation/contrast.hpp>

// What the comparisons of two periods and of two models share. evaluation.hpp says how the engine works.
namespace limpid::detail::evaluation {

/// Contrasts the means of different rows.
[[nodiscard]] inline Contrast contrast_of_means(const Mean& first, const Mean& second) {
  return {first.value(), second.value(), difference(second.estimate(), first.estimate()).interval()};
}

/// Does the same for values that are all 0 or 1.
[[nodiscard]] inline Contrast contrast_of_shares(const Mean& first, const Mean& second) {
  return {first.value(), second.value(), difference(second.share(), first.share())};
}

/// Two figures of the same rows, which are added one by one.
class PairedMeans {
 public:
  void add(double first, double second, double weight) {
    first_.add(first, weight);
    second_.add(second, weight);
    difference_.add(second - first, weight);
  }

  [[nodiscard]] Contrast contrast() const { return {first_.value(), second_.value(), difference_.interval()}; }

 private:
  Mean first_;
  Mean second_;
  Mean difference_;
};

/// Returns the weighted mean of a list with an entry for each of the evaluation's rows.
template <class Value>
[[nodiscard]] Mean mean_over(const Evaluation<>& evaluation, const List<Value>& values) {
  Mean mean;
  for (Index row = 0; row < values.size(); ++row) mean.add(static_cast<double>(values[row]), evaluation.weight(row));
  return mean;
}

/// Returns the weighted SD of such a list.
LIMPID_DEFERRED
[[nodiscard]] double deviation_over(const Evaluation<>& evaluation, List<double> values) {
  const double centre = mean_over(evaluation, values).value();
  for (double& value : values) value = math::square(value - centre);
  return std::sqrt(mean_over(evaluation, values).value());
}

/// Returns the metrics that both evaluations have. If they share their chief metric, that comes first and has an
/// interval, which is a paired one if they are of the same rows.
LIMPID_DEFERRED
[[nodiscard]] List<MetricContrast> contrast_quality(const Evaluation<>& first, const Evaluation<>& second,
                                                    bool are_same_rows) {
  List<MetricContrast> contrasts;
  if (!first.quality || !second.quality) return contrasts;
  const auto value_in = [](const Evaluation<>& evaluation, const BuiltinMetric& metric) {
    for (const auto& [name, value] : evaluation.quality->metrics) {
      if (name == metric.name) return value;
    }
    return missing;
  };
  for (const BuiltinMetric& metric : metrics::all) {
    const double before = value_in(first, metric);
    const double after = value_in(second, metric);
    if (std::isnan(before) || std::isnan(after)) continue;
    contrasts.push_back({{before, after, {.value = after - before}}, metric.name, metric.is_score});
    if (metric.formula != first.chief_metric().formula || metric.formula != second.chief_metric().formula) continue;

    const ChiefMetric<> of_first(first);
    const ChiefMetric<> of_second(second);
    const List<Index> rows = first_indices(first.rows());
    contrasts.back().difference =
        are_same_rows ? of_second.minus(of_first, rows).interval()
                      : difference(of_second.interval(first_indices(second.rows())), of_first.interval(rows));
    std::rotate(contrasts.begin(), contrasts.end() - 1, contrasts.end());
  }
  return contrasts;
}

}  // namespace limpid::detail::evaluation
