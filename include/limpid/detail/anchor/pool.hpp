#pragma once
#include <limpid/detail/anchor/sampler.hpp>

namespace limpid::detail::anchor {

/// The rule so far, with the outcomes of a set of samples under it. A change of the rule predicts only the samples that
/// it alters. The search tunes the rule to these very samples, so what they say is optimistic and never reported.
LIMPID_DEFERRED
class Pool {
 public:
  /// It starts empty, with the empty rule, and leaves `reserve` rows of the budget alone.
  Pool(const RuleSampler<>& sampler, Index reserve) : sampler_(sampler), reserve_(reserve) {}

  /// Predicts further samples, until there are `count`.
  void grow_to(Index count) {
    const Index more = count - size();
    take(next_sample_, sampler_.run(rule_, next_sample_, more));
    next_sample_ += more;
    if (!rule_.clauses.empty()) return;
    constexpr double cushion_in_sds = 0.1;    // Of the leads, so that the search does not depend on the outputs' units.
    constexpr double least_cushion = 1e-300;  // It must be above 0 for a sample right on the boundary to have a loss.
    List<double> leads;
    for (const Outcome& outcome : outcomes_) leads.push_back(outcome.lead);
    cushion_ = std::max(cushion_in_sds * math::standard_deviation(math::finite_values(leads)), least_cushion);
  }

  /// Takes in the samples from `first` on, whose outcomes under the present rule are known already.
  void take(Index first, const List<Outcome>& outcomes) {
    for (Index i = 0; i < outcomes.size(); ++i) samples_.push_back(first + i);
    outcomes_.insert(outcomes_.end(), outcomes.begin(), outcomes.end());
  }

  [[nodiscard]] const RuleSampler<>& sampler() const { return sampler_; }
  [[nodiscard]] const Rule& rule() const { return rule_; }
  [[nodiscard]] Index size() const { return outcomes_.size(); }
  [[nodiscard]] Index misses() const { return count_misses(outcomes_); }
  [[nodiscard]] bool can_afford(Index rows) const { return sampler_.rows_left() - reserve_ >= rows; }

  /// Returns how far a sample is from lying a cushion inside the class. It falls as the sample nears the class, so a
  /// clause shows its worth before it turns any miss into a hit.
  [[nodiscard]] double loss(const Outcome& outcome) const { return std::max(cushion_ - outcome.lead, 0.0); }
  [[nodiscard]] double loss_at(Index place) const { return loss(outcomes_[place]); }
  [[nodiscard]] Index sample_at(Index place) const { return samples_[place]; }
  [[nodiscard]] List<Index> samples_at(List<Index> places) const {
    for (Index& place : places) place = samples_[place];
    return places;
  }

  /// Adds a clause to the rule, or tightens the one on its variable, if that lowers the pool's loss enough.
  bool try_tightening(const Clause& clause) {
    constexpr double needed_loss_ratio = 0.995;  // A gain below half a percent is not worth any coverage.
    Rule tighter = rule_.with(clause);
    const List<Index> places = places_altered(tighter, clause.variable);
    if (!can_afford(places.size())) return false;
    List<Outcome> outcomes = outcomes_;
    update(tighter, places, outcomes);
    const bool is_better = total_loss(outcomes) < needed_loss_ratio * total_loss(outcomes_);
    if (is_better) adopt(std::move(tighter), std::move(outcomes));
    return is_better;
  }

  /// Takes `looser`, which drops or widens the clause on one variable, unless that leaves too many misses.
  bool try_loosening(Rule looser, Index variable, Index allowed_misses) {
    // The samples nearest to the boundary go first, in batches that double, so a failing rule shows within a few rows.
    // They include the misses, which a looser rule may also turn into hits.
    constexpr Index first_batch = 16;
    List<Index> places = places_altered(looser, variable);
    if (!can_afford(places.size())) return false;
    const auto is_nearer = [&](Index a, Index b) {
      return std::pair(outcomes_[a].lead, a) < std::pair(outcomes_[b].lead, b);
    };
    std::sort(places.begin(), places.end(), is_nearer);
    List<Outcome> outcomes = outcomes_;
    for (Index first = 0; first < places.size();) {
      const Index last = std::min(places.size(), 2 * first + first_batch);
      update(looser, {places.begin() + first, places.begin() + last}, outcomes);
      if (count_misses(outcomes) > allowed_misses) return false;
      first = last;
    }
    adopt(std::move(looser), std::move(outcomes));
    return true;
  }

  /// Takes any other rule, unless that leaves too many misses. It predicts the whole pool.
  bool try_replacing(Rule other, Index allowed_misses) {
    List<Outcome> outcomes = outcomes_;
    update(other, first_indices(size()), outcomes);
    if (count_misses(outcomes) > allowed_misses) return false;
    adopt(std::move(other), std::move(outcomes));
    return true;
  }

 private:
  /// Returns the places of the samples that change with a rule that differs from this one on one variable.
  [[nodiscard]] List<Index> places_altered(const Rule& other, Index variable) const {
    const Forcing before = sampler_.forcing(rule_.find(variable));
    const Forcing after = sampler_.forcing(other.find(variable));
    List<Index> places;
    for (Index place = 0; place < size(); ++place) {
      if (sampler_.differs(samples_[place], before, after)) places.push_back(place);
    }
    return places;
  }

  /// Predicts the samples at these places under `rule`, and writes their outcomes.
  void update(const Rule& rule, const List<Index>& places, List<Outcome>& outcomes) const {
    const List<Outcome> predicted = sampler_.run(rule, samples_at(places));
    for (Index i = 0; i < places.size(); ++i) outcomes[places[i]] = predicted[i];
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
  List<Index> samples_;     // The number of the sample at each place.
  List<Outcome> outcomes_;  // Theirs under `rule_`.
  Index next_sample_ = 0;
  double cushion_ = 0;  // It is in the units of the model's outputs.
};

}  // namespace limpid::detail::anchor
