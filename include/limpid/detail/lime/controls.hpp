#pragma once
#include <array>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/lime/term_products.hpp>
#include <limpid/detail/math/cross_products.hpp>

namespace limpid::detail::lime {

/// The standard normal distribution's octiles, to two decimals.
inline constexpr std::array<double, 7> octiles{-1.15, -0.67, -0.32, 0.0, 0.32, 0.67, 1.15};

/// The kernels below work on all the hinges of a term at once, in this many lanes.
inline constexpr std::size_t hinge_lanes = 8;
using PerHinge = std::array<double, hinge_lanes>;

/// A term's controls. With u its offset in normal SDs, each is the bend max(u - at, 0) less the line that fits it best.
struct Curve {
  const double* offsets = nullptr;
  double per_sd = 1;  ///< It turns an offset into u.
  List<char> is_in_spread{};
  Index hinges = 0;
  PerHinge at{};
  PerHinge base{};
  PerHinge slope{};
};

template <class P>
[[nodiscard]] LIMPID_INLINE P bend(const P& u, const P& at) {
  return if_greater(u, at, u - at, P::zero());
}

/// What the line through each bend is fitted from.
struct BendSums {
  PerHinge bends{};
  PerHinge squares{};
  PerHinge products{};  ///< These are with u less its mean.
};

/// The kernel that sums the bends of a curve over `count` samples.
struct SumBends {
  const Curve& curve;
  Index count;
  double mean;
  BendSums& sums;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    for (std::size_t lane = 0; lane < hinge_lanes; lane += Bytes / sizeof(double)) {
      const P at = P::load(&curve.at[lane]);
      P bends = P::zero();
      P squares = P::zero();
      P products = P::zero();
      for (Index n = 0; n < count; ++n) {
        const P u = P::all(curve.offsets[n] * curve.per_sd);
        const P bent = bend(u, at);
        bends = bends + bent;
        squares = multiply_add(bent, bent, squares);
        products = multiply_add(bent, u - P::all(mean), products);
      }
      bends.store(&sums.bends[lane]);
      squares.store(&sums.squares[lane]);
      products.store(&sums.products[lane]);
    }
  }
};

/// The kernel that writes the controls of `count` samples from `first` on, in rows that lie `stride` places apart. It
/// stores whole packs from left to right, so each overwrites what the one before wrote in excess.
struct WriteControls {
  const List<Curve>& curves;
  const List<double>& squashed;  ///< It has `hinge_lanes` numbers for each sample, of which the first `paired` count.
  Index paired;
  Index first;
  Index count;
  double* rows;
  Index stride;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    Index column = 0;
    for (const Curve& curve : curves) {
      for (Index hinge = 0; hinge < curve.hinges; hinge += P::size) {
        const P at = P::load(curve.at.data() + hinge);
        const P base = P::load(curve.base.data() + hinge);
        const P slope = P::load(curve.slope.data() + hinge);
        for (Index i = 0; i < count; ++i) {
          const P u = P::all(curve.offsets[first + i] * curve.per_sd);
          const P control = curve.is_in_spread[first + i] != 0 ? bend(u, at) - base - slope * u : P::zero();
          control.store(rows + i * stride + column + hinge);
        }
      }
      column += curve.hinges;
    }
    for (Index later = 1; later < paired; ++later) {
      for (Index earlier = 0; earlier < later; earlier += P::size) {
        for (Index i = 0; i < count; ++i) {
          const double* const values = squashed.data() + (first + i) * Index{hinge_lanes};
          (P::all(values[later]) * P::load(values + earlier)).store(rows + i * stride + column + earlier);
        }
      }
      column += later;
    }
  }
};

