#pragma once
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/simd.hpp>

// Products of tables. Eigen's product is bound to the baseline instruction set in a library that asks for no -march.

namespace limpid::detail {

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
  for (std::size_t t = 0; t < 8; ++t)
    (tile[t] * P::all(sign)).add_to(sums + static_cast<Index>(t / 2) * stride + t % 2 * P::size);
}

/// out += A'B over the first `rows` rows.  If A and B are the
/// same table, only the cells on and above the diagonal are sure to be filled.
struct AddCrossProducts {
  const PaddedTable& a;
  const PaddedTable& b;
  Index rows;
  PaddedTable& out;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = Doubles<Bytes>;
    constexpr Index rows_at_once = 128;  // They stay in the cache while every tile passes over them.
    for (Index first = 0; first < rows; first += rows_at_once) {
      for (Index j = 0; j < b.cols(); j += 2 * P::size) {
        for (Index i = 0; i < (&a == &b ? std::min(a.cols(), j + 2 * P::size) : a.cols()); i += 4) {
          add_product_tile<P>(a.row(first) + i, a.stride(), b.row(first) + j, b.stride(),
                              std::min(rows_at_once, rows - first), 1, out.row(i) + j, out.stride());
        }
      }
    }
  }
};

/// Sums A'B over blocks of rows.
class CrossProducts {
 public:
  CrossProducts(Index a_cols, Index b_cols) : sums_(a_cols, b_cols) {}

  void add(const PaddedTable& a, const PaddedTable& b, Index rows, Simd simd = widest_simd()) {
    is_symmetric_ = &a == &b;
    dispatch(simd, AddCrossProducts{a, b, rows, sums_});
  }

  [[nodiscard]] double operator()(Index i, Index j) const { return is_symmetric_ && j < i ? sums_(j, i) : sums_(i, j); }

 private:
  PaddedTable sums_;
  bool is_symmetric_ = false;
};

}  // namespace limpid::detail
