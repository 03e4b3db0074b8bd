#pragma once
#include <limpid/detail/svg/colours.hpp>
#include <limpid/detail/svg/elements.hpp>
#include <limpid/detail/svg/markup.hpp>
#include <limpid/detail/svg/text_width.hpp>

// How a plot is made. Each function of report/plot/X.hpp is defined in X_impl.hpp here, and takes the same steps: it
// checks its options, settles what things are called, picks a bounded number of values from the result, opens a canvas,
// lays out one chart on it, draws its marks, and returns the canvas's text.
//
// | File | Job |
// | --- | --- |
// | opening.hpp | Checks `PlotOptions`, and opens the canvas |
// | naming.hpp | Says what features and outputs are called, from the result or from the caller's schema |
// | rewording.hpp | Does the same for results that hold finished phrases |
// | canvas.hpp | Draws text and shapes, with elements.hpp, markup.hpp, colours.hpp and text_width.hpp below it |
// | ruler.hpp | Maps values to pixels, and chooses ticks |
// | limits.hpp | Chooses where an axis ends, and says what lies beyond |
// | marks.hpp | Draws dots and lines inside a frame, and arrows for what lies beyond |
// | row_chart.hpp | The chart with one named row under another: bars and the beeswarm |
// | xy_chart.hpp | The chart with a feature's values across: curves, scatter plots and the histogram |
// | effect_chart.hpp | One of those two, whichever lets all of a category's levels be read |
// | colouring.hpp | Puts a feature's rows in a few coloured classes; partners.hpp finds the feature to colour by |
// | heat_map.hpp | The chart with a coloured cell for each pair |
// | typesetter.hpp | Sets a text in lines, in either direction |
// | pictures.hpp | Makes the pixels of an image, for png.hpp, and the outlines of its segments |
//
// | Word | Means |
// | --- | --- |
// | canvas | One SVG document. It has the caller's width, and grows downward as parts are added at its `top` |
// | note | A grey paragraph under the title, with the method, its settings or its quality |
// | chart | Axes and labels on a canvas. Its constructor draws them; then it tells where a value's mark goes |
// | extent | A range of values, in their own units |
// | ruler | A linear map from an extent to pixels |
// | frame | The pixels that a chart's marks may take |
// | room | Pixels that are free for something |
// | quantity | What a result's numbers measure, in words: "log-odds", or "probability of benign" |
//
// All lengths are pixels, with y growing downward. They trade density against legibility and affect no result;
// tests/browser.sh checks in a browser that no label is clipped or overlaps another. Every function is deferred and the
// larger ones are cold, so a program compiles only the plots that it draws, and those for size.
namespace limpid::detail::svg {

inline constexpr double margin = 16;

/// The value of a mark is written with this many significant digits.
inline constexpr int mark_digits = 3;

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
  std::string meaning;
};

/// A picture that grows downward from its title. Elements of one style take fewer bytes if they are drawn in a row.
LIMPID_DEFERRED
class Canvas {
 public:
  LIMPID_COLD Canvas(std::string title, double width) : title_(std::move(title)), width_(whole_px(width)) {
    constexpr double enlargement = 1.25;  // Bold type of 15 pixels is this much wider than `text_width` says.
    constexpr Index most_lines = 3;
    constexpr double line_height = 18;
    paragraph(margin, title_, most_lines, line_height,
              {.most_width = inner_width() / enlargement, .attributes = R"( font-size="15" font-weight="600")"});
  }

  double top = 22;  ///< Where the free space begins. Whatever draws there moves it down.

  [[nodiscard]] double width() const { return width_; }
  [[nodiscard]] double inner_width() const { return width_ - 2 * margin; }

  /// Adds a text in lines of the style's `most_width`, the first with its middle at `top`.
  LIMPID_COLD void paragraph(double x, std::string_view words, Index most_lines, double line_height,
                             const TextStyle& style) {
    for (const std::string_view line : wrapped(words, style.most_width, most_lines)) {
      text(x, top, line, style);
      top += line_height;
    }
  }

  /// Adds a paragraph in small grey type. One of more than some hundred words is shortened.
  LIMPID_COLD void note(std::string_view words) {
    constexpr double most_length = 4800;
    constexpr double line_height = 15;
    const double room = inner_width() * 1.15;  // The type is smaller than `text_width` assumes.
    paragraph(margin, words, static_cast<Index>(std::ceil(most_length / room)), line_height,
              {.colour = grey, .most_width = room, .attributes = R"( font-size="11")"});
  }

  /// Writes one line, whose middle is at `y`. A text that had to be shortened shows in full under the pointer.
  LIMPID_COLD void text(double x, double y, std::string_view words, const TextStyle& style = {}) {
    constexpr double middle_to_baseline = 4;
    if (words.empty()) return;
    const std::string shown = shortened(words, style.most_width);
    Element element{.tag = "text",
                    .own = concat(" x=\"", whole_px(x), "\" y=\"", whole_px(y + middle_to_baseline), '"'),
                    .content = escaped(shown)};
    if (std::string_view(style.anchor) != "start") element.style += concat(" text-anchor=\"", style.anchor, '"');
    if (std::string_view(style.colour) != ink) element.style += concat(" fill=\"", style.colour, '"');
    element.own += style.attributes;
    elements_.push_back(std::move(element));
    if (shown != words) hover(words);
  }

