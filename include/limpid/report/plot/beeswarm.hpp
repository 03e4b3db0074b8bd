#pragma once
#include <limpid/detail/concat.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/detail/svg/axes.hpp>
#include <limpid/detail/svg/canvas.hpp>
#include <limpid/report/plot/bars.hpp>

namespace limpid {
namespace detail::svg {

/// Dots in the same few pixels stack outward from the row's middle. They are drawn as one path per shade, and a dot's
/// shade is its value's rank; a category, a group and a missing value are grey.
inline void draw_swarm(Canvas& canvas, const RowChart& chart, Index row, const List<double>& contributions,
                       const List<double>& values) {
  constexpr Index shades = 9;
  constexpr double bin_width = 3;
  List<Index> stacked(static_cast<Index>(Canvas::width / bin_width), 0);
  List<Index> heights;
  for (const double contribution : contributions) {
    heights.push_back(stacked[static_cast<Index>(chart.x(contribution) / bin_width)]++);
  }
  const double gap = std::min(3.0, 26 / static_cast<double>(*std::max_element(stacked.begin(), stacked.end())));
  const List<double> places = math::ranks(values);
  const double last = std::max(
      1.0,
      static_cast<double>(std::count_if(places.begin(), places.end(), [](double x) { return !std::isnan(x); }) - 1));
  List<std::string> dots(shades + 1);
  for (Index i = 0; i < contributions.size(); ++i) {
    const double offset = gap * std::ceil(static_cast<double>(heights[i]) / 2) * (heights[i] % 2 == 0 ? 1 : -1);
    dots[std::isnan(places[i]) ? shades : std::lround(places[i] / last * (shades - 1))] +=
        Canvas::dot(chart.x(contributions[i]), chart.y(row) + offset);
  }
  canvas.dots(dots[shades], grey, 4, 0.8);
  for (Index shade = 0; shade < shades; ++shade) {
    canvas.dots(dots[shade], diverging(2 * math::ratio(shade, shades - 1) - 1, {200, 200, 200}), 4, 0.85);
  }
}

}  // namespace detail::svg

namespace plot {

/// Every feature's contributions, coloured by its values, for at most 600 of the rows that were explained.
[[nodiscard]] inline std::string beeswarm(const ShapValues& shap, DataView data, const PlotOptions& options = {}) {
  detail::require_rows("plot", "data", data);
  detail::results::require_explained(shap, data);
  const List<Index> features = largest(mean_absolute(shap, options.output), options.top);
  const List<Index> rows = detail::math::spread_rows(shap.rows(), 600);
  List<std::string> names;
  List<List<double>> contributions(features.size());
  List<List<double>> values(features.size());
  detail::svg::Extent extent = detail::svg::Extent().add(0);
  for (Index i = 0; i < features.size(); ++i) {
    const Group& player = shap.players[features[i]];
    const bool has_order = player.features.size() == 1 && options.schema[player.features[0]].kind != Kind::categorical;
    names.push_back(player.name);
    for (const Index row : rows) {
      extent.add(contributions[i].emplace_back(shap.of_player(row, features[i], options.output)));
      values[i].push_back(has_order ? data(row, player.features[0]) : missing);
    }
  }
  const std::string dots = detail::concat(" Dots: ", rows.size(), " of ", shap.rows(), " rows.",
                                          detail::svg::left_out(features.size(), shap.features()));
  detail::svg::Canvas canvas =
      detail::svg::open_canvas(options, "Each feature's contributions",
                               {detail::results::caption(shap.about), detail::results::error_summary(shap) + dots});
  detail::svg::draw_colour_bar(canvas, "value", "low", "high (dark grey: a category, or missing)",
                               [](double share) { return detail::svg::diverging(2 * share - 1, {200, 200, 200}); });
  const detail::svg::RowChart chart(
      canvas, names, extent, detail::concat("contribution to the ", detail::results::scale_names(shap.about.scale)), 4,
      8, 32);
  chart.draw_reference(canvas, 0);
  for (Index i = 0; i < features.size(); ++i) detail::svg::draw_swarm(canvas, chart, i, contributions[i], values[i]);
  return canvas.finish();
}

}  // namespace plot
}  // namespace limpid
