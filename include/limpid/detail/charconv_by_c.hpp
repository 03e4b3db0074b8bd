#pragma once
#include <algorithm>
#include <array>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

// Stands in for the parts of <charconv> that a standard library lacks. The C library does the rounding. Its decimal
// mark depends on the locale, so it is given none to read, and the one that it writes is replaced.
namespace limpid::detail::by_c {

[[nodiscard]] inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Takes the digits off the front of `rest`.
inline std::string_view take_digits(std::string_view& rest) {
  std::size_t count = 0;
  while (count < rest.size() && is_digit(rest[count])) ++count;
  const std::string_view digits = rest.substr(0, count);
  rest.remove_prefix(count);
  return digits;
}

/// Takes a word of small letters off the front of `rest` if it stands there in any case, and returns whether it did.
inline bool take_word(std::string_view& rest, std::string_view word) {
  const auto matches = [](char letter, char c) { return c == letter || c == letter - ('a' - 'A'); };
  if (rest.size() < word.size() || !std::equal(word.begin(), word.end(), rest.begin(), matches)) return false;
  rest.remove_prefix(word.size());
  return true;
}

/// Takes an exponent such as "e-5" off the front of `rest`. Returns 0 if there is none.
inline std::int64_t take_exponent(std::string_view& rest) {
  constexpr std::int64_t beyond_any_text = std::int64_t{1} << 48;  // No run of digits could make up for more.
  std::string_view after = rest;
  if (!take_word(after, "e")) return 0;
  const bool is_negative = after.starts_with('-');
  if (is_negative || after.starts_with('+')) after.remove_prefix(1);
  std::int64_t exponent = 0;
  for (const char digit : take_digits(after)) {
    exponent = std::min(beyond_any_text, 10 * exponent + (digit - '0'));
    rest = after;
  }
  return is_negative ? -exponent : exponent;
}

/// Takes the label that may follow "nan", such as "(ind)", off the front of `rest`.
inline void take_nan_label(std::string_view& rest) {
  if (!rest.starts_with('(')) return;
  const std::size_t end = rest.find_first_not_of("0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", 1);
  if (end != std::string_view::npos && rest[end] == ')') rest.remove_prefix(end + 1);
}

/// Returns the double that is nearest to the number with these digits before and after its point, times 10^exponent.
[[nodiscard]] inline double nearest_double(std::string_view whole, std::string_view fraction, std::int64_t exponent) {
  static constexpr std::array exact_powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                           1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  exponent -= std::ssize(fraction);
  // Most numbers are an exact integer and an exact power, which one operation joins with one rounding (Clinger, 1990).
  if (FLT_EVAL_METHOD == 0 && whole.size() + fraction.size() <= DBL_DIG &&
      std::abs(exponent) < std::ssize(exact_powers)) {
    std::int64_t integer = 0;
    for (const char digit : whole) integer = 10 * integer + (digit - '0');
    for (const char digit : fraction) integer = 10 * integer + (digit - '0');
    const double power = exact_powers[static_cast<std::size_t>(std::abs(exponent))];
    return exponent < 0 ? static_cast<double>(integer) / power : static_cast<double>(integer) * power;
  }
  std::string text(whole);
  text.append(fraction).append("e").append(std::to_string(exponent));
  return std::strtod(text.c_str(), nullptr);
}

/// Does what `std::from_chars` does.
inline std::from_chars_result read(const char* first, const char* last, double& value) {
  std::string_view rest(first, static_cast<std::size_t>(last - first));
  const bool is_negative = rest.starts_with('-');
  if (is_negative) rest.remove_prefix(1);
  double size = 0;
  if (take_word(rest, "inf")) {
    take_word(rest, "inity");
    size = std::numeric_limits<double>::infinity();
  } else if (take_word(rest, "nan")) {
    take_nan_label(rest);
    size = std::numeric_limits<double>::quiet_NaN();
  } else {
    const std::string_view whole = take_digits(rest);
    if (rest.starts_with('.')) rest.remove_prefix(1);
    const std::string_view fraction = take_digits(rest);
    if (whole.empty() && fraction.empty()) return {first, std::errc::invalid_argument};
    size = nearest_double(whole, fraction, take_exponent(rest));
    const auto is_zero = [](std::string_view digits) {
      return digits.find_first_not_of('0') == std::string_view::npos;
    };
    const bool underflows = size == 0 && !(is_zero(whole) && is_zero(fraction));
    if (underflows || std::isinf(size)) return {std::to_address(rest.begin()), std::errc::result_out_of_range};
  }
  value = is_negative ? -size : size;
  return {std::to_address(rest.begin()), std::errc()};
}

/// Returns what `printf` makes of the value in the "C" locale.
[[nodiscard]] inline std::string printed(double value, std::chars_format format, int precision) {
  if (!std::isfinite(value)) return std::string(std::signbit(value) ? "-" : "") + (std::isnan(value) ? "nan" : "inf");
  constexpr int room_beside_decimals = DBL_MAX_10_EXP + 16;  // The whole part, a sign and any locale's mark.
  std::string text(static_cast<std::size_t>(room_beside_decimals + precision), '\0');
  const char* const pattern = format == std::chars_format::fixed        ? "%.*f"
                              : format == std::chars_format::scientific ? "%.*e"
                                                                        : "%.*g";
  text.resize(static_cast<std::size_t>(std::snprintf(text.data(), text.size(), pattern, precision, value)));
  const std::size_t mark = text.find_first_not_of("0123456789e+-");
  if (mark != std::string::npos) text.replace(mark, text.find_first_of("0123456789", mark) - mark, ".");
  return text;
}

/// Returns the value rounded to the fewest digits that read back as it, with an exponent only where that is shorter.
template <std::floating_point Real>
[[nodiscard]] std::string printed_briefly(Real value) {
  for (int decimals = 0;; ++decimals) {
    std::string scientific = printed(value, std::chars_format::scientific, decimals);
    if (!std::isfinite(value)) return scientific;
    double back = std::numeric_limits<double>::infinity();
    read(scientific.data(), scientific.data() + scientific.size(), back);
    if (static_cast<Real>(back) != value && decimals + 1 < std::numeric_limits<Real>::max_digits10) continue;
    std::string_view tail = std::string_view(scientific).substr(scientific.find('e'));
    const int exponent = static_cast<int>(take_exponent(tail));
    std::string fixed = printed(value, std::chars_format::fixed, std::max(0, decimals - exponent));
    return fixed.size() <= scientific.size() ? fixed : scientific;
  }
}

/// Does what `std::to_chars` does, except that a few powers of two get one digit more than they need.
template <std::floating_point Real, class... Format>
std::to_chars_result write(char* first, char* last, Real value, Format... format) {
  std::string text;
  if constexpr (sizeof...(format) == 0) {
    text = printed_briefly(value);
  } else {
    text = printed(value, format...);
  }
  if (std::ssize(text) > last - first) return {last, std::errc::value_too_large};
  return {std::copy(text.begin(), text.end(), first), std::errc()};
}

}  // namespace limpid::detail::by_c
