#pragma once
#include <algorithm>
#include <limpid/core/types.hpp>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/text/character_kinds.hpp>
#include <limpid/detail/text/strings.hpp>

// An SVG cannot measure its text, so the layout estimates it. The widths are pixels of Helvetica or Arial at a size of
// 12, a little on the wide side: too much wastes room, and too little makes labels overlap.
namespace limpid::detail::svg {

LIMPID_DEFERRED
[[nodiscard]] double character_width(unsigned code) {
  constexpr double narrow = 4.2;
  constexpr double usual = 7.2;
  constexpr double capital = 8.8;  // Accented letters, Greek and Cyrillic count as capitals.
  constexpr double wide = 11;
  constexpr double square = 13;
  constexpr double picture = 15;
  constexpr unsigned first_hebrew = 0x590;  // From here to Tibetan, letters are joined or stacked.
  constexpr unsigned last_tibetan = 0xFFF;
  constexpr unsigned first_square = 0x3000;  // From here on: Chinese, Japanese and Korean.

  if (text::is_among(code, U" .,:;'|!()ijlftrI\u2018\u2019\u201C\u201D")) return narrow;
  if (text::is_among(code, U"mwMW@%<>=+")) return wide;
  if (code < text::first_beyond_ascii) return code >= 'A' && code <= 'Z' ? capital : usual;
  switch (text::kind_of(code)) {
    case text::CharacterKind::mark:
    case text::CharacterKind::stacker: return 0;
    case text::CharacterKind::emoji: return picture;
    case text::CharacterKind::flag_half: return picture / 2;
    default: break;
  }
  if (code >= first_square) return square;
  return code >= first_hebrew && code <= last_tibetan ? usual : capital;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] double text_width(std::string_view words) {
  double width = 0;
  text::for_each_character(words, [&](const text::Character& character, std::string_view /*bytes*/) {
    width += character_width(character.code);
  });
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
  const double whole = text_width(text);
  std::size_t head_end = 0;
  std::size_t tail_start = 0;
  double so_far = 0;
  text::for_each_character(text, [&](const text::Character& character, std::string_view bytes) {
    const double own = character_width(character.code);
    const auto start = static_cast<std::size_t>(bytes.data() - text.data());
    if (whole - so_far > tail_room || (own == 0 && start == tail_start)) tail_start = start + bytes.size();
    so_far += own;
    if (so_far <= head_room) head_end = start + bytes.size();
  });
  return concat(text.substr(0, head_end), "…", text.substr(tail_start));
}

/// Breaks a text at spaces into lines of at most `width`. A long word, and the last of `most_lines`, may be wider.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<std::string_view> wrapped(std::string_view words, double width, Index most_lines) {
  List<std::string_view> lines;
  for (words = text::trimmed(words); !words.empty(); words = text::trimmed(words.substr(lines.back().size()))) {
    std::size_t end = lines.size() + 1 < most_lines ? words.find(' ') : words.size();
    while (end < words.size()) {
      const std::size_t next = words.find(' ', end + 1);
      if (text_width(words.substr(0, next)) > width) break;
      end = next;
    }
    lines.push_back(words.substr(0, end));
  }
  return lines;
}

}  // namespace limpid::detail::svg
