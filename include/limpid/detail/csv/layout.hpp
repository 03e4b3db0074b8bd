#pragma once
#include <limpid/detail/csv/cells.hpp>
#include <limpid/detail/csv/records.hpp>
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/text/name_index.hpp>

// Finds a table's separator, header and columns from its first records.

namespace limpid::detail::csv {

struct CsvLayout {
  char separator = ',';
  Index records_before_data = 0;
  List<std::string> header{};  ///< One name per cell of a row; all empty if the table has no header.
  Index least_cells = 0;       ///< Empty columns at the right may be left out.
  List<Index> columns{};       ///< Per feature.
  Index label_column = -1;
  Index score = -1;       ///< How well this reading fits.
  std::string problem{};  ///< Why it cannot be used.
};

/// Reads the head of a file on the assumption of one separator.
class LayoutFinder {
 public:
  static constexpr Index head_records = 200;

  /// With an empty schema, every named column but the label is a feature.
  LayoutFinder(const List<Record>& records, char separator, const Schema& schema, const std::string& label)
      : records_(records), schema_(schema), label_(label), layout_{separator} {
    CellSplitter splitter(separator);
    for (const Record& record : records) {
      const List<std::string_view>& cells = splitter.split(record.text);
      rows_.emplace_back(cells.begin(), cells.end());
    }
  }

  [[nodiscard]] CsvLayout find() && {
    layout_.problem = "it holds no table";
    if (rows_.empty()) return std::move(layout_);
    if (schema_.has_names()) {
      find_by_names();
    } else {
      find_by_position();
    }
    return std::move(layout_);
  }

 private:
  [[nodiscard]] static Index filled(const List<std::string>& cells) {
    return std::count_if(cells.begin(), cells.end(),
                         [](const std::string& cell) { return !text::trimmed(cell).empty(); });
  }

  [[nodiscard]] static Index words(const List<std::string>& cells) {
    return std::count_if(cells.begin(), cells.end(), [](const std::string& cell) {
      return cell.size() > 1000 || (!parse_cell(cell, {'.'}) && !parse_cell(cell, {','}));
    });
  }

  /// R writes row names without a name for their column.
  [[nodiscard]] bool has_row_names(Index header) const {
    for (Index i = header + 1; i < rows_.size(); ++i) {
      const bool is_row_name =
          records_[i].text.starts_with('"') || (rows_.size() > header + 2 && rows_[i][0] == concat(i - header));
      if (rows_[i].size() != rows_[header].size() + 1 || !is_row_name) return false;
    }
    return std::any_of(rows_.begin() + header + 1, rows_.end(), [](const auto& row) { return !row.back().empty(); });
  }

  void take_header(Index record, bool is_header) {
    layout_.records_before_data = record + static_cast<Index>(is_header);
    layout_.header = is_header ? rows_[record] : List<std::string>(rows_[record].size());
    if (is_header && rows_[record][0] == "#" && layout_.separator == ' ') layout_.header.erase(layout_.header.begin());
    if (is_header && has_row_names(record)) layout_.header.emplace(layout_.header.begin());
    layout_.least_cells = layout_.header.size();
    while (layout_.least_cells > 1 && is_unused(layout_.least_cells - 1)) --layout_.least_cells;
    const auto fits = [&](const auto& row) { return row.size() == layout_.header.size(); };
    layout_.score = static_cast<Index>(2 * std::count_if(rows_.begin() + record + 1, rows_.end(), fits) >=
                                       rows_.size() - record - 1);
    layout_.problem.clear();
    if (label_.empty()) return;
    layout_.label_column = text::NameIndex(layout_.header).find(label_);
    if (layout_.label_column < 0) {
      layout_.problem = concat(layout_.label_column == text::NameIndex::absent ? "it has no" : "it has more than one",
                               " label column ", json::in_quotes(label_));
    }
  }

  [[nodiscard]] bool is_unused(Index column) const {
    const auto is_empty = [&](const auto& row) { return column >= row.size() || text::trimmed(row[column]).empty(); };
    const bool has_header = filled(layout_.header) > 0;
    return text::trimmed(layout_.header[column]).empty() &&
           (has_header || std::all_of(rows_.begin() + layout_.records_before_data, rows_.end(), is_empty));
  }

  /// The header is the first record that names the most features.
  void find_by_names() {
    Index best = 0;
    Index most = -1;
    for (Index record = 0; record < rows_.size() && most < schema_.size(); ++record) {
      if (filled(rows_[record]) <= most) continue;
      const text::NameIndex index(rows_[record]);
      Index named = 0;
      for (Index j = 0; j < schema_.size() && named < rows_[record].size(); ++j) {
        named += static_cast<Index>(index.find(schema_.name(j)) != text::NameIndex::absent);
      }
      if (named > most) {
        best = record;
        most = named;
      }
    }
    take_header(best, true);
    layout_.score += 2 * most;
    match_names([&](Index j) { return schema_.name(j); }, best);
  }

