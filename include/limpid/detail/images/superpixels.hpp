#pragma once
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/images/merging.hpp>
#include <limpid/shap/image_masker.hpp>

// Simple linear iterative clustering (Achanta and others, 2012) is k-means on place and colour, which starts from a
// grid and lets a centre claim only the pixels near it. Its clusters may fall into pieces, which are then merged.
namespace limpid::detail::images {

/// The grid from which the clusters start. Its cells are nearly square, and at least as many as were asked for.
struct SeedGrid {
  Index rows;
  Index cols;
};

[[nodiscard]] inline SeedGrid seed_grid(Index height, Index width, Index count) {
  const double even_rows = std::sqrt(static_cast<double>(count * height) / static_cast<double>(width));
  const Index rows = std::clamp<Index>(std::lround(even_rows), ceil_div(count, width), std::min(height, count));
  return {rows, ceil_div(count, rows)};
}

/// Gives each pixel to the nearest centre that is within one cell of it. A pixel without one keeps its label.
LIMPID_DEFERRED
void claim_pixels(const Picture& colours, const Centres& centres, const SeedGrid& grid, double weight_of_place,
                  List<Index>& labels) {
  const Index channels = colours.pixels.cols();
  const auto around = [](double centre, Index side, Index cells) {
    const Index reach = ceil_div(side, cells);
    const Index middle = std::lround(centre);
    return std::pair(std::max<Index>(0, middle - reach), std::min(side, middle + reach + 1));
  };
  List<double> nearest(labels.size(), infinity);
  for (Index cluster = 0; cluster < centres.areas.size(); ++cluster) {
    if (centres.areas[cluster] == 0) continue;
    const double centre_y = centres.means(cluster, 0);
    const double centre_x = centres.means(cluster, 1);
    const double* const colour = centres.colour(cluster);
    const auto [top, bottom] = around(centre_y, colours.height, grid.rows);
    const auto [left, right] = around(centre_x, colours.width, grid.cols);
    for (Index y = top; y < bottom; ++y) {
      const double down = static_cast<double>(y) - centre_y;
      for (Index x = left; x < right; ++x) {
        const Index p = y * colours.width + x;
        const double across = static_cast<double>(x) - centre_x;
        const double distance = weight_of_place * (down * down + across * across) +
                                squared_distance(colours.pixels.data() + p * channels, colour, channels);
        if (distance >= nearest[p]) continue;
        nearest[p] = distance;
        labels[p] = cluster;
      }
    }
  }
}

/// Gives each connected piece of a region a label of its own, in the order of their first pixels. It returns how many
/// there are.
LIMPID_DEFERRED
Index label_pieces(List<Index>& labels, Index width) {
  List<Index> pieces(labels.size(), -1);
  List<Index> waiting;
  Index count = 0;
  for (Index seed = 0; seed < labels.size(); ++seed) {
    if (pieces[seed] >= 0) continue;
    const auto reach = [&](Index p) {
      if (pieces[p] >= 0 || labels[p] != labels[seed]) return;
      pieces[p] = count;
      waiting.push_back(p);
    };
    reach(seed);
    while (!waiting.empty()) {
      const Index p = waiting.back();
      waiting.pop_back();
      if (p % width > 0) reach(p - 1);
      if (p % width < width - 1) reach(p + 1);
      if (p >= width) reach(p - width);
      if (p + width < labels.size()) reach(p + width);
    }
    ++count;
  }
  labels = std::move(pieces);
  return count;
}

/// Returns a labelling with at most `count` connected regions, which must be from 1 to the number of pixels.
LIMPID_DEFERRED
[[nodiscard]] List<Index> superpixels(const Picture& picture, Index count, double compactness) {
  constexpr int rounds = 10;               // Later rounds move few pixels.
  constexpr double smoothing = 1.0 / 24;   // As a share of a segment's side. It keeps grain from fraying the borders.
  constexpr double least_share = 1.0 / 5;  // No segment has less than this share of the mean area.
  constexpr double usual_weight = 0.25;    // One side away counts as half the standard deviation of the colours.
  const double mean_area = static_cast<double>(picture.pixels.rows()) / static_cast<double>(count);
  const Picture colours = blurred(colours_of(picture), smoothing * std::sqrt(mean_area));
  const SeedGrid grid = seed_grid(picture.height, picture.width, count);
  List<Index> labels = Segments::grid(picture.height, picture.width, grid.rows, grid.cols).labels;
  for (int round = 0; round < rounds; ++round) {
    const Centres centres = centres_of(colours, labels, grid.rows * grid.cols);
    claim_pixels(colours, centres, grid, usual_weight * compactness * compactness / mean_area, labels);
  }
  const Index pieces = label_pieces(labels, picture.width);
  Merger<> merger(colours, labels, pieces, least_share * mean_area);
  merger.merge_down_to(count);
  for (Index& label : labels) label = merger.holder(label);
  label_pieces(labels, picture.width);
  return labels;
}

}  // namespace limpid::detail::images
