#pragma once
#include <cmath>
#include <limpid/detail/outputs/steps.hpp>
#include <numeric>

// Follows the errors of one row through output steps. A bound for all rows, as in rounding.hpp, must take the steepest
// part of a calibration, and is often a thousand times as wide.
namespace limpid::detail::outputs {

/// Sends one answer and its error through a map.
LIMPID_DEFERRED
void follow_map(const ValueMap& map, double roundoff, double& answer, double& error) {
  const double centre = maps::mapped(map, answer);
  double spread = 0;
  // A neighbour outside the map's domain gives NaN, which fmax leaves out.
  for (const double beside : {answer - error, answer + error}) {
    spread = std::fmax(spread, std::abs(maps::mapped(map, beside) - centre));
  }
  answer = centre;
  error = spread + roundoff * std::abs(centre);
}

/// Sends one row's answers and their errors through a balance.
inline void follow_balance(Balance balance, double* answers, double* errors, Index count) {
  if (balance == Balance::none) return;
  const double total_error = std::accumulate(errors, errors + count, 0.0);
  const double least_total = std::abs(std::accumulate(answers, answers + count, 0.0)) - total_error;
  apply_balance(balance, answers, count);
  if (total_error == 0) return;
  for (Index k = 0; k < count; ++k) {
    if (balance == Balance::softmax) {
      errors[k] = answers[k] * std::expm1(2 * total_error);
    } else {
      errors[k] = least_total > 0 ? (errors[k] + std::abs(answers[k]) * total_error) / least_total : 1;
    }
  }
}

/// Applies the steps to the `count` answers of one row, and to how far each may be off. Every map adds the share
/// `roundoff` of its result.
LIMPID_DEFERRED
void follow_steps(const List<OutputStep>& steps, double roundoff, double* answers, double* errors, Index count) {
  for (const OutputStep& step : steps) {
    for (Index k = 0; k < count; ++k) {
      for (const ValueMap& map : maps_of(step, k)) follow_map(map, roundoff, answers[k], errors[k]);
    }
    follow_balance(step.balance, answers, errors, count);
  }
}

}  // namespace limpid::detail::outputs
