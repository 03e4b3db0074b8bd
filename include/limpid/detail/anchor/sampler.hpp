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

/// A clause, ready to force samples. The ranks from `first` up to `last` are those of its axis's values that obey it.
/// If there are none, or it is no interval, the case's own value stands in.
struct Forcing {
  const Clause* clause = nullptr;  ///< Null leaves the variable free.
  Index first = 0;
  Index last = 0;
};

/// One sample to predict with a tighter clause, which alters it.
struct Trial {
  Index sample = 0;
  const double* row = nullptr;  ///< The sample as the rule so far forces it.
  const Forcing* tighter = nullptr;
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

  /// The clause may be null, and must outlive the result.
  [[nodiscard]] Forcing forcing(const Clause* clause) const {
    if (clause == nullptr || !clause->is_interval()) return {.clause = clause};
    const List<double>& values = axes_[clause->variable].values();
    return {.clause = clause,
            .first = math::count_up_to(values, clause->condition.lower),
            .last = math::count_up_to(values, clause->condition.upper)};
  }

  /// Returns whether a sample may differ between two clauses on one variable. If not, its outcome carries over.
  [[nodiscard]] bool differs(Index sample, const Forcing& a, const Forcing& b) const {
    const Index source = row_of(sample);
    const bool a_forces = a.clause != nullptr && !row_obeys(source, *a.clause);
    const bool b_forces = b.clause != nullptr && !row_obeys(source, *b.clause);
    if (!a_forces || !b_forces) return a_forces != b_forces;
    const Random stream = random_.fork(sample);
    const Index j = a.clause->condition.feature;
    return !is_same_value(redrawn(a, stream, j), redrawn(b, stream, j));
  }

  /// Returns those of the background's `rows` that obey the rule as they are.
  [[nodiscard]] List<Index> covered(const Rule& rule, List<Index> rows) const {
    for (const Clause& clause : rule.clauses) {
      const Condition& condition = clause.condition;
      if (subject_.variables[clause.variable].is_one_hot || !condition.missing_values.empty()) {
        keep_rows(rows, [&](Index row) { return row_obeys(row, clause); });
        continue;
      }
      // The usual case reads a local condition and a table of known layout, which keeps the loop in registers.
      const Condition plain{
          .feature = condition.feature, .kind = condition.kind, .lower = condition.lower, .upper = condition.upper};
      subject_.background.rows().visit([&](const auto value) {
        keep_rows(rows, [&](Index row) { return plain.holds(value(row, plain.feature)); });
      });
    }
    return rows;
  }

  /// Returns the samples as the rule forces them, a row for each.
  [[nodiscard]] Matrix rows_of(const Rule& rule, const List<Index>& samples) const {
    const List<Forcing> forcings = forcings_of(rule);
    Matrix rows(samples.size(), subject_.features());
    for (Index i = 0; i < samples.size(); ++i) write_sample(samples[i], forcings, rows.data() + i * rows.cols());
    return rows;
  }

  /// Returns the outcome of each trial.
  [[nodiscard]] List<Outcome> run(const List<Trial>& trials) const {
    return predict(trials.size(), [&](Index i, double* row) {
      std::copy_n(trials[i].row, subject_.features(), row);
      force(*trials[i].tighter, random_.fork(trials[i].sample), row);
    });
  }

  /// Returns the outcome of each sample under a rule.
  [[nodiscard]] List<Outcome> run(const Rule& rule, const List<Index>& samples) const {
    const List<Forcing> forcings = forcings_of(rule);
    List<Index> real_rows(samples.size(), no_row);
    const auto write = [&](Index i, double* row) { real_rows[i] = write_sample(samples[i], forcings, row); };
    List<Outcome> outcomes = predict(samples.size(), write);
    for (Index i = 0; i < samples.size(); ++i) {
      if (real_rows[i] != no_row) real_outcomes_.emplace_back(real_rows[i], outcomes[i]);
    }
    return outcomes;
  }

  /// Returns the outcomes of `count` samples from `first` on.
  [[nodiscard]] List<Outcome> run(const Rule& rule, Index first, Index count) const {
    List<Index> samples = first_indices(count);
    for (Index& sample : samples) sample += first;
    return run(rule, samples);
  }

