#pragma once
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/simd.hpp>

// A'B for tall tables. Eigen's product is bound to the baseline instruction set in a library that asks for no -march.

namespace limpid::detail {

/// Row-major, with zeros to the right up to a whole number of the widest registers.
class PaddedTable {
 public:
  PaddedTable(Index rows, Index cols)
      : rows_(rows), cols_(cols), stride_(round_up(cols, 16)), values_(rows * stride_, 0.0) {}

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

/// out += A'B over the first `rows` rows. `out` needs A's columns, rounded up to 4, as its rows. If A and B are the
/// same table, only the cells on and below the diagonal are sure to be filled.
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
      for (Index i = 0; i < a.cols(); i += 4) {
        for (Index j = 0; j < (&a == &b ? i + 4 : b.cols()); j += 2 * P::size) {
          add_tile<P>(a.row(first) + i, b.row(first) + j, std::min(rows_at_once, rows - first), out.row(i) + j);
        }
      }
    }
  }

  template <class P>
  LIMPID_INLINE void add_tile(const double* left, const double* right, Index count, double* sums) const {
    std::array<P, 8> tile{P::zero(), P::zero(), P::zero(), P::zero(), P::zero(), P::zero(), P::zero(), P::zero()};
    for (Index r = 0; r < count; ++r, left += a.stride(), right += b.stride()) {
      LIMPID_UNROLL
      for (std::size_t t = 0; t < 8; ++t)
        tile[t] = multiply_add(P::all(left[t / 2]), P::load(right + t % 2 * P::size), tile[t]);
    }
    LIMPID_UNROLL
    for (std::size_t t = 0; t < 8; ++t)
      tile[t].add_to(sums + static_cast<Index>(t / 2) * out.stride() + t % 2 * P::size);
  }
};

/// Sums A'B over blocks of rows.
class CrossProducts {
 public:
  CrossProducts(Index a_cols, Index b_cols) : sums_(round_up(a_cols, 4), b_cols) {}

  void add(const PaddedTable& a, const PaddedTable& b, Index rows, Simd simd = widest_simd()) {
    is_symmetric_ = &a == &b;
    dispatch(simd, AddCrossProducts{a, b, rows, sums_});
  }

  [[nodiscard]] double operator()(Index i, Index j) const { return is_symmetric_ && j > i ? sums_(j, i) : sums_(i, j); }

 private:
  PaddedTable sums_;
  bool is_symmetric_ = false;
};

}  // namespace limpid::detail
