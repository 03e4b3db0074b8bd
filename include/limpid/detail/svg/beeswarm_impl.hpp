#pragma once
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/svg/colouring.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/detail/svg/row_chart.hpp>
#include <limpid/report/plot/beeswarm.hpp>

namespace limpid::detail::svg {

/// The dots of one feature.
LIMPID_DEFERRED
struct Swarm {
  List<double> contributions;
  Colouring<> colouring;   ///< Only the classes with a label get a key.
  bool is_shaded = false;  ///< Whether the colours go from low to high, as the plot's colour bar says.
};

/// Makes the values missing that say nothing about high or low: markers, and codes such as -999.
LIMPID_DEFERRED
LIMPID_COLD void hide_unordered_values(List<double>& values, const Feature& feature) {
  const columns::Contents contents = columns::contents_of(values, feature);
  for (double& value : values) {
    const columns::Special* const special = contents.special(value);
    const bool is_code_apart = special != nullptr && contents.means_unknown(*special);
    if (contents.is_missing(value) || is_code_apart) value = missing;
  }
}

/// Colours values by their rank, in a few shades, and missing ones grey. The ends of an ordered category get labels.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Colouring<> shades_of(List<double> values, const Feature& feature) {
  constexpr Index shades = 9;
  hide_unordered_values(values, feature);
  // Ranks among the distinct values give a flag both end colours, however rare one of its values is.
  const List<double> levels = math::distinct(math::sorted(math::finite_values(values)));
  Colouring<> colouring(values.size());
  colouring.colours.clear();
  for (Index shade = 0; shade < shades; ++shade)
    colouring.colours.push_back(rank_colour(math::ratio(shade, shades - 1)));
  colouring.colours.emplace_back(grey);
  colouring.labels.resize(shades + 1);
  for (Index row = 0; row < values.size(); ++row) {
    const double share =
        levels.size() < 2 ? 0.5 : math::ratio(math::count_below(levels, values[row]), levels.size() - 1);
    colouring.class_of_row[row] = std::isnan(values[row]) ? shades : std::lround(std::min(share, 1.0) * (shades - 1));
  }
  if (feature.kind == Kind::categorical && levels.size() > 1) {
    colouring.labels[0] = "from " + text::value_text(feature, levels.front());
    colouring.labels[shades - 1] = "to " + text::value_text(feature, levels.back());
  }
  return colouring;
}

/// Of a category without an order, the levels that contribute most get the colours. A group has no value, and is grey.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Swarm<> swarm_of(const Group& player, const Schema& schema, const DataView& rows,
                                           const List<double>& contributions) {
  const Feature& feature = schema[player.features[0]];
  if (!is_variable(player)) return {contributions, shades_of(List<double>(rows.rows(), missing), {})};
  const bool is_long_order = feature.ordered && feature.labels.size() >= std::ssize(level_colours);
  if (!has_levels(player, schema) || (is_long_order && !player.one_hot)) {
    return {contributions, shades_of(rows.column(player.features[0]), feature), true};
  }
  constexpr double least_weight = 1e-9;
  const double largest_size = Extent().add(contributions).largest_size();
  List<double> weights;
  for (const double contribution : contributions) {
    const double share = contribution / largest_size;
    weights.push_back(least_weight + (std::isfinite(share) ? math::square(share) : 0));
  }
  return {contributions, Colouring<>(player, schema, rows, weights)};
}

/// Dots in the same few pixels stack outward, on alternating sides, and move closer together where the highest stack
/// would leave the row. They are stacked in the order of their contributions, which tells nothing about the rows'.
LIMPID_DEFERRED
LIMPID_COLD void draw_swarm(Canvas<>& canvas, const RowChart<>& chart, Index row, const Swarm<>& swarm) {
  constexpr double bin_width = 3;
  constexpr double usual_spacing = 3;
  constexpr double most_stack_height = 26;
  constexpr double diameter = 4;
  const Colouring<>& colouring = swarm.colouring;
  List<Index> stack_sizes(static_cast<Index>(canvas.width() / bin_width), 0);
  List<List<Point>> dots(colouring.colours.size());
  Index highest = 1;
  for (const Index i : rising_order(swarm.contributions, colouring.class_of_row)) {
    const double contribution = swarm.contributions[i];
    Index& size = stack_sizes[static_cast<Index>(chart.x(contribution) / bin_width)];
    const Index steps = ceil_div(size, 2);
    dots[colouring.class_of_row[i]].push_back(
        {.x = chart.place(contribution, row).x, .y = static_cast<double>(size % 2 == 0 ? steps : -steps)});
    highest = std::max(highest, ++size);
  }
  const double spacing = std::min(usual_spacing, most_stack_height / static_cast<double>(highest));
  for (Index i = dots.size() - 1; i >= 0; --i) {
    for (Point& dot : dots[i]) dot.y = chart.y(row) + spacing * dot.y;
    draw_dots(canvas, chart.frame(), dots[i],
              {.colour = colouring.colours[i].c_str(), .thickness = diameter, .opacity = 0.85});
  }
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string beeswarm_plot(const ShapValues& shap, const DataView& data,
                                                    const PlotOptions& options) {
  constexpr Index most_rows = 600;  // More dots add bytes, and no detail that the eye could see.
  const char* const function = "plot::beeswarm";
  check_options(function, options, {.top = true, .output = true, .schema = true, .x_limits = true});
  require_rows(function, "data", data);
  results::require_explained(shap, data);
  const Players players = shown_players(function, shap.players, options.schema);
  const List<Index> rows = math::spread_rows(shap.rows(), most_rows);
  const Matrix drawn = data.gather(rows);

  List<std::string> names;
  List<Swarm<>> swarms;
  List<double> all;
  Extent bulk = Extent().add(0);
  for (const Index position : largest(mean_absolute(shap, options.output), shown_count(options, shap.features()))) {
    List<double> contributions;
    for (const Index row : rows) contributions.push_back(shap.of_player(row, position, options.output));
    names.push_back(players[position].name);
    swarms.push_back(swarm_of(players[position], players.schema(), drawn, contributions));
    all.insert(all.end(), contributions.begin(), contributions.end());
    bulk.add(bulk_of(contributions, most_outlying_share));
  }
  RowLayout layout{.left_room = 4, .row_height = 32};
  for (const Swarm<>& swarm : swarms) layout.legends.push_back(swarm.colouring.keys());

  const std::string summary =
      concat(results::error_summary(shap), " Dots: ", rows.size(), " of ", shap.rows(), " rows.");
  Canvas<> canvas =
      open_canvas(options, "Each feature's contributions", {method_note(shap.about, options.output), summary},
                  left_out(swarms.size(), shap.features()));
  if (std::any_of(swarms.begin(), swarms.end(), [](const Swarm<>& swarm) { return swarm.is_shaded; })) {
    canvas.colour_bar("the feature's value (dark grey: none)", "low", "high", rank_colour);
  }
  const RowChart<> chart(canvas, names, limited(without_outliers(all, bulk).padded(0), options.x_limits),
                         "contribution to the " + quantity(shap.about, options.output), layout);
  chart.draw_reference(canvas, 0);
  for (Index i = 0; i < swarms.size(); ++i) draw_swarm(canvas, chart, i, swarms[i]);
  explain_arrows(canvas, overshoot("a contribution", all, chart.extent()));
  return canvas.finish();
}

}  // namespace limpid::detail::svg

namespace limpid::plot {

LIMPID_ENTRY
std::string beeswarm(const ShapValues& shap, DataView data, const PlotOptions& options) {
  return detail::svg::beeswarm_plot(shap, data, options);
}

}  // namespace limpid::plot
