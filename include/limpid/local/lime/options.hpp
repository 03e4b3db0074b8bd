#pragma once
#include <limpid/core/about.hpp>
#include <limpid/core/execution.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/schema.hpp>

namespace limpid {

enum class LimeSampling {
  low_variance,  ///< The same slopes as `around_case`, from evenly spread points and with several times less variance.
  around_case,   ///< Normal draws around the case, with the background's SDs.
  around_mean,   ///< The same around the background's mean.
  from_columns,  ///< Each feature drawn from its own column of the background.
  quartiles,     ///< The same, and each feature counts only as being in the case's quartile or not.
};

enum class LimeSelection {
  forward,  ///< Adds the feature that improves the fit most, one at a time.
  largest,  ///< Fits them all and keeps the largest slopes.
};

struct LimeOptions {
  Index samples = 5000;
  Index top = 0;  ///< How many features the surrogate may use. 0 for all.
  LimeSelection selection = LimeSelection::forward;
  LimeSampling sampling = LimeSampling::low_variance;

  /// h in the weight exp(-D^2 / 2h^2), with D in SDs. 0 takes 0.75 sqrt(features); for a game, 0.25 in cosine distance.
  double kernel_width = 0;
  std::optional<double> ridge{};  ///< By default 1, or 0 with `low_variance` on a table.
  Index output = 0;
  std::uint64_t seed = 0;
  Schema schema{};
  Execution execution{};
};

/// A linear surrogate of the model near one case. The lists have one entry per feature.
struct LimeResult {
  List<std::string> names{};

  /// Per SD of the background. For a state, the effect of being in it rather than not. 0 if it was not selected.
  List<double> slopes{};
  List<double> slopes_per_unit{};  ///< NaN for a state.

  /// Empty for a number; else such as "city is Lyon", "debt is missing" or "0.1 < rate <= 0.2".
  List<std::string> states{};

  /// What the surrogate credits to the case's values: against the background's median, or its share in the state.
  /// These, not the slopes, compare with SHAP values.
  List<double> contributions{};
  List<Index> selected{};  ///< Largest slope first.
  double intercept = 0;    ///< The surrogate's value at the case.
  double prediction = 0;   ///< The model's.
  double r2 = 0;           ///< The weighted share of the samples' variance that the surrogate explains.
  double effective_samples = 0;
  bool is_collapsed = false;  ///< The kernel left too few effective samples for the slopes to mean anything.
  About about{};
  Players players{};
};

}  // namespace limpid
