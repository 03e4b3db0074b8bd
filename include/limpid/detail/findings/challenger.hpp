#pragma once
#include <limpid/detail/results/comparisons.hpp>
#include <limpid/report/finding.hpp>

// What deserves a look beside a challenger: that it does better, and that it disagrees much, overall or in a region.
namespace limpid::detail::findings {

inline constexpr const char* challenger_quality_id = "challenger-quality";
inline constexpr const char* challenger_regions_id = "challenger-regions";

/// Two sound models of one table commonly decide differently for up to this share of the rows.
inline constexpr double usual_differing_share = 0.1;

/// Their predictions commonly differ by up to this share of their SD, on average.
inline constexpr double usual_gap = 1.0 / 3;

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] bool is_challenger_better(const ModelComparison& result) {
  constexpr double notable_rise_of_score = 0.01;
  constexpr double notable_fall_of_loss = 0.05;
  if (result.quality.empty()) return false;
  const MetricContrast& chief = result.quality[0];
  constexpr double risk = 0.01;  // Only one metric is tried.
  return evaluation::widened(chief.difference, evaluation::widened_z(1, risk)).excludes(0) &&
         results::improvement(chief) >= (chief.is_score ? notable_rise_of_score : notable_fall_of_loss);
}

/// Returns whether the disagreement of all rows is clearly above the usual one.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] bool disagree_widely(const ModelComparison& result) {
  if (result.decisions && result.decisions->differing.lower > usual_differing_share) return true;
  // Of many classes the compared prediction is the largest, whose SD says nothing about what a large gap is.
  return result.output && result.typical_gap.lower > usual_gap * result.prediction_deviation;
}

/// Returns whether a region holds enough rows to matter, and its disagreement is far above both the rest and the usual.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] bool stands_out(const ModelComparison& result, const DisagreementRegion& region) {
  constexpr double least_share = 0.01;
  constexpr double times_usual = 2;
  if (!result.output && !result.regions_count_decisions) return false;
  const double usual = result.regions_count_decisions ? usual_differing_share : usual_gap * result.prediction_deviation;
  return region.share >= least_share && region.disagreement.difference.lower >= times_usual * usual;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Finding> of_challenger(const ModelComparison& result) {
  List<Finding> found;
  if (is_challenger_better(result)) {
    found.push_back({FindingKind::challenger, results::quality_sentence(result), {}, challenger_quality_id});
  }
  const auto is_notable = [&](const DisagreementRegion& region) { return stands_out(result, region); };
  const auto region = std::find_if(result.regions.begin(), result.regions.end(), is_notable);
  const bool has_region = region != result.regions.end();
  if (!has_region && !disagree_widely(result)) return found;

  const std::string overall =
      result.decisions && (result.regions_count_decisions || result.decisions->differing.lower > usual_differing_share)
          ? concat("The challenger decides otherwise for ", results::share_style()(result.decisions->differing.value),
                   " of the rows.")
          : concat("The challenger's predictions differ from the model's by ",
                   results::size_text(results::prediction_style(result.about), result.typical_gap.value),
                   " on average.");
  found.push_back({.kind = FindingKind::challenger,
                   .text = results::in_a_row({overall, has_region ? results::region_sentence(result, *region) : ""}),
                   .features = has_region ? region->features : List<Index>(),
                   .evidence = has_region ? challenger_regions_id : challenger_quality_id});
  return found;
}

}  // namespace limpid::detail::findings
