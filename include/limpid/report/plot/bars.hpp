#pragma once
#include <limpid/detail/concat.hpp>
#include <limpid/detail/results/global.hpp>
#include <limpid/detail/results/local.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/svg/axes.hpp>
#include <limpid/report/results.hpp>

// Plots with one row per feature. Each returns an SVG document.

namespace limpid {
namespace detail::svg {

struct Bar {
  std::string name;
  double from;
  double to;
  std::string label;
  const char* colour = blue;
  double error = 0;
};

/// Each label stands at the end of its bar that is further from `reference`.
inline RowChart draw_bars(Canvas& canvas, const List<Bar>& bars, const std::string& axis, double reference) {
  List<std::string> names;
  Extent extent = Extent().add(reference);
  std::array<double, 2> rooms{0, 8};
  for (const Bar& bar : bars) {
    names.push_back(bar.name);
    extent.add(bar.from).add(bar.to - bar.error).add(bar.to + bar.error);
    double& room = rooms[static_cast<std::size_t>(bar.to >= bar.from)];
    room = std::max(room, text_width(bar.label) + 6);
  }
  const RowChart chart(canvas, names, extent, axis, rooms[0], rooms[1]);
  chart.draw_reference(canvas, reference);
  for (Index i = 0; i < bars.size(); ++i) {
    const Bar& bar = bars[i];
    const double y = chart.y(i);
    const double side = bar.to >= bar.from ? 1 : -1;
    canvas.rect(chart.x(bar.from), y - 8, chart.x(bar.to), y + 8, bar.colour);
    if (bar.error > 0) canvas.line(chart.x(bar.to - bar.error), y, chart.x(bar.to + bar.error), y, ink, 1.5);
    canvas.text(chart.x(bar.to + side * bar.error) + 5 * side, y, bar.label, {side > 0 ? "start" : "end"});
  }
  return chart;
}

[[nodiscard]] inline std::string left_out(Index shown, Index all) {
  return shown < all ? concat(" The largest ", shown, " of ", all, " are shown.") : "";
}

}  // namespace detail::svg

namespace plot {

[[nodiscard]] inline std::string importance(const Importance& result, const PlotOptions& options = {}) {
  const auto says_ratio = [](const Setting& setting) {
    return setting.name == "comparison" && setting.text == "ratio";
  };
  const double neutral = std::any_of(result.about.settings.begin(), result.about.settings.end(), says_ratio) ? 1 : 0;
  List<detail::svg::Bar> bars;
  for (const Index j : largest(result.mean, options.top)) {
    bars.push_back({result.players[j].name, neutral, result.mean[j], detail::text::rounded(result.mean[j], 3),
                    detail::svg::blue, result.sd[j]});
  }
  const detail::results::Description about = detail::results::describe(result);
  detail::svg::Canvas canvas =
      detail::svg::open_canvas(options, "What the model's quality depends on",
                               {about.title, about.summary + " Lines reach one SD over the repeats." +
                                                 detail::svg::left_out(bars.size(), result.mean.size())});
  detail::svg::draw_bars(
      canvas, bars, neutral == 1 ? "error after a shuffle, over the error before" : "rise in error after a shuffle",
      neutral);
  return canvas.finish();
}

/// The mean absolute SHAP value of each feature.
[[nodiscard]] inline std::string shap_bars(const ShapValues& shap, const PlotOptions& options = {}) {
  const List<double> means = mean_absolute(shap, options.output);
  List<detail::svg::Bar> bars;
  for (const Index j : largest(means, options.top)) {
    bars.push_back({shap.players[j].name, 0, means[j], detail::text::rounded(means[j], 3)});
  }
  detail::svg::Canvas canvas = detail::svg::open_canvas(
      options, "What moves the model's output",
      {detail::results::caption(shap.about),
       detail::results::error_summary(shap) + detail::svg::left_out(bars.size(), means.size())});
  detail::svg::draw_bars(canvas, bars, detail::concat("mean absolute contribution over ", shap.rows(), " rows"), 0);
  return canvas.finish();
}

/// One row's way from the base value to its output. With the `data` that was explained, it shows the features' values.
[[nodiscard]] inline std::string waterfall(const ShapValues& shap, Index row, DataView data = {},
                                           const PlotOptions& options = {}) {
  detail::results::require_explained(shap, data);
  const detail::results::Sheet sheet =
      detail::results::contribution_sheet(shap, row, options.output, std::max<Index>(1, options.top),
                                          data.rows() > 0 ? data.row(row) : data, options.schema);
  const double base = shap.base_value(options.output);
  List<detail::svg::Bar> bars{{"base value", base, base, detail::text::rounded(base), detail::svg::ink}};
  for (Index i = 1; i + 1 < sheet.rows.size(); ++i) {
    const List<detail::results::Cell>& cells = sheet.rows[i];
    const double value = *cells[2].number;
    bars.push_back({cells[0].text + (cells[1].text.empty() ? "" : " = " + cells[1].text), bars.back().to,
                    bars.back().to + value, detail::text::with_sign(value, 3), detail::svg::colour_of_sign(value)});
  }
  const std::string scale(detail::results::scale_names(shap.about.scale));
  bars.push_back({scale, bars.back().to, bars.back().to, sheet.rows.back()[2].text, detail::svg::ink});
  detail::svg::Canvas canvas =
      detail::svg::open_canvas(options, "From the base value to this case's " + scale,
                               {detail::results::caption(shap.about), detail::results::error_summary(shap)});
  const detail::svg::RowChart chart = detail::svg::draw_bars(canvas, bars, scale, missing);
  for (Index i = 0; i < bars.size(); ++i) {
    const double x = chart.x(bars[i].to);
    if (i + 1 < bars.size()) canvas.line(x, chart.y(i) + 8, x, chart.y(i + 1) - 8, detail::svg::grey);
    if (i == 0 || i + 1 == bars.size()) canvas.line(x, chart.y(i) - 8, x, chart.y(i) + 8, detail::svg::ink, 3);
  }
  return canvas.finish();
}

[[nodiscard]] inline std::string lime(const LimeResult& result, const PlotOptions& options = {}) {
  List<detail::svg::Bar> bars;
  for (const Index j : result.selected) {
    if (bars.size() < options.top) {
      bars.push_back({detail::results::lime_label(result, j), 0, result.slopes[j],
                      detail::text::with_sign(result.slopes[j], 3), detail::svg::colour_of_sign(result.slopes[j])});
    }
  }
  detail::svg::Canvas canvas = detail::svg::open_canvas(
      options, "The model's slopes near this case",
      {detail::results::caption(result.about),
       detail::results::fidelity(result) + detail::svg::left_out(bars.size(), result.selected.size())});
  detail::svg::draw_bars(canvas, bars, "change in the output per SD, or from being in the state", 0);
  return canvas.finish();
}

/// How often each feature was selected over the seeds.
[[nodiscard]] inline std::string stability(const Stability& result, const PlotOptions& options = {}) {
  List<detail::svg::Bar> bars;
  for (const Index j : largest(result.selected_share, options.top)) {
    const double runs = result.selected_share[j] * static_cast<double>(result.runs);
    if (runs > 0) bars.push_back({result.names[j], 0, runs, detail::concat(std::round(runs), " of ", result.runs)});
  }
  detail::svg::Canvas canvas = detail::svg::open_canvas(options, "How often each feature is selected",
                                                        {detail::results::stability_title(result) + '.'});
  detail::svg::draw_bars(canvas, bars, "runs", 0);
  return canvas.finish();
}

/// Each change, as long as its part of the distance.
[[nodiscard]] inline std::string counterfactual(const Counterfactual& result, const PlotOptions& options = {}) {
  List<detail::svg::Bar> bars;
  for (const Change& change : result.changes) {
    const double length = change.is_number && change.to < change.from ? -change.distance : change.distance;
    const std::string label =
        detail::svg::shortened(change.from_text, 90) + " → " + detail::svg::shortened(change.to_text, 90);
    if (bars.size() < options.top) {
      bars.push_back({change.name + (change.is_derived ? " (derived)" : ""), 0, length, label,
                      change.is_number ? detail::svg::colour_of_sign(length) : detail::svg::grey});
    }
  }
  const detail::results::Description about = detail::results::describe(result);
  detail::svg::Canvas canvas = detail::svg::open_canvas(
      options, "What would change the decision",
      {about.title, about.summary + detail::svg::left_out(bars.size(), result.changes.size())});
  if (!bars.empty()) detail::svg::draw_bars(canvas, bars, "change, in median absolute deviations", 0);
  return canvas.finish();
}

}  // namespace plot
}  // namespace limpid
