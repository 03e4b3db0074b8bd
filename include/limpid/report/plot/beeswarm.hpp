#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/report/plot/options.hpp>
#include <limpid/shap/values.hpp>

namespace limpid::plot {

/// Draws a row of dots for each feature: one dot for each explained row, at its contribution. A dot's colour is the
/// rank of the feature's value, from blue to orange, and grey for a missing value or a group. A category or a one-hot
/// group has a legend under its row, for the six levels that contribute most. The axis ends short of outliers.
/// `data` is all the rows that were explained, of which at most 600 evenly spaced ones are drawn. The document does not
/// tell which dot is which row.
/// Options: `top`, `output`, `schema`, `x_limits`.
/// @throws InvalidArgument if `data` is not of the shape that was explained.
LIMPID_ENTRY
[[nodiscard]] std::string beeswarm(const ShapValues& shap, DataView data, const PlotOptions& options = {});

}  // namespace limpid::plot

#ifndef LIMPID_COMPILED
#include <limpid/detail/svg/beeswarm_impl.hpp>
#endif
