#pragma once
#include <algorithm>
#include <cstdint>
#include <limpid/core/types.hpp>

namespace limpid {

/// A split sends a row left if its value is at most `threshold`, compared as double, or is in the category set.
struct Node {
  std::int32_t feature = -1;       ///< -1 for a leaf.
  std::int32_t category_set = -1;  ///< A position in `Tree::category_sets`, or -1 for a threshold.
  double threshold = 0;
  std::int32_t left = -1;
  std::int32_t right = -1;
  bool missing_left = false;
  bool zero_is_missing = false;  ///< For a threshold: values within `Routing::zero` of 0 go the way of missing ones.

  bool operator==(const Node&) const = default;
  [[nodiscard]] bool is_leaf() const { return feature < 0; }
};

/// Any number of category codes.
class CategorySet {
 public:
  CategorySet() = default;
  CategorySet(std::initializer_list<std::int32_t> codes) : CategorySet(List<std::int32_t>(codes)) {}

  explicit CategorySet(List<std::int32_t> codes) : codes_(std::move(codes)) {
    std::sort(codes_.begin(), codes_.end());
    codes_.erase(std::unique(codes_.begin(), codes_.end()), codes_.end());
    for (const std::int32_t code : codes_) {
      if (code >= 0 && code < 64) below_64_ |= std::uint64_t{1} << code;
    }
  }

  [[nodiscard]] bool contains(std::int32_t code) const {
    if (code >= 0 && code < 64) return ((below_64_ >> code) & 1U) != 0;
    return std::binary_search(codes_.begin(), codes_.end(), code);
  }

  /// In rising order.
  [[nodiscard]] const List<std::int32_t>& codes() const { return codes_; }

  bool operator==(const CategorySet&) const = default;

 private:
  List<std::int32_t> codes_;
  std::uint64_t below_64_ = 0;
};

/// A leaf's own linear model. Where one of its features is missing, the leaf's plain value stands in.
struct LinearLeaf {
  double intercept = 0;
  List<std::int32_t> features{};
  List<double> slopes{};

  bool operator==(const LinearLeaf&) const = default;
};

/// Node 0 is the root. Inside a `TreeEnsemble` the nodes are in breadth-first order, so that parents come before their
/// children and `right` is `left + 1`.
struct Tree {
  List<Node> nodes{};
  List<double> values{};  ///< `width` per node; only those of leaves count.
  List<double> covers{};  ///< Per node, the training weight that reached it. Empty if the model's file has none.
  Index output = 0;       ///< The first output that the tree adds to.
  Index width = 1;        ///< How many outputs it adds to.
  List<CategorySet> category_sets{};
  List<LinearLeaf> linear_leaves{};  ///< Empty, or one per node.

  bool operator==(const Tree&) const = default;
};

}  // namespace limpid
