#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/shap/interactions.hpp>
#include <limpid/shap/summaries.hpp>

// SHAP values and interactions as tables and JSON. The parts work row by row, so that a caller can stream them.

namespace limpid::detail::results {

/// Checks that `data`, unless it is empty, can be what `shap` explains.
inline void require_explained(const ShapValues& shap, DataView data) {
  if (data.rows() == 0) return;
  if (data.rows() != shap.rows()) {
    fail("report", "the data has ", data.rows(), " rows but the SHAP values have ", shap.rows());
  }
  for (const Group& player : shap.players) {
    checked_index("report", "the explained feature", player.features.back(), data.cols());
  }
}

/// The value of a player that is a single feature; empty for a group, or without the row.
[[nodiscard]] inline Cell player_value(const Group& player, DataView row, const Schema& schema) {
  if (row.rows() == 0 || player.features.size() != 1) return "";
  return value_cell(schema[player.features[0]], row(0, player.features[0]));
}

/// From the base value through the `top` largest contributions to the model's output.
[[nodiscard]] inline Sheet contribution_sheet(const ShapValues& shap, Index row, Index output, Index top,
                                              DataView data_row = {}, const Schema& schema = {}) {
  Sheet sheet{{"feature", data_row.rows() > 0 ? "value" : "", "contribution"}};
  const bool has_errors = shap.standard_errors.size() > 0;
  if (has_errors) sheet.header.emplace_back("standard error");
  sheet.rows.push_back({"base value", "", shap.base_value(output)});
  const List<double> values = contributions(shap, row, output);
  const List<Index> order = largest_by_size(values, values.size());
  const Index shown = order.size() == top + 1 ? order.size() : std::min(top, order.size());
  for (const Index j : std::span(order.data(), order.data() + shown)) {
    List<Cell>& cells = sheet.rows.emplace_back();
    cells.reserve(sheet.header.size());
    cells.emplace_back(shap.players[j].name);
    cells.push_back(player_value(shap.players[j], data_row, schema));
    cells.push_back(signed_cell(values[j]));
    if (has_errors) cells.emplace_back(shap.error_of_player(row, j, output));
  }
  double rest = 0;
  for (Index i = shown; i < order.size(); ++i) rest += values[order[i]];
  if (shown < order.size()) {
    sheet.rows.push_back({concat(order.size() - shown, " other features"), "", signed_cell(rest)});
  }
  const double total = shap.total(row, output);
  const bool is_rounding_error = std::abs(total) < 1e-12 * std::abs(values[order[0]]);
  sheet.rows.push_back({concat("= ", scale_names(shap.about.scale)), "", is_rounding_error ? 0 : total});
  return sheet;
}

[[nodiscard]] inline std::string row_title(Index row, Index output, Index outputs) {
  return concat("row ", row, outputs > 1 ? concat(", output ", output) : "");
}

inline void append_shap_csv_header(std::string& out, const ShapValues& shap) {
  List<Cell> header{"row", "output", "base_value"};
  for (const Group& player : shap.players) header.emplace_back(player.name);
  append_csv_row(out, header);
}

inline void append_shap_csv(std::string& out, const ShapValues& shap, Index row, Index shown_row) {
  const double* value = shap.values.data() + row * shap.values.cols();
  for (Index output = 0; output < shap.outputs(); ++output) {
    out += concat(shown_row, ',', output, ',', shap.base_value(output));
    for (Index j = 0; j < shap.features(); ++j) append(out += ',', *value++);
    out += '\n';
  }
}

/// One row of a matrix that is laid out like `ShapValues::values`, as [output][feature].
inline void write_shap_row(JsonWriter& json, const Matrix& values, Index features, Index row) {
  const double* const start = values.data() + row * values.cols();
  json.counted_list(values.cols() / features,
                    [&](Index k) { json.value(std::span(start + k * features, start + (k + 1) * features)); });
}

inline void write_shap_head(JsonWriter& json, const ShapValues& shap) {
  json.key("features").list(shap.players, [&](const Group& player) { json.value(player.name); });
  json.member("base_value", shap.base_values);
}

/// As [output][feature][feature], or as [output][pair] for chosen pairs.
inline void write_interaction_row(JsonWriter& json, const ShapInteractions& result, Index row) {
  const Index features = result.shap.features();
  json.counted_list(result.shap.outputs(), [&](Index k) {
    if (result.pairs.is_complete()) {
      json.counted_list(features, [&](Index i) {
        json.counted_list(features, [&](Index j) { json.value(result.of_players(row, i, j, k)); });
      });
    } else {
      json.list(result.pairs.chosen(),
                [&](const FeaturePair& pair) { json.value(result.of_players(row, pair.first, pair.second, k)); });
    }
  });
}

[[nodiscard]] inline List<FeaturePair> held_pairs(const ShapInteractions& result) {
  List<FeaturePair> pairs = result.pairs.chosen();
  for (Index i = 0; result.pairs.is_complete() && i < result.shap.features(); ++i) {
    for (Index j = i + 1; j < result.shap.features(); ++j) pairs.push_back({i, j});
  }
  return pairs;
}

/// The `top` strongest pairs, each with its whole joint effect: both of its cells.
[[nodiscard]] inline Sheet pair_sheet(const ShapInteractions& result, Index row, Index output, Index top) {
  const List<FeaturePair> pairs = held_pairs(result);
  List<double> effects;
  for (const FeaturePair& pair : pairs) effects.push_back(2 * result.of_players(row, pair.first, pair.second, output));
  Sheet sheet{{"feature", "with", "joint effect"}};
  for (const Index i : largest_by_size(effects, top)) {
    sheet.rows.push_back(
        {result.shap.players[pairs[i].first].name, result.shap.players[pairs[i].second].name, signed_cell(effects[i])});
  }
  return sheet;
}

inline constexpr std::string_view interaction_csv_header = "row,output,feature,with,value\n";

/// Each cell on or above the diagonal that the result holds.
inline void append_interaction_csv(std::string& out, const ShapInteractions& result, Index row, Index shown_row) {
  List<FeaturePair> cells = held_pairs(result);
  for (Index j = 0; result.pairs.is_complete() && j < result.shap.features(); ++j) cells.push_back({j, j});
  for (Index k = 0; k < result.shap.outputs(); ++k) {
    for (const FeaturePair& cell : cells) {
      out += concat(shown_row, ',', k, ',', csv_text(result.shap.players[cell.first].name), ',',
                    csv_text(result.shap.players[cell.second].name), ',',
                    result.of_players(row, cell.first, cell.second, k), '\n');
    }
  }
}

[[nodiscard]] inline std::string error_summary(const ShapValues& shap) {
  const std::span errors(shap.standard_errors.data(), shap.standard_errors.data() + shap.standard_errors.size());
  return concat(errors.empty() ? "The values are exact."
                               : "The largest standard error is " +
                                     text::rounded(*std::max_element(errors.begin(), errors.end()), 2) + '.',
                shap.clipped > 0 ? concat(' ', shap.clipped, " probabilities near 0 or 1 were clipped.") : "");
}

/// One row and output shows its contributions; more show each feature's mean absolute value.
[[nodiscard]] inline Description describe(const ShapValues& shap) {
  Description description{"shap", caption(shap.about), error_summary(shap), {{"feature"}}};
  if (shap.rows() == 1 && shap.outputs() == 1) {
    description.sheet = contribution_sheet(shap, 0, 0, 30);
    return description;
  }
  List<List<double>> means;
  List<double> totals(shap.features(), 0.0);
  for (Index k = 0; k < shap.outputs(); ++k) {
    description.sheet.header.push_back(
        concat(shap.rows() == 1 ? "contribution" : "mean |value|", shap.outputs() > 1 ? concat(' ', k) : ""));
    means.push_back(shap.rows() == 1 ? contributions(shap, 0, k) : mean_absolute(shap, k));
    for (Index j = 0; j < totals.size(); ++j) totals[j] += std::abs(means[k][j]);
  }
  for (const Index j : largest(totals, totals.size())) {
    description.sheet.rows.push_back({shap.players[j].name});
    for (const List<double>& values : means) description.sheet.rows.back().emplace_back(values[j]);
  }
  return description;
}

inline void write_members(JsonWriter& json, const ShapValues& shap) {
  write_about(json, shap.about);
  write_shap_head(json, shap);
  json.key("values").counted_list(shap.rows(),
                                  [&](Index row) { write_shap_row(json, shap.values, shap.features(), row); });
  if (shap.standard_errors.size() == 0) return;
  json.key("standard_errors").counted_list(shap.rows(), [&](Index row) {
    write_shap_row(json, shap.standard_errors, shap.features(), row);
  });
  json.member("clipped", shap.clipped);
}

/// Of a pair's whole joint effect, over the rows.
[[nodiscard]] inline double mean_joint_effect(const ShapInteractions& result, FeaturePair pair, Index output) {
  double total = 0;
  for (Index row = 0; row < result.shap.rows(); ++row) {
    total += std::abs(2 * result.of_players(row, pair.first, pair.second, output));
  }
  return total / static_cast<double>(result.shap.rows());
}

[[nodiscard]] inline Description describe(const ShapInteractions& result) {
  Description description{
      "shap_interactions", caption(result.shap.about), "", {{"feature", "with", "mean |joint effect|"}}, 20};
  const List<FeaturePair> pairs = held_pairs(result);
  List<double> sizes(pairs.size(), 0.0);
  for (Index i = 0; i < pairs.size() * result.shap.outputs(); ++i) {
    sizes[i % pairs.size()] += mean_joint_effect(result, pairs[i % pairs.size()], i / pairs.size());
  }
  for (const Index p : largest(sizes, sizes.size())) {
    description.sheet.rows.push_back(
        {result.shap.players[pairs[p].first].name, result.shap.players[pairs[p].second].name, sizes[p]});
  }
  return description;
}

inline void write_members(JsonWriter& json, const ShapInteractions& result) {
  write_members(json, result.shap);
  if (!result.pairs.is_complete()) {
    json.key("pairs").list(result.pairs.chosen(),
                           [&](const FeaturePair& pair) { json.value(std::array{pair.first, pair.second}); });
  }
  json.key("interactions").counted_list(result.shap.rows(), [&](Index row) {
    write_interaction_row(json, result, row);
  });
}

}  // namespace limpid::detail::results
