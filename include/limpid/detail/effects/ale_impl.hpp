#pragma once
#include <cassert>
#include <limpid/detail/effects/ale_axis.hpp>
#include <limpid/detail/effects/variations.hpp>
#include <limpid/global/ale.hpp>

// ALE of one feature. Each row *crosses* a bin: it is predicted at the bin's lower edge and at its upper one. The mean
// changes in the bins are added up along the axis, and the curve is then centred.
namespace limpid::detail::effects {

inline constexpr Index no_bin = -1;

/// Returns, for each row, the bin that it lies in, or `no_bin`.
LIMPID_DEFERRED
[[nodiscard]] List<Index> own_bins(const AleAxis<>& axis, Index rows) {
  List<Index> bins(rows);
  for (Index row = 0; row < rows; ++row) bins[row] = axis.has(row) ? axis.bin(row) : no_bin;
  return bins;
}

/// A level lies on an edge, so its rows also speak for the step above it. This returns that bin for each row, or
/// `no_bin` at the last level and at the first, whose own bin is already the one above.
LIMPID_DEFERRED
[[nodiscard]] List<Index> bins_above(const AleAxis<>& axis, Index rows) {
  List<Index> bins(rows, no_bin);
  for (Index row = 0; row < rows; ++row) {
    const bool is_on_upper_edge = axis.has(row) && axis.part(row) > 0;
    if (is_on_upper_edge && axis.bin(row) + 1 < axis.bins()) bins[row] = axis.bin(row) + 1;
  }
  return bins;
}

/// Takes each row across the bin that `bins` gives it, and counts it in `curve.counts`. Returns the sums of the changes
/// in prediction, with one row for each bin and one column for each output.
LIMPID_DEFERRED
[[nodiscard]] Matrix cross_bins(const call::ModelCalls<>& model, const List<Index>& bins, AleCurve& curve,
                                const Execution& execution) {
  assert(bins.size() == model.data().rows() && curve.edges.size() >= 2);
  for (const Index bin : bins) {
    if (bin != no_bin) ++curve.counts[bin];
  }
  const Index outputs = model.outputs();
  const Variations<> variations(model, model.data());
  StripeSums<> sums(variations, curve.counts.size(), outputs);
  const auto visit = [&](VariedBlock<>& block, Index stripe, Index /*first*/, Index /*last*/) {
    // Blocks are predicted whole, so a row without a bin crosses the first one, and its answers are not used.
    const auto at_edge = [&](Index side) -> const Matrix& {
      return block.with({&curve.feature, 1}, [&](Index row, Index /*feature*/) {
        return curve.edges[std::max<Index>(0, bins[row]) + side];
      });
    };
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the next call overwrites it.
    const Matrix lower = at_edge(0);
    const Matrix& upper = at_edge(1);
    for (Index r = 0; r < block.rows(); ++r) {
      const Index bin = bins[block.first() + r];
      if (bin == no_bin) continue;
      for (Index k = 0; k < outputs; ++k) sums.row(stripe, bin)[k] += upper(r, k) - lower(r, k);
    }
  };
  // Both edges count as one variation, because a row's two answers are needed together.
  variations.run(/*variations=*/1, visit, execution);
  return sums.total();
}

/// Does all the crossings that the axis calls for, and returns their sums in the same form.
LIMPID_DEFERRED
[[nodiscard]] Matrix local_changes(const call::ModelCalls<>& model, const AleAxis<>& axis, AleCurve& curve,
                                   const Execution& execution) {
  const Index rows = model.data().rows();
  if (!axis.is_categorical()) return cross_bins(model, own_bins(axis, rows), curve, execution);
  Matrix sums = cross_bins(model, own_bins(axis, rows), curve, stage(execution, 0, 0.5));
  const Matrix above = cross_bins(model, bins_above(axis, rows), curve, stage(execution, 0.5, 1));
  for (Index i = 0; i < sums.size(); ++i) sums.data()[i] += above.data()[i];
  return sums;
}

/// Adds up the bins' mean changes from the first edge, where the effect stays 0.
LIMPID_DEFERRED
void accumulate_changes(const Matrix& sums, AleCurve& curve) {
  for (Index bin = 0; bin < sums.rows(); ++bin) {
    assert(curve.counts[bin] > 0);
    for (Index k = 0; k < sums.cols(); ++k) {
      curve.effects(bin + 1, k) = curve.effects(bin, k) + sums(bin, k) / static_cast<double>(curve.counts[bin]);
    }
  }
}

/// Subtracts the mean, over the rows, of the curve interpolated at each row's place.
LIMPID_DEFERRED
void centre_effects(const AleAxis<>& axis, Index rows, AleCurve& curve) {
  List<double> weight_of_edge(curve.edges.size(), 0.0);
  for (Index row = 0; row < rows; ++row) {
    if (!axis.has(row)) continue;
    weight_of_edge[axis.bin(row)] += 1 - axis.part(row);
    weight_of_edge[axis.bin(row) + 1] += axis.part(row);
  }
  const auto placed_rows = static_cast<double>(rows - curve.missing_rows);
  for (Index k = 0; k < curve.effects.cols(); ++k) {
    double mean = 0;
    for (Index edge = 0; edge < curve.edges.size(); ++edge) {
      mean += weight_of_edge[edge] * curve.effects(edge, k) / placed_rows;
    }
    for (Index edge = 0; edge < curve.edges.size(); ++edge) curve.effects(edge, k) -= mean;
  }
}

LIMPID_ENTRY
AleCurve ale(const ModelRef& model, const DataView& data, const FeatureKey& feature, const AleOptions& options) {
  const call::ModelCalls<> calls("ale", model, data, options.schema);
  const Index column = calls.column(feature);
  require_at_least("ale", "bins", options.bins, 1);

  const AleAxis<> axis(data, column, calls.schema()[column], options.bins);
  AleCurve curve{.feature = column,
                 .description = named_feature(calls.schema(), column),
                 .edges = axis.edges(),
                 .effects = zero_matrix(axis.edges().size(), calls.outputs()),
                 .counts = List<Index>(axis.bins(), 0),
                 .is_constant = axis.bins() == 0,
                 .players = Players::single(calls.schema(), {column})};
  for (Index row = 0; row < data.rows(); ++row) curve.missing_rows += static_cast<Index>(!axis.has(row));
  if (!curve.is_constant) {
    accumulate_changes(local_changes(calls, axis, curve, options.execution), curve);
    centre_effects(axis, data.rows(), curve);
  }
  curve.about = calls.about("Accumulated local effects", {{"rows", data.rows()}, {"bins", axis.bins()}});
  return curve;
}

}  // namespace limpid::detail::effects
