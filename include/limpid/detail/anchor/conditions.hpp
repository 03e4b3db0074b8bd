#pragma once
#include <limpid/detail/anchor/axis.hpp>
#include <limpid/detail/cases/wording.hpp>

// Turns a clause into the conditions of a result, with their words.
namespace limpid::detail::anchor {

/// Returns an interval of an ordered category by its grades: "grade >= good" or "fair <= grade <= great".
LIMPID_DEFERRED
[[nodiscard]] std::string grades_text(const std::string& name, const Feature& feature, const Condition& condition) {
  const double first = std::floor(condition.lower) + 1;
  const double last = std::floor(condition.upper);
  const std::string from = text::value_text(feature, first);
  const std::string to = text::value_text(feature, last);
  if (std::isinf(first) && std::isinf(last)) return concat(name, " is not missing");
  if (first == last || last == 0) return concat(name, " is ", to);
  if (first == static_cast<double>(feature.labels.size() - 1)) return concat(name, " is ", from);
  if (std::isinf(first)) return concat(name, " <= ", to);
  if (std::isinf(last)) return concat(name, " >= ", from);
  return concat(from, " <= ", name, " <= ", to);
}

/// Returns whether, of the few values that a column takes, an interval admits the case's and no other.
[[nodiscard]] inline bool admits_only(const Condition& condition, const columns::Contents& contents, double own) {
  if (contents.shape != columns::Shape::few_values) return false;
  if (std::isinf(condition.lower) && std::isinf(condition.upper)) return false;
  const List<columns::Level>& levels = contents.levels();
  const auto is_own = [&](const columns::Level& level) { return level.value == own; };
  const auto is_other = [&](const columns::Level& level) { return level.value != own && condition.holds(level.value); };
  return std::any_of(levels.begin(), levels.end(), is_own) && std::none_of(levels.begin(), levels.end(), is_other);
}

/// Returns a clause in words. A lower cut right below the case's value would round to that value and seem to exclude
/// it, so it is written with ">=".
LIMPID_DEFERRED
[[nodiscard]] std::string clause_text(const cases::ExplainedCase<>& subject, const cases::Holding& holding,
                                      const Clause& clause) {
  const Schema& schema = subject.model.schema();
  const cases::Variable& variable = subject.variables[clause.variable];
  const Condition& condition = clause.condition;
  const double own = subject.row[condition.feature];
  const bool starts_at_own = condition.lower == just_below(own);
  if (!clause.is_interval() || (starts_at_own && condition.upper == own) ||
      admits_only(condition, holding.contents, own)) {
    return concat(variable.name, " is ", cases::held_text(schema, variable, holding, subject.row));
  }
  if (holding.contents.is_categorical()) return grades_text(variable.name, schema[condition.feature], condition);
  if (!starts_at_own) return cases::interval_text(variable.name, condition.lower, condition.upper, own);
  if (condition.upper == infinity) return concat(variable.name, " >= ", own);
  return concat(variable.name, " >= ", own, " and <= ", condition.upper);
}

/// Appends the conditions of a clause. No one column tells the level of a one-hot group that has none set, so each of
/// its columns then gets a condition, and all have the same words.
LIMPID_DEFERRED
void add_conditions(const cases::ExplainedCase<>& subject, const cases::Holding& holding, const Clause& clause,
                    List<Condition>& conditions) {
  const std::string text = clause_text(subject, holding, clause);
  const bool has_column =
      holding.coding && subject.row[clause.condition.feature] == 1 && holding.level_in(subject.row) >= 0;
  if (!holding.coding || has_column) {
    conditions.push_back(clause.condition);
    conditions.back().text = text;
    return;
  }
  for (const Index j : holding.coding->columns) {
    const double own = subject.row[j];
    if (std::isnan(own)) {
      conditions.push_back({.feature = j, .kind = ConditionKind::is_missing, .text = text});
    } else {
      conditions.push_back({.feature = j, .kind = ConditionKind::equals, .lower = own - 1, .upper = own, .text = text});
    }
  }
}

}  // namespace limpid::detail::anchor
