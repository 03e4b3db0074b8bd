#pragma once
#include <cmath>
#include <limpid/core/types.hpp>
#include <string>

namespace limpid {

/// What a `Condition` asks of a value x.
enum class ConditionKind {
  interval,    ///< lower < x <= upper, which a missing value breaks.
  equals,      ///< x == upper, for a category's code, a special value, or a column of a one-hot group.
  is_missing,  ///< x is missing.
};

/// A test of one feature's value. An anchor's rule is a list of them.
struct Condition {
  Index feature = 0;                             ///< The column that it tests.
  ConditionKind kind = ConditionKind::interval;  ///< It says which of the bounds count.
  double lower = -infinity;       ///< In the feature's own units, and excluded. It is infinite where there is no bound.
  double upper = infinity;        ///< The same, but included.
  std::string text{};             ///< Such as "worst area <= 700" or "city is Lyon", with the bounds rounded.
  List<double> missing_values{};  ///< The values, such as -999, that count as missing beside NaN.

  /// Returns whether a value of the feature meets the condition.
  [[nodiscard]] bool holds(double x) const {
    for (const double marker : missing_values) {
      if (x == marker) return kind == ConditionKind::is_missing;
    }
    if (kind == ConditionKind::is_missing) return std::isnan(x);
    if (kind == ConditionKind::equals) return x == upper;
    // The two tests are joined without a branch on the value, which no CPU could predict.
    return (static_cast<int>(lower == -infinity || x > lower) & static_cast<int>(x <= upper)) != 0;
  }
};

}  // namespace limpid
