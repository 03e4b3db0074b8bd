#pragma once
#include <limpid/detail/anchor/sampler.hpp>

// The clauses that a rule could take next, and what each would cost in coverage. Nothing here asks the model.
namespace limpid::detail::anchor {

/// A clause that would make the rule tighter.
struct Candidate {
  Clause clause;
  Side side = Side::neither;  ///< The side on which it adds or moves a cut.
  double kept_share = 0;      ///< The share of the covered rows that obey it.
  double price = 0;           ///< What it costs in coverage.
  double gain = 0;            ///< The loss that it has saved on the samples that it has run on so far.

  [[nodiscard]] bool is_on_same_side_as(const Candidate& other) const {
    return clause.variable == other.clause.variable && side == other.side;
  }
};

/// Returns the candidate that keeps `kept` of `covered` rows. Its price is the logarithm of that factor, plus a fee
/// that keeps rules short, since a clause that costs no coverage would otherwise win with any gain at all.
[[nodiscard]] inline Candidate priced(const Clause& clause, Side side, Index covered, Index kept) {
  constexpr double fee_per_clause = 0.1;  // This is as much as losing a tenth of the coverage.
  const double share = math::ratio(kept + 1, covered + 1);
  return {.clause = clause, .side = side, .kept_share = share, .price = fee_per_clause - std::log(share)};
}

/// Returns how many of the values pass a cut. There are few cuts, so counting for each beats sorting once.
[[nodiscard]] inline Index count_passing(const List<double>& values, Side side, double cut) {
  Index up_to_cut = 0;
  for (const double x : values) up_to_cut += static_cast<Index>(x <= cut);
  return side == Side::upper ? up_to_cut : values.size() - up_to_cut;
}

/// Appends the candidates on one variable. `covered` holds background rows that the rule covers now.
LIMPID_DEFERRED
void add_candidates(const RuleSampler<>& sampler, const Rule& rule, Index v, const List<Index>& covered, Grain grain,
                    List<Candidate>& candidates) {
  const cases::ExplainedCase<>& subject = sampler.subject();
  const Clause* const held = rule.find(v);
  const Clause now = held != nullptr ? *held : sampler.axis(v).open_clause();
  if (!now.is_interval()) {
    if (held != nullptr) return;
    const Index kept = sampler.covered(Rule().with(now), covered).size();
    candidates.push_back(priced(now, Side::neither, covered.size(), kept));
    return;
  }

  const Index column = now.condition.feature;
  const columns::Contents& contents = sampler.axis(v).holding().contents;
  List<double> values(covered.size());
  subject.background.rows().visit([&](const auto value) {
    for (Index i = 0; i < covered.size(); ++i) values[i] = value(covered[i], column);
  });
  std::erase_if(values, [&](double x) { return contents.is_missing(x); });

  // An interval without cuts says that the value is not missing.
  if (held == nullptr && grain == Grain::fine) {
    candidates.push_back(priced(now, Side::neither, covered.size(), values.size()));
  }
  // A variable that is in the rule already has shown that it matters, so it always gets the fine cuts.
  const Grain own_grain = held != nullptr ? Grain::fine : grain;
  for (const Side side : {Side::lower, Side::upper}) {
    for (const double cut : sampler.axis(v).cuts(side, own_grain)) {
      if (!is_tighter(side, cut, now.cut(side))) continue;
      candidates.push_back(priced(now.with_cut(side, cut), side, covered.size(), count_passing(values, side, cut)));
    }
  }
}

/// Returns the candidates on these variables. Those on one side of a variable follow each other, the tightest last.
LIMPID_DEFERRED
[[nodiscard]] List<Candidate> list_candidates(const RuleSampler<>& sampler, const Rule& rule,
                                              const List<Index>& variables, Grain grain) {
  // A price is a share of the covered rows, which so many give to about 0.03. They are in random order.
  constexpr Index most_priced = 256;
  List<Index> covered = sampler.covered(rule, sampler.representatives());
  covered.resize(std::min(covered.size(), most_priced));
  List<Candidate> candidates;
  for (const Index v : variables) add_candidates(sampler, rule, v, covered, grain, candidates);
  return candidates;
}

}  // namespace limpid::detail::anchor
