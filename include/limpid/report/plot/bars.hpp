#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/global/importance.hpp>
#include <limpid/local/agreement.hpp>
#include <limpid/local/counterfactual.hpp>
#include <limpid/local/lime.hpp>
#include <limpid/report/plot/options.hpp>
#include <limpid/shap/values.hpp>

// Plots with one bar for each feature, the largest first.
namespace limpid::plot {

/// Draws each feature's permutation importance, with a line that reaches one SD over the repeats to either side.
/// Options: `top`, `schema`, `x_limits`.
LIMPID_ENTRY
[[nodiscard]] std::string importance(const Importance& result, const PlotOptions& options = {});

/// Draws each feature's mean absolute SHAP value over the rows.
/// Options: `top`, `output`, `schema`, `x_limits`.
LIMPID_ENTRY
[[nodiscard]] std::string shap_bars(const ShapValues& shap, const PlotOptions& options = {});

/// Draws the way from the base value to the output for one `row` of `shap`. Features beyond `top` share one bar.
/// `data` is all the rows that were explained, or nothing. With it, each feature's value stands beside its name.
/// Options: `top`, `output`, `schema`, `x_limits`.
/// @throws InvalidArgument if `row` is out of range, or `data` is not of the shape that was explained.
LIMPID_ENTRY
[[nodiscard]] std::string waterfall(const ShapValues& shap, Index row, DataView data = {},
                                    const PlotOptions& options = {});

/// Draws the slopes that LIME selected, and states how well they fit.
/// Options: `top`, `schema`, `x_limits`. The output is the one that LIME explained.
LIMPID_ENTRY
[[nodiscard]] std::string lime(const LimeResult& result, const PlotOptions& options = {});

/// Draws in how many runs each feature was among the largest. Those that never were are left out.
/// Options: `top`, `schema`, `x_limits`.
LIMPID_ENTRY
[[nodiscard]] std::string stability(const Stability& result, const PlotOptions& options = {});

/// Draws each change, as long as its part of the distance. If there are no changes, the picture only says why.
/// Options: `top`, `schema`, `x_limits`. The output is the one that the target was about.
LIMPID_ENTRY
[[nodiscard]] std::string counterfactual(const Counterfactual& result, const PlotOptions& options = {});

}  // namespace limpid::plot

#ifndef LIMPID_COMPILED
#include <limpid/detail/svg/bars_impl.hpp>
#endif
