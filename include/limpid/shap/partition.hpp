#pragma once
#include <cstdint>
#include <limpid/core/execution.hpp>
#include <limpid/global/correlation.hpp>
#include <limpid/shap/game.hpp>
#include <limpid/shap/hierarchy.hpp>
#include <limpid/shap/masking.hpp>
#include <limpid/shap/values.hpp>
#include <optional>

// Partition SHAP: Owen values over a hierarchy of the players, on any budget. A player's Owen value is its mean gain
// over the orders that keep each group together, where its Shapley value is that over all orders.
namespace limpid {

/// The options of `partition_shap`.
struct PartitionShapOptions {
  /// The most coalitions for a row, from 2 up. 0 allows 2,048. The exact values of n players in a balanced hierarchy
  /// take about 2 * n^2 / 3.
  Index coalitions = 0;
  /// It replaces the game's own, or that of the background's correlations. It must hold every player, and may hold
  /// features that do not play. A group of the schema stands at the first leaf that names it or one of its columns.
  Hierarchy hierarchy{};
  /// The output on whose credit the budget is spent; all are explained. By default it is the one that rises most from
  /// the empty coalition to the full one, as a predicted class does, or if none rises, the one that falls most.
  std::optional<Index> output{};
  /// `Scale::logit` explains the log-odds of a coalition's mean probability. `Scale::margin` is refused: pass
  /// `margin_of(model)` instead.
  Scale scale = Scale::prediction;
  Masking masking{};       ///< The background's weights or sample, and the features that play.
  std::uint64_t seed = 0;  ///< Decides which rows `masking.sample` draws. Nothing else is drawn.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
  Execution execution{};   ///< Threads, progress and cancellation.
};

namespace detail::partition {
LIMPID_ENTRY
[[nodiscard]] ShapValues explain(const ModelRef& model, const DataView& data, const DataView& background,
                                 const PartitionShapOptions& options);
}  // namespace detail::partition

/// Returns the Owen values of a game over its hierarchy, as one row. They add up on any budget.
///
/// If the budget allows, they are exact and `standard_errors` is empty; `about.settings` says what that takes.
/// Otherwise the budget goes, in batches, to the groups that hold the most credit, and a group that it does not reach
/// shares its credit by size. `standard_errors` then gives the rough size of each value's error. No coalition is asked
/// about twice.
///
/// `schema` names and groups the players, and `masking.features` lets only some of them play.
/// @throws InvalidArgument if there is no hierarchy, it does not hold each player once, or an option does not fit the
/// game; ModelError if an answer has the wrong shape or is not finite.
LIMPID_ENTRY
[[nodiscard]] ShapValues partition_shap(const Game& game, const PartitionShapOptions& options = {});

/// Does the same for each row of `data`. An absent feature takes its values from `background`, which has the same
/// columns. The default hierarchy is the `correlation_hierarchy` of the background's rank correlations. For each row it
/// predicts at most coalitions * background rows rows.
/// @throws InvalidArgument also if a table is empty or does not fit the model, or if the background has fewer than
/// three rows and no hierarchy is given.
template <Model M>
[[nodiscard]] ShapValues partition_shap(M&& model, DataView data, DataView background,
                                        const PartitionShapOptions& options = {}) {
  return detail::partition::explain(ModelRef(model), data, background, options);
}

/// Returns the hierarchy that joins the most strongly correlated features first, whatever the sign, by Ward's method.
/// Each group of `found.schema` is one leaf, and is as near to another as their nearest columns. Its time and memory
/// grow with the square of the features.
/// @throws InvalidArgument if `found` holds only some of the features.
LIMPID_ENTRY
[[nodiscard]] Hierarchy correlation_hierarchy(const Correlations& found);

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/partition/partition_impl.hpp>
#endif
