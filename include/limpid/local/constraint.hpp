#pragma once
#include <optional>

#include <limpid/core/schema.hpp>

namespace limpid {

/// What may happen to one feature. For a one-hot group, `fixed` and `cost` on any column hold for the group, and an
/// `upper` of 0 rules a level out.
struct Constraint {
  Index feature = 0;
  bool fixed = false;
  Direction direction = Direction::any;

  /// Every answer lies within these, even if the case does not. Without them and the schema's, a changed value stays
  /// within the background's range.
  std::optional<double> lower{};
  std::optional<double> upper{};

  /// A changed value is a multiple of this. By default the schema's, or 1 if the background holds only whole numbers.
  std::optional<double> step{};
  List<double> allowed{};         ///< The only values or category codes that it may change to.
  double cost = 1;                ///< Multiplies the feature's distance.
  bool may_fill_missing = false;  ///< Whether a missing value may get one.
};

}  // namespace limpid
