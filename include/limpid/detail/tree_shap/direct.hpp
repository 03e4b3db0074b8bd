#pragma once
#include <limpid/detail/tree_shap/direct_pass.hpp>

// Takes a block of rows through the forks in the path-dependent game: it gathers the rows' inputs, and chooses the
// shape of each pass.
namespace limpid::detail::tree_shap {

/// The memory of a pass grows with the product of these two, by 1 KB for 64 rows.
inline constexpr Index most_levels_times_points = 50'000;

/// Copies the features that the forks compare into columns, and codes the others. The padding is all zeros.
LIMPID_DEFERRED
void gather_inputs(const ForkLists<>& lists, const Block& block, DirectScratch& scratch) {
  const Index rows = block.rows.rows();
  lists.coder().encode(block.rows, scratch.codes.zeros(lists.coder().columns() * block.stride), block.stride);
  double* input = scratch.inputs.reserve(lists.features().size() * block.stride);
  for (const Index feature : lists.features()) {
    block.rows.copy_column(feature, input);
    std::fill(input + rows, input + round_up(rows, Block::row_multiple), 0.0);
    input += block.stride;
  }
}

/// Runs the job for all the rows of its block.
template <bool WithPairs>
void pass_rows(DirectJob job, simd::Simd simd) {
  constexpr std::size_t registers_per_tile = 4;
  static_assert(Block::row_multiple % (Index{registers_per_tile} * doubles_in(simd::Simd::avx512)) == 0,
                "a tile must end within the padding");
  const Index at_once = job.list.depth < most_levels_times_points ? Block::row_multiple : doubles_in(simd);
  const Index rows = job.block.rows.rows();
  for (job.first_row = 0; job.first_row < rows; job.first_row += at_once) {
    job.rows = std::min(at_once, rows - job.first_row);
    if (job.rows <= doubles_in(simd)) {
      simd::dispatch(simd, DirectKernel<1, WithPairs>{job});
    } else {
      simd::dispatch(simd, DirectKernel<registers_per_tile, WithPairs>{job});
    }
  }
}

/// Adds all the lists' values to the block's sums. `WithPairs` must be set if and only if the forks have links.
template <bool WithPairs>
void follow_forks(const ForkLists<>& lists, const Rules<>& rules, const Block& block, simd::Simd simd,
                  DirectScratch& scratch) {
  if (lists.lists().empty()) return;
  assert(block.is_padded() && "whole tiles of rows are read and written");
  gather_inputs(lists, block, scratch);
  for (const ForkList& list : lists.lists()) {
    // The points' terms only add up, so a very deep tree takes them in turns to save memory.
    const RulePoints rule = rules.of(list.slot_count);
    const Index at_once = std::max<Index>(1, most_levels_times_points / (list.depth + 1));
    for (Index first = 0; first < rule.count; first += at_once) {
      const RulePoints some{.count = std::min(at_once, rule.count - first),
                            .points = rule.points + first,
                            .weights = rule.weights + first};
      pass_rows<WithPairs>({.lists = lists, .list = list, .rule = some, .block = block, .scratch = scratch}, simd);
    }
  }
}

}  // namespace limpid::detail::tree_shap
