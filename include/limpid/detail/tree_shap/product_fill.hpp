#pragma once
#include <bit>
#include <limpid/detail/tree_shap/pieces.hpp>
#include <limpid/detail/tree_shap/rules.hpp>

// Fills a table of the path-dependent game from two small ones, where the piece lies well below the root.
//
// At a point t of the quadrature, what a leaf gives to an entry is a product with one factor for each slot: o - kept if
// the slot's player is the entry's own, and otherwise kept (1 - t) + o t, where o is 1 if the row meets the slot. A
// slot above the piece is *settled* if no split inside has its player. Those factors are the same for all leaves, so a
// line is the sum over points of their product, times a sum over leaves that depends only on the pattern's other bits,
// its *key*. A line then costs one multiplication for each point, however many leaves there are.
namespace limpid::detail::tree_shap {

/// The lines of all the sets of this many settled slots are formed together.
inline constexpr Index settled_at_once = 2;

/// Returns whether this way is faster than a transform for each leaf, which it replaces by a pass for each point.
[[nodiscard]] inline bool repays_products(Index settled_slots, Index points) {
  return settled_slots >= settled_at_once && Index{1} << settled_slots > points;
}

struct ProductScratch {
  simd::Scratch<double> settled;  ///< Each of these holds a line for each point: for each set of failed settled slots,
  simd::Scratch<double> leaf;     ///< for each set of one leaf's other slots,
  simd::Scratch<double> keyed;    ///< and for each key.
};

/// The kernel, for one piece.
struct ProductFill {
  const Pieces<>& all;
  const Piece& piece;
  RulePoints rule;
  double* table;
  ProductScratch& scratch;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    const Index size = rule.count * P::size;
    const Index settled_slots = std::popcount(piece.settled);
    double* const settled = scratch.settled.reserve(size << settled_slots);
    for (Index strip = 0; strip < piece.strips; ++strip) {
      const Owners<P> owners = owners_of<P>(strip);
      for (Index i = 0; i < rule.count; ++i) P::all(rule.weights[i]).store(settled + i * P::size);
      multiply_out(all.leaves[piece.first_leaf], piece.settled, owners, settled);
      double* const keyed = scratch.keyed.zeros(size << (piece.bits - settled_slots));
      for (Index i = piece.first_leaf; i < piece.last_leaf; ++i) add_leaf(all.leaves[i], owners, keyed);
      write_lines<P>(settled, keyed, table + ((strip * P::size) << piece.bits));
    }
  }

  /// The players of a strip's entries, as numbers that lanes of doubles can compare.
  template <class P>
  struct Owners {
    P first;
    P second;
    P scale;  ///< It is 1 for a single player, 1/2 for a pair and 0 for padding.
  };

  template <class P>
  [[nodiscard]] LIMPID_INLINE Owners<P> owners_of(Index strip) const {
    std::array<double, P::size> first;
    std::array<double, P::size> second;
    std::array<double, P::size> scale;
    const LineEntry* entry = &all.entries[piece.first_entry + strip * P::size];
    for (std::size_t lane = 0; lane < first.size(); ++lane, ++entry) {
      first[lane] = entry->first_player;
      second[lane] = entry->second_player;
      scale[lane] = strip < piece.value_strips ? 1 : 0.5;
      if (entry->column == discard_column) scale[lane] = 0;
    }
    return {.first = P::load(first.data()), .second = P::load(second.data()), .scale = P::load(scale.data())};
  }

  /// Returns the next larger subset of `bits`, or 0 after the last.
  [[nodiscard]] static std::uint32_t next_subset(std::uint32_t subset, std::uint32_t bits) {
    return (subset - bits) & bits;
  }

  [[nodiscard]] std::uint32_t key_bits() const { return ((1U << piece.bits) - 1) & ~piece.settled; }

