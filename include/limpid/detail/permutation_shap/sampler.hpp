#pragma once
#include <cassert>
#include <limpid/core/random.hpp>
#include <limpid/detail/games/rule_search.hpp>
#include <limpid/detail/games/screen.hpp>
#include <limpid/detail/games/select.hpp>
#include <limpid/detail/math/statistics.hpp>

// Permutation SHAP. A Shapley value is a player's mean *gain* over all orders of the players: how much the worth rises
// when it joins those before it. This engine averages over random orders, and takes the standard error from the spread.
// After the first two pairs, games/screen.hpp or games/rule_search.hpp may solve the game outright.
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

/// A standard error needs two pairs.
inline constexpr Index least_pairs = 2;

/// The running mean, spread and range of one player's gains over the pairs, by Welford's method.
struct Gains {
  double mean = 0;
  double squared_deviations = 0;
  double least = infinity;
  double greatest = -infinity;

  /// Takes in the gain of pair number `pairs`, counted from 1.
  void add(double gain, Index pairs) {
    const double deviation = gain - mean;
    mean += deviation / static_cast<double>(pairs);
    squared_deviations += deviation * (gain - mean);
    least = std::min(least, gain);
    greatest = std::max(greatest, gain);
  }

  [[nodiscard]] double largest_squared_deviation() const {
    return math::square(std::max(greatest - mean, mean - least));
  }
};

/// Returns the values of one output with their errors, from each player's gains in `pairs` pairs.
///
/// The spread alone is too small whenever a rare gain was met less often than it should have been. So each player is
/// credited with its own largest deviation once more, and with the largest *outlier* of any player twice: a rule that
/// has shown itself in one player's gains may not have in those of its other players yet.
LIMPID_DEFERRED
[[nodiscard]] games::Estimate estimate_from(std::span<const Gains> of_players, Index pairs) {
  // The largest of some tens of normal gains seldom has a squared deviation above this many variances. Only what is
  // beyond counts as an outlier. Few gains cannot lie that far out, and there the limit is a quarter of the most.
  constexpr double usual_variances = 8;
  constexpr double unseen_outliers = 2;  // With one, a product of eight features is covered only 85% of the time.
  const auto count = static_cast<double>(pairs);
  const double usual_share = std::min(usual_variances / count, 0.25);
  double outlier = 0;
  for (const Gains& gains : of_players) {
    outlier = std::max(outlier, gains.largest_squared_deviation() - usual_share * gains.squared_deviations);
  }
  games::Estimate estimate;
  for (const Gains& gains : of_players) {
    const double squares = gains.squared_deviations + gains.largest_squared_deviation() + unseen_outliers * outlier;
    estimate.values.push_back(gains.mean);
    estimate.errors.push_back(std::sqrt(squares / (count * (count - 1))));
  }
  return estimate;
}

/// Draws pairs of orders, and keeps each player's gains.
LIMPID_DEFERRED
class OrderSampler {
 public:
  /// `job` must outlive it.
  explicit OrderSampler(const games::SamplingJob& job)
      : job_(job),
        players_(job.calls.players()),
        random_(job.seed, "permutation shap", job.execution.first_row),
        gains_(job.ends.cols() * players_),
        steps_(players_, job.ends, [this](Index player) { return side_at(first_places_, player, 0); }) {
    assert(players_ >= 2);
  }
  OrderSampler(const OrderSampler&) = delete;
  OrderSampler& operator=(const OrderSampler&) = delete;

  /// Returns what the single orders have shown.
  [[nodiscard]] games::Steps<>& steps() { return steps_; }

  [[nodiscard]] Index pairs() const { return pairs_; }

  /// Draws this many more pairs, and asks the game about all their coalitions at once.
  void add_pairs(Index pairs) {
    List<List<Index>> places(pairs, first_indices(players_));  // For each pair, every player's place in its order.
    List<double> keys;                                         // The same as doubles, pair after pair.
    for (List<Index>& of_pair : places) {
      random_.shuffle(of_pair);
      for (const Index place : of_pair) keys.push_back(static_cast<double>(place));
    }

    // Within a pair, coalition 2i is the prefix that ends at place i, and coalition 2i + 1 is its complement.
    const Index per_pair = coalitions_per_pair(players_);
    const List<double> zeros(players_, 0.0);
    const List<double> ones(players_, 1.0);
    const auto make = [&](Index number, std::span<double> coalition) {
      const bool is_prefix = number % 2 == 0;
      const Index last_place = number % per_pair / 2;
      const games::SelectColumns side{.keys = keys.data() + number / per_pair * players_,
                                      .level = static_cast<double>(last_place),
                                      .above = (is_prefix ? zeros : ones).data(),
                                      .otherwise = (is_prefix ? ones : zeros).data(),
                                      .out = coalition.data(),
                                      .width = players_,
                                      .rows = 1};
      simd::dispatch(simd::widest_simd(), side);
    };
    const Matrix worths = job_.worths(pairs * per_pair, make);
    for (Index pair = 0; pair < pairs; ++pair) add_gains(places[pair], worths, pair * per_pair);
  }

