#pragma once
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/trees/row_coder.hpp>
#include <limpid/models/parts.hpp>
#include <mutex>

namespace limpid::detail::trees {

/// A row on its way down a tree.
struct Walk {
  const Tree* tree;
  const Node* nodes;  ///< The tree's.
  std::int32_t row;
  std::int32_t node;
};

inline constexpr Index max_walks = 256;

/// Takes every walk to its leaf. Several advance in step, so that the CPU overlaps their waits for memory; one that has
/// arrived stays where it is, which is cheaper than a branch. `walks` has room for `count` rounded up to a group.
template <class Value>
void finish_walks(const Routing routing, const Value value, Walk* walks, Index count) {
  constexpr Index group = 16;
  std::fill(walks + count, walks + round_up(count, group), walks[0]);
  for (Walk* first = walks; first < walks + count; first += group) {
    for (std::int32_t all_arrived = 0; all_arrived >= 0;) {
      all_arrived = -1;
      for (Walk* walk = first; walk != first + group; ++walk) {
        const Node& node = walk->nodes[walk->node];
        const std::int32_t arrived = -static_cast<std::int32_t>(node.is_leaf());
        const std::int32_t child = routing.child(*walk->tree, node, value(walk->row, node.feature & ~arrived));
        walk->node = (walk->node & arrived) | (child & ~arrived);
        all_arrived &= walk->nodes[walk->node].feature;
      }
    }
  }
}

[[nodiscard]] inline double linear_value(const Routing& routing, const DataView& rows, const Walk& walk) {
  const LinearLeaf& leaf = walk.tree->linear_leaves[walk.node];
  double value = leaf.intercept;
  for (Index i = 0; i < leaf.features.size(); ++i) {
    const double x = rows(walk.row, leaf.features[i]);
    if (routing.is_missing(x)) return walk.tree->values[walk.node];
    value += leaf.slopes[i] * x;
  }
  return value;
}

/// Adds what the leaf of a finished walk says about the tree's k-th output to `sums[k * stride]`.
inline void add_leaf(const Routing& routing, const DataView& rows, const Walk& walk, double* sums, Index stride) {
  const Tree& tree = *walk.tree;
  if (!tree.linear_leaves.empty()) [[unlikely]] {
    *sums += linear_value(routing, rows, walk);
  } else {
    for (Index k = 0; k < tree.width; ++k) sums[k * stride] += tree.values[walk.node * tree.width + k];
  }
}

/// Sums the trees. The top of each tree, as many nodes as a byte can number, is decided for a block of rows at once;
/// whatever lies deeper, and any batch of only a few rows, is walked. Both add the trees in order, to the same bits.
LIMPID_DEFERRED
class Predictor {
 public:
  static constexpr Index block_rows = max_walks;

  explicit Predictor(const EnsembleParts& parts) : parts_(parts) {}

  /// Writes one margin per output for each row.
  void margins(DataView data, double* out, const Execution& execution, simd::Simd simd = simd::widest_simd()) const {
    const Index outputs = parts_.base.size();
    if (data.rows() < fewest_coded_rows && !execution.progress) {
      check_cancel(execution);
      for (Index row = 0; row < data.rows(); ++row) row_margins(data.row(row), out + row * outputs);
      return;
    }
    const Index blocks = ceil_div(data.rows(), block_rows);
    List<Workspace> workspaces(worker_count(execution, blocks));
    const auto task = [&](Index block, Index worker) {
      const Index first = block * block_rows;
      const DataView rows = data.slice(first, std::min(block_rows, data.rows() - first));
      block_margins(rows, out + first * outputs, workspaces[worker], simd);
    };
    parallel_for(blocks, execution, task, 3e-9 * static_cast<double>(data.rows() * parts_.trees.size()));
  }

  /// For one row, without allocating.
  void row_margins(DataView row, double* out) const {
    std::fill_n(out, parts_.base.size(), 0.0);
    std::array<Walk, max_walks> memory;
    Walk* const walks = memory.data();
    for (Index first = 0; first < parts_.trees.size(); first += max_walks) {
      const Index count = std::min(max_walks, parts_.trees.size() - first);
      for (Index i = 0; i < count; ++i) {
        walks[i] = {&parts_.trees[first + i], parts_.trees[first + i].nodes.data(), 0, 0};
      }
      row.visit([&](const auto& value) { finish_walks(parts_.routing, value, walks, count); });
      for (Index i = 0; i < count; ++i) add_leaf(parts_.routing, row, walks[i], out + walks[i].tree->output, 1);
    }
    for (Index k = 0; k < parts_.base.size(); ++k) out[k] = margin(out[k], k);
  }

  // The steps for a block of rows, for callers that keep part of the work. Codes and sums run along `block_rows` rows.

  [[nodiscard]] const RowCoder<>& coder() const {
    std::call_once(prepared_, [this] { prepare(); });
    return coder_;
  }

  /// `sums` starts at the tree's first output.
  void add_tree(Index t, DataView rows, const std::uint8_t* codes, double* sums,
                simd::Simd simd = simd::widest_simd()) const {
    const Top& top = tops_[t];
    std::array<std::uint8_t, block_rows> nodes;
    simd::dispatch(
        simd,
        DescendTop{{steps_.data() + top.first_step, steps_.data() + top.last_step}, codes, rows.rows(), nodes.data()});
    if (top.is_whole_tree) {
      add_leaves(parts_.trees[t], nodes.data(), rows.rows(), sums);
    } else {
      walk_on(parts_.trees[t], nodes.data(), rows, sums);
    }
  }

