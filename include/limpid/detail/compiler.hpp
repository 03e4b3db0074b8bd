#pragma once

// What the compiler offers to code whose speed matters. Defining LIMPID_PLAIN_LANES turns all of it off, which is how
// the tests reach the code that other compilers get.

#if !defined(LIMPID_PLAIN_LANES) && (defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 12))

/// The compiler has vector types and `__builtin_shufflevector`.
#define LIMPID_VECTOR_TYPES

/// Marks a function that must become part of its caller, which also compiles it for the caller's instruction set.
#define LIMPID_INLINE [[gnu::always_inline]] inline

/// Unrolls the next loop, of at most 16 rounds, so that the array which it indexes can live in registers.
#define LIMPID_UNROLL _Pragma("GCC unroll 16")

#else
#define LIMPID_INLINE inline
#define LIMPID_UNROLL
#endif
