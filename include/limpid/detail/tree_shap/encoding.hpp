#pragma once
#include <limpid/detail/call/agreement.hpp>
#include <limpid/detail/tree_shap/engine.hpp>
#include <limpid/detail/tree_shap/joined_pairs.hpp>
#include <map>

// TreeSHAP for trees that read other columns than their model takes. The engine explains the trees' own columns, joined
// into *teams*: those that credit the same list of the result's players. This file carries the rows to the engine, and
// divides each team's value equally among its list.
namespace limpid::detail::tree_shap {

LIMPID_DEFERRED
class Encoding {
 public:
  /// `players` are those of the result, over the model's `features` columns.
  Encoding(std::shared_ptr<const EncodedTrees> encoded, const Players& players, Index features)
      : encoded_(std::move(encoded)), features_(features), players_(players.size()) {
    const TreeEnsemble& trees = *encoded_->trees.get();
    std::map<List<Index>, List<Index>> columns_by_list;
    for (Index column = 0; column < trees.features(); ++column) {
      if (trees.is_read()[column] != 0) columns_by_list[credited_players(column, players)].push_back(column);
    }
    // The engine needs a player. For trees without a split it gets one that is worth nothing and credits nobody.
    if (columns_by_list.empty()) columns_by_list[{}].push_back(0);
    List<Group> teams;
    for (const auto& [list, columns] : columns_by_list) {
      lists_.push_back(list);
      teams.emplace_back().features = columns;
    }
    teams_ = Players(std::move(teams));
  }

  /// Returns the players of the engine's game.
  [[nodiscard]] const Players& teams() const { return teams_; }

  /// Returns whether some team's value is divided among several players.
  [[nodiscard]] bool shares_credit() const {
    return std::any_of(lists_.begin(), lists_.end(), [](const List<Index>& list) { return list.size() > 1; });
  }

  /// Returns in words how the values differ from those of the model's own columns, or null if they do not.
  [[nodiscard]] const char* credit_rule() const {
    if (shares_credit()) return "a combination of columns is one player, whose value is divided equally among them";
    return encoded_->is_columnwise ? nullptr : "a combination of columns is credited to one of them";
  }

  /// Returns the trees' columns for all of `data`.
  [[nodiscard]] Matrix encode(const DataView& data, const Execution& execution) const {
    constexpr Index batch_rows = 256;  // These stay in the cache, and repay a call of `encode`.
    Matrix all(data.rows(), encoded_->credited.size());
    const Index batches = ceil_div(data.rows(), batch_rows);
    List<Scratch> scratch(worker_count(execution, batches));
    parallel_for(batches, without_progress(execution), [&](Index batch, Index worker) {
      const Index first = batch * batch_rows;
      const Matrix& encoded = encode_in(scratch[worker], data.slice(first, std::min(batch_rows, data.rows() - first)));
      std::copy_n(encoded.data(), encoded.size(), all.data() + first * all.cols());
    });
    return all;
  }

  /// Writes the values of a batch, laid out as in `ShapValues::values`.
  void explain(const Engine<>& engine, const DataView& data, double* values, const ExplainOptions& options) const {
    const Index outputs = engine.game().model.outputs();
    for_each_block(data, outputs * teams_.size(), options.execution, [&](Index first, const Block& block) {
      engine.explain(block.rows, block.values, block.execution,
                     engine.workload_for(block.rows.rows(), options.is_only_call));
      divide(block.values, block.rows.rows() * outputs, values + first * outputs * players_);
    });
  }

  /// Writes the values of one row. After the first calls it allocates only if the model's `encode` does.
  void explain_row(const Engine<>& engine, const DataView& row, double* values) const {
    const Index outputs = engine.game().model.outputs();
    const typename Pool<Scratch>::Loan loan(row_scratch_);
    Scratch& scratch = loan.item();
    scratch.values.resize(outputs * teams_.size());
    engine.explain_row(encode_in(scratch, row), scratch.values.data());
    divide(scratch.values.data(), outputs, values);
  }

  /// Returns the pairs of the result's players that some path of a tree joins. No credit may be shared.
  [[nodiscard]] List<FeaturePair> joined_players(const TreeGame& game) const {
    List<FeaturePair> pairs = joined_pairs(game);
    for (FeaturePair& pair : pairs) pair = {lists_[pair.first][0], lists_[pair.second][0]};
    return pairs;
  }

