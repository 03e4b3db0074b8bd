#pragma once
#include <limpid/detail/games/enumeration.hpp>
#include <limpid/detail/games/explain_rows.hpp>
#include <limpid/detail/games/game_options.hpp>
#include <limpid/shap/exact.hpp>

namespace limpid {
namespace detail::games {

/// Idle players count too, so that whether a call is refused does not depend on its rows.
inline void require_few_players(const char* function, Index players, const ExactShapOptions& options) {
  const Index most = std::min(options.max_players, most_enumerated_players);
  if (players > most) {
    fail(function, players, " players need 2^", players, " coalitions, above max_players = ", most,
         "; use shap_values, kernel_shap or TreeShap, or let fewer features play");
  }
}

LIMPID_DEFERRED
[[nodiscard]] Explanation enumerate_table(const char* function, const ModelRef& model, const DataView& data,
                                          const DataView& background, const ExactShapOptions& options, Pairs pairs) {
  const auto masker = make_masker(function, model, background, options);
  require_few_players(function, masker->players(), options);
  return explain_rows(masker, data, exact_estimator(function, options.scale, pairs), options.execution);
}

LIMPID_DEFERRED
[[nodiscard]] Explanation enumerate_game(const char* function, const Game& game, const ExactShapOptions& options,
                                         Pairs pairs) {
  const Game played = with_options(function, game, options.masking, options.schema);
  require_few_players(function, played.players.size(), options);
  return exact_estimator(function, options.scale, pairs)(played, options.execution);
}

LIMPID_DEFERRED
[[nodiscard]] ShapInteractions with_all_pairs(Explanation found) {
  const Index players = found.shap.features();
  return {.shap = std::move(found.shap),
          .pairs = PairIndex("exact_interactions", players, {}),
          .pair_values = std::move(found.pair_values)};
}

LIMPID_ENTRY
ShapValues exact_shap(const ModelRef& model, const DataView& data, const DataView& background,
                      const ExactShapOptions& options) {
  return enumerate_table("exact_shap", model, data, background, options, Pairs::none).shap;
}

LIMPID_ENTRY
ShapInteractions exact_interactions(const ModelRef& model, const DataView& data, const DataView& background,
                                    const ExactShapOptions& options) {
  return with_all_pairs(enumerate_table("exact_interactions", model, data, background, options, Pairs::all));
}

}  // namespace detail::games

LIMPID_ENTRY
ShapValues exact_shap(const Game& game, const ExactShapOptions& options) {
  return detail::games::enumerate_game("exact_shap", game, options, detail::games::Pairs::none).shap;
}

LIMPID_ENTRY
ShapInteractions exact_interactions(const Game& game, const ExactShapOptions& options) {
  return detail::games::with_all_pairs(
      detail::games::enumerate_game("exact_interactions", game, options, detail::games::Pairs::all));
}

}  // namespace limpid
