#pragma once
#include <limpid/report/plot/options.hpp>
#include <limpid/validation/performance.hpp>

// Plots of how well a model predicts. Each takes `output` if the result has figures for several, and throws
// `InvalidArgument` if the result lacks what it draws.
namespace limpid::plot {

/// Draws the ROC curve of a class, with a dot for the model's decisions.
LIMPID_ENTRY
[[nodiscard]] std::string roc(const Performance& result, const PlotOptions& options = {});

/// Draws the histogram of the outputs of the rows with a class over that of the others, and the cutoff.
LIMPID_ENTRY
[[nodiscard]] std::string separation(const Performance& result, const PlotOptions& options = {});

/// Draws each band's mean outcome, with its interval, against its mean prediction. For scores, which predict no
/// outcome, the bands stand in their order.
LIMPID_ENTRY
[[nodiscard]] std::string calibration(const Performance& result, const PlotOptions& options = {});

/// Draws the lift of each band, for the rarer of two sides.
LIMPID_ENTRY
[[nodiscard]] std::string lift(const Performance& result, const PlotOptions& options = {});

/// Draws the confusion matrix, or for a multilabel model that of one label. A cell's colour is its share of its row. Of
/// more classes than fit, it shows those that are confused most.
LIMPID_ENTRY
[[nodiscard]] std::string confusion(const Performance& result, const PlotOptions& options = {});

/// Draws each band's mean residual, and the range of four in five of them, against its mean prediction.
LIMPID_ENTRY
[[nodiscard]] std::string residuals(const Performance& result, const PlotOptions& options = {});

/// Draws the histogram of the residuals.
LIMPID_ENTRY
[[nodiscard]] std::string residual_histogram(const Performance& result, const PlotOptions& options = {});

}  // namespace limpid::plot

#ifndef LIMPID_COMPILED
#include <limpid/detail/svg/performance_impl.hpp>
#endif
