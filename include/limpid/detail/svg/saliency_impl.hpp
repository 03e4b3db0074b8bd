#pragma once
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/results/local.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/detail/svg/ruler.hpp>
#include <limpid/report/plot/saliency.hpp>

namespace limpid::detail::svg {

inline constexpr double white_level = 255;

/// Returns a grey, tinted by a strength from -1 to 1. Even the strongest tint lets text or a picture show through.
LIMPID_DEFERRED
[[nodiscard]] std::string tinted(double grey_level, double strength) {
  constexpr double most_tint = 0.7;
  return diverging(most_tint * strength, grey_of(grey_level));
}

/// One contribution for each player, from SHAP or from LIME, and the words that say where they come from.
LIMPID_DEFERRED
class Saliency {
 public:
  LIMPID_COLD Saliency(const char* function, const ShapValues& shap, const PlotOptions& options)
      : Saliency(function, contributions(shap, 0, options.output), shap.about, options.output,
                 results::error_summary(shap)) {
    check_options(function, options, {.output = true});
  }

  LIMPID_COLD Saliency(const char* function, const LimeResult& lime, const PlotOptions& options)
      : Saliency(function, lime.contributions, lime.about, lime.output, results::fidelity(lime)) {
    check_options(function, options, {.only_output = lime.output});
  }

  [[nodiscard]] const char* function() const { return function_; }

  /// Returns a player's contribution as a share of the largest, from -1 to 1.
  [[nodiscard]] double strength(Index player) const { return largest_ > 0 ? values_[player] / largest_ : 0; }

  /// Returns a canvas with the notes and the key to the colours, for a text or an image of this many parts.
  LIMPID_COLD [[nodiscard]] Canvas<> open(const PlotOptions& options, const std::string& title, Index parts) const {
    if (parts != values_.size()) {
      fail(function_, "the result has ", values_.size(), " players, but there are ", parts, " to draw");
    }
    constexpr int digits = 3;
    Canvas<> canvas = open_canvas(options, title, {method_, quality_});
    canvas.colour_bar(name_, text::rounded(-largest_, digits), text::with_sign(largest_, digits),
                      [](double share) { return tinted(white_level, 2 * share - 1); });
    return canvas;
  }

 private:
  Saliency(const char* function, List<double> values, const About& about, Index output, std::string quality)
      : function_(function),
        values_(std::move(values)),
        largest_(Extent().add(values_).largest_size()),
        name_("contribution" + if_known(" to the ", about, output)),
        method_(method_note(about, output)),
        quality_(std::move(quality)) {}

  const char* function_;
  List<double> values_;
  double largest_;
  std::string name_;
  std::string method_;
  std::string quality_;
};

/// Sets pieces of a text one after another, in lines across the canvas. The canvas's `top` is the middle of the line.
LIMPID_DEFERRED
class Typesetter {
 public:
  static constexpr double line_height = 24;

  explicit Typesetter(Canvas<>& canvas) : canvas_(canvas) {}

  /// Writes a piece on a ground of this strength. The piece is stretched to its estimated width, so that the ground
  /// fits it in any font.
  LIMPID_COLD void put(std::string_view piece, double strength) {
    constexpr double enlargement = 1.1;  // The type is larger than `text_width` assumes.
    constexpr double ground_overhang = 1.5;
    constexpr double half_ground_height = 10;
    const std::string_view visible = text::trimmed(piece);
    const double width = std::min(text_width(visible) * enlargement, inner_width);
    if (width > 0 && used_ + width > inner_width) {
      used_ = 0;
      canvas_.top += line_height;
    }
    const double left = margin + used_;
    const double y = canvas_.top;
    if (strength != 0) {
      canvas_.rect(left - ground_overhang, y - half_ground_height, left + width + ground_overhang,
                   y + half_ground_height, tinted(white_level, strength), R"( rx="3")");
    }
    if (width > 0) {
      const std::string fit = concat(R"( font-size="14" lengthAdjust="spacingAndGlyphs" textLength=")", px(width), '"');
      canvas_.text(left, y, visible, {.most_width = inner_width, .attributes = fit.c_str()});
    }
    used_ += width + gap_after(piece);
  }

 private:
  [[nodiscard]] static double gap_after(std::string_view piece) {
    constexpr double between_words = 5;
    constexpr double within_a_word = 1;
    if (piece.empty()) return 0;
    return piece.ends_with(' ') || piece.ends_with('\n') ? between_words : within_a_word;
  }

