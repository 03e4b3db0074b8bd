#pragma once
#include <limpid/detail/tree_shap/pieces.hpp>
#include <limpid/detail/trees/row_coder.hpp>

namespace limpid::detail::tree_shap {

/// The byte codes and pattern planes of a block of rows.
class Patterns {
 public:
  void encode(const Pieces<>& all, DataView rows, bool is_single_row = false) {
    rows_ = rows.rows();
    stride_ = is_single_row ? 1 : round_up(rows_, Block::row_multiple);
    const Index size = (all.coder.columns() + all.planes) * stride_;
    if (size > cleared_) memory_.zeros(cleared_ = size);
    planes_ = memory_.data();
    codes_ = planes_ + all.planes * stride_;
    std::fill_n(planes_, stride_, 0);
    all.coder.encode(rows, codes_, stride_);
  }

  /// For each piece in turn. Past the last row the codes are stale, but any code gives a pattern within the table.
  template <std::size_t Bytes>
  LIMPID_INLINE void apply(const Pieces<>& all, const Piece& piece) const {
    using Bits = trees::Codes<Bytes>;
    const Index rows = rows_;
    for (const PatternStep& step : std::span(all.steps.data() + piece.first_step, all.steps.data() + piece.last_step)) {
      const trees::SpreadTest<Bytes> test(step.test);
      const auto if_left = step.if_left.spread<Bits>();
      const auto if_right = step.if_right.spread<Bits>();
      const std::uint8_t* const codes = codes_ + step.test.column * stride_;
      const std::uint8_t* const from = plane(step.from);
      std::uint8_t* const to = plane(step.to);
      for (Index r = 0; r < rows; r += Bits::size) {
        (Bits::load(from + r) | test.choose(codes + r, if_left, if_right))
            .template as<simd::Pack<std::uint8_t, Bytes>>()
            .store(to + r);
      }
    }
  }

  void apply_to_single_row(const List<PatternStep>& steps) const {
    std::uint8_t* const planes = planes_;
    const std::uint8_t* const codes = codes_;
    for (const PatternStep& step : steps) {
      const int right = -static_cast<int>(step.test.goes_right(codes[step.test.column]));
      planes[step.to] = static_cast<std::uint8_t>(planes[step.from] | (step.if_right.byte() & right) |
                                                  (step.if_left.byte() & ~right));
    }
  }

  [[nodiscard]] std::uint8_t* plane(Index number) const { return planes_ + number * stride_; }

  [[nodiscard]] Index of(const Piece& piece, Index row) const {
    return plane(piece.planes.low)[row] + 256 * plane(piece.planes.high)[row];
  }

 private:
  simd::Scratch<std::uint8_t> memory_;
  Index cleared_ = 0;
  std::uint8_t* planes_ = nullptr;
  std::uint8_t* codes_ = nullptr;
  Index rows_ = 0;
  Index stride_ = 0;
};

/// Adds each background row's weight to the count of its pattern, for every piece.
struct CountPatterns {
  const Pieces<>& all;
  const Patterns& patterns;
  std::span<const double> weights;
  double* counts;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    for (const Piece& piece : all.pieces) {
      patterns.apply<Bytes>(all, piece);
      Index row = 0;
      for (const double weight : weights) counts[piece.counts + patterns.of(piece, row++)] += weight;
    }
  }
};

/// Adds each row's table lines to the sums.
struct LookUp {
  const Pieces<>& all;
  const Patterns& patterns;
  const double* tables;
  const Block& block;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    for (const Piece& piece : all.pieces) {
      patterns.apply<Bytes>(all, piece);
      for (Index strip = 0; strip < piece.strips; ++strip) {
        const double* const table = tables + piece.table + ((strip * simd::Doubles<Bytes>::size) << piece.bits);
        const TableColumn* const columns = &all.columns[piece.first_column + strip * simd::Doubles<Bytes>::size];
        if (piece.bits > 8) {
          add_strip<Bytes, true>(piece, table, columns);
        } else {
          add_strip<Bytes, false>(piece, table, columns);
        }
      }
    }
  }

  /// Loads the lines of as many rows as a line has columns, and transposes them into the columns' direction.
  template <std::size_t Bytes, bool TwoPlanes>
  LIMPID_INLINE void add_strip(const Piece& piece, const double* table, const TableColumn* columns) const {
    using P = simd::Doubles<Bytes>;
    constexpr std::size_t width = Bytes / 8;
    std::array<double*, width> sums;
    LIMPID_UNROLL
    for (std::size_t i = 0; i < width; ++i) sums[i] = block.sums + columns[i].sum_column * block.stride;
    const std::uint8_t* const low = patterns.plane(piece.planes.low);
    const std::uint8_t* const high = patterns.plane(piece.planes.high);
    const double* const next_strip = table + (P::size << piece.bits);
    const auto rows = static_cast<std::size_t>(block.rows.rows());
    for (std::size_t r = 0; r < rows; r += width) {
      simd::prefetch(next_strip, r * 16);
      std::array<P, width> square;
      LIMPID_UNROLL
      for (std::size_t i = 0; i < width; ++i) {
        square[i] = P::load(table + (low[r + i] + (TwoPlanes ? std::size_t{high[r + i]} * 256 : 0)) * width);
      }
      transpose(square);
      LIMPID_UNROLL
      for (std::size_t i = 0; i < width; ++i) square[i].add_to(sums[i] + r);
    }
  }
};

/// One row waits for memory rather than arithmetic, so all patterns come first and the lines are fetched well ahead.
LIMPID_DEFERRED
void look_up_single_row(const Pieces<>& all, const Patterns& patterns, const double* tables, Index width,
                        simd::Scratch<const double*>& scratch, double* sums) {
  constexpr Index ahead = 24;
  patterns.apply_to_single_row(all.steps);
  const Index strips = all.columns.size() / width;
  const double** const lines = scratch.reserve(strips + ahead);
  const double** line = lines;
  for (const Piece& piece : all.pieces) {
    const double* const first = tables + piece.table + patterns.of(piece, 0) * width;
    for (Index strip = 0; strip < piece.strips; ++strip) *line++ = first + ((strip * width) << piece.bits);
  }
  std::fill_n(line, ahead, tables);
  const TableColumn* column = all.columns.data();
  for (line = lines; line != lines + strips; ++line, column += width) {
    simd::prefetch(line[ahead], 0);
    for (Index i = 0; i < width; i += 2) {
      sums[column[i].sum_column] += (*line)[i];
      sums[column[i + 1].sum_column] += (*line)[i + 1];
    }
  }
}

}  // namespace limpid::detail::tree_shap
