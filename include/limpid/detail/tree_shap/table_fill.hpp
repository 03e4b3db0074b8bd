#pragma once
#include <bit>
#include <limpid/detail/games/weights.hpp>
#include <limpid/detail/tree_shap/pieces.hpp>
#include <limpid/detail/tree_shap/product_fill.hpp>

// Fills a piece's table, for either game, for single players and for pairs.
//
// Let reach(T) be the share of the cover, or of the background, that meets a leaf's conditions on the players T. The
// coalition that lacks exactly T is worth value * reach(T) to a row that fails only players in T, and otherwise 0. So
// the leaf's line for a row that fails F is a sum over the supersets T of F, and one transform gives it for every F.
// Sets of players are written as bits, one for each of the leaf's slots. The slots above the piece are the low bits of
// such a set and of a pattern alike.
namespace limpid::detail::tree_shap {

/// Replaces each of 2^bits items of the pack type `P` by the sum of the items at the supersets of its position. It
/// takes two bits in a pass, which halves the loads and stores.
template <class P>
LIMPID_INLINE void sum_over_supersets(double* items, Index bits) {
  double* const end = items + (P::size << bits);
  Index gap = P::size;
  if (bits % 2 == 1) {
    for (double* at = items; at != end; at += 2 * gap) P::load(at + gap).add_to(at);
    gap *= 2;
  }
  for (; items + gap != end; gap *= 4) {
    for (double* group = items; group != end; group += 4 * gap) {
      for (double* at = group; at != group + gap; at += P::size) {
        const P both = P::load(at + 3 * gap);
        const P high = P::load(at + 2 * gap) + both;
        const P low = P::load(at + gap);
        high.store(at + 2 * gap);
        (low + both).store(at + gap);
        (low + high).add_to(at);
      }
    }
  }
}

struct FillScratch {
  simd::Scratch<double> worths;
  simd::Scratch<double> lines;
  simd::Scratch<std::uint32_t> failed_inside;
  ProductScratch products;
};

/// The filling of one piece's table. An *outcome* is the part of a pattern that the piece's own splits set.
struct FillJob {
  const Pieces<>& all;
  const Piece& piece;
  const games::CoalitionWeights& weights;
  const double* counts;  ///< The background's weight in each pattern, or null for the path-dependent game.
  double* table;
  FillScratch& scratch;

  template <std::size_t Bytes, bool WithPairs>
  LIMPID_INLINE void fill() const {
    using P = simd::Doubles<Bytes>;
    const Index strip_size = P::size << piece.bits;
    const Index sets_above = Index{1} << piece.bits_above;
    const Index outcomes = Index{1} << (piece.bits - piece.bits_above);
    std::fill_n(table, piece.strips * strip_size, 0.0);
    for (Index i = piece.first_leaf; i < piece.last_leaf; ++i) {
      const PieceLeaf& leaf = all.leaves[i];
      const std::uint32_t* const failed_inside = failures_by_outcome(leaf);
      const double* const worths = counts == nullptr ? worths_by_cover(leaf) : worths_by_counts(leaf, failed_inside);
      double* const lines = scratch.lines.reserve(P::size << leaf.slot_count);
      for (Index strip = 0; strip < piece.strips; ++strip) {
        if (!write_terms<Bytes, WithPairs>(leaf, strip, worths, lines)) continue;
        sum_over_supersets<P>(lines, leaf.slot_count);
        double* out = table + strip * strip_size;
        for (Index outcome = 0; outcome < outcomes; ++outcome) {
          const Index inside = failed_inside[outcome];
          for (Index above = 0; above < sets_above; ++above, out += P::size) {
            P::load(lines + (above | inside) * P::size).add_to(out);
          }
        }
      }
    }
  }

  /// Returns, for each outcome, the set of the leaf's slots that it fails.
  LIMPID_DEFERRED
  [[nodiscard]] const std::uint32_t* failures_by_outcome(const PieceLeaf& leaf) const {
    const Index splits = piece.bits - piece.bits_above;
    std::uint32_t* const failed = scratch.failed_inside.reserve(Index{1} << splits);
    failed[0] = 0;
    for (Index split = 0, known = 1; split < splits; ++split, known *= 2) {
      std::uint32_t if_left = 0;
      std::uint32_t if_right = 0;
      for (Index slot = 0; slot < leaf.slot_count; ++slot) {
        const LeafSlot& conditions = all.leaf_slots[leaf.first_slot + slot];
        if_left |= ((conditions.ones >> (piece.bits_above + split)) & 1U) << slot;
        if_right |= ((conditions.zeros >> (piece.bits_above + split)) & 1U) << slot;
      }
      for (Index outcome = 0; outcome < known; ++outcome) {
        failed[known + outcome] = failed[outcome] | if_right;
        failed[outcome] |= if_left;
      }
    }
    return failed;
  }

  /// Returns value * reach(T) for every set T. By cover, the reach is the product of what each player keeps.
  LIMPID_DEFERRED
  [[nodiscard]] const double* worths_by_cover(const PieceLeaf& leaf) const {
    double* const worths = scratch.worths.reserve(Index{1} << leaf.slot_count);
    worths[0] = leaf.value;
    for (Index slot = 0, known = 1; slot < leaf.slot_count; ++slot, known *= 2) {
      const double kept = all.leaf_slots[leaf.first_slot + slot].kept;
      for (Index set = 0; set < known; ++set) worths[known + set] = worths[set] * kept;
    }
    return worths;
  }

