#pragma once
#include <algorithm>
#include <cassert>
#include <cmath>
#include <limpid/detail/math/link_functions.hpp>
#include <limpid/detail/outputs/steps.hpp>
#include <limpid/models/link.hpp>

namespace limpid {
namespace detail::trees {

inline void apply_expectiles(double* values, Index outputs) {
  for (Index k = 1; k < outputs; ++k) values[k] = values[k - 1] + math::softplus(values[k]) + math::expectile_gap;
}

/// Applies all of a link but its steps to one row.
LIMPID_DEFERRED
void apply_function(const Link& link, double* values, Index outputs) {
  const auto each = [=](auto function) {
    for (Index k = 0; k < outputs; ++k) values[k] = function(values[k]);
  };
  each([scale = link.scale](double m) { return m * scale; });
  switch (link.kind) {
    case LinkKind::identity: return;
    case LinkKind::sigmoid: return each([](double m) { return math::sigmoid(m); });
    case LinkKind::softmax: return outputs::apply_softmax(values, outputs);
    case LinkKind::exp: return each([](double m) { return std::exp(m); });
    case LinkKind::negative_exp: return each([](double m) { return -std::exp(m); });
    case LinkKind::softplus: return each([](double m) { return math::softplus(m); });
    case LinkKind::signed_square: return each([](double m) { return m * std::abs(m); });
    case LinkKind::step: return each([](double m) { return m > 0 ? 1.0 : 0.0; });
    case LinkKind::sorted: return std::sort(values, values + outputs);
    case LinkKind::expectiles: return apply_expectiles(values, outputs);
    case LinkKind::mean_and_variance:
      assert(outputs == 2);
      values[1] = std::exp(2 * values[1]);
      return;
  }
}

}  // namespace detail::trees

LIMPID_ENTRY
void Link::apply(double* values, Index outputs) const { apply_to_rows(values, 1, outputs); }

LIMPID_ENTRY
void Link::apply_to_rows(double* values, Index rows, Index outputs) const {
  if (is_identity()) return;
  for (Index row = 0; row < rows; ++row) detail::trees::apply_function(*this, values + row * outputs, outputs);
  if (!steps.empty()) detail::outputs::apply_steps(steps, values, rows, outputs);
}

}  // namespace limpid
