#pragma once
#include <cstdint>
#include <limpid/shap/game.hpp>
#include <limpid/shap/masking.hpp>

namespace limpid {

/// The options of `table_game`.
struct TableGameOptions {
  Masking masking{};       ///< The background's weights or sample, and the features that play.
  std::uint64_t seed = 0;  ///< Decides which rows `masking.sample` draws.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
};

namespace detail::games {
LIMPID_ENTRY
[[nodiscard]] Game table_game(ModelRef model, const DataView& row, const DataView& background,
                              const TableGameOptions& options);
}  // namespace detail::games

/// Returns the game of one row of a table, whose players are its features. An absent feature takes its values from
/// `background`, which may be a single baseline row. Each coalition costs one prediction per background row.
///
/// The game owns copies of the model, the row and the background rows that it uses. Pass `std::ref(model)` to refer to
/// a model that will outlive it.
/// @throws InvalidArgument unless `row` is one row with the columns of the background and the model, or if the options
/// do not fit them.
template <Model M>
[[nodiscard]] Game table_game(M&& model, DataView row, DataView background, const TableGameOptions& options = {}) {
  return detail::games::table_game(described(std::forward<M>(model)), row, background, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/games/table_game_impl.hpp>
#endif
