#pragma once
#include <array>
#include <cmath>
#include <initializer_list>
#include <limpid/detail/charconv.hpp>
#include <limpid/detail/config.hpp>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace limpid::detail {

/// No number is spelled with more characters than this.
inline constexpr std::size_t room_for_number = 32;

/// Appends a text or a number. A number takes the shortest form that reads back exactly, whatever the locale.
template <class Part>
void append(std::string& text, const Part& part) {
  if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
    std::array<char, room_for_number> digits;
    const char* const end = write_number(digits.data(), digits.data() + digits.size(), part).ptr;
    text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
  } else {
    text += part;
  }
}

/// Returns whether there are numbers, and none is NaN or infinite.
[[nodiscard]] inline bool are_finite_numbers(std::span<const double> numbers) {
  for (const double number : numbers) {
    if (!std::isfinite(number)) return false;
  }
  return !numbers.empty();
}

/// Appends one or more numbers as `append` does, with commas between them. They are spelled in place, without a copy.
inline void append_numbers(std::string& text, std::span<const double> numbers) {
  const std::size_t start = text.size();
  text.resize(start + numbers.size() * (room_for_number + 1));
  char* at = text.data() + start;
  for (const double number : numbers) {
    at = write_number(at, at + room_for_number, number).ptr;
    *at++ = ',';
  }
  text.resize(static_cast<std::size_t>(at - 1 - text.data()));
}

/// Refers to one argument of `concat`. With the types erased, a call site compiles to a few stores, where appending
/// each part in place would inline the growth of a string.
class TextPart {
 public:
  template <class Part>
  explicit TextPart(const Part& part) : part_(static_cast<const void*>(&part)), append_(append_as<Part>) {}

  template <std::size_t Size>
  explicit TextPart(const char (&literal)[Size])  // NOLINT(modernize-avoid-c-arrays): all lengths share one function.
      : part_(literal), append_(append_literal) {}

  void append_to(std::string& text) const { append_(text, part_); }

 private:
  template <class Part>
  static void append_as(std::string& text, const void* part) {
    append(text, *static_cast<const Part*>(part));
  }

  static void append_literal(std::string& text, const void* part) { text += static_cast<const char*>(part); }

  const void* part_;
  void (*append_)(std::string&, const void*);
};

LIMPID_COLD [[nodiscard]] inline std::string joined(std::initializer_list<TextPart> parts) {
  std::string text;
  for (const TextPart& part : parts) part.append_to(text);
  return text;
}

/// Returns the texts and numbers one after another. A loop over many rows should call `append` instead.
template <class... Parts>
[[nodiscard]] std::string concat(const Parts&... parts) {
  return joined({TextPart(parts)...});
}

/// Returns a whole number with all its digits, and any other as `concat` does.
[[nodiscard]] inline std::string number_text(double number) {
  constexpr double fits_64_bits = 1e18;
  const bool is_whole = std::abs(number) < fits_64_bits && number == std::trunc(number);
  return is_whole ? concat(static_cast<long long>(number)) : concat(number);
}

}  // namespace limpid::detail
