#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/maps/normal.hpp>
#include <limpid/detail/math/link_functions.hpp>
#include <limpid/detail/trees/float32.hpp>
#include <limpid/models/value_map.hpp>
#include <numbers>

// This engine works with `ValueMap`s.
//
//   apply.hpp  applies them, in the order of operations of NumPy, SciPy and scikit-learn
//   check.hpp  says what is wrong with one; everything else takes maps that have passed it
//   shape.hpp  says where one rises and falls
//
// Outside its domain a map gives NaN, as a logarithm does for a negative value.
namespace limpid::detail::maps {

/// Returns a product that has been rounded, so that the compiler cannot fuse it with the addition that follows.
[[nodiscard]] inline double rounded_product(double a, double b) {
  const volatile double product = a * b;
  return product;
}

[[nodiscard]] inline double affine(const ValueMap& map, double x) {
  const List<double>& n = map.numbers;
  if (n[2] == 0 && !std::isnan(x)) return n[3];  // An overflow times 0 would be NaN.
  return rounded_product((x - n[0]) / n[1], n[2]) + n[3];
}

/// What is known of the order of a lookup's keys.
enum class Keys { any, sorted };

/// The order of sorted keys, in which NaN comes last.
[[nodiscard]] inline bool key_precedes(double a, double b) { return !std::isnan(a) && !(a >= b); }

/// Sorts a lookup's keys, so that it can be applied with `Keys::sorted`. Any other map stays as it is.
LIMPID_DEFERRED
void sort_keys(ValueMap& map) {
  if (map.kind != MapKind::lookup || std::is_sorted(map.from.begin(), map.from.end(), key_precedes)) return;
  const ValueMap given = map;
  List<Index> order = first_indices(given.from.size());
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return key_precedes(given.from[a], given.from[b]); });
  for (Index i = 0; i < order.size(); ++i) {
    map.from[i] = given.from[order[i]];
    map.to[i] = given.to[order[i]];
  }
}

/// Returns the position of the key `x`, or the number of keys. Keys that are 0, 1, 2, ... need no search.
[[nodiscard]] inline Index key_position(const List<double>& keys, double x, Keys order) {
  if (x >= 0 && x < static_cast<double>(keys.size()) && keys[static_cast<Index>(x)] == x) return static_cast<Index>(x);
  const auto is_key = [x](double key) { return is_same_value(key, x); };
  if (order == Keys::any) return std::find_if(keys.begin(), keys.end(), is_key) - keys.begin();
  const auto found = std::lower_bound(keys.begin(), keys.end(), x, key_precedes);
  return found != keys.end() && is_key(*found) ? found - keys.begin() : keys.size();
}

[[nodiscard]] inline Index count_at_most(const List<double>& rising, double x) {
  return std::upper_bound(rising.begin(), rising.end(), x) - rising.begin();
}

/// Returns the height at `x` of the line from knot `start` to knot `end`. Rounding may not take it past the end, where
/// it would break the order of the values.
[[nodiscard]] inline double along_line(const ValueMap& map, Index start, Index end, double x) {
  if (x == map.from[start]) return map.to[start];
  const double slope = (map.to[end] - map.to[start]) / (map.from[end] - map.from[start]);
  const double height = rounded_product(slope, x - map.from[start]) + map.to[start];
  return std::clamp(height, std::min(map.to[start], map.to[end]), std::max(map.to[start], map.to[end]));
}

/// Returns how near to its first or last knot a line counts as having reached it.
[[nodiscard]] inline double end_reach(const ValueMap& map) { return map.numbers.empty() ? 0 : map.numbers[0]; }

[[nodiscard]] inline double interpolated(const ValueMap& map, double x) {
  if (x - end_reach(map) < map.from.front()) return map.to.front();
  if (x + end_reach(map) > map.from.back() || x == map.from.back()) return map.to.back();
  const Index start = count_at_most(map.from, x) - 1;
  return along_line(map, start, start + 1, x);
}

/// Takes the mean of the line as it is drawn from the left and from the right, which differ at a tie.
[[nodiscard]] inline double quantile_share(const ValueMap& map, double x) {
  if (x - end_reach(map) < map.from.front() || x == map.from.front()) return map.to.front();
  if (x + end_reach(map) > map.from.back() || x == map.from.back()) return map.to.back();
  const Index left = count_at_most(map.from, x) - 1;
  const Index right = map.from[left] < x ? left + 1 : count_at_most(map.from, std::nextafter(x, -infinity));
  return (along_line(map, left, left + 1, x) + along_line(map, right, right - 1, x)) / 2;
}

[[nodiscard]] inline double box_cox(double x, double lambda) {
  constexpr double least_lambda = 1e-19;  // Below this, SciPy takes the limit.
  return std::abs(lambda) < least_lambda ? std::log(x) : std::expm1(lambda * std::log(x)) / lambda;
}

