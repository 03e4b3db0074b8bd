#pragma once
#include <cmath>
#include <limpid/detail/simd/pack.hpp>
#include <limpid/models/tree.hpp>

// The one routing rule. Loaders fold each library's rounding and comparison into `Node::threshold`, so that prediction
// and every explainer ask the same question and never know where a model came from.

namespace limpid {

/// How a value becomes a category code. A value with no code is in no set.
enum class CategoryRule {
  exact,             ///< Whole numbers only.
  truncate,          ///< Toward zero, so -0.5 is category 0.
  truncate_float32,  ///< Rounded to float first; anything negative has no code.
};

struct Routing {
  /// The largest magnitude that `Node::zero_is_missing` takes for zero: 1e-35 as a float.
  static constexpr double zero = 1.0000000180025095e-35;

  CategoryRule categories = CategoryRule::exact;

  /// Values from `missing_from` to `missing_to` count as missing, as NaN does. By default there are none.
  double missing_from = infinity;
  double missing_to = -infinity;

  bool operator==(const Routing&) const = default;

  [[nodiscard]] bool has_sentinel() const { return missing_from <= missing_to; }

  [[nodiscard]] bool is_missing(double x) const { return std::isnan(x) || (x >= missing_from && x <= missing_to); }

  [[nodiscard]] bool is_missing(double x, bool zero_is_missing) const {
    return is_missing(x) || (zero_is_missing && std::abs(x) <= zero);
  }

  /// -1 where `x` has no code.
  [[nodiscard]] std::int32_t category(double x) const {
    constexpr double limit = 0x1p31;
    if (!(x > -1 && x < limit)) return -1;
    if (categories == CategoryRule::truncate_float32) {
      x = static_cast<float>(x);
      if (x < 0 || x >= limit) return -1;
    }
    const auto code = static_cast<std::int32_t>(x);
    return categories != CategoryRule::exact || code == x ? code : -1;
  }

  /// Whether only `x <= threshold` and NaN decide this split.
  [[nodiscard]] bool is_plain(const Node& node) const {
    return node.category_set < 0 && !node.zero_is_missing && !has_sentinel();
  }

  [[nodiscard]] LIMPID_INLINE bool goes_left(const Tree& tree, const Node& node, double x) const {
    if (!is_plain(node)) [[unlikely]] {
      return goes_left_in_general(tree, node, x);
    }
    // Without a branch on the value, which no CPU could predict.
    return (static_cast<int>(x <= node.threshold) |
            (static_cast<int>(std::isnan(x)) & static_cast<int>(node.missing_left))) != 0;
  }

  /// For a tree inside a `TreeEnsemble`.
  [[nodiscard]] LIMPID_INLINE std::int32_t child(const Tree& tree, const Node& node, double x) const {
    return node.right - static_cast<std::int32_t>(goes_left(tree, node, x));
  }

  [[nodiscard]] bool goes_left_in_general(const Tree& tree, const Node& node, double x) const {
    if (is_missing(x, node.zero_is_missing)) return node.missing_left;
    return node.category_set < 0 ? x <= node.threshold : tree.category_sets[node.category_set].contains(category(x));
  }
};

}  // namespace limpid
