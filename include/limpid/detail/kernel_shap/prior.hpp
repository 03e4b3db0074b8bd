#pragma once
#include <cassert>
#include <limpid/detail/kernel_shap/sinh_series.hpp>
#include <limpid/detail/kernel_shap/triples.hpp>
#include <limpid/detail/math/quadrature.hpp>

namespace limpid::detail::kernel_shap {

/// Replaces each x in the cells `first` to `last` - 1 of a padded row, and maybe in their neighbours, by
/// scale * sinh(x).
struct ScaledSinh {
  double scale;
  double* row;
  Index first;
  Index last;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    for (Index j = first / P::size * P::size; j < last; j += P::size) {
      const P x = P::load(row + j);
      (P::all(scale) * x * sinh_over_x(x * x)).store(row + j);
    }
  }
};

/// With x_j = u s_j tanh b_j, this kernel adds weight * (product(1 + x) + product(1 - x)) to each player's entry, where
/// the products go over the other players. That is twice the sum of product(x) over their subsets of even size. The
/// products are taken once over all players, and each divides its own factor out.
struct AddIntegrands {
  const math::PaddedTable& signs;  ///< Both tables have a row for each player, and a column for each coalition.
  const List<double>& tanhs;
  double u;
  double weight;
  math::PaddedTable& out;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    const P one = P::all(1);
    for (Index n = 0; n < out.cols(); n += P::size) {
      P with_plus = P::all(weight);
      P with_minus = with_plus;
      for (Index j = 0; j < tanhs.size(); ++j) {
        const P x = P::all(u * tanhs[j]) * P::load(signs.row(j) + n);
        with_plus = with_plus * (one + x);
        with_minus = with_minus * (one - x);
      }
      for (Index j = 0; j < tanhs.size(); ++j) {
        const P x = P::all(u * tanhs[j]) * P::load(signs.row(j) + n);
        ((with_plus * (one - x) + with_minus * (one + x)) / (one - x * x)).add_to(out.row(j) + n);
      }
    }
  }
};

/// What is expected of the residual before looking at it: a sum of all terms of odd size, with independent Gaussian
/// coefficients of mean 0. The residual has been scaled to a mean square of 1. Each variance has three parts:
///
///  - 1, for a single player;
///  - the square of its fitted coefficient, for a triple that the search found;
///  - for every term, scale * product(cosh b_j over all players) * product(tanh b_j over its own), where b_j is player
///    j's *strength*. This *smooth part* gives the most variance to terms of few and strong players.
///
/// The smooth part is chosen so that its sums over all 2^(players - 1) terms have closed forms. Between two coalitions
/// it gives the covariance scale * sinh(sum(b_j s_j s'_j)). A Shapley value takes 2 / |T| of a term, and 1 / |T| is the
/// integral of u^(|T| - 1) over [0, 1], so the sums that involve values are integrals of products over the players.
LIMPID_DEFERRED
class ResidualPrior {
 public:
  /// Coalitions in the form from which `covariances` works, with a column for each.
  struct Coalitions {
    math::PaddedTable smooth;  ///< For each player, its sign times the square root of its strength.
    math::PaddedTable terms;   ///< For each single player and each triple, its sign times its standard deviation.
  };

  /// `rest_variance` is what the smooth part should add to a coalition's variance, beyond its linear terms.
  ResidualPrior(const List<double>& linear, List<Triple> triples, double rest_variance)
      : players_(linear.size()),
        triples_(std::move(triples)),
        strengths_(players_, 0.0),
        scale_(rest_variance / (std::sinh(total_strength) - total_strength)),
        noise_(noise_share * rest_variance) {
    add_half_of_strengths(linear);
    add_half_of_strengths(triples_.empty() ? linear : sizes_in_triples());
    for (const double strength : strengths_) {
      tanhs_.push_back(std::tanh(strength));
      cosh_product_ *= std::cosh(strength);
    }
  }

  /// Returns the variance by which the process may miss a known residual.
  [[nodiscard]] double noise() const { return noise_; }

  [[nodiscard]] Coalitions describe(const List<const Sign*>& signs) const {
    Coalitions columns{.smooth = {players_, signs.size()}, .terms = {players_ + triples_.size(), signs.size()}};
    for (Index j = 0; j < players_; ++j) {
      const double root_strength = std::sqrt(strengths_[j]);
      for (Index n = 0; n < signs.size(); ++n) {
        columns.smooth.row(j)[n] = root_strength * signs[n][j];
        columns.terms.row(j)[n] = signs[n][j];
      }
    }
    for (Index t = 0; t < triples_.size(); ++t) {
      const auto [a, b, c] = triples_[t].players;
      math::PaddedTable& terms = columns.terms;
      const auto coefficient = TwoEntries::all(triples_[t].coefficient);
      for (Index n = 0; n < signs.size(); n += 2) {
        const auto signs_of = [&](Index player) { return TwoEntries::load(terms.row(player) + n); };
        (coefficient * signs_of(a) * signs_of(b) * signs_of(c)).store(terms.row(players_ + t) + n);
      }
    }
    return columns;
  }

