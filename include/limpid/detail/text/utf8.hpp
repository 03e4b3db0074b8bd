#pragma once
#include <cstddef>
#include <string>
#include <string_view>

// The one place where UTF-8 is decoded and encoded.
namespace limpid::detail::text {

inline constexpr unsigned first_beyond_ascii = 0x80;
inline constexpr unsigned replacement_character = 0xFFFD;

/// A code point and its bytes, or else a stretch of bytes that are not UTF-8.
struct Character {
  unsigned code = replacement_character;
  std::size_t bytes = 1;
  bool is_valid = false;
};

/// Returns whether the byte has the form 10xxxxxx, which all of a character's bytes have but the first.
[[nodiscard]] inline bool continues_a_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

/// Returns the character that `rest` starts with, which must not be empty. Where the bytes are not UTF-8, it takes only
/// as many as could have begun a character, so that it never swallows a part of the next.
[[nodiscard]] inline Character first_character(std::string_view rest) {
  const unsigned lead = static_cast<unsigned char>(rest[0]);
  if (lead < first_beyond_ascii) return {.code = lead, .is_valid = true};
  if (lead < 0xC2 || lead > 0xF4) return {};
  const std::size_t bytes = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  // These limits on the second byte rule out needlessly long forms, surrogates, and what lies beyond U+10FFFF.
  unsigned least = 0x80;
  unsigned most = 0xBF;
  if (lead == 0xE0) least = 0xA0;
  if (lead == 0xED) most = 0x9F;
  if (lead == 0xF0) least = 0x90;
  if (lead == 0xF4) most = 0x8F;
  unsigned code = lead & (0x7FU >> bytes);
  for (std::size_t i = 1; i < bytes; ++i) {
    if (i == rest.size() || !continues_a_character(rest[i])) return {.bytes = i};
    const unsigned byte = static_cast<unsigned char>(rest[i]);
    if (i == 1 && (byte < least || byte > most)) return {};
    code = code << 6U | (byte & 0x3FU);
  }
  return {.code = code, .bytes = bytes, .is_valid = true};
}

/// Calls `visit(character, its bytes)` for each character in turn.
template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    const Character character = first_character(text);
    visit(character, text.substr(0, character.bytes));
    text.remove_prefix(character.bytes);
  }
}

/// Appends a character below U+10000.
inline void append_character(std::string& text, unsigned code) {
  if (code < first_beyond_ascii) {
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

}  // namespace limpid::detail::text
