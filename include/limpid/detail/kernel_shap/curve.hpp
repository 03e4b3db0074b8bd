#pragma once
#include <limpid/detail/kernel_shap/curve_kernels.hpp>
#include <limpid/detail/kernel_shap/regression.hpp>

// Many models are a link on top of a score that is nearly a sum. Most of their residual is then a *curve*: a function
// of the one number u.s, where u are the linear coefficients. Taking that out costs a few passes over the pairs.
namespace limpid::detail::kernel_shap {

/// An odd function of the angle a = u.s, for a scaled u: a multiple of a, plus multiples of sin(a), sin(2a) and so on.
/// Sines are used because their Shapley values have a closed form.
LIMPID_DEFERRED
class Curve {
 public:
  /// Fits it to the odd parts by weighted least squares. `direction` is u at any scale, and must not be all zeros.
  /// `angles` has u.s for each pair, at the same scale.
  Curve(const KernelRegression<>& regression, const List<double>& odd_parts, List<double> direction,
        const List<double>& angles, simd::Simd simd = simd::widest_simd())
      : direction_(std::move(direction)), simd_(simd) {
    // Angles that nearly fill half a turn leave the sines least room to swing beyond the sample.
    constexpr double largest_angle = 3;
    static_assert(largest_angle <= largest_series_argument);
    const Index pairs = odd_parts.size();
    const double angle_of_everybody = math::sum(direction_);
    const double scale = largest_angle / std::max(largest_size(angles), std::abs(angle_of_everybody));
    for (double& entry : direction_) entry *= scale;

    math::PaddedTable table(curve_rows, pairs + 1);  // The full coalition comes last, with a weight of 0.
    std::transform(angles.begin(), angles.end(), table.row(angle_row), [=](double angle) { return scale * angle; });
    table.row(angle_row)[pairs] = scale * angle_of_everybody;
    std::copy(odd_parts.begin(), odd_parts.end(), table.row(odd_part_row));
    std::copy(regression.weights().begin(), regression.weights().end(), table.row(weight_row));
    simd::dispatch(simd_, WriteSines{table});

    math::PaddedTable system(curve_terms, curve_terms + 1);
    simd::dispatch(simd_, WriteNormalEquations{.table = table, .system = system});
    // The values also count coalitions at angles that no pair has. Without this, the sines could grow large, cancel at
    // the pairs and be far off there, which no residual would show.
    constexpr double damping = 1e-5;
    for (Index k = 1; k < curve_terms; ++k) system.row(k)[k] += damping * system(0, 0);
    math::factorise(system);
    multiples_ = math::solve_column(system, curve_terms);

    at_pairs_.resize(table.stride());
    simd::dispatch(simd_, SumTerms{.table = table, .multiples = multiples_.data(), .out = at_pairs_.data()});
    of_everybody_ = at_pairs_[pairs];
    at_pairs_.resize(pairs);
  }

  [[nodiscard]] const List<double>& at_pairs() const { return at_pairs_; }
  [[nodiscard]] double of_everybody() const { return of_everybody_; }

  /// Returns the curve's Shapley values. The rule has `curve_quadrature_points`.
  [[nodiscard]] List<double> values(const math::Quadrature& rule) const {
    assert(rule.points.size() == curve_quadrature_points);
    List<double> values(direction_.size(), 0.0);
    add_multiple(values, 2 * multiples_[0], direction_);
    List<Turn> steps;
    for (const double angle : direction_) steps.push_back({.cosine = std::cos(angle), .sine = std::sin(angle)});
    List<Turn> turns(steps.size());
    for (Index k = 1; k < curve_terms; ++k) {
      for (Index j = 0; j < turns.size(); ++j) turns[j] = turns[j].plus(steps[j]);
      simd::dispatch(simd_, AddValuesOfSine{.turns = turns, .multiple = multiples_[k], .rule = rule, .values = values});
    }
    // They add up but for the quadrature's error, which is taken from all alike.
    const double excess = (math::sum(values) - 2 * of_everybody_) / static_cast<double>(values.size());
    for (double& value : values) value -= excess;
    return values;
  }

 private:
  List<double> direction_;
  simd::Simd simd_;
  List<double> multiples_;
  List<double> at_pairs_;
  double of_everybody_ = 0;
};

/// Shapley values, with what the fit behind them leaves of each odd part.
struct ValuesAndResiduals {
  List<double> values{};
  List<double> residuals{};
  bool has_curve = false;
};

/// Returns the values of a curve plus the regression's of what it leaves, or those of `linear` if no curve helps.
/// What the regression finds beside the curve corrects the direction, and the curve is fitted again.
LIMPID_DEFERRED
[[nodiscard]] ValuesAndResiduals fit_with_curve(const KernelRegression<>& regression, const List<double>& odd_parts,
                                                double of_everybody, const LinearFit& linear,
                                                const math::Quadrature& rule) {
  constexpr Index most_fits = 8;
  // The values' relative squared error is about the loss's share of the odd parts, times players / pairs. Below this it
  // is far under any that is reported.
  constexpr double negligible_error = 5e-6;
  const double negligible_loss = negligible_error * weighted_squares(regression.weights(), odd_parts) *
                                 math::ratio(odd_parts.size(), linear.coefficients.size());
  constexpr double most_loss_share = 0.7;  // Chance alone gains a few hundredths, and never this much.
  LinearFit rest = linear;
  std::optional<Curve<>> curve;
  List<double> direction = linear.coefficients;
  List<double> angles = linear.fitted;
  double loss = weighted_squares(regression.weights(), linear.residuals);
  for (Index fits = 0; fits < most_fits && loss > negligible_loss && sum_of_squares(direction) > 0; ++fits) {
    Curve<> next(regression, odd_parts, direction, angles);
    List<double> left = odd_parts;
    add_multiple(left, -1, next.at_pairs());
    LinearFit beside = regression.fit(std::move(left), of_everybody - next.of_everybody());
    const double next_loss = weighted_squares(regression.weights(), beside.residuals);
    if (!(next_loss < most_loss_share * loss)) break;
    add_multiple(direction, 1, beside.coefficients);
    add_multiple(angles, 1, beside.fitted);
    loss = next_loss;
    rest = std::move(beside);
    curve = std::move(next);
  }
  List<double> values = curve ? curve->values(rule) : List<double>(direction.size(), 0.0);
  add_multiple(values, 2, rest.coefficients);
  return {.values = std::move(values), .residuals = std::move(rest.residuals), .has_curve = curve.has_value()};
}

}  // namespace limpid::detail::kernel_shap
