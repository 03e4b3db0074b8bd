#pragma once
#include <algorithm>
#include <limpid/detail/keys.hpp>
#include <limpid/global/surface.hpp>

// What the methods start their results from.
namespace limpid::detail::effects {

/// Does what `Matrix::Zero` does, without Eigen's expression templates, which cost compile time even where unused.
LIMPID_DEFERRED
[[nodiscard]] Matrix zero_matrix(Index rows, Index cols) {
  Matrix zeros(rows, cols);
  std::fill_n(zeros.data(), zeros.size(), 0.0);
  return zeros;
}

/// Returns a surface that says which features it is about, and has no grids or values yet.
LIMPID_DEFERRED
[[nodiscard]] Surface blank_surface(const Schema& schema, FeaturePair pair) {
  return {.features = pair,
          .first = named_feature(schema, pair.first),
          .second = named_feature(schema, pair.second),
          .players = Players::single(schema, {pair.first, pair.second})};
}

}  // namespace limpid::detail::effects
