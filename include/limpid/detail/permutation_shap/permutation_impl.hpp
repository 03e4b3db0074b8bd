#pragma once
#include <limpid/detail/games/explain_rows.hpp>
#include <limpid/detail/games/game_options.hpp>
#include <limpid/detail/permutation_shap/sampler.hpp>
#include <limpid/shap/permutation.hpp>

namespace limpid {
namespace detail::permutation_shap {

inline constexpr const char* function_name = "permutation_shap";

LIMPID_DEFERRED
[[nodiscard]] games::Estimator estimator(Index players, const PermutationShapOptions& options) {
  return games::sampling_estimator(players, games::sampling_request(function_name, options), sampling_method(players));
}

LIMPID_ENTRY
ShapValues explain(const ModelRef& model, const DataView& data, const DataView& background,
                   const PermutationShapOptions& options) {
  const auto masker = games::make_masker(function_name, model, background, options);
  return games::explain_rows(masker, data, estimator(masker->players(), options), options.execution).shap;
}

}  // namespace detail::permutation_shap

LIMPID_ENTRY
ShapValues permutation_shap(const Game& game, const PermutationShapOptions& options) {
  namespace engine = detail::permutation_shap;
  const Game played = detail::games::with_options(engine::function_name, game, options.masking, options.schema);
  return engine::estimator(played.players.size(), options)(played, options.execution).shap;
}

}  // namespace limpid
