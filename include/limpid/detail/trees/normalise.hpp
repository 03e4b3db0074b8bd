#pragma once
#include <limpid/detail/call/descriptions.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/trees/output_checks.hpp>
#include <limpid/models/parts.hpp>

// Every model passes through here once, so that no kernel needs to check anything. Afterwards, in each tree:
//  - every node is reached from the root in exactly one way, and the nodes are in breadth-first order;
//  - a leaf is a default `Node`, and a split by categories has the threshold 0 and no `zero_is_missing`;
//  - every index is in range, every value and cover is finite, and the values of splits are 0.
namespace limpid::detail::trees {

/// These limits lie far above real models. They keep a damaged file from asking for all memory.
inline constexpr Index max_features = Index{1} << 22;
inline constexpr Index max_outputs = Index{1} << 16;

/// Checks one tree and renumbers its nodes. It never recurses, so no depth can overflow the stack.
LIMPID_DEFERRED
class TreeNormaliser {
 public:
  /// `number` is the tree's position among the model's, for messages.
  TreeNormaliser(Tree& tree, Index number, const EnsembleParts& parts) : tree_(tree), number_(number), parts_(parts) {}

  /// Changes the tree in place. The model must have passed `check_all_but_trees`.
  /// @throws InvalidArgument, with the node's original number, if it cannot be brought into the form described above.
  void normalise() {
    check_sizes();
    if (!is_breadth_first()) {
      originals_ = breadth_first_order();
      renumber_nodes();
      reorder_node_data();
    }
    for (Index n = 0; n < tree_.nodes.size(); ++n) {
      if (tree_.nodes[n].is_leaf()) {
        settle_leaf(n);
      } else {
        settle_split(n);
      }
      if (!tree_.covers.empty()) check_cover(n);
    }
  }

 private:
  /// This stands for the node in a complaint about the whole tree.
  static constexpr Index no_node = -1;

  LIMPID_COLD [[noreturn]] void refuse_joined(Index node, std::initializer_list<TextPart> words) const {
    const std::string place = node == no_node ? "" : concat(", node ", originals_.empty() ? node : originals_[node]);
    fail("TreeEnsemble", "tree ", number_, place, ": ", joined(words));
  }

  template <class... Words>
  [[noreturn]] void refuse(Index node, const Words&... words) const {
    refuse_joined(node, {TextPart(words)...});
  }

  void check_sizes() const {
    const Index nodes = tree_.nodes.size();
    const Index outputs = parts_.base.size();
    if (nodes == 0) refuse(no_node, "it has no nodes");
    if (tree_.width < 1 || tree_.output < 0 || tree_.output > outputs - tree_.width) {
      refuse(no_node, "it adds to ", tree_.width, " outputs from output ", tree_.output, " on, but the model has ",
             outputs);
    }
    if (tree_.values.size() != nodes * tree_.width) {
      refuse(no_node, "it has ", tree_.values.size(), " values for ", nodes, " nodes of width ", tree_.width);
    }
    if (!tree_.covers.empty() && tree_.covers.size() != nodes) {
      refuse(no_node, "it has ", tree_.covers.size(), " covers for ", nodes, " nodes");
    }
    if (!tree_.linear_leaves.empty() && (tree_.linear_leaves.size() != nodes || tree_.width != 1)) {
      refuse(no_node, "linear leaves need one entry per node and a width of 1");
    }
    for (const CategorySet& set : tree_.category_sets) {
      const Index lowest = set.codes().empty() ? 0 : set.codes().front();
      if (lowest < 0) refuse(no_node, "category ", lowest, " is negative");
    }
  }

  void check_feature(Index at, Index feature) const {
    if (feature < 0 || feature >= parts_.features) {
      refuse(at, "feature ", feature, " is not among the model's ", parts_.features, " features");
    }
  }

  /// Checks a split, and clears what only a leaf or another kind of split uses.
  void settle_split(Index at) {
    Node& node = tree_.nodes[at];
    check_feature(at, node.feature);
    if (const Index set = node.category_set; set < -1 || set >= tree_.category_sets.size()) {
      refuse(at, "category set ", set, " is not among the tree's ", tree_.category_sets.size());
    }
    if (node.category_set >= 0) {
      node.threshold = 0;
      node.zero_is_missing = false;
    }
    if (std::isnan(node.threshold)) refuse(at, "the threshold is NaN");
    // A single value is the usual case, and a loop would become a call of `memset`.
    tree_.values[at * tree_.width] = 0;
    for (Index k = 1; k < tree_.width; ++k) tree_.values[at * tree_.width + k] = 0;
    if (!tree_.linear_leaves.empty()) tree_.linear_leaves[at] = {};
  }

  /// Checks a leaf, and clears what only a split uses.
  void settle_leaf(Index at) {
    tree_.nodes[at] = {};
    for (Index k = 0; k < tree_.width; ++k) check_finite(at, tree_.values[at * tree_.width + k], "the leaf's value");
    if (!tree_.linear_leaves.empty()) check_linear_leaf(at);
  }

  void check_cover(Index at) const {
    const double cover = tree_.covers[at];
    if (!(cover >= 0 && cover < infinity)) refuse(at, "the cover is ", cover);
  }

  void check_finite(Index at, double value, const char* what) const {
    if (!std::isfinite(value)) refuse(at, what, " is ", value);
  }

