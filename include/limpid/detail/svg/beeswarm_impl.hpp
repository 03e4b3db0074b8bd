#pragma once
#include <cassert>
#include <limpid/detail/columns/contents.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/detail/svg/row_chart.hpp>
#include <limpid/report/plot/beeswarm.hpp>

namespace limpid::detail::svg {

/// The dots of one feature.
struct Swarm {
  List<double> contributions;
  List<double> values;  ///< The feature's own, which colour the dots. They are missing where they have no order.
};

/// Returns the colour of a value at this share of the way from the lowest to the highest.
LIMPID_DEFERRED
[[nodiscard]] std::string rank_colour(double share) {
  constexpr Rgb light_grey = grey_of(200);  // A white middle would hide the dots.
  return diverging(2 * share - 1, light_grey);
}

/// Makes the values missing that say nothing about high or low: a category's codes, markers, and codes such as -999.
LIMPID_DEFERRED
LIMPID_COLD void hide_unordered_values(List<double>& values, const Feature& feature) {
  const columns::Contents contents = columns::contents_of(values, feature);
  for (double& value : values) {
    const columns::Special* const special = contents.special(value);
    const bool is_code_apart = special != nullptr && contents.means_unknown(*special);
    if (contents.shape == columns::Shape::categories || contents.is_missing(value) || is_code_apart) value = missing;
  }
}

/// Returns how far each dot lies below the middle of its row. Dots in the same few pixels stack outward, on alternating
/// sides, and move closer together where the highest stack would leave the row.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<double> stack_offsets(const Canvas<>& canvas, const RowChart<>& chart,
                                                     const List<double>& contributions) {
  constexpr double bin_width = 3;
  constexpr double usual_spacing = 3;
  constexpr double most_stack_height = 26;
  List<Index> stack_sizes(static_cast<Index>(canvas.width() / bin_width), 0);
  Index highest = 0;
  List<double> offsets;
  for (const double contribution : contributions) {
    const auto bin = static_cast<Index>(chart.x(contribution) / bin_width);
    assert(bin >= 0 && bin < stack_sizes.size());
    const Index place = stack_sizes[bin]++;
    highest = std::max(highest, stack_sizes[bin]);
    const Index steps = ceil_div(place, 2);
    offsets.push_back(static_cast<double>(place % 2 == 0 ? steps : -steps));
  }
  const double spacing = std::min(usual_spacing, most_stack_height / static_cast<double>(highest));
  for (double& offset : offsets) offset *= spacing;
  return offsets;
}

/// The colours are rounded to a few shades, so that a row takes one path for each shade, not an element for each dot.
LIMPID_DEFERRED
LIMPID_COLD void draw_swarm(Canvas<>& canvas, const RowChart<>& chart, Index row, const Swarm& swarm) {
  constexpr Index shades = 9;
  constexpr double diameter = 4;
  const List<double> offsets = stack_offsets(canvas, chart, swarm.contributions);
  // Ranks among the distinct values give a flag both end colours, however rare one of its values is.
  List<double> levels = swarm.values;
  std::erase_if(levels, [](double value) { return std::isnan(value); });
  levels = math::distinct(math::sorted(std::move(levels)));
  const auto share_of = [&](double value) {
    return levels.size() == 1 ? 0.5 : math::ratio(math::count_below(levels, value), levels.size() - 1);
  };

  std::string grey_dots;
  List<std::string> shaded_dots(shades);
  for (Index i = 0; i < offsets.size(); ++i) {
    const std::string dot = dot_at(chart.x(swarm.contributions[i]), chart.y(row) + offsets[i]);
    if (std::isnan(swarm.values[i])) {
      grey_dots += dot;
    } else {
      shaded_dots[std::lround(share_of(swarm.values[i]) * (shades - 1))] += dot;
    }
  }
  canvas.dots(grey_dots, {.colour = grey, .thickness = diameter, .opacity = 0.8});
  for (Index shade = 0; shade < shades; ++shade) {
    const std::string colour = rank_colour(math::ratio(shade, shades - 1));
    canvas.dots(shaded_dots[shade], {.colour = colour.c_str(), .thickness = diameter, .opacity = 0.85});
  }
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string beeswarm_plot(const ShapValues& shap, const DataView& data,
                                                    const PlotOptions& options) {
  constexpr Index most_rows = 600;  // More dots add bytes, and no detail that the eye could see.
  const char* const function = "plot::beeswarm";
  check_options(function, options, {.top = true, .output = true, .schema = true});
  require_rows(function, "data", data);
  results::require_explained(shap, data);
  const Players players = shown_players(function, shap.players, options.schema);
  const Schema schema = players.schema();
  const List<Index> positions = largest(mean_absolute(shap, options.output), shown_count(options, shap.features()));
  const List<Index> rows = math::spread_rows(shap.rows(), most_rows);

  const auto swarm_of = [&](Index position) {
    const List<Index>& members = players[position].features;
    Swarm swarm;
    for (const Index row : rows) {
      const double contribution = shap.of_player(row, position, options.output);
      if (!std::isfinite(contribution)) continue;
      swarm.contributions.push_back(contribution);
      swarm.values.push_back(members.size() == 1 ? data(row, members[0]) : missing);
    }
    hide_unordered_values(swarm.values, schema[members[0]]);
    return swarm;
  };
  List<std::string> names;
  Extent extent = Extent().add(0);
  for (const Index position : positions) {
    names.push_back(players[position].name);
    for (const Index row : rows) extent.add(shap.of_player(row, position, options.output));
  }

  const std::string summary = concat(results::error_summary(shap), " Dots: ", rows.size(), " of ", shap.rows(),
                                     " rows.", left_out(positions.size(), shap.features()));
  Canvas<> canvas =
      open_canvas(options, "Each feature's contributions", {method_note(shap.about, options.output), summary});
  canvas.colour_bar("value", "low", "high (grey: none)", rank_colour);
  const RowChart<> chart(canvas, names, extent, "contribution to the " + quantity(shap.about, options.output),
                         {.left_room = 4, .row_height = 32});
  chart.draw_reference(canvas, 0);
  for (Index i = 0; i < positions.size(); ++i) draw_swarm(canvas, chart, i, swarm_of(positions[i]));
  return canvas.finish();
}

}  // namespace limpid::detail::svg

namespace limpid::plot {

LIMPID_ENTRY
std::string beeswarm(const ShapValues& shap, DataView data, const PlotOptions& options) {
  return detail::svg::beeswarm_plot(shap, data, options);
}

}  // namespace limpid::plot
