#pragma once
#include <limpid/report/result_traits.hpp>
#include <limpid/validation/profiles.hpp>

// What a feature's profile prints and saves, beside its `about`.
namespace limpid {

/// The table has a line for each bin. JSON has the `feature`'s name, its `columns`, and the members of the profile
/// under their own names. `giveaway` and `misfit` are there only if the profile has them.
template <>
struct ResultTraits<FeatureProfile> {
  static constexpr std::string_view type = "feature_profile";
  LIMPID_ENTRY
  static Presentation present(const FeatureProfile& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const FeatureProfile& result);
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/results/profiles_impl.hpp>
#endif
