#pragma once
#include <limpid/detail/results/segments.hpp>
#include <limpid/report/segment_results.hpp>

// A comparison of segments, as a table and as JSON.
namespace limpid::detail::results {

LIMPID_DEFERRED
LIMPID_COLD void add_figure_rows(Sheet& sheet, const SegmentComparison& result, const Segment& segment) {
  const auto add = [&](const std::string& figure, const Interval& interval) {
    if (std::isnan(interval.value)) return;
    sheet.rows.push_back({segment.name, figure, "", interval.value, interval.lower, interval.upper});
  };
  add("rows", {.value = static_cast<double>(segment.rows)});
  for (const auto& [figure, name] : segment_figures) {
    add(figure == &Segment::metric ? result.metric : name, segment.*figure);
  }
  for (const auto& [name, value] : segment.metrics) {
    if (name != result.metric) add(name, {.value = value});
  }
}

LIMPID_DEFERRED
LIMPID_COLD void write_segment(JsonWriter& json, const Segment& segment) {
  json.open('{').member("name", segment.name).member("rows", segment.rows).member("pooled", segment.pooled);
  for (const auto& [figure, name] : segment_figures) {
    if (!std::isnan((segment.*figure).value)) write_interval(json.key(name), segment.*figure);
  }
  if (!segment.metrics.empty()) {
    json.key("metrics").open('{');
    for (const auto& [name, value] : segment.metrics) json.member(name, value);
    json.close('}');
  }
  if (!std::isnan(segment.expected_metric)) json.member("expected_metric", segment.expected_metric);
  if (!segment.contributions.empty()) {
    json.key("contributions").list(segment.contributions, [&](const Interval& part) { write_interval(json, part); });
    json.member("unexplained", segment.unexplained);
  }
  json.member("explained_rows", segment.explained_rows).close('}');
}

}  // namespace limpid::detail::results

namespace limpid {

LIMPID_ENTRY
Presentation ResultTraits<SegmentComparison>::present(const SegmentComparison& result) {
  using namespace detail::results;
  Sheet sheet{.header = {"group", "figure", "feature", "value", "lower", "upper"}};
  for (const Segment& segment : result.segments) add_figure_rows(sheet, result, segment);
  add_figure_rows(sheet, result, result.overall);
  for (const Segment& segment : result.segments) {
    for (const Index player : largest_contributions(segment, segment.contributions.size())) {
      const Interval& part = segment.contributions[player];
      sheet.rows.push_back(
          {segment.name, "contribution", result.players[player].name, part.value, part.lower, part.upper});
    }
  }
  std::string summary = in_a_row({gap_sentence(result), in_a_row(result.omissions)});
  return {.title = caption(result.about, result.output), .summary = std::move(summary), .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<SegmentComparison>::write_json(JsonWriter& json, const SegmentComparison& result) {
  using detail::results::write_segment;
  json.member("by", result.by);
  if (!result.segments.empty()) json.member("reference", result.segments[result.reference].name);
  json.member("metric", result.metric).member("output", result.output);
  if (result.cutoff) json.member("cutoff", *result.cutoff);
  json.member("omissions", result.omissions).member("features", result.players.names());
  write_segment(json.key("overall"), result.overall);
  json.key("segments").list(result.segments, [&](const Segment& segment) { write_segment(json, segment); });
}

}  // namespace limpid