  /// Writes the covariance of the residual at each coalition of `a` (a row) with that at each of `b` (a column) into
  /// `out`, which must hold zeros. If the two are one object, only the cells on and above the diagonal are meaningful.
  void covariances(const Coalitions& a, const Coalitions& b, math::PaddedTable& out) const {
    assert(out.rows() >= a.terms.cols() && out.cols() >= b.terms.cols());
    const bool is_symmetric = &a == &b;
    const math::Cells cells = is_symmetric ? math::Cells::upper_triangle : math::Cells::all;
    const simd::Simd widest = simd::widest_simd();
    simd::dispatch(widest,
                   math::AddCrossProducts{.a = a.smooth, .b = b.smooth, .rows = players_, .cells = cells, .out = out});
    for (Index i = 0; i < a.terms.cols(); ++i) {
      simd::dispatch(
          widest,
          ScaledSinh{.scale = scale_, .row = out.row(i), .first = is_symmetric ? i : 0, .last = b.terms.cols()});
    }
    simd::dispatch(
        widest, math::AddCrossProducts{.a = a.terms, .b = b.terms, .rows = a.terms.rows(), .cells = cells, .out = out});
  }

  /// Returns the covariance of each player's Shapley value (a row) with the residual at each coalition (a column).
  [[nodiscard]] math::PaddedTable value_covariances(const Coalitions& coalitions) const {
    const math::PaddedTable& terms = coalitions.terms;
    const Index count = terms.cols();
    math::PaddedTable out(players_, count);
    for (Index q = 0; q < rule_.points.size(); ++q) add_integrands(terms, rule_.points[q], rule_.weights[q], out);
    for (Index j = 0; j < players_; ++j) {
      const double factor = scale_ * cosh_product_ * tanhs_[j];
      for (Index n = 0; n < count; ++n) out.row(j)[n] = terms(j, n) * (factor * out(j, n) + share_of_single);
    }
    for (Index t = 0; t < triples_.size(); ++t) {
      const double share = share_of_triple * triples_[t].coefficient;
      for (const Index player : triples_[t].players) {
        math::add_multiple(out.row(player), share, terms.row(players_ + t), count);
      }
    }
    return out;
  }

  /// Returns the variance of each player's Shapley value. The share 2 / |T| enters twice, so it takes two integrals.
  [[nodiscard]] List<double> value_variances() const {
    math::PaddedTable everybody(players_, 1);
    for (Index j = 0; j < players_; ++j) everybody.row(j)[0] = 1;
    math::PaddedTable integrals(players_, 1);
    for (Index q = 0; q < rule_.points.size(); ++q) {
      for (Index r = 0; r < rule_.points.size(); ++r) {
        add_integrands(everybody, rule_.points[q] * rule_.points[r], rule_.weights[q] * rule_.weights[r], integrals);
      }
    }
    List<double> variances(players_);
    for (Index j = 0; j < players_; ++j) {
      variances[j] = 2 * scale_ * cosh_product_ * tanhs_[j] * integrals(j, 0) + math::square(share_of_single);
    }
    for (const Triple& triple : triples_) {
      for (const Index player : triple.players) variances[player] += math::square(share_of_triple * triple.coefficient);
    }
    return variances;
  }

 private:
  // A term gives each of its players this much of its coefficient.
  static constexpr double share_of_single = 2;
  static constexpr double share_of_triple = 2.0 / 3;

  /// The sum of the strengths, which bounds the argument of sinh. A larger one favours terms of many players.
  static constexpr double total_strength = 3;
  static_assert(total_strength <= largest_series_argument);

  /// The noise as a share of `rest_variance`. Worths are exact, so it serves only to keep the factorisation stable.
  static constexpr double noise_share = 1e-4;

  /// This many points are exact to degree 15, and with strengths that sum to 3 little lies in higher degrees.
  static constexpr Index quadrature_points = 8;

  /// Returns, for each player, the length of the vector of its triples' coefficients.
  [[nodiscard]] List<double> sizes_in_triples() const {
    List<double> sizes(players_, 0.0);
    for (const Triple& triple : triples_) {
      for (const Index player : triple.players) sizes[player] += math::square(triple.coefficient);
    }
    for (double& size : sizes) size = std::sqrt(size);
    return sizes;
  }

  /// Divides half of the total strength among the players, in proportion to the absolute values of `sizes`.
  void add_half_of_strengths(const List<double>& sizes) {
    // Every player gets this share of the mean size on top, since one that seems to do nothing may still interact.
    constexpr double floor_share = 0.02;
    const auto players = static_cast<double>(players_);
    double total = 0;
    for (const double size : sizes) total += std::abs(size);
    const double floor = total > 0 ? floor_share * total / players : 1;
    for (Index j = 0; j < players_; ++j) {
      strengths_[j] += total_strength / 2 * (std::abs(sizes[j]) + floor) / (total + floor * players);
    }
  }

  void add_integrands(const math::PaddedTable& signs, double u, double weight, math::PaddedTable& out) const {
    simd::dispatch(simd::widest_simd(),
                   AddIntegrands{.signs = signs, .tanhs = tanhs_, .u = u, .weight = weight, .out = out});
  }

  Index players_;
  List<Triple> triples_;
  List<double> strengths_;
  List<double> tanhs_;
  double cosh_product_ = 1;
  double scale_;
  double noise_;
  math::Quadrature rule_ = math::gauss_legendre(quadrature_points);
};

}  // namespace limpid::detail::kernel_shap
