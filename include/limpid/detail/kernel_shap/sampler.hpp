#pragma once
#include <limpid/detail/games/sampling.hpp>
#include <limpid/detail/kernel_shap/correction.hpp>
#include <limpid/detail/kernel_shap/pairs.hpp>
#include <limpid/detail/kernel_shap/regression.hpp>

namespace limpid::detail::kernel_shap {

/// With more players, most of the pairs that the correction can take are single players, and it gains too little.
inline constexpr Index most_corrected_players = most_conditioned_pairs / 2;

enum class Fit { regression, corrected };

/// Returns how many pairs there should be after the next round, when `known` have been predicted and the budget allows
/// `most`. With a precision to reach, each round doubles them, so that all the fits cost little more than the last.
[[nodiscard]] inline Index pairs_after_round(const games::SamplingJob& job, Index known, Index most) {
  if (job.precision == 0) return most;
  // The errors of a smaller first round would rest on too few residuals to stop by.
  constexpr Index first_pairs = 64;
  constexpr Index first_pairs_per_player = 4;
  return std::min(most, std::max({2 * known, first_pairs_per_player * job.calls.players(), first_pairs}));
}

/// Asks the game about the pairs from `first` on, and appends each one's odd part to the list of each output.
LIMPID_DEFERRED
void add_odd_parts(games::CoalitionCalls& calls, const CoalitionPairs<>& pairs, Index first, const Execution& execution,
                   List<List<double>>& odd_parts) {
  // Coalition 2n has the signs of the pair `first` + n, and coalition 2n + 1 is its complement.
  const auto make = [&](Index number, std::span<double> coalition) {
    const Sign* const signs = pairs.signs(first + number / 2);
    const bool is_complement = number % 2 != 0;
    std::transform(signs, signs + pairs.players(), coalition.begin(),
                   [=](Sign sign) { return static_cast<double>((sign > 0) != is_complement); });
  };
  const Matrix worths = calls.worths(2 * (pairs.size() - first), make, execution);
  for (Index output = 0; output < worths.cols(); ++output) {
    for (Index row = 0; row < worths.rows(); row += 2) {
      odd_parts[output].push_back((worths(row, output) - worths(row + 1, output)) / 2);
    }
  }
}

/// Draws pairs in rounds, and fits each output after each, until they reach the budget or the precision.
LIMPID_DEFERRED
[[nodiscard]] List<games::Estimate> sample_pairs(const games::SamplingJob& job, Fit fit) {
  constexpr double predicting_share = 0.8;  // The rest of a round's reported progress stands for the fits.
  const Index players = job.calls.players();
  const Index outputs = job.ends.cols();
  const Index coalitions = games::can_enumerate(players, job.budget) ? Index{1} << players : job.budget;
  const Index most = coalitions / 2 - 1;  // The two ends are a pair too.

  CoalitionPairs<> pairs(players, Random(job.seed, "kernel shap", job.execution.first_row));
  List<List<double>> odd_parts(outputs);
  List<games::Estimate> estimates(outputs);
  Index known = 0;
  do {
    pairs.extend_to(pairs_after_round(job, known, most));
    const Execution round = stage(job.execution, math::ratio(known, most), math::ratio(pairs.size(), most));
    add_odd_parts(job.calls, pairs, known, stage(round, 0, predicting_share), odd_parts);
    known = pairs.size();

    const KernelRegression<> regression(pairs);
    parallel_for(outputs, stage(round, predicting_share, 1), [&](Index output, Index /*worker*/) {
      // The ends' first row is the empty coalition's, and their second the full one's.
      const double of_everybody = (job.ends(1, output) - job.ends(0, output)) / 2;
      estimates[output] = fit == Fit::corrected
                              ? Correction<>(pairs, regression).estimate(odd_parts[output], of_everybody)
                              : regression.estimate(odd_parts[output], of_everybody);
    });
  } while (known < most && !games::are_precise(estimates, job.precision));
  return estimates;
}

LIMPID_DEFERRED
[[nodiscard]] games::SamplingMethod sampling_method(Index players, Fit fit) {
  // The single players take two coalitions each and settle the fit. The errors need as many again.
  constexpr Index least_per_player = 4;
  constexpr Index default_per_player = 8;
  return {.name = "Kernel SHAP",
          .default_budget = std::max(games::usual_budget, default_per_player * players),
          .least_budget = least_per_player * players,
          .settings = {{"estimator", fit == Fit::corrected ? "corrected" : "regression"}},
          .sample = [fit](const games::SamplingJob& job) { return sample_pairs(job, fit); }};
}

}  // namespace limpid::detail::kernel_shap
