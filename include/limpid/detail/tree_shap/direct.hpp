#pragma once
#include <limpid/detail/math/quadrature.hpp>
#include <limpid/detail/tree_shap/direct_pass.hpp>
#include <limpid/detail/tree_shap/workload.hpp>

// Takes a block of rows through the forks in the path-dependent game: it chooses each list's quadrature and the shape
// of its pass, and gathers the rows' inputs.
namespace limpid::detail::tree_shap {

/// Returns the fewest Gauss-Legendre points that are exact for a path with this many slots, whose integrand has a
/// degree below that number. Banzhaf values are the integrand at t = 1/2, which is the rule of one point.
[[nodiscard]] inline Index points_for(Index slots, Attribution attribution) {
  return attribution == Attribution::banzhaf ? 1 : ceil_div(slots, 2);
}

LIMPID_DEFERRED
class Direct {
 public:
  Direct(Attribution attribution, const Workload& workload) : attribution_(attribution), simd_(workload.simd) {}

  /// Works out the rules that the lists need.
  void prepare(const ForkLists<>& lists) {
    for (const ForkList& list : lists.lists()) {
      const Index count = points_for(list.slots, attribution_);
      if (rules_.size() <= count) rules_.resize(count + 1);
      if (rules_[count].points.empty()) rules_[count] = padded_rule(count);
    }
  }

  /// Adds all the lists' values to the block's sums. `WithPairs` must be set if and only if the forks have links.
  template <bool WithPairs>
  void add(const ForkLists<>& lists, const Block& block, DirectScratch& scratch) const {
    if (lists.lists().empty()) return;
    assert(block.is_padded() && "whole tiles of rows are read and written");
    gather_inputs(lists, block, scratch);
    for (const ForkList& list : lists.lists()) {
      // The points' terms only add up, so a very deep tree takes them in turns to save memory.
      const Index count = points_for(list.slots, attribution_);
      const Index at_once = std::max<Index>(1, most_levels_times_points / (list.depth + 1));
      for (Index first = 0; first < count; first += at_once) {
        const RulePoints rule{.count = std::min(at_once, count - first),
                              .points = &rules_[count].points[first],
                              .weights = &rules_[count].weights[first]};
        pass_rows<WithPairs>({.lists = lists, .list = list, .rule = rule, .block = block, .scratch = scratch});
      }
    }
  }

 private:
  static constexpr Index widest_register = doubles_in(simd::Simd::avx512);
  static constexpr std::size_t registers_per_tile = 4;
  static constexpr Index most_levels_times_points = 50'000;  // Each takes 1 KB in a pass of 64 rows.

  [[nodiscard]] static math::Quadrature padded_rule(Index count) {
    constexpr double idle_point = 0.5;  // Any point inside (0, 1) keeps the padding's lanes finite.
    math::Quadrature rule = math::gauss_legendre(count);
    for (Index i = 1; i < widest_register; ++i) rule.points.push_back(idle_point);
    return rule;
  }

  /// Copies the features that the forks compare into columns, and codes the others. The padding is all zeros.
  static void gather_inputs(const ForkLists<>& lists, const Block& block, DirectScratch& scratch) {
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
  void pass_rows(DirectJob job) const {
    static_assert(Block::row_multiple % (Index{registers_per_tile} * widest_register) == 0,
                  "a tile must end within the padding");
    const Index at_once = job.list.depth < most_levels_times_points ? Block::row_multiple : doubles_in(simd_);
    const Index rows = job.block.rows.rows();
    for (job.first_row = 0; job.first_row < rows; job.first_row += at_once) {
      job.rows = std::min(at_once, rows - job.first_row);
      if (job.rows <= doubles_in(simd_)) {
        simd::dispatch(simd_, DirectKernel<1, WithPairs>{job});
      } else {
        simd::dispatch(simd_, DirectKernel<registers_per_tile, WithPairs>{job});
      }
    }
  }

  Attribution attribution_;
  simd::Simd simd_;
  List<math::Quadrature> rules_;  // For each number of points. Those that no list needs are empty.
};

}  // namespace limpid::detail::tree_shap
