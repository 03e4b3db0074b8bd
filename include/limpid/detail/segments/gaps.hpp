#pragma once
#include <limpid/detail/evaluation/contributions.hpp>
#include <limpid/detail/segments/figures.hpp>

// Shares the gaps in mean prediction out among the features. segments_impl.hpp says how the engine works.
//
// A row's SHAP values add up to its prediction minus a constant, so the differences between two groups' mean values add
// up to their gap. Only a sample of a large group is explained, and its mean prediction is not quite the group's. Each
// feature takes the part of that miss which its values' slope on the predictions gives it. The slopes add up to 1, so
// the sum is exact again, and the means are closer too: this is the regression estimator of survey sampling.
namespace limpid::detail::segments {

/// Returns how many rows of each group are explained: equally many, and what small groups leave goes to the others.
LIMPID_DEFERRED
[[nodiscard]] List<Index> sample_sizes(const List<RowGroup>& groups, Index total) {
  List<double> sizes;
  for (const RowGroup& group : groups) sizes.push_back(static_cast<double>(group.rows.size()));
  List<Index> counts(groups.size());
  Index waiting = groups.size();
  for (const math::Keyed& next : math::in_order(sizes)) {
    counts[next.position] = std::min(groups[next.position].rows.size(), total / waiting--);
    total -= counts[next.position];
  }
  return counts;
}

/// Returns each player's mean SHAP value in a group. Its sample is the rows of `shap` from `first` on, one for each
/// weight. `prediction` is the mean of all its `rows`.
LIMPID_DEFERRED
[[nodiscard]] List<Estimate> mean_contributions(const ShapValues& shap, Index output, Index first,
                                                const List<double>& weights, Index rows, const Estimate& prediction) {
  const auto mean_of = [&](const auto& of_row) {
    Mean mean;
    for (Index i = 0; i < weights.size(); ++i) mean.add(of_row(i), weights[i]);
    return mean;
  };
  List<double> totals;
  for (Index i = 0; i < weights.size(); ++i) totals.push_back(shap.total(first + i, output));
  const double centre = mean_of([&](Index i) { return totals[i]; }).value();
  const double variance = mean_of([&](Index i) { return math::square(totals[i] - centre); }).value();
  // A sample that varies less than the group's mean is unsure has missed the rows that differ, and gives no slopes.
  const bool has_slopes = weights.size() < rows && prediction.error > 0 && variance > math::square(prediction.error);

  List<Estimate> means;
  for (Index player = 0; player < shap.features(); ++player) {
    const auto value = [&](Index i) { return shap.of_player(first + i, player, output); };
    const double slope =
        has_slopes ? mean_of([&](Index i) { return value(i) * (totals[i] - centre); }).value() / variance : 0;
    Estimate mean = mean_of([&](Index i) { return value(i) - slope * (totals[i] - prediction.value); }).estimate();
    if (has_slopes) mean.error = std::hypot(mean.error, slope * prediction.error);
    means.push_back(mean);
  }
  return means;
}

/// Fills in the contributions and the players, or else a note. Returns how the values were made, if they were.
LIMPID_DEFERRED
std::optional<About> explain_gaps(const Evaluation<>& evaluation, const Division& division,
                                  const List<Estimate>& predictions, const SegmentOptions& options,
                                  const Execution& execution, SegmentComparison& result) {
  constexpr Index most_rows = 6000;  // With four groups, a contribution is then right to 7% of its SD among the rows.
  constexpr Index fewest_rows_of_a_group = 10;
  const List<RowGroup>& groups = division.groups;
  const evaluation::Contributions<> contributions(
      evaluation, {.scale = Scale::prediction, .budget = options.budget, .seed = options.seed});
  const List<Index> counts = sample_sizes(groups, std::min(most_rows, contributions.most_rows()));
  List<Index> drawn;
  for (Index g = 0; g < groups.size(); ++g) {
    if (counts[g] < std::min(fewest_rows_of_a_group, groups[g].rows.size())) {
      result.omissions.push_back(concat("The gaps are not explained, since the budget does not pay for ",
                                        fewest_rows_of_a_group, " rows of each group."));
      return std::nullopt;
    }
    for (const Index i : Random(options.seed, "segment rows", g).choose(groups[g].rows.size(), counts[g])) {
      drawn.push_back(groups[g].rows[i]);
    }
  }
  const ShapValues shap = contributions.explain(DataView(evaluation.data.gather(drawn)), execution);

  List<List<Estimate>> means;
  for (Index g = 0, first = 0; g < groups.size(); first += counts[g++]) {
    List<double> weights;
    for (Index i = 0; i < counts[g]; ++i) weights.push_back(evaluation.weight(drawn[first + i]));
    means.push_back(mean_contributions(shap, evaluation.output, first, weights, groups[g].rows.size(), predictions[g]));
  }
  for (Index g = 0; g < groups.size(); ++g) {
    Segment& segment = result.segments[g];
    segment.explained_rows = counts[g];
    if (g == division.reference) continue;
    segment.unexplained = segment.prediction_gap.value;
    for (Index player = 0; player < shap.features(); ++player) {
      const Estimate part = evaluation::difference(means[g][player], means[division.reference][player]);
      segment.contributions.push_back(part.interval());
      segment.unexplained -= part.value;
    }
  }
  result.players = shap.players;
  return shap.about;
}

}  // namespace limpid::detail::segments
