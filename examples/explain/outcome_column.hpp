#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/io/csv.hpp>
#include <set>
#include <string>

#include "arguments.hpp"
#include "row_selection.hpp"

// A model's file may lack the labels that it was trained on, while the table still has them in a column that no option
// names. Such a column cannot be trusted to name the classes, but it shows that their numbers are not their labels.
namespace explain {

/// So many rows are searched for such a column.
inline constexpr limpid::Index rows_that_show_outcomes = 1000;

[[nodiscard]] inline std::set<std::string> distinct_values(const limpid::UnusedColumn& column) {
  std::set<std::string> values(column.cells.begin(), column.cells.end());
  values.erase("");
  return values;
}

/// Returns whether a label is a class's position, as 0, 1.0 and true are.
[[nodiscard]] inline bool is_position(const std::string& label, limpid::Index classes) {
  const std::string word = lower_case(label.ends_with(".0") ? label.substr(0, label.size() - 2) : label);
  const auto number = parse_whole_number<limpid::Index>(word);
  return number ? *number >= 0 && *number < classes : word == "false" || word == "true";
}

/// Returns whether a column has one value for each class, and they are not just the positions.
[[nodiscard]] inline bool has_other_labels(const limpid::UnusedColumn& column, limpid::Index classes) {
  const std::set<std::string> values = distinct_values(column);
  const auto is_plain = [&](const std::string& value) { return is_position(value, classes); };
  return std::ssize(values) == classes && !std::all_of(values.begin(), values.end(), is_plain);
}

/// Returns whether one of a column's values goes with one of the outputs, as an outcome does and a branch office does
/// not. `predictions` are for the same rows.
[[nodiscard]] inline bool goes_with(const limpid::UnusedColumn& column, const limpid::Matrix& predictions) {
  constexpr double least_correlation = 0.2;  // A model with an AUC of 0.75 for one case in twenty has about this.
  constexpr double deciding_errors = 3;      // By chance, a correlation has a standard error of 1 / sqrt(rows).
  const limpid::Index rows = std::min(column.cells.size(), predictions.rows());
  const double threshold = std::max(least_correlation, deciding_errors / std::sqrt(static_cast<double>(rows)));
  const limpid::Matrix centred = predictions.topRows(rows).rowwise() - predictions.topRows(rows).colwise().mean();
  for (const std::string& value : distinct_values(column)) {
    limpid::Vector holds(rows);
    for (limpid::Index i = 0; i < rows; ++i) holds[i] = column.cells[i] == value ? 1 : 0;
    holds.array() -= holds.mean();
    for (limpid::Index k = 0; k < centred.cols(); ++k) {
      if (std::abs(holds.dot(centred.col(k))) > threshold * holds.norm() * centred.col(k).norm()) return true;
    }
  }
  return false;
}

}  // namespace explain
