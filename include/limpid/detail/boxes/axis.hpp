#pragma once
#include <limpid/core/types.hpp>

// overview.hpp says how the engine works, and defines its words.
namespace limpid::detail::boxes {

/// What a cell or a point takes from the limits of a goal.
struct Load {
  double cost = 0;
  double changes = 0;

  Load operator+(const Load& other) const { return {cost + other.cost, changes + other.changes}; }
  Load operator-(const Load& other) const { return {cost - other.cost, changes - other.changes}; }

  [[nodiscard]] bool fits_in(const Load& limit) const { return cost <= limit.cost && changes <= limit.changes; }

  /// Orders the cells of one axis. The cell that is no change costs nothing, so the first is least in both ways.
  [[nodiscard]] bool is_lighter_than(const Load& other) const {
    return cost < other.cost || (cost == other.cost && changes < other.changes);
  }
};

/// The states that a column, or a group of them, may take in a search. A proof holds for whatever the cells stand for,
/// so there must be one for every permitted state that the trees can tell from the others.
struct Axis {
  List<Index> columns;
  List<double> values{};  ///< For each cell in turn, the value of each column. The cells may come in any order.
  List<Load> loads{};     ///< One for each cell. Costs are finite and not negative, and 0 where there is no change.

  [[nodiscard]] Index cells() const { return loads.size(); }

  [[nodiscard]] double value(Index cell, Index position = 0) const { return values[cell * columns.size() + position]; }

  /// Adds a cell to an axis of one column.
  void add(double value, const Load& load = {}) {
    values.push_back(value);
    loads.push_back(load);
  }

  /// Sets the axis's columns of a whole row to a cell.
  void write(Index cell, double* row) const {
    for (Index i = 0; i < columns.size(); ++i) row[columns[i]] = value(cell, i);
  }
};

/// Returns `row` with each axis set to its cell of a point.
[[nodiscard]] inline List<double> row_at(const List<Axis>& axes, const List<Index>& cells, List<double> row) {
  for (Index a = 0; a < axes.size(); ++a) axes[a].write(cells[a], row.data());
  return row;
}

}  // namespace limpid::detail::boxes
