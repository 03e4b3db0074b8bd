#pragma once
#include <limpid/global/surface.hpp>
#include <limpid/report/plot/options.hpp>
#include <limpid/shap/interactions.hpp>

// Plots with a coloured cell for each pair.
namespace limpid::plot {

/// Draws the effect of two features, the first across and the second upward, at up to 50 points of a number and 75
/// levels of a category. Each level has its label, so a category that does not fit across changes places with the
/// other. Options: `output`, `schema`.
LIMPID_ENTRY
[[nodiscard]] std::string surface(const Surface& result, const PlotOptions& options = {});

/// Draws the mean absolute joint effect of each pair, among the features that contribute most: `top` of them, and at
/// most 50 or as many as the width has room for. The diagonal, and a pair that was not computed, stay white.
/// Options: `top`, `output`, `schema`.
LIMPID_ENTRY
[[nodiscard]] std::string interactions(const ShapInteractions& result, const PlotOptions& options = {});

}  // namespace limpid::plot

#ifndef LIMPID_COMPILED
#include <limpid/detail/svg/heat_maps_impl.hpp>
#endif
