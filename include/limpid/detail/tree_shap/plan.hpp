#pragma once
#include <limpid/detail/games/weights.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/tree_shap/joint_walk.hpp>
#include <limpid/detail/tree_shap/link_scale.hpp>
#include <limpid/detail/tree_shap/table_fill.hpp>
#include <limpid/detail/tree_shap/table_lookup.hpp>
#include <limpid/detail/trees/row_coder.hpp>

namespace limpid::detail::tree_shap {

struct PlanScratch {
  simd::Scratch<double> sums;
  Patterns patterns;
  simd::Scratch<const double*> lines;
  DirectScratch direct;
  JointWalk<> walk;
  LinkScaler scaler;
};

/// The memory of `ShapValues::values` and, if there are pairs, of `ShapInteractions::pair_values`.
struct ShapRows {
  double* values;
  double* pair_values = nullptr;
};

/// The next tree to plan, and the next of its outputs.
struct TreeCursor {
  Index tree = 0;
  Index output = 0;
};

/// A run of trees, ready to explain rows: tables where they pay, and edge lists for the rest. A large model goes
/// through several plans, one after another, so that memory does not grow with it.
LIMPID_DEFERRED
class Plan {
 public:
  /// Takes trees from `cursor` on, until the tables for a batch fill their budget. For single rows it takes all, and
  /// keeps to smaller tables instead. `tables` is memory that an earlier plan no longer needs.
  Plan(const TreeGame& game, const PairIndex& pairs, const Workload& workload, TreeCursor& cursor,
       simd::Scratch<double> tables, const Execution& execution)
      : game_(game),
        workload_(workload),
        columns_(game.model.outputs(), game.players.size(), pairs),
        pieces_(workload),
        lists_(game),
        tables_(std::move(tables)),
        is_first_(cursor.tree == 0 && cursor.output == 0) {
    take_trees(cursor);
    if (cursor.tree < game.model.trees().size()) share_of_trees_ = math::ratio(cursor.tree, game.model.trees().size());
    pieces_.finish(game.routing());
    if (!game.is_interventional()) lists_.finish();
    if (!game.is_interventional()) {
      direct_ = Direct<>(lists_, game.attribution, workload.single_rows ? 1 : workload.rows);
    }
    Index slots = max_table_bits;
    for (const EdgeList& list : lists_.lists()) slots = game.is_interventional() ? std::max(slots, list.slots) : slots;
    weights_ = games::CoalitionWeights(slots, game.attribution);
    fill_tables(execution);
  }

  [[nodiscard]] simd::Scratch<double> release_tables() && { return std::move(tables_); }

  /// Enough rows to repay pulling the tables through the cache, and few enough for their sums to stay in it.
  [[nodiscard]] Index block_rows() const {
    if (pieces_.pieces.empty()) return Block::row_multiple;
    return std::clamp<Index>(round_up((Index{1} << 15) / columns_.size(), Block::row_multiple), 256,
                             trees::RowCoder<>::max_rows);
  }

  [[nodiscard]] double seconds_per_row() const {
    const Index edges = lists_.bytes() / Index{sizeof(Edge)} * std::max<Index>(1, game_.background_weights.size() / 8);
    return 2e-10 * static_cast<double>(pieces_.columns.size()) + 2e-9 * static_cast<double>(edges);
  }

  /// That this plan and those before it have finished. 1 for the last plan alone.
  [[nodiscard]] double share_of_trees() const { return share_of_trees_; }

  [[nodiscard]] Index bytes() const {
    return Index{sizeof(*this)} + pieces_.table_size * Index{sizeof(double)} + lists_.bytes();
  }

  /// Adds these trees' part of the results for at most `block_rows()` rows, from row `first` on. The first plan starts
  /// the results from zero, and the last brings them to their scale.
  void add(DataView rows, const ShapRows& results, Index first, PlanScratch& scratch) const {
    double* const values = results.values + first * columns_.values_per_row();
    double* const pair_values = results.pair_values + first * columns_.pairs_per_row();
    if (is_first_) {
      std::fill_n(values, rows.rows() * columns_.values_per_row(), 0.0);
      std::fill_n(pair_values, rows.rows() * columns_.pairs_per_row(), 0.0);
    }
    // Columns a whole number of pages apart would collide in the cache.
    const Index stride = workload_.single_rows ? 1 : round_up(rows.rows(), Block::row_multiple) + 8;
    const Block block{rows, scratch.sums.zeros(columns_.size() * stride), stride};
    if (!pieces_.pieces.empty()) {
      scratch.patterns.encode(pieces_, rows, workload_.single_rows);
      if (workload_.single_rows) {
        look_up_single_row(pieces_, scratch.patterns, tables_.data(), doubles_in(workload_.simd), scratch.lines,
                           block.sums);
      } else {
        simd::dispatch(workload_.simd, LookUp{pieces_, scratch.patterns, tables_.data(), block});
      }
    }
    if (game_.is_interventional()) {
      scratch.walk.add(game_, weights_, lists_, block);
    } else {
      direct_.add(lists_, block, scratch.direct, workload_.simd);
    }
    columns_.add_to_results(block.sums, stride, rows.rows(), values, pair_values);
    if (share_of_trees_ == 1 && game_.is_rescaled) {
      scratch.scaler.set(game_.model.link(), game_.base_margins, game_.players.size());
      for (Index row = 0; row < rows.rows(); ++row) scratch.scaler.rescale(values + row * columns_.values_per_row());
    }
  }

