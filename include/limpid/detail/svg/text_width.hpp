#pragma once
#include <algorithm>
#include <limpid/core/types.hpp>
#include <limpid/detail/concat.hpp>

// An SVG cannot measure its text, so the layout estimates it. The widths are pixels of Helvetica or Arial at a size of
// 12, a little on the wide side: too much wastes room, and too little makes labels overlap.
namespace limpid::detail::svg {

[[nodiscard]] inline bool continues_a_character(char utf8_byte) { return (utf8_byte & 0xC0) == 0x80; }

/// Returns the width of the character that starts with this byte of UTF-8, and 0 for its further bytes.
[[nodiscard]] inline double character_width(char c) {
  constexpr double narrow = 4.2;
  constexpr double usual = 7.2;
  constexpr double capital = 8.8;  // Accented letters and other alphabets count as capitals.
  constexpr double wide = 11;
  constexpr double square = 13;
  constexpr unsigned char first_square_byte = 0xE3;  // From U+3000 on: Chinese, Japanese, Korean and emoji.
  constexpr unsigned char last_ascii_byte = 0x7F;

  const auto byte = static_cast<unsigned char>(c);
  if (byte >= first_square_byte) return square;
  if (continues_a_character(c)) return 0;
  if (std::string_view(" .,:;'|!()ijlftrI").find(c) != std::string_view::npos) return narrow;
  if (std::string_view("mwMW@%<>=+").find(c) != std::string_view::npos) return wide;
  if (byte > last_ascii_byte || (c >= 'A' && c <= 'Z')) return capital;
  return usual;
}

LIMPID_COLD [[nodiscard]] inline double text_width(std::string_view text) {
  double width = 0;
  for (const char c : text) width += character_width(c);
  return width;
}

/// Returns the width of the widest text, but no more than `most`.
LIMPID_DEFERRED
[[nodiscard]] double widest(const List<std::string>& texts, double most) {
  double width = 0;
  for (const std::string& text : texts) width = std::max(width, text_width(text));
  return std::min(width, most);
}

/// Cuts the middle out of a text that is wider than `width`, since long names tend to differ at their ends.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string shortened(std::string_view text, double width) {
  if (text_width(text) <= width) return std::string(text);
  constexpr double ellipsis_width = 12;
  const double head_room = (width - ellipsis_width) * 0.6;
  const double tail_room = (width - ellipsis_width) * 0.4;
  std::size_t head_end = 0;
  for (std::size_t at = 1; text_width(text.substr(0, at)) <= head_room; ++at) {
    if (!continues_a_character(text[at])) head_end = at;
  }
  std::size_t tail_start = text.size();
  for (std::size_t at = text.size() - 1; text_width(text.substr(at)) <= tail_room; --at) {
    if (!continues_a_character(text[at])) tail_start = at;
  }
  return concat(text.substr(0, head_end), "…", text.substr(tail_start));
}

}  // namespace limpid::detail::svg
