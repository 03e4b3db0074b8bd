#pragma once
#include <limpid/detail/tree_shap/cutter.hpp>

// Chooses how a call with few rows is served. Such a call could not repay tables of its own, so it shares the plan of
// single rows, unless rows in the lanes are faster even with their preparation. The choice depends only on the game and
// the number of rows, so earlier calls never change a result.
namespace limpid::detail::tree_shap {

/// Up to this many rows would leave most lanes of a batch's kernels empty.
inline constexpr Index few_rows = 8;

/// Small batches of similar size share a plan.
struct SmallBatch {
  Index most_rows;
  Index planned_rows;  ///< It must lie in the class itself, since the engine finds kept plans by it.
};

inline constexpr std::array<SmallBatch, 2> small_batches{
    {{.most_rows = 32, .planned_rows = 32}, {.most_rows = 128, .planned_rows = 64}}};

/// All larger batches make up one more class.
inline constexpr std::size_t size_classes = small_batches.size() + 1;

/// Returns a batch's position in `small_batches`, or the last class for a larger one.
[[nodiscard]] inline std::size_t size_class(Index rows) {
  std::size_t position = 0;
  while (position < small_batches.size() && rows > small_batches[position].most_rows) ++position;
  return position;
}

/// Returns the cutter's estimate for a sample of the trees, which is the same for every workload.
LIMPID_DEFERRED
[[nodiscard]] Estimate estimate_sample(const TreeGame& game, const Workload& workload) {
  constexpr Index trees_per_sample = 23;  // A prime, so that the sample meets all the outputs that take turns.
  const List<Tree>& trees = game.model.trees();
  Paths<> paths(game.players);
  Cutter<> cutter(game, workload, /*has_pairs=*/false);
  List<double> values;
  Estimate total;
  for (Index i = std::min(trees.size(), trees_per_sample) / 2; i < trees.size(); i += trees_per_sample) {
    paths.trace(trees[i]);
    game.copy_leaf_values(trees[i], 0, values);
    const Estimate tree = cutter.estimate(paths, values);
    total.preparing += tree.preparing;
    total.per_row += tree.per_row;
  }
  return total;
}

/// Returns the workload for `rows` rows of a class of small batches, given the estimates for its plan and for that of
/// single rows. A batch's kernels take as long for fewer rows than were planned.
[[nodiscard]] inline Workload cheaper_workload(Index rows, Index planned_rows, const Estimate& batch,
                                               const Estimate& single) {
  const double together = batch.preparing + batch.per_row * static_cast<double>(std::max(rows, planned_rows));
  return together < single.per_row * static_cast<double>(rows) ? Workload{.rows = planned_rows} : row_by_row();
}

}  // namespace limpid::detail::tree_shap
