#pragma once
#include <limpid/detail/results/sheet.hpp>
#include <limpid/local/agreement.hpp>
#include <limpid/local/lime.hpp>

// What the tables and the plots of results about one case share.
namespace limpid::detail::results {

/// Returns sentences on how well the surrogate fits.
LIMPID_DEFERRED
[[nodiscard]] std::string fidelity(const LimeResult& result) {
  if (result.is_flat) {
    return concat("The model gives ", text::rounded(result.intercept),
                  " for every sample, so they show nothing of what matters to it.");
  }
  return concat("Weighted R² ", text::rounded(result.r2, 3), " on ", text::rounded(result.effective_samples, 1),
                " effective samples. The model gives ", text::rounded(result.prediction), " and the surrogate ",
                text::rounded(result.intercept), '.',
                result.is_collapsed ? " Too few samples have weight: widen the kernel." : "");
}

LIMPID_DEFERRED
[[nodiscard]] std::string stability_title(const Stability& result) {
  return concat("Among the largest ", result.top, " over the seeds 0 to ", result.runs - 1);
}

}  // namespace limpid::detail::results
