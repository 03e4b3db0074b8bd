#pragma once
#include <limpid/detail/csv/head.hpp>

// Tells a header of numbers, such as years or wavelengths, from a first row of data.
namespace limpid::detail::csv {

enum class FirstRecord { header, row, unclear };

/// The numbers of the first record, each with what lies below it in the head.
LIMPID_DEFERRED
class NumbersOnTop {
 public:
  LIMPID_COLD NumbersOnTop(const Head<>& head, Index first) : rows_below_(head.size() - first - 1) {
    const Cells& cells = head.cells(first);
    for (Index column = 0; column < cells.size(); ++column) {
      if (const double top = number_in(cells[column]); std::isfinite(top)) {
        columns_.push_back({.position = column, .top = top});
      }
    }
    if (!is_monotonic()) return;
    for (Index record = first + 1; record < head.size(); ++record) add_below(head.cells(record));
  }

  [[nodiscard]] FirstRecord verdict() const {
    if (!is_monotonic()) return FirstRecord::row;
    const bool are_whole = all([](const Column& c) { return is_whole(c.top); });
    const bool is_series = are_whole && is_evenly_spaced();
    if (is_series && all([](const Column& c) { return is_year(c.top); })) {
      if (rows_below_ > 0 && all([](const Column& c) { return c.years == 0; })) return FirstRecord::header;
      if (columns_.size() >= telling_count && !has_row_in_step_) return FirstRecord::unclear;
    }
    if (rows_below_ < telling_count || has_row_in_step_) return FirstRecord::row;
    const bool is_beyond_chance = columns_.size() >= (is_series ? shortest_rare_series : shortest_rare_run);
    if (are_whole && is_beyond_chance && !has_row_in_order_) return FirstRecord::unclear;
    const bool is_long = columns_.size() >= telling_count;
    const bool tops_fractions = is_series && is_long && all([](const Column& c) { return c.fractions > c.wholes; });
    const bool stands_apart = (is_series || is_long) && all([](const Column& c) { return c.top_is_far_out(); });
    return tops_fractions || stands_apart ? FirstRecord::unclear : FirstRecord::row;
  }

 private:
  /// Fewer rows or columns than this show a pattern by chance too often.
  static constexpr Index telling_count = 3;
  /// So many whole numbers are hardly ever evenly spaced by chance, as the column numbers 1, 2, 3, ... are.
  static constexpr Index shortest_rare_series = 5;
  /// So many are in order in one row of 20,000, as the numbers of some chosen columns are.
  static constexpr Index shortest_rare_run = 8;

  struct Column {
    Index position = 0;
    double top = 0;
    double least = infinity;  // This and the following describe the numbers below the top.
    double most = -infinity;
    Index years = 0;
    Index wholes = 0;
    Index fractions = 0;

    /// Returns whether the top lies further from the others than they do from each other.
    [[nodiscard]] bool top_is_far_out() const {
      return least < most && std::max(top - most, least - top) > most - least;
    }
  };

  static double number_in(std::string_view cell) {
    if (const std::optional<double> number = parse_cell(cell, {.mark = '.'})) return *number;
    return parse_cell(cell, {.mark = ','}).value_or(missing);
  }

  static bool is_whole(double number) { return number == std::trunc(number); }

  static bool is_year(double number) {
    constexpr Range years{.lower = 1800, .upper = 2200};
    return is_whole(number) && number >= years.lower && number <= years.upper;
  }

  template <class Test>
  [[nodiscard]] bool all(const Test& test) const {
    return std::all_of(columns_.begin(), columns_.end(), test);
  }

  [[nodiscard]] double step(Index i) const { return columns_[i].top - columns_[i - 1].top; }

  [[nodiscard]] bool is_monotonic() const {
    for (Index i = 1; i < columns_.size(); ++i) {
      if (step(i) * step(1) <= 0) return false;
    }
    return columns_.size() > 1;
  }

  [[nodiscard]] bool is_evenly_spaced() const {
    for (Index i = 2; i < columns_.size(); ++i) {
      if (step(i) != step(1)) return false;
    }
    return true;
  }

  void add_below(const Cells& cells) {
    bool is_in_step = true;   // Whether the row is the top one, shifted.
    bool is_in_order = true;  // Whether it rises or falls as the top one does.
    double shift = missing;
    double previous = missing;
    Index filled = 0;
    for (Column& column : columns_) {
      const double number = column.position < cells.size() ? number_in(cells[column.position]) : missing;
      if (&column == &columns_.front()) shift = number - column.top;
      if (number - column.top != shift) is_in_step = false;
      if (!std::isfinite(number)) continue;
      if ((number - previous) * step(1) <= 0) is_in_order = false;
      previous = number;
      ++filled;
      column.least = std::min(column.least, number);
      column.most = std::max(column.most, number);
      if (is_year(number)) ++column.years;
      ++(is_whole(number) ? column.wholes : column.fractions);
    }
    if (is_in_order && filled == columns_.size()) has_row_in_order_ = true;
    // A row like the first shows that data can look so, unless it is of another size altogether.
    if (is_in_step && std::abs(shift) < std::abs(columns_.front().top) / 2) has_row_in_step_ = true;
  }

  Index rows_below_;
  List<Column> columns_;
  bool has_row_in_step_ = false;
  bool has_row_in_order_ = false;
};

}  // namespace limpid::detail::csv
