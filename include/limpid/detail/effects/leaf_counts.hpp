#pragma once
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/trees/row_coder.hpp>
#include <limpid/models/ensemble.hpp>

// Partial dependence of a tree model's margin from counts, at a cost that does not depend on the grid. With a feature
// overwritten, a row reaches a leaf if it meets the leaf's conditions on all other features and the grid value meets
// the rest. So each leaf needs only the number of rows that fail nothing, and of those that fail just that feature.

namespace limpid::detail::effects {

/// One tree's counts, for at most `max_features` features at once.
LIMPID_DEFERRED
class LeafCounts {
 public:
  static constexpr Index max_features = 126;
  static constexpr Index block_rows = 1024;

  /// A row's state is 0 while it has failed nothing, a feature's mark if it has failed only that, and otherwise this,
  /// which has the bits of every mark.
  static constexpr std::int8_t lost = 127;

  /// `marks` gives each wanted feature a number from 1, and the others `lost`.
  LeafCounts(const Tree& tree, const List<std::int8_t>& marks) : tree_(&tree) {
    List<std::pair<std::int32_t, std::int32_t>> pending{{0, -1}};  // A node, and the edge to its parent.
    while (!pending.empty()) {
      const auto [node, above] = pending.back();
      pending.pop_back();
      const auto self = static_cast<std::int32_t>(edges_.size());
      add_edge(node, above, marks);
      if (!tree.nodes[node].is_leaf()) {
        pending.insert(pending.end(), {{tree.nodes[node].right, self}, {tree.nodes[node].left, self}});
      }
    }
    counts_.assign(last_edges_.size(), 0);
  }

  /// The splits whose tests `count` needs, in order.
  void list_splits(List<trees::SplitRef>& splits) {
    first_test_ = splits.size();
    for (const Edge& edge : edges_) {
      if (!tree_->nodes[edge.node].is_leaf()) splits.push_back({tree_, &tree_->nodes[edge.node]});
    }
  }

  void count(const trees::RowCoder<>& coder, const std::uint8_t* codes, Index rows,
             simd::Scratch<std::int8_t>& states) {
    std::int8_t* const root = states.reserve((depth_ + 1) * block_rows);
    std::fill_n(std::fill_n(root, rows, 0), block_rows - rows, lost);
    simd::dispatch(simd::widest_simd(), CountRows{*this, coder.tests().data() + first_test_, codes, rows, root});
  }

  /// Adds the tree's sum over the rows to `mean`, and what each feature's grid changes about it to `changes[mark - 1]`.
  void add_to(const Routing& routing, std::span<const List<double>> grids, double* mean,
              std::span<Matrix> changes) const {
    const Index width = tree_->width;
    List<double> mass(edges_.size() * width, 0.0);  // Of the leaves whose last edge on its feature is this one.
    for (const Edge& edge : edges_) {
      for (Index k = 0; tree_->nodes[edge.node].is_leaf() && k < width; ++k) {
        const double value = tree_->values[edge.node * width + k];
        const auto arriving = static_cast<double>(counts_[edge.first_count]);
        mean[tree_->output + k] += value * arriving;
        for (Index c = edge.first_count + 1; c < edge.last_count; ++c) {
          mass[last_edges_[c] * width + k] += value * (arriving + static_cast<double>(counts_[c]));
          Matrix& change = changes[static_cast<std::size_t>(edges_[last_edges_[c]].mark - 1)];
          change.data()[(change.rows() - 1) * change.cols() + tree_->output + k] -= value * arriving;
        }
      }
    }
    spread_over_grids(routing, grids, mass, changes);
  }

 private:
  struct Edge {
    std::int32_t node;
    std::int32_t above;
    std::int32_t depth;
    std::int32_t test;            // Of the split above, among the tree's.
    std::int32_t previous_depth;  // Of the last edge above with the same mark, or 0.
    std::int32_t first_count;  // Of a leaf: the rows that fail nothing, and then those of each wanted feature above it.
    std::int32_t last_count;
    std::int8_t mark;
    bool is_left;
  };

  struct CountRows {
    LeafCounts& tree;
    const trees::ByteTest* tests;
    const std::uint8_t* codes;
    Index rows;
    std::int8_t* states;

