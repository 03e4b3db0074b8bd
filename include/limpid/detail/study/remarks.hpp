#pragma once
#include <limpid/detail/counterfactual/wording.hpp>
#include <limpid/detail/study/story.hpp>

// Sentences on a case's LIME, counterfactual and anchor, and on how they go together. A counterfactual or an anchor
// that is passed here is in the words of the schema that applies.
namespace limpid::detail::study {

/// Returns whether the case has LIME's contributions in the unit of SHAP's, and for the same players.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] bool has_comparable_lime(const Story<>& story) {
  const CaseStudy& study = story.study();
  if (!study.lime || !story.has_contributions()) return false;
  const About& own = study.lime->about;
  const About& other = study.shap.about;
  // Without a link, the raw score and the prediction are one, and have the same unit.
  const bool has_same_unit = own.meaning.unit != OutputUnit::unknown && own.meaning.unit != OutputUnit::score &&
                             own.meaning.unit == other.meaning.unit;
  const Players& players = study.lime->players;
  return (own.scale == other.scale || has_same_unit) && study.lime->output == story.shap_output() &&
         std::equal(players.begin(), players.end(), story.players().begin(), story.players().end(),
                    [](const Group& a, const Group& b) { return a.features == b.features; });
}

/// Returns LIME's R squared, less what so many terms would explain by chance.
[[nodiscard]] inline double adjusted_r2(const LimeResult& lime) {
  const double freedom = lime.effective_samples - 1 - static_cast<double>(lime.selected.size());
  return freedom > 0 ? std::max(0.0, 1 - (1 - lime.r2) * (lime.effective_samples - 1) / freedom) : 0;
}

/// Names the features on which LIME and SHAP differ by much, or says that there are none.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string disagreements(const Story<>& story, const LimeResult& lime) {
  // These are shares of the largest contribution that either method gives.
  constexpr double least_opposed = 0.1;  // Opposite signs count if both are this large.
  constexpr double least_gap = 0.4;      // Otherwise, the two must be this far apart.
  constexpr Index most_named = 3;

  const List<double> shap = contributions(story.study().shap, 0, story.shap_output());
  List<double> gaps;
  double unit = 0;
  for (Index p = 0; p < shap.size(); ++p) {
    gaps.push_back(lime.contributions[p] - shap[p]);
    unit = std::max({unit, std::abs(shap[p]), std::abs(lime.contributions[p])});
  }
  List<std::string> opposed;
  List<std::string> more;
  List<std::string> less;
  for (const Index p : largest_by_size(gaps, gaps.size())) {
    const double own = lime.contributions[p];
    const bool is_opposed = own * shap[p] < 0 && std::min(std::abs(own), std::abs(shap[p])) >= least_opposed * unit;
    if (!is_opposed && std::abs(gaps[p]) <= least_gap * unit) continue;
    List<std::string>& names = is_opposed ? opposed : (std::abs(own) > std::abs(shap[p]) ? more : less);
    if (names.size() < most_named) names.push_back(story.players()[p].name);
  }
  std::string text;
  if (!opposed.empty()) text += concat(" It disagrees with SHAP on the direction of ", joined(opposed), '.');
  if (!more.empty()) text += concat(" It makes much more of ", joined(more), " than SHAP does.");
  if (!less.empty()) text += concat(" It makes much less of ", joined(less), " than SHAP does.");
  return text.empty() ? " It broadly agrees with SHAP." : text;
}

/// Says how well LIME fits, and where it disagrees with SHAP. It is empty for a case without LIME.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string lime_remark(const Story<>& story) {
  constexpr double good_fit = 0.8;
  constexpr double rough_fit = 0.5;
  const std::optional<LimeResult>& lime = story.study().lime;
  if (!lime) return "";
  if (!has_comparable_lime(story)) return "LIME is not shown, since its scale, output or features are not SHAP's.";
  if (lime->is_flat) return "The model gives the same answer for all of LIME's samples, so LIME shows nothing.";
  if (lime->is_collapsed) return "LIME had too few samples near this row to mean anything, so go by SHAP.";
  const double fit = std::round(100 * adjusted_r2(*lime)) / 100;  // The verdict goes by the figure that is shown.
  const std::string explained = concat(" (R² ", text::rounded(fit, 2), ')');
  const char* const opening = "Near this row, LIME's straight line fits the model ";
  if (fit < rough_fit) return concat(opening, "poorly", explained, '.', disagreements(story, *lime), " Go by SHAP.");
  return concat(opening, fit < good_fit ? "only roughly" : "well", explained, '.', disagreements(story, *lime));
}

