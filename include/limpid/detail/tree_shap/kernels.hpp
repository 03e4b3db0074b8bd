#pragma once
#include <limpid/detail/tree_shap/direct.hpp>
#include <limpid/detail/tree_shap/joint_walk.hpp>
#include <limpid/detail/tree_shap/patterns.hpp>
#include <limpid/detail/tree_shap/product_fill.hpp>
#include <limpid/detail/tree_shap/row_pass.hpp>
#include <limpid/detail/tree_shap/table_fill.hpp>

// The kernels take most of the time to compile, and few programs need all of them. A plan therefore reaches those that
// depend on the game, or on pairs, through pointers, and only the public function that needs a kernel names it.
namespace limpid::detail::tree_shap {

struct EdgeScratch {
  DirectScratch direct;
  WalkScratch walk;
};

/// A block of rows to take along all the edges of a plan.
struct EdgeJob {
  const TreeGame& game;
  const EdgeLists<>& lists;
  const ForkLists<>& forks;
  const Rules<>& rules;
  const games::CoalitionWeights& weights;
  const Block& block;
  simd::Simd simd;
  EdgeScratch& scratch;
};

/// Takes over an engine's work, with the contracts of that engine's functions of the same names.
class Delegate {
 public:
  virtual ~Delegate() = default;
  [[nodiscard]] virtual Workload workload_for(Index rows, bool is_only_call) const = 0;
  virtual void explain(const DataView& data, double* values, const Execution& execution,
                       const Workload& workload) const = 0;
  virtual void explain_row(const DataView& row, double* values) const = 0;
};

struct Kernels {
  void (*fill_table)(const FillJob&, simd::Simd);
  void (*follow_edges)(const EdgeJob&);
  /// This is null for the path-dependent game.
  List<double> (*count_background)(const TreeGame&, const Pieces<>&, const Workload&, const Execution&) = nullptr;
  /// These are null for the interventional game.
  void (*fill_by_products)(const ProductFill&, simd::Simd) = nullptr;
  void (*follow_splits)(const RowPassJob&, simd::Simd) = nullptr;
  /// A game with strata needs this.
  std::unique_ptr<const Delegate> (*make_strata_engine)(const TreeGame&, const Kernels&) = nullptr;
};

template <bool WithPairs>
[[nodiscard]] Kernels path_dependent_kernels() {
  const auto follow_edges = [](const EdgeJob& job) {
    follow_forks<WithPairs>(job.forks, job.rules, job.block, job.simd, job.scratch.direct);
  };
  return {.fill_table = fill_table<WithPairs>,
          .follow_edges = follow_edges,
          .fill_by_products = fill_by_products<>,
          .follow_splits = follow_splits<>};
}

template <bool WithPairs>
[[nodiscard]] Kernels interventional_kernels() {
  const auto follow_edges = [](const EdgeJob& job) {
    walk_jointly<WithPairs>(job.game, job.weights, job.lists, job.block, job.simd, job.scratch.walk);
  };
  return {.fill_table = fill_table<WithPairs>, .follow_edges = follow_edges, .count_background = count_background<>};
}

}  // namespace limpid::detail::tree_shap
