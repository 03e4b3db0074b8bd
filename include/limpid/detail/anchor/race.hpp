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
    for (Index place = 0; place < pool.size(); ++place) {
      if (pool.loss_at(place) > 0) places_.push_back(place);
    }
    random.shuffle(places_);
  }

  /// Returns the winner, or nothing if there is no candidate or the budget ends. A thorough race leaves out the
  /// qualifying heat and the shortlist, and starts with more samples.
  [[nodiscard]] std::optional<Clause> run(bool is_thorough) && {
    if (!is_thorough) {
      if (!keep_promising_sides()) return std::nullopt;
      keep_promising_cuts();
    }
    Index used = 0;
    Index until = is_thorough ? sample_growth * first_heat_samples : first_heat_samples;
    while (field_.size() > 1 && used < places_.size()) {
      if (!run_heat(field_, used, std::min(until, places_.size()))) return std::nullopt;
      keep_leaders();
      used = until;
      until *= sample_growth;
    }
    if (field_.empty()) return std::nullopt;
    return field_[0].clause;
  }

 private:
  static constexpr Index most_sides_without_heat = 20;  // The shortlist alone chooses well among so many.
  static constexpr Index qualifying_samples = 12;
  static constexpr Index qualifying_sides = 10;   // So many sides pass the qualifying heat.
  static constexpr Index shortlist_samples = 64;  // They cost no prediction, but time.
  static constexpr Index shortlist_size = 8;
  static constexpr Index shortlisted_per_side = 2;
  static constexpr Index first_heat_samples = 6;
  static constexpr double chance_damping = 0.7;  // It keeps a very narrow clause from magnifying the noise.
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
    if (tightest.size() <= most_sides_without_heat) return true;
    // It takes the samples from the end, which the first heats do not use.
    const Index first = std::max<Index>(0, places_.size() - qualifying_samples);
    if (!run_heat(tightest, first, places_.size())) return false;

    List<double> gains;
    for (const Candidate& candidate : tightest) gains.push_back(candidate.gain);
    const List<Index> best = largest(gains, qualifying_sides);
    std::erase_if(field_, [&](const Candidate& candidate) {
      return std::none_of(best.begin(), best.end(), [&](Index i) { return tightest[i].is_on_same_side_as(candidate); });
    });
    return true;
  }

  /// Keeps the candidates that look best without a prediction. A clause that alters the samples with a loss more often
  /// than it costs coverage is likely to help. That can also come from a feature that only moves with one that matters,
  /// so it takes the heats to tell.
  void keep_promising_cuts() {
    const RuleSampler<>& sampler = pool_.sampler();
    const Index count = std::min(places_.size(), shortlist_samples);
    double total_loss = 0;
    for (Index i = 0; i < count; ++i) total_loss += pool_.loss_at(places_[i]);

    List<double> scores;
    for (const Candidate& candidate : field_) {
      const Forcing held = sampler.forcing(pool_.rule().find(candidate.clause.variable));
      const Forcing own = sampler.forcing(&candidate.clause);
      double altered_loss = 0;
      for (Index i = 0; i < count; ++i) {
        if (sampler.differs(pool_.sample_at(places_[i]), held, own)) altered_loss += pool_.loss_at(places_[i]);
      }
      // Without the damping, this is the loss that would be saved if the altered samples became like the others.
      const double by_chance = chance_damping * (1 - candidate.kept_share);
      const double likely_gain = (altered_loss - by_chance * total_loss) / (1 - by_chance);
      scores.push_back(likely_gain / candidate.price);
    }
    List<Candidate> shortlist;
    for (const Index i : largest(scores, scores.size())) {
      const auto is_on_its_side = [&](const Candidate& other) { return other.is_on_same_side_as(field_[i]); };
      if (std::ranges::count_if(shortlist, is_on_its_side) < shortlisted_per_side) shortlist.push_back(field_[i]);
      if (shortlist.size() == shortlist_size) break;
    }
    field_ = std::move(shortlist);
  }

  /// Adds to each runner's gain what it saves on the samples at the positions from `first` up to `last`. It returns
  /// false if the budget does not allow it.
  bool run_heat(List<Candidate>& runners, Index first, Index last) const {
    List<Trial> trials;
    List<Index> runner_of_trial;
    List<Index> place_of_trial;
    List<Forcing> forcings(runners.size());
    const RuleSampler<>& sampler = pool_.sampler();
    const List<Index> samples = pool_.samples_at({places_.begin() + first, places_.begin() + last});
    const Matrix rows = sampler.rows_of(pool_.rule(), samples);
    for (Index runner = 0; runner < runners.size(); ++runner) {
      const Forcing held = sampler.forcing(pool_.rule().find(runners[runner].clause.variable));
      forcings[runner] = sampler.forcing(&runners[runner].clause);
      for (Index i = 0; i < samples.size(); ++i) {
        if (!sampler.differs(samples[i], held, forcings[runner])) continue;
        trials.push_back({.sample = samples[i], .row = rows.data() + i * rows.cols(), .tighter = &forcings[runner]});
        runner_of_trial.push_back(runner);
        place_of_trial.push_back(places_[first + i]);
      }
    }
    if (!pool_.can_afford(trials.size())) return false;
    const List<Outcome> outcomes = sampler.run(trials);
    for (Index t = 0; t < trials.size(); ++t) {
      runners[runner_of_trial[t]].gain += pool_.loss_at(place_of_trial[t]) - pool_.loss(outcomes[t]);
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
  List<Index> places_;     // The places of the pool's samples that have a loss, in random order.
};

}  // namespace limpid::detail::anchor
