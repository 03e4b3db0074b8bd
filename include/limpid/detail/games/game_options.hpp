#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/games/coalition_calls.hpp>
#include <limpid/detail/games/player_lists.hpp>
#include <limpid/shap/game.hpp>
#include <limpid/shap/masking.hpp>

// Applies an estimator's `schema` and `masking` to a game that is already made. Its players can still be named, joined
// or kept absent, which makes a new game on top of it. They cannot be split, and its background is out of reach.
namespace limpid::detail::games {

/// Returns the players that `schema` makes of the game's. Where the schema has no names, the game's own stay.
LIMPID_DEFERRED
[[nodiscard]] Players regrouped_players(const char* function, const Game& game, const Schema& schema) {
  require_schema_fits(function, schema, game.features);
  const Players wanted = Players::grouped(schema, game.features);
  List<std::string> joined_names(wanted.size());
  List<Index> playing_columns(wanted.size(), 0);
  for (const Group& member : game.players) {
    const Index position = wanted.holding(checked_index(function, "feature", member.features[0], game.features));
    for (const Index column : member.features) {
      if (wanted.holding(column) != position) {
        fail(function, "the schema would split the game's player '", member.name,
             "'; give the schema to table_game instead");
      }
    }
    join_name(joined_names[position], member.name);
    playing_columns[position] += member.features.size();
  }

  List<Group> players;
  for (Index p = 0; p < wanted.size(); ++p) {
    if (playing_columns[p] == 0) continue;
    if (playing_columns[p] < wanted[p].features.size()) {
      fail(function, "only a part of the schema's group '", wanted[p].name,
           "' plays in the game; give the schema to table_game instead");
    }
    Group& player = players.emplace_back();
    player = wanted[p];
    const bool is_named = schema.has_names() || find_group(schema, player.name) != nullptr;
    if (!is_named) player.name = joined_names[p];
  }
  return {std::move(players), schema};
}

/// Returns the game of `teams`, each of which holds the columns of one or more of the game's players. Those players
/// come and go with their team, and one without a team is always absent.
LIMPID_DEFERRED
[[nodiscard]] Game game_of_teams(const char* function, const Game& game, const Players& teams) {
  List<Index> team_of;
  for (const Group& member : game.players) team_of.push_back(teams.holding(member.features[0]));

  const auto worths = [function, team_of, worth = game.worth()](const Matrix& of_teams) {
    Matrix coalitions(of_teams.rows(), team_of.size());
    for (Index i = 0; i < coalitions.rows(); ++i) {
      for (Index p = 0; p < team_of.size(); ++p) coalitions(i, p) = team_of[p] < 0 ? 0 : of_teams(i, team_of[p]);
    }
    return call::ModelCalls<>(function, worth, coalitions, Schema()).predict_all(coalitions);
  };
  Game played(teams, game.features, worths);
  played.rows_per_coalition = game.rows_per_coalition;
  played.about = game.about;

  List<char> is_active(teams.size(), 0);
  for (const Index member : active_players(function, game)) {
    if (team_of[member] >= 0) is_active[team_of[member]] = 1;
  }
  for (Index team = 0; team < teams.size(); ++team) {
    if (is_active[team] == 0) played.idle_players.push_back(team);
  }
  return played;
}

/// Returns the game that the options ask for, which without any is `game` itself.
LIMPID_DEFERRED
[[nodiscard]] Game with_options(const char* function, const Game& game, const Masking& masking, const Schema& schema) {
  const std::string_view where = "to a game, which has no background; give it to table_game instead";
  refuse_option(function, !masking.weights.empty(), "masking.weights", where);
  refuse_option(function, masking.sample != 0, "masking.sample", where);
  if (schema.empty() && masking.features.empty()) return game;

  Players teams = schema.empty() ? game.players : regrouped_players(function, game, schema);
  if (!masking.features.empty()) {
    List<Index> listed;
    for (const FeatureKey& key : masking.features) listed.push_back(position_holding(teams, key));
    teams = selected_players(teams, listed);
  }
  return game_of_teams(function, game, teams);
}

}  // namespace limpid::detail::games
