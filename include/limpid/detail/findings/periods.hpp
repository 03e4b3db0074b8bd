#pragma once
#include <limpid/detail/results/comparisons.hpp>
#include <limpid/global/metrics.hpp>
#include <limpid/report/finding.hpp>

// What deserves a look in a later period. There is at most one finding each on the inputs, the predictions or their
// drivers, the quality, and the outcomes.
namespace limpid::detail::findings {

inline constexpr const char* drift_of_inputs_id = "drift-of-inputs";
inline constexpr const char* drift_of_predictions_id = "drift-of-predictions";
inline constexpr const char* drift_of_contributions_id = "drift-of-contributions";

/// A change in a mean matters from this share of the predictions' SD on, which is Cohen's "small effect".
inline constexpr double notable_move = 0.2;

/// Returns a finding of drift about these players.
LIMPID_DEFERRED
[[nodiscard]] Finding drift_finding(const PeriodComparison& result, std::string text, const char* evidence,
                                    const List<Index>& positions = {}) {
  Finding finding{.kind = FindingKind::drift, .text = std::move(text), .evidence = evidence};
  for (const Index position : positions) finding.features.push_back(result.players[position].features[0]);
  return finding;
}

/// Returns the players whose figure has clearly changed, by this share of the predictions' SD, the largest first.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Index> movers(const PeriodComparison& result, Contrast FeatureDrift::* figure,
                                             double least_move) {
  const auto change = [&](const FeatureDrift& feature) { return (feature.*figure).difference.value; };
  List<Index> order = largest_by_size(results::figures_of(result.features, change), result.features.size());
  std::erase_if(order, [&](Index position) {
    const Interval& difference = (result.features[position].*figure).difference;
    return !results::is_clear(difference, 2 * result.features.size() * result.about.outputs) ||
           std::abs(difference.value) < least_move * result.prediction_deviation;
  });
  return order;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string named_movers(const PeriodComparison& result, Contrast FeatureDrift::* figure,
                                                   const List<Index>& positions) {
  const results::FigureStyle style = results::for_differences(results::prediction_style(result.about));
  return results::named_few(result.players, positions, [&](Index position) {
    return style((result.features[position].*figure).difference.value);
  });
}

/// Reports a shift of the predictions, or else contributions that have changed without one.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::optional<Finding> drift_of_predictions(const PeriodComparison& result) {
  constexpr double move_worth_naming = 0.03;
  const Index tried = 2 * result.about.outputs;  // The followed output may be the one that has moved most.
  const auto has_shifted = [&](const DistributionShift& shift) {
    return shift.psi >= results::moderate_psi && results::is_clear(shift, tried);
  };
  const Interval& change = result.mean_prediction.difference;
  if (results::is_clear(change, tried) && std::abs(change.value) >= notable_move * result.prediction_deviation) {
    const List<Index> causes = movers(result, &FeatureDrift::contribution, move_worth_naming);
    const std::string why =
        causes.empty() ? "" : ", driven by " + named_movers(result, &FeatureDrift::contribution, causes);
    return drift_finding(result, concat(results::mean_clause(result), " in the later period", why, '.'),
                         causes.empty() ? drift_of_predictions_id : drift_of_contributions_id, causes);
  }
  if (has_shifted(result.predictions) || has_shifted(result.classes)) {
    const bool is_of_classes = has_shifted(result.classes);
    return drift_finding(result,
                         concat(is_of_classes ? "The mix of predicted classes" : "The spread of the predictions",
                                " has shifted in the later period (PSI ",
                                results::psi_text((is_of_classes ? result.classes : result.predictions).psi), ")."),
                         drift_of_predictions_id);
  }
  for (const auto figure : {&FeatureDrift::contribution, &FeatureDrift::importance}) {
    const List<Index> moved = movers(result, figure, notable_move);
    if (moved.empty()) continue;
    return drift_finding(result,
                         concat("The predictions look alike in the later period, but the ",
                                figure == &FeatureDrift::importance ? "importance" : "mean contribution",
                                " has changed for ", named_movers(result, figure, moved), '.'),
                         drift_of_contributions_id, moved);
  }
  return std::nullopt;
}

/// Returns whether the outcomes have moved, and the predictions have not moved with them.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] bool have_outcomes_moved_apart(const PeriodComparison& result) {
  const OutputUnit unit = result.about.meaning.unit;
  const bool is_amount = unit == OutputUnit::unknown && !result.quality.empty() && !result.quality[0].is_score;
  if (!result.outcome || !(unit == OutputUnit::probability || unit == OutputUnit::target || is_amount)) return false;
  // The two means rise and fall together, so taking them for independent errs on the safe side.
  const Interval apart = evaluation::difference(result.outcome->difference, result.mean_prediction.difference);
  return results::is_clear(apart, result.about.outputs) &&
         std::abs(apart.value) >= notable_move * result.prediction_deviation;
}

/// Returns "AUC went from 0.8 to 0.7". The MSE is told by its root, which is in the unit of the amounts.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string change_of(const MetricContrast& metric) {
  if (metric.name != metrics::mse.name) {
    return concat(results::metric_title(metric.name), " went ", results::from_to({}, metric));
  }
  return "the typical error (RMSE) went " + results::from_to({}, {std::sqrt(metric.first), std::sqrt(metric.second)});
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Finding> of_periods(const PeriodComparison& result) {
  constexpr double notable_fall_of_score = 0.02;
  constexpr double notable_rise_of_loss = 0.1;
  List<Finding> found;
  if (!result.quality.empty()) {
    const MetricContrast& chief = result.quality[0];
    const double notable = chief.is_score ? notable_fall_of_score : notable_rise_of_loss;
    if (results::is_clear(chief.difference) && -results::improvement(chief) >= notable) {
      found.push_back(drift_finding(result, concat("The model does worse in the later period: ", change_of(chief), '.'),
                                    drift_of_predictions_id));
    }
  }
  if (have_outcomes_moved_apart(result)) {
    const results::FigureStyle style = results::prediction_style(result.about);
    found.push_back(
        drift_finding(result,
                      concat("In the later period the mean outcome went ", results::from_to(style, *result.outcome),
                             ", but the mean prediction ", results::from_to(style, result.mean_prediction), '.'),
                      drift_of_predictions_id));
  }
  if (const List<Index> shifted = results::drifted(result); !shifted.empty()) {
    found.push_back(drift_finding(result, results::inputs_sentence(result), drift_of_inputs_id, shifted));
  }
  if (std::optional<Finding> finding = drift_of_predictions(result)) found.push_back(std::move(*finding));
  return found;
}

}  // namespace limpid::detail::findings
