#pragma once
#include <limpid/detail/concat.hpp>
#include <limpid/detail/results/global.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/detail/svg/markup.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/report/plot/bars.hpp>
#include <limpid/report/plot/beeswarm.hpp>
#include <limpid/report/plot/curves.hpp>

namespace limpid {

/// One HTML page for whoever validates a model, which loads nothing from outside. Fill in the results that you have;
/// a part without any is left out.
struct ValidationReport {
  struct Effect {
    PartialDependence dependence;
    std::optional<AleCurve> ale{};
  };

  struct Case {
    std::string title;
    Vector row;
    ShapValues shap;  ///< Of that row alone.
    Index output = 0;
    std::optional<Counterfactual> counterfactual{};
    std::optional<Anchor> anchor{};
  };

  std::string title = "Model report";
  Schema schema{};
  Index output = 0;         ///< The one that the plots about the whole model show.
  List<Setting> facts{};    ///< About the model and the data.
  List<Setting> quality{};  ///< Metrics by name.
  Values predictions{};
  Values labels{};
  std::optional<Importance> importance{};
  std::optional<Correlations> correlations{};
  double correlation_threshold = 0.9;
  List<Effect> effects{};
  std::optional<ShapValues> shap{};
  Matrix explained_rows{};  ///< Those behind `shap`.
  List<Case> cases{};

  [[nodiscard]] std::string html() const {
    const std::array<std::pair<const char*, std::string>, 6> parts{{{"Quality", quality_part()},
                                                                    {"Importance", importance_part()},
                                                                    {"Correlated features", correlation_part()},
                                                                    {"Effects", effects_part()},
                                                                    {"Contributions", shap_part()},
                                                                    {"Cases", cases_part()}}};
    std::string links;
    std::string sections;
    for (const auto& part : parts) {
      if (part.second.empty()) continue;
      const std::string id = detail::concat("part-", &part - parts.data());
      links += detail::concat("<a href=\"#", id, "\">", part.first, "</a>");
      sections += detail::concat("<section id=\"", id, "\"><h2>", part.first, "</h2>\n", part.second, "</section>\n");
    }
    return detail::concat(head, "<title>", detail::svg::escaped(title), "</title></head>\n<body><h1>",
                          detail::svg::escaped(title), "</h1>\n<nav>", links, "</nav>\n", settings_table(facts),
                          sections, "</body></html>\n");
  }

 private:
  static constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 Helvetica, Arial, sans-serif; color: #222; background: white; max-width: 720px; margin: 32px auto; padding: 0 16px; overflow-wrap: anywhere; }
h1 { line-height: 1.2; } h2 { margin-top: 40px; border-bottom: 2px solid #0072b2; } h3 { margin: 28px 0 0; } h4 { margin: 20px 0 0; }
nav a { color: #0072b2; margin-right: 16px; display: inline-block; }
svg { display: block; max-width: 100%; height: auto; margin: 16px 0; outline: 1px solid #e4e4e4; break-inside: avoid; }
table { border-collapse: collapse; margin: 12px 0; font-size: 14px; }
th, td { text-align: left; padding: 3px 20px 3px 0; border-bottom: 1px solid #e4e4e4; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.method { color: #666; font-size: 12px; margin: 2px 0; }
</style>)";

  [[nodiscard]] static std::string paragraph(const std::string& text) {
    return "<p>" + detail::svg::escaped(text) + "</p>\n";
  }

  [[nodiscard]] static std::string settings_table(const List<Setting>& settings) {
    std::string rows;
    for (const Setting& setting : settings) {
      rows += detail::concat(
          "<tr><th>", detail::svg::escaped(setting.name), "</th><td>",
          detail::svg::escaped(setting.number ? detail::text::rounded(*setting.number) : setting.text), "</td></tr>\n");
    }
    return rows.empty() ? "" : "<table>" + rows + "</table>\n";
  }

  [[nodiscard]] PlotOptions plot_options() const { return {.output = output, .schema = schema}; }

  [[nodiscard]] std::string quality_part() const {
    return settings_table(quality) + (predictions.empty() ? "" : plot::histogram(predictions, labels));
  }

  [[nodiscard]] std::string importance_part() const {
    if (!importance) return "";
    return paragraph(
               "How much worse the model does when a feature is shuffled. Features that can replace each other all "
               "look unimportant.") +
           plot::importance(*importance, plot_options());
  }

  [[nodiscard]] std::string correlation_part() const {
    if (!correlations) return "";
    const Index count = correlations->pairs_above(correlation_threshold).size();
    return paragraph(detail::concat(detail::results::correlation_name(*correlations), " exceeds ",
                                    correlation_threshold, " in size for ", count, count == 1 ? " pair." : " pairs.",
                                    count > 0 ? " Such features share their importance and their contributions." : "",
                                    detail::svg::left_out(std::min<Index>(count, 12), count))) +
           detail::svg::html_table(detail::results::correlated_pair_sheet(*correlations, correlation_threshold, 12));
  }

  [[nodiscard]] std::string effects_part() const {
    std::string html;
    for (const Effect& effect : effects) {
      html += plot::partial_dependence(effect.dependence, plot_options()) +
              (effect.ale ? plot::ale(*effect.ale, effect.dependence, plot_options()) : "");
    }
    return html.empty() ? ""
                        : paragraph(
                              "How the output follows each of the main features. Where the two kinds of curve part, "
                              "trust the accumulated local effect, which stays near the data.") +
                              html;
  }

  [[nodiscard]] std::string shap_part() const {
    if (!shap) return "";
    return paragraph("How far each feature moves each row's output from the base value.") +
           plot::shap_bars(*shap, plot_options()) +
           (explained_rows.size() > 0 ? plot::beeswarm(*shap, explained_rows, plot_options()) : "");
  }

  [[nodiscard]] std::string cases_part() const {
    std::string html;
    for (const Case& one : cases) {
      html += "<h3>" + detail::svg::escaped(one.title) + "</h3>\n" +
              plot::waterfall(one.shap, 0, one.row, {.top = 8, .output = one.output, .schema = schema});
      if (one.counterfactual) html += plot::counterfactual(*one.counterfactual);
      if (!one.anchor) continue;
      const detail::results::Description rule = detail::results::describe(*one.anchor);
      html += "<h4>What keeps the decision</h4><p class=\"method\">" + detail::svg::escaped(rule.title) + "</p>" +
              paragraph(rule.summary) + detail::svg::html_table(rule.sheet);
    }
    return html;
  }
};

}  // namespace limpid
