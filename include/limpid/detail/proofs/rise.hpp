#pragma once
#include <limpid/detail/proofs/pairs.hpp>

// subject.hpp says how the engine works, and defines its words.
namespace limpid::detail::proofs {

/// Bounds how far a prediction can rise over a pair, given the most that a contrast can gain. Behind a curved link that
/// depends on the *start*: the contrast's value at the pair's first row. The subject and the pairs must outlive it.
LIMPID_DEFERRED
class Rise {
 public:
  Rise(const Subject<>& subject, const Pairs<>& pairs, Index output, List<double> contrast, double most_gain)
      : link_(subject.link),
        pairs_(pairs),
        output_(output),
        contrast_(std::move(contrast)),
        most_gain_(most_gain),
        scale_(subject.trees.link().scale) {
    if (has_log_odds()) {
      // The log-odds of a class gain no more than its best contrast, and the sigmoid is steepest in the middle.
      most_ = std::min(1.0, std::tanh(most_gain / link_.sum_per_logit() / 4) + rounding);
      return;
    }
    const Range sums = link_.sizes().range(output);
    all_ = starts_ = contrast_[output] > 0 ? sums : Range{-sums.upper, -sums.lower};
    most_ = height_at(all_.upper) - height_at(all_.lower);
    if (outputs::is_affine(subject.trees.link()) && most_ > 0) {
      const double size = std::max(std::abs(height_at(all_.lower)), std::abs(height_at(all_.upper)));
      most_ = std::min(most_, most_ * most_gain / (all_.upper - all_.lower) + rounding * size);
    }
  }

  /// Returns what a pair needs to rise by more than `effect`. That must not fall from one call to the next.
  [[nodiscard]] boxes::Conjunction needs_to_exceed(double effect, boxes::Effort& effort) {
    const double allowance = link_.sizes().allowance(contrast_);
    const double sure = std::max(std::numeric_limits<double>::min(), effect - rounding);
    if (link_.is_logistic()) return logistic_needs(sure, allowance);
    if (has_log_odds()) return {{pairs_.weights({1, 0}), 4 * std::atanh(sure) * link_.sum_per_logit() - allowance}};

    effort.spend(visits_to_narrow);
    for (int zoom = 1; zoom <= zooms && most_ > effect; ++zoom) narrow(effect, zoom == zooms);
    return {{pairs_.weights({1, 0}), least_gain_ - allowance},
            {pairs_.weights({0, 0}, contrast_), starts_.lower},
            {pairs_.weights({0, 0}, negated_contrast()), -starts_.upper}};
  }

  /// Draws the conclusion from the `ceiling` of a search for such pairs.
  void lower_to(double ceiling) {
    if (!link_.is_logistic()) return;
    const double gain = ceiling + link_.sizes().allowance(contrast_);
    most_ = std::min(most_, std::tanh(gain / link_.sum_per_logit() / 2) + rounding);
  }

  /// Returns a rise that no pair exceeds, unless the last effect does.
  [[nodiscard]] double most() const { return most_; }

 private:
  /// A generous bound on the rounding of a link, as a share of the size of its predictions.
  static constexpr double rounding = 1e-13;
  static constexpr Index slabs = 128;
  static constexpr int zooms = 3;
  static constexpr Index visits_to_narrow = 200'000;

  [[nodiscard]] bool has_log_odds() const { return link_.is_logistic() || link_.is_plain_softmax(); }

  [[nodiscard]] List<double> negated_contrast() const {
    List<double> negated = contrast_;
    for (double& weight : negated) weight = -weight;
    return negated;
  }

  /// The sigmoid rises by at least e from a to b just if (1 + e) exp(a - b) + e exp(-b) + e exp(a) is at most 1 - e,
  /// which is three soft inequalities. The first `least` rises slowest with e, so a ceiling for it bounds e.
  [[nodiscard]] boxes::Conjunction logistic_needs(double e, double allowance) const {
    const double softness = link_.sum_per_logit();
    const double least_margin = (std::log(e) - std::log1p(-e)) / scale_;
    const boxes::Inequality high = link_.on_sums(contrast_, least_margin);
    const boxes::Inequality low = link_.on_sums(negated_contrast(), least_margin);
    return {{pairs_.weights({1, 0}), 2 * std::atanh(e) * softness - allowance, softness},
            {pairs_.weights({1, 0}, high.weights), high.least - allowance, softness},
            {pairs_.weights({0, 0}, low.weights), low.least, softness}};
  }

  [[nodiscard]] double height_at(double contrast) const {
    return link_.prediction_at(output_, contrast_[output_] * contrast);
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

  const boxes::LinkShape<>& link_;
  const Pairs<>& pairs_;
  Index output_;
  List<double> contrast_;
  double most_gain_;
  double scale_;
  Range all_;  // The contrast never leaves this.
  Range starts_;
  double most_ = infinity;
  double least_gain_ = 0;
};

}  // namespace limpid::detail::proofs
