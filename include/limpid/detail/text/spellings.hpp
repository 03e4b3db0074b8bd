#pragma once
#include <array>
#include <limpid/core/errors.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/text/strings.hpp>

namespace limpid::detail::text {

[[nodiscard]] inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

/// "a, b, c".
[[nodiscard]] inline std::string listed(std::span<const std::string_view> choices) {
  std::string text;
  for (const std::string_view choice : choices) text += concat(text.empty() ? "" : ", ", choice);
  return text;
}

/// The spellings of an enumeration's values in files, in their order.
template <class Enum, std::size_t Count>
struct Spellings {
  std::array<std::string_view, Count> names;

  [[nodiscard]] constexpr std::string_view operator()(Enum value) const {
    return names[static_cast<std::size_t>(value)];
  }

  /// @throws InvalidArgument, with the choices, for an unknown name.
  [[nodiscard]] Enum parse(const char* what, std::string_view name) const {
    const auto found = std::find(names.begin(), names.end(), lower_case(trimmed(name)));
    if (found != names.end()) return static_cast<Enum>(found - names.begin());
    fail("io", "the ", what, " ", json::in_quotes(name), " is not one of ", listed(names));
  }
};

}  // namespace limpid::detail::text
