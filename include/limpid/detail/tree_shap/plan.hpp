#pragma once
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/tree_shap/cutter.hpp>
#include <limpid/detail/tree_shap/kernels.hpp>
#include <limpid/detail/tree_shap/link_scale.hpp>
#include <limpid/detail/tree_shap/row_lookup.hpp>
#include <limpid/detail/tree_shap/table_lookup.hpp>

namespace limpid::detail::tree_shap {

/// What one call wants of its plans.
struct PlanRequest {
  const TreeGame& game;
  Kernels kernels;  ///< They must be those of the game, and have pairs if and only if `pairs` is set.
  Workload workload;
  const PairIndex* pairs = nullptr;  ///< It is null or holds some pairs, and must outlive the plans.
};

/// The next tree to plan, and the next of that tree's own outputs.
struct TreeCursor {
  Index tree = 0;
  Index output = 0;
};

/// The memory that one thread needs to run a plan. It grows on first use and is then reused.
struct PlanScratch {
  simd::Scratch<double> sums;
  LookUpScratch look_up;
  EdgeScratch edges;
  RowLookUpScratch row_look_up;
  RowPassScratch row_pass;
  simd::Scratch<double> link;
};

/// A run of trees, ready to explain rows: tables where they pay, and edge lists for the rest. A large model goes
/// through several plans, one after another, so that memory does not grow with it. Threads may share a plan.
LIMPID_DEFERRED
class Plan {
 public:
  /// Takes trees from `cursor` on until it is full, and moves the cursor past them. A plan for single rows takes all
  /// trees, and keeps to smaller tables instead. `tables` is memory that an earlier plan no longer needs.
  Plan(const PlanRequest& request, TreeCursor& cursor, simd::Scratch<double> tables, const Execution& execution)
      : game_(request.game),
        kernels_(request.kernels),
        workload_(request.workload),
        is_first_(cursor.tree == 0 && cursor.output == 0),
        first_tree_(cursor.tree),
        columns_(game_.model.outputs(), game_.players.size(), request.pairs),
        lists_(game_),
        forks_(game_),
        row_splits_(game_),
        rules_(game_.attribution),
        tables_(std::move(tables)) {
    assert(game_.is_interventional() == (kernels_.count_background != nullptr));
    assert(columns_.has_pairs() == (request.pairs != nullptr));
    PieceMaker<> maker(pieces_, columns_, workload_);
    take_trees(cursor, maker);
    trees_done_ = cursor.tree;
    maker.finish(game_.routing());
    forks_.finish();
    row_splits_.finish();
    if (workload_.single_rows && !pieces_.pieces.empty()) row_look_up_ = RowLookUp<>(pieces_, columns_.size());
    if (!game_.is_interventional()) add_rules();
    weights_ = games::CoalitionWeights(most_weighted_slots(), game_.attribution);
    if (!pieces_.pieces.empty()) fill_tables(execution);
  }

  [[nodiscard]] simd::Scratch<double> release_tables() && { return std::move(tables_); }

  [[nodiscard]] bool is_first() const { return is_first_; }
  [[nodiscard]] bool is_last() const { return trees_done_ == game_.model.trees().size(); }

  /// Returns the share of the trees that this plan and those before it finish.
  [[nodiscard]] double progress() const {
    return is_last() ? 1 : static_cast<double>(trees_done_) / static_cast<double>(game_.model.trees().size());
  }

  /// Returns the most rows of a block: enough to repay pulling the tables through the cache, and few enough for their
  /// sums to stay in it.
  [[nodiscard]] Index block_rows() const {
    constexpr double slow_row_seconds = 1e-4;  // Such rows gain more from going to different threads.
    if (workload_.single_rows && !lists_.lists().empty()) return Block::row_multiple;
    if (workload_.single_rows) return seconds_per_row() < slow_row_seconds ? rows_together : 1;
    if (pieces_.pieces.empty()) return has_only_splits() ? 1 : Block::row_multiple;
    const Index rows = round_up(cached_sums / columns_.size(), Block::row_multiple);
    return std::clamp(rows, fewest_block_rows, trees::RowCoder<>::max_rows);
  }

  /// Returns a rough estimate, which only decides whether starting threads is worth it.
  [[nodiscard]] double seconds_per_row() const {
    constexpr double seconds_per_entry = 2e-10;
    constexpr double seconds_per_edge = 2e-9;
    constexpr Index background_rows_per_edge = 8;  // Walking an edge with this many costs about one direct edge.
    const Index edges = lists_.size() + forks_.size() + row_splits_.splits().size();
    const Index repeats = std::max<Index>(1, game_.background_rows() / background_rows_per_edge);
    return seconds_per_entry * static_cast<double>(pieces_.entries.size()) +
           seconds_per_edge * static_cast<double>(edges * repeats);
  }

