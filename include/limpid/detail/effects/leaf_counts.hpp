#pragma once
#include <algorithm>
#include <cassert>
#include <cstdint>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/trees/row_coder.hpp>
#include <limpid/models/routing.hpp>
#include <limpid/models/tree.hpp>

// Partial dependence of one tree from counts, with a pass over the rows whose cost does not depend on the grid.
//
// An *edge* leads from a split to one of its children, and a row *fails* it if the split sends the row the other way.
// With a feature overwritten, a row reaches a leaf if it fails no edge above it on any other feature, and the grid
// value fails none on that feature. So a leaf needs only the number of rows that fail nothing on the way to it and, for
// each feature on the way, the number that fail on that feature alone.
//
// The features whose dependence is asked for are the *wanted* ones, and each has a *mark*, a number from 1. At every
// edge a row's *state* is one byte: `clean` while it has failed nothing, a mark while it has failed on only that
// feature, and `lost` once it has failed on two features or on an unwanted one.
namespace limpid::detail::effects {

using Mark = std::int8_t;

inline constexpr Mark clean = 0;
inline constexpr Mark lost = 127;  ///< It has the bits of every mark, so or-ing a mark into it changes nothing.
inline constexpr Index most_wanted_features = lost - 1;

/// The rows that are counted at once, which is as many as the row coder takes.
inline constexpr Index counted_block_rows = 1024;

/// Sums of leaf values over the rows and the trees, for one wanted feature. With the feature at grid point i, the rows'
/// values of output k total `reached(i, k) + displaced[k]`, plus their total with nothing overwritten.
struct GridSums {
  List<double> grid;
  Matrix reached;          ///< The values that the rows then get from leaves below a split on the feature.
  List<double> displaced;  ///< Minus the values that they had from such leaves before.
};

/// One tree's counts. Call `list_splits` once, `count` for each block of rows, and then `add_to`.
LIMPID_DEFERRED
class LeafCounts {
 public:
  /// `marks` has an entry for each feature, which is `lost` for the unwanted ones. The tree must outlive this.
  LeafCounts(const Tree& tree, const List<Mark>& marks) : tree_(&tree) {
    List<EdgeList> last_edges_by_depth;
    List<Edge> pending{Edge{.node = 0}};
    std::int32_t splits = 0;
    while (!pending.empty()) {
      const Edge edge = pending.back();
      pending.pop_back();
      const auto position = static_cast<std::int32_t>(edges_.size());
      add_edge(edge, last_edges_by_depth);

      const Node& node = tree.nodes[edge.node];
      if (node.is_leaf()) continue;
      for (const bool is_left : {false, true}) {
        pending.push_back({.node = is_left ? node.left : node.right,
                           .above = position,
                           .depth = edge.depth + 1,
                           .split = splits,
                           .mark = marks[node.feature],
                           .is_left = is_left});
      }
      ++splits;
    }
    counts_.assign(counted_edges_.size(), 0);
  }

  /// Appends the tree's splits to the list that the row coder will be built from, and notes where they start.
  void list_splits(List<trees::SplitRef>& splits) {
    first_split_ = splits.size();
    for (const Edge& edge : edges_) {
      if (!tree_->nodes[edge.node].is_leaf()) splits.push_back({tree_, &tree_->nodes[edge.node]});
    }
  }

  /// Counts a block of rows, whose columns of `codes` are `counted_block_rows` apart. `states` is scratch memory.
  void count(const trees::RowCoder<>& coder, const std::uint8_t* codes, Index rows, simd::Scratch<Mark>& states) {
    static_assert(counted_block_rows <= trees::RowCoder<>::max_rows);
    assert(rows > 0 && rows <= counted_block_rows);
    Mark* const at_root = states.reserve((depth_ + 1) * counted_block_rows);
    std::fill_n(at_root, rows, clean);
    std::fill_n(at_root + rows, counted_block_rows - rows, lost);  // The kernel reads whole registers, past the rows.
    simd::dispatch(simd::widest_simd(), CountRows{.tree = *this,
                                                  .tests = coder.tests().data() + first_split_,
                                                  .codes = codes,
                                                  .rows = rows,
                                                  .states = at_root});
  }

