#pragma once
#include <limpid/detail/cases/case.hpp>
#include <limpid/detail/cases/decision.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/local/anchor.hpp>

namespace limpid::detail::anchor {

/// A condition on one unit, which the case meets.
struct Clause {
  Index unit = 0;
  Condition condition;
};

/// At most one clause per unit.
struct Rule {
  List<Clause> clauses;

  [[nodiscard]] const Clause* find(Index unit) const {
    const auto found =
        std::find_if(clauses.begin(), clauses.end(), [&](const Clause& clause) { return clause.unit == unit; });
    return found == clauses.end() ? nullptr : &*found;
  }

  LIMPID_DEFERRED
  [[nodiscard]] Rule without(Index unit) const {
    Rule rule = *this;
    std::erase_if(rule.clauses, [&](const Clause& clause) { return clause.unit == unit; });
    return rule;
  }

  LIMPID_DEFERRED
  [[nodiscard]] Rule with(const Clause& clause) const {
    Rule rule = without(clause.unit);
    rule.clauses.push_back(clause);
    return rule;
  }
};

/// The least p for which `hits` or more of `trials` have a chance of `alpha`.
[[nodiscard]] inline double clopper_pearson_lower(Index hits, Index trials, double alpha) {
  double low = 0;
  double high = hits > 0 ? math::ratio(hits, trials) : 0;
  for (int halving = 0; halving < 40; ++halving) {
    const double p = (low + high) / 2;
    double log_term = static_cast<double>(trials) * std::log(p);  // Of no miss at all.
    double tail = 0;
    for (Index misses = 0; misses <= trials - hits; ++misses) {
      tail += std::exp(log_term);
      log_term += std::log(math::ratio(trials - misses, misses + 1) * (1 - p) / p);
    }
    (tail < alpha ? low : high) = p;
  }
  return low;
}

/// Forces background rows to obey rules, and asks the model about them. A sample is a number: it fixes the background
/// row and every redraw, so two rules on the same sample differ only where they must.
LIMPID_DEFERRED
class RuleSampler {
 public:
  struct Outcome {
    double lead = -infinity;  ///< Of the case's class. -infinity beyond the budget.
    bool is_hit = false;
  };

  /// One sample under a rule, with `extra` in place of the rule's clause on the same unit.
  struct Trial {
    Index sample;
    const Clause* extra = nullptr;
  };

  RuleSampler(const cases::Case<>& asked, const AnchorOptions& chosen)
      : subject(asked),
        options(chosen),
        rows_(asked.background.representatives()),
        random_(chosen.seed, "anchor", chosen.execution.first_row),
        own_(asked.model.predict_all(asked.row)),
        decision_("anchor", own_.size(), chosen.output, chosen.cutoff),
        class_(decision_.class_of(own_.data())) {
    random_.shuffle(rows_);
  }

  /// Samples from here on are independent draws. Those below go through the background in turn, which suits a search.
  static constexpr Index first_fresh = Index{1} << 40;

  const cases::Case<>& subject;
  const AnchorOptions& options;

  [[nodiscard]] Index own_class() const { return class_; }
  [[nodiscard]] Index rows_left() const { return options.budget - subject.model.rows_used(); }
  [[nodiscard]] const List<Index>& representatives() const { return rows_; }
  [[nodiscard]] Random random() const { return random_.fork(-1); }

  [[nodiscard]] bool row_obeys(Index row, const Clause& clause) const {
    const cases::Unit& unit = subject.units[clause.unit];
    return unit.is_one_hot ? subject.shares_value(unit, row)
                           : clause.condition.holds(subject.background.rows()(row, clause.condition.feature));
  }

  [[nodiscard]] bool sample_obeys(Index sample, const Clause& clause) const {
    return row_obeys(row_of(sample), clause);
  }

  [[nodiscard]] List<Index> covered(const Rule& rule, List<Index> rows) const {
    for (const Clause& clause : rule.clauses) {
      Index kept = 0;
      for (const Index row : rows) {
        rows[kept] = row;
        kept += static_cast<Index>(row_obeys(row, clause));
      }
      rows.resize(kept);
    }
    return rows;
  }

