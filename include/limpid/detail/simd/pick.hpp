#pragma once
#include <cstdint>
#include <limpid/detail/simd/pack.hpp>

// Gathers bytes from a short table, by shuffles where the CPU has them.
namespace limpid::detail::simd {

/// One shuffle chooses among this many bytes, which make a *bank* of the table.
inline constexpr Index bank_bytes = 16;

#ifdef LIMPID_X86_DISPATCH
LIMPID_AVX2 inline void pick_by_shuffles(Pack<std::uint8_t, 32>& picked, const std::uint8_t* table, Index banks,
                                         const std::uint8_t* positions) {
  using Bytes = Pack<std::uint8_t, 32>;
  using Chars = Pack<char, 32>;
  using Half = Pack<std::uint64_t, 2>;
  constexpr std::uint8_t bank_bits = 0xf0;
  const Bytes wanted = Bytes::load(positions);
  const auto within_bank = (wanted & Bytes::all(bank_bytes - 1)).as<Chars>();
  Bytes banks_to_go = wanted & Bytes::all(bank_bits);
  Bytes result = Bytes::zero();
  for (Index bank = 0; bank < banks; ++bank) {
    const Half half = Half::load(table + bank * bank_bytes);
    const Pack<std::uint64_t, 4> twice{__builtin_shufflevector(half.lanes, half.lanes, 0, 1, 0, 1)};
    const Chars shuffled{__builtin_ia32_pshufb256(twice.as<Chars>().lanes, within_bank.lanes)};
    result = if_equal(banks_to_go, Bytes::zero(), shuffled.as<Bytes>(), result);
    banks_to_go = banks_to_go - Bytes::all(bank_bytes);
  }
  picked = result;
}
#endif

/// Returns `table[positions[i]]` in each lane i. All positions lie in the first `banks` banks, which are read whole.
template <std::size_t N>
LIMPID_INLINE Pack<std::uint8_t, N> pick(const std::uint8_t* table, [[maybe_unused]] Index banks,
                                         const std::uint8_t* positions) {
#ifdef LIMPID_X86_DISPATCH
  if constexpr (N == 32) {
    Pack<std::uint8_t, N> picked;
    pick_by_shuffles(picked, table, banks, positions);
    return picked;
  }
#endif
  std::array<std::uint8_t, N> bytes;
  LIMPID_UNROLL
  for (std::size_t i = 0; i < N; ++i) bytes[i] = table[positions[i]];
  return Pack<std::uint8_t, N>::load(bytes.data());
}

}  // namespace limpid::detail::simd
