#pragma once
#include <algorithm>
#include <limpid/core/players.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/keys.hpp>

namespace limpid {
namespace detail {

/// Up to this many columns, memory for each of them costs too little to be worth avoiding.
inline constexpr Index many_columns = 4096;

/// Returns what a group without a name of its own is called: "age", or "height + weight".
LIMPID_DEFERRED
[[nodiscard]] std::string name_of_members(const Group& group, const Schema& schema) {
  std::string name;
  for (const Index member : group.features) {
    if (!name.empty()) name += " + ";
    name += schema.name(member);
  }
  return name;
}

}  // namespace detail

LIMPID_ENTRY
Players::Players(List<Group> players, Schema schema) { assemble(std::move(players), std::move(schema), /*among=*/0); }

LIMPID_ENTRY
Players Players::read_among(List<Group> players, Schema schema, Index columns) {
  Players made;
  made.assemble(std::move(players), std::move(schema), columns);
  if (columns != 0) detail::require_at_least("Players", "columns", columns, made.contents().end_column);
  return made;
}

LIMPID_ENTRY
void Players::assemble(List<Group> players, Schema schema, Index among) {
  const auto made = std::make_shared<Contents>();
  Index first = players.empty() ? 0 : std::numeric_limits<Index>::max();
  Index last = -1;
  for (Group& player : players) {
    if (player.features.empty()) detail::fail("Players", "the player '", player.name, "' has no columns");
    for (const Index column : player.features) {
      detail::require_at_least("Players", "a column", column, 0);
      first = std::min(first, column);
      last = std::max(last, column);
    }
    if (player.name.empty()) player.name = detail::name_of_members(player, schema);
  }
  made->first_column = first;
  made->end_column = last + 1;
  made->among = among;
  List<Index>& listed = made->listed;
  if (last - first > detail::many_columns + players.size()) {
    for (const Group& player : players) listed.insert(listed.end(), player.features.begin(), player.features.end());
    std::sort(listed.begin(), listed.end());
  }
  made->holders.assign(listed.empty() ? last + 1 - first : listed.size(), -1);
  for (Index p = 0; p < players.size(); ++p) {
    for (const Index column : players[p].features) {
      const Index at =
          listed.empty() ? column - first : std::lower_bound(listed.begin(), listed.end(), column) - listed.begin();
      if (made->holders[at] >= 0) detail::fail("Players", "column ", column, " belongs to two players");
      made->holders[at] = p;
    }
  }
  made->players = std::move(players);
  made->schema = std::move(schema);
  contents_ = made;
}

LIMPID_ENTRY
Players Players::grouped(const Schema& schema, Index features) {
  if (features > detail::many_columns && schema.groups().empty()) {
    const auto counted = std::make_shared<Contents>();
    counted->schema = schema;
    counted->end_column = features;
    counted->plain_count = features;
    Players plain;
    plain.contents_ = counted;
    return plain;
  }
  List<Index> group_of(features, -1);
  for (Index g = 0; g < schema.groups().size(); ++g) {
    for (const Index feature : schema.groups()[g].features) {
      group_of[detail::checked_index("Players", "feature", feature, features)] = g;
    }
  }
  List<Index> times_met(schema.groups().size(), 0);
  List<Group> players;
  players.reserve(features);
  for (Index feature = 0; feature < features; ++feature) {
    const Index group = group_of[feature];
    if (group < 0) {
      players.emplace_back().features.push_back(feature);
    } else if (times_met[group]++ == 0) {
      players.emplace_back() = schema.groups()[group];
    }
  }
  return {std::move(players), schema};
}

LIMPID_ENTRY
const List<Group>& Players::plain_list() const {
  const Contents& all = contents();
  return all.plain_players.get([&all] {
    auto players = std::make_unique<List<Group>>(all.plain_count);
    for (Index column = 0; column < all.plain_count; ++column) {
      (*players)[column].name = all.schema.name(column);
      (*players)[column].features.push_back(column);
    }
    return players;
  });
}

LIMPID_ENTRY
Players Players::single(const Schema& schema, const List<Index>& columns) {
  List<Group> players(columns.size());
  for (Index p = 0; p < columns.size(); ++p) players[p].features.push_back(columns[p]);
  return {std::move(players), schema};
}

LIMPID_ENTRY
List<std::string> Players::names() const {
  List<std::string> all;
  for (const Group& player : *this) all.push_back(player.name);
  return all;
}

LIMPID_ENTRY
Players Players::renamed(const Schema& schema) const {
  List<Group> players = list();
  for (Group& player : players) {
    if (player.name == detail::name_of_members(player, contents().schema)) player.name.clear();
  }
  return read_among(std::move(players), schema, among());
}

LIMPID_ENTRY
Index Players::search_unread(const FeatureKey& key) const {
  const Schema& schema = contents().schema;
  Index column = key.is_name() ? schema.find(key.name(), among()) : Index{key};
  if (key.is_name() && column < 0) {
    if (const Group* const group = detail::find_group(schema, key.name())) column = group->features[0];
  }
  if (column < 0 || column >= among() || holding(column) >= 0) return -1;
  const auto has_name = [name = key.name()](const Group& player) { return player.name == name; };
  return key.is_name() && std::any_of(begin(), end(), has_name) ? -1 : column;
}

LIMPID_ENTRY
Index Players::search(const FeatureKey& key) const {
  const char* const function = "Players";
  const Contents& all = contents();
  if (key.is_name()) {
    const std::string name = key.name();
    const auto has_name = [&](const Group& player) { return player.name == name; };
    const auto found = std::find_if(begin(), end(), has_name);
    if (found != end() && std::any_of(found + 1, end(), has_name)) {
      detail::fail(function, "several players are named '", name, "'; give the number of the one you mean");
    }
    if (found != end()) return found - begin();
  }
  const Index columns = std::max({all.schema.size(), all.end_column, all.among});
  if (key.is_name() && all.schema.find(key.name(), columns) < 0) {
    detail::fail(function, "the result has no feature named '", key.name(), "'",
                 empty() ? "" : detail::concat("; its names begin with '", (*this)[0].name, "'"));
  }
  const Index column = detail::find_column(function, key, all.schema, columns);
  const Index held_by = holding(column);
  if (held_by < 0) {
    detail::fail(function, "feature ", column, " ('", all.schema.name(column), "') took no part in this result",
                 among() > 0 ? "; the model never reads it, so all its values are 0" : "");
  }
  const Group& player = (*this)[held_by];
  if (column != *std::min_element(player.features.begin(), player.features.end())) {
    detail::fail(function, "feature ", column, " ('", all.schema.name(column), "') was explained as a part of '",
                 player.name, "'; look that up by its name, or go through the result's players by position");
  }
  return held_by;
}

}  // namespace limpid
