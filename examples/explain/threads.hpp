#pragma once
#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <limpid/core/execution.hpp>
#include <thread>

namespace explain {

/// Calls `task(0)` to `task(count - 1)` on the execution's threads, and reports progress from the calling one. If tasks
/// throw, it passes on the exception of the earliest, which is the one that a single thread would meet.
inline void run_on_threads(limpid::Index count, const limpid::Execution& execution,
                           const std::function<void(limpid::Index)>& task) {
  using limpid::Index;
  std::atomic<Index> next = 0;
  std::atomic<Index> done = 0;
  limpid::List<std::exception_ptr> failures(count);
  const auto work = [&](bool reports_progress) {
    for (Index i = next++; i < count; i = next++) {
      try {
        task(i);
      } catch (...) {
        failures[i] = std::current_exception();
        next = count;
      }
      const double share = static_cast<double>(++done) / static_cast<double>(count);
      if (reports_progress && execution.progress) execution.progress(share);
    }
  };

  const Index threads = execution.threads > 0 ? execution.threads : Index{std::thread::hardware_concurrency()};
  limpid::List<std::future<void>> others;
  for (Index t = 1; t < std::min(threads, count); ++t) others.push_back(std::async(std::launch::async, work, false));
  work(true);
  for (std::future<void>& other : others) other.get();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace explain
