#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/evaluation/evaluation.hpp>
#include <limpid/detail/evaluation/intervals.hpp>

// The chief metric of any rows of an evaluation, with its standard error. intervals.hpp says how weights are taken.
//
// The rows are divided into independent units, and a unit's *influence* is its part in the metric's sampling error, so
// that the squares of the influences add up to the variance. For the AUC (DeLong and others, 1988) and the MSE a unit
// is a row, and its influence has a closed form. For other metrics it is a fold of rows, or of whole queries.
namespace limpid::detail::evaluation {

/// The evaluation must have labels, and outlive it. `rows` are positions among its own, and keep queries whole.
LIMPID_DEFERRED
class ChiefMetric {
 public:
  explicit ChiefMetric(const Evaluation<>& evaluation) : evaluation_(evaluation), metric_(evaluation.chief_metric()) {
    if (is(Formula::auc) || is(Formula::mse)) std::tie(labels_, scores_) = evaluation.as_scored();
  }

  /// Returns the metric of the rows, or NaN if they do not give it.
  [[nodiscard]] Estimate estimate(const List<Index>& rows) const { return summed(influences(rows)); }

  /// Returns the same as an interval that stays within the metric's range.
  [[nodiscard]] Interval interval(const List<Index>& rows, double z = usual_z) const {
    const Influences all = influences(rows);
    const Estimate metric = summed(all);
    if (std::isnan(metric.error)) return {.value = metric.value};
    if (!metric_.is_score) {
      // A mean loss is skewed to the right, and its logarithm far less.
      const double factor = metric.value > 0 ? std::exp(metric.reach(z) / metric.value) : 1;
      return {metric.value, metric.value / factor, metric.value * factor};
    }
    // A score is treated as a share, of as many rows as would give its error. A perfect one shows no error.
    const double spread = metric.value * (1 - metric.value);
    if (metric.error < rounding || spread < rounding) return wilson(metric.value, all.deciding_units, z);
    return wilson(metric.value, spread / math::square(metric.error), metric.reach(z) / metric.error);
  }

  /// Returns this metric minus that of another model on the same rows, which must have the same chief metric.
  [[nodiscard]] Estimate minus(const ChiefMetric& other, const List<Index>& rows) const {
    Influences own = influences(rows);
    const Influences others = other.influences(rows);
    assert(own.of_units.size() == others.of_units.size());
    own.value -= others.value;
    for (Index unit = 0; unit < own.of_units.size(); ++unit) own.of_units[unit] -= others.of_units[unit];
    return summed(own);
  }

 private:
  using Formula = BuiltinMetric::Formula;

  static constexpr double rounding = 1e-12;

  struct Influences {
    double value = missing;
    List<double> of_units{};
    double deciding_units = 0;  // These are the effective rows of the rarest class, or else the rows or the queries.
    bool are_folds = false;
  };

  [[nodiscard]] bool is(Formula formula) const { return metric_.formula == formula; }

