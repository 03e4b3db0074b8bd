#pragma once
#include <limpid/detail/anchor/sampler.hpp>
#include <limpid/detail/math/statistics.hpp>

namespace limpid::detail::anchor {

/// Grows and loosens a rule on one fixed pool of samples. What the pool says is optimistic, and never reported.
LIMPID_DEFERRED
class RuleGrower {
 public:
  /// It leaves `reserve` rows of the budget alone.
  RuleGrower(const RuleSampler<>& sampler, List<Index> units, Index pool_size, Index reserve)
      : sampler_(sampler), units_(std::move(units)), reserve_(reserve), pool_(sampler.run({}, 0, pool_size)) {
    List<double> leads;
    for (const Outcome& outcome : pool_) leads.push_back(outcome.lead);
    cushion_ = std::max(0.1 * math::standard_deviation(math::finite_values(leads)), 1e-300);
  }

  [[nodiscard]] const Rule& rule() const { return rule_; }

  /// Returns whether the pool's precision reached `goal`.
  bool reach(double goal) {
    allowed_misses_ = static_cast<Index>((1 - goal) * static_cast<double>(pool_.size()));
    while (misses() > allowed_misses_ && can_afford(4 * pool_.size())) {
      if (!grow(false) && !grow(true) && !pin_everything()) return false;
    }
    if (misses() > allowed_misses_) return false;
    loosen();
    return true;
  }

  /// For a rule that falls short: drops the clauses that do nothing for it.
  void drop_idle_clauses() {
    allowed_misses_ = misses();
    drop_clauses();
  }

 private:
  using Outcome = RuleSampler<>::Outcome;

  struct Candidate {
    Clause clause;
    double price;  // In coverage.
    Index side;    // Candidates with the same one are cuts on one side of one feature, the tightest last.
    double gain = 0;
  };

  [[nodiscard]] Index misses() const { return pool_.size() - RuleSampler<>::hits(pool_); }
  [[nodiscard]] bool can_afford(Index rows) const { return sampler_.rows_left() - reserve_ >= rows; }

  /// It falls as a sample nears the case's class, so a clause can help before it turns any sample into a hit.
  [[nodiscard]] double loss(const Outcome& outcome) const { return std::max(cushion_ - outcome.lead, 0.0); }

  /// The cuts on one side of the case, from the loosest to the tightest: at the background's deciles, and with
  /// `is_fine` at ever nearer values up to the case's own.
  [[nodiscard]] List<double> cuts(Index feature, bool is_upper, bool is_fine) const {
    const List<double>& values = sampler_.subject.background[feature].values;
    const double x = sampler_.subject.row[feature];
    List<double> found;
    if (values.empty() || !std::isfinite(x)) return found;
    for (Index decile = 1; decile < 10; ++decile) found.push_back(values[decile * (values.size() - 1) / 10]);
    const Index place = math::count_below(values, x);
    for (Index gap = values.size() / 20; is_fine; gap /= 2) {
      found.push_back(values[std::clamp<Index>(is_upper ? place + gap : place - 1 - gap, 0, values.size() - 1)]);
      if (gap == 0) break;
    }
    if (is_fine) found.push_back(is_upper ? x : std::nextafter(x, -infinity));
    std::erase_if(found, [&](double cut) {
      return is_upper ? cut < x || cut >= values.back() : cut >= x || cut < values.front();
    });
    found = math::distinct(math::sorted(found));
    if (is_upper) std::reverse(found.begin(), found.end());
    return found;
  }

  [[nodiscard]] static Clause with_cut(Clause clause, bool is_upper, double cut) {
    (is_upper ? clause.condition.upper : clause.condition.lower) = cut;
    return clause;
  }

