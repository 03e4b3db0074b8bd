#pragma once
#include <array>
#include <limpid/detail/simd/dispatch.hpp>

// Samples are drawn a column at a time, while the model and the cross products take them a row at a time.
namespace limpid::detail::lime {

/// A column of a table whose value for sample `n` is `base + scale * values[n]`.
struct DenseColumn {
  const double* values = nullptr;
  Index column = 0;
  double base = 0;
  double scale = 1;
};

/// The kernel that writes `count` samples from `first` on into rows that lie `stride` places apart. Columns that are
/// neighbours in the list and in the table go as transposed squares.
struct WriteColumns {
  const List<DenseColumn>& columns;
  Index first;
  Index count;
  double* rows;
  Index stride;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    constexpr Index band = 32;  // So many rows are finished together, while they are in the cache.
    for (Index top = 0; top < count; top += band) {
      const Index bottom = std::min(top + band, count);
      for (Index c = 0; c < columns.size();) {
        const Index width = are_neighbours(c, P::size) ? P::size : 1;
        Index row = top;
        for (; width > 1 && row + P::size <= bottom; row += P::size) write_square<P>(c, row);
        for (const Index end = c + width; c < end; ++c) {
          const DenseColumn from = columns[c];
          for (Index i = row; i < bottom; ++i) {
            rows[i * stride + from.column] = from.base + from.scale * from.values[first + i];
          }
        }
      }
    }
  }

  [[nodiscard]] LIMPID_INLINE bool are_neighbours(Index c, Index width) const {
    if (c + width > columns.size()) return false;
    for (Index i = 1; i < width; ++i) {
      if (columns[c + i].column != columns[c].column + i) return false;
    }
    return true;
  }

  template <class P>
  LIMPID_INLINE void write_square(Index c, Index row) const {
    std::array<P, static_cast<std::size_t>(P::size)> square{};
    const DenseColumn* from = &columns[c];
    LIMPID_UNROLL
    for (P& pack : square) {
      pack = multiply_add(P::all(from->scale), P::load(from->values + first + row), P::all(from->base));
      ++from;
    }
    simd::transpose(square);
    const Index column = columns[c].column;
    LIMPID_UNROLL
    for (const P& pack : square) pack.store(rows + row++ * stride + column);
  }
};

}  // namespace limpid::detail::lime
