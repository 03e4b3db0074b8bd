#pragma once
#include <bit>
#include <cstdint>
#include <limpid/core/types.hpp>
#ifdef __linux__
#include <sys/mman.h>
#endif

namespace limpid::detail {

/// Asks for huge pages behind a large array that is about to be written in full, as NumPy does. Faulting in small pages
/// one by one can take longer than computing their contents. It is only advice, which a system may lack or ignore.
inline void prefer_huge_pages([[maybe_unused]] double* values, [[maybe_unused]] Index count) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  constexpr std::size_t fewest_bytes = 16 * huge_page;  // Below this, glibc comes to reuse memory that has its pages.
  const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(double);
  if (bytes < fewest_bytes) return;
  const std::size_t skipped = (huge_page - std::bit_cast<std::uintptr_t>(values) % huge_page) % huge_page;
  madvise(values + skipped / sizeof(double), (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace limpid::detail
