#pragma once
#include <cassert>
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/games/background_rows.hpp>
#include <limpid/detail/games/player_lists.hpp>
#include <limpid/detail/games/select.hpp>
#include <limpid/shap/game.hpp>
#include <memory>

namespace limpid::detail::games {

/// Makes a game of each row of a table. A *mixed row* is a background row with a coalition's features taken from the
/// explained row, and a coalition is worth the weighted mean prediction of its mixed rows. All games of one table share
/// their masker, which any number of threads may use.
LIMPID_DEFERRED
class TableMasker {
 public:
  /// The players are the features and groups of `schema`, or of the model's own if that is empty. If any are `listed`,
  /// only those play.
  TableMasker(const char* function, ModelRef model, BackgroundRows background, const Schema& schema,
              const FeatureList& listed)
      : TableMasker(function, std::move(model), std::move(background), schema) {
    players_ = Players::grouped(calls_.schema(), features());
    if (listed.empty()) return;
    const Index all = players_.size();
    players_ = players_holding(players_, calls_.columns(listed));
    everyone_plays_ = players_.size() == all;
  }

  /// The players are given, and hold every column between them.
  TableMasker(const char* function, ModelRef model, BackgroundRows background, Players players)
      : TableMasker(function, std::move(model), std::move(background), Schema()) {
    players_ = std::move(players);
  }

  [[nodiscard]] const char* function() const { return calls_.function(); }
  [[nodiscard]] const BackgroundRows& background() const { return background_; }
  [[nodiscard]] Index features() const { return calls_.features(); }
  [[nodiscard]] Index players() const { return players_.size(); }
  [[nodiscard]] const Players& player_list() const { return players_; }
  [[nodiscard]] bool everyone_plays() const { return everyone_plays_; }

  /// Returns how many players have a column that the model may read. No game has more active players.
  [[nodiscard]] Index read_players() const {
    const auto is_read = [this](Index column) { return may_read_[column] != 0; };
    return std::count_if(players_.begin(), players_.end(), [&](const Group& player) {
      return std::any_of(player.features.begin(), player.features.end(), is_read);
    });
  }

  /// Returns the game of one row. It owns a copy of the row and a share of the masker.
  [[nodiscard]] static Game game(const std::shared_ptr<const TableMasker>& masker, const DataView& row) {
    require_single_row(masker->function(), row, masker->features());
    List<double> values(row.cols());
    row.copy_to(values.data());
    Game game(masker->players_, masker->features(),
              [masker, values](const Matrix& coalitions) { return masker->worths(values, coalitions); });
    for (Index p = 0; p < masker->players(); ++p) {
      if (masker->is_idle(game.players[p], values)) game.idle_players.push_back(p);
    }
    game.rows_per_coalition = masker->background_.rows.size();
    game.about = masker->calls_.about("", {{"background rows", game.rows_per_coalition}}, masker->background_.seed);
    return game;
  }

 private:
  /// The mixed rows of one coalition that lie in one batch.
  struct Run {
    Index coalition;
    Index batch_row;       ///< Where in the batch they start.
    Index background_row;  ///< Where among the used rows of the background they start.
    Index rows;
  };

  TableMasker(const char* function, ModelRef model, BackgroundRows background, const Schema& schema)
      : model_(std::move(model)),
        background_(std::move(background)),
        calls_(function, model_, sample_of(background_), schema),
        may_read_(calls_.may_read()) {
    assert(!background_.rows.empty() && background_.rows.size() == background_.shares.size());
    constexpr Index most_copied_values = Index{1} << 20;  // A background of more than 8 MB is read where it lies.
    if (background_.rows.size() * features() <= most_copied_values)
      used_rows_ = background_.table.gather(background_.rows);
  }

  /// Returns rows on which the model may be compared with its trees. Those of weight 0 must not be among them.
  [[nodiscard]] static DataView sample_of(const BackgroundRows& background) {
    return background.rows.size() == background.table.rows() ? background.table : own_copy(background).table;
  }

  /// Returns whether every column of the player is either never read, or equal to the row's in the whole background.
  [[nodiscard]] bool is_idle(const Group& player, const List<double>& values) const {
    for (const Index column : player.features) {
      if (may_read_[column] == 0) continue;
      for (const Index row : background_.rows) {
        if (!is_same_value(background_.table(row, column), values[column])) return false;
      }
    }
    return true;
  }

