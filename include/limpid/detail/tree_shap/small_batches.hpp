#pragma once
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/tree_shap/cutter.hpp>
#include <limpid/detail/tree_shap/edges.hpp>
#include <limpid/detail/tree_shap/forks.hpp>
#include <limpid/shap/explain_options.hpp>

// Chooses how a call with few rows is served. If it is the only call, it gets a plan for just its rows. Otherwise it
// takes what is faster from the second call on: the plan of single rows, or one with rows in the lanes.
//
// Starting without tables and making them once enough rows have come would suit both. But the bits of a result would
// then depend on earlier calls, and so on the order in which the threads that share an explainer happen to arrive.
namespace limpid::detail::tree_shap {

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

/// The most that an explainer keeps of the plans for one class. docs/tree-shap.md promises no more.
inline constexpr Index most_kept_bytes = 32 * megabyte;

/// Returns the options for one of the blocks of a call. A short last block is not worth the tables of single rows.
[[nodiscard]] inline ExplainOptions for_block(const ExplainOptions& whole, Index block, Index blocks) {
  return {.execution = nth_stage(whole.execution, block, blocks), .is_only_call = whole.is_only_call || block > 0};
}

/// Returns how many features the trees read.
LIMPID_DEFERRED
[[nodiscard]] Index count_read_features(const TreeEnsemble& model) {
  Renumbering<> read(model.features());
  for (const Tree& tree : model.trees()) {
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf()) read.number(node.feature);
    }
  }
  return read.used().size();
}

/// Returns the cycles of a call after the first, from a sample of the trees that is the same for every workload. Only
/// plans that are too large to keep have any `preparing` left.
LIMPID_DEFERRED
[[nodiscard]] Estimate estimate_later_call(const TreeGame& game, const Workload& workload) {
  constexpr Index trees_per_sample = 23;  // A prime, so that the sample meets all the outputs that take turns.
  constexpr double single_feature = 40;   // The cycles to read one feature of a single row, and to write its value.
  const List<Tree>& trees = game.model.trees();
  Paths<> paths(game.players);
  Cutter<> cutter(game, workload, /*has_pairs=*/false);
  List<double> values;
  Estimate sample;
  Index nodes = 0;
  for (Index i = std::min(trees.size(), trees_per_sample) / 2; i < trees.size(); i += trees_per_sample) {
    paths.trace(trees[i]);
    game.copy_leaf_values(trees[i], 0, values);
    const Estimate tree = cutter.estimate(paths, values);
    sample.preparing += tree.preparing;
    sample.per_row += tree.per_row;
    sample.bytes += tree.bytes;
    nodes += paths.size();
  }
  const double scale = static_cast<double>(game.node_values()) / static_cast<double>(std::max<Index>(nodes, 1));
  if (workload.single_rows) {
    return {.per_row = scale * sample.per_row + single_feature * static_cast<double>(count_read_features(game.model))};
  }
  const Index edge_bytes = game.is_interventional() ? nodes * Index{sizeof(Edge)} : nodes / 2 * Index{sizeof(Fork)};
  const bool is_kept =
      scale * static_cast<double>(sample.bytes + edge_bytes) <= most_kept_bytes / static_cast<double>(game.siblings);
  return {.preparing = is_kept ? 0 : scale * sample.preparing, .per_row = scale * sample.per_row};
}

/// Returns the workload for `rows` rows of a class of small batches, given the estimates for its plan and for that of
/// single rows.
[[nodiscard]] inline Workload cheaper_workload(Index rows, Index planned_rows, const Estimate& batch,
                                               const Estimate& single) {
  constexpr Index rows_per_pass = 32;  // A batch's kernels take as long for fewer.
  const double together = batch.preparing + batch.per_row * static_cast<double>(round_up(rows, rows_per_pass));
  return together < single.per_row * static_cast<double>(rows) ? Workload{.rows = planned_rows} : row_by_row();
}

}  // namespace limpid::detail::tree_shap
