#pragma once
#include <bit>
#include <limpid/detail/games/weights.hpp>
#include <limpid/detail/tree_shap/edges.hpp>
#include <limpid/detail/tree_shap/row_word.hpp>

// Takes a block of rows along the edges in the interventional game. This serves few rows, and paths too long for a
// table.
//
// A *couple* is a row and a background row. Some mixture of the two reaches a leaf unless both fail the same player, in
// which case the couple is dead. On a long path nearly all couples die early. The walk tracks the living ones as bits:
// each background row has a SIMD lane, which holds a *word* with a bit for each of 64 rows.
//
// To a living couple, a leaf is worth its value in one coalition: that with the players whom the background row fails,
// and without those whom the row fails. The former *gain*, the latter *lose*, and the other players do not matter. A
// row's gains are gathered by slot, a register at a time. Its losses are one number, since the same players lose with
// every background row. Both reach the players' columns on the way back up.
namespace limpid::detail::tree_shap {

/// A set of 64 consecutive slots. A longer path has several such *sets* for each background row.
using SlotSet = std::uint64_t;

inline constexpr Index slots_per_set = 64;

/// The background goes through a list in *parts* of at most this many words of rows. Larger parts share more of the
/// work for each edge, and smaller ones skip more subtrees and stay in the first-level cache.
inline constexpr Index words_per_part = 2;
inline constexpr Index most_part_rows = words_per_part * rows_per_word;

/// The state of one depth of the current path.
struct WalkLevel {
  const Edge* edge = nullptr;
  const Node* routed_split = nullptr;           ///< The last split below this edge that the rows were taken through,
  RowSet going_left = 0;                        ///< and its answer, which serves both of its edges.
  RowSet failing = 0;                           ///< The rows that have failed this edge's player, here or above.
  RowSet newly_failing = 0;                     ///< Those that did so here.
  RowSet credited = 0;                          ///< The rows that have reached a leaf at or below this edge.
  std::array<RowSet, words_per_part> living{};  ///< The part's background rows that are in a living couple.
  std::array<std::int16_t, rows_per_word> failed{};  ///< How many players each row has failed.
};

struct WalkScratch {
  RowWord<> word;
  simd::Scratch<WalkLevel> levels;
  simd::Scratch<RowSet> couples;
  simd::Scratch<SlotSet> failures;
  simd::Scratch<double> gains;
  simd::Scratch<double> losses;
  simd::Scratch<Index> first_links;
  simd::Scratch<Index> failed_slots;
  std::array<double, most_part_rows> stand_ins{};
};

/// One list of edges, for the rows of `scratch.word`.
struct WalkJob {
  const TreeGame& game;
  const games::CoalitionWeights& weights;
  const EdgeLists<>& lists;
  const EdgeList& list;
  WalkScratch& scratch;
  double* sums;  ///< Where the word's sums start in the block's first column.
  Index stride;
};

/// `WithPairs` must be set if and only if the edges have links. Without `HasLongPaths`, one set holds a path's slots.
template <std::size_t Bytes, bool WithPairs, bool HasLongPaths>
class JointWalk {
  using P = simd::Doubles<Bytes>;
  using Sets = simd::Pack<std::uint64_t, P::size>;

 public:
  LIMPID_INLINE explicit JointWalk(const WalkJob& job)
      : job_(job),
        word_(job.scratch.word),
        rows_(word_.rows()),
        sets_(ceil_div(job.list.slot_count, slots_per_set)),
        padded_slots_(round_up(job.list.slot_count, P::size)),
        lanes_(lanes_for(job.game.background_rows(), job.list.depth * sets_)),
        levels_(job.scratch.levels.reserve(job.list.depth + 1)),
        couples_(job.scratch.couples.reserve((job.list.depth + 1) * lanes_)),
        failures_(job.scratch.failures.reserve((job.list.depth + 1) * sets_ * lanes_)),
        gains_(job.scratch.gains.zeros(rows_ * padded_slots_)),
        losses_(job.scratch.losses.zeros((job.list.depth + 1) * rows_)),
        first_links_(job.scratch.first_links.reserve(WithPairs ? job.list.slot_count : 0)),
        failed_slots_(job.scratch.failed_slots.reserve(WithPairs ? job.list.slot_count : 0)) {}

