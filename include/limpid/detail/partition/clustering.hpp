#pragma once
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/partition/overview.hpp>
#include <limpid/global/correlation.hpp>
#include <limpid/shap/hierarchy.hpp>

// Joins correlated players by Ward's method. Other linkages tend to add weakly related columns one by one, and each
// level of a hierarchy doubles the cost of the exact values below it.
namespace limpid::detail::partition {

/// Returns 1 less the strongest absolute correlation between the columns of each two players.
LIMPID_DEFERRED
[[nodiscard]] Matrix player_distances(const Correlations& found, const Players& players) {
  Matrix distances;
  distances.setOnes(players.size(), players.size());
  List<Index> player_of;
  for (const Group& column : found.players) player_of.push_back(players.holding(column.features[0]));
  for (Index i = 0; i < player_of.size(); ++i) {
    for (Index j = 0; j < i; ++j) {
      const double distance = std::min(distances(player_of[i], player_of[j]), 1 - std::abs(found.values(i, j)));
      distances(player_of[i], player_of[j]) = distances(player_of[j], player_of[i]) = distance;
    }
  }
  return distances;
}

/// Follows a chain of nearest neighbours until two are each other's, which takes quadratic time in all.
LIMPID_DEFERRED
class WardClustering {
 public:
  explicit WardClustering(Matrix distances)
      : distances_(std::move(distances)), sizes_(distances_.rows(), 1.0), nodes_(first_indices(distances_.rows())) {}

  /// Returns the groups for `Hierarchy::over`. Call it once.
  [[nodiscard]] List<List<Index>> groups() {
    List<Index> chain;
    while (groups_.size() + 1 < sizes_.size()) {
      if (chain.empty()) chain.push_back(0);
      const Index last = chain.back();
      const Index previous = chain.size() > 1 ? chain[chain.size() - 2] : -1;
      const Index next = nearest(last, previous);
      if (next == previous) {
        merge(std::min(last, previous), std::max(last, previous));
        chain.resize(chain.size() - 2);
      } else {
        chain.push_back(next);
      }
    }
    return std::move(groups_);
  }

 private:
  /// A tie goes to `best`, so that the chain cannot run in a circle.
  [[nodiscard]] Index nearest(Index cluster, Index best) const {
    for (Index other = 0; other < sizes_.size(); ++other) {
      if (other == cluster || sizes_[other] == 0) continue;
      if (best < 0 || distances_(cluster, other) < distances_(cluster, best)) best = other;
    }
    return best;
  }

  void merge(Index kept, Index gone) {
    constexpr double tie_breaker = 1e-9;  // Among equally distant clusters the shallow ones join first.
    const double between = distances_(kept, gone);
    for (Index other = 0; other < sizes_.size(); ++other) {
      if (other == kept || other == gone || sizes_[other] == 0) continue;
      const double sum = (sizes_[kept] + sizes_[other]) * distances_(kept, other) +
                         (sizes_[gone] + sizes_[other]) * distances_(gone, other) - sizes_[other] * between;
      distances_(kept, other) = distances_(other, kept) =
          sum / (sizes_[kept] + sizes_[gone] + sizes_[other]) + tie_breaker;
    }
    groups_.push_back({nodes_[kept], nodes_[gone]});
    nodes_[kept] = sizes_.size() + groups_.size() - 1;
    sizes_[kept] += std::exchange(sizes_[gone], 0.0);
  }

  Matrix distances_;
  List<double> sizes_;  // A cluster stands at the place of its first player, and the others' places have size 0.
  List<Index> nodes_;
  List<List<Index>> groups_;
};

LIMPID_DEFERRED
[[nodiscard]] Hierarchy clustered(const Correlations& found) {
  if (found.features == 0 || found.players.size() != found.features) {
    fail("correlation_hierarchy", "the correlations hold ", found.players.size(), " of ", found.features,
         " features; compute them without max_features");
  }
  const Players players = Players::grouped(found.schema, found.features);
  FeatureList leaves;
  for (const Group& player : players) {
    leaves.emplace_back(*std::min_element(player.features.begin(), player.features.end()));
  }
  return Hierarchy::over(std::move(leaves), WardClustering<>(player_distances(found, players)).groups());
}

}  // namespace limpid::detail::partition
