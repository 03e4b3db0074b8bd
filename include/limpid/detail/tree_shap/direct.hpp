#pragma once
#include <limpid/detail/math/quadrature.hpp>
#include <limpid/detail/tree_shap/direct_pass.hpp>
#include <limpid/detail/tree_shap/workload.hpp>

// Takes a block of rows along the edges in the path-dependent game: it chooses each list's quadrature and the shape of
// its pass, and gathers the rows' inputs.
namespace limpid::detail::tree_shap {

/// Returns the fewest Gauss-Legendre points that are exact for a path with this many slots, whose integrand has a
/// degree below that number. Banzhaf values are the integrand at t = 1/2, which is the rule of one point.
[[nodiscard]] inline Index points_for(Index slots, Attribution attribution) {
  return attribution == Attribution::banzhaf ? 1 : ceil_div(slots, 2);
}

/// Returns whether a tree is too deep for a pass with rows in the lanes.
[[nodiscard]] inline bool is_too_deep_for_rows(Index depth, Index points) {
  constexpr Index most_levels_times_points = 100'000;  // Each takes 512 bytes in a pass of 32 rows, so about 50 MB.
  return depth * points >= most_levels_times_points;
}

LIMPID_DEFERRED
class Direct {
 public:
  Direct(Attribution attribution, const Workload& workload)
      : attribution_(attribution),
        simd_(workload.simd),
        has_enough_rows_(!workload.single_rows && workload.rows >= fewest_rows_in_lanes) {}

  /// Works out the rules that the lists need.
  void prepare(const EdgeLists<>& lists) {
    for (const EdgeList& list : lists.lists()) {
      const Index count = points_for(list.slots, attribution_);
      if (rule_ends_.size() <= count) rule_ends_.resize(count + 1);
      if (rule_ends_[count] == 0) add_rule(count);
    }
  }

  /// Adds all the lists' values to the block's sums. `WithPairs` must be set if and only if the edges have links.
  template <bool WithPairs>
  void add(const EdgeLists<>& lists, const Block& block, DirectScratch& scratch) const {
    if (lists.lists().empty()) return;
    assert((!has_enough_rows_ || block.is_padded()) && "whole tiles of rows are read and written");
    gather_inputs(lists, block, scratch);
    const Index rows = block.rows.rows();
    for (const EdgeList& list : lists.lists()) {
      const PaddedRule rule = rule_of(points_for(list.slots, attribution_));
      const Index at_once = rows_at_once(list, rule);
      for (Index first = 0; first < rows; first += at_once) {
        const DirectJob job{.lists = lists,
                            .list = list,
                            .rule = rule,
                            .block = block,
                            .scratch = scratch,
                            .first_row = first,
                            .rows = std::min(at_once, rows - first)};
        assert((WithPairs || at_once > 1) && "without pairs, a plan gives such trees to row_pass.hpp");
        if (at_once > 1) {
          simd::dispatch(simd_, DirectKernel<Lanes::rows, WithPairs>{job});
        } else if constexpr (WithPairs) {
          simd::dispatch(simd_for_points(rule), DirectKernel<Lanes::points, true>{job});
        }
      }
    }
  }

 private:
  /// Fewer rows than this would leave so many lanes empty that points fill them better.
  static constexpr Index fewest_rows_in_lanes = 3;

  static constexpr Index widest_register = doubles_in(simd::Simd::avx512);

  /// Appends the three arrays of a `PaddedRule`.
  void add_rule(Index count) {
    constexpr double idle_point = 0.5;  // Any point inside (0, 1) keeps the padding's lanes finite.
    const math::Quadrature rule = math::gauss_legendre(count);
    const Index padded = round_up(count, widest_register);
    const Index start = rule_numbers_.size();
    rule_numbers_.resize(start + 3 * padded);
    rule_ends_[count] = rule_numbers_.size();
    double* const points = &rule_numbers_[start];
    double* const root = points + padded;
    double* const pair_scale = root + padded;
    for (Index i = 0; i < padded; ++i) {
      points[i] = i < count ? rule.points[i] : idle_point;
      root[i] = i < count ? rule.weights[i] / (1 - points[i]) : 0;
      pair_scale[i] = 0.5 / (1 - points[i]);
    }
  }

  [[nodiscard]] PaddedRule rule_of(Index count) const {
    const Index padded = round_up(count, widest_register);
    const double* const end = rule_numbers_.data() + rule_ends_[count];
    return {.count = count, .points = end - 3 * padded, .root = end - 2 * padded, .pair_scale = end - padded};
  }

  /// Copies the features that the edges compare into columns, and codes the others. The padding is all zeros.
  void gather_inputs(const EdgeLists<>& lists, const Block& block, DirectScratch& scratch) const {
    const Index rows = block.rows.rows();
    lists.coder().encode(block.rows, scratch.codes.zeros(lists.coder().columns() * block.stride), block.stride);
    double* input = scratch.inputs.reserve(lists.features().size() * block.stride);
    for (const Index feature : lists.features()) {
      block.rows.copy_column(feature, input);
      if (has_enough_rows_) std::fill(input + rows, input + round_up(rows, Block::row_multiple), 0.0);
      input += block.stride;
    }
  }

  /// Returns how many rows one pass takes. For 1, the lanes hold points.
  [[nodiscard]] Index rows_at_once(const EdgeList& list, const PaddedRule& rule) const {
    if (!has_enough_rows_ || is_too_deep_for_rows(list.depth, rule.count)) return 1;

    // More rows share more of the work for each edge, but the deepest levels should stay in the first-level cache.
    constexpr Index few_points = 6;
    constexpr Index widest_tile = Index{registers_per_tile} * widest_register;
    static_assert(Block::row_multiple % (2 * widest_tile) == 0, "a pass must end within the block's padding");
    return rule.count <= few_points ? 2 * widest_tile : widest_tile;
  }

  /// Points that fit an AVX2 register gain nothing from a wider one.
  [[nodiscard]] simd::Simd simd_for_points(const PaddedRule& rule) const {
    return rule.count <= doubles_in(simd::Simd::avx2) ? std::min(simd_, simd::Simd::avx2) : simd_;
  }

  Attribution attribution_;
  simd::Simd simd_;
  bool has_enough_rows_;  // The lanes hold rows, unless a tree is too deep for that.
  List<double> rule_numbers_;
  List<Index> rule_ends_;  // For each number of points, where its rule ends in `rule_numbers_`, or 0 if it has none.
};

}  // namespace limpid::detail::tree_shap
