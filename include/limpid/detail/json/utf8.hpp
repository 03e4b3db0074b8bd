#pragma once
#include <cstdint>
#include <cstring>
#include <limpid/detail/config.hpp>
#include <limpid/detail/text/utf8.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

// Checks and repairs UTF-8. Since this header includes nlohmann_json, only engines and `*_impl.hpp` files may include
// it.
namespace limpid::detail::json {

/// Returns the text as a JSON string, in quotes. Bytes that are not UTF-8 become the replacement character.
LIMPID_DEFERRED
[[nodiscard]] std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Looks at eight bytes at a time, since it sees every line of a table that has labels or quotes.
[[nodiscard]] inline bool is_ascii(std::string_view text) {
  constexpr std::uint64_t top_bit_of_each_byte = 0x8080808080808080U;
  std::uint64_t bits = 0;
  for (; text.size() >= sizeof bits; text.remove_prefix(sizeof bits)) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return (bits & top_bit_of_each_byte) == 0;
}

/// Returns the text with the replacement character in place of any bytes that are not UTF-8, and no other change.
LIMPID_DEFERRED
[[nodiscard]] std::string valid_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string valid;
  text::for_each_character(text, [&](const text::Character& character, std::string_view bytes) {
    if (character.is_valid) {
      valid += bytes;
    } else {
      text::append_character(valid, text::replacement_character);
    }
  });
  return valid;
}

LIMPID_DEFERRED
[[nodiscard]] bool is_utf8(std::string_view text) { return is_ascii(text) || valid_utf8(text) == text; }

}  // namespace limpid::detail::json
