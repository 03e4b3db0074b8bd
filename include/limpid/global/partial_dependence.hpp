#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>
#include <limpid/global/grid.hpp>
#include <limpid/global/surface.hpp>

// Partial dependence: how the prediction changes as a feature is set to each value of a grid. Each row of the data
// gives an *ICE curve*, and the partial dependence is the mean of all rows' curves.
//
//     const limpid::PartialDependence effect = limpid::partial_dependence(model, X, "age");
namespace limpid {

/// The options of `partial_dependence` and `partial_dependence_of_all`.
struct DependenceOptions {
  Grid grid{};            ///< Each of its points costs one prediction for each row.
  Index curves = 500;     ///< The most ICE curves to keep, from evenly spaced rows. The average is over all rows.
  bool centred = false;   ///< Shifts the average and every curve to be 0 at the grid's first point.
  Values weights{};       ///< Each row's weight in the average; alike by default. A row of weight 0 is as if absent.
  Schema schema{};        ///< The model's own by default. It gives the features' names and kinds.
  Execution execution{};  ///< Threads, progress and cancellation.
};

/// The options of `pair_dependence`. Each cell of the two grids costs one prediction for each row.
struct PairDependenceOptions {
  /// The first feature's grid. Braces that set any member of it also reset its `points` to 100, so repeat that:
  /// `{.points = 20, .lower = 0}`.
  Grid first_grid{.points = 20};
  Grid second_grid{.points = 20};  ///< The second feature's grid, for which the same holds.
  Values weights{};       ///< Each row's weight in the average; alike by default. A row of weight 0 is as if absent.
  Schema schema{};        ///< The model's own by default. It gives the features' names and kinds.
  Execution execution{};  ///< Threads, progress and cancellation.
};

/// One feature's curves. Their heights are in the units of the model's outputs.
///
/// A one-hot group counts as one categorical feature: `feature` is its lowest column, `description` has its name and
/// the labels of its levels, a dropped one last, and `grid` holds positions among those.
struct PartialDependence {
  Index feature = 0;       ///< Its column number.
  Feature description{};   ///< What the schema says about it. It always has a name.
  List<double> grid{};     ///< Its values, in its own units. NaN, if it is there, stands for the feature being missing.
  Matrix average{};        ///< One row for each grid point, and one column for each output.
  List<Matrix> ice{};      ///< For each output, one row for each kept curve and one column for each grid point.
  List<Index> ice_rows{};  ///< For each kept curve, its row of the data.
  About about{};           ///< The method, its settings and its cost.
  Players players{};       ///< The feature alone.
  List<double> apart{};    ///< The points of the grid, such as -999, that lie off the scale of the others.

  /// Returns how many of the kept ICE curves, as the feature grows, somewhere go against `direction` by more than
  /// `tolerance`, in the units of the output. Missing points do not count, and `Direction::any`
  /// gives 0.
  /// @throws InvalidArgument if `output` is out of range.
  LIMPID_ENTRY
  [[nodiscard]] Index monotone_breaks(Direction direction, Index output = 0, double tolerance = 1e-12) const;
};

namespace detail::effects {
LIMPID_ENTRY
PartialDependence partial_dependence(const ModelRef& model, const DataView& data, const FeatureKey& feature,
                                     const DependenceOptions& options);
LIMPID_ENTRY
ResultList<PartialDependence> partial_dependence_of_all(const ModelRef& model, const DataView& data,
                                                        const DependenceOptions& options);
LIMPID_ENTRY
Surface pair_dependence(const ModelRef& model, const DataView& data, const PairKey& features,
                        const PairDependenceOptions& options);
}  // namespace detail::effects

/// Returns the mean prediction as one feature is set to each grid value in every row (Friedman, 2001), and the single
/// rows' curves (ICE; Goldstein and others, 2015).
///
/// It predicts rows * grid points rows. For a tree model only the trees with a split between two neighbouring points
/// run again, and without a link or weights the average costs one pass over the rows, whatever the grid.
/// @param data The rows to average over, one for each case.
/// @param feature A column number or a name. A one-hot group answers to its own name and to each of its columns.
/// @throws InvalidArgument if the data does not fit the model, there is no such feature, the weights do not match the
/// rows, or an option is out of range.
/// @throws ModelError if the model's answers have the wrong shape or are not finite.
template <Model M>
[[nodiscard]] PartialDependence partial_dependence(M&& model, const DataView& data, const FeatureKey& feature,
                                                   const DependenceOptions& options = {}) {
  return detail::effects::partial_dependence(ModelRef(model), data, feature, options);
}

/// Does the same for every feature, and returns one entry for each column: `all[2]` or `all["age"]`. A tree model
/// without a link shares its pass over the rows among them. Every column of a one-hot group has the group's curve, and
/// only the lowest keeps ICE curves.
template <Model M>
[[nodiscard]] ResultList<PartialDependence> partial_dependence_of_all(M&& model, const DataView& data,
                                                                      const DependenceOptions& options = {}) {
  return detail::effects::partial_dependence_of_all(ModelRef(model), data, options);
}

/// Returns the mean prediction as two features are set to each combination of their grids' values.
///
/// It predicts every row once for each combination, and throws as `partial_dependence` does.
/// @param features Two different features, by column number or name: `{2, 5}` or `{"age", "income"}`.
template <Model M>
[[nodiscard]] Surface pair_dependence(M&& model, const DataView& data, const PairKey& features,
                                      const PairDependenceOptions& options = {}) {
  return detail::effects::pair_dependence(ModelRef(model), data, features, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/effects/dependence_impl.hpp>
#endif
