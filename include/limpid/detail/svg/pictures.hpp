#pragma once
#include <limpid/detail/images/picture.hpp>
#include <limpid/detail/svg/png.hpp>
#include <limpid/detail/svg/ruler.hpp>
#include <limpid/shap/image_masker.hpp>

// Turns an image into pixels for the screen, and its segments into outlines.
namespace limpid::detail::svg {

/// Returns the picture with each square of `step` pixels a side replaced by its mean. Three or four channels become
/// red, green and blue, and any other number grey.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] images::Picture shrunk(const images::Picture& picture, Index step) {
  const Index channels = picture.pixels.cols();
  const bool has_colour = channels == 3 || channels == 4;
  images::Picture reduced{ceil_div(picture.height, step), ceil_div(picture.width, step)};
  reduced.pixels.setZero(reduced.height * reduced.width, has_colour ? 3 : 1);
  for (Index p = 0; p < picture.pixels.rows(); ++p) {
    const Index y = p / picture.width / step;
    const Index x = p % picture.width / step;
    const Index area = std::min(step, picture.height - y * step) * std::min(step, picture.width - x * step);
    for (Index c = 0; c < (has_colour ? 3 : channels); ++c) {
      reduced.pixels(y * reduced.width + x, has_colour ? c : 0) += picture.pixels(p, c) / static_cast<double>(area);
    }
  }
  return reduced;
}

/// Stretches the values from black to white. A negative one shows that the image was normalised, and then each channel
/// is stretched by itself, which about undoes that.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Pixel> screen_pixels(const Matrix& values) {
  constexpr double brightest = 255;
  List<Extent> extents(values.cols());
  Extent of_all;
  for (Index i = 0; i < values.size(); ++i) {
    extents[i % values.cols()].add(values.data()[i]);
    of_all.add(values.data()[i]);
  }
  List<Pixel> pixels(values.rows());
  for (Index shown = 0; shown < 3; ++shown) {
    const Index channel = shown % values.cols();
    const Ruler share_of{.extent = (of_all.low < 0 ? extents[channel] : of_all).padded(0)};
    for (Index p = 0; p < pixels.size(); ++p) {
      const double share = std::isfinite(values(p, channel)) ? share_of(values(p, channel)) : 0;
      pixels[p][static_cast<std::size_t>(shown)] = static_cast<unsigned char>(std::lround(brightest * share));
    }
  }
  return pixels;
}

/// Returns the labels of the pixels in the middle of each square of `step` pixels a side.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Segments thinned(const Segments& segments, Index step) {
  Segments thin{ceil_div(segments.height, step), ceil_div(segments.width, step)};
  for (Index p = 0; p < thin.height * thin.width; ++p) {
    const Index y = std::min(p / thin.width * step + step / 2, segments.height - 1);
    const Index x = std::min(p % thin.width * step + step / 2, segments.width - 1);
    thin.labels.push_back(segments.labels[y * segments.width + x]);
  }
  return thin;
}

/// Returns the steps of an SVG path around each of the segments 0 to `count` - 1, in units of pixels. A walk keeps its
/// segment on the right, so that it goes round a hole the other way and the hole stays empty.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<std::string> outlines_of(const Segments& segments, Index count) {
  const auto label_at = [&](Index x, Index y) {
    const bool is_inside = x >= 0 && y >= 0 && x < segments.width && y < segments.height;
    return is_inside ? segments.labels[y * segments.width + x] : -1;
  };
  List<std::string> outlines(count);
  List<char> is_top_drawn(segments.labels.size(), 0);
  for (Index start = 0; start < segments.labels.size(); ++start) {
    const Index label = segments.labels[start];
    Index x = start % segments.width;
    Index y = start / segments.width;
    if (is_top_drawn[start] != 0 || label_at(x, y - 1) == label) continue;
    outlines[label] += concat('M', x, ' ', y);
    // The walk goes along the left side of the pixel (x, y), as seen in its direction (across, down).
    Index across = 1;
    Index down = 0;
    for (Index length = 1; across != 1 || is_top_drawn[y * segments.width + x] == 0; ++length) {
      if (across == 1) is_top_drawn[y * segments.width + x] = 1;
      const bool turns_right = label_at(x + across, y + down) != label;
      const bool turns_left = !turns_right && label_at(x + across + down, y + down - across) == label;
      if (turns_right || turns_left)
        outlines[label] += concat(down == 0 ? 'h' : 'v', (across + down) * std::exchange(length, 0));
      if (turns_right) {
        across = -std::exchange(down, across);
        continue;
      }
      x += across + (turns_left ? down : 0);
      y += down - (turns_left ? across : 0);
      if (turns_left) down = -std::exchange(across, down);
    }
    outlines[label] += 'z';
  }
  return outlines;
}

}  // namespace limpid::detail::svg
