#pragma once
#include <cmath>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/text/accents.hpp>

// Says when two texts are the same label. A label's *key* is what survives a spreadsheet, a data frame or a typist.
namespace limpid::detail::text {

/// From 2^53 on, several whole numbers share one double.
inline constexpr double inexact_from = 9007199254740992.0;

inline constexpr std::string_view decimal_digits = "0123456789";

/// Returns the key of a whole number that is written out, such as "+007.0", or nothing. It keeps every digit.
LIMPID_DEFERRED
[[nodiscard]] std::optional<std::string> whole_number_key(std::string_view text) {
  const bool is_negative = take_prefix(text, "-");
  if (!is_negative) take_prefix(text, "+");
  const std::string_view digits = take_until(text, '.');
  const bool is_whole = text.find_first_not_of('0') == std::string_view::npos;
  if (digits.empty() || !is_whole || digits.find_first_not_of(decimal_digits) != std::string_view::npos) {
    return std::nullopt;
  }
  const std::size_t first = digits.find_first_not_of('0');
  if (first == std::string_view::npos) return "0";
  return concat(is_negative ? "-" : "", digits.substr(first));
}

/// Returns whether the text begins as `pattern` does, in which 0 stands for any digit.
[[nodiscard]] inline bool begins_like(std::string_view text, std::string_view pattern) {
  if (text.size() < pattern.size()) return false;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '0' ? !contains(decimal_digits, text[i]) : text[i] != pattern[i]) return false;
  }
  return true;
}

/// Returns an ISO date in lower case without what says nothing: the mark of UTC, and the zeros at the end of its time.
/// Any other text comes back as it is.
LIMPID_DEFERRED
[[nodiscard]] std::string without_idle_time(const std::string& text) {
  constexpr std::string_view date = "0000-00-00";
  if (!begins_like(text, date)) return text;
  std::string_view time = std::string_view(text).substr(date.size());
  if (!(take_prefix(time, " ") || take_prefix(time, "t")) || !begins_like(time, "00:00")) return text;
  for (const std::string_view utc : {"z", "+00:00", " utc"}) {
    if (time.ends_with(utc)) time.remove_suffix(utc.size());
  }
  // The fields have fixed widths, so no two times become the same.
  time = time.substr(0, time.find_last_not_of("0:.") + 1);
  return concat(text.substr(0, date.size()), time.empty() ? "" : " ", time);
}

/// Returns the text with one space for each run of spaces of any kind.
LIMPID_DEFERRED
[[nodiscard]] std::string with_single_spaces(std::string_view text) {
  std::string single;
  while (!text.empty()) {
    if (take_prefix(text, no_break_space)) {
      if (!single.ends_with(' ')) single += ' ';
      continue;
    }
    const char c = is_space(text[0]) ? ' ' : text[0];
    if (c != ' ' || !single.ends_with(' ')) single += c;
    text.remove_prefix(1);
  }
  return single;
}

/// Returns a number's value, with 1 for true and 0 for false. Of other text it drops letter case, stray spaces, the way
/// that accents are written, and a date's time of midnight.
LIMPID_DEFERRED
[[nodiscard]] std::string label_key(std::string_view label) {
  label = trimmed(label);
  if (std::optional<std::string> whole = whole_number_key(label)) return std::move(*whole);
  if (const std::optional<double> number = parse_number(label); number && !std::isnan(*number)) {
    return number_text(*number);
  }
  const std::string words = with_single_spaces(folded(label));
  if (words == "true") return "1";
  if (words == "false") return "0";
  return without_idle_time(words);
}

/// Returns whether a label is a whole number that a double cannot tell from its neighbours.
LIMPID_DEFERRED
[[nodiscard]] bool is_long_integer(std::string_view label) {
  return std::abs(parse_number(label).value_or(0)) >= inexact_from && whole_number_key(label).has_value();
}

}  // namespace limpid::detail::text
