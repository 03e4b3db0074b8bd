#pragma once
#include <limpid/detail/evaluation/intervals.hpp>
#include <limpid/detail/results/figures.hpp>
#include <limpid/validation/challenger.hpp>
#include <limpid/validation/periods.hpp>

// How the comparisons of periods and of models are put into words, for their text, plots, findings and page.
namespace limpid::detail::results {

/// By custom, a population stability index from here on is a moderate shift, and from the next a large one.
inline constexpr double moderate_psi = 0.1;
inline constexpr double large_psi = 0.25;

/// Each kind of statement about drift takes this risk of being due to chance, however many things it tries.
inline constexpr double risk_of_chance = 0.005;

[[nodiscard]] inline FigureStyle share_style() { return {.is_percent = true}; }

/// Returns the style of predictions, in which probabilities are percentages.
[[nodiscard]] inline FigureStyle prediction_style(const About& about) {
  return {.is_percent = about.meaning.unit == OutputUnit::probability};
}

/// Returns the style of the differences between figures of this one.
[[nodiscard]] inline FigureStyle for_differences(FigureStyle style) {
  style.is_difference = true;
  return style;
}

/// Returns the size of a difference with its unit, but without a sign.
[[nodiscard]] inline std::string size_text(const FigureStyle& style, double size) {
  return style.bare(size) + for_differences(style).unit();
}

/// Returns " (percentage points)" for an axis or a table's head, or "" if the style has no percentages.
[[nodiscard]] inline const char* in_points(const FigureStyle& style) {
  return style.is_percent ? " (percentage points)" : "";
}

/// Returns whether a difference stands out from chance, as one of this many that were tried.
[[nodiscard]] inline bool is_clear(const Interval& difference, Index tried = 1) {
  return evaluation::widened(difference, evaluation::widened_z(tried, risk_of_chance)).excludes(0);
}

[[nodiscard]] inline bool is_clear(const DistributionShift& shift, Index tried = 1) {
  return shift.p_value * static_cast<double>(tried) < risk_of_chance;
}

/// Returns by how much the second is better: a score's rise, or a loss's fall as a share of the first.
[[nodiscard]] inline double improvement(const MetricContrast& metric) {
  return metric.is_score ? metric.difference.value : -metric.difference.value / metric.first;
}

/// Returns "from 12% to 15%".
LIMPID_DEFERRED
[[nodiscard]] std::string from_to(const FigureStyle& style, const Contrast& contrast) {
  return concat("from ", style(contrast.first), " to ", style(contrast.second));
}

/// Returns an index with three decimals, since further digits of a small one are noise.
[[nodiscard]] inline std::string psi_text(double psi) { return FigureStyle()(std::round(psi * 1000) / 1000); }

/// Returns one number for each of the items.
template <class Item, class Figure>
[[nodiscard]] List<double> figures_of(const List<Item>& items, const Figure& figure) {
  List<double> figures;
  for (const Item& item : items) figures.push_back(figure(item));
  return figures;
}

/// Returns the positions of all players, the most shifted first.
LIMPID_DEFERRED
[[nodiscard]] List<Index> by_shift(const PeriodComparison& result) {
  const auto psi = [](const FeatureDrift& feature) { return feature.values.psi; };
  return largest(figures_of(result.features, psi), result.features.size());
}

/// Returns whether a feature has shifted beyond chance, and by enough to matter.
LIMPID_DEFERRED
[[nodiscard]] bool has_drifted(const PeriodComparison& result, Index position) {
  constexpr double notable_new_share = 0.02;  // The model was never tried on these rows, however small the index is.
  const FeatureDrift& feature = result.features[position];
  return is_clear(feature.values, result.features.size()) &&
         (feature.values.psi >= moderate_psi || feature.new_share >= notable_new_share);
}

/// Returns the positions of those that have, the most shifted first.
LIMPID_DEFERRED
[[nodiscard]] List<Index> drifted(const PeriodComparison& result) {
  List<Index> order = by_shift(result);
  std::erase_if(order, [&](Index position) { return !has_drifted(result, position); });
  return order;
}

/// Returns the first few players' names, each with a note: "age (0.3), income (0.2) and 4 more".
template <class Note>
[[nodiscard]] std::string named_few(const Players& players, const List<Index>& positions, const Note& note) {
  constexpr Index most_named = 3;
  List<std::string> names;
  for (const Index position : positions) names.push_back(with_note(players[position].name, note(position)));
  return some_of(std::move(names), most_named);
}

/// Returns a sentence on the features that have drifted, or that none has.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string inputs_sentence(const PeriodComparison& result) {
  const List<Index> positions = drifted(result);
  if (positions.empty()) return "No feature has clearly shifted in the later period.";
  const auto note = [&](Index position) {
    const FeatureDrift& feature = result.features[position];
    const std::string index = "PSI " + psi_text(feature.values.psi);
    return feature.new_share > 0 ? concat(index, "; ", share_style()(feature.new_share), " in new categories") : index;
  };
  return concat(positions.size(), " of ", result.features.size(),
                result.features.size() == 1 ? " feature" : " features", positions.size() == 1 ? " has" : " have",
                " shifted in the later period: ", named_few(result.players, positions, note), '.');
}

