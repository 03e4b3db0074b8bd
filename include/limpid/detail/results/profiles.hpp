#pragma once
#include <limpid/detail/results/figures.hpp>
#include <limpid/detail/study/output_words.hpp>
#include <limpid/validation/profiles.hpp>

// What the tables, the plots and the sentences about a feature's profile share.
namespace limpid::detail::results {

[[nodiscard]] inline std::string name_of(const FeatureProfile& profile) {
  return profile.players.empty() ? "" : profile.players[0].name;
}

[[nodiscard]] inline bool has_outcomes(const FeatureProfile& profile) {
  return !profile.bins.empty() && !std::isnan(profile.bins[0].outcome.value);
}

/// Returns whether the outcomes are shares of rows, or without outcomes whether the predictions are.
[[nodiscard]] inline bool is_in_shares(const FeatureProfile& profile) {
  const OutputMeaning& meaning = profile.about.meaning;
  if (!has_outcomes(profile)) return meaning.unit == OutputUnit::probability;
  return meaning.task == Task::binary || meaning.task == Task::multiclass || meaning.task == Task::multilabel;
}

/// Returns "an AUC of 0.712". A figure below 1 never reads as 1 unless it is that to five digits.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string alone_text(const FeatureProfile& profile) {
  const double per_unit = profile.alone < 0.999 ? 1e3 : 1e5;
  const double shown = std::round(profile.alone * per_unit) / per_unit;
  return concat("an ", profile.alone_metric, " of ", text::rounded(shown, text::value_digits));
}

}  // namespace limpid::detail::results
