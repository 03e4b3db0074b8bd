#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>

// Accumulated local effects (ALE): how the prediction follows a feature, among rows like the real ones.
//
//     const limpid::AleCurve curve = limpid::ale(model, X, "age", {.bins = 20});
namespace limpid {

/// The options of `ale` and `pair_ale`.
struct AleOptions {
  /// The most quantile bins for a numeric feature; at least 1. Tied values merge bins, and no bin is empty. A value
  /// that dominates the column or lies apart from it, such as 0 or -999, takes no part in the quantiles, and gets steps
  /// of its own to the values next to it. A categorical feature always has all its levels.
  Index bins = 20;
  Values weights{};       ///< Each row's weight in the means; alike by default. A row of weight 0 is as if absent.
  Schema schema{};        ///< The model's own by default. It gives the features' names, and says which are categorical.
  Execution execution{};  ///< Threads, progress and cancellation.
};

/// What `ale` returns: the effect of one feature on each output.
///
/// A one-hot group counts as one categorical feature: `feature` is its lowest column, `description` has its name and
/// the labels of its levels, a dropped one last, and `edges` holds positions among those.
struct AleCurve {
  Index feature = 0;      ///< Its column number.
  Feature description{};  ///< What the schema says about it. It always has a name.

  /// The edges of the bins, rising and in the feature's own units. For a categorical feature they are the codes of its
  /// levels: in their declared order if it is `ordered`, and otherwise so that neighbours hold similar rows.
  List<double> edges{};

  /// One row for each edge and one column for each output, in that output's units. The curve is centred: interpolated
  /// at the data's rows, its mean is 0.
  Matrix effects{};

  List<Index> counts{};      ///< For each step from one edge to the next, how many rows it was measured on.
  Index missing_rows = 0;    ///< The rows that hold NaN or a declared marker, which have no place on the curve.
  bool is_constant = false;  ///< The feature has no two values, so there is no effect to find.
  About about{};             ///< The method, its settings and its cost.
  Players players{};         ///< The feature alone.
  List<double> apart{};      ///< The edges, such as -999, that lie off the scale of the others.

  /// The effect of being missing, on the same scale as `effects`, with one entry for each output. It is empty if no row
  /// is missing, or if nothing says that the model takes missing values, as trees and declared markers do.
  List<double> missing_effect{};
};

namespace detail::effects {
LIMPID_ENTRY
AleCurve ale(const ModelRef& model, const DataView& data, const FeatureKey& feature, const AleOptions& options);
}  // namespace detail::effects

/// Returns the accumulated local effect of one feature (Apley and Zhu, 2020). Each row moves only across its own bin,
/// and the mean changes are added up, so unlike partial dependence it stays near the data when features are correlated.
///
/// It predicts each row twice, and four times for a categorical feature.
/// @param data The rows that set the bins and are moved across them, one for each case.
/// @param feature A column number or a name. A one-hot group answers to its own name and to each of its columns.
/// @throws InvalidArgument if the data does not fit the model, there is no such feature, the weights do not match the
/// rows, or `bins` is below 1.
/// @throws ModelError if the model's answers have the wrong shape or are not finite.
template <Model M>
[[nodiscard]] AleCurve ale(M&& model, const DataView& data, const FeatureKey& feature, const AleOptions& options = {}) {
  return detail::effects::ale(ModelRef(model), data, feature, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/effects/ale_impl.hpp>
#endif
