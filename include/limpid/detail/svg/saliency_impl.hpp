#pragma once
#include <limpid/detail/results/local.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/detail/svg/pictures.hpp>
#include <limpid/detail/svg/typesetter.hpp>
#include <limpid/detail/text/base64.hpp>
#include <limpid/report/plot/saliency.hpp>

namespace limpid::detail::svg {

inline constexpr double most_tint = 0.7;  // Even the strongest tint lets text or a picture show through.

/// Returns white, tinted by a strength from -1 to 1.
LIMPID_DEFERRED
[[nodiscard]] std::string tinted(double strength) {
  constexpr Rgb white = grey_of(255);
  return diverging(most_tint * strength, white);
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
                      [](double share) { return tinted(2 * share - 1); });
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
  Typesetter<> typesetter(canvas, words);
  std::size_t written = 0;
  for (Index t = 0; t < tokens.size() && canvas.top < end_of_page; ++t) {
    const auto start = static_cast<std::size_t>(tokens[t].start);
    const auto length = static_cast<std::size_t>(tokens[t].length);
    typesetter.put(words.substr(written, start - written));
    typesetter.put(words.substr(start, length), tinted(saliency.strength(t)));
    written = start + length;
  }
  typesetter.put(canvas.top < end_of_page ? words.substr(written) : "…");
  typesetter.end_line();
  canvas.top += room_below;
  return canvas.finish();
}

/// Returns a path for each segment, in units of the image's pixels, that lays its colour over the picture.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string tinted_segments(const Saliency<>& saliency, const Segments& numbered, Index count,
                                                      Index step, double zoom) {
  constexpr Index most_outlined = 1024;      // More borders would hide the picture,
  constexpr Index most_squares_a_side = 64;  // and so many segments are drawn no finer than this.
  constexpr double border_width = 0.6;
  constexpr double opacity_levels = 100;
  const bool has_borders = count <= most_outlined;
  if (!has_borders) step = ceil_div(std::max(numbered.height, numbered.width), most_squares_a_side);
  const Segments thin = thinned(numbered, step);
  const List<std::string> outlines = outlines_of(thin, count);
  const auto stretch = [](Index from, Index to) { return static_cast<double>(to) / static_cast<double>(from); };
  std::string paths = concat("<g transform=\"scale(", stretch(thin.width, numbered.width), ' ',
                             stretch(thin.height, numbered.height), ")\"");
  if (has_borders)
    paths += concat(R"( stroke="white" stroke-width=")", border_width / zoom / static_cast<double>(step), '"');
  paths += ">\n";
  for (Index segment = 0; segment < count; ++segment) {
    if (outlines[segment].empty()) continue;
    const double strength = saliency.strength(segment);
    const double opacity = std::round(most_tint * std::abs(strength) * opacity_levels) / opacity_levels;
    paths += concat("<path d=\"", outlines[segment], "\" fill=\"", colour_of_sign(strength), "\" fill-opacity=\"",
                    opacity, "\"/>\n");
  }
  return paths + "</g>";
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string image_plot(const Saliency<>& saliency, const Values& values,
                                                 const Segments& segments, const ImageOptions& layout,
                                                 const PlotOptions& options) {
  constexpr Index most_pixels_a_side = 256;
  constexpr double gap = 16;
  constexpr double least_crisp_zoom = 4;  // The pixels of a small image stay squares.
  constexpr double room_below = 8;
  const Segments numbered{segments.height, segments.width, segments.players()};
  const Index pixels = numbered.labels.size();
  const Index channels = games::count_channels(saliency.function(), values, pixels);
  const bool channels_first = games::has_channels_first(saliency.function(), layout.channels_first, channels, pixels);
  const Index players = *std::max_element(numbered.labels.begin(), numbered.labels.end()) + 1;
  Canvas<> canvas = saliency.open(options, "What each part of the image contributes", players);

  const Index longer_side = std::max(segments.height, segments.width);
  const Index step = ceil_div(longer_side, most_pixels_a_side);
  const double zoom = (canvas.inner_width() - gap) / 2 / static_cast<double>(longer_side);
  const images::Picture reduced =
      shrunk(images::picture_of(values, segments.height, segments.width, channels_first), step);
  const std::string png = png_of(screen_pixels(reduced.pixels), reduced.width);
  const std::string name = concat("picture", crc32_of(png), '-', pixels);  // Several plots may share one page.
  const auto place_at = [&](double left) {
    return concat("<g transform=\"translate(", px(left), ' ', px(canvas.top), ") scale(", zoom, ")\">");
  };
  canvas.markup(concat(place_at(margin), "<image id=\"", name, "\" width=\"", segments.width, "\" height=\"",
                       segments.height, R"(" preserveAspectRatio="none")",
                       zoom < least_crisp_zoom ? "" : R"( style="image-rendering:pixelated")",
                       " href=\"data:image/png;base64,", text::to_base64(png), "\"/></g>\n"));
  // Beneath the tints the picture is pale and its colours are muted, so that they cannot be taken for a contribution.
  canvas.markup(concat("<filter id=\"muted-", name, R"("><feColorMatrix type="saturate" values="0.25"/></filter>)",
                       place_at(margin + gap + zoom * static_cast<double>(segments.width)), "<use href=\"#", name,
                       "\" opacity=\"0.6\" filter=\"url(#muted-", name, ")\"/>\n",
                       tinted_segments(saliency, numbered, players, step, zoom), "</g>\n"));
  canvas.top += zoom * static_cast<double>(segments.height) + room_below;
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
