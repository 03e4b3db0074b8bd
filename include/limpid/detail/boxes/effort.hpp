#pragma once
#include <limpid/detail/parallel.hpp>

// overview.hpp says how the engine works, and defines its words.
namespace limpid::detail::boxes {

/// The work that one or more searches may still do.
class Effort {
 public:
  /// The execution must outlive it.
  Effort(Index limit, const Execution& execution) : limit_(limit), execution_(&execution) {}

  /// @throws Cancelled on request.
  void spend(Index visits) {
    check_cancel(*execution_);
    used_ += visits;
  }

  [[nodiscard]] Index used() const { return used_; }
  [[nodiscard]] Index left() const { return std::max<Index>(0, limit_ - used_); }

  /// Returns an effort of at most `visits` of what is left. Spend what it has used afterwards.
  [[nodiscard]] Effort part(Index visits) const { return {std::min(visits, left()), *execution_}; }

 private:
  Index limit_;
  Index used_ = 0;
  const Execution* execution_;
};

}  // namespace limpid::detail::boxes
