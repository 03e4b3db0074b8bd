#pragma once
#include <array>
#include <atomic>
#include <cassert>
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/trees/tree_tops.hpp>
#include <limpid/detail/trees/walks.hpp>
#include <limpid/models/parts.hpp>
#include <memory>

// This engine checks a model's trees and predicts with them.
//
// A batch is cut into blocks. Each value of a block is turned into a byte once. Then, tree by tree, registers take all
// the rows through the tree's top without a branch, and walks finish whatever lies deeper. A batch of very few rows is
// only walked, down many trees at once. Every way adds the trees in the same order, so all give the same bits.
//
//   normalise.hpp        checks a model's parts, and numbers each tree's nodes breadth first
//   float32.hpp          lets loaders fold a comparison in float into a threshold
//   margin_meaning.hpp   says what the margins before a link mean
//   rounding.hpp         bounds the error of a library that sums in float
//   byte_test.hpp        is a split as a question about one byte
//   row_coder.hpp        turns rows into those bytes, and splits into those questions
//   tree_tops.hpp        takes a block through the top of a tree
//   walks.hpp            takes rows down trees node by node
//   predictor.hpp        puts the two together
//   block_cache.hpp      keeps each tree's answers for a block, for methods that vary a few columns
//   fast_paths.hpp       decides whether a method may work on a model's trees
//   members.hpp          opens a mean of models to such methods
//   ensemble_inside.hpp  is the other engines' way to a model's predictor
//   *_impl.hpp           define what the headers in models/ declare
//
// Its words:
//   block   up to 256 rows that go through the trees together
//   code    the byte that stands for a row's value in a column of codes; a category's own number is a "category code"
//   input   one way of reading one feature, which gets one or more columns of codes
//   top     the first splits of a tree, as many as a byte can number the children of
//   walk    one row's way down one tree
//   sums    what the trees add to each output, before `EnsembleParts::margin`; a block has `block_rows` for each output
namespace limpid::detail::trees {

/// Sums a model's trees. Any number of threads may use it at once.
LIMPID_DEFERRED
class Predictor {
 public:
  static constexpr Index block_rows = rows_per_block;

  /// The parts must be normalised, and must outlive it.
  explicit Predictor(const EnsembleParts& parts) : parts_(parts) {}
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  ~Predictor() { delete tops_.load(); }

  /// Writes the margins of every output, row after row.
  void margins(const DataView& data, double* out, const Execution& execution,
               simd::Simd simd = simd::widest_simd()) const {
    assert(data.cols() == parts_.features);
    if (data.rows() < fewest_coded_rows && !execution.progress) {
      check_cancel(execution);
      for (Index row = 0; row < data.rows(); ++row) row_margins(data.row(row), out + row * outputs());
      return;
    }
    const Index blocks = ceil_div(data.rows(), block_rows);
    List<Workspace> workspaces(worker_count(execution, blocks));
    const RowCoder<>& row_coder = coder();  // Asking here keeps the workers from each building the tops.
    const auto predict_block = [&](Index block, Index worker) {
      const Index first = block * block_rows;
      const DataView rows = data.slice(first, std::min(block_rows, data.rows() - first));
      block_margins(row_coder, rows, out + first * outputs(), workspaces[worker], simd);
    };
    const double seconds = seconds_per_row_and_tree * static_cast<double>(data.rows() * parts_.trees.size());
    parallel_for(blocks, execution, predict_block, seconds);
  }

  /// Does the same for one row, without allocating.
  void row_margins(const DataView& row, double* out) const {
    std::fill_n(out, outputs(), 0.0);
    Walks<> walks;
    for (Index first = 0; first < parts_.trees.size(); first += trees_at_once) {
      const Index count = std::min(trees_at_once, parts_.trees.size() - first);
      for (Index i = 0; i < count; ++i) walks.start(i, parts_.trees[first + i], /*row=*/0, /*node=*/0);
      walks.finish(parts_.routing, row);
      for (Index i = 0; i < count; ++i) add_leaf(parts_.routing, row, walks[i], out + walks[i].tree->output, 1);
    }
    for (Index k = 0; k < outputs(); ++k) out[k] = parts_.margin(out[k], k);
    add_offsets(row, out);
  }

  // These are the steps for one block, for callers that keep part of the work.

  /// Returns the coder whose codes `add_tree` reads. Give it `block_rows` as the stride.
  [[nodiscard]] const RowCoder<>& coder() const { return tops().coder(); }

  /// Adds tree `t` to `sums`, which starts at the tree's first output. It may change sums past the block's last row.
  void add_tree(Index t, const DataView& rows, const std::uint8_t* codes, double* sums,
                simd::Simd simd = simd::widest_simd()) const {
    const Tree& tree = parts_.trees[t];
    std::array<std::uint8_t, block_rows> nodes;
    tops().descend(t, codes, rows.rows(), nodes.data(), simd);
    if (TreeTops<>::is_all_top(tree) && tree.linear_leaves.empty()) {
      add_leaves(tree, nodes.data(), rows.rows(), sums);
    } else {
      walk_on(tree, nodes.data(), rows, sums);
    }
  }

