#pragma once
#include <cassert>
#include <functional>
#include <limpid/detail/effects/variations.hpp>
#include <limpid/detail/importance/shuffles.hpp>
#include <optional>

// A metric such as AUC needs all of a trial's predictions at once, while predicting is fastest when one block of rows
// goes through many trials. So the trials run in *waves*, as many at a time as have room for their predictions.
namespace limpid::detail::importance {

/// Numbers the trials. The first is the baseline, which shuffles nothing; then come the players of each repeat.
struct Trials {
  static constexpr Index baseline = 0;

  Index repeats = 0;
  Index players = 0;

  [[nodiscard]] Index count() const { return 1 + repeats * players; }
  [[nodiscard]] Index number(Index repeat, Index player) const { return 1 + repeat * players + player; }

  // The baseline answers as the trial after it does, so that it needs no shuffle of its own.
  [[nodiscard]] Index repeat_of(Index trial) const { return std::max<Index>(0, trial - 1) / players; }
  [[nodiscard]] Index player_of(Index trial) const { return std::max<Index>(0, trial - 1) % players; }
};

/// Runs and scores the trials. The model, the players and the shuffles must outlive it.
LIMPID_DEFERRED
class TrialScorer {
 public:
  /// Returns the metric's value for the predictions of all rows. It is called from several threads at once.
  using Score = std::function<double(const Matrix& predictions)>;

  /// `output`, if given, is the only one that is scored.
  TrialScorer(const call::ModelCalls<>& model, const Players& players, const Shuffles<>& shuffles, Trials trials,
              std::optional<Index> output)
      : data_(model.data()),
        players_(players),
        shuffles_(shuffles),
        trials_(trials),
        variations_(model, model.data()),
        first_output_(output.value_or(0)),
        outputs_(output ? 1 : model.outputs()) {}

  /// Returns each trial's score.
  [[nodiscard]] List<double> run(const Score& score, const Execution& execution) {
    List<double> scores(trials_.count());
    const Index waves = ceil_div(trials_.count(), most_trials_per_wave());
    for (Index wave = 0; wave < waves; ++wave) {
      const Execution whole_wave = nth_stage(execution, wave, waves);
      first_trial_ = wave * trials_.count() / waves;
      wave_size_ = (wave + 1) * trials_.count() / waves - first_trial_;
      draw_shuffles(stage(whole_wave, 0, 0.1));
      predict(stage(whole_wave, 0.1, 0.8));
      parallel_for(wave_size_, stage(whole_wave, 0.8, 1),
                   [&](Index i, Index /*worker*/) { scores[first_trial_ + i] = score(predictions_[i]); });
    }
    return scores;
  }

 private:
  [[nodiscard]] Index most_trials_per_wave() const {
    // This bounds a call's memory. Every further wave costs one more loading of each block of rows.
    constexpr Index wave_bytes = Index{96} << 20;
    const Index bytes_per_row = Index{sizeof(double)} * outputs_ + Index{sizeof(Donors::value_type)};
    return std::max<Index>(1, wave_bytes / (data_.rows() * bytes_per_row));
  }

  /// Draws a shuffle for each run of the wave's trials that have the same key.
  void draw_shuffles(const Execution& execution) {
    List<ShuffleKey> keys;
    shuffle_of_.clear();
    for (Index trial = first_trial_; trial < first_trial_ + wave_size_; ++trial) {
      const ShuffleKey key = shuffles_.key(trials_.repeat_of(trial), trials_.player_of(trial));
      if (keys.empty() || keys.back() != key) keys.push_back(key);
      shuffle_of_.push_back(keys.size() - 1);
    }
    donors_.resize(keys.size());
    parallel_for(keys.size(), execution, [&](Index i, Index /*worker*/) { donors_[i] = shuffles_.draw(keys[i]); });
  }

  void predict(const Execution& execution) {
    predictions_.resize(wave_size_);
    for (Matrix& predictions : predictions_) predictions.resize(data_.rows(), outputs_);
    const auto visit = [&](effects::VariedBlock<>& block, Index /*stripe*/, Index first, Index last) {
      for (Index i = first; i < last; ++i) {
        const auto donated = [data = data_, donors = donors_[shuffle_of_[i]].data()](Index row, Index feature) {
          return data(donors[row], feature);
        };
        const Matrix& answers = block.with(shuffled_columns(first_trial_ + i), donated);
        copy_scored_outputs(answers, predictions_[i].data() + block.first() * outputs_);
      }
    };
    variations_.run(wave_size_, visit, execution);
  }

  [[nodiscard]] std::span<const Index> shuffled_columns(Index trial) const {
    if (trial == Trials::baseline) return {};
    return players_[trials_.player_of(trial)].features;
  }

  void copy_scored_outputs(const Matrix& answers, double* out) const {
    assert(first_output_ + outputs_ <= answers.cols());
    if (outputs_ == answers.cols()) {
      std::copy_n(answers.data(), answers.size(), out);
    } else {
      for (Index row = 0; row < answers.rows(); ++row) out[row] = answers(row, first_output_);
    }
  }

  DataView data_;
  const Players& players_;
  const Shuffles<>& shuffles_;
  Trials trials_;
  effects::Variations<> variations_;
  Index first_output_;
  Index outputs_;  // How many are scored: one, or all.

  // The rest describes the current wave.
  Index first_trial_ = 0;
  Index wave_size_ = 0;
  List<Donors> donors_;
  List<Index> shuffle_of_;    // For each trial, its position in `donors_`.
  List<Matrix> predictions_;  // For each trial, one row for each row of the data.
};

}  // namespace limpid::detail::importance