  /// Adds the list's values to the word's sums.
  LIMPID_INLINE void run() {
    const Index background = job_.game.background_rows();
    for (first_background_ = 0; first_background_ < background; first_background_ += lanes_) {
      start_at_root(std::min(lanes_, background - first_background_));
      walk();
    }
  }

 private:
  static constexpr double left_stand_in = 0;

  /// Returns the lanes of a part, such that all parts are about as large.
  [[nodiscard]] LIMPID_INLINE static Index lanes_for(Index background, Index sets_per_lane) {
    constexpr Index most_sets = Index{1} << 19;  // A very deep tree gets smaller parts, to keep these within 4 MB.
    const Index most_lanes = std::clamp(most_sets / sets_per_lane, P::size, most_part_rows);
    return round_up(ceil_div(background, ceil_div(background, most_lanes)), P::size);
  }

  [[nodiscard]] LIMPID_INLINE Index sets() const { return HasLongPaths ? sets_ : 1; }
  [[nodiscard]] LIMPID_INLINE static Index set_of(Index slot) { return HasLongPaths ? slot / slots_per_set : 0; }

  /// Returns, for each lane, the rows that can get to `depth` with its background row.
  [[nodiscard]] LIMPID_INLINE RowSet* couples(Index depth) const { return couples_ + depth * lanes_; }

  /// Returns, for each lane, one set of the slots that its background row has failed down to `depth`.
  [[nodiscard]] LIMPID_INLINE SlotSet* failures(Index depth, Index set) const {
    return failures_ + (depth * sets() + set) * lanes_;
  }

  /// Starts on a part of `count` background rows. The other lanes are dead from the start.
  LIMPID_INLINE void start_at_root(Index count) {
    used_lanes_ = round_up(count, P::size);
    std::fill_n(couples(0), used_lanes_, 0);
    std::fill_n(couples(0), count, word_.all());
    std::fill_n(failures(0, 0), sets() * lanes_, 0);
    levels_[0] = {};
    for (Index lane = 0; lane < count; ++lane) {
      levels_[0].living[static_cast<std::size_t>(lane / rows_per_word)] |= RowSet{1} << (lane % rows_per_word);
    }
  }

  LIMPID_INLINE void walk() {
    const std::span<const Edge> edges = job_.lists.edges(job_.list);
    Index depth = 0;
    for (auto edge = edges.begin();; ++edge) {
      const bool is_done = edge == edges.end();
      const Index next_depth = is_done ? 1 : edge->depth;
      for (; depth >= next_depth; --depth) go_up(depth);
      if (is_done) return;
      route_rows(*edge);
      route_background(*edge);
      WalkLevel& level = levels_[edge->depth];
      if (!has_living(level)) {
        edge += edge->below;  // No couple is alive, so the whole subtree is skipped.
        continue;
      }
      depth = edge->depth;
      count_failures(level, levels_[depth - 1]);
      if (edge->below == 0) credit(*edge);
    }
  }

  LIMPID_INLINE void route_rows(const Edge& edge) {
    WalkLevel& parent = levels_[edge.depth - 1];
    if (parent.routed_split != edge.split) {
      parent.routed_split = edge.split;
      parent.going_left = word_.template going_left<Bytes>(job_.game.routing(), *job_.list.tree, edge);
    }
    const RowSet failing_here = parent.going_left ^ (edge.is_left ? word_.all() : 0);
    const RowSet failing_above = levels_[edge.previous_depth].failing;
    WalkLevel& level = levels_[edge.depth];
    level.edge = &edge;
    level.routed_split = nullptr;
    level.newly_failing = failing_here & ~failing_above;
    level.failing = failing_here | failing_above;
    level.credited = 0;
    if (WithPairs && edge.previous_depth == 0) first_links_[edge.slot] = edge.first_link;
  }

