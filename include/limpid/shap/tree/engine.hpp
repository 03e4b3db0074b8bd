#pragma once
#include <limpid/shap/tree/plan.hpp>

namespace limpid::detail {

/// Runs plans over rows. Which plan a call gets depends only on its number of rows, so neither threads
/// nor earlier calls change a bit of the result.
template <class = void>
class TreeShapEngine {
 public:
  explicit TreeShapEngine(TreeGame game) : game_(std::move(game)) {}

  [[nodiscard]] const TreeGame& game() const { return game_; }

  template <class = void>
  void explain(DataView data, const PairIndex& pairs, const ShapRows& results, const Execution& execution,
               const Workload& workload) const {
    if (const auto plan = pairs.size() == 0 ? kept_plan(workload) : nullptr) {
      return run(*plan, data, results, execution);
    }

    Scratch<double> tables;
    TreeCursor cursor;
    double done = 0;
    for (bool is_first = true;; is_first = false) {
      const auto plan = std::make_shared<Plan<>>(game_, pairs, workload, cursor, std::move(tables), execution);
      const double next =
          plan->is_last() ? 1 : static_cast<double>(cursor.tree) / static_cast<double>(game_.model.trees().size());
      run(*plan, data, results, stage(execution, std::exchange(done, next), next));
      if (plan->is_last()) {
        if (is_first && pairs.size() == 0) keep(plan, workload);
        return;
      }
      tables = std::move(*plan).release_tables();
    }
  }

  /// Allocates only on the first call, and when more threads than ever before are inside at once.
  template <class = void>
  void explain_row(DataView row, double* values) const {
    std::call_once(row_plan_made_, [this] {
      TreeCursor cursor;
      row_plan_ = std::make_unique<Plan<>>(game_, PairIndex(), Workload{.rows = 512, .single_rows = true}, cursor,
                                           Scratch<double>(), Execution{});
    });
    std::unique_ptr<PlanScratch> scratch = borrow_scratch();
    row_plan_->add(row, {values}, 0, *scratch);
    const std::lock_guard lock(mutex_);
    idle_scratch_.push_back(std::move(scratch));
  }

 private:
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

  [[nodiscard]] std::shared_ptr<const Plan<>> kept_plan(const Workload& workload) const {
    const std::lock_guard lock(mutex_);
    return kept_workload_ == workload ? kept_plan_ : nullptr;
  }

  void keep(std::shared_ptr<const Plan<>> plan, const Workload& workload) const {
    const std::lock_guard lock(mutex_);
    kept_plan_ = std::move(plan);
    kept_workload_ = workload;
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
  mutable std::shared_ptr<const Plan<>> kept_plan_;  // Of the last call, if one plan held all the trees.
  mutable Workload kept_workload_;
  mutable std::once_flag row_plan_made_;
  mutable std::unique_ptr<const Plan<>> row_plan_;
  mutable List<std::unique_ptr<PlanScratch>> idle_scratch_;
};

}  // namespace limpid::detail
