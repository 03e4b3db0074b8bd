#pragma once
#include <cassert>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/math/column_scales.hpp>
#include <limpid/detail/math/ranker.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <numeric>

// The axis of an ALE curve: a feature's *edges*, the *bins* between neighbouring edges, and each row's place on it.
namespace limpid::detail::effects {

/// What the rows of each level of a categorical feature look like.
struct LevelProfiles {
  List<double> rows;         ///< How many rows each level has.
  List<List<double>> means;  ///< For each level, every other feature's standardised mean, and 0 for the feature itself.
};

/// `levels` are the feature's distinct finite values, rising.
LIMPID_DEFERRED
[[nodiscard]] LevelProfiles profile_levels(const DataView& data, Index feature, const List<double>& levels) {
  const math::ColumnScales<> scales(data);
  LevelProfiles profiles{.rows = List<double>(levels.size(), 0.0),
                         .means = List<List<double>>(levels.size(), List<double>(data.cols(), 0.0))};
  for (Index row = 0; row < data.rows(); ++row) {
    if (!std::isfinite(data(row, feature))) continue;
    const Index level = math::count_below(levels, data(row, feature));
    const double rows_so_far = ++profiles.rows[level];
    List<double>& means = profiles.means[level];
    for (Index j = 0; j < data.cols(); ++j) {
      if (j != feature) means[j] += (scales.standardised(j, data(row, j)) - means[j]) / rows_so_far;
    }
  }
  return profiles;
}

/// Orders a feature's levels so that neighbours hold similar rows: along the first principal component of their
/// profiles, which power iteration finds. Moving a row to a neighbour then strays least from the data.
LIMPID_DEFERRED
[[nodiscard]] List<double> order_levels(const DataView& data, Index feature, const List<double>& levels) {
  constexpr int power_steps = 50;      // More would matter only where two components are about equally good.
  constexpr double negligible = 1e-9;  // A shorter component is rounding error: the levels' rows do not differ.
  const LevelProfiles profiles = profile_levels(data, feature, levels);
  const auto dot = [](const List<double>& a, const List<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };

  List<double> scores;  // They start out falling with the codes, so that those order whatever the data does not.
  for (Index level = 0; level < levels.size(); ++level) scores.push_back(-static_cast<double>(level));
  for (int step = 0; step < power_steps; ++step) {
    List<double> component(data.cols(), 0.0);
    for (Index level = 0; level < levels.size(); ++level) {
      const double weight = profiles.rows[level] * scores[level];
      for (Index j = 0; j < data.cols(); ++j) component[j] += weight * profiles.means[level][j];
    }
    const double length = std::sqrt(dot(component, component));
    if (!(length > negligible)) break;
    for (Index level = 0; level < levels.size(); ++level)
      scores[level] = dot(component, profiles.means[level]) / length;
  }
  List<double> ordered;
  for (const Index level : largest(scores, levels.size())) ordered.push_back(levels[level]);
  return ordered;
}

/// Returns the edges for a numeric feature with these sorted values. They are all the distinct values if those make no
/// more than `bins` bins, and otherwise quantiles, without any that would leave a bin empty or split a tie.
LIMPID_DEFERRED
[[nodiscard]] List<double> numeric_edges(const List<double>& ordered, Index bins) {
  if (ordered.empty()) return {};
  const Index most_edges = std::min(bins, ordered.size()) + 1;
  if (List<double> all = math::few_distinct(ordered, /*limit=*/most_edges + 1); !all.empty()) return all;

  const bool are_whole = math::are_whole(ordered);
  List<double> edges{ordered[0]};
  for (const double quantile : math::quantile_edges(ordered, bins)) {
    const double edge = are_whole ? std::floor(quantile) : quantile;
    if (math::count_up_to(ordered, edge) > math::count_up_to(ordered, edges.back())) edges.push_back(edge);
  }
  return edges;
}

/// The edges of one feature, and each row's place among them. A row belongs to the bin (lower, upper], and one on the
/// first edge to the first bin. The edges of a categorical feature are its levels, so each of its rows lies on one.
LIMPID_DEFERRED
class AleAxis {
 public:
  AleAxis(const DataView& data, Index column, const Feature& feature, Index most_bins)
      : is_categorical_(feature.kind == Kind::categorical), positions_(data.column(column)) {
    const List<double> ordered = math::sorted(math::finite_values(positions_));
    if (is_categorical_) {
      const List<double> levels = math::distinct(ordered);
      edges_ = order_levels(data, column, levels);
      place_on_levels(levels);
    } else {
      edges_ = numeric_edges(ordered, most_bins);
      place_between_edges();
    }
  }

  [[nodiscard]] bool is_categorical() const { return is_categorical_; }
  [[nodiscard]] const List<double>& edges() const { return edges_; }
  [[nodiscard]] Index bins() const { return std::max<Index>(0, edges_.size() - 1); }

  /// Returns whether the row has a place on the axis.
  [[nodiscard]] bool has(Index row) const { return !std::isnan(positions_[row]); }

  /// Returns the row's bin, or 0 for a row without a place. A row on an edge is in the bin below, if there is one.
  [[nodiscard]] Index bin(Index row) const {
    if (!(positions_[row] > 0)) return 0;
    const auto edge_at_or_below = static_cast<Index>(positions_[row]);
    const bool is_on_edge = static_cast<double>(edge_at_or_below) == positions_[row];
    return edge_at_or_below - static_cast<Index>(is_on_edge);
  }

  /// Returns how far the row is from its bin's lower edge, at 0, to its upper one, at 1.
  [[nodiscard]] double part(Index row) const { return positions_[row] - static_cast<double>(bin(row)); }

 private:
  /// Replaces each value by the position of its level's edge. `levels` are the edges in rising order.
  void place_on_levels(const List<double>& levels) {
    List<double> position_of_level(levels.size());
    for (Index edge = 0; edge < edges_.size(); ++edge) {
      position_of_level[math::count_below(levels, edges_[edge])] = static_cast<double>(edge);
    }
    math::Ranker<>(levels).rank(positions_.data(), positions_.size(), [&](Index row, Index level) {
      positions_[row] = std::isfinite(positions_[row]) ? position_of_level[level] : missing;
    });
  }

  /// Replaces each value by its position between two edges. An infinite one goes to an end of the axis.
  void place_between_edges() {
    assert(std::is_sorted(edges_.begin(), edges_.end()));
    math::Ranker<>(edges_).rank(positions_.data(), positions_.size(), [&](Index row, Index edges_below) {
      positions_[row] = position_of(positions_[row], edges_below);
    });
  }

  [[nodiscard]] double position_of(double value, Index edges_below) const {
    if (std::isnan(value) || edges_.empty()) return missing;
    if (edges_.size() == 1) return 0;
    const Index upper = std::clamp<Index>(edges_below, 1, bins());
    const auto lower = static_cast<double>(upper - 1);
    const double share = (value - edges_[upper - 1]) / (edges_[upper] - edges_[upper - 1]);
    // A little more than a double's relative precision keeps a row just above an edge from rounding back onto it.
    constexpr double least_relative_step = 3e-16;
    return lower + std::clamp(share, least_relative_step * lower, 1.0);
  }

  bool is_categorical_;
  List<double> edges_;
  List<double> positions_;  // Each row's place, where edge i is at i. It is NaN for a row that has none.
};

}  // namespace limpid::detail::effects