  LIMPID_INLINE void count_failures(WalkLevel& level, const WalkLevel& parent) const {
    using Counts = simd::Pack<std::int16_t, 8>;  // It fits the narrowest register.
    const RowSet newly_failing = level.newly_failing;
    for (Index r = 0; r < rows_; r += Counts::size) {
      const Counts added = lanes_from_bits<std::int16_t, Counts::size>(newly_failing >> r);
      (Counts::load(parent.failed.data() + r) + added).store(level.failed.data() + r);
    }
  }

  [[nodiscard]] LIMPID_INLINE static bool has_living(const WalkLevel& level) {
    RowSet any = 0;
    for (const RowSet living : level.living) any |= living;
    return any != 0;
  }

  /// Takes the part's background rows along the edge. One that has failed its player loses the rows that have too.
  LIMPID_INLINE void route_background(const Edge& edge) {
    const double* const x = values_to_compare(edge);
    if constexpr (HasLongPaths) std::copy_n(failures(edge.depth - 1, 0), sets() * lanes_, failures(edge.depth, 0));

    WalkLevel& level = levels_[edge.depth];
    const SlotSet own_bit = SlotSet{1} << (edge.slot % slots_per_set);
    const Sets own = Sets::all(own_bit);
    const P threshold = P::all(edge.is_coded ? left_stand_in : edge.split->threshold);
    const P if_left = Sets::all(own_bit & all_bits_if(!edge.is_left)).template as<P>();
    const P if_right = Sets::all(own_bit & all_bits_if(edge.is_left)).template as<P>();
    const P if_missing = Sets::all(own_bit & all_bits_if(edge.split->missing_left != edge.is_left)).template as<P>();
    const Sets meeting = Sets::all(~level.failing);
    const RowSet* const couples_before = couples(edge.depth - 1);
    RowSet* const couples_after = couples(edge.depth);
    const SlotSet* const failed_before = failures(edge.depth - 1, set_of(edge.slot));
    SlotSet* const failed_after = failures(edge.depth, set_of(edge.slot));
    const Index used_lanes = used_lanes_;
    Index lane = 0;
    for (RowSet& living : level.living) {
      Sets living_bits = Sets::zero();
      const RowSet* bits = single_bits.data();
      for (const Index end = std::min(used_lanes, lane + rows_per_word); lane < end; lane += P::size, bits += P::size) {
        const P value = P::load(x + lane);
        const P failed_here = if_at_most(value, threshold, if_left, if_greater(value, threshold, if_right, if_missing));
        const Sets failed = Sets::load(failed_before + lane) | failed_here.template as<Sets>();
        const Sets before = Sets::load(couples_before + lane);
        const Sets after = if_equal(failed & own, Sets::zero(), before, before & meeting);
        failed.store(failed_after + lane);
        after.store(couples_after + lane);
        living_bits = living_bits | if_equal(after, Sets::zero(), Sets::zero(), Sets::load(bits));
      }
      living = living_bits.sum();  // No two lanes share a bit, so their sum is their union.
    }
  }

  /// Returns the part's values at the edge's split, in memory that can be read in whole registers.
  LIMPID_INLINE const double* values_to_compare(const Edge& edge) {
    const List<double>& columns = job_.game.background_columns;
    const Index first = edge.split->feature * job_.game.background_rows() + first_background_;
    const double* const x = columns.data() + first;
    if (edge.is_coded) return decide_one_by_one(edge, x);
    if (first + used_lanes_ <= columns.size()) return x;
    std::copy_n(x, columns.size() - first, job_.scratch.stand_ins.data());
    return job_.scratch.stand_ins.data();
  }

