#pragma once
#include <algorithm>
#include <cassert>
#include <limpid/core/types.hpp>
#include <optional>

namespace limpid::detail::cases {

/// How a model's outputs become a class. One output is above a cutoff or within a range (class 1), or it is not (class
/// 0). With neither a cutoff nor a range, the class is the largest of the outputs.
struct Decision {
  Index outputs = 1;
  Index output = 0;  ///< The one that the cutoff or the range is about.
  std::optional<double> cutoff{};
  std::optional<Range> range{};

  [[nodiscard]] bool is_by_largest() const { return !cutoff && !range; }
  [[nodiscard]] Index classes() const { return is_by_largest() ? outputs : 2; }

  /// Returns the output that speaks for a class: the class's own, or the one that the cutoff is about.
  [[nodiscard]] Index output_for(Index of_class) const { return is_by_largest() ? of_class : output; }

  [[nodiscard]] Index class_of(const double* answer) const {
    if (cutoff) return answer[output] > *cutoff ? 1 : 0;
    if (range) return answer[output] >= range->lower && answer[output] <= range->upper ? 1 : 0;
    return std::max_element(answer, answer + outputs) - answer;
  }

  /// Returns how far an answer is inside a class, which is negative outside it.
  [[nodiscard]] double lead(const double* answer, Index of_class) const {
    assert(of_class >= 0 && of_class < classes());
    if (cutoff) return of_class == 1 ? answer[output] - *cutoff : *cutoff - answer[output];
    if (range) {
      const double depth = std::min(answer[output] - range->lower, range->upper - answer[output]);
      return of_class == 1 ? depth : -depth;
    }
    double rival = -infinity;
    for (Index k = 0; k < outputs; ++k) {
      if (k != of_class) rival = std::max(rival, answer[k]);
    }
    return answer[of_class] - rival;
  }
};

}  // namespace limpid::detail::cases
