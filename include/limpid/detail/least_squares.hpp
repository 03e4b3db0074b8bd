#pragma once
#include <limpid/detail/cross_products.hpp>
#include <limpid/detail/statistics.hpp>

namespace limpid::detail {

/// Ridge regression that takes its columns one at a time, and knows what each of the others would add: a Cholesky
/// factorisation with chosen pivots. The last of the Gram matrix's `size` columns is the target.
class StepwiseFit {
 public:
  /// `ridge` is the penalty on every column but the first, which is the intercept's.
  StepwiseFit(const CrossProducts& gram, Index size, double ridge) : gram_(gram), target_(size - 1), ridge_(ridge) {
    for (Index j = 0; j < size; ++j) {
      variation_.push_back(entry(j, j));
      covariation_.push_back(entry(j, target_));
    }
  }

  /// By how much the column would lower the penalised squared error. 0 for one that the others already span.
  [[nodiscard]] double gain(Index column) const {
    return is_new(column) ? square(covariation_[column]) / variation_[column] : 0;
  }

  void add(Index column) {
    if (!is_new(column)) return;
    List<double> row(target_ + 1);
    for (Index j = 0; j <= target_; ++j) row[j] = entry(column, j);
    row.push_back(0);
    for (const List<double>& earlier : rows_) {
      using Pair = Pack<double, 2>;
      const Pair factor = Pair::all(-earlier[column]);
      for (Index j = 0; j <= target_; j += 2) (factor * Pair::load(&earlier[j])).add_to(&row[j]);
    }
    const double scale = 1 / std::sqrt(variation_[column]);
    for (double& value : row) value *= scale;
    for (Index j = 0; j <= target_; ++j) {
      variation_[j] -= square(row[j]);
      covariation_[j] -= row[j] * row[target_];
    }
    variation_[column] = 0;
    rows_.push_back(std::move(row));
    columns_.push_back(column);
  }

  /// One per column; 0 for those not taken.
  [[nodiscard]] List<double> coefficients() const {
    List<double> all(target_, 0.0);
    for (Index i = rows_.size() - 1; i >= 0; --i) {
      all[columns_[i]] = (rows_[i][target_] - std::inner_product(all.begin(), all.end(), rows_[i].begin(), 0.0)) /
                         rows_[i][columns_[i]];
    }
    return all;
  }

 private:
  [[nodiscard]] double entry(Index i, Index j) const {
    return gram_(i, j) + (i == j && i > 0 && i < target_ ? ridge_ : 0);
  }
  [[nodiscard]] bool is_new(Index column) const { return variation_[column] > 1e-10 * entry(column, column); }

  const CrossProducts& gram_;
  Index target_;
  double ridge_;
  List<double> variation_;  // Of each column, beyond what the taken ones explain.
  List<double> covariation_;
  List<List<double>> rows_;
  List<Index> columns_;
};

}  // namespace limpid::detail
