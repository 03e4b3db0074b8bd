#pragma once
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/svg/heat_map.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/report/plot/heat_maps.hpp>

namespace limpid::detail::svg {

/// Each cell is an element of some 70 bytes, so this bounds a heat map at about 180 KB.
inline constexpr Index most_cells_a_side = 50;

/// Returns the positions in `grid` that get a row or a column of cells.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Index> cell_points(const List<double>& grid, const Feature& own, const Feature& shown) {
  const List<Index> all = meaningful_points(grid, own, shown);
  List<Index> points = math::spread_rows(all.size(), most_cells_a_side);
  if (!points.empty()) points.back() = all.size() - 1;  // The end, or the missing point, is never thinned out.
  for (Index& point : points) point = all[point];
  return points;
}

/// Returns a label for each of those points, with enough digits to tell it from its neighbours.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<std::string> grid_labels(const Feature& feature, const List<double>& grid,
                                                        const List<Index>& points) {
  int digits = 3;
  for (Index i = 1; i < points.size(); ++i) {
    const double value = grid[points[i]];
    if (!std::isnan(value)) digits = std::max(digits, text::digits_to_tell(grid[points[i - 1]], value));
  }
  List<std::string> labels;
  for (const Index point : points) labels.push_back(text::value_text(feature, grid[point], digits));
  return labels;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string surface_plot(const Surface& result, const PlotOptions& options) {
  const char* const function = "plot::surface";
  check_options(function, options, {.output = true, .schema = true});
  const Matrix& values = result.values[checked_index(function, "output", options.output, result.values.size())];
  const Feature first = shown_feature(function, result.first, result.features.first, result.players, options.schema);
  const Feature second = shown_feature(function, result.second, result.features.second, result.players, options.schema);
  const List<Index> across = cell_points(result.first_grid, result.first, first);
  List<Index> down = cell_points(result.second_grid, result.second, second);
  std::reverse(down.begin(), down.end());

  const HeatScale<> scale(Extent().add({values.data(), values.data() + values.size()}));
  List<std::string> colours;
  for (const Index second_point : down) {
    for (const Index first_point : across) {
      colours.push_back(scale.colour_of(values.data()[first_point * values.cols() + second_point]));
    }
  }
  const List<std::string> row_labels = grid_labels(second, result.second_grid, down);
  const List<std::string> column_labels = grid_labels(first, result.first_grid, across);

  Canvas<> canvas = open_canvas(options, concat(first.name, " and ", second.name, " together"),
                                {method_note(result.about, options.output)});
  scale.draw_key(canvas, quantity(result.about, options.output));
  canvas.text(margin, canvas.top + 2, second.name, {.most_width = canvas.inner_width()});
  canvas.top += 14;
  HeatMap<>(canvas, row_labels, column_labels).draw(canvas, colours);
  canvas.text(canvas.width() / 2, canvas.top + 8, first.name, {.anchor = "middle", .most_width = canvas.inner_width()});
  canvas.top += 18;
  return canvas.finish();
}

/// Returns the mean absolute joint effect of each two of these players, row after row. It is missing on the diagonal,
/// and for a pair that was not computed.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<double> joint_effects(const ShapInteractions& result, const List<Index>& positions,
                                                     Index output) {
  const Index count = positions.size();
  List<double> effects(count * count, missing);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < i; ++j) {
      if (result.pairs.find(positions[i], positions[j]) < 0) continue;
      effects[i * count + j] = results::mean_joint_effect(result, {positions[i], positions[j]}, output);
      effects[j * count + i] = effects[i * count + j];
    }
  }
  return effects;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string interactions_plot(const ShapInteractions& result, const PlotOptions& options) {
  const char* const function = "plot::interactions";
  check_options(function, options, {.top = true, .output = true, .schema = true});
  const ShapValues& shap = result.shap;
  const Players players = shown_players(function, shap.players, options.schema);
  const List<Index> positions =
      largest(mean_absolute(shap, options.output), std::min(shown_count(options, shap.features()), most_cells_a_side));
  List<std::string> names;
  for (const Index position : positions) names.push_back(players[position].name);

  const List<double> effects = joint_effects(result, positions, options.output);
  const HeatScale<> scale(Extent().add(0).add(effects));
  List<std::string> colours;
  for (const double effect : effects) colours.push_back(std::isnan(effect) ? "#ffffff" : scale.colour_of(effect));

  const std::string summary = concat("Over ", shap.rows(), " rows.", left_out(positions.size(), shap.features()));
  Canvas<> canvas =
      open_canvas(options, "Which features act together", {method_note(shap.about, options.output), summary});
  scale.draw_key(canvas, "mean absolute joint effect");
  HeatMap<>(canvas, names, names).draw(canvas, colours);
  return canvas.finish();
}

}  // namespace limpid::detail::svg

namespace limpid::plot {

LIMPID_ENTRY
std::string surface(const Surface& result, const PlotOptions& options) {
  return detail::svg::surface_plot(result, options);
}

LIMPID_ENTRY
std::string interactions(const ShapInteractions& result, const PlotOptions& options) {
  return detail::svg::interactions_plot(result, options);
}

}  // namespace limpid::plot
