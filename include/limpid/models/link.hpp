#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/core/types.hpp>
#include <limpid/detail/math/link_functions.hpp>

namespace limpid {

enum class LinkKind {
  identity,
  sigmoid,  ///< Of each output.
  softmax,  ///< Across the outputs.
  exp,
  negative_exp,       ///< -exp(m): an isolation forest's score.
  softplus,           ///< log(1 + exp(m)).
  signed_square,      ///< m * |m|.
  step,               ///< 1 where m > 0, else 0.
  sorted,             ///< The outputs in rising order: quantiles that cannot cross.
  expectiles,         ///< The first output as it is; each later one adds softplus(m) + 1e-6 to the one before.
  mean_and_variance,  ///< The second output becomes exp(2 m).
};

/// Turns a tree ensemble's margins into its predictions.
struct Link {
  LinkKind kind = LinkKind::identity;
  double scale = 1;  ///< Multiplies the margin first.

  bool operator==(const Link&) const = default;

  [[nodiscard]] bool is_identity() const { return *this == Link{}; }

  /// In place, on the outputs of one row.
  void apply(double* values, Index outputs) const {
    double* const end = values + outputs;
    const auto each = [&](auto function) { std::transform(values, end, values, function); };
    each([this](double m) { return m * scale; });
    switch (kind) {
      case LinkKind::identity: return;
      case LinkKind::sigmoid: return each(detail::math::sigmoid);
      case LinkKind::exp: return each([](double m) { return std::exp(m); });
      case LinkKind::negative_exp: return each([](double m) { return -std::exp(m); });
      case LinkKind::softplus: return each(detail::math::softplus);
      case LinkKind::signed_square: return each([](double m) { return m * std::abs(m); });
      case LinkKind::step: return each([](double m) { return m > 0 ? 1.0 : 0.0; });
      case LinkKind::sorted: return std::sort(values, end);
      case LinkKind::mean_and_variance: values[1] = std::exp(2 * values[1]); return;
      case LinkKind::expectiles:
        for (Index k = 1; k < outputs; ++k) {
          values[k] = values[k - 1] + detail::math::softplus(values[k]) + detail::math::expectile_gap;
        }
        return;
      case LinkKind::softmax: {
        const double largest = *std::max_element(values, end);
        double total = 0;
        for (Index k = 0; k < outputs; ++k) total += values[k] = std::exp(values[k] - largest);
        return each([total](double e) { return e / total; });
      }
    }
  }

  /// In place, on every row.
  void apply_to_rows(double* values, Index rows, Index outputs) const {
    if (is_identity()) return;
    for (Index row = 0; row < rows; ++row) apply(values + row * outputs, outputs);
  }
};

}  // namespace limpid