  /// Adds the tree's values for the rows as they are to `totals`, by output, and what overwriting each wanted feature
  /// changes about them to `sums[mark - 1]`.
  void add_to(const Routing& routing, List<double>& totals, List<GridSums>& sums) const {
    const Index width = tree_->width;
    // For each edge and output, what the leaves that have it as their last edge on its feature give to all the rows
    // that can reach them.
    List<double> offered(edges_.size() * width, 0.0);
    for (const Edge& leaf : edges_) {
      if (!tree_->nodes[leaf.node].is_leaf()) continue;
      const auto clean_rows = static_cast<double>(counts_[leaf.first_count]);
      for (Index k = 0; k < width; ++k) {
        const double value = tree_->values[leaf.node * width + k];
        totals[tree_->output + k] += value * clean_rows;
        for (Index c = leaf.first_count + 1; c < leaf.end_count; ++c) {
          const Index last_edge = counted_edges_[c];
          offered[last_edge * width + k] += value * (clean_rows + static_cast<double>(counts_[c]));
          sums[edges_[last_edge].mark - 1].displaced[tree_->output + k] -= value * clean_rows;
        }
      }
    }
    spread_over_grids(routing, offered, sums);
  }

 private:
  using EdgeList = List<std::int32_t>;  // Positions in `edges_`.
  static constexpr std::int32_t none = -1;

  /// The root has an edge of its own, which no row fails.
  struct Edge {
    std::int32_t node = 0;            // The node that it leads to.
    std::int32_t above = none;        // The edge that leads to the split that it leaves.
    std::int32_t depth = 0;           // The depth of `node`.
    std::int32_t split = none;        // That split's position among the tree's, in the order of `list_splits`.
    std::int32_t previous_depth = 0;  // The depth of the last edge above it on the same wanted feature, or 0.
    std::int32_t first_count = 0;     // A leaf's range in `counts_`: first the clean rows, and then the rows with the
    std::int32_t end_count = 0;       // mark of each wanted feature on the way. It is empty for other nodes.
    Mark mark = lost;                 // The mark of the split's feature.
    bool is_left = false;
  };

  /// Appends an edge, in depth-first order. `last_edges_by_depth` holds, for each depth of the path to it, the last
  /// edge so far on each wanted feature.
  void add_edge(Edge edge, List<EdgeList>& last_edges_by_depth) {
    depth_ = std::max<Index>(depth_, edge.depth);
    last_edges_by_depth.resize(edge.depth + 1);
    EdgeList& last_edges = last_edges_by_depth[edge.depth];
    if (edge.depth > 0) last_edges = last_edges_by_depth[edge.depth - 1];

    if (edge.mark != lost) {
      const auto position = static_cast<std::int32_t>(edges_.size());
      const auto has_same_mark = [&](std::int32_t other) { return edges_[other].mark == edge.mark; };
      const auto previous = std::find_if(last_edges.begin(), last_edges.end(), has_same_mark);
      if (previous == last_edges.end()) {
        last_edges.push_back(position);
      } else {
        edge.previous_depth = edges_[*previous].depth;
        *previous = position;
      }
    }
    if (tree_->nodes[edge.node].is_leaf()) {
      edge.first_count = static_cast<std::int32_t>(counted_edges_.size());
      counted_edges_.push_back(none);
      counted_edges_.insert(counted_edges_.end(), last_edges.begin(), last_edges.end());
      edge.end_count = static_cast<std::int32_t>(counted_edges_.size());
    }
    edges_.push_back(edge);
  }

  /// The kernel. It walks the edges once, with the states of all the block's rows for each depth of the current path.
  struct CountRows {
    LeafCounts& tree;
    const trees::ByteTest* tests;
    const std::uint8_t* codes;
    Index rows;
    Mark* states;

