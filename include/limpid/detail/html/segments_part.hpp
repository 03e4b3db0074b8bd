#pragma once
#include <limpid/detail/findings/segments.hpp>
#include <limpid/detail/html/table.hpp>
#include <limpid/report/plot/segments.hpp>

// The part of the report that compares segments. page.hpp says how the page is made.
namespace limpid::detail::html {

/// Returns the figure over its interval, or a dash if the group does not give it.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Entry segment_entry(const results::FigureStyle& style, const Interval& figure) {
  if (std::isnan(figure.value)) return Entry("–", missing);
  return Entry(concat(svg::escaped(style(figure.value)), "<br>", element("span", style.ends(figure), "note")),
               figure.value);
}

/// Adds a column for each of the figures that any group has. The table has a row for each of `shown`.
LIMPID_DEFERRED
LIMPID_COLD void add_segment_columns(Table& content, const SegmentComparison& result, const List<const Segment*>& shown,
                                     std::initializer_list<results::SegmentFigure> figures) {
  for (const results::SegmentFigure figure : figures) {
    if (!results::has_figure(result, figure)) continue;
    const results::FigureStyle style = results::style_of(result, figure);
    content.header.push_back(style.title);
    for (Index i = 0; i < shown.size(); ++i) content.rows[i].push_back(segment_entry(style, shown[i]->*figure));
  }
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string segment_levels_table(const SegmentComparison& result) {
  List<const Segment*> shown;
  for (const Segment& segment : result.segments) shown.push_back(&segment);
  if (shown.size() > 1) shown.push_back(&result.overall);
  Table content{.header = {result.by, "Rows", "Share"}};
  const results::FigureStyle share = results::style_of(result, &Segment::share);
  for (const Segment* const segment : shown) {
    const char* const tag = segment == &result.overall ? "i" : "span";
    content.rows.push_back({Entry(element(tag, segment->name), std::nullopt), Cell(segment->rows),
                            Cell(segment->share.value, share(segment->share.value))});
  }
  add_segment_columns(content, result, shown,
                      {&Segment::prediction, &Segment::outcome, &Segment::decision_rate, &Segment::true_positive_rate,
                       &Segment::false_positive_rate, &Segment::metric});
  for (const auto& metric : result.overall.metrics) {
    if (metric.first == result.metric) continue;
    content.header.push_back(results::metric_title(metric.first));
    for (Index i = 0; i < shown.size(); ++i) {
      Interval figure;
      for (const auto& [name, value] : shown[i]->metrics) figure.value = name == metric.first ? value : figure.value;
      content.rows[i].push_back(segment_entry({}, figure));
    }
  }
  return table(content);
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string segment_gaps_table(const SegmentComparison& result) {
  List<const Segment*> shown;
  Table content{.header = {result.by}};
  for (Index g = 0; g < result.segments.size(); ++g) {
    if (g == result.reference) continue;
    shown.push_back(&result.segments[g]);
    content.rows.push_back({Cell(result.segments[g].name)});
  }
  add_segment_columns(content, result, shown,
                      {&Segment::decision_gap, &Segment::decision_ratio, &Segment::prediction_gap});
  if (!result.players.empty()) {
    content.header.emplace_back("Largest clear parts of the gap in mean prediction");
    for (Index i = 0; i < shown.size(); ++i) {
      const std::string parts = results::chief_contributions(result, *shown[i]);
      // On a phone the column would otherwise be one word wide, and its rows very high.
      content.rows[i].emplace_back(element("span", parts.empty() ? "none" : parts, "unbroken"), std::nullopt);
    }
  }
  return table(content);
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string segment_dot_plots(const SegmentComparison& result) {
  List<results::SegmentFigure> figures{&Segment::prediction, &Segment::decision_rate, &Segment::metric};
  std::erase_if(figures, [&](results::SegmentFigure figure) { return !results::has_figure(result, figure); });
  const Across across = figures.size() > 2 ? Across::three : Across::two;
  List<std::string> plots;
  for (const results::SegmentFigure figure : figures) plots.push_back(plot::segments(result, figure, sized(across)));
  return side_by_side(across, plots);
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string segment_gap_plots(const SegmentComparison& result) {
  constexpr Index most_plots = 2;
  constexpr Index features_shown = 7;
  PlotOptions options = sized(Across::two);
  if (result.players.size() > features_shown + 1) options.top = features_shown;
  List<std::string> plots;
  for (const Index g : results::clear_gaps(result)) {
    if (plots.size() == most_plots || result.segments[g].contributions.empty()) break;
    plots.push_back(plot::segment_gap(result, result.segments[g].name, options));
  }
  return side_by_side(Across::two, plots);
}

/// Returns the sentence for a figure about which there is no finding, or "" unless two groups have it.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string unremarkable_range(const SegmentComparison& result, results::SegmentFigure figure,
                                                         std::string_view name) {
  List<double> values;
  for (const Segment& segment : result.segments) values.push_back((segment.*figure).value);
  values = math::sorted(math::finite_values(values));
  if (values.size() < 2) return "";
  const results::FigureStyle style = results::style_of(result, figure);
  const std::string lowest = style(values.front());
  const std::string highest = style(values.back());
  if (lowest == highest) return concat("The ", name, " is ", lowest, " throughout.");
  return concat("The ", name, " runs from ", lowest, " to ", highest,
                ", with no gap that is both large and beyond chance.");
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string segment_section(const SegmentComparison& result,
                                                      const findings::SegmentJudge<>& judge) {
  if (result.segments.size() < 2) return lead(results::in_a_row(result.omissions)) + segment_levels_table(result);
  std::string quality = results::in_a_row({judge.weak_metric(), judge.biased_mean()});
  if (quality.empty()) quality = judge.larger_amounts();
  if (quality.empty()) quality = unremarkable_range(result, &Segment::metric, results::metric_phrase(result.metric));
  std::string decisions = judge.decision_gap();
  const bool decisions_lead = !decisions.empty();
  if (decisions.empty()) decisions = unremarkable_range(result, &Segment::decision_rate, "decision rate");
  const std::string verdict =
      decisions_lead ? results::in_a_row({decisions, quality}) : results::in_a_row({quality, decisions});
  const std::string gap = results::gap_sentence(result);
  const std::string subject = result.about.outputs > 2 ? concat("Means and rates are about the ",
                                                                results::quantity(result.about, result.output), '.')
                                                       : "";
  return concat(
      lead(verdict.empty() ? gap : verdict), segment_dot_plots(result), segment_levels_table(result),
      note(results::in_a_row({subject, results::in_a_row(result.omissions)})),
      element("h4", "Gaps to the reference group, " + results::in_quotes(result.segments[result.reference].name)),
      paragraph(verdict.empty() ? "" : gap), segment_gaps_table(result), segment_gap_plots(result));
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string segments_reading(const SegmentComparison& result) {
  const bool has_errors = results::has_figure(result, &Segment::true_positive_rate);
  return note(results::in_a_row(
      {"Small figures and lines are 95% intervals. The upright line in a plot of dots marks all rows together.",
       results::has_figure(result, &Segment::decision_rate)
           ? concat("The decision rate is the share of rows that are ", results::decision_phrase(result),
                    has_errors ? "; the true positive rate is the same among those that have that class, and the false "
                                 "positive rate among the others."
                               : ".")
           : "",
       result.metric == metrics::auc.name
           ? "A group's AUC compares only its own rows, so it is lower where those are more alike."
           : "",
       result.players.empty() ? ""
                              : "A feature's part in a gap is the difference between the two groups' mean SHAP values, "
                                "and the parts add up to the gap.",
       "A gap describes the model on these rows.",
       "It shows no cause, and does not settle whether the model is fair or lawful."}));
}

/// Returns the markup of the part, or nothing if there are no comparisons.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string segments_part(const List<SegmentComparison>& comparisons) {
  std::string markup;
  for (Index i = 0; i < comparisons.size(); ++i) {
    markup += heading("By " + comparisons[i].by, findings::segments_id(i));
    markup += segment_section(comparisons[i], {comparisons[i], comparisons});
  }
  return comparisons.empty() ? "" : markup + segments_reading(comparisons[0]);
}

}  // namespace limpid::detail::html
