#pragma once
#include <cassert>
#include <limpid/detail/kernel_shap/prior.hpp>
#include <limpid/detail/kernel_shap/regression.hpp>
#include <limpid/detail/kernel_shap/triples.hpp>

// The regression treats everything beyond a linear game as noise. The correction interpolates that residual with a
// Gaussian process, and adds the Shapley values of the interpolant.
namespace limpid::detail::kernel_shap {

/// The process takes at most this many pairs, since it costs their cube in time and their square in memory: 32 MB.
inline constexpr Index most_conditioned_pairs = 2048;

/// Returns the signs of the pairs `first` to `last` - 1, after those in `signs`.
LIMPID_DEFERRED
[[nodiscard]] List<const Sign*> signs_of(const CoalitionPairs<>& pairs, Index first, Index last,
                                         List<const Sign*> signs = {}) {
  for (Index pair = first; pair < last; ++pair) signs.push_back(pairs.signs(pair));
  return signs;
}

/// A prior that has been conditioned on the residuals of the first pairs.
///
/// Its *points* are the full coalition, whose residual is exactly 0 by the regression's constraint, and then those
/// pairs. One Cholesky factorisation of the table
///
///     [ covariances of the points | their residuals | their covariances with each player's value ]
///
/// does all the work. It turns the middle column into each point's *surprise*: how far its residual lies from what the
/// points before it predict, in standard deviations. It turns the right-hand columns into how far a surprise of 1 moves
/// each value. Surprises are independent, so their effects simply add.
LIMPID_DEFERRED
class Posterior {
 public:
  /// `prior` must outlive it.
  Posterior(const ResidualPrior<>& prior, const CoalitionPairs<>& pairs, const List<double>& residuals, Index used)
      : prior_(prior), players_(pairs.players()), points_(1 + used), table_(points_, points_ + 1 + players_) {
    assert(used <= residuals.size() && used <= pairs.size());
    const List<Sign> everybody(players_, 1);
    known_ = prior.describe(signs_of(pairs, 0, used, {everybody.data()}));
    prior.covariances(known_, known_, table_);
    const math::PaddedTable with_values = prior.value_covariances(known_);
    for (Index point = 0; point < points_; ++point) {
      double* const row = table_.row(point);
      const bool is_pair = point > 0;
      if (is_pair) row[point] += prior.noise();
      row[residual_column()] = is_pair ? residuals[point - 1] : 0;
      for (Index j = 0; j < players_; ++j) row[value_column(j)] = with_values(j, point);
    }
    math::factorise(table_);
  }

  /// Returns the residual's expected Shapley values. Their errors are the posterior's, scaled by the surprises of the
  /// pairs from `first_held_out` on, which would have a mean square of 1 if the prior were right.
  [[nodiscard]] games::Estimate estimate(Index first_held_out) const {
    // Errors have heavier tails than a normal's, so that without this too few of the 95% intervals hold the truth.
    constexpr double tail_allowance = 1.15;
    List<double> values(players_, 0.0);
    List<double> variances = prior_.value_variances();
    List<double> held_out_surprises;
    for (Index point = 0; point < points_; ++point) {
      const double surprise = table_(point, residual_column());
      const Index pair = point - 1;  // Point 0 is the full coalition.
      if (pair >= first_held_out) held_out_surprises.push_back(surprise);
      for (Index j = 0; j < players_; ++j) {
        const double effect = table_(point, value_column(j));
        values[j] += surprise * effect;
        variances[j] -= math::square(effect);
      }
    }
    assert(!held_out_surprises.empty());
    const double calibration = tail_allowance * root_mean_square(held_out_surprises);
    games::Estimate estimate{.values = std::move(values)};
    for (const double variance : variances) estimate.errors.push_back(calibration * std::sqrt(std::max(variance, 0.0)));
    return estimate;
  }

  /// Returns the share of the residuals from `first_held_out` on, by their root mean square, that the pairs before each
  /// did not predict. It is at most 1.
  [[nodiscard]] double unpredicted_share(const List<double>& residuals, Index first_held_out) const {
    double missed = 0;
    double all = 0;
    for (Index point = 1 + first_held_out; point < points_; ++point) {
      missed += math::square(table_(point, residual_column()) * table_(point, point));
      all += math::square(residuals[point - 1]);
    }
    return missed < all ? std::sqrt(missed / all) : 1;
  }

  /// Returns every pair's residual less what the process predicts for it, in time linear in the pairs.
  [[nodiscard]] List<double> unexplained(const CoalitionPairs<>& pairs, List<double> residuals) const {
    constexpr Index block_pairs = 256;  // A block's covariances with all the points take 4 MB.
    // A prediction is the sum of these weights times the covariances with the points.
    const List<double> weights = math::solve_column(table_, residual_column());
    const Index used = points_ - 1;
    // At its own points the process misses by exactly the noise's part of that sum.
    for (Index pair = 0; pair < used; ++pair) residuals[pair] = prior_.noise() * weights[1 + pair];
    for (Index first = used; first < residuals.size(); first += block_pairs) {
      const Index count = std::min(block_pairs, residuals.size() - first);
      math::PaddedTable covariances(count, points_);
      prior_.covariances(prior_.describe(signs_of(pairs, first, first + count)), known_, covariances);
      for (Index n = 0; n < count; ++n) {
        residuals[first + n] -= math::dot(weights.data(), covariances.row(n), points_);
      }
    }
    return residuals;
  }

