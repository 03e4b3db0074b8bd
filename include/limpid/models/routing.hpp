#pragma once
#include <cmath>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/compiler.hpp>
#include <limpid/models/tree.hpp>

namespace limpid {

/// How a value becomes a category code, which is a whole number from 0 below 2^31. A value with no code is in no set.
enum class CategoryRule {
  exact,             ///< Only a whole number has a code.
  truncate,          ///< The value is rounded toward zero, so -0.5 is category 0.
  truncate_float32,  ///< It is rounded to float and then toward zero, and anything negative has no code.
};

/// The one rule by which a row goes down a tree:
///
///  1. A missing value goes left if `Node::missing_left` says so.
///  2. At a split by categories, any other value goes left if its code is in the node's set.
///  3. At any other split, it goes left if it is at most `Node::threshold`.
///
/// Loaders fold each library's rounding and comparison into the threshold, so that prediction and every explainer ask
/// the same question and never know where a model came from.
struct Routing {
  /// The largest magnitude that LightGBM takes for zero: 1e-35 as a float.
  static constexpr double zero = 1.0000000180025095e-35;

  CategoryRule categories = CategoryRule::exact;  ///< It holds for every split by categories.

  /// Values from `missing_from` to `missing_to`, both included, count as missing, as NaN does. That serves a model that
  /// was trained with a sentinel such as -999. By default there are none.
  double missing_from = infinity;
  double missing_to = -infinity;  ///< The upper end of those values.

  /// The largest magnitude that `Node::zero_is_missing` takes for zero. It is from 0 to `zero`.
  double zero_band = zero;

  bool operator==(const Routing&) const = default;

  /// Returns whether a row whose value is `x` goes left at `node`, which is a split of `tree`.
  [[nodiscard]] LIMPID_INLINE bool goes_left(const Tree& tree, const Node& node, double x) const {
    if (!is_plain(node)) [[unlikely]] {
      return goes_left_in_general(tree, node, x);
    }
    // Bitwise operators avoid a branch on the value, which no CPU could predict.
    const int is_low = static_cast<int>(x <= node.threshold);
    const int is_sent_as_missing = static_cast<int>(std::isnan(x)) & static_cast<int>(node.missing_left);
    return (is_low | is_sent_as_missing) != 0;
  }

  /// Returns the position of the child to which that row goes. The tree must be one of a `TreeEnsemble`.
  [[nodiscard]] LIMPID_INLINE std::int32_t child(const Tree& tree, const Node& node, double x) const {
    return node.right - static_cast<std::int32_t>(goes_left(tree, node, x));
  }

  /// Returns whether `x <= threshold` and NaN alone decide this split.
  [[nodiscard]] bool is_plain(const Node& node) const {
    return node.category_set < 0 && !node.zero_is_missing && !has_sentinel();
  }

  /// Returns whether any value but NaN counts as missing at every split.
  [[nodiscard]] bool has_sentinel() const { return missing_from <= missing_to; }

  /// Returns whether `x` is missing at every split.
  [[nodiscard]] bool is_missing(double x) const { return std::isnan(x) || (x >= missing_from && x <= missing_to); }

  /// Returns whether `x` is missing at a split with this `Node::zero_is_missing`.
  [[nodiscard]] bool is_missing(double x, bool zero_is_missing) const {
    return is_missing(x) || (zero_is_missing && std::abs(x) <= zero_band);
  }

  /// Returns the category code of `x`, or -1 if it has none.
  [[nodiscard]] std::int32_t category(double x) const {
    constexpr auto limit = static_cast<double>(detail::max_codes);
    if (!(x > -1 && x < limit)) return -1;
    if (categories == CategoryRule::truncate_float32) {
      x = static_cast<float>(x);
      if (x < 0 || x >= limit) return -1;
    }
    const auto code = static_cast<std::int32_t>(x);
    return categories != CategoryRule::exact || code == x ? code : -1;
  }

 private:
  [[nodiscard]] bool goes_left_in_general(const Tree& tree, const Node& node, double x) const {
    if (is_missing(x, node.zero_is_missing)) return node.missing_left;
    return node.category_set < 0 ? x <= node.threshold : tree.category_sets[node.category_set].contains(category(x));
  }
};

}  // namespace limpid
