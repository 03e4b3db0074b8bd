#pragma once
#include <limpid/detail/results/sheet.hpp>
#include <limpid/shap/interactions.hpp>
#include <limpid/shap/summaries.hpp>

// What the tables and the plots of SHAP values and interactions share.
namespace limpid::detail::results {

/// Checks that `data`, unless it is empty, can be what `shap` explains.
inline void require_explained(const ShapValues& shap, const DataView& data) {
  if (data.rows() == 0) return;
  if (data.rows() != shap.rows()) {
    fail("report", "the data has ", data.rows(), " rows but the SHAP values have ", shap.rows());
  }
  for (const Group& player : shap.players) {
    checked_index("report", "the explained feature", player.features.back(), data.cols());
  }
}

/// Returns the value of a player that is a single feature. The cell is empty for a group, or without the row.
[[nodiscard]] inline Cell player_value(const Group& player, const DataView& row, const Schema& schema) {
  if (row.rows() == 0 || player.features.size() != 1) return "";
  return value_cell(schema[player.features[0]], row(0, player.features[0]));
}

/// Returns a table whose columns are the name, the feature's value, the contribution and any standard error. Its lines
/// are the base value, the `top` largest contributions, the sum of any others, and the model's output.
LIMPID_DEFERRED
[[nodiscard]] Sheet contribution_sheet(const ShapValues& shap, Index row, Index output, Index top,
                                       const DataView& data_row = {}, const Schema& schema = {}) {
  const bool has_errors = shap.standard_errors.size() > 0;
  Sheet sheet{.header = {"feature", data_row.rows() > 0 ? "value" : "", "contribution"}};
  if (has_errors) sheet.header.emplace_back("standard error");
  const auto add_line = [&](const std::string& name, Cell value, Cell contribution) {
    List<Cell>& cells = sheet.rows.emplace_back();
    cells.reserve(sheet.header.size());
    cells.emplace_back(name);
    cells.push_back(std::move(value));
    cells.push_back(std::move(contribution));
  };
  add_line("base value", "", shap.start(row, output));

  const List<double> values = contributions(shap, row, output);
  const List<Index> order = largest_by_size(values, values.size());
  const bool only_one_is_left = order.size() == top + 1;  // It takes no more room than the sum of the others.
  const Index shown = only_one_is_left ? order.size() : std::min(top, order.size());
  for (Index rank = 0; rank < shown; ++rank) {
    const Index j = order[rank];
    add_line(shap.players[j].name, player_value(shap.players[j], data_row, schema), signed_cell(values[j]));
    if (has_errors) sheet.rows.back().emplace_back(shap.error_of_player(row, j, output));
  }
  double rest = 0;
  for (Index rank = shown; rank < order.size(); ++rank) rest += values[order[rank]];
  if (shown < order.size()) add_line(concat(order.size() - shown, " other features"), "", signed_cell(rest));

  // Contributions that cancel leave a rounding error, which would be shown to four digits as if it meant something.
  constexpr double rounding_share = 1e-12;
  const double total = shap.total(row, output);
  const bool is_rounding_error = !order.empty() && std::abs(total) < rounding_share * std::abs(values[order[0]]);
  add_line("= " + quantity(shap.about, output), "", is_rounding_error ? 0 : total);
  return sheet;
}

/// Returns a sentence on how accurate the values are.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string error_summary(const ShapValues& shap) {
  std::string summary = "The values are exact.";
  for (const Setting& setting : shap.about.settings) {
    if (setting.name == "values") summary = concat("The values are ", setting.text, '.');
  }
  if (const double largest = shap.standard_errors.size() > 0 ? shap.standard_errors.maxCoeff() : 0; largest != 0) {
    summary = concat("The largest standard error is ", text::rounded(largest, 2), '.');
  }
  if (shap.clipped > 0) summary += concat(' ', shap.clipped, " probabilities near 0 or 1 were clipped.");
  return summary;
}

/// Returns a pair's whole joint effect, of which each of its two cells holds half. The pair is one of positions.
[[nodiscard]] inline double joint_effect(const ShapInteractions& result, Index row, FeaturePair pair, Index output) {
  return 2 * result.of_players(row, pair.first, pair.second, output);
}

/// Returns the mean size of that effect over the rows.
[[nodiscard]] inline double mean_joint_effect(const ShapInteractions& result, FeaturePair pair, Index output) {
  double total = 0;
  for (Index row = 0; row < result.shap.rows(); ++row) total += std::abs(joint_effect(result, row, pair, output));
  return total / static_cast<double>(result.shap.rows());
}

}  // namespace limpid::detail::results
