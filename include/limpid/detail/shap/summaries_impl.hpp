#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/detail/games/player_lists.hpp>
#include <limpid/shap/summaries.hpp>

namespace limpid {
namespace detail::shap {

/// Returns, for each player, the number of the group that lists it, or -1.
LIMPID_DEFERRED
[[nodiscard]] List<Index> group_of_each(const char* function, const Players& players, const GroupList& groups) {
  List<Index> group_of(players.size(), -1);
  for (Index g = 0; g < groups.size(); ++g) {
    if (groups[g].features.empty()) fail(function, "group '", groups[g].name, "' is empty");
    for (const FeatureKey& key : groups[g].features) {
      const Index member = games::position_holding(players, key);
      if (group_of[member] >= 0 && group_of[member] != g) {
        fail(function, "feature '", players[member].name, "' is in more than one group");
      }
      group_of[member] = g;
    }
  }
  return group_of;
}

/// Returns the players, and after them one for each unread column that the groups list.
LIMPID_DEFERRED
[[nodiscard]] Players with_unread_members(const Players& players, const GroupList& groups) {
  List<Index> unread;
  for (const GroupKey& group : groups) {
    for (const FeatureKey& key : group.features) {
      if (const Index column = players.unread_column(key); column >= 0) unread.push_back(column);
    }
  }
  if (unread.empty()) return players;
  std::sort(unread.begin(), unread.end());
  unread.erase(std::unique(unread.begin(), unread.end()), unread.end());
  List<Group> all(players.begin(), players.end());
  for (const Index column : unread) all.emplace_back().features.push_back(column);
  return Players::read_among(std::move(all), players.schema(), players.among());
}

/// The players of a summed result.
struct Sums {
  List<Group> players{};
  List<Index> position_of{};  ///< For each of the original players, where in `players` its values go.
};

LIMPID_DEFERRED
[[nodiscard]] Sums plan_sums(const Players& players, const GroupList& groups) {
  const List<Index> group_of = group_of_each("sum_groups", players, groups);
  List<Index> position_of_group(groups.size(), -1);
  Sums sums;
  for (Index p = 0; p < players.size(); ++p) {
    const Index group = group_of[p];
    if (group >= 0 && position_of_group[group] >= 0) {
      sums.position_of.push_back(position_of_group[group]);
    } else {
      if (group >= 0) position_of_group[group] = sums.players.size();
      sums.position_of.push_back(sums.players.size());
      sums.players.emplace_back();
    }
    Group& sum = sums.players[sums.position_of[p]];
    games::join_name(sum.name, players[p].name);
    for (const Index column : players[p].features) sum.features.push_back(column);
  }
  for (Index g = 0; g < groups.size(); ++g) {
    if (!groups[g].name.empty()) sums.players[position_of_group[g]].name = groups[g].name;
  }
  return sums;
}

/// Adds up a matrix that is laid out like `ShapValues::values`.
LIMPID_DEFERRED
[[nodiscard]] Matrix summed_by_player(const Matrix& numbers, const Sums& sums) {
  const Index players = sums.position_of.size();
  const Index outputs = players > 0 ? numbers.cols() / players : 0;
  Matrix summed;
  summed.setZero(numbers.rows(), outputs * sums.players.size());
  for (Index line = 0; line < numbers.rows() * outputs; ++line) {  // A line is one output of one row.
    const double* const parts = numbers.data() + line * players;
    double* const totals = summed.data() + line * sums.players.size();
    for (Index p = 0; p < players; ++p) totals[sums.position_of[p]] += parts[p];
  }
  return summed;
}

}  // namespace detail::shap

LIMPID_ENTRY
List<double> contributions(const ShapValues& shap, Index row, Index output) {
  List<double> values(shap.features());
  for (Index p = 0; p < values.size(); ++p) values[p] = shap.of_player(row, p, output);
  return values;
}

LIMPID_ENTRY
List<Contribution> top_contributions(const ShapValues& shap, Index row, Index top, Index output) {
  const List<double> values = contributions(shap, row, output);
  const List<Index> order = largest_by_size(values, top);
  List<Contribution> leaders(order.size());
  for (Index i = 0; i < order.size(); ++i) {
    const Group& player = shap.players[order[i]];
    leaders[i] = {.feature = *std::min_element(player.features.begin(), player.features.end()),
                  .name = player.name,
                  .value = values[order[i]]};
  }
  return leaders;
}

LIMPID_ENTRY
List<double> mean_absolute(const ShapValues& shap, Index output) {
  List<double> means(shap.features(), 0.0);
  for (Index row = 0; row < shap.rows(); ++row) {
    for (Index p = 0; p < means.size(); ++p) {
      means[p] += std::abs(shap.of_player(row, p, output)) / static_cast<double>(shap.rows());
    }
  }
  return means;
}

LIMPID_ENTRY
double mean_absolute(const ShapValues& shap, std::string_view name, Index output) {
  if (shap.players.unread_column(name) >= 0) {
    detail::checked_index("ShapValues", "output", output, shap.outputs());
    return 0;
  }
  const Index position = shap.players.position(name);
  return mean_absolute(shap, output)[position];
}

LIMPID_ENTRY
List<double> mean_contributions(const ShapValues& shap, Index output) {
  List<double> means(shap.features(), 0.0);
  for (Index row = 0; row < shap.rows(); ++row) {
    for (Index p = 0; p < means.size(); ++p)
      means[p] += shap.of_player(row, p, output) / static_cast<double>(shap.rows());
  }
  return means;
}

LIMPID_ENTRY
ShapValues sum_groups(const ShapValues& shap, const GroupList& groups) {
  detail::shap::Sums sums = detail::shap::plan_sums(detail::shap::with_unread_members(shap.players, groups), groups);
  sums.position_of.resize(shap.features());  // Unread members have nothing to add.
  ShapValues summed{.base_values = shap.base_values,
                    .players = Players::read_among(sums.players, shap.players.schema(), shap.players.among()),
                    .about = shap.about,
                    .clipped = shap.clipped,
                    .row_base_values = shap.row_base_values};
  summed.about.settings.emplace_back("groups", "summed");
  summed.values = detail::shap::summed_by_player(shap.values, sums);
  if (shap.standard_errors.size() > 0)
    summed.standard_errors = detail::shap::summed_by_player(shap.standard_errors, sums);
  return summed;
}

}  // namespace limpid
