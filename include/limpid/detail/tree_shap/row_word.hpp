#pragma once
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/tree_shap/edges.hpp>

// The rows that the joint walk takes together, as bits of one word.
namespace limpid::detail::tree_shap {

/// A set of the rows of one word.
using RowSet = std::uint64_t;

inline constexpr Index rows_per_word = 64;

/// For each row of a word, the set that holds it alone.
inline constexpr auto single_bits = [] {
  std::array<RowSet, rows_per_word> bits{};
  for (std::size_t r = 0; r < bits.size(); ++r) bits[r] = RowSet{1} << r;
  return bits;
}();

[[nodiscard]] LIMPID_INLINE std::uint64_t all_bits_if(bool condition) {
  return std::uint64_t{0} - static_cast<std::uint64_t>(condition);
}

/// Every number of `N` bits, written out as `N` zeros and ones from the lowest bit on.
template <class T, std::size_t N>
struct alignas(static_cast<std::size_t>(simd::cache_line)) SpelledBits {
  std::array<std::array<T, N>, std::size_t{1} << N> of{};

  constexpr SpelledBits() {
    for (std::size_t number = 0; number < of.size(); ++number) {
      for (std::size_t bit = 0; bit < N; ++bit) of[number][bit] = static_cast<T>((number >> bit) & 1U);
    }
  }
};

/// Returns the lowest `N` bits as lanes of 0 or 1.
template <class T, std::size_t N>
[[nodiscard]] LIMPID_INLINE simd::Pack<T, N> lanes_from_bits(std::uint64_t bits) {
  static constexpr SpelledBits<T, N> spelled;
  return simd::Pack<T, N>::load(spelled.of[bits % spelled.of.size()].data());
}

/// Up to 64 rows, which a split routes at once.
LIMPID_DEFERRED
class RowWord {
 public:
  /// `rows` must stay valid while they are routed, and `features` are those of `EdgeLists::features`.
  void take(const DataView& rows, const List<Index>& features) {
    assert(rows.rows() >= 1 && rows.rows() <= rows_per_word);
    rows_ = rows;
    if (rows.rows() < fewest_rows_in_lanes) return;
    double* column = columns_.zeros(features.size() * rows_per_word);
    for (const Index feature : features) {
      rows.copy_column(feature, column);
      column += rows_per_word;
    }
  }

  [[nodiscard]] Index rows() const { return rows_.rows(); }
  [[nodiscard]] RowSet all() const { return ~RowSet{0} >> (rows_per_word - rows()); }

  /// Returns the rows that go left at the split above `edge`.
  template <std::size_t Bytes>
  [[nodiscard]] LIMPID_INLINE RowSet going_left(const Routing& routing, const Tree& tree, const Edge& edge) const {
    const Node& split = *edge.split;
    if (!edge.is_coded && rows() >= fewest_rows_in_lanes) {
      return compare_in_lanes<Bytes>(split, columns_.data() + edge.input * rows_per_word);
    }
    RowSet left = 0;
    for (Index r = 0; r < rows(); ++r) {
      left |= static_cast<RowSet>(routing.goes_left(tree, split, rows_(r, split.feature))) << r;
    }
    return left;
  }

 private:
  /// Fewer rows than this do not repay being copied into columns.
  static constexpr Index fewest_rows_in_lanes = 4;

  /// Each lane holds its row's bit, and keeps it if the row goes left. A missing value is neither at most the threshold
  /// nor above it.
  template <std::size_t Bytes>
  [[nodiscard]] LIMPID_INLINE RowSet compare_in_lanes(const Node& split, const double* x) const {
    using P = simd::Doubles<Bytes>;
    using Sets = simd::Pack<RowSet, P::size>;
    const P threshold = P::all(split.threshold);
    Sets low = Sets::zero();
    Sets high = Sets::zero();
    for (Index r = 0; r < rows(); r += P::size) {
      const P value = P::load(x + r);
      const P bits = P::load(single_bits.data() + r);
      low = low | if_at_most(value, threshold, bits, P::zero()).template as<Sets>();
      high = high | if_greater(value, threshold, bits, P::zero()).template as<Sets>();
    }
    return all() & (split.missing_left ? ~high.sum() : low.sum());  // No two lanes share a bit, so a sum is a union.
  }

  DataView rows_;
  simd::Scratch<double> columns_;  // For each feature, a whole word of values.
};

}  // namespace limpid::detail::tree_shap
