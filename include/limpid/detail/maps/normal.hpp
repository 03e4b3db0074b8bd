#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <limpid/core/types.hpp>

// The standard normal quantile, by Wichura's algorithm AS 241 (1988), which is good to 16 digits.
namespace limpid::detail::maps {

/// A quotient of two polynomials, each with its highest coefficient first.
struct Rational {
  std::array<long double, 8> above;
  std::array<long double, 8> below;

  [[nodiscard]] long double at(long double x) const {
    long double numerator = 0;
    long double denominator = 0;
    for (const long double coefficient : above) numerator = numerator * x + coefficient;
    for (const long double coefficient : below) denominator = denominator * x + coefficient;
    return numerator / denominator;
  }
};

inline constexpr Rational quantile_centre{
    {2.5090809287301226727e+3L, 3.3430575583588128105e+4L, 6.7265770927008700853e+4L, 4.5921953931549871457e+4L,
     1.3731693765509461125e+4L, 1.9715909503065514427e+3L, 1.3314166789178437745e+2L, 3.3871328727963666080e+0L},
    {5.2264952788528545610e+3L, 2.8729085735721942674e+4L, 3.9307895800092710610e+4L, 2.1213794301586595867e+4L,
     5.3941960214247511077e+3L, 6.8718700749205790830e+2L, 4.2313330701600911252e+1L, 1}};
inline constexpr Rational quantile_shoulder{
    {7.74545014278341407640e-4L, 2.27238449892691845833e-2L, 2.41780725177450611770e-1L, 1.27045825245236838258e+0L,
     3.64784832476320460504e+0L, 5.76949722146069140550e+0L, 4.63033784615654529590e+0L, 1.42343711074968357734e+0L},
    {1.05075007164441684324e-9L, 5.47593808499534494600e-4L, 1.51986665636164571966e-2L, 1.48103976427480074590e-1L,
     6.89767334985100004550e-1L, 1.67638483018380384940e+0L, 2.05319162663775882187e+0L, 1}};
inline constexpr Rational quantile_tail{
    {2.01033439929228813265e-7L, 2.71155556874348757815e-5L, 1.24266094738807843860e-3L, 2.65321895265761230930e-2L,
     2.96560571828504891230e-1L, 1.78482653991729133580e+0L, 5.46378491116411436990e+0L, 6.65790464350110377720e+0L},
    {2.04426310338993978564e-15L, 1.42151175831644588870e-7L, 1.84631831751005468180e-5L, 7.86869131145613259100e-4L,
     1.48753612908506148525e-2L, 1.36929880922735805310e-1L, 5.99832206555887937690e-1L, 1}};

/// Returns the value below which the distribution has this share. It works in long double, because in double the
/// result would fall by a bit here and there as the share rises, and no threshold could then stand for it.
[[nodiscard]] inline double normal_quantile(double share) {
  constexpr long double centre_reach = 0.425L;  // These three are where the paper's pieces meet or are centred.
  constexpr long double shoulder_start = 1.6L;
  constexpr long double tail_start = 5;
  if (!(share >= 0 && share <= 1)) return missing;
  if (share == 0 || share == 1) return share == 0 ? -infinity : infinity;
  const long double offset = share - 0.5L;
  if (std::abs(offset) <= centre_reach) {
    return static_cast<double>(offset * quantile_centre.at(centre_reach * centre_reach - offset * offset));
  }
  const long double depth = std::sqrt(-std::log(static_cast<long double>(std::min(share, 1 - share))));
  const long double size =
      depth <= tail_start ? quantile_shoulder.at(depth - shoulder_start) : quantile_tail.at(depth - tail_start);
  return static_cast<double>(offset < 0 ? -size : size);
}

}  // namespace limpid::detail::maps
