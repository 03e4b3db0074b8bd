#pragma once
#include <limpid/core/players.hpp>
#include <limpid/detail/keys.hpp>
#include <limpid/detail/sparse/narrowing.hpp>

// narrowing.hpp says how this folder works, and defines its words.
namespace limpid::detail::sparse {

/// Returns the narrow columns under their wide names. A group keeps the members that are read, if it has any.
LIMPID_DEFERRED
[[nodiscard]] Schema narrow_schema(const Narrowing<>& narrowing, const Schema& wide) {
  List<Feature> features;
  features.reserve(narrowing.columns().size());
  for (const Index column : narrowing.columns()) features.push_back(named_feature(wide, column));
  List<Group> groups;
  for (const Group& group : wide.groups()) {
    Group kept = group;
    kept.features.clear();
    for (const Index column : group.features) {
      if (const Index position = narrowing.find(column); position >= 0) kept.features.push_back(position);
    }
    // The levels whose columns are gone are now written as all zeros.
    if (kept.one_hot && kept.features.size() < group.features.size()) kept.dropped_level = "(other)";
    if (!kept.features.empty()) groups.push_back(std::move(kept));
  }
  return Schema(std::move(features), std::move(groups));
}

/// Returns players of the narrow columns as those of the wide ones, in the same order and with whole groups.
LIMPID_DEFERRED
[[nodiscard]] List<Group> wide_groups(const Narrowing<>& narrowing, const Players& narrow, const Schema& wide) {
  List<const Group*> group_of(narrowing.columns().size(), nullptr);
  for (const Group& group : wide.groups()) {
    for (const Index column : group.features) {
      if (const Index position = narrowing.find(column); position >= 0) group_of[position] = &group;
    }
  }
  List<Group> players(narrow.size());
  for (Index p = 0; p < narrow.size(); ++p) {
    const Index first = narrow[p].features[0];
    if (group_of[first] != nullptr) {
      players[p] = *group_of[first];
    } else {
      players[p].features.push_back(narrowing.columns()[first]);
    }
  }
  return players;
}

}  // namespace limpid::detail::sparse
