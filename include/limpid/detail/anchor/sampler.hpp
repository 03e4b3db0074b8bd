#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/anchor/axis.hpp>
#include <limpid/detail/cases/decision.hpp>

// Makes the samples of a rule, and asks the model about them.
namespace limpid::detail::anchor {

/// What the model made of one sample. A sample beyond the budget keeps these defaults, and so counts as a miss.
struct Outcome {
  double lead = -infinity;  ///< The lead of the case's class.
  bool is_hit = false;
};

[[nodiscard]] inline Index count_hits(const List<Outcome>& outcomes) {
  Index hits = 0;
  for (const Outcome& outcome : outcomes) hits += static_cast<Index>(outcome.is_hit);
  return hits;
}

[[nodiscard]] inline Index count_misses(const List<Outcome>& outcomes) {
  return outcomes.size() - count_hits(outcomes);
}

/// One sample to predict under a rule.
struct Trial {
  Index sample = 0;
  const Clause* extra = nullptr;  ///< If given, it holds too, in place of the rule's own clause on its variable.
};

/// Samples from this number on are independent draws from the background. Those below go through its representatives
/// in turn, which gives a search less noise. No search gets near this many.
inline constexpr Index first_fresh_sample = Index{1} << 40;

/// The class that a rule must keep.
struct KeptClass {
  cases::Decision decision;
  Index own = 0;
};

/// Forces background rows to obey rules, and predicts them within the budget. A sample's number fixes its background
/// row and every value that is redrawn, so the same sample under two rules differs only where it must.
LIMPID_DEFERRED
class RuleSampler {
 public:
  /// `subject` and `execution` must outlive it. `budget` counts all of the subject's predictions.
  RuleSampler(const cases::ExplainedCase<>& subject, const KeptClass& kept, Index budget, Random random,
              const Execution& execution)
      : subject_(subject),
        kept_(kept),
        budget_(budget),
        execution_(execution),
        representatives_(subject.background.representatives()),
        random_(random) {
    random_.shuffle(representatives_);
    for (cases::Holding& holding : cases::holdings_of(subject))
      axes_.emplace_back(subject, axes_.size(), std::move(holding));
  }

  [[nodiscard]] const cases::ExplainedCase<>& subject() const { return subject_; }
  [[nodiscard]] const Axis<>& axis(Index v) const { return axes_[v]; }
  [[nodiscard]] const List<Index>& representatives() const { return representatives_; }
  [[nodiscard]] Index rows_left() const { return budget_ - subject_.model.rows_used(); }

  /// Returns random numbers for the search itself. No sample has the number -1, so they are apart from the samples'.
  [[nodiscard]] Random search_random() const { return random_.fork(-1); }

  /// Returns whether a sample's background row obeys the clause as it is, so that forcing it would change nothing.
  [[nodiscard]] bool sample_obeys(Index sample, const Clause& clause) const {
    return row_obeys(row_of(sample), clause);
  }

  /// Returns those of the background's `rows` that obey the rule as they are.
  [[nodiscard]] List<Index> covered(const Rule& rule, List<Index> rows) const {
    for (const Clause& clause : rule.clauses) {
      // Every row is written and only the count depends on the test, which leaves no branch to mispredict.
      Index kept = 0;
      for (const Index row : rows) {
        rows[kept] = row;
        kept += static_cast<Index>(row_obeys(row, clause));
      }
      rows.resize(kept);
    }
    return rows;
  }

  /// Returns the outcome of each trial.
  [[nodiscard]] List<Outcome> run(const Rule& rule, const List<Trial>& trials) const {
    List<Redraw> redraws;
    for (const Clause& clause : rule.clauses) redraws.push_back(redraw_for(clause));
    return predict(trials.size(), [&](Index i, double* row) { write_trial(trials[i], redraws, row); });
  }

  /// Returns the outcomes of `count` samples from `first` on.
  [[nodiscard]] List<Outcome> run(const Rule& rule, Index first, Index count) const {
    List<Trial> trials(count);
    for (Index i = 0; i < count; ++i) trials[i].sample = first + i;
    return run(rule, trials);
  }

  /// Returns the outcomes of rows of the background as they are.
  [[nodiscard]] List<Outcome> run_real(const List<Index>& rows) const {
    return predict(rows.size(), [&](Index i, double* row) { subject_.background.rows().copy_row(rows[i], row); });
  }

 private:
  /// The background's values that obey a clause. If there are none, or it is no interval, the case's own stands in.
  struct Redraw {
    const Clause* clause = nullptr;
    std::span<const double> values{};
  };

  [[nodiscard]] Index row_of(Index sample) const {
    if (sample < first_fresh_sample) return representatives_[sample % representatives_.size()];
    return random_.fork(sample).below(subject_.background.row_count());
  }

  [[nodiscard]] bool row_obeys(Index row, const Clause& clause) const {
    const cases::Variable& variable = subject_.variables[clause.variable];
    if (variable.is_one_hot) return subject_.shares_value(variable, row);
    return clause.condition.holds(subject_.background.rows()(row, clause.condition.feature));
  }

  [[nodiscard]] Redraw redraw_for(const Clause& clause) const {
    if (!clause.is_interval()) return {.clause = &clause};
    const List<double>& values = axes_[clause.variable].values();
    return {.clause = &clause,
            .values = {std::upper_bound(values.begin(), values.end(), clause.condition.lower),
                       std::upper_bound(values.begin(), values.end(), clause.condition.upper)}};
  }

  /// Writes the trial's background row, and redraws each variable in which it breaks a clause.
  void write_trial(const Trial& trial, const List<Redraw>& redraws, double* row) const {
    const Index source = row_of(trial.sample);
    subject_.background.rows().copy_row(source, row);
    for (const Redraw& redraw : redraws) {
      const bool is_replaced = trial.extra != nullptr && trial.extra->variable == redraw.clause->variable;
      if (!is_replaced && !row_obeys(source, *redraw.clause)) force(redraw, trial.sample, row);
    }
    if (trial.extra != nullptr && !row_obeys(source, *trial.extra)) force(redraw_for(*trial.extra), trial.sample, row);
  }

  void force(const Redraw& redraw, Index sample, double* row) const {
    for (const Index j : subject_.variables[redraw.clause->variable].columns) {
      if (redraw.values.empty()) {
        row[j] = subject_.row[j];
      } else {
        const Index drawn = random_.fork(sample).fork(j).below(std::ssize(redraw.values));
        row[j] = redraw.values[static_cast<std::size_t>(drawn)];
      }
    }
  }

  /// Predicts as many of `count` rows as the budget allows. `write(i, row)` makes one.
  [[nodiscard]] List<Outcome> predict(Index count, const std::function<void(Index, double*)>& write) const {
    List<Outcome> outcomes(count);
    const Index affordable = std::min(count, rows_left());
    if (affordable <= 0) return outcomes;
    const Matrix answers = subject_.model.predict_each(affordable, write, execution_);
    for (Index i = 0; i < affordable; ++i) {
      const double* const outputs = answers.data() + i * answers.cols();
      outcomes[i] = {.lead = kept_.decision.lead(outputs, kept_.own),
                     .is_hit = kept_.decision.class_of(outputs) == kept_.own};
    }
    return outcomes;
  }

  const cases::ExplainedCase<>& subject_;
  KeptClass kept_;
  Index budget_;
  const Execution& execution_;
  List<Index> representatives_;  // They are in random order.
  Random random_;
  List<Axis<>> axes_;  // There is one for each variable.
};

}  // namespace limpid::detail::anchor
