#pragma once
#include <array>
#include <cassert>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/lime/term_products.hpp>
#include <limpid/detail/math/lattice.hpp>

namespace limpid::detail::lime {

/// Further columns of the regression, which soak up the model's curvature. Under the normal distribution each has mean
/// 0 and no linear part, so they take noise out of the slopes and leave their expected values as they are.
///
/// The strongest terms each get a hinge at every octile, and the very strongest also a product for each pair.
LIMPID_DEFERRED
class Controls {
 public:
  /// `terms` are those of the regression.
  Controls(const Neighbourhood& samples, const List<Index>& terms)
      : normal_sd_(samples.normal_sd),
        curved_(strongest(samples, terms)),
        paired_(std::min(most_paired, curved_.size())) {
    assert(curved_.size() <= most_curved);
    for (std::size_t k = 0; k < octiles.size(); ++k) {
      knots_[k] = {
          .at = octiles[k], .density = math::normal_density(octiles[k]), .above = math::normal_above(octiles[k])};
    }
  }

  [[nodiscard]] Index size() const { return curved_.size() * std::ssize(octiles) + paired_ * (paired_ - 1) / 2; }

  /// Writes the `size()` controls of one sample, given its offsets in those terms.
  void write(const double* offsets, double* out) const {
    std::array<double, most_curved> squashed{};
    for (Index c = 0; c < curved_.size(); ++c) {
      const double u = offsets[curved_[c]] / normal_sd_;
      for (const Knot& knot : knots_) {
        // This is max(u - at, 0) without a branch. Its mean and its linear part are then taken away.
        const double hinge = (u - knot.at + std::abs(u - knot.at)) / 2;
        *out++ = hinge - knot.density + (knot.at - u) * knot.above;
      }
      squashed[static_cast<std::size_t>(c)] = u / std::sqrt(1 + u * u);
    }
    // The squashed values are odd and independent, so their products have neither a mean nor a linear part.
    for (std::size_t a = 0; a < static_cast<std::size_t>(paired_); ++a) {
      for (std::size_t b = 0; b < a; ++b) *out++ = squashed[a] * squashed[b];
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

  struct Knot {
    double at = 0;
    double density = 0;  // The standard normal density there.
    double above = 0;    // The chance of a larger value.
  };

  /// Returns the normal terms that vary most with the prediction, as many as there are samples to spare for.
  [[nodiscard]] static List<Index> strongest(const Neighbourhood& samples, const List<Index>& terms) {
    const double centre = math::mean(samples.changes);
    List<double> changes = samples.changes;
    for (double& change : changes) change -= centre;
    List<Index> normal;
    List<double> strengths;
    for (Index position = 0; position < terms.size(); ++position) {
      const Term& term = samples.terms[terms[position]];
      if (!term.is_normal) continue;
      normal.push_back(position);
      strengths.push_back(dot(term, changes));
    }
    const Index spare_samples = samples.samples() - 2 * terms.size();
    List<Index> chosen = largest_by_size(strengths, std::min(most_curved, spare_samples / spare_samples_per_curved));
    for (Index& position : chosen) position = normal[position];
    return chosen;
  }

  double normal_sd_;
  List<Index> curved_;  // The positions of the terms with hinges, strongest first.
  Index paired_;        // So many of them have products too.
  std::array<Knot, octiles.size()> knots_{};
};

}  // namespace limpid::detail::lime
