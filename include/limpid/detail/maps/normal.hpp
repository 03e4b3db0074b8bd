#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <limpid/core/types.hpp>

// The standard normal quantile, by Wichura's algorithm AS 241 (1988), which is good to 16 digits.
namespace limpid::detail::maps {

/// A quotient of two polynomials, each with its highest coefficient first.
struct Rational {
  std::array<double, 8> above;
  std::array<double, 8> below;

  [[nodiscard]] double at(double x) const {
    double numerator = 0;
    double denominator = 0;
    for (const double coefficient : above) numerator = numerator * x + coefficient;
    for (const double coefficient : below) denominator = denominator * x + coefficient;
    return numerator / denominator;
  }
};

inline constexpr Rational quantile_centre{
    {2.5090809287301226727e+3, 3.3430575583588128105e+4, 6.7265770927008700853e+4, 4.5921953931549871457e+4,
     1.3731693765509461125e+4, 1.9715909503065514427e+3, 1.3314166789178437745e+2, 3.3871328727963666080e+0},
    {5.2264952788528545610e+3, 2.8729085735721942674e+4, 3.9307895800092710610e+4, 2.1213794301586595867e+4,
     5.3941960214247511077e+3, 6.8718700749205790830e+2, 4.2313330701600911252e+1, 1}};
inline constexpr Rational quantile_shoulder{
    {7.74545014278341407640e-4, 2.27238449892691845833e-2, 2.41780725177450611770e-1, 1.27045825245236838258e+0,
     3.64784832476320460504e+0, 5.76949722146069140550e+0, 4.63033784615654529590e+0, 1.42343711074968357734e+0},
    {1.05075007164441684324e-9, 5.47593808499534494600e-4, 1.51986665636164571966e-2, 1.48103976427480074590e-1,
     6.89767334985100004550e-1, 1.67638483018380384940e+0, 2.05319162663775882187e+0, 1}};
inline constexpr Rational quantile_tail{
    {2.01033439929228813265e-7, 2.71155556874348757815e-5, 1.24266094738807843860e-3, 2.65321895265761230930e-2,
     2.96560571828504891230e-1, 1.78482653991729133580e+0, 5.46378491116411436990e+0, 6.65790464350110377720e+0},
    {2.04426310338993978564e-15, 1.42151175831644588870e-7, 1.84631831751005468180e-5, 7.86869131145613259100e-4,
     1.48753612908506148525e-2, 1.36929880922735805310e-1, 5.99832206555887937690e-1, 1}};

/// Returns the paper's quantile for a share above 0, and up to about a half.
[[nodiscard]] inline double lower_quantile(double share) {
  constexpr double centre_reach = 0.425;  // These three are where the paper's pieces meet or are centred.
  constexpr double shoulder_start = 1.6;
  constexpr double tail_start = 5;
  const double offset = share - 0.5;
  if (offset >= -centre_reach) return offset * quantile_centre.at(centre_reach * centre_reach - offset * offset);
  const double depth = std::sqrt(-std::log(share));
  return depth <= tail_start ? -quantile_shoulder.at(depth - shoulder_start) : -quantile_tail.at(depth - tail_start);
}

/// Returns the value below which the distribution has this share. It never falls as the share rises, or no threshold
/// could stand for it. The formula's rounding does make it fall by a bit here and there, so it is only asked at the
/// points of a grid, and straight lines join them. Not every platform has a wider type that would hide the rounding.
[[nodiscard]] inline double normal_quantile(double share) {
  // With shares of this many bits, a step rises far more than any rounding, and a line's error is far less than one.
  constexpr int grid_bits = 33;
  if (!(share >= 0 && share <= 1)) return missing;
  if (share == 0 || share == 1) return share == 0 ? -infinity : infinity;
  int exponent = 0;
  const double place = std::ldexp(std::frexp(std::min(share, 1 - share), &exponent), grid_bits);
  const double point = std::floor(place);
  const auto at = [&](double steps) { return lower_quantile(std::ldexp(steps, exponent - grid_bits)); };
  const double lower = std::lerp(at(point), at(point + 1), place - point);
  return share > 0.5 ? -lower : lower;
}

}  // namespace limpid::detail::maps
