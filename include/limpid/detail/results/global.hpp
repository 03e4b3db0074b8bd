#pragma once
#include <limpid/detail/results/sheet.hpp>
#include <limpid/global/ale.hpp>
#include <limpid/global/importance.hpp>
#include <limpid/global/interaction_strength.hpp>
#include <limpid/global/partial_dependence.hpp>

// The results about a whole model, as tables and JSON.

namespace limpid::detail::results {

[[nodiscard]] inline List<double> column_of(const Matrix& values, Index column) {
  return DataView(values.data(), values.rows(), values.cols()).column(column);
}

inline void write_rows(JsonWriter& json, const Matrix& values) {
  json.counted_list(values.rows(), [&](Index row) {
    json.value(std::span(values.data() + row * values.cols(), values.data() + (row + 1) * values.cols()));
  });
}

/// As [column][row], of the first `rows` rows.
inline void write_columns(JsonWriter& json, std::string_view key, const Matrix& values, Index rows) {
  json.key(key).counted_list(values.cols(), [&](Index k) {
    json.counted_list(rows, [&](Index row) { json.value(values.data()[row * values.cols() + k]); });
  });
}

[[nodiscard]] inline std::string output_name(std::string_view name, Index output, Index outputs) {
  return outputs == 1 ? std::string(name) : concat(name, ' ', output);
}

[[nodiscard]] inline Description describe(const Importance& result) {
  Description description{"importance",
                          caption(result.about),
                          concat("Without a shuffle the metric is ", text::rounded(result.baseline), '.'),
                          {{"feature", "mean", "sd"}}};
  for (const Index j : largest(result.mean, result.mean.size())) {
    description.sheet.rows.push_back({result.players[j].name, result.mean[j], result.sd[j]});
  }
  return description;
}

inline void write_members(JsonWriter& json, const Importance& result) {
  write_about(json, result.about);
  json.key("features").list(result.players, [&](const Group& group) { json.value(group.name); });
  json.member("mean", result.mean).member("sd", result.sd).member("baseline", result.baseline);
  write_rows(json.key("repeats"), result.repeats);
  if (!result.relatives.empty()) json.member("relatives", result.relatives);
}

[[nodiscard]] inline std::string correlation_name(const Correlations& result) {
  return result.kind == Correlation::pearson ? "Pearson correlation" : "Spearman correlation";
}

[[nodiscard]] inline Sheet correlated_pair_sheet(const Correlations& result, double threshold, Index most) {
  Sheet sheet{{"feature", "with", "correlation"}};
  for (const CorrelatedPair& pair : result.pairs_above(threshold)) {
    if (sheet.rows.size() < most) {
      sheet.rows.push_back({result.schema.name(pair.first), result.schema.name(pair.second), pair.correlation});
    }
  }
  return sheet;
}

[[nodiscard]] inline Description describe(const Correlations& result) {
  return {"correlations", correlation_name(result), "", correlated_pair_sheet(result, -1, result.values.size()), 20};
}

inline void write_members(JsonWriter& json, const Correlations& result) {
  json.member("method", correlation_name(result)).key("features").counted_list(result.values.rows(), [&](Index j) {
    json.value(result.schema.name(j));
  });
  write_rows(json.key("values"), result.values);
}

[[nodiscard]] inline Sheet curve_sheet(const Feature& feature, const List<double>& grid, const Matrix& values,
                                       std::string_view name) {
  Sheet sheet{{feature.name}};
  for (Index k = 0; k < values.cols(); ++k) sheet.header.push_back(output_name(name, k, values.cols()));
  for (Index point = 0; point < grid.size(); ++point) {
    sheet.rows.push_back({value_cell(feature, grid[point])});
    for (Index k = 0; k < values.cols(); ++k) sheet.rows.back().emplace_back(values.data()[point * values.cols() + k]);
  }
  return sheet;
}

/// A missing point at the end goes under a key of its own, so that the grid holds only numbers.
inline void write_curve(JsonWriter& json, const Feature& feature, const List<double>& grid, const Matrix& values) {
  const Index points = grid.size() - static_cast<Index>(!grid.empty() && std::isnan(grid.back()));
  json.member("feature", feature.name).member("grid", std::span(grid.data(), grid.data() + points));
  if (!feature.labels.empty()) {
    json.key("labels").counted_list(points, [&](Index point) { json.value(text::value_text(feature, grid[point])); });
  }
  write_columns(json, "values", values, points);
  if (points < grid.size()) {
    json.member("missing", std::span(values.data() + points * values.cols(), values.data() + values.size()));
  }
}

[[nodiscard]] inline Description describe(const PartialDependence& result) {
  return {"partial_dependence", caption(result.about), "",
          curve_sheet(result.description, result.grid, result.average, "average")};
}

inline void write_members(JsonWriter& json, const PartialDependence& result) {
  write_about(json, result.about);
  write_curve(json, result.description, result.grid, result.average);
  json.key("ice").list(result.ice, [&](const Matrix& curves) { write_rows(json, curves); });
  json.member("ice_rows", result.ice_rows);
}

[[nodiscard]] inline Description describe(const AleCurve& result) {
  const std::string left_out =
      result.missing_rows > 0 ? concat(result.missing_rows, " rows without a value are left out.") : "";
  return {"ale", caption(result.about),
          result.is_constant ? "The feature is constant, so it has no effect to find." : left_out,
          curve_sheet(result.description, result.edges, result.effects, "effect")};
}

inline void write_members(JsonWriter& json, const AleCurve& result) {
  write_about(json, result.about);
  write_curve(json, result.description, result.edges, result.effects);
  json.member("counts", result.counts)
      .member("missing_rows", result.missing_rows)
      .member("is_constant", result.is_constant);
}

[[nodiscard]] inline Description describe(const Surface& result) {
  Sheet sheet{{result.first.name, result.second.name}};
  for (Index k = 0; k < result.values.size(); ++k) {
    sheet.header.push_back(output_name("value", k, result.values.size()));
  }
  for (Index cell = 0, width = result.second_grid.size(); cell < result.first_grid.size() * width; ++cell) {
    sheet.rows.push_back({value_cell(result.first, result.first_grid[cell / width]),
                          value_cell(result.second, result.second_grid[cell % width])});
    for (const Matrix& values : result.values) sheet.rows.back().emplace_back(values.data()[cell]);
  }
  return {"surface", caption(result.about), "", sheet};
}

inline void write_members(JsonWriter& json, const Surface& result) {
  write_about(json, result.about);
  json.member("features", std::array{result.first.name, result.second.name})
      .member("first_grid", result.first_grid)
      .member("second_grid", result.second_grid);
  json.key("values").list(result.values, [&](const Matrix& values) { write_rows(json, values); });
}

[[nodiscard]] inline Description describe(const InteractionStrength& result) {
  Sheet sheet{{"feature", "with"}};
  const Index outputs = result.of_features.cols();
  for (Index k = 0; k < outputs; ++k) sheet.header.push_back(output_name("H squared", k, outputs));
  const auto add = [&](const std::string& first, const std::string& second, const Matrix& values, Index row) {
    sheet.rows.push_back({first, second});
    for (Index k = 0; k < outputs; ++k) sheet.rows.back().emplace_back(values.data()[row * outputs + k]);
  };
  for (const Index p : largest(column_of(result.of_pairs, 0), result.pairs.size())) {
    add(result.names[result.pairs[p].first], result.names[result.pairs[p].second], result.of_pairs, p);
  }
  for (const Index j : largest(column_of(result.of_features, 0), result.names.size())) {
    add(result.names[j], "any other", result.of_features, j);
  }
  return {"interaction_strength", caption(result.about), "", sheet};
}

inline void write_members(JsonWriter& json, const InteractionStrength& result) {
  write_about(json, result.about);
  json.member("features", result.names).key("pairs").list(result.pairs, [&](const FeaturePair& pair) {
    json.value(std::array{pair.first, pair.second});
  });
  write_rows(json.key("of_features"), result.of_features);
  write_rows(json.key("of_pairs"), result.of_pairs);
  write_rows(json.key("pair_sizes"), result.pair_sizes);
}

}  // namespace limpid::detail::results