  /// Decides a split that is more than a comparison, for the living background rows. Returns values that stand in for
  /// theirs: a threshold at `left_stand_in` sends them the same way.
  LIMPID_INLINE const double* decide_one_by_one(const Edge& edge, const double* x) {
    Index first = 0;
    for (const RowSet living : levels_[edge.depth - 1].living) {
      for (RowSet rest = living; rest != 0; rest &= rest - 1) {
        const Index lane = first + std::countr_zero(rest);
        const bool goes_left = job_.game.routing().goes_left(*job_.list.tree, *edge.split, x[lane]);
        job_.scratch.stand_ins[static_cast<std::size_t>(lane)] = left_stand_in + static_cast<double>(!goes_left);
      }
      first += rows_per_word;
    }
    return job_.scratch.stand_ins.data();
  }

  LIMPID_INLINE void credit(const Edge& leaf) {
    Index first = 0;
    RowSet credited = 0;
    for (const RowSet living : levels_[leaf.depth].living) {
      for (RowSet rest = living; rest != 0; rest &= rest - 1) {
        const Index lane = first + std::countr_zero(rest);
        credited |= couples(leaf.depth)[lane];
        credit_lane(leaf, lane);
      }
      first += rows_per_word;
    }
    levels_[leaf.depth].credited = credited;
  }

  /// Credits the living couples of one background row.
  LIMPID_INLINE void credit_lane(const Edge& leaf, Index lane) {
    const WalkLevel& level = levels_[leaf.depth];
    const SlotSet* const failed = failures(leaf.depth, 0) + lane;
    Index in = 0;
    for (Index set = 0; set < sets(); ++set) in += std::popcount(failed[set * lanes_]);
    const double worth = leaf.value * job_.game.background_weights[first_background_ + lane];
    const Index slot_count = leaf.slot_count;
    double* const losses = losses_ + leaf.depth * rows_;
    for (RowSet rest = couples(leaf.depth)[lane]; rest != 0; rest &= rest - 1) {
      const Index row = std::countr_zero(rest);
      const Index out = level.failed[static_cast<std::size_t>(row)];
      const double gain = worth * job_.weights.share(/*order=*/1, /*absent=*/0, in, out);
      losses[row] += worth * job_.weights.share(/*order=*/1, /*absent=*/1, in, out);
      add_gain(P::all(gain), failed, slot_count, gains_ + row * padded_slots_);
      if constexpr (WithPairs) credit_pairs(leaf, lane, row, worth);
    }
  }

  /// Adds `gain` to those of the first `slots` gains that a lane has failed. `failed` is the first of its sets.
  LIMPID_INLINE void add_gain(const P& gain, const SlotSet* failed, Index slot_count, double* gains) const {
    SlotSet rest = *failed;
    for (Index slot = 0; slot < slot_count; slot += P::size, rest >>= P::size) {
      if (HasLongPaths && slot % slots_per_set == 0) rest = failed[set_of(slot) * lanes_];
      multiply_add(gain, lanes_from_bits<double, P::size>(rest), P::load(gains + slot)).store(gains + slot);
    }
  }

  /// Leaves the edge at `depth`. Its player gets its slot's gains, and the losses of the rows that first failed it
  /// there. The losses also count for the edges above. Both are left at zero.
  LIMPID_INLINE void go_up(Index depth) {
    const WalkLevel& level = levels_[depth];
    const RowSet newly_failing = level.newly_failing;
    double* const sums = job_.sums + level.edge->column * job_.stride;
    double* const gains = gains_ + level.edge->slot;
    double* const losses = losses_ + depth * rows_;
    double* const losses_above = losses - rows_;
    for (RowSet rest = level.credited; rest != 0; rest &= rest - 1) {
      const Index row = std::countr_zero(rest);
      const double loss = std::exchange(losses[row], 0);
      const auto has_lost = static_cast<double>(static_cast<int>((newly_failing >> row) & 1U));
      sums[row] += std::exchange(gains[row * padded_slots_], 0) + has_lost * loss;
      losses_above[row] += loss;
    }
    levels_[depth - 1].credited |= level.credited;
  }

