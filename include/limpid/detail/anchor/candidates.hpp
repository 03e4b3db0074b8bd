#pragma once
#include <limpid/detail/anchor/sampler.hpp>

// The clauses that a rule could take next, and what each would cost in coverage. Nothing here asks the model.
namespace limpid::detail::anchor {

/// A clause that would make the rule tighter.
struct Candidate {
  Clause clause;
  Side side = Side::neither;  ///< The side on which it adds or moves a cut.
  double price = 0;           ///< What it costs in coverage.
  double gain = 0;            ///< The loss that it has saved on the samples that it has run on so far.

  [[nodiscard]] bool is_on_same_side_as(const Candidate& other) const {
    return clause.variable == other.clause.variable && side == other.side;
  }
};

/// Returns the price of going from `covered` rows to `kept` of them: the logarithm of the factor, plus a fee that keeps
/// rules short, since a clause that costs no coverage would otherwise win with any gain at all.
[[nodiscard]] inline double price_of_coverage(Index covered, Index kept) {
  constexpr double fee_per_clause = 0.1;  // This is as much as losing a tenth of the coverage.
  return fee_per_clause + std::log(math::ratio(covered + 1, kept + 1));
}

/// Appends the candidates on one variable. `covered` holds the background rows that the rule covers now.
LIMPID_DEFERRED
void add_candidates(const RuleSampler<>& sampler, const Rule& rule, Index v, const List<Index>& covered, Grain grain,
                    List<Candidate>& candidates) {
  const cases::ExplainedCase<>& subject = sampler.subject();
  const Clause* const held = rule.find(v);
  const Clause now = held != nullptr ? *held : sampler.axis(v).open_clause();
  if (!now.is_interval()) {
    if (held != nullptr) return;
    const Index kept = sampler.covered(Rule().with(now), covered).size();
    candidates.push_back({.clause = now, .price = price_of_coverage(covered.size(), kept)});
    return;
  }

  // With the covered rows' values in order, two binary searches count those within any interval.
  const Index column = now.condition.feature;
  const columns::Contents& contents = sampler.axis(v).holding().contents;
  List<double> values;
  values.reserve(covered.size());
  for (const Index row : covered) {
    if (const double x = subject.background.rows()(row, column); !contents.is_missing(x)) values.push_back(x);
  }
  values = math::sorted(std::move(values));
  const auto add = [&](const Clause& clause, Side side) {
    const Condition& interval = clause.condition;
    const Index too_low = interval.lower > -infinity ? math::count_up_to(values, interval.lower) : 0;
    const Index kept = math::count_up_to(values, interval.upper) - too_low;
    candidates.push_back({.clause = clause, .side = side, .price = price_of_coverage(covered.size(), kept)});
  };

  // An interval without cuts says that the value is not missing.
  if (held == nullptr && grain == Grain::fine) add(now, Side::neither);
  // A variable that is in the rule already has shown that it matters, so it always gets the fine cuts.
  const Grain own_grain = held != nullptr ? Grain::fine : grain;
  for (const Side side : {Side::lower, Side::upper}) {
    for (const double cut : sampler.axis(v).cuts(side, own_grain)) {
      if (is_tighter(side, cut, now.cut(side))) add(now.with_cut(side, cut), side);
    }
  }
}

/// Returns the candidates on these variables. Those on one side of a variable follow each other, the tightest last.
LIMPID_DEFERRED
[[nodiscard]] List<Candidate> list_candidates(const RuleSampler<>& sampler, const Rule& rule,
                                              const List<Index>& variables, Grain grain) {
  const List<Index> covered = sampler.covered(rule, sampler.representatives());
  List<Candidate> candidates;
  for (const Index v : variables) add_candidates(sampler, rule, v, covered, grain, candidates);
  return candidates;
}

}  // namespace limpid::detail::anchor
