#pragma once
#include <limpid/detail/segments/gaps.hpp>
#include <limpid/validation/segments.hpp>

// How segments are compared.
//
//   groups.hpp   Divides the rows into groups, pools the small ones, and picks the reference.
//   figures.hpp  Measures one group's quality, means and rates.
//   gaps.hpp     Shares each gap in mean prediction out among the features.
//
// The *pool* is the group "other". A *gap* is a group's figure minus the reference's.
namespace limpid::detail::segments {

LIMPID_DEFERRED
void check_options(const char* function, const SegmentOptions& options) {
  require_at_least(function, "max_groups", options.max_groups, 2);
  require_at_least(function, "min_rows", options.min_rows, 1);
  require_at_least(function, "bins", options.bins, 2);
  require_at_least(function, "budget", options.budget, 0);
}

LIMPID_DEFERRED
void add_gaps(const List<Estimate>& predictions, SegmentComparison& result) {
  const Interval& reference_rate = result.segments[result.reference].decision_rate;
  for (Index g = 0; g < result.segments.size(); ++g) {
    if (g == result.reference) continue;
    Segment& segment = result.segments[g];
    segment.prediction_gap = evaluation::difference(predictions[g], predictions[result.reference]).interval();
    if (std::isnan(reference_rate.value)) continue;
    segment.decision_gap = evaluation::difference(segment.decision_rate, reference_rate);
    segment.decision_ratio = evaluation::ratio(segment.decision_rate, reference_rate);
  }
}

LIMPID_DEFERRED
void add_notes(const Division& division, const SegmentOptions& options, SegmentComparison& result) {
  if (const RowGroup& last = division.groups.back(); last.pooled > 1) {
    result.omissions.push_back(
        division.groups.size() == 1 && options.max_groups > 1
            ? concat("None of the ", last.pooled, " groups has the ", options.min_rows,
                     " rows that it needs, so all are pooled.")
            : concat("The group \"", last.name, "\" pools the ", last.pooled, " smallest groups."));
  }
  if (const Index rows = division.rows_left_out; rows > 0) {
    result.omissions.push_back(concat(rows, rows == 1 ? " row is" : " rows are", " in no group, since a group needs ",
                                      options.min_rows, " rows."));
  }
  if (division.groups.size() == 1) result.omissions.emplace_back("There is only one group, and so nothing to compare.");
}

LIMPID_ENTRY
SegmentComparison compare(const Evaluation<>& evaluation, const Grouping& by, const SegmentOptions& options) {
  constexpr double share_of_measuring = 0.4;
  check_options(evaluation.function, options);
  const Division division = divide(evaluation, by, options);
  const Index groups = division.groups.size();
  SegmentComparison result{.by = division.by.name,
                           .features = division.by.features,
                           .segments = List<Segment>(groups),
                           .reference = division.reference,
                           .output = evaluation.output,
                           .cutoff = evaluation.cutoff};
  add_notes(division, options, result);
  if (evaluation.has_labels() && keeps_queries_whole(evaluation, division)) {
    result.metric = evaluation.chief_metric().name;
  } else if (evaluation.has_labels()) {
    result.omissions.emplace_back("NDCG is left out, since it scores whole queries and the groups divide them.");
  }

  const Measurer<> measurer(evaluation, /*may_score=*/!result.metric.empty());
  List<Estimate> predictions(groups);
  parallel_for(groups + 1, stage(options.execution, 0, share_of_measuring), [&](Index task, Index /*worker*/) {
    if (task == 0) {
      result.overall = measurer.measure(first_indices(evaluation.rows()));
      return;
    }
    const RowGroup& group = division.groups[task - 1];
    Segment& segment = result.segments[task - 1] = measurer.measure(group.rows);
    segment.name = group.name;
    segment.pooled = group.pooled;
    predictions[task - 1] = measurer.prediction(group.rows);
  });
  result.overall.name = "all rows";
  result.overall.share = {.value = 1, .lower = 1, .upper = 1};
  add_gaps(predictions, result);

  std::optional<About> shap;
  if (options.budget > 0 && groups > 1) {
    shap = explain_gaps(evaluation, division, predictions, options, stage(options.execution, share_of_measuring, 1),
                        result);
  }
  if (!shap && options.execution.progress) options.execution.progress(1);

  List<Setting> settings{{"by", result.by}, {"reference", result.segments[result.reference].name}};
  if (result.cutoff) settings.emplace_back("cutoff", *result.cutoff);
  if (shap) settings.emplace_back("gaps explained by", shap->method);
  result.about = evaluation.about("Segments", std::move(settings), shap ? std::optional(options.seed) : std::nullopt,
                                  shap ? shap->model_rows : 0);
  return result;
}

LIMPID_ENTRY
SegmentComparison compare(const ModelRef& model, const DataView& data, const Labels& labels, const Grouping& by,
                          const SegmentOptions& options) {
  constexpr double share_of_predicting = 0.3;
  const char* const function = "compare_segments";
  check_options(function, options);
  require_values_fit(function, by, data.rows());
  refuse_option(function, labels.size() == 0 && !options.queries.empty(), "queries", "without labels; leave it out");
  const Evaluation<> evaluation(function, model, data, labels,
                                {.output = options.output,
                                 .cutoff = options.cutoff,
                                 .weights = options.weights,
                                 .queries = options.queries,
                                 .schema = options.schema,
                                 .execution = stage(options.execution, 0, share_of_predicting)});
  SegmentOptions rest = options;
  rest.execution = stage(options.execution, share_of_predicting, 1);
  return compare(evaluation, by, rest);
}

}  // namespace limpid::detail::segments

namespace limpid {

LIMPID_ENTRY
const Segment& SegmentComparison::operator[](std::string_view name) const& {
  return segments[detail::segments::position_of("SegmentComparison", segments, name)];
}

}  // namespace limpid
