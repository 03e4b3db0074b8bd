#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/columns/contents.hpp>
#include <limpid/detail/columns/one_hot.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/detail/svg/xy_chart.hpp>
#include <limpid/report/method_results.hpp>
#include <limpid/report/plot/curves.hpp>

namespace limpid::detail::svg {

/// The share of the values' range that stays free above and below them.
inline constexpr double usual_padding = 0.04;

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<double> picked(const double* values, const List<Index>& positions) {
  List<double> chosen;
  for (const Index position : positions) chosen.push_back(values[position]);
  return chosen;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string partial_dependence_plot(const PartialDependence& result,
                                                              const PlotOptions& options) {
  constexpr Index most_curves = 60;  // More would hide each other.
  const char* const function = "plot::partial_dependence";
  check_options(function, options, {.output = true, .schema = true});
  const Matrix& ice = result.ice[checked_index(function, "output", options.output, result.ice.size())];
  const Feature feature = shown_feature(function, result.description, result.feature, result.players, options.schema);
  const List<Index> points = meaningful_points(result.grid, result.description, feature);
  const List<double> grid = picked(result.grid.data(), points);
  const List<double> average = picked(DataView(result.average).column(options.output).data(), points);
  Extent extent = Extent().add(average);
  List<List<double>> curves;
  for (const Index row : math::spread_rows(ice.rows(), most_curves)) {
    curves.push_back(picked(ice.data() + row * ice.cols(), points));
    extent.add(curves.back());
  }

  Canvas<> canvas = open_canvas(options, "The effect of " + feature.name, {method_note(result.about, options.output)});
  if (!curves.empty()) canvas.legend({{orange, "average"}, {faint_blue, concat(curves.size(), " single rows")}});
  const XyChart<> chart(canvas, {feature, grid, result.apart}, extent.padded(usual_padding),
                        numbered_quantity(result.about, options.output, result.ice.size()));
  for (const List<double>& curve : curves) {
    chart.draw_curve(canvas, grid, curve, {.colour = blue, .thickness = 0.8, .opacity = 0.3});
  }
  chart.draw_curve(canvas, grid, average, {.colour = orange, .thickness = 3});
  return canvas.finish();
}

/// One value for each point of a grid.
struct Curve {
  List<double> grid;
  List<double> values;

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

/// Marks the edges of the bins along the chart's bottom. They crowd where the data does.
LIMPID_DEFERRED
LIMPID_COLD void draw_edge_marks(Canvas<>& canvas, const XyChart<>& chart, const List<double>& edges) {
  constexpr Index most_marks = 200;
  constexpr double height = 6;
  for (const Index i : math::spread_rows(edges.size(), most_marks)) {
    if (chart.across().stands_apart(edges[i])) continue;
    const double x = chart.x(edges[i]);
    canvas.line(x, chart.bottom() - height, x, chart.bottom(), {.colour = blue});
  }
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string ale_plot(const AleCurve& result, const PartialDependence* dependence,
                                               const PlotOptions& options) {
  constexpr double padding = 0.06;
  const char* const function = "plot::ale";
  check_options(function, options, {.output = true, .schema = true});
  const Index outputs = result.effects.cols();
  const Index output = checked_index(function, "output", options.output, outputs);
  const Feature feature = shown_feature(function, result.description, result.feature, result.players, options.schema);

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
  if (!result.missing_effect.empty()) {
    effect.grid.push_back(missing);
    effect.values.push_back(result.missing_effect[output]);
  }
  List<double> both_grids = effect.grid;
  for (const double point : centred.grid) both_grids.push_back(point);

  const std::string other_method = dependence != nullptr ? method_note(dependence->about, options.output) : "";
  Canvas<> canvas = open_canvas(options, concat("The effect of ", feature.name, " near the data"),
                                {method_note(result.about, output), other_method, results::describe(result).summary});
  if (dependence != nullptr) {
    canvas.legend({{blue, "accumulated local effect"}, {orange, "centred partial dependence"}});
  }
  const XyChart<> chart(canvas, {feature, both_grids, apart},
                        Extent().add(effect.values).add(centred.values).padded(padding),
                        "change in the " + numbered_quantity(result.about, output, outputs));
  // A category's orange dots are the larger ones, so that they show behind the blue.
  const bool is_categorical = chart.across().is_categorical();
  chart.draw_curve(canvas, centred.grid, centred.values, {.colour = orange, .thickness = is_categorical ? 4.0 : 2.0});
  chart.draw_curve(canvas, effect.grid, effect.values, {.colour = blue, .thickness = 2.5});
  if (!is_categorical) draw_edge_marks(canvas, chart, effect.grid);
  return canvas.finish();
}

/// Draws a dot for each pair of a value and a contribution. Those of one category, or of missing values, are scattered
/// sideways so that they do not hide each other, in the same way on every run.
LIMPID_DEFERRED
LIMPID_COLD void draw_scatter(Canvas<>& canvas, const XyChart<>& chart, const List<double>& values,
                              const List<double>& contributions) {
  constexpr double scatter_width = 16;
  constexpr Index most_large_dots = 500;
  Random jitter(0, "plot");
  std::string dots;
  for (Index i = 0; i < values.size(); ++i) {
    double x = chart.x(values[i]);
    if (chart.across().stands_apart(values[i])) x += scatter_width * jitter.uniform() - scatter_width / 2;
    dots += dot_at(x, chart.y(contributions[i]));
  }
  canvas.dots(dots, {.colour = blue, .thickness = values.size() > most_large_dots ? 3.5 : 5.0, .opacity = 0.7});
}

/// What a player's contributions are drawn against.
struct PlayerValues {
  Feature feature;
  List<double> values;  ///< One for each row, with NaN for a marker too.
  List<double> apart;
};

/// A one-hot group becomes a category of its levels.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] PlayerValues values_of_player(const Group& player, const Schema& schema,
                                                        const DataView& rows) {
  PlayerValues found;
  if (player.one_hot) {
    const columns::OneHot coding = columns::one_hot_levels(player, schema, rows);
    found.feature.kind = Kind::categorical;
    for (const columns::OneHotLevel& level : coding.levels) found.feature.labels.push_back(level.name);
    for (Index row = 0; row < rows.rows(); ++row) {
      const Index level = coding.level_in(rows, row);
      found.values.push_back(level < 0 ? missing : static_cast<double>(level));
    }
  } else {
    found.feature = schema[player.features[0]];
    found.values = rows.column(player.features[0]);
    const columns::Contents contents = columns::contents_of(found.values, found.feature);
    std::replace_if(
        found.values.begin(), found.values.end(), [&](double x) { return contents.is_missing(x); }, missing);
    for (const columns::Special& special : contents.specials) {
      if (special.role == columns::Role::apart) found.apart.push_back(special.value);
    }
  }
  found.feature.name = player.name;
  return found;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string shap_dependence_plot(const ShapValues& shap, const DataView& data,
                                                           const FeatureKey& key, const PlotOptions& options) {
  constexpr Index most_rows = 2000;  // That keeps the document near 30 KB.
  const char* const function = "plot::shap_dependence";
  check_options(function, options, {.output = true, .schema = true});
  require_rows(function, "data", data);
  results::require_explained(shap, data);
  const Players players = shown_players(function, shap.players, options.schema);
  const Index position = players.position(key);
  const Group& player = players[position];
  if (player.features.size() != 1 && !player.one_hot) {
    fail(function, "'", player.name, "' is a group, which has no single value to plot against");
  }
  const List<Index> rows = math::spread_rows(data.rows(), most_rows);
  const PlayerValues across = values_of_player(player, players.schema(), data.gather(rows));
  const List<double>& values = across.values;
  List<double> contributions;
  for (const Index row : rows) contributions.push_back(shap.of_player(row, position, options.output));
  List<double> in_order = math::sorted(math::finite_values(values));
  if (std::any_of(values.begin(), values.end(), [](double x) { return std::isnan(x); })) in_order.push_back(missing);

  const std::string summary =
      concat(results::error_summary(shap), " Dots: ", values.size(), " of ", data.rows(), " rows.");
  Canvas<> canvas = open_canvas(options, concat("What ", player.name, " contributes"),
                                {method_note(shap.about, options.output), summary});
  const XyChart<> chart(canvas, {across.feature, in_order, across.apart},
                        Extent().add(contributions).padded(usual_padding),
                        "contribution to the " + quantity(shap.about, options.output));
  draw_scatter(canvas, chart, values, contributions);
  return canvas.finish();
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string histogram_plot(const Values& predictions, const Values& labels,
                                                     const PlotOptions& options, const plot::HistogramNames& names) {
  constexpr Index bins = 40;
  constexpr double least_height = 5;  // In rows. A shorter axis would get ticks at fractions of a row.
  constexpr double half_gap = 0.5;
  const char* const function = "plot::histogram";
  check_options(function, options, {});
  if (!labels.empty()) require_one_per_row(function, "labels", labels, predictions.size());
  const bool has_classes =
      !labels.empty() && std::all_of(labels.begin(), labels.end(), [](double label) { return is_code(label, 2); });

  const Extent range = Extent().add(predictions).padded(0);
  const Ruler bin_of{.extent = range, .from = 0, .to = bins};
  List<double> totals(bins, 0.0);
  List<double> positives(bins, 0.0);
  for (Index row = 0; row < predictions.size(); ++row) {
    if (!std::isfinite(predictions[row])) continue;
    const Index bin = std::clamp<Index>(static_cast<Index>(bin_of(predictions[row])), 0, bins - 1);
    ++totals[bin];
    if (has_classes) positives[bin] += labels[row];
  }

  Canvas<> canvas =
      open_canvas(options, "The model's predictions", {concat(predictions.size(), " rows in ", bins, " equal bins.")});
  if (has_classes) canvas.legend({{blue, names.label_0}, {orange, names.label_1}});
  const Extent heights{.low = 0, .high = std::max(least_height, (1 + usual_padding) * Extent().add(totals).high)};
  const XyChart<> chart(
      canvas, {Feature{.name = names.quantity}, {range.low, std::midpoint(range.low, range.high), range.high}}, heights,
      "rows");
  const auto edge = [&](Index bin) { return chart.x(std::lerp(range.low, range.high, math::ratio(bin, bins))); };
  for (Index bin = 0; bin < bins; ++bin) {
    const double left = edge(bin) + half_gap;
    const double right = edge(bin + 1) - half_gap;
    if (totals[bin] > positives[bin]) canvas.rect(left, chart.y(positives[bin]), right, chart.y(totals[bin]), blue);
    if (positives[bin] > 0) canvas.rect(left, chart.y(0), right, chart.y(positives[bin]), orange);
  }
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
std::string shap_dependence(const ShapValues& shap, DataView data, const FeatureKey& feature,
                            const PlotOptions& options) {
  return detail::svg::shap_dependence_plot(shap, data, feature, options);
}

LIMPID_ENTRY
std::string histogram(const Values& predictions, const Values& labels, const PlotOptions& options,
                      const HistogramNames& names) {
  return detail::svg::histogram_plot(predictions, labels, options, names);
}

}  // namespace limpid::plot
