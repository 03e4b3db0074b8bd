#pragma once
#include <algorithm>
#include <charconv>
#include <cstring>
#include <limpid/core/types.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace limpid::detail::text {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Without outer spaces, no-break ones included.
[[nodiscard]] inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break = "\xC2\xA0";
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break))) {
    text.remove_prefix(is_space(text.front()) ? 1 : 2);
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break))) {
    text.remove_suffix(is_space(text.back()) ? 1 : 2);
  }
  return text;
}

/// Lower case, for ASCII and the basic Latin-1, Greek and Cyrillic letters.
[[nodiscard]] inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (std::size_t i = 0; i < lower.size(); ++i) {
    const auto byte = static_cast<unsigned char>(lower[i]);
    if (byte >= 'A' && byte <= 'Z') lower[i] = static_cast<char>(byte + 32);
    if (byte < 0xC3 || byte > 0xD0 || i + 1 == lower.size()) continue;
    unsigned code = (byte & 0x1FU) << 6U | (static_cast<unsigned char>(lower[i + 1]) & 0x3FU);
    if ((code >= 0xC0 && code <= 0xDE && code != 0xD7) || (code >= 0x391 && code <= 0x3AB) ||
        (code >= 0x410 && code <= 0x42F)) {
      code += 32;
    }
    lower[i] = static_cast<char>(0xC0U | code >> 6U);
    lower[++i] = static_cast<char>(0x80U | (code & 0x3FU));
  }
  return lower;
}

/// The whole text as a number, whatever the locale.
template <class Number = double>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// Takes the text before the next `separator` off the front of `rest`.
inline std::string_view take_until(std::string_view& rest, char separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), taken.size() + 1));
  return taken;
}

}  // namespace limpid::detail::text
