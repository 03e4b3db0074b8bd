#pragma once
#include <limpid/detail/proofs/subject.hpp>

// subject.hpp says how the engine works, and defines its words.
namespace limpid::detail::proofs {

/// Bounds how far a prediction can rise over a pair, given the most that a contrast can gain. Behind a curved link that
/// depends on the *start*: the contrast's value at the pair's first row. The subject must outlive it.
LIMPID_DEFERRED
class Rise {
 public:
  Rise(const Subject<>& subject, Index output, double most_gain)
      : subject_(subject),
        output_(output),
        sign_(subject.link.direction_of(output) == Direction::falling ? -1 : 1),
        most_gain_(most_gain) {
    if (subject.link.is_plain_softmax()) {
      // The log-odds of a class gain no more than its best contrast, and the sigmoid is steepest in the middle.
      most_ = std::tanh(most_gain * per_sum() / 4) * (1 + softmax_rounding) + softmax_rounding;
      return;
    }
    const Range sums = subject.link.sizes().range(output);
    all_ = starts_ = sign_ > 0 ? sums : Range{-sums.upper, -sums.lower};
    most_ = height_at(all_.upper) - height_at(all_.lower);
    if (outputs::is_affine(subject.trees.link()) && most_ > 0) {
      const double size = std::max(std::abs(height_at(all_.lower)), std::abs(height_at(all_.upper)));
      most_ = std::min(most_, most_ * most_gain / (all_.upper - all_.lower) + affine_rounding * size);
    }
  }

  /// Draws the conclusions from a pair that rises by `effect`, for all pairs that rise by more.
  void raise_to(double effect) {
    if (subject_.link.is_plain_softmax()) {
      const double sure = std::max(0.0, effect - softmax_rounding) / (1 + softmax_rounding);
      least_gain_ = 4 * std::atanh(sure) / per_sum();
      return;
    }
    constexpr int zooms = 3;
    for (int zoom = 1; zoom <= zooms && most_ > effect; ++zoom) narrow(effect, zoom == zooms);
  }

  /// Returns a rise that no pair exceeds, unless the last effect does.
  [[nodiscard]] double most() const { return most_; }

  [[nodiscard]] double least_gain() const { return least_gain_; }

  /// Returns the starts that are left. For softmax they are not known, and this is infinite.
  [[nodiscard]] Range starts() const { return starts_; }

  /// About the effort of one `raise_to`.
  static constexpr Index visits = 200'000;

 private:
  static constexpr double softmax_rounding = 1e-12;
  static constexpr double affine_rounding = 64 * std::numeric_limits<double>::epsilon();
  static constexpr Index slabs = 128;

  [[nodiscard]] double per_sum() const { return subject_.trees.link().scale / subject_.trees.parts().divisor; }

  [[nodiscard]] double height_at(double contrast) const {
    return subject_.link.prediction_at(output_, sign_ * contrast);
  }

  /// Cuts the starts into slabs, and drops those at either end from which no gain rises by more than `effect`.
  void narrow(double effect, bool finds_gain) {
    Range left{.lower = infinity, .upper = -infinity};
    double most = effect;
    double least_gain = infinity;
    const auto edge = [&](Index i) { return std::lerp(starts_.lower, starts_.upper, math::ratio(i, slabs)); };
    for (Index i = 0; i < slabs; ++i) {
      const double start = height_at(edge(i));
      const double top = std::min(all_.upper, std::nextafter(edge(i + 1) + most_gain_, infinity));
      const auto falls_short = [&](double end) { return height_at(end) - start <= effect; };
      if (falls_short(top)) continue;
      most = std::max(most, height_at(top) - start);
      left = {std::min(left.lower, edge(i)), edge(i + 1)};
      if (finds_gain) least_gain = std::min(least_gain, math::last_where(edge(i), top, falls_short) - edge(i + 1));
    }
    most_ = std::min(most_, most);
    if (left.lower > left.upper) return;
    starts_ = left;
    if (finds_gain) least_gain_ = std::max(least_gain_, least_gain);
  }

  const Subject<>& subject_;
  Index output_;
  double sign_;
  double most_gain_;
  Range all_;  // The contrast never leaves this.
  Range starts_;
  double most_ = infinity;
  double least_gain_ = 0;
};

}  // namespace limpid::detail::proofs