  [[nodiscard]] List<Outcome> run(const Rule& rule, const List<Trial>& trials) const {
    List<Redraw> redraws;
    for (const Clause& clause : rule.clauses) redraws.push_back(redraw_for(clause));
    return judge(trials.size(), [&](Index i, double* row) {
      const Trial& trial = trials[i];
      const Index source = row_of(trial.sample);
      subject.background.rows().copy_row(source, row);
      for (const Redraw& redraw : redraws) {
        if ((trial.extra == nullptr || trial.extra->unit != redraw.clause->unit) &&
            !row_obeys(source, *redraw.clause)) {
          force(redraw, trial.sample, row);
        }
      }
      if (trial.extra != nullptr && !row_obeys(source, *trial.extra)) {
        force(redraw_for(*trial.extra), trial.sample, row);
      }
    });
  }

  /// Of `count` samples from `first` on.
  [[nodiscard]] List<Outcome> run(const Rule& rule, Index first, Index count) const {
    List<Trial> trials;
    for (Index i = 0; i < count; ++i) trials.push_back({first + i});
    return run(rule, trials);
  }

  [[nodiscard]] List<Outcome> run_real(const List<Index>& rows) const {
    return judge(rows.size(), [&](Index i, double* row) { subject.background.rows().copy_row(rows[i], row); });
  }

  [[nodiscard]] static Index hits(const List<Outcome>& outcomes) {
    return std::count_if(outcomes.begin(), outcomes.end(), [](const Outcome& outcome) { return outcome.is_hit; });
  }

  /// The clause that keeps a category or a missing value, or else one without bounds yet.
  [[nodiscard]] Clause open_clause(Index u) const {
    const cases::Unit& unit = subject.units[u];
    const Index j = unit.column_in(subject.row);
    const double x = subject.row[j];
    if (std::isnan(x)) return {u, {j, ConditionKind::is_missing}};
    return {u, unit.is_categorical ? Condition{j, ConditionKind::equals, x - 1, x} : Condition{j}};
  }

 private:
  /// The background's values that obey a clause. If there are none, the case's own stands in.
  struct Redraw {
    const Clause* clause;
    std::span<const double> values;
  };

  [[nodiscard]] Index row_of(Index sample) const {
    return sample < first_fresh ? rows_[sample % rows_.size()]
                                : random_.fork(sample).below(subject.background.rows().rows());
  }

  [[nodiscard]] Redraw redraw_for(const Clause& clause) const {
    if (clause.condition.kind != ConditionKind::interval) return {&clause, {}};
    const List<double>& values = subject.background[clause.condition.feature].values;
    return {&clause,
            {std::upper_bound(values.begin(), values.end(), clause.condition.lower),
             std::upper_bound(values.begin(), values.end(), clause.condition.upper)}};
  }

  void force(const Redraw& redraw, Index sample, double* row) const {
    for (const Index j : subject.units[redraw.clause->unit].features) {
      row[j] =
          redraw.values.empty()
              ? subject.row[j]
              : redraw.values[static_cast<std::size_t>(random_.fork(sample).fork(j).below(std::ssize(redraw.values)))];
    }
  }

  LIMPID_DEFERRED
  [[nodiscard]] List<Outcome> judge(Index count, const std::function<void(Index, double*)>& write) const {
    List<Outcome> outcomes(count);
    count = std::min(count, rows_left());
    if (count <= 0) return outcomes;
    const Matrix answers = subject.model.predict_each(count, write, options.execution);
    for (Index i = 0; i < count; ++i) {
      const double* const outputs = answers.data() + i * answers.cols();
      outcomes[i] = {decision_.lead(outputs, class_), decision_.class_of(outputs) == class_};
    }
    return outcomes;
  }

  List<Index> rows_;
  Random random_;
  Matrix own_;
  cases::Decision decision_;
  Index class_;
};

}  // namespace limpid::detail::anchor