  /// Writes the values of a batch and those of the result's `pairs`. No credit may be shared, so that a pair of teams
  /// is a pair of players.
  void explain_with_pairs(const Engine<>& engine, const DataView& data, const PairIndex& pairs,
                          const ResultRows& results, const Execution& execution) const {
    assert(!shares_credit());
    const auto number_in_result = [&](FeaturePair teams) {
      return pairs.find(lists_[teams.first][0], lists_[teams.second][0]);
    };
    List<FeaturePair> wanted = joined_pairs(engine.game());
    std::erase_if(wanted, [&](FeaturePair teams) { return number_in_result(teams) < 0; });
    const PairIndex team_pairs = wanted.empty() ? PairIndex() : PairIndex(function_name, teams_.size(), wanted);
    List<Index> numbers;
    for (const FeaturePair teams : team_pairs.chosen()) numbers.push_back(number_in_result(teams));

    const Index outputs = engine.game().model.outputs();
    std::fill_n(results.pair_values, data.rows() * outputs * pairs.size(), 0.0);
    const Index values_per_row = outputs * (teams_.size() + numbers.size());
    for_each_block(data, values_per_row, execution, [&](Index first, const Block& block) {
      const Index lines = block.rows.rows() * outputs;
      const ResultRows of_teams{.values = block.values, .pair_values = block.values + lines * teams_.size()};
      engine.explain_with_pairs(block.rows, team_pairs, of_teams, block.execution, {.rows = block.rows.rows()});
      divide(of_teams.values, lines, results.values + first * outputs * players_);
      for (Index line = 0; line < lines; ++line) {
        double* const out = results.pair_values + (first * outputs + line) * pairs.size();
        for (Index i = 0; i < numbers.size(); ++i) out[numbers[i]] = of_teams.pair_values[line * numbers.size() + i];
      }
    });
  }

 private:
  static constexpr const char* function_name = "TreeShap";

  struct Scratch {
    Matrix rows;
    Matrix encoded;
    List<double> values;
  };

  /// Encoded rows, and room for what the engine makes of them.
  struct Block {
    DataView rows;
    double* values;
    Execution execution;
  };

  /// Returns the positions of the players that get the credit for one of the trees' columns, in rising order.
  [[nodiscard]] List<Index> credited_players(Index column, const Players& players) const {
    List<Index> list = encoded_->credited[column];
    if (list.empty()) {
      fail(function_name, "the trees read their column ", column, ", but `credited` lists nobody for it");
    }
    if (list.size() > 1 && encoded_->is_columnwise) {
      fail(function_name, "the trees' column ", column, " credits ", list.size(),
           " of the model's columns, so their encoding cannot be `is_columnwise`");
    }
    for (Index& entry : list) {
      entry = players.holding(checked_index(function_name, "the credited column", entry, features_));
    }
    std::sort(list.begin(), list.end());
    list.erase(std::unique(list.begin(), list.end()), list.end());
    return list;
  }

  [[nodiscard]] const Matrix& encode_in(Scratch& scratch, const DataView& rows) const {
    scratch.rows.resize(rows.rows(), rows.cols());
    rows.copy_to(scratch.rows.data());
    call::encode_rows(function_name, *encoded_, scratch.rows, scratch.encoded);
    return scratch.encoded;
  }

  /// Calls `use(first_row, block)` for blocks of about equal size, since the trees' columns can be many more than the
  /// model's.
  template <class Use>
  void for_each_block(const DataView& data, Index values_per_row, const Execution& execution, const Use& use) const {
    constexpr Index block_values = Index{1} << 23;  // A block takes about 64 MB,
    constexpr Index fewest_rows = 256;              // but has enough rows to repay its tables.
    const Index most_rows = std::max(fewest_rows, block_values / (values_per_row + encoded_->credited.size()));
    const Index blocks = ceil_div(data.rows(), most_rows);
    const Index block_rows = ceil_div(data.rows(), blocks);
    List<double> values(block_rows * values_per_row);
    for (Index block = 0; block * block_rows < data.rows(); ++block) {
      const Index first = block * block_rows;
      const Matrix rows = encode(data.slice(first, std::min(block_rows, data.rows() - first)), execution);
      use(first, Block{rows, values.data(), nth_stage(execution, block, ceil_div(data.rows(), block_rows))});
    }
  }

  /// Turns `lines` runs of the teams' values into as many runs of the players' values.
  void divide(const double* of_teams, Index lines, double* of_players) const {
    std::fill_n(of_players, lines * players_, 0.0);
    for (Index line = 0; line < lines; ++line, of_players += players_) {
      for (const List<Index>& list : lists_) {
        const double value = *of_teams++;
        for (const Index player : list) of_players[player] += value / static_cast<double>(list.size());
      }
    }
  }

  std::shared_ptr<const EncodedTrees> encoded_;
  Index features_;
  Index players_;
  Players teams_;
  List<List<Index>> lists_;  // For each team, the positions of the players that it credits.
  mutable Pool<Scratch> row_scratch_;
};

}  // namespace limpid::detail::tree_shap
