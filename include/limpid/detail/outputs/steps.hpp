#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/maps/apply.hpp>
#include <limpid/detail/maps/check.hpp>
#include <limpid/models/output_step.hpp>
#include <numeric>

// This engine holds what happens to a model's outputs.
//
//   steps.hpp         checks and applies output steps
//   shape.hpp         tells which way a link goes, and whether it is smooth or a straight line
//   rounding.hpp      carries a bound on a library's rounding through output steps
//   row_errors.hpp    does the same for one row, and far more tightly
//   average_impl.hpp  defines `average`, with merged_trees.hpp and recoding.hpp
namespace limpid::detail::outputs {

/// Returns the maps that one output goes through.
[[nodiscard]] inline std::span<const ValueMap> maps_of(const OutputStep& step, Index output) {
  if (step.maps.empty()) return {};
  return step.maps[step.maps.size() == 1 ? 0 : output];
}

/// The largest value is subtracted first, so that no exponential overflows.
inline void apply_softmax(double* values, Index outputs) {
  const double largest = *std::max_element(values, values + outputs);
  double total = 0;
  for (Index k = 0; k < outputs; ++k) {
    values[k] = std::exp(values[k] - largest);
    total += values[k];
  }
  for (Index k = 0; k < outputs; ++k) values[k] /= total;
}

inline void apply_balance(Balance balance, double* values, Index outputs) {
  if (balance == Balance::softmax) apply_softmax(values, outputs);
  if (balance != Balance::normalise) return;
  const double total = std::accumulate(values, values + outputs, 0.0);
  for (Index k = 0; k < outputs; ++k) values[k] = total != 0 ? values[k] / total : 1 / static_cast<double>(outputs);
}

/// Sends `rows` rows of `outputs` values, stored one after another, through steps that `check_steps` has passed.
LIMPID_DEFERRED
void apply_steps(const List<OutputStep>& steps, double* values, Index rows, Index outputs) {
  for (const OutputStep& step : steps) {
    for (Index k = 0; k < outputs; ++k) maps::map_all(maps_of(step, k), values + k, rows, outputs);
    if (step.balance == Balance::none) continue;
    for (Index row = 0; row < rows; ++row) apply_balance(step.balance, values + row * outputs, outputs);
  }
}

/// Requires the steps to suit a model with this many outputs. This is cheap enough for every batch.
inline void require_steps_fit(const char* function, const List<OutputStep>& steps, Index outputs) {
  for (Index s = 0; s < steps.size(); ++s) {
    const Index lists = steps[s].maps.size();
    if (lists > 1 && lists != outputs) {
      fail(function, "output step ", s, " has maps for ", lists, " outputs, but the model has ", outputs);
    }
    if (steps[s].balance != Balance::none && outputs == 1) {
      fail(function, "output step ", s, " balances the outputs against each other, but the model has only one");
    }
  }
}

/// Requires every map to be sound, and the steps to suit a model with this many outputs, which is 0 if not known.
LIMPID_DEFERRED
void check_steps(const char* function, const List<OutputStep>& steps, Index outputs) {
  if (outputs > 0) require_steps_fit(function, steps, outputs);
  for (Index s = 0; s < steps.size(); ++s) {
    for (const List<ValueMap>& list : steps[s].maps) maps::check_maps(function, concat("output step ", s), list);
  }
}

}  // namespace limpid::detail::outputs
