#pragma once
#include <limpid/detail/anchor/grower.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/local/anchor.hpp>

namespace limpid {
namespace detail::anchor {

/// Tests rules on samples that nothing has seen. The chance of ever certifying a rule that falls short is at most
/// 1 - confidence: each rule gets half of what is left of it, shared equally among its looks.
LIMPID_DEFERRED
class Certifier {
 public:
  explicit Certifier(const RuleSampler<>& sampler) : sampler_(sampler), alpha_(1 - sampler.options.confidence) {}

  /// Enough to see twenty misses at the required precision.
  [[nodiscard]] static Index first_look(double precision) {
    return std::max<Index>(400, std::lround(20 / (1 - precision)));
  }

  /// Doubles the samples until the bound reaches the precision, or cannot be expected to.
  void test(const Rule& rule, Anchor& anchor) {
    constexpr int looks = 4;
    const double wanted = sampler_.options.precision;
    alpha_ /= 2;
    Index hits = 0;
    anchor.samples = 0;
    anchor.status = AnchorStatus::falls_short;
    for (int look = 0; look < looks; ++look) {
      const Index more = std::min(std::max(anchor.samples, first_look(wanted)), sampler_.rows_left() * 3 / 4);
      if (more == 0) return;
      hits += RuleSampler<>::hits(sampler_.run(rule, std::exchange(next_sample_, next_sample_ + more), more));
      anchor.samples += more;
      anchor.precision = math::ratio(hits, anchor.samples);
      anchor.lower_bound = clopper_pearson_lower(hits, anchor.samples, alpha_ / looks);
      // The first look is too small for a figure to quote, unless it is spotless.
      if (anchor.lower_bound >= wanted && (look > 0 || hits == anchor.samples)) {
        anchor.status = rule.clauses.empty() ? AnchorStatus::trivial : AnchorStatus::found;
      }
      if (anchor.status != AnchorStatus::falls_short || (look > 0 && anchor.precision < wanted + (1 - wanted) / 8)) {
        return;
      }
    }
  }

