#pragma once
#include <algorithm>
#include <array>
#include <limpid/detail/config.hpp>
#include <limpid/detail/text/utf8.hpp>
#include <span>

// What part a character plays in dividing a text. This is a coarse form of the classes of Unicode's word boundaries
// (UAX 29). What the table does not list is a letter, which also serves the vowel signs of scripts that use spaces.
namespace limpid::detail::text {

enum class CharacterKind : unsigned char {
  letter,
  digit,
  katakana,
  ideograph,   ///< It is a token by itself. Hiragana are too.
  consonant,   ///< It starts a cluster in Thai, Lao, Khmer or Myanmar, which have no spaces between words.
  lead_vowel,  ///< In those scripts, it belongs to the consonant after it.
  tail_vowel,  ///< In those scripts, it belongs to the consonant before it.
  stacker,     ///< In those scripts, it puts the next consonant beneath the last.
  emoji,
  flag_half,  ///< Two of these spell a country, and show as its flag.
  mark,       ///< It takes no room, and belongs to the character before it.
  space,
  sign,  ///< Punctuation, or a symbol.
};

struct KindRange {
  unsigned first;
  unsigned last;
  CharacterKind kind;
};

inline constexpr unsigned zero_width_joiner = 0x200D;
inline constexpr unsigned emoji_selector = 0xFE0F;  // It asks for the character before it to be drawn as an emoji.

/// Returns the ranges, which rise and do not overlap.
LIMPID_DEFERRED
[[nodiscard]] std::span<const KindRange> kind_ranges() {
  using enum CharacterKind;
  // clang-format off
  static constexpr auto ranges = std::to_array<KindRange>({
      // ASCII and Latin-1
      {0x00, 0x20, space}, {0x21, 0x2F, sign}, {0x30, 0x39, digit}, {0x3A, 0x40, sign}, {0x5B, 0x60, sign},
      {0x7B, 0x7E, sign}, {0x7F, 0xA0, space}, {0xA1, 0xA9, sign}, {0xAB, 0xAC, sign}, {0xAD, 0xAD, mark},
      {0xAE, 0xB1, sign}, {0xB4, 0xB4, sign}, {0xB6, 0xB8, sign}, {0xBB, 0xBB, sign}, {0xBF, 0xBF, sign},
      {0xD7, 0xD7, sign}, {0xF7, 0xF7, sign},
      // Accents, Greek, Cyrillic, Armenian, Hebrew and Arabic
      {0x300, 0x36F, mark}, {0x37E, 0x37E, sign}, {0x387, 0x387, sign}, {0x483, 0x489, mark}, {0x55D, 0x55D, sign},
      {0x589, 0x58F, sign}, {0x591, 0x5BD, mark}, {0x5BE, 0x5BE, sign}, {0x5BF, 0x5BF, mark}, {0x5C0, 0x5C0, sign},
      {0x5C1, 0x5C2, mark}, {0x5C3, 0x5C3, sign}, {0x5F4, 0x5F4, sign}, {0x606, 0x60F, sign}, {0x610, 0x61A, mark},
      {0x61B, 0x61B, sign}, {0x61C, 0x61C, mark}, {0x61D, 0x61F, sign}, {0x64B, 0x65F, mark}, {0x660, 0x669, digit},
      {0x66A, 0x66D, sign}, {0x670, 0x670, mark}, {0x6D4, 0x6D4, sign}, {0x6F0, 0x6F9, digit}, {0x700, 0x70D, sign},
      // The scripts of India
      {0x964, 0x965, sign}, {0x966, 0x96F, digit}, {0x970, 0x970, sign}, {0x9E6, 0x9EF, digit}, {0x9F2, 0x9F3, sign},
      {0xA66, 0xA6F, digit}, {0xAE6, 0xAEF, digit}, {0xB66, 0xB6F, digit}, {0xBE6, 0xBEF, digit},
      {0xC66, 0xC6F, digit}, {0xCE6, 0xCEF, digit}, {0xD66, 0xD6F, digit},
      // Thai and Lao
      {0xE01, 0xE2F, consonant}, {0xE30, 0xE30, tail_vowel}, {0xE31, 0xE31, mark}, {0xE32, 0xE33, tail_vowel},
      {0xE34, 0xE3A, mark}, {0xE3F, 0xE3F, sign}, {0xE40, 0xE44, lead_vowel}, {0xE45, 0xE45, tail_vowel},
      {0xE46, 0xE46, consonant}, {0xE47, 0xE4E, mark}, {0xE4F, 0xE4F, sign}, {0xE50, 0xE59, digit},
      {0xE5A, 0xE5B, sign}, {0xE81, 0xEAF, consonant}, {0xEB0, 0xEB0, tail_vowel}, {0xEB1, 0xEB1, mark},
      {0xEB2, 0xEB3, tail_vowel}, {0xEB4, 0xEBC, mark}, {0xEBD, 0xEBD, tail_vowel}, {0xEC0, 0xEC4, lead_vowel},
      {0xEC6, 0xEC6, consonant}, {0xEC8, 0xECE, mark}, {0xED0, 0xED9, digit}, {0xEDC, 0xEDF, consonant},
      // Tibetan, Myanmar, Ethiopic, Khmer and Mongolian
      {0xF01, 0xF17, sign}, {0xF20, 0xF29, digit}, {0xF3A, 0xF3D, sign}, {0x1000, 0x102A, consonant},
      {0x102B, 0x102C, tail_vowel}, {0x102D, 0x1030, mark}, {0x1031, 0x1031, tail_vowel}, {0x1032, 0x1037, mark},
      {0x1038, 0x1038, tail_vowel}, {0x1039, 0x1039, stacker}, {0x103A, 0x103E, mark}, {0x103F, 0x103F, consonant},
      {0x1040, 0x1049, digit}, {0x104A, 0x104B, sign}, {0x104C, 0x1055, consonant}, {0x1056, 0x1059, mark},
      {0x105A, 0x105D, consonant}, {0x105E, 0x1060, mark}, {0x1061, 0x1061, consonant}, {0x1062, 0x1064, tail_vowel},
      {0x1065, 0x1066, consonant}, {0x1067, 0x106D, tail_vowel}, {0x106E, 0x1070, consonant}, {0x1071, 0x1074, mark},
      {0x1075, 0x1081, consonant}, {0x1082, 0x108D, tail_vowel}, {0x108E, 0x108E, consonant},
      {0x108F, 0x108F, tail_vowel}, {0x1090, 0x1099, digit}, {0x109A, 0x109D, tail_vowel}, {0x1360, 0x1368, sign},
      {0x166E, 0x166E, sign}, {0x1680, 0x1680, space}, {0x1780, 0x17B3, consonant}, {0x17B4, 0x17B5, mark},
      {0x17B6, 0x17B6, tail_vowel}, {0x17B7, 0x17BD, mark}, {0x17BE, 0x17C5, tail_vowel}, {0x17C6, 0x17C6, mark},
      {0x17C7, 0x17C8, tail_vowel}, {0x17C9, 0x17D1, mark}, {0x17D2, 0x17D2, stacker}, {0x17D3, 0x17D3, mark},
      {0x17D4, 0x17D6, sign}, {0x17D7, 0x17D7, consonant}, {0x17D8, 0x17DB, sign}, {0x17DD, 0x17DD, mark},
      {0x17E0, 0x17E9, digit}, {0x1800, 0x180A, sign}, {0x1AB0, 0x1AFF, mark}, {0x1DC0, 0x1DFF, mark},
      // Spaces, punctuation and symbols, with the emoji among them
      {0x2000, 0x200B, space}, {0x200C, 0x200F, mark}, {0x2010, 0x2027, sign}, {0x2028, 0x2029, space},
      {0x202A, 0x202E, mark}, {0x202F, 0x202F, space}, {0x2030, 0x205E, sign}, {0x205F, 0x205F, space},
      {0x2060, 0x206F, mark}, {0x20A0, 0x20CF, sign}, {0x20D0, 0x20FF, mark}, {0x2103, 0x2103, sign},
      {0x2109, 0x2109, sign}, {0x2116, 0x2117, sign}, {0x2120, 0x2122, sign}, {0x2190, 0x2319, sign},
      {0x231A, 0x231B, emoji}, {0x231C, 0x23E8, sign}, {0x23E9, 0x23FA, emoji}, {0x23FB, 0x245F, sign},
      {0x2500, 0x25FC, sign}, {0x25FD, 0x2767, emoji}, {0x2768, 0x2775, sign}, {0x2794, 0x27BF, emoji},
      {0x27C0, 0x27FF, sign}, {0x2900, 0x2B1A, sign}, {0x2B1B, 0x2B1C, emoji}, {0x2B1D, 0x2B4F, sign},
      {0x2B50, 0x2B55, emoji}, {0x2B56, 0x2BFF, sign}, {0x2E00, 0x2E7F, sign},
      // Chinese and Japanese
      {0x2E80, 0x2FFF, ideograph}, {0x3000, 0x3000, space}, {0x3001, 0x3004, sign}, {0x3005, 0x3007, ideograph},
      {0x3008, 0x3020, sign}, {0x3021, 0x3029, ideograph}, {0x302A, 0x302F, mark}, {0x3030, 0x3030, sign},
      {0x3031, 0x3035, katakana}, {0x3036, 0x3037, sign}, {0x3038, 0x303C, ideograph}, {0x303D, 0x303F, sign},
      {0x3041, 0x3096, ideograph}, {0x3099, 0x309C, mark}, {0x309D, 0x309F, ideograph}, {0x30A0, 0x30A0, sign},
      {0x30A1, 0x30FA, katakana}, {0x30FB, 0x30FB, sign}, {0x30FC, 0x30FF, katakana}, {0x31F0, 0x31FF, katakana},
      {0x3200, 0xA48C, ideograph}, {0xF900, 0xFAFF, ideograph},
      // Selectors, and forms of full and half width
      {0xFD3E, 0xFD3F, sign}, {0xFE00, 0xFE0F, mark}, {0xFE10, 0xFE19, sign}, {0xFE20, 0xFE2F, mark},
      {0xFE30, 0xFE6B, sign}, {0xFEFF, 0xFEFF, mark}, {0xFF01, 0xFF0F, sign}, {0xFF10, 0xFF19, digit},
      {0xFF1A, 0xFF20, sign}, {0xFF3B, 0xFF40, sign}, {0xFF5B, 0xFF65, sign}, {0xFF66, 0xFF9F, katakana},
      {0xFFE0, 0xFFFC, sign},
      // Emoji with their skin tones, the rarer ideographs, and the tags of flags
      {0x1F000, 0x1F1E5, emoji}, {0x1F1E6, 0x1F1FF, flag_half}, {0x1F200, 0x1F3FA, emoji}, {0x1F3FB, 0x1F3FF, mark},
      {0x1F400, 0x1FAFF, emoji}, {0x20000, 0x3FFFF, ideograph}, {0xE0000, 0xE0FFF, mark}});
  // clang-format on
  return ranges;
}

/// Bytes that are not UTF-8 count as letters, so that a word in Latin-1 stays whole.
LIMPID_DEFERRED
[[nodiscard]] CharacterKind kind_of(unsigned code) {
  const std::span<const KindRange> ranges = kind_ranges();
  const auto found =
      std::partition_point(ranges.begin(), ranges.end(), [code](const KindRange& range) { return range.last < code; });
  return found != ranges.end() && found->first <= code ? found->kind : CharacterKind::letter;
}

[[nodiscard]] inline bool is_among(unsigned code, std::u32string_view characters) {
  return characters.find(static_cast<char32_t>(code)) != std::u32string_view::npos;
}

/// Returns whether a letter is one of Hebrew, Arabic or their neighbours in Unicode.
[[nodiscard]] inline bool runs_leftward(unsigned code) {
  return (code >= 0x590 && code <= 0x8FF) || (code >= 0xFB1D && code <= 0xFEFC);
}

}  // namespace limpid::detail::text
