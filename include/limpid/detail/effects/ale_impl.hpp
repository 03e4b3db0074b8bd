#pragma once
#include <cassert>
#include <limpid/detail/effects/ale_axis.hpp>
#include <limpid/detail/effects/variations.hpp>
#include <limpid/global/ale.hpp>

// ALE of one feature. Each row *crosses* a bin: it is predicted at the bin's lower edge and at its upper one. The mean
// changes in the bins are added up along the axis, and the curve is then centred.
namespace limpid::detail::effects {

inline constexpr Index no_bin = -1;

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

/// The weighted changes in prediction of the rows that have crossed each bin.
struct Crossings {
  Matrix changes;  ///< Their sums, with one row for each bin and one column for each output.
  List<double> weights;
  List<Index> counts;
};

/// Measures the curve of one variable.
LIMPID_DEFERRED
class AleMeter {
 public:
  /// All three must outlive it.
  AleMeter(const call::ModelCalls<>& model, const CountedRows<>& rows, const AleAxis<>& axis)
      : model_(model),
        rows_(rows),
        axis_(axis),
        own_bins_(row_count(), no_bin),
        edge_weights_(axis.edges().size(), 0.0) {
    if (axis.bins() == 0) return;
    for (Index row = 0; row < own_bins_.size(); ++row) {
      if (!axis.has(row)) continue;
      const Index bin = axis.bin(row);
      const double part = axis.part(row);
      const double weight = rows.weight(row);
      own_bins_[row] = bin;
      edge_weights_[bin] += weight * (1 - part);
      edge_weights_[bin + 1] += weight * part;
    }
  }

  /// Fills `curve.effects`, which must be 0, and `curve.counts`. The axis must have a bin.
  void measure_bins(AleCurve& curve, const Execution& execution) const {
    Crossings crossings;
    crossings.changes = zero_matrix(axis_.bins(), model_.outputs());
    crossings.weights.assign(axis_.bins(), 0.0);
    crossings.counts.assign(axis_.bins(), 0);
    const double own_share = axis_.is_categorical() ? 0.5 : 1;
    cross(own_bins_, crossings, stage(execution, 0, own_share));
    if (axis_.is_categorical()) cross(bins_above(axis_, row_count()), crossings, stage(execution, own_share, 1));

    for (Index bin = 0; bin < axis_.bins(); ++bin) {
      assert(crossings.counts[bin] > 0);
      for (Index k = 0; k < curve.effects.cols(); ++k) {
        curve.effects(bin + 1, k) = curve.effects(bin, k) + crossings.changes(bin, k) / crossings.weights[bin];
      }
    }
    curve.counts = std::move(crossings.counts);
    centre(curve.effects);
  }

  /// Returns the effect of being missing. The rows that are missing take one step, from the median edge to that state.
  [[nodiscard]] List<double> missing_effect(const Matrix& effects, const Execution& execution) const {
    const List<Index>& chosen = axis_.missing_rows();
    const Index edge = median_edge();
    const auto as_it_is = [&](Index i, double* row) { model_.data().copy_row(chosen[i], row); };
    const auto at_edge = [&](Index i, double* row) {
      as_it_is(i, row);
      for (const Index column : axis_.variable().all_columns()) row[column] = axis_.cell(edge, column);
    };
    const Matrix with_value = model_.predict_each(chosen.size(), at_edge, execution);
    const Matrix without = model_.predict_each(chosen.size(), as_it_is, execution);

    List<double> effect(effects.cols(), 0.0);
    double weight = 0;
    for (Index i = 0; i < chosen.size(); ++i) {
      weight += rows_.weight(chosen[i]);
      for (Index k = 0; k < effect.size(); ++k)
        effect[k] += rows_.weight(chosen[i]) * (without(i, k) - with_value(i, k));
    }
    for (Index k = 0; k < effect.size(); ++k) effect[k] = effects(edge, k) + effect[k] / weight;
    return effect;
  }

 private:
  [[nodiscard]] Index row_count() const { return model_.data().rows(); }

