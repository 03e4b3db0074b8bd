#pragma once
#include <array>
#include <bit>
#include <cassert>
#include <limpid/detail/games/estimate.hpp>
#include <limpid/detail/games/weights.hpp>
#include <limpid/shap/interactions.hpp>

namespace limpid::detail::games {

/// A coalition's bits must fit in 32, and 2^30 worths already take 8 GB for each output.
inline constexpr Index most_enumerated_players = 30;

/// Returns whether a budget of `coalitions` covers every coalition of the players.
[[nodiscard]] inline bool can_enumerate(Index players, Index coalitions) {
  return players <= most_enumerated_players && Index{1} << players <= coalitions;
}

/// Asks a game about every coalition of its active players, and finds exact values from the definition.
LIMPID_DEFERRED
class Enumeration {
 public:
  Enumeration(CoalitionCalls& calls, const Execution& execution)
      : players_(calls.players()), weights_(players_, Attribution::shapley) {
    assert(players_ <= most_enumerated_players);
    worths_ = calls.worths(Index{1} << players_, write_bits, execution);
  }

  /// Takes worths that are already known, in the order of `worths()`.
  Enumeration(Index players, Matrix worths)
      : players_(players), weights_(players_, Attribution::shapley), worths_(std::move(worths)) {
    assert(worths_.rows() == Index{1} << players_);
  }

  /// Returns a row of outputs for each coalition. Player p is in those whose row number has bit p set.
  [[nodiscard]] const Matrix& worths() const { return worths_; }

  /// Returns the Shapley values of each output.
  [[nodiscard]] List<Estimate> values() const {
    List<Estimate> estimates(worths_.cols());
    for (Index output = 0; output < worths_.cols(); ++output) {
      for (Index p = 0; p < players_; ++p) {
        const Bits own = Bits{1} << p;
        estimates[output].values.push_back(
            mean_over_others(own, [&](Bits others) { return gain(own, others, output); }));
      }
    }
    return estimates;
  }

  /// Returns half of a pair's interaction index: how much more the second player gains with the first than without.
  [[nodiscard]] double half_pair(Index first, Index second, Index output) const {
    assert(first != second);
    const Bits a = Bits{1} << first;
    const Bits b = Bits{1} << second;
    const auto joint_effect = [&](Bits others) { return gain(b, others | a, output) - gain(b, others, output); };
    return mean_over_others(a | b, joint_effect) / 2;
  }

 private:
  using Bits = std::uint32_t;

  static void write_bits(Index number, std::span<double> coalition) {
    for (std::size_t p = 0; p < coalition.size(); ++p) coalition[p] = static_cast<double>(number >> p & 1);
  }

  /// Returns what the player `own` adds to the worth of the coalition `others`.
  [[nodiscard]] double gain(Bits own, Bits others, Index output) const {
    const double* const of_output = worths_.data() + output;
    return of_output[(others | own) * worths_.cols()] - of_output[others * worths_.cols()];
  }

  /// Returns the mean of `effect`, by Shapley's weights, over the coalitions without the players `own`. The effects are
  /// summed by the size of the coalition first, so that those with small weights lose no digits.
  template <class Effect>
  [[nodiscard]] double mean_over_others(Bits own, const Effect& effect) const {
    std::array<double, most_enumerated_players + 1> by_size{};
    // With the bits of `own` set, adding 1 carries over them, which counts through the subsets of the other bits.
    for (Bits others = 0; others < Bits{1} << players_; others = ((others | own) + 1) & ~own) {
      by_size[static_cast<std::size_t>(std::popcount(others))] += effect(others);
    }
    const Index other_players = players_ - std::popcount(own);
    double mean = 0;
    for (Index size = 0; size <= other_players; ++size) {
      mean += weights_(size, other_players - size) * by_size[static_cast<std::size_t>(size)];
    }
    return mean;
  }

  Index players_;
  CoalitionWeights weights_;
  Matrix worths_;
};

/// Returns one row of `ShapInteractions::pair_values`, for every pair. Those with an idle player are 0.
LIMPID_DEFERRED
[[nodiscard]] Matrix row_of_all_pairs(const CoalitionCalls& calls, const Enumeration<>& enumeration,
                                      const Execution& execution) {
  const PairIndex pairs(calls.function(), calls.game().players.size(), {});
  const Index outputs = enumeration.worths().cols();
  Matrix row;
  row.setZero(1, outputs * pairs.size());
  for (Index output = 0; output < outputs; ++output) {
    for (Index i = 0; i < calls.players(); ++i) {
      check_cancel(execution);
      for (Index j = 0; j < i; ++j) {
        const Index pair = pairs.find(calls.active()[i], calls.active()[j]);
        row(0, output * pairs.size() + pair) = enumeration.half_pair(i, j, output);
      }
    }
  }
  return row;
}

/// Which pairs an exact estimator finds interaction values for.
enum class Pairs { none, all };

/// Returns the estimator that enumerates. The caller has made sure that the active players are few enough.
LIMPID_DEFERRED
[[nodiscard]] Estimator exact_estimator(const char* function, Scale scale, Pairs pairs) {
  return [=](const Game& game, const Execution& execution) {
    CoalitionCalls calls(function, game, scale);
    const Enumeration<> enumeration(calls, execution);
    Explanation result{
        .shap = game_result(calls, enumeration.worths(), enumeration.values(), calls.about("Exact SHAP", {}))};
    if (pairs == Pairs::all) result.pair_values = row_of_all_pairs(calls, enumeration, execution);
    return result;
  };
}

}  // namespace limpid::detail::games
