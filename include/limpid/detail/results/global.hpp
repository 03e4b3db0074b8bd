#pragma once
#include <limpid/detail/results/sheet.hpp>
#include <limpid/global/correlation.hpp>

// What the tables and the plots of results about a whole model share.
namespace limpid::detail::results {

[[nodiscard]] inline std::string correlation_name(const Correlations& result) {
  return result.kind == Correlation::pearson ? "Pearson correlation" : "Spearman correlation";
}

}  // namespace limpid::detail::results
