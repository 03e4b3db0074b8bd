#pragma once
#include <cmath>
#include <limpid/detail/tree_shap/costs.hpp>
#include <limpid/detail/tree_shap/joint_walk.hpp>
#include <limpid/detail/tree_shap/paths.hpp>
#include <limpid/detail/tree_shap/product_fill.hpp>
#include <limpid/detail/tree_shap/small_set.hpp>
#include <limpid/detail/tree_shap/workload.hpp>

namespace limpid::detail::tree_shap {

/// The cycles that some trees are expected to take.
struct Estimate {
  double preparing = 0;
  double per_row = 0;
  Index bytes = 0;  ///< The size of their tables.
};

/// Decides which subtrees become pieces. Going up from the leaves, it finds each subtree's cheapest way with tables
/// alone, and takes that if it is estimated to need fewer cycles than edges to the best of its two children.
LIMPID_DEFERRED
class Cutter {
 public:
  Cutter(const TreeGame& game, const Workload& workload, bool has_pairs, const Costs& costs = {})
      : game_(game),
        workload_(workload),
        has_pairs_(has_pairs),
        costs_(costs),
        rows_(static_cast<double>(workload.rows)),
        background_(static_cast<double>(game.background_rows())),
        width_(doubles_in(workload.simd)),
        node_values_(game.node_values()),
        wide_share_(wide_share(game)),
        most_bits_(bits_worth_a_look(rows_ * std::max(1.0, background_) / workload.table_bias)) {}

  /// Marks the roots of the pieces of the tree whose leaves have `values`. A mark below another one does not count.
  /// Returns the estimate of the cycles that the tree then takes, or 0 if the workload is too small to consider tables.
  /// Where the tables had to be shrunk to fit, the estimate includes the price that was put on their memory.
  double cut(const Paths<>& paths, const List<double>& values, List<char>& is_piece) {
    is_piece.assign(paths.size(), 0);
    if (most_bits_ < 0) return 0;
    return cut_within_budget(paths, values, is_piece).cycles;
  }

  /// Returns what the tree costs when it is cut that way, for any workload.
  [[nodiscard]] Estimate estimate(const Paths<>& paths, const List<double>& values) {
    List<char> is_piece(paths.size());
    const Price& whole = cut_within_budget(paths, values, is_piece);
    return {.preparing = whole.cycles - whole.row_cycles, .per_row = whole.row_cycles / rows_, .bytes = whole.bytes};
  }

 private:
  /// What one way of doing a subtree takes.
  struct Price {
    double cycles = 0;
    double row_cycles = 0;  // The part of them that is spent on rows, and not on preparing.
    Index bytes = 0;        // The size of its tables.

    void add(const Price& other) {
      cycles += other.cycles;
      row_cycles += other.row_cycles;
      bytes += other.bytes;
    }
  };

  /// The best that was found for a subtree, and what a single table for all of it would need.
  struct Subtree {
    Price best;
    Price tabled;                 // The best without any edge. Only that can spare the edges above it.
    Index height = 0;             // The most splits on a path inside it.
    bool has_edges = false;       // Some leaf is in no table, so the edge into the subtree is needed too.
    bool fits = true;             // It is small enough for a table. If not, the two sets are incomplete.
    double leaves = 0;            // The number of its leaves whose value is not 0.
    double coalition_cycles = 0;  // The cost of those leaves' coalitions, for one strip.
    SmallSet splits;              // Its distinct splits.
    SmallSet new_players;         // Its players that have no slot above it.
  };

  struct TableShape {
    double strips;
    double patterns;
    double points;   // Those of its fill by products, or 0 if it has none.
    double settled;  // The sets of its settled slots.
  };

