#pragma once
#include <limpid/detail/anchor/conditions.hpp>
#include <limpid/detail/anchor/searches.hpp>
#include <limpid/detail/cases/case_decision.hpp>
#include <limpid/detail/cases/influence.hpp>
#include <limpid/local/anchor.hpp>

// How the default search for an anchor works (searches.hpp)
//   1. A small pool of samples is predicted under the empty rule (pool.hpp, sampler.hpp). It grows as misses get rare.
//   2. While the pool has too many misses, the clauses that could be added or tightened are listed with their prices
//      (candidates.hpp), a race finds the one with the most gain for its price (race.hpp), and the rule takes it.
//   3. Every clause that the rule can do without is dropped, and every cut is widened as far as it can be (grower.hpp).
//   4. Fresh samples test the rule (certifier.hpp). If it fails, they join the pool, and the search goes back to 2
//      and allows fewer misses.
//   5. This file checks the options, runs a search, and describes its rule (conditions.hpp).
//
// Words, beside those of detail/cases/explained_case.hpp
//   clause     A condition on one variable, which the case meets. A rule is a list of them (rule.hpp).
//   axis       One variable with the clauses that suit what it holds (axis.hpp).
//   cut        One end of a clause's interval. It is tighter the nearer it lies to the case.
//   sample     A background row that is forced to obey a rule: each value that breaks it is redrawn from the
//              background's values that obey it. A sample is known by its number.
//   hit, miss  A sample that the model gives the case's class, and one that it does not.
//   precision  The share of hits. The slack is the share of misses that the caller allows.
//   coverage   The share of the background that obeys a rule without being forced.
//   pool       The samples on which the search compares rules, each at a place. Fresh samples are ones that it has
//              never seen.
//   loss       How far a sample is from lying safely inside the class. A clause's gain is the loss that it saves.
//   price      What a clause costs in coverage.
//   look       The fewest fresh samples on which a rule is judged. It is the unit of the search's sizes.
namespace limpid {
namespace detail::anchor {

LIMPID_DEFERRED
[[nodiscard]] cases::DecisionRequest request_of(const AnchorOptions& options) {
  return {.cutoff = options.cutoff, .range = options.range, .output = options.output, .budget = options.budget};
}

LIMPID_DEFERRED
void check_options(const AnchorOptions& options) {
  constexpr double highest_precision = 0.999;  // The first look alone takes 20,000 samples there.
  constexpr Index least_budget = 200;          // This leaves a pool of a dozen samples.
  cases::check_request("anchor", request_of(options));
  if (!(options.precision > 0 && options.precision <= highest_precision)) {
    fail("anchor", "precision is ", options.precision, " but must be above 0 and at most ", highest_precision);
  }
  if (!(options.confidence > 0 && options.confidence < 1)) {
    fail("anchor", "confidence is ", options.confidence, " but must lie between 0 and 1");
  }
  require_at_least("anchor", "budget", options.budget, least_budget);
}

/// Returns the class of a case with these outputs.
[[nodiscard]] inline KeptClass class_to_keep(const cases::Decision& decision, const List<double>& outputs) {
  const Index own = decision.class_of(outputs.data());
  if (decision.range && own == 0) {
    fail("anchor", "the case's output is ", outputs[decision.output], ", outside the `range` from ",
         decision.range->lower, " to ", decision.range->upper, " that a rule is to keep it within");
  }
  return {.decision = decision, .own = own};
}

/// Returns the variables that a rule may use where the caller names none. Every step of a search tries each of them, so
/// of very many only the most influential are kept.
LIMPID_DEFERRED
[[nodiscard]] List<Index> default_variables(const RuleSampler<>& sampler, AnchorSearch search) {
  constexpr Index most_for_greedy = 10;
  constexpr Index most_for_automatic = 100;
  const Index most = search == AnchorSearch::greedy ? most_for_greedy : most_for_automatic;
  const Index count = sampler.subject().variables.size();
  if (count <= most) return first_indices(count);
  List<Index> variables = cases::by_influence(sampler.subject(), sampler.rows_left(), sampler.search_random());
  variables.resize(most);
  return variables;
}

[[nodiscard]] inline AnchorStatus status_of(const TestedRule& tested) {
  if (!tested.certificate.is_granted) return AnchorStatus::falls_short;
  return tested.rule.clauses.empty() ? AnchorStatus::trivial : AnchorStatus::found;
}

/// Returns the rows on which coverage is counted. Of a long background it draws one from each of equal stretches, since
/// evenly spaced rows could keep step with a table that repeats a pattern.
LIMPID_DEFERRED
[[nodiscard]] List<Index> rows_for_coverage(Index all_rows, Random& random) {
  constexpr Index most_counted = 20'000;  // They give any coverage a standard error below 0.004.
  if (all_rows <= most_counted) return first_indices(all_rows);
  List<Index> rows = math::spread_rows(all_rows, most_counted);
  for (Index i = 0; i < rows.size(); ++i) {
    const Index next = i + 1 < rows.size() ? rows[i + 1] : all_rows;
    rows[i] += random.below(next - rows[i]);
  }
  return rows;
}

/// Counts the background's rows that obey the rule as they are, and measures the precision among them.
LIMPID_DEFERRED
void measure_real_rows(const RuleSampler<>& sampler, const Rule& rule, Anchor& result) {
  constexpr Index most_asked = 400;  // They give a precision near 0.95 a standard error of 0.01.
  const Index all_rows = sampler.subject().background.row_count();
  Random random = sampler.search_random().fork(-1);  // The races have the numbers from 0 on.
  const List<Index> counted = rows_for_coverage(all_rows, random);
  List<Index> covered = sampler.covered(rule, counted);
  result.coverage = math::ratio(covered.size(), counted.size());
  result.covered_rows = std::llround(result.coverage * static_cast<double>(all_rows));
  if (counted.size() < all_rows && !rule.clauses.empty()) result.coverage_samples = counted.size();
  random.sample_to_front(covered, most_asked);
  covered.resize(std::min({covered.size(), most_asked, sampler.rows_left()}));
  if (covered.empty()) return;
  result.observed_precision = math::ratio(sampler.count_real_hits(covered), covered.size());
}

LIMPID_ENTRY
Anchor explain_row(const ModelRef& model, const DataView& row, const BackgroundView& background,
                   const AnchorOptions& options) {
  const cases::ExplainedCase<> subject("anchor", model, row, background, options.schema);
  check_options(options);
  List<Index> variables = subject.variables_of(subject.model.columns(options.candidates));
  const List<double> outputs = subject.predict(subject.row);
  const cases::CaseDecision<> decided(subject, outputs, request_of(options));
  const KeptClass kept = class_to_keep(decided.decision(), outputs);
  const Random random(options.seed, "anchor", options.execution.first_row);
  const RuleSampler<> sampler(subject, kept, options.budget, random, options.execution);
  if (variables.empty()) variables = default_variables(sampler, options.search);

  const Demand demand{.precision = options.precision, .confidence = options.confidence};
  const bool is_greedy = options.search == AnchorSearch::greedy;
  const TestedRule tested =
      is_greedy ? search_greedy(sampler, variables, demand) : search_automatic(sampler, variables, demand);

  Anchor result{.status = status_of(tested),
                .predicted_class = kept.own,
                .precision = tested.certificate.precision,
                .lower_bound = tested.certificate.lower_bound,
                .samples = tested.certificate.samples,
                .output = kept.decision.output_for(kept.own),
                .players = subject.players,
                .class_label = decided.label(kept.own),
                .range = options.range};
  for (const Clause& clause : tested.rule.clauses) {
    add_conditions(subject, sampler.axis(clause.variable).holding(), clause, result.conditions);
  }
  measure_real_rows(sampler, tested.rule, result);

  List<Setting> settings{{"search", is_greedy ? "greedy" : "automatic"},
                         {"precision", options.precision},
                         {"confidence", options.confidence}};
  decided.add_settings(settings);
  result.about = subject.about("Anchor", settings, options.seed);
  if (options.execution.progress) options.execution.progress(1);
  return result;
}

}  // namespace detail::anchor

LIMPID_ENTRY
std::optional<Condition> Anchor::condition(const FeatureKey& feature) const {
  return detail::cases::entry_about(conditions, players, feature);
}

}  // namespace limpid
