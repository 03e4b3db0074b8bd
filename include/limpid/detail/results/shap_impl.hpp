#pragma once
#include <limpid/detail/results/shap.hpp>
#include <limpid/report/method_results.hpp>

// SHAP values and interactions as tables and JSON. The functions for one row run for every row of a stream.
namespace limpid::detail::results {

/// Returns the numbers of one row and output, from a matrix that is laid out like `ShapValues::values`.
[[nodiscard]] inline Row line_of(const Matrix& values, Index players, Index row, Index output) {
  return {values.data() + row * values.cols() + output * players, static_cast<std::size_t>(players)};
}

/// Returns the list that has each row of `values`, a matrix of `shap`, as [output][feature].
LIMPID_DEFERRED
[[nodiscard]] RowLayout::JsonList json_list_of(const char* key, const ShapValues& shap, const Matrix& values) {
  const auto write = [&shap, &values](JsonWriter& json, Index row, Index /*number*/) {
    json.counted_list(shap.outputs(), [&](Index output) { json.value(line_of(values, shap.features(), row, output)); });
  };
  return {key, write};
}

/// Returns the pairs of different players that a result holds.
LIMPID_DEFERRED
[[nodiscard]] List<FeaturePair> held_pairs(const ShapInteractions& result) {
  if (!result.pairs.is_complete()) return result.pairs.chosen();
  List<FeaturePair> pairs;
  for (Index i = 0; i < result.shap.features(); ++i) {
    for (Index j = i + 1; j < result.shap.features(); ++j) pairs.push_back({i, j});
  }
  return pairs;
}

/// Returns those of them that can have a joint effect.
LIMPID_DEFERRED
[[nodiscard]] List<FeaturePair> pairs_to_rank(const ShapInteractions& result) {
  return result.pairs.is_sparse() ? result.pairs.chosen() : held_pairs(result);
}

/// Returns the `top` strongest pairs of one row.
LIMPID_DEFERRED
[[nodiscard]] Sheet pair_sheet(const ShapInteractions& result, Index row, Index output, Index top) {
  const Players& players = result.shap.players;
  const List<FeaturePair> pairs = pairs_to_rank(result);
  List<double> effects;
  for (const FeaturePair& pair : pairs) effects.push_back(joint_effect(result, row, pair, output));
  Sheet sheet{.header = {"feature", "with", "joint effect"}};
  for (const Index p : largest_by_size(effects, top)) {
    sheet.rows.push_back({players[pairs[p].first].name, players[pairs[p].second].name, signed_cell(effects[p])});
  }
  return sheet;
}

/// Returns the function that writes a row's text: for each output a title, the contributions, and any strongest pairs.
LIMPID_DEFERRED
[[nodiscard]] decltype(RowLayout::write_text) row_text_writer(const ShapValues& shap, const ShapInteractions* pairs,
                                                              const RowOptions& options) {
  require_explained(shap, options.data);
  return [&shap, pairs, options, schema = shap.players.schema()](std::string& out, Index row, Index number) {
    const DataView data_row = options.data.rows() > 0 ? options.data.row(row) : DataView();
    for (Index output = 0; output < shap.outputs(); ++output) {
      if (output > 0) out += '\n';
      out += concat("row ", number);
      if (shap.outputs() > 1) out += printable(with_note(concat(", output ", output), class_label(shap.about, output)));
      out += '\n';
      out += aligned_text(contribution_sheet(shap, row, output, options.top, data_row, schema));
      if (pairs != nullptr) out += '\n' + aligned_text(pair_sheet(*pairs, row, output, options.top));
    }
  };
}

/// Writes a line for each cell on or above the diagonal that the result holds.
LIMPID_DEFERRED
void write_interaction_csv(CsvWriter& csv, const ShapInteractions& result, Index row, Index number) {
  const Players& players = result.shap.players;
  List<FeaturePair> cells = held_pairs(result);
  if (result.pairs.is_complete()) {
    for (Index j = 0; j < players.size(); ++j) cells.push_back({j, j});
  }
  for (Index output = 0; output < result.shap.outputs(); ++output) {
    for (const FeaturePair& cell : cells) {
      csv.value(number).value(output).value(players[cell.first].name).value(players[cell.second].name);
      csv.value(result.of_players(row, cell.first, cell.second, output)).end_line();
    }
  }
}

/// Writes one row and output as [feature][feature], or as [pair] for chosen pairs.
LIMPID_DEFERRED
void write_interaction_cells(JsonWriter& json, const ShapInteractions& result, Index row, Index output) {
  const auto write_cell = [&](Index i, Index j) { json.value(result.of_players(row, i, j, output)); };
  if (!result.pairs.is_complete()) {
    json.list(result.pairs.chosen(), [&](const FeaturePair& pair) { write_cell(pair.first, pair.second); });
    return;
  }
  const Index players = result.shap.features();
  json.counted_list(players, [&](Index i) { json.counted_list(players, [&](Index j) { write_cell(i, j); }); });
}

/// Returns a column for each output, with one row's contributions or with the mean absolute ones of several rows. The
/// features that matter most over all outputs come first. A loss's means keep their signs, which say whether a feature
/// helps.
LIMPID_DEFERRED
[[nodiscard]] Sheet overview_sheet(const ShapValues& shap) {
  const bool is_one_row = shap.rows() == 1;
  const bool is_signed = is_one_row || shap.about.scale == Scale::loss;
  const char* const mean_name = is_signed ? "mean value" : "mean |value|";
  Sheet sheet = sheet_by_output({"feature"}, is_one_row ? "contribution" : mean_name, shap.outputs(), shap.about);
  List<List<double>> columns;
  List<double> totals(shap.features(), 0.0);
  for (Index output = 0; output < shap.outputs(); ++output) {
    columns.push_back(is_signed ? mean_contributions(shap, output) : mean_absolute(shap, output));
    for (Index j = 0; j < totals.size(); ++j) totals[j] += std::abs(columns[output][j]);
  }
  for (const Index j : largest(totals, totals.size())) {
    sheet.rows.push_back({shap.players[j].name});
    for (const List<double>& column : columns) sheet.rows.back().emplace_back(column[j]);
  }
  return sheet;
}

}  // namespace limpid::detail::results

