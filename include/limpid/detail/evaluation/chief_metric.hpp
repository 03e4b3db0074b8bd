#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/evaluation/evaluation.hpp>
#include <limpid/detail/evaluation/influences.hpp>

// The chief metric of any rows of an evaluation, with its standard error. intervals.hpp says how weights are taken.
//
// For the AUC and the MSE a unit of influences.hpp is a row, and its influence has a closed form. For other metrics it
// is a fold of rows, or of whole queries.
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
    return metric_.is_score ? score_interval(all, z) : loss_interval(all, z);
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
  using Formula = scoring::Formula;

  [[nodiscard]] bool is(Formula formula) const { return metric_.formula == formula; }

  [[nodiscard]] Influences influences(const List<Index>& rows) const {
    if (rows.empty()) return {};
    if (is(Formula::auc)) return of_auc(rows);
    return is(Formula::mse) ? of_mse(rows) : of_folds(rows);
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

  [[nodiscard]] Influences of_auc(const List<Index>& rows) const {
    MeanOverClasses classes;
    List<double> signed_weights(rows.size());
    List<math::Keyed> order(rows.size());
    for (Index k = 0; k < scores_.cols(); ++k) {
      const double positive = scores_.cols() == 1 ? 1 : static_cast<double>(k);
      for (Index i = 0; i < rows.size(); ++i) {
        signed_weights[i] = (labels_[rows[i]] == positive ? 1 : -1) * evaluation_.weight(rows[i]);
        order[i] = {.value = scores_(rows[i], k), .position = i};
      }
      math::sort_keyed(order);
      classes.add(auc_influences(order, signed_weights));
    }
    return classes.mean();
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
