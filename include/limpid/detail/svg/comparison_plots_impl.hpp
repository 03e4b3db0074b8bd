#pragma once
#include <limpid/detail/results/comparisons.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/detail/svg/row_chart.hpp>
#include <limpid/report/plot/comparisons.hpp>

namespace limpid::detail::svg {

inline void require_explained(const char* function, bool is_explained) {
  if (!is_explained) fail(function, "no rows were explained; raise `explained_rows` or the `budget`");
}

/// Returns bars for the largest of some parts of a sum, and one for all others.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Bar> bars_of_parts(const Players& players, const List<Interval>& parts,
                                                  const results::FigureStyle& style, const PlotOptions& options) {
  const List<double> values = results::figures_of(parts, [](const Interval& part) { return part.value; });
  List<Bar> bars;
  double rest = math::sum(values);
  for (const Index j : largest_by_size(values, shown_count(options, values.size()))) {
    bars.push_back({.name = players[j].name,
                    .to = style.scaled(values[j]),
                    .label = style.bare(values[j]),
                    .colour = colour_of_sign(values[j]),
                    .error = std::isnan(parts[j].upper) ? 0 : style.scaled(parts[j].upper - values[j])});
    rest -= values[j];
  }
  if (const Index others = values.size() - bars.size(); others > 0) {
    bars.push_back({.name = concat(others, others == 1 ? " other feature" : " other features"),
                    .to = style.scaled(rest),
                    .label = style.bare(rest),
                    .colour = mid_grey});
  }
  return bars;
}

}  // namespace limpid::detail::svg

