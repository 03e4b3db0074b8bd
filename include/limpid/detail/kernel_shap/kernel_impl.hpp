#pragma once
#include <limpid/detail/games/explain_rows.hpp>
#include <limpid/detail/games/game_options.hpp>
#include <limpid/detail/kernel_shap/sampler.hpp>
#include <limpid/shap/kernel.hpp>

namespace limpid {
namespace detail::kernel_shap {

inline constexpr const char* function_name = "kernel_shap";

LIMPID_DEFERRED
[[nodiscard]] games::Estimator estimator(Index players, const KernelShapOptions& options) {
  const Fit fit = options.estimator == KernelEstimator::regression ? Fit::regression : best_fit(players);
  return games::sampling_estimator(players, games::sampling_request(function_name, options),
                                   sampling_method(players, fit, options.coalitions));
}

LIMPID_ENTRY
ShapValues explain(const ModelRef& model, const DataView& data, const DataView& background,
                   const KernelShapOptions& options) {
  const auto masker = games::make_masker(function_name, model, background, options);
  return games::explain_rows(masker, data, estimator(masker->players(), options), options.execution).shap;
}

}  // namespace detail::kernel_shap

LIMPID_ENTRY
ShapValues kernel_shap(const Game& game, const KernelShapOptions& options) {
  namespace engine = detail::kernel_shap;
  const Game played = detail::games::with_options(engine::function_name, game, options.masking, options.schema);
  return engine::estimator(played.players.size(), options)(played, options.execution).shap;
}

}  // namespace limpid