  /// Returns the estimate of each output.
  [[nodiscard]] List<games::Estimate> estimates() const {
    // The coalitions of an order are much alike. A pair meets a rare rule about as often as this many independent ones.
    constexpr Index draws_per_pair = 20;
    assert(pairs_ >= least_pairs);
    List<games::Estimate> of_outputs;
    for (auto first = gains_.begin(); first != gains_.end(); first += players_) {
      of_outputs.push_back(estimate_from({first, first + players_}, pairs_));
    }
    const Index draws = pairs_ * std::min(draws_per_pair, coalitions_per_pair(players_));
    steps_.raise_errors(of_outputs, static_cast<double>(draws));
    return of_outputs;
  }

 private:
  /// Returns the prefix that ends before the player (`side` 0), or its complement (`side` 1).
  [[nodiscard]] static games::Members side_at(const List<Index>& places, Index player, Index side) {
    games::Members coalition(places.size());
    std::transform(places.begin(), places.end(), coalition.begin(), [side, size = places[player]](Index place) {
      return static_cast<char>((place < size) == (side == 0));
    });
    return coalition;
  }

  /// Takes in one pair, whose coalitions start at the row `first` of `worths`.
  void add_gains(const List<Index>& places, const Matrix& worths, Index first) {
    if (++pairs_ == 1) first_places_ = places;
    const auto worths_of = [&](Index size, Index side) {
      if (size == 0) return games::worths_at(job_.ends, side);
      if (size == players_) return games::worths_at(job_.ends, 1 - side);
      return games::worths_at(worths, first + 2 * (size - 1) + side);
    };
    const auto contrast = [&](Index size, Index output) {
      const auto at = static_cast<std::size_t>(output);
      return worths_of(size, 0)[at] - worths_of(size, 1)[at];
    };
    for (Index player = 0; player < players_; ++player) {
      const Index place = places[player];
      for (Index output = 0; output < worths.cols(); ++output) {
        gains_[output * players_ + player].add((contrast(place + 1, output) - contrast(place, output)) / 2, pairs_);
      }
    }
    for (const Index side : {0, 1}) {
      for (Index player = 0; player < players_; ++player) {
        // As the prefix grows, the player joins it and leaves its complement.
        const Row without = worths_of(places[player] + side, side);
        const Row with = worths_of(places[player] + 1 - side, side);
        steps_.add(player, without, with, [&] { return side_at(places, player, side); });
      }
    }
  }

  const games::SamplingJob& job_;
  Index players_;
  Random random_;
  List<Gains> gains_;  // This holds every player of one output after another.
  Index pairs_ = 0;
  List<Index> first_places_;
  games::Steps<> steps_;
};

/// Draws the first pairs, and hands the game to the screen if few players interact in them. Otherwise it draws pairs in
/// rounds, until they reach the budget or the precision.
LIMPID_DEFERRED
[[nodiscard]] List<games::Estimate> sample_orders(const games::SamplingJob& job) {
  OrderSampler<> orders(job);
  orders.add_pairs(least_pairs);
  games::Screen<> screen(job, orders.steps(), /*reserve=*/0);
  auto solved = screen.is_promising() ? screen.solve()
                                      : games::RuleSearch<>(job, orders.steps(), games::Probes<>::Sizes::mixed).solve();
  if (solved) return std::move(*solved);

  constexpr Index fewest_pairs_per_round = 16;   // The spread of fewer is too uncertain to stop by.
  constexpr Index coalitions_per_round = 16384;  // Enough to keep threads busy, and few enough to bound the memory.
  const Index per_pair = coalitions_per_pair(job.calls.players());
  const Index per_round =
      job.precision > 0 ? fewest_pairs_per_round : std::max(fewest_pairs_per_round, coalitions_per_round / per_pair);
  while (job.left() >= per_pair) {
    orders.add_pairs(std::min(per_round - orders.pairs() % per_round, job.left() / per_pair));
    if (orders.steps().may_stop(orders.estimates(), job.precision)) break;
  }
  return orders.estimates();
}

LIMPID_DEFERRED
[[nodiscard]] games::SamplingMethod sampling_method(Index players) {
  constexpr Index default_pairs = 32;  // The error falls with the square root of their number.
  const auto budget_for = [players](Index pairs) { return 2 + pairs * coalitions_per_pair(players); };
  return {.name = "Permutation SHAP",
          .default_budget = std::max(games::usual_budget, budget_for(default_pairs)),
          .least_budget = budget_for(least_pairs),
          .sample = sample_orders<>};
}

}  // namespace limpid::detail::permutation_shap