  /// Takes each row across the bin that `bins` gives it.
  void cross(const List<Index>& bins, Crossings& crossings, const Execution& execution) const {
    for (Index row = 0; row < bins.size(); ++row) {
      if (bins[row] == no_bin) continue;
      ++crossings.counts[bins[row]];
      crossings.weights[bins[row]] += rows_.weight(row);
    }
    const Index outputs = model_.outputs();
    const Variations<> variations(model_, model_.data());
    StripeSums<> sums(variations, axis_.bins(), outputs);
    const auto visit = [&](VariedBlock<>& block, Index stripe, Index /*first*/, Index /*last*/) {
      // Blocks are predicted whole, so a row without a bin crosses the first one, and its answers are not used.
      const auto at_edge = [&](Index side) -> const Matrix& {
        return block.with(axis_.variable().all_columns(), [&](Index row, Index column) {
          return axis_.cell(std::max<Index>(0, bins[row]) + side, column);
        });
      };
      // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the next call overwrites it.
      const Matrix lower = at_edge(0);
      const Matrix& upper = at_edge(1);
      for (Index r = 0; r < block.rows(); ++r) {
        const Index bin = bins[block.first() + r];
        if (bin == no_bin) continue;
        const double weight = rows_.weight(block.first() + r);
        for (Index k = 0; k < outputs; ++k) sums.row(stripe, bin)[k] += weight * (upper(r, k) - lower(r, k));
      }
    };
    // Both edges count as one variation, because a row's two answers are needed together.
    variations.run(/*variations=*/1, visit, execution);
    const Matrix total = sums.total();
    for (Index i = 0; i < total.size(); ++i) crossings.changes.data()[i] += total.data()[i];
  }

  /// Subtracts the mean, over the rows, of the curve interpolated at each row's place.
  void centre(Matrix& effects) const {
    const double total = math::sum(edge_weights_);
    for (Index k = 0; k < effects.cols(); ++k) {
      double mean = 0;
      for (Index edge = 0; edge < effects.rows(); ++edge) mean += edge_weights_[edge] * effects(edge, k) / total;
      for (Index edge = 0; edge < effects.rows(); ++edge) effects(edge, k) -= mean;
    }
  }

  [[nodiscard]] Index median_edge() const {
    double rest = math::sum(edge_weights_) / 2;
    Index edge = 0;
    for (; edge < axis_.bins() && rest > edge_weights_[edge]; ++edge) rest -= edge_weights_[edge];
    return edge;
  }

  const call::ModelCalls<>& model_;
  const CountedRows<>& rows_;
  const AleAxis<>& axis_;
  List<Index> own_bins_;       // The bin that each row lies in, or `no_bin`.
  List<double> edge_weights_;  // Each row's weight is shared between its bin's edges, by how near it is to them.
};

LIMPID_ENTRY
AleCurve ale(const ModelRef& model, const DataView& data, const FeatureKey& feature, const AleOptions& options) {
  const char* const function = "ale";
  const CountedRows<> rows(function, data, options.weights);
  const call::ModelCalls<> calls(function, model, rows.data(), options.schema);
  const Index column = column_of_variable(function, feature, calls.schema(), calls.features());
  require_at_least(function, "bins", options.bins, 1);

  const AleAxis<> axis(calls, column, options.bins);
  AleCurve curve;
  curve.feature = column;
  curve.description = axis.variable().description();
  curve.edges = axis.edges();
  curve.apart = points_apart(axis.edges(), axis.contents());
  curve.effects = zero_matrix(axis.edges().size(), calls.outputs());
  curve.players = Players({axis.variable().player()}, calls.schema());
  curve.missing_rows = axis.rows_without_place();

  const AleMeter<> meter(calls, rows, axis);
  if (axis.bins() > 0) meter.measure_bins(curve, options.execution);
  if (!axis.edges().empty() && !axis.missing_rows().empty()) {
    curve.missing_effect = meter.missing_effect(curve.effects, options.execution);
  }
  curve.is_constant = axis.bins() == 0 && curve.missing_effect.empty();
  curve.about = calls.about("Accumulated local effects", {{"rows", rows.data().rows()}, {"bins", axis.bins()}});
  return curve;
}

}  // namespace limpid::detail::effects
