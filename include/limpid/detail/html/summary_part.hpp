#pragma once
#include <limpid/core/output_rules.hpp>
#include <limpid/detail/findings/drivers.hpp>
#include <limpid/detail/html/quality_part.hpp>
#include <limpid/detail/html/table.hpp>
#include <limpid/version.hpp>

// The first screen of the report. page.hpp says how the page is made.
namespace limpid::detail::html {

using findings::FeatureFacts;

/// Returns what one of the report's outputs is, such as "probability of benign".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string shown_quantity(const ValidationReport& report, Index output) {
  const About about{.meaning = report.meaning, .outputs = report.outputs};
  const bool needs_number = report.outputs > 1 && report.meaning.class_of(output, report.outputs).empty();
  return results::with_note(svg::quantity(about, output), needs_number ? concat("output ", output) : "");
}

/// Returns what the model predicts and how it decides, or "" if the report does not know.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string what_it_predicts(const ValidationReport& report) {
  const OutputMeaning meaning = OutputRules(report.meaning, report.outputs, findings::report_function).meaning();
  const std::string quantity = shown_quantity(report, report.output);
  const std::string of_outcome = report.outcome.empty() ? "" : " of " + report.outcome;
  const std::string classes = meaning.classes.empty() ? "" : concat(" (", results::some_of(meaning.classes, 10), ')');
  std::string text;
  switch (meaning.task) {
    case Task::binary: {
      const std::string own = meaning.class_of(report.output, report.outputs);
      const bool is_chance = meaning.unit == OutputUnit::probability && !own.empty() && !report.outcome.empty();
      text = is_chance ? concat("The model gives the probability that ", report.outcome, " is “", own, "”.")
                       : concat("The model gives the ", quantity, '.');
      break;
    }
    case Task::multiclass:
      text = concat("The model chooses among ", report.outputs, " classes", of_outcome, classes, '.');
      break;
    case Task::multilabel:
      text = concat("The model answers ", report.outputs, " questions of yes or no", classes, '.');
      break;
    case Task::ranking: text = "The model ranks the rows of each query."; break;
    case Task::survival:
      text = concat("The model predicts ", meaning.unit == OutputUnit::score ? "the risk of" : "the time until",
                    " an event.");
      break;
    case Task::anomaly: text = "The model scores how unusual each row is."; break;
    default:
      if (meaning.task != Task::regression && report.outcome.empty()) break;
      text = concat("The model predicts ", meaning.unit == OutputUnit::log_target ? "the logarithm of " : "",
                    report.outcome.empty() ? "an amount" : report.outcome, '.');
  }
  if (report.outputs > 1 && !report.covers_all_outputs && meaning.task != Task::binary) {
    text += concat(" This page shows the ", quantity, '.');
  }
  const bool quality_says_it = report.performance && report.performance->quality.cutoff;
  if (report.meaning.cutoff && !quality_says_it)
    text += concat(" The cutoff is ", number_text(*report.meaning.cutoff), '.');
  return std::string(text::trimmed(text));
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string what_it_does(const ValidationReport& report) {
  std::string text = what_it_predicts(report);
  if (report.performance) text += (text.empty() ? "" : " ") + quality_sentence(*report.performance);
  const bool has_own_figures = !report.quality.empty() || !report.performance;
  const std::string markup =
      paragraph(text) + tiles(has_own_figures ? report.quality : headline_figures(*report.performance));
  return markup.empty() ? ""
                        : around("h3", report.performance ? link("quality", "What it predicts, and how well")
                                                          : "What it predicts") +
                              markup;
}

