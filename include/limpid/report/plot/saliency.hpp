#pragma once
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/results/local.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/svg/axes.hpp>
#include <limpid/report/results.hpp>
#include <limpid/shap/image_masker.hpp>
#include <limpid/shap/text_masker.hpp>

// A text or an image under the colours of its players' contributions. Each returns an SVG document.

namespace limpid {
namespace detail::svg {

/// One value per player, from SHAP or from LIME, with the notes that name its origin.
struct Saliency {
  Saliency(const ShapValues& shap, Index output = 0)
      : values(contributions(shap, 0, output)), notes{results::caption(shap.about), results::error_summary(shap)} {}
  Saliency(const LimeResult& lime)
      : values(lime.contributions), notes{results::caption(lime.about), results::fidelity(lime)} {}

  /// From -1 to 1.
  [[nodiscard]] double strength(Index player) const { return largest > 0 ? values[player] / largest : 0; }

  [[nodiscard]] Canvas open(const PlotOptions& options, const std::string& title, Index players) const {
    if (players != values.size()) {
      fail("plot", "the result has ", values.size(), " players, but there are ", players, " to draw");
    }
    Canvas canvas = open_canvas(options, title, notes);
    draw_colour_bar(canvas, "contribution", text::rounded(-largest, 3), text::with_sign(largest, 3),
                    [](double share) { return diverging(0.7 * (2 * share - 1), {255, 255, 255}); });
    return canvas;
  }

  List<double> values;
  List<std::string> notes;
  double largest = Extent().add(values).largest_size();
};

}  // namespace detail::svg

namespace plot {

/// `result` is the `ShapValues` or `LimeResult` of a `text_game` with the same text and tokens. Draws up to 60 lines.
[[nodiscard]] inline std::string text(const detail::svg::Saliency& result, std::string_view words,
                                      List<Token> tokens = {}, const PlotOptions& options = {}) {
  constexpr double room = detail::svg::Canvas::width - 2 * detail::svg::Canvas::margin;
  tokens = detail::games::checked_tokens("plot", words, std::move(tokens));
  detail::svg::Canvas canvas = result.open(options, "What each word contributes", tokens.size());
  canvas.top += 10;
  const double last_line = canvas.top + 60 * 24;
  double x = 0;
  // Each piece is stretched to its estimated width, so that its colour fits it in any font.
  const auto put = [&](std::string_view piece, double strength) {
    const double width = std::min(detail::svg::text_width(detail::text::trimmed(piece)) * 1.1, room);
    if (width > 0 && x + width > room) {
      x = 0;
      canvas.top = canvas.top + 24;
    }
    const double left = detail::svg::Canvas::margin + x;
    if (strength != 0) {
      canvas.rect(left - 1.5, canvas.top - 10, left + width + 1.5, canvas.top + 10,
                  detail::svg::diverging(0.7 * strength, {255, 255, 255}), R"( rx="3")");
    }
    const std::string fit = detail::concat(R"( font-size="14" lengthAdjust="spacingAndGlyphs" textLength=")",
                                           detail::svg::Canvas::px(width), '"');
    if (width > 0)
      canvas.text(left, canvas.top, detail::text::trimmed(piece), {.most_width = room, .more = fit.c_str()});
    x += width + (piece.empty() ? 0 : piece.ends_with(' ') || piece.ends_with('\n') ? 5 : 1);
  };
  std::size_t done = 0;
  for (Index t = 0; t < tokens.size() && canvas.top < last_line; ++t) {
    const auto start = static_cast<std::size_t>(tokens[t].start);
    put(words.substr(done, start - done), 0);
    put(words.substr(start, static_cast<std::size_t>(tokens[t].length)), result.strength(t));
    done = start + static_cast<std::size_t>(tokens[t].length);
  }
  put(canvas.top < last_line ? words.substr(done) : "…", 0);
  canvas.top += 14;
  return canvas.finish();
}

/// `result` is the `ShapValues` or `LimeResult` of an `image_game` with the same image and segments. The image is drawn
/// in grey, alone and under the colours, at most 64 pixels a side.
[[nodiscard]] inline std::string image(const detail::svg::Saliency& result, const Values& values,
                                       const Segments& segments, const ImageOptions& layout = {},
                                       const PlotOptions& options = {}) {
  const List<Index> players = segments.players();
  const Index channels = detail::games::count_channels("plot", values, players.size());
  List<double> greys(players.size(), 0.0);
  for (Index i = 0; i < values.size(); ++i) {
    greys[layout.channels_first ? i % players.size() : i / channels] += values[i];
  }
  const detail::svg::Ruler brightness{detail::svg::Extent().add(greys).padded(0), 0, 1};
  detail::svg::Canvas canvas = result.open(options, "What each part of the image contributes",
                                           *std::max_element(players.begin(), players.end()) + 1);

  const Index skip = detail::ceil_div(std::max(segments.height, segments.width), 64);
  const List<Index> rows = detail::math::spread_rows(segments.height, detail::ceil_div(segments.height, skip));
  const List<Index> cols = detail::math::spread_rows(segments.width, detail::ceil_div(segments.width, skip));
  const double size = std::floor(336 / static_cast<double>(std::max(rows.size(), cols.size())));
  for (const bool is_coloured : {false, true}) {
    const auto colour = [&](Index i, Index j) {
      const Index pixel = rows[i] * segments.width + cols[j];
      const double level = std::isfinite(greys[pixel]) ? std::round(brightness(greys[pixel]) * 24) / 24 : 0;
      const double shade = is_coloured ? 130 + 125 * level : 255 * level;
      return detail::svg::diverging(is_coloured ? 0.7 * result.strength(players[pixel]) : 0, {shade, shade, shade});
    };
    const auto x = [&](Index j) {
      return detail::svg::Canvas::margin + (is_coloured ? 16 : 0) +
             size * static_cast<double>(j + (is_coloured ? cols.size() : 0));
    };
    for (Index i = 0; i < rows.size(); ++i) {
      const double y = canvas.top + size * static_cast<double>(i);
      for (Index first = 0, last = 0; first < cols.size(); first = last) {
        while (last < cols.size() && colour(i, last) == colour(i, first)) ++last;
        canvas.rect(x(first), y, x(last) + 0.5, y + size + 0.5, colour(i, first));
      }
    }
  }
  canvas.top += size * static_cast<double>(rows.size()) + 8;
  return canvas.finish();
}

}  // namespace plot
}  // namespace limpid
