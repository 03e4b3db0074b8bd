#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/shap/interactions.hpp>

namespace limpid::detail::tree_shap {

/// Gives the few items in use, out of many, consecutive numbers.
class Renumbering {
 public:
  explicit Renumbering(Index items = 0) : number_of_(items, -1) {}

  std::int32_t operator()(Index item) {
    if (number_of_[item] < 0) {
      number_of_[item] = static_cast<std::int32_t>(used_.size());
      used_.push_back(item);
    }
    return number_of_[item];
  }

  /// The item behind each number.
  [[nodiscard]] const List<Index>& used() const { return used_; }

 private:
  List<std::int32_t> number_of_;
  List<Index> used_;
};

/// The kernels add into columns of scratch memory that run along a block's rows, and only for the values and pairs that
/// their trees touch. Column 0 takes what nobody asked for.
class SumColumns {
 public:
  static constexpr std::int32_t discard = 0;

  SumColumns(Index outputs, Index players, PairIndex pairs)
      : players_(players),
        values_(outputs * players),
        pairs_(std::move(pairs)),
        pair_values_(outputs * pairs_.size()),
        numbers_(1 + values_ + pair_values_) {
    numbers_(0);
  }

  [[nodiscard]] bool has_pairs() const { return pairs_.size() > 0; }
  [[nodiscard]] Index values_per_row() const { return values_; }
  [[nodiscard]] Index pairs_per_row() const { return pair_values_; }
  [[nodiscard]] Index size() const { return numbers_.used().size(); }

  std::int32_t of(Index output, Index player) { return numbers_(1 + output * players_ + player); }

  std::int32_t of(Index output, Index first, Index second) {
    const Index pair = first == second ? -1 : pairs_.find(first, second);
    return pair < 0 ? discard : numbers_(1 + values_ + output * pairs_.size() + pair);
  }

  /// Adds the columns to the rows of `ShapValues::values` and `ShapInteractions::pair_values`.
  void add_to_results(const double* sums, Index stride, Index rows, double* values, double* pair_values) const {
    constexpr Index tile = 8;  // One cache line of a column.
    for (Index first = 0; first < rows; first += tile) {
      const Index last = std::min(rows, first + tile);
      for (Index column = 1; column < size(); ++column) {
        const Index position = numbers_.used()[column] - 1;
        double* const out = position < values_ ? values + position : pair_values + (position - values_);
        const Index width = position < values_ ? values_ : pair_values_;
        for (Index row = first; row < last; ++row) out[row * width] += sums[column * stride + row];
      }
    }
  }

 private:
  Index players_;
  Index values_;
  PairIndex pairs_;
  Index pair_values_;
  Renumbering numbers_;
};

/// Rows on their way through the kernels. Every column has room for the rows rounded up to `row_multiple`.
struct Block {
  static constexpr Index row_multiple = 64;

  DataView rows;
  double* sums;
  Index stride;
};

}  // namespace limpid::detail::tree_shap
