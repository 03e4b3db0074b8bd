#pragma once
#include <limpid/detail/kernel_shap/regression.hpp>
#include <limpid/detail/kernel_shap/triples.hpp>
#include <limpid/detail/math/quadrature.hpp>

// The regression treats everything beyond a linear game as noise. The correction interpolates that residual with a
// Gaussian process, and adds the Shapley values of the interpolant, which have a closed form. See docs/shap.md.

namespace limpid::detail::kernel_shap {

/// Replaces the cells `first` to `last` - 1 of a padded row, and maybe their neighbours, by scale * sinh(x). The series
/// is exact to rounding for |x| up to 3.
struct ScaledSinh {
  double scale;
  double* row;
  Index first;
  Index last;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    std::array<double, 13> factors{scale};
    for (std::size_t k = 1; k < 13; ++k) factors[k] = factors[k - 1] / static_cast<double>(2 * k * (2 * k + 1));
    for (Index j = first / P::size * P::size; j < last; j += P::size) {
      const P x = P::load(row + j);
      P series = P::zero();
      LIMPID_UNROLL
      for (std::size_t k = 0; k < 13; ++k) series = multiply_add(series, x * x, P::all(factors[12 - k]));
      (series * x).store(row + j);
    }
  }
};

/// The residual as a sum over odd sets T of independent coefficients times the product of T's signs. A set's term gives
/// each of its members 2 / |T| of its coefficient. The coefficients' variances have three parts: 1 for every single
/// player, as the residual is scaled to that size; one for each triple that was found; and scale * cosh(b)... *
/// tanh(b_j) over T, whose covariance is sinh(b.ss').
LIMPID_DEFERRED
class ResidualPrior {
 public:
  ResidualPrior(const List<double>& linear, List<Triple> triples, double rest_variance)
      : d_(linear.size()), triples_(std::move(triples)), b_(d_, 0.0) {
    List<double> strengths(d_, 0.0);
    for (const Triple& triple : triples_) {
      for (const Index player : triple.players) strengths[player] += math::square(triple.coefficient);
    }
    for (double& strength : strengths) strength = std::sqrt(strength);
    add_shares(linear);
    add_shares(triples_.empty() ? linear : strengths);
    scale_ = rest_variance / (std::sinh(b_total) - b_total);
    noise_ = 1e-4 * rest_variance;
    for (const double b : b_) {
      t_.push_back(std::tanh(b));
      all_cosh_ *= std::cosh(b);
    }
  }

  [[nodiscard]] double noise() const { return noise_; }

  /// One column per coalition, from which `covariances` works.
  struct Coalitions {
    math::PaddedTable strengths;  ///< sqrt(b) s.
    math::PaddedTable terms;      ///< Each single's and triple's sign times its SD.
  };

  [[nodiscard]] Coalitions describe(const List<const std::int8_t*>& signs) const {
    Coalitions columns{{d_, signs.size()}, {d_ + triples_.size(), signs.size()}};
    for (Index j = 0; j < d_; ++j) {
      const double strength = std::sqrt(b_[j]);
      for (Index n = 0; n < signs.size(); ++n) {
        columns.strengths.row(j)[n] = strength * signs[n][j];
        columns.terms.row(j)[n] = signs[n][j];
      }
    }
    for (Index t = 0; t < triples_.size(); ++t) {
      for (Index n = 0; n < signs.size(); ++n) {
        columns.terms.row(d_ + t)[n] = triples_[t].coefficient * triples_[t].sign(signs[n]);
      }
    }
    return columns;
  }

  /// Into `out`, which must be zeros. If `a` and `b` are the same, only on and above the diagonal.
  void covariances(const Coalitions& a, const Coalitions& b, math::PaddedTable& out) const {
    const math::Cells cells = &a == &b ? math::Cells::upper_triangle : math::Cells::all;
    simd::dispatch(simd::widest_simd(), math::AddCrossProducts{a.strengths, b.strengths, d_, cells, out});
    for (Index i = 0; i < a.terms.cols(); ++i) {
      simd::dispatch(simd::widest_simd(),
                     ScaledSinh{scale_, out.row(i), cells == math::Cells::all ? 0 : i, b.terms.cols()});
    }
    simd::dispatch(simd::widest_simd(), math::AddCrossProducts{a.terms, b.terms, a.terms.rows(), cells, out});
  }

