#pragma once
#include <bit>
#include <limpid/detail/games/weights.hpp>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/tree_shap/edges.hpp>

// Interventional TreeSHAP for leaves whose paths are too long for a table. Some mixture of a row and a background row
// reaches a leaf unless both fail the conditions of one player. On a long path nearly all such couples die early, so
// the walk carries only the living ones: for each background row, a bit for each of 64 rows.

namespace limpid::detail::tree_shap {

LIMPID_DEFERRED
class JointWalk {
 public:
  void add(const TreeGame& game, const games::CoalitionWeights& weights, const EdgeLists<>& lists, const Block& block) {
    game_ = &game;
    weights_ = &weights;
    lists_ = &lists;
    stride_ = block.stride;
    const Index background = game.background_weights.size();
    for (const EdgeList& list : lists.lists()) {
      // Bounds the memory for couples, whatever the depth and the background.
      const Index at_once = std::clamp<Index>(max_couples / list.depth, 1, background);
      levels_.resize(list.depth + 1);
      couples_.reserve((list.depth + 1) * at_once);
      failures_.reserve((list.depth + 1) * at_once);
      edge_of_slot_.resize(list.slots);
      for (Index first = 0; first < block.rows.rows(); first += word) {
        rows_ = block.rows.slice(first, std::min(word, block.rows.rows() - first));
        sums_ = block.sums + first;
        for (Index from = 0; from < background; from += at_once) walk(list, from, std::min(at_once, background - from));
      }
    }
  }

 private:
  using RowSet = std::uint64_t;
  static constexpr Index word = 64;
  static constexpr Index max_couples = 1 << 18;

  /// A background row and the rows that can still get here with it.
  struct Couples {
    RowSet rows;
    std::int32_t background;
    std::int32_t failed;        // The number of players on which the background row has failed.
    std::int32_t last_failure;  // In `failures_`, or -1.
  };

  /// An entry of a background row's linked list of failed players.
  struct Failure {
    std::int32_t slot;
    std::int32_t column;
    std::int32_t earlier;
  };

  struct Level {
    const Edge* edge = nullptr;
    RowSet failing = 0;  // The rows that have failed this edge's player, here or above.
    RowSet newly = 0;    // Those that did so here.
    Index first_couple = 0;
    Index last_couple = 0;
    Index failures = 0;
    std::array<std::int16_t, word> failed{};  // Per row, the number of failed players.
  };

  template <class Visit>
  static void for_each(RowSet rows, const Visit& visit) {
    for (; rows != 0; rows &= rows - 1) visit(static_cast<std::size_t>(std::countr_zero(rows)));
  }

  void walk(const EdgeList& list, Index first_background, Index count) {
    const RowSet all = ~RowSet{0} >> (word - rows_.rows());
    for (Index i = 0; i < count; ++i) {
      couples_.data()[i] = {all, static_cast<std::int32_t>(first_background + i), 0, -1};
    }
    levels_[0] = {.last_couple = count};
    const std::span<const Edge> edges = lists_->edges(list);
    for (auto edge = edges.begin(); edge != edges.end(); ++edge) {
      route_rows(*list.tree, *edge);
      route_background(*list.tree, *edge);
      if (levels_[edge->depth].first_couple == levels_[edge->depth].last_couple) {
        edge += edge->below;
      } else if (edge->below == 0) {
        credit(*edge);
      }
    }
  }

  void route_rows(const Tree& tree, const Edge& edge) {
    const Routing routing = game_->routing();
    RowSet right = 0;
    for (Index r = 0; r < rows_.rows(); ++r) {
      right |= static_cast<RowSet>(routing.goes_left(tree, *edge.split, rows_(r, edge.split->feature)) != edge.is_left)
               << r;
    }
    Level& level = levels_[edge.depth];
    level.edge = &edge;
    level.newly = right & ~levels_[edge.previous_depth].failing;
    level.failing = right | levels_[edge.previous_depth].failing;
    level.failed = levels_[edge.depth - 1].failed;
    for_each(level.newly, [&](std::size_t r) { ++level.failed[r]; });
    if (edge.previous_depth == 0) edge_of_slot_[edge.slot] = &edge;
  }

