#pragma once
#include <limpid/detail/games/enumeration.hpp>

namespace limpid::detail::games {

/// What sets one sampling estimator apart from another, before it draws.
struct SamplingPlan {
  const char* function;
  const char* method;
  Index budget;
  Index least_budget;
  List<Setting> settings{};
};

/// Returns an estimate per output, given the worths of nobody and of everybody.
using Sampler = std::function<List<Estimate>(CoalitionCalls& play, const Matrix& ends)>;

/// Samples only where the budget does not cover every coalition, or where a precision may be reached far sooner.
template <class Options>
[[nodiscard]] ShapValues sample_or_enumerate(const Game& game, SamplingPlan plan, const Options& options,
                                             const Execution& execution, const Sampler& sample) {
  const Index all = game.players.size();
  const Index least = can_enumerate(all, plan.least_budget) ? Index{1} << all : plan.least_budget;
  if (plan.budget < least) {
    fail(plan.function, plan.budget, " coalitions are too few for ", all, " players, which need at least ", least);
  }
  require_at_least(plan.function, "precision", options.precision, 0);
  plan.settings.emplace(plan.settings.begin(), "coalitions", plan.budget);
  if (options.precision > 0) plan.settings.emplace_back("precision", options.precision);

  CoalitionCalls play(plan.function, game, options.scale);
  const auto result = [&](const Matrix& base, const List<Estimate>& estimates) {
    if (execution.progress) execution.progress(1);
    return game_result(play, base, estimates, true, play.about(plan.method, plan.settings, options.seed));
  };
  if (can_enumerate(play.players(), options.precision > 0 ? std::min<Index>(plan.budget, 512) : plan.budget)) {
    const Enumeration<> enumeration(play, execution);
    return result(enumeration.worths(), enumeration.values());
  }
  const Matrix ends = play.end_worths(execution);
  return result(ends, sample(play, ends));
}

}  // namespace limpid::detail::games
