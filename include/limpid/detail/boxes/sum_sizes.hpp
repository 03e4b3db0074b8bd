#pragma once
#include <bit>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/models/tree.hpp>

// overview.hpp says how the engine works, and defines its words.
namespace limpid::detail::boxes {

/// Trees that belong to somebody else.
using TreeList = List<const Tree*>;

LIMPID_DEFERRED
[[nodiscard]] TreeList list_of(std::span<const Tree> trees) {
  TreeList list;
  for (const Tree& tree : trees) list.push_back(&tree);
  return list;
}

/// How large the sums of some trees can be, and how exact they are. Weights come one for each output.
LIMPID_DEFERRED
class SumSizes {
 public:
  SumSizes(const TreeList& trees, Index outputs)
      : ranges_(outputs, {0, 0}), reaches_(outputs, 0.0), trees_(trees.size()) {
    for (const Tree* tree : trees) {
      for (Index k = 0; k < tree->width; ++k) add(*tree, k);
    }
  }

  /// Returns an interval that holds every sum of an output. Rounding keeps the order, so that is exactly true of sums
  /// that are added in the order of the trees.
  [[nodiscard]] Range range(Index output) const { return ranges_[output]; }

  /// Returns the most that the sizes of the terms of a weighted sum can add up to.
  [[nodiscard]] double reach(const List<double>& weights) const {
    double total = 0;
    for (Index k = 0; k < reaches_.size(); ++k) total += std::abs(weights[k]) * reaches_[k];
    return total;
  }

  /// Returns how far two ways of adding up a weighted sum at one point can be apart.
  [[nodiscard]] double allowance(const List<double>& weights) const {
    const auto terms = static_cast<double>(trees_ + reaches_.size() + 1);
    return 2 * terms * std::numeric_limits<double>::epsilon() * reach(weights);
  }

  /// Returns a power of two of which a weighted sum is a multiple at every point, with no rounding however it is added
  /// up, or else 0. There is one if the leaves are votes, and usually if they are floats.
  [[nodiscard]] double quantum(const List<double>& weights) const {
    const bool is_exact = reach(weights) < std::ldexp(quantum_, fraction_bits);
    return is_exact && math::are_whole(weights) ? quantum_ : 0;
  }

 private:
  static constexpr int fraction_bits = std::numeric_limits<double>::digits - 1;

  /// Returns the largest power of two that divides `x`, which is finite and not 0.
  [[nodiscard]] static double lowest_bit(double x) {
    constexpr std::uint64_t fraction = (std::uint64_t{1} << fraction_bits) - 1;
    const double size = std::abs(x);
    const auto bits = std::bit_cast<std::uint64_t>(size);
    return (bits & fraction) == 0 ? size : size - std::bit_cast<double>(bits & (bits - 1));
  }

  void add(const Tree& tree, Index k) {
    Range leaves{.lower = infinity, .upper = -infinity};
    for (Index n = 0; n < tree.nodes.size(); ++n) {
      const double value = tree.values[n * tree.width + k];
      if (!tree.nodes[n].is_leaf() || value == -infinity) continue;
      leaves = {std::min(leaves.lower, value), std::max(leaves.upper, value)};
      if (value != 0) quantum_ = std::min(quantum_, lowest_bit(value));
    }
    if (leaves.lower > leaves.upper) return;  // All its leaves are forbidden.
    ranges_[tree.output + k].lower += leaves.lower;
    ranges_[tree.output + k].upper += leaves.upper;
    reaches_[tree.output + k] += std::max(-leaves.lower, leaves.upper);
  }

  List<Range> ranges_;
  List<double> reaches_;
  double quantum_ = 1;
  Index trees_;
};

}  // namespace limpid::detail::boxes