 private:
  [[nodiscard]] Index residual_column() const { return points_; }
  [[nodiscard]] Index value_column(Index player) const { return points_ + 1 + player; }

  const ResidualPrior<>& prior_;
  Index players_;
  Index points_;
  math::PaddedTable table_;
  ResidualPrior<>::Coalitions known_{.smooth = {0, 0}, .terms = {0, 0}};
};

/// The corrected estimate of one output.
LIMPID_DEFERRED
class Correction {
 public:
  /// Both must outlive it.
  Correction(const CoalitionPairs<>& pairs, const KernelRegression<>& regression)
      : pairs_(pairs), regression_(regression) {}

  /// Returns the values and their standard errors, given one odd part for each pair, the regression's fit to them, and
  /// its own estimate.
  [[nodiscard]] games::Estimate estimate(const List<double>& odd_parts, const LinearFit& fit,
                                         const games::Estimate& plain) const {
    // A residual below this share of the odd parts is rounding error: the game has degree two, and the fit is exact.
    constexpr double rounding_share = 1e-11;
    const List<double>& linear = fit.coefficients;
    List<double> residuals = fit.residuals;
    const double unit = root_mean_square(residuals);
    if (unit <= rounding_share * root_mean_square(odd_parts)) return plain;
    for (double& residual : residuals) residual /= unit;  // The prior then suits a model in any units.
    List<double> plain_errors = plain.errors;
    for (double& error : plain_errors) error /= unit;

    games::Estimate estimate = estimate_residual(linear, residuals, plain_errors);
    // The residual's values sum to 0 but for rounding and the quadrature. What they leave is taken from all alike.
    const double excess = math::mean(estimate.values);
    for (Index j = 0; j < linear.size(); ++j) {
      estimate.values[j] = 2 * linear[j] + unit * (estimate.values[j] - excess);
      estimate.errors[j] *= unit;
    }
    return estimate;
  }

 private:
  /// Returns how many of the process's last pairs are kept from the search for triples, so that their surprises are an
  /// honest measure of the error. More measure it better, and leave the search less.
  [[nodiscard]] static Index held_out_pairs(Index used) {
    constexpr Index fewest = 8;
    constexpr Index most = 64;
    const Index an_eighth = std::clamp(used / 8, fewest, most);
    const Index a_quarter = used / 4;  // However few pairs there are, the search keeps most of them.
    return std::min(an_eighth, a_quarter);
  }

  /// Returns the Shapley values of the residual, which has a mean square of 1.
  [[nodiscard]] games::Estimate estimate_residual(const List<double>& linear, const List<double>& residuals,
                                                  const List<double>& plain_errors) const {
    // The search chose its triples to fit these very pairs, so what it leaves understates what is left elsewhere.
    constexpr double rest_inflation = 3;
    constexpr double least_rest_variance = 1e-6;  // Where triples explain everything, the process still needs noise.
    const Index used = std::min(most_conditioned_pairs, residuals.size());
    const Index searched = used - held_out_pairs(used);
    const TripleSearch<> search(pairs_, {residuals.begin(), residuals.begin() + searched}, linear);
    const ResidualPrior<> prior(linear, search.triples(),
                                std::max(rest_inflation * search.residual_variance(), least_rest_variance));
    const Posterior<> posterior(prior, pairs_, residuals, used);
    games::Estimate estimate = posterior.estimate(searched);
    // A rule that few pairs have met is no smooth residual. The process cannot predict it, does not know whose it is,
    // and may have none of it among the held-out pairs. The regression's errors rest on no prior, and so they count by
    // the share that the process fails to predict.
    const double unpredicted = posterior.unpredicted_share(residuals, searched);
    for (Index j = 0; j < linear.size(); ++j) {
      estimate.errors[j] = std::max(estimate.errors[j], unpredicted * plain_errors[j]);
    }
    if (used == residuals.size()) return estimate;

    // The further pairs correct the process by a regression on what it misses. The process's own error then counts only
    // by its share of the pairs.
    const games::Estimate missed =
        regression_.estimate(regression_.fit(posterior.unexplained(pairs_, residuals), /*of_everybody=*/0));
    for (Index j = 0; j < linear.size(); ++j) {
      estimate.values[j] += missed.values[j];
      estimate.errors[j] = std::hypot(math::ratio(used, residuals.size()) * estimate.errors[j], missed.errors[j]);
    }
    return estimate;
  }

  const CoalitionPairs<>& pairs_;
  const KernelRegression<>& regression_;
};

}  // namespace limpid::detail::kernel_shap
