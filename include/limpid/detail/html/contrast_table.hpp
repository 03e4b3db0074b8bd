#pragma once
#include <limpid/detail/html/table.hpp>
#include <limpid/detail/results/comparisons.hpp>

// The table with which the parts on a later period and on a challenger open.
namespace limpid::detail::html {

/// A line for each figure: its two values, their difference, and the interval of that.
LIMPID_DEFERRED
class ContrastTable {
 public:
  ContrastTable(const char* first, const char* second)
      : content_{.header = {"", first, second, "Difference", "95% interval"}} {}

  LIMPID_COLD void add(const std::string& name, const Contrast& contrast, const results::FigureStyle& style) {
    const results::FigureStyle change = results::for_differences(style);
    const Interval& difference = contrast.difference;
    const std::string shown = change(difference.value);
    content_.rows.push_back(
        {Cell(name), Cell(contrast.first, style(contrast.first)), Cell(contrast.second, style(contrast.second)),
         Entry(difference.excludes(0) ? element("b", shown) : svg::escaped(shown), difference.value),
         Cell(difference.lower, change.ends(difference))});
  }

  LIMPID_COLD void add(const List<MetricContrast>& metrics) {
    for (const MetricContrast& metric : metrics) add(results::metric_title(metric.name), metric, {});
  }

  [[nodiscard]] std::string markup() const { return table(content_); }

 private:
  Table content_;
};

/// Returns a player's name, as a link to its panel.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Entry linked_name(const Group& player, const std::string& markup_after = "") {
  return Entry(link(feature_id(player.features[0]), player.name) + markup_after, std::nullopt);
}

}  // namespace limpid::detail::html
