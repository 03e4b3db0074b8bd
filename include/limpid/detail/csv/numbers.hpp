#pragma once
#include <cassert>
#include <cmath>
#include <limpid/detail/charconv.hpp>
#include <limpid/detail/files/complaints.hpp>
#include <limpid/detail/text/spellings.hpp>
#include <limpid/detail/text/strings.hpp>

// Reads a cell as a number in the ways that people write one, or as a missing value.
namespace limpid::detail::csv {

/// Stands for a decimal mark that is not known.
inline constexpr char no_mark = 0;

/// The decimal mark of a file, as far as its numbers reveal it.
struct Decimals {
  char mark = no_mark;  ///< Otherwise '.' or ','.
  char separator = ',';

  /// Returns whether 1.234 can only be a little above 1. Semicolons hint at a locale in which it is above 1000.
  [[nodiscard]] bool point_is_safe() const { return mark == '.' || (mark == no_mark && separator != ';'); }
};

/// The word must be in lower case.
[[nodiscard]] inline bool is_missing_word(std::string_view word) {
  return text::is_one_of(word, {"", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "\\n", "?"});
}

LIMPID_DEFERRED
[[nodiscard]] bool is_missing_cell(std::string_view cell) {
  return is_missing_word(text::lower_case(text::trimmed(cell)));
}

/// Returns the digits at the front of `rest`, and takes them off.
inline std::string_view take_digits(std::string_view& rest) {
  const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
  rest.remove_prefix(digits.size());
  return digits;
}

/// Returns the number that the cell spells if `mark` is the decimal mark. Digits may be grouped in threes by the other
/// mark, by spaces or by apostrophes.
LIMPID_DEFERRED
[[nodiscard]] std::optional<double> parse_with_mark(std::string_view cell, char mark) {
  constexpr std::string_view minus_sign = "\xE2\x88\x92";
  constexpr std::string_view narrow_no_break_space = "\xE2\x80\xAF";
  constexpr std::size_t group_digits = 3;

  std::string plain;  // The same number as `from_chars` reads it.
  if (text::take_prefix(cell, "-") || text::take_prefix(cell, minus_sign)) {
    plain += '-';
  } else {
    text::take_prefix(cell, "+");
  }

  const std::string_view lead = take_digits(cell);
  plain += lead;
  const bool can_lead_groups = !lead.empty() && lead.size() <= group_digits && lead[0] != '0';
  const std::array<std::string_view, 5> gaps{mark == '.' ? "," : ".", " ", "'", text::no_break_space,
                                             narrow_no_break_space};
  for (const std::string_view gap : gaps) {
    while (text::take_prefix(cell, gap)) {
      const std::string_view group = take_digits(cell);
      if (!can_lead_groups || group.size() != group_digits) return std::nullopt;
      plain += group;
    }
  }

  // What remains is a fraction and an exponent, or a word such as "inf".
  const bool has_second_sign = cell.starts_with('-');
  if (has_second_sign || (mark != '.' && text::contains(cell, '.'))) return std::nullopt;
  for (const char c : cell) plain += c == mark ? '.' : c;
  return text::parse_number(plain);
}

/// Tools write numbers with an exponent in their own way, so such a cell neither follows the file's mark nor proves it.
[[nodiscard]] inline bool has_exponent(std::string_view cell) {
  return cell.find_first_of("eE") != std::string_view::npos;
}

/// Returns the only decimal mark with which the cell is a number, or `no_mark`.
LIMPID_DEFERRED
[[nodiscard]] char proven_mark(std::string_view cell) {
  if (cell.find_first_of(".,") == std::string_view::npos || has_exponent(cell)) return no_mark;
  cell = text::trimmed(cell);
  const bool fits_point = parse_with_mark(cell, '.').has_value();
  const bool fits_comma = parse_with_mark(cell, ',').has_value();
  if (fits_point == fits_comma) return no_mark;
  return fits_point ? '.' : ',';
}

/// Returns the number that the cell spells with either mark. If the two differ, as for 1,234, the mark is taken as a
/// decimal one where the separator agrees: a comma between semicolons, or a point between any others.
LIMPID_DEFERRED
[[nodiscard]] std::optional<double> parse_with_either_mark(std::string_view cell, char separator) {
  const std::optional<double> as_point = parse_with_mark(cell, '.');
  const std::optional<double> as_comma = parse_with_mark(cell, ',');
  if (!as_point) return as_comma;
  if (!as_comma || *as_point == *as_comma || std::isnan(*as_point)) return as_point;
  const bool has_comma = text::contains(cell, ',');
  if (has_comma != (separator == ';')) {
    files::malformed(files::in_quotes(cell), " can mean ", *as_point, " or ", *as_comma, "; state the decimal mark");
  }
  return has_comma ? as_comma : as_point;
}

/// Returns the cell's number, 1 for true and 0 for false, `missing` for a missing value, and nothing for other text.
LIMPID_DEFERRED
[[nodiscard]] std::optional<double> parse_cell(std::string_view cell, const Decimals& decimals) {
  if (decimals.point_is_safe() || !text::contains(cell, '.')) {
    if (const std::optional<double> plain = text::parse_number(cell)) return plain;
  }
  cell = text::trimmed(cell);
  if (cell.empty()) return missing;

  const bool follows_mark = decimals.mark != no_mark && !has_exponent(cell);
  const std::optional<double> number =
      follows_mark ? parse_with_mark(cell, decimals.mark) : parse_with_either_mark(cell, decimals.separator);
  if (number) return number;

  const std::string word = text::lower_case(cell);
  if (is_missing_word(word)) return missing;
  if (word == "true") return 1;
  if (word == "false") return 0;
  return std::nullopt;
}

/// Returns whether the cell is neither a number, with either decimal mark, nor a missing value.
LIMPID_DEFERRED
[[nodiscard]] bool is_word(std::string_view cell) {
  constexpr std::size_t longest_number = 1000;  // Under a wrong separator a whole line is one cell, not worth parsing.
  if (cell.size() > longest_number) return true;
  return !parse_cell(cell, {.mark = '.'}) && !parse_cell(cell, {.mark = ','});
}

/// Reads a record of exactly as many plain numbers or empty cells as `numbers` holds, or returns false. Most records
/// are like this, and they need no splitting, since a number finds its own end.
[[nodiscard]] inline bool parse_plain_numbers(std::string_view record, char separator, List<double>& numbers) {
  assert(!numbers.empty());
  const char* at = record.data();
  const char* const end = at + record.size();
  for (Index i = 0;; ++i, ++at) {
    numbers[i] = missing;  // Where there is no number, `from_chars` leaves this and does not advance.
    const auto [next, error] = read_number(at, end, numbers[i]);
    at = next;
    if (error == std::errc::result_out_of_range) return false;
    if (i + 1 == numbers.size()) return at == end;
    if (at == end || *at != separator) return false;
  }
}

}  // namespace limpid::detail::csv