  void route_background(const Tree& tree, const Edge& edge) {
    const Routing routing = game_->routing();
    const Node split = *edge.split;
    const Level& parent = levels_[edge.depth - 1];
    Level& level = levels_[edge.depth];
    const double* const x = game_->background_columns.data() + split.feature * game_->background_weights.size();
    Couples* const couples = couples_.data();
    Failure* const failures = failures_.data();
    Index last = parent.last_couple;
    auto used = static_cast<std::int32_t>(parent.failures);
    for (Index i = parent.first_couple; i < parent.last_couple; ++i) {
      Couples next = couples[i];
      const bool failed_before = edge.previous_depth > 0 && has_failed(next, edge.slot);
      const bool fails = routing.goes_left(tree, split, x[next.background]) != edge.is_left;
      const auto is_new = static_cast<std::int32_t>(fails && !failed_before);
      next.rows &= ~(level.failing & (RowSet{0} - static_cast<RowSet>(fails || failed_before)));
      failures[used] = {edge.slot, edge.column, next.last_failure};
      next.last_failure += is_new * (used - next.last_failure);
      next.failed += is_new;
      used += is_new;
      couples[last] = next;
      last += static_cast<Index>(next.rows != 0);
    }
    level.first_couple = parent.last_couple;
    level.last_couple = last;
    level.failures = used;
  }

  [[nodiscard]] bool has_failed(const Couples& couples, Index slot) const {
    for (Index at = couples.last_failure; at >= 0; at = failures_.data()[at].earlier) {
      if (failures_.data()[at].slot == slot) return true;
    }
    return false;
  }

  /// For a couple the leaf is worth its value to one coalition: that of the players which the background row fails,
  /// without those which the row fails. The other players do not matter.
  void credit(const Edge& leaf) {
    const Level& level = levels_[leaf.depth];
    const Failure* const failures = failures_.data();
    std::array<double, word> gains;
    std::array<double, word> losses{};
    RowSet reached = 0;
    for (Index i = level.first_couple; i < level.last_couple; ++i) {
      const Couples& couples = couples_.data()[i];
      const double worth = leaf.value * game_->background_weights[couples.background];
      reached |= couples.rows;
      for_each(couples.rows, [&](std::size_t r) {
        gains[r] = worth * weights_->share(1, 0, couples.failed, level.failed[r]);
        losses[r] += worth * weights_->share(1, 1, couples.failed, level.failed[r]);
      });
      for (Index at = couples.last_failure; at >= 0; at = failures[at].earlier) {
        double* const sums = sums_ + failures[at].column * stride_;
        for_each(couples.rows, [&](std::size_t r) { sums[r] += gains[r]; });
      }
      if (lists_->has_pairs()) for_each(couples.rows, [&](std::size_t r) { credit_pairs(leaf, couples, r, worth); });
    }
    for (Index depth = 1; depth <= leaf.depth; ++depth) {
      double* const sums = sums_ + levels_[depth].edge->column * stride_;
      for_each(levels_[depth].newly & reached, [&](std::size_t r) { sums[r] += losses[r]; });
    }
  }

  void credit_pairs(const Edge& leaf, const Couples& couples, std::size_t row, double worth) {
    slots_.clear();
    for (Index at = couples.last_failure; at >= 0; at = failures_.data()[at].earlier) {
      slots_.push_back(failures_.data()[at].slot);
    }
    for (Index depth = 1; depth <= leaf.depth; ++depth) {
      if (((levels_[depth].newly >> row) & 1U) != 0) slots_.push_back(levels_[depth].edge->slot);
    }
    const Index in = couples.failed;
    for (Index i = 0; i < slots_.size(); ++i) {
      for (Index j = 0; j < i; ++j) {
        const PairLink link =
            lists_->link(*edge_of_slot_[std::max(slots_[i], slots_[j])], std::min(slots_[i], slots_[j]));
        const Index absent = static_cast<Index>(i >= in) + static_cast<Index>(j >= in);
        (sums_ + link.column * stride_)[row] += worth * weights_->share(2, absent, in, slots_.size() - in);
      }
    }
  }

  const TreeGame* game_ = nullptr;
  const games::CoalitionWeights* weights_ = nullptr;
  const EdgeLists<>* lists_ = nullptr;
  DataView rows_;
  double* sums_ = nullptr;
  Index stride_ = 0;
  List<Level> levels_;
  simd::Scratch<Couples> couples_;
  simd::Scratch<Failure> failures_;
  List<const Edge*> edge_of_slot_;  // The first edge of each player on the current path.
  List<Index> slots_;
};

}  // namespace limpid::detail::tree_shap