    template <std::size_t Bytes>
    LIMPID_INLINE void run() const {
      using States = trees::Codes<Bytes>;
      static_assert(counted_block_rows % States::size == 0 && counted_block_rows / States::size <= INT8_MAX,
                    "a block must be whole registers, and few enough for a lane to count them");
      for (const Edge& edge : tree.edges_) {
        Mark* const after = states + edge.depth * counted_block_rows;
        if (edge.depth > 0) cross<Bytes>(edge, after - counted_block_rows, after);
        for (Index c = edge.first_count; c < edge.end_count; ++c) {
          const States sought = States::all(c == edge.first_count ? clean : tree.edges_[tree.counted_edges_[c]].mark);
          States found = States::zero();
          for (Index r = 0; r < rows; r += States::size) {
            // A comparison gives -1 where it holds, so subtracting it counts.
            found = found - if_equal(States::load(after + r), sought, States::all(-1), States::zero());
          }
          tree.counts_[c] += sum_of_bytes(found.template as<simd::Pack<std::uint64_t, Bytes / 8>>());
        }
      }
    }

    /// Writes the rows' states after an edge. They change only in the rows that fail it.
    template <std::size_t Bytes>
    LIMPID_INLINE void cross(const Edge& edge, const Mark* before, Mark* after) const {
      using States = trees::Codes<Bytes>;
      const trees::SpreadTest<Bytes> test(tests[edge.split]);
      const std::uint8_t* const column = codes + tests[edge.split].column * counted_block_rows;
      const States mark = States::all(edge.mark);
      const States fails_if_left = edge.is_left ? States::zero() : States::all(-1);
      const States fails_if_right = States::all(-1) - fails_if_left;
      for (Index r = 0, end = rows; r < end; r += States::size) {
        const States state = States::load(before + r);
        // A row that fails gets the edge's mark if it was clean or had that mark, and is lost otherwise. This is
        // written with bits, because g++ takes nested choices apart lane by lane under AVX-512.
        const States first_failure = if_equal(state, States::zero(), mark, state);
        const States on_failure = mark | if_equal(first_failure, mark, States::zero(), States::all(lost));
        (state | (on_failure & test.choose(column + r, fails_if_left, fails_if_right))).store(after + r);
      }
    }

    /// Returns the sum of all the bytes of a register of 64-bit words.
    template <class Words>
    LIMPID_INLINE static Index sum_of_bytes(const Words& words) {
      static_assert(counted_block_rows / 8 <= UINT8_MAX, "adding the words must not carry from one byte to the next");
      constexpr std::uint64_t even_bytes = 0x00ff00ff00ff00ffU;
      constexpr std::uint64_t add_quarters_into_top = 0x0001000100010001U;
      const std::uint64_t bytes = words.sum();
      const std::uint64_t quarters = (bytes & even_bytes) + (bytes >> 8U & even_bytes);
      return static_cast<Index>((quarters * add_quarters_into_top) >> 48U);
    }
  };

  /// Gives what each edge offers to the grid points that fail neither it nor an edge above it on the same feature.
  void spread_over_grids(const Routing routing, const List<double>& offered, List<GridSums>& sums) const {
    const Index width = tree_->width;
    List<List<Index>> passing(depth_ + 1);  // Those points, for each edge of the current path.
    for (Index e = 0; e < edges_.size(); ++e) {
      const Edge& edge = edges_[e];
      if (edge.mark == lost) continue;
      GridSums& feature = sums[edge.mark - 1];
      const Node& split = tree_->nodes[edges_[edge.above].node];
      const bool is_first_on_feature = edge.previous_depth == 0;
      const List<Index>& passed_before = passing[edge.previous_depth];
      const Index candidates = is_first_on_feature ? feature.grid.size() : passed_before.size();

      passing[edge.depth].clear();
      for (Index i = 0; i < candidates; ++i) {
        const Index point = is_first_on_feature ? i : passed_before[i];
        if (routing.goes_left(*tree_, split, feature.grid[point]) != edge.is_left) continue;
        passing[edge.depth].push_back(point);
        double* const reached = feature.reached.data() + point * feature.reached.cols() + tree_->output;
        for (Index k = 0; k < width; ++k) reached[k] += offered[e * width + k];
      }
    }
  }

  const Tree* tree_;
  List<Edge> edges_;        // They are in depth-first order, so the path to an edge is the latest at each lesser depth.
  List<Index> counts_;      // Each leaf has a range of these.
  EdgeList counted_edges_;  // For each count, the leaf's last edge on the feature; `none` for the clean rows.
  Index depth_ = 0;
  Index first_split_ = 0;  // Where the tree's splits start among the row coder's.
};

}  // namespace limpid::detail::effects
