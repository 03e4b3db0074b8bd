#pragma once
#include <functional>
#include <limpid/detail/boxes/axis.hpp>

// What a caller asks of the search, and what it gets back. overview.hpp defines the words.
namespace limpid::detail::boxes {

/// Asks that the trees' sums, each times its weight, add up to at least `least`.
struct Inequality {
  List<double> weights;  ///< One for each output.
  double least = 0;      ///< It is finite.

  [[nodiscard]] double value_of(const List<double>& sums) const {
    double total = 0;
    for (Index k = 0; k < weights.size(); ++k) total += weights[k] * sums[k];
    return total;
  }
};

inline constexpr Load no_limit{.cost = infinity, .changes = infinity};

/// What every point that the caller wants must meet.
struct Goal {
  List<Inequality> inequalities;  ///< There is at least one.
  Load limit = no_limit;
  bool is_over = false;  ///< The judge sets this to end the search.
  /// The judge will raise the goal above each find, and there is no limit. The search then looks for high points, and
  /// takes the most promising box first, which lowers the outcome's `ceiling` soonest.
  bool is_climb = false;

  /// Returns the most by which every `least` could rise and still be met by these sums.
  [[nodiscard]] double slack_of(const List<double>& sums) const {
    double slack = infinity;
    for (const Inequality& one : inequalities) slack = std::min(slack, one.value_of(sums) - one.least);
    return slack;
  }
};

/// A point that meets the goal, or misses it by less than rounding could explain.
struct Find {
  List<Index> cells;  ///< For each axis, the position of its cell.
  List<double> sums;
  Load load;
};

/// Looks at a find. It may end the search, or make the goal harder by raising a `least` or lowering the `limit`, but
/// must never make it easier or change a weight. It returns false to *refuse* the find: it might have more use
/// for a point that differs only in trees which no inequality weighs.
using Judge = std::function<bool(const Find& find, Goal& goal)>;

/// What a search has shown about the points that meet its last goal.
struct Outcome {
  /// The search went through every box, so each such point has the same leaves as one that the judge has seen.
  bool is_complete = false;
  double least_cost = infinity;  ///< No point of the boxes that are left costs less.
  double ceiling = -infinity;    ///< None of them has a higher value of the first inequality, if it is the only one.
};

}  // namespace limpid::detail::boxes
