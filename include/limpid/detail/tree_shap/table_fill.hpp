#pragma once
#include <limpid/detail/games/weights.hpp>
#include <limpid/detail/tree_shap/pieces.hpp>

// Fills a piece's table, for either game, for values and for pairs. Let reach(T) be the share of the cover or of the
// background that meets a leaf's conditions on the players T. The coalition that lacks exactly T is worth
// value * reach(T) to a row that fails only players in T. So the leaf's line for a row that fails F is a sum over the
// supersets T of F, and one transform gives it for every F.

namespace limpid::detail::tree_shap {

struct FillScratch {
  simd::Scratch<double> reach;
  simd::Scratch<double> lines;
  simd::Scratch<std::uint32_t> fails;
};

/// In place, each of 2^bits items becomes the sum over the supersets of its index. Takes two bits a pass.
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

struct FillTable {
  const Pieces<>& all;
  const Piece& piece;
  const games::CoalitionWeights& weights;
  const double* counts;  ///< The background's weight per pattern; null for the path-dependent game.
  double* table;
  FillScratch& scratch;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    const Index strip_size = P::size << piece.bits;
    const Index above = Index{1} << piece.bits_above;
    const Index inner = Index{1} << (piece.bits - piece.bits_above);
    std::fill_n(table, piece.strips * strip_size, 0.0);
    for (Index i = piece.first_leaf; i < piece.last_leaf; ++i) {
      const PieceLeaf& leaf = all.leaves[i];
      const std::uint32_t* const fails = inner_failures(leaf);
      const double* const worth = worths(leaf, fails);
      double* const lines = scratch.lines.reserve(P::size << leaf.slots);
      for (Index strip = 0; strip < piece.strips; ++strip) {
        const bool is_used = strip < piece.value_strips ? write_terms<Bytes, 1>(leaf, strip, worth, lines)
                                                        : write_terms<Bytes, 2>(leaf, strip, worth, lines);
        if (!is_used) continue;
        sum_over_supersets<P>(lines, leaf.slots);
        double* out = table + strip * strip_size;
        for (Index tests = 0; tests < inner; ++tests) {
          const Index failed_inside = fails[tests];
          for (Index failed = 0; failed < above; ++failed, out += P::size) {
            P::load(lines + (failed | failed_inside) * P::size).add_to(out);
          }
        }
      }
    }
  }

  /// For each outcome of the piece's own tests, the leaf's slots that it fails.
  [[nodiscard]] const std::uint32_t* inner_failures(const PieceLeaf& leaf) const {
    const std::uint32_t outcomes = 1U << (piece.bits - piece.bits_above);
    std::uint32_t* const fails = scratch.fails.zeros(outcomes);
    for (Index s = 0; s < leaf.slots; ++s) {
      const std::uint32_t zeros = all.leaf_slots[leaf.first_slot + s].zeros >> piece.bits_above;
      const std::uint32_t ones = all.leaf_slots[leaf.first_slot + s].ones >> piece.bits_above;
      for (std::uint32_t tests = 0; (zeros | ones) != 0 && tests < outcomes; ++tests) {
        fails[tests] |= static_cast<std::uint32_t>(((tests & zeros) | (~tests & ones)) != 0) << s;
      }
    }
    return fails;
  }

  /// value * reach(T), for every set T of the leaf's slots.
  [[nodiscard]] const double* worths(const PieceLeaf& leaf, const std::uint32_t* fails) const {
    const Index sets = Index{1} << leaf.slots;
    double* const worth = scratch.reach.reserve(sets);
    if (counts == nullptr) {
      worth[0] = leaf.value;
      for (Index s = 0, known = 1; s < leaf.slots; ++s, known *= 2) {
        const double kept = all.leaf_slots[leaf.first_slot + s].kept;
        for (Index set = 0; set < known; ++set) worth[known + set] = worth[set] * kept;
      }
      return worth;
    }
    std::fill_n(worth, sets, 0.0);
    for (Index pattern = 0; pattern < Index{1} << piece.bits; ++pattern) {
      const Index failed = (pattern & ((Index{1} << piece.bits_above) - 1)) | fails[pattern >> piece.bits_above];
      worth[sets - 1 - failed] += leaf.value * counts[pattern];
    }
    sum_over_supersets<simd::Pack<double, 1>>(worth, leaf.slots);
    return worth;
  }

  /// Writes what each coalition adds to the strip's columns. Returns false if the leaf concerns none of them.
  template <std::size_t Bytes, Index Order>
  LIMPID_INLINE bool write_terms(const PieceLeaf& leaf, Index strip, const double* worth, double* lines) const {
    using P = simd::Doubles<Bytes>;
    using Words = simd::Pack<std::uint32_t, Bytes / 4>;  // Two for each double, since SSE2 cannot compare 64 bits.
    std::array<std::uint32_t, max_table_bits> bit_of{};
    for (Index s = 0; s < leaf.slots; ++s) {
      bit_of[static_cast<std::size_t>(all.leaf_slots[leaf.first_slot + s].piece_slot)] = 1U << s;
    }
    std::array<std::uint32_t, Bytes / 4> bits{};
    std::uint32_t any = 0;
    for (std::size_t lane = 0; lane < Bytes / 8; ++lane) {
      const TableColumn& column = all.columns[piece.first_column + strip * P::size + static_cast<Index>(lane)];
      const std::uint32_t first = bit_of[static_cast<std::size_t>(column.first_slot)];
      const std::uint32_t second = bit_of[static_cast<std::size_t>(column.second_slot)];
      if (first == 0 || second == 0 || column.sum_column == SumColumns::discard) continue;
      any |= bits[2 * lane] = bits[2 * lane + 1] = first | second;
    }
    if (any == 0) return false;

    const Words own = Words::load(bits.data());
    const Words none = Words::zero();
    std::array<std::array<Words, Order + 1>, max_table_bits + 1> shares;  // By the size of T, and its own players.
    for (Index out = 0; out <= leaf.slots; ++out) {
      LIMPID_UNROLL
      for (Index absent = 0; absent <= Order; ++absent) {
        const auto share = P::all(weights.share(Order, absent, leaf.slots - out, out)).template as<Words>();
        shares[static_cast<std::size_t>(out)][static_cast<std::size_t>(absent)] = if_equal(own, none, none, share);
      }
    }
    Words lacking = none;
    for (std::uint32_t set = 0; set < 1U << leaf.slots; ++set, lines += P::size, lacking = lacking + Words::all(1)) {
      const auto& share = shares[static_cast<std::size_t>(std::popcount(set))];
      const Words absent = lacking & own;
      const Words chosen =
          if_equal(absent, none, share[0], Order == 1 ? share[1] : if_equal(absent, own, share[Order], share[1]));
      (chosen.template as<P>() * P::all(worth[set])).store(lines);
    }
    return true;
  }
};

}  // namespace limpid::detail::tree_shap
