#pragma once
#include <limpid/detail/checks.hpp>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/shap/table_masker.hpp>

namespace limpid {

/// An image's division into players.
struct Segments {
  Index height = 0;
  Index width = 0;
  List<Index> labels{};  ///< Per pixel, row after row. Any numbers; the players are in their rising order.

  /// `rows` by `cols` rectangles of nearly equal size.
  [[nodiscard]] static Segments grid(Index height, Index width, Index rows, Index cols) {
    if (rows < 1 || cols < 1 || rows > height || cols > width) {
      detail::fail("Segments", "a grid of ", rows, " x ", cols, " does not fit an image of ", height, " x ", width);
    }
    Segments segments{height, width};
    for (Index pixel = 0; pixel < height * width; ++pixel) {
      segments.labels.push_back(pixel / width * rows / height * cols + pixel % width * cols / width);
    }
    return segments;
  }

  /// Each pixel's player.
  LIMPID_DEFERRED
  [[nodiscard]] List<Index> players() const {
    if (height < 1 || width < 1 || labels.size() != height * width) {
      detail::fail("Segments", "there are ", labels.size(), " labels for an image of ", height, " x ", width);
    }
    const List<double> known = detail::math::distinct(detail::math::sorted(Values(labels)));
    List<Index> players;
    for (const Index label : labels) players.push_back(detail::math::count_below(known, static_cast<double>(label)));
    return players;
  }
};

struct ImageOptions {
  bool channels_first = false;  ///< Whether the values come plane after plane rather than pixel after pixel.

  /// What an absent segment shows: one value, one per channel, or a whole image. Each channel's mean by default.
  Values fill{};
};

namespace detail::games {

[[nodiscard]] inline Index count_channels(const char* function, const Values& image, Index pixels) {
  if (image.empty() || image.size() % pixels != 0) {
    fail(function, image.size(), " values are not whole channels of ", pixels, " pixels");
  }
  return image.size() / pixels;
}

}  // namespace detail::games

/// The game whose players are an image's segments. `image` holds its values in the order in which the model takes them
/// as one row; their number tells the channels.
template <Model M>
[[nodiscard]] Game image_game(M&& model, const Values& image, const Segments& segments,
                              const ImageOptions& options = {}) {
  const char* const function = "image_game";
  const List<Index> player_of = segments.players();
  const Index pixels = player_of.size();
  const Index channels = detail::games::count_channels(function, image, pixels);
  const auto channel_of = [&](Index i) { return options.channels_first ? i / pixels : i % channels; };

  List<double> fill = options.fill;
  if (fill.empty()) fill.assign(channels, 0.0);
  for (Index i = 0; options.fill.empty() && i < image.size(); ++i) {
    fill[channel_of(i)] += image[i] / static_cast<double>(pixels);
  }
  if (fill.size() != 1 && fill.size() != channels && fill.size() != image.size()) {
    detail::fail(function, "the fill has ", fill.size(), " values; it needs 1, ", channels, " or ", image.size());
  }
  List<double> baseline;
  List<Group> groups(*std::max_element(player_of.begin(), player_of.end()) + 1);
  for (Index i = 0; i < image.size(); ++i) {
    baseline.push_back(fill[fill.size() == image.size() ? i : channel_of(i) % fill.size()]);
    groups[player_of[options.channels_first ? i % pixels : i / channels]].features.push_back(i);
  }
  for (Index p = 0; p < groups.size(); ++p) groups[p].name = detail::concat("segment ", p);

  const auto masker = std::make_shared<const detail::games::TableMasker<>>(function, described(std::forward<M>(model)),
                                                                           std::move(baseline), std::move(groups));
  return detail::games::TableMasker<>::game(masker, image);
}

}  // namespace limpid
