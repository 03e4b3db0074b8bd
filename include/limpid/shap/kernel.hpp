#pragma once
#include <limpid/detail/games/coalition_calls.hpp>
#include <limpid/detail/games/sampling.hpp>
#include <limpid/detail/kernel_shap/correction.hpp>

namespace limpid {

enum class KernelEstimator {
  corrected,   ///< The regression, plus (for up to 1,024 players) the Shapley values of a model of its residuals.
  regression,  ///< Lundberg and Lee's (2017), with paired sampling.
};

struct KernelShapOptions {
  Index coalitions = 0;  ///< The most per row. 0 allows 2,048, or 8 for each player if that is more.
  KernelEstimator estimator = KernelEstimator::corrected;
  double precision = 0;  ///< Stops early, once no standard error is above this.
  Scale scale = Scale::prediction;
  Masking masking{};
  std::uint64_t seed = 0;
  Schema schema{};  ///< The model's own by default. Each of its groups is a single player.
  Execution execution{};
};

namespace detail::kernel_shap {

/// With more players, nearly all of the correction's pairs are single ones, and it costs more than it gains.
[[nodiscard]] inline bool is_corrected(const Game& game, const KernelShapOptions& options) {
  return options.estimator == KernelEstimator::corrected && game.players.size() <= 1024;
}

/// Draws pairs, doubling their number until they reach the budget or the precision.
LIMPID_DEFERRED
List<games::Estimate> sample_pairs(games::CoalitionCalls& play, const Matrix& ends, Index budget,
                                   const KernelShapOptions& options, const Execution& execution) {
  const Index d = play.players();
  const Index most = (games::can_enumerate(d, budget) ? Index{1} << d : budget) / 2 - 1;
  CoalitionPairs<> pairs(d, Random(options.seed, "kernel shap", execution.first_row));
  List<List<double>> odd_parts(ends.cols());
  List<games::Estimate> estimates(ends.cols());
  for (Index known = 0; known == 0 || (known < most && !are_precise(estimates, options.precision));
       known = pairs.size()) {
    pairs.extend_to(options.precision > 0 ? std::min(most, std::max({2 * known, 4 * d, Index{64}})) : most);
    const Execution round = stage(execution, math::ratio(known, most), math::ratio(pairs.size(), most));
    const auto make = [&](Index number, std::span<double> in) {
      const std::int8_t* const signs = pairs.signs(known + number / 2);
      std::transform(signs, signs + d, in.begin(),
                     [&](std::int8_t s) { return static_cast<double>((s > 0) == (number % 2 == 0)); });
    };
    const Matrix worths = play.worths(2 * (pairs.size() - known), make, stage(round, 0, 0.8));
    const KernelRegression<> regression(pairs);
    parallel_for(ends.cols(), stage(round, 0.8, 1), [&](Index k, Index /*worker*/) {
      for (Index n = 0; n < worths.rows(); n += 2) odd_parts[k].push_back((worths(n, k) - worths(n + 1, k)) / 2);
      const double of_everybody = (ends(1, k) - ends(0, k)) / 2;
      estimates[k] = is_corrected(play.game(), options)
                         ? Correction<>(pairs, regression).estimate(odd_parts[k], of_everybody)
                         : regression.estimate(odd_parts[k], of_everybody);
    });
  }
  return estimates;
}

LIMPID_DEFERRED
ShapValues kernel_game(const Game& game, const KernelShapOptions& options, const Execution& execution) {
  const Index players = game.players.size();
  const games::SamplingPlan plan{
      .function = "kernel_shap",
      .method = "Kernel SHAP",
      .budget = options.coalitions != 0 ? options.coalitions : std::max<Index>(2048, 8 * players),
      .least_budget = 4 * players,
      .settings = {{"estimator", is_corrected(game, options) ? "corrected" : "regression"}}};
  return sample_or_enumerate(game, plan, options, execution, [&](games::CoalitionCalls& play, const Matrix& ends) {
    return sample_pairs(play, ends, plan.budget, options, execution);
  });
}

}  // namespace detail::kernel_shap

/// Shapley values of any model, with standard errors. They add up exactly, no feature is dropped, and they are exact if
/// the budget covers every coalition. Predicts coalitions * background rows rows for each row of `data`.
/// @throws InvalidArgument if there are fewer than 4 coalitions per player.
template <Model M>
[[nodiscard]] ShapValues kernel_shap(M&& model, DataView data, DataView background,
                                     const KernelShapOptions& options = {}) {
  return detail::games::explain_table("kernel_shap", ModelRef(model), data, background, options,
                                      detail::kernel_shap::kernel_game<>)
      .shap;
}

LIMPID_DEFERRED
[[nodiscard]] ShapValues kernel_shap(const Game& game, const KernelShapOptions& options = {}) {
  return detail::kernel_shap::kernel_game(game, options, options.execution);
}

}  // namespace limpid
