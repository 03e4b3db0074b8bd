#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <limpid/detail/boxes/goal.hpp>

// overview.hpp says how the engine works, and defines its words.
namespace limpid::detail::boxes {

/// A position in one of a box's lists. Half the width of an `Index` keeps more of a box in the cache.
using Slot = std::int32_t;

/// A node of a box's trees is the position of a split, or else the complement of the position of a leaf.
[[nodiscard]] inline bool is_leaf(Slot node) { return node < 0; }

struct Cell {
  Load load;
  Slot origin = 0;  ///< Its position in the caller's `Axis`.
  Slot bit = -1;    ///< For a loose cell, the position of its bit among those of a split.
};

/// The cells that one axis has in a box: the ordered ones in rising order, and then the loose ones.
struct Span {
  Slot axis = 0;
  Slot first = 0;
  Slot first_loose = 0;
  Slot end = 0;
  Slot lightest = 0;

  /// Returns the effort of one pass over its loose cells. Two of them take as long as a visit to a node.
  [[nodiscard]] Index loose_visits() const { return (end - first_loose) / 2; }
};

/// Some cells of one span. Only the first loose cells have a bit here, and all later ones count as members.
struct CellSet {
  static constexpr Slot bits = 64;

  Slot first = 0;  ///< The ordered cells from this one to before `end`.
  Slot end = 0;
  std::uint64_t loose = 0;

  [[nodiscard]] static std::uint64_t mask_of(Slot bit) { return bit < bits ? std::uint64_t{1} << bit : 0; }
};

struct Split {
  std::array<Slot, 2> children{};
  Slot span = 0;
  Slot cut = 0;                  ///< The ordered cells before this one go left.
  Slot bits = 0;                 ///< Where its bits start in `Box::goes_right`.
  std::uint64_t right_mask = 0;  ///< The first of those bits again.

  /// Returns those of some cells that go left, for a side of 0, or right.
  [[nodiscard]] CellSet side_of(const CellSet& set, Slot side) const {
    if (side == 0) return {set.first, std::min(set.end, cut), set.loose & ~right_mask};
    return {std::max(set.first, cut), set.end, set.loose & right_mask};
  }
};

struct Leaf {
  const double* values = nullptr;  ///< They are in the caller's tree.
  Slot output = 0;
  Slot width = 1;

  /// A tree that stands for a constraint has -infinity in the leaves that no point may reach.
  [[nodiscard]] bool is_forbidden() const { return *values == -infinity; }

  [[nodiscard]] bool equals(const Leaf& other) const { return std::equal(values, values + width, other.values); }

  void add_to(List<double>& sums) const {
    for (Slot k = 0; k < width; ++k) sums[output + k] += values[k];
  }
};

/// A point of a box: for each span, the position of a cell in `Box::cells`.
using Point = List<Slot>;

/// A box, with a compact copy of what is left of the trees in it.
struct Box {
  List<Span> spans;  ///< One for each axis that a split still reads.
  List<Cell> cells;
  List<Split> splits;      ///< Children come before their parents.
  List<CellSet> arrivals;  ///< For each split, the cells of its span that the splits above let through to it.
  List<Leaf> leaves;
  List<Slot> roots;
  const char* goes_right = nullptr;  ///< The bits of all splits, which every box of a search shares.

  List<double> sums;    ///< Those of the trees that have one value all over the box.
  List<Index> settled;  ///< For each axis without a span, the position of its lightest cell in the caller's `Axis`.
  Load settled_load;    ///< The load of those cells.

  // The bound of a box starts from these, and leaves them for the boxes inside.
  List<double> prices;  ///< One for each edge.
  List<double> shares;  ///< One for each inequality. They add up to 1.
  Load rates;

  /// Returns 0 if the cell goes left at the split, and otherwise 1.
  [[nodiscard]] Slot side_of(const Split& split, Slot cell) const {
    const Slot bit = cells[cell].bit;
    return bit < 0 ? static_cast<Slot>(cell >= split.cut) : static_cast<Slot>(goes_right[split.bits + bit] != 0);
  }

  /// Returns the cells that *agree* with an edge: they take it, and all the edges above it that read the same span.
  [[nodiscard]] CellSet cells_of(Slot edge) const { return splits[edge / 2].side_of(arrivals[edge / 2], edge % 2); }

  /// Returns whether a cell of an edge's span is among the edge's `cells_of`.
  [[nodiscard]] bool agrees(Slot cell, Slot edge, const CellSet& set) const {
    const Slot bit = cells[cell].bit;
    if (bit < 0) return cell >= set.first && cell < set.end;
    return bit < CellSet::bits ? (set.loose >> bit & 1U) != 0 : side_of(splits[edge / 2], cell) == edge % 2;
  }

  [[nodiscard]] Slot lightest_in(const Span& span) const {
    Slot lightest = span.first;
    for (Slot c = span.first; c < span.end; ++c) {
      if (cells[c].load.is_lighter_than(cells[lightest].load)) lightest = c;
    }
    return lightest;
  }

  [[nodiscard]] Point lightest_point() const {
    Point point(spans.size());
    for (Index s = 0; s < spans.size(); ++s) point[s] = spans[s].lightest;
    return point;
  }

  [[nodiscard]] Load load_of(const Point& point) const {
    Load load = settled_load;
    for (const Slot cell : point) load = load + cells[cell].load;
    return load;
  }

  /// Sets `found` to a point's sums and returns true, unless the point is forbidden. Branches are missing from a box
  /// if no point within the goal's limit takes them, so the answer only holds for such points.
  bool find_sums(const Point& point, List<double>& found) const {
    found = sums;
    for (Slot node : roots) {
      while (!is_leaf(node)) {
        const Split& split = splits[node];
        node = split.children[static_cast<std::size_t>(side_of(split, point[split.span]))];
      }
      if (leaves[~node].is_forbidden()) return false;
      leaves[~node].add_to(found);
    }
    return true;
  }

  /// Returns the point as the caller's axes number their cells.
  [[nodiscard]] List<Index> origins_of(const Point& point) const {
    List<Index> origins = settled;
    for (Index s = 0; s < spans.size(); ++s) origins[spans[s].axis] = cells[point[s]].origin;
    return origins;
  }

  /// Returns the effort of one pass over it.
  [[nodiscard]] Index size() const { return splits.size() + leaves.size() + cells.size(); }

  /// Returns the effort of taking every loose cell through every split on its axis, which many categories make large.
  [[nodiscard]] Index loose_size() const {
    Index total = 0;
    for (const Split& split : splits) total += spans[split.span].loose_visits();
    return total;
  }
};

}  // namespace limpid::detail::boxes
