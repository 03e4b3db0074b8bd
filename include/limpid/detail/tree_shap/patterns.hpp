#pragma once
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/tree_shap/pieces.hpp>

// Finds the pattern that each row has in each piece.
namespace limpid::detail::tree_shap {

/// The byte codes and the planes of one block of rows.
LIMPID_DEFERRED
class Patterns {
 public:
  /// Starts on a batch, whose planes are padded to whole registers.
  void encode(const Pieces<>& all, const DataView& rows) {
    start(all, rows, round_up(rows.rows(), Block::row_multiple));
  }

  /// Runs one piece's steps over the batch. Call it for every piece in turn. Past the last row the codes are stale, but
  /// any code gives a pattern within the table.
  template <std::size_t Bytes>
  LIMPID_INLINE void run_steps(const Pieces<>& all, const Piece& piece) const {
    using Bits = trees::Codes<Bytes>;
    static_assert(Block::row_multiple % Bits::size == 0);
    const Index rows = rows_;
    for (const PatternStep& step : std::span(all.steps.data() + piece.first_step, all.steps.data() + piece.last_step)) {
      const trees::SpreadTest<Bytes> test(step.test);
      const auto if_left = step.if_left.spread<Bits>();
      const auto if_right = step.if_right.spread<Bits>();
      const std::uint8_t* const codes = codes_ + step.test.column * stride_;
      const std::uint8_t* const from = plane(step.from);
      std::uint8_t* const to = plane(step.to);
      for (Index r = 0; r < rows; r += Bits::size) {
        const Bits bits = Bits::load(from + r) | test.choose(codes + r, if_left, if_right);
        bits.template as<simd::Pack<std::uint8_t, Bytes>>().store(to + r);
      }
    }
  }

  [[nodiscard]] std::uint8_t* plane(Index number) const { return planes_ + number * stride_; }

  /// Returns a row's pattern, once the piece's steps have run.
  [[nodiscard]] Index of(const Piece& piece, Index row) const {
    return plane(piece.planes.low)[row] + (plane(piece.planes.high)[row] << plane_bits);
  }

 private:
  void start(const Pieces<>& all, const DataView& rows, Index stride) {
    assert(rows.rows() <= trees::RowCoder<>::max_rows);
    rows_ = rows.rows();
    stride_ = stride;
    const Index size = (all.planes + all.coder.columns()) * stride;
    if (size > initialised_) {
      memory_.zeros(size);
      initialised_ = size;
    }
    planes_ = memory_.data();
    codes_ = planes_ + all.planes * stride;
    std::fill_n(plane(0), stride, 0);
    all.coder.encode(rows, codes_, stride);
  }

  simd::Scratch<std::uint8_t> memory_;
  Index initialised_ = 0;  // The padding is read, so it must have been written once.
  std::uint8_t* planes_ = nullptr;
  std::uint8_t* codes_ = nullptr;
  Index rows_ = 0;
  Index stride_ = 0;
};

/// The kernel that adds each background row's weight to the count of its pattern, in every piece.
struct CountPatterns {
  const Pieces<>& all;
  const Patterns<>& patterns;
  std::span<const double> weights;
  double* counts;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    for (const Piece& piece : all.pieces) {
      patterns.run_steps<Bytes>(all, piece);
      Index row = 0;
      for (const double weight : weights) counts[piece.counts + patterns.of(piece, row++)] += weight;
    }
  }
};

/// Returns the background's weight in every pattern of every piece. The tables need nothing else of it.
LIMPID_DEFERRED
[[nodiscard]] List<double> count_background(const TreeGame& game, const Pieces<>& all, const Workload& workload,
                                            const Execution& execution) {
  constexpr Index block_rows = trees::RowCoder<>::max_rows;
  const DataView background = game.background();
  List<double> counts(all.counts_size);
  Patterns<> patterns;
  for (Index first = 0; first < background.rows(); first += block_rows) {
    check_cancel(execution);
    const DataView rows = background.slice(first, std::min(block_rows, background.rows() - first));
    const double* const weights = &game.background_weights[first];
    patterns.encode(all, rows);
    simd::dispatch(
        workload.simd,
        CountPatterns{
            .all = all, .patterns = patterns, .weights = {weights, weights + rows.rows()}, .counts = counts.data()});
  }
  return counts;
}

}  // namespace limpid::detail::tree_shap