  [[nodiscard]] static Estimate summed(const Influences& all) {
    if (std::isnan(all.value) || all.deciding_units <= 1 + rounding) return {.value = all.value};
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

  [[nodiscard]] Influences influences(const List<Index>& rows) const {
    if (rows.empty()) return {};
    if (is(Formula::auc)) return of_auc(rows);
    return is(Formula::mse) ? of_mse(rows) : of_folds(rows);
  }

  /// Returns what turns a row's weighted distance from the mean into its influence, with Bessel's correction.
  [[nodiscard]] static double influence_per_weight(const Mean& mean) {
    const double rows = mean.effective_rows();
    return rows > 1 ? std::sqrt(rows / (rows - 1)) / mean.weight() : 0;
  }

  [[nodiscard]] Influences of_mse(const List<Index>& rows) const {
    const auto loss = [&](Index row) { return math::square(scores_(row, 0) - labels_[row]); };
    Mean mean;
    for (const Index row : rows) mean.add(loss(row), evaluation_.weight(row));
    Influences all{.value = mean.value(), .deciding_units = mean.effective_rows()};
    const double scale = influence_per_weight(mean);
    all.of_units.reserve(rows.size());
    for (const Index row : rows) all.of_units.push_back(scale * evaluation_.weight(row) * (loss(row) - all.value));
    return all;
  }

  /// The AUC of several classes is the mean over those present, and so is each influence.
  [[nodiscard]] Influences of_auc(const List<Index>& rows) const {
    Influences all{.value = 0, .of_units = List<double>(rows.size(), 0.0)};
    double classes = 0;
    for (Index k = 0; k < scores_.cols(); ++k) classes += add_class(rows, k, all) ? 1 : 0;
    all.value = classes > 0 ? all.value / classes : missing;
    for (double& influence : all.of_units) influence /= std::max(1.0, classes);
    return all;
  }

  /// Adds the AUC of one output and its influences. Returns false if the rows lack its class, or the others.
  bool add_class(const List<Index>& rows, Index output, Influences& all) const {
    const double positive = scores_.cols() == 1 ? 1 : static_cast<double>(output);
    // The sign tells the class, so that the passes after the sort look up only one number for each row.
    List<double> signed_weights(rows.size());
    List<math::Keyed> order(rows.size());
    Mean positives;
    Mean negatives;
    for (Index i = 0; i < rows.size(); ++i) {
      const bool is_positive = labels_[rows[i]] == positive;
      const double weight = evaluation_.weight(rows[i]);
      (is_positive ? positives : negatives).add(0, weight);
      signed_weights[i] = is_positive ? weight : -weight;
      order[i] = {.value = scores_(rows[i], output), .position = i};
    }
    if (positives.rows() == 0 || negatives.rows() == 0) return false;
    math::sort_keyed(order);

    // A row's placement is the share of the other class that it is in the right order with.
    List<double> placements(rows.size());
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
    for (Index i = 0; i < rows.size(); ++i) {
      const double scale = signed_weights[i] > 0 ? positive_scale : negative_scale;
      all.of_units[i] += scale * signed_weights[i] * (placements[i] - auc);
    }
    all.value += std::min(auc, 1.0);
    // Among many classes, one that has a single row must not deny the others their interval.
    const double rarer = std::min(positives.effective_rows(), negatives.effective_rows());
    all.deciding_units = std::max(all.deciding_units, rarer);
    return true;
  }

  [[nodiscard]] double value_of(const List<Index>& rows) const {
    if (rows.empty()) return missing;
    const Quality quality = evaluation_.quality_of(rows);
    for (const auto& [name, value] : quality.metrics) {
      if (name == metric_.name) return value;
    }
    return missing;
  }

  /// Returns, for each of the rows, the number of its query among theirs, or else its own position.
  [[nodiscard]] List<Index> units_of(const List<Index>& rows) const {
    if (evaluation_.queries.empty()) return first_indices(rows.size());
    List<double> ids;
    for (const Index row : rows) ids.push_back(evaluation_.queries[row]);
    const List<double> distinct = scoring::distinct_values(ids);
    List<Index> units;
    for (const double id : ids) units.push_back(math::count_below(distinct, id));
    return units;
  }

  /// Few rows are scored without each fold in turn, which is the jackknife. Of many, each fold can be scored alone.
  [[nodiscard]] Influences of_folds(const List<Index>& rows) const {
    constexpr Index most_folds = 20;  // Student's t is then only 7% wider than the normal distribution.
    constexpr Index most_rows_for_jackknife = 4000;
    const List<Index> units = units_of(rows);
    const Index count = *std::max_element(units.begin(), units.end()) + 1;
    const List<Index> places = Random(0, "folds").permutation(count);
    const Index folds = std::min(count, most_folds);
    const bool is_jackknife = rows.size() <= most_rows_for_jackknife;

    List<double> values;
    for (Index fold = 0; fold < folds; ++fold) {
      List<Index> scored;
      for (Index i = 0; i < rows.size(); ++i) {
        if ((places[units[i]] % folds == fold) != is_jackknife) scored.push_back(rows[i]);
      }
      values.push_back(value_of(scored));
    }
    values = math::finite_values(values);
    Influences all{.value = value_of(rows), .are_folds = true};
    if (values.size() < 2) return all;
    all.deciding_units = static_cast<double>(count);
    const auto k = static_cast<double>(values.size());
    const double scale = std::sqrt(is_jackknife ? (k - 1) / k : 1 / (k * (k - 1)));
    const double centre = math::mean(values);
    for (const double value : values) all.of_units.push_back(scale * (value - centre));
    return all;
  }

  const Evaluation<>& evaluation_;
  BuiltinMetric metric_;
  List<double> labels_;  // These two are empty unless the metric has a closed form.
  Matrix scores_;
};

}  // namespace limpid::detail::evaluation
