#pragma once
#include <bit>
#include <cstdint>
#include <limpid/detail/config.hpp>
#include <string_view>
#include <utility>

namespace limpid::detail::text {

/// CityHash64 as Pike and Alakuijala first published it in 2011, by which CatBoost knows a label. Later versions, and
/// so the packaged libraries, give other numbers. Every constant and rotation belongs to that definition.
LIMPID_DEFERRED
class CityHash {
 public:
  using Word = std::uint64_t;

  [[nodiscard]] static Word of(std::string_view text) {
    const CityHash hash(text);
    if (hash.n_ <= 16) return hash.of_16_or_fewer();
    if (hash.n_ <= 32) return hash.of_17_to_32();
    return hash.n_ <= 64 ? hash.of_33_to_64() : hash.of_more();
  }

 private:
  using Pair = std::pair<Word, Word>;

  static constexpr Word k0 = 0xc3a5c85c97cb3127;
  static constexpr Word k1 = 0xb492b66fbe98f273;
  static constexpr Word k2 = 0x9ae16a3b2f90404f;
  static constexpr Word k3 = 0xc949d7c7509e6557;

  explicit CityHash(std::string_view text) : text_(text), n_(text.size()) {}

  /// Returns `count` bytes from position `at` on as a little-endian number.
  [[nodiscard]] Word bytes(Word at, Word count = 8) const {
    Word value = 0;
    for (Word i = 0; i < count; ++i) value |= Word{static_cast<unsigned char>(text_[at + i])} << (8 * i);
    return value;
  }

  [[nodiscard]] static Word stirred(Word value) { return value ^ (value >> 47U); }

  [[nodiscard]] static Word joined(Word u, Word v) {
    constexpr Word multiplier = 0x9ddfea08eb382d69;
    return stirred((v ^ stirred((u ^ v) * multiplier)) * multiplier) * multiplier;
  }

  [[nodiscard]] Word of_16_or_fewer() const {
    if (n_ == 0) return k2;
    if (n_ < 4) {
      const Word front = bytes(0, 1) + 256 * bytes(n_ / 2, 1);
      return stirred((front * k2) ^ ((n_ + 4 * bytes(n_ - 1, 1)) * k3)) * k2;
    }
    if (n_ <= 8) return joined(n_ + 8 * bytes(0, 4), bytes(n_ - 4, 4));
    const Word last = bytes(n_ - 8);
    return joined(bytes(0), std::rotr(last + n_, static_cast<int>(n_))) ^ last;
  }

  [[nodiscard]] Word of_17_to_32() const {
    const Word first = bytes(0) * k1;
    const Word last = bytes(n_ - 8) * k2;
    return joined(std::rotr(first - bytes(8), 43) + std::rotr(last, 30) + bytes(n_ - 16) * k0,
                  first + std::rotr(bytes(8) ^ k3, 20) - last + n_);
  }

  [[nodiscard]] Word of_33_to_64() const {
    const auto half = [](Word a, Word z, Word u, Word v) {
      return Pair(a + u + v + z,
                  std::rotr(a + z, 52) + std::rotr(a + u + v, 31) + std::rotr(a, 37) + std::rotr(a + u, 7));
    };
    const Pair front = half(bytes(0) + (n_ + bytes(n_ - 16)) * k0, bytes(24), bytes(8), bytes(16));
    const Pair back = half(bytes(16) + bytes(n_ - 32), bytes(n_ - 8), bytes(n_ - 24), bytes(n_ - 16));
    const Word both = stirred((front.first + back.second) * k2 + (back.first + front.second) * k0);
    return stirred(both * k0 + front.second) * k2;
  }

  /// Mixes the 32 bytes from `at` on with two seeds.
  [[nodiscard]] Pair block(Word at, Word a, Word b) const {
    const Word start = a + bytes(at);
    const Word sum = start + bytes(at + 8) + bytes(at + 16);
    return {sum + bytes(at + 24), std::rotr(b + start + bytes(at + 24), 21) + std::rotr(sum, 44) + start};
  }

  [[nodiscard]] Word of_more() const {
    Word y = bytes(n_ - 16) ^ k1;
    Pair v = block(n_ - 64, n_, y);
    Pair w = block(n_ - 32, n_ * k1, k0);
    Word z = (bytes(n_ - 56) ^ k0) + stirred(v.second) * k1;
    Word x = std::rotr(z + bytes(0), 39) * k1;
    y = std::rotr(y, 33) * k1;
    for (Word at = 0; at + 64 < n_; at += 64) {
      x = (std::rotr(x + y + v.first + bytes(at + 16), 37) * k1) ^ w.second;
      y = (std::rotr(y + v.second + bytes(at + 48), 42) * k1) ^ v.first;
      z = std::rotr(z ^ w.first, 33);
      v = block(at, v.second * k1, x + w.first);
      w = block(at + 32, z + w.second, y);
      std::swap(x, z);
    }
    return joined(joined(v.first, w.first) + stirred(y) * k1 + z, joined(v.second, w.second) + x);
  }

  std::string_view text_;
  Word n_;  // The number of bytes.
};

}  // namespace limpid::detail::text
