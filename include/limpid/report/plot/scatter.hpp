#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/report/plot/options.hpp>
#include <limpid/shap/values.hpp>

// A feature's SHAP values against its own values, coloured by a second feature, its *partner*. Its axis is laid out as
// curves.hpp describes.
namespace limpid::plot {

/// Draws a dot for each row, coloured by the feature's strongest partner if it has one. `feature` is its name, or its
/// column number in `data`. `data` is all the rows that were explained, of which at most 2,000 evenly spaced ones are
/// drawn. The document does not tell which dot is which row.
/// Options: `output`, `schema`, `y_limits`; `x_limits` for a number, and `top` for a category.
/// @throws InvalidArgument if the feature was explained in a group that is not one-hot, or `data` is not of the shape
/// that was explained.
LIMPID_ENTRY
[[nodiscard]] std::string shap_dependence(const ShapValues& shap, DataView data, const FeatureKey& feature,
                                          const PlotOptions& options = {});

/// Does the same with the `partner` of your choice, or in one colour for `std::nullopt`.
LIMPID_ENTRY
[[nodiscard]] std::string shap_dependence(const ShapValues& shap, DataView data, const FeatureKey& feature,
                                          const PlotOptions& options, const std::optional<FeatureKey>& partner);

/// Returns for each of `shap.players` the column of its strongest partner: the feature that best explains the spread
/// of its SHAP values among rows where its own value is alike. There is none where no feature does better than chance,
/// or where the spread is too small to see. A one-hot group is named by its lowest column, and other groups take no
/// part. The candidates are the 500 players that contribute most.
///
/// For many plots, this is much faster than letting each search for itself.
/// Options: `output`, `schema`.
/// @throws InvalidArgument if `data` is not of the shape that was explained.
LIMPID_ENTRY
[[nodiscard]] List<std::optional<Index>> strongest_partners(const ShapValues& shap, DataView data,
                                                            const PlotOptions& options = {});

}  // namespace limpid::plot

#ifndef LIMPID_COMPILED
#include <limpid/detail/svg/scatter_impl.hpp>
#endif