  /// Marks the pieces, and returns the whole tree's price.
  const Price& cut_within_budget(const Paths<>& paths, const List<double>& values, List<char>& is_piece) {
    if (game_.is_interventional()) {
      estimate_walked_edges(paths);
    } else {
      estimate_direct_edges(paths);
    }

    // Memory is free at first. Its price rises until the tables fit, in steps so large that few rounds are needed.
    constexpr double first_cycles_per_byte = 0.25;
    constexpr double price_step = 3;
    const Index budget = table_budget(paths.tree());
    cycles_per_byte_ = 0;
    while (mark_pieces(paths, values, is_piece).bytes > budget) {
      cycles_per_byte_ = std::max(first_cycles_per_byte, price_step * cycles_per_byte_);
    }
    if (cycles_per_byte_ == 0 || !game_.is_interventional()) return stack_.back().best;

    // Walking is so slow that the memory which the last step left unused is worth a closer search.
    constexpr int halvings = 2;
    double fitting = cycles_per_byte_;
    double step = price_step;
    for (int i = 0; i < halvings; ++i) {
      step = std::sqrt(step);
      cycles_per_byte_ = fitting / step;
      if (mark_pieces(paths, values, is_piece).bytes <= budget) fitting = cycles_per_byte_;
    }
    if (cycles_per_byte_ == fitting) return stack_.back().best;
    cycles_per_byte_ = fitting;
    return mark_pieces(paths, values, is_piece);
  }

  /// Returns the most bits of a table that `work` rows, or couples of a row and a background row, could repay, or -1.
  /// These limits trade a rare missed table for a shorter search.
  [[nodiscard]] static Index bits_worth_a_look(double work) {
    constexpr double least_work = 80;
    constexpr double spare_bits = 2;  // A table may have four times as many patterns as there is work.
    if (work < least_work) return -1;
    return static_cast<Index>(std::min<double>(max_table_bits, std::log2(work) + spare_bits));
  }

  /// Returns the features that the trees read beyond those whose sums fit in the cache, for each split of the model.
  [[nodiscard]] static double wide_share(const TreeGame& game) {
    const auto read = std::count(game.model.is_read().begin(), game.model.is_read().end(), 1);
    const Index beyond = read - cached_sums / fewest_block_rows;
    return beyond <= 0 ? 0 : 2 * static_cast<double>(beyond) / static_cast<double>(game.node_values());
  }

  /// Returns the most bytes of tables for one output of `tree`. The plan for single rows holds every tree for good, so
  /// they share a budget by their size. A batch's plan ends when it is full, so only a huge tree meets its limit.
  [[nodiscard]] Index table_budget(const Tree& tree) const {
    constexpr Index single_row_budget = 32 * megabyte;  // docs/service.md promises no more.
    constexpr Index batch_budget = 64 * megabyte;
    return workload_.single_rows ? single_row_budget / game_.siblings * tree.nodes.size() / node_values_ : batch_budget;
  }

  void estimate_direct_edges(const Paths<>& paths) {
    const auto points = static_cast<double>(points_for(paths.most_slots(), game_.attribution));
    const auto width = static_cast<double>(width_);
    const double per_row = workload_.single_rows
                               ? costs_.direct_single_edge + costs_.direct_single_register * std::ceil(points / width)
                               : (costs_.direct_point * points + costs_.direct_edge) / width;
    const double all_rows = rows_ * per_row;
    edge_cycles_.resize(paths.size());
    for (Index n = 1; n < paths.size(); ++n) {
      const double paired_slots = has_pairs_ ? paths[n].slot_count : 0;
      edge_cycles_[n] = costs_.edge_setup + all_rows * (1 + costs_.direct_pair_ratio * paired_slots);
    }
  }

  /// Returns the chance that a row or a background row meets conditions that each meets with the chance `kept`.
  [[nodiscard]] static double either_meets(double kept) {
    constexpr double least_chance = 1e-9;  // The result is a divisor.
    return std::max(kept * (2 - kept), least_chance);
  }

  void estimate_walked_edges(const Paths<>& paths) {
    const double word = workload_.single_rows ? 1 : std::min<double>(rows_, rows_per_word);
    const double part = background_ / std::ceil(background_ / most_part_rows);
    const double walks = rows_ / word * background_ / part;
    const double per_visit = costs_.walk_visit + costs_.walk_row * word + costs_.walk_background_row * part;
    edge_cycles_.resize(paths.size());
    alive_.resize(paths.size());
    alive_[0] = 1;
    for (Index n = 1; n < paths.size(); ++n) {
      const PathNode& node = paths[n];
      // The chance is a product over the path's players, and this edge replaces the factor of its own.
      const double alive = alive_[node.parent] * either_meets(node.kept) / either_meets(paths[node.previous].kept);
      alive_[n] = alive;
      const double paired_slots = has_pairs_ ? node.slot_count : 0;
      // A word gets here with a part if any of their couples is alive. The expected number of those, up to 1, stands
      // for that chance.
      const double routing = walks * std::min(1.0, alive * word * part) * per_visit;
      const double per_couple = costs_.walk_couple + costs_.walk_couple_pair * paired_slots * paired_slots;
      edge_cycles_[n] = costs_.edge_setup + routing + rows_ * background_ * alive * per_couple;
    }
  }

