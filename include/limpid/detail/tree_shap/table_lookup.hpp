#pragma once
#include <limpid/detail/tree_shap/patterns.hpp>

// Adds the lines of the rows' patterns to their sums.
namespace limpid::detail::tree_shap {

/// The kernel for a batch. It works on whole registers of rows, and the block's padding takes the excess.
struct LookUp {
  const Pieces<>& all;
  const Patterns<>& patterns;
  const double* tables;
  const Block& block;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    constexpr Index width = simd::Doubles<Bytes>::size;
    for (const Piece& piece : all.pieces) {
      patterns.run_steps<Bytes>(all, piece);
      for (Index strip = 0; strip < piece.strips; ++strip) {
        const double* const lines = tables + piece.table + ((strip * width) << piece.bits);
        const LineEntry* const entries = &all.entries[piece.first_entry + strip * width];
        if (piece.bits > plane_bits) {
          add_strip<Bytes, true>(piece, lines, entries);
        } else {
          add_strip<Bytes, false>(piece, lines, entries);
        }
      }
    }
  }

  /// Loads the lines of as many rows as a line has entries, and transposes that square, so that each register then
  /// belongs to one column.
  template <std::size_t Bytes, bool HasTwoPlanes>
  LIMPID_INLINE void add_strip(const Piece& piece, const double* lines, const LineEntry* entries) const {
    using P = simd::Doubles<Bytes>;
    constexpr std::size_t width = P::size;
    // The next strip is fetched at this pace meanwhile. Wider lines make it longer.
    constexpr std::size_t prefetched_bytes_per_row = std::max<std::size_t>(16, Bytes / 2);
    constexpr std::size_t cache_line = 64;
    std::array<double*, width> sums;
    LIMPID_UNROLL
    for (std::size_t i = 0; i < width; ++i) sums[i] = block.sums + entries[i].column * block.stride;
    const std::uint8_t* const low = patterns.plane(piece.planes.low);
    const std::uint8_t* const high = patterns.plane(piece.planes.high);
    const double* const next_strip = lines + (P::size << piece.bits);
    const auto rows = static_cast<std::size_t>(block.rows.rows());
    for (std::size_t r = 0; r < rows; r += width) {
      LIMPID_UNROLL
      for (std::size_t ahead = 0; ahead < width * prefetched_bytes_per_row; ahead += cache_line) {
        simd::prefetch(next_strip, r * prefetched_bytes_per_row + ahead);
      }
      std::array<P, width> square;
      LIMPID_UNROLL
      for (std::size_t i = 0; i < width; ++i) {
        const std::size_t pattern = low[r + i] + (HasTwoPlanes ? std::size_t{high[r + i]} << plane_bits : 0);
        square[i] = P::load(lines + pattern * width);
      }
      transpose(square);
      // Only the discarded column can occur twice, so all the loads may come before the stores.
      LIMPID_UNROLL
      for (std::size_t i = 0; i < width; ++i) square[i] = square[i] + P::load(sums[i] + r);
      LIMPID_UNROLL
      for (std::size_t i = 0; i < width; ++i) square[i].store(sums[i] + r);
    }
  }
};

struct LookUpScratch {
  Patterns<> patterns;
};

LIMPID_DEFERRED
void look_up_batch(const Pieces<>& all, const double* tables, const Block& block, simd::Simd simd,
                   LookUpScratch& scratch) {
  assert(block.is_padded() && "whole registers of rows are written");
  assert(all.width == doubles_in(simd) && "a line is one register");
  scratch.patterns.encode(all, block.rows);
  simd::dispatch(simd, LookUp{.all = all, .patterns = scratch.patterns, .tables = tables, .block = block});
}

}  // namespace limpid::detail::tree_shap
