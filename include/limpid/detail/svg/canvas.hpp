#pragma once
#include <limpid/detail/svg/colours.hpp>
#include <limpid/detail/svg/markup.hpp>
#include <limpid/detail/svg/text_width.hpp>
#include <limpid/detail/text/strings.hpp>

// How a plot is made. Each function of report/plot/X.hpp is defined in X_impl.hpp here, and takes the same steps: it
// checks its options, settles what things are called, picks a bounded number of values from the result, opens a canvas,
// lays out one chart on it, draws its marks, and returns the canvas's text.
//
// | File | Job |
// | --- | --- |
// | opening.hpp | Checks `PlotOptions`, and opens the canvas |
// | naming.hpp | Says what features and outputs are called, from the result or from the caller's schema |
// | rewording.hpp | Does the same for results that hold finished phrases |
// | canvas.hpp | Writes SVG elements, with markup.hpp, colours.hpp and text_width.hpp below it |
// | ruler.hpp | Maps values to pixels, and chooses ticks |
// | row_chart.hpp | The chart with one named row under another: bars and the beeswarm |
// | xy_chart.hpp | The chart with a feature's values across: curves, scatter plots and the histogram |
// | heat_map.hpp | The chart with a coloured cell for each pair |
// | typesetter.hpp | Sets a text in lines, in either direction |
// | pictures.hpp | Makes the pixels of an image, for png.hpp, and the outlines of its segments |
//
// | Word | Means |
// | --- | --- |
// | canvas | One SVG document. It has a fixed width, and grows downward as parts are added at its `top` |
// | note | A grey paragraph under the title, with the method, its settings or its quality |
// | chart | Axes and labels on a canvas. Its constructor draws them; then it tells where a value's mark goes |
// | extent | A range of values, in their own units |
// | ruler | A linear map from an extent to pixels |
// | room | Pixels that are free for something |
// | quantity | What a result's numbers measure, in words: "margin", or "probability of benign" |
//
// All lengths are pixels, with y growing downward. They trade density against legibility and affect no result;
// tests/browser.sh checks in a browser that no label is clipped or overlaps another. Every function is deferred and the
// larger ones are cold, so a program compiles only the plots that it draws, and those for size.
namespace limpid::detail::svg {

inline constexpr double canvas_width = 720;
inline constexpr double margin = 16;
inline constexpr double inner_width = canvas_width - 2 * margin;

/// Rounds to a tenth of a pixel, which keeps documents small. Adding 0 turns "-0" into "0".
[[nodiscard]] inline double px(double value) { return std::round(value * 10) / 10 + 0.0; }

/// Returns the step of a path that makes one dot: a stroke of no length with a round cap, which takes a dozen bytes.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string dot_at(double x, double y) { return concat('M', px(x), ' ', px(y), "h0"); }

struct TextStyle {
  const char* anchor = "start";  ///< The part of the text that stands at its x: "start", "middle" or "end".
  const char* colour = ink;
  double most_width = infinity;  ///< A wider text is shortened.
  const char* attributes = "";   ///< Further markup, with a space in front. It is not escaped.
};

struct Stroke {
  const char* colour = ink;
  double thickness = 1;  ///< For dots, this is their diameter.
  double opacity = 1;
};

/// One entry of a legend.
struct Key {
  const char* colour;
  std::string_view meaning;
};

/// A picture that grows downward from its title.
LIMPID_DEFERRED
class Canvas {
 public:
  LIMPID_COLD explicit Canvas(std::string title) : title_(std::move(title)) {
    constexpr double title_y = 22;
    constexpr double title_enlargement = 1.35;  // Bold type of 15 pixels is this much wider than `text_width` says.
    text(margin, title_y, title_,
         {.most_width = inner_width / title_enlargement, .attributes = R"( font-size="15" font-weight="600")"});
  }

  double top = 40;  ///< Where the free space begins. Whatever draws there moves it down.

  /// Adds a paragraph in small grey type, broken at spaces. What exceeds a few lines is dropped.
  LIMPID_COLD void note(std::string_view rest) {
    constexpr int most_lines = 6;
    constexpr double line_height = 15;
    constexpr double room = inner_width * 1.15;  // The type is smaller than `text_width` assumes.
    constexpr double space_width = 5;
    for (int lines = 0; !rest.empty() && lines < most_lines; ++lines) {
      std::string line(text::take_until(rest, ' '));
      while (!rest.empty() && text_width(line) + text_width(rest.substr(0, rest.find(' '))) < room - space_width) {
        line += ' ';
        line += text::take_until(rest, ' ');
      }
      text(margin, top, line, {.colour = grey, .most_width = room, .attributes = R"( font-size="11")"});
      top += line_height;
    }
  }

