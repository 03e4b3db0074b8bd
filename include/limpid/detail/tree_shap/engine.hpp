#pragma once
#include <limpid/detail/tree_shap/plan.hpp>
#include <limpid/detail/tree_shap/sharing.hpp>
#include <limpid/detail/tree_shap/small_batches.hpp>

// overview.hpp says how this folder works, and defines its words.
namespace limpid::detail::tree_shap {

/// Makes plans for one game, and runs them over rows. Which plans a call gets depends only on its workload, so neither
/// threads nor earlier calls change a bit of the result. Any number of threads may use it, and it takes no lock.
LIMPID_DEFERRED
class Engine {
 public:
  /// `kernels` are those of the game, without pairs.
  Engine(TreeGame game, const Kernels& kernels) : game_(std::move(game)), kernels_(kernels) {
    if (game_.strata) delegate_ = kernels.make_strata_engine(game_, kernels);
  }

  [[nodiscard]] const TreeGame& game() const { return game_; }
  [[nodiscard]] const Kernels& kernels() const { return kernels_; }

  /// Returns the workload that serves a call for the values of this many rows.
  [[nodiscard]] Workload workload_for(Index rows, bool is_only_call) const {
    if (delegate_) return delegate_->workload_for(rows, is_only_call);
    const std::size_t position = size_class(rows);
    if (position == small_batches.size()) return {.rows = rows};
    const Index planned = small_batches[position].planned_rows;
    if (is_only_call) return {.rows = std::min(rows, planned)};
    if (rows <= most_rows_one_by_one) return row_workload_;
    const auto estimate = [this](MadeOnDemand<Estimate>& kept, const Workload& workload) {
      return kept.get([&] { return std::make_unique<Estimate>(estimate_later_call(game_, workload)); });
    };
    return cheaper_workload(rows, planned, estimate(batch_estimates_[position], {.rows = planned}),
                            estimate(row_estimate_, row_workload_));
  }

  /// Writes the values of a batch, laid out as in `ShapValues::values`.
  ///
  /// A first call is fastest if each plan takes over the memory of the one before. So its plan is kept for the next
  /// call only if there is just one. When the workload does repeat, several are kept, if they are small enough.
  void explain(const DataView& data, double* values, const Execution& execution, const Workload& workload) const {
    if (delegate_) return delegate_->explain(data, values, execution, workload);
    const Batch batch{.data = data, .results = {.values = values}, .execution = execution};
    if (workload.single_rows) return explain_few(batch, workload);
    Latest<KeptPlans>& latest = kept_[size_class(workload.rows)];
    const std::shared_ptr<const KeptPlans> last = latest.load();
    const bool is_repeated = last != nullptr && last->workload == workload;
    if (is_repeated && !last->plans.empty()) {
      double progress = 0;
      for (const auto& plan : last->plans) run(*plan, batch, progress);
      game_.add_offset_values(data, values);
      return;
    }
    const PlanRequest request{.game = game_, .kernels = kernels_, .workload = workload};
    auto made = std::make_shared<KeptPlans>();
    made->workload = workload;
    made->plans = plan_and_run(request, batch, is_repeated ? most_kept_bytes / game_.siblings : 0);
    latest.store(std::move(made));
    game_.add_offset_values(data, values);
  }

  /// Writes the values of a batch and those of its pairs. It keeps no plan, since the next call may want other pairs.
  void explain_with_pairs(const DataView& data, const PairIndex& pairs, const ResultRows& results,
                          const Execution& execution, const Workload& workload) const {
    if (pairs.size() == 0) return explain(data, results.values, execution, workload);
    const Kernels kernels = game_.is_interventional() ? interventional_kernels</*WithPairs=*/true>()
                                                      : path_dependent_kernels</*WithPairs=*/true>();
    const PlanRequest request{.game = game_, .kernels = kernels, .workload = workload, .pairs = &pairs};
    plan_and_run(request, {.data = data, .results = results, .execution = execution}, /*room=*/0);
    game_.add_offset_values(data, results.values);
  }

  /// Writes the values of one row. It allocates only until the plan is made, and when more threads than ever before
  /// are inside at once.
  void explain_row(const DataView& row, double* values) const {
    if (delegate_) return delegate_->explain_row(row, values);
    const Plan<>& plan = row_plan();
    const typename Pool<PlanScratch>::Loan scratch(row_scratch_);
    plan.add(row, {.values = values}, 0, scratch.item());
    game_.add_offset_values(row, values);
  }

 private:
  using Plans = List<std::unique_ptr<Plan<>>>;

