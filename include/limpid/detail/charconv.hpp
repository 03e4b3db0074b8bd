#pragma once
#include <charconv>
#include <type_traits>
#include <version>

// The only two functions that turn characters into a real number, and back. They are those of <charconv> wherever the
// standard library has them. libc++ reads doubles from version 20, and Apple's writes them from macOS 13.3.

#if defined(_LIBCPP_VERSION) && !defined(__cpp_lib_to_chars)
#if !defined(_LIBCPP_AVAILABILITY_HAS_FROM_CHARS_FLOATING_POINT) || !_LIBCPP_AVAILABILITY_HAS_FROM_CHARS_FLOATING_POINT
#define LIMPID_READS_NUMBERS_BY_C
#include <limpid/detail/charconv_by_c.hpp>
#endif
#if defined(__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__) && __ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__ < 130300
#define LIMPID_WRITES_NUMBERS_BY_C
#include <limpid/detail/charconv_by_c.hpp>
#endif
#endif

namespace limpid::detail {

/// Does what `std::from_chars` does for a double or a whole number.
template <class Number>
std::from_chars_result read_number(const char* first, const char* last, Number& value) {
#ifdef LIMPID_READS_NUMBERS_BY_C
  if constexpr (std::is_floating_point_v<Number>) {
    return by_c::read(first, last, value);
  } else
#endif
    return std::from_chars(first, last, value);
}

/// Does what `std::to_chars` does. `format` is nothing, or a real number's `std::chars_format` and precision.
template <class Number, class... Format>
std::to_chars_result write_number(char* first, char* last, Number value, Format... format) {
#ifdef LIMPID_WRITES_NUMBERS_BY_C
  if constexpr (std::is_floating_point_v<Number>) {
    return by_c::write(first, last, value, format...);
  } else
#endif
    return std::to_chars(first, last, value, format...);
}

}  // namespace limpid::detail
