#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/meaning/labels.hpp>
#include <limpid/detail/results/local.hpp>
#include <limpid/report/method_results.hpp>

// The results about one case, as tables and JSON.
namespace limpid::detail::results {

inline constexpr text::Spellings<CounterfactualStatus, 4> counterfactual_status_names{
    {"found", "already_met", "not_found", "impossible"}};
inline constexpr text::Spellings<AnchorStatus, 3> anchor_status_names{{"found", "trivial", "falls_short"}};
inline constexpr text::Spellings<ConditionKind, 3> condition_kind_names{{"interval", "equals", "is_missing"}};

/// Returns a feature's name, or the state that the surrogate has in its place, such as "city is Lyon".
[[nodiscard]] inline std::string lime_label(const LimeResult& result, Index feature) {
  return result.states[feature].empty() ? result.names[feature] : result.states[feature];
}

/// Most features have no jump, and people then see an empty cell.
[[nodiscard]] inline Cell jump_cell(double jump) { return jump == 0 ? Cell(0.0, "") : signed_cell(jump); }

LIMPID_DEFERRED
void write_lime_member(JsonWriter& json, const LimeEntry& member) {
  json.open('{');
  json.member("feature", member.feature);
  json.member("name", member.name);
  json.member("slope", member.slope);
  json.member("slope_per_unit", member.slope_per_unit);
  json.member("state", member.state);
  json.member("contribution", member.contribution);
  json.member("jump", member.jump);
  json.member("reference", member.reference);
  json.close('}');
}

/// Returns a sentence on what is proved about the cost of an answer that was found.
LIMPID_DEFERRED
[[nodiscard]] std::string cost_summary(const Counterfactual& result) {
  if (result.is_optimal) return concat("Its cost of ", text::rounded(result.cost), " is proved to be the least.");
  if (result.lower_bound <= 0) return concat("It costs ", text::rounded(result.cost), "; a cheaper answer may exist.");
  const int digits = text::digits_to_tell(result.lower_bound, result.cost);
  return concat("It costs ", text::rounded(result.cost, digits), ", and no answer costs less than ",
                text::rounded(result.lower_bound, digits), '.');
}

LIMPID_DEFERRED
[[nodiscard]] std::string counterfactual_summary(const Counterfactual& result) {
  if (result.status == CounterfactualStatus::not_found && result.lower_bound > 0) {
    return concat(result.sentence(), " It would cost at least ", text::rounded(result.lower_bound), '.');
  }
  if (result.status != CounterfactualStatus::found) return result.sentence();
  return concat(result.sentence(), " Distance ", text::rounded(result.distance, 3), " from the case and ",
                text::rounded(result.plausibility, 3),
                " from the nearest other background row, in median absolute deviations. ", cost_summary(result));
}

/// Returns one end of a change. Only a number is a number in CSV; a category is its label.
[[nodiscard]] inline Cell change_cell(const Change& change, double value, const std::string& shown) {
  return change.is_number ? Cell(value, shown) : Cell(shown);
}

/// Returns what an anchor keeps: "class bad", without labels "the second class", or "the output from 2 to 5".
LIMPID_DEFERRED
[[nodiscard]] std::string anchor_subject(const Anchor& result) {
  if (!result.range && result.class_label.empty()) {
    const Task task = result.about.meaning.task;
    const bool has_unknown_labels = task == Task::binary || task == Task::multiclass || task == Task::classification;
    if (has_unknown_labels) return meaning::class_at(result.predicted_class);
    const bool is_amount = task == Task::regression || task == Task::ranking || task == Task::survival;
    for (const Setting& setting : result.about.settings) {
      if (!is_amount || setting.name != "cutoff" || !setting.number) continue;
      return concat("the output ", result.predicted_class == 1 ? "above " : "at or below ", *setting.number);
    }
    return concat("class ", result.predicted_class);
  }
  if (!result.range) return concat("class ", result.class_label);
  if (result.range->lower == -infinity) return concat("the output at or below ", result.range->upper);
  if (result.range->upper == infinity) return concat("the output at or above ", result.range->lower);
  return concat("the output from ", result.range->lower, " to ", result.range->upper);
}

[[nodiscard]] inline const char* anchor_verdict(AnchorStatus status) {
  if (status == AnchorStatus::found) return "This rule keeps";
  if (status == AnchorStatus::trivial) return "No condition is needed to keep";
  return "This rule FALLS SHORT of the precision asked for to keep";
}

LIMPID_DEFERRED
[[nodiscard]] std::string anchor_summary(const Anchor& result) {
  constexpr int digits = 3;
  std::string summary = concat(anchor_verdict(result.status), ' ', anchor_subject(result));
  summary += concat(": precision ", text::rounded(result.precision, digits), " (at least ",
                    text::rounded(result.lower_bound, digits), ") on ", result.samples, " fresh samples.");
  const std::string rows =
      result.coverage_samples > 0 ? concat("estimated from ", result.coverage_samples) : concat(result.covered_rows);
  summary +=
      concat(" It covers ", text::rounded(100 * result.coverage, digits), "% of the background (", rows, " rows)");
  if (!std::isnan(result.observed_precision)) {
    summary += concat(", where its precision is ", text::rounded(result.observed_precision, digits));
  }
  return summary + '.';
}

/// Returns an end of a condition for JSON, in which an open one is null.
[[nodiscard]] inline double closed_end(double end) { return std::isinf(end) ? missing : end; }

}  // namespace limpid::detail::results

