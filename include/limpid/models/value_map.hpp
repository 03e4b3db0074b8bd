#pragma once
#include <algorithm>
#include <limpid/core/types.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/config.hpp>

namespace limpid {

/// The function that a `ValueMap` applies to a value x. The letters are its `numbers`, in order. A missing value stays
/// missing, except in `replace` and `lookup`. The two kinds of line may have a number a: whatever is nearer than that
/// to the first or the last `from` then gives the first or the last `to`.
enum class MapKind {
  affine,           ///< (x - a) / b * c + d, rounded after each operation.
  clip,             ///< x, held within [a, b].
  replace,          ///< b where x is the marker a, and otherwise x. A marker of NaN matches a missing value.
  lookup,           ///< `to[i]` where x is the key `from[i]`, and otherwise a. A key of NaN matches a missing value.
  bins,             ///< How many of the rising edges in `from` are at most x.
  interpolate,      ///< The line through the rising `from` and `to`, flat beyond them. The last of a tie counts.
  quantile,         ///< The same, with the middle of a tie's `to`; but the first `to` at the first `from`, and so last.
  log,              ///< The natural logarithm.
  log1p,            ///< log(1 + x).
  log2,             ///< The logarithm to base 2.
  log10,            ///< The logarithm to base 10.
  exp,              ///< exp(x).
  expm1,            ///< exp(x) - 1.
  power,            ///< x to the power a.
  sigmoid,          ///< 1 / (1 + exp(-x)).
  logit,            ///< log(x / (1 - x)).
  normal_quantile,  ///< The value below which the standard normal distribution has the share x.
  normal_share,     ///< The share of that distribution below x.
  box_cox,          ///< Box and Cox's transform with lambda a.
  inverse_box_cox,  ///< Its inverse.
  yeo_johnson,      ///< Yeo and Johnson's transform with lambda a.
  inverse_yeo_johnson,  ///< Its inverse.
  to_float32,           ///< The nearest float.
};

/// A function of one value, as plain data, so that it can be saved and folded into trees. The functions below make the
/// usual ones, and `{MapKind::log}` makes one that takes no numbers.
struct ValueMap {
  MapKind kind = MapKind::affine;  ///< It says which of the three lists are used.
  List<double> numbers{};          ///< The a, b, c and d of its formula, as far as it has them.
  List<double> from{};             ///< The keys of a `lookup`, the edges of `bins`, or the x of a line's points.
  List<double> to{};               ///< What each of `from` becomes. `bins` has none.

  /// NaN equals NaN here, since it stands for a missing value.
  bool operator==(const ValueMap& other) const {
    const auto same = [](const List<double>& a, const List<double>& b) {
      return std::equal(a.begin(), a.end(), b.begin(), b.end(), detail::is_same_value);
    };
    return kind == other.kind && same(numbers, other.numbers) && same(from, other.from) && same(to, other.to);
  }

  /// Puts `value` in the place of a missing one.
  [[nodiscard]] static ValueMap impute(double value) { return {MapKind::replace, {missing, value}}; }

  /// Gives 1 for a missing value, and otherwise 0.
  [[nodiscard]] static ValueMap is_missing() { return equals(missing); }

  /// Gives 1 for this value or category code, and otherwise 0: one column of a one-hot encoding.
  [[nodiscard]] static ValueMap equals(double value) { return {MapKind::lookup, {0}, {value}, {1}}; }

  /// Gives (x - mean) / deviation.
  [[nodiscard]] static ValueMap standardise(double mean, double deviation) {
    return {MapKind::affine, {mean, deviation, 1, 0}};
  }

  /// Gives slope * x + intercept.
  [[nodiscard]] static ValueMap linear(double slope, double intercept) {
    return {MapKind::affine, {0, 1, slope, intercept}};
  }
};

}  // namespace limpid
