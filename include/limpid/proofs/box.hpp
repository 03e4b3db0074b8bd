#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/core/feature_key.hpp>
#include <optional>

namespace limpid {

/// The values that one feature has in a `Box`: `{.feature = "age", .lower = 18, .upper = 65}`. A marker such as -999
/// that lies between two given bounds is among them.
struct Limit {
  FeatureKey feature = -1;        ///< Its column number or its name, which must be given.
  std::optional<double> lower{};  ///< Both bounds are included. For a category they are about its codes.
  std::optional<double> upper{};  ///< Where a bound is left out, the schema's holds.
  List<double> values{};          ///< If this or `labels` is not empty, the feature has no other values.
  List<std::string> labels{};     ///< Categories by their labels.
  bool may_be_missing = false;    ///< It may also be NaN, or the schema's or the model's marker for a missing value.
};

/// The rows that a proof is about. By default they are all that the schema allows: every number within its bounds and
/// on its steps, every category, and a missing value; and for a one-hot group, each of its levels.
///
///     const limpid::Box adults{{.feature = "age", .lower = 18}, {.feature = "home", .labels = {"rent", "owner"}}};
///     const limpid::Box alike = limpid::Box::around(X.row(3), 0.02).with({.feature = "age", .lower = 18});
///
/// A one-hot group takes its limits column by column: an `upper` of 0 rules a level out, and a `lower` of 1 requires
/// it. The group may be all zeros only if the schema names its dropped level, or the row or the table that the box was
/// made from has that.
class Box {
 public:
  Box() = default;

  /// Limits some features, and leaves the others free.
  Box(std::initializer_list<Limit> limits) : limits_(limits) {}
  explicit Box(List<Limit> limits) : limits_(std::move(limits)) {}

  /// Returns the rows in which each number is within `share` of its size from its value in `row`. Categories, one-hot
  /// groups and missing values stay as they are. The row itself is in the box, even if the schema would not allow it.
  /// @throws InvalidArgument if `row` is not a single row, or `share` is negative or not finite.
  LIMPID_ENTRY
  [[nodiscard]] static Box around(const DataView& row, double share = 0);

  /// Returns the least box that holds a table: each column's range, and a missing value only where it has one.
  /// The schema's bounds and steps still hold.
  /// @throws InvalidArgument if the table is empty.
  LIMPID_ENTRY
  [[nodiscard]] static Box of(const DataView& data);

  /// Returns the same box, in which this limit takes the place of whatever held for its feature.
  [[nodiscard]] Box with(Limit limit) const {
    Box changed = *this;
    changed.limits_.push_back(std::move(limit));
    return changed;
  }

  /// Returns the limits. Of two for one feature, the later holds.
  [[nodiscard]] List<Limit> limits() const { return limits_; }

  /// Returns the row that was given to `around`, or nothing.
  [[nodiscard]] List<double> centre() const { return centre_; }

  /// Returns the share that was given to `around`, or 0.
  [[nodiscard]] double share() const { return share_; }

  /// Returns how many columns the row or the table had that it was made from, or 0.
  [[nodiscard]] Index columns() const { return columns_; }

  /// Returns whether the table that was given to `of` has a row in which no column of a one-hot group is 1.
  [[nodiscard]] bool has_row_without(const List<Index>& group) const {
    Index ones = 0;
    for (const Index j : group) ones += j < ones_.size() ? ones_[j] : 0;
    return ones < rows_;
  }

 private:
  List<Limit> limits_;
  List<double> centre_;
  double share_ = 0;
  Index columns_ = 0;
  Index rows_ = 0;
  List<Index> ones_;  // For each column of the table, the number of rows in which it is 1.
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/proofs/box_impl.hpp>
#endif
