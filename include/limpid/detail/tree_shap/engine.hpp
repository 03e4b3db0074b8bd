#pragma once
#include <limpid/detail/tree_shap/plan.hpp>

namespace limpid::detail::tree_shap {

/// Preparing costs more than a few rows do, so small batches of similar size share a plan, made for the second number.
inline constexpr std::array<std::pair<Index, Index>, 4> small_batches{{{2, 2}, {8, 5}, {32, 16}, {128, 64}}};

/// A position in `small_batches`, or their number.
[[nodiscard]] inline std::size_t size_class(Index rows) {
  std::size_t size = 0;
  while (size < small_batches.size() && rows > small_batches[size].first) ++size;
  return size;
}

[[nodiscard]] inline Workload batch_of(Index rows) {
  return {.rows = size_class(rows) < small_batches.size() ? small_batches[size_class(rows)].second : rows};
}

/// Runs plans over rows. Which plan a call gets depends only on its number of rows, so neither threads nor earlier
/// calls change a bit of the result.
LIMPID_DEFERRED
class Engine {
 public:
  explicit Engine(TreeGame game) : game_(std::move(game)) {}

  [[nodiscard]] const TreeGame& game() const { return game_; }

  LIMPID_DEFERRED
  void explain(DataView data, const PairIndex& pairs, const ShapRows& results, const Execution& execution,
               const Workload& workload) const {
    double done = 0;
    const auto run_next = [&](const Plan<>& plan) {
      run(plan, data, results, stage(execution, std::exchange(done, plan.share_of_trees()), plan.share_of_trees()));
    };
    const Kept last = pairs.size() == 0 ? last_of_size(workload) : Kept{};
    const bool is_repeated = last.workload == workload;
    if (is_repeated && !last.plans.empty()) {
      for (const auto& plan : last.plans) run_next(*plan);
      return;
    }

    // A first call is fastest if each plan takes over the memory of the one before, so only a repeated one keeps
    // several.
    Kept made{workload, {}};
    Index bytes = 0;
    simd::Scratch<double> tables;
    TreeCursor cursor;
    do {
      const auto plan = std::make_shared<Plan<>>(game_, pairs, workload, cursor, std::exchange(tables, {}), execution);
      run_next(*plan);
      const bool is_only_plan = bytes == 0 && done == 1;
      bytes += plan->bytes();
      if (is_only_plan || (is_repeated && bytes <= most_kept_bytes)) {
        made.plans.push_back(plan);
      } else {
        made.plans.clear();
        tables = std::move(*plan).release_tables();
      }
    } while (done < 1);
    if (pairs.size() == 0) keep(std::move(made));
  }

  /// Allocates only on the first call, and when more threads than ever before are inside at once.
  LIMPID_DEFERRED
  void explain_row(DataView row, double* values) const {
    std::call_once(row_plan_made_, [this] {
      TreeCursor cursor;
      row_plan_ = std::make_unique<Plan<>>(game_, PairIndex(), Workload{.rows = 512, .single_rows = true}, cursor,
                                           simd::Scratch<double>(), Execution{});
    });
    std::unique_ptr<PlanScratch> scratch = borrow_scratch();
    row_plan_->add(row, {values}, 0, *scratch);
    const std::lock_guard lock(mutex_);
    idle_scratch_.push_back(std::move(scratch));
  }

 private:
  static constexpr Index most_kept_bytes = Index{32} << 20;

  struct Kept {
    std::optional<Workload> workload;
    List<std::shared_ptr<const Plan<>>> plans;  // For all the trees, or none.
  };

  static void run(const Plan<>& plan, DataView data, const ShapRows& results, const Execution& execution) {
    // Blocks of equal size, as many for each worker.
    const Index workers = worker_count(execution, data.rows());
    const Index even_blocks = round_up(ceil_div(data.rows(), plan.block_rows()), workers);
    const Index block_rows = std::min(plan.block_rows(), round_up(ceil_div(data.rows(), even_blocks), 16));
    const Index blocks = ceil_div(data.rows(), block_rows);
    List<PlanScratch> scratch(worker_count(execution, blocks));
    const auto task = [&](Index block, Index worker) {
      const Index first = block * block_rows;
      plan.add(data.slice(first, std::min(block_rows, data.rows() - first)), results, first, scratch[worker]);
    };
    parallel_for(blocks, execution, task, plan.seconds_per_row() * static_cast<double>(data.rows()));
  }

  [[nodiscard]] Kept last_of_size(const Workload& workload) const {
    const std::lock_guard lock(mutex_);
    return kept_[size_class(workload.rows)];
  }

  void keep(Kept made) const {
    const std::lock_guard lock(mutex_);
    kept_[size_class(made.workload->rows)] = std::move(made);
  }

  [[nodiscard]] std::unique_ptr<PlanScratch> borrow_scratch() const {
    const std::lock_guard lock(mutex_);
    if (idle_scratch_.empty()) return std::make_unique<PlanScratch>();
    std::unique_ptr<PlanScratch> scratch = std::move(idle_scratch_.back());
    idle_scratch_.pop_back();
    return scratch;
  }

  TreeGame game_;
  mutable std::mutex mutex_;
  mutable std::array<Kept, small_batches.size() + 1> kept_;  // From the last call of each size.
  mutable std::once_flag row_plan_made_;
  mutable std::unique_ptr<const Plan<>> row_plan_;
  mutable List<std::unique_ptr<PlanScratch>> idle_scratch_;
};

}  // namespace limpid::detail::tree_shap
