#pragma once
#include <limpid/detail/svg/effect_chart.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/report/method_results.hpp>
#include <limpid/report/plot/curves.hpp>

namespace limpid::detail::svg {

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<double> picked(const double* values, const List<Index>& positions) {
  List<double> chosen;
  for (const Index position : positions) chosen.push_back(values[position]);
  return chosen;
}

/// One value for each point of a grid.
struct Curve {
  List<double> grid{};
  List<double> values{};

  void add(double point, double value) {
    grid.push_back(point);
    values.push_back(value);
  }

  /// Returns the value at the point that is nearest to `x`, or at the first of those.
  [[nodiscard]] double nearest_to(double x) const {
    Index nearest = 0;
    for (Index point = 1; point < grid.size(); ++point) {
      if (std::abs(grid[point] - x) < std::abs(grid[nearest] - x)) nearest = point;
    }
    return values[nearest];
  }

  LIMPID_DEFERRED
  void keep_only(const List<Index>& points) {
    grid = picked(grid.data(), points);
    values = picked(values.data(), points);
  }
};

/// Returns the range of the part of a curve that lies over the axis.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Extent part_in_view(const Curve& curve, const FeatureAxis<>& across) {
  Extent extent;
  Index last = -1;  // The last point on the line.
  for (Index i = 0; i < curve.grid.size(); ++i) {
    if (across.shows(curve.grid[i])) extent.add(curve.values[i]);
    if (across.stands_apart(curve.grid[i])) continue;
    for (const double end : {across.scale().low, across.scale().high}) {
      if (last < 0 || (curve.grid[last] < end) == (curve.grid[i] < end)) continue;
      const double share = (end - curve.grid[last]) / (curve.grid[i] - curve.grid[last]);
      extent.add(std::lerp(curve.values[last], curve.values[i], share));
    }
    last = i;
  }
  return extent;
}

/// Returns how many of a category's levels were left off the grid when a dependence was computed.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Index rarer_levels(const PartialDependence& dependence) {
  for (const Setting& setting : dependence.about.settings) {
    if (setting.name == "rarer levels left out") return static_cast<Index>(setting.number.value_or(0));
  }
  return 0;
}

/// Keeps the levels of a category's curve that lie furthest from their mean, and returns their former positions. Sets
/// the `caveat`, which also counts the `rarer` levels that the curve never had.
LIMPID_DEFERRED
LIMPID_COLD List<Index> keep_strong_levels(Curve& curve, Index rarer, const PlotOptions& options, std::string& caveat) {
  const Index levels = math::finite_values(curve.grid).size();
  const double mean = curve.values.empty() ? 0 : math::mean(curve.values);
  List<double> sizes = curve.values;
  for (double& size : sizes) size -= mean;
  List<Index> kept = shown_levels(curve.grid, sizes, options);
  curve.keep_only(kept);
  const Index shown = math::finite_values(curve.grid).size();
  caveat = levels_left_out(shown, levels + rarer, shown < levels ? "with the largest effects" : "most frequent");
  return kept;
}

