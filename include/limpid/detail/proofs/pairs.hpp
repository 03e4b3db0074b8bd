#pragma once
#include <limpid/detail/proofs/subject.hpp>

// subject.hpp says how the engine works, and defines its words.
namespace limpid::detail::proofs {

/// Returns, for each node of a tree, the range of what the leaves below it add to the tree's k-th output.
LIMPID_DEFERRED
[[nodiscard]] List<Range> ranges_below(const Tree& tree, Index k) {
  List<Range> ranges(tree.nodes.size());
  for (Index n = tree.nodes.size() - 1; n >= 0; --n) {
    const Node& node = tree.nodes[n];
    if (node.is_leaf()) {
      ranges[n] = {tree.values[n * tree.width + k], tree.values[n * tree.width + k]};
    } else {
      ranges[n] = {std::min(ranges[node.left].lower, ranges[node.right].lower),
                   std::max(ranges[node.left].upper, ranges[node.right].upper)};
    }
  }
  return ranges;
}

/// What one tree adds to one output, with that output's weight in a contrast.
struct Term {
  const Tree* tree = nullptr;
  Index k = 0;  ///< It counts from the tree's first output.
  double weight = 1;
};

/// Makes the trees for a search over pairs. Its outputs are the model's own for the first row, then the model's own
/// for the second row as far as they can differ, and then `gain_outputs` more. The subject must outlive it.
LIMPID_DEFERRED
class Pairs {
 public:
  static constexpr Index gain_outputs = 2;

  Pairs(const Subject<>& subject, const List<Index>& moved) : subject_(subject), is_moved_(subject.features(), 0) {
    for (const Index j : moved) is_moved_[j] = 1;
    const auto reads = [&](const Node& node) { return reads_moved(node); };
    for (const Tree& tree : subject.trees.trees()) {
      if (std::any_of(tree.nodes.begin(), tree.nodes.end(), reads)) readers_.push_back(&tree);
    }
  }

  [[nodiscard]] bool reads_moved(const Node& node) const { return !node.is_leaf() && is_moved_[node.feature] != 0; }

  /// Returns the terms of a contrast whose trees read a moved column.
  [[nodiscard]] List<Term> terms_of(const List<double>& contrast) const {
    List<Term> terms;
    for (const Tree* tree : readers_) {
      for (Index k = 0; k < tree->width; ++k) {
        if (contrast[tree->output + k] != 0) terms.push_back({tree, k, contrast[tree->output + k]});
      }
    }
    return terms;
  }

  /// Appends two trees that add a term's gain to one of the gain outputs. The rows of a pair take the same path until a
  /// split divides them, so a leaf counts only below a node for which `may_divide` is true.
  void add_gain(const Term& term, const std::function<bool(const Node&)>& may_divide, Index gain_output,
                List<Tree>& trees) const {
    const Tree& tree = *term.tree;
    Tree from{.nodes = tree.nodes,
              .values = List<double>(tree.nodes.size(), 0.0),
              .output = first_gain_output() + gain_output,
              .category_sets = tree.category_sets};
    List<char> counts(tree.nodes.size(), 0);
    for (Index n = 0; n < tree.nodes.size(); ++n) {
      const Node& node = tree.nodes[n];
      if (!node.is_leaf()) {
        counts[node.left] = counts[node.right] =
            static_cast<char>(counts[n] != 0 || (reads_moved(node) && may_divide(node)));
      } else if (counts[n] != 0) {
        from.values[n] = -term.weight * tree.values[n * tree.width + term.k];
      }
    }
    Tree to = for_second_row(from);
    for (double& value : to.values) value = -value;
    trees.push_back(std::move(from));
    trees.push_back(std::move(to));
  }

