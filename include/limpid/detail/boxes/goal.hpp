#pragma once
#include <algorithm>
#include <cmath>
#include <functional>
#include <limpid/detail/boxes/axis.hpp>

// What a caller asks of the search, and what it gets back. overview.hpp defines the words.
namespace limpid::detail::boxes {

/// Asks that the trees' sums, each times its weight, add up to at least `least`.
///
/// The *soft* inequalities of a goal ask for more together: exp(-slack / softness), added over them, is at most 1. That
/// is the exact shape of a lower limit on a softmax. They all have the same softness.
struct Inequality {
  List<double> weights;  ///< One for each output.
  double least = 0;      ///< It is finite.
  double softness = 0;   ///< It is soft if this is above 0.

  [[nodiscard]] double value_of(const List<double>& sums) const {
    double total = 0;
    for (Index k = 0; k < weights.size(); ++k) total += weights[k] * sums[k];
    return total;
  }

  [[nodiscard]] double slack_of(const List<double>& sums) const { return value_of(sums) - least; }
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
  List<Index> hint{};  ///< For a climb, the cells of a high point, if one is known.

  /// Returns the most by which every `least` could rise and still be met by these sums.
  [[nodiscard]] double slack_of(const List<double>& sums) const {
    double hard = infinity;
    double soft = infinity;
    for (const Inequality& one : inequalities) {
      const double own = one.slack_of(sums);
      if (one.softness == 0) {
        hard = std::min(hard, own);
      } else {
        soft = std::min(soft, own) - one.softness * std::log1p(std::exp(-std::abs(soft - own) / one.softness));
      }
    }
    return std::min(hard, soft);
  }

  /// Returns the mixture of the inequalities that these sums miss most. It is the tangent of the slack.
  [[nodiscard]] List<double> shares_for(const List<double>& sums) const {
    const double slack = slack_of(sums);
    List<double> shares(inequalities.size(), 0.0);
    const auto is_worst = [&](const Inequality& one) { return one.slack_of(sums) <= slack; };
    if (const auto worst = std::ranges::find_if(inequalities, is_worst); worst != inequalities.end()) {
      shares[worst - inequalities.begin()] = 1;
      return shares;
    }
    double total = 0;
    for (Index i = 0; i < shares.size(); ++i) {
      const Inequality& one = inequalities[i];
      if (one.softness > 0) total += shares[i] = std::exp((slack - one.slack_of(sums)) / one.softness);
    }
    for (double& share : shares) share = total > 0 ? share / total : 1 / static_cast<double>(shares.size());
    return shares;
  }
};

/// A point that meets the goal, or misses it by less than rounding could explain.
struct Find {
  List<Index> cells;  ///< For each axis, the position of its cell.
  List<double> sums;
  Load load;
};

/// Looks at a find. It may end the search, or make the goal harder by raising a `least` or lowering the `limit`, but
/// must never make it easier or change a weight or a softness. It returns false to *refuse* the find: it might have
/// more use for a point that differs only in trees which no inequality weighs.
using Judge = std::function<bool(const Find& find, Goal& goal)>;

/// What a search has shown about the points that meet its last goal.
struct Outcome {
  /// The search went through every box, so each such point has the same leaves as one that the judge has seen.
  bool is_complete = false;
  double least_cost = infinity;  ///< No point of the boxes that are left costs less.
  /// None of them could meet the goal if every `least` rose alike until the first was above this. For a single
  /// inequality, it is thus the most that its value can be.
  double ceiling = -infinity;
};

}  // namespace limpid::detail::boxes
