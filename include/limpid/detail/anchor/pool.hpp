#pragma once
#include <limpid/detail/anchor/sampler.hpp>

namespace limpid::detail::anchor {

/// The rule so far, with the outcomes of a fixed set of samples under it. A change of the rule predicts only the
/// samples that it alters. The search tunes the rule to these very samples, so what they say is optimistic and never
/// reported.
LIMPID_DEFERRED
class Pool {
 public:
  /// Predicts `size` samples under the empty rule. From then on it leaves `reserve` rows of the budget alone.
  Pool(const RuleSampler<>& sampler, Index size, Index reserve)
      : sampler_(sampler), reserve_(reserve), outcomes_(sampler.run({}, 0, size)) {
    constexpr double cushion_in_sds = 0.1;    // Of the leads, so that the search does not depend on the outputs' units.
    constexpr double least_cushion = 1e-300;  // It must be above 0 for a sample right on the boundary to have a loss.
    List<double> leads;
    for (const Outcome& outcome : outcomes_) leads.push_back(outcome.lead);
    cushion_ = std::max(cushion_in_sds * math::standard_deviation(math::finite_values(leads)), least_cushion);
  }

  [[nodiscard]] const RuleSampler<>& sampler() const { return sampler_; }
  [[nodiscard]] const Rule& rule() const { return rule_; }
  [[nodiscard]] Index size() const { return outcomes_.size(); }
  [[nodiscard]] Index misses() const { return count_misses(outcomes_); }
  [[nodiscard]] bool can_afford(Index rows) const { return sampler_.rows_left() - reserve_ >= rows; }

  /// Returns how far a sample is from lying a cushion inside the class. It falls as the sample nears the class, so a
  /// clause shows its worth before it turns any miss into a hit.
  [[nodiscard]] double loss(const Outcome& outcome) const { return std::max(cushion_ - outcome.lead, 0.0); }
  [[nodiscard]] double loss_of_sample(Index sample) const { return loss(outcomes_[sample]); }

  /// Adds a clause to the rule, or tightens the one on its variable, if that lowers the pool's loss enough.
  bool try_tightening(const Clause& clause) {
    constexpr double needed_loss_ratio = 0.995;  // A gain below half a percent is not worth any coverage.
    const List<Trial> trials = trials_breaking(clause);
    if (!can_afford(trials.size())) return false;
    Rule tighter = rule_.with(clause);
    List<Outcome> outcomes = outcomes_;
    update(tighter, trials, outcomes);
    const bool is_better = total_loss(outcomes) < needed_loss_ratio * total_loss(outcomes_);
    if (is_better) adopt(std::move(tighter), std::move(outcomes));
    return is_better;
  }

  /// Takes `looser`, which drops or widens the clause on one variable, unless that leaves too many misses.
  bool try_loosening(Rule looser, Index variable, Index allowed_misses) {
    // A failing rule usually shows early, so the samples go in batches. Later ones may still turn a few misses into
    // hits.
    constexpr Index batch_size = 64;
    constexpr Index recoverable_misses = 2;
    assert(rule_.find(variable) != nullptr);
    const List<Trial> trials = trials_breaking(*rule_.find(variable));
    if (!can_afford(trials.size())) return false;
    List<Outcome> outcomes = outcomes_;
    for (Index first = 0; first < trials.size(); first += batch_size) {
      const Index last = std::min(trials.size(), first + batch_size);
      update(looser, {trials.begin() + first, trials.begin() + last}, outcomes);
      if (count_misses(outcomes) > allowed_misses + recoverable_misses) return false;
    }
    if (count_misses(outcomes) > allowed_misses) return false;
    adopt(std::move(looser), std::move(outcomes));
    return true;
  }

  /// Takes any other rule, unless that leaves too many misses. It predicts the whole pool.
  bool try_replacing(Rule other, Index allowed_misses) {
    List<Outcome> outcomes = sampler_.run(other, 0, size());
    if (count_misses(outcomes) > allowed_misses) return false;
    adopt(std::move(other), std::move(outcomes));
    return true;
  }

 private:
  /// Returns the samples that the clause forces. No others change between it and a looser clause on its variable.
  [[nodiscard]] List<Trial> trials_breaking(const Clause& clause) const {
    List<Trial> trials;
    for (Index sample = 0; sample < size(); ++sample) {
      if (!sampler_.sample_obeys(sample, clause)) trials.push_back({.sample = sample});
    }
    return trials;
  }

  /// Predicts the trials under `rule`, and writes each outcome at its sample's place.
  void update(const Rule& rule, const List<Trial>& trials, List<Outcome>& outcomes) const {
    const List<Outcome> predicted = sampler_.run(rule, trials);
    for (Index i = 0; i < trials.size(); ++i) outcomes[trials[i].sample] = predicted[i];
  }

  [[nodiscard]] double total_loss(const List<Outcome>& outcomes) const {
    double total = 0;
    for (const Outcome& outcome : outcomes) total += loss(outcome);
    return total;
  }

  void adopt(Rule rule, List<Outcome> outcomes) {
    assert(outcomes.size() == size());
    rule_ = std::move(rule);
    outcomes_ = std::move(outcomes);
  }

  const RuleSampler<>& sampler_;
  Index reserve_;
  Rule rule_;
  List<Outcome> outcomes_;  // Those of the samples 0, 1, ... under `rule_`.
  double cushion_ = 0;      // It is in the units of the model's outputs.
};

}  // namespace limpid::detail::anchor
