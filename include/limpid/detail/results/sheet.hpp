#pragma once
#include <limpid/detail/results/about.hpp>
#include <limpid/detail/text/utf8.hpp>
#include <limpid/report/result_traits.hpp>

// Makes the cells and columns of a `Sheet`, and lays it out as text or CSV.
namespace limpid::detail::results {

/// Tables of pairs grow with the square of the features, so their text shows about one screen of them.
inline constexpr Index pairs_printed = 20;

/// Returns what one of the library's results shows. Its title is never empty.
template <class R>
[[nodiscard]] Presentation describe(const R& result) {
  return ResultTraits<R>::present(result);
}

[[nodiscard]] inline Cell signed_cell(double value) { return {value, text::with_sign(value)}; }

/// Returns a feature's value. A category is its label, in CSV too.
[[nodiscard]] inline Cell value_cell(const Feature& feature, double value) {
  std::string shown = text::value_text(feature, value);
  return feature.labels.empty() ? Cell(value, std::move(shown)) : Cell(std::move(shown));
}

/// Returns "average" for a model with one output, and "average 2" for one of several.
[[nodiscard]] inline std::string output_name(std::string_view name, Index output, Index outputs) {
  return outputs == 1 ? std::string(name) : concat(name, ' ', output);
}

/// Returns an empty table with the `leading` columns and one for each output. Of several outputs, people see the class
/// beside the number.
LIMPID_DEFERRED
[[nodiscard]] Sheet sheet_by_output(const List<std::string>& leading, std::string_view name, Index outputs,
                                    const About& about) {
  Sheet sheet{.header = leading, .csv_header = leading};
  for (Index output = 0; output < outputs; ++output) {
    sheet.csv_header.push_back(output_name(name, output, outputs));
    sheet.header.push_back(with_note(sheet.csv_header.back(), outputs > 1 ? class_label(about, output) : ""));
  }
  return sheet;
}

/// Checks a sheet that may come from a user's `ResultTraits`.
inline void require_rows_fit(const Sheet& sheet) {
  const Index columns = sheet.header.size();
  if (!sheet.csv_header.empty() && sheet.csv_header.size() != columns) {
    fail("Sheet", "its csv_header has ", sheet.csv_header.size(), " names but its header has ", columns);
  }
  for (const List<Cell>& row : sheet.rows) {
    if (row.size() > columns) fail("Sheet", "a row has ", row.size(), " cells but the header has ", columns);
  }
}

inline void require_csv(const RowLayout& layout) {
  if (!layout.write_csv) fail("ResultTraits", "this result has no CSV, since its RowLayout has no write_csv");
}

inline void require_json(const RowLayout& layout) {
  if (layout.json_lists.empty()) fail("ResultTraits", "this result has no JSON, since its RowLayout has no json_lists");
}

[[nodiscard]] inline const List<std::string>& csv_columns(const Sheet& sheet) {
  return sheet.csv_header.empty() ? sheet.header : sheet.csv_header;
}

/// Writes the row's cells, and then empty ones until there are `columns`.
LIMPID_DEFERRED
CsvWriter& write_padded(CsvWriter& csv, const List<Cell>& row, Index columns) {
  csv.values(row);
  for (Index column = row.size(); column < columns; ++column) csv.value("");
  return csv;
}

/// Returns the number of code points, which stands in for the width on a terminal.
[[nodiscard]] inline Index count_characters(std::string_view utf8) {
  return std::ssize(utf8) - std::count_if(utf8.begin(), utf8.end(), text::continues_a_character);
}

/// How one column of a table is set in text.
struct ColumnStyle {
  Index width = 0;
  bool is_right_aligned = false;
};

/// Appends one line of a table. Spaces are written only when a text follows them, so that no line ends in any.
LIMPID_DEFERRED
void append_aligned(std::string& out, const List<Cell>& cells, const List<ColumnStyle>& styles) {
  constexpr Index gap_before_column = 2;
  Index owed_spaces = 0;
  for (Index column = 0; column < cells.size(); ++column) {
    const std::string& shown = cells[column].text;
    const Index padding = styles[column].width - count_characters(shown);
    const Index padding_before = styles[column].is_right_aligned ? padding : 0;
    owed_spaces += gap_before_column + padding_before;
    if (!shown.empty()) {
      out.append(static_cast<std::size_t>(std::exchange(owed_spaces, 0)), ' ');
      out += printable(shown);
    }
    owed_spaces += padding - padding_before;
  }
  out += '\n';
}

LIMPID_DEFERRED
[[nodiscard]] std::string aligned_text(const Sheet& sheet) {
  require_rows_fit(sheet);
  const List<Cell> header(sheet.header.begin(), sheet.header.end());
  List<ColumnStyle> styles(header.size());
  const auto make_room = [&](const List<Cell>& cells) {
    for (Index column = 0; column < cells.size(); ++column) {
      styles[column].width = std::max(styles[column].width, count_characters(cells[column].text));
      if (cells[column].number) styles[column].is_right_aligned = true;
    }
  };
  make_room(header);
  for (const List<Cell>& row : sheet.rows) make_room(row);

  std::string out;
  append_aligned(out, header, styles);
  for (const List<Cell>& row : sheet.rows) append_aligned(out, row, styles);
  return out;
}

/// Returns one row of a matrix.
[[nodiscard]] inline Row row_of(const Matrix& values, Index row) {
  return {values.data() + row * values.cols(), static_cast<std::size_t>(values.cols())};
}

/// Writes pairs as [pair][2].
LIMPID_DEFERRED
void write_pairs(JsonWriter& json, const List<FeaturePair>& pairs) {
  json.list(pairs, [&](const FeaturePair& pair) { json.open('[').value(pair.first).value(pair.second).close(']'); });
}

}  // namespace limpid::detail::results
