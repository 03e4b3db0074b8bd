#pragma once
#include <algorithm>
#include <limpid/core/types.hpp>
#include <limpid/detail/charconv.hpp>
#include <limpid/detail/text/utf8.hpp>
#include <optional>
#include <string>
#include <string_view>

// This folder holds what every layer needs for text. All text is UTF-8, and nothing here depends on the locale.
//
//   utf8.hpp        decodes and encodes characters; character_kinds.hpp says which are letters, spaces, emoji and so on
//   strings.hpp     trims, cuts and lowers text, and reads a number from it
//   numbers.hpp     writes numbers and values for people to read
//   spellings.hpp   gives the values of an enumeration the words that stand for them in files
//   accents.hpp     folds letter case and the two ways to write an accent, with the help of accent_table.hpp
//   label_key.hpp   says when two texts are the same label
//   name_index.hpp  finds a name as it is spelled, or as a person may have typed it
namespace limpid::detail::text {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
inline constexpr std::string_view no_break_space = "\xC2\xA0";

/// From here on, a double may stand for more than one whole number.
inline constexpr double least_inexact_integer = 0x1p53;

[[nodiscard]] inline bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

[[nodiscard]] inline bool contains(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }

[[nodiscard]] inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Returns the text without its outer spaces, no-break ones included.
[[nodiscard]] inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_space(text.front()) ? 1 : no_break_space.size());
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_space(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

/// Returns the small letter for a capital of ASCII, Latin-1, or basic Greek or Cyrillic, and any other code point as it
/// is. In all four, Unicode puts the small letter at the same distance from the capital.
[[nodiscard]] constexpr unsigned small_letter(unsigned code) {
  constexpr unsigned multiplication_sign = 0xD7;
  const bool is_ascii = code >= 'A' && code <= 'Z';
  const bool is_latin = code >= 0xC0 && code <= 0xDE && code != multiplication_sign;
  const bool is_greek = code >= 0x391 && code <= 0x3AB;
  const bool is_cyrillic = code >= 0x410 && code <= 0x42F;
  return is_ascii || is_latin || is_greek || is_cyrillic ? code + ('a' - 'A') : code;
}

/// Returns the text with `small_letter` applied to every character.
LIMPID_DEFERRED
[[nodiscard]] std::string lower_case(std::string_view text) {
  std::string lower;
  for_each_character(text, [&](const Character& character, std::string_view bytes) {
    if (const unsigned lowered = small_letter(character.code); lowered != character.code) {
      append_character(lower, lowered);
    } else {
      lower += bytes;
    }
  });
  return lower;
}

/// Returns the number that the whole text spells, or nothing.
template <class Number = double>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [stop, error] = read_number(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Returns the text before the next `separator`, or all of it, and takes both off the front of `rest`.
inline std::string_view take_until(std::string_view& rest, char separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), taken.size() + 1));
  return taken;
}

/// Takes `prefix` off the front of `rest` if it stands there, and returns whether it did.
inline bool take_prefix(std::string_view& rest, std::string_view prefix) {
  if (!rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

}  // namespace limpid::detail::text
