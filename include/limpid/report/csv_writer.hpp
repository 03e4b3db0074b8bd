#pragma once
#include <limpid/detail/concat.hpp>
#include <limpid/report/sheet.hpp>

namespace limpid {

/// Appends CSV to a string, cell by cell, with commas between the cells and a decimal point whatever the locale.
///
///     std::string text;
///     limpid::CsvWriter(text).value("age").value(0.25).end_line();
///
/// Numbers read back exactly, and NaN leaves its cell empty. A text is quoted where it needs to be, and one that a
/// spreadsheet would run as a formula gets an apostrophe in front.
class CsvWriter {
 public:
  /// `out` must outlive the writer. What it holds already is kept.
  explicit CsvWriter(std::string& out) : out_(out) {}

  /// Writes a cell: a text, a number in its shortest form, or a `Cell`, whose whole numbers have no exponent.
  template <class Value>
  CsvWriter& value(const Value& item) {
    begin_cell();
    if constexpr (std::is_same_v<Value, Cell>) {
      write_cell(item);
    } else if constexpr (std::is_floating_point_v<Value>) {
      if (!std::isnan(item)) detail::append(out_, item);
    } else if constexpr (std::is_integral_v<Value>) {
      detail::append(out_, +item);  // The plus makes a number of a truth value.
    } else {
      write_text(item);
    }
    return *this;
  }

  /// Writes a cell for each item of a container.
  template <class Items>
  CsvWriter& values(const Items& items) {
    if constexpr (std::is_same_v<Items, Row>) {
      if (detail::are_finite_numbers(items)) {
        begin_cell();
        detail::append_numbers(out_, items);
        return *this;
      }
    }
    for (const auto& item : items) value(item);
    return *this;
  }

  /// Ends the line with "\n". As `value` and `values` do, it returns the writer.
  CsvWriter& end_line() {
    out_ += '\n';
    is_within_line_ = false;
    return *this;
  }

  /// Returns a writer to the same string that begins each line with one more cell, which holds `number`.
  [[nodiscard]] CsvWriter numbered(Index number) const {
    CsvWriter inner(out_);
    inner.line_start_ = detail::concat(line_start_, number, ',');
    return inner;
  }

 private:
  void begin_cell() {
    if (std::exchange(is_within_line_, true)) {
      out_ += ',';
    } else {
      out_ += line_start_;
    }
  }

  LIMPID_ENTRY
  void write_text(std::string_view text);

  LIMPID_ENTRY
  void write_cell(const Cell& cell);

  std::string& out_;
  std::string line_start_;
  bool is_within_line_ = false;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/results/csv_writer_impl.hpp>
#endif