 private:
  const RuleSampler<>& sampler_;
  double alpha_;
  Index next_sample_ = RuleSampler<>::first_fresh;
};

LIMPID_DEFERRED
[[nodiscard]] Rule search_anchor(const RuleSampler<>& sampler, const List<Index>& units, Anchor& anchor) {
  const double slack = 1 - sampler.options.precision;
  const Index look = Certifier<>::first_look(sampler.options.precision);
  const Index reserve = std::min(4 * look, sampler.rows_left() / 4);
  RuleGrower<> grower(sampler, units, std::min(2 * look + look / 4, sampler.rows_left() / 16), reserve);
  Certifier<> certifier(sampler);
  for (const double share_of_slack : {0.55, 0.35, 0.15, 0.0}) {
    const bool is_reached = grower.reach(1 - share_of_slack * slack);
    if (!is_reached) grower.drop_idle_clauses();
    certifier.test(grower.rule(), anchor);
    if (anchor.status != AnchorStatus::falls_short || !is_reached || sampler.rows_left() < 2 * reserve) break;
  }
  return grower.rule();
}

LIMPID_DEFERRED
[[nodiscard]] Rule greedy_anchor(const RuleSampler<>& sampler, List<Index> units, Anchor& anchor) {
  const Index pool = std::clamp<Index>(sampler.rows_left() / 2 / (4 * units.size() + 1), 1, 1000);
  Rule rule;
  for (Index hits = RuleSampler<>::hits(sampler.run(rule, 0, pool));
       math::ratio(hits, pool) < sampler.options.precision && rule.clauses.size() < 4 && !units.empty();) {
    Rule best;
    hits = -1;
    for (const Index u : units) {
      Clause clause = sampler.open_clause(u);
      if (clause.condition.kind == ConditionKind::interval) {
        const Range quartile = sampler.subject.quartile(clause.condition.feature);
        clause.condition.lower = quartile.lower;
        clause.condition.upper = quartile.upper;
      }
      if (const Index found = RuleSampler<>::hits(sampler.run(rule.with(clause), 0, pool)); found > hits) {
        best = rule.with(clause);
        hits = found;
      }
    }
    rule = best;
    std::erase(units, rule.clauses.back().unit);
  }
  Certifier<>(sampler).test(rule, anchor);
  return rule;
}

LIMPID_DEFERRED
void describe_rule(const RuleSampler<>& sampler, const Rule& rule, Anchor& anchor) {
  const cases::Case<>& subject = sampler.subject;
  for (const Clause& clause : rule.clauses) {
    const cases::Unit& unit = subject.units[clause.unit];
    Condition& condition = anchor.conditions.emplace_back(clause.condition);
    const double x = subject.row[condition.feature];
    if (condition.kind != ConditionKind::interval ||
        (condition.lower == std::nextafter(x, -infinity) && condition.upper == x)) {
      condition.text = concat(unit.name, " is ", subject.text(unit, subject.row));
    } else if (condition.lower == std::nextafter(x, -infinity)) {
      condition.text =
          concat(unit.name, " >= ", x, condition.upper < infinity ? concat(" and <= ", condition.upper) : "");
    } else {
      condition.text = cases::interval_text(unit.name, condition.lower, condition.upper, x);
    }
  }
  const List<Index> covered = sampler.covered(rule, first_indices(subject.background.rows().rows()));
  anchor.covered_rows = covered.size();
  anchor.coverage = math::ratio(covered.size(), subject.background.rows().rows());
  List<Index> asked = math::spread_rows(covered.size(), std::min<Index>(2000, sampler.rows_left()));
  for (Index& row : asked) row = covered[row];
  if (!asked.empty())
    anchor.observed_precision = math::ratio(RuleSampler<>::hits(sampler.run_real(asked)), asked.size());
}

LIMPID_ENTRY
Anchor explain_row(const ModelRef& erased, const DataView& row, const BackgroundView& background,
                   const AnchorOptions& options) {
  const cases::Case<> subject("anchor", erased, row, background, options.schema);
  if (!std::isfinite(options.cutoff)) fail("anchor", "the cutoff is ", options.cutoff);
  if (!(options.precision > 0 && options.precision <= 0.999)) {
    fail("anchor", "precision is ", options.precision, " but must be above 0 and at most 0.999");
  }
  if (!(options.confidence > 0 && options.confidence < 1)) {
    fail("anchor", "confidence is ", options.confidence, " but must lie between 0 and 1");
  }
  require_at_least("anchor", "budget", options.budget, 200);
  List<Index> units = units_of(subject, subject.model.columns(options.candidates));

  const RuleSampler<> sampler(subject, options);
  const bool is_greedy = options.search == AnchorSearch::greedy;
  const Index most_units = is_greedy ? 10 : 100;
  if (units.empty() && subject.units.size() <= most_units) units = first_indices(subject.units.size());
  if (units.empty()) {
    units = rank_units(subject, std::min<Index>(32, sampler.rows_left() / 4 / (subject.units.size() + 1)),
                       sampler.random());
    units.resize(most_units);
  }
  Anchor result{.predicted_class = sampler.own_class(),
                .output = options.output.value_or(subject.model.outputs() > 1 ? sampler.own_class() : 0),
                .players = subject.players};
  describe_rule(sampler, is_greedy ? greedy_anchor(sampler, units, result) : search_anchor(sampler, units, result),
                result);
  List<Setting> settings{{"search", is_greedy ? "greedy" : "automatic"},
                         {"precision", options.precision},
                         {"confidence", options.confidence}};
  if (subject.model.outputs() == 1 || options.output) settings.emplace_back("cutoff", options.cutoff);
  result.about = subject.model.about("Anchor", settings, options.seed);
  if (options.execution.progress) options.execution.progress(1);
  return result;
}

}  // namespace detail::anchor

LIMPID_ENTRY
std::optional<Condition> Anchor::condition(const FeatureKey& feature) const {
  return detail::cases::entry_about(conditions, players, feature);
}

}  // namespace limpid
