#pragma once
#include <limpid/detail/anchor/sampler.hpp>

// The clauses that a rule could take next, and what each would cost in coverage. Nothing here asks the model.
namespace limpid::detail::anchor {

/// How near to the case the cuts come.
enum class Grain {
  coarse,  ///< They lie at the background's deciles.
  fine,    ///< They also lie at ever nearer values, up to the case's own.
};

/// Returns the loosest clause on a variable: the case's category or missing value, or an interval without cuts yet.
LIMPID_DEFERRED
[[nodiscard]] Clause open_clause(const cases::ExplainedCase<>& subject, Index v) {
  const cases::Variable& variable = subject.variables[v];
  const Index j = variable.column_in(subject.row);
  const double own = subject.row[j];
  Condition condition{.feature = j};
  if (std::isnan(own)) {
    condition.kind = ConditionKind::is_missing;
  } else if (variable.is_categorical) {
    // These bounds admit the same code when they are read as an interval.
    condition = {.feature = j, .kind = ConditionKind::equals, .lower = own - 1, .upper = own};
  }
  return {.variable = v, .condition = condition};
}

/// Returns the cuts on one side of the case's value in a column, from the loosest to the tightest. Each of them admits
/// the case and leaves out some of the background.
LIMPID_DEFERRED
[[nodiscard]] List<double> list_cuts(const cases::ExplainedCase<>& subject, Index column, Side side, Grain grain) {
  constexpr Index deciles = 10;
  const List<double>& values = subject.background[column].values;
  const double own = subject.row[column];
  const bool is_upper = side == Side::upper;
  if (values.empty() || !std::isfinite(own)) return {};

  List<double> cuts;
  for (Index decile = 1; decile < deciles; ++decile) cuts.push_back(values[decile * (values.size() - 1) / deciles]);
  if (grain == Grain::fine) {
    // The gap in ranks starts at half a decile, and halves until the cut is the case's neighbour.
    const Index place = math::count_below(values, own);
    for (Index gap = values.size() / (2 * deciles);; gap /= 2) {
      const Index rank = is_upper ? place + gap : place - 1 - gap;
      cuts.push_back(values[std::clamp<Index>(rank, 0, values.size() - 1)]);
      if (gap == 0) break;
    }
    cuts.push_back(is_upper ? own : just_below(own));
  }

  std::erase_if(cuts, [&](double cut) {
    const bool admits_case = is_upper ? cut >= own : cut < own;
    const bool admits_all = is_upper ? cut >= values.back() : cut < values.front();
    return !admits_case || admits_all;
  });
  cuts = math::distinct(math::sorted(cuts));
  if (is_upper) std::reverse(cuts.begin(), cuts.end());
  return cuts;
}

/// Returns the clause that keeps a variable as near to the case's value as the cuts allow.
LIMPID_DEFERRED
[[nodiscard]] Clause tightest_clause(const cases::ExplainedCase<>& subject, Index v) {
  Clause clause = open_clause(subject, v);
  if (!clause.is_interval()) return clause;
  for (const Side side : {Side::lower, Side::upper}) {
    const List<double> cuts = list_cuts(subject, clause.condition.feature, side, Grain::fine);
    if (!cuts.empty()) clause = clause.with_cut(side, cuts.back());
  }
  return clause;
}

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
  const Clause now = held != nullptr ? *held : open_clause(subject, v);
  if (!now.is_interval()) {
    if (held != nullptr) return;
    const Index kept = sampler.covered(Rule().with(now), covered).size();
    candidates.push_back({.clause = now, .price = price_of_coverage(covered.size(), kept)});
    return;
  }

  // With the covered rows' values in order, two binary searches count those within any interval.
  const Index column = now.condition.feature;
  List<double> values;
  values.reserve(covered.size());
  for (const Index row : covered) {
    if (const double x = subject.background.rows()(row, column); !std::isnan(x)) values.push_back(x);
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
    for (const double cut : list_cuts(subject, column, side, own_grain)) {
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
