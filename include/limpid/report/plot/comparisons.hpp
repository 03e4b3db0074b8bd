#pragma once
#include <limpid/report/plot/options.hpp>
#include <limpid/validation/challenger.hpp>
#include <limpid/validation/periods.hpp>

// Plots of two periods, and of two models.
namespace limpid::plot {

/// Draws each feature's population stability index. Those that have drifted beyond chance stand out.
/// Options: `top`, `schema`.
LIMPID_ENTRY
[[nodiscard]] std::string drift(const PeriodComparison& result, const PlotOptions& options = {});

/// Draws each bin's share in the two periods: `plot::shift(result["income"].values)`, or of `result.predictions`.
/// Options: `top`, which keeps the bins that have moved most.
LIMPID_ENTRY
[[nodiscard]] std::string shift(const DistributionShift& shares, const PlotOptions& options = {});

/// Draws each feature's part in the change of the mean prediction, with its 95% interval. Features beyond `top` share
/// one bar, and the error of sampling has one, so that the bars add up to the change.
/// Options: `top`, `schema`. The output is the one that was followed.
/// @throws InvalidArgument if no rows were explained.
LIMPID_ENTRY
[[nodiscard]] std::string contribution_drift(const PeriodComparison& result, const PlotOptions& options = {});

/// Draws how far apart each feature's SHAP values are in the two models, with a 95% interval.
/// Options: `top`, `schema`.
/// @throws InvalidArgument if no rows were explained.
LIMPID_ENTRY
[[nodiscard]] std::string model_gaps(const ModelComparison& result, const PlotOptions& options = {});

/// Draws how much more each feature adds in the challenger than in the model, in one of the `regions`.
/// Options: `top`, `schema`.
/// @throws InvalidArgument if `region` is out of range, or none of its rows were explained.
LIMPID_ENTRY
[[nodiscard]] std::string region_gaps(const ModelComparison& result, Index region = 0, const PlotOptions& options = {});

}  // namespace limpid::plot

#ifndef LIMPID_COMPILED
#include <limpid/detail/svg/comparison_plots_impl.hpp>
#endif
