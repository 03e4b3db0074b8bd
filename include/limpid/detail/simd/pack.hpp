#pragma once
#include <array>
#include <cstring>
#include <limpid/core/types.hpp>
#include <limpid/detail/compiler.hpp>
#include <utility>

// SIMD lanes as the compiler's vector types, or as plain arrays where it has none (or LIMPID_PLAIN_LANES is defined).
// A vector is only ever passed inside a Pack and by reference, so no calling convention depends on the CPU.

// On x86-64, these attributes let one function use more instructions than the rest of the program. Windows is left
// out: there g++ spills wide registers to a stack that it does not align for them (GCC bug 54412), and clang-cl does
// not link the library that asks the CPU.
#if defined(LIMPID_VECTOR_TYPES) && defined(__x86_64__) && !defined(_WIN32) && !defined(__CYGWIN__)
#define LIMPID_X86_DISPATCH
#define LIMPID_AVX2 [[gnu::target("avx2,fma")]]
#define LIMPID_AVX512 [[gnu::target("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl")]]
#else
#define LIMPID_AVX2
#define LIMPID_AVX512
#endif

namespace limpid::detail::simd {

#ifdef LIMPID_VECTOR_TYPES
// g++ builds a broadcast lane by lane unless the very function that spells it out has the wide target.
template <class Lanes, class T>
  requires(sizeof(Lanes) < 32)
inline void broadcast(Lanes& lanes, T value) {
  lanes = value - Lanes{};
}
template <class Lanes, class T>
  requires(sizeof(Lanes) == 32)
LIMPID_AVX2 inline void broadcast(Lanes& lanes, T value) {
  lanes = value - Lanes{};
}
template <class Lanes, class T>
  requires(sizeof(Lanes) == 64)
LIMPID_AVX512 inline void broadcast(Lanes& lanes, T value) {
  lanes = value - Lanes{};
}

// Each operation below states its formula once, for whole vectors here and lane by lane for arrays.
#define LIMPID_LANE(pack) (pack).lanes
#define LIMPID_EACH_LANE(formula) \
  return { (formula) }
#else
#define LIMPID_LANE(pack) (pack).lanes[i]
#define LIMPID_EACH_LANE(formula)                                                \
  Pack result;                                                                   \
  for (std::size_t i = 0; i < N; ++i) result.lanes[i] = static_cast<T>(formula); \
  return result
#endif

/// `N` numbers, its lanes, that are worked on together. Every operator acts lane by lane.
template <class T, std::size_t N>
struct Pack {
  static constexpr Index size = N;
#ifdef LIMPID_VECTOR_TYPES
  using Lanes [[gnu::vector_size(sizeof(T) * N)]] = T;
  using UnalignedLanes [[gnu::vector_size(sizeof(T) * N), gnu::aligned(sizeof(T))]] = T;
#else
  using Lanes = std::array<T, N>;
#endif
  Lanes lanes;

  /// Neither loading nor storing needs any alignment beyond that of `T`.
  LIMPID_INLINE static Pack load(const void* from) {
    Pack pack;
    std::memcpy(&pack.lanes, from, sizeof(Lanes));
    return pack;
  }
  LIMPID_INLINE void store(T* to) const {
#if defined(LIMPID_VECTOR_TYPES) && !defined(__clang__)
    *reinterpret_cast<UnalignedLanes*>(to) = lanes;  // After a memcpy, g++ would load every pointer and size again.
#else
    std::memcpy(to, &lanes, sizeof(Lanes));
#endif
  }
  LIMPID_INLINE void add_to(T* to) const { (load(to) + *this).store(to); }

  LIMPID_INLINE static Pack zero() { return {Lanes{}}; }

  /// Returns a pack with `value` in every lane.
  LIMPID_INLINE static Pack all(T value) {
    Pack pack;
#ifdef LIMPID_VECTOR_TYPES
    broadcast(pack.lanes, value);
#else
    pack.lanes.fill(value);
#endif
    return pack;
  }

  /// Returns the same bits as lanes of another type.
  template <class Other>
  [[nodiscard]] LIMPID_INLINE Other as() const {
    static_assert(sizeof(Other) == sizeof(Lanes));
    return Other::load(&lanes);
  }

