#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/svg/effect_chart.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/detail/svg/partners.hpp>
#include <limpid/report/plot/scatter.hpp>

namespace limpid::detail::svg {

/// The dots of the rows that share one value of the feature, by rising contribution and then class.
struct Stack {
  double value = 0;
  List<double> contributions{};
  List<Index> classes{};
};

/// Returns the stacks by rising value, with missing values last. No trace of the rows' order is left in them.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Stack> stacks_of(const List<double>& values, const List<double>& contributions,
                                                const List<Index>& classes) {
  List<math::Keyed> order;
  for (const Index row : rising_order(contributions, classes)) {
    order.push_back({.value = std::isnan(values[row]) ? infinity : values[row], .position = row});
  }
  math::sort_keyed(order);
  List<Stack> stacks;
  for (const math::Keyed& item : order) {
    const double value = values[item.position];
    if (stacks.empty() || !is_same_value(stacks.back().value, value)) stacks.push_back({.value = value});
    stacks.back().contributions.push_back(contributions[item.position]);
    stacks.back().classes.push_back(classes[item.position]);
  }
  return stacks;
}

/// Keeps the stacks of a category's most frequent levels, and returns the caveat.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string keep_frequent_levels(List<Stack>& stacks, const PlotOptions& options) {
  List<double> codes;
  List<double> counts;
  for (const Stack& stack : stacks) {
    codes.push_back(stack.value);
    counts.push_back(static_cast<double>(stack.classes.size()));
  }
  List<Stack> kept;
  for (const Index i : shown_levels(codes, counts, options)) kept.push_back(std::move(stacks[i]));
  stacks = std::move(kept);
  const Index gaps = codes.size() - math::finite_values(codes).size();
  return levels_left_out(stacks.size() - gaps, codes.size() - gaps, "most frequent");
}

/// Returns the range of the contributions that lie over the axis, without outliers. What a rare level or flag does to
/// all its rows is no outlier.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Extent contributions_in_view(const List<Stack>& stacks, const FeatureAxis<>& across) {
  constexpr Index fewest_that_agree = 3;
  List<double> in_view;
  Extent middles;
  for (const Stack& stack : stacks) {
    if (!across.shows(stack.value)) continue;
    in_view.insert(in_view.end(), stack.contributions.begin(), stack.contributions.end());
    if (stack.classes.size() >= fewest_that_agree || across.is_flag())
      middles.add(math::quantile(stack.contributions, 0.5));
  }
  return without_outliers(in_view, bulk_of(in_view, most_outlying_share).add(middles));
}

/// The dots of a level, a slot or a flag are scattered sideways so that they do not hide each other. They take their
/// draws in the order of the stacks, so where a dot lies tells nothing about which row it is.
LIMPID_DEFERRED
LIMPID_COLD void draw_scatter(Canvas<>& canvas, const EffectChart<>& chart, const List<Stack>& stacks,
                              const Colouring<>& colouring) {
  constexpr double pixels_per_large_dot = 1.5;  // Of the plot's width. Where there is less, dots are small.
  const Index classes = colouring.labels.size();
  List<List<Point>> on_scale(classes);
  List<List<Point>> apart(classes);
  Random jitter(0, "plot");
  for (const Stack& stack : stacks) {
    List<List<Point>>& points = chart.across().stands_apart(stack.value) ? apart : on_scale;
    for (Index i = 0; i < stack.classes.size(); ++i) {
      points[stack.classes[i]].push_back(chart.place(stack.value, stack.contributions[i], 2 * jitter.uniform() - 1));
    }
  }
  const bool are_large = pixels_per_large_dot * static_cast<double>(colouring.class_of_row.size()) < canvas.width();
  // The last classes, of the other levels and of missing values, lie beneath the rest.
  for (Index i = classes - 1; i >= 0; --i) {
    const Stroke stroke{.colour = colouring.colours[i].c_str(), .thickness = are_large ? 5 : 3.5, .opacity = 0.8};
    draw_dots(canvas, chart.scale_frame(), on_scale[i], stroke);
    draw_dots(canvas, chart.frame(), apart[i], stroke);
  }
}

