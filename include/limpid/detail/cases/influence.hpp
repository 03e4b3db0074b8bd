#pragma once
#include <limpid/core/random.hpp>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/cases/explained_case.hpp>

// Finds the variables that matter, for searches that cannot afford to try them all.
namespace limpid::detail::cases {

/// Predicts a walk from one background row to another. Step 0 is the row `from`, and each further step also takes the
/// next variable of `order` from the row `to`. It returns a row of outputs for each step.
LIMPID_DEFERRED
[[nodiscard]] Matrix predict_walk(const ExplainedCase<>& subject, Index from, Index to, const List<Index>& order) {
  const DataView& rows = subject.background.rows();
  const Index features = subject.features();
  return subject.model.predict_made(order.size() + 1, [&](Index first_step, Matrix& batch) {
    rows.copy_row(from, batch.data());
    Index taken = 0;
    for (Index i = 0; i < batch.rows(); ++i) {
      double* const row = batch.data() + i * features;
      if (i > 0) std::copy_n(row - features, features, row);
      for (; taken < first_step + i; ++taken) {
        for (const Index j : subject.variables[order[taken]].columns) row[j] = rows(to, j);
      }
    }
  });
}

/// Returns all variables by how far they move the model's outputs, furthest first. The measure is the absolute change
/// at a variable's step of random walks, which is also what mean absolute SHAP values are built from.
LIMPID_DEFERRED
[[nodiscard]] List<Index> by_influence(const ExplainedCase<>& subject, Index rows_left, Random random) {
  // More walks rank more reliably, and leave fewer rows for the search itself. They get a quarter of them at most.
  constexpr Index most_walks = 32;
  const Index count = subject.variables.size();
  const Index walks = std::min(most_walks, rows_left / 4 / (count + 1));

  List<double> influence(count, 0.0);
  List<Index> order = first_indices(count);
  for (Index walk = 0; walk < walks; ++walk) {
    const Index from = random.below(subject.background.row_count());
    const Index to = random.below(subject.background.row_count());
    random.shuffle(order);
    const Matrix answers = predict_walk(subject, from, to, order);
    for (Index step = 0; step < count; ++step) {
      const double* const before = answers.data() + step * answers.cols();
      const double* const after = before + answers.cols();
      for (Index k = 0; k < answers.cols(); ++k) influence[order[step]] += std::abs(after[k] - before[k]);
    }
  }
  return largest(influence, count);
}

}  // namespace limpid::detail::cases