/// Returns a feature's name as a link to its panel, with its badges.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string linked_name(const FeatureFacts& facts) {
  return link(feature_id(facts.column()), facts.variable.name) + (facts.is_sensitive ? badge("sensitive") : "");
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string what_drives_it(const ValidationReport& report, const List<FeatureFacts>& ranked) {
  constexpr Index most_drivers = 6;
  const std::string effect =
      report.covers_all_outputs ? "Matters most for" : "Effect on the " + shown_quantity(report, report.output);
  Table drivers{.header = {"Feature", "Share of the contributions", effect}};
  for (const FeatureFacts& facts : ranked) {
    if (drivers.rows.size() == most_drivers || !(facts.share > 0)) break;
    const std::string way = report.covers_all_outputs ? "the " + shown_quantity(report, facts.output)
                                                      : findings::trend_of(facts, report.schema);
    drivers.rows.push_back({Entry(linked_name(facts), {}),
                            with_bar({facts.share, results::percent(facts.share)}, facts.share / ranked[0].share),
                            Cell(facts.group.empty() ? way : concat("together with all of ", facts.group))});
  }
  return drivers.rows.empty() ? "" : around("h3", link("drivers", "What drives it")) + table(drivers);
}

/// What the page calls a kind of finding, and whether the report has the results that it would come from.
struct Check {
  FindingKind kind;
  const char* label;
  const char* all_clear;  ///< It completes "Checked, and not found: ".
  bool was_made;
  bool is_grave = false;
};

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Check> checks_of(const ValidationReport& report) {
  using enum FindingKind;
  const auto any = [](const auto& list, const auto& test) { return std::any_of(list.begin(), list.end(), test); };
  const bool has_alone = any(report.profiles, [](const FeatureProfile& one) { return !std::isnan(one.alone); });
  const bool is_comparable = any(report.profiles, [](const FeatureProfile& one) { return one.is_comparable; });
  const bool has_decisions = any(report.segments, [](const SegmentComparison& one) {
    return one.segments.size() > 1 && !std::isnan(one.overall.decision_rate.value);
  });
  const bool has_sensitive = any(report.schema.features(), [](const Feature& one) { return one.sensitive; });
  const bool has_all_effects =
      !report.profiles.empty() && report.effects.size() + report.unused.size() >= report.profiles.size();
  return {{leak, "Possible leak", "a feature that gives the outcome away", has_alone, true},
          {no_skill, "No skill", "", false, true},
          {broken_direction, "Wrong direction", "a break of an expected direction", !report.directions.empty(), true},
          {miscalibration, "Miscalibrated", "miscalibration", report.performance && is_comparable},
          {weak_segment, "Weak segment", "a weak segment", is_comparable},
          {drift, "Drift", "drift", report.periods.has_value()},
          {decision_gap, "Decision gap", "a gap in decisions between groups", has_decisions},
          {sensitive, "Sensitive", "use of a sensitive feature", has_sensitive && report.shap},
          {challenger, "Challenger", "a better challenger", report.challenger && !report.challenger->quality.empty()},
          {twins, "Twins", "twin features", report.correlations.has_value()},
          {unused, "Unused", "unused features", has_all_effects}};
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string what_deserves_a_look(const ValidationReport& report) {
  const List<Finding> found = report.findings();
  std::string items;
  std::string clear;
  for (const Check& check : checks_of(report)) {
    const std::size_t before = items.size();
    for (const Finding& finding : found) {
      if (finding.kind != check.kind) continue;
      const std::string words = concat(svg::escaped(finding.text), ' ', link(finding.evidence, "Evidence"));
      items += around("li", element("b", check.label) + around("span", words), check.is_grave ? "grave" : "") + '\n';
    }
    if (check.was_made && items.size() == before) clear += concat(clear.empty() ? "" : "; ", check.all_clear);
  }
  if (items.empty() && clear.empty()) return "";
  return element("h3", "What deserves a look") +
         (items.empty() ? paragraph("Nothing stands out.") : around("ul", items, "findings")) +
         (clear.empty() ? "" : note(concat("Checked, and not found: ", clear, '.')));
}

/// Returns the line under the title, and the three answers: what it predicts, what drives it, what deserves a look.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string summary_part(const ValidationReport& report, const List<FeatureFacts>& ranked) {
  std::string stamp = report.date.empty() ? "" : report.date + " · ";
  stamp += concat("limpid ", version);
  if (!report.model_fingerprint.empty()) stamp += " · model " + report.model_fingerprint;
  if (!report.data_fingerprint.empty()) stamp += " · data " + report.data_fingerprint;
  return note(stamp) + side_by_side(Across::two, {what_it_does(report) + what_drives_it(report, ranked),
                                                  what_deserves_a_look(report)});
}

}  // namespace limpid::detail::html