  Canvas<>& canvas_;
  double used_ = 0;  // The width of the current line so far.
};

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string text_plot(const Saliency<>& saliency, std::string_view words, List<Token> tokens,
                                                const PlotOptions& options) {
  constexpr double most_lines = 60;
  constexpr double room_above = 10;
  constexpr double room_below = 14;
  tokens = games::checked_tokens(saliency.function(), words, std::move(tokens));
  Canvas<> canvas = saliency.open(options, "What each word contributes", tokens.size());
  canvas.top += room_above;
  const double end_of_page = canvas.top + most_lines * Typesetter<>::line_height;
  Typesetter<> typesetter(canvas);
  std::size_t written = 0;
  for (Index t = 0; t < tokens.size() && canvas.top < end_of_page; ++t) {
    const auto start = static_cast<std::size_t>(tokens[t].start);
    const auto length = static_cast<std::size_t>(tokens[t].length);
    typesetter.put(words.substr(written, start - written), 0);
    typesetter.put(words.substr(start, length), saliency.strength(t));
    written = start + length;
  }
  typesetter.put(canvas.top < end_of_page ? words.substr(written) : "…", 0);
  canvas.top += room_below;
  return canvas.finish();
}

/// Returns each pixel's brightness from 0 to 1, by the sum of its channels. It is rounded to a few levels, so that
/// neighbours often have the same colour and can share a rectangle.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<double> brightness_of(const Values& values, Index channels, bool channels_first) {
  constexpr double levels = 24;
  const Index pixels = values.size() / channels;
  List<double> sums(pixels, 0.0);
  for (Index i = 0; i < values.size(); ++i) sums[channels_first ? i % pixels : i / channels] += values[i];
  const Ruler share_of{.extent = Extent().add(sums).padded(0)};
  for (double& sum : sums) sum = std::isfinite(sum) ? std::round(share_of(sum) * levels) / levels : 0;
  return sums;
}

/// Draws one row of square pixels from `left` on, with one rectangle for each run of equal colours.
LIMPID_DEFERRED
LIMPID_COLD void draw_pixels(Canvas<>& canvas, const List<std::string>& colours, double left, double top, double size) {
  constexpr double overlap = 0.5;  // Without it, pale seams show between the pixels.
  const auto x = [&](Index pixel) { return left + size * static_cast<double>(pixel); };
  for (Index first = 0, end = 0; first < colours.size(); first = end) {
    while (end < colours.size() && colours[end] == colours[first]) ++end;
    canvas.rect(x(first), top, x(end) + overlap, top + size + overlap, colours[first]);
  }
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string image_plot(const Saliency<>& saliency, const Values& values,
                                                 const Segments& segments, const ImageOptions& layout,
                                                 const PlotOptions& options) {
  constexpr Index most_pixels_a_side = 64;
  constexpr double gap = 16;
  constexpr double most_side = (inner_width - gap) / 2;
  constexpr double darkest_under_tint = 130;  // A tint would not show on black, so the second picture is paler.
  constexpr double room_below = 8;
  const List<Index> player_of = segments.players();
  const Index channels = games::count_channels(saliency.function(), values, player_of.size());
  const bool channels_first =
      games::has_channels_first(saliency.function(), layout.channels_first, channels, player_of.size());
  const List<double> brightness = brightness_of(values, channels, channels_first);
  const Index players = *std::max_element(player_of.begin(), player_of.end()) + 1;
  Canvas<> canvas = saliency.open(options, "What each part of the image contributes", players);

  const Index thinning = ceil_div(std::max(segments.height, segments.width), most_pixels_a_side);
  const List<Index> rows = math::spread_rows(segments.height, ceil_div(segments.height, thinning));
  const List<Index> columns = math::spread_rows(segments.width, ceil_div(segments.width, thinning));
  const double size = std::floor(most_side / static_cast<double>(std::max(rows.size(), columns.size())));
  const auto draw_picture = [&](double left, double darkest, bool is_tinted) {
    for (Index i = 0; i < rows.size(); ++i) {
      List<std::string> colours;
      for (const Index column : columns) {
        const Index pixel = rows[i] * segments.width + column;
        const double grey_level = darkest + (white_level - darkest) * brightness[pixel];
        colours.push_back(tinted(grey_level, is_tinted ? saliency.strength(player_of[pixel]) : 0));
      }
      draw_pixels(canvas, colours, left, canvas.top + size * static_cast<double>(i), size);
    }
  };
  draw_picture(margin, 0, false);
  draw_picture(margin + gap + size * static_cast<double>(columns.size()), darkest_under_tint, true);
  canvas.top += size * static_cast<double>(rows.size()) + room_below;
  return canvas.finish();
}

}  // namespace limpid::detail::svg

namespace limpid::plot {

LIMPID_ENTRY
std::string text(const ShapValues& shap, std::string_view words, List<Token> tokens, const PlotOptions& options) {
  return detail::svg::text_plot({"plot::text", shap, options}, words, std::move(tokens), options);
}

LIMPID_ENTRY
std::string text(const LimeResult& result, std::string_view words, List<Token> tokens, const PlotOptions& options) {
  return detail::svg::text_plot({"plot::text", result, options}, words, std::move(tokens), options);
}

LIMPID_ENTRY
std::string image(const ShapValues& shap, const Values& values, const Segments& segments, const ImageOptions& layout,
                  const PlotOptions& options) {
  return detail::svg::image_plot({"plot::image", shap, options}, values, segments, layout, options);
}

LIMPID_ENTRY
std::string image(const LimeResult& result, const Values& values, const Segments& segments, const ImageOptions& layout,
                  const PlotOptions& options) {
  return detail::svg::image_plot({"plot::image", result, options}, values, segments, layout, options);
}

}  // namespace limpid::plot
