#pragma once
#include <limpid/core/values.hpp>
#include <limpid/shap/game.hpp>
#include <optional>

// Explains a model of images. Hand the result of `image_game`, at the end, to `partition_shap`, `kernel_shap`,
// `permutation_shap`, `exact_shap` or `lime`.
namespace limpid {

/// The options of `Segments::regions`.
struct RegionOptions {
  Index count = 64;  ///< The most segments. A photograph gets this many or a few less.

  /// Above 1 the segments are more like squares, and below 1 they cling more closely to the colours.
  double compactness = 1;

  std::optional<bool> channels_first{};  ///< As in `ImageOptions`.
};

/// An image's division into players.
struct Segments {
  Index height = 0;  ///< The image's height, in pixels.
  Index width = 0;   ///< The image's width, in pixels.
  /// One number for each pixel, row after row. Pixels with the same number form a segment, and the segments are
  /// numbered from 0 in the rising order of these labels.
  List<Index> labels{};

  /// Returns `rows` by `cols` rectangles of nearly equal size, numbered row after row.
  /// @throws InvalidArgument unless each rectangle gets a pixel.
  LIMPID_ENTRY
  [[nodiscard]] static Segments grid(Index height, Index width, Index rows, Index cols);

  /// Returns segments that follow the picture's regions (SLIC superpixels), numbered in the order of their first
  /// pixels. Each is connected, and has at least a fifth of the area that `count` equal ones would. Nothing is random.
  /// There may be any number of channels, each on any scale, and a value that is not finite counts as its channel's
  /// mean.
  /// @throws InvalidArgument if the image does not fit its size, `count` is not from 1 to the number of pixels,
  /// `compactness` is not above 0, or there are several channels and `channels_first` is not given.
  LIMPID_ENTRY
  [[nodiscard]] static Segments regions(const Values& image, Index height, Index width,
                                        const RegionOptions& options = {});

  /// Returns the number of each pixel's segment, row after row.
  /// @throws InvalidArgument unless there is one label for each pixel.
  LIMPID_ENTRY
  [[nodiscard]] List<Index> players() const;
};

/// The options of `image_game`.
struct ImageOptions {
  /// Whether the values come plane after plane, as PyTorch has them, or pixel after pixel, as TensorFlow and OpenCV do.
  /// Their number cannot tell, so an image of several channels needs it.
  std::optional<bool> channels_first{};

  /// What an absent segment shows: one value, one per channel, or a whole image. Each channel's mean by default.
  Values fill{};

  /// Above 0, an absent segment shows the image under a Gaussian blur with this standard deviation in pixels, in place
  /// of a `fill`. That takes away shapes and textures, and leaves the colours.
  double blur = 0;
};

namespace detail::games {

/// Returns how many values the image has for each pixel.
LIMPID_ENTRY
[[nodiscard]] Index count_channels(const char* function, const Values& image, Index pixels);

/// Returns the stated order of the channels, and refuses to do without it where the two orders differ.
LIMPID_ENTRY
[[nodiscard]] bool has_channels_first(const char* function, std::optional<bool> stated, Index channels, Index pixels);

LIMPID_ENTRY
[[nodiscard]] Game image_game(ModelRef model, const Values& image, const Segments& segments,
                              const ImageOptions& options);

}  // namespace detail::games

/// Returns the game whose players are an image's segments. They are called "segment 0", "segment 1" and so on, and
/// `shap(0, 2)` is the value of segment 2. A coalition is worth the model's answer to the image with the fill in place
/// of the segments outside it. Its `hierarchy` joins neighbouring segments, the small and alike in colour first.
///
/// `image` holds its values in the order in which `model` takes them as one row; their number tells the channels. The
/// game owns copies of the model and the image. Pass `std::ref(model)` to refer to a model that will outlive it.
/// @throws InvalidArgument if the image does not fit the segments or the model, the fill does not fit the image,
/// `blur` is negative or stands beside a `fill`, or there are several channels and `channels_first` is not given.
template <Model M>
[[nodiscard]] Game image_game(M&& model, const Values& image, const Segments& segments,
                              const ImageOptions& options = {}) {
  return detail::games::image_game(described(std::forward<M>(model)), image, segments, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/games/image_game_impl.hpp>
#endif
