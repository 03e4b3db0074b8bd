#pragma once
#include <cassert>
#include <limpid/detail/effects/blank_results.hpp>
#include <limpid/detail/effects/leaf_counts.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/parallel.hpp>
#include <limpid/models/ensemble.hpp>

// Partial dependence of a tree model's margin from the counts of leaf_counts.hpp. Trees and rows are both taken in
// batches of bounded memory. Threads share out the trees, and counts are whole numbers, so their order does not matter.
namespace limpid::detail::effects {

/// Counts all the rows of the data in each of these trees.
LIMPID_DEFERRED
void count_rows(List<LeafCounts<>>& counts, const Routing& routing, const DataView& data, const Execution& execution) {
  List<trees::SplitRef> splits;
  for (LeafCounts<>& tree : counts) tree.list_splits(splits);
  const trees::RowCoder<> coder(routing, splits);

  // A pass turns some blocks into the byte codes that splits are decided on, and then takes every tree through them.
  // Longer passes start threads less often, and shorter ones keep the codes in the cache.
  constexpr Index most_code_bytes = Index{1} << 23;  // 8 MB.
  constexpr Index most_blocks = 64;
  constexpr double coding_share = 0.3;  // The rest of a pass's reported progress stands for the counting.
  const Index block_bytes = coder.columns() * counted_block_rows;
  const Index pass_blocks = std::clamp<Index>(most_code_bytes / std::max<Index>(1, block_bytes), 1, most_blocks);
  const Index all_blocks = ceil_div(data.rows(), counted_block_rows);
  const Index passes = ceil_div(all_blocks, pass_blocks);

  simd::Scratch<std::uint8_t> codes;
  codes.zeros(std::min(pass_blocks, all_blocks) * block_bytes);
  List<simd::Scratch<Mark>> states(worker_count(execution, counts.size()));
  for (Index pass = 0; pass < passes; ++pass) {
    const Index first_block = pass * pass_blocks;
    const Index blocks = std::min(pass_blocks, all_blocks - first_block);
    const auto first_row = [&](Index b) { return (first_block + b) * counted_block_rows; };
    const auto rows_in = [&](Index b) { return std::min(counted_block_rows, data.rows() - first_row(b)); };
    const auto codes_of = [&](Index b) { return codes.data() + b * block_bytes; };

    const Execution whole_pass = nth_stage(execution, pass, passes);
    parallel_for(blocks, stage(whole_pass, 0, coding_share), [&](Index b, Index /*worker*/) {
      coder.encode(data.slice(first_row(b), rows_in(b)), codes_of(b), counted_block_rows);
    });
    parallel_for(counts.size(), stage(whole_pass, coding_share, 1), [&](Index t, Index worker) {
      for (Index b = 0; b < blocks; ++b) counts[t].count(coder, codes_of(b), rows_in(b), states[worker]);
    });
  }
}

/// Returns empty counts for a batch of one or more trees, from tree `first` on.
LIMPID_DEFERRED
[[nodiscard]] List<LeafCounts<>> batch_of_trees(const List<Tree>& all, Index first, const List<Mark>& marks) {
  constexpr Index enough_nodes = Index{1} << 18;  // It bounds the counts' memory; each batch codes the rows anew.
  List<LeafCounts<>> batch;
  Index nodes = 0;
  for (Index t = first; t < all.size() && nodes < enough_nodes; ++t) {
    batch.emplace_back(all[t], marks);
    nodes += all[t].nodes.size();
  }
  return batch;
}

/// Returns, for each feature, the mean margin over the rows: one row for each point of its grid, and one column for
/// each output. The features must differ from each other, and the model must have no linear leaves.
LIMPID_DEFERRED
[[nodiscard]] List<Matrix> mean_margins(const TreeEnsemble& model, const DataView& data, const List<Index>& features,
                                        const List<List<double>>& grids, const Execution& execution) {
  assert(features.size() <= most_wanted_features && grids.size() == features.size());
  const EnsembleParts& parts = model.parts();
  const Index outputs = model.outputs();
  List<double> totals(outputs, 0.0);
  List<Mark> marks(model.features(), lost);
  List<GridSums> sums;
  for (Index i = 0; i < features.size(); ++i) {
    assert(marks[features[i]] == lost);
    marks[features[i]] = static_cast<Mark>(i + 1);
    sums.push_back(
        {.grid = grids[i], .reached = zero_matrix(grids[i].size(), outputs), .displaced = List<double>(outputs, 0.0)});
  }

  const Index tree_count = parts.trees.size();
  for (Index first = 0; first < tree_count;) {
    List<LeafCounts<>> batch = batch_of_trees(parts.trees, first, marks);
    const Index end = first + batch.size();
    count_rows(batch, parts.routing, data,
               stage(execution, math::ratio(first, tree_count), math::ratio(end, tree_count)));
    for (const LeafCounts<>& tree : batch) tree.add_to(parts.routing, totals, sums);
    first = end;
  }

  List<Matrix> means;
  for (const GridSums& feature : sums) {
    Matrix& mean = means.emplace_back(feature.grid.size(), outputs);
    for (Index point = 0; point < mean.rows(); ++point) {
      for (Index k = 0; k < outputs; ++k) {
        const double total = feature.reached(point, k) + feature.displaced[k] + totals[k];
        mean(point, k) = parts.base[k] + total / static_cast<double>(data.rows()) / parts.divisor;
      }
    }
  }
  return means;
}

}  // namespace limpid::detail::effects
