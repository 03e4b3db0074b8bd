#pragma once
#include <algorithm>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/correlation/associations.hpp>
#include <limpid/detail/scoring/counted_rows.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/global/correlation.hpp>

// The entry point of `correlations`, and the members of its result. pearson.hpp says how the matrix is computed.
namespace limpid::detail::correlation {

/// Returns, for each feature, its *leader*: the lowest column that a chain of groups and pairs connects it with.
LIMPID_DEFERRED
[[nodiscard]] List<Index> find_leaders(Index features, const List<Group>& groups, const List<CorrelatedPair>& pairs) {
  List<Index> leaders = first_indices(features);
  const auto join = [&](Index a, Index b) {
    const Index lower = std::min(leaders[a], leaders[b]);
    const Index higher = std::max(leaders[a], leaders[b]);
    if (lower != higher) std::replace(leaders.begin(), leaders.end(), higher, lower);
  };
  for (const Group& group : groups) {
    for (const Index member : group.features) join(group.features[0], member);
  }
  for (const CorrelatedPair& pair : pairs) join(pair.first, pair.second);
  return leaders;
}

/// Returns at most `count` columns, in rising order: the strongest pairs' first, each with its partner.
LIMPID_DEFERRED
[[nodiscard]] List<Index> most_correlated(const List<Partner>& partners, Index count) {
  List<double> strengths;
  for (const Partner& partner : partners) strengths.push_back(partner.strength);
  List<char> is_chosen(partners.size(), 0);
  List<Index> chosen;
  for (const Index column : largest(strengths, strengths.size())) {
    List<Index> fresh;
    for (const Index member : {column, partners[column].column}) {
      if (member >= 0 && is_chosen[member] == 0) fresh.push_back(member);
    }
    if (chosen.size() + fresh.size() > count) break;
    for (const Index member : fresh) {
      is_chosen[member] = 1;
      chosen.push_back(member);
    }
  }
  std::sort(chosen.begin(), chosen.end());
  return chosen;
}

/// Returns the matrix of some of the columns.
LIMPID_DEFERRED
[[nodiscard]] Matrix matrix_of(const DataView& table, const List<double>& weights, const List<Index>& columns,
                               const CorrelationOptions& options, const Execution& execution) {
  DataView part = table;
  Schema schema = options.schema;
  if (columns.size() < table.cols()) {
    Matrix values(table.rows(), columns.size());
    List<Feature> features;
    for (Index j = 0; j < columns.size(); ++j) {
      for (Index row = 0; row < table.rows(); ++row) values(row, j) = table(row, columns[j]);
      features.push_back(options.schema[columns[j]]);
    }
    part = std::move(values);
    schema = Schema(std::move(features));
  }
  const double ranking_share = options.kind == Correlation::spearman ? 0.5 : 0;
  return Associations<>(part, weights, schema, options.kind, stage(execution, 0, ranking_share))
      .matrix(stage(execution, ranking_share, 1));
}

/// Names the values that were left out, as "age = -999, debt = -1", and cuts a long list short.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string listed_gaps(const List<List<double>>& off_scale, const Schema& schema) {
  constexpr Index most_listed = 8;
  std::string list;
  Index count = 0;
  for (Index j = 0; j < off_scale.size(); ++j) {
    for (const double value : off_scale[j]) {
      if (++count > most_listed) continue;
      list += concat(list.empty() ? "" : ", ", schema.name(j), " = ", text::value_text(schema[j], value));
    }
  }
  return count > most_listed ? concat(list, " and ", count - most_listed, " more") : list;
}

LIMPID_DEFERRED
[[nodiscard]] Correlations correlate(const DataView& all_data, const CorrelationOptions& options) {
  const char* const function = "correlations";
  require_rows(function, "data", all_data);
  require_schema_fits(function, options.schema, all_data.cols());
  if (options.max_features != 0) require_at_least(function, "max_features", options.max_features, 2);
  List<double> weights;
  DataView data = all_data;
  if (!options.weights.empty()) {
    weights = weight_shares(function, options.weights, data.rows());
    data = scoring::only_rows(all_data, scoring::rows_that_count(weights));
    std::erase(weights, 0.0);
  }
  const List<List<double>> off_scale =
      find_off_scale(data, options.schema, options.missing_value, without_progress(options.execution));
  const DataView table = with_gaps(data, off_scale);

  Correlations result;
  result.about.method = options.kind == Correlation::pearson ? "Pearson correlation" : "Spearman correlation";
  result.about.settings.emplace_back("rows", data.rows());
  List<Index> columns = first_indices(data.cols());
  Execution execution = options.execution;
  if (options.max_features > 0 && options.max_features < data.cols()) {
    constexpr double search_share = 0.9;
    const Associations<> all(table, weights, options.schema, options.kind, without_progress(execution));
    const auto any_pair = [](Index /*column*/, Index /*other*/) { return true; };
    columns = most_correlated(all.partners(any_pair, stage(options.execution, 0, search_share)), options.max_features);
    execution = stage(options.execution, search_share, 1);
    result.about.settings.emplace_back("features searched", data.cols());
  }
  if (!weights.empty()) result.about.settings.emplace_back("weighted", "yes");
  if (std::string gaps = listed_gaps(off_scale, options.schema); !gaps.empty()) {
    result.about.settings.emplace_back("taken as missing", std::move(gaps));
  }
  result.values = matrix_of(table, weights, columns, options, execution);
  result.kind = options.kind;
  result.schema = options.schema;
  result.players = Players::single(options.schema, columns);
  result.features = data.cols();
  return result;
}

}  // namespace limpid::detail::correlation

namespace limpid {

LIMPID_ENTRY
Correlations correlations(const DataView& data, const CorrelationOptions& options) {
  return detail::correlation::correlate(data, options);
}

LIMPID_ENTRY
double Correlations::operator()(const FeatureKey& first, const FeatureKey& second) const {
  return values(players.position(first), players.position(second));
}

LIMPID_ENTRY
List<CorrelatedPair> Correlations::pairs_above(double threshold) const {
  const auto column_at = [&](Index position) { return players.empty() ? position : players[position].features[0]; };
  List<CorrelatedPair> found;
  List<double> strengths;
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index j = i + 1; j < values.rows(); ++j) {
      const double value = values.data()[i * values.cols() + j];
      if (!(std::abs(value) > threshold)) continue;
      found.push_back({.first = column_at(i), .second = column_at(j), .correlation = value});
      strengths.push_back(value);
    }
  }
  List<CorrelatedPair> ordered;
  for (const Index position : largest_by_size(strengths, found.size())) ordered.push_back(found[position]);
  return ordered;
}

LIMPID_ENTRY
Schema Correlations::grouped(double threshold) const {
  const Index columns = std::max(features, values.rows());
  const List<Index> leaders = detail::correlation::find_leaders(columns, schema.groups(), pairs_above(threshold));
  List<Group> groups(columns);  // Each is at its leader's position.
  for (Index feature = 0; feature < columns; ++feature) groups[leaders[feature]].features.push_back(feature);

  // A group of the schema that nothing has joined keeps its name and its kind.
  for (const Group& declared : schema.groups()) {
    Group& found = groups[leaders[declared.features[0]]];
    if (found.features.size() == declared.features.size()) found = declared;
  }
  std::erase_if(groups, [](const Group& group) { return group.features.size() < 2; });
  return Schema(schema.empty() ? List<Feature>(columns) : schema.features(), groups);
}

}  // namespace limpid