  /// Appends trees that add a term's gain to the first gain output. If `most_nodes` are enough, it makes one tree with
  /// a leaf for each two that the rows may reach. What the two have in common then cancels, which tightens the bound.
  void add_joint_gain(const Term& term, Index most_nodes, List<Tree>& trees) const {
    const Tree& tree = *term.tree;
    Tree joint{.output = first_gain_output(), .category_sets = tree.category_sets};
    struct Places {
      std::int32_t from = 0;
      std::int32_t to = 0;
    };
    List<Places> places(1);  // For each node of the joint tree, the nodes at which the two rows stand.
    const auto value_at = [&](Index n) { return tree.values[n * tree.width + term.k]; };
    for (Index n = 0; n < places.size() && places.size() <= most_nodes; ++n) {
      const auto [from, to] = places[n];
      // Parents come before their children, so the row at the lower position is behind. It moves first.
      const bool moves_from = !tree.nodes[from].is_leaf() && (from <= to || tree.nodes[to].is_leaf());
      Node node = tree.nodes[moves_from ? from : to];
      joint.values.push_back(node.is_leaf() ? term.weight * (value_at(to) - value_at(from)) : 0);
      if (!node.is_leaf()) {
        const bool moves_to = !moves_from || (from == to && !reads_moved(node));
        for (std::int32_t* child : {&node.left, &node.right}) {
          places.push_back({moves_from ? *child : from, moves_to ? *child : to});
          *child = static_cast<std::int32_t>(places.size() - 1);
        }
        if (!moves_from && reads_moved(node)) node.feature += static_cast<std::int32_t>(subject_.features());
      }
      joint.nodes.push_back(node);
    }
    if (joint.nodes.size() == places.size()) return trees.push_back(std::move(joint));
    add_gain(term, [](const Node&) { return true; }, 0, trees);
  }

  /// Returns these trees alone. They must outlive the result.
  [[nodiscard]] boxes::Forest forest_of(const List<Tree>& gains) const {
    return {boxes::list_of(gains), subject_.trees.parts().routing, first_gain_output() + gain_outputs};
  }

  /// Returns them together with all the trees that decide the predictions of both rows.
  [[nodiscard]] boxes::Forest whole_forest_of(const List<Tree>& gains) {
    for (Index t = second_trees_.size(); t < readers_.size(); ++t) {
      second_trees_.push_back(for_second_row(*readers_[t]));
      second_trees_.back().output += subject_.trees.outputs();
    }
    boxes::Forest forest = forest_of(gains);
    for (const Tree& tree : subject_.trees.trees()) forest.trees.push_back(&tree);
    for (const Tree& tree : second_trees_) forest.trees.push_back(&tree);
    return forest;
  }

  [[nodiscard]] Index first_gain_output() const { return 2 * subject_.trees.outputs(); }

  /// Returns the weights of all outputs, from those of the gain outputs and of the first row's.
  [[nodiscard]] List<double> weights(const std::array<double, gain_outputs>& of_gains,
                                     List<double> of_first = {}) const {
    of_first.resize(first_gain_output(), 0.0);
    of_first.insert(of_first.end(), of_gains.begin(), of_gains.end());
    return of_first;
  }

  /// Returns the pair that goes from a row to itself.
  [[nodiscard]] static cases::Point doubled(const cases::Point& row) {
    cases::Point pair = row;
    pair.insert(pair.end(), row.begin(), row.end());
    return pair;
  }

  /// Returns the row that a pair goes from, and the one that it goes to.
  [[nodiscard]] std::array<cases::Point, 2> rows_of(const cases::Point& pair) const {
    const cases::Point from(pair.begin(), pair.begin() + subject_.features());
    cases::Point to = from;
    for (Index j = 0; j < to.size(); ++j) {
      if (is_moved_[j] != 0) to[j] = pair[subject_.features() + j];
    }
    return {from, to};
  }

 private:
  [[nodiscard]] Tree for_second_row(Tree tree) const {
    for (Node& node : tree.nodes) {
      if (reads_moved(node)) node.feature += static_cast<std::int32_t>(subject_.features());
    }
    return tree;
  }

  const Subject<>& subject_;
  List<char> is_moved_;
  boxes::TreeList readers_;  // These are the model's trees that read a moved column.
  List<Tree> second_trees_;
};

}  // namespace limpid::detail::proofs
