#pragma once
#include <limpid/detail/csv/contents.hpp>
#include <limpid/detail/csv/side_readers.hpp>
#include <span>

namespace limpid::detail::csv {

/// Where rows go: their features, row after row, and one number in each side column, or null for one that is absent.
/// Several labels and the extra columns are laid out as the features are.
struct Destination {
  double* values = nullptr;
  Sides<double*> sides{};
  double* labels = nullptr;
  double* extra = nullptr;

  void advance(Index rows, const Layout& layout) {
    values += rows * layout.columns.size();
    labels += rows * layout.labels.size();
    extra += rows * layout.extra.size();
    for (double*& side : sides) {
      if (side != nullptr) side += rows;
    }
  }
};

/// Turns rows into numbers. It never changes, so any number of threads may use it at once.
LIMPID_DEFERRED
class RowParser {
 public:
  /// The layout and the contents must outlive the parser. There is one cell reader for each feature of the schema.
  LIMPID_COLD RowParser(const Layout& layout, const Contents& contents, List<CellReader<>> cell_readers,
                        const Decimals& decimals)
      : layout_(layout),
        decimals_(decimals),
        cell_readers_(std::move(cell_readers)),
        outcomes_(contents.classes, decimals),
        may_be_plain_(decimals.point_is_safe() && layout.separator != ' ' && !outcomes_.has_words()) {
    assert(contents.schema.size() == layout.columns.size());
    for (const Feature& feature : contents.schema.features()) {
      if (!feature.labels.empty()) may_be_plain_ = false;
    }
    for (const Feature& feature : contents.extra.features()) {
      extra_readers_.emplace_back(feature, decimals, /*is_from_data=*/false);
      if (!feature.labels.empty()) may_be_plain_ = false;
    }
  }

  [[nodiscard]] const OutcomeReader<>& outcomes() const { return outcomes_; }

  /// Writes all but the queries, which are only checked, since their numbers depend on the rows before.
  void parse(std::span<const Record> rows, Destination to) const {
    CellSplitter<> splitter(layout_.separator);
    List<double> numbers(may_be_plain_ ? layout_.header.size() : 0);
    for (const Record& row : rows) {
      const bool is_done = may_be_plain_ && parse_plain(row, numbers, to);
      if (!is_done) parse_any(row, splitter, to);
      for (const Index j : layout_.left_out) to.values[j] = missing;
      to.advance(1, layout_);
    }
  }

 private:
  [[nodiscard]] Index features() const { return layout_.columns.size(); }

  /// Returns false unless the row is plain and sound. All faults are left for `parse_any` to name.
  bool parse_plain(const Record& row, List<double>& numbers, const Destination& to) const {
    if (!parse_plain_numbers(row.text, layout_.separator, numbers)) return false;
    for (Index j = 0; j < features(); ++j) to.values[j] = numbers[layout_.columns[j]];
    for (std::size_t side = 0; side < side_count; ++side) {
      if (to.sides[side] == nullptr) continue;
      *to.sides[side] = numbers[layout_.sides[side]];
      if (!fits_side(side, *to.sides[side])) return false;
    }
    for (Index k = 0; k < layout_.labels.size(); ++k) {
      to.labels[k] = numbers[layout_.labels[k]];
      if (!fits_side(label_side, to.labels[k])) return false;
    }
    for (Index k = 0; k < layout_.extra.size(); ++k) to.extra[k] = numbers[layout_.extra[k]];
    return true;
  }

  void parse_empty(const Record& row, const Destination& to) const {
    if (!layout_.labels.empty()) files::malformed("line ", row.line, " has only separators, and so no label");
    std::fill_n(to.extra, layout_.extra.size(), missing);
    for (std::size_t side = 0; side < side_count; ++side) {
      if (to.sides[side] == nullptr) continue;
      files::malformed("line ", row.line, " has only separators, and so no ", side_words[side]);
    }
    for (Index j = 0; j < features(); ++j) to.values[j] = cell_readers_[j].read(empty_cell());
  }

  /// A table of one column has blank lines for missing values, so its empty rows were "".
  [[nodiscard]] std::string_view empty_cell() const {
    return layout_.header.size() == 1 ? quoted_empty : std::string_view("");
  }

  void parse_any(const Record& row, CellSplitter<>& splitter, const Destination& to) const {
    if (row.text.empty()) {
      parse_empty(row, to);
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
        to.values[j] = cell_readers_[j].read(cells[column]);
      }
      for (std::size_t side = 0; side < side_count; ++side) {
        if (to.sides[side] == nullptr) continue;
        column = layout_.sides[side];
        *to.sides[side] = read_side(side, cells[column]);
      }
      for (Index k = 0; k < layout_.labels.size(); ++k) {
        column = layout_.labels[k];
        to.labels[k] = outcomes_.read(cells[column]);
      }
      for (Index k = 0; k < layout_.extra.size(); ++k) {
        column = layout_.extra[k];
        to.extra[k] = extra_readers_[k].read(cells[column]);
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

  [[nodiscard]] double read_side(std::size_t side, std::string_view cell) const {
    if (side == label_side) return outcomes_.read(cell);
    if (side != query_side) return read_amount(side, cell, decimals_);
    if (!is_filled(cell)) files::malformed("the query is missing; every row needs one");
    return missing;
  }

  LIMPID_COLD [[noreturn]] void refuse_cell(const Record& row, Index column, const files::Malformed& complaint) const {
    const std::string& name = layout_.header[column];
    const std::string aside = name.empty() ? "" : concat(" (", files::in_quotes(name), ")");
    files::malformed("line ", row.line, ", column ", column + 1, aside, ": ", complaint.what());
  }

  const Layout& layout_;
  Decimals decimals_;
  List<CellReader<>> cell_readers_;
  List<CellReader<>> extra_readers_;
  OutcomeReader<> outcomes_;
  bool may_be_plain_;  // Whether a plain row means what `from_chars` makes of it.
};

}  // namespace limpid::detail::csv
