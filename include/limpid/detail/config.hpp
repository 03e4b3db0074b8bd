#pragma once
#include <Eigen/Core>

// Unless NOMINMAX is set, <windows.h> defines these two, and every `std::min(a, b)` breaks. limpid.hpp, io.hpp and
// report.hpp give them back at their ends.
#undef min
#undef max

// How the same headers serve a header-only build and a build against the compiled part.

/// Makes a function or class a template that takes no arguments, so that it is compiled only in files that use it. A
/// plain inline function would instantiate its containers and algorithms in every file that includes it, which doubles
/// the cost of including limpid. Call such a function as usual, and name such a class as `Name<>`.
#define LIMPID_DEFERRED template <class...>

/// Marks a function that a public header declares and a file named `*_impl.hpp` defines. Callers can ignore it.
///
/// By default the public header ends by including that file, and the function is deferred. With LIMPID_COMPILED, which
/// the CMake option of that name defines, it is an ordinary function of the compiled part, and programs never see its
/// definition or the engine behind it.
#ifdef LIMPID_COMPILED
#define LIMPID_ENTRY
#else
#define LIMPID_ENTRY LIMPID_DEFERRED
#endif

/// Marks a function whose speed does not matter, such as one that words an error. It is never inlined, which saves
/// compile time in every caller. It must not be `gnu::cold`: GCC would then optimise for size all code that leads to a
/// call of it, the user's own included.
#if defined(__GNUC__) || defined(__clang__)
#define LIMPID_COLD [[gnu::noinline]]
#else
#define LIMPID_COLD
#endif

namespace limpid::detail {

/// The one back door. A public class that hides its workings keeps them behind a pointer named `inside_`, and befriends
/// this type, so that engines, tests and benchmarks can reach them and users' code does not by accident.
struct Access {
  template <class Public>
  [[nodiscard]] static auto& inside(const Public& object) {
    return *object.inside_;
  }

  /// Calls the private constructor that takes such a pointer.
  template <class Public, class Pointer>
  [[nodiscard]] static Public make(const Pointer& inside) {
    return Public(inside);
  }
};

#ifdef LIMPID_COMPILED
/// Eigen allocates differently under different -march flags, so a matrix that crossed between such builds would corrupt
/// the heap. The compiled part defines this function for its own alignment only, and a mismatch fails to link.
template <int EigenAlignment>
bool compile_limpid_with_the_same_march_flags_as_the_program();

inline const bool alignments_agree =
    compile_limpid_with_the_same_march_flags_as_the_program<EIGEN_DEFAULT_ALIGN_BYTES>();
#endif

}  // namespace limpid::detail