  /// Returns how many of these distinct rows of the background are hits as they are. Those that have been a sample, and
  /// needed no forcing, are not predicted again.
  [[nodiscard]] Index count_real_hits(List<Index> rows) const {
    std::sort(rows.begin(), rows.end());
    List<char> is_known(rows.size(), 0);
    Index hits = 0;
    for (const auto& [row, outcome] : real_outcomes_) {
      const Index at = std::lower_bound(rows.begin(), rows.end(), row) - rows.begin();
      if (at == rows.size() || rows[at] != row || is_known[at] != 0) continue;
      is_known[at] = 1;
      hits += static_cast<Index>(outcome.is_hit);
    }
    List<Index> unknown;
    for (Index i = 0; i < rows.size(); ++i) {
      if (is_known[i] == 0) unknown.push_back(rows[i]);
    }
    const auto write = [&](Index i, double* row) { subject_.background.rows().copy_row(unknown[i], row); };
    return hits + count_hits(predict(unknown.size(), write));
  }

 private:
  static constexpr Index no_row = -1;

  /// Every row is written and only the count depends on the test, which leaves no branch to mispredict.
  template <class Test>
  static void keep_rows(List<Index>& rows, const Test& is_kept) {
    Index* end = rows.data();
    for (const Index row : rows) {
      *end = row;
      end += static_cast<Index>(is_kept(row));
    }
    rows.resize(end - rows.data());
  }

  [[nodiscard]] Index row_of(Index sample) const {
    if (sample < first_fresh_sample) return representatives_[sample % representatives_.size()];
    return random_.fork(sample).below(subject_.background.row_count());
  }

  [[nodiscard]] bool row_obeys(Index row, const Clause& clause) const {
    const cases::Variable& variable = subject_.variables[clause.variable];
    if (variable.is_one_hot) return subject_.shares_value(variable, row);
    return clause.condition.holds(subject_.background.rows()(row, clause.condition.feature));
  }

  /// Returns the value in column `j` of a sample that breaks the clause, from the sample's own `stream`.
  ///
  /// It is the first of a fixed series of draws from the whole column that obeys. So a sample keeps its value when a
  /// cut moves, unless the cut passes one of those draws, and most of a pool need not be predicted again.
  [[nodiscard]] double redrawn(const Forcing& forcing, const Random& stream, Index j) const {
    constexpr Index most_draws = 12;  // After them a narrow interval is drawn from directly, which is just as uniform.
    const Index count = forcing.last - forcing.first;
    if (count <= 0) return subject_.row[j];
    const List<double>& values = axes_[forcing.clause->variable].values();
    Random draws = stream.fork(j);
    const Index tries = count * most_draws < values.size() ? 0 : most_draws;
    for (Index draw = 0; draw < tries; ++draw) {
      const Index rank = draws.below(values.size());
      if (rank >= forcing.first && rank < forcing.last) return values[rank];
    }
    return values[forcing.first + draws.below(count)];
  }

  [[nodiscard]] List<Forcing> forcings_of(const Rule& rule) const {
    List<Forcing> forcings;
    for (const Clause& clause : rule.clauses) forcings.push_back(forcing(&clause));
    return forcings;
  }

  void force(const Forcing& forcing, const Random& stream, double* row) const {
    for (const Index j : subject_.variables[forcing.clause->variable].columns) row[j] = redrawn(forcing, stream, j);
  }

  /// Writes the sample's background row, and redraws each variable in which it breaks a clause. It returns the number
  /// of that row if it breaks none, and otherwise `no_row`.
  Index write_sample(Index sample, const List<Forcing>& forcings, double* row) const {
    const Index source = row_of(sample);
    const Random stream = random_.fork(sample);
    subject_.background.rows().copy_row(source, row);
    bool is_forced = false;
    for (const Forcing& forcing : forcings) {
      if (row_obeys(source, *forcing.clause)) continue;
      force(forcing, stream, row);
      is_forced = true;
    }
    return is_forced ? no_row : source;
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
  List<Axis<>> axes_;                                      // There is one for each variable.
  mutable List<std::pair<Index, Outcome>> real_outcomes_;  // The background rows that have been predicted as they are.
};

}  // namespace limpid::detail::anchor
