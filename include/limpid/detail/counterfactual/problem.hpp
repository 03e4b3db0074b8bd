#pragma once
#include <limpid/detail/counterfactual/margin_guide.hpp>
#include <limpid/detail/counterfactual/search_space.hpp>
#include <limpid/detail/counterfactual/target.hpp>
#include <limpid/detail/trees/float32.hpp>

// counterfactual_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::counterfactual {

/// Everything that one search works with: what may change, what must be reached, and the model within a budget. All
/// that it refers to must outlive it.
LIMPID_DEFERRED
struct Problem {
  const cases::ExplainedCase<>& subject;
  const SearchSpace<>& space;
  const Target& target;
  const List<double>& before;  ///< The case's outputs.
  const Execution& execution;
  Index row_limit = 0;        ///< The search ends once the model has predicted this many rows in the whole call.
  bool tries_floats = false;  ///< Each row must also meet the target once its values are rounded to float.
  bool may_guess = true;      ///< If its scans find nothing, the default search goes on to random candidates.
  bool is_hasty = false;      ///< The default search ends with the first round that has an answer.
  bool keeps_limits = true;   ///< A row that breaks a limit gets no verdict.
  const MarginGuide<>* guide = nullptr;  ///< If there is one, it judges the rows.

  /// Returns the target with the rounding that holds for this row.
  [[nodiscard]] Target target_at(const cases::Point& row) const {
    return guide != nullptr ? guide->target_at(row) : target;
  }

  /// Returns how many more rows can be tried.
  [[nodiscard]] Index rows_left() const {
    return std::max<Index>(0, row_limit - subject.model.rows_used()) / (tries_floats ? 2 : 1);
  }

  [[nodiscard]] List<Verdict> try_candidates(const List<Candidate>& candidates) const {
    return try_rows(candidates.size(), [&](Index i, double* row) { space.write(candidates[i], row); });
  }

  /// Returns a verdict for each move, made alone from the candidate `from` as `SearchSpace::make` does.
  [[nodiscard]] List<Verdict> try_moves(const Candidate& from, const List<Move>& moves) const {
    cases::Point start(subject.features());
    space.write(from, start.data());
    return try_rows(moves.size(), [&](Index i, double* row) {
      if (space.may_push(moves[i].variable)) return space.write(space.after(from, moves[i]), row);
      std::copy(start.begin(), start.end(), row);
      space.write_move(moves[i], row);
    });
  }

  [[nodiscard]] Verdict try_move(const Candidate& from, const Move& move) const { return try_moves(from, {move})[0]; }

  /// Predicts as many of `count` rows as the budget allows. `write(i, row)` makes one, without its derived features.
  /// It always returns `count` verdicts, of which those beyond the budget are not known.
  [[nodiscard]] List<Verdict> try_rows(Index count, const std::function<void(Index, double*)>& write) const {
    List<Verdict> verdicts(count);
    const Index affordable = std::min(count, rows_left());
    if (affordable == 0) return verdicts;
    List<char> is_allowed(affordable);
    const auto write_and_derive = [&](Index i, double* row) {
      write(i, row);
      is_allowed[i] = static_cast<char>(space.derive(row) && (!keeps_limits || space.row_obeys_limits(row)));
    };
    const auto predict = [&](const std::function<void(Index, double*)>& make) {
      return guide != nullptr ? guide->predict_each(affordable, make, execution)
                              : subject.model.predict_each(affordable, make, execution);
    };
    const auto judge = [&](const Matrix& answers, Index i) {
      const double* const row = answers.data() + i * answers.cols();
      return guide != nullptr ? guide->judge(row) : target.judge(row);
    };
    const Matrix answers = predict(write_and_derive);
    for (Index i = 0; i < affordable; ++i) {
      if (is_allowed[i] != 0) verdicts[i] = judge(answers, i);
    }
    if (!tries_floats) return verdicts;

    const auto write_floats = [&](Index i, double* row) {
      write_and_derive(i, row);
      for (Index j = 0; j < subject.features(); ++j) row[j] = trees::to_float32(row[j]);
    };
    const Matrix rounded = predict(write_floats);
    for (Index i = 0; i < affordable; ++i) {
      const Verdict verdict = judge(rounded, i);
      if (verdicts[i].meets_target && !verdict.meets_target) verdicts[i] = verdict;
    }
    return verdicts;
  }
};

}  // namespace limpid::detail::counterfactual
