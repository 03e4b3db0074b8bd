#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/games/sampling.hpp>
#include <limpid/detail/games/steps.hpp>

// What the searches for interacting players share. A coalition's *surplus* is its worth less its members' own steps, so
// that all coalitions have the same one where nobody interacts. Random coalitions, the *probes*, put that to the test.
namespace limpid::detail::games {

struct Observation {
  Members coalition{};
  List<double> surplus{};  ///< It has an entry for each output.
};

/// Returns the error of every value of a solved game: what its `tests` could have missed of an effect of this height,
/// and the mean size of what they found, which is `missed` in all. A rule gives a player up to about twice as much as
/// it adds to the mean worth.
[[nodiscard]] inline double error_after_tests(Index tests, double height, double missed) {
  const auto count = static_cast<double>(tests);
  return least_error(height, count) + 2 * missed / std::max(count, 1.0);
}

/// Draws probes, and finds the surpluses of coalitions.
LIMPID_DEFERRED
class Probes {
 public:
  /// Coin tosses alone will do where a sampler has already tried coalitions of every size.
  enum class Sizes { mixed, coin_tosses };

  /// Both must outlive it.
  Probes(const SamplingJob& job, Steps<>& steps, Sizes sizes)
      : job_(job), steps_(steps), sizes_(sizes), random_(job.seed, "shap screen", job.execution.first_row) {}

  [[nodiscard]] Index drawn() const { return drawn_; }

  /// Batches start small, so that little is lost on giving up, and grow to keep threads busy.
  [[nodiscard]] Index next_batch() const {
    constexpr Index fewest = 16;
    constexpr Index most = 1024;
    return std::clamp(drawn_ / 4, fewest, most);
  }

  /// Most probes hold each player by the toss of a coin, which best finds the rarest rules: those with as many
  /// negations as not. The others are of any size, as the coalitions behind a Shapley value are.
  [[nodiscard]] List<Members> draw(Index count) {
    constexpr Index of_any_size_every = 3;
    constexpr unsigned bits_per_player = 16;  // Four players share a draw, which could cost more than a cheap model.
    List<Members> probes(count, Members(players()));
    for (Members& probe : probes) {
      const double density = ++drawn_ % of_any_size_every == 0 && sizes_ == Sizes::mixed ? random_.uniform() : 0.5;
      const auto limit = static_cast<std::uint64_t>(density * (1U << bits_per_player));
      std::uint64_t bits = 0;
      for (Index p = 0; p < probe.size(); ++p, bits >>= bits_per_player) {
        if (p % (64 / bits_per_player) == 0) bits = random_.bits();
        probe[p] = static_cast<char>(bits % (1U << bits_per_player) < limit);
      }
    }
    return probes;
  }

  /// Returns the empty coalition (`end` 0) or the full one (`end` 1), at no cost.
  [[nodiscard]] Observation at_end(Index end) const {
    return observation(Members(players(), static_cast<char>(end)), worths_at(job_.ends, end));
  }

  [[nodiscard]] List<Observation> observe(const List<Members>& coalitions) {
    List<Observation> seen;
    if (coalitions.empty()) return seen;
    const Matrix worths = job_.worths(coalitions.size(), [&](Index number, std::span<double> coalition) {
      std::copy(coalitions[number].begin(), coalitions[number].end(), coalition.begin());
    });
    for (Index i = 0; i < coalitions.size(); ++i) seen.push_back(observation(coalitions[i], worths_at(worths, i)));
    return seen;
  }

  /// Returns whether the two have the same surplus. If not, the steps learn of the difference.
  [[nodiscard]] bool agree(const Observation& one, const Observation& other) {
    bool are_same = true;
    for (Index output = 0; output < one.surplus.size(); ++output) {
      const double difference = one.surplus[output] - other.surplus[output];
      are_same = are_same && steps_.is_rounding(output, difference);
      steps_.add_size(output, difference);
    }
    return are_same;
  }

 private:
  [[nodiscard]] Index players() const { return job_.calls.players(); }

  [[nodiscard]] Observation observation(Members coalition, Row worths) const {
    List<double> surplus(worths.begin(), worths.end());
    for (Index output = 0; output < surplus.size(); ++output) {
      double own_steps = 0;
      for (Index p = 0; p < players(); ++p) own_steps += coalition[p] * steps_.own_steps()(p, output);
      surplus[output] -= own_steps;
    }
    return {std::move(coalition), std::move(surplus)};
  }

  const SamplingJob& job_;
  Steps<>& steps_;
  Sizes sizes_;
  Random random_;
  Index drawn_ = 0;
};

}  // namespace limpid::detail::games
