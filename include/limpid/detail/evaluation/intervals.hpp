#pragma once
#include <limpid/detail/maps/normal.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/validation/interval.hpp>

// Confidence intervals for weighted rows. chief_metric.hpp has those of the metric that sums a model up.
//
// The rows are taken for independent draws, and their weights for sampling weights: only their ratios matter, and
// unequal ones widen an interval. A parameter `z` sets the confidence, as the normal quantile that gives it.
namespace limpid::detail::evaluation {

/// This gives 95% confidence.
inline constexpr double usual_z = 1.959963984540054;

/// Returns the z at which this many intervals all hold, but for the chance `risk` (Bonferroni).
[[nodiscard]] inline double widened_z(Index comparisons, double risk = 0.05) {
  return -maps::normal_quantile(risk / 2 / static_cast<double>(std::max<Index>(1, comparisons)));
}

/// Returns the quantile of Student's t that matches `z` (Abramowitz and Stegun, 26.7.5). At 95% it is within 1% from
/// two degrees of freedom on.
[[nodiscard]] inline double student_quantile(double z, double freedom) {
  const double s = z * z;
  const double first = (s + 1) / 4;
  const double second = ((5 * s + 16) * s + 3) / 96;
  const double third = (((3 * s + 19) * s + 17) * s - 15) / 384;
  const double fourth = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160;
  return z * (1 + (first + (second + (third + fourth / freedom) / freedom) / freedom) / freedom);
}

/// A figure with its standard error, which is NaN if the rows are too few to give one.
struct Estimate {
  double value = missing;
  double error = missing;
  double freedom = infinity;  ///< The degrees of freedom of `error`.

  /// Returns how far the interval reaches to either side.
  [[nodiscard]] double reach(double z = usual_z) const { return error * student_quantile(z, std::max(1.0, freedom)); }

  [[nodiscard]] Interval interval(double z = usual_z) const { return {value, value - reach(z), value + reach(z)}; }
};

/// Returns Wilson's interval of a share, which holds near 0 and 1 too. With weights, `rows` is their effective number.
[[nodiscard]] inline Interval wilson(double share, double rows, double z = usual_z) {
  if (!(rows > 0) || std::isnan(share)) return {};
  share = std::clamp(share, 0.0, 1.0);
  const double pull = z * z / rows;
  const double centre = (share + pull / 2) / (1 + pull);
  const double reach = std::sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
  return {share, std::clamp(centre - reach, 0.0, share), std::clamp(centre + reach, share, 1.0)};
}

/// A weighted mean, to which rows are added one by one. It is NaN while there are none.
class Mean {
 public:
  void add(double value, double weight = 1) {
    if (rows_++ == 0) origin_ = value;
    const double offset = value - origin_;
    weight_ += weight;
    sum_ += weight * offset;
    squared_weights_ += weight * weight;
    cross_ += weight * weight * offset;
    squares_ += math::square(weight * offset);
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] double weight() const { return weight_; }
  [[nodiscard]] double value() const { return rows_ > 0 ? origin_ + sum_ / weight_ : missing; }

  /// Returns how many rows of equal weight would be as informative (Kish, 1965).
  [[nodiscard]] double effective_rows() const { return rows_ > 0 ? weight_ * weight_ / squared_weights_ : 0; }

  [[nodiscard]] Estimate estimate() const {
    if (rows_ < 2) return {.value = value()};
    const double offset = sum_ / weight_;
    const double scatter = std::max(0.0, squares_ - 2 * offset * cross_ + offset * offset * squared_weights_);
    const double freedom = effective_rows() - 1;
    return {.value = value(), .error = std::sqrt(scatter * (1 + 1 / freedom)) / weight_, .freedom = freedom};
  }

  [[nodiscard]] Interval interval(double z = usual_z) const { return estimate().interval(z); }

  /// Returns the interval for values that are all 0 or 1.
  [[nodiscard]] Interval share(double z = usual_z) const { return wilson(value(), effective_rows(), z); }

 private:
  Index rows_ = 0;
  double origin_ = 0;  // Values are counted from the first, so that large ones do not cancel in the sums of squares.
  double weight_ = 0;
  double sum_ = 0;
  double squared_weights_ = 0;
  double cross_ = 0;
  double squares_ = 0;
};

/// Returns a - b, for figures from different rows (Welch, 1947).
[[nodiscard]] inline Estimate difference(const Estimate& a, const Estimate& b) {
  const double error = std::hypot(a.error, b.error);
  const auto doubt = [&](const Estimate& part) { return std::pow(part.error / error, 4) / part.freedom; };
  return {.value = a.value - b.value, .error = error, .freedom = error > 0 ? 1 / (doubt(a) + doubt(b)) : infinity};
}

/// Returns a - b, for figures from different rows, at the confidence of their own intervals, which may be lopsided
/// (Newcombe, 1998).
[[nodiscard]] inline Interval difference(const Interval& a, const Interval& b) {
  const double value = a.value - b.value;
  return {value, value - std::hypot(a.value - a.lower, b.upper - b.value),
          value + std::hypot(a.upper - a.value, b.value - b.lower)};
}

/// Returns a / b in the same way, for figures that cannot be negative (Donner and Zou, 2012). It is NaN if b is 0, and
/// has no upper end if the interval of b reaches 0.
[[nodiscard]] inline Interval ratio(const Interval& a, const Interval& b) {
  if (!(b.value > 0)) return {};
  // An end is the ratio r at which the interval of a - r * b just reaches 0, which is a root of a quadratic.
  const double product = a.value * b.value;
  const auto term = [](double value, double end) { return std::max(end, 0.0) * (2 * value - std::max(end, 0.0)); };
  const auto root = [&](double a_end, double b_end) {
    return product + std::sqrt(std::max(product * product - term(a.value, a_end) * term(b.value, b_end), 0.0));
  };
  return {a.value / b.value, a.value > 0 ? term(a.value, a.lower) / root(a.lower, b.upper) : 0,
          root(a.upper, b.lower) / term(b.value, b.lower)};
}

/// Returns a 95% interval at the confidence of a larger `z`, roughly: each side grows in proportion.
[[nodiscard]] inline Interval widened(const Interval& usual, double z) {
  const double growth = z / usual_z;
  return {usual.value, usual.value - growth * (usual.value - usual.lower),
          usual.value + growth * (usual.upper - usual.value)};
}

}  // namespace limpid::detail::evaluation