  /// Turns the sums of all outputs into margins, and writes those row after row.
  void write_margins(const double* sums, Index rows, double* out) const {
    const Index count = outputs();
    for (Index row = 0; row < rows; ++row) {
      for (Index k = 0; k < count; ++k) out[row * count + k] = parts_.margin(sums[k * block_rows + row], k);
    }
  }

  /// Adds any offsets of the rows to those margins.
  void add_offsets(const DataView& rows, double* out) const {
    if (parts_.offset != Offset::last_column) return;
    for (Index row = 0; row < rows.rows(); ++row) {
      for (Index k = 0; k < outputs(); ++k) out[row * outputs() + k] += rows(row, parts_.features - 1);
    }
  }

 private:
  static_assert(block_rows <= max_walks && block_rows <= RowCoder<>::max_rows);

  /// A top costs as much for one row as for a register full, so fewer rows than this are walked instead.
  static constexpr Index fewest_coded_rows = 4;

  /// One row goes down so many trees together. With more, their nodes crowd each other out of the cache.
  static constexpr Index trees_at_once = 64;
  static_assert(trees_at_once <= max_walks);

  /// A rough cost, which only decides whether threads are worth starting.
  static constexpr double seconds_per_row_and_tree = 3e-9;

  /// One worker's memory.
  struct Workspace {
    simd::Scratch<std::uint8_t> codes;
    simd::Scratch<double> sums;
  };

  [[nodiscard]] Index outputs() const { return parts_.base.size(); }

  /// The tops are built for the first batch, so that loading a model and single rows do not pay for them.
  [[nodiscard]] const TreeTops<>& tops() const {
    const TreeTops<>* const published = tops_.load(std::memory_order_acquire);
    return published != nullptr ? *published : publish_tops();
  }

  /// Threads that come at once each build their own tops, and the first to finish wins. A lock would save that work,
  /// but a child forked while another thread held it would wait for ever.
  [[nodiscard]] const TreeTops<>& publish_tops() const {
    auto own = std::make_unique<const TreeTops<>>(parts_);
    const TreeTops<>* earlier = nullptr;
    return tops_.compare_exchange_strong(earlier, own.get()) ? *own.release() : *earlier;
  }

  void block_margins(const RowCoder<>& row_coder, const DataView& rows, double* out, Workspace& workspace,
                     simd::Simd simd) const {
    // The kernel reads codes past the last row, so they must have some value.
    if (workspace.codes.data() == nullptr) workspace.codes.zeros(row_coder.columns() * block_rows);
    row_coder.encode(rows, workspace.codes.data(), block_rows);
    double* const sums = workspace.sums.zeros(outputs() * block_rows);
    for (Index t = 0; t < parts_.trees.size(); ++t) {
      add_tree(t, rows, workspace.codes.data(), sums + parts_.trees[t].output * block_rows, simd);
    }
    write_margins(sums, rows.rows(), out);
    add_offsets(rows, out);
  }

  /// Adds the values of the rows' leaves, four rows at a time. Past `rows`, the leaves are valid and the sums unused.
  static void add_leaves(const Tree& tree, const std::uint8_t* leaves, Index rows, double* sums) {
    using Pair = simd::Pack<double, 2>;
    const Index width = tree.width;
    for (Index k = 0; k < width; ++k) {
      const double* const values = tree.values.data() + k;
      double* const sum = sums + k * block_rows;
      const auto add_all = [&](auto stride) {
        for (Index r = 0; r < rows; r += 4) {
          Pair{{values[leaves[r] * stride], values[leaves[r + 1] * stride]}}.add_to(sum + r);
          Pair{{values[leaves[r + 2] * stride], values[leaves[r + 3] * stride]}}.add_to(sum + r + 2);
        }
      };
      if (width == 1) {
        add_all(std::integral_constant<Index, 1>{});  // The usual case gets a loop without multiplications.
      } else {
        add_all(width);
      }
    }
  }

  /// Walks the rows on from the nodes at which they left the top, and adds their leaves.
  void walk_on(const Tree& tree, const std::uint8_t* nodes, const DataView& rows, double* sums) const {
    const Index count = rows.rows();
    Walks<> walks;
    for (std::int32_t r = 0; r < count; ++r) walks.start(r, tree, r, nodes[r]);
    walks.finish(parts_.routing, rows);
    if (tree.width > 1 || !tree.linear_leaves.empty()) {
      for (Index r = 0; r < count; ++r) add_leaf(parts_.routing, rows, walks[r], sums + r, block_rows);
    } else {
      for (Index r = 0; r < count; ++r) sums[r] += tree.values[walks[r].node];
    }
  }

  const EnsembleParts& parts_;
  mutable std::atomic<const TreeTops<>*> tops_ = nullptr;  // This owns the tops, once they are built.
};

}  // namespace limpid::detail::trees
