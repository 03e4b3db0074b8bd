#pragma once
#include <limpid/detail/text/character_kinds.hpp>
#include <limpid/shap/text_masker.hpp>

// Divides a text into words in two steps: characters into glyphs, and glyphs into words.
namespace limpid::detail::games {

/// What a reader takes for one sign: a character with its marks, a flag, joined emoji, or a cluster of Thai.
struct Glyph {
  Token bytes;
  unsigned code;  ///< That of its first character.
  text::CharacterKind kind;
};

/// Returns whether a character belongs to the glyph that has this kind so far, and ends in the character `last`.
LIMPID_DEFERRED
[[nodiscard]] bool continues_glyph(text::CharacterKind glyph, unsigned last, text::CharacterKind next) {
  using enum text::CharacterKind;
  switch (next) {
    case mark:
    case stacker: return true;
    case tail_vowel: return glyph == consonant;
    case consonant: return glyph == lead_vowel || (glyph == consonant && text::kind_of(last) == stacker);
    case flag_half: return glyph == flag_half;
    case emoji:
    case sign: return glyph == emoji && last == text::zero_width_joiner;
    default: return false;
  }
}

LIMPID_DEFERRED
[[nodiscard]] List<Glyph> glyphs_of(std::string_view whole) {
  using enum text::CharacterKind;
  List<Glyph> glyphs;
  unsigned last = 0;
  text::for_each_character(whole, [&](const text::Character& character, std::string_view bytes) {
    const text::CharacterKind kind = text::kind_of(character.code);
    if (glyphs.empty() || !continues_glyph(glyphs.back().kind, last, kind)) {
      glyphs.push_back({.bytes = {.start = bytes.data() - whole.data()}, .code = character.code, .kind = kind});
    } else if (kind == consonant) {
      glyphs.back().kind = consonant;
    } else if (kind == flag_half || (character.code == text::emoji_selector && glyphs.back().kind == sign)) {
      glyphs.back().kind = emoji;
    }
    glyphs.back().bytes.length += std::ssize(bytes);
    last = character.code;
  });
  return glyphs;
}

/// Returns whether the glyph is a word or a part of one, and does not just stand between words.
[[nodiscard]] inline bool is_spoken(const Glyph& glyph) {
  using enum text::CharacterKind;
  return glyph.kind != space && glyph.kind != sign && glyph.kind != mark;
}

[[nodiscard]] inline bool are_one_word(const Glyph& before, const Glyph& after) {
  using enum text::CharacterKind;
  if (before.kind == katakana) return after.kind == katakana;
  return (before.kind == letter || before.kind == digit) && (after.kind == letter || after.kind == digit);
}

/// Returns whether a sign holds its two neighbours together, as in "don't" and "1,250.50".
[[nodiscard]] inline bool are_one_word(const Glyph& before, const Glyph& between, const Glyph& after) {
  using enum text::CharacterKind;
  constexpr std::u32string_view apostrophes = U"'\u2019";
  constexpr std::u32string_view within_words = U"\u00B7\u05F4";  // Catalan's middle dot, and Hebrew's gershayim.
  constexpr std::u32string_view within_numbers = U".,\u066B\u066C\u202F\uFF0E";  // Also Arabic, French and full-width.
  if (text::is_among(between.code, apostrophes)) return before.kind != katakana && are_one_word(before, after);
  if (before.kind == letter && after.kind == letter) return text::is_among(between.code, within_words);
  return before.kind == digit && after.kind == digit && text::is_among(between.code, within_numbers);
}

LIMPID_DEFERRED
[[nodiscard]] List<Token> words_among(const List<Glyph>& glyphs) {
  List<Token> words;
  for (Index g = 0; g < glyphs.size(); ++g) {
    const Glyph& glyph = glyphs[g];
    if (!is_spoken(glyph)) continue;
    const bool continues_word =
        (g > 0 && are_one_word(glyphs[g - 1], glyph)) || (g > 1 && are_one_word(glyphs[g - 2], glyphs[g - 1], glyph));
    if (!continues_word) words.push_back(glyph.bytes);
    words.back().length = glyph.bytes.start + glyph.bytes.length - words.back().start;
  }
  return words;
}

}  // namespace limpid::detail::games
