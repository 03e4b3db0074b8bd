#pragma once
#include <limpid/detail/html/summary_part.hpp>

// The last part of the report: what it is about, how it was made, and what it holds.
namespace limpid::detail::html {

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Setting> report_facts(const ValidationReport& report) {
  constexpr Index most_classes = 20;
  const OutputMeaning& meaning = report.meaning;
  List<Setting> all = report.facts;
  const auto add = [&](const char* name, const std::string& text) {
    if (!text.empty()) all.emplace_back(name, text);
  };
  if (meaning.task != Task::unknown) add("Task", std::string(results::task_names(meaning.task)));
  add("Classes", results::some_of(meaning.classes, most_classes));
  if (!report.covers_all_outputs && (!results::says_nothing(meaning) || report.outputs > 1)) {
    add("Shown", shown_quantity(report, report.output));
  }
  if (meaning.cutoff) add("Cutoff", number_text(*meaning.cutoff));
  if (report.budget > 0) {
    add("Predictions",
        concat(results::with_commas(report.model_rows), " rows, of a budget of ", results::with_commas(report.budget)));
  }
  return all;
}

/// Returns each method with its settings.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Setting> report_methods(const ValidationReport& report) {
  List<Setting> all;
  const auto add = [&](const char* name, const About& about, std::string text = "") {
    text = about.method + text;
    for (const Setting& setting : about.settings) {
      if (setting.name == "grid points" || setting.name == "bins") continue;  // They differ from feature to feature.
      text += concat("; ", setting.name, ": ", results::shown_value(setting));
    }
    all.emplace_back(name, about.seed ? concat(text, "; seed: ", *about.seed) : text);
  };
  if (report.shap)
    add("Contributions", report.shap->about, concat(" of ", results::with_commas(report.shap->rows()), " rows"));
  if (report.importance) add("Importance", report.importance->about);
  if (!report.effects.empty()) add("Effects", report.effects[0].dependence.about);
  if (!report.effects.empty() && report.effects[0].ale) add("Local effects", report.effects[0].ale->about);
  if (report.interactions) add("Interactions", report.interactions->about);
  if (report.correlations) add("Twins", report.correlations->about);
  return all;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string what_it_holds(const ValidationReport& report) {
  const Index cases = report.cases.size();
  std::string text =
      cases == 0 ? "It holds no row of the data."
                 : concat("It holds values of the ", cases == 1 ? "one row that is" : concat(cases, " rows that are"),
                          " told under Cases, and no other row of the data.");
  text += " The rest is names, labels of categories, counts, quantiles and averages.";
  if (report.explained_rows.size() > 0) {
    text +=
        " A dot in a picture is one row's value of one feature, but the dots are sorted, so that those of two pictures "
        "cannot be matched by their order.";
  }
  if (report.challenger) text += " The rows on which the two models disagree most are given by their numbers.";
  return text;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string about_part(const ValidationReport& report) {
  const List<Setting> subject = report_facts(report);
  const List<Setting> methods = report_methods(report);
  if (subject.empty() && methods.empty() && report.cases.empty()) return "";
  std::string markup =
      side_by_side(Across::two, {subject.empty() ? "" : heading("The model and the data") + facts(subject),
                                 methods.empty() ? "" : heading("Methods") + facts(methods)});
  if (!report.omissions.empty()) markup += heading("What was left out", "omissions");
  for (const std::string& omission : report.omissions) markup += paragraph(omission);
  markup += heading("What this file holds") + paragraph(what_it_holds(report));
  if (!report.model_fingerprint.empty()) {
    markup += paragraph(
        "The fingerprints under the title change if the model or the table does. That of the model comes "
        "from its trees, or for any other model from its answers on this table.");
  }
  return markup + paragraph(
                      "The page describes how the model behaves on these rows. It shows no cause in the world, and "
                      "does not establish that the model or its use meets any law or standard.");
}

}  // namespace limpid::detail::html