  [[nodiscard]] List<Candidate> list_candidates(bool is_fine) const {
    const List<Index> covered = sampler_.covered(rule_, sampler_.representatives());
    List<Candidate> candidates;
    List<double> values;  // Of the covered rows, in the feature at hand.
    const auto add = [&](const Clause& clause, Index side) {
      const Condition& c = clause.condition;
      const Index kept =
          c.kind != ConditionKind::interval
              ? sampler_.covered({{clause}}, covered).size()
              : math::count_up_to(values, c.upper) - (c.lower > -infinity ? math::count_up_to(values, c.lower) : 0);
      candidates.push_back({clause, 0.1 + std::log(math::ratio(covered.size() + 1, kept + 1)), 3 * clause.unit + side});
    };
    const DataView rows = sampler_.subject.background.rows();
    for (const Index u : units_) {
      const Clause* const held = rule_.find(u);
      const Clause now = held != nullptr ? *held : sampler_.open_clause(u);
      const bool is_interval = now.condition.kind == ConditionKind::interval;
      values.clear();
      for (const Index row : covered) {
        if (const double x = rows(row, now.condition.feature); !std::isnan(x)) values.push_back(x);
      }
      values = math::sorted(std::move(values));
      if (held == nullptr && (is_fine || !is_interval)) add(now, 0);
      if (!is_interval) continue;
      for (const bool is_upper : {false, true}) {
        for (const double cut : cuts(now.condition.feature, is_upper, is_fine || held != nullptr)) {
          if (is_upper ? cut < now.condition.upper : cut > now.condition.lower) {
            add(with_cut(now, is_upper, cut), is_upper ? 1 : 2);
          }
        }
      }
    }
    return candidates;
  }

  /// Races the candidates on the samples that have a loss: few at first, and more for the quarter that stays ahead.
  /// The last try looks at everything before it gives up.
  bool grow(bool is_last_try) {
    List<Candidate> candidates = list_candidates(is_last_try);
    List<Index> weak;
    for (Index sample = 0; sample < pool_.size(); ++sample) {
      if (loss(pool_[sample]) > 0) weak.push_back(sample);
    }
    sampler_.random().fork(steps_++).shuffle(weak);
    if (!is_last_try &&
        !keep_promising_sides(candidates, std::span(weak).last(std::min<std::size_t>(16, std::span(weak).size())))) {
      return false;
    }
    for (Index done = 0, rows = is_last_try ? 24 : 8; candidates.size() > 1 && done < weak.size();
         done = std::exchange(rows, 3 * rows)) {
      if (!race(candidates, {weak.begin() + done, weak.begin() + std::min(rows, weak.size())})) return false;
      List<double> scores;
      for (const Candidate& candidate : candidates) scores.push_back(candidate.gain / candidate.price);
      List<Candidate> ahead;
      for (const Index i : largest(scores, std::max<Index>(1, candidates.size() / 4))) ahead.push_back(candidates[i]);
      candidates = ahead;
    }
    const auto total_loss = [&](const List<Outcome>& pool) {
      return std::accumulate(pool.begin(), pool.end(), 0.0, [&](double t, const Outcome& o) { return t + loss(o); });
    };
    return !candidates.empty() &&
           try_rule(rule_.with(candidates[0].clause), candidates[0].clause,
                    [&](const List<Outcome>& pool) { return total_loss(pool) < 0.995 * total_loss(pool_); });
  }

  /// A side's tightest cut shows the most that any of its cuts can do, for a fraction of the predictions.
  bool keep_promising_sides(List<Candidate>& candidates, std::span<const Index> samples) const {
    constexpr Index kept = 10;
    List<Candidate> tightest;
    for (Index i = 0; i < candidates.size(); ++i) {
      if (i + 1 == candidates.size() || candidates[i + 1].side != candidates[i].side) tightest.push_back(candidates[i]);
    }
    if (tightest.size() <= kept) return true;
    if (!race(tightest, samples)) return false;
    List<double> gains;
    for (const Candidate& candidate : tightest) gains.push_back(candidate.gain);
    const List<Index> best = largest(gains, kept);
    std::erase_if(candidates, [&](const Candidate& candidate) {
      return std::none_of(best.begin(), best.end(), [&](Index i) { return tightest[i].side == candidate.side; });
    });
    return true;
  }

  bool race(List<Candidate>& candidates, std::span<const Index> samples) const {
    List<RuleSampler<>::Trial> trials;
    List<Candidate*> owners;
    for (Candidate& candidate : candidates) {
      for (const Index sample : samples) {
        if (sampler_.sample_obeys(sample, candidate.clause)) continue;  // Nothing about it would change.
        trials.push_back({sample, &candidate.clause});
        owners.push_back(&candidate);
      }
    }
    if (!can_afford(trials.size())) return false;
    const List<Outcome> outcomes = sampler_.run(rule_, trials);
    for (Index i = 0; i < trials.size(); ++i) owners[i]->gain += loss(pool_[trials[i].sample]) - loss(outcomes[i]);
    return true;
  }

