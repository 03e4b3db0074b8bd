#pragma once
#include <limpid/detail/tree_shap/direct.hpp>

// Decides which subtrees become tables. What a subtree adds to a row's values depends on few bits: one for each player
// above it (does the row fail that player's conditions?) and one for each distinct test inside it.

namespace limpid::detail::tree_shap {

inline constexpr Index max_table_bits = 16;

/// A set of at most `max_table_bits` numbers.
class SmallSet {
 public:
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const std::int32_t* begin() const { return items_.data(); }
  [[nodiscard]] const std::int32_t* end() const { return begin() + size_; }

  /// The item's position, after adding it if no item is the `same`. Once the set has overflowed, only its size counts.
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

/// Whether two splits of a tree always agree, as those on one level of a symmetric tree do.
struct SameTest {
  const Tree& tree;

  bool operator()(Index first, Index second) const {
    const Node& a = tree.nodes[first];
    const Node& b = tree.nodes[second];
    return a.feature == b.feature && a.threshold == b.threshold && a.category_set == b.category_set &&
           a.missing_left == b.missing_left && a.zero_is_missing == b.zero_is_missing;
  }
};

/// What the choice between tables and edges depends on.
struct Workload {
  Index rows = 1;            ///< In all, over the life of the plan.
  bool single_rows = false;  ///< Whether they come one at a time.
  simd::Simd simd = simd::widest_simd();
  double table_bias = 1;  ///< Multiplies the cost of tables. Tests and benchmarks force a path with it.

  bool operator==(const Workload&) const = default;
};

/// Minimises an estimate of CPU cycles, bottom up. `bench/run sweep` checks the constants.
LIMPID_DEFERRED
class Cutter {
 public:
  Cutter(const TreeGame& game, const Workload& workload, bool has_pairs)
      : game_(game),
        workload_(workload),
        has_pairs_(has_pairs),
        rows_(static_cast<double>(workload.rows)),
        background_(static_cast<double>(game.background_weights.size())),
        width_(doubles_in(workload.simd)) {
    // A table far larger than the work that it saves is not worth a look.
    const double work = rows_ * std::max(1.0, background_) / workload.table_bias;
    most_bits_ = work < 80 ? -1 : static_cast<Index>(std::min<double>(max_table_bits, std::log2(work) + 2));
  }

  /// Marks the roots of the pieces for the tree whose leaves have `values`. Their tables take at most `budget` bytes.
  void cut(const Paths<>& paths, const List<double>& values, Index budget, List<char>& is_piece) {
    is_piece.assign(paths.size(), 0);
    if (most_bits_ < 0) return;
    estimate_edges(paths);
    cycles_per_byte_ = 0;
    while (mark_pieces(paths, values, is_piece) > budget) cycles_per_byte_ = std::max(0.25, 3 * cycles_per_byte_);
  }

 private:
  struct Subtree {
    double cost = 0;
    Index bytes = 0;
    bool has_edges = false;
    bool fits = true;
    double leaves = 0;      // That are not 0.
    double leaf_steps = 0;  // To work out one strip for each of them.
    SmallSet tests;
    SmallSet new_players;
  };

  Index mark_pieces(const Paths<>& paths, const List<double>& values, List<char>& is_piece) {
    stack_.clear();
    for (auto n = paths.preorder().rbegin(); n != paths.preorder().rend(); ++n) {
      if (paths.tree().nodes[*n].is_leaf()) {
        push_leaf(paths[*n], values[*n]);
      } else {
        join(paths, *n);
      }
      Subtree& subtree = stack_.back();
      if (*n > 0 && subtree.has_edges) subtree.cost += edge_costs_[*n];
      is_piece[*n] = static_cast<char>(subtree.leaves > 0 && subtree.fits && consider_table(paths[*n], subtree));
    }
    return stack_.back().bytes;
  }

