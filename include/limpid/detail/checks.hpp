#pragma once
#include <limpid/core/errors.hpp>
#include <limpid/core/types.hpp>
#include <limpid/detail/concat.hpp>

// How every part of the library refuses an argument. `function` is the name that the user called.
namespace limpid::detail {

template <class Exception>
LIMPID_COLD [[noreturn]] void throw_joined(const char* function, std::initializer_list<TextPart> parts) {
  throw Exception(concat("limpid::", function, ": ", joined(parts)));
}

/// Throws an exception whose message is "limpid::function: parts...".
template <class Exception = InvalidArgument, class... Parts>
[[noreturn]] void fail(const char* function, const Parts&... parts) {
  throw_joined<Exception>(function, {TextPart(parts)...});
}

/// NaN fails too.
template <class Value, class Least>
void require_at_least(const char* function, const char* name, Value value, Least least) {
  if (!(value >= static_cast<Value>(least))) fail(function, name, " is ", value, " but must be at least ", least);
}

/// Returns `index` if it lies in 0 to `count` - 1.
inline Index checked_index(const char* function, const char* what, Index index, Index count) {
  if (index < 0 || index >= count) fail(function, what, " ", index, " is out of range: there are ", count);
  return index;
}

/// An option that would have no effect is an error, since the caller expects one. `where` completes the sentence "the
/// option does not apply ...", and should name the way out.
inline void refuse_option(const char* function, bool is_set, const char* option, std::string_view where) {
  if (is_set) fail(function, "the option `", option, "` does not apply ", where);
}

}  // namespace limpid::detail
