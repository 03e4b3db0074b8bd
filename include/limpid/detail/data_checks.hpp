#pragma once
#include <cmath>
#include <limpid/core/data_view.hpp>
#include <limpid/core/schema.hpp>
#include <limpid/detail/checks.hpp>

// The checks that a method makes of its tables before the first prediction. `name` says which table it is.
namespace limpid::detail {

inline void require_rows(const char* function, const char* name, const DataView& data) {
  if (data.rows() == 0 || data.cols() == 0) {
    fail(function, "the ", name, " is empty (", data.rows(), " rows, ", data.cols(), " columns)");
  }
}

inline void require_columns(const char* function, const char* name, const DataView& data, Index features) {
  require_rows(function, name, data);
  if (data.cols() != features) {
    fail(function, "the ", name, " has ", data.cols(), " columns but the model has ", features, " features");
  }
}

inline void require_single_row(const char* function, const DataView& row, Index features) {
  require_columns(function, "row", row, features);
  if (row.rows() != 1) fail(function, "it explains one row at a time, but was given ", row.rows());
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
