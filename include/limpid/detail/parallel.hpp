#pragma once
#include <algorithm>
#include <condition_variable>
#include <exception>
#include <limpid/core/errors.hpp>
#include <limpid/core/execution.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/checks.hpp>
#include <mutex>
#include <thread>

namespace limpid::detail {

/// The most workers that `parallel_for` uses, for sizing their scratch memory.
[[nodiscard]] inline Index worker_count(const Execution& execution, Index tasks) {
  require_at_least("Execution", "threads", execution.threads, 0);
  if (tasks <= 1) return 1;
  const Index threads = execution.threads > 0 ? execution.threads : Index{std::thread::hardware_concurrency()};
  return std::max<Index>(1, std::min(threads, tasks));
}

inline void check_cancel(const Execution& execution) {
  if (execution.cancel != nullptr && execution.cancel->load()) throw Cancelled();
}

/// For work whose share of the job is not known.
[[nodiscard]] inline Execution without_progress(const Execution& whole) {
  return {.threads = whole.threads, .cancel = whole.cancel, .first_row = whole.first_row};
}

/// Does what `Execution::stage` does, but calls the caller's own function and not a copy. `whole` must outlive it.
[[nodiscard]] inline Execution stage(const Execution& whole, double from, double to) {
  Execution borrowed = without_progress(whole);
  if (whole.progress) borrowed.progress = std::cref(whole.progress);
  return borrowed.stage(from, to);
}

/// Stage `index` of `count` equal ones.
[[nodiscard]] inline Execution nth_stage(const Execution& whole, Index index, Index count) {
  return stage(whole, static_cast<double>(index) / static_cast<double>(count),
               static_cast<double>(index + 1) / static_cast<double>(count));
}

/// For work inside a task: one thread, no progress, the same cancel flag.
[[nodiscard]] inline Execution serial(const Execution& whole) {
  return {.cancel = whole.cancel, .first_row = whole.first_row};
}

/// Does task number `task` as worker number `worker`. No two run at once under the same worker number.
using TaskBody = std::function<void(Index task, Index worker)>;

/// Threads live for one loop: a static pool would hang in a process that forks.
LIMPID_DEFERRED
class ParallelLoop {
 public:
  static constexpr std::chrono::duration<double> serial_time{1e-3};

  ParallelLoop(Index tasks, const Execution& execution, const TaskBody& task)
      : tasks_(tasks), execution_(execution), task_(task) {}

  void run(Index workers, bool helpers_wait) {
    List<std::thread> helpers;
    guarded(tasks_, [&] {
      for (Index worker = 1; worker < workers; ++worker) {
        helpers.emplace_back([this, worker, helpers_wait] {
          if (helpers_wait) {
            std::unique_lock lock(mutex_);
            wake_.wait_for(lock, serial_time, [this] { return finished_; });
          }
          work(worker);
        });
      }
    });
    work(0);
    {
      const std::lock_guard lock(mutex_);
      finished_ = true;
    }
    wake_.notify_all();
    for (std::thread& helper : helpers) helper.join();
    if (failure_) std::rethrow_exception(failure_);
    if (execution_.progress) execution_.progress(1);
  }

 private:
  void work(Index worker) {
    for (Index task = next_++; task < tasks_; task = next_++) {
      guarded(task, [&] {
        check_cancel(execution_);
        task_(task, worker);
        const Index done = ++done_;
        if (worker == 0 && execution_.progress && done < tasks_) {
          execution_.progress(static_cast<double>(done) / static_cast<double>(tasks_));
        }
      });
    }
  }

  /// Keeps the earliest task's exception, which is the one that a single thread would meet.
  template <class Step>
  void guarded(Index task, const Step& step) {
    try {
      step();
    } catch (...) {
      next_ = tasks_;
      const std::lock_guard lock(mutex_);
      if (!failure_ || task < failed_task_) {
        failure_ = std::current_exception();
        failed_task_ = task;
      }
    }
  }

  Index tasks_;
  const Execution& execution_;
  const TaskBody& task_;
  std::atomic<Index> next_ = 0;
  std::atomic<Index> done_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool finished_ = false;
  std::exception_ptr failure_;
  Index failed_task_ = 0;
};

/// Runs tasks 0 to `tasks` - 1, with progress and cancellation, and passes exceptions on. A job under a millisecond
/// stays on the calling thread: by the estimate `seconds` if there is one, or else because helpers start that late.
LIMPID_DEFERRED
void parallel_for(Index tasks, const Execution& execution, const TaskBody& task, double seconds = missing) {
  const Index workers = worker_count(execution, tasks);
  const bool is_short = seconds < ParallelLoop<>::serial_time.count();
  ParallelLoop<>(tasks, execution, task).run(is_short ? 1 : workers, std::isnan(seconds));
}

}  // namespace limpid::detail
