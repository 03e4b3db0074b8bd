#pragma once
#include <limpid/detail/simd/dispatch.hpp>

namespace limpid::detail::games {

/// The kernel that writes coalitions and mixed rows. In each of `rows` rows, a column of `out` gets the value in
/// `above` if its key is above `level`, and else the same cell of `otherwise`, which may be `out` itself. It has no
/// branch on the keys, since a random coalition would defeat the branch predictor.
struct SelectColumns {
  const double* keys;  ///< One for each column.
  double level;
  const double* above;  ///< One for each column.
  const double* otherwise;
  double* out;
  Index width;
  Index rows;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    if (width < P::size) {
      if constexpr (P::size > 2) {
        run<Bytes / 2>();
      } else if (width == 1) {
        for (Index row = 0; row < rows; ++row) out[row] = *keys > level ? *above : otherwise[row];
      }
      return;
    }
    // A row's last pack may overlap the one before it. Selecting twice does no harm.
    const Index last = width - P::size;
    const P levels = P::all(level);
    for (Index start = 0; start < rows * width; start += width) {
      for (Index j = 0; j < last; j += P::size) select(levels, start, j);
      select(levels, start, last);
    }
  }

  template <class P>
  LIMPID_INLINE void select(const P& levels, Index start, Index j) const {
    if_greater(P::load(keys + j), levels, P::load(above + j), P::load(otherwise + start + j)).store(out + start + j);
  }
};

}  // namespace limpid::detail::games
