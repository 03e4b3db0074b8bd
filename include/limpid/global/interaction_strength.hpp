#pragma once
#include <cstdint>
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>
#include <string>

// Interaction strength: how much of the model is more than a sum of single effects.
//
//     const limpid::InteractionStrength h = limpid::interaction_strength(model, X, {.pairs = {{"age", "income"}}});
//     const double share = h.of_pair({"age", "income"});
namespace limpid {

/// The options of `interaction_strength`.
struct StrengthOptions {
  Index sample = 300;  ///< The most rows to draw from the data; at least 2. The cost grows with its square.
  PairList pairs{};    ///< The pairs to measure, by column number or name. By default `strongest` chooses them.

  /// It picks this many features, those that interact most with any others, and measures every pair among them: 10
  /// pairs for 5, and none for 0. It is an error to set this as well as `pairs`.
  Index strongest = 5;

  std::uint64_t seed = 0;  ///< It decides the sample.
  Values weights{};        ///< Each row's weight in the means; alike by default. A row of weight 0 is as if absent.
  Schema schema{};         ///< The model's own by default. It gives the features' names.
  Execution execution{};   ///< Threads, progress and cancellation.
};

/// Friedman's H, squared. These are shares of variance: 0 for an additive model, and above 1 only where features are
/// correlated. Each matrix has one row for each feature or each of `pairs`, and one column for each output. A one-hot
/// group counts as one feature, which answers to its own name and to each of its columns.
struct InteractionStrength {
  List<std::string> names{};  ///< Each feature's name.

  /// For each feature, the share of the prediction's variance that comes from its acting with any others.
  Matrix of_features{};

  List<FeaturePair> pairs{};  ///< The column numbers of the pairs that were measured; a group's lowest.
  Matrix of_pairs{};    ///< For each pair, the share of its joint effect's variance that the two single effects miss.
  Matrix pair_sizes{};  ///< For each pair, the standard deviation of what they miss, in the output's units.
  About about{};        ///< The method, its settings and its cost.
  Players players{};    ///< One for each one-hot group, and one for each other column.

  /// Returns an entry of `of_features`, by the feature's column number or name.
  /// @throws InvalidArgument if there is no such feature or output.
  LIMPID_ENTRY
  [[nodiscard]] double of_feature(const FeatureKey& feature, Index output = 0) const;

  /// Returns an entry of `of_pairs`. The two features may come in either order.
  /// @throws InvalidArgument if the pair was not measured, or there is no such output.
  LIMPID_ENTRY
  [[nodiscard]] double of_pair(const PairKey& pair, Index output = 0) const;

  /// Returns an entry of `pair_sizes` in the same way.
  LIMPID_ENTRY
  [[nodiscard]] double pair_size(const PairKey& pair, Index output = 0) const;
};

namespace detail::effects {
LIMPID_ENTRY
InteractionStrength interaction_strength(const ModelRef& model, const DataView& data, const StrengthOptions& options);
}  // namespace detail::effects

/// Returns Friedman and Popescu's H statistic (2008), squared, for every feature and for some pairs.
///
/// It predicts the sample once for each distinct value of each feature and each pair: at most sample^2 rows each.
/// @param data The rows to draw the sample from, one for each case.
/// @throws InvalidArgument if the data does not fit the model, a pair is not two different features of it, or an option
/// is out of range or does not apply.
/// @throws ModelError if the model's answers have the wrong shape or are not finite.
template <Model M>
[[nodiscard]] InteractionStrength interaction_strength(M&& model, const DataView& data,
                                                       const StrengthOptions& options = {}) {
  return detail::effects::interaction_strength(ModelRef(model), data, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/effects/strength_impl.hpp>
#endif
