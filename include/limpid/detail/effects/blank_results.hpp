#pragma once
#include <algorithm>
#include <limpid/core/types.hpp>
#include <limpid/detail/config.hpp>

// What the methods start their results from.
namespace limpid::detail::effects {

/// Does what `Matrix::Zero` does, without Eigen's expression templates, which cost compile time even where unused.
LIMPID_DEFERRED
[[nodiscard]] Matrix zero_matrix(Index rows, Index cols) {
  Matrix zeros(rows, cols);
  std::fill_n(zeros.data(), zeros.size(), 0.0);
  return zeros;
}

}  // namespace limpid::detail::effects