/// Returns the cutoff that a counterfactual turns or an anchor keeps, if it has one.
[[nodiscard]] inline std::optional<double> cutoff_in(const About& about) {
  for (const Setting& setting : about.settings) {
    if (setting.name == "cutoff") return setting.number;
  }
  return std::nullopt;
}

/// With more changes than this, the sentence only counts them, and the page lists them in a table.
inline constexpr Index most_changes_in_sentence = 4;

/// Says what the counterfactual changes, and what comes of it.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string what_turns(const char* function, const Counterfactual& answer) {
  const OutputWords<> words(function, plainly_named(answer.about).meaning, answer.before.size(), answer.output);
  const double before = answer.before[answer.output];
  const double after = answer.after[answer.output];
  const std::optional<double> cutoff = cutoff_in(answer.about);
  const std::string changes = answer.changes.size() > most_changes_in_sentence
                                  ? concat(answer.changes.size(), " features change as listed")
                                  : counterfactual::changes_text(answer.changes);
  const std::string move = concat(" from ", words.value(before, cutoff.value_or(after)), " to ",
                                  words.value(after, cutoff.value_or(before)));
  if (!words.classifies()) return concat("If ", changes, ", the ", words.noun(), " goes", move, '.');

  const bool is_plural = std::string_view(words.noun()) == "log-odds";
  const std::string effect = concat("the ", words.noun(), " of ", words.name(), is_plural ? " go" : " goes", move, '.');
  if (!answer.target_class) return concat("If ", changes, ", ", effect);
  const bool side = !cutoff || *answer.target_class == 1;
  return concat("If ", changes, ", the model decides ", words.in_favour_of(side), ": ", effect);
}

/// Says what would turn the decision, and what is proved about that.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string turning_remark(const char* function, const Counterfactual& answer) {
  if (answer.status == CounterfactualStatus::already_met) return answer.sentence();
  if (answer.status == CounterfactualStatus::impossible) {
    return "No change within the constraints can turn the decision. That is proved, for values within their bounds or "
           "else within the background's range.";
  }
  if (answer.status == CounterfactualStatus::not_found) {
    return concat("No change that turns the decision was found in ", answer.about.model_rows,
                  " tries, but one may exist.");
  }
  return concat(
      what_turns(function, answer),
      answer.is_optimal ? " That is proved to be the smallest change that does it." : " A smaller change may exist.",
      answer.is_borderline ? " The row is so near the border that rounding may already put it across." : "");
}

/// Says which sensitive features the counterfactual had to leave alone, and which it changes.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string sensitive_remark(const Counterfactual& answer, const List<Index>& held_fixed) {
  constexpr Index most_named = 8;
  const Schema schema = answer.players.schema();
  List<std::string> held;
  List<std::string> changed;
  for (Index p = 0; p < answer.players.size(); ++p) {
    const List<Index>& columns = answer.players[p].features;
    const auto is_held = [&](Index j) { return std::count(held_fixed.begin(), held_fixed.end(), j) > 0; };
    const auto is_own = [&](const Change& change) { return answer.players.holding(change.feature) == p; };
    if (std::any_of(columns.begin(), columns.end(), is_held)) held.push_back(answer.players[p].name);
    if (std::any_of(columns.begin(), columns.end(), [&](Index j) { return schema[j].sensitive; }) &&
        std::any_of(answer.changes.begin(), answer.changes.end(), is_own)) {
      changed.push_back(answer.players[p].name);
    }
  }
  std::string text = changed.empty() ? ""
                                     : concat(" It changes ", joined(changed), ", which ",
                                              changed.size() > 1 ? "are" : "is", " marked as sensitive.");
  if (held.empty()) return text;
  if (held.size() > most_named) return concat(text, " The ", held.size(), " sensitive features were held fixed.");
  return concat(text, " The sensitive feature", held.size() > 1 ? "s " : " ", joined(held),
                held.size() > 1 ? " were" : " was", " held fixed.");
}

