#pragma once
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace limpid::detail::math {

/// Returns the last double for which `holds` is true, given that it is at `low`, is not at `high`, and changes once
/// between them. It halves the doubles between the two, and not their distance, so it takes at most 64 steps.
template <class Test>
[[nodiscard]] double last_where(double low, double high, const Test& holds) {
  const auto rank_of = [](double x) { return std::bit_cast<std::int64_t>(std::abs(x)) * (x < 0 ? -1 : 1); };
  while (rank_of(low) + 1 < rank_of(high)) {
    const std::int64_t rank = std::midpoint(rank_of(low), rank_of(high));
    const double middle = rank < 0 ? -std::bit_cast<double>(-rank) : std::bit_cast<double>(rank);
    if (holds(middle)) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace limpid::detail::math
