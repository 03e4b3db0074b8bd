#pragma once
#include <limpid/detail/simd/dispatch.hpp>

namespace limpid::detail::tree_shap {

/// What a plan is made for. The same game and workload always give the same plan.
struct Workload {
  Index rows = 1;            ///< How many rows the plan is expected to explain over its life.
  bool single_rows = false;  ///< They come one or a few at a time.
  simd::Simd simd = simd::widest_simd();
  double table_bias = 1;  ///< This multiplies the cost of tables. Tests and benchmarks force a path with it.

  bool operator==(const Workload&) const = default;
};

/// Up to this many rows of a batch are faster one by one, with points in the lanes, than with rows in them.
inline constexpr Index most_rows_one_by_one = 8;

/// Nobody knows how many single rows will come. Assuming more would make each of them faster and the first one slower.
[[nodiscard]] inline Workload row_by_row() {
  constexpr Index assumed_rows = 512;
  return {.rows = assumed_rows, .single_rows = true};
}

}  // namespace limpid::detail::tree_shap
