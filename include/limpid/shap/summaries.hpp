#pragma once
#include <limpid/core/players.hpp>
#include <limpid/core/ranking.hpp>
#include <limpid/shap/values.hpp>

namespace limpid {

struct Contribution {
  Index feature = 0;
  std::string name;
  double value = 0;
};

/// One row's values for one output, per feature.
[[nodiscard]] inline List<double> contributions(const ShapValues& shap, Index row, Index output = 0) {
  List<double> values(shap.features());
  for (Index feature = 0; feature < values.size(); ++feature) values[feature] = shap.of_player(row, feature, output);
  return values;
}

/// The `top` contributions of largest absolute value, largest first.
LIMPID_DEFERRED
[[nodiscard]] List<Contribution> top_contributions(const ShapValues& shap, Index row, Index top, Index output = 0) {
  const List<double> values = contributions(shap, row, output);
  List<Contribution> leaders;
  for (const Index feature : largest_by_size(values, top)) {
    leaders.push_back({feature, shap.players[feature].name, values[feature]});
  }
  return leaders;
}

/// Per feature, over the rows: how far it moves the output.
[[nodiscard]] inline List<double> mean_absolute(const ShapValues& shap, Index output = 0) {
  List<double> means(shap.features(), 0.0);
  for (Index row = 0; row < shap.rows(); ++row) {
    for (Index j = 0; j < means.size(); ++j) {
      means[j] += std::abs(shap.of_player(row, j, output)) / static_cast<double>(shap.rows());
    }
  }
  return means;
}

/// Adds up the values within each group, whose members are positions among the result's features. This differs from
/// making a group one player, which a `Schema`'s groups do: for f = abc, {a, b} gets 2/3 as a sum and 1/2 as a player.
/// Standard errors are dropped, since those of a group's members are not independent.
LIMPID_DEFERRED
[[nodiscard]] ShapValues sum_groups(const ShapValues& shap, const List<Group>& groups) {
  const Players sums = Players::grouped(Schema(List<Feature>(shap.features()), groups), shap.features());
  ShapValues summed{.values = Matrix::Zero(shap.rows(), shap.outputs() * sums.size()),
                    .base_values = shap.base_values,
                    .about = shap.about};
  List<Group> players(sums.size());
  summed.about.settings.emplace_back("groups", "summed");
  for (Index j = 0; j < shap.features(); ++j) {
    Group& player = players[sums.holding(j)];
    player.name += (player.name.empty() ? "" : " + ") + shap.players[j].name;
    player.features.insert(player.features.end(), shap.players[j].features.begin(), shap.players[j].features.end());
  }
  for (Index line = 0; line < shap.rows() * shap.outputs(); ++line) {
    for (Index j = 0; j < shap.features(); ++j) {
      summed.values.data()[line * sums.size() + sums.holding(j)] += shap.values.data()[line * shap.features() + j];
    }
  }
  for (const Group& group : groups) {
    if (!group.name.empty()) players[sums.holding(group.features[0])].name = group.name;
  }
  summed.players = Players(players, shap.players.schema());
  return summed;
}

}  // namespace limpid
