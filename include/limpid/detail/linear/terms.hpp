#pragma once
#include <limpid/core/description.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/detail/outputs/steps.hpp>

// Asks for a model's `AdditiveTerms`, and carries them through affine maps.
namespace limpid::detail::linear {

/// Resizes `terms`, fills it with those of `rows`, and checks its shape.
LIMPID_DEFERRED
void fill_terms(const char* function, const AdditiveTerms& sum, const Matrix& rows, Matrix& terms) {
  sum.fill(rows, terms);
  const Index due = sum.intercepts.size() * rows.cols();
  if (terms.rows() != rows.rows() || terms.cols() != due) {
    fail<ModelError>(function, "the model's `additive` made ", terms.rows(), " rows of ", terms.cols(),
                     " terms, where ", rows.rows(), " rows of ", due, " were due");
  }
}

/// Returns the constant by which affine maps, in turn, multiply a value.
[[nodiscard]] inline double slope_of(std::span<const ValueMap> affine_maps) {
  double slope = 1;
  for (const ValueMap& map : affine_maps) slope = slope / map.numbers[1] * map.numbers[2];
  return slope;
}

/// Returns the terms of the predictions that `link` makes of a sum, or null unless the link is affine.
LIMPID_DEFERRED
[[nodiscard]] std::shared_ptr<const AdditiveTerms> linked_terms(const std::shared_ptr<const AdditiveTerms>& sum,
                                                                const Link& link) {
  if (sum == nullptr || link.is_identity()) return sum;
  if (!outputs::is_affine(link)) return nullptr;
  const Index outputs = sum->intercepts.size();
  List<double> factors(outputs, link.scale);
  for (const OutputStep& step : link.steps) {
    for (Index k = 0; k < outputs; ++k) factors[k] *= slope_of(outputs::maps_of(step, k));
  }
  const auto linked = std::make_shared<AdditiveTerms>(*sum);
  link.apply(linked->intercepts.data(), outputs);
  for (Index k = 0; k < linked->slopes.rows(); ++k) linked->slopes.row(k) *= factors[k];
  linked->fill = [sum, factors](const Matrix& rows, Matrix& terms) {
    sum->fill(rows, terms);
    for (Index i = 0; i < terms.size(); ++i) terms.data()[i] *= factors[i / rows.cols() % factors.size()];
  };
  return linked;
}

}  // namespace limpid::detail::linear
