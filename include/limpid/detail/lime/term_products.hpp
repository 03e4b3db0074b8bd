#pragma once
#include <limpid/detail/lime/neighbourhood.hpp>
#include <limpid/detail/math/vectors.hpp>

// The products of a term with a list that has a number for each sample.
namespace limpid::detail::lime {

/// Returns the sum over the samples of the term's offset times `values`.
LIMPID_DEFERRED
[[nodiscard]] double dot(const Term& term, const List<double>& values) {
  double sum = term.dense.empty() ? 0 : math::dot(term.dense.data(), values.data(), values.size());
  for (Index i = 0; i < term.sparse.size(); ++i) sum += term.sparse.values[i] * values[term.sparse.samples[i]];
  return sum;
}

/// Returns the sum of the squares of the term's offsets in all `count` samples.
LIMPID_DEFERRED
[[nodiscard]] double sum_of_squares(const Term& term, Index count) {
  const double* const dense = term.dense.empty() ? nullptr : term.dense.data();
  double sum = dense == nullptr ? 0 : math::dot(dense, dense, count);
  for (Index i = 0; i < term.sparse.size(); ++i) {
    const double value = term.sparse.values[i];
    sum += value * (dense == nullptr ? value : value + 2 * dense[term.sparse.samples[i]]);
  }
  return sum;
}

/// Adds `factor` times the term's offsets to `values`.
LIMPID_DEFERRED
void add_multiple(const Term& term, double factor, List<double>& values) {
  if (!term.dense.empty()) math::add_multiple(values.data(), factor, term.dense.data(), values.size());
  for (Index i = 0; i < term.sparse.size(); ++i) values[term.sparse.samples[i]] += factor * term.sparse.values[i];
}

}  // namespace limpid::detail::lime
