#pragma once
#include <cstdint>
#include <limpid/detail/config.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace limpid::detail::text {

/// Returns the six bits that a character of base64 stands for, or -1.
[[nodiscard]] inline int base64_digit(char c) {
  constexpr int letters = 26;
  constexpr int digits = 10;
  if (c >= 'A' && c <= 'Z') return c - 'A';
  if (c >= 'a' && c <= 'z') return letters + (c - 'a');
  if (c >= '0' && c <= '9') return 2 * letters + (c - '0');
  if (c == '+') return 2 * letters + digits;
  return c == '/' ? 2 * letters + digits + 1 : -1;
}

/// Returns the bytes that the text spells, or nothing unless it is padded base64 on one line.
LIMPID_DEFERRED
[[nodiscard]] std::optional<std::string> from_base64(std::string_view spelled) {
  if (spelled.size() % 4 != 0) return std::nullopt;
  for (int pad = 0; pad < 2 && spelled.ends_with('='); ++pad) spelled.remove_suffix(1);
  std::string bytes;
  bytes.reserve(spelled.size() * 3 / 4);
  std::uint32_t bits = 0;
  unsigned waiting = 0;
  for (const char c : spelled) {
    const int digit = base64_digit(c);
    if (digit < 0) return std::nullopt;
    bits = bits << 6U | static_cast<std::uint32_t>(digit);
    waiting += 6;
    if (waiting < 8) continue;
    waiting -= 8;
    bytes.push_back(static_cast<char>(bits >> waiting & 0xffU));
  }
  return bytes;
}

LIMPID_DEFERRED
[[nodiscard]] std::string to_base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string spelled;
  std::uint32_t bits = 0;
  unsigned waiting = 0;
  for (const char byte : bytes) {
    bits = bits << 8U | static_cast<unsigned char>(byte);
    for (waiting += 8; waiting >= 6; waiting -= 6) spelled += digits[bits >> (waiting - 6) & 0x3fU];
  }
  if (waiting > 0) spelled += digits[bits << (6 - waiting) & 0x3fU];
  while (spelled.size() % 4 != 0) spelled += '=';
  return spelled;
}

}  // namespace limpid::detail::text
