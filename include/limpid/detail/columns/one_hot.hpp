#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/core/players.hpp>
#include <limpid/detail/math/statistics.hpp>

// The levels of a one-hot group, the dropped one included.
namespace limpid::detail::columns {

/// One state of a one-hot group.
struct OneHotLevel {
  Index column = -1;  ///< The column that is 1, or -1 for the dropped level.
  std::string name;   ///< That of the column, or of the dropped level.
  double share = 0;   ///< Of all rows. It is 0 for a level that is only declared.
};

/// What results call a dropped level that the schema does not name.
inline constexpr const char* nameless_dropped_level = "(none)";

/// The levels of a one-hot group: one for each column, in the group's order, and then the dropped one if there is one.
struct OneHot {
  List<Index> columns;
  List<OneHotLevel> levels;
  /// What a column holds where it is not set. It is NaN if the data has no 0 but has NaN beside a 1, as a sparse matrix
  /// has for XGBoost.
  double unset = 0;

  [[nodiscard]] bool has_dropped_level() const { return levels.size() > columns.size(); }

  /// Returns the level of a row whose column `j` holds `value_of(j)`. That is `columns.size()` if no column is set,
  /// even if the group has no dropped level, and -1 if the row is missing or no valid code.
  template <class ValueOf>
  [[nodiscard]] Index level_of(const ValueOf& value_of) const {
    Index level = columns.size();
    for (Index i = 0; i < columns.size(); ++i) {
      const double value = value_of(columns[i]);
      if (value == 0 || is_same_value(value, unset)) continue;
      if (value != 1 || level != columns.size()) return -1;
      level = i;
    }
    return level;
  }

  [[nodiscard]] Index level_in(const DataView& data, Index row) const {
    return level_of([&](Index j) { return data(row, j); });
  }

  /// Returns what one of the group's columns holds at a level.
  [[nodiscard]] double value(Index level, Index column) const { return levels[level].column == column ? 1 : unset; }

  /// Sets the group's columns of a whole row to a level.
  void write(Index level, double* row) const {
    for (const Index j : columns) row[j] = value(level, j);
  }
};

/// Returns what people call the level of a one-hot group in which no column is set.
[[nodiscard]] inline std::string dropped_level_name(const Group& group) {
  return group.dropped_level.empty() ? nameless_dropped_level : group.dropped_level;
}

/// Returns the one-hot group that a column belongs to, or null.
[[nodiscard]] inline const Group* one_hot_group_of(const Schema& schema, Index column) {
  for (const Group& group : schema.groups()) {
    const bool holds = std::find(group.features.begin(), group.features.end(), column) != group.features.end();
    if (holds && group.one_hot) return &group;
  }
  return nullptr;
}

/// Returns one player for each one-hot group, and one for each other column.
LIMPID_DEFERRED
[[nodiscard]] Players players_of_variables(const Schema& schema, Index features) {
  Players grouped = Players::grouped(schema, features);
  if (schema.groups().empty()) return grouped;
  List<Group> players;
  for (const Group& player : grouped) {
    if (player.one_hot) {
      players.push_back(player);
    } else {
      for (const Index j : player.features) players.push_back({.features = {j}});
    }
  }
  return {std::move(players), schema};
}

/// Returns whether the data writes a column of the group that is not set as NaN, and never as 0.
[[nodiscard]] inline bool leaves_unset_missing(const Group& group, const DataView& data) {
  bool has_nan_beside_one = false;
  for (Index row = 0; row < data.rows(); ++row) {
    bool has_nan = false;
    bool has_one = false;
    for (const Index j : group.features) {
      const double value = data(row, j);
      if (value == 0) return false;
      has_nan = has_nan || std::isnan(value);
      has_one = has_one || value == 1;
    }
    has_nan_beside_one = has_nan_beside_one || (has_nan && has_one);
  }
  return has_nan_beside_one;
}

/// Lists the levels of a one-hot group, in one pass over its columns. It has a dropped level if the schema names one,
/// or if a row of the data has no column set.
LIMPID_DEFERRED
[[nodiscard]] OneHot one_hot_levels(const Group& group, const Schema& schema, const DataView& data) {
  OneHot coding;
  coding.columns = group.features;
  if (leaves_unset_missing(group, data)) coding.unset = missing;
  const Index dropped = coding.columns.size();
  List<Index> counts(dropped + 1, 0);
  for (Index row = 0; row < data.rows(); ++row) {
    if (const Index level = coding.level_in(data, row); level >= 0) ++counts[level];
  }

  const auto add = [&](Index column, std::string name) {
    const double share = math::ratio(counts[coding.levels.size()], std::max<Index>(1, data.rows()));
    coding.levels.push_back({.column = column, .name = std::move(name), .share = share});
  };
  for (const Index j : coding.columns) add(j, schema.name(j));
  if (!group.dropped_level.empty() || counts[dropped] > 0) add(-1, dropped_level_name(group));
  return coding;
}

}  // namespace limpid::detail::columns
