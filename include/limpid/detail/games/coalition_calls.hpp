#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/games/overview.hpp>
#include <limpid/shap/game.hpp>

namespace limpid::detail::games {

/// A probability nearer than this to 0 or 1 counts as this near, which bounds the log-odds at about 20.7.
inline constexpr double logit_clip = 1e-9;

[[nodiscard]] inline double clipped_logit(double p) {
  return std::log(std::clamp(p, logit_clip, 1 - logit_clip) / std::clamp(1 - p, logit_clip, 1 - logit_clip));
}

/// Returns the positions of the players that are not idle, in rising order.
LIMPID_DEFERRED
[[nodiscard]] List<Index> active_players(const char* function, const Game& game) {
  List<char> is_idle(game.players.size(), 0);
  for (const Index player : game.idle_players) {
    is_idle[checked_index(function, "idle player", player, is_idle.size())] = 1;
  }
  List<Index> active;
  for (Index player = 0; player < is_idle.size(); ++player) {
    if (is_idle[player] == 0) active.push_back(player);
  }
  return active;
}

/// An estimator's line to a game. The estimator sees only the active players, and gets worths on the scale that it
/// asked for.
class CoalitionCalls {
 public:
  /// Writes 1 for each active player in coalition `number`, and 0 for the others. Several threads may call it at once.
  using Make = std::function<void(Index number, std::span<double> coalition)>;

  /// `game` must outlive it.
  LIMPID_DEFERRED
  CoalitionCalls(const char* function, const Game& game, Scale scale)
      : function_(function), game_(game), is_logit_(scale == Scale::logit), active_(active_players(function, game)) {
    if (scale == Scale::margin) {
      fail(function,
           "the scale must be Scale::prediction or Scale::logit; for the margin, pass model.margin() or "
           "margin_of(model)");
    }
    refuse_option(function, scale == Scale::loss, "scale = Scale::loss", "without labels; call loss_shap");
    if (game.players.empty()) fail(function, "the game has no players");
    require_at_least(function, "the game's rows_per_coalition", game.rows_per_coalition, 1);
  }

  [[nodiscard]] const char* function() const { return function_; }
  [[nodiscard]] const Game& game() const { return game_; }

  /// Returns the number of active players.
  [[nodiscard]] Index players() const { return active_.size(); }

  /// Returns each active player's position among all of the game's.
  [[nodiscard]] const List<Index>& active() const { return active_; }

  /// Returns how many coalitions the game has been asked about.
  [[nodiscard]] Index coalitions_used() const { return coalitions_used_; }

  /// Returns how many worths were too near 0 or 1 for the logit scale.
  [[nodiscard]] Index clipped() const { return clipped_; }

  /// Returns one row of outputs for each of `count` coalitions, which never exist all at once.
  LIMPID_DEFERRED
  [[nodiscard]] Matrix worths(Index count, const Make& make, const Execution& execution) {
    const Index per_task = coalitions_per_task();
    List<Matrix> parts(ceil_div(count, per_task));
    List<Matrix> of_workers(worker_count(execution, parts.size()));  // New memory for each task costs page faults.
    parallel_for(parts.size(), execution, [&](Index task, Index worker) {
      const Index first = task * per_task;
      const Index rows = std::min(per_task, count - first);
      Matrix& coalitions = of_workers[worker];
      if (coalitions.rows() != rows) coalitions.setOnes(rows, game_.players.size());  // The idle players stay present.
      write_coalitions(make, first, coalitions);
      call::ModelCalls<>(function_, game_.worth(), coalitions, Schema()).predict(coalitions, parts[task]);
    });
    Matrix answers = call::stack_answers(function_, parts, outputs_);
    outputs_ = answers.cols();
    coalitions_used_ += count;
    if (is_logit_) {
      for (Index i = 0; i < answers.size(); ++i) answers.data()[i] = logit(answers.data()[i]);
    }
    return answers;
  }

  /// Returns the worths of the empty coalition in row 0, and of the full one in row 1.
  LIMPID_DEFERRED
  [[nodiscard]] Matrix end_worths(const Execution& execution) {
    const auto make = [](Index number, std::span<double> coalition) {
      std::fill(coalition.begin(), coalition.end(), static_cast<double>(number));
    };
    return worths(2, make, serial(execution));
  }

  /// Returns the result's account of itself. Call it when the work is done, so that all coalitions are counted. A
  /// method that draws nothing reports the seed of the game, which may have drawn its background.
  LIMPID_DEFERRED
  [[nodiscard]] About about(std::string method, const List<Setting>& settings,
                            std::optional<std::uint64_t> seed = {}) const {
    About account = call::extended(game_.about, std::move(method), settings, seed ? seed : game_.about.seed,
                                   coalitions_used_ * game_.rows_per_coalition);
    account.outputs = outputs_;
    if (is_logit_) {
      account.scale = Scale::logit;
      account.meaning.unit = OutputUnit::log_odds;
    }
    return account;
  }

 private:
  /// A task is what a thread takes at a time, and what runs between two looks at the cancel flag.
  [[nodiscard]] Index coalitions_per_task() const {
    constexpr Index model_rows = 2048;               // Enough predictions to repay a task's setup.
    constexpr Index cached_values = Index{1} << 15;  // The coalitions stay within 256 KB, half of a usual L2 cache,
    constexpr Index fewest_in_a_batch = 64;          // unless that leaves a batch function fewer rows than this.
    const Index by_memory = std::max(fewest_in_a_batch, cached_values / game_.players.size());
    return std::clamp<Index>(model_rows / game_.rows_per_coalition, 1, by_memory);
  }

  /// Writes the active players' entries of the coalitions from number `first` on.
  LIMPID_DEFERRED
  void write_coalitions(const Make& make, Index first, Matrix& coalitions) const {
    const bool has_idle_players = players() < coalitions.cols();
    List<double> of_active(has_idle_players ? players() : 0);
    for (Index i = 0; i < coalitions.rows(); ++i) {
      double* const coalition = coalitions.data() + i * coalitions.cols();
      double* const written = has_idle_players ? of_active.data() : coalition;
      make(first + i, {written, written + players()});
      for (Index p = 0; p < of_active.size(); ++p) coalition[active_[p]] = of_active[p];
    }
  }

  double logit(double p) {
    if (!(p > -logit_clip && p < 1 + logit_clip)) {
      fail(function_, "Scale::logit needs probabilities, but the model returned ", p);
    }
    if (p < logit_clip || p > 1 - logit_clip) ++clipped_;
    return clipped_logit(p);
  }

  const char* function_;
  const Game& game_;
  bool is_logit_;
  List<Index> active_;
  Index outputs_ = 0;  // This is 0 until the first worths are known.
  Index coalitions_used_ = 0;
  Index clipped_ = 0;
};

}  // namespace limpid::detail::games
