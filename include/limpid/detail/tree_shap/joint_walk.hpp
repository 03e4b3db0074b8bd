#pragma once
#include <bit>
#include <limpid/detail/games/weights.hpp>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/tree_shap/edges.hpp>

// Takes a block of rows along the edges in the interventional game. This serves few rows, and paths too long for a
// table.
//
// A *couple* is a row and a background row. Some mixture of the two reaches a leaf unless both fail the same player, in
// which case the couple is dead. On a long path nearly all couples die early, so the walk carries only the living ones:
// for each background row, a *word* with a bit for each of 64 rows.
namespace limpid::detail::tree_shap {

/// A set of the rows of one word.
using RowSet = std::uint64_t;

inline constexpr Index rows_per_word = 64;

/// A background row, and the rows that can still get here with it.
struct Couples {
  RowSet rows;
  std::int32_t background;
  std::int32_t failed;        ///< How many players the background row has failed.
  std::int32_t last_failure;  ///< The head of the list of those players, as a position among the failures, or -1.
};

/// An entry of a background row's linked list of failed players.
struct Failure {
  std::int32_t slot;
  std::int32_t column;
  std::int32_t earlier;  ///< The next entry, or -1.
};

/// The state of one depth of the current path. Its couples and failures lie on stacks, above those of its parent.
struct WalkLevel {
  const Edge* edge = nullptr;
  RowSet failing = 0;        ///< The rows that have failed this edge's player, here or above.
  RowSet newly_failing = 0;  ///< Those that did so here.
  Index first_couple = 0;
  Index last_couple = 0;
  Index last_failure = 0;
  std::array<std::int16_t, rows_per_word> failed{};  ///< How many players each row has failed.
};

struct WalkScratch {
  simd::Scratch<WalkLevel> levels;
  simd::Scratch<Couples> couples;
  simd::Scratch<Failure> failures;
  simd::Scratch<Index> first_links;
  simd::Scratch<Index> failed_slots;
};

/// Walks one list of edges. `WithPairs` must be set if and only if the edges have links.
template <bool WithPairs>
class JointWalk {
 public:
  JointWalk(const TreeGame& game, const games::CoalitionWeights& weights, const EdgeLists<>& lists,
            const EdgeList& list, WalkScratch& scratch)
      : game_(game),
        weights_(weights),
        lists_(lists),
        list_(list),
        background_at_once_(std::clamp<Index>(most_stacked_couples / list.depth, 1, game.background_rows())),
        levels_(scratch.levels.reserve(list.depth + 1)),
        couples_(scratch.couples.reserve((list.depth + 1) * background_at_once_)),
        failures_(scratch.failures.reserve((list.depth + 1) * background_at_once_)),
        first_links_(scratch.first_links.reserve(list.slots)),
        failed_slots_(scratch.failed_slots.reserve(WithPairs ? list.slots : 0)) {}

  /// Adds the list's values to the block's sums.
  void add(const Block& block) {
    const Index background = game_.background_rows();
    stride_ = block.stride;
    for (Index first = 0; first < block.rows.rows(); first += rows_per_word) {
      rows_ = block.rows.slice(first, std::min(rows_per_word, block.rows.rows() - first));
      sums_ = block.sums + first;
      for (Index from = 0; from < background; from += background_at_once_) {
        walk(from, std::min(background_at_once_, background - from));
      }
    }
  }

 private:
  /// A large background goes through a deep tree in parts, which bounds the two stacks at about 9 MB.
  static constexpr Index most_stacked_couples = Index{1} << 18;

  template <class Visit>
  static void for_each(RowSet rows, const Visit& visit) {
    for (; rows != 0; rows &= rows - 1) visit(static_cast<std::size_t>(std::countr_zero(rows)));
  }

  /// Takes the current word of rows through the list, with `count` background rows.
  void walk(Index first_background, Index count) {
    assert(rows_.rows() >= 1 && rows_.rows() <= rows_per_word && count <= background_at_once_);
    const RowSet all = ~RowSet{0} >> (rows_per_word - rows_.rows());
    for (Index i = 0; i < count; ++i) {
      const auto background = static_cast<std::int32_t>(first_background + i);
      couples_[i] = {.rows = all, .background = background, .failed = 0, .last_failure = -1};
    }
    levels_[0] = {.last_couple = count};
    const std::span<const Edge> edges = lists_.edges(list_);
    for (auto edge = edges.begin(); edge != edges.end(); ++edge) {
      route_rows(*edge);
      route_background(*edge);
      const WalkLevel& level = levels_[edge->depth];
      if (level.first_couple == level.last_couple) {
        edge += edge->below;  // No couple is alive, so the whole subtree is skipped.
      } else if (edge->below == 0) {
        credit(*edge);
      }
    }
  }

  void route_rows(const Edge& edge) {
    const Routing routing = game_.routing();
    const Tree& tree = *list_.tree;
    RowSet failing_here = 0;
    for (Index r = 0; r < rows_.rows(); ++r) {
      const bool fails = routing.goes_left(tree, *edge.split, rows_(r, edge.split->feature)) != edge.is_left;
      failing_here |= static_cast<RowSet>(fails) << r;
    }
    const RowSet failing_above = levels_[edge.previous_depth].failing;
    WalkLevel& level = levels_[edge.depth];
    level.edge = &edge;
    level.newly_failing = failing_here & ~failing_above;
    level.failing = failing_here | failing_above;
    level.failed = levels_[edge.depth - 1].failed;
    for_each(level.newly_failing, [&](std::size_t r) { ++level.failed[r]; });
    if (edge.previous_depth == 0) first_links_[edge.slot] = edge.first_link;
  }