  /// Credits every pair of the players that matter to one couple. Since it lives, none of them is failed by both.
  LIMPID_INLINE void credit_pairs(const Edge& leaf, Index lane, Index row, double worth) {
    Index* const own_slots = failed_slots_;  // Those inside the coalition come first.
    Index count = 0;
    for (Index set = 0; set < sets(); ++set) {
      for (SlotSet rest = failures(leaf.depth, set)[lane]; rest != 0; rest &= rest - 1) {
        own_slots[count++] = set * slots_per_set + std::countr_zero(rest);
      }
    }
    const Index in = count;
    for (Index depth = 1; depth <= leaf.depth; ++depth) {
      if (((levels_[depth].newly_failing >> row) & 1U) != 0) own_slots[count++] = levels_[depth].edge->slot;
    }
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < i; ++j) {
        // The edge that opens the later slot has a link to every earlier one.
        const Index first_link = first_links_[std::max(own_slots[i], own_slots[j])];
        const Index column = job_.lists.link(first_link + std::min(own_slots[i], own_slots[j]));
        const Index absent = static_cast<Index>(i >= in) + static_cast<Index>(j >= in);
        job_.sums[column * job_.stride + row] += worth * job_.weights.share(/*order=*/2, absent, in, count - in);
      }
    }
  }

  const WalkJob job_;
  const RowWord<>& word_;
  const Index rows_;
  const Index sets_;
  const Index padded_slots_;  // The slots, rounded up to whole registers.
  const Index lanes_;         // The most background rows of a part, which fill whole registers.
  WalkLevel* const levels_;
  RowSet* const couples_;
  SlotSet* const failures_;
  double* const gains_;       // For each row and slot.
  double* const losses_;      // For each depth and row.
  Index* const first_links_;  // For each slot of the current path, where the links of its player's first edge start.
  Index* const failed_slots_;
  Index first_background_ = 0;  // Where the current part starts,
  Index used_lanes_ = 0;        // and its size, rounded up to whole registers.
};

template <bool WithPairs, bool HasLongPaths>
struct WalkKernel {
  WalkJob job;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    JointWalk<Bytes, WithPairs, HasLongPaths>(job).run();
  }
};

/// Adds all the lists' values to the block's sums. Long paths are rare and pairs gain little from wide registers, so
/// both are compiled for the narrowest alone.
template <bool WithPairs>
void walk_jointly(const TreeGame& game, const games::CoalitionWeights& weights, const EdgeLists<>& lists,
                  const Block& block, simd::Simd simd, WalkScratch& scratch) {
  if (lists.lists().empty()) return;
  for (Index first = 0; first < block.rows.rows(); first += rows_per_word) {
    scratch.word.take(block.rows.slice(first, std::min(rows_per_word, block.rows.rows() - first)), lists.features());
    for (const EdgeList& list : lists.lists()) {
      const WalkJob job{.game = game,
                        .weights = weights,
                        .lists = lists,
                        .list = list,
                        .scratch = scratch,
                        .sums = block.sums + first,
                        .stride = block.stride};
      if (list.slot_count > slots_per_set) {
        simd::run_baseline(WalkKernel<WithPairs, /*HasLongPaths=*/true>{job});
      } else if constexpr (WithPairs) {
        simd::run_baseline(WalkKernel<WithPairs, /*HasLongPaths=*/false>{job});
      } else {
        simd::dispatch(simd, WalkKernel<WithPairs, /*HasLongPaths=*/false>{job});
      }
    }
  }
}

}  // namespace limpid::detail::tree_shap
