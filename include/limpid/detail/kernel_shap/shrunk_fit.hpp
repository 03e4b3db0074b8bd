#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/games/steps.hpp>
#include <limpid/detail/kernel_shap/readings.hpp>
#include <limpid/detail/kernel_shap/shrinkage.hpp>

namespace limpid::detail::kernel_shap {

/// More stages than these gain little.
inline constexpr Index final_stages = 4;

/// The Bayesian regression of one output's readings, of which there may be fewer than players. It uses generalised
/// approximate message passing, whose steps are four products with the table of signs, with no matrix to factorise.
///
/// A step predicts each reading as if it had been left out of the fit. What those predictions miss sets the noise, so
/// the errors rest on held-out residuals. The misses then give each coefficient a measurement with a normal error,
/// which `Shrinkage` turns into its posterior. That the coefficients sum to `of_everybody` is one more reading.
LIMPID_DEFERRED
class ShrunkFit {
 public:
  /// `readings` must outlive it. `targets` has a number for each. Each of the `stages` renews the controls.
  ShrunkFit(const Readings<>& readings, List<double> targets, double of_everybody, Index stages,
            const Execution& execution)
      : readings_(readings),
        unit_(std::max(largest_size(targets), std::abs(of_everybody))),
        targets_(std::move(targets)) {
    if (unit_ > 0) {
      for (double& target : targets_) target /= unit_;
      of_everybody_ = of_everybody / unit_;
    }
    const auto players = static_cast<double>(readings.players());
    state_.linear.means.assign(readings.players(), of_everybody_ / players);
    state_.linear.variances.assign(readings.players(), 0.0);
    state_.pulls.assign(targets_.size(), 0.0);
    state_.misses = state_.pulls;
    for (Index stage = 0; stage < stages && unit_ > 0; ++stage) {
      check_cancel(execution);
      run_stage(/*has_direction=*/stage > 0);
    }
  }

  /// Returns the mean square of what the held-out predictions miss of one kind of reading, in a unit of its own.
  [[nodiscard]] double missed(Part part) const {
    double squares = 0;
    Index count = 0;
    for (Index i = 0; i < targets_.size(); ++i) {
      if (readings_.part(i) != part) continue;
      squares += math::square(state_.misses[i]);
      ++count;
    }
    return squares / static_cast<double>(std::max<Index>(count, 1));
  }

  /// Returns the values, which add up, and their standard errors. `flat_height` is the height of an effect that a game
  /// may hide whose worths have all been the same.
  [[nodiscard]] games::Estimate estimate(double flat_height) const {
    // The prior and the noise are themselves estimates, which the posterior does not allow for.
    constexpr double allowance = 1.15;
    const Beliefs& linear = state_.linear;
    const auto coalitions = static_cast<double>(targets_.size());
    const double shortfall = of_everybody_ - math::sum(linear.means);
    const auto players = static_cast<double>(linear.means.size());
    const double in_common = level_variance(shortfall, math::sum(linear.variances)) / players + least_variance;
    const double all_variances = math::sum(linear.variances) + players * in_common;
    double height = root_mean_square(linear.means);
    for (Index i = 0; i < readings_.draws(); ++i) {
      height = std::max(height, std::abs(state_.misses[i]) * readings_.spread(i));
    }
    const double least = std::max(games::least_error(unit_ > 0 ? 2 * unit_ * height : flat_height, coalitions),
                                  2 * unit_ * jump_at_ends() / players);
    games::Estimate result;
    for (Index j = 0; j < linear.means.size(); ++j) {
      const double share = (linear.variances[j] + in_common) / all_variances;
      result.values.push_back(2 * unit_ * (linear.means[j] + share * shortfall));
      result.errors.push_back(std::max(least, 2 * unit_ * allowance * std::sqrt(linear.variances[j])));
    }
    return result;
  }

 private:
  /// The share of the way that a step goes. The method assumes a large random table, and would swing on a small one.
  static constexpr double damping = 0.6;
  static constexpr double least_variance = 1e-24;  // The targets are at most 1, so less is rounding error.

  struct State {
    Beliefs linear{};
    Beliefs of_controls{};
    List<double> misses{};   ///< Each reading less its held-out prediction.
    List<double> weights{};  ///< The inverse of each miss's variance.
    List<double> pulls{};    ///< Each miss times its weight.
    double sum_weight = 0;   ///< These two are the same for the sum of the coefficients.
    double sum_pull = 0;
  };

  /// Returns how far the draws that are nearest to the ends lie from them. All players share such a jump, but so few
  /// draws cannot tell whether all have a part in it.
  [[nodiscard]] double jump_at_ends() const {
    constexpr Index nearest = 6;
    List<double> tilts;
    for (Index i = 0; i < readings_.draws(); ++i) tilts.push_back(readings_.tilt(i));
    double jump = 0;
    for (const Index i : largest_by_size(tilts, nearest))
      jump = std::max(jump, std::abs(targets_[i]) * readings_.spread(i));
    return jump;
  }

  /// No x sees what all coefficients have in common, such as their shares of a jump at the empty coalition. A miss of
  /// their sum that is far beyond its `variance` is put down to such a level, and this returns the level's variance.
  [[nodiscard]] static double level_variance(double miss, double variance) {
    constexpr double by_chance = 4;  // Two standard deviations.
    return std::max(0.0, math::square(miss) - by_chance * variance);
  }

