#pragma once
#include <limpid/report/plot/options.hpp>
#include <limpid/validation/profiles.hpp>

// The plot of a feature's profile.
namespace limpid::plot {

/// Draws how the rows are spread over a feature's values, and over that the mean outcome, with its interval, and the
/// mean prediction. A spread is a histogram, with slots at its right for special and missing values. Categories and few
/// values get a named row each. Predictions that only rank are left out where there are outcomes.
/// It takes no option but `title`, `width` and `notes`.
LIMPID_ENTRY
[[nodiscard]] std::string distribution(const FeatureProfile& profile, const PlotOptions& options = {});

}  // namespace limpid::plot

#ifndef LIMPID_COMPILED
#include <limpid/detail/svg/distribution_impl.hpp>
#endif