  /// Makes the choice at the current price of memory, and returns the tree's price. In reverse preorder, a split finds
  /// its two children on top of the stack.
  const Price& mark_pieces(const Paths<>& paths, const List<double>& values, List<char>& is_piece) {
    stack_.clear();
    is_tabled_.resize(paths.size());
    for (Index i = paths.size() - 1; i >= 0; --i) {
      const std::int32_t n = paths.preorder()[i];
      if (paths.tree().nodes[n].is_leaf()) {
        push_leaf(paths[n], values[n]);
      } else {
        join_children(paths, n);
      }
      Subtree& subtree = stack_.back();
      if (n > 0 && subtree.has_edges) subtree.best.add(edge_price(n));
      const bool can_be_piece = subtree.leaves > 0 && subtree.fits;
      is_piece[n] = static_cast<char>(can_be_piece && take_table_if_cheaper(paths[n], subtree));
      if (subtree.tabled.cycles < subtree.best.cycles) {
        subtree.best = subtree.tabled;
        subtree.has_edges = false;
      }
      // Single rows have little memory for tables, which is better spent on those that repay themselves.
      if (workload_.single_rows && subtree.has_edges) subtree.tabled.cycles = infinity;
      is_tabled_[n] = static_cast<char>(!subtree.has_edges);
    }
    // A table counts only at or below a node that does without edges. Parents come before their children.
    for (Index n = 0; n < paths.size(); ++n) {
      if (n > 0 && is_tabled_[paths[n].parent] != 0) is_tabled_[n] = 1;
      if (is_tabled_[n] == 0) is_piece[n] = 0;
    }
    assert(stack_.size() == 1);
    return stack_.back().best;
  }

  [[nodiscard]] Price edge_price(Index node) const {
    return {.cycles = edge_cycles_[node], .row_cycles = edge_cycles_[node] - costs_.edge_setup};
  }

  void push_leaf(const PathNode& node, double value) {
    Subtree& leaf = stack_.emplace_back();
    leaf.fits = node.slot_count <= most_bits_;
    if (value == 0 || node.depth == 0) return;  // It gives nothing to any player.
    leaf.leaves = 1;
    leaf.has_edges = true;
    leaf.tabled.cycles = infinity;
    if (!leaf.fits) return;
    const auto coalitions = static_cast<double>(Index{1} << node.slot_count);
    leaf.coalition_cycles = coalitions * (costs_.fill_coalition + costs_.fill_coalition_slot * node.slot_count);
  }

  /// Replaces the two children's entries on the stack by their parent's.
  void join_children(const Paths<>& paths, std::int32_t parent) {
    const Subtree& other = stack_.back();
    Subtree& joined = stack_[stack_.size() - 2];
    joined.best.add(other.best);
    joined.tabled.add(other.tabled);
    // The direct pass pays for both edges of a split, even if it needs only one.
    if (!game_.is_interventional() && !workload_.single_rows && joined.has_edges != other.has_edges) {
      joined.best.add(edge_price(paths.tree().nodes[parent].left));
    }
    joined.has_edges |= other.has_edges;
    // Each leaf of a piece is described by climbing to its root, which must not take the square of a long path.
    constexpr Index tallest_piece = 64;
    joined.height = std::max(joined.height, other.height) + 1;
    joined.fits &= other.fits && joined.height <= tallest_piece;
    joined.leaves += other.leaves;
    joined.coalition_cycles += other.coalition_cycles;
    if (joined.fits) {
      const SameSplit same{paths.tree()};
      for (const std::int32_t split : other.splits) joined.splits.insert(split, same);
      joined.splits.insert(parent, same);
      for (const std::int32_t player : other.new_players) joined.new_players.insert(player);
      const PathNode& child = paths[paths.tree().nodes[parent].left];
      const bool opens_slot = child.previous == 0;
      if (opens_slot) joined.new_players.insert(child.player);
      joined.fits = paths[parent].slot_count + joined.splits.size() <= most_bits_;
    }
    stack_.pop_back();
  }

