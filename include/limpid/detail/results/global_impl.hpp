#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/meaning/labels.hpp>
#include <limpid/detail/results/global.hpp>
#include <limpid/report/method_results.hpp>

// The results about a whole model, as tables and JSON.
namespace limpid::detail::results {

LIMPID_DEFERRED
[[nodiscard]] List<double> column_of(const Matrix& values, Index column) {
  return DataView(values.data(), values.rows(), values.cols()).column(column);
}

/// Writes a matrix as [row][column].
LIMPID_DEFERRED
void write_matrix(JsonWriter& json, const Matrix& values) {
  json.counted_list(values.rows(), [&](Index row) { json.value(row_of(values, row)); });
}

/// Writes matrices as [matrix][row][column].
LIMPID_DEFERRED
void write_matrices(JsonWriter& json, const List<Matrix>& matrices) {
  json.list(matrices, [&](const Matrix& values) { write_matrix(json, values); });
}

/// Adds a line of the `leading` cells and the numbers.
LIMPID_DEFERRED
void add_line(Sheet& sheet, List<Cell> leading, Row numbers) {
  for (const double number : numbers) leading.emplace_back(number);
  sheet.rows.push_back(std::move(leading));
}

/// Returns the title of a result that scores a model. It names the scored output by its class, or else by its number.
LIMPID_DEFERRED
[[nodiscard]] std::string scores_caption(const About& about) {
  About printed = about;
  const Index output = explained_output(about, std::nullopt);
  if (!class_label(about, output).empty()) {
    std::erase_if(printed.settings, [](const Setting& setting) { return setting.name == "output"; });
  }
  return caption(printed, output);
}

/// What partial dependence and ALE have in common.
struct Curve {
  const Feature& feature;
  const List<double>& grid;
  const Matrix& values;  ///< It has one row per point of the grid, and one column per output.
  std::string_view value_name;
  const About& about;
  const List<double>& apart;
  Row missing_values{};  ///< The values for a missing feature, if they are not among those of the grid.
};

[[nodiscard]] inline Curve curve_of(const PartialDependence& result) {
  return {result.description, result.grid, result.average, "average", result.about, result.apart};
}

[[nodiscard]] inline Curve curve_of(const AleCurve& result) {
  return {result.description, result.edges, result.effects,       "effect",
          result.about,       result.apart, result.missing_effect};
}

LIMPID_DEFERRED
[[nodiscard]] Sheet curve_sheet(const Curve& curve) {
  Sheet sheet = sheet_by_output({curve.feature.name}, curve.value_name, curve.values.cols(), curve.about);
  for (Index point = 0; point < curve.grid.size(); ++point) {
    add_line(sheet, {value_cell(curve.feature, curve.grid[point])}, row_of(curve.values, point));
  }
  if (!curve.missing_values.empty()) add_line(sheet, {value_cell(curve.feature, missing)}, curve.missing_values);
  return sheet;
}

/// Moves the feature that heads `column` into a new column before it, so that every entry of a list has one header.
LIMPID_DEFERRED
void move_name_into_lines(Sheet& sheet, Index column, const char* name_header, const char* value_header) {
  for (List<Cell>& row : sheet.rows) row.emplace(row.begin() + column, sheet.header[column]);
  for (List<std::string>* header : {&sheet.header, &sheet.csv_header}) {
    (*header)[column] = value_header;
    header->emplace(header->begin() + column, name_header);
  }
}

LIMPID_DEFERRED
[[nodiscard]] Sheet curve_list_sheet(const Curve& curve) {
  Sheet sheet = curve_sheet(curve);
  move_name_into_lines(sheet, 0, "feature", "at");
  return sheet;
}

/// Writes the label of each point under `key`, if the feature has labels.
LIMPID_DEFERRED
void write_labels(JsonWriter& json, const char* key, const Feature& feature, Row grid) {
  if (feature.labels.empty()) return;
  json.key(key).list(grid, [&](double code) { json.value(text::value_text(feature, code)); });
}

/// A missing point at the end goes under a key of its own, so that the grid holds only numbers.
LIMPID_DEFERRED
void write_curve(JsonWriter& json, const Curve& curve) {
  const bool has_missing_point = !curve.grid.empty() && std::isnan(curve.grid.back());
  const Index points = has_missing_point ? curve.grid.size() - 1 : curve.grid.size();
  const Row grid(curve.grid.data(), static_cast<std::size_t>(points));
  json.member("feature", curve.feature.name).member("grid", grid);
  write_labels(json, "labels", curve.feature, grid);
  if (!curve.apart.empty()) json.member("apart", curve.apart);
  json.key("values").counted_list(curve.values.cols(), [&](Index output) {
    json.counted_list(points, [&](Index point) { json.value(curve.values(point, output)); });
  });
  if (has_missing_point) json.member("missing", row_of(curve.values, points));
  if (!curve.missing_values.empty()) json.member("missing", curve.missing_values);
}

LIMPID_DEFERRED
[[nodiscard]] Sheet surface_sheet(const Surface& result) {
  Sheet sheet = sheet_by_output({result.first.name, result.second.name}, "value", result.values.size(), result.about);
  for (Index i = 0; i < result.first_grid.size(); ++i) {
    for (Index j = 0; j < result.second_grid.size(); ++j) {
      sheet.rows.push_back(
          {value_cell(result.first, result.first_grid[i]), value_cell(result.second, result.second_grid[j])});
      for (const Matrix& of_output : result.values) sheet.rows.back().emplace_back(of_output(i, j));
    }
  }
  return sheet;
}

/// Returns the pairs as positions among the players, which differ from their columns after a one-hot group.
LIMPID_DEFERRED
[[nodiscard]] List<FeaturePair> positions_of_pairs(const InteractionStrength& result) {
  List<FeaturePair> pairs;
  for (const FeaturePair& pair : result.pairs) {
    pairs.push_back({.first = result.players.holding(pair.first), .second = result.players.holding(pair.second)});
  }
  return pairs;
}

}  // namespace limpid::detail::results

