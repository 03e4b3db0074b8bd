#pragma once
#include <limpid/detail/anchor/sampler.hpp>

// Measures a rule's precision on fresh samples. Only these figures are reported.
namespace limpid::detail::anchor {

/// Returns the chance of `hits` or more in `trials`, each of which hits with the chance `p`. The terms are kept as
/// logarithms, since the first can underflow long before the sum does.
[[nodiscard]] inline double binomial_upper_tail(Index hits, Index trials, double p) {
  double log_term = static_cast<double>(trials) * std::log(p);  // This is the term for no miss at all.
  double tail = 0;
  for (Index misses = 0; misses <= trials - hits; ++misses) {
    tail += std::exp(log_term);
    log_term += std::log(math::ratio(trials - misses, misses + 1) * (1 - p) / p);
  }
  return tail;
}

/// Returns the least p for which `hits` or more of `trials` have a chance of `alpha`, which is the Clopper-Pearson
/// bound.
[[nodiscard]] inline double clopper_pearson_lower(Index hits, Index trials, double alpha) {
  assert(hits >= 0 && hits <= trials);
  constexpr int halvings = 40;  // They leave an error below 1e-12, which is on the safe side.
  double low = 0;
  double high = hits > 0 ? math::ratio(hits, trials) : 0;
  for (int halving = 0; halving < halvings; ++halving) {
    const double p = (low + high) / 2;
    if (binomial_upper_tail(hits, trials, p) < alpha) {
      low = p;
    } else {
      high = p;
    }
  }
  return low;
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
    return std::max<Index>(fewest_samples, std::lround(expected_misses / slack()));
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
/// 1 - confidence: each rule gets half of what is left of that risk, and shares it equally among its looks.
LIMPID_DEFERRED
class Certifier {
 public:
  Certifier(const RuleSampler<>& sampler, const Demand& demand)
      : sampler_(sampler), demand_(demand), risk_(1 - demand.confidence) {}

  /// Doubles the samples until the bound reaches the precision, or cannot be expected to.
  [[nodiscard]] Certificate test(const Rule& rule) {
    risk_ /= 2;
    // A rule whose precision stays below this is too near the required one for the remaining looks to tell them apart.
    const double promising = demand_.precision + demand_.slack() / 8;
    Certificate certificate;
    Index hits = 0;
    for (int look = 0; look < most_looks; ++look) {
      const Index affordable = sampler_.rows_left() * 3 / 4;  // Some rows stay for the observed precision.
      const Index more = std::min(std::max(certificate.samples, demand_.first_look()), affordable);
      if (more == 0) break;
      hits += count_hits(sampler_.run(rule, next_sample_, more));
      next_sample_ += more;
      certificate.samples += more;
      certificate.precision = math::ratio(hits, certificate.samples);
      certificate.lower_bound = clopper_pearson_lower(hits, certificate.samples, risk_ / most_looks);

      // The first look is too small for a figure to quote, unless it is spotless.
      const bool is_first_look = look == 0;
      const bool is_quotable = !is_first_look || hits == certificate.samples;
      certificate.is_granted = is_quotable && certificate.lower_bound >= demand_.precision;
      if (certificate.is_granted || (!is_first_look && certificate.precision < promising)) break;
    }
    return certificate;
  }

 private:
  /// More looks can certify a rule that is nearer the required precision, but each gets less of the risk.
  static constexpr int most_looks = 4;

  const RuleSampler<>& sampler_;
  Demand demand_;
  double risk_;  // What the latest rule was given, which equals what is left for all later ones.
  Index next_sample_ = first_fresh_sample;
};

}  // namespace limpid::detail::anchor
