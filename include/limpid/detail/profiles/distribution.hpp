#pragma once
#include <limpid/detail/profiles/subject.hpp>

// What a variable holds. subject.hpp says how the engine works.
namespace limpid::detail::profiles {

/// Quantiles and `alone` are taken from at most this many rows.
inline constexpr Index sample_size = 20'000;

LIMPID_DEFERRED
[[nodiscard]] std::string word_for(const evaluation::Binning<>& binning) {
  const columns::Contents& contents = binning.contents();
  const Index levels = binning.levels();
  if (binning.gaps_bin() == 0) return "empty";
  if (levels == 1) return "constant";
  if (contents.is_categorical()) return concat(levels, " categories");
  if (levels == 2 && binning[0].lower == 0 && binning[1].lower == 1) return "flag";
  const auto is_whole = [](const columns::Special& special) {
    return special.role != columns::Role::dominant || special.value == math::nearest_whole(special.value);
  };
  const bool are_whole = std::all_of(contents.specials.begin(), contents.specials.end(), is_whole);
  return are_whole && contents.spread().is_whole ? "whole number" : "number";
}

/// Returns a sample of the values in the ranges, and with `takes_values` of the other points on the scale too.
LIMPID_DEFERRED
[[nodiscard]] evaluation::WeightedSpread<> sampled_spread(const Column<>& column, const Outcomes<>& outcomes,
                                                          bool takes_values) {
  constexpr Index fewest_values = sample_size / 20;  // If the sample has fewer, all rows hold few enough to sort.
  List<double> values;
  List<double> weights;
  const auto offer = [&](Index row) {
    const Holds holds = column.holds_at(row);
    if (holds != Holds::range && !(takes_values && (holds == Holds::value || holds == Holds::other))) return;
    values.push_back(column.values[row]);
    weights.push_back(outcomes.weight(row));
  };
  for (const Index row : evaluation::sampled_rows(column.values.size(), sample_size)) offer(row);
  if (values.size() < fewest_values && column.values.size() > sample_size) {
    values.clear();
    weights.clear();
    for (Index row = 0; row < column.values.size(); ++row) offer(row);
  }
  return {values, weights};
}

/// Returns the quantiles of a profile, given a sample of the values on the scale.
LIMPID_DEFERRED
[[nodiscard]] List<double> quantiles_of(const Column<>& column, const evaluation::WeightedSpread<>& sample) {
  List<double> quantiles;
  if (sample.ordered().empty()) return quantiles;
  for (const double share : FeatureProfile::quantile_shares) quantiles.push_back(sample.quantile(share));
  double least = sample.ordered().front();
  double greatest = sample.ordered().back();
  for (const double value : column.values) {
    if (!(value < least || value > greatest) || !column.binning.contents().is_on_scale(value)) continue;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  quantiles.front() = least;
  quantiles.back() = greatest;
  return quantiles;
}

/// Returns the part of a spread that its histogram covers: all of it, but for a tail that would squeeze the rest.
LIMPID_DEFERRED
[[nodiscard]] Range bulk_of(const evaluation::WeightedSpread<>& sample) {
  constexpr double fence = 4;          // In interquartile ranges, beyond a quartile.
  constexpr double most_cut = 0.05;    // However long a tail is, no more than this share is left outside.
  constexpr double small_gain = 0.25;  // An end is not cut to save this share of the width.
  const double lower_quartile = sample.quantile(0.25);
  const double upper_quartile = sample.quantile(0.75);
  const double reach = fence * (upper_quartile - lower_quartile);
  const List<double>& ordered = sample.ordered();
  const Index first = math::count_below(ordered, std::min(lower_quartile - reach, sample.quantile(most_cut)));
  const Index end = math::count_up_to(ordered, std::max(upper_quartile + reach, sample.quantile(1 - most_cut)));
  Range bulk{.lower = ordered[first], .upper = ordered[end - 1]};
  const double slack = small_gain * (bulk.upper - bulk.lower);
  if (bulk.lower - ordered.front() <= slack) bulk.lower = ordered.front();
  if (ordered.back() - bulk.upper <= slack) bulk.upper = ordered.back();
  return bulk;
}

/// Counts all rows of the ranges, in bars that a sample of them suggests.
LIMPID_DEFERRED
[[nodiscard]] ProfileHistogram histogram_of(const Column<>& column, const Outcomes<>& outcomes,
                                            const evaluation::WeightedSpread<>& sample) {
  constexpr double fewest_bars = 8;
  constexpr double most_bars = 40;
  const List<double>& ordered = sample.ordered();
  if (ordered.empty()) return {};
  const Range bulk = bulk_of(sample);
  const double span = bulk.upper - bulk.lower;
  if (std::isinf(span)) return {};

  // Rounded values lie on a lattice. Unless each bar covers as many of its points, the bars look like a comb.
  double lattice = span > 0 ? span : 1;
  for (Index i = 1; i < ordered.size(); ++i) {
    if (ordered[i] > ordered[i - 1]) lattice = std::min(lattice, ordered[i] - ordered[i - 1]);
  }
  const double wanted = std::floor(std::clamp(std::sqrt(static_cast<double>(ordered.size())), fewest_bars, most_bars));
  lattice = std::max(lattice, span * std::numeric_limits<double>::epsilon());
  ProfileHistogram histogram{.start = bulk.lower - lattice / 2,
                             .width = std::ceil((span / lattice + 1) / wanted) * lattice};
  const double bars = std::min(wanted, std::floor((bulk.upper - histogram.start) / histogram.width) + 1);
  histogram.shares.assign(static_cast<Index>(bars), 0.0);

  const double end = std::max(bulk.upper, histogram.start + bars * histogram.width);
  const double per_weight = 1 / outcomes.total_weight;
  for (Index row = 0; row < column.values.size(); ++row) {
    if (column.holds_at(row) != Holds::range) continue;
    const double value = column.values[row];
    const double share = outcomes.weight(row) * per_weight;
    if (value < histogram.start) {
      histogram.below += share;
    } else if (value > end) {
      histogram.above += share;
    } else {
      histogram.shares[static_cast<Index>(std::min((value - histogram.start) / histogram.width, bars - 1))] += share;
    }
  }
  return histogram;
}

}  // namespace limpid::detail::profiles