  /// Returns one row of outputs for each coalition. The mixed rows are numbered coalition after coalition and predicted
  /// in batches of bounded size, so a batch may hold many coalitions or a part of one.
  [[nodiscard]] Matrix worths(const List<double>& values, const Matrix& coalitions) const {
    if (coalitions.cols() != players()) {
      fail(function(), "the game has ", players(), " players, but a coalition has ", coalitions.cols(), " entries");
    }
    List<Index> player_of(features());
    for (Index column = 0; column < features(); ++column) player_of[column] = players_.holding(column);
    const bool are_columns_the_players = player_of == first_indices(features());
    List<double> by_column(features());

    const Index mixed_rows = coalitions.rows() * background_.rows.size();
    Matrix means;
    Matrix batch;
    Matrix answers;
    for (Index first = 0; first < mixed_rows; first += batch.rows()) {
      batch.resize(std::min(calls_.full_batch_rows(), mixed_rows - first), features());
      for_each_run(first, batch.rows(), [&](const Run& run) {
        const double* is_present = coalitions.data() + run.coalition * coalitions.cols();
        if (!are_columns_the_players) {
          for (Index j = 0; j < player_of.size(); ++j) by_column[j] = player_of[j] < 0 ? 0 : is_present[player_of[j]];
          is_present = by_column.data();
        }
        write_mixed_rows(run, values, is_present, batch.data() + run.batch_row * features());
      });
      calls_.predict(batch, answers);
      if (first == 0) means.setZero(coalitions.rows(), answers.cols());
      for_each_run(first, batch.rows(), [&](const Run& run) { add_answers(run, answers, means); });
    }
    return means;
  }

  /// Divides the batch of `rows` mixed rows that starts at number `first` into runs.
  template <class Visit>
  void for_each_run(Index first, Index rows, const Visit& visit) const {
    const Index per_coalition = background_.rows.size();
    for (Index done = 0; done < rows;) {
      const Index background_row = (first + done) % per_coalition;
      const Run run{.coalition = (first + done) / per_coalition,
                    .batch_row = done,
                    .background_row = background_row,
                    .rows = std::min(per_coalition - background_row, rows - done)};
      visit(run);
      done += run.rows;
    }
  }

  /// Writes a run's rows, with the explained row's `values` in the columns that are present.
  void write_mixed_rows(const Run& run, const List<double>& values, const double* is_present, double* out) const {
    const bool has_copy = used_rows_.size() > 0;
    for (Index i = 0; !has_copy && i < run.rows; ++i) {
      background_.table.copy_row(background_.rows[run.background_row + i], out + i * features());
    }
    const double* const absent = has_copy ? used_rows_.data() + run.background_row * features() : out;
    simd::dispatch(simd::widest_simd(), SelectColumns{.keys = is_present,
                                                      .level = 0,
                                                      .above = values.data(),
                                                      .otherwise = absent,
                                                      .out = out,
                                                      .width = features(),
                                                      .rows = run.rows});
  }

  /// Adds the answers one by one in the background's order, so that where a batch ends cannot change the sum.
  void add_answers(const Run& run, const Matrix& answers, Matrix& means) const {
    const double* const shares = background_.shares.data() + run.background_row;
    for (Index output = 0; output < answers.cols(); ++output) {
      double mean = means(run.coalition, output);
      for (Index i = 0; i < run.rows; ++i) mean += shares[i] * answers(run.batch_row + i, output);
      means(run.coalition, output) = mean;
    }
  }

  ModelRef model_;
  BackgroundRows background_;
  call::ModelCalls<> calls_;
  List<char> may_read_;
  Matrix used_rows_;  // The background's, side by side and as doubles. It is empty if they are too many.
  Players players_;
  bool everyone_plays_ = true;
};

/// Returns the masker for an estimator's `options`. It views `background`, and so must not outlive the call.
template <class Options>
[[nodiscard]] std::shared_ptr<const TableMasker<>> make_masker(const char* function, const ModelRef& model,
                                                               const DataView& background, const Options& options) {
  return std::make_shared<const TableMasker<>>(function, model,
                                               choose_background(function, background, options.masking, options.seed),
                                               options.schema, options.masking.features);
}

}  // namespace limpid::detail::games
