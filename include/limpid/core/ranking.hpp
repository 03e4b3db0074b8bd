#pragma once
#include <limpid/core/types.hpp>

namespace limpid {

/// Returns the positions of the `count` largest values, largest first. Ties keep their order, and NaN comes last.
/// If there are fewer values, it returns the positions of all.
LIMPID_ENTRY
[[nodiscard]] List<Index> largest(const List<double>& values, Index count);

/// Does the same by absolute value.
LIMPID_ENTRY
[[nodiscard]] List<Index> largest_by_size(List<double> values, Index count);

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/math/ranking_impl.hpp>
#endif
