#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/games/player_lists.hpp>
#include <limpid/shap/game.hpp>

namespace limpid {

LIMPID_ENTRY
void Game::seat(const List<std::string>& names) { seat(detail::games::numbered_players(names), names.size()); }

LIMPID_ENTRY
void Game::seat(Players all, Index columns) {
  if (all.empty()) detail::fail("Game", "there are no players");
  for (const Group& player : all) {
    for (const Index column : player.features) detail::checked_index("Game", "column", column, columns);
  }
  players = std::move(all);
  features = columns;
  about = detail::call::about_model(worth_.description());
}

}  // namespace limpid
