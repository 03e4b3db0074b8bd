#pragma once
#include <limpid/detail/text/numbers.hpp>

// How lists and figures are written in plain sentences.
namespace limpid::detail::results {

/// Figures in sentences and on the report's page have this many significant digits.
inline constexpr int plain_digits = 3;

/// Returns "a, b and c".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string joined(const List<std::string>& parts) {
  std::string text;
  for (Index i = 0; i < parts.size(); ++i) {
    if (i > 0) text += i + 1 == parts.size() ? " and " : ", ";
    text += parts[i];
  }
  return text;
}

/// Returns "a, b, c, d and 3 more". It names a single further one rather than count it.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string some_of(List<std::string> names, Index most_named = 4) {
  if (const Index rest = names.size() - most_named; rest > 1) {
    names.resize(most_named);
    names.push_back(concat(rest, " more"));
  }
  return joined(names);
}

/// Returns the words between curly quotation marks.
[[nodiscard]] inline std::string in_quotes(std::string_view words) { return concat("“", words, "”"); }

/// Returns "1,250,000".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string with_commas(Index count) {
  std::string digits = concat(count);
  for (Index at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(static_cast<std::size_t>(at), ",");
  return digits;
}

/// Returns the fewest digits, from `digits` up, that tell a value from each of the others that differs from it.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] int digits_apart(double value, std::initializer_list<double> others, int digits) {
  for (const double other : others) {
    if (value == other || text::rounded(value, digits) != text::rounded(other, digits)) continue;
    digits = std::max(digits, text::digits_to_tell(value, other));
  }
  return digits;
}

/// Returns a share as "72.3%". It never reads as 0%, as 100% or as `other` unless it is that.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string percent(double share, double other = missing) {
  constexpr double least_shown = 1e-5;
  const double to_all = 1 - share;
  if (share > 0 && share < least_shown && !(other < least_shown)) return "under 0.001%";
  if (to_all > 0 && to_all < least_shown && !(1 - other < least_shown)) return "over 99.999%";
  return text::rounded(100 * share, digits_apart(100 * share, {100, 100 * other}, plain_digits)) + '%';
}

}  // namespace limpid::detail::results
