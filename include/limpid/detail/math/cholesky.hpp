#pragma once
#include <cmath>
#include <limpid/detail/math/cross_products.hpp>

namespace limpid::detail::math {

/// Takes a table [A | B], of which A is square, symmetric and given on and above its diagonal, to [U | inverse(U') B]
/// with A = U'U. A row that depends on the earlier ones, to rounding error, becomes zeros and so drops out.
struct Factorise {
  PaddedTable& table;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    constexpr Index panel = 64;
    const Index size = table.rows();
    List<double> least(size);
    for (Index i = 0; i < size; ++i) least[i] = 1e-12 * table(i, i);
    for (Index first = 0; first < size; first += panel) {
      const Index last = std::min(size, first + panel);
      for (Index row = first; row < last; ++row) {
        if (row % 4 == 0) subtract<P>(first, row, row, row + 4);
        finish_row<P>(row, least[row]);
      }
      subtract<P>(first, last, last, size);
    }
  }

  /// Takes the finished rows `from` to `to` - 1 out of the rows `first` to `last` - 1.
  template <class P>
  LIMPID_INLINE void subtract(Index from, Index to, Index first, Index last) const {
    const Index stride = table.stride();
    for (Index j = first / 16 * 16; first < last && from < to && j < table.cols(); j += 2 * P::size) {
      for (Index i = first; i < std::min(last, j + 2 * P::size); i += 4) {
        add_product_tile<P>(table.row(from) + i, stride, table.row(from) + j, stride, to - from, -1, table.row(i) + j,
                            stride);
      }
    }
  }

  template <class P>
  LIMPID_INLINE void finish_row(Index row, double least) const {
    double* const values = table.row(row);
    const Index start = row / P::size * P::size;
    const Index cols = table.cols();
    for (Index earlier = row / 4 * 4; earlier < row; ++earlier) {
      const double* const other = table.row(earlier);
      const P factor = P::all(-other[row]);
      for (Index j = start; j < cols; j += P::size) {
        multiply_add(factor, P::load(other + j), P::load(values + j)).store(values + j);
      }
    }
    const P scale = P::all(values[row] > least ? 1 / std::sqrt(values[row]) : 0);
    for (Index j = start; j < cols; j += P::size) (P::load(values + j) * scale).store(values + j);
  }
};

LIMPID_DEFERRED
void factorise(PaddedTable& table, simd::Simd simd = simd::widest_simd()) { simd::dispatch(simd, Factorise{table}); }

/// After `factorise`: the x with A x = b, for the b that stood in `column`.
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
