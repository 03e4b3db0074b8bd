#pragma once
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/simd/dispatch.hpp>

// Products of tables. Eigen's product is bound to the baseline instruction set in a library that asks for no -march.

namespace limpid::detail::math {

/// Row-major, padded with zeros to whole tiles, and a little more so that rows do not collide in the cache.
class PaddedTable {
 public:
  PaddedTable(Index rows, Index cols)
      : rows_(rows), cols_(cols), stride_(round_up(cols, 16) + 8), values_(round_up(rows, 4) * stride_, 0.0) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] Index stride() const { return stride_; }
  [[nodiscard]] double* row(Index row) { return values_.data() + row * stride_; }
  [[nodiscard]] const double* row(Index row) const { return values_.data() + row * stride_; }
  [[nodiscard]] double operator()(Index i, Index j) const { return row(i)[j]; }

 private:
  Index rows_;
  Index cols_;
  Index stride_;
  List<double> values_;
};

/// Adds A'B over `count` rows to a tile of `sums`: four rows, and two registers' worth of columns.
template <class P>
LIMPID_INLINE void add_product_tile(const double* a, Index a_stride, const double* b, Index b_stride, Index count,
                                    double sign, double* sums, Index stride) {
  std::array<P, 8> tile{P::zero(), P::zero(), P::zero(), P::zero(), P::zero(), P::zero(), P::zero(), P::zero()};
  for (Index r = 0; r < count; ++r, a += a_stride, b += b_stride) {
    LIMPID_UNROLL
    for (std::size_t t = 0; t < 8; ++t) tile[t] = multiply_add(P::all(a[t / 2]), P::load(b + t % 2 * P::size), tile[t]);
  }
  LIMPID_UNROLL
  for (std::size_t t = 0; t < 8; ++t) {
    (tile[t] * P::all(sign)).add_to(sums + static_cast<Index>(t / 2) * stride + t % 2 * P::size);
  }
}

/// Which cells of a product are needed.
enum class Cells { all, upper_triangle };

/// out += A'B over the first `rows` rows, as far as `out` reaches.
struct AddCrossProducts {
  const PaddedTable& a;
  const PaddedTable& b;
  Index rows;
  Cells cells;
  PaddedTable& out;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    constexpr Index panel = 128;  // A square of A this large stays in the cache while B passes over it.
    const Index height = std::min(a.cols(), out.rows());
    const Index width = std::min(b.cols(), out.cols());
    for (Index first = 0; first < rows; first += panel) {
      for (Index top = 0; top < height; top += panel) {
        for (Index j = cells == Cells::all ? 0 : top; j < width; j += 2 * P::size) {
          const Index bottom = std::min({top + panel, height, cells == Cells::all ? height : j + 2 * P::size});
          for (Index i = top; i < bottom; i += 4) {
            add_product_tile<P>(a.row(first) + i, a.stride(), b.row(first) + j, b.stride(),
                                std::min(panel, rows - first), 1, out.row(i) + j, out.stride());
          }
        }
      }
    }
  }
};

/// Sums A'B over blocks of rows. If it is symmetric, `Cells::upper_triangle` halves the work.
class CrossProducts {
 public:
  CrossProducts(Index a_cols, Index b_cols, Cells cells = Cells::all) : sums_(a_cols, b_cols), cells_(cells) {}

  LIMPID_DEFERRED
  void add(const PaddedTable& a, const PaddedTable& b, Index rows, simd::Simd simd = simd::widest_simd()) {
    simd::dispatch(simd, AddCrossProducts{a, b, rows, cells_, sums_});
  }

  [[nodiscard]] double operator()(Index i, Index j) const {
    return cells_ == Cells::upper_triangle && j < i ? sums_(j, i) : sums_(i, j);
  }

 private:
  PaddedTable sums_;
  Cells cells_;
};

}  // namespace limpid::detail::math
