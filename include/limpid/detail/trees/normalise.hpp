#pragma once

#include <limpid/detail/data_checks.hpp>
#include <limpid/models/parts.hpp>

namespace limpid::detail::trees {

/// Checks one tree, and renumbers the nodes that the root reaches breadth first. It never recurses.
LIMPID_DEFERRED
class TreeNormaliser {
 public:
  TreeNormaliser(const Tree& tree, Index number, const EnsembleParts& parts)
      : tree_(tree), number_(number), parts_(parts) {}

  [[nodiscard]] Tree normalised() const {
    check_sizes();
    Tree out{.output = tree_.output, .width = tree_.width, .category_sets = tree_.category_sets};
    out.nodes.reserve(tree_.nodes.size());
    List<std::int32_t> order{0};
    order.reserve(tree_.nodes.size());
    List<char> reached(tree_.nodes.size(), 0);
    reached[0] = 1;
    for (Index next = 0; next < order.size(); ++next) {
      const Index at = order[next];
      Node node = tree_.nodes[at];
      if (node.is_leaf()) {
        out.nodes.emplace_back();
        continue;
      }
      check_split(at);
      for (std::int32_t* child : {&node.left, &node.right}) {
        if (*child < 0 || *child >= reached.size()) {
          refuse(at, "child ", *child, " is not among the tree's ", reached.size(), " nodes");
        }
        if (std::exchange(reached[*child], 1) != 0) {
          refuse(at, "child ", *child, " is reached twice: a cycle or a shared node");
        }
        order.push_back(*child);
        *child = static_cast<std::int32_t>(order.size() - 1);
      }
      if (node.category_set >= 0) {
        node.threshold = 0;
        node.zero_is_missing = false;
      }
      out.nodes.push_back(node);
    }
    copy_node_data(order, out);
    return out;
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(Index node, const Parts&... parts) const {
    fail("TreeEnsemble", "tree ", number_, node < 0 ? "" : concat(", node ", node), ": ", parts...);
  }

  void check_sizes() const {
    const Index nodes = tree_.nodes.size();
    if (nodes == 0) refuse(-1, "it has no nodes");
    if (tree_.width < 1 || tree_.output < 0 || tree_.output > parts_.base.size() - tree_.width) {
      refuse(-1, "it adds to ", tree_.width, " outputs from output ", tree_.output, " on, but the model has ",
             parts_.base.size());
    }
    if (tree_.values.size() != nodes * tree_.width) {
      refuse(-1, "it has ", tree_.values.size(), " values for ", nodes, " nodes of width ", tree_.width);
    }
    if (!tree_.covers.empty() && tree_.covers.size() != nodes) {
      refuse(-1, "it has ", tree_.covers.size(), " covers for ", nodes, " nodes");
    }
    if (!tree_.linear_leaves.empty() && (tree_.linear_leaves.size() != nodes || tree_.width != 1)) {
      refuse(-1, "linear leaves need one entry per node and a width of 1");
    }
    for (const CategorySet& set : tree_.category_sets) {
      if (!set.codes().empty() && set.codes()[0] < 0) refuse(-1, "category ", set.codes()[0], " is negative");
    }
  }

  void check_feature(Index at, Index feature) const {
    if (feature < 0 || feature >= parts_.features) {
      refuse(at, "feature ", feature, " is not among the model's ", parts_.features, " features");
    }
  }

  void check_split(Index at) const {
    const Node& node = tree_.nodes[at];
    check_feature(at, node.feature);
    if (node.category_set >= tree_.category_sets.size() || node.category_set < -1) {
      refuse(at, "category set ", node.category_set, " is not among the tree's ", tree_.category_sets.size());
    }
    if (node.category_set < 0 && std::isnan(node.threshold)) refuse(at, "the threshold is NaN");
  }

  [[nodiscard]] double finite(Index at, double value, const char* what) const {
    if (!std::isfinite(value)) refuse(at, what, " is ", value);
    return value;
  }

  void copy_node_data(const List<std::int32_t>& order, Tree& out) const {
    out.values.assign(order.size() * tree_.width, 0.0);
    if (!tree_.covers.empty()) out.covers.resize(order.size());
    if (!tree_.linear_leaves.empty()) out.linear_leaves.resize(order.size());
    for (Index n = 0; n < order.size(); ++n) {
      const Index at = order[n];
      if (!out.covers.empty()) {
        out.covers[n] = finite(at, tree_.covers[at], "the cover");
        if (out.covers[n] < 0) refuse(at, "the cover is ", out.covers[n]);
      }
      if (!out.nodes[n].is_leaf()) continue;
      for (Index k = 0; k < tree_.width; ++k) {
        out.values[n * tree_.width + k] = finite(at, tree_.values[at * tree_.width + k], "the leaf's value");
      }
      if (!out.linear_leaves.empty()) out.linear_leaves[n] = checked_linear_leaf(at);
    }
  }

  [[nodiscard]] LinearLeaf checked_linear_leaf(Index at) const {
    LinearLeaf leaf = tree_.linear_leaves[at];
    if (leaf.features.size() != leaf.slopes.size()) {
      refuse(at, "the leaf has ", leaf.slopes.size(), " slopes for ", leaf.features.size(), " features");
    }
    leaf.intercept = finite(at, leaf.intercept, "the leaf's intercept");
    for (double& slope : leaf.slopes) slope = finite(at, slope, "a slope");
    for (const Index feature : leaf.features) check_feature(at, feature);
    return leaf;
  }

  const Tree& tree_;
  Index number_;
  const EnsembleParts& parts_;
};

/// Far above real models; they keep a damaged file from asking for all memory.
inline constexpr Index max_features = Index{1} << 22;
inline constexpr Index max_outputs = Index{1} << 16;

LIMPID_DEFERRED
[[nodiscard]] EnsembleParts normalised(EnsembleParts parts) {
  const char* const function = "TreeEnsemble";
  if (parts.features < 1 || parts.features > max_features) {
    fail(function, "the model has ", parts.features, " features; it needs 1 to ", max_features);
  }
  if (parts.base.empty() || parts.base.size() > max_outputs) {
    fail(function, "the model has ", parts.base.size(), " outputs; it needs 1 to ", max_outputs);
  }
  for (const double value : parts.base) {
    if (!std::isfinite(value)) fail(function, "the base margin is ", value);
  }
  if (!(parts.divisor >= 1 && parts.divisor < infinity)) fail(function, "the divisor is ", parts.divisor);
  if (!std::isfinite(parts.link.scale)) fail(function, "the link's scale is ", parts.link.scale);
  if (parts.link.kind == LinkKind::mean_and_variance && parts.base.size() != 2) {
    fail(function, "a mean and a variance are 2 outputs, not ", parts.base.size());
  }
  if (!parts.routing.has_sentinel() && parts.routing != Routing{parts.routing.categories}) {
    fail(function, "the values that count as missing run from ", parts.routing.missing_from, " to ",
         parts.routing.missing_to);
  }
  if (const RoundsUsed& r = parts.rounds; r.first < 0 || r.first > r.last || r.last > r.saved) {
    fail(function, "rounds ", r.first, " up to ", r.last, " are not among ", r.saved, " saved ones");
  }
  require_schema_fits(function, parts.schema, parts.features);
  for (Index t = 0; t < parts.trees.size(); ++t) {
    parts.trees[t] = TreeNormaliser<>(parts.trees[t], t, parts).normalised();
  }
  return parts;
}

}  // namespace limpid::detail::trees