/// Returns what an output is, with its number where no class tells it from the others.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string told_quantity(const About& about, Index output) {
  const bool needs_number = about.outputs > 1 && class_label(about, output).empty();
  return with_note(quantity(about, output), needs_number ? concat("output ", output) : "");
}

/// Returns "The mean probability of bad went from 12% to 15%", without a full stop.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string mean_clause(const PeriodComparison& result) {
  return concat("The mean ", told_quantity(result.about, result.output), " went ",
                from_to(prediction_style(result.about), result.mean_prediction));
}

/// Returns the quantity on which two models are compared.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string compared_quantity(const ModelComparison& result) {
  if (result.output) return told_quantity(result.about, *result.output);
  return concat(unit_name(result.about), " of the model's class");
}

/// Returns the positions of all players, the one that the models use most differently first.
LIMPID_DEFERRED
[[nodiscard]] List<Index> by_gap(const ModelComparison& result) {
  const auto gap = [](const FeatureGap& feature) { return feature.typical_gap.value; };
  return largest(figures_of(result.features, gap), result.features.size());
}

/// Returns a sentence on which model is better, or "" if no interval tells.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string quality_sentence(const ModelComparison& result) {
  if (result.quality.empty() || std::isnan(result.quality[0].difference.lower)) return "";
  const MetricContrast& chief = result.quality[0];
  const char* verdict = improvement(chief) > 0 ? "The challenger does better" : "The challenger does worse";
  if (!chief.difference.excludes(0)) verdict = "Neither model is clearly better";
  return concat(verdict, ": ", metric_title(chief.name), ' ', FigureStyle()(chief.second),
                " for the challenger against ", FigureStyle()(chief.first), " for the model.");
}

/// Returns a sentence on how much the two disagree.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string disagreement_sentence(const ModelComparison& result) {
  if (result.typical_gap.value == 0 && !(result.decisions && result.decisions->differing.value > 0)) {
    return "The two models give the same predictions.";
  }
  const std::string gap = size_text(prediction_style(result.about), result.typical_gap.value);
  if (!result.decisions) return concat("The two models' predictions differ by ", gap, " on average.");
  return concat("The two decide differently for ", share_style()(result.decisions->differing.value),
                " of the rows, and their predictions differ by ", gap, " on average.");
}

/// Returns a region's disagreement, or that elsewhere, with its unit.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string disagreement_text(const ModelComparison& result, double value) {
  return result.regions_count_decisions ? share_style()(value) : size_text(prediction_style(result.about), value);
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string region_sentence(const ModelComparison& result, const DisagreementRegion& region) {
  return concat(result.regions_count_decisions ? "Decisions differ" : "Predictions differ", " most for ",
                in_quotes(region.name), ": ", disagreement_text(result, region.disagreement.second), " there against ",
                disagreement_text(result, region.disagreement.first), " elsewhere.");
}

/// Returns the players with the largest gaps, each with its gap. It leaves out those that are minor beside the first.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string leading_gaps(const ModelComparison& result, const List<double>& gaps) {
  constexpr double minor_share = 0.1;
  List<Index> leading = largest_by_size(gaps, 3);
  const double least = leading.empty() ? 0 : minor_share * std::abs(gaps[leading[0]]);
  std::erase_if(leading, [&](Index position) { return std::abs(gaps[position]) <= least; });
  const FigureStyle style = for_differences(prediction_style(result.about));
  return named_few(result.players, leading, [&](Index position) { return style.bare(gaps[position]); });
}

}  // namespace limpid::detail::results
