#pragma once
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/tree_shap/carrier.hpp>
#include <limpid/detail/tree_shap/game.hpp>
#include <numeric>

// Carries contributions from the margin to the prediction. They are multiplied by the link's mean slope between the
// base value and the row's margin, so they keep their proportions and add up to the prediction. That is exact for
// a straight line, and otherwise only what can be done without a background.
namespace limpid::detail::tree_shap {

/// A link has no mean slope if it jumps, or if it moves or adds one output to another. A softmax has its own rule,
/// which does not reach through steps.
[[nodiscard]] inline bool has_mean_slope(const Link& link) {
  return is_continuous(link) && (!mixes_outputs(link) || (link.kind == LinkKind::softmax && link.steps.empty()));
}

LIMPID_DEFERRED
class LinkScaler {
 public:
  /// The game's link must have a mean slope.
  LinkScaler(const TreeGame& game, simd::Scratch<double>& scratch)
      : link_(game.model.link()),
        base_(game.base_margins.data()),
        outputs_(game.base_margins.size()),
        players_(game.players.size()),
        from_(scratch.reserve(3 * outputs_)),
        to_(from_ + outputs_),
        work_(to_ + outputs_) {}

  /// Rescales one row of `ShapValues::values` in place.
  void rescale(double* values) {
    for (Index k = 0; k < outputs_; ++k) {
      from_[k] = base_[k];
      to_[k] = base_[k] + std::accumulate(values + k * players_, values + (k + 1) * players_, 0.0);
    }
    if (link_.kind == LinkKind::softmax) {
      rescale_softmax(values);
    } else {
      rescale_each_output(values);
    }
  }

 private:
  void rescale_each_output(double* values) {
    constexpr double least_gap = 1e-6;  // Over a shorter one, rounding would spoil the difference quotient.
    double* const gaps = work_;
    for (Index k = 0; k < outputs_; ++k) {
      if (std::abs(to_[k] - from_[k]) < least_gap) {
        from_[k] = (from_[k] + to_[k] - least_gap) / 2;
        to_[k] = from_[k] + least_gap;
      }
      gaps[k] = to_[k] - from_[k];
    }
    link_.apply(from_, outputs_);
    link_.apply(to_, outputs_);
    for (Index k = 0; k < outputs_; ++k) {
      const double slope = (to_[k] - from_[k]) / gaps[k];
      for (Index j = 0; j < players_; ++j) values[k * players_ + j] *= slope;
    }
  }

  /// With L the logarithmic means of the classes' probabilities at both ends, the change of the probabilities is
  /// exactly (diag(L) - L L' / sum(L)) times the change of the margins. Two classes give the sigmoid's rule.
  void rescale_softmax(double* values) {
    to_log_probabilities(from_);
    to_log_probabilities(to_);
    double* const means = work_;
    for (Index k = 0; k < outputs_; ++k) {
      const double gap = std::abs(to_[k] - from_[k]);
      means[k] = std::exp(std::max(to_[k], from_[k])) * (gap > 0 ? -std::expm1(-gap) / gap : 1);
    }
    const double total = std::accumulate(means, means + outputs_, 0.0);
    for (Index j = 0; j < players_; ++j) {
      double common = 0;
      for (Index k = 0; k < outputs_; ++k) common += means[k] / total * values[k * players_ + j];
      for (Index k = 0; k < outputs_; ++k) {
        values[k * players_ + j] = link_.scale * means[k] * (values[k * players_ + j] - common);
      }
    }
  }

  void to_log_probabilities(double* margins) const {
    for (Index k = 0; k < outputs_; ++k) margins[k] *= link_.scale;
    const double largest = *std::max_element(margins, margins + outputs_);
    double total = 0;
    for (Index k = 0; k < outputs_; ++k) total += std::exp(margins[k] - largest);
    for (Index k = 0; k < outputs_; ++k) margins[k] = margins[k] - largest - std::log(total);
  }

  const Link& link_;
  const double* base_;
  Index outputs_;
  Index players_;
  // These have a number for each output. The first two start as the margins of the base value and of the row.
  double* from_;
  double* to_;
  double* work_;
};

}  // namespace limpid::detail::tree_shap
