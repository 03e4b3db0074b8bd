#pragma once
#include <limpid/core/about.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/detail/text/spellings.hpp>
#include <limpid/io/json_writer.hpp>

namespace limpid::detail::results {

/// A number, rounded for people and exact in CSV, or a text.
struct Cell {
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Cell(Number value) : number(static_cast<double>(value)), text(std::isnan(*number) ? "" : text::rounded(*number)) {}
  Cell(std::string value) : text(std::move(value)) {}
  Cell(const char* value) : text(value) {}
  Cell(double value, std::string shown) : number(value), text(std::move(shown)) {}

  std::optional<double> number;
  std::string text;
};

[[nodiscard]] inline Cell signed_cell(double value) { return {value, text::with_sign(value)}; }

[[nodiscard]] inline Cell value_cell(const Feature& feature, double value) {
  return feature.labels.empty() ? Cell(value, text::value_text(feature, value))
                                : Cell(text::value_text(feature, value));
}

/// The one tabular form of a result, from which its text, CSV and HTML are made.
struct Sheet {
  List<std::string> header{};
  List<List<Cell>> rows{};
};

/// How a result shows itself.
struct Description {
  std::string_view type;  ///< In JSON.
  std::string title{};    ///< The method and its settings.
  std::string summary{};  ///< The answer in words, and how good it is.
  Sheet sheet{};
  Index rows_shown = 200;  ///< In text. CSV has them all.
};

/// Control characters become spaces, so that a name cannot break a line or steer a terminal.
[[nodiscard]] inline std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }, ' ');
  return text;
}

[[nodiscard]] inline Index count_characters(std::string_view utf8) {
  return std::count_if(utf8.begin(), utf8.end(), [](char c) { return (c & 0xC0) != 0x80; });
}

/// Numbers stand to the right of their column, and texts to the left.
[[nodiscard]] inline std::string aligned_text(const Sheet& sheet) {
  const List<Cell> header(sheet.header.begin(), sheet.header.end());
  const auto line = [&](Index i) -> const List<Cell>& { return i == 0 ? header : sheet.rows[i - 1]; };
  List<Index> widths(header.size(), 0);
  List<char> has_numbers(header.size(), 0);
  for (Index i = 0; i <= sheet.rows.size(); ++i) {
    for (Index c = 0; c < line(i).size(); ++c) {
      widths[c] = std::max(widths[c], count_characters(line(i)[c].text));
      if (line(i)[c].number) has_numbers[c] = 1;
    }
  }
  std::string text;
  for (Index i = 0; i <= sheet.rows.size(); ++i) {
    std::size_t owed_spaces = 0;
    for (Index c = 0; c < line(i).size(); ++c) {
      const std::string& cell = line(i)[c].text;
      const auto gap = static_cast<std::size_t>(widths[c] - count_characters(cell));
      owed_spaces += 2 + (has_numbers[c] != 0 ? gap : 0);
      if (!cell.empty()) text.append(std::exchange(owed_spaces, 0), ' ') += printable(cell);
      owed_spaces += has_numbers[c] != 0 ? 0 : gap;
    }
    text += '\n';
  }
  return text;
}

/// A text that a spreadsheet would run as a formula gets an apostrophe in front.
[[nodiscard]] inline std::string csv_text(std::string_view text) {
  const std::string_view start = text::trimmed(text).substr(0, 1);
  const bool is_formula = start.find_first_of("=+-@") == 0 && !text::parse_number(text);
  if (!is_formula && text.find_first_of(",;\t\"\r\n") == std::string_view::npos) return std::string(text);
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

inline void append_csv_number(std::string& out, double value) {
  if (!std::isnan(value)) out += Schema::number_label(value);
}

inline void append_csv_row(std::string& out, const List<Cell>& row) {
  for (Index c = 0; c < row.size(); ++c) {
    if (c > 0) out += ',';
    if (row[c].number) {
      append_csv_number(out, *row[c].number);
    } else {
      append(out, csv_text(row[c].text));
    }
  }
  out += '\n';
}

[[nodiscard]] inline std::string csv(const Sheet& sheet) {
  std::string out;
  append_csv_row(out, {sheet.header.begin(), sheet.header.end()});
  for (const List<Cell>& row : sheet.rows) append_csv_row(out, row);
  return out;
}

[[nodiscard]] inline std::string text_of(Description description) {
  std::string text;
  for (const std::string& line : {description.title, description.summary}) {
    text += line.empty() ? "" : printable(line) + '\n';
  }
  const Index hidden = std::max<Index>(0, description.sheet.rows.size() - description.rows_shown);
  description.sheet.rows.resize(description.sheet.rows.size() - hidden);
  return text + (description.sheet.rows.empty() ? "" : aligned_text(description.sheet)) +
         (hidden > 0 ? concat("  and ", hidden, " more\n") : "");
}

inline constexpr text::Spellings<Scale, 3> scale_names{{"prediction", "margin", "logit"}};

/// One line: "TreeSHAP (scale: margin; game: path-dependent)".
[[nodiscard]] inline std::string caption(const About& about) {
  std::string text = concat(about.method, " (scale: ", scale_names(about.scale));
  for (const Setting& setting : about.settings) {
    text += concat("; ", setting.name, ": ", setting.number ? text::rounded(*setting.number) : setting.text);
  }
  if (about.seed) text += concat("; seed: ", *about.seed);
  if (about.model_rows > 0) text += concat("; model rows: ", about.model_rows);
  return printable(text + ')');
}

/// Opens a result's JSON object. Keys are only ever added within a version.
inline void open_result(JsonWriter& json, std::string_view type) {
  json.open('{').member("format", "limpid-result").member("version", 1).member("type", type);
}

inline void write_about(JsonWriter& json, const About& about) {
  json.member("method", about.method).member("scale", scale_names(about.scale)).key("settings").open('{');
  for (const Setting& setting : about.settings) {
    if (setting.number) {
      json.member(setting.name, *setting.number);
    } else {
      json.member(setting.name, setting.text);
    }
  }
  json.close('}').member("model_rows", about.model_rows);
  if (about.seed) json.member("seed", *about.seed);
}

}  // namespace limpid::detail::results
