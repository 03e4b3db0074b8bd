#pragma once
#include <array>
#include <limpid/detail/kernel_shap/regression.hpp>
#include <limpid/detail/math/quadrature.hpp>

// Many models are a link on top of a score that is nearly a sum. Most of their residual is then a *curve*: a function
// of the one number u.s, where u are the linear coefficients. Taking that out costs a few passes over the pairs.
namespace limpid::detail::kernel_shap {

/// An odd function of the angle a = u.s, for a scaled u: a multiple of a, plus multiples of sin(a), sin(2a) and so on.
/// Sines are used because their Shapley values have a closed form.
LIMPID_DEFERRED
class Curve {
 public:
  /// Fits it to the odd parts by weighted least squares. `direction` is u at any scale, and must not be all zeros.
  Curve(const KernelRegression<>& regression, const List<double>& odd_parts, List<double> direction)
      : direction_(std::move(direction)) {
    // Angles that nearly fill half a turn leave the sines least room to swing beyond the sample.
    constexpr double largest_angle = 3;
    List<double> angles = regression.pairs().table().times(direction_);
    angles.push_back(math::sum(direction_));  // The full coalition comes last, with a weight of 0.
    double largest = 0;
    for (const double angle : angles) largest = std::max(largest, std::abs(angle));
    for (double& entry : direction_) entry *= largest_angle / largest;

    math::PaddedTable terms(angles.size(), terms_count + 1);
    math::PaddedTable weighted(angles.size(), terms_count);
    for (Index n = 0; n < angles.size(); ++n) write_terms(angles[n] * (largest_angle / largest), terms.row(n));
    for (Index n = 0; n < odd_parts.size(); ++n) {
      const double weight = regression.weights()[n];
      double* const row = terms.row(n);
      row[terms_count] = odd_parts[n];
      std::transform(row, row + terms_count, weighted.row(n), [=](double term) { return weight * term; });
    }
    math::PaddedTable system(terms_count, terms_count + 1);
    simd::dispatch(simd::widest_simd(),
                   math::AddCrossProducts{
                       .a = weighted, .b = terms, .rows = odd_parts.size(), .cells = math::Cells::all, .out = system});
    // The values also count coalitions at angles that no pair has. Without this, the sines could grow large, cancel at
    // the pairs and be far off there, which no residual would show.
    constexpr double damping = 1e-5;
    for (Index k = 1; k < terms_count; ++k) system.row(k)[k] += damping * system(0, 0);
    math::factorise(system);
    multiples_ = math::solve_column(system, terms_count);

    at_pairs_.resize(angles.size());
    for (Index n = 0; n < angles.size(); ++n) {
      at_pairs_[n] = std::inner_product(multiples_.begin(), multiples_.end(), terms.row(n), 0.0);
    }
    of_everybody_ = at_pairs_.back();
    at_pairs_.pop_back();
  }

  [[nodiscard]] const List<double>& at_pairs() const { return at_pairs_; }
  [[nodiscard]] double of_everybody() const { return of_everybody_; }

  /// Returns the curve's Shapley values.
  [[nodiscard]] List<double> values() const {
    const math::Quadrature rule = math::gauss_legendre(quadrature_points);
    List<double> values(direction_.size(), 0.0);
    add_multiple(values, 2 * multiples_[0], direction_);
    for (Index k = 1; k < terms_count; ++k) add_multiple(values, multiples_[k], values_of_sine(k, rule));
    // They add up but for the quadrature's error, which is taken from all alike.
    const double excess = (math::sum(values) - 2 * of_everybody_) / static_cast<double>(values.size());
    for (double& value : values) value -= excess;
    return values;
  }

 private:
  static constexpr Index terms_count = 8;  // The angle and seven sines follow the usual links to about a thousandth.

  /// This many are exact for 32 players. With more, they still resolve the three turns that the last sine makes.
  static constexpr std::size_t quadrature_points = 16;

  static void write_terms(double angle, double* terms) {
    const double twice_cosine = 2 * std::cos(angle);
    terms[0] = angle;
    terms[1] = std::sin(angle);
    terms[2] = twice_cosine * terms[1];
    for (Index k = 3; k < terms_count; ++k) terms[k] = twice_cosine * terms[k - 1] - terms[k - 2];
  }

  /// sin(k u.s) is the imaginary part of the product of cos(k u_j) + i s_j sin(k u_j). So a player's value is
  /// 2 sin(k u_j) times the integral, over x in [0, 1], of the real part of the others' product with x for every sign.
  /// The product is taken once over all players, and each divides its own factor out.
  [[nodiscard]] List<double> values_of_sine(Index k, const math::Quadrature& rule) const {
    std::array<double, quadrature_points> x{};
    std::array<double, quadrature_points> real{};
    std::array<double, quadrature_points> imaginary{};
    std::copy(rule.points.begin(), rule.points.end(), x.begin());
    std::copy(rule.weights.begin(), rule.weights.end(), real.begin());
    List<double> cosines(direction_.size());
    List<double> values(direction_.size());
    for (Index j = 0; j < values.size(); ++j) {
      const double angle = static_cast<double>(k) * direction_[j];
      const double cosine = std::cos(angle);
      const double sine = std::sin(angle);
      for (std::size_t q = 0; q < quadrature_points; ++q) {
        const double next_real = real[q] * cosine - imaginary[q] * x[q] * sine;
        imaginary[q] = imaginary[q] * cosine + real[q] * x[q] * sine;
        real[q] = next_real;
      }
      cosines[j] = cosine;
      values[j] = sine;
    }
    for (Index j = 0; j < values.size(); ++j) {
      const double cosine = cosines[j];
      const double sine = values[j];
      double integral = 0;
      for (std::size_t q = 0; q < quadrature_points; ++q) {
        integral += (real[q] * cosine + imaginary[q] * x[q] * sine) / (cosine * cosine + math::square(x[q] * sine));
      }
      values[j] = 2 * sine * integral;
    }
    return values;
  }

  List<double> direction_;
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
                                                double of_everybody, const LinearFit& linear) {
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
  double loss = weighted_squares(regression.weights(), linear.residuals);
  for (Index fits = 0; fits < most_fits && loss > negligible_loss && sum_of_squares(direction) > 0; ++fits) {
    Curve<> next(regression, odd_parts, direction);
    List<double> left = odd_parts;
    add_multiple(left, -1, next.at_pairs());
    LinearFit beside = regression.fit(std::move(left), of_everybody - next.of_everybody());
    const double next_loss = weighted_squares(regression.weights(), beside.residuals);
    if (!(next_loss < most_loss_share * loss)) break;
    add_multiple(direction, 1, beside.coefficients);
    loss = next_loss;
    rest = std::move(beside);
    curve = std::move(next);
  }
  List<double> values = curve ? curve->values() : List<double>(direction.size(), 0.0);
  add_multiple(values, 2, rest.coefficients);
  return {.values = std::move(values), .residuals = std::move(rest.residuals), .has_curve = curve.has_value()};
}

}  // namespace limpid::detail::kernel_shap
