#pragma once
#include <limpid/detail/math/cholesky.hpp>
#include <limpid/detail/math/statistics.hpp>

namespace limpid::detail::math {

/// A ridge regression, given by the cross products of its columns. The first is the intercept's, which has no penalty.
struct RidgeProblem {
  CrossProducts gram;  ///< The products of all columns, among them the target.
  Index target;        ///< The column to be predicted, which is the last.
  double ridge;        ///< The penalty on the square of each slope.

  /// Returns a cross product, with the penalty added on the diagonal.
  [[nodiscard]] double operator()(Index i, Index j) const {
    const bool is_penalised = i == j && i > 0 && i < target;
    return gram(i, j) + (is_penalised ? ridge : 0);
  }

  /// Fits the target on the listed columns, and returns a coefficient for every column before the target. It is 0 for
  /// those that are not listed, and for one that the earlier ones span.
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

/// Takes a regression's columns one at a time, and knows what each of the others would add. Taking a column
/// adds one row to a Cholesky factor, so nothing is ever refitted. The problem must outlive it.
LIMPID_DEFERRED
class ForwardSelection {
 public:
  explicit ForwardSelection(const RidgeProblem& problem) : problem_(problem) {
    for (Index j = 0; j <= problem.target; ++j) {
      variation_.push_back(problem(j, j));
      covariation_.push_back(problem(j, problem.target));
    }
  }

  /// Returns by how much the column would lower the penalised squared error, or 0 for one that the others already span.
  [[nodiscard]] double gain(Index column) const {
    return is_new(column) ? square(covariation_[column]) / variation_[column] : 0;
  }

  /// Takes the column, unless the others already span it.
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
  /// A column with less than this share of its sum of squares left counts as spanned: the rest may be rounding.
  static constexpr double least_new_share = 1e-10;

  [[nodiscard]] bool is_new(Index column) const {
    return variation_[column] > least_new_share * problem_(column, column);
  }

  const RidgeProblem& problem_;
  List<double> variation_;    // Each column's sum of squares, beyond what the taken ones explain.
  List<double> covariation_;  // Its product with the target, likewise.
  List<List<double>> rows_;   // The rows of the Cholesky factor, in the order in which the columns were taken.
};

}  // namespace limpid::detail::math
