#pragma once
#include <limpid/detail/profiles/subject.hpp>

// Finds the values of a variable that give a rare class away. subject.hpp says how the engine works.
//
// A field that is filled in after the event may tell nothing about most rows, and so have a low AUC. It shows as a
// level, a special value or a gap whose rows nearly all have the class. The ranges count only all together, as "any
// other value", because the far end of any strong feature is pure too.
namespace limpid::detail::profiles {

/// A class is rare if it has at most this share of the rows.
inline constexpr double most_base_rate = 1.0 / 3;

/// The least share of their rows that values must give to the class,
inline constexpr double least_purity = 0.95;
/// and the least share of the class that they must hold together.
inline constexpr double least_coverage = 0.1;

/// Names the marked bins, of which the first range stands for all ranges.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string label_of_bins(const evaluation::Binning<>& binning, const List<Index>& marked) {
  constexpr Index most_named = 3;
  std::string label;
  for (Index i = 0; i < std::min(most_named, marked.size()); ++i) {
    label += i > 0 ? " or " : "";
    if (binning[marked[i]].holds != Holds::range) {
      label += binning[marked[i]].label;
      continue;
    }
    std::string others;
    for (Index bin = 0; bin < binning.gaps_bin(); ++bin) {
      if (binning[bin].holds != Holds::range) others += (others.empty() ? "" : " or ") + binning[bin].label;
    }
    label += others.empty() ? "any number" : "any number but " + others;
  }
  return marked.size() > most_named ? concat(label, " or ", marked.size() - most_named, " more") : label;
}

/// Returns the giveaway that covers the most of its class. `variables` is how many are searched in all.
LIMPID_DEFERRED
[[nodiscard]] std::optional<Giveaway> find_giveaway(const Column<>& column, const Outcomes<>& outcomes,
                                                    const List<Tally<>>& tallies, Index variables) {
  constexpr double risk = 1e-3;  // The most chance that any bin of any variable is so pure by luck.
  const evaluation::Binning<>& binning = column.binning;
  const Index classes = outcomes.class_weights.size();

  // A *unit* is a bin, except that the first range stands for all ranges.
  List<Index> unit_of_bin = first_indices(binning.size());
  List<Index> rows(binning.size(), 0);
  List<double> weights(binning.size(), 0.0);
  List<double> effective_rows(binning.size(), 0.0);
  for (Index bin = 0, first_range = -1; bin < binning.size(); ++bin) {
    if (binning[bin].holds == Holds::range) {
      if (first_range < 0) first_range = bin;
      unit_of_bin[bin] = first_range;
    }
    rows[unit_of_bin[bin]] += tallies[bin].rows();
    weights[unit_of_bin[bin]] += tallies[bin].weight();
    effective_rows[unit_of_bin[bin]] += tallies[bin].effective_rows();
  }
  if (std::find(rows.begin(), rows.end(), column.bins.size()) != rows.end()) return std::nullopt;
  List<double> hits(binning.size() * classes, 0.0);
  for (Index row = 0; row < column.bins.size(); ++row) {
    hits[unit_of_bin[column.bins[row]] * classes + outcomes.classes[row]] += outcomes.weight(row);
  }

  const double needed_surprise = std::log(static_cast<double>(variables * binning.size() * classes) / risk);
  std::optional<Giveaway> best;
  for (Index k = 0; k < classes; ++k) {
    Giveaway found{.class_label = outcomes.class_labels[k],
                   .base_rate = outcomes.class_weights[k] / outcomes.total_weight};
    if (found.base_rate > most_base_rate) continue;
    List<Index> pure;
    double weight = 0;
    double weight_of_class = 0;
    for (Index unit = 0; unit < binning.size(); ++unit) {
      const double own = hits[unit * classes + k];
      const double surprise = -least_purity * effective_rows[unit] * std::log(found.base_rate);
      if (own < least_purity * weights[unit] || surprise < needed_surprise) continue;
      pure.push_back(unit);
      found.rows += rows[unit];
      weight += weights[unit];
      weight_of_class += own;
    }
    found.coverage = weight_of_class / outcomes.class_weights[k];
    if (found.coverage < (best ? best->coverage : least_coverage)) continue;
    found.purity = weight_of_class / weight;
    const auto is_gap = [&](Index unit) {
      return binning[unit].holds == Holds::gaps || binning[unit].holds == Holds::apart;
    };
    double weight_of_gaps = 0;
    for (Index unit = 0; unit < binning.size(); ++unit) weight_of_gaps += is_gap(unit) ? weights[unit] : 0;
    found.is_of_gaps = std::all_of(pure.begin(), pure.end(), is_gap) ||
                       weight >= least_purity * (outcomes.total_weight - weight_of_gaps);
    found.label = label_of_bins(binning, pure);
    best = std::move(found);
  }
  return best;
}

}  // namespace limpid::detail::profiles
