#pragma once
#include <algorithm>
#include <limpid/core/errors.hpp>
#include <limpid/core/types.hpp>
#include <limpid/detail/checks.hpp>
#include <optional>

namespace limpid::detail::cases {

/// How a model's outputs become a class: by one output being above a cutoff (class 1) or not (class 0), or, if there
/// are several outputs and none is named, by the largest.
class Decision {
 public:
  Decision(const char* function, Index outputs, std::optional<Index> output, double cutoff)
      : outputs_(outputs),
        output_(checked_index(function, "output", output.value_or(0), outputs)),
        by_largest_(outputs > 1 && !output),
        cutoff_(cutoff) {}

  [[nodiscard]] Index classes() const { return by_largest_ ? outputs_ : 2; }
  [[nodiscard]] bool is_by_largest() const { return by_largest_; }
  [[nodiscard]] Index output() const { return output_; }

  [[nodiscard]] Index class_of(const double* outputs) const {
    return by_largest_ ? std::max_element(outputs, outputs + outputs_) - outputs
                       : static_cast<Index>(outputs[output_] > cutoff_);
  }

  /// How far the outputs are inside a class; negative outside it.
  [[nodiscard]] double lead(const double* outputs, Index of_class) const {
    if (!by_largest_) return of_class == 1 ? outputs[output_] - cutoff_ : cutoff_ - outputs[output_];
    double rival = -infinity;
    for (Index k = 0; k < outputs_; ++k) rival = k == of_class ? rival : std::max(rival, outputs[k]);
    return outputs[of_class] - rival;
  }

 private:
  Index outputs_;
  Index output_;
  bool by_largest_;
  double cutoff_;
};

}  // namespace limpid::detail::cases
