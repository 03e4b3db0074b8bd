#pragma once
#include <limpid/detail/text/accent_table.hpp>
#include <limpid/detail/text/strings.hpp>

// Unicode writes "é" as one character or as "e" and an accent, and macOS prefers the second. The two look the same.
namespace limpid::detail::text {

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

/// Returns the text with each accent as a character of its own.
LIMPID_DEFERRED
[[nodiscard]] std::string decomposed(std::string_view text) {
  std::string parts;
  for_each_character(text, [&](const Character& character, std::string_view bytes) {
    if (character.is_valid && (bytes.size() == 2 || bytes.size() == 3)) {
      append_parts(parts, character.code);
    } else {
      parts += bytes;
    }
  });
  return parts;
}

/// Returns the same in lower case, for comparing.
LIMPID_DEFERRED
[[nodiscard]] std::string folded(std::string_view text) { return lower_case(decomposed(text)); }

}  // namespace limpid::detail::text
