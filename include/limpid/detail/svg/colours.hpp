#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <limpid/core/types.hpp>
#include <limpid/detail/config.hpp>
#include <string>

namespace limpid::detail::svg {

// These two are Okabe and Ito's, which stay apart under every common colour blindness.
inline constexpr const char* blue = "#0072b2";
inline constexpr const char* orange = "#d55e00";

inline constexpr const char* faint_blue = "#8cc0dc";  ///< It looks like a half-transparent `blue`.

inline constexpr const char* ink = "#222";       ///< For names and values.
inline constexpr const char* grey = "#666";      ///< For notes, ticks, and whatever has no sign or order.
inline constexpr const char* mid_grey = "#aaa";  ///< For the grid line at 0.
inline constexpr const char* pale = "#e4e4e4";   ///< For the other grid lines.

/// Okabe and Ito's colours for things without an order, less their yellow, which is faint on white.
inline constexpr std::array<const char*, 7> level_colours{blue,      orange,    "#009e73", "#cc79a7",
                                                          "#e69f00", "#56b4e9", "#000"};

/// Returns the colour of a category's level. Those beyond `level_colours` share a grey.
[[nodiscard]] inline const char* colour_of_level(Index level) {
  return level < std::ssize(level_colours) ? level_colours[static_cast<std::size_t>(level)] : mid_grey;
}

[[nodiscard]] inline const char* colour_of_sign(double value) { return value < 0 ? blue : orange; }

/// Red, green and blue, each from 0 to 255.
using Rgb = std::array<double, 3>;

[[nodiscard]] constexpr Rgb grey_of(double level) { return {level, level, level}; }

/// Returns the colour that lies `share` of the way from one to the other, as "#rrggbb".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string blend(const Rgb& from, const Rgb& to, double share) {
  constexpr const char* hex_digits = "0123456789abcdef";
  std::string colour = "#";
  for (std::size_t channel = 0; channel < from.size(); ++channel) {
    const long level = std::lround(std::lerp(from[channel], to[channel], std::clamp(share, 0.0, 1.0)));
    colour += hex_digits[level / 16];
    colour += hex_digits[level % 16];
  }
  return colour;
}

/// Returns blue at -1, `middle` at 0 and orange at 1.
LIMPID_DEFERRED
[[nodiscard]] std::string diverging(double value, const Rgb& middle) {
  constexpr Rgb blue_end{0x00, 0x72, 0xb2};
  constexpr Rgb orange_end{0xd5, 0x5e, 0x00};
  return blend(middle, value < 0 ? blue_end : orange_end, std::abs(value));
}

/// Returns a pale blue at 0 and a dark one at 1.
LIMPID_DEFERRED
[[nodiscard]] std::string sequential(double value) {
  constexpr Rgb pale_end{240, 246, 251};
  constexpr Rgb dark_end{0, 68, 120};
  return blend(pale_end, dark_end, value);
}

}  // namespace limpid::detail::svg
