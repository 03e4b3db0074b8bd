#pragma once
#include <functional>
#include <limpid/detail/images/picture.hpp>
#include <queue>
#include <tuple>

namespace limpid::detail::images {

/// Each region's area, and the means of its pixels: their row, their column, and then their channels.
struct Centres {
  static constexpr Index first_channel = 2;

  List<double> areas;
  Matrix means;

  [[nodiscard]] const double* colour(Index region) const { return &means(region, first_channel); }
};

/// A region without pixels gets zeros.
LIMPID_DEFERRED
[[nodiscard]] Centres centres_of(const Picture& colours, const List<Index>& labels, Index regions) {
  const Index channels = colours.pixels.cols();
  Centres centres{List<double>(regions, 0.0), Matrix::Zero(regions, Centres::first_channel + channels)};
  for (Index y = 0, p = 0; y < colours.height; ++y) {
    for (Index x = 0; x < colours.width; ++x, ++p) {
      double* const sums = &centres.means(labels[p], 0);
      centres.areas[labels[p]] += 1;
      sums[0] += static_cast<double>(y);
      sums[1] += static_cast<double>(x);
      for (Index c = 0; c < channels; ++c) sums[Centres::first_channel + c] += colours.pixels(p, c);
    }
  }
  for (Index r = 0; r < regions; ++r) centres.means.row(r) /= std::max(centres.areas[r], 1.0);
  return centres;
}

[[nodiscard]] inline double squared_distance(const double* a, const double* b, Index size) {
  double sum = 0;
  for (Index i = 0; i < size; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

/// Joins regions that touch, two at a time, by Ward's criterion: small and alike ones first. As in a `Hierarchy`, merge
/// number i makes the region `regions` + i.
LIMPID_DEFERRED
class Merger {
 public:
  /// Each of the `regions` must have a pixel. Those of less than `least_area` pixels are *scraps*, and go first.
  Merger(const Picture& colours, const List<Index>& labels, Index regions, double least_area = 0)
      : centres_(centres_of(colours, labels, 2 * regions - 1)),
        neighbours_(2 * regions - 1),
        successors_(2 * regions - 1, -1),
        least_area_(least_area),
        made_(regions) {
    const auto meet = [&](Index a, Index b) {
      if (a == b || (!neighbours_[a].empty() && neighbours_[a].back() == b)) return;
      neighbours_[a].push_back(b);
      neighbours_[b].push_back(a);
    };
    for (Index p = 0; p < labels.size(); ++p) {
      if (p % colours.width > 0) meet(labels[p], labels[p - 1]);
      if (p >= colours.width) meet(labels[p], labels[p - colours.width]);
    }
    for (Index region = 0; region < regions; ++region) offer(region);
  }

  /// Merges until there are no scraps and at most `wanted` regions, or only one. It returns the pairs in their order.
  List<std::pair<Index, Index>> merge_down_to(Index wanted) {
    List<std::pair<Index, Index>> merges;
    const Index regions = made_;
    while (!offers_.empty()) {
      const auto [is_large, price, region, partner] = offers_.top();
      offers_.pop();
      if (successors_[region] >= 0) continue;
      if (successors_[partner] >= 0) {
        offer(region);
        continue;
      }
      if (is_large && regions - merges.size() <= wanted) break;
      merges.emplace_back(std::min(region, partner), std::max(region, partner));
      merge(region, partner);
    }
    return merges;
  }

  /// Returns the region that holds this one by now.
  [[nodiscard]] Index holder(Index region) {
    Index last = region;
    while (successors_[last] >= 0) last = successors_[last];
    while (region != last) region = std::exchange(successors_[region], last);
    return last;
  }

 private:
  /// Whether the region is no scrap, the price of its cheapest merge, the region, and its partner in that merge.
  using Offer = std::tuple<bool, double, Index, Index>;

  /// The distance between the centres counts in units of the regions' own size. So even where all colours are equal,
  /// small regions merge before large ones, and into compact shapes.
  [[nodiscard]] double price_of(Index a, Index b) const {
    constexpr double weight_of_place = 4;  // More makes a hierarchy more even, and less true to the objects.
    const double area = centres_.areas[a] + centres_.areas[b];
    const double in_colour =
        squared_distance(centres_.colour(a), centres_.colour(b), centres_.means.cols() - Centres::first_channel);
    const double in_place = squared_distance(&centres_.means(a, 0), &centres_.means(b, 0), Centres::first_channel);
    return centres_.areas[a] * centres_.areas[b] / area * (in_colour + weight_of_place * in_place / area);
  }

  /// Brings the region's neighbours up to date, and queues its cheapest merge.
  void offer(Index region) {
    List<Index>& neighbours = neighbours_[region];
    for (Index& neighbour : neighbours) neighbour = holder(neighbour);
    std::erase(neighbours, region);
    std::sort(neighbours.begin(), neighbours.end());
    neighbours.erase(std::unique(neighbours.begin(), neighbours.end()), neighbours.end());
    if (neighbours.empty()) return;
    std::pair<double, Index> best{infinity, neighbours[0]};
    for (const Index neighbour : neighbours) best = std::min(best, {price_of(region, neighbour), neighbour});
    offers_.emplace(centres_.areas[region] >= least_area_, best.first, region, best.second);
  }

  void merge(Index a, Index b) {
    const Index both = made_++;
    centres_.areas[both] = centres_.areas[a] + centres_.areas[b];
    for (const Index part : {a, b}) {
      centres_.means.row(both) += centres_.areas[part] / centres_.areas[both] * centres_.means.row(part);
      const List<Index> around = std::move(neighbours_[part]);
      neighbours_[both].insert(neighbours_[both].end(), around.begin(), around.end());
      successors_[part] = both;
    }
    offer(both);
  }

  Centres centres_;
  List<List<Index>> neighbours_;  // They may name regions that have since been merged.
  List<Index> successors_;        // A later region that holds each one, or -1.
  double least_area_;
  Index made_;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers_;
};

}  // namespace limpid::detail::images