/// Draws a stroke at each level's mean, which shows its value under the pointer.
LIMPID_DEFERRED
LIMPID_COLD void draw_level_means(Canvas<>& canvas, const EffectChart<>& chart, const List<Stack>& stacks) {
  constexpr double reach = 1.4;  // It is a little wider than the dots are scattered.
  for (const Stack& stack : stacks) {
    const double mean = math::mean(stack.contributions);
    if (!chart.frame().holds(chart.place(stack.value, mean))) continue;
    const Point from = whole_px(chart.place(stack.value, mean, -reach));
    const Point to = whole_px(chart.place(stack.value, mean, reach));
    const Index rows = stack.classes.size();
    canvas.line(from.x, from.y, to.x, to.y, {.thickness = 2});
    canvas.hover(concat(chart.across().label(stack.value), ": mean ", text::rounded(mean, mark_digits), " of ", rows,
                        rows == 1 ? " row" : " rows"));
  }
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Players checked_players(const char* function, const ShapValues& shap, const DataView& data,
                                                  const PlotOptions& options) {
  require_rows(function, "data", data);
  results::require_explained(shap, data);
  return shown_players(function, shap.players, options.schema);
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Index position_of_variable(const char* function, const Players& players,
                                                     const FeatureKey& key) {
  const Index position = players.position(key);
  if (!is_variable(players[position])) {
    fail(function, "'", players[position].name, "' is a group, which has no single value to plot");
  }
  return position;
}

/// `named` is the caller's choice of a partner, or null for the strongest.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string shap_dependence_plot(const ShapValues& shap, const DataView& data,
                                                           const FeatureKey& key, const PlotOptions& options,
                                                           const std::optional<FeatureKey>* named) {
  const char* const function = "plot::shap_dependence";
  const Players players = checked_players(function, shap, data, options);
  const Index position = position_of_variable(function, players, key);
  const List<Index> rows = math::spread_rows(data.rows(), most_scatter_rows);
  const Matrix drawn = data.gather(rows);
  const PlayerValues own = values_of_player(players[position], players.schema(), drawn);
  check_options_along(function, options, own.feature);
  List<double> contributions;
  for (const Index row : rows) contributions.push_back(shap.of_player(row, position, options.output));

  std::optional<Index> partner;
  if (named == nullptr) {
    partner = PartnerSearch<>(shap, data, players, options.output).partner_of(position);
  } else if (*named) {
    partner = position_of_variable(function, players, **named);
  }
  const Colouring<> colouring =
      partner ? Colouring<>(players[*partner], players.schema(), drawn) : Colouring<>(rows.size());
  List<Stack> stacks = stacks_of(own.values, contributions, colouring.class_of_row);
  const bool is_category = own.feature.kind == Kind::categorical;
  const std::string caveat = is_category ? keep_frequent_levels(stacks, options) : "";
  List<double> values;
  contributions.clear();
  for (const Stack& stack : stacks) {
    values.resize(values.size() + stack.classes.size(), stack.value);
    contributions.insert(contributions.end(), stack.contributions.begin(), stack.contributions.end());
  }

  const std::string summary = concat(results::error_summary(shap), " Dots: ", values.size(), " of ", data.rows(),
                                     " rows.", is_category ? " A stroke marks each level's mean." : "");
  Canvas<> canvas = open_canvas(options, concat("What ", own.feature.name, " contributes"),
                                {method_note(shap.about, options.output), summary}, caveat);
  if (partner) canvas.legend(colouring.keys(), players[*partner].name + ':');
  const FeatureAxis<> across = axis_for(own.feature, {values}, own.apart, options);
  const EffectChart<> chart(canvas, across, contributions_in_view(stacks, across),
                            "contribution to the " + quantity(shap.about, options.output), options);
  draw_scatter(canvas, chart, stacks, colouring);
  if (is_category) draw_level_means(canvas, chart, stacks);
  chart.explain_overshoot(canvas, values, "the contribution", contributions);
  return canvas.finish();
}

LIMPID_DEFERRED
[[nodiscard]] List<std::optional<Index>> partners_of_all(const ShapValues& shap, const DataView& data,
                                                         const PlotOptions& options) {
  const char* const function = "plot::strongest_partners";
  check_options(function, options, {.output = true, .schema = true});
  const Players players = checked_players(function, shap, data, options);
  const PartnerSearch<> search(shap, data, players, options.output);
  List<std::optional<Index>> columns(players.size());
  for (Index position = 0; position < players.size(); ++position) {
    if (const std::optional<Index> partner = search.partner_of(position)) {
      const List<Index>& members = players[*partner].features;
      columns[position] = *std::min_element(members.begin(), members.end());
    }
  }
  return columns;
}

}  // namespace limpid::detail::svg

namespace limpid::plot {

LIMPID_ENTRY
std::string shap_dependence(const ShapValues& shap, DataView data, const FeatureKey& feature,
                            const PlotOptions& options) {
  return detail::svg::shap_dependence_plot(shap, data, feature, options, nullptr);
}

LIMPID_ENTRY
std::string shap_dependence(const ShapValues& shap, DataView data, const FeatureKey& feature,
                            const PlotOptions& options, const std::optional<FeatureKey>& partner) {
  return detail::svg::shap_dependence_plot(shap, data, feature, options, &partner);
}

LIMPID_ENTRY
List<std::optional<Index>> strongest_partners(const ShapValues& shap, DataView data, const PlotOptions& options) {
  return detail::svg::partners_of_all(shap, data, options);
}

}  // namespace limpid::plot