  /// The controls start from their least squares fit, so that a stage does not begin by taking them for noise.
  void renew_controls(bool has_direction) {
    const List<double> own_pull = times_weights(state_.pulls, readings_.times(state_.linear.variances, 2));
    controls_ =
        readings_.controls(has_direction ? state_.linear.means : List<double>(readings_.players(), 0.0), own_pull);
    List<double> rest = targets_;
    const List<double> fitted = readings_.times(state_.linear.means, 1);
    for (Index i = 0; i < fitted.size(); ++i) rest[i] += own_pull[i] - fitted[i];
    control_centres_.clear();
    for (const List<double>& control : controls_) {
      control_centres_.push_back(math::dot(control.data(), rest.data(), rest.size()) /
                                 static_cast<double>(rest.size()));
      add_multiple(rest, -control_centres_.back(), control);
    }
    state_.of_controls = {.means = control_centres_, .variances = List<double>(controls_.size(), 0.0)};
    control_prior_ = {};
    linear_centres_ = state_.linear.means;
    if (has_direction) return;
    const double each = math::square(root_mean_square(rest)) / static_cast<double>(readings_.players());
    state_.linear.variances.assign(readings_.players(), each);
  }

  void run_stage(bool has_direction) {
    constexpr Index steps = 15;
    constexpr double most_setback = 1.5;  // A loss this many times the best one shows that the steps have run away.
    renew_controls(has_direction);
    State best = state_;
    double least_loss = infinity;
    for (Index step = 0;; ++step) {
      predict_readings();
      const double loss = math::dot(state_.misses.data(), state_.misses.data(), readings_.draws());
      // Before the first step the beliefs are the start's, which say nothing of single players.
      if (loss < least_loss && (step > 0 || has_direction)) {
        least_loss = loss;
        best = state_;
      }
      if (step == steps) {
        if (!(loss <= most_setback * least_loss)) state_ = std::move(best);
        return;
      }
      update_coefficients();
    }
  }

  void predict_readings() {
    constexpr double least_noise_share = 0.05;  // Of the misses, so that no reading is trusted blindly.
    const Index count = targets_.size();
    List<double> predicted = readings_.times(state_.linear.means, 1);
    List<double> variances = readings_.times(state_.linear.variances, 2);
    predicted.resize(count);
    variances.resize(count);
    for (Index k = 0; k < controls_.size(); ++k) {
      add_multiple(predicted, state_.of_controls.means[k], controls_[k]);
      add_multiple(variances, state_.of_controls.variances[k], times_weights(controls_[k], controls_[k]));
    }
    List<double> explained(3, 0.0);  // For each kind of reading, the summed variances of the predictions.
    List<double> counts(3, 0.0);
    const auto kind = [this](Index reading) { return static_cast<Index>(readings_.part(reading)); };
    for (Index i = 0; i < count; ++i) {
      variances[i] = std::max(variances[i], 0.0);
      state_.misses[i] = targets_[i] - predicted[i] + variances[i] * state_.pulls[i];
      explained[kind(i)] += variances[i];
      ++counts[kind(i)];
    }
    List<double> noises;
    for (const Part part : {Part::odd, Part::even, Part::whole}) {
      const double all = missed(part);
      const double uncertainty = explained[noises.size()] / std::max(counts[noises.size()], 1.0);
      noises.push_back(std::max({all - uncertainty, least_noise_share * all, least_variance}));
    }

    const double rate = state_.weights.empty() ? 1 : damping;
    const auto move = [rate](double miss, double variance, double& weight, double& pull) {
      weight += rate * (1 / variance - weight);
      pull += rate * (miss / variance - pull);
    };
    state_.weights.resize(count);
    for (Index i = 0; i < count; ++i) {
      move(state_.misses[i], variances[i] + noises[kind(i)], state_.weights[i], state_.pulls[i]);
    }
    const double sum_variance = math::sum(state_.linear.variances);
    const double sum_miss = of_everybody_ - math::sum(state_.linear.means) + sum_variance * state_.sum_pull;
    const double sum_noise = level_variance(sum_miss, sum_variance) + least_noise_share * missed(Part::odd);
    move(sum_miss, sum_variance + sum_noise + least_variance, state_.sum_weight, state_.sum_pull);
  }

  void update_coefficients() {
    List<double> pulls = readings_.transposed_times(state_.pulls, 1);
    List<double> weights = readings_.transposed_times(state_.weights, 2);
    for (double& pull : pulls) pull += state_.sum_pull;
    for (double& weight : weights) weight += state_.sum_weight;
    update(pulls, weights, linear_prior_, linear_centres_, state_.linear);

    pulls.clear();
    weights.clear();
    for (const List<double>& control : controls_) {
      pulls.push_back(math::dot(control.data(), state_.pulls.data(), control.size()));
      weights.push_back(weighted_squares(state_.weights, control));
    }
    update(pulls, weights, control_prior_, control_centres_, state_.of_controls);
  }

  /// Takes each coefficient's summed pulls and weights. `centres` are the means, damped as the pulls are.
  static void update(const List<double>& pulls, const List<double>& weights, Shrinkage<>& prior, List<double>& centres,
                     Beliefs& beliefs) {
    for (Index j = 0; j < pulls.size(); ++j) {
      centres[j] += damping * (beliefs.means[j] - centres[j]);
      beliefs.means[j] = centres[j] + pulls[j] / weights[j];
      beliefs.variances[j] = 1 / weights[j];
    }
    beliefs = prior.posterior(std::move(beliefs));
  }

  const Readings<>& readings_;
  double unit_;  // The targets, and all that is fitted to them, are divided by this.
  List<double> targets_;
  double of_everybody_ = 0;
  List<List<double>> controls_;
  Shrinkage<> linear_prior_;
  Shrinkage<> control_prior_;
  List<double> linear_centres_;
  List<double> control_centres_;
  State state_;
};

}  // namespace limpid::detail::kernel_shap
