#pragma once
#include <algorithm>
#include <cstdint>
#include <limpid/core/types.hpp>

// One decision tree, as plain data. `EnsembleParts` shows how to build a model of such trees.
namespace limpid {

/// A leaf or a split. A split sends a row left if its value is at most `threshold`, compared as double, or is in the
/// category set. `Routing` states the rule in full.
struct Node {
  std::int32_t feature = -1;       ///< The column that a split looks at, or -1 for a leaf, which ignores the rest.
  std::int32_t category_set = -1;  ///< A position in `Tree::category_sets`, or -1 for a threshold.
  double threshold = 0;            ///< In the feature's own units. It may be infinite, but not NaN.
  std::int32_t left = -1;          ///< The position of the left child in `Tree::nodes`.
  std::int32_t right = -1;         ///< The position of the right child.
  bool missing_left = false;       ///< Whether a missing value goes left.
  bool zero_is_missing = false;    ///< For a threshold: values within `Routing::zero_band` of 0 count as missing.

  bool operator==(const Node&) const = default;

  /// Returns whether a row ends here. Only `feature` decides that.
  [[nodiscard]] bool is_leaf() const { return feature < 0; }
};

/// The codes of the categories that a split sends left. There may be any number of them.
class CategorySet {
 public:
  CategorySet() = default;

  /// The codes may come in any order and may repeat. A `TreeEnsemble` refuses negative ones.
  LIMPID_ENTRY
  explicit CategorySet(List<std::int32_t> codes);

  LIMPID_ENTRY
  CategorySet(std::initializer_list<std::int32_t> codes);

  /// Returns whether the split sends this code left. Codes from 64 on cost a binary search.
  [[nodiscard]] bool contains(std::int32_t code) const {
    if (is_small(code)) return ((small_codes_ >> code) & 1U) != 0;
    return std::binary_search(codes_.begin(), codes_.end(), code);
  }

  /// Returns the codes in rising order, each once.
  [[nodiscard]] const List<std::int32_t>& codes() const& { return codes_; }
  [[nodiscard]] List<std::int32_t> codes() const&& { return codes_; }

  bool operator==(const CategorySet&) const = default;

 private:
  static bool is_small(std::int32_t code) { return code >= 0 && code < std::numeric_limits<std::uint64_t>::digits; }

  List<std::int32_t> codes_;
  std::uint64_t small_codes_ = 0;  // Bit c is set if code c is a member, which spares most look-ups a search.
};

/// A leaf's own linear model, whose value is `intercept` plus each slope times its feature. Where one of these features
/// is missing, the leaf's plain value stands in.
struct LinearLeaf {
  double intercept = 0;           ///< In the units of the margin, as `Tree::values` are.
  List<std::int32_t> features{};  ///< The columns that it reads.
  List<double> slopes{};          ///< One for each of `features`.

  bool operator==(const LinearLeaf&) const = default;
};

/// A tree, which adds the values of the leaf that a row reaches to some of the model's margins.
struct Tree {
  /// Node 0 is the root. Inside a `TreeEnsemble` the nodes are in breadth-first order, so that parents come before
  /// their children and `right` is `left + 1`.
  List<Node> nodes{};
  /// What node n adds to the tree's k-th output stands at `n * width + k`. Only the values of leaves count.
  List<double> values{};
  /// For each node, its *cover*: the training weight that reached it. The list is empty if the model's file has none.
  List<double> covers{};
  Index output = 0;                   ///< The first output that the tree adds to.
  Index width = 1;                    ///< How many consecutive outputs it adds to.
  List<CategorySet> category_sets{};  ///< The sets that the nodes refer to.
  List<LinearLeaf> linear_leaves{};   ///< Empty, or one for each node, which needs a `width` of 1.

  bool operator==(const Tree&) const = default;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/trees/tree_impl.hpp>
#endif
