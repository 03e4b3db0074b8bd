#pragma once
#include <array>
#include <limpid/detail/lime/neighbourhood.hpp>
#include <limpid/detail/simd/dispatch.hpp>

// The products of a term with a list that has a number for each sample.
namespace limpid::detail::lime {

struct DotKernel {
  const double* a;
  const double* b;
  Index count;
  double& result;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    constexpr Index ways = 4;  // So many sums hide the latency of an addition.
    std::array<P, ways> sums{P::zero(), P::zero(), P::zero(), P::zero()};
    Index i = 0;
    while (i + ways * P::size <= count) {
      LIMPID_UNROLL
      for (P& sum : sums) {
        sum = multiply_add(P::load(a + i), P::load(b + i), sum);
        i += P::size;
      }
    }
    result = (sums[0] + sums[1] + sums[2] + sums[3]).sum();
    for (; i < count; ++i) result += a[i] * b[i];
  }
};

struct AddMultipleKernel {
  const double* from;
  double factor;
  Index count;
  double* to;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    const P factors = P::all(factor);
    const auto [source, times, size, target] = *this;  // Copies cannot be changed by the stores, so stay in registers.
    Index i = 0;
    for (; i + P::size <= size; i += P::size) {
      multiply_add(factors, P::load(source + i), P::load(target + i)).store(target + i);
    }
    for (; i < size; ++i) target[i] += times * source[i];
  }
};

/// Returns the sum over the samples of the term's offset times `values`.
LIMPID_DEFERRED
[[nodiscard]] double dot(const Term& term, const List<double>& values) {
  double sum = 0;
  if (!term.dense.empty()) {
    simd::dispatch(simd::widest_simd(), DotKernel{term.dense.data(), values.data(), values.size(), sum});
  }
  for (Index i = 0; i < term.sparse.size(); ++i) sum += term.sparse.values[i] * values[term.sparse.samples[i]];
  return sum;
}

/// Returns the sum of the squares of the term's offsets in all `count` samples.
LIMPID_DEFERRED
[[nodiscard]] double sum_of_squares(const Term& term, Index count) {
  const double* const dense = term.dense.empty() ? nullptr : term.dense.data();
  double sum = 0;
  if (dense != nullptr) simd::dispatch(simd::widest_simd(), DotKernel{dense, dense, count, sum});
  for (Index i = 0; i < term.sparse.size(); ++i) {
    const double value = term.sparse.values[i];
    sum += value * (dense == nullptr ? value : value + 2 * dense[term.sparse.samples[i]]);
  }
  return sum;
}

/// Adds `factor` times the term's offsets to `values`.
LIMPID_DEFERRED
void add_multiple(const Term& term, double factor, List<double>& values) {
  if (!term.dense.empty()) {
    simd::dispatch(simd::widest_simd(), AddMultipleKernel{term.dense.data(), factor, values.size(), values.data()});
  }
  for (Index i = 0; i < term.sparse.size(); ++i) values[term.sparse.samples[i]] += factor * term.sparse.values[i];
}

}  // namespace limpid::detail::lime