  /// Starts from one line for each point, and doubles the `products` with each of the leaf's `slots`. They end up in
  /// the order of the sets of those slots that fail.
  template <class P>
  LIMPID_INLINE void multiply_out(const PieceLeaf& leaf, std::uint32_t chosen_slots, const Owners<P>& owners,
                                  double* products) const {
    const Index size = rule.count * P::size;
    for (Index known = size; chosen_slots != 0; chosen_slots &= chosen_slots - 1, known *= 2) {
      const LeafSlot& slot = all.leaf_slots[leaf.first_slot + std::countr_zero(chosen_slots)];
      const P player = P::all(static_cast<double>(slot.piece_player));
      const P is_own = if_equal(owners.first, player, P::all(1), if_equal(owners.second, player, P::all(1), P::zero()));
      const P kept = P::all(slot.kept);
      for (Index i = 0; i < rule.count; ++i) {
        const P t = P::all(rule.points[i]);
        const P if_failed = kept * if_greater(is_own, P::zero(), P::all(-1), P::all(1) - t);
        const P if_met = if_failed + if_greater(is_own, P::zero(), is_own, t);
        for (Index at = i * P::size; at < known; at += size) {
          const P before = P::load(products + at);
          (before * if_met).store(products + at);
          (before * if_failed).store(products + known + at);
        }
      }
    }
  }

  /// Adds the leaf's value, times the factors of the slots that are not settled, to the lines of every key.
  template <class P>
  LIMPID_INLINE void add_leaf(const PieceLeaf& leaf, const Owners<P>& owners, double* keyed) const {
    const LeafSlot* const own_slots = &all.leaf_slots[leaf.first_slot];
    P value_if_first = P::zero();  // An entry gets nothing unless both of its players are on the leaf's path.
    P scale_if_second = P::zero();
    for (Index slot = 0; slot < leaf.slot_count; ++slot) {
      const P player = P::all(static_cast<double>(own_slots[slot].piece_player));
      value_if_first = if_equal(owners.first, player, P::all(leaf.value), value_if_first);
      scale_if_second = if_equal(owners.second, player, owners.scale, scale_if_second);
    }
    const Index size = rule.count * P::size;
    const std::uint32_t open = ((1U << leaf.slot_count) - 1) & ~piece.settled;
    double* const products = scratch.leaf.reserve(size << std::popcount(open));
    for (Index at = 0; at < size; at += P::size) (value_if_first * scale_if_second).store(products + at);
    multiply_out(leaf, open, owners, products);

    const std::uint32_t bits = key_bits();
    std::uint32_t key = 0;
    do {
      Index failed = 0;
      for (std::uint32_t rest = open, step = 1; rest != 0; rest &= rest - 1, step *= 2) {
        failed += step * static_cast<Index>(own_slots[std::countr_zero(rest)].is_failed_by(key));
      }
      for (Index at = 0; at < size; at += P::size) P::load(products + failed * size + at).add_to(keyed + at);
      keyed += size;
      key = next_subset(key, bits);
    } while (key != 0);
  }

  template <class P>
  LIMPID_INLINE void write_lines(const double* settled, const double* keyed, double* lines) const {
    const Index size = rule.count * P::size;
    const std::uint32_t settled_bits = piece.settled;
    const std::uint32_t bits = key_bits();
    std::uint32_t key = 0;
    do {
      std::uint32_t failed = 0;
      const double* above = settled;
      do {
        std::array<P, std::size_t{1} << settled_at_once> sums;
        LIMPID_UNROLL
        for (P& sum : sums) sum = P::zero();
        for (Index at = 0; at < size; at += P::size) {
          const P inside = P::load(keyed + at);
          LIMPID_UNROLL
          for (std::size_t i = 0; i < sums.size(); ++i) {
            sums[i] = multiply_add(P::load(above + static_cast<Index>(i) * size + at), inside, sums[i]);
          }
        }
        LIMPID_UNROLL
        for (const P& sum : sums) {
          sum.store(lines + (key | failed) * P::size);
          failed = next_subset(failed, settled_bits);
        }
        above += size << settled_at_once;
      } while (failed != 0);
      keyed += size;
      key = next_subset(key, bits);
    } while (key != 0);
  }
};

LIMPID_DEFERRED
void fill_by_products(const ProductFill& job, simd::Simd simd) {
  assert(std::popcount(job.piece.settled) >= settled_at_once);
  simd::dispatch(simd, job);
}

}  // namespace limpid::detail::tree_shap