  void check_linear_leaf(Index at) const {
    const LinearLeaf& leaf = tree_.linear_leaves[at];
    if (leaf.features.size() != leaf.slopes.size()) {
      refuse(at, "the leaf has ", leaf.slopes.size(), " slopes for ", leaf.features.size(), " features");
    }
    check_finite(at, leaf.intercept, "the leaf's intercept");
    for (const double slope : leaf.slopes) check_finite(at, slope, "a slope");
    for (const Index feature : leaf.features) check_feature(at, feature);
  }

  /// Returns whether the nodes form a tree and are in their final order, as those that XGBoost grows level by level
  /// are. Splits and leaves alternate at random, so this counts where a branch would be mispredicted.
  [[nodiscard]] bool is_breadth_first() const {
    Index reached = 1;
    Index misplaced = 0;
    Index n = 0;
    for (; n < std::min(reached, tree_.nodes.size()) && misplaced == 0; ++n) {
      const Node& node = tree_.nodes[n];
      const Index children = node.is_leaf() ? 0 : 2;
      misplaced = children * ((node.left ^ reached) | (node.right ^ (reached + 1)));
      reached += children;
    }
    return misplaced == 0 && reached == tree_.nodes.size();
  }

  /// Checks the children of the splits that the root reaches, and returns the original numbers of the nodes in their
  /// new order.
  [[nodiscard]] List<std::int32_t> breadth_first_order() const {
    const Index nodes = tree_.nodes.size();
    List<std::int32_t> order(nodes);
    List<char> is_reached(nodes);
    is_reached[0] = 1;
    Index reached = 1;
    for (Index next = 0; next < reached; ++next) {
      const Index at = order[next];
      const Node& node = tree_.nodes[at];
      if (node.is_leaf()) continue;
      for (const Index child : {node.left, node.right}) {
        if (child < 0 || child >= nodes) refuse(at, "child ", child, " is not among the tree's ", nodes, " nodes");
        if (is_reached[child] != 0) refuse(at, "child ", child, " is reached twice: a cycle or a shared node");
        is_reached[child] = 1;
        order[reached++] = static_cast<std::int32_t>(child);
      }
    }
    order.erase(order.begin() + reached, order.end());
    return order;
  }

  void renumber_nodes() {
    List<Node> nodes = reordered(tree_.nodes, 1);
    // Breadth first, each split's children are the next two nodes that have no parent yet.
    std::int32_t next_child = 1;
    for (Node& node : nodes) {
      node.left = next_child;
      node.right = next_child + 1;
      next_child += node.is_leaf() ? 0 : 2;
    }
    tree_.nodes = std::move(nodes);
  }

  void reorder_node_data() {
    tree_.values = reordered(tree_.values, tree_.width);
    tree_.covers = reordered(tree_.covers, 1);
    tree_.linear_leaves = reordered(tree_.linear_leaves, 1);
  }

  /// Moves the items, of which there are none or `width` for each node, into a list in the nodes' new order.
  template <class Item>
  [[nodiscard]] List<Item> reordered(List<Item>& items, Index width) const {
    if (items.empty()) return {};
    List<Item> moved(originals_.size() * width);
    for (Index n = 0; n < originals_.size(); ++n) {
      for (Index k = 0; k < width; ++k) moved[n * width + k] = std::move(items[originals_[n] * width + k]);
    }
    return moved;
  }

  Tree& tree_;
  Index number_;
  const EnsembleParts& parts_;
  List<std::int32_t> originals_;  // Each node's number as it was given, or empty while none has changed.
};

/// Checks everything about a model but its trees.
LIMPID_DEFERRED
void check_all_but_trees(const EnsembleParts& parts) {
  const char* const function = "TreeEnsemble";
  const Index outputs = parts.base.size();
  if (parts.features < 1 || parts.features > max_features) {
    fail(function, "the model has ", parts.features, " features; it needs 1 to ", max_features);
  }
  if (outputs < 1 || outputs > max_outputs) {
    fail(function, "the model has ", outputs, " outputs; it needs 1 to ", max_outputs);
  }
  for (const double value : parts.base) {
    if (!std::isfinite(value)) fail(function, "the base margin is ", value);
  }
  if (!(parts.divisor >= 1 && parts.divisor < infinity)) fail(function, "the divisor is ", parts.divisor);
  check_link(function, parts.link, outputs);
  // A range that is empty but is not the default one must be a mistake.
  if (const Routing& routing = parts.routing;
      !routing.has_sentinel() && routing != Routing{.categories = routing.categories, .zero_band = routing.zero_band}) {
    fail(function, "the values that count as missing run from ", routing.missing_from, " to ", routing.missing_to);
  }
  if (const double band = parts.routing.zero_band; !(band >= 0 && band <= Routing::zero)) {
    fail(function, "the band of values that count as zero is ", band, "; it must be from 0 to ", Routing::zero);
  }
  if (const RoundsUsed& rounds = parts.rounds; rounds.from < 0 || rounds.from > rounds.to || rounds.to > rounds.saved) {
    fail(function, "rounds ", rounds.from, " up to ", rounds.to, " are not among ", rounds.saved, " saved ones");
  }
  require_schema_fits(function, parts.schema, parts.features);
  check_meaning(function, parts.meaning, outputs);
}

}  // namespace limpid::detail::trees
