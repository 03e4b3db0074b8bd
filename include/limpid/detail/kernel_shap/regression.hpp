#pragma once
#include <limpid/detail/games/estimate.hpp>
#include <limpid/detail/kernel_shap/pairs.hpp>
#include <limpid/detail/math/cholesky.hpp>

namespace limpid::detail::kernel_shap {

/// Textbook Kernel SHAP: weighted least squares y ~ c.s subject to sum(c) = y(everybody). The values are 2c.
/// Costs pairs * players^2 once, for any number of outputs.
LIMPID_DEFERRED
class KernelRegression {
 public:
  explicit KernelRegression(const CoalitionPairs<>& pairs)
      : pairs_(pairs), d_(pairs.players()), solver_(d_, d_), even_(d_, 0.0) {
    math::PaddedTable system(d_, 2 * d_);
    math::CrossProducts gram(d_, d_, math::Cells::upper_triangle);
    math::PaddedTable block(block_rows, d_);
    for (Index first = 0; first < pairs.size(); first += block_rows) {
      const Index count = std::min(block_rows, pairs.size() - first);
      for (Index n = 0; n < count; ++n) {
        const double scale = std::sqrt(pairs.weight(first + n));
        std::transform(pairs.signs(first + n), pairs.signs(first + n) + d_, block.row(n),
                       [&](std::int8_t s) { return scale * s; });
      }
      gram.add(block, block, count);
    }
    for (Index i = 0; i < d_; ++i) {
      for (Index j = i; j < d_; ++j) system.row(i)[j] = gram(i, j);
      system.row(i)[d_ + i] = 1;
    }
    factorise(system);
    make_solver(system);
  }

  /// The coefficients c, for one y per pair.
  [[nodiscard]] List<double> fit(const List<double>& y, double of_everybody) const {
    List<double> moments(d_, 0.0);
    for (Index n = 0; n < y.size(); ++n) {
      const double weighted = pairs_.weight(n) * y[n];
      for (Index j = 0; j < d_; ++j) moments[j] += weighted * pairs_.signs(n)[j];
    }
    List<double> c(d_);
    for (Index i = 0; i < d_; ++i) {
      c[i] = std::inner_product(moments.begin(), moments.end(), solver_.row(i), of_everybody * even_[i]);
    }
    return c;
  }

  /// With the jackknife's standard errors, less the share of each size that was drawn.
  [[nodiscard]] games::Estimate estimate(const List<double>& y, double of_everybody) const {
    const List<double> c = fit(y, of_everybody);
    games::Estimate estimate{c, List<double>(d_, 0.0)};
    math::PaddedTable columns(d_, block_rows);
    for (Index first = d_; first < y.size(); first += block_rows) {  // All single players are drawn, and add no error.
      const Index count = std::min(block_rows, y.size() - first);
      for (Index j = 0; j < d_; ++j) {
        for (Index n = 0; n < count; ++n) columns.row(j)[n] = pairs_.signs(first + n)[j];
      }
      math::CrossProducts influence(count, d_);
      influence.add(columns, solver_, d_);
      for (Index n = 0; n < count; ++n) {
        const std::int8_t* const signs = pairs_.signs(first + n);
        const double weight = pairs_.weight(first + n);
        double leverage = 0;
        for (Index j = 0; j < d_; ++j) leverage += weight * influence(n, j) * signs[j];
        const double left_out = weight * (y[first + n] - dot(c, signs)) / std::max(1 - leverage, 0.05);
        const double factor = pairs_.undrawn_share(first + n) * math::square(left_out);
        for (Index j = 0; j < d_; ++j) estimate.errors[j] += factor * math::square(influence(n, j));
      }
    }
    for (double& value : estimate.values) value *= 2;
    for (double& error : estimate.errors) error = 2 * std::sqrt(error);
    return estimate;
  }

 private:
  static constexpr Index block_rows = 256;

  /// With the inverse Gram matrix A and a = A 1, the solution is (A - a a' / sum(a)) moments + total * a / sum(a).
  void make_solver(const math::PaddedTable& factor) {
    math::PaddedTable root(d_, d_);
    for (Index i = 0; i < d_; ++i) std::copy_n(factor.row(i) + d_, d_, root.row(i));
    math::CrossProducts inverse(d_, d_, math::Cells::upper_triangle);
    inverse.add(root, root, d_);
    for (Index i = 0; i < d_; ++i) {
      for (Index j = 0; j < d_; ++j) even_[i] += inverse(i, j);
    }
    const double total = math::sum(even_);
    for (Index i = 0; i < d_; ++i) {
      for (Index j = 0; j < d_; ++j) solver_.row(i)[j] = inverse(i, j) - even_[i] * even_[j] / total;
    }
    for (double& share : even_) share /= total;
  }

  const CoalitionPairs<>& pairs_;
  Index d_;
  math::PaddedTable solver_;
  List<double> even_;
};

}  // namespace limpid::detail::kernel_shap
