#pragma once
#include <limpid/detail/boxes/box.hpp>
#include <optional>

// overview.hpp says how the engine works, and defines its words.
namespace limpid::detail::boxes {

/// Makes the box of some of another's cells. It drops the branches that no point within the limit takes, joins sibling
/// leaves of equal value, and keeps only the lightest of neighbouring cells that no split tells apart any more.
LIMPID_DEFERRED
class Narrower {
 public:
  /// Returns nothing if no point is left. `is_kept` has a flag for each cell of the parent.
  [[nodiscard]] static std::optional<Box> narrow(const Box& parent, List<char> is_kept, const Load& limit) {
    Narrower narrower(parent, std::move(is_kept));
    if (!narrower.find_room(limit)) return std::nullopt;
    narrower.measure_sides();
    if (!narrower.copy_trees()) return std::nullopt;
    narrower.copy_cells();
    return std::move(narrower.box_);
  }

 private:
  static constexpr Load unreachable{.cost = infinity, .changes = infinity};

  Narrower(const Box& parent, List<char> is_kept)
      : parent_(parent),
        is_kept_(std::move(is_kept)),
        lightest_(parent.spans.size(), -1),
        on_path_(parent.spans.size()),
        arriving_(parent.spans.size()),
        is_read_(parent.spans.size(), 0),
        starts_run_(parent.cells.size() + 1, 0),
        box_{.spans = {},
             .cells = {},
             .splits = {},
             .arrivals = {},
             .leaves = {},
             .roots = {},
             .goes_right = parent.goes_right,
             .sums = parent.sums,
             .settled = parent.settled,
             .settled_load = parent.settled_load,
             .prices = {},
             .shares = parent.shares,
             .rates = parent.rates} {}

  [[nodiscard]] static Load least(const Load& a, const Load& b) {
    return {std::min(a.cost, b.cost), std::min(a.changes, b.changes)};
  }

  /// Finds each span's lightest cell, and how much more load a point may have than those.
  bool find_room(const Load& limit) {
    Load load = parent_.settled_load;
    for (Index s = 0; s < parent_.spans.size(); ++s) {
      Slot& best = lightest_[s];
      for (Slot c = parent_.spans[s].first; c < parent_.spans[s].end; ++c) {
        if (is_kept_[c] != 0 && (best < 0 || parent_.cells[c].load.is_lighter_than(parent_.cells[best].load))) best = c;
      }
      if (best < 0) return false;
      load = load + parent_.cells[best].load;
    }
    room_ = limit - load;
    return load.fits_in(limit);
  }

  /// Finds the *extra* load of each cell over its span's lightest, and the least of it on either side of every cut.
  void measure_sides() {
    extra_.assign(parent_.cells.size(), unreachable);
    below_.resize(parent_.cells.size() + parent_.spans.size());
    above_.resize(below_.size());
    kept_before_.assign(parent_.cells.size() + 1, 0);
    for (Index s = 0; s < parent_.spans.size(); ++s) {
      const Span& span = parent_.spans[s];
      for (Slot c = span.first; c < span.end; ++c) {
        const Load extra = parent_.cells[c].load - parent_.cells[lightest_[s]].load;
        if (!extra.fits_in(room_)) is_kept_[c] = 0;
        kept_before_[c + 1] = kept_before_[c] + is_kept_[c];
        if (is_kept_[c] == 0) continue;
        extra_[c] = extra;
        if (c >= span.first_loose) arriving_[s].loose |= CellSet::mask_of(parent_.cells[c].bit);
      }
      arriving_[s].first = span.first;
      arriving_[s].end = span.first_loose;
      // A span has one more cut than ordered cells, so its entries are shifted by its number.
      below_[span.first + s] = above_[span.first_loose + s] = unreachable;
      for (Slot c = span.first; c < span.first_loose; ++c) below_[c + s + 1] = least(below_[c + s], extra_[c]);
      for (Slot c = span.first_loose - 1; c >= span.first; --c) above_[c + s] = least(above_[c + s + 1], extra_[c]);
    }
  }

  bool copy_trees() {
    box_.splits.reserve(parent_.splits.size());
    box_.arrivals.reserve(parent_.splits.size());
    box_.prices.reserve(parent_.prices.size());
    box_.leaves.reserve(parent_.leaves.size());
    for (const Slot root : parent_.roots) {
      const Slot copy = copy_node(root, room_);
      if (!is_leaf(copy)) {
        box_.roots.push_back(copy);
        continue;
      }
      if (box_.leaves.back().is_forbidden()) return false;
      box_.leaves.back().add_to(box_.sums);
      box_.leaves.pop_back();
    }
    return true;
  }

