#pragma once
#include <limpid/core/players.hpp>

// Makes, finds and selects players.
namespace limpid::detail::games {

/// Returns players that stand for no table's columns, and so are looked up by their own numbers.
LIMPID_DEFERRED
[[nodiscard]] Players numbered_players(const List<std::string>& names) {
  List<Group> players(names.size());
  for (Index p = 0; p < names.size(); ++p) {
    players[p].name = names[p];
    players[p].features.push_back(p);
  }
  return {std::move(players)};
}

/// Returns the position of the player that has this name, or that this feature is a part of. Unlike a result's look-up,
/// any of a group's columns will do.
LIMPID_DEFERRED
[[nodiscard]] Index position_holding(const Players& players, const FeatureKey& key) {
  Index column = -1;
  if (key.is_name()) {
    const std::string name = key.name();
    for (const Group& player : players) {
      if (player.name == name) return players.position(key);
    }
    const Schema schema = players.schema();
    column = schema.find(name, std::max(schema.size(), players.among()));
  } else {
    column = static_cast<Index>(key);
  }
  const Index holder = players.holding(column);
  return holder >= 0 ? holder : players.position(key);  // Where there is no such player, `position` words the error.
}

/// Returns the players at these positions, each once and in their own order.
LIMPID_DEFERRED
[[nodiscard]] Players selected_players(const Players& players, const List<Index>& positions) {
  List<char> is_selected(players.size(), 0);
  for (const Index position : positions) is_selected[position] = 1;
  List<Group> selected;
  for (Index p = 0; p < players.size(); ++p) {
    if (is_selected[p] != 0) selected.emplace_back() = players[p];
  }
  return {std::move(selected), players.schema()};
}

/// Returns the players that hold any of these columns, each of which must have one.
LIMPID_DEFERRED
[[nodiscard]] Players players_holding(const Players& players, List<Index> columns) {
  for (Index& entry : columns) entry = players.holding(entry);
  return selected_players(players, columns);
}

/// Adds a member to the name of a group that has none of its own: "height", and then "height + weight".
inline void join_name(std::string& group, const std::string& member) {
  if (!group.empty()) group += " + ";
  group += member;
}

}  // namespace limpid::detail::games
