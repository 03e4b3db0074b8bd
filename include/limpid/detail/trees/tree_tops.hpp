#pragma once
#include <array>
#include <cassert>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/trees/row_coder.hpp>
#include <limpid/models/parts.hpp>

// Takes a block of rows through the top of a tree in registers. predictor.hpp says when, and defines the words.
namespace limpid::detail::trees {

/// A block has at most this many rows, which fill four of the widest registers.
inline constexpr Index rows_per_block = 256;

/// One split of a top. It moves the rows that stand at `node` to `left`, or to the node after that.
struct TopStep {
  ByteTest test;
  RepeatedByte node;
  RepeatedByte left;
};

/// The children of so many splits, and the root, are all the nodes that a byte can number.
inline constexpr std::size_t most_top_steps = 127;

/// A `TopStep` in registers.
template <std::size_t Bytes>
struct SpreadStep {
  using Nodes = Codes<Bytes>;
  using Unsigned = simd::Pack<std::uint8_t, Bytes>;

  /// `codes` points at the first row's code in the first column.
  LIMPID_INLINE SpreadStep(const TopStep& step, const std::uint8_t* codes)
      : test(step.test),
        node(step.node.spread<Nodes>()),
        left(step.left.spread<Nodes>()),
        right((left.template as<Unsigned>() + Unsigned::all(1)).template as<Nodes>()),
        column(codes + step.test.column * rows_per_block) {}

  /// Returns the child to which each row of a pack would go.
  [[nodiscard]] LIMPID_INLINE Nodes child(std::size_t pack) const {
    return test.choose(column + pack * Bytes, left, right);
  }

  SpreadTest<Bytes> test;
  Nodes node;
  Nodes left;
  Nodes right;
  const std::uint8_t* column;
};

/// The kernel that starts every row at the root and offers it every step. Parents come before their children, so one
/// pass takes each row as far as the top goes.
struct DescendTop {
  std::span<const TopStep> steps;
  const std::uint8_t* codes;  ///< Each column has `rows_per_block` of them.
  Index rows;
  std::uint8_t* nodes;  ///< This receives the node that each row reaches, and has room for a whole block.

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using Nodes = Codes<Bytes>;
    constexpr std::size_t packs = 4;  // They share the cost of loading a step, and still leave registers for it.
    static_assert(rows_per_block % (packs * Bytes) == 0);
    for (Index first = 0; first < rows; first += Index{packs * Bytes}) {
      if (rows - first <= Index{Bytes}) return descend_one_pack<Bytes>(first);
      std::array<Nodes, packs> at{Nodes::zero(), Nodes::zero(), Nodes::zero(), Nodes::zero()};
      for (const TopStep& step : steps) {
        const SpreadStep<Bytes> spread(step, codes + first);
        LIMPID_UNROLL
        for (std::size_t i = 0; i < packs; ++i) at[i] = if_equal(at[i], spread.node, spread.child(i), at[i]);
      }
      LIMPID_UNROLL
      for (std::size_t i = 0; i < packs; ++i) store(at[i], nodes + first + i * Bytes);
    }
  }

  /// A lone pack would have each step wait for the one before. But who stands at a node is settled once its parent's
  /// step is done, so a step looks at a copy from then. Step k makes the nodes 2k + 1 and 2k + 2.
  template <std::size_t Bytes>
  LIMPID_INLINE void descend_one_pack(Index first) const {
    using Nodes = Codes<Bytes>;
    std::array<Nodes, most_top_steps + 1> history;
    Nodes* latest = history.data();
    Nodes at = Nodes::zero();
    *latest = at;
    for (const TopStep& step : steps) {
      const SpreadStep<Bytes> spread(step, codes + first);
      at = if_equal(history[(step.node.byte() + 1U) / 2], spread.node, spread.child(0), at);
      *++latest = at;
    }
    store(at, nodes + first);
  }

  template <class Nodes>
  LIMPID_INLINE static void store(const Nodes& at, std::uint8_t* to) {
    at.template as<simd::Pack<std::uint8_t, sizeof(Nodes)>>().store(to);
  }
};

