#pragma once
#include <cstdint>
#include <limpid/detail/math/statistics.hpp>

// How strongly a column of unordered categories goes with another column, from 0 to 1, whatever its codes are.
//
// Both measures are roots of a share that the categories explain. Many levels explain a large share of anything, so the
// share that they would explain by chance is taken off, as in an adjusted R^2 and in Bergsma (2013).
//
// In this file, empty `weights` stand for equal ones.
namespace limpid::detail::correlation {

/// A column as levels counted from 0.
LIMPID_DEFERRED
struct Categories {
  explicit Categories(const List<double>& codes) : level_of(codes.size(), no_level) {
    double last = missing;
    for (const math::Keyed& entry : math::in_order(codes)) {
      if (entry.value != last) rows_of.emplace_back();
      last = entry.value;
      rows_of.back().push_back(entry.position);
      level_of[entry.position] = rows_of.size() - 1;
    }
  }

  static constexpr Index no_level = -1;

  List<Index> level_of;       ///< For each row; `no_level` where it is missing.
  List<List<Index>> rows_of;  ///< For each level.
};

/// The sum of some rows' weights, and of their squares.
struct Mass {
  double weight = 0;
  double squares = 0;

  void add(double w) {
    weight += w;
    squares += w * w;
  }
};

[[nodiscard]] inline double weight_of(const List<double>& weights, Index row) {
  return weights.empty() ? 1 : weights[row];
}

/// Returns the share of an unrelated column's variance that these levels are expected to explain. With equal weights it
/// is (levels - 1) / (rows - 1).
[[nodiscard]] inline double share_by_chance(const List<Mass>& levels) {
  Mass all;
  double within = 0;
  for (const Mass& level : levels) {
    if (level.weight > 0) within += level.squares / level.weight;
    all.weight += level.weight;
    all.squares += level.squares;
  }
  const double overall = all.squares / all.weight;
  return (within - overall) / (all.weight - overall);
}

/// Returns the root of what a share has beyond chance. It is 0 if either is NaN.
[[nodiscard]] inline double root_beyond_chance(double share, double by_chance) {
  constexpr double rounding = 1e-9;  // Where each row has a level of its own, both are 1 but for this.
  if (!(share > by_chance + rounding)) return 0;
  return std::sqrt(std::min((share - by_chance) / (1 - by_chance), 1.0));
}

/// Returns the correlation ratio of the categories with the finite `values`.
LIMPID_DEFERRED
[[nodiscard]] double correlation_ratio(const Categories<>& categories, const List<double>& values,
                                       const List<double>& weights) {
  List<Mass> levels(categories.rows_of.size());
  List<double> sums(levels.size(), 0.0);
  double origin = missing;  // About its first value, a constant column sums to exactly 0.
  double weight = 0;
  double squares = 0;
  for (Index row = 0; row < values.size(); ++row) {
    const Index level = categories.level_of[row];
    if (level == Categories<>::no_level || !std::isfinite(values[row])) continue;
    if (std::isnan(origin)) origin = values[row];
    const double w = weight_of(weights, row);
    levels[level].add(w);
    sums[level] += w * (values[row] - origin);
    squares += w * math::square(values[row] - origin);
    weight += w;
  }
  const double of_mean = math::square(math::sum(sums)) / weight;
  double between = -of_mean;
  for (Index k = 0; k < levels.size(); ++k) {
    if (levels[k].weight > 0) between += math::square(sums[k]) / levels[k].weight;
  }
  return root_beyond_chance(between / (squares - of_mean), share_by_chance(levels));
}

/// Returns Cramér's V, in one pass however many levels there are.
LIMPID_DEFERRED
[[nodiscard]] double cramers_v(const Categories<>& a, const Categories<>& b, const List<double>& weights) {
  List<Mass> levels_a(a.rows_of.size());
  List<Mass> levels_b(b.rows_of.size());
  for (Index row = 0; row < a.level_of.size(); ++row) {
    if (a.level_of[row] == Categories<>::no_level || b.level_of[row] == Categories<>::no_level) continue;
    levels_a[a.level_of[row]].add(weight_of(weights, row));
    levels_b[b.level_of[row]].add(weight_of(weights, row));
  }

  double phi_squared = -1;
  List<double> cells(levels_b.size(), 0.0);  // One line of the contingency table. Each cell is cleared as it is used.
  for (Index k = 0; k < levels_a.size(); ++k) {
    for (const Index row : a.rows_of[k]) {
      if (b.level_of[row] != Categories<>::no_level) cells[b.level_of[row]] += weight_of(weights, row);
    }
    for (const Index row : a.rows_of[k]) {
      const Index level = b.level_of[row];
      if (level == Categories<>::no_level) continue;
      phi_squared += math::square(std::exchange(cells[level], 0.0)) / (levels_a[k].weight * levels_b[level].weight);
    }
  }

  const auto occurs = [](const Mass& level) { return level.weight > 0; };
  const Index fewest = std::min(std::count_if(levels_a.begin(), levels_a.end(), occurs),
                                std::count_if(levels_b.begin(), levels_b.end(), occurs));
  if (fewest < 2) return 0;
  return root_beyond_chance(phi_squared / static_cast<double>(fewest - 1),
                            std::max(share_by_chance(levels_a), share_by_chance(levels_b)));
}

}  // namespace limpid::detail::correlation
