#pragma once
#include <limpid/core/schema.hpp>
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/text/strings.hpp>
#include <limpid/io/file.hpp>
#include <unordered_map>

// The meaning of one cell: a number as people write it, a missing value, or a category's label.

namespace limpid::detail::csv {

/// The decimal mark of a file, as far as its numbers reveal it.
struct Decimals {
  char mark = 0;  ///< '.', ',' or 0 if unknown.
  char separator = ',';

  /// Whether 1.234 can only be a little above 1.
  [[nodiscard]] bool point_is_safe() const { return mark == '.' || (mark == 0 && separator != ';'); }
};

[[nodiscard]] inline bool is_missing_word(std::string_view lower) {
  constexpr std::array<std::string_view, 10> words{"", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "\\n", "?"};
  return std::find(words.begin(), words.end(), lower) != words.end();
}

/// The number if `mark` is the decimal mark. Digits may be grouped in threes by the other mark, spaces or apostrophes.
[[nodiscard]] inline std::optional<double> parse_with_mark(std::string_view text, char mark) {
  std::string plain;
  for (const std::string_view sign : {"-", "\xE2\x88\x92", "+"}) {
    if (!text.starts_with(sign)) continue;
    plain = sign == "+" ? "" : "-";
    text.remove_prefix(sign.size());
    break;
  }
  const auto take_digits = [&] {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    plain += digits;
    return digits;
  };
  const std::string_view lead = take_digits();
  for (const std::string_view gap : {mark == '.' ? "," : ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF"}) {
    while (text.starts_with(gap)) {
      text.remove_prefix(gap.size());
      if (lead.empty() || lead.size() > 3 || lead[0] == '0' || take_digits().size() != 3) return std::nullopt;
    }
  }
  if (text.starts_with('-')) return std::nullopt;
  for (const char c : text) plain += c == mark ? '.' : c == '.' ? '?' : c;
  return text::parse_number(plain);
}

/// Its mark can only be a decimal one.
[[nodiscard]] inline bool has_exponent(std::string_view cell) {
  return cell.find_first_of("eE") != std::string_view::npos;
}

/// The decimal mark that this cell proves, or 0.
[[nodiscard]] inline char proven_mark(std::string_view cell) {
  if (cell.find_first_of(".,") == std::string_view::npos || has_exponent(cell)) return 0;
  const bool as_point = parse_with_mark(text::trimmed(cell), '.').has_value();
  const bool as_comma = parse_with_mark(text::trimmed(cell), ',').has_value();
  return as_point == as_comma ? '\0' : as_point ? '.' : ',';
}

/// A number, true or false, or NaN for a missing value. Nothing for other text.
[[nodiscard]] inline std::optional<double> parse_cell(std::string_view cell, const Decimals& decimals) {
  if (decimals.point_is_safe() || cell.find('.') == std::string_view::npos) {
    if (const auto number = text::parse_number(cell)) return number;
  }
  cell = text::trimmed(cell);
  if (cell.empty()) return missing;
  if (decimals.mark != 0 && !has_exponent(cell)) {
    if (const auto number = parse_with_mark(cell, decimals.mark)) return number;
  } else {
    const auto as_point = parse_with_mark(cell, '.');
    const auto as_comma = parse_with_mark(cell, ',');
    if (as_point && as_comma && *as_point != *as_comma && !std::isnan(*as_point)) {
      const bool has_comma = cell.find(',') != std::string_view::npos;
      if (has_comma == (decimals.separator == ';')) return has_comma ? as_comma : as_point;
      files::malformed(json::in_quotes(cell), " can mean ", *as_point, " or ", *as_comma, "; state the decimal mark");
    }
    if (as_point || as_comma) return as_point ? as_point : as_comma;
  }
  const std::string lower = text::lower_case(cell);
  if (is_missing_word(lower)) return missing;
  if (lower == "true" || lower == "false") return lower == "true" ? 1 : 0;
  return std::nullopt;
}

/// Reads a record of exactly as many plain numbers or empty cells as `numbers` holds, or returns false. Most records
/// are like this, and a number finds its own end.
[[nodiscard]] inline bool parse_plain_numbers(std::string_view record, char separator, List<double>& numbers) {
  const char* at = record.data();
  const char* const end = at + record.size();
  for (Index i = 0;; ++i, ++at) {
    numbers[i] = missing;
    const auto [next, error] = std::from_chars(at, end, numbers[i]);
    at = next;
    if (error == std::errc::result_out_of_range) return false;
    if (i + 1 == numbers.size()) return at == end;
    if (at == end || *at != separator) return false;
  }
}

/// Reads the cells of one feature.
class CellReader {
 public:
  CellReader(Feature feature, const Decimals& decimals) : feature_(std::move(feature)), decimals_(decimals) {
    for (Index code = 0; code < feature_.labels.size(); ++code) {
      exact_.emplace(feature_.labels[code], code);
      const auto [entry, is_new] = loose_.emplace(loose_form(feature_.labels[code], {'.'}), code);
      if (!is_new) entry->second = ambiguous;
      has_split_accents_ = has_split_accents_ || has_split_accent(feature_.labels[code]);
    }
  }

  [[nodiscard]] double read(std::string_view cell) const {
    if (!feature_.labels.empty()) return read_label(cell);
    if (const auto number = parse_cell(cell, decimals_)) return *number;
    if (feature_.unseen == UnseenLabel::as_missing) return missing;
    if (feature_.kind == Kind::categorical) {
      files::malformed(
          json::in_quotes(cell),
          " is not a category code, and the model's file has no labels for this feature; give the codes, or the "
          "labels in a schema");
    }
    if (proven_mark(cell) != 0) {
      files::malformed(json::in_quotes(cell), " does not have the decimal mark '", decimals_.mark,
                       "' of the other numbers");
    }
    files::malformed(json::in_quotes(cell), " is not a number");
  }

 private:
  static constexpr Index ambiguous = -1;

  /// Such a label looks like its composed twin, so it must not pass for an unseen one.
  static bool has_split_accent(std::string_view text) { return text.find('\xCC') != std::string_view::npos; }

  /// What survives a spreadsheet or a typist: no case or outer spaces, and a number's value rather than its spelling.
  static std::string loose_form(std::string_view label, const Decimals& decimals) {
    const auto number = parse_cell(label, decimals);
    return number && !std::isnan(*number) ? Schema::number_label(*number) : text::lower_case(text::trimmed(label));
  }

  /// A label wins over a word for missing: NA may be Namibia.
  [[nodiscard]] double read_label(std::string_view cell) const {
    if (text::trimmed(cell).empty()) return missing;
    for (const std::string_view spelling : {cell, text::trimmed(cell)}) {
      if (const auto found = exact_.find(std::string(spelling)); found != exact_.end()) {
        return static_cast<double>(found->second);
      }
    }
    const std::string form = loose_form(cell, decimals_);
    const auto found = loose_.find(form);
    if (found != loose_.end() && found->second == ambiguous) {
      files::malformed(json::in_quotes(cell), " could be any of several labels; spell it as in training");
    }
    if (found != loose_.end()) return static_cast<double>(found->second);
    if (has_split_accent(cell) != has_split_accents_ && !json::is_ascii(cell)) {
      files::malformed(json::in_quotes(cell),
                       " is not a label of the model, but only one of them writes accents as separate characters; "
                       "normalise the file to ",
                       has_split_accents_ ? "NFD" : "NFC");
    }
    if (is_missing_word(form) || feature_.unseen == UnseenLabel::as_missing) return missing;
    files::malformed(json::in_quotes(cell), " is not one of the model's ", feature_.labels.size(),
                     " labels for this feature, such as ", json::in_quotes(feature_.labels[0]));
  }

  Feature feature_;
  Decimals decimals_;
  bool has_split_accents_ = false;
  std::unordered_map<std::string, Index> exact_;
  std::unordered_map<std::string, Index> loose_;
};

}  // namespace limpid::detail::csv
