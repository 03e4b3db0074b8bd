#pragma once
#include <cassert>
#include <limpid/detail/boxes/box.hpp>
#include <limpid/detail/boxes/sum_sizes.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/math/sorting.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/models/routing.hpp>

// overview.hpp says how the engine works, and defines its words.
namespace limpid::detail::boxes {

/// Boxes are copied by recursion, which this keeps within any stack. Unpruned trees of a billion rows are shallower.
inline constexpr Index deepest_tree = 1000;

/// Returns whether the search can take these trees. In each, parents must come before their children.
LIMPID_DEFERRED
[[nodiscard]] bool are_shallow_enough(std::span<const Tree> trees) {
  List<Index> depths;
  for (const Tree& tree : trees) {
    if (tree.nodes.size() <= 2 * deepest_tree) continue;
    depths.assign(tree.nodes.size(), 0);
    for (Index n = 0; n < tree.nodes.size(); ++n) {
      const Node& node = tree.nodes[n];
      if (depths[n] > deepest_tree) return false;
      if (!node.is_leaf()) depths[node.left] = depths[node.right] = depths[n] + 1;
    }
  }
  return true;
}

/// A translation keeps a bit for each split and loose cell, and refuses to keep more than this.
inline constexpr Index most_bits = Index{1} << 30;

/// Returns about the effort that translating takes, so that a caller can tell beforehand whether it can afford that.
LIMPID_DEFERRED
[[nodiscard]] Index effort_to_translate(const TreeList& trees, const List<Axis>& axes, Index columns) {
  constexpr Index visits_per_node = 16;  // A split's threshold is sorted, and later searched for.
  constexpr Index visits_per_bit = 2;
  List<const Axis*> axis_of(columns, nullptr);
  for (const Axis& axis : axes) {
    for (const Index j : axis.columns) axis_of[j] = &axis;
  }
  Index visits = columns;
  for (const Axis& axis : axes) visits += visits_per_node * axis.cells();
  for (const Tree* tree : trees) {
    visits += visits_per_node * tree->nodes.size();
    for (const Node& node : tree->nodes) {
      const Axis* const axis = node.is_leaf() ? nullptr : axis_of[node.feature];
      if (axis != nullptr && (node.category_set >= 0 || axis->columns.size() > 1))
        visits += visits_per_bit * axis->cells();
    }
  }
  return visits;
}

/// Trees as tests of the cells of some axes, from which any number of searches can start.
LIMPID_DEFERRED
class Translation {
 public:
  /// The trees must outlive it, have parents before their children, and be shallow enough. They need not be a model's
  /// own. A column that is in no axis keeps its value in `row`. Every axis has at least one cell.
  Translation(const TreeList& trees, const Routing& routing, Index outputs, const List<Axis>& axes,
              const List<double>& row)
      : routing_(routing), columns_(row.size()), sizes_(trees, outputs) {
    box_.sums.assign(outputs, 0.0);
    box_.settled.assign(axes.size(), 0);
    for (const Tree* tree : trees) note_kinds_of_splits(*tree);
    for (const Axis& axis : axes) add_span(axis);
    for (const Tree* tree : trees) add_tree(*tree, axes, row);
    box_.prices.assign(2 * box_.splits.size(), 0.0);
    box_.goes_right = goes_right_.data();
  }

  // The box points into the bits.
  Translation(const Translation&) = delete;
  Translation& operator=(const Translation&) = delete;

  /// Returns the box of all the cells.
  [[nodiscard]] const Box& box() const { return box_; }

  [[nodiscard]] const SumSizes<>& sizes() const { return sizes_; }

 private:
  struct Column {
    Slot span = -1;
    Index position = 0;  // This is its place among the columns of its axis.
    bool has_categories = false;
    bool has_zero_band = false;
  };

