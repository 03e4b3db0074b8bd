#pragma once
#include <cassert>
#include <limpid/detail/correlation/pearson.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <numeric>

// Spearman's correlation is Pearson's of the ranks. Each column is ranked once. Where a pair's rows are not all the
// rows, those ranks have holes, so that pair alone is ranked again among the rows that it shares.
namespace limpid::detail::correlation {

/// Ranks `own` again among the rows where `other` is present too, and gives NaN to the rest. Both hold ranks from 0, or
/// NaN. A row takes up as many places as it weighs. The new ranks come doubled, which a correlation does not notice.
LIMPID_DEFERRED
[[nodiscard]] List<double> shared_ranks(Row own, Row other, const List<double>& weights) {
  assert(own.size() == other.size());
  // Ties share their mean rank, so twice a rank is a whole number, and counting can replace a sort.
  const auto slot = [](double rank) { return static_cast<Index>(2 * rank); };
  List<double> kept(own.begin(), own.end());
  List<double> kept_below(2 * kept.size() + 1, 0.0);  // For each slot, the weight of the kept rows in lower ones.
  for (Index row = 0; row < kept.size(); ++row) {
    if (std::isnan(other[static_cast<std::size_t>(row)])) kept[row] = missing;
    if (!std::isnan(kept[row])) kept_below[slot(kept[row]) + 1] += weights.empty() ? 1 : weights[row];
  }
  std::partial_sum(kept_below.begin(), kept_below.end(), kept_below.begin());
  for (double& rank : kept) {
    if (!std::isnan(rank)) rank = kept_below[slot(rank)] + kept_below[slot(rank) + 1];
  }
  return kept;
}

/// The ranks of every column. The weights must outlive it.
LIMPID_DEFERRED
class Ranks {
 public:
  Ranks(const DataView& data, const List<double>& weights, const Execution& execution)
      : weights_(weights),
        plain_(data.cols(), data.rows()),
        weighted_(weights.empty() ? 0 : data.cols(), data.rows()),
        has_gaps_(data.cols(), 0) {
    parallel_for(data.cols(), execution, [&](Index j, Index /*worker*/) {
      const List<double> column = math::ranks(data.column(j));
      const auto is_gap = [](double x) { return std::isnan(x); };
      has_gaps_[j] = static_cast<char>(std::any_of(column.begin(), column.end(), is_gap));
      std::copy(column.begin(), column.end(), plain_.data() + j * data.rows());
      if (weights.empty()) return;
      const List<double> places = shared_ranks(column, column, weights);
      std::copy(places.begin(), places.end(), weighted_.data() + j * data.rows());
    });
  }

  /// Returns the table whose Pearson correlations are Spearman's, for pairs without gaps. It points into this object.
  [[nodiscard]] DataView table() const {
    const Matrix& ranks = weights_.empty() ? plain_ : weighted_;
    return {ranks.data(), ranks.cols(), ranks.rows(), /*row_stride=*/1, /*col_stride=*/ranks.cols()};
  }

  [[nodiscard]] bool has_gaps(Index column) const { return has_gaps_[column] != 0; }

  /// Returns the rank correlation of two columns, over the rows where neither is missing.
  [[nodiscard]] double correlation_of(Index i, Index j) const {
    const List<double> a = shared_ranks(ranks_of(i), ranks_of(j), weights_);
    const List<double> b = shared_ranks(ranks_of(j), ranks_of(i), weights_);
    const auto sum_of = [&](const auto& term) {
      double sum = 0;
      for (Index row = 0; row < a.size(); ++row) {
        if (!std::isnan(a[row])) sum += (weights_.empty() ? 1 : weights_[row]) * term(a[row], b[row]);
      }
      return sum;
    };
    const double total = sum_of([](double /*x*/, double /*y*/) { return 1.0; });  // It is also the mean doubled rank.
    const double first = sum_of([&](double x, double /*y*/) { return math::square(x - total); });
    const double second = sum_of([&](double /*x*/, double y) { return math::square(y - total); });
    return normalised(sum_of([&](double x, double y) { return (x - total) * (y - total); }), first, second);
  }

 private:
  [[nodiscard]] Row ranks_of(Index j) const {
    return {plain_.data() + j * plain_.cols(), static_cast<std::size_t>(plain_.cols())};
  }

  const List<double>& weights_;
  Matrix plain_;     // Transposed, so that each feature's ranks are contiguous.
  Matrix weighted_;  // Likewise. It is empty without weights.
  List<char> has_gaps_;
};

}  // namespace limpid::detail::correlation
