#pragma once
#include <array>
#include <bit>
#include <cfloat>
#include <cstdint>
#include <cstring>

// Reads the numbers that fill most tables, such as -12.375, faster than `std::from_chars` and to the same bits.
//
// Up to 15 digits make a whole number that a double holds exactly, as it does their power of ten. One division of the
// two is then rounded correctly (Clinger, 1990). Signs and lengths vary at random, so neither is branched on: the
// fraction is taken in *words* of eight characters, the first of them in the lowest byte.
namespace limpid::detail::text {

inline constexpr int most_short_digits = 15;
inline constexpr int word_characters = sizeof(std::uint64_t);
inline constexpr int character_bits = 8;

inline constexpr std::array<std::uint64_t, most_short_digits + 1> powers_of_ten = [] {
  std::array<std::uint64_t, most_short_digits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

/// Eight characters, of which the digits at the front count.
class DigitWord {
 public:
  explicit DigitWord(const char* characters) {
    std::memcpy(&digits_, characters, sizeof digits_);
    digits_ ^= each_byte * '0';
  }

  /// Returns how many digits come before any other character.
  [[nodiscard]] int length() const {
    // The addition takes a byte above 9 to its top bit. A carry can only disturb the bytes after such a one.
    constexpr std::uint64_t top_bit = 0x80;
    const std::uint64_t others = (digits_ | (digits_ + each_byte * (top_bit - 10))) & (each_byte * top_bit);
    return std::countr_zero(others) / character_bits;
  }

  /// Returns the number that the first `count` digits spell.
  [[nodiscard]] std::uint64_t value(int count) const {
    // This pushes out the other characters, and brings in leading zeros. A single shift could not clear the word.
    const int half_shift = (word_characters - count) * character_bits / 2;
    const std::uint64_t ones = digits_ << half_shift << half_shift;
    // Each step joins neighbours into numbers of twice as many digits.
    const std::uint64_t twos = (ones * 10 + (ones >> 8U)) & 0x00FF00FF00FF00FFU;
    const std::uint64_t fours = (twos * 100 + (twos >> 16U)) & 0x0000FFFF0000FFFFU;
    return (fours * 10'000 + (fours >> 32U)) & 0xFFFFFFFFU;
  }

 private:
  static constexpr std::uint64_t each_byte = 0x0101010101010101U;
  std::uint64_t digits_ = 0;  // A digit's byte holds its value.
};

/// Reads an optional minus, digits, and any point and fraction, and returns where they end. It returns null, and leaves
/// the work to `std::from_chars`, for any other text, for more digits or an exponent, and for a fraction near `end`.
[[nodiscard]] inline const char* read_short_decimal(const char* at, const char* end, double& number) {
  constexpr bool rounds_once = FLT_EVAL_METHOD == 0;
  if (!rounds_once || std::endian::native != std::endian::little || at == end) return nullptr;
  const bool is_negative = *at == '-';
  at += static_cast<int>(is_negative);

  const char* const first = at;
  std::uint64_t digits = 0;
  for (; at != end && *at >= '0' && *at <= '9'; ++at) digits = 10 * digits + static_cast<std::uint64_t>(*at - '0');
  const std::ptrdiff_t whole_length = at - first;
  if (whole_length == 0 || whole_length > most_short_digits) return nullptr;

  std::size_t places = 0;
  if (at != end && *at == '.') {
    if (end - ++at < std::ptrdiff_t{2} * word_characters) return nullptr;
    const DigitWord front(at);
    const DigitWord back(at + word_characters);
    const int front_length = front.length();
    const int back_length = front_length / word_characters * back.length();  // It counts only after a full word.
    if (whole_length + front_length + back_length > most_short_digits) return nullptr;
    digits = digits * powers_of_ten[static_cast<std::size_t>(front_length)] + front.value(front_length);
    digits = digits * powers_of_ten[static_cast<std::size_t>(back_length)] + back.value(back_length);
    places = static_cast<std::size_t>(front_length) + static_cast<std::size_t>(back_length);
    at += places;
  }
  if (at != end && (*at == 'e' || *at == 'E')) return nullptr;

  static constexpr std::array<double, 2> signs{1, -1};
  const double size = static_cast<double>(digits) / static_cast<double>(powers_of_ten[places]);
  number = signs[static_cast<std::size_t>(is_negative)] * size;
  return at;
}

}  // namespace limpid::detail::text
