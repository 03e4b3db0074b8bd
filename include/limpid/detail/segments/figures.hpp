#pragma once
#include <limpid/detail/evaluation/chief_metric.hpp>
#include <limpid/detail/segments/groups.hpp>

// What one group's own rows say. segments_impl.hpp says how the engine works.
namespace limpid::detail::segments {

using evaluation::Estimate;
using evaluation::Mean;

/// Measures any rows of an evaluation, which must outlive it. Any number of threads may do so at once.
LIMPID_DEFERRED
class Measurer {
 public:
  /// Without `may_score`, the metrics are left out.
  Measurer(const Evaluation<>& evaluation, bool may_score)
      : evaluation_(evaluation), shown_(evaluation.of_output(evaluation.output)) {
    for (Index row = 0; row < evaluation.rows(); ++row) all_rows_.add(0, evaluation.weight(row));
    if (!evaluation.has_labels()) return;
    if (may_score) chief_.emplace(evaluation);
    // Times and grades of relevance have no mean to compare, and nor have the classes of a model that answers with one.
    const List<double>& outcomes = shown_.outcomes;
    has_classes_ = evaluation.family() == scoring::Family::classes &&
                   std::all_of(outcomes.begin(), outcomes.end(), [](double x) { return x == 0 || x == 1; });
    has_amounts_ = evaluation.family() == scoring::Family::amounts;
    if (has_amounts_ && *std::min_element(outcomes.begin(), outcomes.end()) >= 0) {
      loss_per_square_ = (*evaluation.quality)["mse"] / mean_square(first_indices(evaluation.rows()));
    }
  }

  /// Returns the mean prediction with its standard error.
  [[nodiscard]] Estimate prediction(const List<Index>& rows) const { return mean_of(shown_.scores, rows).estimate(); }

  /// Returns a segment without its name and its gaps.
  [[nodiscard]] Segment measure(const List<Index>& rows) const {
    const Mean prediction = mean_of(shown_.scores, rows);
    Segment segment{.rows = rows.size(),
                    .share = evaluation::wilson(prediction.weight() / all_rows_.weight(), all_rows_.effective_rows()),
                    .prediction = prediction.interval()};
    if (evaluation_.rules.meaning().unit == OutputUnit::probability) {
      segment.prediction.lower = std::clamp(segment.prediction.lower, 0.0, 1.0);
      segment.prediction.upper = std::clamp(segment.prediction.upper, 0.0, 1.0);
    }
    if (has_classes_) segment.outcome = mean_of(shown_.outcomes, rows).share();
    if (has_amounts_) segment.outcome = mean_of(shown_.outcomes, rows).interval();
    if ((has_classes_ || has_amounts_) && !shown_.expected.empty()) segment.bias = bias(rows);
    if (!shown_.decisions.empty()) add_rates(rows, segment);
    if (chief_) {
      const bool is_all = rows.size() == evaluation_.rows();
      segment.metrics = is_all ? evaluation_.quality->metrics : evaluation_.quality_of(rows).metrics;
      segment.metric = chief_->interval(rows);
      segment.expected_metric = has_amounts_ ? loss_per_square_ * mean_square(rows) : expected_auc(rows);
    }
    return segment;
  }

 private:
  [[nodiscard]] Mean mean_of(const List<double>& values, const List<Index>& rows) const {
    Mean mean;
    for (const Index row : rows) mean.add(values[row], evaluation_.weight(row));
    return mean;
  }

  [[nodiscard]] double mean_square(const List<Index>& rows) const {
    Mean mean;
    for (const Index row : rows) mean.add(math::square(shown_.expected[row]), evaluation_.weight(row));
    return mean.value();
  }

  [[nodiscard]] Interval bias(const List<Index>& rows) const {
    Mean excess;
    double promised_scatter = 0;
    for (const Index row : rows) {
      const double expected = shown_.expected[row];
      excess.add(expected - shown_.outcomes[row], evaluation_.weight(row));
      promised_scatter += math::square(evaluation_.weight(row)) * expected * (1 - expected);
    }
    Estimate estimate = excess.estimate();
    // Rows in which a rare class happens not to occur scatter far less than their probabilities say that they can.
    if (has_classes_) estimate.error = std::max(estimate.error, std::sqrt(promised_scatter) / excess.weight());
    return estimate.interval();
  }

  void add_rates(const List<Index>& rows, Segment& segment) const {
    Mean all;
    Mean positives;
    Mean negatives;
    for (const Index row : rows) {
      const double decision = shown_.decisions[row];
      all.add(decision, evaluation_.weight(row));
      if (has_classes_) (shown_.outcomes[row] == 1 ? positives : negatives).add(decision, evaluation_.weight(row));
    }
    segment.decision_rate = all.share();
    segment.true_positive_rate = positives.share();
    segment.false_positive_rate = negatives.share();
  }

  /// Each row counts twice: with the class by its probability, and without it by the rest.
  [[nodiscard]] double expected_auc(const List<Index>& rows) const {
    constexpr Index sample_size = 20'000;  // The answer is then right to about 0.002.
    const bool is_of_several = evaluation_.outputs() > 2 && !evaluation_.scored_output();
    const bool is_auc = evaluation_.chief_metric().formula == scoring::Formula::auc;
    if (!is_auc || is_of_several || shown_.expected.empty()) return missing;
    List<double> labels;
    List<double> weights;
    List<double> chances;
    for (const Index i : evaluation::sampled_rows(rows.size(), sample_size)) {
      const double chance = std::clamp(shown_.expected[rows[i]], 0.0, 1.0);
      for (const bool has_class : {false, true}) {
        labels.push_back(has_class ? 1 : 0);
        weights.push_back(evaluation_.weight(rows[i]) * (has_class ? chance : 1 - chance));
        chances.push_back(chance);
      }
    }
    const Matrix predictions = Eigen::Map<const Matrix>(chances.data(), chances.size(), 1);
    return scoring::auc({.labels = labels, .predictions = predictions, .weights = weights});
  }

  const Evaluation<>& evaluation_;
  evaluation::OutputRows shown_;
  Mean all_rows_;
  std::optional<evaluation::ChiefMetric<>> chief_;
  bool has_classes_ = false;
  bool has_amounts_ = false;
  double loss_per_square_ = missing;  // This is the table's MSE over its mean squared prediction.
};

}  // namespace limpid::detail::segments
