#pragma once
#include <cassert>
#include <limpid/core/random.hpp>
#include <limpid/detail/importance/bins.hpp>
#include <numeric>

// How permutation importance is computed.
//
//   bins.hpp             Finds the relatives of a conditional shuffle, and cuts them into bins.
//   shuffles.hpp         Draws the shuffles.
//   trial_scorer.hpp     Predicts the shuffled rows, through detail/effects/variations.hpp, and applies the metric.
//   importance_impl.hpp  The entry point, which checks the arguments and compares the scores.
//
// The table is never shuffled. A shuffle is a list of *donors*: for each row, the row whose values it takes.
// A *trial* is one prediction of all the rows, with one player's columns taken from the donors, and its score.
//
// With unequal weights, a row is a donor in proportion to its weight, as its repeats would be.
//
// In a conditional shuffle, a row's donor is in the same bin of the player's *relative*, which is the column
// outside the player that it is most correlated with.
namespace limpid::detail::importance {

/// For each row, the row whose values it takes.
using Donors = RowNumbers;

/// All that a shuffle depends on besides the seed. Players with the same relative, or with none, share each repeat's
/// shuffle, so that the differences between them carry less noise.
struct ShuffleKey {
  Index repeat = 0;
  Index relative = no_relative;

  bool operator==(const ShuffleKey&) const = default;
};

/// Draws any shuffle on demand, from any thread.
LIMPID_DEFERRED
class Shuffles {
 public:
  /// With no `bins`, the shuffles are not conditional.
  Shuffles(const DescribedTable& table, const Players& players, Index bins, std::uint64_t seed,
           const Execution& execution)
      : rows_(table.data.rows()), weights_(table.weights), seed_(seed) {
    assert(rows_ <= std::numeric_limits<std::int32_t>::max());
    if (bins == 0) return;
    relatives_ = find_relatives(table, players, execution);
    List<char> is_relative(table.data.cols(), 0);
    for (const Index relative : relatives_) {
      if (relative != no_relative) is_relative[relative] = 1;
    }
    bins_of_.resize(table.data.cols());
    parallel_for(table.data.cols(), execution, [&](Index column, Index /*worker*/) {
      if (is_relative[column] != 0) bins_of_[column] = rows_by_bin(table, column, bins);
    });
  }

  /// Returns one for each player, or none at all if the shuffles are not conditional.
  [[nodiscard]] const List<Index>& relatives() const { return relatives_; }

  [[nodiscard]] ShuffleKey key(Index repeat, Index player) const {
    return {.repeat = repeat, .relative = relatives_.empty() ? no_relative : relatives_[player]};
  }

  [[nodiscard]] Donors draw(const ShuffleKey& key) const {
    Random random = Random(seed_, "permutation importance", key.repeat).fork(key.relative);
    Donors donors(rows_);
    if (key.relative == no_relative) {
      std::iota(donors.begin(), donors.end(), 0);
      return shuffled(std::move(donors), random);
    }
    for (const RowNumbers& bin : bins_of_[key.relative]) {
      const Donors of_bin = shuffled(bin, random);
      for (Index i = 0; i < bin.size(); ++i) donors[bin[i]] = of_bin[i];
    }
    return donors;
  }

 private:
  [[nodiscard]] Donors shuffled(RowNumbers rows, Random& random) const {
    if (!weights_.empty()) rows = resampled(rows, weights_, random.uniform());
    random.shuffle(rows);
    return rows;
  }

  Index rows_;
  List<double> weights_;
  std::uint64_t seed_;
  List<Index> relatives_;
  List<List<RowNumbers>> bins_of_;  // For each column that is a relative.
};

}  // namespace limpid::detail::importance
