#pragma once
#include <cstdint>
#include <cstring>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include <limpid/core/types.hpp>

namespace limpid::detail::json {

/// As a JSON string. Bytes that are not UTF-8 become the replacement character.
[[nodiscard]] inline std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

[[nodiscard]] inline bool is_ascii(std::string_view text) {
  std::uint64_t high = 0;
  for (std::uint64_t word = 0; text.size() >= 8; text.remove_prefix(8), high |= word) {
    std::memcpy(&word, text.data(), 8);
  }
  for (const char c : text) high |= static_cast<unsigned char>(c);
  return (high & 0x8080808080808080U) == 0;
}

[[nodiscard]] inline bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  try {
    return !nlohmann::json(text).dump().empty();
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

/// Returns the text with the replacement character in place of any bytes that are not UTF-8.
[[nodiscard]] inline std::string valid_utf8(std::string_view text) {
  return nlohmann::json::parse(json_string(text)).get<std::string>();
}

/// For a message: in quotes, shortened, and with control characters escaped.
[[nodiscard]] inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  return json_string(text.size() > longest ? std::string(text.substr(0, longest)) + "..." : std::string(text));
}

}  // namespace limpid::detail::json
