#pragma once
#include <array>
#include <functional>
#include <limpid/detail/tree_shap/overview.hpp>
#include <limpid/models/tree.hpp>

// The sets of a piece's players and splits, which the cutter counts and the piece's layout numbers.
namespace limpid::detail::tree_shap {

/// A set of at most `max_table_bits` numbers, in the order of their arrival.
class SmallSet {
 public:
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const std::int32_t* begin() const { return items_.data(); }
  [[nodiscard]] const std::int32_t* end() const { return begin() + size_; }

  /// Returns the item's position, after adding it if no item is the `same`. Once the set has overflowed, only its size
  /// means anything, and it must not be iterated.
  template <class Same = std::equal_to<>>
  Index insert(std::int32_t item, const Same& same = {}) {
    const Index held = std::min<Index>(size_, max_table_bits);
    for (Index i = 0; i < held; ++i) {
      if (same(begin()[i], item)) return i;
    }
    if (held < max_table_bits) items_[static_cast<std::size_t>(held)] = item;
    return size_++;
  }

 private:
  std::array<std::int32_t, max_table_bits> items_{};
  std::int32_t size_ = 0;
};

/// Tells whether two splits of a tree always agree, as those on one level of a symmetric tree do. They share a bit.
struct SameSplit {
  const Tree& tree;

  bool operator()(Index first, Index second) const {
    const Node& a = tree.nodes[first];
    const Node& b = tree.nodes[second];
    return a.feature == b.feature && a.threshold == b.threshold && a.category_set == b.category_set &&
           a.missing_left == b.missing_left && a.zero_is_missing == b.zero_is_missing;
  }
};

}  // namespace limpid::detail::tree_shap
