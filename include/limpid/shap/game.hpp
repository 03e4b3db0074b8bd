#pragma once
#include <limpid/core/players.hpp>
#include <limpid/detail/model_calls.hpp>
#include <memory>

namespace limpid {
namespace detail {

/// Refers to a model that has a name, and keeps one that is a temporary.
template <Model M>
[[nodiscard]] std::shared_ptr<const ModelRef> hold(M&& model) {
  struct Held {
    explicit Held(M&& given) : model(std::forward<M>(given)), erased(model) {}

    M model;
    ModelRef erased;
  };
  const auto held = std::make_shared<Held>(std::forward<M>(model));
  return {held, &held->erased};
}

}  // namespace detail

/// What every estimator works on: coalitions in, their worth out. Maskers make one from a model and a case.
class Game {
 public:
  /// `worth` is any `Model` of rows that hold 1 for each player in the coalition and 0 for the others. If it is not a
  /// temporary, it must outlive the game.
  template <Model M>
  Game(const List<std::string>& names, M&& worth) : worth_(detail::hold(std::forward<M>(worth))) {
    if (names.empty()) detail::fail("Game", "there are no players");
    for (const std::string& name : names) players.push_back({name, {players.size()}});
  }

  template <Model M>
  Game(Index count, M&& worth) : Game(Schema().names(count), std::forward<M>(worth)) {}

  [[nodiscard]] const ModelRef& worth() const { return *worth_; }

  List<Group> players;

  /// Those whose presence cannot matter, such as features that equal the baseline. They get exactly 0, at no cost.
  List<Index> idle_players;
  Index rows_per_coalition = 1;  ///< How many predictions of the model a coalition takes.
  About about;                   ///< The scale and settings that results should carry.

 private:
  std::shared_ptr<const ModelRef> worth_;
};

namespace detail {

/// An estimator's line to a game. It sees only the active players, and gets worths on the scale that it asked for.
class Play {
 public:
  /// Probabilities nearer than this to 0 or 1 count as this near on the logit scale.
  static constexpr double clip = 1e-9;

  /// Writes 1 for each active player in coalition `number`, and 0 for the others.
  using Make = std::function<void(Index number, std::span<double> in)>;

  template <class = void>
  Play(const char* function, const Game& game, Scale scale)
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
  template <class = void>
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
      game_.worth().predict(coalitions, parts[part], function_);
    });
    Matrix worths = stack_answers(function_, parts, outputs_);
    outputs_ = worths.cols();
    coalitions_used_ += count;
    if (is_logit_) {
      std::transform(worths.data(), worths.data() + worths.size(), worths.data(),
                     [this](double p) { return logit(p); });
    }
    return worths;
  }

  /// Of nobody and of everybody.
  template <class = void>
  [[nodiscard]] Matrix end_worths(const Execution& execution) {
    return worths(
        2, [](Index number, std::span<double> in) { std::fill(in.begin(), in.end(), static_cast<double>(number)); },
        serial(execution));
  }

  template <class = void>
  [[nodiscard]] About about(std::string method, const List<Setting>& settings,
                            std::optional<std::uint64_t> seed = {}) const {
    About about = extended(game_.about, std::move(method), settings, seed, coalitions_used_ * game_.rows_per_coalition);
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

}  // namespace detail
}  // namespace limpid
