#pragma once
#include <array>
#include <cassert>
#include <cstdint>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/kernel_shap/lists.hpp>
#include <limpid/detail/kernel_shap/overview.hpp>

namespace limpid::detail::kernel_shap {

/// +1 for a player in the coalition, and -1 for one outside.
using Sign = std::int8_t;

inline constexpr Index byte_bits = 8;

/// For each byte, the signs of the eight players that it stands for.
alignas(64) inline constexpr auto signs_of_bytes = [] {
  std::array<std::array<double, byte_bits>, std::size_t{1} << byte_bits> signs{};
  for (std::size_t byte = 0; byte < signs.size(); ++byte) {
    for (std::size_t bit = 0; bit < signs[byte].size(); ++bit) signs[byte][bit] = (byte >> bit & 1U) != 0 ? 1 : -1;
  }
  return signs;
}();

/// The kernel that writes, for each of eight players, the sum over the pairs of its sign times the pair's entry.
struct SumSignedEntries {
  const List<std::uint8_t>& bytes;
  const List<double>& entries;
  double* out;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    constexpr std::size_t packs = byte_bits / P::size;
    constexpr Index pairs_at_once = P::size;  // That makes eight sums, which hide the latency of an addition.
    std::array<P, packs * pairs_at_once> sums;
    LIMPID_UNROLL
    for (P& sum : sums) sum = P::zero();
    Index pair = 0;
    for (; pair + pairs_at_once <= bytes.size(); pair += pairs_at_once) {
      LIMPID_UNROLL
      for (std::size_t i = 0; i < sums.size(); ++i) add(pair + static_cast<Index>(i / packs), i % packs, sums[i]);
    }
    for (; pair < bytes.size(); ++pair) {
      LIMPID_UNROLL
      for (std::size_t i = 0; i < packs; ++i) add(pair, i, sums[i]);
    }
    LIMPID_UNROLL
    for (std::size_t i = packs; i < sums.size(); ++i) sums[i % packs] = sums[i % packs] + sums[i];
    LIMPID_UNROLL
    for (std::size_t i = 0; i < packs; ++i) sums[i].store(out + i * P::size);
  }

  template <class P>
  LIMPID_INLINE void add(Index pair, std::size_t pack, P& sum) const {
    sum = multiply_add(P::all(entries[pair]), P::load(&signs_of_bytes[bytes[pair]][pack * P::size]), sum);
  }
};

/// The table S of signs, with a row for each pair, kept as bits. Eight players share a byte, and the product S c looks
/// each byte up among the 256 sums that it can stand for. That is one addition in place of eight multiplications.
LIMPID_DEFERRED
class SignTable {
 public:
  explicit SignTable(Index players) : players_(players), bytes_(ceil_div(players, byte_bits)) {}

  void add_row(const Sign* signs) {
    for (Index group = 0; group < bytes_.size(); ++group, signs += byte_bits) {
      unsigned byte = 0;
      for (Index bit = players_in(group) - 1; bit >= 0; --bit) byte = 2 * byte + static_cast<unsigned>(signs[bit] > 0);
      bytes_[group].push_back(static_cast<std::uint8_t>(byte));
    }
  }

  /// Returns S c: for each pair, the odd part that a linear game gives it.
  [[nodiscard]] List<double> times(const List<double>& coefficients) const {
    List<double> products(bytes_[0].size(), 0.0);
    Sums first;
    Sums second;
    Index group = 0;
    for (; group + 2 <= bytes_.size(); group += 2) {  // Two groups at a time halve the passes over the products.
      write_sums(group, coefficients, first);
      write_sums(group + 1, coefficients, second);
      const std::uint8_t* next_byte = bytes_[group + 1].data();
      double* product = products.data();
      for (const std::uint8_t byte : bytes_[group]) *product++ += first[byte] + second[*next_byte++];
    }
    if (group < bytes_.size()) {
      write_sums(group, coefficients, first);
      double* product = products.data();
      for (const std::uint8_t byte : bytes_[group]) *product++ += first[byte];
    }
    return products;
  }

  /// Returns S' v: for each player, the sum over the pairs of its sign times the pair's entry.
  [[nodiscard]] List<double> transposed_times(const List<double>& entries,
                                              simd::Simd simd = simd::widest_simd()) const {
    assert(entries.size() == bytes_[0].size());
    List<double> products(bytes_.size() * byte_bits);
    for (Index group = 0; group < bytes_.size(); ++group) {
      simd::dispatch(simd,
                     SumSignedEntries{.bytes = bytes_[group], .entries = entries, .out = &products[group * byte_bits]});
    }
    products.resize(players_);
    return products;
  }

 private:
  using Sums = std::array<double, std::size_t{1} << byte_bits>;

  [[nodiscard]] Index players_in(Index group) const { return std::min(byte_bits, players_ - group * byte_bits); }

  /// Writes, for each byte that the group can have, the sum of its players' signs times their coefficients.
  void write_sums(Index group, const List<double>& coefficients, Sums& sums) const {
    const double* const own = &coefficients[group * byte_bits];
    sums[0] = -own[0];
    sums[1] = own[0];
    for (Index bit = 1; bit < players_in(group); ++bit) {
      const auto coefficient = TwoEntries::all(own[bit]);
      const std::size_t known = std::size_t{1} << bit;
      for (std::size_t byte = 0; byte < known; byte += 2) {
        const auto without = TwoEntries::load(&sums[byte]);
        (without + coefficient).store(&sums[known + byte]);
        (without - coefficient).store(&sums[byte]);
      }
    }
  }

  Index players_;
  List<List<std::uint8_t>> bytes_;  // For each group of eight players, a byte for each pair.
};

}  // namespace limpid::detail::kernel_shap
