#pragma once
#include <limpid/detail/games/sampling.hpp>
#include <limpid/detail/games/steps.hpp>
#include <limpid/detail/kernel_shap/correction.hpp>
#include <limpid/detail/kernel_shap/curve.hpp>
#include <limpid/detail/kernel_shap/shrunk_fit.hpp>

namespace limpid::detail::kernel_shap {

/// Errors are *small* if their squares sum to at most this share of the values' squares: 1% by length.
inline constexpr double small_error_share = 1e-4;

/// With few players the correction can lower even a small error a hundredfold. With more than these, it has too few
/// pairs for each to do so.
inline constexpr Index many_players = 256;

/// With fewer players, the correction does as well as a shrunk fit wherever it has the budget.
inline constexpr Index fewest_shrunk_players = 32;

LIMPID_DEFERRED
[[nodiscard]] bool has_errors_within(const games::Estimate& estimate, double share) {
  return sum_of_squares(estimate.errors) <= share * sum_of_squares(estimate.values);
}

/// Returns how many independent coalitions the pairs are worth. None is drawn twice, so that is ever more as they run
/// out, and infinite once nothing is left to miss.
LIMPID_DEFERRED
[[nodiscard]] double independent_draws(const CoalitionPairs<>& pairs) {
  const auto drawn = static_cast<double>(2 * (pairs.size() + 1));
  const double undrawn_share = 1 - drawn * std::exp2(-static_cast<double>(pairs.players()));
  return undrawn_share > 0 ? drawn / undrawn_share : infinity;
}

/// Every output's estimate from the pairs so far. It starts as the regression's, and the dearer steps improve it where
/// they are asked for. An output is *settled* once its sample's spread is small, and then needs no correction.
LIMPID_DEFERRED
class OutputFits {
 public:
  /// All must outlive it, and the pairs must not grow meanwhile.
  OutputFits(const games::SamplingJob& job, const CoalitionPairs<>& pairs, const List<List<double>>& odd_parts)
      : job_(job),
        odd_parts_(odd_parts),
        regression_(pairs, odd_parts.size()),
        linear_(odd_parts.size()),
        estimates_(odd_parts.size()),
        residuals_(odd_parts.size()),
        has_curve_(odd_parts.size(), 0),
        is_settled_(odd_parts.size(), 0) {
    for_each_output([&](Index output) {
      linear_[output] = regression_.fit(odd_parts[output], of_everybody(output));
      residuals_[output] = linear_[output].residuals;
      estimates_[output].values.assign(pairs.players(), 0.0);
      add_multiple(estimates_[output].values, 2, linear_[output].coefficients);
    });
  }

  /// Returns whether the errors could be small at all, given what so few pairs may have missed.
  [[nodiscard]] bool may_be_precise(const games::Steps<>& steps) const {
    List<games::Estimate> least = estimates_;
    for (games::Estimate& estimate : least) estimate.errors.assign(estimate.values.size(), 0.0);
    steps.raise_errors(least, independent_draws(regression_.pairs()));
    return are_small(least);
  }

  /// Gives every output the regression's errors. This or `settle` must come before the steps below.
  void add_errors() {
    List<List<double>> errors = regression_.errors(residuals_);
    for (Index output = 0; output < errors.size(); ++output) estimates_[output].errors = std::move(errors[output]);
  }

  /// Adds the errors, and marks the outputs that are settled. A curve replaces the regression where it does better.
  void settle(bool with_curves) {
    // The spread is itself an estimate, so this leaves a margin.
    constexpr double settled_share = small_error_share / 2;
    // With many players, a curve that leaves this share of the regression's variance beats the correction.
    constexpr double decisive_share = 0.25;
    if (with_curves) {
      const math::Quadrature rule = math::gauss_legendre(curve_quadrature_points);
      for_each_output([&](Index output) {
        ValuesAndResiduals fit =
            fit_with_curve(regression_, odd_parts_[output], of_everybody(output), linear_[output], rule);
        estimates_[output].values = std::move(fit.values);
        residuals_[output] = std::move(fit.residuals);
        has_curve_[output] = static_cast<char>(fit.has_curve);
      });
    }
    add_errors();
    const List<double>& weights = regression_.weights();
    for (Index output = 0; output < estimates_.size(); ++output) {
      const double allowance = has_curve_[output] != 0 ? curve_allowance(output) : 1;
      for (double& error : estimates_[output].errors) error *= allowance;
      const bool is_decisive = regression_.pairs().players() > many_players &&
                               weighted_squares(weights, residuals_[output]) <
                                   decisive_share * weighted_squares(weights, linear_[output].residuals);
      is_settled_[output] = static_cast<char>(is_decisive || has_errors_within(estimates_[output], settled_share));
    }
  }

  [[nodiscard]] bool are_all_settled() const { return std::count(is_settled_.begin(), is_settled_.end(), 0) == 0; }

  /// Corrects the outputs that are not settled. The first of them with a curve is a trial: if the correction does not
  /// beat that curve, the other outputs keep theirs too, since one model's outputs are much alike.
  void correct() {
    for (Index trial = 0; trial < estimates_.size(); ++trial) {
      if (is_settled_[trial] != 0 || has_curve_[trial] == 0) continue;
      correct(trial);
      if (has_curve_[trial] == 0) break;
      for (Index output = 0; output < estimates_.size(); ++output) {
        if (has_curve_[output] != 0) is_settled_[output] = 1;
      }
    }
    for_each_output([&](Index output) {
      if (is_settled_[output] == 0) correct(output);
    });
  }

