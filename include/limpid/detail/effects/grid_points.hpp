#pragma once
#include <algorithm>
#include <cassert>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/global/grid.hpp>

// Turns a `Grid` and a column of the data into the values at which partial dependence is taken.
namespace limpid::detail::effects {

/// `by_default` is what the method's options hold if the caller sets nothing.
LIMPID_DEFERRED
void check_grid(const char* function, const Grid& grid, const Grid& by_default = {}) {
  require_at_least(function, "the grid's number of points", grid.points, 2);
  if (!(grid.lower >= 0 && grid.lower < grid.upper && grid.upper <= 1)) {
    fail(function, "the grid runs from percentile ", grid.lower, " to ", grid.upper, "; they must rise within [0, 1]");
  }
  if (grid.values.empty()) return;
  const char* const where = "to a grid that lists its `values`; leave one of the two out";
  // A caller who writes `{.values = ...}` gets `Grid`'s own number of points, which may differ from the method's.
  refuse_option(function, grid.points != by_default.points && grid.points != Grid().points, "points", where);
  refuse_option(function, grid.lower != by_default.lower, "lower", where);
  refuse_option(function, grid.upper != by_default.upper, "upper", where);
}

/// Returns a percentile by Cunnane's definition, which scikit-learn's grids use. It reorders the values, in linear
/// time.
LIMPID_DEFERRED
[[nodiscard]] double grid_percentile(List<double>& values, double share) {
  assert(!values.empty());
  // Cunnane puts the k-th of n values, from 1, at (k - 0.4) / (n + 0.2). This is the inverse, counting from 0.
  const auto last = static_cast<double>(values.size() - 1);
  const double position = std::clamp((last + 1.2) * share - 0.6, 0.0, last);
  const auto below = values.begin() + static_cast<Index>(position);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  const double above = *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, position - std::floor(position));
}

/// Returns the rising grid of a numeric feature with these finite values.
LIMPID_DEFERRED
[[nodiscard]] List<double> numeric_grid(List<double> values, const Grid& grid, bool is_declared_integer) {
  if (values.empty()) return {};
  if (List<double> few = math::few_distinct(values, grid.points); !few.empty()) return few;

  double lower = grid_percentile(values, grid.lower);
  double upper = grid_percentile(values, grid.upper);
  if (lower == upper) {  // One value fills the middle, so the distinct values set the range.
    values = math::distinct(math::sorted(values));
    lower = std::min(lower, grid_percentile(values, grid.lower));
    upper = std::max(upper, grid_percentile(values, grid.upper));
  }
  const bool is_integer = is_declared_integer || math::are_whole(values);
  List<double> steps;
  for (Index i = 0; i < grid.points; ++i) {
    const double step = std::lerp(lower, upper, math::ratio(i, grid.points - 1));
    steps.push_back(is_integer ? std::round(step) : step);
  }
  return math::distinct(steps);
}

/// Returns the grid of one column of the data. It has at least one point. Unless the caller lists the values,
/// they rise, and end with `missing` if the column holds a NaN.
LIMPID_DEFERRED
[[nodiscard]] List<double> grid_points(const DataView& data, Index column, const Feature& feature, const Grid& grid) {
  if (!grid.values.empty()) return grid.values;
  List<double> values = data.column(column);
  const bool has_missing = std::any_of(values.begin(), values.end(), [](double x) { return std::isnan(x); });
  values = math::finite_values(std::move(values));
  for (Index code = 0; code < feature.labels.size(); ++code) values.push_back(static_cast<double>(code));
  if (values.empty() && !has_missing) values.push_back(data(0, column));  // The column holds nothing but infinities.

  List<double> points = feature.kind == Kind::categorical
                            ? math::distinct(math::sorted(std::move(values)))
                            : numeric_grid(std::move(values), grid, feature.kind == Kind::integer);
  if (has_missing) points.push_back(missing);
  return points;
}

}  // namespace limpid::detail::effects
