#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/boxes/box.hpp>
#include <numeric>
#include <span>
#include <utility>

// overview.hpp says how the engine works, and defines its words.
namespace limpid::detail::boxes {

/// Raises a point's slack by moving one axis at a time to its best cell. It proves nothing. The box is a
/// translation's, with no forbidden leaves, and the goal has no limit. Both must outlive it.
LIMPID_DEFERRED
class Ascent {
 public:
  Ascent(const Box& box, const Goal& goal) : box_(box), goal_(goal), width_(box.sums.size()), sums_(width_) {}

  /// Returns a point at which no single move helps. It starts from some cells, as the caller's axes number them. Every
  /// other call takes only a few of those and the rest from the best point so far, to look around that.
  [[nodiscard]] Point from(const List<Index>& cells) {
    const Index spans = box_.spans.size();
    const bool looks_around = calls_++ % 2 != 0;
    point_ = best_;
    point_.resize(spans);
    for (Index s = 0; s < spans; ++s) {
      if (looks_around && random_.uniform() > share_of_new_cells) continue;
      point_[s] = box_.spans[s].first;
      while (box_.cells[point_[s]].origin != cells[s]) ++point_[s];
    }
    // Rounding could make ties go round for ever, so the steps are limited.
    for (Index step = 0, unmoved = 0; unmoved < spans && step < most_sweeps * spans; ++step) {
      unmoved = move(static_cast<Slot>((step + calls_) % spans)) ? 1 : unmoved + 1;
    }
    if (best_.empty() || slack_at(point_) >= slack_at(best_)) best_ = point_;
    return point_;
  }

  /// Returns the highest point so far. It is empty before the first call.
  [[nodiscard]] const Point& best() const { return best_; }

  [[nodiscard]] Index visits() const { return visits_; }

 private:
  static constexpr double share_of_new_cells = 1.0 / 3;
  static constexpr Index most_sweeps = 8;
  static constexpr Index visits_per_step = 3;  // Branches on a path are hard to predict.

  /// Some cells of the span that moves: a range of the ordered ones, and a list of loose ones.
  struct Cells {
    Slot first;
    Slot end;
    std::span<Slot> loose;
  };

  [[nodiscard]] double slack_at(const Point& point) {
    box_.find_sums(point, sums_);
    return goal_.slack_of(sums_);
  }

  /// Moves one span to its best cell, and returns whether it has moved.
  bool move(Slot s) {
    const Span& span = box_.spans[s];
    moving_ = s;
    added_.assign((span.end - span.first + 1) * width_, 0.0);
    loose_.resize(span.end - span.first_loose);
    std::iota(loose_.begin(), loose_.end(), span.first_loose);
    for (const Slot root : box_.roots) spread(root, {span.first, span.first_loose, loose_});

    Slot chosen = point_[s];
    double best = -infinity;
    for (Slot c = span.first; c < span.end; ++c) {
      double* const added = added_to(c);
      for (Index k = 0; k < width_; ++k) {
        if (c > span.first && c < span.first_loose) added[k] += added[k - width_];
        sums_[k] = box_.sums[k] + added[k];
      }
      const double slack = goal_.slack_of(sums_);
      if (slack > best || (slack == best && c == point_[s])) chosen = c;
      best = std::max(best, slack);
    }
    visits_ += visits_per_step * (span.end - span.first) * goal_.inequalities.size();
    return std::exchange(point_[s], chosen) != chosen;
  }

  [[nodiscard]] double* added_to(Slot cell) { return &added_[(cell - box_.spans[moving_].first) * width_]; }

  /// Adds each leaf below a node to the cells that reach it. An ordered cell gets the difference from the one before.
  void spread(Slot node, Cells cells) {  // NOLINT(misc-no-recursion): `deepest_tree` limits it.
    if (cells.first >= cells.end && cells.loose.empty()) return;
    for (; !is_leaf(node); visits_ += visits_per_step) {
      const Split& split = box_.splits[node];
      if (split.span != moving_) {
        node = split.children[static_cast<std::size_t>(box_.side_of(split, point_[split.span]))];
        continue;
      }
      const auto goes_left = [&](Slot cell) { return box_.side_of(split, cell) == 0; };
      const auto right = std::partition(cells.loose.begin(), cells.loose.end(), goes_left);
      visits_ += std::ssize(cells.loose);
      spread(split.children[0], {cells.first, std::min(cells.end, split.cut), {cells.loose.begin(), right}});
      return spread(split.children[1], {std::max(cells.first, split.cut), cells.end, {right, cells.loose.end()}});
    }
    const Leaf& leaf = box_.leaves[~node];
    for (Slot k = 0; k < leaf.width; ++k) {
      for (const Slot cell : cells.loose) added_to(cell)[leaf.output + k] += leaf.values[k];
      if (cells.first >= cells.end) continue;
      added_to(cells.first)[leaf.output + k] += leaf.values[k];
      if (cells.end < box_.spans[moving_].first_loose) added_to(cells.end)[leaf.output + k] -= leaf.values[k];
    }
  }

  const Box& box_;
  const Goal& goal_;
  Index width_;
  Point point_;
  Point best_;
  Index calls_ = 0;
  Random random_{0, "ascent"};
  Slot moving_ = 0;
  List<Slot> loose_;
  List<double> added_;  // For each cell of the span that moves, what the trees add to each output.
  List<double> sums_;
  Index visits_ = 0;
};

}  // namespace limpid::detail::boxes
