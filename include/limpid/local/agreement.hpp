#pragma once
#include <functional>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>

// How far to trust an explanation: does it survive another seed, and does another method say the same?
//
// Both functions take explanations as plain lists. An optional schema names their entries: it describes as many
// features as a list has values, or has as many once each of its groups counts as one, as in SHAP values.
namespace limpid {

/// How an explanation varies with the seed. Each list has one entry for each of `players`.
struct Stability {
  List<std::string> names{};      ///< Each player's name.
  List<double> selected_share{};  ///< The share of the runs in which the feature was selected.
  List<double> mean{};            ///< The mean of its value over the runs, in the explanation's own units.
  List<double> sd{};              ///< The standard deviation over the runs, with `runs` as the divisor.
  Index runs = 0;                 ///< How many seeds were tried.
  Index top = 0;                  ///< The most features that a run could select.
  About about{};                  ///< The method, its settings and its cost.
  Players players{};              ///< What the entries of the explanation belong to.

  /// Returns an entry of `selected_share`, by the feature's column number or name.
  /// @throws InvalidArgument if there is no such feature.
  [[nodiscard]] double selected_share_of(const FeatureKey& feature) const {
    return selected_share[players.position(feature)];
  }
  /// Returns an entry of `mean` in the same way.
  [[nodiscard]] double mean_of(const FeatureKey& feature) const { return mean[players.position(feature)]; }

  /// Returns an entry of `sd` in the same way.
  [[nodiscard]] double sd_of(const FeatureKey& feature) const { return sd[players.position(feature)]; }
};

/// Calls `explain` with the seeds 0 to `runs` - 1, in turn. Each call must return one value for each feature, such as
/// `lime(...).slopes`. A run *selects* a feature that is among the `top` of largest absolute value and is not 0.
/// @throws InvalidArgument if `runs` is below 2 or `top` below 1, a value is not finite, the runs differ in length, or
/// the schema does not fit.
LIMPID_ENTRY
[[nodiscard]] Stability stability(const std::function<List<double>(std::uint64_t seed)>& explain, Index runs, Index top,
                                  const Schema& schema = {});

/// How alike two explanations of one case are. An explanation's *leaders* are its `top` largest absolute values, but
/// for those that are 0.
struct Agreement {
  double rank_correlation = 0;  ///< Spearman's correlation of all the absolute values, from -1 to 1.
  double top_overlap = 0;       ///< The leaders that both have, as a share of the longer list of leaders.
  double sign_agreement = 0;    ///< The share of the first one's leaders that have the same sign in both.
  Index top = 0;                ///< The most leaders that either can have, which is at most the number of features.
  About about{};                ///< The method, its settings and its cost.
  Players players{};            ///< The features that were compared.
};

/// Compares two explanations that have one value for each feature. To compare LIME with SHAP, pass its `contributions`:
/// a slope's sign says what more of a feature would do, and a contribution's what this much of it has done.
/// @throws InvalidArgument if they are empty or differ in length, a value is not finite, `top` is below 1, or the
/// schema does not fit.
LIMPID_ENTRY
[[nodiscard]] Agreement agreement(const Values& first, const Values& second, Index top = 10, const Schema& schema = {});

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/agreement/agreement_impl.hpp>
#endif