  void estimate_edges(const Paths<>& paths) {
    const auto points = static_cast<double>(Direct<>::points_for(paths.most_slots(), game_.attribution));
    const auto width = static_cast<double>(width_);
    const double per_row = workload_.single_rows ? 40 + 12 * std::ceil(points / width) : (3.2 * points + 9) / width;
    edge_costs_.resize(paths.size());
    alive_.assign(paths.size(), 1.0);
    for (Index n = 1; n < paths.size(); ++n) {
      const PathNode& node = paths[n];
      const double pairs = has_pairs_ ? node.slots : 0;
      if (!game_.is_interventional()) {
        edge_costs_[n] = 60 + 0.75 * rows_ * per_row * (1 + 0.3 * pairs);
        continue;
      }
      const auto either_passes = [](double kept) { return std::max(kept * (2 - kept), 1e-9); };
      alive_[n] = alive_[node.parent] * either_passes(node.kept) / either_passes(paths[node.previous].kept);
      const double word = workload_.single_rows ? 1 : std::min(rows_, 64.0);
      const double visits = rows_ / word * std::min(1.0, alive_[n] * word * background_);
      edge_costs_[n] = 60 + visits * (60 + 5 * word) +
                       10 * rows_ / word * background_ * std::min(1.0, alive_[n] * word) +
                       rows_ * background_ * alive_[n] * (3 + 2 * pairs * pairs);
    }
  }

  void push_leaf(const PathNode& node, double value) {
    Subtree& leaf = stack_.emplace_back();
    leaf.fits = node.slots <= most_bits_;
    if (value == 0 || node.depth == 0) return;
    leaf.leaves = 1;
    leaf.has_edges = true;
    if (leaf.fits) leaf.leaf_steps = static_cast<double>(Index{1} << node.slots) * (3 + 0.35 * node.slots);
  }

  /// Replaces the two children's entries on the stack by their parent's.
  void join(const Paths<>& paths, std::int32_t n) {
    const Subtree& other = stack_.back();
    Subtree& joined = stack_[stack_.size() - 2];
    joined.cost += other.cost;
    joined.bytes += other.bytes;
    joined.has_edges |= other.has_edges;
    joined.fits &= other.fits;
    joined.leaves += other.leaves;
    joined.leaf_steps += other.leaf_steps;
    if (joined.fits) {
      const SameTest same{paths.tree()};
      for (const std::int32_t test : other.tests) joined.tests.insert(test, same);
      joined.tests.insert(n, same);
      for (const std::int32_t player : other.new_players) joined.new_players.insert(player);
      const PathNode& child = paths[paths.tree().nodes[n].left];
      if (child.previous == 0) joined.new_players.insert(child.player);
      joined.fits = paths[n].slots + joined.tests.size() <= most_bits_;
    }
    stack_.pop_back();
  }

  bool consider_table(const PathNode& root, Subtree& subtree) const {
    const Index players = root.slots + subtree.new_players.size();
    const Index strips = ceil_div(players, width_) + (has_pairs_ ? ceil_div(players * (players - 1) / 2, width_) : 0);
    const Index entries = Index{1} << (root.slots + subtree.tests.size());
    const Index bytes = strips * entries * static_cast<Index>(workload_.simd);
    const auto size = static_cast<double>(entries);
    const double width = static_cast<double>(width_) / 4;
    const double build =
        1000 * subtree.leaves + 3 * background_ +
        1.4 * static_cast<double>(strips) * (subtree.leaf_steps + size * (1.2 * subtree.leaves + 3 * width));
    const double traffic = std::min(size * width / 200, 5.0);  // A block of rows pulls the table through the cache.
    const double per_strip = workload_.single_rows ? 20 : 0.9 + width + traffic;
    const double per_test = workload_.single_rows ? 4 : 0.07;
    const double look_up =
        static_cast<double>(strips) * per_strip + static_cast<double>(subtree.tests.size() + 2) * per_test;
    const double cost =
        workload_.table_bias * (build + rows_ * look_up) + cycles_per_byte_ * static_cast<double>(bytes);
    if (cost >= subtree.cost) return false;
    subtree.cost = cost;
    subtree.bytes = bytes;
    subtree.has_edges = false;
    return true;
  }

  const TreeGame& game_;
  Workload workload_;
  bool has_pairs_;
  double rows_;
  double background_;
  Index width_;
  Index most_bits_ = -1;
  double cycles_per_byte_ = 0;  // A price on memory, raised until the tables fit their budget.
  List<double> edge_costs_;
  List<double> alive_;  // The chance that a row and a background row can reach each node together.
  List<Subtree> stack_;
};

}  // namespace limpid::detail::tree_shap