  [[nodiscard]] Index bytes() const { return Index{sizeof(*this)} + table_bytes() + edge_bytes(); }

  /// Adds these trees' part to the results of one block, which start at row `first` of `all_results`. The first plan
  /// starts the results from zero, and the last brings them to their scale.
  void add(const DataView& rows, const ResultRows& all_results, Index first, PlanScratch& scratch) const {
    assert(rows.rows() <= block_rows());
    const ResultRows results{.values = all_results.values + first * columns_.values_per_row(),
                             .pair_values = all_results.pair_values + first * columns_.pairs_per_row()};
    const Index stride = stride_for(rows.rows());
    const Block block{.rows = rows, .sums = scratch.sums.zeros(columns_.size() * stride), .stride = stride};
    if (!pieces_.pieces.empty()) look_up(block, scratch);
    if (!row_splits_.trees().empty()) follow_splits(block, scratch.row_pass);
    kernels_.follow_edges({.game = game_,
                           .lists = lists_,
                           .forks = forks_,
                           .rules = rules_,
                           .weights = weights_,
                           .block = block,
                           .simd = workload_.simd,
                           .scratch = scratch.edges});
    columns_.add_to_results(block, results, /*from_zero=*/is_first_);
    if (game_.is_rescaled && is_last()) {
      LinkScaler<> scaler(game_, scratch.link);
      for (Index row = 0; row < rows.rows(); ++row) scaler.rescale(results.values + row * columns_.values_per_row());
    }
  }

 private:
  /// A batch's plan ends with the tree that takes its edges past this.
  static constexpr Index edge_budget = 32 * megabyte;

  [[nodiscard]] Index table_bytes() const { return pieces_.table_size * Index{sizeof(double)}; }
  [[nodiscard]] Index edge_bytes() const { return lists_.bytes() + forks_.bytes() + row_splits_.bytes(); }

  [[nodiscard]] bool has_only_splits() const { return pieces_.pieces.empty() && !row_splits_.trees().empty(); }

  /// Returns whether trees can go to the pass for one row, which knows neither backgrounds nor pairs.
  [[nodiscard]] bool can_list_splits() const { return !game_.is_interventional() && !columns_.has_pairs(); }

  /// Every plan reads and codes the rows again, so many rows call for few plans, and few rows for tables that stay in
  /// the cache.
  [[nodiscard]] bool is_full(const TreeCursor& cursor) const {
    constexpr Index trees_per_spare_tree = 4;  // So few more trees do not repay a plan of their own.
    constexpr Index table_bytes_per_row = 2048;
    constexpr Index least_table_budget = megabyte;
    constexpr Index most_table_budget = 16 * megabyte;
    if (workload_.single_rows) return false;
    const Index rows = workload_.rows + game_.background_rows();
    const Index table_budget = std::clamp(rows * table_bytes_per_row, least_table_budget, most_table_budget);
    if (edge_bytes() >= edge_budget) return true;
    const bool is_nearly_done =
        trees_per_spare_tree * (game_.model.trees().size() - cursor.tree) < cursor.tree - first_tree_;
    return table_bytes() >= (is_nearly_done ? table_budget + table_budget / 2 : table_budget);
  }

  /// Returns room for as many of `all` edges or forks as the plan is likely to get, so that their list is not copied as
  /// it grows.
  [[nodiscard]] Index to_reserve(Index all, Index bytes_each) const {
    const Index budgeted = edge_budget / bytes_each;
    const Index with_last_tree = budgeted + budgeted / 4;  // The last tree may run past the budget.
    return workload_.single_rows ? all : std::min(all, with_last_tree);
  }

  void take_trees(TreeCursor& cursor, PieceMaker<>& maker) {
    const List<Tree>& trees = game_.model.trees();
    const bool lists_splits = can_list_splits() && (workload_.single_rows || workload_.rows <= most_rows_one_by_one);
    if (lists_splits) {
      row_splits_.reserve(to_reserve(game_.node_values() / 2, sizeof(RowSplit)));
    } else if (game_.is_interventional()) {
      lists_.reserve(to_reserve(game_.node_values(), sizeof(Edge)));
    } else {
      forks_.reserve(to_reserve(game_.node_values() / 2, sizeof(Fork)));
    }
    Paths<> paths(game_.players);
    Cutter<> cutter(game_, workload_, columns_.has_pairs());
    List<double> values;
    List<char> is_piece;
    for (; cursor.tree < trees.size() && !is_full(cursor); cursor = {.tree = cursor.tree + 1}) {
      const Tree& tree = trees[cursor.tree];
      paths.trace(tree);
      for (; cursor.output < tree.width; ++cursor.output) {
        if (is_full(cursor)) return;
        game_.copy_leaf_values(tree, cursor.output, values);
        cutter.cut(paths, values, is_piece);
        maker.add(paths, is_piece, values, tree.output + cursor.output);
        if (lists_splits) {
          row_splits_.add(paths, values, tree.output + cursor.output, columns_);
        } else if (game_.is_interventional()) {
          lists_.add(paths, values, tree.output + cursor.output, columns_);
        } else {
          forks_.add(paths, values, tree.output + cursor.output, columns_);
        }
      }
    }
  }