  /// Writes one line, whose middle is at `y`. A text that had to be shortened shows in full under the pointer.
  LIMPID_COLD void text(double x, double y, std::string_view words, const TextStyle& style = {}) {
    constexpr double middle_to_baseline = 4;
    constexpr std::size_t most_tooltip_bytes = 1000;
    const std::string shown = shortened(words, style.most_width);
    body_ += concat("<text x=\"", px(x), "\" y=\"", px(y + middle_to_baseline), "\" text-anchor=\"", style.anchor,
                    "\" fill=\"", style.colour, '"', style.attributes, '>', escaped(shown));
    if (shown != words) body_ += concat("<title>", escaped(words.substr(0, most_tooltip_bytes)), "</title>");
    body_ += "</text>\n";
  }

  /// Fills the rectangle between two opposite corners. It is never too thin to see.
  LIMPID_COLD void rect(double x1, double y1, double x2, double y2, std::string_view colour,
                        const char* attributes = "") {
    constexpr double least_width = 0.5;
    body_ += concat("<rect x=\"", px(std::min(x1, x2)), "\" y=\"", px(std::min(y1, y2)), "\" width=\"",
                    std::max(px(std::abs(x2 - x1)), least_width), "\" height=\"", px(std::abs(y2 - y1)), "\" fill=\"",
                    colour, '"', attributes, "/>\n");
  }

  LIMPID_COLD void line(double x1, double y1, double x2, double y2, const Stroke& stroke) {
    path(concat('M', px(x1), ' ', px(y1), 'L', px(x2), ' ', px(y2)), stroke, "");
  }

  /// Draws a line with rounded corners along the steps of an SVG path.
  void curve(const std::string& steps, const Stroke& stroke) { path(steps, stroke, R"( stroke-linejoin="round")"); }

  /// Draws any number of `dot_at` steps as one element.
  void dots(const std::string& steps, const Stroke& stroke) { path(steps, stroke, R"( stroke-linecap="round")"); }

  /// Adds a line of coloured squares, each with its meaning.
  LIMPID_COLD void legend(std::initializer_list<Key> keys) {
    constexpr double square = 10;
    constexpr double text_indent = 15;
    constexpr double room_beside_text = 32;
    constexpr double line_height = 20;
    double x = margin;
    for (const Key& key : keys) {
      rect(x, top - square / 2, x + square, top + square / 2, key.colour);
      text(x + text_indent, top, key.meaning);
      x += text_width(key.meaning) + room_beside_text;
    }
    top += line_height;
  }

  /// Adds a line with a name, and a strip of the colours from `colour_at(0)` to `colour_at(1)` between two labels.
  LIMPID_COLD void colour_bar(std::string_view name, std::string_view low, std::string_view high,
                              std::string (*colour_at)(double share)) {
    constexpr int steps = 24;
    constexpr double step_width = 6;
    constexpr double overlap = 0.4;  // Without it, pale seams show between the steps.
    constexpr double half_height = 5;
    constexpr double gap = 6;
    constexpr double most_name_width = 320;
    constexpr double line_height = 18;
    const std::string start = concat(shortened(name, most_name_width), ":  ", low);
    const double left = margin + text_width(start) + gap;
    text(left - gap, top, start, {.anchor = "end"});
    for (int i = 0; i < steps; ++i) {
      rect(left + step_width * i, top - half_height, left + (step_width + overlap) + step_width * i, top + half_height,
           colour_at((i + 0.5) / steps));
    }
    text(left + step_width * steps + gap, top, high);
    top += line_height;
  }

  /// Adds elements as they are. They are not escaped, and so must hold none of the caller's text.
  void markup(std::string_view elements) { body_ += elements; }

  /// Returns the whole document, which is as high as what has been drawn.
  LIMPID_COLD [[nodiscard]] std::string finish() const {
    constexpr double bottom_margin = 8;
    const double height = std::ceil(top + bottom_margin);
    return concat(R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width=")", canvas_width, "\" height=\"", height,
                  "\" viewBox=\"0 0 ", canvas_width, ' ', height,
                  R"(" font-family="Helvetica, Arial, sans-serif" font-size="12">)", "\n<title>", escaped(title_),
                  "</title>\n", R"(<rect width="100%" height="100%" fill="white"/>)", '\n', body_, "</svg>\n");
  }

 private:
  LIMPID_COLD void path(const std::string& steps, const Stroke& stroke, const char* attributes) {
    if (steps.empty()) return;
    body_ += concat("<path d=\"", steps, R"(" fill="none" stroke=")", stroke.colour, "\" stroke-width=\"",
                    stroke.thickness, '"');
    if (stroke.opacity < 1) body_ += concat(" opacity=\"", stroke.opacity, '"');
    body_ += concat(attributes, "/>\n");
  }

  std::string title_;
  std::string body_;
};

}  // namespace limpid::detail::svg
