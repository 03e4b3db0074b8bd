#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/shap/values.hpp>

// Summaries of SHAP values, from any method. All are in the unit of the values, and throw `InvalidArgument` for a row,
// output or feature that the result does not have.
namespace limpid {

/// One player's value in one row.
struct Contribution {
  Index feature = 0;  ///< The column number by which the result looks it up: for a group, the first of its columns.
  std::string name;   ///< The player's name.
  double value = 0;   ///< Its SHAP value, with its sign.
};

/// Features whose values `sum_groups` adds up: `{"size", {"height", "weight"}}` or `{"size", {0, 3}}`.
struct GroupKey {
  std::string name{};      ///< A nameless sum is called by its members' names, joined with " + ".
  FeatureList features{};  ///< By column number or name. Each stands for the whole player that it is a part of.
};

/// A list of such groups, from braces or from any container of them or of `Group`s.
class GroupList : public List<GroupKey> {
 public:
  GroupList() = default;

  /// Copies each group's name and features.
  GroupList(std::initializer_list<GroupKey> groups) : List(groups) {}

  template <std::same_as<Group> Columns>
  GroupList(std::initializer_list<Columns> groups) : GroupList(List<Columns>(groups)) {}

  template <class Container>
    requires std::same_as<typename Container::value_type, Group> ||
             std::same_as<typename Container::value_type, GroupKey>
  GroupList(const Container& groups) {
    for (const auto& group : groups) push_back({.name = group.name, .features = group.features});
  }
};

/// Returns one row's values for one output, one for each of `shap.players`.
LIMPID_ENTRY
[[nodiscard]] List<double> contributions(const ShapValues& shap, Index row, Index output = 0);

/// Returns a row's `top` contributions of largest absolute value, largest first; all of them if there are no more.
LIMPID_ENTRY
[[nodiscard]] List<Contribution> top_contributions(const ShapValues& shap, Index row, Index top, Index output = 0);

/// Returns how far each of `shap.players` moves the output: the mean over the rows of its absolute value.
LIMPID_ENTRY
[[nodiscard]] List<double> mean_absolute(const ShapValues& shap, Index output = 0);

/// Returns the same for the one feature or group with this name.
LIMPID_ENTRY
[[nodiscard]] double mean_absolute(const ShapValues& shap, std::string_view name, Index output = 0);

/// Returns the mean over the rows of each player's value, with its sign. For `loss_shap` that is a global importance:
/// how much knowing the player changes the mean loss, which is below 0 if it helps.
LIMPID_ENTRY
[[nodiscard]] List<double> mean_contributions(const ShapValues& shap, Index output = 0);

/// Returns the values with those of each group added up. A sum takes the place of its first member, and the players
/// outside every group stay as they are.
///
/// This differs from making a group one player, which a `Schema`'s groups do: for f = abc, {a, b} gets 2/3 as a sum and
/// 1/2 as a player. Standard errors are added up too, which bounds that of a sum however its members' are related.
/// @throws InvalidArgument also if a group is empty, or a player is in two of them.
LIMPID_ENTRY
[[nodiscard]] ShapValues sum_groups(const ShapValues& shap, const GroupList& groups);

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/shap/summaries_impl.hpp>
#endif
