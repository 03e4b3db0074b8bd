#pragma once
#include <limpid/detail/html/about_part.hpp>
#include <limpid/detail/html/cases_part.hpp>
#include <limpid/detail/html/challenger_part.hpp>
#include <limpid/detail/html/features_part.hpp>
#include <limpid/detail/html/page.hpp>
#include <limpid/detail/html/periods_part.hpp>
#include <limpid/detail/html/segments_part.hpp>

// Puts the parts of the report in order. page.hpp says how the page is made.
namespace limpid::detail::html {

/// Returns the histogram of a report that has predictions and no `performance`.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string predictions_part(const ValidationReport& report) {
  if (report.predictions.empty() || report.performance) return "";
  const OutputRules rules(report.meaning, report.outputs, findings::report_function);
  plot::HistogramNames names{.quantity = shown_quantity(report, report.output)};
  if (const std::string own = report.meaning.class_of(report.output, report.outputs); !own.empty()) {
    const bool has_one_rival = report.meaning.classes.size() == 2 && report.meaning.task != Task::multilabel;
    const std::string& rival = report.meaning.classes[own == report.meaning.classes.back() ? 0 : 1];
    names.label_0 = has_one_rival ? "is " + rival : "is not " + own;
    names.label_1 = "is " + own;
  }
  const bool may_have_classes = rules.classifies() || report.meaning.task == Task::unknown;
  return side_by_side(Across::two, {plot::histogram(report.predictions, may_have_classes ? report.labels : Values(),
                                                    sized(Across::two), names)});
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string report_page(const ValidationReport& report) {
  constexpr std::size_t most_bytes = 4'800'000;  // With the head, the file then passes a mail server's limit of 5 MB.
  constexpr Index features_place = 3;
  const List<FeatureFacts> ranked = findings::ranked_features(report);
  const std::string summary = summary_part(report, ranked);
  List<Part> parts{{"Quality", "quality", report.performance ? quality_part(*report.performance, report.output) : ""},
                   {"Predictions", "predictions", predictions_part(report)},
                   {"Drivers", "drivers", drivers_part(report)},
                   {"Features", "features", ""},
                   {"Structure", "structure",
                    directions_section(report, ranked) + interactions_section(report) + twins_section(report)},
                   {"Segments", "segments", report.segments.empty() ? "" : segments_part(report.segments)},
                   {"Later period", "later-period", report.periods ? periods_part(*report.periods) : ""},
                   {"Challenger", "challenger", report.challenger ? challenger_part(*report.challenger) : ""},
                   {"Cases", "cases", cases_part(report.cases, report.schema)},
                   {"About", "about", about_part(report)}};
  std::size_t taken = summary.size();
  for (const Part& part : parts) taken += part.markup.size();
  parts[features_place].markup = features_part(report, ranked, most_bytes - std::min(most_bytes, taken));
  return page(report.title, summary, parts);
}

}  // namespace limpid::detail::html

namespace limpid {

LIMPID_ENTRY
std::string ValidationReport::html() const { return detail::html::report_page(*this); }

}  // namespace limpid
