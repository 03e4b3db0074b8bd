#pragma once
#include <limpid/detail/results/sheet.hpp>
#include <limpid/global/correlation.hpp>

// What the tables and the plots of results about a whole model share.
namespace limpid::detail::results {

LIMPID_DEFERRED
[[nodiscard]] List<double> column_of(const Matrix& values, Index column) {
  return DataView(values.data(), values.rows(), values.cols()).column(column);
}

[[nodiscard]] inline std::string correlation_name(const Correlations& result) {
  return result.kind == Correlation::pearson ? "Pearson correlation" : "Spearman correlation";
}

/// Returns the strongest of the pairs whose correlation exceeds `threshold` in size, and no more than `most` of them.
LIMPID_DEFERRED
[[nodiscard]] Sheet correlated_pair_sheet(const Correlations& result, double threshold, Index most) {
  Sheet sheet{.header = {"feature", "with", "correlation"}};
  for (const CorrelatedPair& pair : result.pairs_above(threshold)) {
    if (sheet.rows.size() >= most) break;
    sheet.rows.push_back({result.players[pair.first].name, result.players[pair.second].name, pair.correlation});
  }
  return sheet;
}

}  // namespace limpid::detail::results
