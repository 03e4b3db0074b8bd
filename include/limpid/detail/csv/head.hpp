#pragma once
#include <limpid/detail/csv/numbers.hpp>
#include <limpid/detail/csv/records.hpp>
#include <limpid/detail/text/name_index.hpp>

// Answers questions about the first records of a table, such as which of them is the header.
namespace limpid::detail::csv {

using Cells = List<std::string>;

[[nodiscard]] inline bool is_filled(std::string_view cell) { return !text::trimmed(cell).empty(); }

LIMPID_DEFERRED
[[nodiscard]] Index count_filled(const Cells& cells) {
  Index filled = 0;
  for (const std::string& cell : cells) filled += is_filled(cell) ? 1 : 0;
  return filled;
}

LIMPID_DEFERRED
[[nodiscard]] Index count_words(const Cells& cells) {
  Index words = 0;
  for (const std::string& cell : cells) words += is_word(cell) ? 1 : 0;
  return words;
}

/// The first records of a table, split into cells on the assumption of one separator.
LIMPID_DEFERRED
class Head {
 public:
  /// There must be at least one record, and they must outlive the head.
  LIMPID_COLD Head(const List<Record>& records, char separator) : records_(records), cells_(records.size()) {
    assert(!records.empty());
    CellSplitter<> splitter(separator);
    for (Index record = 0; record < size(); ++record) {
      const List<std::string_view>& split = splitter.split(records[record].text);
      cells_[record] = Cells(split.size());
      for (Index column = 0; column < split.size(); ++column) cells_[record][column] = split[column];
    }
  }

  [[nodiscard]] Index size() const { return cells_.size(); }
  [[nodiscard]] const Cells& cells(Index record) const { return cells_[record]; }
  [[nodiscard]] Index line(Index record) const { return records_[record].line; }

  /// Returns the cells of a record that is far enough down to be no title.
  [[nodiscard]] const Cells& body() const { return cells_[size() * 3 / 4]; }
  [[nodiscard]] Index width() const { return body().size(); }

  /// Returns how many of the names the record has among its cells, counting no further than its number of cells.
  LIMPID_COLD [[nodiscard]] Index count_names(Index record, const List<std::string>& names) const {
    const text::NameIndex index(cells_[record]);
    Index found = 0;
    for (Index j = 0; j < names.size() && found < cells_[record].size(); ++j) {
      if (index.find(names[j]) != text::absent) ++found;
    }
    return found;
  }

  /// Returns the number of titles above the table. The last record is never one.
  LIMPID_COLD [[nodiscard]] Index count_titles() const {
    Index titles = 0;
    while (titles + 1 < size() && is_title(titles)) ++titles;
    return titles;
  }

  /// Returns whether the record is mostly words, or the numbers 0, 1, 2, ... that pandas gives an array's columns.
  LIMPID_COLD [[nodiscard]] bool looks_like_header(Index record) const {
    const Cells& row = cells_[record];
    return is_numbering(row) || 2 * count_words(row) > count_filled(row);
  }

  /// Returns whether each row below the header starts with a name that has no cell in the header, as R writes them. A
  /// row's name is quoted, or else its number from 1.
  LIMPID_COLD [[nodiscard]] bool has_row_names(Index header) const {
    const bool has_several_rows = size() > header + 2;
    bool uses_last_cell = false;  // Otherwise the extra cell comes from a separator at the end of each line.
    for (Index record = header + 1; record < size(); ++record) {
      const Cells& row = cells_[record];
      const bool is_quoted = records_[record].text.starts_with('"');
      const bool is_numbered = has_several_rows && row[0] == concat(record - header);
      if (row.size() != cells_[header].size() + 1 || !(is_quoted || is_numbered)) return false;
      if (!row.back().empty()) uses_last_cell = true;
    }
    return uses_last_cell;
  }

  /// Returns whether at least half of the records from `first` on have this many cells.
  LIMPID_COLD [[nodiscard]] bool mostly_has_width(Index first, Index cells) const {
    Index fitting = 0;
    for (Index record = first; record < size(); ++record) fitting += cells_[record].size() == cells ? 1 : 0;
    return 2 * fitting >= size() - first;
  }

  /// Returns whether no record from `first` on has anything in the column.
  LIMPID_COLD [[nodiscard]] bool is_empty_column(Index first, Index column) const {
    for (Index record = first; record < size(); ++record) {
      if (column < cells_[record].size() && is_filled(cells_[record][column])) return false;
    }
    return true;
  }

 private:
  /// A title has words, but fills less of a row than a header would. An empty row above more words counts as one too.
  [[nodiscard]] bool is_title(Index record) const {
    const Cells& row = cells_[record];
    const Index filled = count_filled(row);
    if (filled == 0) return words_follow(record);
    if (count_words(row) == 0) return false;
    const bool is_short = row.size() < width() - 1;  // A header over R's row names is short by one.
    // In a narrow table a lone word may also be the header over a column of words, which may have an index beside it.
    const bool may_head_words = width() == 1 ? count_words(body()) > 0 : !is_filled(row[0]);
    const bool stands_alone = filled == 1 && (width() > 2 || (words_follow(record) && !may_head_words));
    return is_short || stands_alone;
  }

  /// Returns whether the next record that is not empty has words. Below a title, pandas' column numbers count as words.
  [[nodiscard]] bool words_follow(Index record) const {
    for (Index later = record + 1; later < size(); ++later) {
      if (count_filled(cells_[later]) == 0) continue;
      return count_words(cells_[later]) > 0 || (record > 0 && is_numbering(cells_[later]));
    }
    return false;
  }

  /// An empty first cell may head the index.
  [[nodiscard]] static bool is_numbering(const Cells& row) {
    if (row.size() < 2) return false;
    const Index start = row[0].empty() ? 1 : 0;
    for (Index column = start; column < row.size(); ++column) {
      if (row[column] != concat(column - start)) return false;
    }
    return true;
  }

  const List<Record>& records_;
  List<Cells> cells_;
};

}  // namespace limpid::detail::csv
