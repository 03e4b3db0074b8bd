#pragma once
#include <limpid/detail/games/enumeration.hpp>

// What the sampling estimators share: they check the budget, enumerate where it allows that, and report the same way.
namespace limpid::detail::games {

/// No estimator's default budget is smaller than this. It covers every coalition of 11 players.
inline constexpr Index usual_budget = 2048;

/// The caller's options, as far as they concern sampling.
struct SamplingRequest {
  const char* function;
  Index coalitions;  ///< 0 asks for the method's default.
  double precision;  ///< 0 asks for none.
  Scale scale;
  std::uint64_t seed;
};

template <class Options>
[[nodiscard]] SamplingRequest sampling_request(const char* function, const Options& options) {
  return {.function = function,
          .coalitions = options.coalitions,
          .precision = options.precision,
          .scale = options.scale,
          .seed = options.seed};
}

/// One game for a method to sample. It has at least four active players, since fewer are always enumerated.
struct SamplingJob {
  CoalitionCalls& calls;
  const Matrix& ends;  ///< As `CoalitionCalls::end_worths` returns them.
  Index budget;        ///< This includes the two ends.
  double precision;
  std::uint64_t seed;
  const Execution& execution;
  bool is_default = false;  ///< Neither a budget nor a precision was asked for, so the method may judge when to stop.

  /// Returns how many more coalitions the budget allows.
  [[nodiscard]] Index left() const { return budget - calls.coalitions_used(); }

  /// Does what `CoalitionCalls::worths` does, and reports the share of the budget that is spent as the progress.
  LIMPID_DEFERRED
  [[nodiscard]] Matrix worths(Index count, const CoalitionCalls::Make& make) const {
    constexpr double predicting_share = 0.9;  // The rest stands for turning the worths into values.
    assert(count <= left());
    const double per_coalition = predicting_share / static_cast<double>(budget);
    const auto used = static_cast<double>(calls.coalitions_used());
    const double used_after = used + static_cast<double>(count);
    return calls.worths(count, make, stage(execution, per_coalition * used, per_coalition * used_after));
  }
};

/// What sets one sampling method apart from another, for a given number of players.
struct SamplingMethod {
  const char* name;
  Index default_budget;
  Index least_budget;
  List<Setting> settings{};
  std::function<List<Estimate>(const SamplingJob&)> sample;  ///< It returns an estimate for each output.
};

[[nodiscard]] inline Index budget_of(const SamplingRequest& request, const SamplingMethod& method) {
  return request.coalitions != 0 ? request.coalitions : method.default_budget;
}

/// Returns whether enumerating is no dearer than sampling. With a precision to reach, sampling may stop far below the
/// budget, so that only small games are enumerated.
[[nodiscard]] inline bool is_enumerated(Index players, Index budget, double precision) {
  constexpr Index as_cheap_as_an_early_stop = 512;  // Coalitions: a few times what the first look at the errors takes.
  return can_enumerate(players, precision > 0 ? std::min(budget, as_cheap_as_an_early_stop) : budget);
}

/// Returns the estimator that samples by `method`, for games of at most `players` active players. A game whose own are
/// few enough is enumerated instead, and gets standard errors of 0.
LIMPID_DEFERRED
[[nodiscard]] Estimator sampling_estimator(Index players, const SamplingRequest& request,
                                           const SamplingMethod& method) {
  const Index budget = budget_of(request, method);
  const Index least = can_enumerate(players, method.least_budget) ? Index{1} << players : method.least_budget;
  if (budget < least) {
    fail(request.function, budget, " coalitions are too few for ", players, " players, which need at least ", least);
  }
  require_at_least(request.function, "precision", request.precision, 0);

  List<Setting> settings{{"coalitions", budget}};
  for (const Setting& setting : method.settings) settings.push_back(setting);
  if (request.precision > 0) settings.emplace_back("precision", request.precision);

  return [request, budget, settings, name = method.name, sample = method.sample](const Game& game,
                                                                                 const Execution& execution) {
    CoalitionCalls calls(request.function, game, request.scale);
    const auto finish = [&](const Matrix& worths, const List<Estimate>& estimates) {
      if (execution.progress) execution.progress(1);  // An early stop leaves it below that.
      Explanation result{.shap = game_result(calls, worths, estimates, calls.about(name, settings, request.seed))};
      result.shap.standard_errors = row_of_all_players(calls, estimates, &Estimate::errors);
      return result;
    };
    if (is_enumerated(calls.players(), budget, request.precision)) {
      const Enumeration<> enumeration(calls, execution);
      return finish(enumeration.worths(), enumeration.values());
    }
    const Matrix ends = calls.end_worths(execution);
    return finish(ends, sample({.calls = calls,
                                .ends = ends,
                                .budget = budget,
                                .precision = request.precision,
                                .seed = request.seed,
                                .execution = execution,
                                .is_default = request.coalitions == 0 && request.precision == 0}));
  };
}

}  // namespace limpid::detail::games