  void note_kinds_of_splits(const Tree& tree) {
    for (const Node& node : tree.nodes) {
      if (node.is_leaf()) continue;
      if (node.category_set >= 0) columns_[node.feature].has_categories = true;
      if (node.zero_is_missing) columns_[node.feature].has_zero_band = true;
    }
  }

  [[nodiscard]] Slot next_cell() const { return static_cast<Slot>(box_.cells.size()); }

  void add_span(const Axis& axis) {
    assert(axis.cells() > 0);
    const Column& column = columns_[axis.columns.front()];
    const bool has_order = axis.columns.size() == 1 && !column.has_categories;
    List<double> keys(axis.cells(), missing);
    for (Index cell = 0; has_order && cell < axis.cells(); ++cell) {
      if (!routing_.is_missing(axis.value(cell), column.has_zero_band)) keys[cell] = axis.value(cell);
    }

    Span span{.axis = static_cast<Slot>(box_.spans.size()), .first = next_cell()};
    List<double>& ordered = ordered_values_.emplace_back();
    for (const math::Keyed& item : math::in_order(keys)) {
      ordered.push_back(item.value);
      box_.cells.push_back({.load = axis.loads[item.position], .origin = static_cast<Slot>(item.position)});
    }
    span.first_loose = next_cell();
    for (Slot cell = 0; cell < axis.cells(); ++cell) {
      if (std::isnan(keys[cell])) box_.cells.push_back({axis.loads[cell], cell, next_cell() - span.first_loose});
    }
    span.end = next_cell();
    span.lightest = box_.lightest_in(span);
    for (Index i = 0; i < axis.columns.size(); ++i) {
      columns_[axis.columns[i]].span = span.axis;
      columns_[axis.columns[i]].position = i;
    }
    box_.spans.push_back(span);
  }

  void add_tree(const Tree& tree, const List<Axis>& axes, const List<double>& row) {
    List<Slot> copies(tree.nodes.size());
    for (Index n = tree.nodes.size() - 1; n >= 0; --n) {
      const Node& node = tree.nodes[n];
      if (node.is_leaf()) {
        copies[n] = ~static_cast<Slot>(box_.leaves.size());
        box_.leaves.push_back(
            {&tree.values[n * tree.width], static_cast<Slot>(tree.output), static_cast<Slot>(tree.width)});
      } else if (const Slot span = columns_[node.feature].span; span < 0) {
        copies[n] = copies[routing_.goes_left(tree, node, row[node.feature]) ? node.left : node.right];
      } else {
        copies[n] = static_cast<Slot>(box_.splits.size());
        box_.splits.push_back(test_of(tree, node, axes[span]));
        box_.splits.back().children = {copies[node.left], copies[node.right]};
      }
    }
    box_.roots.push_back(copies.front());
  }

  /// The model's own rule says where each loose cell goes.
  [[nodiscard]] Split test_of(const Tree& tree, const Node& node, const Axis& axis) {
    const Column& column = columns_[node.feature];
    const Span& span = box_.spans[column.span];
    if (goes_right_.size() > most_bits) fail("proof", "the splits times their categories are over ", most_bits);
    Split split{.span = column.span,
                .cut = span.first + static_cast<Slot>(math::count_up_to(ordered_values_[column.span], node.threshold)),
                .bits = static_cast<Slot>(goes_right_.size())};
    for (Slot cell = span.first_loose; cell < span.end; ++cell) {
      const double value = axis.value(box_.cells[cell].origin, column.position);
      goes_right_.push_back(static_cast<char>(!routing_.goes_left(tree, node, value)));
      if (goes_right_.back() != 0) split.right_mask |= CellSet::mask_of(cell - span.first_loose);
    }
    return split;
  }

  Routing routing_;
  List<Column> columns_;
  List<List<double>> ordered_values_;  // For each span, the values of its ordered cells.
  List<char> goes_right_;
  SumSizes<> sizes_;
  Box box_;
};

}  // namespace limpid::detail::boxes
