#pragma once
#include <array>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/lime/term_products.hpp>
#include <optional>

namespace limpid::detail::lime {

/// Further columns of the regression, which soak up the model's curvature. Each has mean 0 and no linear part, and is 0
/// where its spread has been left, so they take noise out of the slopes and leave their expected values as they are.
///
/// The strongest terms each get a hinge at every octile, and the very strongest also a product for each pair.
LIMPID_DEFERRED
class Controls {
 public:
  /// `terms` are those of the regression. The samples must outlive it.
  Controls(const Neighbourhood& samples, const List<Index>& terms) : normal_sd_(samples.normal_sd) {
    for (const Index t : strongest(samples, terms)) {
      const Curve& curve = curves_.emplace_back(curve_of(samples.terms[t], samples.samples()));
      size_ += curve.hinges.size();
      if (!curve.hinges.empty() && paired_ < most_paired) size_ += paired_++;
    }
  }

  [[nodiscard]] Index size() const { return size_; }

  /// Writes the `size()` controls of one sample.
  void write(Index sample, double* out) const {
    std::array<double, most_paired> squashed{};
    std::size_t paired = 0;
    for (const Curve& curve : curves_) {
      const double u = curve.offsets[sample] / normal_sd_;
      const double presence = curve.is_in_spread[sample];
      for (const Hinge& hinge : curve.hinges) *out++ = presence * (bend(u, hinge.at) - hinge.base - hinge.slope * u);
      if (curve.hinges.empty() || paired == squashed.size()) continue;
      // The squashed values are centred and independent, so their products have neither a mean nor a linear part.
      squashed[paired] = presence * (squash(u) - curve.mean_squashed);
      for (std::size_t other = 0; other < paired; ++other) *out++ = squashed[paired] * squashed[other];
      ++paired;
    }
  }

 private:
  // More controls remove more noise, but each costs time and a degree of freedom. These allow 56 hinges and 15
  // products.
  static constexpr Index most_curved = 8;
  static constexpr Index most_paired = 6;
  static constexpr Index spare_samples_per_curved = 100;

  /// The standard normal distribution's octiles, to two decimals.
  static constexpr std::array<double, 7> octiles{-1.15, -0.67, -0.32, 0.0, 0.32, 0.67, 1.15};

  /// A bend, and the line that fits it best.
  struct Hinge {
    double at = 0;
    double base = 0;
    double slope = 0;
  };

  struct Curve {
    const double* offsets = nullptr;
    List<char> is_in_spread{};
    List<Hinge> hinges{};
    double mean_squashed = 0;
  };

  /// This is max(u - at, 0) without a branch.
  [[nodiscard]] static double bend(double u, double at) { return (u - at + std::abs(u - at)) / 2; }
  [[nodiscard]] static double squash(double u) { return u / std::sqrt(1 + u * u); }

  [[nodiscard]] Curve curve_of(const Term& term, Index count) const {
    Curve curve{.offsets = term.dense.data(), .is_in_spread = List<char>(count, 1)};
    for (const Index n : term.sparse.samples) curve.is_in_spread[n] = 0;
    List<double> values(curve.offsets, curve.offsets + count);
    for (double& u : values) {
      u /= normal_sd_;
      curve.mean_squashed += squash(u) / static_cast<double>(count);
    }
    const double mean = math::mean(values);
    const double variance = math::square(math::standard_deviation(values));
    if (variance == 0) return curve;
    for (const double at : octiles) {
      if (const std::optional<Hinge> hinge = hinge_at(at, values, mean, variance)) curve.hinges.push_back(*hinge);
    }
    return curve;
  }

  /// There is none where bounds or steps leave the values so few that the bend is a line over them.
  [[nodiscard]] static std::optional<Hinge> hinge_at(double at, const List<double>& values, double mean,
                                                     double variance) {
    constexpr double least_curved_share = 1e-6;  // Of the variance. It lies far above the rounding of these sums.
    double sum = 0;
    double squares = 0;
    double products = 0;
    for (const double u : values) {
      const double bent = bend(u, at);
      sum += bent;
      squares += bent * bent;
      products += bent * (u - mean);
    }
    const auto count = static_cast<double>(values.size());
    const double slope = products / count / variance;
    const double curved = squares / count - math::square(sum / count) - slope * slope * variance;
    if (curved <= least_curved_share * variance) return std::nullopt;
    return Hinge{.at = at, .base = sum / count - slope * mean, .slope = slope};
  }

  /// Returns the spreads that vary most with the prediction, as many as there are samples to spare for.
  [[nodiscard]] static List<Index> strongest(const Neighbourhood& samples, const List<Index>& terms) {
    const double centre = math::mean(samples.changes);
    List<double> changes = samples.changes;
    for (double& change : changes) change -= centre;
    List<Index> spreads;
    List<double> strengths;
    for (const Index t : terms) {
      if (!samples.terms[t].is_even_spread) continue;
      spreads.push_back(t);
      strengths.push_back(dot(samples.terms[t], changes));
    }
    const Index spare_samples = samples.samples() - 2 * terms.size();
    List<Index> chosen = largest_by_size(strengths, std::min(most_curved, spare_samples / spare_samples_per_curved));
    for (Index& position : chosen) position = spreads[position];
    return chosen;
  }

  double normal_sd_;
  List<Curve> curves_;  // The strongest comes first.
  Index paired_ = 0;    // So many of them have products too.
  Index size_ = 0;
};

}  // namespace limpid::detail::lime
