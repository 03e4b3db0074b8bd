#pragma once
#include <limpid/detail/csv/cell_reader.hpp>
#include <limpid/detail/csv/layout.hpp>
#include <span>

namespace limpid::detail::csv {

/// Turns rows into numbers. It never changes, so any number of threads may use it at once.
LIMPID_DEFERRED
class RowParser {
 public:
  /// The layout and the schema must outlive the parser.
  LIMPID_COLD RowParser(const Layout& layout, const Schema& schema, const Decimals& decimals)
      : layout_(layout), decimals_(decimals), may_be_plain_(decimals.point_is_safe() && layout.separator != ' ') {
    assert(schema.size() == layout.columns.size());
    for (Index j = 0; j < schema.size(); ++j) {
      schema.require_known_labels(j);
      if (!schema[j].labels.empty()) may_be_plain_ = false;
      cell_readers_.emplace_back(schema[j], decimals);
    }
  }

  /// Writes the features of each row to `values`, row after row, and its label to `labels`, which is null if the layout
  /// has no label column.
  void parse(std::span<const Record> rows, double* values, double* labels) const {
    assert((labels != nullptr) == (layout_.label_column >= 0));
    CellSplitter<> splitter(layout_.separator);
    List<double> numbers(may_be_plain_ ? layout_.header.size() : 0);
    for (const Record& row : rows) {
      const bool is_done = may_be_plain_ && parse_plain(row, numbers, values, labels);
      if (!is_done) parse_any(row, splitter, values, labels);
      values += features();
      if (labels != nullptr) ++labels;
    }
  }

 private:
  [[nodiscard]] Index features() const { return layout_.columns.size(); }

  /// Returns false unless the row is plain and sound. All faults are left for `parse_any` to name.
  bool parse_plain(const Record& row, List<double>& numbers, double* values, double* label) const {
    if (!parse_plain_numbers(row.text, layout_.separator, numbers)) return false;
    for (Index j = 0; j < features(); ++j) values[j] = numbers[layout_.columns[j]];
    if (label == nullptr) return true;
    *label = numbers[layout_.label_column];
    return std::isfinite(*label);
  }

  void parse_any(const Record& row, CellSplitter<>& splitter, double* values, double* label) const {
    if (row.text.empty()) {
      if (label != nullptr) files::malformed("line ", row.line, " has only separators, and so no label");
      std::fill_n(values, features(), missing);
      return;
    }
    require_utf8(row);
    const List<std::string_view>& cells = splitter.split(row.text);
    if (!fits_header(cells)) {
      files::malformed("line ", row.line, " has ", cells.size(), " cells but the table has ", layout_.header.size(),
                       " columns");
    }
    Index column = 0;
    try {
      for (Index j = 0; j < features(); ++j) {
        column = layout_.columns[j];
        values[j] = cell_readers_[j].read(cells[column]);
      }
      if (label != nullptr) {
        column = layout_.label_column;
        *label = read_label(cells[column]);
      }
    } catch (const files::Malformed& complaint) {
      refuse_cell(row, column, complaint);
    }
  }

  /// A row may have more cells than the header if those are empty.
  [[nodiscard]] bool fits_header(const List<std::string_view>& cells) const {
    for (Index column = layout_.header.size(); column < cells.size(); ++column) {
      if (is_filled(cells[column])) return false;
    }
    return cells.size() >= layout_.least_cells;
  }

  [[nodiscard]] double read_label(std::string_view cell) const {
    const double label = parse_cell(cell, decimals_).value_or(missing);
    if (!std::isfinite(label)) {
      files::malformed("the label ", files::in_quotes(cell),
                       " is not a number; classes count from 0, in the model's order");
    }
    return label;
  }

  LIMPID_COLD [[noreturn]] void refuse_cell(const Record& row, Index column, const files::Malformed& complaint) const {
    const std::string& name = layout_.header[column];
    const std::string aside = name.empty() ? "" : concat(" (", files::in_quotes(name), ")");
    files::malformed("line ", row.line, ", column ", column + 1, aside, ": ", complaint.what());
  }

  const Layout& layout_;
  Decimals decimals_;
  bool may_be_plain_;  // Whether a plain row means what `from_chars` makes of it.
  List<CellReader<>> cell_readers_;
};

}  // namespace limpid::detail::csv
