#pragma once
#include <array>
#include <charconv>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace limpid {

/// The base of everything that limpid throws. A model's own exceptions pass through unchanged.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or option that cannot be used.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A model answered with the wrong shape, or with a value that is not finite.
class ModelError : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be opened, understood or written.
class FileError : public Error {
 public:
  using Error::Error;
};

/// The caller raised `Execution::cancel`.
class Cancelled : public Error {
 public:
  Cancelled() : Error("limpid: cancelled by the caller") {}
};

namespace detail {

/// Numbers take the shortest form that reads back exactly, whatever the locale.
template <class Part>
void append(std::string& text, const Part& part) {
  if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
    std::array<char, 32> digits;
    const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr;
    text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
  } else {
    text += part;
  }
}

template <class... Parts>
[[nodiscard]] std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

/// Throws "limpid::function: parts...".
template <class Exception = InvalidArgument, class... Parts>
[[noreturn]] void fail(const char* function, const Parts&... parts) {
  throw Exception(concat("limpid::", function, ": ", parts...));
}

template <class Value, class Least>
void require_at_least(const char* function, const char* name, Value value, Least least) {
  if (!(value >= static_cast<Value>(least))) fail(function, name, " is ", value, " but must be at least ", least);
}

inline std::ptrdiff_t checked_index(const char* function, const char* what, std::ptrdiff_t index,
                                    std::ptrdiff_t count) {
  if (index < 0 || index >= count) fail(function, what, " ", index, " is out of range: there are ", count);
  return index;
}

}  // namespace detail
}  // namespace limpid