  /// Returns the sum of the lanes, by adding halves. Its rounding therefore depends on `N`.
  [[nodiscard]] LIMPID_INLINE T sum() const {
    if constexpr (N == 2) {
      return lanes[0] + lanes[1];
    } else {
      using Half = Pack<T, N / 2>;
      const auto* const bytes = reinterpret_cast<const char*>(&lanes);
      return (Half::load(bytes) + Half::load(bytes + sizeof(Half))).sum();
    }
  }

  LIMPID_INLINE friend Pack operator+(const Pack& a, const Pack& b) {
    LIMPID_EACH_LANE(LIMPID_LANE(a) + LIMPID_LANE(b));
  }
  LIMPID_INLINE friend Pack operator-(const Pack& a, const Pack& b) {
    LIMPID_EACH_LANE(LIMPID_LANE(a) - LIMPID_LANE(b));
  }
  LIMPID_INLINE friend Pack operator*(const Pack& a, const Pack& b) {
    LIMPID_EACH_LANE(LIMPID_LANE(a) * LIMPID_LANE(b));
  }
  LIMPID_INLINE friend Pack operator/(const Pack& a, const Pack& b) {
    LIMPID_EACH_LANE(LIMPID_LANE(a) / LIMPID_LANE(b));
  }
  LIMPID_INLINE friend Pack operator&(const Pack& a, const Pack& b) {
    LIMPID_EACH_LANE(LIMPID_LANE(a) & LIMPID_LANE(b));
  }
  LIMPID_INLINE friend Pack operator|(const Pack& a, const Pack& b) {
    LIMPID_EACH_LANE(LIMPID_LANE(a) | LIMPID_LANE(b));
  }

  /// Returns a * b + c as one expression, which the compiler may fuse.
  LIMPID_INLINE friend Pack multiply_add(const Pack& a, const Pack& b, const Pack& c) {
    LIMPID_EACH_LANE(LIMPID_LANE(a) * LIMPID_LANE(b) + LIMPID_LANE(c));
  }

  // These three compare `a` with `b`, and take the lane of `yes` where that holds and of `no` elsewhere.
  LIMPID_INLINE friend Pack if_greater(const Pack& a, const Pack& b, const Pack& yes, const Pack& no) {
    LIMPID_EACH_LANE(LIMPID_LANE(a) > LIMPID_LANE(b) ? LIMPID_LANE(yes) : LIMPID_LANE(no));
  }
  LIMPID_INLINE friend Pack if_at_most(const Pack& a, const Pack& b, const Pack& yes, const Pack& no) {
    LIMPID_EACH_LANE(LIMPID_LANE(a) <= LIMPID_LANE(b) ? LIMPID_LANE(yes) : LIMPID_LANE(no));
  }
  LIMPID_INLINE friend Pack if_equal(const Pack& a, const Pack& b, const Pack& yes, const Pack& no) {
    LIMPID_EACH_LANE(LIMPID_LANE(a) == LIMPID_LANE(b) ? LIMPID_LANE(yes) : LIMPID_LANE(no));
  }
};

#undef LIMPID_LANE
#undef LIMPID_EACH_LANE

/// Exchanges the odd runs of `Run` lanes in `a` with the even runs in `b`.
template <std::size_t Run, class T, std::size_t N, std::size_t... Lane>
LIMPID_INLINE void exchange_runs(Pack<T, N>& a, Pack<T, N>& b, std::index_sequence<Lane...> /*lanes*/) {
#ifdef LIMPID_VECTOR_TYPES
  const auto low = __builtin_shufflevector(a.lanes, b.lanes, ((Lane & Run) != 0 ? N + Lane - Run : Lane)...);
  b.lanes = __builtin_shufflevector(a.lanes, b.lanes, ((Lane & Run) != 0 ? N + Lane : Lane + Run)...);
  a.lanes = low;
#else
  for (std::size_t i = 0; i < N; ++i) {
    if ((i & Run) == 0) std::swap(a.lanes[i + Run], b.lanes[i]);
  }
#endif
}

/// Transposes `N` packs of `N` lanes in place, by exchanging runs of 1, 2, 4, ... lanes between packs that far apart.
template <std::size_t Run = 1, class T, std::size_t N>
LIMPID_INLINE void transpose(std::array<Pack<T, N>, N>& square) {
  if constexpr (Run < N) {
    LIMPID_UNROLL
    for (std::size_t i = 0; i < N; ++i) {
      if ((i & Run) == 0) exchange_runs<Run>(square[i], square[i + Run], std::make_index_sequence<N>{});
    }
    transpose<2 * Run>(square);
  }
}

}  // namespace limpid::detail::simd
