#pragma once
#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <limpid/detail/simd/pack.hpp>
#include <memory>
#include <new>

// This engine lets a loop be written once and run in the CPU's widest registers, so users need no -march flag.
//
//   pack.hpp      is one register's worth of numbers, and the operations on it
//   pick.hpp      gathers bytes from a short table
//   dispatch.hpp  builds a kernel for each instruction set and chooses one at run time; it also has aligned memory
//
// A kernel is a struct of arguments with a member template `run<Bytes>()`, written on packs of that many bytes. `run`
// and all that it calls on packs must be LIMPID_INLINE: that is what makes them part of the functions below, whose
// attributes allow the wider instructions.
//
//     struct Double {
//       double* values;
//       Index count;  // It is padded to a multiple of the widest pack.
//
//       template <std::size_t Bytes>
//       LIMPID_INLINE void run() const {
//         using P = simd::Doubles<Bytes>;
//         for (Index i = 0; i < count; i += P::size) P::load(values + i).add_to(values + i);
//       }
//     };
//     simd::dispatch(simd::widest_simd(), Double{values, count});

namespace limpid::detail::simd {

/// An instruction set, whose value is the width of its registers in bytes. The baseline is SSE2 or NEON.
enum class Simd { baseline = 16, avx2 = 32, avx512 = 64 };

/// The doubles that fill a register.
template <std::size_t Bytes>
using Doubles = Pack<double, Bytes / sizeof(double)>;

[[nodiscard]] constexpr Index doubles_in(Simd simd) { return static_cast<Index>(simd) / Index{sizeof(double)}; }

/// Returns whether this build has kernels of that width, and this CPU can run them.
[[nodiscard]] inline bool is_supported(Simd simd) {
#if defined(LIMPID_X86_DISPATCH)
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  if (simd == Simd::avx512) return avx512;
  return simd == Simd::baseline || avx2;
#elif defined(LIMPID_VECTOR_TYPES)
  return simd == Simd::baseline;
#else
  static_cast<void>(simd);
  return true;  // Plain arrays run at any width.
#endif
}

[[nodiscard]] inline Simd find_widest_simd() {
  if (is_supported(Simd::avx512)) return Simd::avx512;
  return is_supported(Simd::avx2) ? Simd::avx2 : Simd::baseline;
}

/// Returns the widest instruction set that is supported. The answer is remembered in an atomic, since a static that the
/// first call initialises takes a lock, which a forked child could find held for ever.
[[nodiscard]] inline Simd widest_simd() {
  static constinit std::atomic<int> known_bytes = 0;
  int bytes = known_bytes.load(std::memory_order_relaxed);
  if (bytes == 0) [[unlikely]] {
    bytes = static_cast<int>(find_widest_simd());
    known_bytes.store(bytes, std::memory_order_relaxed);
  }
  return static_cast<Simd>(bytes);
}

template <class Kernel>
LIMPID_AVX512 void run_avx512(const Kernel& kernel) {
  kernel.template run<static_cast<std::size_t>(Simd::avx512)>();
}

template <class Kernel>
LIMPID_AVX2 void run_avx2(const Kernel& kernel) {
  kernel.template run<static_cast<std::size_t>(Simd::avx2)>();
}

template <class Kernel>
void run_baseline(const Kernel& kernel) {
  kernel.template run<static_cast<std::size_t>(Simd::baseline)>();
}

/// Runs the kernel with an instruction set, which must be supported.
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
  /// Returns room for `count` values. Growing loses the contents.
  T* reserve(Index count) {
    if (count > capacity_) {
      memory_.reset(::operator new(static_cast<std::size_t>(count) * sizeof(T), cache_line));
      capacity_ = count;
    }
    return data();
  }

  /// Returns `count` zeros.
  T* zeros(Index count) {
    std::fill_n(reserve(count), count, T{});
    return data();
  }

  /// Returns null until some room has been asked for.
  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

 private:
  std::unique_ptr<void, ReleaseAligned> memory_;
  Index capacity_ = 0;
};

}  // namespace limpid::detail::simd