[[nodiscard]] inline double inverse_box_cox(double x, double lambda) {
  return lambda == 0 ? std::exp(x) : std::exp(std::log1p(lambda * x) / lambda);
}

/// Yeo and Johnson's transform of a negative value is the mirror image of this one, with 2 - lambda.
[[nodiscard]] inline double yeo_johnson_half(double size, double lambda) {
  if (std::abs(lambda) < std::numeric_limits<double>::epsilon()) return std::log1p(size);
  return std::expm1(lambda * std::log1p(size)) / lambda;
}

[[nodiscard]] inline double inverse_yeo_johnson_half(double size, double lambda) {
  if (std::abs(lambda) < std::numeric_limits<double>::epsilon()) return std::exp(size) - 1;
  const double base = rounded_product(size, lambda) + 1;
  return base < 0 ? missing : std::pow(base, 1 / lambda) - 1;
}

/// NumPy has exact ways for the usual exponents. Both zeros give one answer, since no split can tell them apart.
[[nodiscard]] inline double power(double x, double exponent) {
  if (x == 0) x = 0;
  if (exponent == 2) return x * x;
  if (exponent == 0.5) return std::sqrt(x);
  return exponent == -1 ? 1 / x : std::pow(x, exponent);
}

/// Returns what the map makes of one value.
LIMPID_DEFERRED
[[nodiscard]] double mapped(const ValueMap& map, double x, Keys keys = Keys::any) {
  const List<double>& n = map.numbers;
  if (std::isnan(x) && map.kind != MapKind::replace && map.kind != MapKind::lookup) return missing;
  switch (map.kind) {
    case MapKind::affine: return affine(map, x);
    case MapKind::clip: return std::clamp(x, n[0], n[1]);
    case MapKind::replace: return is_same_value(x, n[0]) ? n[1] : x;
    case MapKind::lookup: {
      const Index position = key_position(map.from, x, keys);
      return position < map.to.size() ? map.to[position] : n[0];
    }
    case MapKind::bins: return static_cast<double>(count_at_most(map.from, x));
    case MapKind::interpolate: return interpolated(map, x);
    case MapKind::quantile: return quantile_share(map, x);
    case MapKind::log: return std::log(x);
    case MapKind::log1p: return std::log1p(x);
    case MapKind::log2: return std::log2(x);
    case MapKind::log10: return std::log10(x);
    case MapKind::exp: return std::exp(x);
    case MapKind::expm1: return std::expm1(x);
    case MapKind::power: return power(x, n[0]);
    case MapKind::sigmoid: return math::sigmoid(x);
    case MapKind::logit: return std::log(x / (1 - x));
    case MapKind::normal_quantile: return normal_quantile(x);
    case MapKind::normal_share: return std::erfc(-x / std::numbers::sqrt2) / 2;
    case MapKind::box_cox: return box_cox(x, n[0]);
    case MapKind::inverse_box_cox: return inverse_box_cox(x, n[0]);
    case MapKind::yeo_johnson: return x >= 0 ? yeo_johnson_half(x, n[0]) : -yeo_johnson_half(-x, 2 - n[0]);
    case MapKind::inverse_yeo_johnson:
      return x >= 0 ? inverse_yeo_johnson_half(x, n[0]) : -inverse_yeo_johnson_half(-x, 2 - n[0]);
    case MapKind::to_float32: return trees::to_float32(x);
  }
  return missing;
}

/// Returns what the maps make of one value, in turn.
LIMPID_DEFERRED
[[nodiscard]] double mapped(std::span<const ValueMap> maps, double x) {
  for (const ValueMap& map : maps) x = mapped(map, x);
  return x;
}

/// Maps `count` values in place, which lie `stride` apart. The cheap kinds have loops of their own.
LIMPID_DEFERRED
void map_all(const ValueMap& map, double* values, Index count, Index stride = 1, Keys keys = Keys::any) {
  const auto each = [=](auto function) {
    for (Index i = 0; i < count; ++i) values[i * stride] = function(values[i * stride]);
  };
  if (map.kind == MapKind::affine) {
    each([&map](double x) { return affine(map, x); });
  } else if (map.kind == MapKind::replace) {
    each([marker = map.numbers[0], value = map.numbers[1]](double x) { return is_same_value(x, marker) ? value : x; });
  } else if (map.kind == MapKind::lookup && map.from.size() == 1) {
    const std::array<double, 2> answers{map.numbers[0], map.to[0]};
    each([key = map.from[0], &answers](double x) { return answers[is_same_value(x, key) ? 1 : 0]; });
  } else {
    each([&map, keys](double x) { return mapped(map, x, keys); });
  }
}

/// Does the same for several maps in turn.
LIMPID_DEFERRED
void map_all(std::span<const ValueMap> maps, double* values, Index count, Index stride = 1) {
  for (const ValueMap& map : maps) map_all(map, values, count, stride);
}

}  // namespace limpid::detail::maps
