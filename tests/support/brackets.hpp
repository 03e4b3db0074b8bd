#pragma once
#include <limpid/shap/game.hpp>

#include "numbers.hpp"

/// Returns a game's hierarchy as the players' names in nested brackets.
inline std::string in_brackets(const limpid::Game& game) {
  List<std::string> nodes = game.players.names();
  for (const List<Index>& group : game.hierarchy.groups()) {
    std::string members;
    for (const Index member : group) members += (members.empty() ? "(" : " ") + nodes[member];
    nodes.push_back(members + ')');
  }
  return nodes.back();
}
