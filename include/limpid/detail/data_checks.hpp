#pragma once
#include <cmath>
#include <limpid/core/data_view.hpp>
#include <limpid/core/schema.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/checks.hpp>

// The checks that a method makes of its tables before the first prediction. `name` says which table it is.
namespace limpid::detail {

inline void require_some(const char* function, const char* name, Index rows, Index columns) {
  if (rows == 0 || columns == 0) fail(function, "the ", name, " is empty (", rows, " rows, ", columns, " columns)");
}

inline void require_shape(const char* function, const char* name, Index rows, Index columns, Index features) {
  require_some(function, name, rows, columns);
  if (columns != features) {
    fail(function, "the ", name, " has ", columns, " columns but the model has ", features, " features");
  }
}

inline void require_rows(const char* function, const char* name, const DataView& data) {
  require_some(function, name, data.rows(), data.cols());
}

inline void require_columns(const char* function, const char* name, const DataView& data, Index features) {
  require_shape(function, name, data.rows(), data.cols(), features);
}

inline void require_single_row(const char* function, const DataView& row, Index features) {
  require_columns(function, "row", row, features);
  if (row.rows() != 1) fail(function, "it explains one row at a time, but was given ", row.rows());
}

/// What a method takes its background for.
enum class BackgroundUse {
  typical_rows,  ///< It learns from it what values occur, as LIME, counterfactuals and anchors do.
  baseline,      ///< It only compares with it, as SHAP does, so that a single row can be a deliberate choice.
};

/// Refuses a table of a row or two that is its own background: its cases would be compared with themselves, and nothing
/// would seem to matter. Both tables must have the same columns.
///
/// For `typical_rows`, that is so if the background holds every row of the data. A `baseline` may happen to equal a
/// row that is explained, so it is refused only if the data lies in its very memory, or is a copy of both its rows.
inline void require_other_background(const char* function, const DataView& data, const DataView& background,
                                     BackgroundUse use = BackgroundUse::typical_rows) {
  constexpr Index most_rows = 2;  // With more, a case is compared mostly with others.
  if (background.rows() > most_rows || data.rows() > background.rows() || data.cols() != background.cols()) return;
  const bool may_be_chance = use == BackgroundUse::baseline && data.rows() == 1;
  const auto is_same_row = [&](Index row, Index background_row) {
    if (may_be_chance && !data.starts_with(background.row(background_row))) return false;
    for (Index column = 0; column < data.cols(); ++column) {
      if (!is_same_value(data(row, column), background(background_row, column))) return false;
    }
    return true;
  };
  for (Index row = 0; row < data.rows(); ++row) {
    if (!is_same_row(row, 0) && !is_same_row(row, background.rows() - 1)) return;
  }
  fail(function, "the background is only the ", background.rows() == 1 ? "row that is" : "two rows that are",
       " being explained, and a case cannot be compared with itself; give typical rows, such as the training data, as "
       "`background`");
}

/// An empty schema fits any number of features.
inline void require_schema_fits(const char* function, const Schema& schema, Index features) {
  if (!schema.empty() && schema.size() != features) {
    fail(function, "the schema describes ", schema.size(), " features but there are ", features);
  }
}

/// Requires one finite value for each row.
inline void require_one_per_row(const char* function, const char* name, const List<double>& values, Index rows) {
  if (values.size() != rows) fail(function, "there are ", values.size(), " ", name, " for ", rows, " rows");
  for (Index row = 0; row < rows; ++row) {
    if (!std::isfinite(values[row])) fail(function, "the ", name, " hold ", values[row], " at row ", row);
  }
}

/// Returns the rows' weights scaled to sum to 1, or equal ones if `weights` is empty.
[[nodiscard]] inline List<double> weight_shares(const char* function, List<double> weights, Index rows) {
  if (weights.empty()) weights.assign(rows, 1.0);
  require_one_per_row(function, "weights", weights, rows);
  double total = 0;
  for (const double weight : weights) {
    require_at_least(function, "a weight", weight, 0);
    total += weight;
  }
  if (total == 0 || total == infinity) fail(function, "the weights sum to ", total);
  for (double& weight : weights) weight /= total;
  return weights;
}

}  // namespace limpid::detail
