#pragma once
#include <array>
#include <limpid/detail/simd/dispatch.hpp>

// The two loops over long lists of numbers that solvers spend their time in. The lists need no padding.
namespace limpid::detail::math {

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

/// Returns the sum of the products of `count` numbers from each. Its rounding depends on the instruction set.
LIMPID_DEFERRED
[[nodiscard]] double dot(const double* a, const double* b, Index count) {
  double sum = 0;
  simd::dispatch(simd::widest_simd(), DotKernel{a, b, count, sum});
  return sum;
}

/// Adds `factor` times `count` numbers of `from` to those of `to`.
LIMPID_DEFERRED
void add_multiple(double* to, double factor, const double* from, Index count) {
  simd::dispatch(simd::widest_simd(), AddMultipleKernel{from, factor, count, to});
}

}  // namespace limpid::detail::math
