#pragma once
#include <limpid/detail/svg/naming.hpp>
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>

// LIME, counterfactuals and anchors hold finished phrases, such as "f2 is 1" or "0.1 < f4 <= 0.2". These functions put
// them into the words of a schema that was given afterwards. No number of the result changes.
namespace limpid::detail::svg {

/// Returns a phrase about one column under the schema `shown`. One that has another subject, such as a group, stays.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string reworded(const std::string& phrase, Index column, const Schema& own,
                                               const Schema& shown) {
  const std::string old_name = own.name(column);
  const std::string name = shown.name(column);

  constexpr std::string_view above = " < ";
  if (const std::size_t at = phrase.find(concat(above, old_name, " <= ")); at != std::string::npos) {
    return std::string(phrase).replace(at + above.size(), old_name.size(), name);
  }
  if (!phrase.starts_with(old_name)) return phrase;
  const std::string_view predicate = std::string_view(phrase).substr(old_name.size());
  if (predicate.starts_with(" <") || predicate.starts_with(" >")) return concat(name, predicate);

  constexpr std::string_view is = " is ";
  if (!predicate.starts_with(is)) return phrase;
  const std::string_view value = predicate.substr(is.size());
  const double code = own[column].labels.empty() ? text::parse_number(value).value_or(missing)
                                                 : static_cast<double>(own.find_label(column, value));
  if (!is_code(code, shown[column].labels.size())) return concat(name, predicate);
  return concat(name, is, text::value_text(shown[column], code));
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Counterfactual reworded(const char* function, Counterfactual result, const Schema& given) {
  if (given.empty()) return result;
  const Schema own = result.players.schema();
  result.players = shown_players(function, result.players, given);
  const Schema shown = result.players.schema();
  for (Change& change : result.changes) {
    const bool is_of_a_group = change.name != own.name(change.feature);
    if (is_of_a_group) continue;
    change.name = shown.name(change.feature);
    const Feature& feature = shown[change.feature];
    if (feature.kind != Kind::categorical) continue;
    change.is_number = false;
    change.from_text = text::value_text(feature, change.from);
    change.to_text = text::value_text(feature, change.to);
  }
  return result;
}

/// Returns "Oslo or Lyon" for an interval of a category's codes, or nothing if it holds no label or too many to read.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string labels_within(const Condition& interval, const Feature& feature) {
  constexpr Index most_labels = 12;
  std::string labels;
  Index count = 0;
  for (Index code = 0; code < feature.labels.size(); ++code) {
    if (!interval.holds(static_cast<double>(code))) continue;
    if (++count > most_labels) return "";
    labels += concat(count > 1 ? " or " : "", feature.labels[code]);
  }
  return labels;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Anchor reworded(const char* function, Anchor result, const Schema& given) {
  if (given.empty()) return result;
  const Schema own = result.players.schema();
  result.players = shown_players(function, result.players, given);
  const Schema shown = result.players.schema();
  for (Condition& condition : result.conditions) {
    const Index column = condition.feature;
    const std::string labels = condition.kind == ConditionKind::interval ? labels_within(condition, shown[column]) : "";
    condition.text =
        labels.empty() ? reworded(condition.text, column, own, shown) : concat(shown.name(column), " is ", labels);
  }
  return result;
}

}  // namespace limpid::detail::svg