  /// Of the residual at one coalition with each player's Shapley value.
  void value_covariances(const std::int8_t* signs, double* out) const {
    std::fill_n(out, d_, 0.0);
    for (Index q = 0; q < rule_.points.size(); ++q) add_products(signs, rule_.points[q], rule_.weights[q], out);
    for (Index j = 0; j < d_; ++j) out[j] = signs[j] * (scale_ * all_cosh_ * t_[j] * out[j] + 2);
    for (const Triple& triple : triples_) {
      for (const Index player : triple.players) {
        out[player] += 2.0 / 3 * math::square(triple.coefficient) * triple.sign(signs);
      }
    }
  }

  [[nodiscard]] List<double> value_variances() const {
    List<double> variances(d_, 0.0);
    const List<std::int8_t> everybody(d_, 1);
    for (Index q = 0; q < rule_.points.size(); ++q) {
      for (Index r = 0; r < rule_.points.size(); ++r) {
        add_products(everybody.data(), rule_.points[q] * rule_.points[r], rule_.weights[q] * rule_.weights[r],
                     variances.data());
      }
    }
    for (Index j = 0; j < d_; ++j) variances[j] = 2 * scale_ * all_cosh_ * t_[j] * variances[j] + 4;
    for (const Triple& triple : triples_) {
      for (const Index player : triple.players) variances[player] += math::square(2.0 / 3 * triple.coefficient);
    }
    return variances;
  }

 private:
  static constexpr double b_total = 3;

  /// Half of `b_total`, in proportion to the sizes, with a floor for players that seem to do nothing.
  void add_shares(const List<double>& sizes) {
    double total = 0;
    for (const double size : sizes) total += std::abs(size);
    const double floor = total > 0 ? 0.02 * total / static_cast<double>(d_) : 1;
    for (Index j = 0; j < d_; ++j) {
      b_[j] += b_total / 2 * (std::abs(sizes[j]) + floor) / (total + floor * static_cast<double>(d_));
    }
  }

  /// Adds weight * (the product over the other players of 1 + u t s, plus that of 1 - u t s) for each player.
  void add_products(const std::int8_t* signs, double u, double weight, double* out) const {
    double with_plus = weight;
    double with_minus = weight;
    for (Index j = 0; j < d_; ++j) {
      with_plus *= 1 + u * t_[j] * signs[j];
      with_minus *= 1 - u * t_[j] * signs[j];
    }
    for (Index j = 0; j < d_; ++j) {
      const double x = u * t_[j] * signs[j];
      out[j] += (with_plus * (1 - x) + with_minus * (1 + x)) / (1 - x * x);
    }
  }

  Index d_;
  List<Triple> triples_;
  List<double> b_;
  List<double> t_;
  double all_cosh_ = 1;
  double scale_ = 0;
  double noise_ = 0;
  math::Quadrature rule_ = math::gauss_legendre(8);
};

/// The corrected estimate for one output.
LIMPID_DEFERRED
class Correction {
 public:
  /// The process costs the cube of its pairs. Further ones correct its errors by a regression, in linear time.
  static constexpr Index most_pairs = 2048;

  Correction(const CoalitionPairs<>& pairs, const KernelRegression<>& regression)
      : pairs_(pairs), regression_(regression), d_(pairs.players()), everybody_(d_, 1) {}

