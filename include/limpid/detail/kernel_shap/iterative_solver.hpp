#pragma once
#include <limpid/detail/kernel_shap/pairs.hpp>

namespace limpid::detail::kernel_shap {

/// Solves the regression by conjugate gradients, in some tens of passes over the signs and with no table of the
/// players' products.
///
/// It rests on a property of the sample. Among coefficients that sum to 0, a pair's weight times the squared length of
/// its signs is the same for every size, and the single players weigh next to nothing. So the drawn pairs act as
/// equally long random vectors. Their Gram matrix is well conditioned, and each has about the same leverage.
LIMPID_DEFERRED
class IterativeSolver {
 public:
  /// Returns whether that holds, and the solver is faster than one factorisation that serves all the outputs.
  [[nodiscard]] static bool suits(const CoalitionPairs<>& pairs, Index outputs) {
    constexpr Index players_per_output = 256;
    constexpr double most_leverage = 0.5;
    return pairs.players() > players_per_output * outputs && pairs.size() > pairs.players() &&
           mean_leverage(pairs) <= most_leverage;
  }

  /// Both must outlive it.
  IterativeSolver(const CoalitionPairs<>& pairs, const List<double>& weights) : pairs_(pairs), weights_(weights) {}

  /// Starts from equal coefficients, and moves only in directions that keep their sum.
  [[nodiscard]] List<double> fit(const List<double>& odd_parts, double of_everybody) const {
    constexpr Index most_steps = 200;      // A step leaves at most about half of the excess, so 100 reach rounding.
    constexpr double least_gain = 1e-4;    // A step that gains this share of the loss is far below the sampling error.
    constexpr double exact_share = 1e-28;  // A loss that has fallen to this share is rounding error.
    List<double> coefficients(pairs_.players(), of_everybody / static_cast<double>(pairs_.players()));
    List<double> residuals = odd_parts;
    add_multiple(residuals, -1, pairs_.table().times(coefficients));
    const double exact_loss = exact_share * weighted_squares(weights_, residuals);
    List<double> direction(pairs_.players(), 0.0);
    double last_slope = infinity;
    for (Index step = 0; step < most_steps; ++step) {
      List<double> downhill = descent(residuals);
      const double slope = sum_of_squares(downhill);
      add_multiple(downhill, slope / last_slope, direction);
      direction = std::move(downhill);
      const List<double> change = pairs_.table().times(direction);
      const double curvature = weighted_squares(weights_, change);
      if (!(slope > 0 && curvature > 0)) break;
      const double length = slope / curvature;
      add_multiple(coefficients, length, direction);
      add_multiple(residuals, -length, change);
      if (length * slope <= std::max(least_gain * weighted_squares(weights_, residuals), exact_loss)) break;
      last_slope = slope;
    }
    return coefficients;
  }

  /// Returns the jackknife's variance of each coefficient, with the Gram matrix replaced by its diagonal and each
  /// leverage by their mean. The cells off the diagonal pass that share of a player's variance on to all the others.
  [[nodiscard]] List<double> variances(const List<double>& residuals) const {
    const double leverage = mean_leverage(pairs_);
    List<double> pulls(residuals.size());
    for (Index pair = 0; pair < pulls.size(); ++pair) {
      pulls[pair] = pairs_.undrawn_share(pair) * math::square(weights_[pair] * residuals[pair] / (1 - leverage));
    }
    List<double> own = sums_by_centred_squares(pulls);
    const List<double> diagonal = sums_by_centred_squares(weights_);
    for (Index j = 0; j < own.size(); ++j) own[j] /= math::square(diagonal[j]);
    const double shared = leverage * math::mean(own);
    for (double& variance : own) variance = (1 - leverage) * variance + shared;
    return own;
  }

 private:
  [[nodiscard]] static double mean_leverage(const CoalitionPairs<>& pairs) {
    return math::ratio(pairs.players() - 1, pairs.size() - pairs.players());
  }

  /// Returns the direction in which the loss falls fastest, among those that sum to 0.
  [[nodiscard]] List<double> descent(const List<double>& residuals) const {
    List<double> direction = pairs_.table().transposed_times(times_weights(weights_, residuals));
    const double mean = math::mean(direction);
    for (double& entry : direction) entry -= mean;
    return direction;
  }

  /// Returns, for each player, the sum over the pairs of an entry times (s - m)^2, where m is the pair's mean sign.
  /// Since s^2 is 1, that is linear in s.
  [[nodiscard]] List<double> sums_by_centred_squares(List<double> entries) const {
    const List<double> means = pairs_.table().times(List<double>(pairs_.players(), math::ratio(1, pairs_.players())));
    double constant = 0;
    for (Index pair = 0; pair < entries.size(); ++pair) {
      constant += entries[pair] * (1 + math::square(means[pair]));
      entries[pair] *= -2 * means[pair];
    }
    List<double> sums = pairs_.table().transposed_times(entries);
    for (double& sum : sums) sum = std::max(sum + constant, 0.0);
    return sums;
  }

  const CoalitionPairs<>& pairs_;
  const List<double>& weights_;
};

}  // namespace limpid::detail::kernel_shap
