#pragma once
#include <atomic>
#include <functional>
#include <limpid/core/types.hpp>

namespace limpid {

/// How a call runs. None of it but `first_row` can change a result.
struct Execution {
  /// How many threads work; 0 asks for every core. With several, the model is called from all of them at once and must
  /// allow that.
  int threads = 1;

  /// Receives the share of the work that is done, rising to 1, on the calling thread.
  std::function<void(double)> progress{};

  /// Once this is true, the call stops and throws `Cancelled`.
  const std::atomic<bool>* cancel = nullptr;

  /// The position of the first row in the whole data set, so that a shard draws the random numbers of its own rows.
  /// A method that explains one row takes it as that row's number.
  Index first_row = 0;

  /// Returns the execution for one stage of a larger job: as the stage goes from 0 to 1, a copy of `progress` receives
  /// `from` to `to`. For a job of two calls, give them `whole.stage(0, 0.8)` and `whole.stage(0.8, 1)`.
  [[nodiscard]] Execution stage(double from, double to) const {
    Execution part{.threads = threads, .cancel = cancel, .first_row = first_row};
    if (progress) {
      part.progress = [report = progress, from, to](double done) { report(done < 1 ? from + (to - from) * done : to); };
    }
    return part;
  }
};

}  // namespace limpid