  /// What remains of the last call in a class of sizes.
  struct KeptPlans {
    Workload workload;
    Plans plans;  // They cover all the trees, or there are none and the entry only lets a repeat be noticed.
  };

  struct Batch {
    const DataView& data;
    ResultRows results;
    const Execution& execution;
  };

  [[nodiscard]] std::unique_ptr<Plan<>> make_row_plan(const Workload& workload) const {
    const PlanRequest request{.game = game_, .kernels = kernels_, .workload = workload};
    TreeCursor cursor;
    return std::make_unique<Plan<>>(request, cursor, simd::Scratch<double>(), Execution{});
  }

  [[nodiscard]] const Plan<>& row_plan() const {
    return row_plan_.get([this] { return make_row_plan(row_workload_); });
  }

  /// Takes a small batch through the plan for single rows. Only tests and benchmarks ask for another than the kept one.
  void explain_few(const Batch& batch, const Workload& workload) const {
    check_cancel(batch.execution);
    const std::unique_ptr<Plan<>> forced = workload == row_workload_ ? nullptr : make_row_plan(workload);
    const Plan<>& plan = forced != nullptr ? *forced : row_plan();
    for_each_block(plan, batch.data, batch.execution, [&](const DataView& block, Index first, Index /*worker*/) {
      const typename Pool<PlanScratch>::Loan scratch(row_scratch_);
      plan.add(block, batch.results, first, scratch.item());
    });
    game_.add_offset_values(batch.data, batch.results.values);
  }

  /// Makes and runs one plan after another. Returns them if there is only one and the game has no siblings, or if they
  /// fit in `room` bytes together, and otherwise none.
  static Plans plan_and_run(const PlanRequest& request, const Batch& batch, Index room) {
    assert(!request.workload.single_rows);
    Plans kept;
    Index bytes = 0;
    double progress = 0;
    simd::Scratch<double> spare_tables;
    TreeCursor cursor;
    for (bool is_done = false; !is_done;) {
      auto plan = std::make_unique<Plan<>>(request, cursor, std::exchange(spare_tables, {}), batch.execution);
      run(*plan, batch, progress);
      is_done = plan->is_last();
      bytes += plan->bytes();
      if ((plan->is_first() && is_done && request.game.siblings == 1) || bytes <= room) {
        kept.push_back(std::move(plan));
      } else {
        kept.clear();
        spare_tables = std::move(*plan).release_tables();
      }
    }
    return kept;
  }

  /// Returns a size of block that the plan takes, and that gives each worker about as many blocks.
  [[nodiscard]] static Index even_block_rows(const Plan<>& plan, Index rows, Index workers) {
    constexpr Index row_step = 16;  // Smaller steps would leave more lanes empty, and larger ones workers idle.
    const Index blocks = round_up(ceil_div(rows, plan.block_rows()), workers);
    return std::min(plan.block_rows(), round_up(ceil_div(rows, blocks), row_step));
  }

  /// Calls `add(block, first row, worker)` for blocks of the size that suits the plan.
  template <class Add>
  static void for_each_block(const Plan<>& plan, const DataView& data, const Execution& execution, const Add& add) {
    const Index rows = data.rows();
    const Index block_rows = even_block_rows(plan, rows, worker_count(execution, rows));
    const auto add_block = [&](Index block, Index worker) {
      const Index first = block * block_rows;
      add(data.slice(first, std::min(block_rows, rows - first)), first, worker);
    };
    parallel_for(ceil_div(rows, block_rows), execution, add_block, plan.seconds_per_row() * static_cast<double>(rows));
  }

  /// Takes the whole batch through one plan, and moves `progress` on from the end of the plan before.
  static void run(const Plan<>& plan, const Batch& batch, double& progress) {
    const Execution execution = stage(batch.execution, progress, plan.progress());
    List<PlanScratch> scratch(worker_count(execution, batch.data.rows()));
    for_each_block(plan, batch.data, execution, [&](const DataView& block, Index first, Index worker) {
      plan.add(block, batch.results, first, scratch[worker]);
    });
    progress = plan.progress();
  }

  TreeGame game_;
  Kernels kernels_;
  std::unique_ptr<const Delegate> delegate_;  // It does all the work of a game with strata.
  Workload row_workload_ = row_by_row();      // The first look at the CPU takes a lock, so it is not left to a call.
  mutable std::array<Latest<KeptPlans>, size_classes> kept_;
  mutable std::array<MadeOnDemand<Estimate>, small_batches.size()> batch_estimates_;
  mutable MadeOnDemand<Estimate> row_estimate_;
  mutable MadeOnDemand<Plan<>> row_plan_;
  mutable Pool<PlanScratch> row_scratch_;
};

}  // namespace limpid::detail::tree_shap
