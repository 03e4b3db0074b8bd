#pragma once
#include <array>
#include <limpid/detail/simd/dispatch.hpp>

namespace limpid::detail::tree_shap {

/// What a plan is made for. The same game and workload always give the same plan.
struct Workload {
  Index rows = 1;            ///< How many rows the plan is expected to explain over its life.
  bool single_rows = false;  ///< They come one at a time.
  simd::Simd simd = simd::widest_simd();
  double table_bias = 1;  ///< This multiplies the cost of tables. Tests and benchmarks force a path with it.

  bool operator==(const Workload&) const = default;
};

/// Preparing costs more than a few rows do, so small batches of similar size share a plan.
struct SmallBatch {
  Index most_rows;
  Index planned_rows;  ///< It must lie in the class itself, since the engine finds kept plans by it.
};

inline constexpr std::array<SmallBatch, 4> small_batches{{{.most_rows = 2, .planned_rows = 2},
                                                          {.most_rows = 8, .planned_rows = 5},
                                                          {.most_rows = 32, .planned_rows = 16},
                                                          {.most_rows = 128, .planned_rows = 64}}};

/// All larger batches make up one more class.
inline constexpr std::size_t size_classes = small_batches.size() + 1;

/// Returns a batch's position in `small_batches`, or the last class for a larger one.
[[nodiscard]] inline std::size_t size_class(Index rows) {
  std::size_t position = 0;
  while (position < small_batches.size() && rows > small_batches[position].most_rows) ++position;
  return position;
}

[[nodiscard]] inline Workload batch_of(Index rows) {
  const std::size_t position = size_class(rows);
  return {.rows = position < small_batches.size() ? small_batches[position].planned_rows : rows};
}

/// Nobody knows how many single rows will come. Assuming more would make each of them faster and the first one slower.
[[nodiscard]] inline Workload row_by_row() {
  constexpr Index assumed_rows = 512;
  return {.rows = assumed_rows, .single_rows = true};
}

}  // namespace limpid::detail::tree_shap
