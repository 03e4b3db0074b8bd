#pragma once
#include <limpid/core/types.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <optional>
#include <string>

// The table that a result shows: aligned in text, exact in CSV.
namespace limpid {

/// Returns a number as results show it to people: with `digits` significant digits, from 1 to 17, whatever the locale.
/// A whole part below 10^15 is never cut, and NaN is "missing".
[[nodiscard]] inline std::string format_number(double value, int digits = 4) {
  constexpr int all_digits = std::numeric_limits<double>::max_digits10;
  return detail::text::rounded(value, std::min(digits, all_digits));
}

/// One entry of a `Sheet`: a text, or a number together with the way in which people see it.
struct Cell {
  /// A number that is shown by `format_number`. NaN leaves the cell empty.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Cell(Number value) : number(static_cast<double>(value)), text(std::isnan(*number) ? "" : format_number(*number)) {}

  /// A number that is shown in a way of its own, such as "+0.25" or "12%".
  Cell(double value, std::string shown) : number(value), text(std::move(shown)) {}

  Cell(std::string value) : text(std::move(value)) {}
  Cell(const char* value) : text(value) {}

  std::optional<double> number;  ///< CSV has this, exactly, if it is there.
  std::string text;              ///< Text and HTML always have this.
};

/// A table. In text, a column that has any number is aligned to the right, and the others to the left.
struct Sheet {
  List<std::string> header{};  ///< The names of the columns.
  List<List<Cell>> rows{};     ///< Each has at most as many cells as the header.

  /// Unless it is empty, this stands in for `header` in CSV, so that programs see fixed names while people see labels.
  List<std::string> csv_header{};
};

}  // namespace limpid
