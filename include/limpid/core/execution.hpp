#pragma once
#include <atomic>
#include <functional>
#include <limpid/core/types.hpp>

namespace limpid {

/// How a call runs. None of it but `first_row` can change a result.
struct Execution {
  /// 0 asks for every core. Above 1 the model is called from several threads at once and must allow that.
  int threads = 1;

  /// Receives the share of the work that is done, rising to 1, on the calling thread.
  std::function<void(double)> progress{};

  /// Once this is true, the call stops and throws `Cancelled`.
  const std::atomic<bool>* cancel = nullptr;

  /// The position of the first row in the whole data set, so that a shard draws the random numbers of its own rows.
  Index first_row = 0;
};

}  // namespace limpid