/// Returns the range of the average and of the single rows' curves, but for a few of those that lie far from the rest.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Extent curves_in_view(const Curve& average, const List<List<double>>& curves,
                                                const FeatureAxis<>& across) {
  constexpr double most_outlying_curves = 0.05;
  List<double> lows;
  List<double> highs;
  for (const List<double>& curve : curves) {
    const Extent extent = part_in_view({.grid = average.grid, .values = curve}, across);
    lows.push_back(extent.low);
    highs.push_back(extent.high);
  }
  const Extent bulk = part_in_view(average, across)
                          .add(bulk_of(lows, most_outlying_curves).low)
                          .add(bulk_of(highs, most_outlying_curves).high);
  lows.insert(lows.end(), highs.begin(), highs.end());
  return without_outliers(lows, bulk);
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string partial_dependence_plot(const PartialDependence& result,
                                                              const PlotOptions& options) {
  constexpr Index most_curves = 60;  // More would hide each other.
  constexpr Stroke faint{.colour = blue, .thickness = 0.8, .opacity = 0.3};
  const char* const function = "plot::partial_dependence";
  const Feature feature = shown_feature(function, result.description, result.feature, result.players, options.schema);
  check_options_along(function, options, feature);
  const Matrix& ice = result.ice[checked_index(function, "output", options.output, result.ice.size())];
  const List<Index> points = meaningful_points(result.grid, result.description, feature);
  Curve average{.grid = result.grid, .values = DataView(result.average).column(options.output)};
  average.keep_only(points);
  List<List<double>> curves;
  for (const Index row : math::spread_rows(ice.rows(), most_curves)) {
    curves.push_back(picked(ice.data() + row * ice.cols(), points));
  }
  std::string caveat;
  if (feature.kind == Kind::categorical) {
    const List<Index> kept = keep_strong_levels(average, rarer_levels(result), options, caveat);
    for (List<double>& curve : curves) curve = picked(curve.data(), kept);
  }
  std::sort(curves.begin(), curves.end());  // In the rows' order, the curves of two plots could be paired.

  Canvas<> canvas =
      open_canvas(options, "The effect of " + feature.name, {method_note(result.about, options.output)}, caveat);
  if (!curves.empty()) canvas.legend({{orange, "average"}, {faint_blue, concat(curves.size(), " single rows")}});
  const FeatureAxis<> across = axis_for(feature, {average.grid}, result.apart, options);
  const EffectChart<> chart(canvas, across, curves_in_view(average, curves, across),
                            numbered_quantity(result.about, options.output, result.ice.size()), options);
  // The dots of all single rows make one element.
  Curve dots;
  List<double> all_values = average.values;
  for (const List<double>& curve : curves) {
    Curve line;
    for (Index i = 0; i < curve.size(); ++i)
      (across.stands_apart(average.grid[i]) ? dots : line).add(average.grid[i], curve[i]);
    chart.draw_curve(canvas, line.grid, line.values, faint);
    all_values.insert(all_values.end(), curve.begin(), curve.end());
  }
  List<Point> places;
  for (Index i = 0; i < dots.grid.size(); ++i) places.push_back(chart.place(dots.grid[i], dots.values[i]));
  draw_dots(canvas, chart.frame(), places, dot_of(faint));
  chart.draw_curve(canvas, average.grid, average.values, {.colour = orange, .thickness = 3}, "average");
  chart.explain_overshoot(canvas, average.grid, "a curve", all_values);
  return canvas.finish();
}

/// Returns how far `dependence` lies above `effect`, on average over the rows in the effect's bins.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] double mean_gap(const Curve& dependence, const Curve& effect, const List<Index>& bin_counts) {
  const Index rows = std::accumulate(bin_counts.begin(), bin_counts.end(), Index{0});
  const auto gap_at = [&](Index edge) { return dependence.nearest_to(effect.grid[edge]) - effect.values[edge]; };
  double mean = 0;
  for (Index bin = 0; bin < bin_counts.size(); ++bin) {
    mean += math::ratio(bin_counts[bin], rows) * (gap_at(bin) + gap_at(bin + 1)) / 2;
  }
  return mean;
}

/// Keeps only the levels of `effect` that `dependence` has too, which may be just a category's most frequent ones.
/// Returns how far `dependence` lies above it there, on average.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] double keep_shared_levels(const Curve& dependence, Curve& effect) {
  const List<math::Keyed> codes = math::in_order(dependence.grid);
  List<Index> shared;
  List<double> gaps;
  for (Index edge = 0; edge < effect.grid.size(); ++edge) {
    const auto found = std::lower_bound(codes.begin(), codes.end(), effect.grid[edge],
                                        [](const math::Keyed& code, double value) { return code.value < value; });
    if (found == codes.end() || found->value != effect.grid[edge]) continue;
    shared.push_back(edge);
    gaps.push_back(dependence.values[found->position] - effect.values[edge]);
  }
  if (shared.empty()) return 0;
  effect.keep_only(shared);
  return math::mean(gaps);
}

/// Drops the levels of `curve` that `other` lacks. Being missing stays.
LIMPID_DEFERRED
LIMPID_COLD void keep_levels_of(const Curve& other, Curve& curve) {
  const List<double> codes = math::sorted(math::finite_values(other.grid));
  List<Index> shared;
  for (Index i = 0; i < curve.grid.size(); ++i) {
    if (std::isnan(curve.grid[i]) || std::binary_search(codes.begin(), codes.end(), curve.grid[i])) shared.push_back(i);
  }
  curve.keep_only(shared);
}

