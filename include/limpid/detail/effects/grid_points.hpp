#pragma once
#include <algorithm>
#include <cassert>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/effects/variable.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/global/grid.hpp>

// Turns a `Grid` and a column of the data into the values at which partial dependence is taken.
namespace limpid::detail::effects {

/// `by_default` is what the method's options hold if the caller sets nothing.
LIMPID_DEFERRED
void check_grid(const char* function, const Grid& grid, const Grid& by_default = {}) {
  require_at_least(function, "the grid's number of points", grid.points, 2);
  require_at_least(function, "the grid's number of levels", grid.levels, 0);
  if (!(grid.lower >= 0 && grid.lower < grid.upper && grid.upper <= 1)) {
    fail(function, "the grid runs from percentile ", grid.lower, " to ", grid.upper, "; they must rise within [0, 1]");
  }
  if (grid.values.empty()) return;
  const char* const where = "to a grid that lists its `values`; leave one of the two out";
  // A caller who writes `{.values = ...}` gets `Grid`'s own number of points, which may differ from the method's.
  refuse_option(function, grid.points != by_default.points && grid.points != Grid().points, "points", where);
  refuse_option(function, grid.lower != by_default.lower, "lower", where);
  refuse_option(function, grid.upper != by_default.upper, "upper", where);
  refuse_option(function, grid.levels != by_default.levels, "levels", where);
}

/// Requires that the values listed for a one-hot group are positions of its levels, and were meant as such: whoever
/// names one of its columns has that column's 0 and 1 in mind.
LIMPID_DEFERRED
void check_grid_of_group(const char* function, const Grid& grid, const Variable<>& variable, const FeatureKey& key) {
  if (!variable.is_group() || grid.values.empty()) return;
  const Feature& group = variable.description();
  if (!key.is_name() || key.name() != group.name) {
    fail(function, "the grid lists `values` for a column of the one-hot group '", group.name,
         "', which changes as a whole; leave them out, or name the group and list positions among its levels");
  }
  for (const double value : grid.values) {
    if (std::isnan(value) || is_code(value, group.labels.size())) continue;
    fail(function, "the grid holds ", value, " but the levels of '", group.name, "' are 0 to ",
         group.labels.size() - 1);
  }
}

/// Returns a percentile by Cunnane's definition, which scikit-learn's grids use.
[[nodiscard]] inline double grid_percentile(const List<double>& ordered, double share) {
  // Cunnane puts the k-th of n values, from 1, at (k - 0.4) / (n + 0.2). This is the inverse, counting from 0.
  return math::at_position(ordered, (static_cast<double>(ordered.size() - 1) + 1.2) * share - 0.6);
}

/// Returns `count` even steps between two percentiles of a sorted list, as multiples of `step` unless that is 0.
LIMPID_DEFERRED
[[nodiscard]] List<double> even_steps(const List<double>& ordered, const Grid& grid, Index count, double step) {
  double lower = grid_percentile(ordered, grid.lower);
  double upper = grid_percentile(ordered, grid.upper);
  if (lower == upper) {  // One value fills the range between the percentiles, so the distinct values set them.
    const List<double> values = math::distinct(ordered);
    lower = std::min(lower, grid_percentile(values, grid.lower));
    upper = std::max(upper, grid_percentile(values, grid.upper));
  }
  List<double> points;
  for (Index i = 0; i < count; ++i) {
    const double point = std::lerp(lower, upper, math::ratio(i, count - 1));
    points.push_back(step > 0 ? std::round(point / step) * step : point);
  }
  return points;
}

/// Returns the rising grid of a numeric feature, without its missing values.
LIMPID_DEFERRED
[[nodiscard]] List<double> numeric_grid(List<double> ordered, const columns::Contents& contents, const Grid& grid) {
  List<double> points;
  for (const columns::Special& special : contents.specials) {
    if (special.role != columns::Role::missing) points.push_back(special.value);
  }
  const Index room = std::max<Index>(2, grid.points - points.size());
  const List<double> spread = columns::without_specials(std::move(ordered), contents.specials);

  List<double> steps = math::few_distinct(spread, room);
  if (contents.has_only_levels()) {
    const List<double> levels = math::distinct(spread);
    steps.resize(std::min(room, levels.size()));
    const Index gaps = std::max<Index>(1, steps.size() - 1);
    for (Index i = 0; i < steps.size(); ++i) steps[i] = levels[i * (levels.size() - 1) / gaps];
  } else if (steps.empty() && !spread.empty()) {
    steps = even_steps(spread, grid, room, contents.step);
  }
  for (const double step : steps) {
    if (!contents.is_missing(step)) points.push_back(step);
  }
  return math::distinct(math::sorted(std::move(points)));
}

/// Returns the rising codes of a category's levels, both those that occur and those that are only declared.
LIMPID_DEFERRED
[[nodiscard]] List<double> all_codes(const columns::Contents& contents, const Feature& feature) {
  List<double> codes = columns::declared_codes(feature);
  for (const columns::Level& level : contents.levels()) codes.push_back(level.value);
  std::erase_if(codes, [&](double code) { return contents.is_missing(code); });
  return math::distinct(math::sorted(std::move(codes)));
}

/// Returns the `count` most frequent of these codes, in rising order.
LIMPID_DEFERRED
[[nodiscard]] List<double> most_frequent(const List<double>& codes, const List<double>& ordered, Index count) {
  List<double> rows;
  for (const double code : codes) {
    rows.push_back(static_cast<double>(math::count_up_to(ordered, code) - math::count_below(ordered, code)));
  }
  List<double> kept;
  for (const Index position : largest(rows, count)) kept.push_back(codes[position]);
  return math::sorted(std::move(kept));
}

/// Appends a point for each way in which the column says "missing". The last is NaN. The model's own marker means the
/// same to it as NaN does, but one that only the schema declares may not, and then keeps its number.
LIMPID_DEFERRED
void append_missing_points(const columns::Contents& contents, List<double>& points) {
  const columns::Markers of_model{.of_model = contents.markers.of_model};
  const double written = missing_as_written(contents);
  bool has_missing = contents.nan_share() > 0;
  for (const columns::Special& special : contents.specials) {
    if (special.role != columns::Role::missing) continue;
    has_missing = true;
    const bool is_covered = special.value == written || (std::isnan(written) && of_model.hold(special.value));
    if (!is_covered) points.push_back(special.value);
  }
  if (has_missing) points.push_back(missing);
}

/// The grid of one variable. It has at least one point.
struct GridPoints {
  List<double> shown;  ///< As results hold them, with NaN for missing.
  List<double> given;  ///< As the model gets them, with a marker for missing if that is how the column writes it.
  List<double> apart;
  Index levels_left_out = 0;
};

/// Unless the caller lists the values, they rise, and then come the missing ones.
LIMPID_DEFERRED
[[nodiscard]] GridPoints grid_points(const Variable<>& variable, const Grid& grid) {
  columns::SortedColumn column = variable.survey(variable.values());
  const columns::Contents& contents = column.contents;
  GridPoints points;
  if (!grid.values.empty()) {
    points.shown = grid.values;
  } else if (contents.is_categorical()) {
    points.shown = all_codes(contents, variable.description());
    if (grid.levels > 0 && grid.levels < points.shown.size()) {
      points.levels_left_out = points.shown.size() - grid.levels;
      points.shown = most_frequent(points.shown, column.ordered, grid.levels);
    }
  } else {
    points.shown = numeric_grid(std::move(column.ordered), contents, grid);
  }
  variable.keep_usable(points.shown, /*are_listed=*/!grid.values.empty());
  if (grid.values.empty()) append_missing_points(contents, points.shown);
  if (points.shown.empty()) points.shown.push_back(variable.values()[0]);  // The column holds nothing but infinities.

  points.apart = points_apart(points.shown, contents);
  for (const double point : points.shown)
    points.given.push_back(std::isnan(point) ? missing_as_written(contents) : point);
  return points;
}

}  // namespace limpid::detail::effects
