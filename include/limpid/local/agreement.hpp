#pragma once
#include <functional>
#include <limpid/core/result.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/math/statistics.hpp>

// How far to trust an explanation: does it survive another seed, and does another method say the same?

namespace limpid {

/// Each list has one entry per feature.
struct Stability {
  List<std::string> names{};
  List<double> selected_share{};  ///< Of the runs, those in which the feature was among the largest.
  List<double> mean{};
  List<double> sd{};
  Index runs = 0;
  Index top = 0;
  About about{};
  Players players{};
};

/// Runs `explain` with the seeds 0 to `runs` - 1. It returns one value per feature, such as `lime(...).slopes`, and a
/// feature counts as selected if it is among the `top` of largest absolute value and not 0.
LIMPID_DEFERRED
[[nodiscard]] Stability stability(const std::function<List<double>(std::uint64_t seed)>& explain, Index runs, Index top,
                                  const Schema& schema = {}) {
  detail::require_at_least("stability", "runs", runs, 2);
  detail::require_at_least("stability", "top", top, 1);
  Stability result{.runs = runs, .top = top};
  List<List<double>> by_feature;
  for (Index run = 0; run < runs; ++run) {
    const List<double> values = explain(static_cast<std::uint64_t>(run));
    if (run == 0) by_feature.resize(values.size());
    detail::require_one_per_row("stability", "values", values, by_feature.size());
    result.selected_share.resize(values.size(), 0.0);
    for (const Index j : largest_by_size(values, top)) result.selected_share[j] += static_cast<double>(values[j] != 0);
    for (Index j = 0; j < values.size(); ++j) by_feature[j].push_back(values[j]);
  }
  for (Index j = 0; j < by_feature.size(); ++j) {
    result.selected_share[j] /= static_cast<double>(runs);
    result.names.push_back(schema.name(j));
    result.mean.push_back(detail::math::mean(by_feature[j]));
    result.sd.push_back(detail::math::standard_deviation(by_feature[j]));
  }
  return result;
}

struct Agreement {
  double rank_correlation = 0;  ///< Spearman's, of the absolute values.
  double top_overlap = 0;       ///< The share of one's largest features that are among the other's.
  double sign_agreement = 0;    ///< The share of the first one's largest features that have the same sign in both.
  Index top = 0;
  About about{};
  Players players{};
};

/// Compares two explanations that have one value per feature. To compare LIME with SHAP, pass its `contributions`:
/// a slope's sign says what more of a feature would do, and a contribution's what this much of it has done.
LIMPID_DEFERRED
[[nodiscard]] Agreement agreement(const Values& first, const Values& second, Index top = 10) {
  if (first.empty() || first.size() != second.size()) {
    detail::fail("agreement", "the explanations have ", first.size(), " and ", second.size(), " values");
  }
  for (const Values* values : {&first, &second}) {
    detail::require_one_per_row("agreement", "values", *values, first.size());
  }
  detail::require_at_least("agreement", "top", top, 1);
  const auto size_ranks = [](List<double> values) {
    for (double& value : values) value = std::abs(value);
    return detail::math::ranks(values);
  };
  const List<Index> leaders = largest_by_size(first, top);
  const List<Index> others = largest_by_size(second, top);
  const auto share = [&](const auto& holds) {
    return detail::math::ratio(std::count_if(leaders.begin(), leaders.end(), holds), leaders.size());
  };
  return {.rank_correlation = detail::math::correlation(size_ranks(first), size_ranks(second)),
          .top_overlap = share([&](Index j) { return std::find(others.begin(), others.end(), j) != others.end(); }),
          .sign_agreement = share([&](Index j) { return (first[j] <=> 0) == (second[j] <=> 0); }),
          .top = leaders.size()};
}

}  // namespace limpid
