#pragma once
#include <cstdint>
#include <limpid/core/execution.hpp>
#include <limpid/shap/game.hpp>
#include <limpid/shap/masking.hpp>
#include <limpid/shap/table_masker.hpp>
#include <limpid/shap/values.hpp>

// Permutation SHAP: Shapley values from random orders of the players. The entry point is `permutation_shap`, at the
// end, and `Game` says what players and coalitions are.
namespace limpid {

/// The options of `permutation_shap`.
struct PermutationShapOptions {
  /// The most coalitions for a row. An order of the players and its reverse take about two for each player, and there
  /// must be room for two such pairs. 0 allows 32 pairs, or 2,048 coalitions if that is more.
  Index coalitions = 0;
  /// Above 0, a row stops early once no standard error is above this. It is in the unit of the values.
  double precision = 0;
  /// `Scale::logit` explains the log-odds of a coalition's mean probability. `Scale::margin` is refused: pass
  /// `margin_of(model)` instead.
  Scale scale = Scale::prediction;
  Masking masking{};       ///< The background's weights or sample, and the features that play.
  std::uint64_t seed = 0;  ///< Decides each row's orders, and which rows `masking.sample` draws.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
  Execution execution{};   ///< Threads, progress and cancellation.
};

namespace detail::permutation_shap {
LIMPID_ENTRY
[[nodiscard]] ShapValues explain(const ModelRef& model, const DataView& data, const DataView& background,
                                 const PermutationShapOptions& options);
}  // namespace detail::permutation_shap

/// Estimates the Shapley values of each row of `data`, with standard errors, as mean gains over random orders of the
/// players. An absent feature takes its values from `background`, which has the same columns and may be a single row.
///
/// The values add up exactly, give an ignored feature exactly 0, and are exact if the budget covers every coalition.
/// Where only a few players interact, it finds them and enumerates their coalitions; otherwise the values are plain
/// means, without bias. The errors allow for what the sample may have missed. There is no regression, so the players
/// can be very many. For each row it predicts at most coalitions * background rows rows.
/// @throws InvalidArgument if there are too few coalitions, a table is empty or does not fit the model, or an option
/// does not fit them; ModelError if an answer has the wrong shape or is not finite.
template <Model M>
[[nodiscard]] ShapValues permutation_shap(M&& model, DataView data, DataView background,
                                          const PermutationShapOptions& options = {}) {
  return detail::permutation_shap::explain(ModelRef(model), data, background, options);
}

/// Estimates the Shapley values of a game, as one row. `schema` names and groups its players, and `masking.features`
/// lets only some of them play, with the others always absent.
/// @throws InvalidArgument also for `masking.weights` or `masking.sample`, since a game has no background to weigh, and
/// for a schema that does not describe `game.features` features or would split a player.
LIMPID_ENTRY
[[nodiscard]] ShapValues permutation_shap(const Game& game, const PermutationShapOptions& options = {});

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/permutation_shap/permutation_impl.hpp>
#endif