namespace limpid {

LIMPID_ENTRY
Presentation ResultTraits<Importance>::present(const Importance& result) {
  using namespace detail::results;
  Sheet sheet{.header = {"feature", "mean", "sd"}};
  for (const Index j : largest(result.mean, result.mean.size())) {
    sheet.rows.push_back({result.players[j].name, result.mean[j], result.sd[j]});
  }
  return {.title = scores_caption(result.about),
          .summary = detail::concat("Without a shuffle the metric is ", format_number(result.baseline), '.'),
          .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<Importance>::write_json(JsonWriter& json, const Importance& result) {
  json.member("features", result.players.names());
  json.member("mean", result.mean).member("sd", result.sd).member("baseline", result.baseline);
  detail::results::write_matrix(json.key("repeats"), result.repeats);
  if (!result.relatives.empty()) json.member("relatives", result.relatives);
}

LIMPID_ENTRY
Presentation ResultTraits<Quality>::present(const Quality& result) {
  using namespace detail::results;
  Sheet sheet{.header = {"metric", "value"}};
  for (const auto& [name, value] : result.metrics) sheet.rows.push_back({name, value});
  List<std::string> notes;
  const OutputMeaning& meaning = result.about.meaning;
  if (!meaning.classes.empty() && meaning.task != Task::multilabel) {
    notes.push_back(printable("The classes are " + detail::meaning::listed(meaning.classes) + '.'));
  }
  if (result.cutoff) notes.push_back("Accuracy is at the cutoff " + format_number(*result.cutoff) + '.');
  if (!result.metrics.empty() && result.metrics.back().first == metrics::ndcg_linear.name) {
    notes.emplace_back("The gain is 2^label - 1 for ndcg, and the label for ndcg_linear.");
  }
  std::string summary;
  for (const std::string& note : notes) summary += summary.empty() ? note : ' ' + note;
  std::string title = scores_caption(result.about);
  return {.title = std::move(title), .summary = std::move(summary), .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<Quality>::write_json(JsonWriter& json, const Quality& result) {
  json.key("metrics").open('{');
  for (const auto& [name, value] : result.metrics) json.member(name, value);
  json.close('}');
  json.member("cutoff", result.cutoff.value_or(missing));
}

LIMPID_ENTRY
Presentation ResultTraits<Correlations>::present(const Correlations& result) {
  constexpr double below_any_size = -1;
  const auto name_of = [&](Index column) { return result.players[result.players.holding(column)].name; };
  Sheet sheet{.header = {"feature", "with", "correlation"}};
  for (const CorrelatedPair& pair : result.pairs_above(below_any_size)) {
    sheet.rows.push_back({name_of(pair.first), name_of(pair.second), pair.correlation});
  }
  std::string summary;
  for (const Setting& setting : result.about.settings) {
    if (setting.name == "taken as missing") summary = "Taken as missing: " + setting.text + '.';
  }
  return {.title = detail::results::correlation_name(result),
          .summary = detail::results::printable(summary),
          .sheet = std::move(sheet),
          .rows_shown = detail::results::pairs_printed};
}

LIMPID_ENTRY
void ResultTraits<Correlations>::write_json(JsonWriter& json, const Correlations& result) {
  json.member("features", result.players.names());
  detail::results::write_matrix(json.key("values"), result.values);
}

LIMPID_ENTRY
Presentation ResultTraits<PartialDependence>::present(const PartialDependence& result) {
  return {.title = detail::results::caption(result.about),
          .sheet = detail::results::curve_sheet(detail::results::curve_of(result))};
}

LIMPID_ENTRY
Sheet ResultTraits<PartialDependence>::list_sheet(const PartialDependence& result) {
  return detail::results::curve_list_sheet(detail::results::curve_of(result));
}

LIMPID_ENTRY
void ResultTraits<PartialDependence>::write_json(JsonWriter& json, const PartialDependence& result) {
  detail::results::write_curve(json, detail::results::curve_of(result));
  detail::results::write_matrices(json.key("ice"), result.ice);
  json.member("ice_rows", result.ice_rows);
}

LIMPID_ENTRY
Presentation ResultTraits<AleCurve>::present(const AleCurve& result) {
  Presentation presentation{.title = detail::results::caption(result.about),
                            .sheet = detail::results::curve_sheet(detail::results::curve_of(result))};
  if (!result.missing_effect.empty()) {
    presentation.summary = detail::concat(result.missing_rows, " rows have no value.");
  } else if (result.is_constant && (result.missing_rows == 0 || result.edges.empty())) {
    presentation.summary = "The feature is constant, so it has no effect to find.";
  } else if (result.missing_rows > 0) {
    presentation.summary = detail::concat(result.missing_rows, " rows without a value are left out.");
  }
  return presentation;
}

LIMPID_ENTRY
Sheet ResultTraits<AleCurve>::list_sheet(const AleCurve& result) {
  return detail::results::curve_list_sheet(detail::results::curve_of(result));
}

LIMPID_ENTRY
void ResultTraits<AleCurve>::write_json(JsonWriter& json, const AleCurve& result) {
  detail::results::write_curve(json, detail::results::curve_of(result));
  json.member("counts", result.counts);
  json.member("missing_rows", result.missing_rows);
  json.member("is_constant", result.is_constant);
}

LIMPID_ENTRY
Presentation ResultTraits<Surface>::present(const Surface& result) {
  return {.title = detail::results::caption(result.about), .sheet = detail::results::surface_sheet(result)};
}

LIMPID_ENTRY
Sheet ResultTraits<Surface>::list_sheet(const Surface& result) {
  Sheet sheet = detail::results::surface_sheet(result);
  detail::results::move_name_into_lines(sheet, 1, "second", "second at");
  detail::results::move_name_into_lines(sheet, 0, "first", "first at");
  return sheet;
}

LIMPID_ENTRY
void ResultTraits<Surface>::write_json(JsonWriter& json, const Surface& result) {
  json.key("features").open('[').value(result.first.name).value(result.second.name).close(']');
  json.member("first_grid", result.first_grid).member("second_grid", result.second_grid);
  detail::results::write_labels(json, "first_labels", result.first, result.first_grid);
  detail::results::write_labels(json, "second_labels", result.second, result.second_grid);
  detail::results::write_matrices(json.key("values"), result.values);
}

LIMPID_ENTRY
Presentation ResultTraits<InteractionStrength>::present(const InteractionStrength& result) {
  using namespace detail::results;
  const Players& players = result.players;
  Sheet sheet = sheet_by_output({"feature", "with"}, "H squared", result.of_features.cols(), result.about);
  const List<FeaturePair> pairs = positions_of_pairs(result);
  for (const Index p : largest(column_of(result.of_pairs, 0), pairs.size())) {
    const FeaturePair pair = pairs[p];
    add_line(sheet, {players[pair.first].name, players[pair.second].name}, row_of(result.of_pairs, p));
  }
  for (const Index j : largest(column_of(result.of_features, 0), players.size())) {
    add_line(sheet, {players[j].name, "any other"}, row_of(result.of_features, j));
  }
  return {.title = caption(result.about), .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<InteractionStrength>::write_json(JsonWriter& json, const InteractionStrength& result) {
  json.member("features", result.players.names());
  detail::results::write_pairs(json.key("pairs"), detail::results::positions_of_pairs(result));
  detail::results::write_matrix(json.key("of_features"), result.of_features);
  detail::results::write_matrix(json.key("of_pairs"), result.of_pairs);
  detail::results::write_matrix(json.key("pair_sizes"), result.pair_sizes);
}

}  // namespace limpid
