#pragma once
#include <array>
#include <cassert>
#include <initializer_list>
#include <limpid/detail/text/strings.hpp>
#include <span>

// Closed sets of words, such as those that stand for an enumeration's values in files.
namespace limpid::detail::text {

/// Returns the position of `word` among the choices, or -1.
[[nodiscard]] inline Index position_of(std::string_view word, std::span<const std::string_view> choices) {
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (choices[i] == word) return static_cast<Index>(i);
  }
  return -1;
}

[[nodiscard]] inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return position_of(word, choices) >= 0;
}

/// Returns the choices for a message, as "a, b, c".
LIMPID_COLD [[nodiscard]] inline std::string listed(std::span<const std::string_view> choices) {
  std::string text;
  for (const std::string_view choice : choices) {
    if (!text.empty()) text += ", ";
    text += choice;
  }
  return text;
}

/// The words for the values of an enumeration, which must count from 0, in their order and in lower case.
template <class Enum, std::size_t Count>
struct Spellings {
  std::array<std::string_view, Count> names;

  [[nodiscard]] constexpr std::string_view operator()(Enum value) const {
    assert(static_cast<std::size_t>(value) < Count);
    return names[static_cast<std::size_t>(value)];
  }
};

}  // namespace limpid::detail::text