namespace limpid {

LIMPID_ENTRY
std::string contribution_table(const ShapValues& shap, Index row, const DataView& data, const Schema& schema, Index top,
                               Index output) {
  using namespace detail::results;
  require_explained(shap, data);
  detail::require_at_least("contribution_table", "top", top, 0);
  const DataView data_row = data.rows() > 0 ? data.row(row) : DataView();
  return aligned_text(
      contribution_sheet(shap, row, output, top, data_row, schema.empty() ? shap.players.schema() : schema));
}

LIMPID_ENTRY
Presentation ResultTraits<ShapValues>::present(const ShapValues& result) {
  using namespace detail::results;
  constexpr Index contributions_printed = 30;  // This is about one screen.
  const bool is_one_sum = result.rows() == 1 && result.outputs() == 1;
  return {.title = caption(result.about),
          .summary = error_summary(result),
          .sheet = is_one_sum ? contribution_sheet(result, 0, 0, contributions_printed) : overview_sheet(result)};
}

LIMPID_ENTRY
void ResultTraits<ShapValues>::write_json(JsonWriter& json, const ShapValues& result) {
  json.member("features", result.players.names());
  if (result.row_base_values.size() == 0) json.member("base_value", result.base_values);
  if (result.players.among() == 0) return;
  json.key("columns").counted_list(result.features(), [&](Index position) {
    const List<Index>& columns = result.players[position].features;
    json.value(*std::min_element(columns.begin(), columns.end()));
  });
}

LIMPID_ENTRY
RowLayout ResultTraits<ShapValues>::by_row(const ShapValues& result, const RowOptions& options) {
  using namespace detail::results;
  RowLayout layout{.rows = result.rows(), .is_spaced = true, .write_text = row_text_writer(result, nullptr, options)};

  layout.csv_header = {"row", "output", "base_value"};
  for (const Group& player : result.players) layout.csv_header.push_back(player.name);
  layout.write_csv = [&result](CsvWriter& csv, Index row, Index number) {
    for (Index output = 0; output < result.outputs(); ++output) {
      csv.value(number).value(output).value(result.start(row, output));
      csv.values(line_of(result.values, result.features(), row, output)).end_line();
    }
  };

  if (result.row_base_values.size() > 0) {
    const auto write_starts = [&result](JsonWriter& json, Index row, Index /*number*/) {
      json.value(line_of(result.row_base_values, result.outputs(), row, 0));
    };
    layout.json_lists.push_back({"row_base_values", write_starts});
  }
  layout.json_lists.push_back(json_list_of("values", result, result.values));
  if (result.standard_errors.size() > 0) {
    layout.json_lists.push_back(json_list_of("standard_errors", result, result.standard_errors));
    layout.json_counts.push_back({"clipped", result.clipped});
  }
  return layout;
}

LIMPID_ENTRY
Presentation ResultTraits<ShapInteractions>::present(const ShapInteractions& result) {
  using namespace detail::results;
  const Players& players = result.shap.players;
  const List<FeaturePair> pairs = pairs_to_rank(result);
  List<double> sizes(pairs.size(), 0.0);
  for (Index output = 0; output < result.shap.outputs(); ++output) {
    for (Index p = 0; p < pairs.size(); ++p) sizes[p] += mean_joint_effect(result, pairs[p], output);
  }
  Sheet sheet{.header = {"feature", "with", "mean |joint effect|"}};
  for (const Index p : largest(sizes, sizes.size())) {
    sheet.rows.push_back({players[pairs[p].first].name, players[pairs[p].second].name, sizes[p]});
  }
  return {.title = caption(result.about), .sheet = std::move(sheet), .rows_shown = pairs_printed};
}

LIMPID_ENTRY
void ResultTraits<ShapInteractions>::write_json(JsonWriter& json, const ShapInteractions& result) {
  ResultTraits<ShapValues>::write_json(json, result.shap);
  if (!result.pairs.is_complete()) detail::results::write_pairs(json.key("pairs"), result.pairs.chosen());
}

LIMPID_ENTRY
RowLayout ResultTraits<ShapInteractions>::by_row(const ShapInteractions& result, const RowOptions& options) {
  using namespace detail::results;
  RowLayout layout = ResultTraits<ShapValues>::by_row(result.shap, options);
  layout.write_text = row_text_writer(result.shap, &result, options);

  layout.csv_header = {"row", "output", "feature", "with", "value"};
  layout.write_csv = [&result](CsvWriter& csv, Index row, Index number) {
    write_interaction_csv(csv, result, row, number);
  };

  const auto write_row = [&result](JsonWriter& json, Index row, Index /*number*/) {
    json.counted_list(result.shap.outputs(), [&](Index output) { write_interaction_cells(json, result, row, output); });
  };
  layout.json_lists.push_back({"interactions", write_row});
  return layout;
}

}  // namespace limpid
