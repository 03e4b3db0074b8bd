#pragma once
#include <limpid/core/feature_key.hpp>
#include <limpid/core/schema.hpp>
#include <memory>

namespace limpid {

/// What the entries of a result belong to. A player is a feature, a group of features that was explained as one, or a
/// token or segment of a game. Each is a `Group`: a name, and the columns of the data behind it.
///
/// A result's lists have one entry per player, in this order. That *position* differs from the column number once
/// there are groups or some features do not play, and `position` translates. Copies are cheap and share their contents.
class Players {
 public:
  Players() = default;

  /// Makes these groups the players. A nameless one is called by its features' names in `schema`.
  /// @throws InvalidArgument if a group is empty, or a column is negative or in two of them.
  LIMPID_ENTRY
  Players(List<Group> players, Schema schema = {});

  LIMPID_DEFERRED
  Players(std::initializer_list<Group> players) : Players(List<Group>(players)) {}

  /// Makes a player of each group of the schema and of each feature outside one, in the order of their first columns.
  /// `features` is the number of the data's columns.
  LIMPID_ENTRY
  [[nodiscard]] static Players grouped(const Schema& schema, Index features);

  /// Makes a player of each of the listed columns, whatever groups the schema has.
  LIMPID_ENTRY
  [[nodiscard]] static Players single(const Schema& schema, const List<Index>& columns);

  [[nodiscard]] Index size() const { return contents().players.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] auto begin() const { return contents().players.begin(); }
  [[nodiscard]] auto end() const { return contents().players.end(); }

  /// Returns the player at a position, which is not checked.
  [[nodiscard]] const Group& operator[](Index position) const& { return contents().players[position]; }
  [[nodiscard]] Group operator[](Index position) const&& { return contents().players[position]; }

  /// Returns the position of the player with this name, or of the one that begins with this feature. A group answers to
  /// its name and to its lowest column only, so that a loop over the columns cannot count it twice.
  /// @throws InvalidArgument if there is no such player, or several have the name.
  [[nodiscard]] Index position(const FeatureKey& key) const {
    const Index held_by = key.is_name() ? -1 : holding(key);
    const bool is_alone = held_by >= 0 && (*this)[held_by].features.size() == 1;
    return is_alone ? held_by : search(key);
  }

  /// Returns the position of the player that this column is a part of, or -1 if it does not play.
  [[nodiscard]] Index holding(Index column) const {
    const Contents& all = contents();
    const Index at = column - all.first_column;
    return at >= 0 && at < all.holders.size() ? all.holders[at] : -1;
  }

  /// Returns each player's name.
  LIMPID_ENTRY
  [[nodiscard]] List<std::string> names() const;

  /// Returns what was known about the data's columns when the result was made. It is empty if nothing was.
  [[nodiscard]] Schema schema() const { return contents().schema; }

  /// Returns the same players under the names and labels of `schema`. A group keeps a name of its own.
  LIMPID_ENTRY
  [[nodiscard]] Players renamed(const Schema& schema) const;

  bool operator==(const Players& other) const { return contents().players == other.contents().players; }

 private:
  struct Contents {
    List<Group> players;
    Schema schema;
    Index first_column;
    List<Index> holders;  // For each column from `first_column` on, the position of its player or -1.
  };

  static inline const Contents nobody{};

  [[nodiscard]] const Contents& contents() const { return contents_ ? *contents_ : nobody; }

  LIMPID_ENTRY
  [[nodiscard]] Index search(const FeatureKey& key) const;

  std::shared_ptr<const Contents> contents_;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/players_impl.hpp>
#endif
