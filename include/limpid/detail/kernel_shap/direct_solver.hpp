#pragma once
#include <cassert>
#include <limpid/detail/kernel_shap/pairs.hpp>
#include <limpid/detail/math/cholesky.hpp>

namespace limpid::detail::kernel_shap {

/// Solves the regression by inverting its Gram matrix.
///
/// With the Gram matrix G = sum(w s s'), the moments m = sum(w y s), and a = inverse(G) 1, the solution is
///
///     c = (inverse(G) - a a' / sum(a)) m + y(everybody) a / sum(a).
///
/// The bracket is the *solver*. It does not depend on y, so its cost of pairs * players^2 serves every output.
LIMPID_DEFERRED
class DirectSolver {
 public:
  /// Both must outlive it.
  DirectSolver(const CoalitionPairs<>& pairs, const List<double>& weights)
      : pairs_(pairs),
        weights_(weights),
        players_(pairs.players()),
        solver_(players_, players_),
        shares_of_total_(players_, 0.0) {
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
    const List<double> moments = pairs_.table().transposed_times(times_weights(weights_, odd_parts));
    List<double> coefficients = shares_of_total_;
    for (double& coefficient : coefficients) coefficient *= of_everybody;
    // The solver is symmetric, so its rows serve as its columns.
    for (Index j = 0; j < players_; ++j) math::add_multiple(coefficients.data(), moments[j], solver_.row(j), players_);
    return coefficients;
  }

  /// Returns each coefficient's variance for each list of residuals: the sum of the squares of how far leaving out a
  /// pair would move it. A pair counts only by the share of its size that was not drawn, so the single players, all
  /// drawn, add nothing. The pairs' influences cost the most, and serve all the lists.
  [[nodiscard]] List<List<double>> variances(const List<List<double>>& residuals) const {
    // A pair with a leverage near 1 settles a direction alone. Its residual is inflated at most 20-fold.
    constexpr double least_slack = 0.05;
    math::CrossProducts sums(residuals.size(), players_);
    math::PaddedTable signs_by_player(players_, block_pairs);
    math::PaddedTable pulls(block_pairs, residuals.size());
    math::PaddedTable squared_influence(block_pairs, players_);
    for (Index first = players_; first < pairs_.size(); first += block_pairs) {
      const Index count = std::min(block_pairs, pairs_.size() - first);
      for (Index n = 0; n < count; ++n) {
        const Sign* const signs = pairs_.signs(first + n);
        for (Index j = 0; j < players_; ++j) signs_by_player.row(j)[n] = signs[j];
      }
      math::CrossProducts influence(count, players_);  // How c follows each pair's weighted odd part.
      influence.add(signs_by_player, solver_, players_);
      for (Index n = 0; n < count; ++n) {
        const Index pair = first + n;
        const Sign* const signs = pairs_.signs(pair);
        double on_itself = 0;
        for (Index j = 0; j < players_; ++j) {
          on_itself += influence(n, j) * signs[j];
          squared_influence.row(n)[j] = math::square(influence(n, j));
        }
        const double if_left_out = weights_[pair] / std::max(1 - weights_[pair] * on_itself, least_slack);
        const double factor = pairs_.undrawn_share(pair) * math::square(if_left_out);
        for (Index k = 0; k < residuals.size(); ++k) pulls.row(n)[k] = factor * math::square(residuals[k][pair]);
      }
      sums.add(pulls, squared_influence, count);
    }
    List<List<double>> of_lists(residuals.size());
    for (Index k = 0; k < of_lists.size(); ++k) {
      for (Index j = 0; j < players_; ++j) of_lists[k].push_back(sums(k, j));
    }
    return of_lists;
  }

 private:
  /// Signs become doubles for this many pairs at a time, so that memory does not grow with the budget.
  static constexpr Index block_pairs = 128;

  [[nodiscard]] math::CrossProducts gram_matrix() const {
    math::CrossProducts gram(players_, players_, math::Cells::upper_triangle);
    math::PaddedTable block(block_pairs, players_);
    for (Index first = 0; first < pairs_.size(); first += block_pairs) {
      const Index count = std::min(block_pairs, pairs_.size() - first);
      for (Index n = 0; n < count; ++n) {
        const double root_weight = std::sqrt(weights_[first + n]);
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

  const CoalitionPairs<>& pairs_;
  const List<double>& weights_;
  Index players_;
  math::PaddedTable solver_;
  List<double> shares_of_total_;  // This is a / sum(a).
};

}  // namespace limpid::detail::kernel_shap
