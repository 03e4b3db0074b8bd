#pragma once
#include <limpid/detail/text/accent_table.hpp>
#include <limpid/detail/text/strings.hpp>

// Unicode writes "é" as one character or as "e" and an accent, and macOS prefers the second. The two look the same.
namespace limpid::detail::text {

/// Appends a character below U+10000 as UTF-8.
inline void append_character(std::string& text, unsigned code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  if (code < 0x800) {
    text += static_cast<char>(0xC0U | code >> 6U);
  } else {
    text += static_cast<char>(0xE0U | code >> 12U);
    text += static_cast<char>(0x80U | (code >> 6U & 0x3FU));
  }
  text += static_cast<char>(0x80U | (code & 0x3FU));
}

/// Appends the parts of a character: a letter and its accents, or the sounds of a Korean syllable.
LIMPID_DEFERRED
void append_parts(std::string& text, unsigned code) {
  // Unicode numbers the syllables by their first consonant, their vowel, and their last consonant, which may be none.
  constexpr unsigned first_syllable = 0xAC00;
  constexpr unsigned last_syllable = 0xD7A3;
  constexpr unsigned first_lead = 0x1100;
  constexpr unsigned first_vowel = 0x1161;
  constexpr unsigned no_tail = 0x11A7;
  constexpr unsigned vowels = 21;
  constexpr unsigned tails = 28;
  if (code >= first_syllable && code <= last_syllable) {
    const unsigned syllable = code - first_syllable;
    append_character(text, first_lead + syllable / (vowels * tails));
    append_character(text, first_vowel + syllable / tails % vowels);
    if (syllable % tails != 0) append_character(text, no_tail + syllable % tails);
    return;
  }
  const auto found = std::lower_bound(composed_letters.begin(), composed_letters.end(), code);
  if (found == composed_letters.end() || *found != code) {
    append_character(text, code);
    return;
  }
  const auto position = static_cast<std::size_t>(found - composed_letters.begin());
  append_parts(text, their_bases[position]);
  append_character(text, their_accents[position]);
}

/// Returns the number of bytes in the character that `rest` starts with if that is 2 or 3, and otherwise 1.
[[nodiscard]] inline std::size_t bytes_to_decode(std::string_view rest) {
  const unsigned lead = static_cast<unsigned char>(rest[0]);
  if (lead < 0xC2 || lead > 0xEF) return 1;
  const std::size_t length = lead < 0xE0 ? 2 : 3;
  for (std::size_t i = 1; i < length; ++i) {
    if (i == rest.size() || (static_cast<unsigned char>(rest[i]) & 0xC0U) != 0x80U) return 1;
  }
  return length;
}

/// Returns the text with each accent as a character of its own.
LIMPID_DEFERRED
[[nodiscard]] std::string decomposed(std::string_view text) {
  std::string parts;
  while (!text.empty()) {
    const std::size_t length = bytes_to_decode(text);
    if (length == 1) {
      parts += text[0];
    } else {
      unsigned code = static_cast<unsigned char>(text[0]) & (length == 2 ? 0x1FU : 0x0FU);
      for (const char trail : text.substr(1, length - 1)) code = code << 6U | (static_cast<unsigned>(trail) & 0x3FU);
      append_parts(parts, code);
    }
    text.remove_prefix(length);
  }
  return parts;
}

/// Returns the same in lower case, for comparing.
LIMPID_DEFERRED
[[nodiscard]] std::string folded(std::string_view text) { return lower_case(decomposed(text)); }

}  // namespace limpid::detail::text
