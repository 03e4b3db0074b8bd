#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/core/values.hpp>
#include <limpid/global/ale.hpp>
#include <limpid/global/partial_dependence.hpp>
#include <limpid/report/plot/options.hpp>
#include <limpid/report/plot/scatter.hpp>
#include <optional>

// Plots along one feature's values, and along the predictions. Categories stand side by side as dots, or one under
// another if their labels need that, and missing values come last. A value that lies apart from the rest, such as -999,
// has a slot beside the scale. An axis ends short of outliers; arrows at its edge stand for them, and a line under the
// chart says how far they go.
namespace limpid::plot {

/// Draws the average curve over at most 60 of the ICE curves. If only the `schema` option makes the feature a category,
/// the points of the grid that are no category's code are left out.
/// Options: `output`, `schema`, `y_limits`; `x_limits` for a number, and `top` for a category.
LIMPID_ENTRY
[[nodiscard]] std::string partial_dependence(const PartialDependence& result, const PlotOptions& options = {});

/// Draws the accumulated local effect, with a mark at each bin's edge. A `dependence` is drawn beside it, centred over
/// the same rows, so where the two part, the partial dependence has left the data. Of a category, only the levels that
/// it has are then drawn.
/// Options: `output`, `schema`, `y_limits`; `x_limits` for a number, and `top` for a category.
/// @throws InvalidArgument if the two curves are of different features, or have different numbers of outputs.
LIMPID_ENTRY
[[nodiscard]] std::string ale(const AleCurve& curve, const std::optional<PartialDependence>& dependence = {},
                              const PlotOptions& options = {});

/// What a histogram calls its numbers, and the rows of each label.
struct HistogramNames {
  std::string quantity = "prediction";  ///< The title of the horizontal axis.
  std::string label_0 = "label 0";      ///< The legend's words for the rows whose label is 0.
  std::string label_1 = "label 1";      ///< The same for those whose label is 1.
};

/// Draws one output's `predictions` in 40 equal bins, without those that are not finite. If all `labels` are 0 or 1,
/// the two classes are stacked; other labels are not shown. Outliers get an arrow and no bin.
/// Options: `x_limits`, `y_limits`.
/// @throws InvalidArgument if there are labels, but not one finite one for each prediction.
LIMPID_ENTRY
[[nodiscard]] std::string histogram(const Values& predictions, const Values& labels = {},
                                    const PlotOptions& options = {}, const HistogramNames& names = {});

}  // namespace limpid::plot

#ifndef LIMPID_COMPILED
#include <limpid/detail/svg/curves_impl.hpp>
#endif
