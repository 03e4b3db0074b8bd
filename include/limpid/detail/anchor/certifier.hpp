#pragma once
#include <array>
#include <limpid/detail/anchor/sampler.hpp>
#include <limpid/detail/math/bisection.hpp>

// Measures a rule's precision on fresh samples. Only these figures are reported.
namespace limpid::detail::anchor {

/// Returns the evidence that samples give against a precision as low as `p`. It is a weighted mean of likelihood
/// ratios, each for a rule that misses only some share as often. At a precision of `p` or less it is a supermartingale
/// that starts at 1, so by Ville's inequality the chance that it ever reaches 1 / alpha is at most alpha, however often
/// one looks. It falls as `p` rises.
[[nodiscard]] inline double evidence_against(double p, Index hits, Index trials) {
  struct Rival {
    double share_of_misses;
    double weight;
  };
  // The search aims at the first. The second certifies a spotless rule early, and the third keeps the bound close where
  // there are many misses.
  constexpr std::array<Rival, 3> rivals{{{0.5, 0.75}, {0.05, 0.1}, {0.75, 0.15}}};
  double evidence = 0;
  for (const Rival& rival : rivals) {
    const double of_hits = static_cast<double>(hits) * std::log((1 - rival.share_of_misses * (1 - p)) / p);
    const double of_misses = static_cast<double>(trials - hits) * std::log(rival.share_of_misses);
    evidence += rival.weight * std::exp(of_hits + of_misses);
  }
  return evidence;
}

/// Returns the highest precision that the samples rule out at the risk `alpha`, wherever the sampling has stopped.
[[nodiscard]] inline double sequential_lower_bound(Index hits, Index trials, double alpha) {
  assert(hits >= 0 && hits <= trials);
  if (hits == 0) return 0;
  return math::last_where(0, 1, [&](double p) { return evidence_against(p, hits, trials) >= 1 / alpha; });
}

/// What the caller asks of a rule.
struct Demand {
  double precision = 0;
  double confidence = 0;

  /// Returns the share of samples that may miss.
  [[nodiscard]] double slack() const { return 1 - precision; }

  /// Returns the samples of a first look: enough to expect twenty misses at the required precision, and no fewer than
  /// that takes at the default precision of 0.95.
  [[nodiscard]] Index first_look() const {
    constexpr double expected_misses = 20;
    constexpr Index fewest_samples = 400;
    return std::max<Index>(fewest_samples, std::llround(expected_misses / slack()));
  }
};

/// What fresh samples said about a rule.
struct Certificate {
  bool is_granted = false;
  double precision = 0;
  double lower_bound = 0;
  Index samples = 0;
};

/// Tests rules on samples that nothing has seen. The chance of ever certifying a rule that falls short is at most
/// 1 - confidence: each rule gets half of what is left of that risk.
LIMPID_DEFERRED
class Certifier {
 public:
  Certifier(const RuleSampler<>& sampler, const Demand& demand)
      : sampler_(sampler), demand_(demand), risk_(1 - demand.confidence) {}

  /// Adds samples until the evidence certifies the rule, or cannot be expected to.
  [[nodiscard]] Certificate test(const Rule& rule) {
    risk_ /= 2;
    first_sample_ += outcomes_.size();
    outcomes_.clear();
    const Index look = demand_.first_look();
    Index hits = 0;
    for (Index wanted = look; outcomes_.size() < most_looks * look; wanted = look / steps_per_look) {
      const Index more = std::min(wanted, sampler_.rows_left() * 3 / 4);  // Some rows stay for the observed precision.
      if (more == 0) break;
      const List<Outcome> outcomes = sampler_.run(rule, first_sample_ + outcomes_.size(), more);
      outcomes_.insert(outcomes_.end(), outcomes.begin(), outcomes.end());
      hits += count_hits(outcomes);
      const double evidence = evidence_against(demand_.precision, hits, outcomes_.size());
      if (evidence >= 1 / risk_ || evidence < hopeless_evidence) break;
    }
    if (outcomes_.empty()) return {};
    const double lower_bound = sequential_lower_bound(hits, outcomes_.size(), risk_);
    return {.is_granted = lower_bound >= demand_.precision,
            .precision = math::ratio(hits, outcomes_.size()),
            .lower_bound = lower_bound,
            .samples = outcomes_.size()};
  }

  /// These return the number of the latest test's first sample, and the outcomes from it on.
  [[nodiscard]] Index first_sample() const { return first_sample_; }
  [[nodiscard]] const List<Outcome>& outcomes() const { return outcomes_; }

 private:
  // The first look is whole, since fewer samples would give no figure to quote. Later ones come in steps.
  static constexpr Index steps_per_look = 5;
  static constexpr Index most_looks = 8;
  /// From so little evidence, a tighter rule is certified sooner than this one.
  static constexpr double hopeless_evidence = 0.4;

  const RuleSampler<>& sampler_;
  Demand demand_;
  double risk_;  // What the latest rule was given, which equals what is left for all later ones.
  Index first_sample_ = first_fresh_sample;
  List<Outcome> outcomes_;
};

}  // namespace limpid::detail::anchor
