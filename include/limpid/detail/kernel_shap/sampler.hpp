#pragma once
#include <limpid/detail/games/rule_search.hpp>
#include <limpid/detail/games/screen.hpp>
#include <limpid/detail/kernel_shap/output_fits.hpp>
#include <limpid/detail/kernel_shap/small_budget.hpp>

namespace limpid::detail::kernel_shap {

/// With more players, most of the pairs that the correction can take are single players, and it gains too little.
inline constexpr Index most_corrected_players = most_conditioned_pairs / 2;

/// The regression needs this many. The single players take two coalitions each and settle the fit, and the errors need
/// as many again.
inline constexpr Index least_per_player = 4;

enum class Fit {
  regression,  ///< The textbook's, and nothing else.
  corrected,
  wide,  ///< There are too many players for the correction, but a curve or the shrunk fit may step in.
};

[[nodiscard]] inline Fit best_fit(Index players) {
  return players <= most_corrected_players ? Fit::corrected : Fit::wide;
}

/// Returns how many pairs a small game has, beside its two ends.
[[nodiscard]] inline Index all_pairs(Index players) { return (Index{1} << players) / 2 - 1; }

/// Returns how many pairs there should be after the next round, when `known` have been predicted and the budget allows
/// `most`. Where sampling may stop early, each round doubles them, so that all the fits cost little more than the last.
[[nodiscard]] inline Index pairs_after_round(const games::SamplingJob& job, Index known, Index most) {
  if (job.precision == 0 && !job.is_default) return most;
  // The errors of a smaller first round would rest on too few residuals to stop by. By default it takes 512 coalitions
  // with the ends, since fewer could miss too much for the errors to be small.
  constexpr Index first_pairs_by_default = 255;
  constexpr Index first_pairs_for_a_precision = 64;
  const Index first_pairs = job.is_default ? first_pairs_by_default : first_pairs_for_a_precision;
  constexpr Index first_pairs_per_player = 4;
  const Index wanted = std::max({2 * known, first_pairs_per_player * job.calls.players(), first_pairs});
  constexpr Index round_share = 8;  // A last round that would add under an eighth is not worth its own fit.
  return job.is_default && wanted + wanted / round_share >= most ? most : std::min(most, wanted);
}

/// Asks the game about the pairs from `first` on, or `count` of them, and appends each one's odd part to the list of
/// each output. Returns the worths: row 2n is that of the signs of the pair `first` + n, and row 2n + 1 that of their
/// complement.
LIMPID_DEFERRED
Matrix add_odd_parts(const games::SamplingJob& job, const CoalitionPairs<>& pairs, Index first,
                     List<List<double>>& odd_parts, std::optional<Index> count = {}) {
  const auto make = [&](Index number, std::span<double> coalition) {
    const Sign* const signs = pairs.signs(first + number / 2);
    const double half = number % 2 == 0 ? 0.5 : -0.5;  // A test of each random sign would be mispredicted.
    std::transform(signs, signs + pairs.players(), coalition.begin(), [=](Sign sign) { return 0.5 + half * sign; });
  };
  Matrix worths = job.worths(2 * count.value_or(pairs.size() - first), make);
  for (Index output = 0; output < worths.cols(); ++output) {
    for (Index row = 0; row < worths.rows(); row += 2) {
      odd_parts[output].push_back((worths(row, output) - worths(row + 1, output)) / 2);
    }
  }
  return worths;
}

/// Returns the steps that the first single players make, as each joins the empty coalition and leaves the full one.
LIMPID_DEFERRED
[[nodiscard]] games::Steps<> steps_at_ends(const games::SamplingJob& job, const Matrix& of_single_players) {
  const Index players = job.calls.players();
  games::Steps<> steps(players, job.ends, [players](Index /*player*/) { return games::Members(players, 0); });
  for (const Index end : {0, 1}) {
    const Row at_end = games::worths_at(job.ends, end);
    for (Index player = 0; player < of_single_players.rows() / 2; ++player) {
      const Row beside_end = games::worths_at(of_single_players, 2 * player + end);
      steps.add(player, end == 0 ? at_end : beside_end, end == 0 ? beside_end : at_end,
                [&] { return games::Members(players, static_cast<char>(end)); });
    }
  }
  return steps;
}

/// Asks about the single players, and returns their steps. On a tight budget they take up to half of it, which pays if
/// few of them interact. So there it returns nothing as soon as too many do, unless half of them are done by then.
LIMPID_DEFERRED
[[nodiscard]] std::optional<games::Steps<>> ask_single_players(const games::SamplingJob& job,
                                                               const CoalitionPairs<>& pairs,
                                                               List<List<double>>& odd_parts, Fit fit) {
  const Index players = pairs.players();
  // From here on, the fits that start from the regression do about as well as a small budget's, or better.
  const double roomy_per_player = fit == Fit::wide ? 8 : players > many_players ? 7 : 5.5;
  const bool is_tight = fit != Fit::regression && math::ratio(job.budget, players) < roomy_per_player;
  Matrix worths(0, job.ends.cols());
  const auto ask_up_to = [&](Index end) {
    const Index known = worths.rows() / 2;
    const Matrix more = add_odd_parts(job, pairs, known, odd_parts, end - known);
    worths.conservativeResize(2 * end, more.cols());
    std::copy_n(more.data(), more.size(), worths.data() + 2 * known * more.cols());
    return steps_at_ends(job, worths);
  };
  for (Index end = fewest_shrunk_players / 2; is_tight && end <= players / 2; end += end / 2) {
    if (ask_up_to(end).movers() > games::Steps<>::most_witnesses) return std::nullopt;
  }
  return ask_up_to(players);
}

/// Returns the estimates from the whole of an explicit budget, or from a round on the way to a precision.
LIMPID_DEFERRED
[[nodiscard]] List<games::Estimate> fit_outputs(const games::SamplingJob& job, const CoalitionPairs<>& pairs,
                                                const List<List<double>>& odd_parts, Fit fit, games::Steps<>& steps) {
  OutputFits<> fits(job, pairs, odd_parts);
  if (fit != Fit::regression && job.precision == 0 && pairs.players() > many_players) {
    fits.settle(/*with_curves=*/true);
  } else {
    fits.add_errors();
  }
  if (fit == Fit::corrected) fits.correct();
  if (fit != Fit::regression) fits.shrink();
  return fits.finish(steps);
}

/// Returns the exact values of a small game, from the pairs that have not been drawn yet too.
LIMPID_DEFERRED
[[nodiscard]] List<games::Estimate> exhaust_pairs(const games::SamplingJob& job, CoalitionPairs<>& pairs,
                                                  List<List<double>>& odd_parts, games::Steps<>& steps) {
  const Index known = pairs.size();
  pairs.extend_to(all_pairs(pairs.players()));
  const Execution quiet = without_progress(job.execution);
  const games::SamplingJob beyond_budget{.calls = job.calls,
                                         .ends = job.ends,
                                         .budget = job.calls.coalitions_used() + 2 * (pairs.size() - known),
                                         .precision = 0,
                                         .seed = job.seed,
                                         .execution = quiet};
  add_odd_parts(beyond_budget, pairs, known, odd_parts);
  return fit_outputs(beyond_budget, pairs, odd_parts, Fit::regression, steps);
}

/// Returns the default's estimates after a round, or nothing if it should go on. Only the last round pays for the
/// correction, and only for outputs that are not settled.
LIMPID_DEFERRED
[[nodiscard]] std::optional<List<games::Estimate>> fit_by_default(const games::SamplingJob& job,
                                                                  CoalitionPairs<>& pairs,
                                                                  List<List<double>>& odd_parts, Fit fit, bool is_last,
                                                                  games::Steps<>& steps) {
  OutputFits<> fits(job, pairs, odd_parts);
  if (!is_last && !fits.may_be_precise(steps)) return std::nullopt;
  fits.settle(/*with_curves=*/fit != Fit::regression);
  if (!fits.are_all_settled()) {
    if (!is_last) return std::nullopt;
    if (fit == Fit::corrected) {
      // Nothing tells what the model costs, so exact values may take at most as many coalitions again.
      if (games::can_enumerate(pairs.players(), 2 * job.budget)) return exhaust_pairs(job, pairs, odd_parts, steps);
      fits.correct();
    }
  }
  if (is_last && fit != Fit::regression) fits.shrink();
  List<games::Estimate> estimates = fits.finish(steps);
  if (!is_last && !OutputFits<>::are_small(estimates)) return std::nullopt;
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
    const List<double> additive = pairs.table().times(DataView(steps.own_steps()).column(output));
    for (Index pair = first; pair < pairs.size(); ++pair) {
      if (!steps.is_rounding(output, 2 * odd_parts[output][pair] - additive[pair])) return std::nullopt;
    }
  }
  return games::RuleSearch<>(job, steps, sizes).solve();
}

