#pragma once
#include <limpid/detail/lime/controls.hpp>
#include <limpid/detail/lime/regression.hpp>
#include <limpid/detail/lime/term_products.hpp>

namespace limpid::detail::lime {

/// Returns terms that span the controls. Only the hinges of one curve are much alike, and they follow each other, so
/// each control is made orthogonal to the few before it. The iteration then needs no more steps than without them.
LIMPID_DEFERRED
[[nodiscard]] List<Term> as_terms(const Controls<>& controls, Index samples) {
  constexpr Index block_rows = 128;  // The rows are made a block at a time, so that they are read from the cache.
  constexpr double least_new_share = 1e-9;  // Of a control's squares. With less, the earlier ones span it.
  List<List<double>> columns(controls.size(), List<double>(samples));
  math::PaddedTable block(block_rows, controls.size());
  for (Index first = 0; first < samples; first += block_rows) {
    const Index count = std::min(block_rows, samples - first);
    controls.write(first, count, block, 0);
    for (Index c = 0; c < columns.size(); ++c) {
      for (Index i = 0; i < count; ++i) columns[c][first + i] = block(i, c);
    }
  }

  List<Term> terms;
  List<double> squares;
  for (List<double>& column : columns) {
    double spanned = 0;
    for (Index t = std::max<Index>(0, terms.size() + 1 - std::ssize(octiles)); t < terms.size(); ++t) {
      const double along = dot(terms[t], column) / squares[t];
      add_multiple(terms[t], -along, column);
      spanned += along * along * squares[t];
    }
    Term term{.dense = dense(std::move(column))};
    const double left = sum_of_squares(term, samples);
    if (left <= least_new_share * spanned) continue;
    terms.push_back(std::move(term));
    squares.push_back(left);
  }
  return terms;
}

/// Solves a regression on many terms by conjugate gradients, each scaled by its own sum of squares. The terms
/// were drawn independently, so with k samples for each, every step divides the squared error by about k.
LIMPID_DEFERRED
class IterativeSolver {
 public:
  IterativeSolver(const Regression& regression, List<Index> terms)
      : regression_(regression),
        terms_(std::move(terms)),
        controls_(as_terms(Controls<>(regression.samples, terms_), regression.samples.samples())),
        coefficients_(columns(), 0.0),
        direction_(columns(), 0.0),
        residuals_(regression.samples.changes),
        scratch_(residuals_.size()) {
    for (Index i = 0; i < columns(); ++i) {
      const double squares = centred_squares(term(i)) + regression_.ridge;
      scales_.push_back(squares > 0 ? 1 / squares : 0);
    }
  }

  /// Iterates, and returns whether the coefficients have settled.
  [[nodiscard]] bool solve() {
    constexpr Index most_steps = 2000;   // Even samples need under 100. A narrow kernel's weights may need many more.
    constexpr double exact_fit = 1e-22;  // The share of the squared error that is left when the model is linear.
    constexpr double negligible_gain = 0.01;  // In the squared error of one sample, which is a coefficient's own noise.
    const double first_error = regression_.centre(residuals_);
    for (Index step = 0; step < most_steps; ++step) {
      const double steepness = turn();
      if (steepness == 0) return true;
      const double gain = advance(steepness);
      const double error = regression_.centre(residuals_);
      if (error <= exact_fit * first_error) return true;
      if (gain <= negligible_gain * error / static_cast<double>(residuals_.size())) return true;
    }
    return false;
  }

  /// Returns a coefficient for every term of the samples, which is 0 for those that were left out.
  [[nodiscard]] List<double> coefficients() const {
    List<double> all(regression_.samples.terms.size(), 0.0);
    for (Index i = 0; i < terms_.size(); ++i) all[terms_[i]] = coefficients_[i];
    return all;
  }

 private:
  /// The regression's columns are the terms, and then the controls.
  [[nodiscard]] Index columns() const { return terms_.size() + controls_.size(); }
  [[nodiscard]] const Term& term(Index i) const {
    return i < terms_.size() ? regression_.samples.terms[terms_[i]] : controls_[i - terms_.size()];
  }

  /// Returns the weighted sum of a term's squares about its mean.
  [[nodiscard]] double centred_squares(const Term& column) {
    if (regression_.is_even) {
      constexpr double least_share = 1e-6;  // A smaller difference of the two sums would be too much rounding.
      const double squares = sum_of_squares(column, scratch_.size());
      const double centred = squares - math::square(dot(column, regression_.weights)) / regression_.total_weight;
      if (centred > least_share * squares) return centred;
    }
    column.write(0, scratch_.size(), scratch_.data(), 1);
    return regression_.centre(scratch_);
  }

  /// Chooses the next direction, and returns the scaled square of the gradient.
  double turn() {
    for (Index n = 0; n < scratch_.size(); ++n) scratch_[n] = regression_.weights[n] * residuals_[n];
    List<double> downhill(columns());
    double steepness = 0;
    for (Index i = 0; i < columns(); ++i) {
      const double gradient = dot(term(i), scratch_) - regression_.ridge * coefficients_[i];
      downhill[i] = scales_[i] * gradient;
      steepness += downhill[i] * gradient;
    }
    const double kept = last_steepness_ > 0 ? steepness / last_steepness_ : 0;
    for (Index i = 0; i < columns(); ++i) direction_[i] = downhill[i] + kept * direction_[i];
    last_steepness_ = steepness;
    return steepness;
  }

  /// Goes to the lowest point along the direction, and returns by how much the penalised error fell.
  double advance(double steepness) {
    std::fill(scratch_.begin(), scratch_.end(), 0.0);
    double curvature = 0;
    for (Index i = 0; i < columns(); ++i) {
      add_multiple(term(i), direction_[i], scratch_);
      curvature += regression_.ridge * direction_[i] * direction_[i];
    }
    curvature += regression_.centre(scratch_);
    const double length = curvature > 0 ? steepness / curvature : 0;
    for (Index i = 0; i < columns(); ++i) coefficients_[i] += length * direction_[i];
    for (Index n = 0; n < scratch_.size(); ++n) residuals_[n] -= length * scratch_[n];
    return length * steepness;
  }

  const Regression& regression_;
  List<Index> terms_;
  List<Term> controls_;
  List<double> scales_;
  List<double> coefficients_;
  List<double> direction_;
  List<double> residuals_;  // Their weighted mean is kept at 0, which stands in for the intercept.
  List<double> scratch_;    // It has a number for each sample.
  double last_steepness_ = 0;
};

}  // namespace limpid::detail::lime
