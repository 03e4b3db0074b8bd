#pragma once
#include <limpid/core/feature_key.hpp>
#include <limpid/core/schema.hpp>
#include <optional>

namespace limpid {

/// What a counterfactual may do to one feature: `{.feature = "debt", .direction = Direction::falling, .step = 100}`.
///
/// A member that cannot apply to the feature is an error:
///
/// | The feature is | It takes |
/// | --- | --- |
/// | a number | everything, but not both `step` and `allowed` |
/// | a category | everything but `step`. Bounds and a direction are about its codes. |
/// | a column of a one-hot group | `fixed`, `cost`, `lower`, `upper` and `may_fill_missing` |
/// | derived | `fixed`, `direction`, `lower` and `upper`, which rule out candidates that break them |
///
/// In a one-hot group, `fixed`, `cost` and `may_fill_missing` on any column hold for the whole group. An `upper` of 0
/// rules a level out, and a `lower` of 1 requires it.
struct Constraint {
  FeatureKey feature = -1;               ///< Its column number or its name, which must be given.
  bool fixed = false;                    ///< It keeps the case's value.
  Direction direction = Direction::any;  ///< The way in which it may move from the case's value.

  /// Every answer lies within these bounds and the schema's, even if the case does not. Where neither gives one, a
  /// changed value stays within the background's range.
  std::optional<double> lower{};
  std::optional<double> upper{};  ///< The other of those bounds. Both are in the feature's own units.

  /// A changed value is a multiple of this, and 0 allows any value. The default is the schema's step, or else 1 if the
  /// case and the background hold only whole numbers. Without it, a column of few values keeps to those values.
  std::optional<double> step{};

  List<double> allowed{};         ///< The only values or category codes that it may change to. Empty allows all.
  double cost = 1;                ///< The search multiplies the feature's distance by this.
  bool may_fill_missing = false;  ///< A missing value or a declared marker may get a value. Otherwise it stays.
};

/// A limit that one feature sets on another: `feature <= factor * at_most + offset`.
///
///     {.feature = "loan", .at_most = "price", .factor = 0.8}
///     {.feature = "work", .at_most = "leisure", .factor = -1, .offset = 16}  // Their sum is at most 16.
///
/// Every answer obeys it, even if the case does not. A missing value or a declared marker breaks no relation.
/// Both features are numbers, and either may be derived. Rounding is allowed for, so that 63 is at most 0.7 * 90.
struct Relation {
  FeatureKey feature = -1;  ///< The column number or the name of the feature that is limited, which must be given.
  FeatureKey at_most = -1;  ///< That of the other feature, which sets the limit and must be given too.
  double factor = 1;        ///< It multiplies `at_most`. A negative one caps a sum, and it is not 0.
  double offset = 0;        ///< It is added to that product.
};

}  // namespace limpid
