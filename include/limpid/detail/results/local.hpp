#pragma once
#include <limpid/detail/results/sheet.hpp>
#include <limpid/local/agreement.hpp>
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>
#include <limpid/local/lime.hpp>
#include <limpid/local/reasons.hpp>

// The results about one case, as tables and JSON.

namespace limpid::detail::results {

[[nodiscard]] inline std::string lime_label(const LimeResult& result, Index feature) {
  return result.states[feature].empty() ? result.names[feature] : result.states[feature];
}

[[nodiscard]] inline std::string fidelity(const LimeResult& result) {
  return concat("Weighted R² ", text::rounded(result.r2, 3), " on ", text::rounded(result.effective_samples, 1),
                " effective samples. The model gives ", text::rounded(result.prediction), " and the surrogate ",
                text::rounded(result.intercept), '.',
                result.is_collapsed ? " Too few samples have weight: widen the kernel." : "");
}

[[nodiscard]] inline Description describe(const LimeResult& result) {
  Description description{"lime",
                          caption(result.about),
                          fidelity(result),
                          {{"feature", "per SD, or of the state", "per unit", "contribution"}}};
  for (const Index j : result.selected) {
    description.sheet.rows.push_back({lime_label(result, j), signed_cell(result.slopes[j]), result.slopes_per_unit[j],
                                      signed_cell(result.contributions[j])});
  }
  return description;
}

inline void write_members(JsonWriter& json, const LimeResult& result) {
  write_about(json, result.about);
  json.member("features", result.names)
      .member("slopes", result.slopes)
      .member("slopes_per_unit", result.slopes_per_unit)
      .member("states", result.states);
  json.member("contributions", result.contributions)
      .member("selected", result.selected)
      .member("intercept", result.intercept)
      .member("prediction", result.prediction);
  json.member("r2", result.r2)
      .member("effective_samples", result.effective_samples)
      .member("is_collapsed", result.is_collapsed);
}

inline constexpr text::Spellings<CounterfactualStatus, 3> counterfactual_status_names{
    {"found", "already_met", "not_found"}};

[[nodiscard]] inline std::string distances(const Counterfactual& result) {
  return concat("Distance ", text::rounded(result.distance, 3), " from the case and ",
                text::rounded(result.plausibility, 3),
                " from the nearest background row, in median absolute deviations.");
}

[[nodiscard]] inline Description describe(const Counterfactual& result) {
  const bool is_found = result.status == CounterfactualStatus::found;
  Description description{"counterfactual",
                          caption(result.about),
                          result.sentence() + (is_found ? ' ' + distances(result) : ""),
                          {{"feature", "from", "to"}}};
  for (const Change& change : result.changes) {
    const auto cell = [&](double value, const std::string& text) {
      return change.is_number ? Cell(value, text) : Cell(text);
    };
    description.sheet.rows.push_back({change.name + (change.is_derived ? " (derived)" : ""),
                                      cell(change.from, change.from_text), cell(change.to, change.to_text)});
  }
  return description;
}

inline void write_members(JsonWriter& json, const Counterfactual& result) {
  write_about(json, result.about);
  json.member("status", counterfactual_status_names(result.status))
      .member("point", std::span(result.point.data(), result.point.data() + result.point.size()));
  json.key("changes").list(result.changes, [&](const Change& change) {
    json.open('{')
        .member("feature", change.feature)
        .member("name", change.name)
        .member("from", change.from)
        .member("to", change.to);
    json.member("from_text", change.from_text)
        .member("to_text", change.to_text)
        .member("is_derived", change.is_derived)
        .close('}');
  });
  json.member("before", result.before)
      .member("after", result.after)
      .member("is_valid", result.is_valid)
      .member("sparsity", result.sparsity);
  json.member("distance", result.distance)
      .member("plausibility", result.plausibility)
      .member("sentence", result.sentence());
}

inline constexpr text::Spellings<AnchorStatus, 3> anchor_status_names{{"found", "trivial", "falls_short"}};
inline constexpr text::Spellings<ConditionKind, 3> condition_kind_names{{"interval", "equals", "is_missing"}};

[[nodiscard]] inline Description describe(const Anchor& result) {
  const char* const verdict = result.status == AnchorStatus::found ? "This rule keeps class "
                              : result.status == AnchorStatus::trivial
                                  ? "No condition is needed to keep class "
                                  : "This rule FALLS SHORT of the precision asked for class ";
  Description description{
      "anchor",
      caption(result.about),
      concat(verdict, result.predicted_class, ": precision ", text::rounded(result.precision, 3), " (at least ",
             text::rounded(result.lower_bound, 3), ") on ", result.samples, " fresh samples. It covers ",
             text::rounded(100 * result.coverage, 3), "% of the background (", result.covered_rows, " rows)",
             std::isnan(result.observed_precision)
                 ? ""
                 : ", where its precision is " + text::rounded(result.observed_precision, 3),
             '.'),
      {{"condition"}}};
  for (const Condition& condition : result.conditions) description.sheet.rows.push_back({condition.text});
  return description;
}

inline void write_members(JsonWriter& json, const Anchor& result) {
  write_about(json, result.about);
  json.member("status", anchor_status_names(result.status))
      .member("rule", result.rule())
      .key("conditions")
      .list(result.conditions, [&](const Condition& condition) {
        json.open('{').member("feature", condition.feature).member("kind", condition_kind_names(condition.kind));
        json.member("lower", std::isinf(condition.lower) ? missing : condition.lower)
            .member("upper", std::isinf(condition.upper) ? missing : condition.upper);
        json.member("text", condition.text).close('}');
      });
  json.member("class", result.predicted_class)
      .member("precision", result.precision)
      .member("lower_bound", result.lower_bound)
      .member("samples", result.samples);
  json.member("coverage", result.coverage)
      .member("covered_rows", result.covered_rows)
      .member("observed_precision", result.observed_precision);
}

[[nodiscard]] inline Description describe(const Reasons& result) {
  Description description{"reasons",
                          "Reasons from " + caption(result.about),
                          result.reasons.empty() ? "No contribution is adverse." : "",
                          {{"code", "reason", "contribution", "note"}}};
  for (const Reason& reason : result.reasons) {
    description.sheet.rows.push_back({reason.code, reason.text, signed_cell(reason.contribution),
                                      reason.nearly_ties ? "nearly ties with the next" : ""});
  }
  return description;
}

inline void write_members(JsonWriter& json, const Reasons& result) {
  write_about(json, result.about);
  json.key("reasons").list(result.reasons, [&](const Reason& reason) {
    json.open('{')
        .member("code", reason.code)
        .member("text", reason.text)
        .member("features", reason.features)
        .member("contribution", reason.contribution);
    json.member("is_missing", reason.is_missing).member("nearly_ties", reason.nearly_ties).close('}');
  });
}

[[nodiscard]] inline std::string stability_title(const Stability& result) {
  return concat("Among the largest ", result.top, " over the seeds 0 to ", result.runs - 1);
}

[[nodiscard]] inline Description describe(const Stability& result) {
  Description description{"stability", stability_title(result), "", {{"feature", "share of runs", "mean", "sd"}}};
  for (const Index j : largest(result.selected_share, result.names.size())) {
    if (result.selected_share[j] > 0) {
      description.sheet.rows.push_back(
          {result.names[j], result.selected_share[j], signed_cell(result.mean[j]), result.sd[j]});
    }
  }
  return description;
}

inline void write_members(JsonWriter& json, const Stability& result) {
  json.member("runs", result.runs)
      .member("top", result.top)
      .member("features", result.names)
      .member("selected_share", result.selected_share)
      .member("mean", result.mean)
      .member("sd", result.sd);
}

[[nodiscard]] inline Description describe(const Agreement& result) {
  return {"agreement",
          concat("Agreement, with the largest ", result.top),
          "",
          {{"measure", "value"},
           {{"rank correlation", result.rank_correlation},
            {"overlap", result.top_overlap},
            {"same sign", result.sign_agreement}}}};
}

inline void write_members(JsonWriter& json, const Agreement& result) {
  json.member("top", result.top)
      .member("rank_correlation", result.rank_correlation)
      .member("top_overlap", result.top_overlap)
      .member("sign_agreement", result.sign_agreement);
}

}  // namespace limpid::detail::results
