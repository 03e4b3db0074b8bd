#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/local/agreement.hpp>

// Stability and agreement are plain statistics of lists that the caller computed, and never see a model.
namespace limpid {
namespace detail::agreement {

/// Returns whom the `count` values of an explanation belong to: the schema's features, or its groups if only they fit.
LIMPID_DEFERRED
[[nodiscard]] Players players_of_values(const char* function, const Schema& schema, Index count) {
  if (schema.size() > count) {
    if (Players grouped = Players::grouped(schema, schema.size()); grouped.size() == count) return grouped;
  }
  require_schema_fits(function, schema, count);
  return Players::single(schema, first_indices(count));
}

/// Returns the rank of each value's absolute size.
LIMPID_DEFERRED
[[nodiscard]] List<double> ranks_by_size(List<double> values) {
  for (double& value : values) value = std::abs(value);
  return math::ranks(values);
}

/// Returns the `top` largest absolute values. A 0 never leads, since only its position would set it before another 0.
LIMPID_DEFERRED
[[nodiscard]] List<Index> leaders_of(const List<double>& values, Index top) {
  List<Index> leaders = largest_by_size(values, top);
  while (!leaders.empty() && values[leaders.back()] == 0) leaders.pop_back();
  return leaders;
}

}  // namespace detail::agreement

LIMPID_ENTRY
Stability stability(const std::function<List<double>(std::uint64_t seed)>& explain, Index runs, Index top,
                    const Schema& schema) {
  const char* const function = "stability";
  detail::require_at_least(function, "runs", runs, 2);
  detail::require_at_least(function, "top", top, 1);
  Stability result{
      .runs = runs, .top = top, .about = {.method = "Stability", .settings = {{"runs", runs}, {"top", top}}}};

  List<List<double>> values_by_feature;
  List<Index> times_selected;
  for (Index run = 0; run < runs; ++run) {
    const List<double> values = explain(static_cast<std::uint64_t>(run));
    if (run == 0) {
      result.players = detail::agreement::players_of_values(function, schema, values.size());
      values_by_feature.resize(values.size());
      times_selected.assign(values.size(), 0);
    }
    detail::require_one_per_row(function, "values", values, values_by_feature.size());
    for (const Index j : detail::agreement::leaders_of(values, top)) ++times_selected[j];
    for (Index j = 0; j < values.size(); ++j) values_by_feature[j].push_back(values[j]);
  }

  result.names = result.players.names();
  for (Index j = 0; j < values_by_feature.size(); ++j) {
    result.selected_share.push_back(detail::math::ratio(times_selected[j], runs));
    result.mean.push_back(detail::math::mean(values_by_feature[j]));
    result.sd.push_back(detail::math::standard_deviation(values_by_feature[j]));
  }
  return result;
}

LIMPID_ENTRY
Agreement agreement(const Values& first, const Values& second, Index top, const Schema& schema) {
  const char* const function = "agreement";
  if (first.empty() || first.size() != second.size()) {
    detail::fail(function, "the explanations have ", first.size(), " and ", second.size(), " values");
  }
  detail::require_one_per_row(function, "values", first, first.size());
  detail::require_one_per_row(function, "values", second, first.size());
  detail::require_at_least(function, "top", top, 1);
  // This can throw, and g++ 12 would then destroy the result's `about` twice if it stood inside the braces below.
  const Players players = detail::agreement::players_of_values(function, schema, first.size());

  const List<Index> leaders = detail::agreement::leaders_of(first, top);
  const List<Index> other_leaders = detail::agreement::leaders_of(second, top);
  Index shared = 0;
  Index same_signs = 0;
  for (const Index j : leaders) {
    if (std::find(other_leaders.begin(), other_leaders.end(), j) != other_leaders.end()) ++shared;
    if ((first[j] <=> 0) == (second[j] <=> 0)) ++same_signs;
  }
  // Two explanations in which nothing matters agree. If only the first is like that, they do not.
  const Index most_leaders = std::max(leaders.size(), other_leaders.size());
  const auto share = [&](Index part, Index whole) {
    return most_leaders == 0 ? 1 : detail::math::ratio(part, std::max<Index>(1, whole));
  };
  const Index places = std::min(top, first.size());
  return {.rank_correlation = detail::math::correlation(detail::agreement::ranks_by_size(first),
                                                        detail::agreement::ranks_by_size(second)),
          .top_overlap = share(shared, most_leaders),
          .sign_agreement = share(same_signs, leaders.size()),
          .top = places,
          .about = {.method = "Agreement", .settings = {{"top", places}}},
          .players = players};
}

}  // namespace limpid