  /// Stacks the parent's couples that survive the edge. No CPU could predict which do, so the loop has no branch on it:
  /// it always writes the next failure and the next couple, and moves past them only if they count.
  void route_background(const Edge& edge) {
    const Routing routing = game_.routing();
    const Tree& tree = *list_.tree;
    const Node split = *edge.split;
    const WalkLevel& parent = levels_[edge.depth - 1];
    WalkLevel& level = levels_[edge.depth];
    const double* const x = game_.background_columns.data() + split.feature * game_.background_rows();
    Couples* const couples = couples_;
    Failure* const failures = failures_;
    Index last_couple = parent.last_couple;
    auto last_failure = static_cast<std::int32_t>(parent.last_failure);
    for (Index i = parent.first_couple; i < parent.last_couple; ++i) {
      Couples next = couples[i];
      const bool failed_above = edge.previous_depth > 0 && has_failed(next, edge.slot);
      const bool fails_here = routing.goes_left(tree, split, x[next.background]) != edge.is_left;
      const auto is_new = static_cast<std::int32_t>(fails_here && !failed_above);
      const RowSet all_if_failed = RowSet{0} - static_cast<RowSet>(fails_here || failed_above);
      next.rows &= ~(level.failing & all_if_failed);
      failures[last_failure] = {.slot = edge.slot, .column = edge.column, .earlier = next.last_failure};
      next.last_failure += is_new * (last_failure - next.last_failure);
      next.failed += is_new;
      last_failure += is_new;
      couples[last_couple] = next;
      last_couple += static_cast<Index>(next.rows != 0);
    }
    level.first_couple = parent.last_couple;
    level.last_couple = last_couple;
    level.last_failure = last_failure;
  }

  [[nodiscard]] bool has_failed(const Couples& couples, Index slot) const {
    for (Index at = couples.last_failure; at >= 0; at = failures_[at].earlier) {
      if (failures_[at].slot == slot) return true;
    }
    return false;
  }

  /// To a couple, the leaf is worth its value in one coalition: that with the players whom the background row fails,
  /// and without those whom the row fails. The former gain, the latter lose, and the other players do not matter.
  void credit(const Edge& leaf) {
    const WalkLevel& level = levels_[leaf.depth];
    const Failure* const failures = failures_;
    std::array<double, rows_per_word> gains;     // With the current background row.
    std::array<double, rows_per_word> losses{};  // With all of them, since the same players lose each time.
    RowSet reached = 0;
    for (Index i = level.first_couple; i < level.last_couple; ++i) {
      const Couples& couples = couples_[i];
      const double worth = leaf.value * game_.background_weights[couples.background];
      reached |= couples.rows;
      for_each(couples.rows, [&](std::size_t r) {
        gains[r] = worth * weights_.share(/*order=*/1, /*absent=*/0, couples.failed, level.failed[r]);
        losses[r] += worth * weights_.share(/*order=*/1, /*absent=*/1, couples.failed, level.failed[r]);
      });
      for (Index at = couples.last_failure; at >= 0; at = failures[at].earlier) {
        double* const sums = sums_ + failures[at].column * stride_;
        for_each(couples.rows, [&](std::size_t r) { sums[r] += gains[r]; });
      }
      if constexpr (WithPairs) for_each(couples.rows, [&](std::size_t r) { credit_pairs(leaf, couples, r, worth); });
    }
    for (Index depth = 1; depth <= leaf.depth; ++depth) {
      double* const sums = sums_ + levels_[depth].edge->column * stride_;
      for_each(levels_[depth].newly_failing & reached, [&](std::size_t r) { sums[r] += losses[r]; });
    }
  }

  /// Credits every pair of the players that matter to one couple. Since it lives, none of them is failed by both.
  void credit_pairs(const Edge& leaf, const Couples& couples, std::size_t row, double worth) {
    Index* const slots = failed_slots_;  // Those inside the coalition come first.
    Index count = 0;
    for (Index at = couples.last_failure; at >= 0; at = failures_[at].earlier) slots[count++] = failures_[at].slot;
    for (Index depth = 1; depth <= leaf.depth; ++depth) {
      if (((levels_[depth].newly_failing >> row) & 1U) != 0) slots[count++] = levels_[depth].edge->slot;
    }
    const Index in = couples.failed;
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < i; ++j) {
        // The edge that opens the later slot has a link to every earlier one.
        const PairLink link = lists_.link(first_links_[std::max(slots[i], slots[j])] + std::min(slots[i], slots[j]));
        const Index absent = static_cast<Index>(i >= in) + static_cast<Index>(j >= in);
        (sums_ + link.column * stride_)[row] += worth * weights_.share(/*order=*/2, absent, in, count - in);
      }
    }
  }

  const TreeGame& game_;
  const games::CoalitionWeights& weights_;
  const EdgeLists<>& lists_;
  const EdgeList& list_;
  const Index background_at_once_;
  WalkLevel* const levels_;
  Couples* const couples_;
  Failure* const failures_;
  Index* const first_links_;  // For each slot of the current path, where the links of its player's first edge start.
  Index* const failed_slots_;
  DataView rows_;           // The current word of rows,
  double* sums_ = nullptr;  // and where their sums start.
  Index stride_ = 0;
};

}  // namespace limpid::detail::tree_shap
