#pragma once
#include <cassert>
#include <limpid/detail/games/coalition_calls.hpp>
#include <limpid/shap/values.hpp>

// What an estimator is, and what it returns.
namespace limpid::detail::games {

/// The values of one output, with an entry for each active player.
struct Estimate {
  List<double> values{};
  List<double> errors{};  ///< Their standard errors. It is empty if the values are exact.
};

/// The result for one game, or for all the rows of a table.
struct Explanation {
  ShapValues shap{};
  Matrix pair_values{};  ///< As in `ShapInteractions`, for every pair. It is empty unless pairs were asked for.
};

/// Explains a game. Its random numbers are those of the row `Execution::first_row`.
using Estimator = std::function<Explanation(const Game&, const Execution&)>;

/// Returns whether no standard error of any output is above `precision`.
[[nodiscard]] inline bool are_precise(const List<Estimate>& estimates, double precision) {
  for (const Estimate& estimate : estimates) {
    for (const double error : estimate.errors) {
      if (!(error <= precision)) return false;
    }
  }
  return true;
}

/// Returns one row that holds a `part` of each output's estimate, with 0 for the idle players and for an empty part.
LIMPID_DEFERRED
[[nodiscard]] Matrix row_of_all_players(const CoalitionCalls& calls, const List<Estimate>& estimates,
                                        List<double> Estimate::* part) {
  const Index all = calls.game().players.size();
  Matrix row;
  row.setZero(1, estimates.size() * all);
  for (Index output = 0; output < estimates.size(); ++output) {
    const List<double>& numbers = estimates[output].*part;
    assert(numbers.empty() || numbers.size() == calls.players());
    for (Index p = 0; p < numbers.size(); ++p) row(0, output * all + calls.active()[p]) = numbers[p];
  }
  return row;
}

/// Returns a game's result, without standard errors. Row 0 of `worths` must be that of the empty coalition.
LIMPID_DEFERRED
[[nodiscard]] ShapValues game_result(const CoalitionCalls& calls, const Matrix& worths, const List<Estimate>& estimates,
                                     About about) {
  assert(estimates.size() == worths.cols());
  return {.values = row_of_all_players(calls, estimates, &Estimate::values),
          .base_values = {worths.data(), worths.data() + worths.cols()},
          .players = calls.game().players,
          .about = std::move(about),
          .clipped = calls.clipped()};
}

}  // namespace limpid::detail::games
