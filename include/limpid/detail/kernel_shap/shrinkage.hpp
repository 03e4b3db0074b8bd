#pragma once
#include <array>
#include <limpid/detail/kernel_shap/lists.hpp>

namespace limpid::detail::kernel_shap {

/// A mean and a variance for each of some coefficients.
struct Beliefs {
  List<double> means{};
  List<double> variances{};
};

/// A prior that is learned from the coefficients themselves, by expectation maximisation. It is a mixture of a spike at
/// 0 and of bells on either side, each half as far out and as wide as the one before. So it fits a few large
/// coefficients among zeros as well as many of one size, or of one sign.
LIMPID_DEFERRED
class Shrinkage {
 public:
  Shrinkage() { shares_.fill(1.0 / parts); }

  /// Takes a noisy measurement of each coefficient, with the variance of its noise. It moves the prior toward them, and
  /// returns the posterior.
  [[nodiscard]] Beliefs posterior(Beliefs measured) {
    const Index count = measured.means.size();
    place_bells(largest_size(measured.means));
    List<Parts> likelihoods(count);
    for (Index j = 0; j < count; ++j) likelihoods[j] = likelihoods_of(measured.means[j], measured.variances[j]);
    constexpr Index learning_steps = 3;
    for (Index step = 0; step < learning_steps; ++step) learn(likelihoods);

    for (Index j = 0; j < count; ++j) {
      const Parts chances = chances_of(likelihoods[j]);
      const double noise = measured.variances[j];
      Parts means{};
      double mean = 0;
      double variance = 0;
      for (std::size_t k = 0; k < parts; ++k) {
        const double trust = variances_[k] / (variances_[k] + noise);
        means[k] = centres_[k] + trust * (measured.means[j] - centres_[k]);
        mean += chances[k] * means[k];
        variance += chances[k] * trust * noise;
      }
      for (std::size_t k = 0; k < parts; ++k) variance += chances[k] * math::square(means[k] - mean);
      measured.means[j] = mean;
      measured.variances[j] = variance;
    }
    return measured;
  }

 private:
  static constexpr std::size_t bells_on_a_side = 12;
  static constexpr std::size_t parts = 2 * bells_on_a_side + 1;  // The spike is the last.
  using Parts = std::array<double, parts>;

  void place_bells(double centre) {
    constexpr double relative_variance = 0.3;  // Neighbours then overlap, and leave no gap between them.
    for (std::size_t k = 0; k + 1 < parts; k += 2, centre /= 2) {
      centres_[k] = centre;
      centres_[k + 1] = -centre;
      variances_[k] = variances_[k + 1] = relative_variance * centre * centre;
    }
  }

  /// They have a common factor, which keeps the largest from underflowing.
  [[nodiscard]] Parts likelihoods_of(double measured, double noise) const {
    constexpr double negligible_exponent = 40;
    Parts precisions{};
    Parts values{};
    for (std::size_t k = 0; k < parts; ++k) {
      precisions[k] = 1 / (variances_[k] + noise);
      values[k] = math::square(measured - centres_[k]) * precisions[k] / 2;
    }
    const double least = *std::min_element(values.begin(), values.end());
    for (std::size_t k = 0; k < parts; ++k) {
      values[k] = values[k] - least > negligible_exponent ? 0 : std::exp(least - values[k]) * std::sqrt(precisions[k]);
    }
    return values;
  }

  [[nodiscard]] Parts chances_of(Parts likelihoods) const {
    double total = 0;
    for (std::size_t k = 0; k < parts; ++k) total += likelihoods[k] *= shares_[k];
    const double scale = 1 / total;
    for (double& chance : likelihoods) chance *= scale;
    return likelihoods;
  }

  void learn(const List<Parts>& likelihoods) {
    constexpr double assumed_count = 0.1;  // No size is ever ruled out, so no variance is 0 for want of an example.
    Parts counts{};
    counts.fill(assumed_count);
    for (const Parts& of_one : likelihoods) {
      const Parts chances = chances_of(of_one);
      for (std::size_t k = 0; k < parts; ++k) counts[k] += chances[k];
    }
    const double total = static_cast<double>(likelihoods.size()) + assumed_count * parts;
    for (std::size_t k = 0; k < parts; ++k) shares_[k] = counts[k] / total;
  }

  Parts centres_{};
  Parts variances_{};
  Parts shares_{};
};

}  // namespace limpid::detail::kernel_shap
