#pragma once
#include <limpid/detail/cases/explained_case.hpp>
#include <limpid/detail/columns/one_hot.hpp>
#include <limpid/detail/text/numbers.hpp>

// A variable's values and intervals as people read them.
namespace limpid::detail::cases {

/// The significant digits of a value, unless more are needed to tell it from another.
inline constexpr int usual_digits = 6;

/// Returns a variable's value in a row as a label, the name of a one-hot group's level, "missing" or a number.
LIMPID_DEFERRED
[[nodiscard]] std::string value_text(const Schema& schema, const Variable& variable, const Point& point,
                                     int digits = usual_digits) {
  const Index j = variable.column_in(point);
  if (!variable.is_one_hot || std::isnan(point[j])) return text::value_text(schema[j], point[j], digits);
  return point[j] == 1 ? schema.name(j) : columns::dropped_level_name(*columns::one_hot_group_of(schema, j));
}

/// Returns what the case holds in a variable, such as "city is Lyon" or "debt is missing".
LIMPID_DEFERRED
[[nodiscard]] std::string own_value_text(const ExplainedCase<>& subject, const Variable& variable) {
  return concat(variable.name, " is ", value_text(subject.model.schema(), variable, subject.row));
}

/// Returns "2 < x <= 5", with enough digits to tell the edges from each other and from the value `inside`.
LIMPID_DEFERRED
[[nodiscard]] std::string interval_text(const std::string& name, double lower, double upper, double inside) {
  const bool has_lower = lower > -infinity;
  const bool has_upper = upper < infinity;
  if (!has_lower && !has_upper) return concat(name, " is not missing");
  const int digits = std::max(
      {text::digits_to_tell(lower, upper), text::digits_to_tell(lower, inside), text::digits_to_tell(inside, upper)});
  if (!has_lower) return concat(name, " <= ", text::rounded(upper, digits));
  if (!has_upper) return concat(name, " > ", text::rounded(lower, digits));
  return concat(text::rounded(lower, digits), " < ", name, " <= ", text::rounded(upper, digits));
}

}  // namespace limpid::detail::cases
