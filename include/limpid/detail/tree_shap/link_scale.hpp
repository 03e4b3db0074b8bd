#pragma once
#include <limpid/models/link.hpp>
#include <numeric>

// Carries contributions from the margin to the prediction. They are multiplied by the link's mean slope between the
// base value and the row's margin, so they keep their proportions and add up to the prediction.

namespace limpid::detail::tree_shap {

[[nodiscard]] inline bool has_mean_slope(const Link& link) {
  return link.kind != LinkKind::step && link.kind != LinkKind::sorted && link.kind != LinkKind::expectiles;
}

class LinkScaler {
 public:
  /// The link must have a mean slope.
  void set(const Link& link, const List<double>& base, Index players) {
    link_ = link;
    base_ = base;
    players_ = players;
    from_ = to_ = slopes_ = base;
  }

  /// In place, on one row of `ShapValues::values`.
  void rescale(double* values) {
    const Index outputs = base_.size();
    for (Index k = 0; k < outputs; ++k) {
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
    for (Index k = 0; k < base_.size(); ++k) {
      if (std::abs(to_[k] - from_[k]) < least_gap) {
        from_[k] = (from_[k] + to_[k] - least_gap) / 2;
        to_[k] = from_[k] + least_gap;
      }
      slopes_[k] = to_[k] - from_[k];
    }
    link_.apply(from_.data(), base_.size());
    link_.apply(to_.data(), base_.size());
    for (Index k = 0; k < base_.size(); ++k) {
      const double slope = (to_[k] - from_[k]) / slopes_[k];
      for (Index j = 0; j < players_; ++j) values[k * players_ + j] *= slope;
    }
  }

  /// With L the logarithmic means of the classes' probabilities at both ends, the change of the probabilities is
  /// exactly (diag(L) - L L' / sum(L)) times the change of the margins. Two classes give the sigmoid's rule.
  void rescale_softmax(double* values) {
    to_log_probabilities(from_);
    to_log_probabilities(to_);
    for (Index k = 0; k < base_.size(); ++k) {
      const double gap = std::abs(to_[k] - from_[k]);
      slopes_[k] = std::exp(std::max(to_[k], from_[k])) * (gap > 0 ? -std::expm1(-gap) / gap : 1);
    }
    const double total = std::accumulate(slopes_.begin(), slopes_.end(), 0.0);
    for (Index j = 0; j < players_; ++j) {
      double common = 0;
      for (Index k = 0; k < base_.size(); ++k) common += slopes_[k] / total * values[k * players_ + j];
      for (Index k = 0; k < base_.size(); ++k) {
        values[k * players_ + j] = link_.scale * slopes_[k] * (values[k * players_ + j] - common);
      }
    }
  }

  void to_log_probabilities(List<double>& margins) const {
    for (double& margin : margins) margin *= link_.scale;
    const double largest = *std::max_element(margins.begin(), margins.end());
    double total = 0;
    for (const double margin : margins) total += std::exp(margin - largest);
    for (double& margin : margins) margin = margin - largest - std::log(total);
  }

  Link link_;
  List<double> base_;
  Index players_ = 0;
  List<double> from_;
  List<double> to_;
  List<double> slopes_;
};

}  // namespace limpid::detail::tree_shap
