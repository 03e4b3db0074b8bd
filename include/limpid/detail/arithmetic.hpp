#pragma once
#include <cmath>
#include <limpid/core/types.hpp>
#include <numeric>

// Small facts about numbers that every engine needs.
namespace limpid::detail {

[[nodiscard]] constexpr Index ceil_div(Index total, Index part) { return (total + part - 1) / part; }
[[nodiscard]] constexpr Index round_up(Index total, Index part) { return ceil_div(total, part) * part; }

/// Returns 0, 1, ..., `count` - 1.
[[nodiscard]] inline List<Index> first_indices(Index count) {
  List<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// Returns whether the values are equal or both missing.
[[nodiscard]] inline bool is_same_value(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

/// Trees keep category codes in 32 bits, so there are at most this many.
inline constexpr Index max_codes = Index{1} << 31;

/// Returns whether `value` can stand for one of `count` categories or classes: a whole number from 0 to `count` - 1.
[[nodiscard]] inline bool is_code(double value, Index count = max_codes) {
  return value >= 0 && value < static_cast<double>(count) && value == std::floor(value);
}

}  // namespace limpid::detail
