#pragma once
#include <array>
#include <cstdint>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/kernel_shap/lists.hpp>
#include <limpid/detail/kernel_shap/overview.hpp>

namespace limpid::detail::kernel_shap {

/// +1 for a player in the coalition, and -1 for one outside.
using Sign = std::int8_t;

/// The table S of signs, with a row for each pair, kept as bits. Eight players share a byte, and a product with S looks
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
    Sums sums;
    for (Index group = 0; group < bytes_.size(); ++group) {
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
      double* product = products.data();
      for (const std::uint8_t byte : bytes_[group]) *product++ += sums[byte];
    }
    return products;
  }

  /// Returns S' v: for each player, the sum over the pairs of its sign times the pair's entry.
  [[nodiscard]] List<double> transposed_times(const List<double>& entries) const {
    List<double> products(players_, 0.0);
    for (Index group = 0; group < bytes_.size(); ++group) {
      Sums sums{};
      const double* entry = entries.data();
      for (const std::uint8_t byte : bytes_[group]) sums[byte] += *entry++;
      // The highest bit's player takes the upper half less the lower, and the halves are then added to drop that bit.
      for (Index bit = players_in(group) - 1; bit > 0; --bit) {
        const std::size_t half = std::size_t{1} << bit;
        TwoEntries product = TwoEntries::zero();
        for (std::size_t byte = 0; byte < half; byte += 2) {
          const auto lower = TwoEntries::load(&sums[byte]);
          const auto upper = TwoEntries::load(&sums[half + byte]);
          product = product + (upper - lower);
          (lower + upper).store(&sums[byte]);
        }
        products[group * byte_bits + bit] = product.sum();
      }
      products[group * byte_bits] = sums[1] - sums[0];
    }
    return products;
  }

 private:
  static constexpr Index byte_bits = 8;
  using Sums = std::array<double, std::size_t{1} << byte_bits>;

  [[nodiscard]] Index players_in(Index group) const { return std::min(byte_bits, players_ - group * byte_bits); }

  Index players_;
  List<List<std::uint8_t>> bytes_;  // For each group of eight players, a byte for each pair.
};

}  // namespace limpid::detail::kernel_shap
