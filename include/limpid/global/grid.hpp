#pragma once
#include <limpid/detail/math/statistics.hpp>

namespace limpid {

/// The values at which a feature's effect is shown. By default that is scikit-learn's grid: every distinct value if
/// there are fewer than `points`, and otherwise `points` even steps between two percentiles. A categorical feature gets
/// every level, a column of whole numbers gets whole numbers, and a column with missing values ends with NaN.
struct Grid {
  Index points = 100;
  double lower = 0.05;
  double upper = 0.95;
  List<double> values{};  ///< The grid itself, in place of all the above.
};

namespace detail::effects {

/// Cunnane's definition, which scikit-learn's grids use. Reorders the values, in linear time.
LIMPID_DEFERRED
[[nodiscard]] double grid_percentile(List<double>& values, double share) {
  const auto last = static_cast<double>(values.size() - 1);
  const double position = std::clamp((last + 1.2) * share - 0.6, 0.0, last);
  const auto below = values.begin() + static_cast<Index>(position);
  std::nth_element(values.begin(), below, values.end());
  return below + 1 == values.end()
             ? *below
             : std::lerp(*below, *std::min_element(below + 1, values.end()), position - std::floor(position));
}

inline void check_grid(const char* function, const Grid& grid) {
  require_at_least(function, "the grid's number of points", grid.points, 2);
  if (!(grid.lower >= 0 && grid.lower < grid.upper && grid.upper <= 1)) {
    fail(function, "the grid runs from percentile ", grid.lower, " to ", grid.upper, "; they must rise within [0, 1]");
  }
}

LIMPID_DEFERRED
[[nodiscard]] List<double> numeric_grid(List<double> values, const Grid& grid, bool is_integer) {
  if (List<double> few = math::few_distinct(values, grid.points); !few.empty() || values.empty()) return few;
  double lower = grid_percentile(values, grid.lower);
  double upper = grid_percentile(values, grid.upper);
  if (lower == upper) {  // One value fills the middle, so the distinct values set the range.
    values = math::distinct(math::sorted(values));
    lower = std::min(lower, grid_percentile(values, grid.lower));
    upper = std::max(upper, grid_percentile(values, grid.upper));
  }
  is_integer = is_integer || math::are_whole(values);
  List<double> steps;
  for (Index i = 0; i < grid.points; ++i) {
    const double step = std::lerp(lower, upper, math::ratio(i, grid.points - 1));
    steps.push_back(is_integer ? std::round(step) : step);
  }
  return math::distinct(steps);
}

LIMPID_DEFERRED
[[nodiscard]] List<double> make_grid(DataView data, Index feature, const Feature& described, const Grid& grid) {
  if (!grid.values.empty()) return grid.values;
  List<double> values = data.column(feature);
  const bool has_missing = std::any_of(values.begin(), values.end(), [](double x) { return std::isnan(x); });
  values = math::finite_values(std::move(values));
  for (Index code = 0; code < described.labels.size(); ++code) values.push_back(static_cast<double>(code));
  if (values.empty() && !has_missing) values.push_back(data(0, feature));  // Nothing but infinities.
  List<double> points = described.kind == Kind::categorical
                            ? math::distinct(math::sorted(std::move(values)))
                            : numeric_grid(std::move(values), grid, described.kind == Kind::integer);
  if (has_missing) points.push_back(missing);
  return points;
}

}  // namespace detail::effects
}  // namespace limpid