  /// Returns the same for a background, where the reach is the weight of the rows that meet a superset of T.
  LIMPID_DEFERRED
  [[nodiscard]] const double* worths_by_counts(const PieceLeaf& leaf, const std::uint32_t* failed_inside) const {
    const Index everybody = (Index{1} << leaf.slot_count) - 1;
    const Index mask_above = (Index{1} << piece.bits_above) - 1;
    double* const worths = scratch.worths.zeros(everybody + 1);
    for (Index pattern = 0; pattern < Index{1} << piece.bits; ++pattern) {
      const Index failed = (pattern & mask_above) | failed_inside[pattern >> piece.bits_above];
      const Index met = everybody - failed;
      worths[met] += leaf.value * counts[pattern];
    }
    sum_over_supersets<simd::Pack<double, 1>>(worths, leaf.slot_count);
    return worths;
  }

  /// Writes a line for every set T: what the coalition without T adds to each of the strip's entries. Returns false,
  /// and writes nothing, if the leaf concerns none of them.
  template <std::size_t Bytes, bool WithPairs>
  LIMPID_INLINE bool write_terms(const PieceLeaf& leaf, Index strip, const double* worths, double* lines) const {
    std::array<std::uint32_t, 2 * simd::Doubles<Bytes>::size> own{};
    if (!find_own_slots(leaf, strip, own)) return false;
    if constexpr (WithPairs) {
      if (strip >= piece.value_strips) {
        write_weighted_worths<Bytes, 2>(leaf, own.data(), worths, lines);
        return true;
      }
    }
    write_weighted_worths<Bytes, 1>(leaf, own.data(), worths, lines);
    return true;
  }

  /// Writes the set of each entry's own slots, and returns whether any entry has some. It stays empty for an entry with
  /// a player who is not on the leaf's path. Each set is written twice, to be as wide as the entry's double, since SSE2
  /// cannot compare 64 bits.
  template <std::size_t Words>
  LIMPID_INLINE bool find_own_slots(const PieceLeaf& leaf, Index strip, std::array<std::uint32_t, Words>& own) const {
    constexpr std::size_t width = Words / 2;
    std::array<std::uint32_t, max_table_bits> slot_bit{};  // For each player of the piece.
    for (Index slot = 0; slot < leaf.slot_count; ++slot) {
      slot_bit[static_cast<std::size_t>(all.leaf_slots[leaf.first_slot + slot].piece_player)] = 1U << slot;
    }
    const LineEntry* const entries = &all.entries[piece.first_entry + strip * Index{width}];
    bool has_any = false;
    for (std::size_t lane = 0; lane < width; ++lane) {
      const std::uint32_t first = slot_bit[static_cast<std::size_t>(entries[lane].first_player)];
      const std::uint32_t second = slot_bit[static_cast<std::size_t>(entries[lane].second_player)];
      if (first == 0 || second == 0 || entries[lane].column == discard_column) continue;
      own[2 * lane] = first | second;
      own[2 * lane + 1] = first | second;
      has_any = true;
    }
    return has_any;
  }

  /// Each entry has `Order` players. A coalition's weight for it depends on how many players the coalition lacks, and
  /// on how many of those are the entry's own.
  template <std::size_t Bytes, Index Order>
  LIMPID_INLINE void write_weighted_worths(const PieceLeaf& leaf, const std::uint32_t* own_slots, const double* worths,
                                           double* lines) const {
    using P = simd::Doubles<Bytes>;
    using Words = simd::Pack<std::uint32_t, 2 * P::size>;
    const Words own = Words::load(own_slots);
    const Words none = Words::zero();
    std::array<std::array<Words, Order + 1>, max_table_bits + 1> shares;  // By those two counts; 0 for idle entries.
    for (Index out = 0; out <= leaf.slot_count; ++out) {
      LIMPID_UNROLL
      for (Index absent = 0; absent <= Order; ++absent) {
        const auto share = P::all(weights.share(Order, absent, leaf.slot_count - out, out)).template as<Words>();
        shares[static_cast<std::size_t>(out)][static_cast<std::size_t>(absent)] = if_equal(own, none, none, share);
      }
    }
    Words lacking = none;  // This is `set` in every lane.
    for (std::uint32_t set = 0; set < 1U << leaf.slot_count;
         ++set, lines += P::size, lacking = lacking + Words::all(1)) {
      const auto& share = shares[static_cast<std::size_t>(std::popcount(set))];
      const Words absent = lacking & own;
      const Words if_any_absent = Order == 1 ? share[1] : if_equal(absent, own, share[Order], share[1]);
      const Words chosen = if_equal(absent, none, share[0], if_any_absent);
      (chosen.template as<P>() * P::all(worths[set])).store(lines);
    }
  }
};

template <bool WithPairs>
struct FillKernel {
  FillJob job;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    job.fill<Bytes, WithPairs>();
  }
};

template <bool WithPairs>
void fill_table(const FillJob& job, simd::Simd simd) {
  assert(job.all.width == doubles_in(simd) && "a line is one register");
  assert((WithPairs || job.piece.strips == job.piece.value_strips) && "strips of pairs need the kernel for pairs");
  simd::dispatch(simd, FillKernel<WithPairs>{job});
}

}  // namespace limpid::detail::tree_shap
