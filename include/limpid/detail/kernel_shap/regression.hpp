#pragma once
#include <limpid/detail/games/estimate.hpp>
#include <limpid/detail/kernel_shap/direct_solver.hpp>
#include <limpid/detail/kernel_shap/iterative_solver.hpp>
#include <optional>

namespace limpid::detail::kernel_shap {

struct LinearFit {
  List<double> coefficients{};
  List<double> fitted{};     ///< What it gives each pair.
  List<double> residuals{};  ///< What it leaves of each odd part.
};

/// Textbook Kernel SHAP: weighted least squares for y = c.s, subject to sum(c) = y(everybody). The values are 2c.
LIMPID_DEFERRED
class KernelRegression {
 public:
  /// `pairs` must outlive it, and must not grow meanwhile. The number of `outputs` only chooses the faster solver.
  KernelRegression(const CoalitionPairs<>& pairs, Index outputs)
      : pairs_(pairs), weights_(pairs.size()), iterative_(pairs, weights_) {
    for (Index pair = 0; pair < pairs.size(); ++pair) weights_[pair] = pairs.weight(pair);
    if (!IterativeSolver<>::suits(pairs, outputs)) direct_.emplace(pairs, weights_);
  }

  // The solvers refer to the weights.
  KernelRegression(const KernelRegression&) = delete;
  KernelRegression& operator=(const KernelRegression&) = delete;

  [[nodiscard]] const CoalitionPairs<>& pairs() const { return pairs_; }
  [[nodiscard]] const List<double>& weights() const { return weights_; }

  /// Takes one odd part for each pair.
  [[nodiscard]] LinearFit fit(List<double> odd_parts, double of_everybody) const {
    List<double> coefficients =
        direct_ ? direct_->fit(odd_parts, of_everybody) : iterative_.fit(odd_parts, of_everybody);
    List<double> fitted = pairs_.table().times(coefficients);
    add_multiple(odd_parts, -1, fitted);
    return {.coefficients = std::move(coefficients), .fitted = std::move(fitted), .residuals = std::move(odd_parts)};
  }

  /// Returns the standard errors of the values 2c, for each of several fits that left these residuals.
  [[nodiscard]] List<List<double>> errors(const List<List<double>>& residuals) const {
    List<List<double>> of_fits;
    if (direct_) {
      of_fits = direct_->variances(residuals);
    } else {
      for (const List<double>& of_fit : residuals) of_fits.push_back(iterative_.variances(of_fit));
    }
    for (List<double>& of_fit : of_fits) {
      for (double& error : of_fit) error = 2 * std::sqrt(error);
    }
    return of_fits;
  }

  /// Returns the values 2c with their standard errors.
  [[nodiscard]] games::Estimate estimate(const LinearFit& linear) const {
    games::Estimate estimate{.values = linear.coefficients};
    for (double& value : estimate.values) value *= 2;
    estimate.errors = errors(List<List<double>>(1, linear.residuals))[0];
    return estimate;
  }

 private:
  const CoalitionPairs<>& pairs_;
  List<double> weights_;
  IterativeSolver<> iterative_;
  std::optional<DirectSolver<>> direct_;
};

}  // namespace limpid::detail::kernel_shap
