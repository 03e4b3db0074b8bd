#pragma once
#include <array>
#include <limpid/detail/anchor/certifier.hpp>
#include <limpid/detail/anchor/grower.hpp>

// The two searches of `AnchorSearch`.
namespace limpid::detail::anchor {

/// The last rule that a search tested, whether it was certified or not.
struct TestedRule {
  Rule rule;
  Certificate certificate;
};

/// Grows a rule on a pool and tests it on fresh samples. If it fails, the search aims higher and goes on from that
/// rule.
LIMPID_DEFERRED
[[nodiscard]] TestedRule search_automatic(const RuleSampler<>& sampler, const List<Index>& variables,
                                          const Demand& demand) {
  // The pool flatters a rule, and the bound lies below the measured precision, so a rule may use only a share of the
  // slack on the pool. A larger share gives more coverage, and a smaller one a better chance in the test.
  constexpr std::array shares_of_slack{0.55, 0.5, 0.3, 0.15, 0.0};

  // The reserve pays for three looks, and the pool is as large as one. A small budget scales both down.
  constexpr Index pools_in_budget = 16;
  const Index look = demand.first_look();
  const Index reserve = std::min(4 * look, sampler.rows_left() / 4);
  const Index pool_size = std::min(look, sampler.rows_left() / pools_in_budget);

  RuleGrower<> grower(sampler, variables, pool_size, reserve);
  Certifier<> certifier(sampler, demand);
  Certificate certificate;
  for (const double share : shares_of_slack) {
    const bool is_reached = grower.reach(1 - share * demand.slack());
    if (!is_reached) grower.drop_idle_clauses();
    certificate = certifier.test(grower.rule());
    const bool can_aim_higher = is_reached && sampler.rows_left() >= 2 * reserve;
    if (certificate.is_granted || !can_aim_higher) break;
    // A larger pool flatters less, but each later step costs more, so a small budget does without.
    const bool can_learn = pools_in_budget * (grower.pool_size() + certificate.samples) <= sampler.rows_left();
    if (can_learn) grower.learn_from(certifier.first_sample(), certifier.outcomes());
  }
  return {.rule = grower.rule(), .certificate = certificate};
}

/// The textbook's search: it adds the bin that gives the most hits, until the rule is precise or long enough.
LIMPID_DEFERRED
[[nodiscard]] TestedRule search_greedy(const RuleSampler<>& sampler, List<Index> variables, const Demand& demand) {
  constexpr Index most_clauses = 4;
  constexpr Index most_samples = 1000;  // For each rule that is tried.
  const Index most_rules = most_clauses * variables.size() + 1;
  const Index samples = std::clamp<Index>(sampler.rows_left() / 2 / most_rules, 1, most_samples);

  Rule rule;
  Index hits = count_hits(sampler.run(rule, 0, samples));
  while (math::ratio(hits, samples) < demand.precision && rule.clauses.size() < most_clauses && !variables.empty()) {
    Rule best;
    Index best_hits = -1;
    for (const Index v : variables) {
      Rule longer = rule.with(sampler.axis(v).bin_clause());
      if (const Index found = count_hits(sampler.run(longer, 0, samples)); found > best_hits) {
        best = std::move(longer);
        best_hits = found;
      }
    }
    rule = std::move(best);
    hits = best_hits;
    std::erase(variables, rule.clauses.back().variable);
  }
  return {.rule = rule, .certificate = Certifier<>(sampler, demand).test(rule)};
}

}  // namespace limpid::detail::anchor
