#pragma once
#include <limpid/detail/svg/effect_chart.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/report/faithfulness.hpp>

namespace limpid {
namespace detail::results {

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string areas_in_words(const Faithfulness& result) {
  std::string line =
      concat("Deletion area ", format_number(result.deletion_area), " (lower is better), insertion area ",
             format_number(result.insertion_area), " (higher is better).");
  if (std::isnan(result.random_area)) return line;
  line += concat(" Random orders have ", format_number(result.random_area));
  if (!std::isnan(result.random_area_error)) line += concat(" +- ", format_number(result.random_area_error, 2));
  return line + '.';
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string faithfulness_plot(const Faithfulness& result, const PlotOptions& options) {
  using namespace svg;
  constexpr const char* faint_orange = "#ecb68c";
  check_options("plot::faithfulness", options, {.x_limits = true, .y_limits = true, .only_output = result.output});
  List<double> gone;
  List<double> staying;
  for (const Index count : result.counts) {
    gone.push_back(100 * math::ratio(count, result.counts.back()));
    staying.push_back(100 - gone.back());
  }

  const bool has_random = !result.random_insertion.empty();
  Canvas<> canvas = open_canvas(options, "Deletion and insertion, from the largest value down",
                                {method_note(result.about, result.output), areas_in_words(result)});
  if (has_random) {
    canvas.legend({{blue, "deletion"},
                   {orange, "insertion"},
                   {faint_blue, "random deletion"},
                   {faint_orange, "random insertion"}});
  } else {
    canvas.legend({{blue, "deletion"}, {orange, "insertion"}});
  }
  List<double> heights = result.deletion;
  heights.insert(heights.end(), result.insertion.begin(), result.insertion.end());
  heights.insert(heights.end(), result.random_insertion.begin(), result.random_insertion.end());
  const EffectChart<> chart(
      canvas,
      {Feature{.name = concat("% of the ", result.order.size(), " players")}, gone, {}, {.limits = options.x_limits}},
      Extent().add(heights), numbered_quantity(result.about, result.output, result.about.outputs), options);
  if (has_random) {
    chart.draw_curve(canvas, staying, result.random_insertion, {.colour = faint_blue, .thickness = 1.5});
    chart.draw_curve(canvas, gone, result.random_insertion, {.colour = faint_orange, .thickness = 1.5});
  }
  chart.draw_curve(canvas, gone, result.deletion, {.colour = blue, .thickness = 2.5});
  chart.draw_curve(canvas, gone, result.insertion, {.colour = orange, .thickness = 2.5});
  chart.explain_overshoot(canvas, gone, "a curve", heights);
  return canvas.finish();
}

}  // namespace detail::results

LIMPID_ENTRY
Presentation ResultTraits<Faithfulness>::present(const Faithfulness& result) {
  const bool has_random = !result.random_insertion.empty();
  Sheet sheet{.header = {"players", "deletion", "insertion"}};
  if (has_random) sheet.header.emplace_back("random_insertion");
  sheet.header.emplace_back("last");
  for (Index i = 0; i < result.counts.size(); ++i) {
    const Index count = result.counts[i];
    sheet.rows.push_back({count, result.deletion[i], result.insertion[i]});
    if (has_random) sheet.rows.back().emplace_back(result.random_insertion[i]);
    sheet.rows.back().emplace_back(count == 0 ? "" : result.players[result.order[count - 1]].name);
  }
  return {.title = detail::results::caption(result.about, result.output),
          .summary = detail::results::areas_in_words(result),
          .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<Faithfulness>::write_json(JsonWriter& json, const Faithfulness& result) {
  json.member("output", result.output).member("features", result.players.names());
  json.member("order", result.order).member("counts", result.counts);
  json.member("deletion", result.deletion).member("insertion", result.insertion);
  json.member("deletion_area", result.deletion_area).member("insertion_area", result.insertion_area);
  json.member("random_insertion", result.random_insertion);
  json.member("random_area", result.random_area).member("random_area_error", result.random_area_error);
}

LIMPID_ENTRY
std::string plot::faithfulness(const Faithfulness& result, const PlotOptions& options) {
  return detail::results::faithfulness_plot(result, options);
}

}  // namespace limpid
