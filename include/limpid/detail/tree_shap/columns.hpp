#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/compiler.hpp>
#include <limpid/shap/interactions.hpp>

// Where the kernels put their sums, and how those reach the result.
namespace limpid::detail::tree_shap {

/// Gives consecutive numbers to the few items in use out of many.
LIMPID_DEFERRED
class Renumbering {
 public:
  explicit Renumbering(Index items) : number_of_(items, -1) {}

  /// Returns the item's number, which is the next free one if it has none yet.
  std::int32_t number(Index item) {
    if (number_of_[item] < 0) {
      number_of_[item] = static_cast<std::int32_t>(used_.size());
      used_.push_back(item);
    }
    return number_of_[item];
  }

  /// Returns the item behind each number.
  [[nodiscard]] const List<Index>& used() const { return used_; }

 private:
  List<std::int32_t> number_of_;
  List<Index> used_;
};

/// Rows on their way through the kernels, and their sums: row r of column c is at `sums[c * stride + r]`.
struct Block {
  /// Kernels for batches work on whole registers, and so read and write up to the next multiple of this many rows. It
  /// is the number of bytes in the widest register.
  static constexpr Index row_multiple = 64;

  const DataView& rows;
  double* sums;
  Index stride;

  /// Returns whether the columns have room for those extra rows. The block of a plan for single rows has none.
  [[nodiscard]] bool is_padded() const { return stride >= round_up(rows.rows(), row_multiple); }
};

/// The memory of `ShapValues::values` and, if there are pairs, of `ShapInteractions::pair_values`.
struct ResultRows {
  double* values;
  double* pair_values = nullptr;
};

/// This column takes what nobody asked for, such as a strip's padding, so that the kernels need no branch for it.
inline constexpr std::int32_t discard_column = 0;

/// Numbers the columns. Only the players and pairs that a plan's trees touch get one, which keeps a wide model's sums
/// small enough for the cache.
LIMPID_DEFERRED
class SumColumns {
 public:
  /// `pairs` is null if none are wanted, and otherwise must outlive this.
  SumColumns(Index outputs, Index players, const PairIndex* pairs)
      : players_(players),
        pairs_(pairs),
        values_per_row_(outputs * players),
        pairs_per_row_(pairs != nullptr ? outputs * pairs->size() : 0),
        columns_(first_value + values_per_row_ + pairs_per_row_) {
    columns_.number(discard_column);
  }

  [[nodiscard]] bool has_pairs() const { return pairs_per_row_ > 0; }
  [[nodiscard]] Index values_per_row() const { return values_per_row_; }
  [[nodiscard]] Index pairs_per_row() const { return pairs_per_row_; }
  [[nodiscard]] Index size() const { return columns_.used().size(); }

  /// Returns the column of a player's value.
  std::int32_t of_player(Index output, Index player) {
    return columns_.number(first_value + output * players_ + player);
  }

  /// Returns the column of a pair, or `discard_column` if the pair is not wanted or is one player twice.
  std::int32_t of_pair(Index output, Index first, Index second) {
    const Index pair = first == second ? -1 : pairs_->find(first, second);
    const bool is_known_zero = pairs_->is_sparse() && pair == pairs_->size() - 1;
    if (pair < 0 || is_known_zero) return discard_column;
    return columns_.number(first_value + values_per_row_ + output * pairs_->size() + pair);
  }

  /// Adds the block's sums to `results`, which start at the block's first row. With `from_zero` they hold nothing yet,
  /// and are cleared a few rows at a time, so that they pass through the cache only once.
  void add_to_results(const Block& block, const ResultRows& results, bool from_zero) const {
    constexpr Index rows_per_cache_line = 8;
    const Index rows = block.rows.rows();
    for (Index first = 0; first < rows; first += rows_per_cache_line) {
      const Index count = std::min(rows_per_cache_line, rows - first);
      const ResultRows part{.values = results.values + first * values_per_row_,
                            .pair_values = results.pair_values + first * pairs_per_row_};
      if (from_zero) {
        std::fill_n(part.values, count * values_per_row_, 0.0);
        std::fill_n(part.pair_values, count * pairs_per_row_, 0.0);
      }
      if (count == rows_per_cache_line) {
        add_rows<rows_per_cache_line>(block.sums + first, block.stride, part);
        continue;
      }
      for (Index row = 0; row < count; ++row) {
        add_rows<1>(
            block.sums + first + row, block.stride,
            {.values = part.values + row * values_per_row_, .pair_values = part.pair_values + row * pairs_per_row_});
      }
    }
  }

 private:
  // The items to number are the discarded column, then one row of the values, and then one row of the pairs.
  static constexpr Index first_value = 1;

  template <Index Rows>
  void add_rows(const double* sums, Index stride, const ResultRows& results) const {
    for (Index column = discard_column + 1; column < size(); ++column) {
      const Index position = columns_.used()[column] - first_value;
      const bool is_pair = position >= values_per_row_;
      double* const out = is_pair ? results.pair_values + (position - values_per_row_) : results.values + position;
      const Index width = is_pair ? pairs_per_row_ : values_per_row_;
      LIMPID_UNROLL
      for (Index row = 0; row < Rows; ++row) out[row * width] += sums[column * stride + row];
    }
  }

  Index players_;
  const PairIndex* pairs_;
  Index values_per_row_;
  Index pairs_per_row_;
  Renumbering<> columns_;
};

}  // namespace limpid::detail::tree_shap
