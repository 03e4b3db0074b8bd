#pragma once
#include <limpid/detail/charconv.hpp>
#include <limpid/detail/html/table.hpp>
#include <limpid/detail/study/remarks.hpp>
#include <limpid/detail/svg/rewording.hpp>
#include <limpid/report/plot/bars.hpp>

// The report's cases, a card for each. detail/study/cases.hpp says where their sentences come from.
namespace limpid::detail::html {

inline constexpr const char* cases_function = "ValidationReport";

/// Returns the `id` of the card at a position among the cases.
LIMPID_DEFERRED
[[nodiscard]] std::string case_id(Index position) { return concat("case-", position); }

/// Returns a contribution with the decimals that give the `longest` three digits, so that a column of them lines up.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Cell contribution_cell(double value, double longest) {
  constexpr int most_decimals = 8;
  const int decimals = study::plain_digits - 1 - static_cast<int>(std::floor(std::log10(longest)));
  std::array<char, 32> digits{};
  const auto [end, error] = write_number(digits.data(), digits.data() + digits.size(), std::abs(value),
                                         std::chars_format::fixed, std::max(0, decimals));
  if (decimals > most_decimals || error != std::errc()) return {value, text::with_sign(value, study::plain_digits)};
  const std::string size(digits.data(), end);
  const bool is_zero = size.find_first_not_of("0.") == std::string::npos;
  return {value, is_zero ? size : (value < 0 ? "-" : "+") + size};
}

/// Returns the largest reasons toward one side, and the largest sensitive ones beyond those.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string reasons_markup(const study::Story<>& story, bool side) {
  constexpr Index most_reasons = 4;
  constexpr Index most_with_sensitive = 10;
  const std::optional<LimeResult>& lime = story.study().lime;
  const bool has_lime = study::has_comparable_lime(story);
  const List<double> all = contributions(story.study().shap, 0, story.shap_output());
  const double longest = all.empty() ? 0 : std::abs(all[largest_by_size(all, 1)[0]]);
  const auto cell = [&](double value) { return contribution_cell(value, longest); };

  Table content{.header = {story.heading(side), "value", "SHAP"}};
  if (has_lime) content.header.emplace_back("LIME");
  for (const study::CaseReason& reason : story.reasons(side)) {
    if (content.rows.size() >= (reason.is_sensitive ? most_with_sensitive : most_reasons)) continue;
    content.rows.push_back({Entry(svg::escaped(reason.name) + (reason.is_sensitive ? badge("sensitive") : ""), {}),
                            Cell(reason.value), with_bar(cell(reason.contribution), reason.contribution / longest)});
    if (has_lime) content.rows.back().emplace_back(cell(lime->contributions[reason.player]));
  }
  return table(content);
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string why_markup(const study::Story<>& story, const Schema& schema) {
  if (!story.has_contributions()) return "";
  constexpr Index features_in_waterfall = 8;
  const CaseStudy& one = story.study();
  ShapValues shap = one.shap;
  shap.about = study::plainly_named(shap.about);
  const std::string unit =
      concat("Each SHAP value is what the feature adds to the ", svg::quantity(shap.about, story.shap_output()),
             story.is_reversed() ? ", which falls as the model's output rises. " : ". ");
  const std::string reasons = reasons_markup(story, story.first_side()) + reasons_markup(story, !story.first_side());
  constexpr double waterfall_width = 460;  // It is shrunk to fit a phone, and can then still be read.
  const PlotOptions options{.top = features_in_waterfall,
                            .output = story.shap_output(),
                            .schema = schema,
                            .width = waterfall_width,
                            .notes = false};
  return side_by_side(Across::two,
                      {around("div", reasons, "reasons") + note(unit + results::error_summary(shap)) +
                           paragraph(study::lime_remark(story)),
                       plot::waterfall(shap, 0, one.row.size() > 0 ? DataView(one.row) : DataView(), options)});
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string turning_markup(const Counterfactual& answer, const List<Index>& held_fixed) {
  constexpr Index most_changes = 12;
  Sheet sheet{.header = {"feature", "from", "to"}};
  if (answer.changes.size() > study::most_changes_in_sentence) {
    for (const Change& change : answer.changes) {
      if (sheet.rows.size() < most_changes) sheet.rows.push_back({change.name, change.from_text, change.to_text});
    }
  }
  const bool is_cut_short = answer.changes.size() > most_changes;
  return element("h4", "What would change the decision") +
         paragraph(study::turning_remark(cases_function, answer) + study::sensitive_remark(answer, held_fixed)) +
         table(sheet) + note(is_cut_short ? concat("These are the largest ", most_changes, " changes.") : "");
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string keeping_markup(const Anchor& rule) {
  constexpr Index most_conditions = 40;
  const Schema schema = rule.players.schema();
  std::string conditions;
  Index count = 0;
  for (Index i = 0; i < rule.conditions.size(); ++i) {
    const Condition& condition = rule.conditions[i];
    const bool is_repeated = i > 0 && condition.text == rule.conditions[i - 1].text;
    if (is_repeated || ++count > most_conditions) continue;
    const std::string flag = schema[condition.feature].sensitive ? badge("sensitive") : "";
    conditions += around("li", svg::escaped(condition.text) + flag);
  }
  return element("h4", "What keeps the decision") + paragraph(study::keeping_remark(rule)) +
         (conditions.empty() ? "" : around("ul", conditions, "rule")) +
         note(count > most_conditions ? concat("The rule has ", count - most_conditions, " more conditions.") : "");
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string decision_markup(const CaseStudy& one, const Schema& schema) {
  std::optional<Counterfactual> answer;
  std::optional<Anchor> rule;
  if (one.counterfactual) answer = svg::reworded(cases_function, *one.counterfactual, schema);
  if (one.anchor) rule = svg::reworded(cases_function, *one.anchor, schema);
  const std::string together = answer && rule ? study::reconciliation(*rule, *answer) : "";
  const std::string turning = answer ? turning_markup(*answer, one.held_fixed) : "";
  return side_by_side(Across::two, {turning, rule ? keeping_markup(*rule) : ""}) +
         (together.empty() ? "" : element("p", together, "together") + '\n');
}

/// Returns the part, or nothing if there are no cases. `schema` applies as `PlotOptions::schema` does.
/// @throws InvalidArgument if the schema, an output or a row does not fit the result that it goes with.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string cases_part(const List<CaseStudy>& cases, const Schema& schema) {
  std::string markup;
  bool has_lime = false;
  bool has_change = false;
  for (Index i = 0; i < cases.size(); ++i) {
    const CaseStudy& one = cases[i];
    const study::Story<> story(cases_function, one, schema);
    std::string card = heading(one.title) + lead(story.sentence()) + why_markup(story, schema);
    card += decision_markup(one, schema);
    for (const std::string& omission : one.omissions) card += note(omission);
    markup += around("div", card, "card", case_id(i)) + '\n';
    has_lime = has_lime || study::has_comparable_lime(story);
    has_change = has_change || one.counterfactual;
  }
  if (cases.empty()) return "";
  return markup +
         note(concat("SHAP shares out the difference between a row's output and the base value among its features.",
                     has_lime ? " LIME fits a straight line to the model around the row, and measures from typical "
                                "values such as the median, so the two need not be equal."
                              : "",
                     has_change ? " A change is smaller if it moves fewer features, and moves them less for their "
                                  "spread. It says how the model would answer, not what would happen in the world."
                                : ""));
}

}  // namespace limpid::detail::html