  void add_rules() {
    for (const ForkList& list : forks_.lists()) rules_.add(list.slot_count);
    for (const Piece& piece : pieces_.pieces) rules_.add(piece.slot_count);
  }

  /// Returns the most players whose coalitions a table or the joint walk weighs. The direct pass needs no weights.
  [[nodiscard]] Index most_weighted_slots() const {
    Index slot_count = max_table_bits;
    for (const EdgeList& list : lists_.lists()) slot_count = std::max(slot_count, list.slot_count);
    return slot_count;
  }

  void fill_table(const Piece& piece, const List<double>& counts, FillScratch& scratch) const {
    double* const table = tables_.data() + piece.table;
    const RulePoints rule = game_.is_interventional() ? RulePoints{} : rules_.of(piece.slot_count);
    if (!game_.is_interventional() && repays_products(std::popcount(piece.settled), rule.count)) {
      const ProductFill job{.all = pieces_, .piece = piece, .rule = rule, .table = table, .scratch = scratch.products};
      return kernels_.fill_by_products(job, workload_.simd);
    }
    const FillJob job{.all = pieces_,
                      .piece = piece,
                      .weights = weights_,
                      .counts = counts.empty() ? nullptr : &counts[piece.counts],
                      .table = table,
                      .scratch = scratch};
    kernels_.fill_table(job, workload_.simd);
  }

  void fill_tables(const Execution& execution) {
    constexpr Index pieces_per_task = 16;
    constexpr double seconds_per_double = 3e-9;  // This only decides whether starting threads is worth it.
    const List<double> counts =
        game_.is_interventional() ? kernels_.count_background(game_, pieces_, workload_, execution) : List<double>();
    // Later plans take this memory over, and may need a little more. Room that none of them touches costs nothing.
    const bool has_successor = is_first_ && !is_last();
    tables_.reserve(has_successor ? pieces_.table_size + pieces_.table_size / 2 : pieces_.table_size);
    const Index tasks = ceil_div(pieces_.pieces.size(), pieces_per_task);
    List<FillScratch> scratch(worker_count(execution, tasks));
    const auto fill = [&](Index task, Index worker) {
      const Index last = std::min(pieces_.pieces.size(), (task + 1) * pieces_per_task);
      for (Index i = task * pieces_per_task; i < last; ++i) {
        fill_table(pieces_.pieces[i], counts, scratch[worker]);
      }
    };
    parallel_for(tasks, without_progress(execution), fill,
                 seconds_per_double * static_cast<double>(pieces_.table_size));
  }

  /// Returns the distance between the columns of a block's sums.
  [[nodiscard]] Index stride_for(Index rows) const {
    // Without this many more doubles, columns a whole number of pages apart would collide in the cache.
    constexpr Index one_cache_line = 8;
    const bool is_row_by_row = workload_.single_rows || has_only_splits();
    if (is_row_by_row && (rows == 1 || lists_.lists().empty())) return rows;
    return round_up(rows, Block::row_multiple) + one_cache_line;
  }

  void look_up(const Block& block, PlanScratch& scratch) const {
    if (!workload_.single_rows) return look_up_batch(pieces_, tables_.data(), block, workload_.simd, scratch.look_up);
    row_look_up_.add(pieces_, tables_.data(), block, workload_.simd, scratch.row_look_up);
  }

  void follow_splits(const Block& block, RowPassScratch& scratch) const {
    for (Index row = 0; row < block.rows.rows(); ++row) {
      const RowPassJob job{.all = row_splits_,
                           .inputs = row_splits_.inputs().read(block.rows.slice(row, 1), scratch.inputs),
                           .sums = block.sums + row,
                           .columns = columns_.size(),
                           .stride = block.stride,
                           .scratch = scratch};
      kernels_.follow_splits(job, workload_.simd);
    }
  }

  const TreeGame& game_;
  Kernels kernels_;
  Workload workload_;
  bool is_first_;
  Index first_tree_;
  Index trees_done_ = 0;
  SumColumns<> columns_;
  Pieces<> pieces_;
  EdgeLists<> lists_;       // These serve the interventional game.
  ForkLists<> forks_;       // These serve batches in the path-dependent game,
  RowSplits<> row_splits_;  // and these its single rows.
  RowLookUp<> row_look_up_;
  Rules<> rules_;
  games::CoalitionWeights weights_;
  simd::Scratch<double> tables_;
};

}  // namespace limpid::detail::tree_shap
