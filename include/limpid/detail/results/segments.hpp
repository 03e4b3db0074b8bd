#pragma once
#include <limpid/detail/evaluation/intervals.hpp>
#include <limpid/detail/results/about.hpp>
#include <limpid/detail/results/figures.hpp>
#include <limpid/detail/text/strings.hpp>
#include <limpid/validation/segments.hpp>

// How the figures of a comparison of segments are named and written, in tables, plots and sentences.
namespace limpid::detail::results {

using SegmentFigure = Interval Segment::*;

/// Every figure, with its name in files.
inline constexpr std::array<std::pair<SegmentFigure, const char*>, 11> segment_figures{
    {{&Segment::share, "share"},
     {&Segment::metric, "metric"},
     {&Segment::prediction, "prediction"},
     {&Segment::outcome, "outcome"},
     {&Segment::bias, "bias"},
     {&Segment::decision_rate, "decision_rate"},
     {&Segment::true_positive_rate, "true_positive_rate"},
     {&Segment::false_positive_rate, "false_positive_rate"},
     {&Segment::prediction_gap, "prediction_gap"},
     {&Segment::decision_gap, "decision_gap"},
     {&Segment::decision_ratio, "decision_ratio"}}};

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] FigureStyle style_of(const SegmentComparison& result, SegmentFigure figure) {
  const bool predicts_chances = result.about.meaning.unit == OutputUnit::probability;
  const bool has_shares = predicts_chances || result.metric != metrics::mse.name;
  if (figure == &Segment::share) return {"Share", true};
  if (figure == &Segment::metric) return {metric_title(result.metric)};
  if (figure == &Segment::prediction) return {"Mean prediction", predicts_chances};
  if (figure == &Segment::outcome) return {"Mean outcome", has_shares};
  if (figure == &Segment::bias) return {"Predicted minus actual", has_shares, true};
  if (figure == &Segment::decision_rate) return {"Decision rate", true};
  if (figure == &Segment::true_positive_rate) return {"True positive rate", true};
  if (figure == &Segment::false_positive_rate) return {"False positive rate", true};
  if (figure == &Segment::prediction_gap) return {"Gap in mean prediction", predicts_chances, true};
  if (figure == &Segment::decision_gap) return {"Gap in decision rate", true, true};
  return {"Ratio of decision rates"};
}

/// Returns whether any group has the figure.
[[nodiscard]] inline bool has_figure(const SegmentComparison& result, SegmentFigure figure) {
  const auto has = [&](const Segment& segment) { return !std::isnan((segment.*figure).value); };
  return std::any_of(result.segments.begin(), result.segments.end(), has);
}

/// Returns what the model does to the rows that a decision rate counts: "classed as bad", or "scored above 500".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string decision_phrase(const SegmentComparison& result) {
  if (const std::string label = class_label(result.about, result.output); !label.empty()) {
    return (text::parse_number(label) ? "given class " : "classed as ") + label;
  }
  return result.cutoff ? "scored above " + text::rounded(*result.cutoff) : concat("given class ", result.output);
}

/// Returns the positions of the players with the largest contributions to a group's gap, the largest first.
LIMPID_DEFERRED
[[nodiscard]] List<Index> largest_contributions(const Segment& segment, Index count) {
  List<double> values;
  for (const Interval& part : segment.contributions) values.push_back(part.value);
  return largest_by_size(std::move(values), count);
}

/// Returns those of the few largest contributions that are clearly not 0: "income (+3.1), age (-1.2)".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string chief_contributions(const SegmentComparison& result, const Segment& segment) {
  constexpr Index most_named = 3;
  const FigureStyle style = style_of(result, &Segment::prediction_gap);
  std::string words;
  for (const Index player : largest_contributions(segment, most_named)) {
    const Interval& part = segment.contributions[player];
    if (!part.excludes(0)) continue;
    words += concat(words.empty() ? "" : ", ", with_note(result.players[player].name, style.bare(part.value)));
  }
  return words;
}

/// Returns the positions of the groups whose mean prediction clearly differs from the reference's, the furthest first.
LIMPID_DEFERRED
[[nodiscard]] List<Index> clear_gaps(const SegmentComparison& result) {
  List<double> gaps;
  for (const Segment& segment : result.segments) gaps.push_back(segment.prediction_gap.value);
  const double z = evaluation::widened_z(gaps.size() - 1);
  List<Index> order = largest_by_size(gaps, gaps.size());
  std::erase_if(order, [&](Index g) { return !evaluation::widened(result.segments[g].prediction_gap, z).excludes(0); });
  return order;
}

/// Returns a sentence on the largest clear gap in mean prediction.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string gap_sentence(const SegmentComparison& result) {
  if (result.segments.size() < 2) return "";
  const std::string mean = "mean " + quantity(result.about, result.output);
  const std::string& reference = result.segments[result.reference].name;
  const List<Index> clear = clear_gaps(result);
  if (clear.empty()) return concat("No group's ", mean, " differs clearly from that of ", in_quotes(reference), '.');
  const Segment& furthest = result.segments[clear[0]];
  const FigureStyle style = style_of(result, &Segment::prediction);
  const std::string parts = chief_contributions(result, furthest);
  return concat("The ", mean, " is ", style(furthest.prediction.value), " for ", in_quotes(furthest.name), ", against ",
                style(result.segments[result.reference].prediction.value), " for ", in_quotes(reference), '.',
                parts.empty() ? ""
                              : concat(" Largest clear parts of that gap", style.is_percent ? ", in points" : "", ": ",
                                       parts, '.'));
}

}  // namespace limpid::detail::results