/// Says how well the anchor's conditions keep the decision. The page lists them below.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string keeping_remark(const Anchor& rule) {
  if (rule.samples == 0) return "The search ended before it could test a rule.";
  const char* const verdict = rule.status == AnchorStatus::falls_short ? "The search found no reliable rule. " : "";
  const std::string kept = concat(rule.range ? "The output stays in its range for " : "The decision is the same for ",
                                  rule.precision == 1 ? "all" : percent(rule.precision) + " of", ' ', rule.samples);
  if (rule.conditions.empty()) {
    return concat(rule.status == AnchorStatus::trivial ? "No condition is needed. " : verdict, kept,
                  " rows drawn from the background.");
  }
  constexpr Index too_few_for_share = 10;
  const std::string covered =
      rule.covered_rows < too_few_for_share ? concat(rule.covered_rows) : percent(rule.coverage);
  return concat(verdict, kept, " rows that were made to meet the rule below. Of the background's rows, ", covered,
                rule.covered_rows == 1 ? " meets" : " meet", " it already.");
}

/// Reconciles a rule with a changed row that turns the decision.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string beside_change(const Anchor& rule, const Counterfactual& answer) {
  const char* const ending = ", and the changed row is one of the exceptions.";
  if (rule.conditions.empty()) return concat("Both are true: not every row gets this decision", ending);
  List<std::string> broken;
  for (const Condition& condition : rule.conditions) {
    const std::string quoted = results::in_quotes(condition.text);
    const bool is_repeated = !broken.empty() && broken.back() == quoted;
    if (!condition.holds(answer.point[condition.feature]) && !is_repeated) broken.push_back(quoted);
  }
  if (!broken.empty()) {
    return concat("The two agree: the change breaks the rule's condition", broken.size() > 1 ? "s " : " ",
                  joined(broken), '.');
  }
  const std::string exception =
      rule.precision < 1 ? concat("holds for ", percent(rule.precision), " of such rows, not for all")
                         : concat("held for all ", rule.samples, " rows that were tried, which is no proof for others");

  List<std::string> outside;
  for (const Change& change : answer.changes) {
    const auto is_about_it = [&](const Condition& condition) {
      return answer.players.holding(condition.feature) == answer.players.holding(change.feature);
    };
    if (std::none_of(rule.conditions.begin(), rule.conditions.end(), is_about_it)) outside.push_back(change.name);
  }
  std::string how = ", since the change stays within its conditions";
  if (!outside.empty()) {
    how = ", which says nothing about " +
          (outside.size() > most_changes_in_sentence ? concat(outside.size(), " of its changes") : joined(outside));
  }
  return concat("Both are true: the changed row still meets the rule", how, ". The rule ", exception, ending);
}

/// Says why a case's anchor and counterfactual do not contradict each other. It is empty if they are about different
/// decisions, or there is nothing to reconcile.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string reconciliation(const Anchor& rule, const Counterfactual& answer) {
  const std::optional<double> cutoff = cutoff_in(rule.about);
  const bool is_same_decision = !rule.range && answer.target_class && cutoff == cutoff_in(answer.about) &&
                                (!cutoff || rule.output == answer.output);
  if (!is_same_decision || rule.samples == 0 || answer.status == CounterfactualStatus::already_met) return "";
  if (answer.status == CounterfactualStatus::found) return beside_change(rule, answer);
  if (rule.precision == 1) return "The two agree: no row that was tried under the rule gets another decision either.";
  return concat("Both are true: ", percent(1 - rule.precision),
                rule.conditions.empty() ? " of all rows" : " of the rows under the rule",
                " get another decision, but they differ from this one in ways that ",
                answer.status == CounterfactualStatus::impossible
                    ? "the constraints do not allow."
                    : "the constraints do not allow, or that the search did not reach.");
}

}  // namespace limpid::detail::study