/// The kernel for a *symmetric* top, in which all nodes of a level have the same split, as CatBoost's do. It takes one
/// step for each level, where `DescendTop` takes one for each node.
struct DescendLevels {
  std::span<const TopStep> steps;
  const std::uint8_t* codes;
  Index rows;
  std::uint8_t* nodes;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using Nodes = simd::Pack<std::uint8_t, Bytes>;
    constexpr std::size_t packs = 4;
    const auto left = Codes<Bytes>::all(1);  // Node n has the children 2n + 1 and 2n + 2.
    const auto right = Codes<Bytes>::all(2);
    for (Index first = 0; first < rows; first += Index{packs * Bytes}) {
      std::array<Nodes, packs> at{Nodes::zero(), Nodes::zero(), Nodes::zero(), Nodes::zero()};
      for (const TopStep& step : steps) {
        const SpreadTest<Bytes> test(step.test);
        const std::uint8_t* const column = codes + step.test.column * rows_per_block + first;
        LIMPID_UNROLL
        for (std::size_t i = 0; i < packs; ++i) {
          at[i] = at[i] + at[i] + test.choose(column + i * Bytes, left, right).template as<Nodes>();
        }
      }
      LIMPID_UNROLL
      for (std::size_t i = 0; i < packs; ++i) at[i].store(nodes + first + i * Bytes);
    }
  }
};

/// The tops of all of a model's trees, and the coder that serves their splits.
LIMPID_DEFERRED
class TreeTops {
 public:
  explicit TreeTops(const EnsembleParts& parts)
      : first_steps_(parts.trees.size() + 1), is_symmetric_(parts.trees.size()) {
    List<SplitRef> splits;
    for (Index t = 0; t < parts.trees.size(); ++t) {
      const Tree& tree = parts.trees[t];
      const Index top = std::ssize(top_nodes(tree));
      const bool is_symmetric = has_symmetric_top(tree);
      for (Index n = 0; n < top; n = is_symmetric ? 2 * n + 1 : n + 1) {
        if (tree.nodes[n].is_leaf()) continue;
        assert(is_symmetric || tree.nodes[n].left == 2 * (splits.size() - first_steps_[t]) + 1);
        splits.push_back({.tree = &tree, .node = &tree.nodes[n]});
      }
      is_symmetric_[t] = static_cast<char>(is_symmetric);
      first_steps_[t + 1] = splits.size();
    }
    const Index count = splits.size();
    coder_ = RowCoder<>(parts.routing, splits);
    steps_ = List<TopStep>(count);
    for (Index i = 0; i < count; ++i) {
      const auto [tree, node] = splits[i];
      const Index number = node - tree->nodes.data();
      assert(number < node->left && node->right == node->left + 1);
      steps_[i] = {.test = coder_.tests()[i], .node = RepeatedByte(number), .left = RepeatedByte(node->left)};
    }
  }

  [[nodiscard]] const RowCoder<>& coder() const { return coder_; }

  /// Returns whether the tree's top holds all of its splits, so that every row ends at a leaf.
  [[nodiscard]] static bool is_all_top(const Tree& tree) { return tree.nodes.size() <= byte_values; }

  /// Writes the node at which each of the block's rows leaves the top of tree `t`. It goes on past `rows`, to a
  /// multiple of 16 or more, and whatever codes stand there lead to valid nodes too.
  void descend(Index t, const std::uint8_t* codes, Index rows, std::uint8_t* nodes, simd::Simd simd) const {
    assert(rows <= rows_per_block);
    const std::span steps(steps_.data() + first_steps_[t], steps_.data() + first_steps_[t + 1]);
    if (is_symmetric_[t] != 0) {
      simd::dispatch(simd, DescendLevels{.steps = steps, .codes = codes, .rows = rows, .nodes = nodes});
    } else {
      simd::dispatch(simd, DescendTop{.steps = steps, .codes = codes, .rows = rows, .nodes = nodes});
    }
  }

 private:
  static constexpr Index byte_values = 256;

  /// Returns the nodes before the first whose children a byte cannot number.
  [[nodiscard]] static std::span<const Node> top_nodes(const Tree& tree) {
    Index count = 0;
    while (count < tree.nodes.size() && tree.nodes[count].right < byte_values) ++count;
    return {tree.nodes.data(), static_cast<std::size_t>(count)};
  }

  /// Returns whether each level of the top has one split throughout, or only leaves.
  [[nodiscard]] static bool has_symmetric_top(const Tree& tree) {
    const Index top = std::ssize(top_nodes(tree));
    for (Index n = 1, first = 0; n < top; ++n) {
      if (n == 2 * first + 1) first = n;
      Node model = tree.nodes[first];
      model.left = tree.nodes[n].left;
      model.right = tree.nodes[n].right;
      if (model != tree.nodes[n]) return false;
    }
    return true;
  }

  RowCoder<> coder_;
  List<TopStep> steps_;
  List<Index> first_steps_;  // Tree t has the steps from entry t up to entry t + 1.
  List<char> is_symmetric_;
};

}  // namespace limpid::detail::trees