 private:
  static constexpr Index megabyte = Index{1} << 20;
  static constexpr Index edge_budget = 32 * megabyte;
  static constexpr Index single_row_table_budget = 32 * megabyte;

  /// Every plan reads and codes the rows again, so many rows call for few plans; few rows, for tables that stay cached.
  [[nodiscard]] bool is_full() const {
    const Index rows = workload_.rows + game_.background_weights.size();
    const Index table_budget = std::clamp<Index>(rows * 2048, megabyte, 16 * megabyte);
    return !workload_.single_rows &&
           (pieces_.table_size * Index{sizeof(double)} >= table_budget || lists_.bytes() >= edge_budget);
  }

  void take_trees(TreeCursor& cursor) {
    const List<Tree>& trees = game_.model.trees();
    Index all_values = 0;
    for (const Tree& tree : trees) all_values += tree.values.size();
    lists_.reserve(workload_.single_rows ? all_values
                                         : std::min(all_values, edge_budget / Index{sizeof(Edge)} * 5 / 4));
    Paths<> paths(game_.players);
    Cutter<> cutter(game_, workload_, columns_.has_pairs());
    List<double> values;
    List<char> is_piece;
    for (; cursor.tree < trees.size(); cursor = {cursor.tree + 1, 0}) {
      const Tree& tree = trees[cursor.tree];
      if (is_full()) return;
      paths.trace(tree);
      const Index budget =
          workload_.single_rows ? single_row_table_budget * tree.nodes.size() / all_values : 64 * megabyte;
      for (; cursor.output < tree.width; ++cursor.output) {
        if (is_full()) return;
        values.resize(tree.nodes.size());
        for (Index n = 0; n < values.size(); ++n) {
          values[n] = tree.values[n * tree.width + cursor.output] / game_.model.parts().divisor;
        }
        cutter.cut(paths, values, budget, is_piece);
        pieces_.add(paths, is_piece, values, tree.output + cursor.output, columns_);
        lists_.add(paths, values, tree.output + cursor.output, !game_.is_interventional(), columns_);
      }
    }
  }

  [[nodiscard]] List<double> count_background(const Execution& execution) const {
    List<double> counts(pieces_.counts_size, 0.0);
    Patterns patterns;
    const DataView background = game_.background();
    const Index block_rows =
        workload_.single_rows ? Block::row_multiple : trees::RowCoder<>::max_rows;  // For their many planes.
    for (Index first = 0; first < background.rows(); first += block_rows) {
      check_cancel(execution);
      const DataView rows = background.slice(first, std::min(block_rows, background.rows() - first));
      const double* const weights = &game_.background_weights[first];
      patterns.encode(pieces_, rows);
      simd::dispatch(workload_.simd, CountPatterns{pieces_, patterns, {weights, weights + rows.rows()}, counts.data()});
    }
    return counts;
  }

  void fill_tables(const Execution& execution) {
    if (pieces_.pieces.empty()) return;
    const List<double> counts = game_.is_interventional() ? count_background(execution) : List<double>();
    double* const tables = tables_.reserve(pieces_.table_size);
    constexpr Index per_task = 16;
    const Index tasks = ceil_div(pieces_.pieces.size(), per_task);
    List<FillScratch> scratch(worker_count(execution, tasks));
    const auto fill = [&](Index task, Index worker) {
      for (Index i = task * per_task; i < std::min(pieces_.pieces.size(), (task + 1) * per_task); ++i) {
        const Piece& piece = pieces_.pieces[i];
        const double* const own_counts = counts.empty() ? nullptr : &counts[piece.counts];
        simd::dispatch(workload_.simd,
                       FillTable{pieces_, piece, weights_, own_counts, tables + piece.table, scratch[worker]});
      }
    };
    parallel_for(tasks, without_progress(execution), fill, 3e-9 * static_cast<double>(pieces_.table_size));
  }

  const TreeGame& game_;
  Workload workload_;
  SumColumns columns_;
  Pieces<> pieces_;
  EdgeLists<> lists_;
  simd::Scratch<double> tables_;
  bool is_first_;
  double share_of_trees_ = 1;
  games::CoalitionWeights weights_;
  Direct<> direct_;
};

}  // namespace limpid::detail::tree_shap