  /// Copies a subtree for the points that have this much room left after the path to it.
  Slot copy_node(Slot node, const Load& room) {  // NOLINT(misc-no-recursion): `deepest_tree` limits it.
    if (is_leaf(node)) {
      box_.leaves.push_back(parent_.leaves[~node]);
      return ~static_cast<Slot>(box_.leaves.size() - 1);
    }
    const Split& split = parent_.splits[node];
    const Span& span = parent_.spans[split.span];
    std::array<Load, 2> extra{below_[split.cut + split.span], above_[split.cut + split.span]};
    for (Slot c = span.first_loose; c < span.end; ++c) {
      Load& own = extra[static_cast<std::size_t>(parent_.side_of(split, c))];
      own = least(own, extra_[c]);
    }

    const Load before = on_path_[split.span];
    const CellSet arrival = arriving_[split.span];
    const std::array<CellSet, 2> sets{split.side_of(arrival, 0), split.side_of(arrival, 1)};
    std::array<Load, 2> after;
    std::array<bool, 2> is_taken{};
    for (std::size_t side = 0; side < 2; ++side) {
      after[side] = {std::max(before.cost, extra[side].cost), std::max(before.changes, extra[side].changes)};
      is_taken[side] =
          after[side].cost < infinity && (after[side] - before).fits_in(room) && may_hold_any(span, sets[side]);
    }
    // If no point takes either side, then none gets here, and any subtree will do.
    if (!is_taken[0] && !is_taken[1]) return copy_node(split.children[0], room);
    const bool is_fork = is_taken[0] && is_taken[1];
    std::array<Slot, 2> copies{};
    for (std::size_t side = 0; side < 2; ++side) {
      if (!is_taken[side]) continue;
      on_path_[split.span] = after[side];
      if (is_fork) arriving_[split.span] = sets[side];
      copies[side] = copy_node(split.children[side], room - (after[side] - before));
    }
    on_path_[split.span] = before;
    arriving_[split.span] = arrival;
    return is_fork ? join(node, copies) : copies[is_taken[0] ? 0 : 1];
  }

  /// Returns false only if none of a set's cells is kept.
  [[nodiscard]] bool may_hold_any(const Span& span, const CellSet& set) const {
    const bool has_cells_without_bits = span.end > span.first_loose && parent_.cells[span.end - 1].bit >= CellSet::bits;
    return kept_before_[set.end] > kept_before_[set.first] || set.loose != 0 || has_cells_without_bits;
  }

  Slot join(Slot node, const std::array<Slot, 2>& copies) {
    if (is_leaf(copies[0]) && is_leaf(copies[1]) && box_.leaves[~copies[0]].equals(box_.leaves[~copies[1]])) {
      box_.leaves.pop_back();
      return copies[0];
    }
    Split split = parent_.splits[node];
    split.children = copies;
    is_read_[split.span] = 1;
    starts_run_[split.cut] = 1;
    box_.splits.push_back(split);
    box_.arrivals.push_back(arriving_[split.span]);
    box_.prices.push_back(parent_.prices[2 * Index{node}]);
    box_.prices.push_back(parent_.prices[2 * Index{node} + 1]);
    return static_cast<Slot>(box_.splits.size() - 1);
  }

  /// Copies the cells, and renumbers the splits' spans and cuts to match.
  void copy_cells() {
    List<Slot> new_spans(parent_.spans.size());
    List<Slot> new_cuts(below_.size());
    for (Index s = 0; s < parent_.spans.size(); ++s) {
      if (is_read_[s] != 0) {
        new_spans[s] = static_cast<Slot>(box_.spans.size());
        copy_span(parent_.spans[s], &new_cuts[s]);
      } else {
        const Cell& cell = parent_.cells[lightest_[s]];
        box_.settled[parent_.spans[s].axis] = cell.origin;
        box_.settled_load = box_.settled_load + cell.load;
      }
    }
    for (Index n = 0; n < box_.splits.size(); ++n) {
      Split& split = box_.splits[n];
      for (Slot* cut : {&split.cut, &box_.arrivals[n].first, &box_.arrivals[n].end}) *cut = new_cuts[*cut + split.span];
      split.span = new_spans[split.span];
    }
  }

  /// A *run* is the ordered cells between two cuts that are still in use. Its lightest cell stands for it.
  void copy_span(const Span& old, Slot* new_cuts) {
    List<Cell>& cells = box_.cells;
    const auto next = [&] { return static_cast<Slot>(cells.size()); };
    Span span{.axis = old.axis, .first = next()};
    bool is_run_empty = true;
    for (Slot c = old.first; c < old.first_loose; ++c) {
      if (starts_run_[c] != 0) is_run_empty = true;
      new_cuts[c] = next();
      if (is_kept_[c] == 0) continue;
      if (is_run_empty) cells.push_back(parent_.cells[c]);
      if (parent_.cells[c].load.is_lighter_than(cells.back().load)) cells.back() = parent_.cells[c];
      is_run_empty = false;
    }
    span.first_loose = new_cuts[old.first_loose] = next();
    for (Slot c = old.first_loose; c < old.end; ++c) {
      if (is_kept_[c] != 0) cells.push_back(parent_.cells[c]);
    }
    span.end = next();
    span.lightest = box_.lightest_in(span);
    box_.spans.push_back(span);
  }

  const Box& parent_;
  List<char> is_kept_;
  List<Slot> lightest_;  // For each span of the parent, its lightest cell that is kept.
  Load room_;
  List<Load> extra_;
  List<Load> below_;
  List<Load> above_;
  List<Load> on_path_;      // For each span, the extra load that the path to the present node demands of it.
  List<CellSet> arriving_;  // For each span, the cells that the copied splits on that path let through.
  List<Slot> kept_before_;  // For each cell, how many before it are kept.
  List<char> is_read_;
  List<char> starts_run_;
  Box box_;
};

}  // namespace limpid::detail::boxes
