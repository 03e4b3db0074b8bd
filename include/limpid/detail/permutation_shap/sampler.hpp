#pragma once
#include <cassert>
#include <limpid/core/random.hpp>
#include <limpid/detail/games/sampling.hpp>
#include <limpid/detail/math/statistics.hpp>

// Permutation SHAP. A Shapley value is a player's mean *gain* over all orders of the players: how much the worth rises
// when it joins those before it. This engine averages over random orders, and takes the standard error from the spread.
//
// Each order is drawn as a *pair* with its reverse, which makes a game of degree two exact. A *prefix* is the first few
// players of an order, and its complement is a prefix of the reverse. So a pair needs only each prefix's *contrast*,
// its worth less that of its complement, and a player's mean gain in the two orders is half the step it makes in that.
//
//   sampler.hpp           draws the orders and averages the gains
//   permutation_impl.hpp  connects that to tables and games, through detail/games, whose words this engine shares
namespace limpid::detail::permutation_shap {

/// Returns how many coalitions a pair of orders takes, not counting the two ends, which all pairs share.
[[nodiscard]] inline Index coalitions_per_pair(Index players) { return 2 * std::max<Index>(1, players - 1); }

/// Keeps the running mean and variance of each player's gain over the pairs, by Welford's method.
LIMPID_DEFERRED
class GainAverages {
 public:
  explicit GainAverages(const games::SamplingJob& job)
      : calls_(job.calls),
        ends_(job.ends),
        players_(job.calls.players()),
        random_(job.seed, "permutation shap", job.execution.first_row),
        means_(ends_.cols() * players_, 0.0),
        squared_deviations_(means_) {
    assert(players_ >= 2);
  }

  /// Draws this many more pairs, and asks the game about all their coalitions at once.
  void add_pairs(Index pairs, const Execution& execution) {
    List<List<Index>> places(pairs, first_indices(players_));  // For each pair, every player's place in its order.
    for (List<Index>& of_pair : places) random_.shuffle(of_pair);

    // Within a pair, coalition 2i is the prefix that ends at place i, and coalition 2i + 1 is its complement.
    const Index per_pair = coalitions_per_pair(players_);
    const auto make = [&](Index number, std::span<double> coalition) {
      const List<Index>& of_pair = places[number / per_pair];
      const Index last_place = number % per_pair / 2;
      const bool is_prefix = number % 2 == 0;
      std::transform(of_pair.begin(), of_pair.end(), coalition.begin(),
                     [=](Index place) { return static_cast<double>((place <= last_place) == is_prefix); });
    };
    const Matrix worths = calls_.worths(pairs * per_pair, make, execution);
    for (Index pair = 0; pair < pairs; ++pair) add_gains(places[pair], worths, pair * per_pair);
  }

  /// Returns the estimate of each output. It needs two pairs, since one has no spread.
  [[nodiscard]] List<games::Estimate> estimates() const {
    assert(pairs_ >= 2);
    List<games::Estimate> of_outputs(ends_.cols());
    for (Index i = 0; i < means_.size(); ++i) {
      games::Estimate& estimate = of_outputs[i / players_];
      estimate.values.push_back(means_[i]);
      estimate.errors.push_back(std::sqrt(squared_deviations_[i] / static_cast<double>(pairs_ * (pairs_ - 1))));
    }
    return of_outputs;
  }

 private:
  /// Takes in one pair, whose coalitions start at the row `first` of `worths`.
  void add_gains(const List<Index>& places, const Matrix& worths, Index first) {
    ++pairs_;
    for (Index output = 0; output < ends_.cols(); ++output) {
      const double of_everybody = ends_(1, output) - ends_(0, output);
      const auto contrast = [&](Index prefix_size) {
        if (prefix_size == 0) return -of_everybody;
        if (prefix_size == players_) return of_everybody;
        const Index row = first + 2 * (prefix_size - 1);
        return worths(row, output) - worths(row + 1, output);
      };
      for (Index player = 0; player < players_; ++player) {
        const double gain = (contrast(places[player] + 1) - contrast(places[player])) / 2;
        const Index at = output * players_ + player;
        const double deviation = gain - means_[at];
        means_[at] += deviation / static_cast<double>(pairs_);
        squared_deviations_[at] += deviation * (gain - means_[at]);
      }
    }
  }

  games::CoalitionCalls& calls_;
  const Matrix& ends_;
  Index players_;
  Random random_;
  List<double> means_;  // These two hold every player of one output after another.
  List<double> squared_deviations_;
  Index pairs_ = 0;
};

/// Draws pairs in rounds, until they reach the budget or the precision.
LIMPID_DEFERRED
[[nodiscard]] List<games::Estimate> sample_orders(const games::SamplingJob& job) {
  constexpr Index fewest_pairs_per_round = 16;   // The spread of fewer is too uncertain to stop by.
  constexpr Index coalitions_per_round = 16384;  // Enough to keep threads busy, and few enough to bound the memory.
  const bool may_stop_early = job.precision > 0;
  const Index per_pair = coalitions_per_pair(job.calls.players());
  const Index pairs = (job.budget - 2) / per_pair;
  const Index per_round =
      may_stop_early ? fewest_pairs_per_round : std::max(fewest_pairs_per_round, coalitions_per_round / per_pair);

  GainAverages<> averages(job);
  for (Index done = 0; done < pairs; done += per_round) {
    const Index more = std::min(per_round, pairs - done);
    averages.add_pairs(more, stage(job.execution, math::ratio(done, pairs), math::ratio(done + more, pairs)));
    if (may_stop_early && games::are_precise(averages.estimates(), job.precision)) break;
  }
  return averages.estimates();
}

LIMPID_DEFERRED
[[nodiscard]] games::SamplingMethod sampling_method(Index players) {
  constexpr Index default_pairs = 32;  // The error falls with the square root of their number.
  constexpr Index least_pairs = 2;     // A standard error needs two.
  const auto budget_for = [players](Index pairs) { return 2 + pairs * coalitions_per_pair(players); };
  return {.name = "Permutation SHAP",
          .default_budget = std::max(games::usual_budget, budget_for(default_pairs)),
          .least_budget = budget_for(least_pairs),
          .sample = sample_orders<>};
}

}  // namespace limpid::detail::permutation_shap
