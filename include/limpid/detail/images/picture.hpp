#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/core/values.hpp>

// This engine looks at an image's pixels, for `Segments::regions` and `image_game`.
//
//   picture.hpp      brings an image into one order and one scale, and blurs it
//   superpixels.hpp  clusters the pixels by place and colour
//   merging.hpp      joins neighbouring regions, the most alike first
//
// Words
//   picture   an image with a row of channels for each pixel
//   colours   a picture on a scale where distances say how different two pixels look
//   region    a set of pixels; a *labelling* gives each pixel the number of its region
namespace limpid::detail::images {

struct Picture {
  Index height = 0;
  Index width = 0;
  Matrix pixels{};  ///< A row for each pixel, row after row, and a column for each channel.
};

LIMPID_DEFERRED
[[nodiscard]] Picture picture_of(const Values& image, Index height, Index width, bool channels_first) {
  const Index pixels = height * width;
  Picture picture{height, width, Matrix(pixels, image.size() / pixels)};
  const Index channels = picture.pixels.cols();
  for (Index p = 0; p < pixels; ++p) {
    for (Index c = 0; c < channels; ++c)
      picture.pixels(p, c) = image[channels_first ? c * pixels + p : p * channels + c];
  }
  return picture;
}

/// Undoes `picture_of`.
LIMPID_DEFERRED
[[nodiscard]] List<double> values_of(const Picture& picture, bool channels_first) {
  const Index pixels = picture.pixels.rows();
  const Index channels = picture.pixels.cols();
  List<double> image(picture.pixels.size());
  for (Index p = 0; p < pixels; ++p) {
    for (Index c = 0; c < channels; ++c)
      image[channels_first ? c * pixels + p : p * channels + c] = picture.pixels(p, c);
  }
  return image;
}

/// Replaces each of `lines` lines of `length` values by a Gaussian mean of the lines around it. Near an edge, the lines
/// that exist share the whole weight.
LIMPID_DEFERRED
void blur_lines(double* values, Index lines, Index length, const List<double>& weight_at_distance) {
  const List<double> sharp(values, values + lines * length);
  const Index reach = weight_at_distance.size() - 1;
  for (Index line = 0; line < lines; ++line) {
    Eigen::Map<Vector> mean(values + line * length, length);
    mean.setZero();
    double weights = 0;
    for (Index other = std::max<Index>(0, line - reach); other <= std::min(lines - 1, line + reach); ++other) {
      const double weight = weight_at_distance[std::abs(other - line)];
      mean += weight * Eigen::Map<const Vector>(sharp.data() + other * length, length);
      weights += weight;
    }
    mean /= weights;
  }
}

/// Returns the picture under a Gaussian blur with this standard deviation in pixels, which must be above 0.
LIMPID_DEFERRED
[[nodiscard]] Picture blurred(Picture picture, double deviation) {
  constexpr double most_deviations = 3;  // Beyond these lies 0.3% of the weight.
  const auto longer_side = static_cast<double>(std::max(picture.height, picture.width));
  List<double> weights(1 + static_cast<Index>(std::min(std::ceil(most_deviations * deviation), longer_side)));
  for (Index d = 0; d < weights.size(); ++d)
    weights[d] = std::exp(-std::pow(static_cast<double>(d) / deviation, 2) / 2);
  const Index channels = picture.pixels.cols();
  const Index row_length = picture.width * channels;
  blur_lines(picture.pixels.data(), picture.height, row_length, weights);
  for (Index y = 0; y < picture.height; ++y) {
    blur_lines(picture.pixels.data() + y * row_length, picture.width, channels, weights);
  }
  return picture;
}

/// Gives a channel the mean 0 and the variance 1, or makes it 0 if it is constant. What is not finite becomes 0.
LIMPID_DEFERRED
void standardise(Matrix& pixels, Index channel) {
  Range range{.lower = infinity, .upper = -infinity};
  for (Index p = 0; p < pixels.rows(); ++p) {
    const double value = pixels(p, channel);
    if (std::isfinite(value)) range = {std::min(range.lower, value), std::max(range.upper, value)};
  }
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (Index p = 0; p < pixels.rows(); ++p) {
    double& value = pixels(p, channel);
    value = (value - range.lower) / (range.upper - range.lower);  // From 0 to 1, no square can overflow or vanish.
    if (!std::isfinite(value)) continue;
    count += 1;
    sum += value;
    squares += value * value;
  }
  const double mean = sum / count;
  const double deviation = std::sqrt(squares / count - mean * mean);
  for (Index p = 0; p < pixels.rows(); ++p) {
    double& value = pixels(p, channel);
    value = std::isfinite(value) ? (value - mean) / deviation : 0;
  }
}

/// Returns the picture's colours. Their mean square is 1, and the scale and offset of no channel matters.
LIMPID_DEFERRED
[[nodiscard]] Picture colours_of(Picture picture) {
  constexpr double hue_gain = 2;  // CIELAB makes about twice as much of a change in hue as of one in brightness.
  Matrix& pixels = picture.pixels;
  for (Index c = 0; c < pixels.cols(); ++c) standardise(pixels, c);
  double squares = 0;
  for (Index p = 0; p < pixels.rows(); ++p) {
    const std::span<double> pixel(&pixels(p, 0), static_cast<std::size_t>(pixels.cols()));
    double brightness = 0;
    for (const double value : pixel) brightness += value / static_cast<double>(pixel.size());
    for (double& value : pixel) {
      value = brightness + hue_gain * (value - brightness);
      squares += value * value;
    }
  }
  if (squares > 0) pixels *= std::sqrt(static_cast<double>(pixels.rows()) / squares);
  return picture;
}

}  // namespace limpid::detail::images