/// Looks for rules before the default stops short of `most` pairs, and returns the estimates if they are still precise.
/// Evenly split pairs meet the rarest rules, those with as many negations as not, about three times as often as pairs
/// of any size. So a third of the pairs that are left stand in for them all.
LIMPID_DEFERRED
[[nodiscard]] std::optional<List<games::Estimate>> confirm_stop(const games::SamplingJob& job, CoalitionPairs<>& pairs,
                                                                List<List<double>>& odd_parts, Fit fit, Index most,
                                                                games::Steps<>& steps) {
  constexpr Index pairs_per_even_split = 3;
  const Index known = pairs.size();
  pairs.extend_evenly_split_to(known + (most - known) / pairs_per_even_split);
  add_odd_parts(job, pairs, known, odd_parts);
  return fit_by_default(job, pairs, odd_parts, fit, /*is_last=*/false, steps);
}

/// Asks about the single players, and hands the game to the screen if few of them interact. Otherwise it draws pairs in
/// rounds, and fits each output after each, until they reach the budget or are precise enough. `SmallBudget` takes a
/// budget that is too tight for that.
LIMPID_DEFERRED
[[nodiscard]] List<games::Estimate> sample_pairs(const games::SamplingJob& job, Fit fit) {
  const Index players = job.calls.players();
  if (job.budget < least_per_player * players) return SmallBudget<>(job).solve();
  CoalitionPairs<> pairs(players, Random(job.seed, "kernel shap", job.execution.first_row));
  List<List<double>> odd_parts(job.ends.cols());
  std::optional<games::Steps<>> at_ends = ask_single_players(job, pairs, odd_parts, fit);
  if (!at_ends) return SmallBudget<>(job).solve();
  games::Steps<>& steps = *at_ends;
  const Index for_the_errors = least_per_player * players - job.calls.coalitions_used();
  games::Screen<> screen(job, steps, for_the_errors);
  auto solved = screen.is_promising() ? screen.solve() : search_for_rules(job, pairs, odd_parts, steps);
  if (solved) return std::move(*solved);

  Index most = pairs.size() + job.left() / 2;
  if (games::can_enumerate(players, job.budget)) most = std::min(most, all_pairs(players));
  while (!solved) {
    const Index known = pairs.size();
    pairs.extend_to(pairs_after_round(job, known, most));
    add_odd_parts(job, pairs, known, odd_parts);
    const bool is_last = pairs.size() == most;
    if (job.is_default) {
      solved = fit_by_default(job, pairs, odd_parts, fit, is_last, steps);
      if (solved && !is_last) solved = confirm_stop(job, pairs, odd_parts, fit, most, steps);
    } else {
      List<games::Estimate> estimates = fit_outputs(job, pairs, odd_parts, fit, steps);
      if (is_last || steps.may_stop(estimates, job.precision)) return estimates;
    }
  }
  return std::move(*solved);
}

/// `coalitions` is the caller's budget, or 0.
LIMPID_DEFERRED
[[nodiscard]] games::SamplingMethod sampling_method(Index players, Fit fit, Index coalitions) {
  constexpr Index default_per_player = 8;
  const Index for_regression = least_per_player * players;
  const bool is_small = coalitions != 0 && coalitions < for_regression;
  return {.name = "Kernel SHAP",
          .default_budget = std::max(games::usual_budget, default_per_player * players),
          .least_budget = fit == Fit::regression ? for_regression : std::min(for_regression, least_small_budget),
          .settings = {{"estimator", is_small                ? "shrunk"
                                     : fit == Fit::corrected ? "corrected"
                                                             : "regression"}},
          .sample = [fit](const games::SamplingJob& job) { return sample_pairs(job, fit); }};
}

}  // namespace limpid::detail::kernel_shap
