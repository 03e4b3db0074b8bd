#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/anchor/candidates.hpp>
#include <limpid/detail/anchor/pool.hpp>

namespace limpid::detail::anchor {

/// Finds the candidate with the most gain for its price, without predicting every candidate on every sample. All run on
/// a few samples, and after each heat only the best go on to more. It uses the samples that have a loss, since a clause
/// has nothing to gain on the others.
///
/// Its constants trade predictions against the risk of dropping the best candidate early.
LIMPID_DEFERRED
class Race {
 public:
  Race(const Pool<>& pool, List<Candidate> candidates, Random random) : pool_(pool), field_(std::move(candidates)) {
    for (Index sample = 0; sample < pool.size(); ++sample) {
      if (pool.loss_of_sample(sample) > 0) samples_.push_back(sample);
    }
    random.shuffle(samples_);
  }

  /// Returns the winner, or nothing if there is no candidate or the budget ends. A thorough race leaves out the
  /// qualifying heat, and starts with more samples.
  [[nodiscard]] std::optional<Clause> run(bool is_thorough) && {
    if (!is_thorough && !keep_promising_sides()) return std::nullopt;
    Index used = 0;
    Index until = is_thorough ? sample_growth * first_heat_samples : first_heat_samples;
    while (field_.size() > 1 && used < samples_.size()) {
      if (!run_heat(field_, used, std::min(until, samples_.size()))) return std::nullopt;
      keep_leaders();
      used = until;
      until *= sample_growth;
    }
    if (field_.empty()) return std::nullopt;
    return field_[0].clause;
  }

 private:
  static constexpr Index qualifying_samples = 16;
  static constexpr Index qualifying_sides = 10;  // So many sides pass the qualifying heat.
  static constexpr Index first_heat_samples = 8;
  // The field shrinks faster than the samples grow, so that all heats together cost a small multiple of the first.
  static constexpr Index sample_growth = 3;
  static constexpr Index field_shrinkage = 4;

  /// Runs the qualifying heat. A side's tightest cut shows the most that any of its cuts can do, so only that one runs,
  /// and all cuts of the weaker sides leave the field. It returns false if the budget does not allow it.
  bool keep_promising_sides() {
    List<Candidate> tightest;
    for (Index i = 0; i < field_.size(); ++i) {
      const bool is_last_of_side = i + 1 == field_.size() || !field_[i + 1].is_on_same_side_as(field_[i]);
      if (is_last_of_side) tightest.push_back(field_[i]);
    }
    if (tightest.size() <= qualifying_sides) return true;
    // It takes the samples from the end, which the first heats do not use.
    const Index first = std::max<Index>(0, samples_.size() - qualifying_samples);
    if (!run_heat(tightest, first, samples_.size())) return false;

    List<double> gains;
    for (const Candidate& candidate : tightest) gains.push_back(candidate.gain);
    const List<Index> best = largest(gains, qualifying_sides);
    std::erase_if(field_, [&](const Candidate& candidate) {
      return std::none_of(best.begin(), best.end(), [&](Index i) { return tightest[i].is_on_same_side_as(candidate); });
    });
    return true;
  }

  /// Adds to each runner's gain what it saves on the samples at the positions from `first` up to `last`. It returns
  /// false if the budget does not allow it.
  bool run_heat(List<Candidate>& runners, Index first, Index last) const {
    List<Trial> trials;
    List<Index> runner_of_trial;
    for (Index runner = 0; runner < runners.size(); ++runner) {
      const Clause& clause = runners[runner].clause;
      for (Index i = first; i < last; ++i) {
        if (pool_.sampler().sample_obeys(samples_[i], clause)) continue;  // Nothing about the sample would change.
        trials.push_back({.sample = samples_[i], .extra = &clause});
        runner_of_trial.push_back(runner);
      }
    }
    if (!pool_.can_afford(trials.size())) return false;
    const List<Outcome> outcomes = pool_.sampler().run(pool_.rule(), trials);
    for (Index t = 0; t < trials.size(); ++t) {
      runners[runner_of_trial[t]].gain += pool_.loss_of_sample(trials[t].sample) - pool_.loss(outcomes[t]);
    }
    return true;
  }

  /// Shrinks the field to those with the most gain for their price, best first.
  void keep_leaders() {
    List<double> scores;
    for (const Candidate& candidate : field_) scores.push_back(candidate.gain / candidate.price);
    List<Candidate> leaders;
    const Index count = std::max<Index>(1, field_.size() / field_shrinkage);
    for (const Index i : largest(scores, count)) leaders.push_back(field_[i]);
    field_ = std::move(leaders);
  }

  const Pool<>& pool_;
  List<Candidate> field_;  // The candidates that are still in the race.
  List<Index> samples_;    // The pool's samples that have a loss, in random order.
};

}  // namespace limpid::detail::anchor
