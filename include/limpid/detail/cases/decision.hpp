#pragma once
#include <algorithm>
#include <cassert>
#include <cmath>
#include <limpid/detail/checks.hpp>
#include <optional>

namespace limpid::detail::cases {

/// How a model's outputs become a class. One output is above a cutoff (class 1) or not (class 0). If there are several
/// outputs and the caller names none, the class is the largest of them instead.
class Decision {
 public:
  Decision(const char* function, Index outputs, std::optional<Index> output, double cutoff)
      : outputs_(outputs),
        output_(checked_index(function, "output", output.value_or(0), outputs)),
        is_by_largest_(outputs > 1 && !output),
        cutoff_(cutoff) {}

  [[nodiscard]] Index classes() const { return is_by_largest_ ? outputs_ : 2; }
  [[nodiscard]] bool is_by_largest() const { return is_by_largest_; }

  /// Returns the output that speaks for a class: the class's own, or the one that the cutoff is about.
  [[nodiscard]] Index output_for(Index of_class) const { return is_by_largest_ ? of_class : output_; }

  [[nodiscard]] Index class_of(const double* outputs) const {
    if (is_by_largest_) return std::max_element(outputs, outputs + outputs_) - outputs;
    return outputs[output_] > cutoff_ ? 1 : 0;
  }

  /// Returns how far the outputs are inside a class, which is negative outside it.
  [[nodiscard]] double lead(const double* outputs, Index of_class) const {
    assert(of_class >= 0 && of_class < classes());
    if (!is_by_largest_) return of_class == 1 ? outputs[output_] - cutoff_ : cutoff_ - outputs[output_];
    double rival = -infinity;
    for (Index k = 0; k < outputs_; ++k) {
      if (k != of_class) rival = std::max(rival, outputs[k]);
    }
    return outputs[of_class] - rival;
  }

 private:
  Index outputs_;
  Index output_;
  bool is_by_largest_;
  double cutoff_;
};

inline void require_finite_cutoff(const char* function, double cutoff) {
  if (!std::isfinite(cutoff)) fail(function, "the cutoff is ", cutoff);
}

/// Refuses a cutoff that the caller set for a decision which does not look at it.
inline void refuse_unused_cutoff(const char* function, const Decision& decision, bool is_cutoff_set) {
  refuse_option(function, is_cutoff_set && decision.is_by_largest(), "cutoff",
                "where the class is the largest of several outputs; say with `output` which one it is about");
}

}  // namespace limpid::detail::cases
