#pragma once
#include <limpid/detail/evaluation/binning.hpp>
#include <limpid/detail/evaluation/contrasts.hpp>
#include <limpid/detail/periods/shift.hpp>
#include <map>

// Counts both periods' rows in the bins of each input. periods_impl.hpp is the guide.
namespace limpid::detail::periods {

/// The evaluations of the earlier and of the later period.
using Periods = std::array<const evaluation::Evaluation<>*, 2>;

/// Adds one period's rows to the tallies of their bins.
LIMPID_DEFERRED
void count_rows(List<Tally>& tallies, const Periods& periods, std::size_t period, const evaluation::BinNumbers& bins) {
  for (Index row = 0; row < bins.size(); ++row) tallies[bins[row]].periods[period].add(periods[period]->weight(row));
}

/// Returns a tally for each of the binning's bins.
LIMPID_DEFERRED
[[nodiscard]] List<Tally> tallies_of(const evaluation::Binning<>& binning, const Periods& periods,
                                     const evaluation::BinNumbers& earlier, const evaluation::BinNumbers& later) {
  List<Tally> tallies(binning.size());
  for (Index bin = 0; bin < binning.size(); ++bin) tallies[bin].name = binning[bin].label;
  count_rows(tallies, periods, 0, earlier);
  count_rows(tallies, periods, 1, later);
  return tallies;
}

/// Returns a tally for each category that only the later period has, the commonest first.
LIMPID_DEFERRED
[[nodiscard]] List<Tally> new_categories(const evaluation::Binning<>& binning, const evaluation::Evaluation<>& later,
                                         const evaluation::BinNumbers& bins) {
  std::map<double, Mass> by_code;
  for (Index row = 0; row < bins.size(); ++row) {
    if (bins[row] == binning.unseen_bin()) by_code[binning.value_in(later.data, row)].add(later.weight(row));
  }
  List<Tally> found;
  List<double> weights;
  for (const auto& [code, mass] : by_code) {
    found.push_back({text::value_text(binning.feature(), code), {Mass{}, mass}});
    weights.push_back(mass.weight);
  }
  List<Tally> ordered;
  for (const Index position : largest(weights, weights.size())) ordered.push_back(found[position]);
  return ordered;
}

/// Of many categories, puts the rare ones and all beyond the commonest into one bin. They are chosen on both periods,
/// since a category that is chosen for being common in one of them is bound to be rarer in the other.
LIMPID_DEFERRED
[[nodiscard]] List<Tally> with_few_categories(const List<Tally>& tallies) {
  constexpr Index most_unpooled = 20;
  constexpr Index most_bins = 60;  // Each state of the USA then has its own.
  const Tally all = total_of(tallies);
  List<double> shares;
  for (const Tally& tally : tallies) shares.push_back(tally.common_share(all));
  if (shares.size() - std::count(shares.begin(), shares.end(), 0.0) <= most_unpooled) return tallies;

  List<char> is_kept(tallies.size(), 0);
  for (const Index bin : largest(shares, most_bins)) is_kept[bin] = static_cast<char>(!tallies[bin].is_rare(all));
  List<Tally> kept;
  Tally others{.name = "(rarer values)"};
  for (Index bin = 0; bin < tallies.size(); ++bin) {
    if (is_kept[bin] != 0) {
      kept.push_back(tallies[bin]);
    } else {
      others.add(tallies[bin]);
    }
  }
  kept.push_back(others);
  return kept;
}

/// Returns the drift of one column or one-hot group, without its contributions.
LIMPID_DEFERRED
[[nodiscard]] FeatureDrift drift_of(const evaluation::Binning<>& binning, const Periods& periods,
                                    const evaluation::BinNumbers& earlier, const evaluation::BinNumbers& later) {
  List<Tally> tallies = tallies_of(binning, periods, earlier, later);
  const Tally all = total_of(tallies);
  const auto gaps = [&](std::size_t period) {
    return evaluation::wilson(tallies[binning.gaps_bin()].share(all, period), all.periods[period].effective_rows());
  };
  FeatureDrift drift{.missing_share = {gaps(0).value, gaps(1).value, evaluation::difference(gaps(1), gaps(0))}};
  if (binning.feature().kind == Kind::categorical) {
    drift.new_share = tallies[binning.unseen_bin()].share(all, 1);
    tallies[binning.unseen_bin()] = {};
    for (const Tally& category : new_categories(binning, *periods[1], later)) {
      drift.new_categories.push_back(category.name);
      tallies.push_back(category);
    }
    tallies = with_few_categories(tallies);
  }
  drift.values = shift_of(std::move(tallies));
  return drift;
}

/// Returns the drift of each player's values.
LIMPID_DEFERRED
[[nodiscard]] List<FeatureDrift> drift_of_inputs(const Periods& periods, const Players& players, Index bins,
                                                 const Execution& execution) {
  const Players variables = columns::players_of_variables(periods[0]->schema, periods[0]->data.cols());
  const List<evaluation::Binning<>> binnings = evaluation::fit_binnings(
      *periods[0], variables, {.bins = bins, .levels = evaluation::most_bins_of_a_kind}, nth_stage(execution, 0, 4));
  const auto earlier = evaluation::bin_rows(binnings, periods[0]->data, nth_stage(execution, 1, 4));
  const auto later = evaluation::bin_rows(binnings, periods[1]->data, nth_stage(execution, 2, 4));
  List<FeatureDrift> of_variables(variables.size());
  parallel_for(variables.size(), nth_stage(execution, 3, 4), [&](Index v, Index /*worker*/) {
    of_variables[v] = drift_of(binnings[v], periods, earlier[v], later[v]);
  });

  List<FeatureDrift> of_players(players.size());
  for (Index v = 0; v < variables.size(); ++v) {
    const Index position = players.holding(variables[v].features[0]);
    FeatureDrift& own = of_variables[v];
    if (const Index members = players[position].features.size(); members > variables[v].features.size()) {
      // The column stands for its group only if it has moved most, and the test allows for that choice.
      own.values.p_value = std::min(1.0, own.values.p_value * static_cast<double>(members));
      for (BinShares& bin : own.values.bins) bin.name = concat(variables[v].name, ": ", bin.name);
    }
    FeatureDrift& kept = of_players[position];
    if (kept.values.bins.empty() || own.values.psi > kept.values.psi) kept = std::move(own);
  }
  return of_players;
}

}  // namespace limpid::detail::periods
