#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/results/global.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/svg/axes.hpp>
#include <limpid/report/results.hpp>

// Plots along one feature's values, and along the predictions. Each returns an SVG document.

namespace limpid::plot {

/// The average over at most 60 of the ICE curves.
[[nodiscard]] inline std::string partial_dependence(const PartialDependence& result, const PlotOptions& options = {}) {
  const Matrix& ice = result.ice[detail::checked_index("plot", "output", options.output, result.ice.size())];
  const List<double> average = detail::results::column_of(result.average, options.output);
  detail::svg::Extent extent = detail::svg::Extent().add(average);
  List<List<double>> curves;
  for (const Index row : detail::math::spread_rows(ice.rows(), 60)) {
    extent.add(curves.emplace_back(ice.data() + row * ice.cols(), ice.data() + (row + 1) * ice.cols()));
  }

  detail::svg::Canvas canvas = detail::svg::open_canvas(options, "The effect of " + result.description.name,
                                                        {detail::results::caption(result.about)});
  if (!curves.empty()) {
    canvas.legend({{detail::svg::orange, "average"}, {"#8cc0dc", detail::concat(curves.size(), " single rows")}});
  }
  const detail::svg::FeatureAxis axis(result.description, result.grid);
  const detail::svg::XyChart chart(canvas, axis, extent.padded(0.04),
                                   detail::results::output_name(detail::results::scale_names(result.about.scale),
                                                                options.output, result.ice.size()));
  for (const List<double>& curve : curves) chart.draw_curve(canvas, result.grid, curve, detail::svg::blue, 0.8, 0.3);
  chart.draw_curve(canvas, result.grid, average, detail::svg::orange, 3);
  return canvas.finish();
}

/// ALE, beside the partial dependence of the same feature if there is one. That is centred over the same rows, so where
/// the two part, the partial dependence has left the data.
[[nodiscard]] inline std::string ale(const AleCurve& curve, const std::optional<PartialDependence>& dependence = {},
                                     const PlotOptions& options = {}) {
  const List<double> effects = detail::results::column_of(
      curve.effects, detail::checked_index("plot", "output", options.output, curve.effects.cols()));
  if (dependence && (dependence->feature != curve.feature || dependence->average.cols() != curve.effects.cols())) {
    detail::fail("plot", "the two curves are of different features or models");
  }
  List<double> grid = curve.edges;
  List<double> centred = dependence ? detail::results::column_of(dependence->average, options.output) : List<double>();
  if (dependence && !curve.is_constant) {
    const auto at = [&](double edge) {
      const auto is_nearer = [&](double a, double b) { return std::abs(a - edge) < std::abs(b - edge); };
      return centred[std::min_element(dependence->grid.begin(), dependence->grid.end(), is_nearer) -
                     dependence->grid.begin()];
    };
    const auto rows = static_cast<double>(std::accumulate(curve.counts.begin(), curve.counts.end(), Index{0}));
    double shift = 0;
    for (Index i = 0; i < curve.counts.size(); ++i) {
      shift += static_cast<double>(curve.counts[i]) / rows *
               (at(curve.edges[i]) - effects[i] + at(curve.edges[i + 1]) - effects[i + 1]) / 2;
    }
    for (double& value : centred) value -= shift;
  }
  if (dependence) grid.insert(grid.end(), dependence->grid.begin(), dependence->grid.end());

  const detail::results::Description about = detail::results::describe(curve);
  detail::svg::Canvas canvas = detail::svg::open_canvas(
      options, "The effect of " + curve.description.name + " near the data",
      {about.title, dependence ? detail::results::caption(dependence->about) : "", about.summary});
  if (dependence) {
    canvas.legend(
        {{detail::svg::blue, "accumulated local effect"}, {detail::svg::orange, "centred partial dependence"}});
  }
  const detail::svg::FeatureAxis axis(curve.description, grid);
  const detail::svg::XyChart chart(
      canvas, axis, detail::svg::Extent().add(effects).add(centred).padded(0.06),
      "change in the " + detail::results::output_name(detail::results::scale_names(curve.about.scale), options.output,
                                                      curve.effects.cols()));
  if (dependence)
    chart.draw_curve(canvas, dependence->grid, centred, detail::svg::orange, axis.is_categorical() ? 4 : 2);
  chart.draw_curve(canvas, curve.edges, effects, detail::svg::blue, 2.5);
  for (const Index i : detail::math::spread_rows(axis.is_categorical() ? 0 : curve.edges.size(), 200)) {
    canvas.line(chart.x(curve.edges[i]), chart.y.from - 6, chart.x(curve.edges[i]), chart.y.from, detail::svg::blue);
  }
  return canvas.finish();
}

/// A feature's SHAP values against its own values, for at most 2,000 of the rows that were explained.
[[nodiscard]] inline std::string shap_dependence(const ShapValues& shap, DataView data, Index feature,
                                                 const PlotOptions& options = {}) {
  detail::require_rows("plot", "data", data);
  detail::results::require_explained(shap, data);
  const Group& player = shap.players[detail::checked_index("plot", "feature", feature, shap.features())];
  if (player.features.size() != 1) {
    detail::fail("plot", "'", player.name, "' is a group, which has no single value to plot against");
  }
  List<double> values;
  List<double> contributions;
  for (const Index row : detail::math::spread_rows(data.rows(), 2000)) {
    values.push_back(data(row, player.features[0]));
    contributions.push_back(shap.of_player(row, feature, options.output));
  }
  Feature described = options.schema[player.features[0]];
  described.name = player.name;
  List<double> levels = detail::math::sorted(detail::math::finite_values(values));
  if (std::any_of(values.begin(), values.end(), [](double x) { return std::isnan(x); })) levels.push_back(missing);

  detail::svg::Canvas canvas = detail::svg::open_canvas(
      options, "What " + player.name + " contributes",
      {detail::results::caption(shap.about),
       detail::concat(detail::results::error_summary(shap), " Dots: ", values.size(), " of ", data.rows(), " rows.")});
  const detail::svg::FeatureAxis axis(described, levels);
  const detail::svg::XyChart chart(
      canvas, axis, detail::svg::Extent().add(contributions).padded(0.04),
      detail::concat("contribution to the ", detail::results::scale_names(shap.about.scale)));
  Random jitter(0, "plot");
  std::string dots;
  for (Index i = 0; i < values.size(); ++i) {
    dots += detail::svg::Canvas::dot(
        chart.x(values[i]) + (axis.is_categorical() || std::isnan(values[i]) ? 16 * jitter.uniform() - 8 : 0),
        chart.y(contributions[i]));
  }
  canvas.dots(dots, detail::svg::blue, values.size() > 500 ? 3.5 : 5, 0.7);
  return canvas.finish();
}

/// Of one output's predictions. With labels that are 0 or 1, the two classes are stacked.
[[nodiscard]] inline std::string histogram(const Values& predictions, const Values& labels = {},
                                           const PlotOptions& options = {}) {
  constexpr Index bins = 40;
  if (!labels.empty()) detail::require_one_per_row("plot", "labels", labels, predictions.size());
  const bool has_classes =
      !labels.empty() && std::all_of(labels.begin(), labels.end(), [](double y) { return y == 0 || y == 1; });
  const detail::svg::Ruler bin_of{detail::svg::Extent().add(predictions).padded(0), 0, bins};
  List<double> totals(bins, 0.0);
  List<double> positives = totals;
  for (Index row = 0; row < predictions.size(); ++row) {
    if (!std::isfinite(predictions[row])) continue;
    const Index bin = std::clamp<Index>(static_cast<Index>(bin_of(predictions[row])), 0, bins - 1);
    ++totals[bin];
    positives[bin] += has_classes ? labels[row] : 0;
  }
  detail::svg::Canvas canvas = detail::svg::open_canvas(
      options, "The model's predictions", {detail::concat(predictions.size(), " rows in ", bins, " equal bins.")});
  if (has_classes) canvas.legend({{detail::svg::blue, "label 0"}, {detail::svg::orange, "label 1"}});
  const detail::svg::FeatureAxis axis({"prediction"}, {bin_of.extent.low, bin_of.extent.high});
  const detail::svg::XyChart chart(canvas, axis, {0, std::max(5.0, 1.04 * detail::svg::Extent().add(totals).high)},
                                   "rows");
  for (Index bin = 0; bin < bins; ++bin) {
    const auto edge = [&](Index i) {
      return chart.x(std::lerp(bin_of.extent.low, bin_of.extent.high, detail::math::ratio(i, bins)));
    };
    if (totals[bin] > positives[bin]) {
      canvas.rect(edge(bin) + 0.5, chart.y(positives[bin]), edge(bin + 1) - 0.5, chart.y(totals[bin]),
                  detail::svg::blue);
    }
    if (positives[bin] > 0) {
      canvas.rect(edge(bin) + 0.5, chart.y(0), edge(bin + 1) - 0.5, chart.y(positives[bin]), detail::svg::orange);
    }
  }
  return canvas.finish();
}

}  // namespace limpid::plot
