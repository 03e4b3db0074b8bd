#pragma once
#include <cstdint>
#include <limpid/core/execution.hpp>
#include <limpid/shap/game.hpp>
#include <limpid/shap/interactions.hpp>
#include <limpid/shap/masking.hpp>
#include <limpid/shap/table_masker.hpp>

// Exact SHAP, for few players. The entry points are `exact_shap` and `exact_interactions`, at the end, and `Game` says
// what players and coalitions are.
namespace limpid {

/// The options of `exact_shap` and `exact_interactions`.
struct ExactShapOptions {
  /// More players than this are refused, since each one doubles the time and the memory. Above 30 it counts as 30.
  Index max_players = 20;
  /// `Scale::logit` explains the log-odds of a coalition's mean probability. `Scale::margin` is refused: pass
  /// `margin_of(model)` instead.
  Scale scale = Scale::prediction;
  Masking masking{};       ///< The background's weights or sample, and the features that play.
  std::uint64_t seed = 0;  ///< Decides which rows `masking.sample` draws.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
  Execution execution{};   ///< Threads, progress and cancellation.
};

namespace detail::games {
LIMPID_ENTRY
[[nodiscard]] ShapValues exact_shap(const ModelRef& model, const DataView& data, const DataView& background,
                                    const ExactShapOptions& options);
LIMPID_ENTRY
[[nodiscard]] ShapInteractions exact_interactions(const ModelRef& model, const DataView& data,
                                                  const DataView& background, const ExactShapOptions& options);
}  // namespace detail::games

/// Returns the Shapley values of each row of `data`, from every coalition. An absent feature takes its values from
/// `background`, which has the same columns and may be a single baseline row.
///
/// For each row it predicts 2^players * background rows rows, not counting players that the model says it never reads
/// or that equal the whole background.
/// @throws InvalidArgument if there are more than `options.max_players` players, a table is empty or does not fit the
/// model, or an option does not fit them; ModelError if an answer has the wrong shape or is not finite.
template <Model M>
[[nodiscard]] ShapValues exact_shap(M&& model, DataView data, DataView background,
                                    const ExactShapOptions& options = {}) {
  return detail::games::exact_shap(ModelRef(model), data, background, options);
}

/// Returns the same with the interaction value of every pair of players, from the same predictions.
template <Model M>
[[nodiscard]] ShapInteractions exact_interactions(M&& model, DataView data, DataView background,
                                                  const ExactShapOptions& options = {}) {
  return detail::games::exact_interactions(ModelRef(model), data, background, options);
}

/// Returns the Shapley values of a game, as one row. `schema` names and groups its players, and `masking.features`
/// lets only some of them play, with the others always absent.
/// @throws InvalidArgument also for `masking.weights` or `masking.sample`, since a game has no background to weigh, and
/// for a schema that does not describe `game.features` features or would split a player.
LIMPID_ENTRY
[[nodiscard]] ShapValues exact_shap(const Game& game, const ExactShapOptions& options = {});

/// Returns the same with the interaction value of every pair of players.
LIMPID_ENTRY
[[nodiscard]] ShapInteractions exact_interactions(const Game& game, const ExactShapOptions& options = {});

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/games/exact_impl.hpp>
#endif
