#pragma once
#include <limpid/detail/math/cholesky.hpp>
#include <limpid/detail/math/statistics.hpp>

namespace limpid::detail::math {

/// A ridge regression, given by the cross products of its columns. The first is the intercept's, which has no penalty.
struct RidgeProblem {
  CrossProducts gram;
  Index target;  ///< The last column.
  double ridge;

  [[nodiscard]] double operator()(Index i, Index j) const {
    return gram(i, j) + (i == j && i > 0 && i < target ? ridge : 0);
  }

  /// One coefficient per column; 0 for those not listed, and for one that the earlier ones span.
  LIMPID_DEFERRED
  [[nodiscard]] List<double> solve(const List<Index>& columns) const {
    const Index size = columns.size();
    PaddedTable system(size, size + 1);
    for (Index i = 0; i < size; ++i) {
      for (Index j = i; j < size; ++j) system.row(i)[j] = (*this)(columns[i], columns[j]);
      system.row(i)[size] = (*this)(columns[i], target);
    }
    factorise(system);
    const List<double> solution = solve_column(system, size);
    List<double> coefficients(target, 0.0);
    for (Index i = 0; i < size; ++i) coefficients[columns[i]] = solution[i];
    return coefficients;
  }
};

/// Takes a regression's columns one at a time, and knows what each of the others would add.
LIMPID_DEFERRED
class ForwardSelection {
 public:
  explicit ForwardSelection(const RidgeProblem& problem) : problem_(problem) {
    for (Index j = 0; j <= problem.target; ++j) {
      variation_.push_back(problem(j, j));
      covariation_.push_back(problem(j, problem.target));
    }
  }

  /// By how much the column would lower the penalised squared error. 0 for one that the others already span.
  [[nodiscard]] double gain(Index column) const {
    return is_new(column) ? square(covariation_[column]) / variation_[column] : 0;
  }

  void add(Index column) {
    if (!is_new(column)) return;
    const Index target = problem_.target;
    List<double> row(target + 1);
    for (Index j = 0; j <= target; ++j) row[j] = problem_(column, j);
    for (const List<double>& earlier : rows_) {
      const double factor = earlier[column];
      for (Index j = 0; j <= target; ++j) row[j] -= factor * earlier[j];
    }
    const double scale = 1 / std::sqrt(variation_[column]);
    for (double& value : row) value *= scale;
    for (Index j = 0; j <= target; ++j) {
      variation_[j] -= square(row[j]);
      covariation_[j] -= row[j] * row[target];
    }
    variation_[column] = 0;
    rows_.push_back(std::move(row));
  }

 private:
  [[nodiscard]] bool is_new(Index column) const { return variation_[column] > 1e-10 * problem_(column, column); }

  const RidgeProblem& problem_;
  List<double> variation_;  // Of each column, beyond what the taken ones explain.
  List<double> covariation_;
  List<List<double>> rows_;  // Of the Cholesky factor, in the order taken.
};

}  // namespace limpid::detail::math
