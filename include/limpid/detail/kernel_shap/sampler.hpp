#pragma once
#include <limpid/detail/games/rule_search.hpp>
#include <limpid/detail/games/screen.hpp>
#include <limpid/detail/kernel_shap/correction.hpp>
#include <limpid/detail/kernel_shap/pairs.hpp>
#include <limpid/detail/kernel_shap/regression.hpp>

namespace limpid::detail::kernel_shap {

/// With more players, most of the pairs that the correction can take are single players, and it gains too little.
inline constexpr Index most_corrected_players = most_conditioned_pairs / 2;

/// The single players take two coalitions each and settle the fit. The errors need as many again.
inline constexpr Index least_per_player = 4;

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

/// Asks the game about the pairs from `first` on, and appends each one's odd part to the list of each output. Returns
/// the worths: row 2n is that of the signs of the pair `first` + n, and row 2n + 1 that of their complement.
LIMPID_DEFERRED
Matrix add_odd_parts(const games::SamplingJob& job, const CoalitionPairs<>& pairs, Index first,
                     List<List<double>>& odd_parts) {
  const auto make = [&](Index number, std::span<double> coalition) {
    const Sign* const signs = pairs.signs(first + number / 2);
    const bool is_complement = number % 2 != 0;
    std::transform(signs, signs + pairs.players(), coalition.begin(),
                   [=](Sign sign) { return static_cast<double>((sign > 0) != is_complement); });
  };
  Matrix worths = job.worths(2 * (pairs.size() - first), make);
  for (Index output = 0; output < worths.cols(); ++output) {
    for (Index row = 0; row < worths.rows(); row += 2) {
      odd_parts[output].push_back((worths(row, output) - worths(row + 1, output)) / 2);
    }
  }
  return worths;
}

/// Returns the steps that the single players make, as each joins the empty coalition and leaves the full one.
LIMPID_DEFERRED
[[nodiscard]] games::Steps<> steps_at_ends(const games::SamplingJob& job, const Matrix& of_single_players) {
  const Index players = job.calls.players();
  games::Steps<> steps(players, job.ends, [players](Index /*player*/) { return games::Members(players, 0); });
  for (const Index end : {0, 1}) {
    const Row at_end = games::worths_at(job.ends, end);
    for (Index player = 0; player < players; ++player) {
      const Row beside_end = games::worths_at(of_single_players, 2 * player + end);
      steps.add(player, end == 0 ? at_end : beside_end, end == 0 ? beside_end : at_end,
                [&] { return games::Members(players, static_cast<char>(end)); });
    }
  }
  return steps;
}

/// Returns how many independent coalitions the pairs are worth. None is drawn twice, so that is ever more as they run
/// out, and infinite once nothing is left to miss.
LIMPID_DEFERRED
[[nodiscard]] double independent_draws(const CoalitionPairs<>& pairs) {
  const auto drawn = static_cast<double>(2 * (pairs.size() + 1));
  const double undrawn_share = 1 - drawn * std::exp2(-static_cast<double>(pairs.players()));
  return undrawn_share > 0 ? drawn / undrawn_share : infinity;
}

/// Returns each output's estimate from the pairs so far.
LIMPID_DEFERRED
[[nodiscard]] List<games::Estimate> fit_outputs(const games::SamplingJob& job, const CoalitionPairs<>& pairs,
                                                const List<List<double>>& odd_parts, Fit fit, games::Steps<>& steps) {
  const KernelRegression<> regression(pairs);
  List<games::Estimate> estimates(odd_parts.size());
  parallel_for(estimates.size(), without_progress(job.execution), [&](Index output, Index /*worker*/) {
    // The ends' first row is the empty coalition's, and their second the full one's.
    const double of_everybody = (job.ends(1, output) - job.ends(0, output)) / 2;
    estimates[output] = fit == Fit::corrected
                            ? Correction<>(pairs, regression).estimate(odd_parts[output], of_everybody)
                            : regression.estimate(odd_parts[output], of_everybody);
    // A rule that holds at neither end shows only as a residual, of half its height.
    for (const double residual : regression.residuals(odd_parts[output], of_everybody)) {
      steps.add_size(output, 2 * residual);
    }
  });
  steps.raise_errors(estimates, independent_draws(pairs));
  return estimates;
}

/// Hands a game that looks additive to the search for rules. Probes are lost to the regression if that gives up, so
/// some pairs go first: they show any common effect at no loss.
LIMPID_DEFERRED
[[nodiscard]] std::optional<List<games::Estimate>> search_for_rules(const games::SamplingJob& job,
                                                                    CoalitionPairs<>& pairs,
                                                                    List<List<double>>& odd_parts,
                                                                    games::Steps<>& steps) {
  constexpr Index coalitions_per_first_pair = 6;  // That is a third of the budget, as much as mixed probes spend so.
  constexpr auto sizes = games::Probes<>::Sizes::coin_tosses;
  // A small game could run out of pairs, and is all but enumerated by them anyway.
  if (games::can_enumerate(pairs.players(), job.budget) || !games::RuleSearch<>(job, steps, sizes).is_promising())
    return std::nullopt;
  const Index first = pairs.size();
  pairs.extend_to(first + job.left() / coalitions_per_first_pair);
  add_odd_parts(job, pairs, first, odd_parts);
  for (Index output = 0; output < odd_parts.size(); ++output) {
    const List<double> own_steps = DataView(steps.own_steps()).column(output);
    for (Index pair = first; pair < pairs.size(); ++pair) {
      if (!steps.is_rounding(output, 2 * odd_parts[output][pair] - dot(own_steps, pairs.signs(pair))))
        return std::nullopt;
    }
  }
  return games::RuleSearch<>(job, steps, sizes).solve();
}

/// Asks about the single players, and hands the game to the screen if few of them interact. Otherwise it draws pairs in
/// rounds, and fits each output after each, until they reach the budget or the precision.
LIMPID_DEFERRED
[[nodiscard]] List<games::Estimate> sample_pairs(const games::SamplingJob& job, Fit fit) {
  const Index players = job.calls.players();
  CoalitionPairs<> pairs(players, Random(job.seed, "kernel shap", job.execution.first_row));
  List<List<double>> odd_parts(job.ends.cols());
  games::Steps<> steps = steps_at_ends(job, add_odd_parts(job, pairs, 0, odd_parts));
  const Index for_the_errors = least_per_player * players - job.calls.coalitions_used();
  games::Screen<> screen(job, steps, for_the_errors);
  auto solved = screen.is_promising() ? screen.solve() : search_for_rules(job, pairs, odd_parts, steps);
  if (solved) return std::move(*solved);

  Index most = pairs.size() + job.left() / 2;
  // The two ends are a pair too.
  if (games::can_enumerate(players, job.budget)) most = std::min(most, (Index{1} << players) / 2 - 1);
  List<games::Estimate> estimates;
  do {
    const Index known = pairs.size();
    pairs.extend_to(pairs_after_round(job, known, most));
    add_odd_parts(job, pairs, known, odd_parts);
    estimates = fit_outputs(job, pairs, odd_parts, fit, steps);
  } while (pairs.size() < most && !steps.may_stop(estimates, job.precision));
  return estimates;
}

LIMPID_DEFERRED
[[nodiscard]] games::SamplingMethod sampling_method(Index players, Fit fit) {
  constexpr Index default_per_player = 8;
  return {.name = "Kernel SHAP",
          .default_budget = std::max(games::usual_budget, default_per_player * players),
          .least_budget = least_per_player * players,
          .settings = {{"estimator", fit == Fit::corrected ? "corrected" : "regression"}},
          .sample = [fit](const games::SamplingJob& job) { return sample_pairs(job, fit); }};
}

}  // namespace limpid::detail::kernel_shap