  /// Gives a shrunk fit to the outputs that are still far off, where its errors are the smaller. That rescues a game
  /// whose worth depends mostly on the size of a coalition, as a saturated probability does.
  void shrink() {
    // These are shares of the values' squares. A curve shows a link, which is where a shrunk fit gains most.
    constexpr double far_off_share = 0.01;
    constexpr double far_off_share_of_curve = 0.001;
    constexpr double decisive_share = 0.125;  // Of the errors' squares, which the correction overstates on few pairs.
    const CoalitionPairs<>& pairs = regression_.pairs();
    const Index players = pairs.players();
    if (players < fewest_shrunk_players) return;
    Readings<> readings(players);
    List<char> is_far_off;
    for (Index output = 0; output < estimates_.size(); ++output) {
      const double share = has_curve_[output] != 0 ? far_off_share_of_curve : far_off_share;
      is_far_off.push_back(static_cast<char>(!has_errors_within(estimates_[output], share)));
    }
    if (std::count(is_far_off.begin(), is_far_off.end(), 1) == 0) return;
    // The single players are left out, since the sizes must be uniform.
    for (Index pair = players; pair < pairs.size(); ++pair)
      readings.add_draw(pairs.signs(pair), Part::odd, /*has_even_part=*/false);
    for_each_output([&](Index output) {
      if (is_far_off[output] == 0) return;
      List<double> targets;
      for (Index draw = 0; draw < readings.draws(); ++draw) {
        targets.push_back(readings.target(draw, odd_parts_[output][players + draw], of_everybody(output)));
      }
      games::Estimate shrunk =
          ShrunkFit<>(readings, std::move(targets), of_everybody(output), final_stages, job_.execution)
              .estimate(/*flat_height=*/1);
      const double share = has_curve_[output] != 0 ? 1 : decisive_share;
      if (sum_of_squares(shrunk.errors) < share * sum_of_squares(estimates_[output].errors)) {
        estimates_[output] = std::move(shrunk);
      }
    });
  }

  /// Returns the estimates, with errors that also allow for what the pairs may have missed.
  [[nodiscard]] List<games::Estimate> finish(games::Steps<>& steps) const {
    // A rule that holds at neither end shows only as a residual, of half its height.
    for (Index output = 0; output < residuals_.size(); ++output) {
      steps.add_size(output, 2 * largest_size(residuals_[output]));
    }
    List<games::Estimate> estimates = estimates_;
    steps.raise_errors(estimates, independent_draws(regression_.pairs()));
    return estimates;
  }

  [[nodiscard]] static bool are_small(const List<games::Estimate>& estimates) {
    return std::all_of(estimates.begin(), estimates.end(),
                       [](const games::Estimate& estimate) { return has_errors_within(estimate, small_error_share); });
  }

 private:
  /// Returns the factor for a curve's errors. Its direction was fitted to the same pairs several times over, which
  /// hides more than the jackknife restores. A steep link hides most, since the few pairs on its slope set the
  /// direction. It shows in how far the curve has moved the values from the regression's, as a share of their length.
  [[nodiscard]] double curve_allowance(Index output) const {
    constexpr double of_mild_link = 1.3;
    constexpr double mild_move = 0.1;
    constexpr double variance_per_move = 2.5;
    const List<double>& values = estimates_[output].values;
    List<double> moves = values;
    add_multiple(moves, -2, linear_[output].coefficients);
    const double squares = sum_of_squares(values);
    const double move = squares > 0 ? std::sqrt(sum_of_squares(moves) / squares) : 0;
    return of_mild_link * std::sqrt(1 + variance_per_move * std::max(0.0, move - mild_move));
  }

  /// The correction starts from the regression, so a curve stays if its errors are smaller.
  void correct(Index output) {
    is_settled_[output] = 1;
    games::Estimate& estimate = estimates_[output];
    const LinearFit& linear = linear_[output];
    const bool has_curve = has_curve_[output] != 0;
    games::Estimate corrected =
        Correction<>(regression_.pairs(), regression_)
            .estimate(odd_parts_[output], linear, has_curve ? regression_.estimate(linear) : estimate);
    if (has_curve && sum_of_squares(estimate.errors) < sum_of_squares(corrected.errors)) return;
    estimate = std::move(corrected);
    residuals_[output] = linear.residuals;
    has_curve_[output] = 0;
  }

  /// The ends' first row is the empty coalition's, and their second the full one's.
  [[nodiscard]] double of_everybody(Index output) const { return (job_.ends(1, output) - job_.ends(0, output)) / 2; }

  void for_each_output(const std::function<void(Index output)>& work) const {
    parallel_for(odd_parts_.size(), without_progress(job_.execution),
                 [&](Index output, Index /*worker*/) { work(output); });
  }

  const games::SamplingJob& job_;
  const List<List<double>>& odd_parts_;
  KernelRegression<> regression_;
  List<LinearFit> linear_;
  List<games::Estimate> estimates_;
  List<List<double>> residuals_;  // What the regression leaves of each output, or the curve where that is used.
  List<char> has_curve_;
  List<char> is_settled_;
};

}  // namespace limpid::detail::kernel_shap
