#pragma once
#include <limpid/report/plot/options.hpp>
#include <limpid/validation/segments.hpp>

// Plots of a comparison of segments.
namespace limpid::plot {

/// Draws one figure of each group as a dot on its 95% interval: `plot::segments(result, &Segment::decision_rate)`.
/// A line marks the figure of all rows, or the reference. The mean prediction has the mean outcome beside it, where the
/// two are in the same unit.
/// Options: none. The output is the one that was compared.
/// @throws InvalidArgument if no group has the figure.
LIMPID_ENTRY
[[nodiscard]] std::string segments(const SegmentComparison& result, Interval Segment::* figure = &Segment::prediction,
                                   const PlotOptions& options = {});

/// Draws each feature's part in the gap between a group's mean prediction and the reference's, with its 95% interval.
/// Features beyond `top` share one bar.
/// Options: `top`, `schema`. The output is the one that was compared.
/// @throws InvalidArgument if there is no such group, it is the reference, or its gap was not explained.
LIMPID_ENTRY
[[nodiscard]] std::string segment_gap(const SegmentComparison& result, std::string_view group,
                                      const PlotOptions& options = {});

}  // namespace limpid::plot

#ifndef LIMPID_COMPILED
#include <limpid/detail/svg/segment_plots_impl.hpp>
#endif
