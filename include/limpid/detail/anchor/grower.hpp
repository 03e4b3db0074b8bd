#pragma once
#include <limpid/detail/anchor/race.hpp>

namespace limpid::detail::anchor {

/// Tightens a rule until it is precise enough on a pool, and then loosens it as far as it stays so.
LIMPID_DEFERRED
class RuleGrower {
 public:
  /// The rule may use these `variables`. The pool has `pool_size` samples by the time a rule is judged. The search
  /// leaves `reserve` rows of the budget alone.
  RuleGrower(const RuleSampler<>& sampler, List<Index> variables, Index pool_size, Index reserve)
      : sampler_(sampler), variables_(std::move(variables)), full_size_(pool_size), pool_(sampler, reserve) {
    constexpr Index first_size = 100;  // While misses are plenty, so few samples show which clause helps.
    pool_.grow_to(std::min(first_size, full_size_));
  }

  [[nodiscard]] const Rule& rule() const { return pool_.rule(); }
  [[nodiscard]] Index pool_size() const { return pool_.size(); }

  /// Adds to the pool the samples from `first` on, on which the present rule has failed its test.
  void learn_from(Index first, const List<Outcome>& outcomes) { pool_.take(first, outcomes); }

  /// Goes on from the rule so far, and returns whether the pool's precision reached `goal`.
  bool reach(double goal) {
    constexpr Index pools_per_step = 4;   // A step starts only if the budget has this many pools' worth of rows left.
    constexpr Index telling_misses = 10;  // A small pool can guide a step as long as it has so many.
    for (;;) {
      allowed_misses_ = static_cast<Index>((1 - goal) * static_cast<double>(pool_.size()));
      const bool is_full = pool_.size() >= full_size_;
      const bool is_precise = pool_.misses() <= allowed_misses_;
      if (is_full && is_precise) break;
      if (!pool_.can_afford(pools_per_step * pool_.size())) return false;
      if (is_full) {
        const bool has_grown = add_best_clause(Grain::coarse) || add_best_clause(Grain::fine) || pin_everything();
        if (!has_grown) return false;
      } else if (is_precise || pool_.misses() < telling_misses || !add_best_clause(Grain::coarse)) {
        // More samples are asked for only when the few cannot tell what to do next.
        pool_.grow_to(std::min(2 * pool_.size(), full_size_));
      }
    }
    drop_clauses();
    for (const Index v : variables_by_price()) {
      widen(v, Side::lower);
      widen(v, Side::upper);
    }
    return true;
  }

  /// Drops the clauses that do nothing for a rule which falls short.
  void drop_idle_clauses() {
    allowed_misses_ = pool_.misses();
    drop_clauses();
  }

 private:
  /// Races the candidates, and returns whether the winner improved the whole pool. The fine cuts are the last ones to
  /// try, so their race is thorough.
  bool add_best_clause(Grain grain) {
    Race<> race(pool_, list_candidates(sampler_, rule(), variables_, grain), sampler_.search_random().fork(races_++));
    const std::optional<Clause> winner = std::move(race).run(/*is_thorough=*/grain == Grain::fine);
    return winner && pool_.try_tightening(*winner);
  }

  /// Tries the tightest clause on every variable at once, which loosening then thins out. This finds a class that takes
  /// several clauses before any of them shows a gain. There is only one such rule, so it is tried only once.
  bool pin_everything() {
    if (has_pinned_) return false;
    has_pinned_ = true;
    if (!pool_.can_afford(2 * pool_.size())) return false;  // It takes one pool, and loosening needs some more.
    Rule pinned;
    for (const Index v : variables_) pinned.clauses.push_back(sampler_.axis(v).tightest_clause());
    return pool_.try_replacing(std::move(pinned), allowed_misses_);
  }

  /// Returns the rule's variables, first the one whose clause costs the most coverage.
  [[nodiscard]] List<Index> variables_by_price() const {
    List<double> covered_without;
    for (const Clause& clause : rule().clauses) {
      const Index covered = sampler_.covered(rule().without(clause.variable), sampler_.representatives()).size();
      covered_without.push_back(static_cast<double>(covered));
    }
    List<Index> order = largest(covered_without, covered_without.size());
    for (Index& position : order) position = rule().clauses[position].variable;
    return order;
  }

  void drop_clauses() {
    for (const Index v : variables_by_price()) pool_.try_loosening(rule().without(v), v, allowed_misses_);
  }

  /// Moves one cut outward as far as the misses allow. The stride doubles after a success and halves after a failure,
  /// so a cut that cannot move costs one try, and one that can go far costs few.
  void widen(Index v, Side side) {
    const Clause start = *rule().find(v);
    if (!start.is_interval() || std::isinf(start.cut(side))) return;
    List<double> cuts = sampler_.axis(v).cuts(side, Grain::dense);
    std::erase_if(cuts, [&](double cut) { return !is_tighter(side, start.cut(side), cut); });
    cuts.insert(cuts.begin(), side == Side::upper ? infinity : -infinity);

    // The cuts from `first` up to `last` are still open: those before are too loose, and those after are no gain.
    Index first = 0;
    Index last = cuts.size();
    for (Index stride = 1; stride > 0 && first < last;) {
      const Index at = std::max(first, last - stride);
      if (pool_.try_loosening(rule().with(rule().find(v)->with_cut(side, cuts[at])), v, allowed_misses_)) {
        stride *= 2;
        last = at;
      } else {
        stride = (last - at) / 2;
        first = at + 1;
      }
    }
  }

  const RuleSampler<>& sampler_;
  List<Index> variables_;
  Index full_size_;
  Pool<> pool_;
  Index allowed_misses_ = 0;
  Index races_ = 0;  // Each race draws its own random numbers.
  bool has_pinned_ = false;
};

}  // namespace limpid::detail::anchor
