#pragma once
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/detail/effects/ale_axis.hpp>
#include <limpid/detail/effects/variations.hpp>

namespace limpid {

struct AleOptions {
  Index bins = 20;  ///< Upper limit: tied values merge bins. A categorical feature has all its levels.
  Schema schema{};
  Execution execution{};
};

struct AleCurve {
  Index feature = 0;
  Feature description{};
  List<double> edges{};  ///< In the feature's own units; for a categorical one, its levels with similar ones adjacent.
  Matrix effects{};      ///< One row per edge, one column per output. Their mean over the data's rows is 0.
  List<Index> counts{};  ///< The rows behind each step from one edge to the next.
  Index missing_rows = 0;    ///< They have no place on the curve and are left out.
  bool is_constant = false;  ///< The feature has no two values, so there is no effect to find.
  About about{};
  Players players{};
};

namespace detail::effects {

/// The sums, per bin, of the change in prediction as the rows cross it.
LIMPID_DEFERRED
Matrix local_changes(const call::ModelCalls<>& model, Index feature, const AleAxis<>& axis,
                     const std::function<Index(Index row)>& bin_of, List<Index>& counts, const Execution& execution) {
  const Index outputs = model.outputs();
  const Variations<> variations(model, model.data());
  StripeSums sums(variations, axis.bins(), outputs);
  List<Index> bins(model.data().rows());
  for (Index row = 0; row < bins.size(); ++row) {
    bins[row] = axis.has(row) ? bin_of(row) : -1;
    if (bins[row] >= 0) ++counts[bins[row]];
  }
  const auto visit = [&](VariedBlock<>& block, Index stripe, Index /*first*/, Index /*last*/) {
    const auto at_edge = [&](Index side) -> const Matrix& {
      return block.with({&feature, 1},
                        [&](Index row, Index /*feature*/) { return axis.edges[std::max<Index>(0, bins[row]) + side]; });
    };
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the next call overwrites it.
    const Matrix lower = at_edge(0);
    const Matrix& upper = at_edge(1);
    for (Index r = 0; r < block.rows(); ++r) {
      const Index bin = bins[block.first() + r];
      for (Index k = 0; bin >= 0 && k < outputs; ++k) sums.row(stripe, bin)[k] += upper(r, k) - lower(r, k);
    }
  };
  variations.run(1, visit, execution);
  return sums.total();
}

LIMPID_DEFERRED
AleCurve ale(const ModelRef& erased, DataView data, const FeatureKey& key, const AleOptions& options) {
  const call::ModelCalls<> model("ale", erased, data, options.schema);
  const Index feature = model.column(key);
  require_at_least("ale", "bins", options.bins, 1);
  const AleAxis<> axis(data, feature, model.schema()[feature], options.bins);
  AleCurve curve{.feature = feature,
                 .description = named_feature(model.schema(), feature),
                 .edges = axis.edges,
                 .effects = Matrix::Zero(axis.edges.size(), model.outputs()),
                 .counts = List<Index>(axis.bins(), 0),
                 .is_constant = axis.bins() == 0};
  for (Index row = 0; row < data.rows(); ++row) curve.missing_rows += static_cast<Index>(!axis.has(row));
  if (!curve.is_constant) {
    const double split = axis.is_categorical ? 0.5 : 1;
    Matrix sums = local_changes(
        model, feature, axis, [&](Index row) { return axis.bin(row); }, curve.counts,
        stage(options.execution, 0, split));
    if (axis.is_categorical) {  // A level lies on an edge, so its rows also speak for the step above it.
      const auto bin_above = [&](Index row) {
        return axis.part(row) > 0 && axis.bin(row) + 1 < axis.bins() ? axis.bin(row) + 1 : -1;
      };
      sums += local_changes(model, feature, axis, bin_above, curve.counts, stage(options.execution, split, 1));
    }
    List<double> weight_of_edge(axis.edges.size(), 0.0);  // In the mean over the rows of the interpolated curve.
    for (Index row = 0; row < data.rows(); ++row) {
      if (!axis.has(row)) continue;
      weight_of_edge[axis.bin(row)] += 1 - axis.part(row);
      weight_of_edge[axis.bin(row) + 1] += axis.part(row);
    }
    for (Index k = 0; k < sums.cols(); ++k) {
      double centre = 0;
      for (Index bin = 0; bin < axis.bins(); ++bin) {
        curve.effects(bin + 1, k) = curve.effects(bin, k) + sums(bin, k) / static_cast<double>(curve.counts[bin]);
        centre +=
            weight_of_edge[bin + 1] * curve.effects(bin + 1, k) / static_cast<double>(data.rows() - curve.missing_rows);
      }
      for (Index edge = 0; edge <= axis.bins(); ++edge) curve.effects(edge, k) -= centre;
    }
  }
  curve.about = model.about("Accumulated local effects", {{"rows", data.rows()}, {"bins", axis.bins()}});
  curve.players = Players::single(model.schema(), {feature});
  return curve;
}

}  // namespace detail::effects

/// Accumulated local effect of one feature (Apley and Zhu, 2020). Rows move only within their own bin, so unlike
/// partial dependence it stays near the data when features are correlated. Predicts each row twice, and four
/// times for a category.
/// @throws InvalidArgument if `feature` is out of range or `options.bins` is below 1.
template <Model M>
[[nodiscard]] AleCurve ale(M&& model, DataView data, const FeatureKey& feature, const AleOptions& options = {}) {
  return detail::effects::ale(ModelRef(model), data, feature, options);
}

}  // namespace limpid
