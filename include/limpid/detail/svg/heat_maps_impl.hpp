#pragma once
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/results/wording.hpp>
#include <limpid/detail/svg/heat_map.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/report/plot/heat_maps.hpp>

namespace limpid::detail::svg {

/// Each cell is an element of some 70 bytes, so these bound a heat map at about 180 KB, or 400 KB for two categories.
inline constexpr Index most_cells_a_side = 50;
inline constexpr Index most_levels_a_side = 75;

/// One of the two features of a surface.
struct SurfaceSide {
  const Feature* own;
  const List<double>* grid;
  Index stride;  ///< The distance between the values of two neighbouring points.
  Feature shown;

  /// Returns how many levels a category has, and 0 for a number.
  LIMPID_DEFERRED
  [[nodiscard]] Index levels() const {
    return shown.kind == Kind::categorical ? meaningful_points(*grid, *own, shown).size() : 0;
  }

  /// Returns the positions in `grid` that get a row or a column of cells.
  LIMPID_DEFERRED
  LIMPID_COLD [[nodiscard]] List<Index> cell_points(Index most_levels) const {
    const List<Index> all = meaningful_points(*grid, *own, shown);
    List<Index> points = math::spread_rows(all.size(), levels() > 0 ? most_levels : most_cells_a_side);
    if (!points.empty()) points.back() = all.size() - 1;  // The end, or the missing point, is never thinned out.
    for (Index& point : points) point = all[point];
    return points;
  }

  LIMPID_DEFERRED
  LIMPID_COLD [[nodiscard]] std::string caveat(Index cells) const {
    return cells < levels() ? concat(" Of the ", levels(), " levels of ", shown.name, ", ", cells, " are shown.") : "";
  }
};

/// Returns a label for each of those points, with enough digits to tell it from its neighbours.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<std::string> grid_labels(const Feature& feature, const List<double>& grid,
                                                        const List<Index>& points) {
  int digits = results::plain_digits;
  for (Index i = 1; i < points.size(); ++i) {
    const double value = grid[points[i]];
    if (!std::isnan(value)) digits = results::digits_apart(value, {grid[points[i - 1]]}, digits);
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
  List<SurfaceSide> sides{
      {.own = &result.first,
       .grid = &result.first_grid,
       .stride = values.cols(),
       .shown = shown_feature(function, result.first, result.features.first, result.players, options.schema)},
      {.own = &result.second,
       .grid = &result.second_grid,
       .stride = 1,
       .shown = shown_feature(function, result.second, result.features.second, result.players, options.schema)}};
  // Rows have room for any number of labels, so a category goes there if its levels do not fit across.
  const Index most_columns = HeatMap<>::most_labelled_columns(options.width);
  if (sides[0].levels() > std::max(most_columns, sides[1].levels())) std::swap(sides[0], sides[1]);
  const SurfaceSide& first = sides[0];
  const SurfaceSide& second = sides[1];
  const List<Index> across = first.cell_points(std::min(most_columns, most_levels_a_side));
  List<Index> down = second.cell_points(most_levels_a_side);
  if (second.levels() == 0) std::reverse(down.begin(), down.end());

  const HeatScale<> scale(Extent().add({values.data(), values.data() + values.size()}));
  List<std::string> colours;
  for (const Index second_point : down) {
    for (const Index first_point : across) {
      colours.push_back(scale.colour_of(values.data()[first_point * first.stride + second_point * second.stride]));
    }
  }
  const List<std::string> row_labels = grid_labels(second.shown, *second.grid, down);
  const List<std::string> column_labels = grid_labels(first.shown, *first.grid, across);

  Canvas<> canvas = open_canvas(options, concat(first.shown.name, " and ", second.shown.name, " together"),
                                {method_note(result.about, options.output)},
                                first.caveat(across.size()) + second.caveat(down.size()));
  scale.draw_key(canvas, quantity(result.about, options.output));
  canvas.text(margin, canvas.top + 2, second.shown.name, {.most_width = canvas.inner_width()});
  canvas.top += 14;
  HeatMap<>(canvas, row_labels, column_labels, {.every_row = second.levels() > 0, .every_column = first.levels() > 0})
      .draw(canvas, colours);
  canvas.text(canvas.width() / 2, canvas.top + 8, first.shown.name,
              {.anchor = "middle", .most_width = canvas.inner_width()});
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
  const Index room = std::min(most_cells_a_side, HeatMap<>::most_labelled_columns(options.width));
  const List<Index> positions =
      largest(mean_absolute(shap, options.output), std::min(shown_count(options, shap.features()), room));
  List<std::string> names;
  for (const Index position : positions) names.push_back(players[position].name);

  const List<double> effects = joint_effects(result, positions, options.output);
  const HeatScale<> scale(Extent().add(0).add(effects));
  List<std::string> colours;
  List<std::string> hovers;
  for (const double effect : effects) {
    colours.push_back(std::isnan(effect) ? "#ffffff" : scale.colour_of(effect));
    hovers.push_back(std::isnan(effect) ? "" : text::rounded(effect, mark_digits));
  }

  Canvas<> canvas = open_canvas(options, "Which features act together",
                                {method_note(shap.about, options.output), concat("Over ", shap.rows(), " rows.")},
                                left_out(positions.size(), shap.features()));
  scale.draw_key(canvas, "mean absolute joint effect");
  HeatMap<>(canvas, names, names, {.every_row = true, .every_column = true}).draw(canvas, colours, hovers);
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