  void write_margins(const double* sums, Index rows, double* out) const {
    const Index outputs = parts_.base.size();
    for (Index row = 0; row < rows; ++row) {
      for (Index k = 0; k < outputs; ++k) out[row * outputs + k] = margin(sums[k * block_rows + row], k);
    }
  }

 private:
  static constexpr Index fewest_coded_rows = 4;

  /// Moves the rows that stand at `node` to one of its children.
  struct Step {
    ByteTest test;
    RepeatedByte node;
    RepeatedByte left;
  };

  struct Top {
    Index first_step;
    Index last_step;
    bool is_whole_tree;
  };

  struct Workspace {
    simd::Scratch<std::uint8_t> codes;
    simd::Scratch<double> sums;
  };

  struct DescendTop {
    std::span<const Step> steps;
    const std::uint8_t* codes;
    Index rows;
    std::uint8_t* nodes;

    template <std::size_t Bytes>
    LIMPID_INLINE void run() const {
      using Unsigned = simd::Pack<std::uint8_t, Bytes>;
      using Nodes = Codes<Bytes>;
      constexpr std::size_t packs = 4;
      for (Index first = 0; first < rows; first += Index{packs * Bytes}) {
        std::array<Nodes, packs> at{Nodes::zero(), Nodes::zero(), Nodes::zero(), Nodes::zero()};
        for (const Step& step : steps) {
          const SpreadTest<Bytes> test(step.test);
          const auto node = step.node.template spread<Nodes>();
          const auto left = step.left.template spread<Nodes>();
          const auto right = (left.template as<Unsigned>() + Unsigned::all(1)).template as<Nodes>();
          const std::uint8_t* const column = codes + step.test.column * block_rows + first;
          LIMPID_UNROLL
          for (std::size_t i = 0; i < packs; ++i) {
            at[i] = if_equal(at[i], node, test.choose(column + i * Bytes, left, right), at[i]);
          }
        }
        LIMPID_UNROLL
        for (std::size_t i = 0; i < packs; ++i) at[i].template as<Unsigned>().store(nodes + first + i * Bytes);
      }
    }
  };

  [[nodiscard]] double margin(double sum, Index output) const { return parts_.base[output] + sum / parts_.divisor; }

  void prepare() const {
    List<SplitRef> splits;
    for (const Tree& tree : parts_.trees) {
      const Index first = splits.size();
      for (Index n = 0; n < tree.nodes.size() && tree.nodes[n].right < 256; ++n) {
        if (tree.nodes[n].is_leaf()) continue;
        splits.push_back({&tree, &tree.nodes[n]});
        steps_.push_back({{}, RepeatedByte(n), RepeatedByte(tree.nodes[n].left)});
      }
      tops_.push_back({first, splits.size(), tree.nodes.size() < 256 && tree.linear_leaves.empty()});
    }
    coder_ = RowCoder<>(parts_.routing, splits);
    for (Index i = 0; i < steps_.size(); ++i) steps_[i].test = coder_.tests()[i];
  }

  void block_margins(DataView rows, double* out, Workspace& workspace, simd::Simd simd) const {
    if (workspace.codes.data() == nullptr) workspace.codes.zeros(coder().columns() * block_rows);
    coder().encode(rows, workspace.codes.data(), block_rows);
    double* const sums = workspace.sums.zeros(parts_.base.size() * block_rows);
    for (Index t = 0; t < parts_.trees.size(); ++t) {
      add_tree(t, rows, workspace.codes.data(), sums + parts_.trees[t].output * block_rows, simd);
    }
    write_margins(sums, rows.rows(), out);
  }

  static void add_leaves(const Tree& tree, const std::uint8_t* leaves, Index rows, double* sums) {
    using Pair = simd::Pack<double, 2>;
    const Index width = tree.width;
    for (Index k = 0; k < width; ++k) {
      const double* const values = tree.values.data() + k;
      double* const sum = sums + k * block_rows;
      const auto add_all = [&](auto stride) {
        for (Index r = 0; r < rows; r += 4) {  // Past `rows` the leaves are valid and the sums unused.
          Pair{{values[leaves[r] * stride], values[leaves[r + 1] * stride]}}.add_to(sum + r);
          Pair{{values[leaves[r + 2] * stride], values[leaves[r + 3] * stride]}}.add_to(sum + r + 2);
        }
      };
      if (width == 1) {
        add_all(std::integral_constant<Index, 1>{});
      } else {
        add_all(width);
      }
    }
  }

  void walk_on(const Tree& tree, const std::uint8_t* nodes, DataView rows, double* sums) const {
    std::array<Walk, max_walks> memory;
    Walk* const walks = memory.data();
    for (std::int32_t r = 0; r < rows.rows(); ++r) walks[r] = {&tree, tree.nodes.data(), r, nodes[r]};
    rows.visit([&](const auto& value) { finish_walks(parts_.routing, value, walks, rows.rows()); });
    for (Index r = 0; r < rows.rows(); ++r) add_leaf(parts_.routing, rows, walks[r], sums + r, block_rows);
  }

  const EnsembleParts& parts_;

  // Built for the first batch, so that loading a model and single rows do not pay for it.
  mutable std::once_flag prepared_;
  mutable RowCoder<> coder_;
  mutable List<Step> steps_;
  mutable List<Top> tops_;
};

}  // namespace limpid::detail::trees
