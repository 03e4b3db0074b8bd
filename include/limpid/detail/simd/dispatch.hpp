#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <limpid/detail/simd/pack.hpp>
#include <memory>

// A kernel is a type with a member template `run<Bytes>()`, written once on Packs of that width. It is built for every
// instruction set, and the CPU chooses at run time, so users need no -march flag.

namespace limpid::detail::simd {

/// The value is the width of a register in bytes.
enum class Simd { baseline = 16, avx2 = 32, avx512 = 64 };

template <std::size_t Bytes>
using Doubles = Pack<double, Bytes / sizeof(double)>;

[[nodiscard]] constexpr Index doubles_in(Simd simd) { return static_cast<Index>(simd) / Index{sizeof(double)}; }

[[nodiscard]] inline bool is_supported(Simd simd) {
#if defined(LIMPID_X86_DISPATCH)
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return simd == Simd::baseline || (simd == Simd::avx2 ? avx2 : avx512);
#elif defined(LIMPID_VECTOR_TYPES)
  return simd == Simd::baseline;
#else
  static_cast<void>(simd);
  return true;  // Plain arrays run at any width.
#endif
}

[[nodiscard]] inline Simd widest_simd() {
  static const Simd widest = is_supported(Simd::avx512) ? Simd::avx512
                             : is_supported(Simd::avx2) ? Simd::avx2
                                                        : Simd::baseline;
  return widest;
}

template <class Kernel>
LIMPID_AVX512 void run_avx512(const Kernel& kernel) {
  kernel.template run<64>();
}

template <class Kernel>
LIMPID_AVX2 void run_avx2(const Kernel& kernel) {
  kernel.template run<32>();
}

template <class Kernel>
void run_baseline(const Kernel& kernel) {
  kernel.template run<16>();
}

template <class Kernel>
void dispatch([[maybe_unused]] Simd simd, const Kernel& kernel) {
#if defined(LIMPID_X86_DISPATCH) || !defined(LIMPID_VECTOR_TYPES)
  if (simd == Simd::avx512) return run_avx512(kernel);
  if (simd == Simd::avx2) return run_avx2(kernel);
#endif
  run_baseline(kernel);
}

/// Asks for the memory `bytes` past `start`, which need not exist.
LIMPID_INLINE void prefetch([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef LIMPID_VECTOR_TYPES
  __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(start) + bytes));
#endif
}

inline constexpr std::align_val_t cache_line{64};

struct ReleaseAligned {
  void operator()(void* memory) const { ::operator delete(memory, cache_line); }
};

/// Uninitialised memory that starts on a cache line, so that no load of a Pack straddles two.
template <class T>
class Scratch {
 public:
  /// Room for `count` values. Growing loses the contents.
  T* reserve(Index count) {
    if (count > capacity_) {
      memory_.reset(::operator new(static_cast<std::size_t>(count) * sizeof(T), cache_line));
      capacity_ = count;
    }
    return data();
  }

  T* zeros(Index count) {
    std::fill_n(reserve(count), count, T{});
    return data();
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

 private:
  std::unique_ptr<void, ReleaseAligned> memory_;
  Index capacity_ = 0;
};

}  // namespace limpid::detail::simd
