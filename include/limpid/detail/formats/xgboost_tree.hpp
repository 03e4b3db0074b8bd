#pragma once
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/json/document.hpp>

namespace limpid::detail::formats {

/// Reads one of XGBoost's trees, which the file keeps as a list for each property of its nodes. XGBoost holds every
/// number as a float, rounds an input to float, and sends it left if it is below the split's condition.
LIMPID_DEFERRED
class XgboostTree {
 public:
  /// `weight` multiplies the leaves. It is 1 except in a DART model.
  [[nodiscard]] static Tree read(const json::Document& saved, Index output, double weight) {
    const Index count = std::max(0, saved["tree_param"]["num_nodes"].integer());
    const List<std::int32_t> left = saved["left_children"].integers(count);
    const List<std::int32_t> right = saved["right_children"].integers(count);
    const List<std::int32_t> features = saved["split_indices"].integers(count);
    List<double> conditions = saved["split_conditions"].numbers(count);
    const List<double> default_left = saved["default_left"].numbers(count);

    Tree tree{.nodes = List<Node>(count),
              .output = output,
              .width = std::max(1, saved["tree_param"].integer_or("size_leaf_vector", 1))};
    for (Index n = 0; n < count; ++n) {
      const bool is_leaf = left[n] == -1;
      if (is_leaf) continue;
      if (features[n] < 0) files::malformed("node ", n, " splits on feature ", features[n]);
      tree.nodes[n] = {.feature = features[n],
                       .threshold = trees::float32_below(trees::to_float32(conditions[n])),
                       .left = left[n],
                       .right = right[n],
                       .missing_left = default_left[n] != 0};
    }

    // A leaf with a single value has it in place of a condition.
    tree.values = tree.width == 1 ? std::move(conditions) : leaf_vectors(saved, tree, right);
    for (double& value : tree.values) value = trees::to_float32(value) * weight;
    if (const json::Document* const covers = saved.find("sum_hessian")) tree.covers = covers->numbers();
    for (double& cover : tree.covers) cover = trees::to_float32(cover);
    // Rounding in a Cox model's Hessians can leave sums below 0. They weigh no branches, but the tree still predicts.
    if (std::any_of(tree.covers.begin(), tree.covers.end(), [](double cover) { return cover < 0; }))
      tree.covers.clear();
    if (saved.has("categories_nodes")) {
      read_category_sets(saved, tree);
      check_split_types(saved, tree);
    }
    return tree;
  }

 private:
  /// Older files have the values of all nodes in `base_weights`. Newer ones have those of the leaves in `leaf_weights`,
  /// and a leaf's position there in place of its right child.
  [[nodiscard]] static List<double> leaf_vectors(const json::Document& saved, const Tree& tree,
                                                 const List<std::int32_t>& right) {
    List<double> values = saved["base_weights"].numbers(tree.nodes.size() * tree.width);
    if (!saved.has("leaf_weights")) return values;
    const List<double> leaves = saved["leaf_weights"].numbers();
    for (Index n = 0; n < tree.nodes.size(); ++n) {
      if (!tree.nodes[n].is_leaf()) continue;
      const Index leaf = right[n];
      if (leaf < 0 || leaf >= leaves.size() / tree.width) files::malformed("leaf ", leaf, " is not in leaf_weights");
      std::copy_n(&leaves[leaf * tree.width], tree.width, &values[n * tree.width]);
    }
    return values;
  }

  /// Each split by categories has a segment of one long list of codes.
  static void read_category_sets(const json::Document& saved, Tree& tree) {
    const List<std::int32_t> nodes = saved["categories_nodes"].integers();
    const List<std::int32_t> starts = saved["categories_segments"].integers(nodes.size());
    const List<std::int32_t> sizes = saved["categories_sizes"].integers(nodes.size());
    const List<std::int32_t> codes = saved["categories"].integers();
    tree.category_sets = List<CategorySet>(nodes.size());
    Index claimed = 0;  // Segments that overlapped could make a small file fill the memory.
    for (Index i = 0; i < nodes.size(); ++i) {
      claimed += sizes[i];
      const bool is_node = nodes[i] >= 0 && nodes[i] < tree.nodes.size();
      const bool is_segment = starts[i] >= 0 && sizes[i] >= 0 && starts[i] <= codes.size() - sizes[i];
      if (!is_node || !is_segment || claimed > codes.size()) {
        files::malformed("the category set of node ", nodes[i], " is out of range");
      }
      const auto first = codes.begin() + starts[i];
      tree.category_sets[i] = CategorySet(List<std::int32_t>(first, first + sizes[i]));

      // XGBoost sends the members of a set right and a `Node` sends them left, so the sides change places.
      Node& node = tree.nodes[nodes[i]];
      node.category_set = static_cast<std::int32_t>(i);
      node.missing_left = !node.missing_left;
      std::swap(node.left, node.right);
    }
  }

  /// The file says twice which splits are by categories.
  static void check_split_types(const json::Document& saved, const Tree& tree) {
    const List<double> types = saved["split_type"].numbers(tree.nodes.size());
    for (Index n = 0; n < types.size(); ++n) {
      const bool is_categorical = types[n] != 0;
      const bool has_set = tree.nodes[n].category_set >= 0;
      if (!tree.nodes[n].is_leaf() && is_categorical != has_set) {
        files::malformed("the split_type of node ", n, " disagrees with categories_nodes");
      }
    }
  }
};

}  // namespace limpid::detail::formats
