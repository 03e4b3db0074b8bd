#pragma once
#include <limpid/core/schema.hpp>

// Numbers and values as people read them.

namespace limpid::detail::text {

/// To `digits` significant digits, but never cutting a whole part that is below 10^15.
[[nodiscard]] inline std::string rounded(double value, int digits = 4) {
  if (!std::isfinite(value)) return std::isnan(value) ? "missing" : concat(value);
  const double size = std::abs(value);
  if (size >= 1 && size < 1e15) digits = std::max(digits, 1 + static_cast<int>(std::log10(size + 0.5)));
  std::array<char, 40> text;
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value + 0.0, std::chars_format::general, digits).ptr};
}

[[nodiscard]] inline std::string with_sign(double value, int digits = 4) {
  return (value > 0 ? "+" : "") + rounded(value, digits);
}

/// The fewest digits, from 4 up, that tell two different values apart.
[[nodiscard]] inline int digits_to_tell(double a, double b) {
  int digits = 4;
  while (digits < 17 && a != b && rounded(a, digits) == rounded(b, digits)) ++digits;
  return digits;
}

/// A category's label, "missing", or the number.
[[nodiscard]] inline std::string value_text(const Feature& feature, double value, int digits = 6) {
  const bool has_label = value >= 0 && value < static_cast<double>(feature.labels.size()) && value == std::floor(value);
  return has_label ? feature.labels[static_cast<Index>(value)] : rounded(value, digits);
}

}  // namespace limpid::detail::text