  /// Fills the rectangle between two opposite corners. It is never too thin to see.
  LIMPID_COLD void rect(double x1, double y1, double x2, double y2, std::string_view colour,
                        const char* attributes = "") {
    constexpr double least_width = 0.5;
    elements_.push_back({.tag = "rect",
                         .own = concat(" x=\"", px(std::min(x1, x2)), "\" y=\"", px(std::min(y1, y2)), "\" width=\"",
                                       std::max(px(std::abs(x2 - x1)), least_width), "\" height=\"",
                                       px(std::abs(y2 - y1)), '"', attributes),
                         .style = concat(" fill=\"", colour, '"')});
  }

  LIMPID_COLD void line(double x1, double y1, double x2, double y2, const Stroke& stroke) {
    const std::string end = x1 == x2   ? concat('V', px(y2))
                            : y1 == y2 ? concat('H', px(x2))
                                       : concat('L', px(x2), ' ', px(y2));
    path(concat('M', px(x1), ' ', px(y1), end), stroke, "");
    elements_.back().may_join = true;
  }

  /// Draws a line with rounded corners along the steps of an SVG path.
  void curve(const std::string& steps, const Stroke& stroke) {
    path(steps, stroke, R"( fill="none" stroke-linejoin="round")");
  }

  /// Draws any number of steps of no length, such as those of `dot_at`, as one element.
  void dots(const std::string& steps, const Stroke& stroke) { path(steps, stroke, R"( stroke-linecap="round")"); }

  /// Fills the outlines that the steps of an SVG path make.
  LIMPID_COLD void shape(const std::string& steps, const char* colour) {
    if (!steps.empty()) elements_.push_back({.tag = "path", .style = concat(" fill=\"", colour, '"'), .steps = steps});
  }

  /// Lets what was drawn last show these words under the pointer.
  LIMPID_COLD void hover(std::string_view words) {
    constexpr std::size_t most_bytes = 1000;
    elements_.back().content += concat("<title>", escaped(words.substr(0, most_bytes)), "</title>");
  }

  /// Adds coloured squares, each with its meaning, in as many lines as they need. They follow any `name`, and
  /// the lines begin at `left`.
  LIMPID_COLD void legend(const List<Key>& keys, std::string_view name = "", double left = margin) {
    constexpr double square = 10;
    constexpr double text_indent = 15;
    constexpr double between_keys = 8;
    constexpr double line_height = 17;
    constexpr double room_below = 3;
    const double most_width = width_ - margin - left - text_indent;
    text(left, top, name, {.most_width = most_width});
    double x = name.empty() ? left : left + text_width(name) + between_keys / 2;
    for (const Key& key : keys) {
      const double key_width = text_indent + std::min(text_width(key.meaning), most_width);
      if (x > left && x + key_width > width_ - margin) {
        x = left;
        top += line_height;
      }
      line(whole_px(x), top, whole_px(x) + square, top, {.colour = key.colour, .thickness = square});
      text(x + text_indent, top, key.meaning, {.most_width = most_width});
      x += key_width + between_keys;
    }
    if (!keys.empty()) top += line_height + room_below;
  }

  /// Adds a name, and a strip of the colours from `colour_at(0)` to `colour_at(1)` between two labels.
  LIMPID_COLD void colour_bar(std::string_view name, std::string_view low, std::string_view high,
                              std::string (*colour_at)(double share)) {
    constexpr int steps = 16;
    constexpr double step_width = 7;
    constexpr double half_height = 5;
    constexpr double gap = 6;
    constexpr double line_height = 18;
    const double room_for_labels = inner_width() - steps * step_width - 2 * gap;
    const double high_width =
        std::min(text_width(high), room_for_labels - std::min(text_width(low), room_for_labels / 2));
    std::string start = concat(name, ":  ", low);
    if (text_width(start) + high_width > room_for_labels) {
      paragraph(margin, name, 2, line_height, {.most_width = inner_width()});
      start = low;
    }
    const double start_width = std::min(text_width(start), room_for_labels - high_width);
    const double left = whole_px(margin + start_width + gap);
    text(left - gap, top, start, {.anchor = "end", .most_width = start_width});
    for (int i = 0; i < steps; ++i) {
      // Each step reaches under the next, or pale seams would show between them.
      rect(left + step_width * i, top - half_height, left + step_width * (i + 1) + 1, top + half_height,
           colour_at((i + 0.5) / steps));
    }
    text(left + step_width * steps + gap, top, high, {.most_width = high_width});
    top += line_height;
  }

  /// Adds elements as they are. They are not escaped, and so must hold none of the caller's text.
  void markup(std::string_view elements) { elements_.push_back({.content = std::string(elements)}); }

  /// Returns the whole document, which is as high as what has been drawn.
  LIMPID_COLD [[nodiscard]] std::string finish() const {
    constexpr double bottom_margin = 8;
    const double height = std::ceil(top + bottom_margin);
    return concat(R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width=")", width_, "\" height=\"", height,
                  "\" viewBox=\"0 0 ", width_, ' ', height,
                  R"(" font-family="Helvetica,Arial,sans-serif" font-size="12" fill=")", ink, "\">\n<title>",
                  escaped(title_), "</title>\n", R"(<rect width="100%" height="100%" fill="white"/>)", '\n',
                  written(elements_), "</svg>\n");
  }

 private:
  LIMPID_COLD void path(const std::string& steps, const Stroke& stroke, const char* attributes) {
    if (steps.empty()) return;
    std::string style = concat(" stroke=\"", stroke.colour, '"');
    if (stroke.thickness != 1) style += concat(" stroke-width=\"", stroke.thickness, '"');
    if (stroke.opacity < 1) style += concat(" stroke-opacity=\"", stroke.opacity, '"');
    elements_.push_back({.tag = "path", .style = style + attributes, .steps = steps});
  }

  std::string title_;
  double width_;
  List<Element> elements_;
};

}  // namespace limpid::detail::svg
