#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <limpid/detail/partition/overview.hpp>

// How the credit of a group of two divides between its members.
//
// A cut gives the first member some of the context's gain. What it gets beyond its share by size is the cut's *excess*,
// and its credit is its share of the group's plus the mean excess of all cuts. The cuts that were made count as they
// are. The others are predicted by a Bayesian regression on three terms:
//
//   - the context's gain, since a member tends to take the same part of it everywhere, as under a sigmoid;
//   - the activity that the context inherits, which carries members that cancel where the gain is near 0;
//   - the context's activity, with the sign of who comes first, since members that need or replace each other favour
//     the same place everywhere.
//
// Before any cut this shares by size, and after the last it is exact.
namespace limpid::detail::partition {

// The prior variances of the three slopes, and that of the noise, at an unrest of 1. The noise falls faster than the
// unrest, since a nearly additive game repays trust. These and the engine's other constants gave the least error on
// synthetic games and an image classifier, and the optimum is flat.
inline constexpr double gain_variance = 2.5;
inline constexpr double inherited_variance = 0.3;
inline constexpr double order_variance = 0.6;
inline constexpr double noise_variance = 1.5;

using Terms = std::array<double, 3>;

[[nodiscard]] inline double dot(const Terms& a, const Terms& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// What is known of a context before it is cut.
struct Signs {
  double gain = 0;
  double inherited = 0;
  double activity = 0;

  /// Returns the terms of the cut in which member `leader` comes first.
  [[nodiscard]] Terms terms(std::size_t leader) const { return {gain, inherited, leader == 0 ? activity : -activity}; }
};

class Division {
 public:
  Division() = default;

  /// `mean` holds the means over all the group's contexts, and `chance` is that of a single cut.
  Division(const Signs& mean, double chance, double unrest)
      : spread_{{{gain_variance, 0, 0}, {0, inherited_variance, 0}, {0, 0, order_variance * unrest}}},
        uncut_{mean.gain, mean.inherited, 0},
        uncut_activity_(mean.activity),
        chance_(chance),
        noise_(noise_variance * unrest * std::sqrt(unrest)) {}

  /// Takes in a cut. The variances do not depend on its excess, so a planned cut may come with any.
  void add(const Signs& context, std::size_t leader, double excess) {
    const Terms terms = context.terms(leader);
    const Terms along = times_spread(terms);
    const double variance = variance_of(context, terms, along);
    const double surprise = excess - dot(slopes_, terms);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      slopes_[i] += along[i] * surprise / variance;
      for (std::size_t j = 0; j < terms.size(); ++j) spread_[i][j] -= along[i] * along[j] / variance;
      uncut_[i] -= chance_ * terms[i];
    }
    uncut_activity_ -= chance_ * context.activity;
    uncut_chance_ -= chance_;
    known_ += chance_ * excess;
  }

  /// Returns the mean excess of all cuts.
  [[nodiscard]] double excess() const { return known_ + (is_complete() ? 0 : dot(slopes_, uncut_)); }

  /// Returns how much more of a change in the group's credit goes to the first member than its size would give it.
  [[nodiscard]] double lean() const { return slopes_[0]; }

  /// Returns the variance of `excess`.
  [[nodiscard]] double variance() const {
    if (is_complete()) return 0;
    const double of_slopes = std::max(0.0, dot(uncut_, times_spread(uncut_)));
    return of_slopes + noise_ * uncut_activity_ * uncut_activity_ * chance_ / uncut_chance_;
  }

  /// Returns by how much a cut would lower `variance`.
  [[nodiscard]] double promise(const Signs& context, std::size_t leader) const {
    const Terms terms = context.terms(leader);
    const Terms along = times_spread(terms);
    const double covariance = dot(uncut_, along) + chance_ * noise_of(context);
    return covariance * covariance / variance_of(context, terms, along);
  }

 private:
  /// Chances are powers of two, so their sum is exact.
  [[nodiscard]] bool is_complete() const { return uncut_chance_ <= 0; }

  [[nodiscard]] double noise_of(const Signs& context) const { return noise_ * context.activity * context.activity; }

  [[nodiscard]] Terms times_spread(const Terms& terms) const {
    return {dot(spread_[0], terms), dot(spread_[1], terms), dot(spread_[2], terms)};
  }

  [[nodiscard]] double variance_of(const Signs& context, const Terms& terms, const Terms& along) const {
    return std::max(0.0, dot(terms, along)) + noise_of(context);
  }

  Terms slopes_{};
  std::array<Terms, 3> spread_{};  // The covariance of the slopes.
  Terms uncut_{};                  // The terms of the cuts not yet made, each times its chance, summed.
  double uncut_activity_ = 0;
  double uncut_chance_ = 1;
  double chance_ = 0;
  double noise_ = 0;  // The variance of an excess around the regression, for an activity of 1.
  double known_ = 0;  // The part of the mean excess that comes from the cuts that were made.
};

}  // namespace limpid::detail::partition
