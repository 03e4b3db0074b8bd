#include <limpid/detail/svg/pictures.hpp>
#include <limpid/detail/text/base64.hpp>
#include <limpid/report/plot/saliency.hpp>
#include <limpid/shap/exact.hpp>

#include "support/numbers.hpp"

namespace saliency {

namespace svg = limpid::detail::svg;

/// Returns the middle of the text element that holds just these words.
double place_of(const std::string& plot, const std::string& words) {
  const std::size_t content = plot.find('>' + words + "</text>");
  REQUIRE(content != std::string::npos);
  return std::stod(plot.substr(plot.find('"', plot.rfind("<text", content)) + 1));
}

std::string plot_of(const std::string& text) {
  const auto length = [](const std::string& masked) { return masked.size(); };
  return limpid::plot::text(limpid::exact_shap(limpid::text_game(length, text)), text);
}

/// Returns the colour of each pixel of the small PNG in a plot, as three bytes.
std::string pixels_in(const std::string& plot, std::size_t height, std::size_t width) {
  const std::size_t start = plot.find("base64,") + 7;
  const std::string png = limpid::detail::text::from_base64(plot.substr(start, plot.find('"', start) - start)).value();
  const std::size_t palette = png.find("PLTE") + 4;
  const std::size_t rows = png.find("IDAT") + 4 + 2 + 5;  // The stream's header and the block's come first.
  std::string pixels;
  for (std::size_t p = 0; p < height * width; ++p) {
    pixels += png.substr(palette + std::size_t{3} * static_cast<unsigned char>(png[rows + p + p / width + 1]), 3);
  }
  return pixels;
}

TEST_CASE("A text is set in the direction of its script", "[report]") {
  const std::string hebrew = plot_of("סרט New York טוב");
  CHECK(place_of(hebrew, "טוב") < place_of(hebrew, "New"));
  CHECK(place_of(hebrew, "New") < place_of(hebrew, "York"));
  CHECK(place_of(hebrew, "York") < place_of(hebrew, "סרט"));
  const std::string english = plot_of("say סרט טוב now");
  CHECK(place_of(english, "say") < place_of(english, "טוב"));
  CHECK(place_of(english, "טוב") < place_of(english, "סרט"));
  CHECK(place_of(english, "סרט") < place_of(english, "now"));
}

TEST_CASE("Marks and joined emoji take no room of their own", "[report]") {
  CHECK(place_of(plot_of("e\u0301 end"), "end") == place_of(plot_of("e end"), "end"));
  CHECK(place_of(plot_of("👩🏽\u200D💻 end"), "end") == place_of(plot_of("🇯🇵 end"), "end"));
}

TEST_CASE("An outline goes round each piece of a segment, and the other way round a hole", "[report]") {
  CHECK(svg::outlines_of({3, 3, {0, 0, 0, 0, 1, 0, 0, 0, 0}}, 2) ==
        List<std::string>{"M0 0h3v3h-3v-3zM1 2h1v-1h-1v1z", "M1 1h1v1h-1v-1z"});
  CHECK(svg::outlines_of({2, 2, {0, 1, 1, 0}}, 2)[0] == "M0 0h1v1h-1v-1zM1 1h1v1h-1v-1z");
  CHECK(svg::outlines_of({2, 2, {0, 1, 0, 0}}, 2)[0] == "M0 0h1v1h1v1h-2v-2z");
}

TEST_CASE("An image keeps its colours, in either order and when normalised", "[report]") {
  const auto segments = limpid::Segments::grid(1, 2, 1, 2);
  const auto shown = [&](const limpid::Values& image, bool channels_first) {
    const limpid::ImageOptions layout{.channels_first = channels_first};
    const auto shap = limpid::exact_shap(limpid::image_game([](Row x) { return x[0]; }, image, segments, layout));
    return pixels_in(limpid::plot::image(shap, image, segments, layout), 1, 2);
  };
  using namespace std::string_literals;
  CHECK(shown({1, 0.2, 0, 0, 0.4, 1}, false) == "\xFF\x33\x00\x00\x66\xFF"s);
  CHECK(shown({255, 0, 51, 102, 0, 255}, true) == "\xFF\x33\x00\x00\x66\xFF"s);
  CHECK(shown({2.2, -2.1, -2, 2.4, -1.8, 2.6}, true) == "\xFF\x00\x00\x00\xFF\xFF"s);
  CHECK(shown({5, 3}, true) == "\xFF\xFF\xFF\x00\x00\x00"s);
}

TEST_CASE("A PNG's checksums and spelling are the standard ones", "[report]") {
  // These answers are from Python's zlib and base64.
  CHECK(svg::crc32_of("123456789") == 0xCBF43926);
  CHECK(limpid::detail::text::to_base64(svg::zlib_stored("limpid")) == "eAEBBgD5/2xpbXBpZAjVAoA=");
}

}  // namespace saliency
