#pragma once
#include <limpid/detail/games/table_masker.hpp>
#include <limpid/detail/images/superpixels.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/shap/image_masker.hpp>

// An image is played as one row of a table: its segments are groups of columns, and its fill is the background.
namespace limpid {
namespace detail::games {

/// Says which pixel and channel a value of an image belongs to.
struct ImageLayout {
  Index pixels;
  Index channels;
  bool channels_first;

  [[nodiscard]] Index pixel_of(Index value) const { return channels_first ? value % pixels : value / channels; }
  [[nodiscard]] Index channel_of(Index value) const { return channels_first ? value / pixels : value % channels; }
};

/// Returns the image that shows when every segment is absent.
LIMPID_DEFERRED
[[nodiscard]] List<double> filled_image(const char* function, const Values& image, const ImageLayout& layout,
                                        const Values& fill) {
  if (fill.size() == image.size()) return fill;
  List<double> of_channel(layout.channels, 0.0);
  if (fill.empty()) {
    for (Index i = 0; i < image.size(); ++i) {
      of_channel[layout.channel_of(i)] += image[i] / static_cast<double>(layout.pixels);
    }
  } else if (fill.size() == 1) {
    of_channel.assign(layout.channels, fill[0]);
  } else if (fill.size() == layout.channels) {
    of_channel = fill;
  } else {
    fail(function, "the fill has ", fill.size(), " values; it needs 1, ", layout.channels, " or ", image.size());
  }
  List<double> filled(image.size());
  for (Index i = 0; i < image.size(); ++i) filled[i] = of_channel[layout.channel_of(i)];
  return filled;
}

/// Returns the same for `ImageOptions::blur`.
LIMPID_DEFERRED
[[nodiscard]] List<double> blurred_image(const char* function, const images::Picture& picture,
                                         const ImageLayout& layout, const ImageOptions& options) {
  if (!(options.blur > 0)) fail(function, "blur is ", options.blur, "; it must be a number of pixels, or 0 for none");
  refuse_option(function, !options.fill.empty(), "fill", "beside `blur`; leave one of them out");
  if (!picture.pixels.allFinite()) fail(function, "`blur` needs finite values throughout the image; give a `fill`");
  return images::values_of(images::blurred(picture, options.blur), layout.channels_first);
}

LIMPID_ENTRY
Index count_channels(const char* function, const Values& image, Index pixels) {
  if (image.empty() || image.size() % pixels != 0) {
    fail(function, image.size(), " values are not whole channels of ", pixels, " pixels");
  }
  return image.size() / pixels;
}

LIMPID_ENTRY
bool has_channels_first(const char* function, std::optional<bool> stated, Index channels, Index pixels) {
  if (!stated && channels > 1 && pixels > 1) {
    fail(function, "the image has ", channels,
         " channels, and nothing tells their order; set `channels_first` to true ",
         "if its values come plane after plane, or to false if they come pixel after pixel");
  }
  return stated.value_or(false);
}

LIMPID_ENTRY
Game image_game(ModelRef model, const Values& image, const Segments& segments, const ImageOptions& options) {
  const char* const function = "image_game";
  const List<Index> segment_of_pixel = segments.players();
  const Index pixels = segment_of_pixel.size();
  const Index channels = count_channels(function, image, pixels);
  const ImageLayout layout{.pixels = pixels,
                           .channels = channels,
                           .channels_first = has_channels_first(function, options.channels_first, channels, pixels)};

  List<Group> columns(*std::max_element(segment_of_pixel.begin(), segment_of_pixel.end()) + 1);
  for (Index segment = 0; segment < columns.size(); ++segment) columns[segment].name = concat("segment ", segment);
  for (Index i = 0; i < image.size(); ++i) columns[segment_of_pixel[layout.pixel_of(i)]].features.push_back(i);

  const images::Picture picture = images::picture_of(image, segments.height, segments.width, layout.channels_first);
  const BackgroundRows baseline{.table = options.blur == 0 ? filled_image(function, image, layout, options.fill)
                                                           : blurred_image(function, picture, layout, options),
                                .rows = {0},
                                .shares = {1.0}};
  const auto masker =
      std::make_shared<const TableMasker<>>(function, std::move(model), baseline, Players(std::move(columns)));
  Game game = TableMasker<>::game(masker, image);
  // The caller knows a segment by its number, not by the columns of its pixels.
  game.players = numbered_players(game.players.names());
  game.features = game.players.size();
  images::Merger<> merger(images::colours_of(picture), segment_of_pixel, game.features);
  List<double> areas(game.features, 0.0);
  for (const Index segment : segment_of_pixel) areas[segment] += 1;
  game.hierarchy = Hierarchy::from_merges(game.features, merger.merge_down_to(1)).with_sizes(std::move(areas));
  return game;
}

}  // namespace detail::games

LIMPID_ENTRY
Segments Segments::grid(Index height, Index width, Index rows, Index cols) {
  if (rows < 1 || cols < 1 || rows > height || cols > width) {
    detail::fail("Segments", "a grid of ", rows, " x ", cols, " does not fit an image of ", height, " x ", width);
  }
  Segments segments{.height = height, .width = width};
  for (Index y = 0; y < height; ++y) {
    const Index grid_row = y * rows / height;
    for (Index x = 0; x < width; ++x) segments.labels.push_back(grid_row * cols + x * cols / width);
  }
  return segments;
}

LIMPID_ENTRY
Segments Segments::regions(const Values& image, Index height, Index width, const RegionOptions& options) {
  const char* const function = "Segments::regions";
  if (height < 1 || width < 1 || height > image.size() / width) {
    detail::fail(function, image.size(), " values do not make an image of ", height, " x ", width);
  }
  const Index pixels = height * width;
  const Index channels = detail::games::count_channels(function, image, pixels);
  const bool channels_first = detail::games::has_channels_first(function, options.channels_first, channels, pixels);
  if (options.count < 1 || options.count > pixels) {
    detail::fail(function, "count is ", options.count, "; it must be from 1 to the image's ", pixels, " pixels");
  }
  if (!(options.compactness > 0 && std::isfinite(options.compactness))) {
    detail::fail(function, "compactness is ", options.compactness, "; it must be finite and above 0");
  }
  const detail::images::Picture picture = detail::images::picture_of(image, height, width, channels_first);
  return {height, width, detail::images::superpixels(picture, options.count, options.compactness)};
}

LIMPID_ENTRY
List<Index> Segments::players() const {
  if (height < 1 || width < 1 || labels.size() != height * width) {
    detail::fail("Segments", "there are ", labels.size(), " labels for an image of ", height, " x ", width);
  }
  const List<double> rising_labels = detail::math::distinct(detail::math::sorted(Values(labels)));
  List<Index> numbers;
  for (const Index label : labels) {
    numbers.push_back(detail::math::count_below(rising_labels, static_cast<double>(label)));
  }
  return numbers;
}

}  // namespace limpid