    template <std::size_t Bytes>
    LIMPID_INLINE void run() const {
      using States = trees::Codes<Bytes>;
      for (const Edge& edge : tree.edges_) {
        std::int8_t* const after = states + edge.depth * block_rows;
        if (edge.depth > 0) step<Bytes>(edge, after - block_rows, after);
        for (Index c = edge.first_count; c < edge.last_count; ++c) {
          const States wanted =
              States::all(c == edge.first_count ? std::int8_t{0} : tree.edges_[tree.last_edges_[c]].mark);
          States found = States::zero();  // At most 64 per lane.
          for (Index r = 0; r < rows; r += States::size) {
            found = found - if_equal(States::load(after + r), wanted, States::all(-1), States::zero());
          }
          tree.counts_[c] += add_bytes(found.template as<simd::Pack<std::uint64_t, Bytes / 8>>());
        }
      }
    }

    template <std::size_t Bytes>
    LIMPID_INLINE void step(const Edge& edge, const std::int8_t* before, std::int8_t* after) const {
      using States = trees::Codes<Bytes>;
      const trees::SpreadTest<Bytes> test(tests[edge.test]);
      const std::uint8_t* const column = codes + tests[edge.test].column * block_rows;
      const States mark = States::all(edge.mark);
      const States if_left = edge.is_left ? States::zero() : States::all(-1);
      const States if_right = States::all(-1) - if_left;
      for (Index r = 0, end = rows; r < end; r += States::size) {
        const States state = States::load(before + r);
        // Written with bits, because g++ takes nested choices apart lane by lane under AVX-512.
        const States own = if_equal(state, States::zero(), mark, state);
        const States failed = mark | if_equal(own, mark, States::zero(), States::all(lost));
        (state | (failed & test.choose(column + r, if_left, if_right))).store(after + r);
      }
    }

    /// The lanes' bytes total at most 128 each, since a block has 1024 rows.
    template <class Words>
    LIMPID_INLINE static Index add_bytes(const Words& words) {
      constexpr std::uint64_t even = 0x00ff00ff00ff00ffU;
      const std::uint64_t bytes = words.sum();
      return static_cast<Index>((((bytes & even) + (bytes >> 8U & even)) * 0x0001000100010001U) >> 48U);
    }
  };

  void add_edge(std::int32_t node, std::int32_t above, const List<std::int8_t>& marks) {
    Edge edge{node, above, 0, 0, 0, 0, 0, lost, false};
    if (above >= 0) {
      const Node& split = tree_->nodes[edges_[above].node];
      edge.depth = edges_[above].depth + 1;
      edge.test = own_tests_[above];
      edge.mark = marks[split.feature];
      edge.is_left = split.left == node;
    }
    own_tests_.push_back(tree_->nodes[node].is_leaf() ? -1 : splits_++);
    depth_ = std::max<Index>(depth_, edge.depth);
    latest_.resize(edge.depth + 1);
    List<std::int32_t>& latest = latest_[edge.depth] =
        edge.depth > 0 ? latest_[edge.depth - 1] : List<std::int32_t>{-1};
    if (edge.mark != lost) {
      auto same =
          std::find_if(latest.begin() + 1, latest.end(), [&](std::int32_t e) { return edges_[e].mark == edge.mark; });
      if (same != latest.end()) edge.previous_depth = edges_[*same].depth;
      (same != latest.end() ? *same : latest.emplace_back()) = static_cast<std::int32_t>(edges_.size());
    }
    if (tree_->nodes[node].is_leaf()) {
      edge.first_count = static_cast<std::int32_t>(last_edges_.size());
      last_edges_.insert(last_edges_.end(), latest.begin(), latest.end());
      edge.last_count = static_cast<std::int32_t>(last_edges_.size());
    }
    edges_.push_back(edge);
  }

  void spread_over_grids(const Routing routing, std::span<const List<double>> grids, const List<double>& mass,
                         std::span<Matrix> changes) const {
    List<List<Index>> passing(depth_ + 1);  // The grid points that meet an edge's conditions on its feature.
    for (Index e = 0; e < edges_.size(); ++e) {
      const Edge& edge = edges_[e];
      if (edge.mark == lost) continue;
      const List<double>& grid = grids[static_cast<std::size_t>(edge.mark - 1)];
      Matrix& change = changes[static_cast<std::size_t>(edge.mark - 1)];
      const Node& split = tree_->nodes[edges_[edge.above].node];
      const bool is_first = edge.previous_depth == 0;
      passing[edge.depth].clear();
      for (Index i = 0; i < (is_first ? grid.size() : passing[edge.previous_depth].size()); ++i) {
        const Index point = is_first ? i : passing[edge.previous_depth][i];
        if (routing.goes_left(*tree_, split, grid[point]) != edge.is_left) continue;
        passing[edge.depth].push_back(point);
        for (Index k = 0; k < tree_->width; ++k) {
          change.data()[point * change.cols() + tree_->output + k] += mass[e * tree_->width + k];
        }
      }
    }
  }