namespace limpid::plot {

LIMPID_ENTRY
LIMPID_COLD std::string drift(const PeriodComparison& result, const PlotOptions& options) {
  using namespace detail;
  const char* const function = "plot::drift";
  svg::check_options(function, options, {.top = true, .schema = true});
  const Players players = svg::shown_players(function, result.players, options.schema);
  List<Index> order = results::by_shift(result);
  order.resize(svg::shown_count(options, order.size()));
  List<svg::Bar> bars;
  for (const Index j : order) {
    const double psi = result.features[j].values.psi;
    bars.push_back({.name = players[j].name,
                    .to = psi,
                    .label = results::psi_text(psi),
                    .colour = results::has_drifted(result, j) ? svg::orange : svg::mid_grey});
  }
  svg::Canvas<> canvas =
      svg::open_canvas(options, "How far each feature has shifted", {results::caption(result.about, result.output)},
                       svg::left_out(bars.size(), result.features.size()));
  canvas.legend({{svg::orange, "shifted"}, {svg::mid_grey, "small, or within chance"}});
  svg::draw_bars(canvas, bars, "population stability index (PSI)", 0);
  return canvas.finish();
}

LIMPID_ENTRY
LIMPID_COLD std::string shift(const DistributionShift& shares, const PlotOptions& options) {
  using namespace detail;
  constexpr double bar_height = 7;
  constexpr double row_height = 21;
  svg::check_options("plot::shift", options, {.top = true});
  const auto move = [](const BinShares& bin) { return bin.later - bin.earlier; };
  List<Index> shown =
      largest_by_size(results::figures_of(shares.bins, move), svg::shown_count(options, shares.bins.size()));
  std::sort(shown.begin(), shown.end());
  const results::FigureStyle style = results::share_style();
  List<std::string> names;
  svg::Extent extent = svg::Extent().add(0);
  for (const Index bin : shown) {
    names.push_back(shares.bins[bin].name);
    extent.add(style.scaled(shares.bins[bin].earlier)).add(style.scaled(shares.bins[bin].later));
  }
  const std::string caveat = shown.size() < shares.bins.size() ? concat("Of ", shares.bins.size(), " bins, the ",
                                                                        shown.size(), " that moved most are shown.")
                                                               : "";
  svg::Canvas<> canvas =
      svg::open_canvas(options, "The rows of each period",
                       {concat("The population stability index is ", results::psi_text(shares.psi), '.')}, caveat);
  canvas.legend({{svg::mid_grey, "earlier"}, {svg::blue, "later"}});
  const svg::RowChart<> chart(canvas, names, extent, "% of the period's rows", {.row_height = row_height});
  for (Index row = 0; row < shown.size(); ++row) {
    const BinShares& bin = shares.bins[shown[row]];
    const auto draw = [&](const char* period, double share, double reach, const char* colour) {
      if (share == 0) return;
      canvas.rect(chart.x(0), chart.y(row), chart.x(style.scaled(share)), chart.y(row) + reach, colour);
      canvas.hover(concat(bin.name, ", ", period, ": ", style(share)));
    };
    draw("earlier", bin.earlier, -bar_height, svg::mid_grey);
    draw("later", bin.later, bar_height, svg::blue);
  }
  return canvas.finish();
}

LIMPID_ENTRY
LIMPID_COLD std::string contribution_drift(const PeriodComparison& result, const PlotOptions& options) {
  using namespace detail;
  const char* const function = "plot::contribution_drift";
  svg::check_options(function, options, {.top = true, .schema = true, .only_output = result.output});
  svg::require_explained(function, result.earlier_explained > 0);
  const results::FigureStyle style = results::for_differences(results::prediction_style(result.about));
  List<Interval> parts;
  for (const FeatureDrift& feature : result.features) parts.push_back(feature.contribution.difference);
  List<svg::Bar> bars =
      svg::bars_of_parts(svg::shown_players(function, result.players, options.schema), parts, style, options);
  if (result.earlier_explained < result.earlier_rows || result.later_explained < result.later_rows) {
    bars.push_back({.name = "sampling error",
                    .to = style.scaled(result.sampling_error),
                    .label = style.bare(result.sampling_error),
                    .colour = svg::mid_grey});
  }
  svg::Canvas<> canvas = svg::open_canvas(
      options, "What moved the mean prediction",
      {results::caption(result.about, result.output), results::mean_clause(result) + ". Lines are 95% intervals."});
  svg::draw_bars(canvas, bars, concat("change in mean contribution", results::in_points(style)), 0);
  return canvas.finish();
}

LIMPID_ENTRY
LIMPID_COLD std::string model_gaps(const ModelComparison& result, const PlotOptions& options) {
  using namespace detail;
  const char* const function = "plot::model_gaps";
  svg::check_options(function, options, {.top = true, .schema = true, .only_output = result.output.value_or(0)});
  svg::require_explained(function, result.explained_rows > 0);
  const Players players = svg::shown_players(function, result.players, options.schema);
  const results::FigureStyle style = results::prediction_style(result.about);
  List<Index> order = results::by_gap(result);
  order.resize(svg::shown_count(options, order.size()));
  List<svg::Bar> bars;
  for (const Index j : order) {
    const Interval& gap = result.features[j].typical_gap;
    bars.push_back({.name = players[j].name,
                    .to = style.scaled(gap.value),
                    .label = style.bare(gap.value),
                    .error = std::isnan(gap.upper) ? 0 : style.scaled(gap.upper - gap.value)});
  }
  svg::Canvas<> canvas = svg::open_canvas(options, "Which features the models use differently",
                                          {results::caption(result.about, result.output), "Lines are 95% intervals."},
                                          svg::left_out(bars.size(), result.features.size()));
  svg::draw_bars(canvas, bars, concat("typical gap between contributions", results::in_points(style)), 0);
  return canvas.finish();
}

LIMPID_ENTRY
LIMPID_COLD std::string region_gaps(const ModelComparison& result, Index region, const PlotOptions& options) {
  using namespace detail;
  const char* const function = "plot::region_gaps";
  svg::check_options(function, options, {.top = true, .schema = true, .only_output = result.output.value_or(0)});
  const DisagreementRegion& shown = result.regions[checked_index(function, "region", region, result.regions.size())];
  svg::require_explained(function, !shown.gaps.empty());
  const results::FigureStyle style = results::for_differences(results::prediction_style(result.about));
  List<Interval> parts;
  for (const double gap : shown.gaps) parts.push_back({.value = gap});
  const List<svg::Bar> bars =
      svg::bars_of_parts(svg::shown_players(function, result.players, options.schema), parts, style, options);
  svg::Canvas<> canvas = svg::open_canvas(options, shown.name, {results::caption(result.about, result.output)});
  svg::draw_bars(canvas, bars, concat("challenger minus model", results::in_points(style)), 0);
  return canvas.finish();
}

}  // namespace limpid::plot
