#pragma once
#include <limpid/core/model.hpp>
#include <limpid/core/players.hpp>
#include <limpid/shap/hierarchy.hpp>

namespace limpid {

/// What every SHAP estimator, and `lime`, works on: players, and the worth of any coalition of them. A *coalition* is a
/// set of players that are present, and its *worth* is the answer with the others absent. `table_game`, `text_game` and
/// `image_game` make a game from a model and a case, or you write your own:
///
///     const limpid::Game game(3, [](limpid::Row in) { return 0.25 * in[0] + 0.2 * in[0] * in[2]; });
///
/// `worth` is any `Model` of rows that hold 1 for each player in the coalition and 0 for the others. It may have
/// several outputs. The game owns a copy of it, and copies of the game share that. `std::ref(worth)` avoids the copy.
class Game {
 public:
  /// Makes a game whose players have these names, and are numbered from 0.
  /// @throws InvalidArgument if there are no players.
  template <Model M>
  Game(const List<std::string>& names, M&& worth) : worth_(described(std::forward<M>(worth))) {
    seat(names);
  }

  /// Makes a game of `count` players. They are called "f0", "f1" and so on, unless `worth` describes a schema.
  /// @throws InvalidArgument if there are no players.
  template <Model M>
  Game(Index count, M&& worth) : worth_(described(std::forward<M>(worth))) {
    seat(worth_.description().schema.names(count));
  }

  /// Makes a game whose players stand for some of the `columns` columns of a table, as a masker of your own would.
  /// @throws InvalidArgument if there are no players, or one has a column that the table lacks.
  template <Model M>
  Game(Players all, Index columns, M&& worth) : worth_(described(std::forward<M>(worth))) {
    seat(std::move(all), columns);
  }

  /// Returns the model of coalitions, which takes one column for each player.
  [[nodiscard]] const ModelRef& worth() const& { return worth_; }
  [[nodiscard]] ModelRef worth() const&& { return worth_; }

  /// The players, in the order of the columns that `worth` takes. Results list them in the same order.
  Players players;

  /// How many features an estimator's `schema` must describe: the table's columns, or else the players.
  Index features = 0;

  /// The positions of the players whose presence cannot matter, such as features that equal the baseline. They get
  /// exactly 0 at no cost.
  List<Index> idle_players;

  /// Which players belong together, for `partition_shap`. It is empty unless the masker or the caller sets it.
  Hierarchy hierarchy;

  Index rows_per_coalition = 1;  ///< How many predictions of the model a coalition takes, for `About::model_rows`.
  About about;                   ///< The scale, meaning and settings that results should carry.

 private:
  LIMPID_ENTRY
  void seat(const List<std::string>& names);

  LIMPID_ENTRY
  void seat(Players all, Index columns);

  ModelRef worth_;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/games/game_impl.hpp>
#endif
