#pragma once
#include <algorithm>
#include <limpid/core/execution.hpp>

namespace limpid::detail::study {

/// Deals a budget of predictions out to steps that run one after another, and reports their progress. Each step has a
/// *claim*. It gets its claim's share of what is left, so whatever one step does not spend goes to the later ones.
class Budget {
 public:
  /// `claims` is the sum of those of all steps. The execution must outlive the budget.
  Budget(Index rows, double claims, const Execution& execution)
      : left_(rows), all_claims_(claims), execution_(execution) {}

  /// Begins a step, and returns how many rows it may have predicted.
  [[nodiscard]] Index begin(double claim) {
    const double share = std::min(1.0, claim / (all_claims_ - claimed_));
    step_ = execution_.stage(claimed_ / all_claims_, (claimed_ + claim) / all_claims_);
    claimed_ += claim;
    return std::max<Index>(0, static_cast<Index>(static_cast<double>(left_) * share));
  }

  /// Returns the execution of the step that has begun.
  [[nodiscard]] const Execution& step() const { return step_; }

  void spend(Index rows) {
    left_ -= rows;
    spent_ += rows;
  }

  [[nodiscard]] Index spent() const { return spent_; }

 private:
  Index left_;
  Index spent_ = 0;
  double all_claims_;
  double claimed_ = 0;
  const Execution& execution_;
  Execution step_{};
};

}  // namespace limpid::detail::study