  [[nodiscard]] games::Estimate estimate(const List<double>& y, double of_everybody) const {
    const List<double> linear = regression_.fit(y, of_everybody);
    List<double> residuals = y;
    for (Index n = 0; n < y.size(); ++n) residuals[n] -= dot(linear, pairs_.signs(n));
    const double size = root_mean_square(residuals);
    const Index used = std::min(most_pairs, y.size());
    if (size <= 1e-11 * root_mean_square(y)) return regression_.estimate(y, of_everybody);
    for (double& residual : residuals) residual /= size;

    // The last pairs are kept from the search, so that their surprise is an honest measure of the error.
    const Index searched = used - std::min(std::clamp<Index>(used / 8, 8, 64), used / 4);
    const List<double> seen(residuals.begin(), residuals.begin() + searched);
    const TripleSearch<> search(pairs_, seen, linear);
    const ResidualPrior<> prior(linear, search.triples, std::max(3.0 * search.residual_variance, 1e-6));
    List<const std::int8_t*> signs{everybody_.data()};
    for (Index n = 0; n < used; ++n) signs.push_back(pairs_.signs(n));
    const ResidualPrior<>::Coalitions known = prior.describe(signs);
    const math::PaddedTable factor = condition(prior, known, signs, residuals);

    games::Estimate estimate = posterior(prior, factor, searched + 1);
    if (used < y.size()) add_remaining_pairs(prior, known, solve_column(factor, factor.rows()), residuals, estimate);
    const double excess = math::sum(estimate.values) / static_cast<double>(d_);  // Of rounding and of the quadrature.
    for (Index j = 0; j < d_; ++j) {
      estimate.values[j] = 2 * linear[j] + size * (estimate.values[j] - excess);
      estimate.errors[j] *= size;
    }
    return estimate;
  }

 private:
  [[nodiscard]] static double root_mean_square(const List<double>& values) {
    return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                     static_cast<double>(values.size()));
  }

  /// Factorises [covariances | residuals | covariances with the values]. Row 0 is everybody, whose residual is 0.
  [[nodiscard]] math::PaddedTable condition(const ResidualPrior<>& prior, const ResidualPrior<>::Coalitions& known,
                                            const List<const std::int8_t*>& signs,
                                            const List<double>& residuals) const {
    const Index size = signs.size();
    math::PaddedTable system(size, size + 1 + d_);
    prior.covariances(known, known, system);
    for (Index n = 0; n < size; ++n) {
      system.row(n)[n] += n > 0 ? prior.noise() : 0;
      system.row(n)[size] = n > 0 ? residuals[n - 1] : 0;
      prior.value_covariances(signs[n], system.row(n) + size + 1);
    }
    factorise(system);
    return system;
  }

  /// The residuals' column now holds each pair's surprise given those before it, in units of what the prior expects.
  [[nodiscard]] games::Estimate posterior(const ResidualPrior<>& prior, const math::PaddedTable& factor,
                                          Index first_unsearched) const {
    const Index size = factor.rows();
    games::Estimate estimate{List<double>(d_, 0.0), prior.value_variances()};
    List<double> surprises;
    for (Index n = 0; n < size; ++n) {
      if (n >= first_unsearched) surprises.push_back(factor(n, size));
      for (Index j = 0; j < d_; ++j) {
        estimate.values[j] += factor(n, size) * factor(n, size + 1 + j);
        estimate.errors[j] -= math::square(factor(n, size + 1 + j));
      }
    }
    const double calibration = 1.15 * root_mean_square(surprises);  // Errors have heavier tails than a normal's.
    for (double& error : estimate.errors) error = calibration * std::sqrt(std::max(error, 0.0));
    return estimate;
  }

  void add_remaining_pairs(const ResidualPrior<>& prior, const ResidualPrior<>::Coalitions& known,
                           const List<double>& weights, List<double> residuals, games::Estimate& estimate) const {
    const Index used = weights.size() - 1;
    for (Index n = 0; n < used; ++n) residuals[n] = prior.noise() * weights[n + 1];
    for (Index first = used; first < residuals.size(); first += 256) {
      List<const std::int8_t*> signs;
      for (Index n = first; n < std::min(residuals.size(), first + 256); ++n) signs.push_back(pairs_.signs(n));
      math::PaddedTable covariances(signs.size(), weights.size());
      prior.covariances(prior.describe(signs), known, covariances);
      for (Index n = 0; n < signs.size(); ++n) {
        residuals[first + n] -= std::inner_product(weights.begin(), weights.end(), covariances.row(n), 0.0);
      }
    }
    const games::Estimate rest = regression_.estimate(residuals, 0);
    for (Index j = 0; j < d_; ++j) {
      estimate.values[j] += rest.values[j];
      estimate.errors[j] = std::hypot(math::ratio(used, residuals.size()) * estimate.errors[j], rest.errors[j]);
    }
  }

  const CoalitionPairs<>& pairs_;
  const KernelRegression<>& regression_;
  Index d_;
  List<std::int8_t> everybody_;
};

}  // namespace limpid::detail::kernel_shap
