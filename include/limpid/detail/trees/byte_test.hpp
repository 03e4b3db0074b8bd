#pragma once
#include <cstdint>
#include <limpid/detail/simd/pack.hpp>

// A split as a question about one byte, which a register answers for 16, 32 or 64 rows at once. row_coder.hpp makes the
// tests, and the bytes that they look at.
namespace limpid::detail::trees {

/// A register with one signed byte for each row.
template <std::size_t Bytes>
using Codes = simd::Pack<std::int8_t, Bytes>;

/// A byte held four times, because CPUs broadcast 32 bits from memory at no cost.
class RepeatedByte {
 public:
  RepeatedByte() = default;

  /// Keeps the lowest 8 bits.
  explicit RepeatedByte(Index byte) : word_(static_cast<std::uint8_t>(byte) * 0x01010101U) {}

  [[nodiscard]] std::uint8_t byte() const { return static_cast<std::uint8_t>(word_); }

  /// Returns a pack of bytes with this one in every lane.
  template <class Lanes>
  [[nodiscard]] LIMPID_INLINE Lanes spread() const {
    return simd::Pack<std::uint32_t, sizeof(Lanes) / sizeof(word_)>::all(word_).template as<Lanes>();
  }

 private:
  std::uint32_t word_ = 0;
};

/// A row goes right where `(code + add) & mask`, as a signed byte, exceeds `limit`. A threshold needs `add` and
/// `limit`, and a category set needs `mask`. With one form for both, a kernel never asks which it has.
struct ByteTest {
  std::int32_t column = 0;  ///< The column of codes that it looks at.
  RepeatedByte add;
  RepeatedByte mask;
  RepeatedByte limit;

  [[nodiscard]] bool goes_right(std::uint8_t code) const {
    return static_cast<std::int8_t>((code + add.byte()) & mask.byte()) > static_cast<std::int8_t>(limit.byte());
  }
};

/// A `ByteTest` in registers.
template <std::size_t Bytes>
class SpreadTest {
  using Unsigned = simd::Pack<std::uint8_t, Bytes>;  // The sum may wrap, which only unsigned lanes allow.

 public:
  LIMPID_INLINE explicit SpreadTest(const ByteTest& test)
      : add_(test.add.spread<Unsigned>()),
        mask_(test.mask.spread<Unsigned>()),
        limit_(test.limit.spread<Codes<Bytes>>()) {}

  /// Returns, for each of the `Bytes` rows whose codes start at `codes`, its lane of `left` or of `right`.
  [[nodiscard]] LIMPID_INLINE Codes<Bytes> choose(const std::uint8_t* codes, const Codes<Bytes>& left,
                                                  const Codes<Bytes>& right) const {
    const Unsigned compared = (Unsigned::load(codes) + add_) & mask_;
    return if_greater(compared.template as<Codes<Bytes>>(), limit_, right, left);
  }

 private:
  Unsigned add_;
  Unsigned mask_;
  Codes<Bytes> limit_;
};

}  // namespace limpid::detail::trees
