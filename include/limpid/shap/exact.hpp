#pragma once
#include <limpid/detail/games/enumeration.hpp>

namespace limpid {

struct ExactShapOptions {
  Index max_players = 20;  ///< The cost doubles with each one. It can be raised to 30.
  Scale scale = Scale::prediction;
  Masking masking{};
  std::uint64_t seed = 0;  ///< For `Masking::sample`.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
  Execution execution{};
};

namespace detail::games {

template <bool WithPairs>
ShapInteractions exact_game(const Game& game, const ExactShapOptions& options, const Execution& execution) {
  const char* const function = "exact_shap";
  const Index all = game.players.size();
  if (const Index most = std::min(options.max_players, most_enumerated_players); all > most) {
    fail(function, all, " players need 2^", all, " coalitions, above max_players = ", most,
         "; use kernel_shap or TreeShap, or let fewer features play");
  }
  CoalitionCalls play(function, game, options.scale);
  const Enumeration<> enumeration(play, execution);
  const auto seed = options.masking.sample > 0 ? std::optional(options.seed) : std::nullopt;
  ShapInteractions result{
      game_result(play, enumeration.worths(), enumeration.values(), false, play.about("Exact SHAP", {}, seed))};
  if (!WithPairs) return result;
  result.pairs = PairIndex(function, all, {});
  result.pair_values.setZero(1, result.shap.outputs() * result.pairs.size());
  for (Index k = 0; k < result.shap.outputs(); ++k) {
    for (Index i = 0; i < play.players(); ++i) {
      check_cancel(execution);
      for (Index j = 0; j < i; ++j) {
        result.pair_values(0, k * result.pairs.size() + result.pairs.find(play.active()[i], play.active()[j])) =
            enumeration.half_pair(i, j, k);
      }
    }
  }
  return result;
}

}  // namespace detail::games

/// Shapley values from every coalition. Predicts 2^players * background rows rows for each row of `data`.
/// @throws InvalidArgument if there are more than `options.max_players` players.
template <Model M>
[[nodiscard]] ShapValues exact_shap(M&& model, DataView data, DataView background,
                                    const ExactShapOptions& options = {}) {
  return detail::games::explain_table("exact_shap", ModelRef(model), data, background, options,
                                      detail::games::exact_game<false>)
      .shap;
}

/// The same with the interaction value of every pair, for the same predictions.
template <Model M>
[[nodiscard]] ShapInteractions exact_interactions(M&& model, DataView data, DataView background,
                                                  const ExactShapOptions& options = {}) {
  return detail::games::explain_table("exact_shap", ModelRef(model), data, background, options,
                                      detail::games::exact_game<true>);
}

LIMPID_DEFERRED
[[nodiscard]] ShapValues exact_shap(const Game& game, const ExactShapOptions& options = {}) {
  return detail::games::exact_game<false>(game, options, options.execution).shap;
}

LIMPID_DEFERRED
[[nodiscard]] ShapInteractions exact_interactions(const Game& game, const ExactShapOptions& options = {}) {
  return detail::games::exact_game<true>(game, options, options.execution);
}

}  // namespace limpid