  template <class Name>
  void match_names(const Name& name, Index record) {
    const text::NameIndex index(layout_.header);
    List<char> is_taken(layout_.header.size(), 0);
    List<std::string> absent;
    layout_.columns.clear();
    for (Index j = 0; j < schema_.size(); ++j) {
      const Index column = layout_.columns.emplace_back(index.find(name(j)));
      if (column == text::NameIndex::absent) {
        absent.push_back(name(j));
      } else if (column == text::NameIndex::ambiguous || std::exchange(is_taken[column], 1) != 0) {
        layout_.problem = concat("line ", records_[record].line, " does not have exactly one column for the feature ",
                                 json::in_quotes(name(j)), "; rename the others");
      }
    }
    if (absent.empty()) return;
    layout_.problem =
        absent.size() == schema_.size() ? "it has no header with the model's features: " : "it has no column for ";
    for (Index i = 0; i < std::min<Index>(absent.size(), 8); ++i) {
      layout_.problem += (i > 0 ? ", " : "") + json::in_quotes(absent[i]);
    }
    if (absent.size() > 8) layout_.problem += concat(" and ", absent.size() - 8, " more");
  }

  /// Titles are the records of words, before the table, that fill less of a row than a header does.
  void find_by_position() {
    const Index width = rows_[rows_.size() * 3 / 4].size();
    Index record = 0;
    const auto is_title = [&](const List<std::string>& row) {
      const auto next =
          std::find_if(rows_.begin() + record + 1, rows_.end(), [](const auto& later) { return filled(later) > 0; });
      const bool header_follows = next != rows_.end() && words(*next) > 0;
      if (filled(row) == 0) return header_follows;
      return words(row) > 0 && (row.size() < width - 1 || (filled(row) == 1 && (width > 2 || header_follows)));
    };
    while (record + 1 < rows_.size() && is_title(rows_[record])) ++record;
    const List<std::string>& first = rows_[record];
    const bool counts_up = first.size() > 1 && is_numbering(first);
    take_header(record, counts_up || 2 * words(first) > filled(first));
    layout_.score = layout_.score * (width > 1 ? 4 : 3) + static_cast<Index>(width > 1);
    if (layout_.problem.empty() && !match_invented_names(record)) take_columns_in_order();
  }

  /// pandas names the columns of an array 0, 1, 2, ...
  [[nodiscard]] static bool is_numbering(const List<std::string>& row) {
    const Index start = row[0].empty() ? 1 : 0;
    for (Index i = start; i < row.size(); ++i) {
      if (row[i] != concat(i - start)) return false;
    }
    return true;
  }

  bool match_invented_names(Index record) {
    for (const std::string_view prefix : {"f", "Column_", ""}) {
      match_names([&](Index j) { return concat(prefix, j); }, record);
      if (!schema_.empty() && std::exchange(layout_.problem, "").empty()) return true;
    }
    return false;
  }

  void take_columns_in_order() {
    layout_.columns.clear();
    const bool has_header = filled(layout_.header) > 0;
    for (Index column = 0; column < layout_.header.size(); ++column) {
      const bool is_index = has_header && layout_.header[column].starts_with("Unnamed: ");
      const bool fills_schema = !has_header && layout_.header.size() == schema_.size();
      if (column != layout_.label_column && !is_index && (fills_schema || !is_unused(column))) {
        layout_.columns.push_back(column);
      }
    }
    if (layout_.columns.empty()) {
      layout_.problem = "it has no column that could be a feature";
      return;
    }
    layout_.least_cells = std::max(layout_.least_cells, layout_.columns.back() + 1);
    if (!schema_.empty() && layout_.columns.size() != schema_.size()) {
      layout_.problem = concat(
          "it has ", layout_.columns.size(), " columns but the model has ", schema_.size(),
          " features, and no names to choose them by; keep just the features in their order, or call them f0, f1, ...");
    }
  }

  const List<Record>& records_;
  const Schema& schema_;
  const std::string& label_;
  List<List<std::string>> rows_;
  CsvLayout layout_;
};

/// Tries each separator and keeps the reading that fits best.
[[nodiscard]] inline CsvLayout find_layout(RecordReader& reader, const Schema& schema, const std::string& label) {
  CsvLayout best{.problem = "it is empty"};
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    const List<Record> records = reader.peek(separator, LayoutFinder::head_records);
    const auto has_it = [&](const Record& record) { return record.text.find(separator) != std::string_view::npos; };
    if (records.empty() ||
        (separator != ',' && separator != '\t' && std::none_of(records.begin(), records.end(), has_it))) {
      continue;
    }
    for (const Record& record : records) require_utf8(record);
    CsvLayout layout = LayoutFinder(records, separator, schema, label).find();
    if (layout.score > best.score) best = std::move(layout);
  }
  return best;
}

}  // namespace limpid::detail::csv
