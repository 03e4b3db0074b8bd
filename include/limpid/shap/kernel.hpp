#pragma once
#include <cstdint>
#include <limpid/core/execution.hpp>
#include <limpid/shap/game.hpp>
#include <limpid/shap/masking.hpp>
#include <limpid/shap/table_masker.hpp>
#include <limpid/shap/values.hpp>

// Kernel SHAP: Shapley values from a regression on sampled coalitions. The entry point is `kernel_shap`, at the end,
// and `Game` says what players, coalitions and worths are.
namespace limpid {

/// How Kernel SHAP turns the worths of its coalitions into values.
enum class KernelEstimator {
  /// The regression, plus the Shapley values of a model of its residuals. It has far less error, and can take some tens
  /// of milliseconds for each row and output, which the default budget spends only where the errors need it. With more
  /// than 1,024 players that model is left out. On a budget of a few coalitions for each player, or fewer, a Bayesian
  /// regression takes over, which shrinks toward 0 the values that the sample cannot tell from it.
  corrected,
  regression,  ///< Lundberg and Lee's (2017) weighted least squares, with paired sampling.
};

/// The options of `kernel_shap`.
struct KernelShapOptions {
  /// The most coalitions for a row. Any number of players can do with 32, but `KernelEstimator::regression` needs 4
  /// for each. 0 allows 2,048, or 8 for each player if that is more.
  /// With 0 and no `precision`, a row stops once its errors are within 1% of its values, and a row of 12 players that
  /// does not get there takes all 4,096 coalitions.
  Index coalitions = 0;
  /// `about.settings` names the one that the budget allows, which is "shrunk" below 4 coalitions for each player.
  KernelEstimator estimator = KernelEstimator::corrected;
  /// Above 0, a row stops early once no standard error is above this. It is in the unit of the values.
  double precision = 0;
  /// `Scale::logit` explains the log-odds of a coalition's mean probability. `Scale::margin` is refused: pass
  /// `margin_of(model)` instead.
  Scale scale = Scale::prediction;
  Masking masking{};       ///< The background's weights or sample, and the features that play.
  std::uint64_t seed = 0;  ///< Decides each row's coalitions, and which rows `masking.sample` draws.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
  Execution execution{};   ///< Threads, progress and cancellation.
};

namespace detail::kernel_shap {
LIMPID_ENTRY
[[nodiscard]] ShapValues explain(const ModelRef& model, const DataView& data, const DataView& background,
                                 const KernelShapOptions& options);
}  // namespace detail::kernel_shap

/// Estimates the Shapley values of each row of `data`, with standard errors. An absent feature takes its values from
/// `background`, which has the same columns and may be a single baseline row.
///
/// The values add up exactly, no feature is dropped, and they are exact if the budget covers every coalition. Where
/// only a few players interact, it finds them and enumerates their coalitions. Otherwise the values are slightly
/// biased: a feature that the model ignores without saying so can get a small value, within its error. The errors allow
/// for what the sample may have missed, and so are 0 only where every coalition is known. For each row it predicts at
/// most coalitions * background rows rows. With fewer coalitions than players, expect only the largest values to show,
/// and to come out too small.
/// @throws InvalidArgument if there are too few coalitions, a table is empty or does not fit the model, or an option
/// does not fit them; ModelError if an answer has the wrong shape or is not finite.
template <Model M>
[[nodiscard]] ShapValues kernel_shap(M&& model, DataView data, DataView background,
                                     const KernelShapOptions& options = {}) {
  return detail::kernel_shap::explain(ModelRef(model), data, background, options);
}

/// Estimates the Shapley values of a game, as one row. `schema` names and groups its players, and `masking.features`
/// lets only some of them play, with the others always absent.
/// @throws InvalidArgument also for `masking.weights` or `masking.sample`, since a game has no background to weigh, and
/// for a schema that does not describe `game.features` features or would split a player.
LIMPID_ENTRY
[[nodiscard]] ShapValues kernel_shap(const Game& game, const KernelShapOptions& options = {});

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/kernel_shap/kernel_impl.hpp>
#endif
