#pragma once
#include <limpid/core/schema.hpp>

namespace limpid::detail {

/// The features as the units that a method switches or shuffles: each group of the schema is one, and so is every
/// feature outside a group. They are in the order of their first feature.
class Players {
 public:
  template <class = void>
  Players(const Schema& schema, Index features) : player_of_(features, -1) {
    List<const Group*> group_of(features, nullptr);
    for (const Group& group : schema.groups()) {
      for (const Index feature : group.features) group_of[feature] = &group;
    }
    for (Index feature = 0; feature < features; ++feature) {
      if (player_of_[feature] >= 0) continue;
      const Group* const group = group_of[feature];
      Group& player = players_.emplace_back(group != nullptr ? *group : Group{.features = {feature}});
      if (player.name.empty()) {
        for (const Index member : player.features) {
          player.name += (player.name.empty() ? "" : " + ") + schema.name(member);
        }
      }
      for (const Index member : player.features) player_of_[member] = players_.size() - 1;
    }
  }

  [[nodiscard]] Index size() const { return players_.size(); }
  [[nodiscard]] const Group& operator[](Index player) const { return players_[player]; }
  [[nodiscard]] Index of(Index feature) const { return player_of_[feature]; }

  [[nodiscard]] const List<Group>& all() const { return players_; }

 private:
  List<Group> players_;
  List<Index> player_of_;
};

}  // namespace limpid::detail
