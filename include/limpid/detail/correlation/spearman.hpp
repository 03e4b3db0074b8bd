#pragma once
#include <cassert>
#include <limpid/detail/correlation/pearson.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <numeric>

// Spearman's correlation is Pearson's of the ranks. Each column is ranked once. Where a pair's rows are not all the
// rows, those ranks have holes, so that pair alone is ranked again among the rows that it shares.
namespace limpid::detail::correlation {

/// Ranks `own` again among the rows where `other` is present too. Both hold ranks from 0, or NaN. The new ranks come
/// doubled and shifted by 1, which a correlation does not notice.
LIMPID_DEFERRED
[[nodiscard]] List<double> shared_ranks(Row own, Row other) {
  assert(own.size() == other.size());
  // Ties share their mean rank, so twice a rank is a whole number, and counting can replace a sort.
  const auto slot = [](double rank) { return static_cast<Index>(2 * rank); };
  List<double> kept;
  List<double> kept_below(2 * std::ssize(own) + 1, 0.0);  // For each slot, the kept rows in lower ones.
  for (std::size_t row = 0; row < own.size(); ++row) {
    if (std::isnan(own[row] + other[row])) continue;
    kept.push_back(own[row]);
    ++kept_below[slot(own[row]) + 1];
  }
  std::partial_sum(kept_below.begin(), kept_below.end(), kept_below.begin());
  for (double& rank : kept) rank = kept_below[slot(rank)] + kept_below[slot(rank) + 1];
  return kept;
}

/// Returns the rank correlation of every pair of columns, over the rows where neither is missing.
LIMPID_DEFERRED
[[nodiscard]] Matrix spearman_matrix(const DataView& data, const Execution& execution) {
  const Index rows = data.rows();
  Matrix ranks(data.cols(), rows);  // Transposed, so that each feature's ranks are contiguous.
  List<char> has_gaps(data.cols(), 0);
  parallel_for(data.cols(), stage(execution, 0, 0.5), [&](Index j, Index /*worker*/) {
    const List<double> column = math::ranks(data.column(j));
    has_gaps[j] = static_cast<char>(std::any_of(column.begin(), column.end(), [](double x) { return std::isnan(x); }));
    std::copy(column.begin(), column.end(), ranks.data() + j * rows);
  });

  const DataView ranked(ranks.data(), rows, data.cols(), /*row_stride=*/1, /*col_stride=*/rows);
  Matrix values = pearson_matrix(ranked, stage(execution, 0.5, 0.7));

  const auto ranks_of = [&](Index j) { return Row(ranks.data() + j * rows, static_cast<std::size_t>(rows)); };
  parallel_for(data.cols(), stage(execution, 0.7, 1), [&](Index i, Index /*worker*/) {
    for (Index j = 0; j < i; ++j) {
      if (has_gaps[i] == 0 && has_gaps[j] == 0) continue;
      values(i, j) = math::correlation(shared_ranks(ranks_of(i), ranks_of(j)), shared_ranks(ranks_of(j), ranks_of(i)));
      values(j, i) = values(i, j);
    }
  });
  return values;
}

}  // namespace limpid::detail::correlation
