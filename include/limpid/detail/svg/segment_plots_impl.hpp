#pragma once
#include <limpid/detail/results/segments.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/detail/svg/row_chart.hpp>
#include <limpid/report/plot/segments.hpp>

namespace limpid::detail::svg {

/// Returns the name of the axis of a figure, with what it counts and its unit.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string segment_axis(const SegmentComparison& result, results::SegmentFigure figure) {
  const results::FigureStyle style = results::style_of(result, figure);
  const char* const unit = !style.is_percent ? "" : style.is_difference ? ", in percentage points" : ", in %";
  if (figure == &Segment::decision_rate) return concat("rows ", results::decision_phrase(result), unit);
  if (figure == &Segment::prediction) return concat("mean ", quantity(result.about, result.output), unit);
  if (figure == &Segment::prediction_gap) return concat("gap in mean ", quantity(result.about, result.output), unit);
  return (figure == &Segment::metric ? style.title : text::lower_case(style.title)) + unit;
}

/// Draws one figure of all groups, `shift` pixels below the middle of their rows. An interval without an upper end
/// reaches to the chart's.
LIMPID_DEFERRED
LIMPID_COLD void draw_segment_dots(Canvas<>& canvas, const RowChart<>& chart, const Extent& extent,
                                   const SegmentComparison& result, results::SegmentFigure figure, double shift,
                                   const char* colour) {
  const results::FigureStyle style = results::style_of(result, figure);
  const auto x = [&](double value) { return chart.x(std::clamp(style.scaled(value), extent.low, extent.high)); };
  for (Index g = 0; g < result.segments.size(); ++g) {
    const Interval& interval = result.segments[g].*figure;
    const double y = chart.y(g) + shift;
    if (std::isnan(interval.value)) continue;
    if (interval.lower < interval.upper) {
      canvas.line(x(interval.lower), y, x(interval.upper), y, {.colour = colour, .thickness = 2});
    }
    canvas.dots(dot_at(x(interval.value), y), {.colour = colour, .thickness = 8});
    canvas.hover(concat(result.segments[g].name, ": ", style.whole(interval)));
  }
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string segments_plot(const SegmentComparison& result, results::SegmentFigure figure,
                                                    const PlotOptions& options) {
  constexpr double row_height = 28;
  constexpr double gap_above_legend = 5;
  constexpr double pair_shift = 4.5;
  constexpr double room_for_dots = 0.04;
  const char* const function = "plot::segments";
  check_options(function, options, {.only_output = result.output});
  if (figure == nullptr || !results::has_figure(result, figure)) {
    fail(function, "no group has this figure, which may need labels or a cutoff; choose another, such as ",
         "&Segment::prediction");
  }
  const results::FigureStyle style = results::style_of(result, figure);
  const OutputUnit unit = result.about.meaning.unit;
  const bool shows_outcome = figure == &Segment::prediction && results::has_figure(result, &Segment::bias) &&
                             unit != OutputUnit::log_odds && unit != OutputUnit::log_target &&
                             result.about.scale == Scale::prediction;
  const bool is_ratio = figure == &Segment::decision_ratio;
  const bool is_level = !is_ratio && !style.is_difference && figure != &Segment::share;
  const double line = is_level ? style.scaled((result.overall.*figure).value) : is_ratio ? 1 : 0;

  List<std::string> names;
  Extent extent = Extent().add(line);
  for (const Segment& segment : result.segments) {
    names.push_back(segment.name);
    for (const Interval& shown : {segment.*figure, shows_outcome ? segment.outcome : Interval()}) {
      extent.add(style.scaled(shown.value)).add(style.scaled(shown.lower)).add(style.scaled(shown.upper));
    }
  }
  extent = extent.padded(room_for_dots);

  const char* const reading =
      is_level ? "Lines are 95% intervals, and the upright one marks all rows together." : "Lines are 95% intervals.";
  Canvas<> canvas =
      open_canvas(options, concat(shows_outcome ? "Predicted and actual" : style.title, " by ", result.by),
                  {method_note(result.about, result.output), reading});
  const RowChart<> chart(canvas, names, extent, segment_axis(result, figure), {.row_height = row_height});
  chart.draw_reference(canvas, line);
  draw_segment_dots(canvas, chart, extent, result, figure, shows_outcome ? -pair_shift : 0, blue);
  if (shows_outcome) {
    draw_segment_dots(canvas, chart, extent, result, &Segment::outcome, pair_shift, orange);
    canvas.top += gap_above_legend;
    canvas.legend({{blue, "predicted"}, {orange, "actual"}});  // It stands below, so that plots in a row stay level.
  }
  return canvas.finish();
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string segment_gap_plot(const SegmentComparison& result, std::string_view group,
                                                       const PlotOptions& options) {
  constexpr double visible_share = 1e-3;  // A smaller part of the longest bar is under a pixel long.
  const char* const function = "plot::segment_gap";
  check_options(function, options, {.top = true, .schema = true, .only_output = result.output});
  const Segment& segment = result[group];
  const Segment& reference = result.segments[result.reference];
  if (&segment == &reference) fail(function, "'", group, "' is the reference, which has no gap; choose another group");
  if (segment.contributions.empty()) fail(function, "the gaps were not explained; compare with a larger `budget`");
  const Players players = shown_players(function, result.players, options.schema);
  const results::FigureStyle style = results::style_of(result, &Segment::prediction_gap);

  List<Bar> bars;
  const auto add_bar = [&](std::string name, const Interval& part, const char* colour) {
    const double reach = style.scaled(part.upper - part.value);
    bars.push_back({.name = std::move(name),
                    .to = style.scaled(part.value),
                    .label = style.bare(part.value),
                    .colour = colour,
                    .error = std::isfinite(reach) ? reach : 0});
  };
  const List<Index> order = results::largest_contributions(segment, players.size());
  const Index shown = shown_count(options, order.size());
  double others = 0;
  for (Index rank = 0; rank < order.size(); ++rank) {
    const Interval& part = segment.contributions[order[rank]];
    if (rank < shown) add_bar(players[order[rank]].name, part, colour_of_sign(part.value));
    if (rank >= shown) others += part.value;
  }
  if (const Index more = order.size() - shown; more > 0) {
    add_bar(concat(more, more == 1 ? " other feature" : " other features"), {.value = others}, colour_of_sign(others));
  }
  if (std::abs(style.scaled(segment.unexplained)) > visible_share * std::abs(bars[0].to)) {
    add_bar("sampling error", {.value = segment.unexplained}, mid_grey);
  }
  add_bar("the whole gap", segment.prediction_gap, mid_grey);

  const std::string reading = concat("Bars are differences of mean SHAP values, from ", segment.explained_rows, " and ",
                                     reference.explained_rows, " rows. Lines are 95% intervals.");
  Canvas<> canvas = open_canvas(options,
                                concat(result.by, ": ", results::in_quotes(segment.name), " minus ",
                                       results::in_quotes(reference.name), ", by feature"),
                                {method_note(result.about, result.output), reading});
  draw_bars(canvas, bars, segment_axis(result, &Segment::prediction_gap), 0);
  return canvas.finish();
}

}  // namespace limpid::detail::svg

namespace limpid::plot {

LIMPID_ENTRY
std::string segments(const SegmentComparison& result, Interval Segment::* figure, const PlotOptions& options) {
  return detail::svg::segments_plot(result, figure, options);
}

LIMPID_ENTRY
std::string segment_gap(const SegmentComparison& result, std::string_view group, const PlotOptions& options) {
  return detail::svg::segment_gap_plot(result, group, options);
}

}  // namespace limpid::plot
