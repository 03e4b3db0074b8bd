#pragma once
#include <algorithm>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/correlation/pearson.hpp>
#include <limpid/detail/correlation/spearman.hpp>
#include <limpid/detail/data_checks.hpp>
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

}  // namespace limpid::detail::correlation

namespace limpid {

LIMPID_ENTRY
Correlations correlations(const DataView& data, const CorrelationOptions& options) {
  detail::require_rows("correlations", "data", data);
  detail::require_schema_fits("correlations", options.schema, data.cols());
  Correlations result{.kind = options.kind,
                      .schema = options.schema,
                      .players = Players::single(options.schema, detail::first_indices(data.cols()))};
  if (options.kind == Correlation::pearson) {
    result.values = detail::correlation::pearson_matrix(data, options.execution);
    result.about.method = "Pearson correlation";
  } else {
    result.values = detail::correlation::spearman_matrix(data, options.execution);
    result.about.method = "Spearman correlation";
  }
  result.about.settings.emplace_back("rows", data.rows());
  return result;
}

LIMPID_ENTRY
double Correlations::operator()(const FeatureKey& first, const FeatureKey& second) const {
  return values(players.position(first), players.position(second));
}

LIMPID_ENTRY
List<CorrelatedPair> Correlations::pairs_above(double threshold) const {
  List<CorrelatedPair> found;
  List<double> strengths;
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index j = i + 1; j < values.rows(); ++j) {
      const double value = values.data()[i * values.cols() + j];
      if (!(std::abs(value) > threshold)) continue;
      found.push_back({.first = i, .second = j, .correlation = value});
      strengths.push_back(value);
    }
  }
  List<CorrelatedPair> ordered;
  for (const Index position : largest_by_size(strengths, found.size())) ordered.push_back(found[position]);
  return ordered;
}

LIMPID_ENTRY
Schema Correlations::grouped(double threshold) const {
  const Index features = values.rows();
  const List<Index> leaders = detail::correlation::find_leaders(features, schema.groups(), pairs_above(threshold));
  List<Group> groups(features);  // Each is at its leader's position.
  for (Index feature = 0; feature < features; ++feature) groups[leaders[feature]].features.push_back(feature);

  // A group of the schema that nothing has joined keeps its name and its kind.
  for (const Group& declared : schema.groups()) {
    Group& found = groups[leaders[declared.features[0]]];
    if (found.features.size() == declared.features.size()) found = declared;
  }
  std::erase_if(groups, [](const Group& group) { return group.features.size() < 2; });
  return Schema(schema.empty() ? List<Feature>(features) : schema.features(), groups);
}

}  // namespace limpid