/// Further columns of the regression, which soak up the model's curvature. Each has mean 0 and no linear part, and is 0
/// where its spread has been left, so they take noise out of the slopes and leave their expected values as they are.
///
/// The strongest terms each get a hinge at every octile, and the very strongest also a product for each pair.
LIMPID_DEFERRED
class Controls {
 public:
  /// `terms` are those of the regression. The samples must outlive it.
  Controls(const Neighbourhood& samples, const List<Index>& terms) : count_(samples.samples()) {
    for (const Index t : strongest(samples, terms)) {
      const Curve& curve = curves_.emplace_back(curve_of(samples.terms[t], samples.normal_sd));
      size_ += curve.hinges;
      if (curve.hinges > 0 && paired_ < most_paired) pair_with_earlier(curve);
    }
  }

  [[nodiscard]] Index size() const { return size_; }

  /// Writes the `size()` controls of `count` samples from `first` on, from `column` on in the first rows of `block`.
  /// It also overwrites up to 7 cells after them, for which a padded table has room.
  void write(Index first, Index count, math::PaddedTable& block, Index column,
             simd::Simd simd = simd::widest_simd()) const {
    assert(count <= block.rows() && column + size_ <= block.cols());
    simd::dispatch(simd, WriteControls{.curves = curves_,
                                       .squashed = squashed_,
                                       .paired = paired_,
                                       .first = first,
                                       .count = count,
                                       .rows = block.row(0) + column,
                                       .stride = block.stride()});
  }

 private:
  // More controls remove more noise, but each costs time and a degree of freedom. These allow 56 hinges and 15
  // products.
  static constexpr Index most_curved = 8;
  static constexpr Index most_paired = 6;
  static constexpr Index spare_samples_per_curved = 100;

  [[nodiscard]] auto u_of(const Curve& curve) const {
    return Eigen::Map<const Eigen::ArrayXd>(curve.offsets, count_) * curve.per_sd;
  }

  /// A bend gets no hinge where bounds or steps leave the values so few that it is a line over them.
  [[nodiscard]] Curve curve_of(const Term& term, double normal_sd) const {
    constexpr double least_curved_share = 1e-6;  // Of the variance. It lies far above the rounding of these sums.
    Curve curve{.offsets = term.dense.data(), .per_sd = 1 / normal_sd, .is_in_spread = List<char>(count_, 1)};
    for (const Index n : term.sparse.samples) curve.is_in_spread[n] = 0;
    const double* const end = curve.offsets + count_;
    if (std::adjacent_find(curve.offsets, end, std::not_equal_to()) == end) return curve;
    const double mean = u_of(curve).mean();
    const double variance = (u_of(curve) - mean).square().mean();

    std::copy(octiles.begin(), octiles.end(), curve.at.begin());
    BendSums sums;
    simd::dispatch(simd::widest_simd(), SumBends{.curve = curve, .count = count_, .mean = mean, .sums = sums});
    const auto count = static_cast<double>(count_);
    for (std::size_t i = 0; i < octiles.size(); ++i) {
      const double mean_bend = sums.bends[i] / count;
      const double slope = sums.products[i] / count / variance;
      const double curved = sums.squares[i] / count - mean_bend * mean_bend - slope * slope * variance;
      if (!(curved > least_curved_share * variance)) continue;
      const auto hinge = static_cast<std::size_t>(curve.hinges++);
      curve.at[hinge] = octiles[i];
      curve.base[hinge] = mean_bend - slope * mean;
      curve.slope[hinge] = slope;
    }
    return curve;
  }

  /// The squashed values are centred and independent, so their products have neither a mean nor a linear part.
  void pair_with_earlier(const Curve& curve) {
    const Eigen::ArrayXd squashed = u_of(curve) / (1 + u_of(curve).square()).sqrt();
    const double mean = squashed.mean();
    squashed_.resize(count_ * Index{hinge_lanes}, 0.0);
    for (Index n = 0; n < count_; ++n) {
      if (curve.is_in_spread[n] != 0) squashed_[n * Index{hinge_lanes} + paired_] = squashed[n] - mean;
    }
    size_ += paired_++;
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

  Index count_;
  List<Curve> curves_;     // The strongest comes first.
  Index paired_ = 0;       // So many of them have products too.
  List<double> squashed_;  // `WriteControls` says how these lie.
  Index size_ = 0;
};

}  // namespace limpid::detail::lime
