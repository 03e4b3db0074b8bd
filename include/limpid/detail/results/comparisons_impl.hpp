#pragma once
#include <limpid/detail/results/comparisons.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/report/comparison_results.hpp>

// The comparisons of periods and of models, as tables and JSON.
namespace limpid::detail::results {

/// Writes a contrast's keys into an object that is open.
LIMPID_DEFERRED
void write_contrast_members(JsonWriter& json, const Contrast& contrast) {
  write_interval(json.member("first", contrast.first).member("second", contrast.second).key("difference"),
                 contrast.difference);
}

LIMPID_DEFERRED
void write_contrast(JsonWriter& json, std::string_view key, const Contrast& contrast) {
  write_contrast_members(json.key(key).open('{'), contrast);
  json.close('}');
}

LIMPID_DEFERRED
void write_metric_contrasts(JsonWriter& json, const List<MetricContrast>& metrics) {
  json.key("quality").list(metrics, [&](const MetricContrast& metric) {
    write_contrast_members(json.open('{').member("name", metric.name).member("is_score", metric.is_score), metric);
    json.close('}');
  });
}

LIMPID_DEFERRED
void write_shift(JsonWriter& json, std::string_view key, const DistributionShift& shift) {
  json.key(key).open('{').member("psi", shift.psi).member("p_value", shift.p_value);
  json.key("bins").list(shift.bins, [&](const BinShares& bin) {
    json.open('{').member("name", bin.name).member("earlier", bin.earlier).member("later", bin.later).close('}');
  });
  json.close('}');
}

LIMPID_DEFERRED
void write_decisions(JsonWriter& json, const DecisionAgreement& decisions) {
  write_interval(json.key("decisions").open('{').key("differing"), decisions.differing);
  json.member("only_first", decisions.only_first).member("only_second", decisions.only_second);
  json.member("first_right", decisions.first_right).member("second_right", decisions.second_right);
  if (decisions.first_cutoff) json.member("first_cutoff", *decisions.first_cutoff);
  if (decisions.second_cutoff) json.member("second_cutoff", *decisions.second_cutoff);
  json.close('}');
}

}  // namespace limpid::detail::results

namespace limpid {

LIMPID_ENTRY
Presentation ResultTraits<PeriodComparison>::present(const PeriodComparison& result) {
  using namespace detail::results;
  Sheet sheet{.header = {"feature", "PSI", "p-value", "missing before", "missing after", "new", "contribution change",
                         "from", "to", "importance change"},
              .csv_header = {"feature", "psi", "p_value", "missing_earlier", "missing_later", "new_share",
                             "contribution_change", "contribution_lower", "contribution_upper", "importance_change"}};
  for (const Index position : by_shift(result)) {
    const FeatureDrift& feature = result.features[position];
    const Interval& change = feature.contribution.difference;
    sheet.rows.push_back({result.players[position].name, feature.values.psi, feature.values.p_value,
                          feature.missing_share.first, feature.missing_share.second, feature.new_share, change.value,
                          change.lower, change.upper, feature.importance.difference.value});
  }
  std::string summary = detail::concat(inputs_sentence(result), ' ', mean_clause(result));
  if (!result.quality.empty()) {
    summary += detail::concat(", and ", result.quality[0].name, ' ', from_to({}, result.quality[0]));
  }
  return {.title = caption(result.about, result.output), .summary = summary + '.', .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<PeriodComparison>::write_json(JsonWriter& json, const PeriodComparison& result) {
  using namespace detail::results;
  json.member("earlier_rows", result.earlier_rows).member("later_rows", result.later_rows);
  json.member("output", result.output);
  write_shift(json, "predictions", result.predictions);
  if (!result.classes.bins.empty()) write_shift(json, "classes", result.classes);
  write_contrast(json, "mean_prediction", result.mean_prediction);
  json.member("prediction_deviation", result.prediction_deviation);
  if (result.cutoff) json.member("cutoff", *result.cutoff);
  if (result.decision_rate) write_contrast(json, "decision_rate", *result.decision_rate);
  if (result.outcome) write_contrast(json, "outcome", *result.outcome);
  write_metric_contrasts(json, result.quality);
  json.member("earlier_explained", result.earlier_explained).member("later_explained", result.later_explained);
  json.member("sampling_error", result.sampling_error);
  json.key("features").counted_list(result.features.size(), [&](Index position) {
    const FeatureDrift& feature = result.features[position];
    write_shift(json.open('{').member("name", result.players[position].name), "values", feature.values);
    write_contrast(json, "missing_share", feature.missing_share);
    json.member("new_categories", feature.new_categories).member("new_share", feature.new_share);
    write_contrast(json, "contribution", feature.contribution);
    write_contrast(json, "importance", feature.importance);
    json.close('}');
  });
}

LIMPID_ENTRY
Presentation ResultTraits<ModelComparison>::present(const ModelComparison& result) {
  using namespace detail::results;
  Sheet sheet{.header = {"feature", "typical gap", "mean gap", "from", "to", "importance", "in the challenger"},
              .csv_header = {"feature", "typical_gap", "mean_gap", "mean_gap_lower", "mean_gap_upper",
                             "first_importance", "second_importance"}};
  for (const Index position : by_gap(result)) {
    const FeatureGap& feature = result.features[position];
    sheet.rows.push_back({result.players[position].name, feature.typical_gap.value, feature.mean_gap.value,
                          feature.mean_gap.lower, feature.mean_gap.upper, feature.importance.first,
                          feature.importance.second});
  }
  const std::string where = result.regions.empty() ? "" : region_sentence(result, result.regions[0]);
  return {.title = caption(result.about, result.output),
          .summary = in_a_row({quality_sentence(result), disagreement_sentence(result), where, result.matching}),
          .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<ModelComparison>::write_json(JsonWriter& json, const ModelComparison& result) {
  using namespace detail::results;
  json.member("matching", result.matching).member("rows", result.rows);
  if (result.output) json.member("output", *result.output);
  write_metric_contrasts(json, result.quality);
  if (result.decisions) write_decisions(json, *result.decisions);
  write_contrast(json, "mean_prediction", result.mean_prediction);
  write_interval(json.key("typical_gap"), result.typical_gap);
  json.member("prediction_deviation", result.prediction_deviation).member("correlation", result.correlation);
  json.member("regions_count_decisions", result.regions_count_decisions);
  json.key("regions").list(result.regions, [&](const DisagreementRegion& region) {
    json.open('{').member("name", region.name).member("features", region.features);
    write_contrast(json.member("rows", region.rows).member("share", region.share), "disagreement", region.disagreement);
    write_contrast(json, "prediction", region.prediction);
    json.member("gaps", region.gaps).close('}');
  });
  json.key("cases").list(result.cases, [&](const DisputedCase& disputed) {
    json.open('{').member("row", disputed.row).member("output", disputed.output).member("first", disputed.first);
    json.member("second", disputed.second).member("gaps", disputed.gaps).close('}');
  });
  json.member("explained_rows", result.explained_rows);
  json.key("features").counted_list(result.features.size(), [&](Index position) {
    const FeatureGap& feature = result.features[position];
    write_contrast(json.open('{').member("name", result.players[position].name), "importance", feature.importance);
    write_interval(json.key("mean_gap"), feature.mean_gap);
    write_interval(json.key("typical_gap"), feature.typical_gap);
    json.close('}');
  });
}

}  // namespace limpid
