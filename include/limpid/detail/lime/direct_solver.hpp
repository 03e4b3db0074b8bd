#pragma once
#include <limpid/detail/lime/controls.hpp>
#include <limpid/detail/lime/dense_columns.hpp>
#include <limpid/detail/lime/regression.hpp>
#include <limpid/detail/math/least_squares.hpp>

namespace limpid::detail::lime {

/// Solves a regression on some of its terms from the cross products of its columns, which are in this order: the
/// intercept, those terms, the controls, and the changes as the target.
LIMPID_DEFERRED
class DirectSolver {
 public:
  DirectSolver(const Regression& regression, List<Index> terms)
      : regression_(regression),
        samples_(regression.samples),
        terms_(std::move(terms)),
        controls_(samples_, terms_),
        problem_{cross_products(), target_column(), regression.ridge} {}

  /// Fits the terms of the chosen players. It returns a coefficient for every term of the samples, and 0 for the
  /// others.
  [[nodiscard]] List<double> solve(const List<char>& is_chosen) const {
    List<Index> columns = fixed_columns();
    for (Index i = 0; i < terms_.size(); ++i) {
      if (is_chosen[player_of(i)] != 0) columns.push_back(term_column(i));
    }
    const List<double> solution = problem_.solve(columns);
    List<double> coefficients(samples_.terms.size(), 0.0);
    for (Index i = 0; i < terms_.size(); ++i) coefficients[terms_[i]] = solution[term_column(i)];
    return coefficients;
  }

  /// Takes the candidate that lowers the squared error most, until there are `count`, and returns a flag for each
  /// player. A player's terms are all but unrelated, so their gains add up.
  [[nodiscard]] List<char> select_forward(const List<char>& is_candidate, Index count) const {
    math::ForwardSelection<> selection(problem_);
    for (const Index column : fixed_columns()) selection.add(column);
    List<char> is_chosen(is_candidate.size(), 0);
    List<double> gains(is_candidate.size());
    for (Index chosen = 0; chosen < count; ++chosen) {
      for (Index p = 0; p < gains.size(); ++p) gains[p] = is_candidate[p] != 0 && is_chosen[p] == 0 ? 0 : -infinity;
      for (Index i = 0; i < terms_.size(); ++i) gains[player_of(i)] += selection.gain(term_column(i));
      const Index best = std::max_element(gains.begin(), gains.end()) - gains.begin();
      is_chosen[best] = 1;
      for (Index i = 0; i < terms_.size(); ++i) {
        if (player_of(i) == best) selection.add(term_column(i));
      }
    }
    return is_chosen;
  }

 private:
  static constexpr Index intercept_column = 0;
  [[nodiscard]] static Index term_column(Index i) { return 1 + i; }
  [[nodiscard]] Index first_control_column() const { return 1 + terms_.size(); }
  [[nodiscard]] Index target_column() const { return first_control_column() + controls_.size(); }
  [[nodiscard]] Index player_of(Index i) const { return samples_.terms[terms_[i]].player; }

  /// Returns the columns of the intercept and the controls, which every fit has.
  [[nodiscard]] List<Index> fixed_columns() const {
    List<Index> columns{intercept_column};
    for (Index control = first_control_column(); control < target_column(); ++control) columns.push_back(control);
    return columns;
  }

  /// Completes a row that holds a sample's offsets and controls, and multiplies it by the square root of the sample's
  /// weight.
  void complete_row(Index sample, double* row) const {
    const Index target = target_column();
    row[intercept_column] = 1;
    row[target] = samples_.changes[sample];
    if (const double root = std::sqrt(regression_.weights[sample]); root != 1) {
      std::transform(row, row + target + 1, row, [root](double x) { return x * root; });
    }
  }

  [[nodiscard]] math::CrossProducts cross_products() const {
    constexpr Index block_rows = 128;  // The rows are made a block at a time, so that they are used from the cache.
    const Index columns = target_column() + 1;
    math::CrossProducts gram(columns, columns, math::Cells::upper_triangle);
    math::PaddedTable block(block_rows, columns);
    List<DenseColumn> dense;
    for (Index i = 0; i < terms_.size(); ++i) {
      const DenseValues& values = samples_.terms[terms_[i]].dense;
      if (!values.empty()) dense.push_back({.values = values.data(), .column = term_column(i)});
    }
    List<Index> written(terms_.size(), 0);  // For each term, how many of its sparse offsets lie in earlier blocks.
    for (Index first = 0; first < samples_.samples(); first += block_rows) {
      const Index count = std::min(block_rows, samples_.samples() - first);
      if (dense.size() < terms_.size()) std::fill(block.row(0), block.row(count), 0.0);
      simd::dispatch(simd::widest_simd(), WriteColumns{dense, first, count, block.row(0), block.stride()});
      for (Index i = 0; i < terms_.size(); ++i) {
        const SparseValues& sparse = samples_.terms[terms_[i]].sparse;
        Index at = written[i];
        for (; at < sparse.size() && sparse.samples[at] < first + count; ++at) {
          block.row(sparse.samples[at] - first)[term_column(i)] += sparse.values[at];
        }
        written[i] = at;
      }
      controls_.write(first, count, block, first_control_column());
      for (Index n = 0; n < count; ++n) complete_row(first + n, block.row(n));
      gram.add(block, block, count);
    }
    return gram;
  }

  const Regression& regression_;
  const Neighbourhood& samples_;
  List<Index> terms_;
  Controls<> controls_;
  math::RidgeProblem problem_;
};

}  // namespace limpid::detail::lime
