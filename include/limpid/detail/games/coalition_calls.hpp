#pragma once
#include <memory>

#include <limpid/detail/call/model_calls.hpp>
#include <limpid/shap/game.hpp>

namespace limpid::detail::games {

/// An estimator's line to a game. It sees only the active players, and gets worths on the scale that it asked for.
class CoalitionCalls {
 public:
  /// Probabilities nearer than this to 0 or 1 count as this near on the logit scale.
  static constexpr double clip = 1e-9;

  /// Writes 1 for each active player in coalition `number`, and 0 for the others.
  using Make = std::function<void(Index number, std::span<double> in)>;

  LIMPID_DEFERRED
  CoalitionCalls(const char* function, const Game& game, Scale scale)
      : function_(function), game_(game), is_logit_(scale == Scale::logit) {
    if (scale == Scale::margin) {
      fail(function,
           "the scale must be Scale::prediction or Scale::logit; for a tree model's margin, pass model.margin()");
    }
    List<char> is_idle(game.players.size(), 0);
    for (const Index player : game.idle_players) {
      is_idle[checked_index(function, "idle player", player, is_idle.size())] = 1;
    }
    for (Index player = 0; player < is_idle.size(); ++player) {
      if (is_idle[player] == 0) active_.push_back(player);
    }
  }

  [[nodiscard]] const char* function() const { return function_; }
  [[nodiscard]] const Game& game() const { return game_; }
  [[nodiscard]] Index players() const { return active_.size(); }
  [[nodiscard]] const List<Index>& active() const { return active_; }
  [[nodiscard]] Index coalitions_used() const { return coalitions_used_; }
  [[nodiscard]] Index clipped() const { return clipped_; }

  /// One row of outputs per coalition.
  LIMPID_DEFERRED
  [[nodiscard]] Matrix worths(Index count, const Make& make, const Execution& execution) {
    const Index all = game_.players.size();
    const Index at_once =
        std::max<Index>(1, std::min(2048 / game_.rows_per_coalition, std::max<Index>(64, (Index{1} << 15) / all)));
    List<Matrix> parts(ceil_div(count, at_once));
    parallel_for(parts.size(), execution, [&](Index part, Index /*worker*/) {
      Matrix coalitions(std::min(at_once, count - part * at_once), all);
      for (Index i = 0; i < coalitions.rows(); ++i) {
        double* const in = coalitions.data() + i * all;
        make(part * at_once + i, {in, in + players()});
        if (players() < all) add_idle_players(in);
      }
      call::ModelCalls<>(function_, game_.worth(), coalitions, Schema()).predict(coalitions, parts[part]);
    });
    Matrix worths = call::stack_answers(function_, parts, outputs_);
    outputs_ = worths.cols();
    coalitions_used_ += count;
    if (is_logit_) {
      std::transform(worths.data(), worths.data() + worths.size(), worths.data(),
                     [this](double p) { return logit(p); });
    }
    return worths;
  }

  /// Of nobody and of everybody.
  LIMPID_DEFERRED
  [[nodiscard]] Matrix end_worths(const Execution& execution) {
    return worths(
        2, [](Index number, std::span<double> in) { std::fill(in.begin(), in.end(), static_cast<double>(number)); },
        serial(execution));
  }

  LIMPID_DEFERRED
  [[nodiscard]] About about(std::string method, const List<Setting>& settings,
                            std::optional<std::uint64_t> seed = {}) const {
    About about =
        call::extended(game_.about, std::move(method), settings, seed, coalitions_used_ * game_.rows_per_coalition);
    about.outputs = outputs_;
    if (is_logit_) about.scale = Scale::logit;
    return about;
  }

 private:
  /// Moves the active players' entries from the front of a row to their places.
  void add_idle_players(double* in) const {
    std::fill(in + players(), in + game_.players.size(), 1.0);
    for (Index p = players() - 1; p >= 0; --p) in[active_[p]] = std::exchange(in[p], 1.0);
  }

  double logit(double p) {
    if (!(p > -clip && p < 1 + clip)) fail(function_, "Scale::logit needs probabilities, but the model returned ", p);
    clipped_ += static_cast<Index>(p < clip || p > 1 - clip);
    return std::log(std::clamp(p, clip, 1 - clip) / std::clamp(1 - p, clip, 1 - clip));
  }

  const char* function_;
  const Game& game_;
  bool is_logit_;
  List<Index> active_;
  Index outputs_ = 0;
  Index coalitions_used_ = 0;
  Index clipped_ = 0;
};

}  // namespace limpid::detail::games