namespace limpid {

LIMPID_ENTRY
Presentation ResultTraits<LimeResult>::present(const LimeResult& result) {
  using namespace detail::results;
  Sheet sheet{.header = {"feature", "per SD, or of the state", "per unit", "contribution", "of it a jump", "against"}};
  for (const Index j : result.selected) {
    sheet.rows.push_back({lime_label(result, j), signed_cell(result.slopes[j]), result.slopes_per_unit[j],
                          signed_cell(result.contributions[j]), jump_cell(result.jumps[j]), result.references[j]});
    for (const LimeEntry& member : result.members) {
      if (result.players.holding(member.feature) != j || result.states[j] != result.names[j]) continue;
      sheet.rows.push_back({detail::concat(result.names[j], ": ", member.state.empty() ? member.name : member.state),
                            signed_cell(member.slope), member.slope_per_unit, signed_cell(member.contribution),
                            jump_cell(member.jump), member.reference});
    }
  }
  return {.title = caption(result.about), .summary = fidelity(result), .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<LimeResult>::write_json(JsonWriter& json, const LimeResult& result) {
  json.member("features", result.names);
  json.member("slopes", result.slopes);
  json.member("slopes_per_unit", result.slopes_per_unit);
  json.member("states", result.states);
  json.member("contributions", result.contributions);
  json.member("selected", result.selected);
  json.member("intercept", result.intercept);
  json.member("prediction", result.prediction);
  json.member("r2", result.r2);
  json.member("effective_samples", result.effective_samples);
  json.member("is_collapsed", result.is_collapsed);
  json.member("is_flat", result.is_flat);
  json.member("output", result.output);
  json.member("jumps", result.jumps);
  json.member("references", result.references);
  json.key("members").open('[');
  for (const LimeEntry& member : result.members) detail::results::write_lime_member(json, member);
  json.close(']');
}

LIMPID_ENTRY
Presentation ResultTraits<Counterfactual>::present(const Counterfactual& result) {
  using namespace detail::results;
  Sheet sheet{.header = {"feature", "from", "to"}};
  for (const Change& change : result.changes) {
    sheet.rows.push_back({with_note(change.name, change.is_derived ? "derived" : ""),
                          change_cell(change, change.from, change.from_text),
                          change_cell(change, change.to, change.to_text)});
  }
  return {.title = caption(result.about, result.output),
          .summary = counterfactual_summary(result),
          .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<Counterfactual>::write_json(JsonWriter& json, const Counterfactual& result) {
  json.member("status", detail::results::counterfactual_status_names(result.status));
  json.member("point", Row(result.point.data(), static_cast<std::size_t>(result.point.size())));
  json.key("changes").list(result.changes, [&](const Change& change) {
    json.open('{').member("feature", change.feature).member("name", change.name);
    json.member("from", change.from).member("to", change.to);
    json.member("from_text", change.from_text).member("to_text", change.to_text);
    json.member("is_derived", change.is_derived).close('}');
  });
  json.member("before", result.before);
  json.member("after", result.after);
  if (result.target_class) json.member("class", *result.target_class);
  if (!result.class_label.empty()) {
    json.member("class_label", result.class_label).member("own_class_label", result.own_class_label);
  }
  json.member("is_borderline", result.is_borderline);
  json.member("is_valid", result.is_valid);
  json.member("sparsity", result.sparsity);
  json.member("distance", result.distance);
  json.member("plausibility", result.plausibility);
  json.member("cost", result.cost).member("lower_bound", result.lower_bound).member("is_optimal", result.is_optimal);
  json.member("sentence", result.sentence());
}

LIMPID_ENTRY
Presentation ResultTraits<Anchor>::present(const Anchor& result) {
  using namespace detail::results;
  Sheet sheet{.header = {"condition"}};
  for (Index i = 0; i < result.conditions.size(); ++i) {
    const std::string& text = result.conditions[i].text;
    if (i == 0 || text != result.conditions[i - 1].text) sheet.rows.push_back({text});
  }
  return {.title = caption(result.about, result.output), .summary = anchor_summary(result), .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<Anchor>::write_json(JsonWriter& json, const Anchor& result) {
  using namespace detail::results;
  json.member("status", anchor_status_names(result.status));
  json.member("rule", result.rule());
  json.key("conditions").list(result.conditions, [&](const Condition& condition) {
    json.open('{').member("feature", condition.feature).member("kind", condition_kind_names(condition.kind));
    json.member("lower", closed_end(condition.lower)).member("upper", closed_end(condition.upper));
    if (!condition.missing_values.empty()) json.member("missing_values", condition.missing_values);
    json.member("text", condition.text).close('}');
  });
  json.member("class", result.predicted_class);
  if (!result.class_label.empty()) json.member("class_label", result.class_label);
  if (result.range) {
    json.key("range").open('{');
    json.member("lower", closed_end(result.range->lower)).member("upper", closed_end(result.range->upper)).close('}');
  }
  json.member("precision", result.precision);
  json.member("lower_bound", result.lower_bound);
  json.member("samples", result.samples);
  json.member("coverage", result.coverage);
  json.member("covered_rows", result.covered_rows);
  json.member("coverage_samples", result.coverage_samples);
  json.member("observed_precision", result.observed_precision);
}

LIMPID_ENTRY
Presentation ResultTraits<Reasons>::present(const Reasons& result) {
  using namespace detail::results;
  Sheet sheet{.header = {"code", "reason", "contribution", "note"}};
  for (const Reason& reason : result.reasons) {
    sheet.rows.push_back({reason.code, reason.text, signed_cell(reason.contribution),
                          reason.nearly_ties ? "nearly ties with the next" : ""});
  }
  const bool is_assumed = !result.assumed_adverse.empty();
  std::string summary;
  if (is_assumed) {
    summary = "It is only assumed that " + result.assumed_adverse + " is adverse; if not, give the option 'adverse'.";
  } else if (!result.adverse_class.empty()) {
    summary = "The adverse class is '" + result.adverse_class + "'.";
  }
  const auto say = [&](const std::string& sentence) { summary += (summary.empty() ? "" : " ") + sentence; };
  if (result.undecided > 0) {
    say(detail::concat("The sampling error leaves ", result.undecided, " more undecided; allow more coalitions."));
  } else if (result.reasons.empty()) {
    say(is_assumed ? "No contribution leads toward " + result.assumed_adverse + '.' : "No contribution is adverse.");
  }
  return {
      .title = "Reasons from " + caption(result.about, result.output), .summary = summary, .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<Reasons>::write_json(JsonWriter& json, const Reasons& result) {
  json.key("reasons").list(result.reasons, [&](const Reason& reason) {
    json.open('{').member("code", reason.code).member("text", reason.text);
    json.member("features", reason.features).member("contribution", reason.contribution);
    json.member("is_missing", reason.is_missing).member("nearly_ties", reason.nearly_ties);
    json.member("value_text", reason.value_text).close('}');
  });
  json.member("adverse_class", result.adverse_class).member("undecided", result.undecided);
  json.member("assumed_adverse", result.assumed_adverse);
}

LIMPID_ENTRY
Presentation ResultTraits<Stability>::present(const Stability& result) {
  Sheet sheet{.header = {"feature", "share of runs", "mean", "sd"}};
  for (const Index j : largest(result.selected_share, result.names.size())) {
    if (result.selected_share[j] <= 0) break;
    sheet.rows.push_back(
        {result.names[j], result.selected_share[j], detail::results::signed_cell(result.mean[j]), result.sd[j]});
  }
  return {.title = detail::results::stability_title(result), .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<Stability>::write_json(JsonWriter& json, const Stability& result) {
  json.member("runs", result.runs);
  json.member("top", result.top);
  json.member("features", result.names);
  json.member("selected_share", result.selected_share);
  json.member("mean", result.mean);
  json.member("sd", result.sd);
}

LIMPID_ENTRY
Presentation ResultTraits<Agreement>::present(const Agreement& result) {
  Sheet sheet{.header = {"measure", "value"}};
  sheet.rows.push_back({"rank correlation", result.rank_correlation});
  sheet.rows.push_back({"overlap", result.top_overlap});
  sheet.rows.push_back({"same sign", result.sign_agreement});
  return {.title = detail::concat("Agreement, with the largest ", result.top), .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<Agreement>::write_json(JsonWriter& json, const Agreement& result) {
  json.member("top", result.top);
  json.member("rank_correlation", result.rank_correlation);
  json.member("top_overlap", result.top_overlap);
  json.member("sign_agreement", result.sign_agreement);
}

}  // namespace limpid
