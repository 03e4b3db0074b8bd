#pragma once
#include <algorithm>
#include <cmath>

#include <limpid/core/types.hpp>

namespace limpid::detail::math {

[[nodiscard]] inline double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

/// Returns log(1 + exp(x)), in a form that cannot overflow.
[[nodiscard]] inline double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

/// The least distance between two expectiles of one row, in the target's units. XGBoost's models are trained with it.
inline constexpr double expectile_gap = 1e-6;

}  // namespace limpid::detail::math