  const Tree* tree_;
  List<Edge> edges_;  // Depth first, with the root as an edge of its own.
  List<std::int32_t> last_edges_;
  List<Index> counts_;
  Index depth_ = 0;
  Index first_test_ = 0;
  List<std::int32_t> own_tests_;
  std::int32_t splits_ = 0;
  List<List<std::int32_t>> latest_;  // By depth on the current path: -1, and then each wanted feature's last edge.
};

/// Counts all the rows for some trees.
LIMPID_DEFERRED
void count_rows(List<LeafCounts<>>& trees, const Routing& routing, DataView data, const Execution& execution) {
  List<trees::SplitRef> splits;
  for (LeafCounts<>& tree : trees) tree.list_splits(splits);
  const trees::RowCoder<> coder(routing, splits);
  constexpr Index block = LeafCounts<>::block_rows;
  const Index blocks_at_once = std::clamp<Index>((Index{1} << 13) / std::max<Index>(1, coder.columns()), 1, 64);
  const Index passes = ceil_div(data.rows(), blocks_at_once * block);
  const Index block_bytes = coder.columns() * block;
  simd::Scratch<std::uint8_t> codes;
  codes.zeros(std::min(blocks_at_once, ceil_div(data.rows(), block)) * block_bytes);
  List<simd::Scratch<std::int8_t>> states(worker_count(execution, trees.size()));
  for (Index pass = 0; pass < passes; ++pass) {
    const Execution part = nth_stage(execution, pass, passes);
    const DataView rows = data.slice(pass * blocks_at_once * block,
                                     std::min(blocks_at_once * block, data.rows() - pass * blocks_at_once * block));
    const auto rows_of = [&](Index b) { return rows.slice(b * block, std::min(block, rows.rows() - b * block)); };
    const Index blocks = ceil_div(rows.rows(), block);
    parallel_for(blocks, stage(part, 0, 0.3),
                 [&](Index b, Index /*worker*/) { coder.encode(rows_of(b), codes.data() + b * block_bytes, block); });
    parallel_for(trees.size(), stage(part, 0.3, 1), [&](Index t, Index worker) {
      for (Index b = 0; b < blocks; ++b) {
        trees[t].count(coder, codes.data() + b * block_bytes, rows_of(b).rows(), states[worker]);
      }
    });
  }
}

/// The mean margin over the rows at each grid point, for at most `LeafCounts::max_features` different features.
LIMPID_DEFERRED
List<Matrix> mean_margins(const TreeEnsemble& model, DataView data, std::span<const Index> features,
                          std::span<const List<double>> grids, const Execution& execution) {
  List<std::int8_t> marks(model.features(), LeafCounts<>::lost);
  List<Matrix> changes;  // The last row of each is common to all its points.
  for (const Index feature : features) {
    changes.push_back(Matrix::Zero(grids[static_cast<std::size_t>(changes.size())].size() + 1, model.outputs()));
    marks[feature] = static_cast<std::int8_t>(changes.size());
  }
  List<double> mean(model.outputs(), 0.0);
  const Index trees = model.trees().size();
  for (Index first = 0, last = 0; first < trees; first = last) {
    List<LeafCounts<>> counts;
    for (Index nodes = 0; last < trees && nodes < Index{1} << 18; nodes += model.trees()[last++].nodes.size()) {
      counts.emplace_back(model.trees()[last], marks);
    }
    const auto share = [&](Index t) { return static_cast<double>(t) / static_cast<double>(trees); };
    count_rows(counts, model.parts().routing, data, stage(execution, share(first), share(last)));
    for (const LeafCounts<>& tree : counts) tree.add_to(model.parts().routing, grids, mean.data(), changes);
  }
  for (Matrix& change : changes) {
    const Index points = change.rows() - 1;
    for (Index i = 0; i < points * model.outputs(); ++i) {
      const Index k = i % model.outputs();
      change.data()[i] = model.parts().base[k] + (change.data()[i] + change(points, k) + mean[k]) /
                                                     static_cast<double>(data.rows()) / model.parts().divisor;
    }
    change.conservativeResize(points, Eigen::NoChange);
  }
  return changes;
}

}  // namespace limpid::detail::effects
