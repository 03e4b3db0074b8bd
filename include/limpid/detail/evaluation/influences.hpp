#pragma once
#include <limpid/detail/evaluation/intervals.hpp>

// The sampling error of a metric. The rows are divided into independent units, and a unit's *influence* is its part in
// that error, so that the squares of the influences add up to the variance.
namespace limpid::detail::evaluation {

struct Influences {
  static constexpr double rounding = 1e-12;

  double value = missing;
  List<double> of_units{};
  double deciding_units = 0;  ///< These are the effective rows of the rarest class, or else the rows or the queries.
  bool are_folds = false;
};

[[nodiscard]] inline Estimate summed(const Influences& all) {
  if (std::isnan(all.value) || all.deciding_units <= 1 + Influences::rounding) return {.value = all.value};
  double largest = 0;
  for (const double influence : all.of_units) largest = std::max(largest, std::abs(influence));
  if (largest == 0) return {.value = all.value, .error = 0};
  double squares = 0;
  double fourth_powers = 0;
  for (const double influence : all.of_units) {
    squares += math::square(influence / largest);
    fourth_powers += math::square(math::square(influence / largest));
  }
  // An error that a few rows make is itself unsure (Satterthwaite, 1946).
  const auto units = static_cast<double>(all.of_units.size());
  const double unevenness = std::max(0.0, fourth_powers / math::square(squares) - 1 / units);
  const double freedom = all.are_folds ? units - 1 : std::min(units - 1, 2 / unevenness);
  return {.value = all.value, .error = largest * std::sqrt(squares), .freedom = freedom};
}

/// Returns an interval between 0 and 1.
[[nodiscard]] inline Interval score_interval(const Influences& all, double z = usual_z) {
  const Estimate metric = summed(all);
  if (std::isnan(metric.error)) return {.value = metric.value};
  // A score is treated as a share, of as many rows as would give its error. A perfect one shows no error.
  const double spread = metric.value * (1 - metric.value);
  if (metric.error < Influences::rounding || spread < Influences::rounding)
    return wilson(metric.value, all.deciding_units, z);
  return wilson(metric.value, spread / math::square(metric.error), metric.reach(z) / metric.error);
}

/// Returns an interval above 0. A mean loss is skewed to the right, and its logarithm far less.
[[nodiscard]] inline Interval loss_interval(const Influences& all, double z = usual_z) {
  const Estimate metric = summed(all);
  if (std::isnan(metric.error)) return {.value = metric.value};
  const double factor = metric.value > 0 ? std::exp(metric.reach(z) / metric.value) : 1;
  return {metric.value, metric.value / factor, metric.value * factor};
}

/// Returns what turns a row's weighted distance from the mean into its influence, with Bessel's correction.
[[nodiscard]] inline double influence_per_weight(const Mean& mean) {
  const double rows = mean.effective_rows();
  return rows > 1 ? std::sqrt(rows / (rows - 1)) / mean.weight() : 0;
}

/// Returns the AUC with each row's influence (DeLong and others, 1988), or NaN if the rows lack the class or the
/// others. `order` has the rows by rising score. A row's weight is negative if it lacks the class, so that the passes
/// look up only one number for each.
LIMPID_DEFERRED
[[nodiscard]] Influences auc_influences(const List<math::Keyed>& order, const List<double>& signed_weights) {
  Mean positives;
  Mean negatives;
  for (const double weight : signed_weights) (weight > 0 ? positives : negatives).add(0, std::abs(weight));
  if (positives.rows() == 0 || negatives.rows() == 0) return {};

  // A row's placement is the share of the other class that it is in the right order with.
  List<double> placements(order.size());
  double auc = 0;
  double positives_below = 0;
  double negatives_below = 0;
  for (Index first = 0, last = 0; first < order.size(); first = last) {
    double tied_positives = 0;
    double tied_negatives = 0;
    for (; last < order.size() && order[last].value == order[first].value; ++last) {
      tied_positives += std::max(signed_weights[order[last].position], 0.0) / positives.weight();
      tied_negatives += std::max(-signed_weights[order[last].position], 0.0) / negatives.weight();
    }
    const double of_positive = negatives_below + tied_negatives / 2;
    const double of_negative = 1 - positives_below - tied_positives / 2;
    for (Index i = first; i < last; ++i) {
      placements[order[i].position] = signed_weights[order[i].position] > 0 ? of_positive : of_negative;
    }
    auc += tied_positives * of_positive;
    positives_below += tied_positives;
    negatives_below += tied_negatives;
  }

  const double positive_scale = influence_per_weight(positives);
  const double negative_scale = -influence_per_weight(negatives);
  for (Index i = 0; i < placements.size(); ++i) {
    const double scale = signed_weights[i] > 0 ? positive_scale : negative_scale;
    placements[i] = scale * signed_weights[i] * (placements[i] - auc);
  }
  return {.value = std::min(auc, 1.0),
          .of_units = std::move(placements),
          .deciding_units = std::min(positives.effective_rows(), negatives.effective_rows())};
}

/// The AUC of several classes is the mean over those present, and so is each influence.
class MeanOverClasses {
 public:
  void add(const Influences& one) {
    if (std::isnan(one.value)) return;
    ++classes_;
    sum_.value += one.value;
    sum_.of_units.resize(one.of_units.size());
    for (Index unit = 0; unit < one.of_units.size(); ++unit) sum_.of_units[unit] += one.of_units[unit];
    // Among many classes, one that has a single row must not deny the others their interval.
    sum_.deciding_units = std::max(sum_.deciding_units, one.deciding_units);
  }

  [[nodiscard]] Influences mean() const {
    if (classes_ == 0) return {};
    Influences all = sum_;
    all.value /= classes_;
    for (double& influence : all.of_units) influence /= classes_;
    return all;
  }

 private:
  Influences sum_{.value = 0};
  double classes_ = 0;
};

}  // namespace limpid::detail::evaluation
