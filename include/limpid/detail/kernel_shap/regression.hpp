#pragma once
#include <cassert>
#include <limpid/detail/games/estimate.hpp>
#include <limpid/detail/kernel_shap/pairs.hpp>
#include <limpid/detail/math/cholesky.hpp>

namespace limpid::detail::kernel_shap {

/// Textbook Kernel SHAP: weighted least squares for y = c.s, subject to sum(c) = y(everybody). The values are 2c.
///
/// With the Gram matrix G = sum(w s s'), the moments m = sum(w y s), and a = inverse(G) 1, the solution is
///
///     c = (inverse(G) - a a' / sum(a)) m + y(everybody) a / sum(a).
///
/// The bracket is the *solver*. It does not depend on y, so its cost of pairs * players^2 serves every output.
LIMPID_DEFERRED
class KernelRegression {
 public:
  /// `pairs` must outlive it, and must not grow meanwhile.
  explicit KernelRegression(const CoalitionPairs<>& pairs)
      : pairs_(pairs), players_(pairs.players()), solver_(players_, players_), shares_of_total_(players_, 0.0) {
    const math::CrossProducts inverse = inverted(gram_matrix());
    List<double> row_sums(players_, 0.0);
    for (Index i = 0; i < players_; ++i) {
      for (Index j = 0; j < players_; ++j) row_sums[i] += inverse(i, j);
    }
    const double total = math::sum(row_sums);
    for (Index i = 0; i < players_; ++i) {
      for (Index j = 0; j < players_; ++j) solver_.row(i)[j] = inverse(i, j) - row_sums[i] * row_sums[j] / total;
      shares_of_total_[i] = row_sums[i] / total;
    }
  }

  /// Returns the coefficients c, given one odd part for each pair.
  [[nodiscard]] List<double> fit(const List<double>& odd_parts, double of_everybody) const {
    assert(odd_parts.size() == pairs_.size());
    List<double> moments(players_, 0.0);
    for (Index pair = 0; pair < odd_parts.size(); ++pair) {
      const double weighted = pairs_.weight(pair) * odd_parts[pair];
      for (Index j = 0; j < players_; ++j) moments[j] += weighted * pairs_.signs(pair)[j];
    }
    List<double> coefficients(players_);
    for (Index i = 0; i < players_; ++i) {
      coefficients[i] =
          std::inner_product(moments.begin(), moments.end(), solver_.row(i), of_everybody * shares_of_total_[i]);
    }
    return coefficients;
  }

  /// Returns what the fit leaves of each odd part.
  [[nodiscard]] List<double> residuals(List<double> odd_parts, double of_everybody) const {
    const List<double> coefficients = fit(odd_parts, of_everybody);
    for (Index pair = 0; pair < odd_parts.size(); ++pair) odd_parts[pair] -= dot(coefficients, pairs_.signs(pair));
    return odd_parts;
  }

  /// Returns the values 2c with their standard errors.
  [[nodiscard]] games::Estimate estimate(const List<double>& odd_parts, double of_everybody) const {
    const List<double> coefficients = fit(odd_parts, of_everybody);
    games::Estimate estimate{.values = coefficients, .errors = jackknife_variances(odd_parts, coefficients)};
    for (double& value : estimate.values) value *= 2;
    for (double& error : estimate.errors) error = 2 * std::sqrt(error);
    return estimate;
  }

 private:
  /// Signs become doubles for this many pairs at a time, so that memory does not grow with the budget.
  static constexpr Index block_pairs = 256;

  [[nodiscard]] math::CrossProducts gram_matrix() const {
    math::CrossProducts gram(players_, players_, math::Cells::upper_triangle);
    math::PaddedTable block(block_pairs, players_);
    for (Index first = 0; first < pairs_.size(); first += block_pairs) {
      const Index count = std::min(block_pairs, pairs_.size() - first);
      for (Index n = 0; n < count; ++n) {
        const double root_weight = std::sqrt(pairs_.weight(first + n));
        const Sign* const signs = pairs_.signs(first + n);
        std::transform(signs, signs + players_, block.row(n), [=](Sign sign) { return root_weight * sign; });
      }
      gram.add(block, block, count);
    }
    return gram;
  }

  /// Factorising [G | I] leaves a root R in place of I, for which R'R is the inverse of G.
  [[nodiscard]] math::CrossProducts inverted(const math::CrossProducts& gram) const {
    math::PaddedTable system(players_, 2 * players_);
    for (Index i = 0; i < players_; ++i) {
      for (Index j = i; j < players_; ++j) system.row(i)[j] = gram(i, j);
      system.row(i)[players_ + i] = 1;
    }
    math::factorise(system);
    math::PaddedTable root(players_, players_);
    for (Index i = 0; i < players_; ++i) std::copy_n(system.row(i) + players_, players_, root.row(i));
    math::CrossProducts inverse(players_, players_, math::Cells::upper_triangle);
    inverse.add(root, root, players_);
    return inverse;
  }

  /// Returns each coefficient's variance: the sum of the squares of how far leaving out a pair would move it. A pair
  /// counts only by the share of its size that was not drawn, so the single players, all drawn, add nothing.
  [[nodiscard]] List<double> jackknife_variances(const List<double>& odd_parts,
                                                 const List<double>& coefficients) const {
    // A pair with a leverage near 1 settles a direction alone. Its residual is inflated at most 20-fold.
    constexpr double least_slack = 0.05;
    List<double> variances(players_, 0.0);
    math::PaddedTable signs_by_player(players_, block_pairs);
    for (Index first = players_; first < odd_parts.size(); first += block_pairs) {
      const Index count = std::min(block_pairs, odd_parts.size() - first);
      for (Index j = 0; j < players_; ++j) {
        for (Index n = 0; n < count; ++n) signs_by_player.row(j)[n] = pairs_.signs(first + n)[j];
      }
      math::CrossProducts influence(count, players_);  // How c follows each pair's weighted odd part.
      influence.add(signs_by_player, solver_, players_);
      for (Index n = 0; n < count; ++n) {
        const Index pair = first + n;
        const Sign* const signs = pairs_.signs(pair);
        const double weight = pairs_.weight(pair);
        double leverage = 0;
        for (Index j = 0; j < players_; ++j) leverage += weight * influence(n, j) * signs[j];
        const double residual = odd_parts[pair] - dot(coefficients, signs);
        const double if_left_out = weight * residual / std::max(1 - leverage, least_slack);
        const double factor = pairs_.undrawn_share(pair) * math::square(if_left_out);
        for (Index j = 0; j < players_; ++j) variances[j] += factor * math::square(influence(n, j));
      }
    }
    return variances;
  }

  const CoalitionPairs<>& pairs_;
  Index players_;
  math::PaddedTable solver_;
  List<double> shares_of_total_;  // This is a / sum(a).
};

}  // namespace limpid::detail::kernel_shap
