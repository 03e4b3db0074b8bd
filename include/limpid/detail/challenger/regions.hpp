#pragma once
#include <limpid/detail/challenger/pairing.hpp>
#include <limpid/detail/evaluation/binning.hpp>
#include <limpid/validation/challenger.hpp>

// Finds the bins, and pairs of bins, in which two models disagree most. challenger_impl.hpp is the guide.
namespace limpid::detail::challenger {

/// A region, with those of its rows that measured it.
struct FoundRegion {
  DisagreementRegion region;
  List<Index> rows;
};

/// Chooses regions on one half of the rows, and measures them on the other. The best of many regions looks better than
/// it is on the rows that chose it, and only there.
LIMPID_DEFERRED
class RegionFinder {
 public:
  /// The pairing must outlive it.
  RegionFinder(const Pairing<>& pairing, std::uint64_t seed, const Execution& execution)
      : pairing_(pairing), variables_(columns::players_of_variables(pairing.first.schema, pairing.first.data.cols())) {
    constexpr Index most_values = Index{1} << 21;  // Of 20 features that is 100,000 rows, which settle any region.
    constexpr Index fewest_rows = 20'000;
    constexpr evaluation::BinLimits limits{.bins = 5, .levels = 20};  // A pair of fifths still holds 4% of the rows.
    const evaluation::Evaluation<>& table = pairing.first;
    Random random(seed, "halves");
    rows_ = random.choose(table.rows(), std::max(fewest_rows, most_values / table.data.cols()));
    const List<Index> order = random.permutation(rows_.size());
    for (Index i = 0; i < rows_.size(); ++i) (order[i] % 2 == 0 ? first_half_ : measuring_).push_back(i);
    binnings_ = evaluation::fit_binnings(table, variables_, limits, nth_stage(execution, 0, 2));
    bins_ = evaluation::bin_rows(binnings_, scoring::only_rows(table.data, rows_), nth_stage(execution, 1, 2));
  }

  /// Returns up to `most` regions that the second half confirms. Each is sought outside those before it.
  /// `disagreements` has a number for each row, which is 0 or 1 if they `are_decisions`.
  [[nodiscard]] List<FoundRegion> find(List<double> disagreements, bool are_decisions, Index most) {
    disagreements_ = std::move(disagreements);
    choosing_ = first_half_;
    List<FoundRegion> found;
    for (Index tried = 0; tried < most; ++tried) {
      const Candidate best = best_candidate();
      if (best.variable < 0) break;
      std::erase_if(choosing_, [&](Index i) { return holds(best, i); });
      FoundRegion measured = measure(best, are_decisions);
      // Regions may be sought twice, by decisions and by gaps.
      const Interval excess =
          evaluation::widened(measured.region.disagreement.difference, evaluation::widened_z(2 * most));
      if (measured.rows.size() >= fewest_rows_in_region && excess.lower > 0) found.push_back(std::move(measured));
    }
    return found;
  }

 private:
  static constexpr Index fewest_rows_in_region = 10;

  struct Candidate {
    Index variable = -1;
    Index bin = 0;
    Index other_variable = -1;  // It is negative for a bin of one variable.
    Index other_bin = 0;
    double gain = 0;  // The part of the disagreements' sum of squares that the region accounts for.
  };

  struct Sums {
    Index rows = 0;
    double weight = 0;
    double disagreement = 0;
  };

  [[nodiscard]] bool holds(const Candidate& region, Index i) const {
    if (bins_[region.variable][i] != region.bin) return false;
    return region.other_variable < 0 || bins_[region.other_variable][i] == region.other_bin;
  }

  /// Returns the best bin of one variable, or with an `other` that is not negative the best pair of their bins.
  [[nodiscard]] Candidate best_in(Index variable, Index other) const {
    const Index across = other < 0 ? 1 : binnings_[other].size();
    List<Sums> cells(binnings_[variable].size() * across);
    Sums all;
    for (const Index i : choosing_) {
      const double weight = pairing_.first.weight(rows_[i]);
      for (Sums* const sums : {&all, &cells[bins_[variable][i] * across + (other < 0 ? 0 : bins_[other][i])]}) {
        ++sums->rows;
        sums->weight += weight;
        sums->disagreement += weight * disagreements_[rows_[i]];
      }
    }
    Candidate best;
    for (Index cell = 0; cell < cells.size(); ++cell) {
      const Sums& own = cells[cell];
      if (own.rows < fewest_rows_in_region || own.rows == all.rows) continue;
      const double excess = own.disagreement - own.weight * all.disagreement / all.weight;
      const double gain = excess * excess / (own.weight * (1 - own.weight / all.weight));
      if (excess > 0 && gain > best.gain) best = {variable, cell / across, other, cell % across, gain};
    }
    return best;
  }

  [[nodiscard]] Candidate best_candidate() const {
    constexpr Index paired_variables = 10;
    constexpr double least_gain_of_pair = 1.2;  // A second condition must earn its words, and far more pairs are tried.
    List<Candidate> singles;
    List<double> gains;
    for (Index v = 0; v < variables_.size(); ++v) gains.push_back(singles.emplace_back(best_in(v, -1)).gain);
    const List<Index> leading = largest(gains, paired_variables);
    Candidate best = singles[leading[0]];
    double to_beat = least_gain_of_pair * best.gain;
    for (Index a = 0; a < leading.size(); ++a) {
      for (Index b = a + 1; b < leading.size(); ++b) {
        const Candidate pair = best_in(leading[a], leading[b]);
        if (pair.gain <= to_beat) continue;
        best = pair;
        to_beat = pair.gain;
      }
    }
    return best;
  }

  [[nodiscard]] FoundRegion measure(const Candidate& chosen, bool are_decisions) const {
    FoundRegion found;
    DisagreementRegion& region = found.region;
    const auto add_condition = [&](Index variable, Index bin) {
      region.name +=
          concat(region.name.empty() ? "" : "; ", variables_[variable].name, ": ", binnings_[variable][bin].label);
      region.features.push_back(variables_[variable].features[0]);
    };
    add_condition(chosen.variable, chosen.bin);
    if (chosen.other_variable >= 0) add_condition(chosen.other_variable, chosen.other_bin);

    evaluation::Mean inside;
    evaluation::Mean outside;
    evaluation::PairedMeans predictions;
    for (const Index i : measuring_) {
      const Index row = rows_[i];
      const double weight = pairing_.first.weight(row);
      if (holds(chosen, i)) {
        inside.add(disagreements_[row], weight);
        predictions.add(pairing_.ours[row], pairing_.theirs[row], weight);
        found.rows.push_back(row);
      } else {
        outside.add(disagreements_[row], weight);
      }
    }
    region.rows = found.rows.size();
    region.share = inside.weight() / (inside.weight() + outside.weight());
    region.disagreement = are_decisions ? evaluation::contrast_of_shares(outside, inside)
                                        : evaluation::contrast_of_means(outside, inside);
    region.prediction = predictions.contrast();
    return found;
  }

  const Pairing<>& pairing_;
  Players variables_;
  List<Index> rows_;  // These are the rows in use. The two halves and `bins_` count positions among them.
  List<Index> first_half_;
  List<Index> measuring_;
  List<evaluation::Binning<>> binnings_;
  List<evaluation::BinNumbers> bins_;
  List<double> disagreements_;
  List<Index> choosing_;  // These are the rows of the first half that no region has taken yet.
};

}  // namespace limpid::detail::challenger
