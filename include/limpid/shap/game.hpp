#pragma once
#include <limpid/core/model.hpp>
#include <limpid/core/players.hpp>
#include <limpid/detail/call/model_calls.hpp>
#include <memory>

namespace limpid {

/// What every estimator works on: coalitions in, their worth out. Maskers make one from a model and a case.
class Game {
 public:
  /// `worth` is any `Model` of rows that hold 1 for each player in the coalition and 0 for the others. If it is not a
  /// temporary, it must outlive the game.
  template <Model M>
  Game(const List<std::string>& names, M&& worth) : worth_(described(std::forward<M>(worth))) {
    if (names.empty()) detail::fail("Game", "there are no players");
    List<Group> all;
    for (const std::string& name : names) all.push_back({name, {all.size()}});
    players = all;
  }

  template <Model M>
  Game(Index count, M&& worth) : Game(Schema().names(count), std::forward<M>(worth)) {}

  [[nodiscard]] const ModelRef& worth() const { return worth_; }

  Players players;

  /// Those whose presence cannot matter, such as features that equal the baseline. They get exactly 0, at no cost.
  List<Index> idle_players;
  Index rows_per_coalition = 1;  ///< How many predictions of the model a coalition takes.
  About about;                   ///< The scale and settings that results should carry.

 private:
  ModelRef worth_;
};

}  // namespace limpid
