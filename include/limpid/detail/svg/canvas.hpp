#pragma once
#include <limpid/detail/svg/markup.hpp>

namespace limpid::detail::svg {

// Okabe and Ito's colours, which stay apart under every common colour blindness.
inline constexpr const char* blue = "#0072b2";
inline constexpr const char* orange = "#d55e00";
inline constexpr const char* ink = "#222222";
inline constexpr const char* grey = "#666666";
inline constexpr const char* pale = "#e4e4e4";

[[nodiscard]] inline const char* colour_of_sign(double value) { return value < 0 ? blue : orange; }

using Rgb = std::array<double, 3>;

[[nodiscard]] inline std::string blend(const Rgb& from, const Rgb& to, double share) {
  std::string colour = "#";
  for (std::size_t c = 0; c < 3; ++c) {
    const auto level = static_cast<std::size_t>(std::lround(std::lerp(from[c], to[c], std::clamp(share, 0.0, 1.0))));
    colour += {"0123456789abcdef"[level / 16], "0123456789abcdef"[level % 16]};
  }
  return colour;
}

/// From blue at -1 through `middle` to orange at 1.
[[nodiscard]] inline std::string diverging(double value, const Rgb& middle = {247, 247, 247}) {
  return blend(middle, value < 0 ? Rgb{0, 114, 178} : Rgb{213, 94, 0}, std::abs(value));
}

/// From pale at 0 to dark blue at 1.
[[nodiscard]] inline std::string sequential(double value) { return blend({240, 246, 251}, {0, 68, 120}, value); }

/// An SVG cannot measure its text, so this estimates it for 12 pixels, a little on the wide side.
[[nodiscard]] inline double text_width(std::string_view text) {
  double width = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_narrow = std::string_view(" .,:;'|!()ijlftrI").find(c) != std::string_view::npos;
    const bool is_wide = std::string_view("mwMW@%<>=+").find(c) != std::string_view::npos;
    width += byte >= 0xE3                             ? 13
             : (byte & 0xC0U) == 0x80                 ? 0
             : is_narrow                              ? 4.2
             : is_wide                                ? 11
             : byte >= 0x80 || (c >= 'A' && c <= 'Z') ? 8.8
                                                      : 7.2;
  }
  return width;
}

/// Cuts the middle out of a text that is too wide, since long names tend to differ at their ends.
[[nodiscard]] inline std::string shortened(std::string_view text, double width) {
  if (text_width(text) <= width) return std::string(text);
  const auto starts_character = [&](std::size_t at) { return (text[at] & 0xC0) != 0x80; };
  std::size_t head = 0;
  for (std::size_t at = 1; text_width(text.substr(0, at)) <= (width - 12) * 0.6; ++at) {
    head = starts_character(at) ? at : head;
  }
  std::size_t tail = text.size();
  for (std::size_t at = text.size() - 1; text_width(text.substr(at)) <= (width - 12) * 0.4; --at) {
    tail = starts_character(at) ? at : tail;
  }
  return concat(text.substr(0, head), "…", text.substr(tail));
}

struct TextStyle {
  const char* anchor = "start";
  const char* colour = ink;
  double most_width = infinity;
  const char* more = "";  ///< Further attributes.
};

/// A picture that grows downward from its title.
class Canvas {
 public:
  static constexpr double width = 720;
  static constexpr double margin = 16;

  /// The notes name the method, its settings and its quality.
  Canvas(const std::string& title, const List<std::string>& notes) : title_(title) {
    text(margin, 22, title,
         {.most_width = (width - 2 * margin) / 1.35, .more = R"( font-size="15" font-weight="600")"});
    for (const std::string& note : notes) paragraph(note);
    top += 10;
  }

  double top = 40;  ///< Where the free space begins.

  /// To a tenth of a pixel.
  [[nodiscard]] static double px(double value) { return std::round(value * 10) / 10 + 0.0; }

  /// `y` is the middle of the line. A text that had to be shortened shows in full under the pointer.
  void text(double x, double y, std::string_view words, const TextStyle& style = {}) {
    const std::string shown = shortened(words, style.most_width);
    body_ += concat("<text x=\"", px(x), "\" y=\"", px(y + 4), "\" text-anchor=\"", style.anchor, "\" fill=\"",
                    style.colour, '"', style.more, '>', escaped(shown),
                    shown == words ? "" : "<title>" + escaped(words.substr(0, 1000)) + "</title>", "</text>\n");
  }

  void line(double x1, double y1, double x2, double y2, const char* colour, double thickness = 1) {
    path(concat('M', px(x1), ' ', px(y1), 'L', px(x2), ' ', px(y2)), colour, thickness);
  }

  void rect(double x1, double y1, double x2, double y2, const std::string& colour, const std::string& more = "") {
    body_ += concat("<rect x=\"", px(std::min(x1, x2)), "\" y=\"", px(std::min(y1, y2)), "\" width=\"",
                    std::max(px(std::abs(x2 - x1)), 0.5), "\" height=\"", px(std::abs(y2 - y1)), "\" fill=\"", colour,
                    '"', more, "/>\n");
  }

  void path(const std::string& steps, const std::string& colour, double thickness, double opacity = 1,
            const char* more = "") {
    if (steps.empty()) return;
    body_ += concat("<path d=\"", steps, R"(" fill="none" stroke=")", colour, "\" stroke-width=\"", thickness, '"',
                    opacity < 1 ? concat(" opacity=\"", opacity, '"') : "", more, "/>\n");
  }

  /// A dot is a stroke of no length with a round cap, which takes a dozen bytes.
  [[nodiscard]] static std::string dot(double x, double y) { return concat('M', px(x), ' ', px(y), "h0"); }
  void dots(const std::string& steps, const std::string& colour, double size, double opacity = 1) {
    path(steps, colour, size, opacity, R"( stroke-linecap="round")");
  }

  /// A line of coloured keys.
  void legend(const List<std::pair<std::string, std::string>>& keys) {
    double x = margin;
    for (const auto& key : keys) {
      rect(x, top - 5, x + 10, top + 5, key.first);
      text(x + 15, top, key.second);
      x += text_width(key.second) + 32;
    }
    top += 20;
  }

  [[nodiscard]] std::string finish() const {
    const double height = std::ceil(top + 8);
    return concat(R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width=")", width, "\" height=\"", height,
                  "\" viewBox=\"0 0 ", width, ' ', height,
                  R"(" font-family="Helvetica, Arial, sans-serif" font-size="12">)", "\n<title>", escaped(title_),
                  "</title>\n", R"(<rect width="100%" height="100%" fill="white"/>)", '\n', body_, "</svg>\n");
  }

 private:
  void paragraph(std::string_view rest) {
    constexpr double room = (width - 2 * margin) * 1.15;  // The type is smaller.
    for (int lines = 0; !rest.empty() && lines < 6; ++lines, top += 15) {
      std::string line(text::take_until(rest, ' '));
      while (!rest.empty() && text_width(line) + text_width(rest.substr(0, rest.find(' '))) < room - 5) {
        line += concat(' ', text::take_until(rest, ' '));
      }
      text(margin, top, line, {.colour = grey, .most_width = room, .more = R"( font-size="11")"});
    }
  }

  std::string title_;
  std::string body_;
};

}  // namespace limpid::detail::svg
