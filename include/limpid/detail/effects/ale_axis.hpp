#pragma once
#include <cassert>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/effects/variable.hpp>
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

/// `codes` has the variable's value in each row, and `levels` are the distinct finite ones, rising.
LIMPID_DEFERRED
[[nodiscard]] LevelProfiles profile_levels(const DataView& data, const Variable<>& variable, const List<double>& codes,
                                           const List<double>& levels) {
  const math::ColumnScales<> scales(data);
  LevelProfiles profiles;
  profiles.rows.assign(levels.size(), 0.0);
  profiles.means.assign(levels.size(), List<double>(data.cols(), 0.0));
  for (Index row = 0; row < data.rows(); ++row) {
    if (!std::isfinite(codes[row])) continue;
    const Index level = math::count_below(levels, codes[row]);
    const double rows_so_far = ++profiles.rows[level];
    List<double>& means = profiles.means[level];
    for (Index j = 0; j < data.cols(); ++j) means[j] += (scales.standardised(j, data(row, j)) - means[j]) / rows_so_far;
  }
  for (List<double>& means : profiles.means) {
    for (const Index j : variable.all_columns()) means[j] = 0;
  }
  return profiles;
}

/// Orders a feature's levels so that neighbours hold similar rows: along the first principal component of their
/// profiles, which power iteration finds. Moving a row to a neighbour then strays least from the data.
LIMPID_DEFERRED
[[nodiscard]] List<double> order_levels(const DataView& data, const LevelProfiles& profiles,
                                        const List<double>& levels) {
  constexpr int power_steps = 50;      // More would matter only where two components are about equally good.
  constexpr double negligible = 1e-9;  // A shorter component is rounding error: the levels' rows do not differ.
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

/// Returns the quantiles of a sorted spread, moved down to values that the column can hold. They are all its distinct
/// values if those make no more than `bins` bins.
LIMPID_DEFERRED
[[nodiscard]] List<double> edges_of_spread(const List<double>& spread, const columns::Contents& contents, Index bins) {
  if (spread.empty()) return {};
  const Index most_edges = std::min(bins, spread.size()) + 1;
  if (List<double> all = math::few_distinct(spread, /*limit=*/most_edges + 1); !all.empty()) return all;

  const bool keeps_to_data = contents.has_only_levels() || (contents.step > 0 && contents.step != 1);
  List<double> edges = math::quantile_edges(spread, bins);
  for (double& edge : edges) {
    if (contents.spread().is_whole) edge = std::floor(edge);
    if (keeps_to_data || contents.is_missing(edge)) edge = spread[math::count_up_to(spread, edge) - 1];
  }
  return edges;
}

/// Returns the edges for a numeric feature, without any that would leave a bin empty or split a tie. A special value
/// and the values next to it are edges, so that no row is interpolated between it and the spread.
LIMPID_DEFERRED
[[nodiscard]] List<double> numeric_edges(List<double> ordered, const columns::Contents& contents, Index bins) {
  std::erase_if(ordered, [&](double value) { return contents.markers.hold(value); });
  List<double> candidates =
      contents.specials.empty()
          ? edges_of_spread(ordered, contents, bins)
          : edges_of_spread(columns::without_specials(ordered, contents.specials), contents, bins);
  for (const columns::Special& special : contents.specials) {
    if (special.role == columns::Role::missing) continue;
    candidates.push_back(special.value);
    candidates.push_back(ordered[std::max<Index>(0, math::count_below(ordered, special.value) - 1)]);
    candidates.push_back(ordered[std::min(ordered.size() - 1, math::count_up_to(ordered, special.value))]);
  }
  List<double> edges;
  for (const double edge : math::sorted(std::move(candidates))) {
    if (edges.empty() || math::count_up_to(ordered, edge) > math::count_up_to(ordered, edges.back())) {
      edges.push_back(edge);
    }
  }
  return edges;
}

/// The edges of one variable, and each row's place among them. A row belongs to the bin (lower, upper], and one on the
/// first edge to the first bin. The edges of a categorical feature are its levels, so each of its rows lies on one.
LIMPID_DEFERRED
class AleAxis {
 public:
  /// `model` must outlive it.
  AleAxis(const call::ModelCalls<>& model, Index column, Index most_bins)
      : variable_(model, column), positions_(variable_.values()) {
    columns::SortedColumn sorted = variable_.survey(positions_);
    contents_ = std::move(sorted.contents);
    set_missing_rows_aside(model.description());
    if (contents_.is_categorical()) {
      List<double> levels = math::distinct(std::move(sorted.ordered));
      std::erase_if(levels, [&](double level) { return contents_.is_missing(level); });
      edges_ = levels;
      if (contents_.shape != columns::Shape::ordered_categories) {
        edges_ = order_levels(model.data(), profile_levels(model.data(), variable_, positions_, levels), levels);
      }
      place_on_levels(levels);
    } else {
      edges_ = numeric_edges(std::move(sorted.ordered), contents_, most_bins);
      place_between_edges();
    }
  }

  /// Makes "missing" one more edge after the others, on which the rows of `missing_rows()` lie.
  void add_missing_edge() {
    for (const Index row : missing_rows_) positions_[row] = static_cast<double>(edges_.size());
    edges_.push_back(missing);
  }

  [[nodiscard]] const Variable<>& variable() const { return variable_; }
  [[nodiscard]] const columns::Contents& contents() const { return contents_; }
  [[nodiscard]] bool is_categorical() const { return contents_.is_categorical(); }
  [[nodiscard]] const List<double>& edges() const { return edges_; }

  [[nodiscard]] Index rows_without_place() const {
    return std::count_if(positions_.begin(), positions_.end(), [](double position) { return std::isnan(position); });
  }

  /// Returns the rows without a value that the model is known to take.
  [[nodiscard]] const List<Index>& missing_rows() const { return missing_rows_; }

  /// Returns what one of the variable's columns holds at an edge.
  [[nodiscard]] double cell(Index edge, Index column) const {
    return variable_.cell(std::isnan(edges_[edge]) ? missing_as_written(contents_) : edges_[edge], column);
  }

  [[nodiscard]] Index bins() const { return std::max<Index>(0, edges_.size() - 1); }

  /// Returns whether the row has a place on the axis.
  [[nodiscard]] bool has(Index row) const { return !std::isnan(positions_[row]); }

  /// Returns the row's bin, or 0 for a row without a place. A row on an edge is in the bin below, if there is one.
  [[nodiscard]] Index bin(Index row) const {
    // Many rows may lie on the first edge, in any order, so that must not be a branch.
    if (!has(row)) return 0;
    const auto edge_at_or_below = static_cast<Index>(positions_[row]);
    const bool is_on_edge = static_cast<double>(edge_at_or_below) >= positions_[row];
    return std::max<Index>(0, edge_at_or_below - static_cast<Index>(is_on_edge));
  }

  /// Returns how far the row is from its bin's lower edge, at 0, to its upper one, at 1.
  [[nodiscard]] double part(Index row) const { return positions_[row] - static_cast<double>(bin(row)); }

 private:
  /// Turns markers into NaN, which has no place. A callable may be unable to answer NaN, unless it declares a marker.
  void set_missing_rows_aside(const ModelDescription& model) {
    const bool takes_nan = model.trees.get() != nullptr || model.missing_value.has_value();
    for (Index row = 0; row < positions_.size(); ++row) {
      if (!contents_.is_missing(positions_[row])) continue;
      if (takes_nan || !std::isnan(positions_[row])) missing_rows_.push_back(row);
      positions_[row] = missing;
    }
  }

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

  Variable<> variable_;
  columns::Contents contents_;
  List<Index> missing_rows_;
  List<double> edges_;
  List<double> positions_;  // Each row's place, where edge i is at i. It is NaN for a row that has none.
};

}  // namespace limpid::detail::effects