  /// Returns whether one table is cheaper than several for the subtree below `root`, and if so makes that its `tabled`.
  bool take_table_if_cheaper(const PathNode& root, Subtree& subtree) const {
    const Index players = root.slot_count + subtree.new_players.size();
    const Index pair_strips = has_pairs_ ? ceil_div(players * (players - 1) / 2, width_) : 0;
    const Index strips = ceil_div(players, width_) + pair_strips;
    const Index patterns = Index{1} << (root.slot_count + subtree.splits.size());
    const Index bytes = strips * patterns * width_ * Index{sizeof(double)};
    // Each split inside that brings no new player is taken to have another of those above.
    const Index settled = players - subtree.splits.size();
    const Index points = points_for(std::min(players, root.slot_count + subtree.height), game_.attribution);
    const bool has_products = !game_.is_interventional() && repays_products(settled, points);
    const TableShape shape{.strips = static_cast<double>(strips),
                           .patterns = static_cast<double>(patterns),
                           .points = has_products ? static_cast<double>(points) : 0,
                           .settled = has_products ? static_cast<double>(Index{1} << settled) : 1};
    const double row_cycles = rows_ * cycles_to_look_up(shape, subtree);
    const double work = cycles_to_fill(shape, subtree) + row_cycles;
    const double cycles = workload_.table_bias * work + cycles_per_byte_ * static_cast<double>(bytes);
    if (cycles >= subtree.tabled.cycles) return false;
    subtree.tabled = {.cycles = cycles, .row_cycles = row_cycles, .bytes = bytes};
    return true;
  }

  /// Returns a line's size in the unit of the costs, which is 32 bytes.
  [[nodiscard]] double line_size() const { return static_cast<double>(width_) * (sizeof(double) / 32.0); }

  [[nodiscard]] static double steps_of(const Subtree& subtree) {
    constexpr Index steps_above = 2;  // A tree has about two edges above its pieces for each piece.
    return static_cast<double>(subtree.splits.size() + steps_above);
  }

  [[nodiscard]] double cycles_to_fill(const TableShape& table, const Subtree& subtree) const {
    const double once = costs_.step_setup * steps_of(subtree) + costs_.fill_leaf * subtree.leaves +
                        costs_.count_background_row * background_;
    if (table.points > 0) {
      const double keys = table.patterns / table.settled;
      const double per_point = costs_.product_line * table.patterns + costs_.product_key * keys * subtree.leaves;
      const double per_strip = table.points * per_point + costs_.clear_32_bytes * line_size() * table.patterns;
      return once + table.strips * per_strip;
    }
    const double per_line = costs_.fill_leaf_line * subtree.leaves + costs_.clear_32_bytes * line_size();
    return once + costs_.fill_ratio * table.strips * (subtree.coalition_cycles + table.patterns * per_line);
  }

  [[nodiscard]] double cycles_to_look_up(const TableShape& table, const Subtree& subtree) const {
    const double steps = steps_of(subtree);
    if (workload_.single_rows) return table.strips * costs_.single_line + steps * costs_.single_step;
    constexpr double usual_block_rows = 2 * fewest_block_rows;
    const double lines_per_row = table.patterns / std::min(rows_, usual_block_rows);
    const double traffic = std::min(lines_per_row * line_size() * costs_.traffic_32_bytes, costs_.most_traffic);
    const double per_strip = costs_.look_up_line + costs_.look_up_32_bytes * line_size() + traffic;
    return table.strips * per_strip + steps * (costs_.pattern_step + costs_.wide_feature * wide_share_);
  }

  const TreeGame& game_;
  Workload workload_;
  bool has_pairs_;
  Costs costs_;
  double rows_;
  double background_;  // The number of background rows.
  Index width_;        // The doubles in a line.
  Index node_values_;
  double wide_share_;
  Index most_bits_;
  double cycles_per_byte_ = 0;
  List<double> edge_cycles_;  // For each node, the cost of the edge into it over the whole workload.
  List<double> alive_;        // For each node, the chance that a row and a background row can reach it together.
  List<char> is_tabled_;      // For each node, whether its subtree does without edges.
  List<Subtree> stack_;
};

}  // namespace limpid::detail::tree_shap
