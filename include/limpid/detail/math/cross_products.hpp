#pragma once
#include <array>
#include <cassert>
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/simd/dispatch.hpp>

// Products of tables, where A' is the transpose of A. Eigen's own product is bound to the baseline instruction set in a
// library that asks for no -march.

namespace limpid::detail::math {

/// A product is summed one tile at a time. A tile has this many rows and two packs of columns, so its sums take eight
/// registers and leave the rest for the factors.
inline constexpr Index tile_rows = 4;
inline constexpr Index packs_per_tile_row = 2;

/// A tile has this many columns with the widest instruction set, and a divisor of it with the others.
inline constexpr Index widest_tile = packs_per_tile_row * simd::doubles_in(simd::Simd::avx512);

/// A row-major table of zeros, padded to whole tiles so that no kernel needs a loop for the remainder.
class PaddedTable {
 public:
  PaddedTable(Index rows, Index cols)
      : rows_(rows),
        cols_(cols),
        stride_(round_up(cols, widest_tile) + cache_line),
        values_(round_up(rows, tile_rows) * stride_ + cache_line),
        start_(doubles_to_cache_line(values_.data())) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] Index stride() const { return stride_; }
  [[nodiscard]] double* row(Index row) { return values_.data() + start_ + row * stride_; }
  [[nodiscard]] const double* row(Index row) const { return values_.data() + start_ + row * stride_; }
  [[nodiscard]] double operator()(Index i, Index j) const { return row(i)[j]; }

 private:
  /// In doubles. One more in each row keeps the stride from being a power of two, at which rows collide in the cache.
  static constexpr Index cache_line = 8;

  [[nodiscard]] static Index doubles_to_cache_line(const double* from) {
    const auto past_line = static_cast<Index>(std::bit_cast<std::uintptr_t>(from) / sizeof(double) % cache_line);
    return cache_line - past_line;
  }

  Index rows_;
  Index cols_;
  Index stride_;
  List<double> values_;
  Index start_;  // The rows start on cache lines, so that no pack straddles two. In a copy they may not.
};

/// Adds `sign` times A'B, over `count` rows of both, to the tile of `sums`. `a` and `b` point at the columns that give
/// the tile's first row and first column.
template <class P>
LIMPID_INLINE void add_product_tile(const double* a, Index a_stride, const double* b, Index b_stride, Index count,
                                    double sign, double* sums, Index stride) {
  constexpr std::size_t across = packs_per_tile_row;
  constexpr std::size_t packs = tile_rows * across;
  std::array<P, packs> tile{P::zero(), P::zero(), P::zero(), P::zero(), P::zero(), P::zero(), P::zero(), P::zero()};
  for (Index r = 0; r < count; ++r, a += a_stride, b += b_stride) {
    LIMPID_UNROLL
    for (std::size_t t = 0; t < packs; ++t) {
      tile[t] = multiply_add(P::all(a[t / across]), P::load(b + t % across * P::size), tile[t]);
    }
  }
  LIMPID_UNROLL
  for (std::size_t t = 0; t < packs; ++t) {
    (tile[t] * P::all(sign)).add_to(sums + static_cast<Index>(t / across) * stride + t % across * P::size);
  }
}

/// Which cells of a product are needed.
enum class Cells { all, upper_triangle };

/// The kernel that adds A'B over the first `rows` rows to `out`, as far as `out` reaches. With `Cells::upper_triangle`,
/// the cells below the diagonal are left with no meaning.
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
    constexpr Index tile_cols = packs_per_tile_row * P::size;
    static_assert(panel % widest_tile == 0);
    assert(rows <= a.rows() && rows <= b.rows());
    const bool is_triangle = cells == Cells::upper_triangle;
    const Index height = std::min(a.cols(), out.rows());
    const Index width = std::min(b.cols(), out.cols());
    for (Index first = 0; first < rows; first += panel) {
      for (Index top = 0; top < height; top += panel) {
        for (Index j = is_triangle ? top : 0; j < width; j += tile_cols) {
          const Index bottom = std::min({top + panel, height, is_triangle ? j + tile_cols : height});
          for (Index i = top; i < bottom; i += tile_rows) {
            add_product_tile<P>(a.row(first) + i, a.stride(), b.row(first) + j, b.stride(),
                                std::min(panel, rows - first), /*sign=*/1, out.row(i) + j, out.stride());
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

  /// Adds the products of the first `rows` rows of the two tables.
  LIMPID_DEFERRED
  void add(const PaddedTable& a, const PaddedTable& b, Index rows, simd::Simd simd = simd::widest_simd()) {
    simd::dispatch(simd, AddCrossProducts{.a = a, .b = b, .rows = rows, .cells = cells_, .out = sums_});
  }

  /// Returns the sum so far of A's column `i` times B's column `j`.
  [[nodiscard]] double operator()(Index i, Index j) const {
    return cells_ == Cells::upper_triangle && j < i ? sums_(j, i) : sums_(i, j);
  }

 private:
  PaddedTable sums_;
  Cells cells_;
};

}  // namespace limpid::detail::math
