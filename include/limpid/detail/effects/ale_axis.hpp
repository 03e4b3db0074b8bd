#pragma once
#include <limpid/detail/math/column_scales.hpp>
#include <limpid/detail/math/ranker.hpp>

namespace limpid::detail::effects {

/// Orders a feature's levels so that neighbours hold similar rows: along the first principal component of the levels'
/// standardised means of the other features. Moving a row to a neighbour then strays least from the data.
LIMPID_DEFERRED
[[nodiscard]] List<double> order_levels(DataView data, Index feature, const List<double>& levels) {
  const Index d = data.cols();
  const math::ColumnScales<> scales(data);
  List<List<double>> means(levels.size(), List<double>(d, 0.0));
  List<double> counts(levels.size(), 0.0);
  for (Index row = 0; row < data.rows(); ++row) {
    if (!std::isfinite(data(row, feature))) continue;
    const Index level = math::count_below(levels, data(row, feature));
    ++counts[level];
    for (Index j = 0; j < d; ++j) {
      means[level][j] += ((j == feature ? 0 : scales.standardised(j, data(row, j))) - means[level][j]) / counts[level];
    }
  }
  List<double> scores;  // Falling with the codes at first, so that those order whatever the data does not.
  for (Index level = 0; level < levels.size(); ++level) scores.push_back(-static_cast<double>(level));
  for (int power_step = 0; power_step < 50; ++power_step) {
    List<double> axis(d, 0.0);
    for (Index level = 0; level < levels.size(); ++level) {
      for (Index j = 0; j < d; ++j) axis[j] += counts[level] * scores[level] * means[level][j];
    }
    const double length = std::sqrt(std::inner_product(axis.begin(), axis.end(), axis.begin(), 0.0));
    if (!(length > 1e-9)) break;
    for (Index level = 0; level < levels.size(); ++level) {
      scores[level] = std::inner_product(axis.begin(), axis.end(), means[level].begin(), 0.0) / length;
    }
  }
  List<double> ordered;
  for (const Index level : largest(scores, levels.size())) ordered.push_back(levels[level]);
  return ordered;
}

/// Every distinct value if there are few; else quantiles, without those that would leave a bin empty or split a tie.
LIMPID_DEFERRED
[[nodiscard]] List<double> ale_edges(const List<double>& ordered, Index bins) {
  if (List<double> all = math::few_distinct(ordered, std::min(bins, ordered.size()) + 2);
      !all.empty() || ordered.empty()) {
    return all;
  }
  List<double> quantiles = math::quantile_edges(ordered, bins);
  if (math::are_whole(ordered)) {
    std::transform(quantiles.begin(), quantiles.end(), quantiles.begin(), [](double x) { return std::floor(x); });
  }
  List<double> edges{ordered[0]};
  for (const double edge : quantiles) {
    if (math::count_up_to(ordered, edge) > math::count_up_to(ordered, edges.back())) edges.push_back(edge);
  }
  return edges;
}

/// The edges of one feature, and each row's place among them. A row belongs to the bin (lower, upper], and one on the
/// first edge to the first bin. The edges of a categorical feature are its levels.
LIMPID_DEFERRED
struct AleAxis {
  AleAxis(DataView data, Index feature, const Feature& described, Index most_bins)
      : is_categorical(described.kind == Kind::categorical) {
    positions = data.column(feature);
    const List<double> ordered = math::sorted(math::finite_values(positions));
    const List<double> rising = is_categorical ? math::distinct(ordered) : ale_edges(ordered, most_bins);
    edges = is_categorical ? order_levels(data, feature, rising) : rising;
    List<double> place_of_level(edges.size());
    for (Index i = 0; i < edges.size(); ++i)
      place_of_level[math::count_below(rising, edges[i])] = static_cast<double>(i);
    math::Ranker<>(rising).rank(positions.data(), positions.size(), [&](Index row, Index rank) {
      double& x = positions[row];
      if (std::isnan(x) || edges.empty() || (is_categorical && std::isinf(x))) {
        x = missing;
      } else if (is_categorical || edges.size() == 1) {
        x = edges.size() == 1 ? 0 : place_of_level[rank];
      } else {
        // The least part keeps a row just above an edge from rounding back onto it.
        const Index upper = std::clamp<Index>(rank, 1, bins());
        const auto lower = static_cast<double>(upper - 1);
        x = lower + std::clamp((x - edges[upper - 1]) / (edges[upper] - edges[upper - 1]), 3e-16 * lower, 1.0);
      }
    });
  }

  [[nodiscard]] Index bins() const { return std::max<Index>(0, edges.size() - 1); }
  [[nodiscard]] bool has(Index row) const { return !std::isnan(positions[row]); }

  /// 0 for a missing value.
  [[nodiscard]] Index bin(Index row) const {
    if (!(positions[row] > 0)) return 0;
    const auto below = static_cast<Index>(positions[row]);
    return below - static_cast<Index>(static_cast<double>(below) == positions[row]);
  }

  /// How far the row is from its bin's lower edge to its upper one.
  [[nodiscard]] double part(Index row) const { return positions[row] - static_cast<double>(bin(row)); }

  bool is_categorical;
  List<double> edges;
  List<double> positions;  ///< Edge i is at i. NaN for a missing value.
};

}  // namespace limpid::detail::effects
