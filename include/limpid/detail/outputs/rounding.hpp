#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/detail/outputs/steps.hpp>
#include <numbers>

// Carries the error of a library that computes in float32 through output steps, which may be computed in float32 too.
namespace limpid::detail::outputs {

/// One rounding to float32 changes a number by at most this share of it.
inline constexpr double float32_roundoff = 0x1p-24;

/// A function in float32 errs by this share: two roundoffs for an exponential, and one each for a sum and a quotient.
inline constexpr double function_roundoff = 4 * float32_roundoff;

/// Past this argument, an exponential in float32 has overflowed.
inline constexpr double largest_exponent = 89;

/// No bound holds beside a pole, such as a logarithm's at 0. Those here hold for values at least this far from one.
inline constexpr double pole_distance = 1.0 / 64;

/// A number x may be off by `absolute + relative * |x|`.
struct Rounding {
  double absolute = 0;
  double relative = 0;

  [[nodiscard]] double at(double x) const { return absolute + relative * std::abs(x); }
};

/// What is known of the error of a value on its way through the maps.
struct Drift {
  Rounding rounding;
  /// For a probability, how far its log-odds may be off. That says more near 0 and 1, where a calibration is steepest.
  double log_odds = infinity;

  [[nodiscard]] double at(double x) const {
    if (log_odds == infinity) return rounding.at(x);
    return std::min(rounding.at(x), std::expm1(log_odds) * std::abs(x * (1 - x)) + rounding.relative * std::abs(x));
  }
};

/// A line through points changes most over a window that starts or ends at one of them.
LIMPID_DEFERRED
[[nodiscard]] Rounding rounding_of_line(const ValueMap& map, const Drift& drift) {
  double largest = 0;
  for (Index i = 0; i < map.from.size(); ++i) {
    for (const double side : {-1.0, 1.0}) {
      const double moved = maps::mapped(map, map.from[i] + side * drift.at(map.from[i]));
      largest = std::max(largest, std::abs(moved - map.to[i]));
    }
  }
  return {.absolute = largest, .relative = function_roundoff};
}

/// Returns the error of x to the power of `exponent`.
[[nodiscard]] inline Rounding rounding_of_power(double exponent, const Rounding& before) {
  const double size = std::abs(exponent);
  // From an exponent of 1 on, the slope is at most the exponent times 1 + |y|.
  if (exponent >= 1) return {size * before.absolute, size * before.at(1) + function_roundoff};
  return {.relative = size * (before.absolute / pole_distance + before.relative) + function_roundoff};
}

/// Returns the error of y = (1 + lambda x)^(1 / lambda) and of its kin, whose slope is |y|^(1 - lambda).
[[nodiscard]] inline Rounding rounding_of_inverse_transform(double lambda, const Rounding& before) {
  const double error = before.at(largest_exponent) + function_roundoff;
  const double beyond_linear = std::max({0.0, -lambda, lambda - 1});
  const double scaled = error * std::pow(pole_distance, -beyond_linear);
  return {.absolute = scaled, .relative = scaled};
}

LIMPID_DEFERRED
[[nodiscard]] Rounding rounding_after(const ValueMap& map, const Drift& drift) {
  constexpr double steepest_sigmoid = 0.25;
  constexpr double steepest_normal = 0.4;
  const Rounding& before = drift.rounding;
  switch (map.kind) {
    case MapKind::affine: {
      const double slope = std::abs(map.numbers[2] / map.numbers[1]);
      const double shifts = slope * std::abs(map.numbers[0]) + std::abs(map.numbers[3]);
      const double relative = before.relative + function_roundoff;
      return {.absolute = slope * before.absolute + relative * shifts, .relative = relative};
    }
    case MapKind::clip:
    case MapKind::replace: return before;
    case MapKind::to_float32: return {before.absolute, before.relative + 2 * float32_roundoff};
    case MapKind::lookup:
    case MapKind::bins: return {};  // They give exact numbers, so only what goes in could be cleared.
    case MapKind::interpolate:
    case MapKind::quantile: return rounding_of_line(map, drift);
    case MapKind::sigmoid: return {steepest_sigmoid * before.at(1), function_roundoff};
    case MapKind::normal_share: return {steepest_normal * before.at(1), function_roundoff};
    case MapKind::exp: return {.relative = std::expm1(before.at(largest_exponent)) + function_roundoff};
    case MapKind::expm1: return rounding_of_inverse_transform(0, before);
    case MapKind::inverse_box_cox:
    case MapKind::inverse_yeo_johnson: return rounding_of_inverse_transform(map.numbers[0], before);
    case MapKind::power: return rounding_of_power(map.numbers[0], before);
    case MapKind::box_cox:
    case MapKind::yeo_johnson: {
      const double error = drift.at(pole_distance) / pole_distance + function_roundoff;
      return {.absolute = error, .relative = error * std::max(1.0, std::abs(map.numbers[0]))};
    }
    case MapKind::logit:
      return {std::min(drift.log_odds, before.absolute / pole_distance) + before.relative / pole_distance,
              function_roundoff};
    case MapKind::normal_quantile: return {before.at(1) / pole_distance, function_roundoff};
    case MapKind::log:
    case MapKind::log1p:
    case MapKind::log2:
    case MapKind::log10: return {drift.at(pole_distance) / pole_distance / std::numbers::ln2, function_roundoff};
  }
  return {};
}

/// Returns the error after a balance. What is normalised is taken to add up to at least a half, as the probabilities of
/// classes do that were calibrated one by one.
[[nodiscard]] inline Rounding rounding_after(Balance balance, Index outputs, const Rounding& before) {
  constexpr double least_total = 0.5;
  const auto count = static_cast<double>(outputs);
  const double own = function_roundoff + count * float32_roundoff;
  if (balance == Balance::softmax) return {before.at(largest_exponent) / 2 + function_roundoff, own};
  if (balance == Balance::none) return before;
  // The share p moves by (1 - p) times its own error, and by p times those of the others.
  const double error = before.absolute / least_total;
  return {.absolute = error, .relative = std::max(0.0, count - 2) * error + 2 * before.relative + own};
}

/// Returns the error of every output after the steps, given that of every output before them.
LIMPID_DEFERRED
[[nodiscard]] Rounding rounding_after(const List<OutputStep>& steps, Index outputs, Drift drift) {
  if (drift.rounding.at(1) == 0) return {};
  for (const OutputStep& step : steps) {
    Rounding worst = step.maps.empty() ? drift.rounding : Rounding{};
    for (const List<ValueMap>& list : step.maps) {
      Drift own = drift;
      for (const ValueMap& map : list) {
        const bool keeps_value = map.kind == MapKind::to_float32 || map.kind == MapKind::clip;
        own.rounding = rounding_after(map, own);
        if (!keeps_value) own.log_odds = infinity;
      }
      worst = {std::max(worst.absolute, own.rounding.absolute), std::max(worst.relative, own.rounding.relative)};
    }
    drift = {.rounding = rounding_after(step.balance, outputs, worst)};
  }
  return drift.rounding;
}

}  // namespace limpid::detail::outputs