  /// Takes `rule` if `accept` likes its pool. It differs from the present one only for samples that break `tighter`.
  /// While loosening, it gives up as soon as there are too many misses.
  bool try_rule(const Rule& rule, const Clause& tighter, const std::function<bool(const List<Outcome>&)>& accept = {}) {
    List<RuleSampler<>::Trial> trials;
    for (Index sample = 0; sample < pool_.size(); ++sample) {
      if (!sampler_.sample_obeys(sample, tighter)) trials.push_back({sample});
    }
    if (!can_afford(trials.size())) return false;
    List<Outcome> pool = pool_;
    const Index at_once = accept ? pool.size() : 64;
    for (Index first = 0; first < trials.size(); first += at_once) {
      const List<Outcome> outcomes =
          sampler_.run(rule, {trials.begin() + first, trials.begin() + std::min(trials.size(), first + at_once)});
      for (Index i = 0; i < outcomes.size(); ++i) pool[trials[first + i].sample] = outcomes[i];
      if (!accept && pool.size() - RuleSampler<>::hits(pool) > allowed_misses_ + 2) return false;
    }
    if (accept ? !accept(pool) : pool.size() - RuleSampler<>::hits(pool) > allowed_misses_) return false;
    rule_ = rule;
    pool_ = pool;
    return true;
  }

  /// For a class that takes several clauses before any of them shows a gain: start from all of them, and loosen.
  bool pin_everything() {
    if (std::exchange(has_pinned_, true) || !can_afford(2 * pool_.size())) return false;
    Rule rule;
    for (const Index u : units_) {
      Clause clause = sampler_.open_clause(u);
      for (const bool is_upper : {false, true}) {
        const List<double> all = clause.condition.kind == ConditionKind::interval
                                     ? cuts(clause.condition.feature, is_upper, true)
                                     : List<double>();
        if (!all.empty()) clause = with_cut(clause, is_upper, all.back());
      }
      rule.clauses.push_back(clause);
    }
    const List<Outcome> pool = sampler_.run(rule, 0, pool_.size());
    if (pool.size() - RuleSampler<>::hits(pool) > allowed_misses_) return false;
    rule_ = rule;
    pool_ = pool;
    return true;
  }

  /// Those that cost the most coverage first.
  [[nodiscard]] List<Index> units_by_price() const {
    List<double> freed;
    for (const Clause& clause : rule_.clauses) {
      freed.push_back(
          static_cast<double>(sampler_.covered(rule_.without(clause.unit), sampler_.representatives()).size()));
    }
    List<Index> order = largest(freed, freed.size());
    for (Index& at : order) at = rule_.clauses[at].unit;
    return order;
  }

  void drop_clauses() {
    for (const Index u : units_by_price()) try_rule(rule_.without(u), Clause(*rule_.find(u)));
  }

  /// Drops every clause that can go, and then widens each cut as far as it can, by doubling steps.
  void loosen() {
    drop_clauses();
    for (const Index u : units_by_price()) {
      for (const bool is_upper : {false, true}) {
        const Condition now = rule_.find(u)->condition;
        const double edge = is_upper ? now.upper : now.lower;
        if (now.kind != ConditionKind::interval || std::isinf(edge)) continue;
        List<double> wider = cuts(now.feature, is_upper, true);
        std::erase_if(wider, [&](double cut) { return is_upper ? cut <= edge : cut >= edge; });
        wider.insert(wider.begin(), is_upper ? infinity : -infinity);
        for (Index step = 1; step > 0 && !wider.empty();) {
          const Index at = std::max<Index>(0, wider.size() - step);
          const Clause tighter = *rule_.find(u);
          const bool holds = try_rule(rule_.with(with_cut(tighter, is_upper, wider[at])), tighter);
          step = holds ? 2 * step : std::min(step, wider.size()) / 2;
          wider = holds ? List<double>(wider.begin(), wider.begin() + at)
                        : List<double>(wider.begin() + at + 1, wider.end());
        }
      }
    }
  }

  const RuleSampler<>& sampler_;
  List<Index> units_;
  Index reserve_;
  Rule rule_;
  List<Outcome> pool_;
  double cushion_ = 0;
  Index allowed_misses_ = 0;
  Index steps_ = 0;
  bool has_pinned_ = false;
};

}  // namespace limpid::detail::anchor
