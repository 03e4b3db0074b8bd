#pragma once
#include <cassert>
#include <cmath>
#include <limpid/detail/math/cross_products.hpp>

namespace limpid::detail::math {

/// The kernel behind `factorise`. A row is finished once every earlier row has been taken out of it and it has been
/// scaled. To do most of that in tiles, earlier rows are taken out in three steps: those of earlier panels a whole
/// panel at a time, then those of earlier tiles in the row's own panel, and last, one by one, those of its own tile.
struct Factorise {
  PaddedTable& table;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    constexpr Index panel = 64;  // More rows would pass over the table less often, but would not stay in the cache.
    constexpr double least_pivot_share = 1e-12;  // A pivot below this share of its diagonal entry is rounding error.
    static_assert(panel % tile_rows == 0);
    const Index size = table.rows();
    List<double> least_pivots(size);
    for (Index i = 0; i < size; ++i) least_pivots[i] = least_pivot_share * table(i, i);
    for (Index first = 0; first < size; first += panel) {
      const Index last = std::min(size, first + panel);
      for (Index row = first; row < last; ++row) {
        if (row % tile_rows == 0) subtract<P>(first, row, row, row + tile_rows);
        finish_row<P>(row, least_pivots[row]);
      }
      subtract<P>(first, last, last, size);
    }
  }

  /// Takes the finished rows `from` to `to` - 1 out of the rows `first` to `last` - 1.
  template <class P>
  LIMPID_INLINE void subtract(Index from, Index to, Index first, Index last) const {
    if (first >= last || from >= to) return;
    assert(to <= first && first % tile_rows == 0);
    constexpr Index tile_cols = packs_per_tile_row * P::size;
    const Index stride = table.stride();
    for (Index j = first / widest_tile * widest_tile; j < table.cols(); j += tile_cols) {
      for (Index i = first; i < std::min(last, j + tile_cols); i += tile_rows) {
        add_product_tile<P>(table.row(from) + i, stride, table.row(from) + j, stride, to - from, /*sign=*/-1,
                            table.row(i) + j, stride);
      }
    }
  }

  /// Takes the earlier rows of its own tile out of the row, and divides it by the root of its pivot.
  template <class P>
  LIMPID_INLINE void finish_row(Index row, double least_pivot) const {
    double* const values = table.row(row);
    const Index start = row / P::size * P::size;
    const Index cols = table.cols();
    for (Index earlier = row / tile_rows * tile_rows; earlier < row; ++earlier) {
      const double* const other = table.row(earlier);
      const P factor = P::all(-other[row]);
      for (Index j = start; j < cols; j += P::size) {
        multiply_add(factor, P::load(other + j), P::load(values + j)).store(values + j);
      }
    }
    const P scale = P::all(values[row] > least_pivot ? 1 / std::sqrt(values[row]) : 0);
    for (Index j = start; j < cols; j += P::size) (P::load(values + j) * scale).store(values + j);
  }
};

/// Takes a table [A | B], of which A is square, symmetric and given on and above its diagonal, to [U | inverse(U') B]
/// with A = U'U. A row that depends on the earlier ones, to rounding error, becomes zeros and so drops out. The cells
/// below the diagonal are left with no meaning.
LIMPID_DEFERRED
void factorise(PaddedTable& table, simd::Simd simd = simd::widest_simd()) {
  assert(table.rows() <= table.cols());
  simd::dispatch(simd, Factorise{table});
}

/// Returns the x with A x = b, for the b that stood in `column` before `factorise`. A row that dropped out gets 0.
[[nodiscard]] inline List<double> solve_column(const PaddedTable& factor, Index column) {
  List<double> x(factor.rows(), 0.0);
  for (Index i = x.size() - 1; i >= 0; --i) {
    double rest = factor(i, column);
    for (Index j = i + 1; j < x.size(); ++j) rest -= factor(i, j) * x[j];
    x[i] = factor(i, i) > 0 ? rest / factor(i, i) : 0;
  }
  return x;
}

}  // namespace limpid::detail::math
