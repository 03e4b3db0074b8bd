#pragma once
#include <algorithm>
#include <cassert>
#include <cmath>
#include <limpid/detail/math/link_functions.hpp>
#include <limpid/models/link.hpp>

namespace limpid {
namespace detail::trees {

/// The largest margin is subtracted first, so that no exponential overflows.
inline void apply_softmax(double* values, Index outputs) {
  const double largest = *std::max_element(values, values + outputs);
  double total = 0;
  for (Index k = 0; k < outputs; ++k) {
    values[k] = std::exp(values[k] - largest);
    total += values[k];
  }
  for (Index k = 0; k < outputs; ++k) values[k] /= total;
}

inline void apply_expectiles(double* values, Index outputs) {
  for (Index k = 1; k < outputs; ++k) values[k] = values[k - 1] + math::softplus(values[k]) + math::expectile_gap;
}

}  // namespace detail::trees

LIMPID_ENTRY
void Link::apply(double* values, Index outputs) const {
  const auto each = [=](auto function) {
    for (Index k = 0; k < outputs; ++k) values[k] = function(values[k]);
  };
  each([this](double m) { return m * scale; });
  switch (kind) {
    case LinkKind::identity: return;
    case LinkKind::sigmoid: return each([](double m) { return detail::math::sigmoid(m); });
    case LinkKind::softmax: return detail::trees::apply_softmax(values, outputs);
    case LinkKind::exp: return each([](double m) { return std::exp(m); });
    case LinkKind::negative_exp: return each([](double m) { return -std::exp(m); });
    case LinkKind::softplus: return each([](double m) { return detail::math::softplus(m); });
    case LinkKind::signed_square: return each([](double m) { return m * std::abs(m); });
    case LinkKind::step: return each([](double m) { return m > 0 ? 1.0 : 0.0; });
    case LinkKind::sorted: return std::sort(values, values + outputs);
    case LinkKind::expectiles: return detail::trees::apply_expectiles(values, outputs);
    case LinkKind::mean_and_variance:
      assert(outputs == 2);
      values[1] = std::exp(2 * values[1]);
      return;
  }
}

LIMPID_ENTRY
void Link::apply_to_rows(double* values, Index rows, Index outputs) const {
  if (is_identity()) return;
  for (Index row = 0; row < rows; ++row) apply(values + row * outputs, outputs);
}

}  // namespace limpid
