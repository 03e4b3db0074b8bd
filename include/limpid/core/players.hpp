#pragma once
#include <algorithm>
#include <limpid/core/feature_key.hpp>
#include <limpid/core/schema.hpp>
#include <limpid/detail/made_on_demand.hpp>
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

  /// Makes these groups the players, among `columns` columns of which the model reads no others. A result about sparse
  /// rows has such players, and answers 0 for the *unread* columns.
  LIMPID_ENTRY
  [[nodiscard]] static Players read_among(List<Group> players, Schema schema, Index columns);

  /// Returns the length of a result's lists, in which a group counts once.
  [[nodiscard]] Index size() const { return contents().plain_count + contents().players.size(); }

  /// Returns true for a result that is about no feature.
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// Starts going through the players, each as a `Group`, in the order of their positions.
  [[nodiscard]] auto begin() const { return list().begin(); }

  /// Returns the iterator past the last player.
  [[nodiscard]] auto end() const { return list().end(); }

  /// Returns the player at a position, which is not checked.
  [[nodiscard]] const Group& operator[](Index position) const& { return list()[position]; }
  [[nodiscard]] Group operator[](Index position) const&& { return list()[position]; }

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
    if (all.plain_count > 0) return column >= 0 && column < all.plain_count ? column : -1;
    if (!all.listed.empty()) {
      const auto found = std::lower_bound(all.listed.begin(), all.listed.end(), column);
      return found != all.listed.end() && *found == column ? all.holders[found - all.listed.begin()] : -1;
    }
    const Index at = column - all.first_column;
    return at >= 0 && at < all.holders.size() ? all.holders[at] : -1;
  }

  /// Returns the `columns` that `read_among` was given, and 0 for any other players.
  [[nodiscard]] Index among() const { return contents().among; }

  /// Returns the column that this key names if it is unread, and otherwise -1. A group without a read column gives its
  /// first one.
  [[nodiscard]] Index unread_column(const FeatureKey& key) const { return among() > 0 ? search_unread(key) : -1; }

  /// Returns each player's name.
  LIMPID_ENTRY
  [[nodiscard]] List<std::string> names() const;

  /// Returns what was known about the data's columns when the result was made. It is empty if nothing was.
  [[nodiscard]] Schema schema() const { return contents().schema; }

  /// Returns the same players under the names and labels of `schema`. A group keeps a name of its own.
  LIMPID_ENTRY
  [[nodiscard]] Players renamed(const Schema& schema) const;

  /// Compares the groups and their order, but not the schemas.
  bool operator==(const Players& other) const { return list() == other.list(); }

 private:
  struct Contents {
    List<Group> players;
    Schema schema;
    Index first_column;
    Index end_column;     // This is one past the last column that plays.
    List<Index> listed;   // Where few of the columns between those two play, they are listed here in rising order.
    List<Index> holders;  // For each listed column, or else each from `first_column` on, its player's position or -1.
    Index among;
    // Very many columns that each play alone are only counted, and become `Group`s once somebody looks at one.
    Index plain_count;
    mutable detail::MadeOnDemand<List<Group>> plain_players;
  };

  static inline const Contents nobody{};

  [[nodiscard]] const Contents& contents() const { return contents_ ? *contents_ : nobody; }

  [[nodiscard]] const List<Group>& list() const {
    return contents().plain_count > 0 ? plain_list() : contents().players;
  }

  LIMPID_ENTRY
  [[nodiscard]] const List<Group>& plain_list() const;
  LIMPID_ENTRY
  void assemble(List<Group> players, Schema schema, Index among);
  LIMPID_ENTRY
  [[nodiscard]] Index search(const FeatureKey& key) const;
  LIMPID_ENTRY
  [[nodiscard]] Index search_unread(const FeatureKey& key) const;

  std::shared_ptr<const Contents> contents_;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/players_impl.hpp>
#endif
