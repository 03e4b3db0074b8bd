#pragma once
#include <limpid/detail/counterfactual/permitted_cells.hpp>

// counterfactual_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::counterfactual {

/// Returns the least and the greatest permitted value that a cell stands for.
LIMPID_DEFERRED
[[nodiscard]] Range values_of_cell(const PermittedCells<>& cells, const Domain& domain, Index v, Index cell) {
  const Range range = cells.range_of(v, cell);
  if (domain.step == 0 || !(range.lower < range.upper)) return range;
  return {permitted_within(domain, range, -infinity).value_or(range.lower),
          permitted_within(domain, range, infinity).value_or(range.upper)};
}

/// Grows the tree that forbids each pair of cells in which no two values obey a limit. It splits by the limited
/// variable first, and then by its partner, so that the forbidden pairs lie under a staircase.
LIMPID_DEFERRED
class Staircase {
 public:
  [[nodiscard]] static Tree of(const PairLimit<>& limit, const SearchSpace<>& space, const PermittedCells<>& cells,
                               const Routing& routing) {
    Staircase staircase(limit, space, cells, routing);
    staircase.grow();
    return std::move(staircase.tree_);
  }

 private:
  /// The cells of one variable that splits can tell apart.
  struct Side {
    Index column = 0;
    List<double> values{};  // They rise. All the cells that the routing takes for missing come last, as one NaN.
    // Two cells may go together if the rank of the limited one is at most that of the other.
    List<double> ranks{};
  };

  Staircase(const PairLimit<>& limit, const SearchSpace<>& space, const PermittedCells<>& cells, const Routing& routing)
      : limited_(side_of(limit, 0, space, cells, routing)), limiting_(side_of(limit, 1, space, cells, routing)) {}

  /// A limited cell ranks as its least value, and a limiting one as the most that it allows.
  [[nodiscard]] static Side side_of(const PairLimit<>& limit, Index which, const SearchSpace<>& space,
                                    const PermittedCells<>& cells, const Routing& routing) {
    const Party& party = limit.party(which);
    const boxes::Axis& axis = cells.axes()[party.variable];
    const auto rank_of = [&](Index cell) {
      const Range range = values_of_cell(cells, space.domain(party.variable), party.variable, cell);
      if (!(range.lower < range.upper) && party.is_exempt(range.lower)) return which == 0 ? -infinity : infinity;
      return which == 0 ? range.lower : limit.room_for(0, party.best_of(range)).upper;
    };
    Side side{.column = party.column};
    const auto add = [&](double value, double rank) {
      if (side.values.empty() || !is_same_value(side.values.back(), value)) {
        side.values.push_back(value);
        side.ranks.push_back(rank);
      }
      side.ranks.back() = which == 0 ? std::min(side.ranks.back(), rank) : std::max(side.ranks.back(), rank);
    };
    for (const math::Keyed& cell : math::in_order(axis.values)) {
      if (!routing.is_missing(cell.value)) add(cell.value, rank_of(cell.position));
    }
    for (Index cell = 0; cell < axis.cells(); ++cell) {
      if (routing.is_missing(axis.value(cell))) add(missing, rank_of(cell));
    }
    return side;
  }

  void grow() {
    // Limited cells are alike if as many limiting ones rank below them.
    const List<double> ordered_ranks = math::sorted(limiting_.ranks);
    const auto stair_of = [&](Index cell) { return math::count_below(ordered_ranks, limited_.ranks[cell]); };
    divide(add_node(), limited_, stair_of, [&](std::int32_t stair, Index limited) {
      const auto is_forbidden = [&](Index cell) { return Index{limited_.ranks[limited] > limiting_.ranks[cell]}; };
      divide(stair, limiting_, is_forbidden, [&](std::int32_t leaf, Index limiting) {
        if (is_forbidden(limiting) != 0) tree_.values[leaf] = -infinity;
      });
    });
  }

  std::int32_t add_node() {
    tree_.nodes.emplace_back();
    tree_.values.push_back(0);
    return static_cast<std::int32_t>(tree_.nodes.size() - 1);
  }

  /// Grows a balanced subtree at `root` that parts the runs of cells of one kind, and calls `finish(leaf, cell)` with
  /// the first cell of each.
  template <class Kind, class Finish>
  void divide(std::int32_t root, const Side& side, const Kind& kind_of, const Finish& finish) {
    List<Index> starts{0};
    for (Index cell = 1; cell < side.values.size(); ++cell) {
      if (kind_of(cell) != kind_of(cell - 1)) starts.push_back(cell);
    }
    struct Runs {
      std::int32_t node;
      Index first;
      Index end;
    };
    for (List<Runs> pending{{root, 0, starts.size()}}; !pending.empty();) {
      const auto [node, first, end] = pending.back();
      pending.pop_back();
      if (end - first == 1) {
        finish(node, starts[first]);
        continue;
      }
      const Index middle = std::midpoint(first, end);
      const std::int32_t left = add_node();
      const std::int32_t right = add_node();
      // A missing value always goes right, and so ends in the last run.
      tree_.nodes[node] = {.feature = static_cast<std::int32_t>(side.column),
                           .threshold = side.values[starts[middle] - 1],
                           .left = left,
                           .right = right};
      pending.push_back({left, first, middle});
      pending.push_back({right, middle, end});
    }
  }

  Side limited_;
  Side limiting_;
  Tree tree_;
};

}  // namespace limpid::detail::counterfactual
