#pragma once
#include <limpid/core/output_rules.hpp>
#include <limpid/detail/html/cases_part.hpp>
#include <limpid/detail/html/page.hpp>
#include <limpid/detail/results/global.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/report/method_results.hpp>
#include <limpid/report/plot/bars.hpp>
#include <limpid/report/plot/beeswarm.hpp>
#include <limpid/report/plot/curves.hpp>
#include <limpid/report/validation_report.hpp>

// Each function returns the markup of one part of the report, or nothing if the report has no results for it.
namespace limpid::detail::html {

inline constexpr const char* report_function = "ValidationReport";

/// Returns what the report's output is, such as "probability of benign".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string shown_quantity(const ValidationReport& report) {
  const About about{.meaning = report.meaning, .outputs = report.outputs};
  const bool needs_number = report.outputs > 1 && report.meaning.class_of(report.output, report.outputs).empty();
  return results::with_note(svg::quantity(about, report.output), needs_number ? concat("output ", report.output) : "");
}

/// Returns the table under the title: the caller's facts, and then what the model's outputs mean.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string facts_table(const ValidationReport& report) {
  constexpr Index most_classes = 20;  // More would push the results off the first screen.
  const OutputMeaning& meaning = report.meaning;
  List<Setting> facts = report.facts;
  if (meaning.task != Task::unknown) facts.emplace_back("Task", std::string(results::task_names(meaning.task)));
  std::string classes;
  for (Index k = 0; k < std::min(meaning.classes.size(), most_classes); ++k) {
    classes += concat(k > 0 ? ", " : "", meaning.classes[k]);
  }
  if (meaning.classes.size() > most_classes) classes += concat(" and ", meaning.classes.size() - most_classes, " more");
  if (!classes.empty()) facts.emplace_back("Classes", classes);
  if (!results::says_nothing(meaning) || report.outputs > 1) facts.emplace_back("Shown", shown_quantity(report));
  return html::facts(facts);
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string predictions_histogram(const ValidationReport& report) {
  const OutputRules rules(report.meaning, report.outputs, report_function);
  plot::HistogramNames names{.quantity = shown_quantity(report)};
  if (const std::string own = report.meaning.class_of(report.output, report.outputs); !own.empty()) {
    const bool has_one_rival = report.meaning.classes.size() == 2 && report.meaning.task != Task::multilabel;
    const std::string& rival = report.meaning.classes[own == report.meaning.classes.back() ? 0 : 1];
    names.label_0 = has_one_rival ? "is " + rival : "is not " + own;
    names.label_1 = "is " + own;
  }
  const bool may_have_classes = rules.classifies() || report.meaning.task == Task::unknown;
  return plot::histogram(report.predictions, may_have_classes ? report.labels : Values(), {}, names);
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string quality_part(const ValidationReport& report) {
  return tiles(report.quality) + (report.predictions.empty() ? "" : predictions_histogram(report));
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string importance_part(const ValidationReport& report) {
  if (!report.importance) return "";
  constexpr const char* meaning =
      "How much worse the model does when a feature is shuffled. Features that can replace each other all look "
      "unimportant.";
  return paragraph(meaning) + plot::importance(*report.importance, {.schema = report.schema});
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string correlation_part(const ValidationReport& report) {
  if (!report.correlations) return "";
  constexpr Index most_pairs = 12;
  const Correlations& correlations = *report.correlations;
  const Schema names = svg::shown_players(report_function, correlations.players, report.schema).schema();
  const List<CorrelatedPair> pairs = correlations.pairs_above(report.correlation_threshold);
  Sheet sheet{.header = {"feature", "with", "correlation"}};
  for (Index i = 0; i < std::min(pairs.size(), most_pairs); ++i) {
    sheet.rows.push_back({names.name(pairs[i].first), names.name(pairs[i].second), pairs[i].correlation});
  }
  std::string summary = concat(results::correlation_name(correlations), " exceeds ", report.correlation_threshold,
                               " in size for ", pairs.size(), pairs.size() == 1 ? " pair" : " pairs");
  const Index held = correlations.players.size();
  if (held < names.size()) summary += concat(" among the ", held, " most correlated of ", names.size(), " features");
  summary += '.';
  if (!pairs.empty()) summary += " Such features share their importance and their contributions.";
  return paragraph(summary + svg::left_out(sheet.rows.size(), pairs.size())) + table(sheet) +
         element("p", results::caption(correlations.about), "note");
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string effects_part(const ValidationReport& report) {
  if (report.effects.empty()) return "";
  const PlotOptions options{.output = report.output, .schema = report.schema};
  std::string markup = paragraph(
      "How the output follows each of the main features. Where the two kinds of curve part, trust the accumulated "
      "local effect, which stays near the data.");
  for (const ValidationReport::Effect& effect : report.effects) {
    markup += plot::partial_dependence(effect.dependence, options);
    if (effect.ale) markup += plot::ale(*effect.ale, effect.dependence, options);
  }
  return markup;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string contributions_part(const ValidationReport& report) {
  if (!report.shap) return "";
  const PlotOptions options{.output = report.output, .schema = report.schema};
  std::string markup = paragraph("How far each feature moves each row's output from the base value.");
  markup += plot::shap_bars(*report.shap, options);
  if (report.explained_rows.size() > 0) markup += plot::beeswarm(*report.shap, report.explained_rows, options);
  return markup;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string report_page(const ValidationReport& report) {
  return page(report.title, facts_table(report),
              {{.title = "Quality", .id = "quality", .markup = quality_part(report)},
               {.title = "Importance", .id = "importance", .markup = importance_part(report)},
               {.title = "Correlated features", .id = "correlated", .markup = correlation_part(report)},
               {.title = "Effects", .id = "effects", .markup = effects_part(report)},
               {.title = "Contributions", .id = "contributions", .markup = contributions_part(report)},
               {.title = "Cases", .id = "cases", .markup = cases_part(report.cases, report.schema)}});
}

}  // namespace limpid::detail::html

namespace limpid {

LIMPID_ENTRY
std::string ValidationReport::html() const { return detail::html::report_page(*this); }

}  // namespace limpid
