#pragma once
#include <limpid/detail/cases/decision.hpp>
#include <limpid/detail/counterfactual/space.hpp>

namespace limpid::detail::counterfactual {

/// How a candidate fared.
struct Verdict {
  /// How far it is past the target's near edge, so that it can overshoot a range. -infinity if it was not predicted.
  double lead = -infinity;
  bool meets_target = false;
  double output = missing;
};

/// One unit's new value.
struct Move {
  Index unit;
  double value;
};

/// What every search works through: the space, the target, and the model within its budget.
LIMPID_DEFERRED
class Problem {
 public:
  Problem(const cases::Case<>& asked, const CounterfactualOptions& chosen)
      : subject(asked),
        options(checked(chosen)),
        space(asked, chosen),
        before(predict_row(asked.row)),
        decision_(asked.model.function(), before.size(), chosen.output, chosen.cutoff),
        own_class_(decision_.class_of(before.data())) {
    if (options.target_class) {
      checked_index(subject.model.function(), "target_class", *options.target_class, decision_.classes());
    }
    if (options.range && decision_.is_by_largest()) {
      fail(subject.model.function(), "the model has ", before.size(),
           " outputs; say with `output` which one the range is about");
    }
    last_row = options.budget - 1;
  }

  const cases::Case<>& subject;
  const CounterfactualOptions& options;
  Space<> space;
  List<double> before;
  Index last_row = 0;  ///< Searches stop when the model has had this many; the answer needs one more.

  [[nodiscard]] Index rows_left() const { return std::max<Index>(0, last_row - subject.model.rows_used()); }
  [[nodiscard]] const cases::Decision& decision() const { return decision_; }

  /// The class that counts as the target for these outputs: the caller's, or the best one that is not the case's.
  [[nodiscard]] Index target_class(const double* outputs) const {
    if (options.target_class) return *options.target_class;
    Index best = own_class_ == 0 ? 1 : 0;
    for (Index k = 0; decision_.is_by_largest() && k < decision_.classes(); ++k) {
      best = k != own_class_ && outputs[k] > outputs[best] ? k : best;
    }
    return best;
  }

  /// A class must be reached strictly, so that the answer holds whichever side a tie is given to.
  [[nodiscard]] Verdict judge(const double* outputs) const {
    const double value = outputs[decision_.is_by_largest() ? target_class(outputs) : decision_.output()];
    if (!options.range) {
      const double lead = decision_.lead(outputs, target_class(outputs)) - options.margin;
      return {lead, lead > 0, value};
    }
    const double above_lower = value - options.range->lower - options.margin;
    const double below_upper = options.range->upper - value - options.margin;
    const bool must_fall =
        before[decision_.output()] > options.range->upper - options.margin || above_lower == infinity;
    return {std::min(must_fall ? below_upper : above_lower, 1e100), above_lower >= 0 && below_upper >= 0, value};
  }

  [[nodiscard]] List<Verdict> try_states(const List<State>& states) const {
    return try_rows(states.size(), [&](Index i, double* row) { space.write(states[i], row); });
  }

  [[nodiscard]] Verdict try_state(const State& state) const { return try_states({state})[0]; }

  /// Each move alone.
  [[nodiscard]] List<Verdict> try_moves(const State& from, const List<Move>& moves) const {
    cases::Point start(subject.features());
    space.write(from, start.data());
    return try_rows(moves.size(), [&](Index i, double* row) {
      std::copy(start.begin(), start.end(), row);
      space.write_unit(moves[i].unit, moves[i].value, row);
    });
  }

  LIMPID_DEFERRED
  [[nodiscard]] List<double> predict_row(const cases::Point& row) const {
    const Matrix answer = subject.model.predict_all(row);
    return {answer.data(), answer.data() + answer.size()};
  }

 private:
  const CounterfactualOptions& checked(const CounterfactualOptions& given) const {
    const char* const function = subject.model.function();
    if (!std::isfinite(given.cutoff)) fail(function, "the cutoff is ", given.cutoff);
    if (given.range && (given.target_class || !(given.range->lower <= given.range->upper))) {
      fail(function, "a range needs lower <= upper, and no target_class beside it");
    }
    require_at_least(function, "margin", given.margin, 0);
    require_at_least(function, "max_changes", given.max_changes, 0);
    require_at_least(function, "budget", given.budget, 3);
    require_at_least(function, "change_cost", given.change_cost, 0);
    require_at_least(function, "near_data", given.near_data, 0);
    static_cast<void>(subject.model.columns(given.candidates));
    if (!given.labels.empty()) require_one_per_row(function, "labels", given.labels, subject.background.rows().rows());
    return given;  // NOLINT(bugprone-return-const-ref-from-parameter): it outlives the problem.
  }

  /// Those beyond the budget, and those whose derived features break a constraint, get no verdict.
  LIMPID_DEFERRED
  [[nodiscard]] List<Verdict> try_rows(Index count, const std::function<void(Index, double*)>& write) const {
    List<Verdict> verdicts(count);
    List<char> is_allowed(std::min(count, rows_left()));
    if (is_allowed.empty()) return verdicts;
    const auto write_and_derive = [&](Index i, double* row) {
      write(i, row);
      is_allowed[i] = static_cast<char>(space.derive(row));
    };
    const Matrix answers = subject.model.predict_each(is_allowed.size(), write_and_derive, options.execution);
    for (Index i = 0; i < is_allowed.size(); ++i) {
      if (is_allowed[i] != 0) verdicts[i] = judge(answers.data() + i * answers.cols());
    }
    return verdicts;
  }

  cases::Decision decision_;
  Index own_class_;
};

}  // namespace limpid::detail::counterfactual
