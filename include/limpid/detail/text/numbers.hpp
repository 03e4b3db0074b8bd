#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <limpid/core/schema.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/charconv.hpp>

// Writes numbers and values as people read them.
namespace limpid::detail::text {

/// Results are printed with this many significant digits, unless more are needed to tell two of them apart.
inline constexpr int usual_digits = 4;

/// A feature's own values get more, so that a reader can find them again in the data.
inline constexpr int value_digits = 6;

/// Returns the value to `digits` significant digits, but never cuts a whole part that is below 10^15.
[[nodiscard]] inline std::string rounded(double value, int digits = usual_digits) {
  if (std::isnan(value)) return "missing";
  constexpr double exact_whole_parts_below = 1e15;  // A double holds any 15 decimal digits.
  const double size = std::abs(value);
  if (size >= 1 && size < exact_whole_parts_below) {
    const int whole_digits = 1 + static_cast<int>(std::log10(size + 0.5));  // 9999.6 rounds to five digits.
    digits = std::max(digits, whole_digits);
  }
  constexpr std::size_t longest_number = 40;
  std::array<char, longest_number> text;
  const double without_negative_zero = value + 0.0;
  char* const end =
      write_number(text.data(), text.data() + text.size(), without_negative_zero, std::chars_format::general, digits)
          .ptr;
  return {text.data(), static_cast<std::size_t>(end - text.data())};
}

/// Returns the rounded value, with "+" in front if it is positive.
LIMPID_DEFERRED
[[nodiscard]] std::string with_sign(double value, int digits = usual_digits) {
  return (value > 0 ? "+" : "") + rounded(value, digits);
}

/// Returns the fewest digits, from `usual_digits` up, that tell two different values apart.
LIMPID_DEFERRED
[[nodiscard]] int digits_to_tell(double a, double b) {
  constexpr int enough_for_any = std::numeric_limits<double>::max_digits10;
  int digits = usual_digits;
  while (digits < enough_for_any && a != b && rounded(a, digits) == rounded(b, digits)) ++digits;
  return digits;
}

/// Returns a category's label, "(unseen)", "missing", or the rounded number.
LIMPID_DEFERRED
[[nodiscard]] std::string value_text(const Feature& feature, double value, int digits = value_digits) {
  if (is_code(value, feature.labels.size())) return feature.labels[static_cast<Index>(value)];
  if (feature.unseen == UnseenLabel::as_other && is_code(value, max_codes)) return "(unseen)";
  return rounded(value, digits);
}

}  // namespace limpid::detail::text