/// Marks the edges of the bins along the chart's bottom. They crowd where the data does.
LIMPID_DEFERRED
LIMPID_COLD void draw_edge_marks(Canvas<>& canvas, const EffectChart<>& chart, const List<double>& edges) {
  constexpr Index most_marks = 200;
  constexpr double height = 6;
  std::string steps;
  double last = 0;
  for (const Index i : math::spread_rows(edges.size(), most_marks)) {
    if (chart.across().stands_apart(edges[i]) || !chart.across().shows(edges[i])) continue;
    const double x = whole_px(chart.place(edges[i], 0).x);
    if (steps.empty())
      steps = concat('M', x, ' ', chart.frame().bottom - height, 'v', height);
    else if (x != last)
      steps += concat('m', number_pair(x - last, -height), 'v', height);
    last = x;
  }
  canvas.curve(steps, {.colour = blue});
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string ale_plot(const AleCurve& result, const PartialDependence* dependence,
                                               const PlotOptions& options) {
  const char* const function = "plot::ale";
  const Index outputs = result.effects.cols();
  const Index output = checked_index(function, "output", options.output, outputs);
  const Feature feature = shown_feature(function, result.description, result.feature, result.players, options.schema);
  check_options_along(function, options, feature);

  Curve effect{.grid = result.edges, .values = DataView(result.effects).column(output)};
  Curve centred;
  List<double> apart = result.apart;
  if (dependence != nullptr) {
    if (dependence->feature != result.feature || dependence->average.cols() != outputs) {
      fail(function, "the two curves are of different features or models");
    }
    centred = {.grid = dependence->grid, .values = DataView(dependence->average).column(output)};
    const bool has_levels = result.description.kind == Kind::categorical || result.counts.empty();
    const double shift = has_levels ? keep_shared_levels(centred, effect) : mean_gap(centred, effect, result.counts);
    for (const double point : dependence->apart) apart.push_back(point);
    for (double& value : centred.values) value -= shift;
    centred.keep_only(meaningful_points(centred.grid, dependence->description, feature));
  }
  effect.keep_only(meaningful_points(effect.grid, result.description, feature));
  if (!result.missing_effect.empty()) effect.add(missing, result.missing_effect[output]);
  const bool is_category = feature.kind == Kind::categorical;
  std::string caveat;
  if (is_category) {
    keep_strong_levels(effect, dependence != nullptr ? rarer_levels(*dependence) : 0, options, caveat);
    if (!caveat.empty()) keep_levels_of(effect, centred);
  }

  const std::string other_method = dependence != nullptr ? method_note(dependence->about, options.output) : "";
  Canvas<> canvas =
      open_canvas(options, concat("The effect of ", feature.name, dependence != nullptr ? "" : " near the data"),
                  {method_note(result.about, output), other_method, results::describe(result).summary}, caveat);
  if (dependence != nullptr) canvas.legend({{blue, "accumulated local effect"}, {orange, "partial dependence"}});
  const FeatureAxis<> across = axis_for(feature, {effect.grid, centred.grid}, apart, options);
  const EffectChart<> chart(canvas, across, part_in_view(effect, across).add(part_in_view(centred, across)),
                            "change in the " + numbered_quantity(result.about, output, outputs), options);
  // A category's orange dots are the larger ones, so that they show behind the blue.
  chart.draw_curve(canvas, centred.grid, centred.values, {.colour = orange, .thickness = is_category ? 4.0 : 2.0},
                   "dependence");
  chart.draw_curve(canvas, effect.grid, effect.values, {.colour = blue, .thickness = is_category ? 2.0 : 2.5},
                   "effect");
  draw_edge_marks(canvas, chart, effect.grid);
  for (Index i = 0; i < centred.grid.size(); ++i) effect.add(centred.grid[i], centred.values[i]);
  chart.explain_overshoot(canvas, effect.grid, "the effect", effect.values);
  return canvas.finish();
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string histogram_plot(const Values& predictions, const Values& labels,
                                                     const PlotOptions& options, const plot::HistogramNames& names) {
  constexpr Index bins = 40;
  constexpr double least_height = 5;  // In rows. A shorter axis would get ticks at fractions of a row.
  constexpr double half_gap = 0.5;
  constexpr double most_outlying_rows = 1e-3;
  const char* const function = "plot::histogram";
  check_options(function, options, {.x_limits = true, .y_limits = true});
  if (!labels.empty()) require_one_per_row(function, "labels", labels, predictions.size());
  const bool has_classes =
      !labels.empty() && std::all_of(labels.begin(), labels.end(), [](double label) { return is_code(label, 2); });

  const List<double> finite = math::finite_values(predictions);
  const Extent range =
      limited(without_outliers(finite, bulk_of(finite, most_outlying_rows)).padded(0), options.x_limits);
  const Ruler bin_of{.extent = range, .from = 0, .to = bins};
  List<double> totals(bins, 0.0);
  List<double> positives(bins, 0.0);
  for (Index row = 0; row < predictions.size(); ++row) {
    if (!range.holds(predictions[row])) continue;
    const Index bin = std::clamp<Index>(static_cast<Index>(bin_of(predictions[row])), 0, bins - 1);
    ++totals[bin];
    if (has_classes) positives[bin] += labels[row];
  }

  Canvas<> canvas =
      open_canvas(options, "The model's predictions", {concat(predictions.size(), " rows in ", bins, " equal bins.")});
  if (has_classes) canvas.legend({{blue, names.label_0}, {orange, names.label_1}});
  const Extent heights = limited(
      {.low = 0, .high = std::max(least_height, (1 + usual_padding) * Extent().add(totals).high)}, options.y_limits);
  const List<double> along{range.low, std::midpoint(range.low, range.high), range.high};
  const XyChart<> chart(canvas, {Feature{.name = names.quantity}, along, {}, {.limits = options.x_limits}}, heights,
                        "rows");
  const Frame frame = chart.frame();
  const auto edge = [&](Index bin) { return std::lerp(range.low, range.high, math::ratio(bin, bins)); };
  const auto draw_part = [&](Index bin, double from, double to, const char* colour, const std::string& name) {
    const Point foot = frame.nearest(chart.place(edge(bin), from));
    const Point head = frame.nearest(chart.place(edge(bin + 1), to));
    if (foot.y == head.y) return;
    canvas.rect(foot.x + half_gap, foot.y, head.x - half_gap, head.y, colour);
    canvas.hover(concat(text::rounded(edge(bin), mark_digits), " to ", text::rounded(edge(bin + 1), mark_digits), ": ",
                        static_cast<Index>(to - from), has_classes ? " of " + name : ""));
  };
  for (Index bin = 0; bin < bins; ++bin) draw_part(bin, positives[bin], totals[bin], blue, names.label_0);
  for (Index bin = 0; bin < bins; ++bin) draw_part(bin, 0, positives[bin], orange, names.label_1);

  List<Point> beyond;
  List<double> counts;
  for (Index bin = 0; bin < bins; ++bin) {
    if (totals[bin] == 0 || heights.holds(totals[bin])) continue;
    beyond.push_back(chart.place(std::midpoint(edge(bin), edge(bin + 1)), totals[bin]));
    counts.push_back(totals[bin]);
  }
  const Extent all = Extent().add(finite);
  if (all.low < range.low) beyond.push_back({.x = frame.left - 1, .y = frame.bottom});
  if (all.high > range.high) beyond.push_back({.x = frame.right + 1, .y = frame.bottom});
  draw_arrows(canvas, frame, beyond, ink);
  explain_arrows(canvas, overshoot("the " + names.quantity, finite, range), overshoot("a bar", counts, heights));
  return canvas.finish();
}

}  // namespace limpid::detail::svg

namespace limpid::plot {

LIMPID_ENTRY
std::string partial_dependence(const PartialDependence& result, const PlotOptions& options) {
  return detail::svg::partial_dependence_plot(result, options);
}

LIMPID_ENTRY
std::string ale(const AleCurve& curve, const std::optional<PartialDependence>& dependence, const PlotOptions& options) {
  return detail::svg::ale_plot(curve, dependence ? &*dependence : nullptr, options);
}

LIMPID_ENTRY
std::string histogram(const Values& predictions, const Values& labels, const PlotOptions& options,
                      const HistogramNames& names) {
  return detail::svg::histogram_plot(predictions, labels, options, names);
}

}  // namespace limpid::plot
