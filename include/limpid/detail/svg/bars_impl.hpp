#pragma once
#include <limpid/detail/results/local.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/detail/svg/rewording.hpp>
#include <limpid/detail/svg/row_chart.hpp>
#include <limpid/report/method_results.hpp>
#include <limpid/report/plot/bars.hpp>

namespace limpid::detail::svg {

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string importance_plot(const Importance& result, const PlotOptions& options) {
  const char* const function = "plot::importance";
  check_options(function, options, {.top = true, .schema = true, .x_limits = true});
  const Players players = shown_players(function, result.players, options.schema);
  const auto says_ratio = [](const Setting& setting) {
    return setting.name == "comparison" && setting.text == "ratio";
  };
  const bool is_ratio = std::any_of(result.about.settings.begin(), result.about.settings.end(), says_ratio);
  const double no_effect = is_ratio ? 1 : 0;
  List<Bar> bars;
  for (const Index j : largest(result.mean, shown_count(options, result.mean.size()))) {
    bars.push_back({.name = players[j].name,
                    .from = no_effect,
                    .to = result.mean[j],
                    .label = text::rounded(result.mean[j], mark_digits),
                    .error = result.sd[j]});
  }
  const Presentation words = results::describe(result);
  const std::string summary = concat(words.summary, " Lines reach one SD over the repeats.");
  Canvas<> canvas = open_canvas(options, "What the model's quality depends on", {words.title, summary},
                                left_out(bars.size(), result.mean.size()));
  draw_bars(canvas, bars, is_ratio ? "error after a shuffle, over the error before" : "rise in error after a shuffle",
            no_effect, options.x_limits);
  return canvas.finish();
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string shap_bars_plot(const ShapValues& shap, const PlotOptions& options) {
  const char* const function = "plot::shap_bars";
  check_options(function, options, {.top = true, .output = true, .schema = true, .x_limits = true});
  const Players players = shown_players(function, shap.players, options.schema);
  const List<double> means = mean_absolute(shap, options.output);
  List<Bar> bars;
  for (const Index j : largest(means, shown_count(options, means.size()))) {
    bars.push_back({.name = players[j].name, .to = means[j], .label = text::rounded(means[j], mark_digits)});
  }
  Canvas<> canvas = open_canvas(options, "What moves the model's output",
                                {method_note(shap.about, options.output), results::error_summary(shap)},
                                left_out(bars.size(), means.size()));
  const std::string to_what = if_known(" to the ", shap.about, options.output);
  draw_bars(canvas, bars, concat("mean absolute contribution", to_what, " over ", shap.rows(), " rows"), 0,
            options.x_limits);
  return canvas.finish();
}

/// Returns one row of `shap` as a result of its own, under other players. It has no standard errors.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] ShapValues single_row(const ShapValues& shap, Index row, Players players) {
  const Index width = shap.values.cols();
  ShapValues single{
      .values = Matrix(1, width), .base_values = shap.base_values, .players = std::move(players), .about = shap.about};
  std::copy_n(shap.values.data() + row * width, width, single.values.data());
  for (Index output = 0; output < shap.outputs(); ++output) single.base_values[output] = shap.start(row, output);
  return single;
}

/// Turns a `contribution_sheet` into bars that each start where the one above ends. The first and the last have no
/// length: they mark the base value and the output.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Bar> waterfall_steps(const Sheet& sheet, double base, std::string output_name) {
  enum Column : Index { feature, value, contribution };
  List<Bar> steps;
  steps.push_back({.name = "base value", .from = base, .to = base, .label = text::rounded(base), .colour = ink});
  double level = base;
  for (Index line = 1; line + 1 < sheet.rows.size(); ++line) {
    const List<Cell>& cells = sheet.rows[line];
    const double step = *cells[contribution].number;
    steps.push_back({.name = concat(cells[feature].text, cells[value].text.empty() ? "" : " = ", cells[value].text),
                     .from = level,
                     .to = level + step,
                     .label = text::with_sign(step, mark_digits),
                     .colour = colour_of_sign(step)});
    level += step;
  }
  const std::string& total = sheet.rows.back()[contribution].text;
  steps.push_back({.name = std::move(output_name), .from = level, .to = level, .label = total, .colour = ink});
  return steps;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string waterfall_plot(const ShapValues& shap, Index row, const DataView& data,
                                                     const PlotOptions& options) {
  const char* const function = "plot::waterfall";
  check_options(function, options, {.top = true, .output = true, .schema = true, .x_limits = true});
  results::require_explained(shap, data);
  checked_index(function, "row", row, shap.rows());
  const ShapValues shown = single_row(shap, row, shown_players(function, shap.players, options.schema));
  const Sheet sheet = results::contribution_sheet(shown, 0, options.output, shown_count(options, shap.features()),
                                                  data.rows() > 0 ? data.row(row) : data, shown.players.schema());
  const std::string output = quantity(shap.about, options.output);
  const List<Bar> steps = waterfall_steps(sheet, shown.base_value(options.output), output);

  Canvas<> canvas = open_canvas(options, "From the base value to this case's " + output,
                                {method_note(shap.about, options.output), results::error_summary(shap)});
  const RowChart<> chart = draw_bars(canvas, steps, output, missing, options.x_limits);
  for (Index i = 0; i < steps.size(); ++i) {
    const double x = chart.x(steps[i].to);
    const double lower_edge = chart.y(i) + half_bar_height;
    const bool is_last = i + 1 == steps.size();
    if (!is_last && !chart.has_names_above())
      canvas.line(x, lower_edge, x, chart.y(i + 1) - half_bar_height, {.colour = grey});
    if (i == 0 || is_last) canvas.line(x, chart.y(i) - half_bar_height, x, lower_edge, {.thickness = 3});
  }
  return canvas.finish();
}

/// Returns the name of a number, or the phrase for a state, under the `shown` players.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string slope_name(const LimeResult& result, Index position, const Players& shown) {
  const std::string& state = result.states[position];
  if (state.empty() || state == result.players[position].name) return shown[position].name;
  return reworded(state, shown[position].features[0], result.players.schema(), shown.schema());
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string lime_plot(const LimeResult& result, const PlotOptions& options) {
  const char* const function = "plot::lime";
  check_options(function, options, {.top = true, .schema = true, .x_limits = true, .only_output = result.output});
  const Players players = shown_players(function, result.players, options.schema);
  List<Bar> bars;
  const auto add_bar = [&](const std::string& name, double effect) {
    const std::string label = text::with_sign(effect, mark_digits);
    bars.push_back({.name = name, .to = effect, .label = label, .colour = colour_of_sign(effect)});
  };
  const Index shown = shown_count(options, result.selected.size());
  for (Index rank = 0; rank < shown; ++rank) {
    const Index j = result.selected[rank];
    // The slope alone would hide a feature that acts through a jump, such as by not being 0.
    if (std::abs(result.jumps[j]) > std::abs(result.slopes[j])) add_bar(players[j].name + " (jump)", result.jumps[j]);
    add_bar(slope_name(result, j, players), result.slopes[j]);
  }
  Canvas<> canvas = open_canvas(options, "The model's slopes near this case",
                                {method_note(result.about, result.output), results::fidelity(result)},
                                left_out(shown, result.selected.size()));
  const std::string what = has_meaning(result.about) ? quantity(result.about, result.output) : "output";
  draw_bars(canvas, bars, concat("change in the ", what, " per SD, or from being in the state"), 0, options.x_limits);
  return canvas.finish();
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string stability_plot(const Stability& result, const PlotOptions& options) {
  const char* const function = "plot::stability";
  check_options(function, options, {.top = true, .schema = true, .x_limits = true});
  const Players players = shown_players(function, result.players, options.schema);
  List<Bar> bars;
  const Index ever_selected =
      std::count_if(result.selected_share.begin(), result.selected_share.end(), [](double share) { return share > 0; });
  for (const Index j : largest(result.selected_share, shown_count(options, ever_selected))) {
    const double runs = result.selected_share[j] * static_cast<double>(result.runs);
    bars.push_back({.name = players[j].name, .to = runs, .label = concat(std::round(runs), " of ", result.runs)});
  }
  Canvas<> canvas = open_canvas(options, "How often each feature is selected", {results::stability_title(result) + '.'},
                                left_out(bars.size(), ever_selected));
  draw_bars(canvas, bars, "runs", 0, options.x_limits);
  return canvas.finish();
}

/// A number's bar points the way it moves. A category's has no direction, so it is grey and points right.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Bar change_bar(const Change& change, double width) {
  const double most_value_width = std::max(75.0, width / 8);
  const bool falls = change.is_number && change.to < change.from;
  const double length = falls ? -change.distance : change.distance;
  return {.name = concat(change.name, change.is_derived ? " (derived)" : ""),
          .to = length,
          .label =
              concat(shortened(change.from_text, most_value_width), " → ", shortened(change.to_text, most_value_width)),
          .colour = change.is_number ? colour_of_sign(length) : grey};
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string counterfactual_plot(const Counterfactual& result, const PlotOptions& options) {
  const char* const function = "plot::counterfactual";
  check_options(function, options, {.top = true, .schema = true, .x_limits = true, .only_output = result.output});
  const Counterfactual shown = reworded(function, result, options.schema);
  List<Bar> bars;
  for (const Change& change : shown.changes) {
    if (bars.size() < shown_count(options, shown.changes.size())) bars.push_back(change_bar(change, options.width));
  }
  const Presentation words = results::describe(shown);
  Canvas<> canvas = open_canvas(options, "What would change the decision", {words.title, words.summary},
                                left_out(bars.size(), shown.changes.size()));
  if (bars.empty() && !options.notes) canvas.note(words.summary);
  if (!bars.empty()) draw_bars(canvas, bars, "change, in median absolute deviations", 0, options.x_limits);
  return canvas.finish();
}

}  // namespace limpid::detail::svg

namespace limpid::plot {

LIMPID_ENTRY
std::string importance(const Importance& result, const PlotOptions& options) {
  return detail::svg::importance_plot(result, options);
}

LIMPID_ENTRY
std::string shap_bars(const ShapValues& shap, const PlotOptions& options) {
  return detail::svg::shap_bars_plot(shap, options);
}

LIMPID_ENTRY
std::string waterfall(const ShapValues& shap, Index row, DataView data, const PlotOptions& options) {
  return detail::svg::waterfall_plot(shap, row, data, options);
}

LIMPID_ENTRY
std::string lime(const LimeResult& result, const PlotOptions& options) {
  return detail::svg::lime_plot(result, options);
}

LIMPID_ENTRY
std::string stability(const Stability& result, const PlotOptions& options) {
  return detail::svg::stability_plot(result, options);
}

LIMPID_ENTRY
std::string counterfactual(const Counterfactual& result, const PlotOptions& options) {
  return detail::svg::counterfactual_plot(result, options);
}

}  // namespace limpid::plot
