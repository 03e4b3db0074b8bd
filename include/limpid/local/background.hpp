#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/detail/config.hpp>
#include <memory>

// The typical rows against which LIME, counterfactuals and anchors explain a case.
namespace limpid {
namespace detail::cases {

class ProfiledRows;

/// Summarises each column of `rows`, and keeps the view.
LIMPID_ENTRY
[[nodiscard]] std::shared_ptr<const ProfiledRows> profile_in_place(const DataView& rows);

/// Does the same for a copy of the rows.
LIMPID_ENTRY
[[nodiscard]] std::shared_ptr<const ProfiledRows> profile_copy(const DataView& rows);

/// Keeps the view, and summarises a long table from a sample of its rows.
LIMPID_ENTRY
[[nodiscard]] std::shared_ptr<const ProfiledRows> profile_for_one_call(const DataView& rows);

}  // namespace detail::cases

/// Typical rows, usually of the training data, with the statistics of each column. Making it sorts every column, so
/// make it once to explain many cases:
///
///     const limpid::Background typical(limpid::read_csv("train.csv", model).data);
///     for (limpid::Index i = 0; i < X.rows(); ++i) std::cout << limpid::lime(model, X.row(i), typical);
///
/// It owns its rows and never changes. Copies are cheap, share the rows, and are safe to use from any thread.
class Background {
 public:
  /// Copies any table that converts to a `DataView`, or takes over a temporary `Matrix`. Missing and infinite values
  /// stay in the rows, and are left out of the statistics.
  /// @throws InvalidArgument if the table is empty.
  template <class Rows>
    requires std::convertible_to<Rows, DataView>
  Background(Rows&& rows) {
    if constexpr (std::same_as<Rows, Matrix>) {
      inside_ = detail::cases::profile_in_place(std::forward<Rows>(rows));
    } else {
      inside_ = detail::cases::profile_copy(std::as_const(rows));
    }
  }

  /// Returns the rows. The view shares their ownership, so it may outlive the background.
  LIMPID_ENTRY
  [[nodiscard]] DataView rows() const;

  /// Returns each column's median, or 0 for a column without a finite value. LIME's contributions are against this row.
  LIMPID_ENTRY
  [[nodiscard]] Vector medians() const;

 private:
  friend class BackgroundView;

  std::shared_ptr<const detail::cases::ProfiledRows> inside_;
};

/// The type of a method's `background` parameter. Pass a `Background`, or any table that converts to a `DataView`.
///
/// A table is summarised for that one call and is not copied. As with a `DataView`, one that has a name must outlive
/// the view, so keep a `Background` and not a view for later.
///
/// Up to 50,000 rows, a table and a `Background` of it give the same results. A longer table is summarised from a fixed
/// sample of 8,192 rows, which the result's `about` reports as "background sample". A column is still read whole if the
/// sample hardly varies in it, has a stray value at one end, or does not cover the case's value.
class BackgroundView {
 public:
  /// Shares the rows and their statistics, so the view may outlive `background`.
  BackgroundView(const Background& background) : inside_(background.inside_) {}

  /// Summarises a table where it lies.
  /// @throws InvalidArgument if the table is empty.
  template <class Rows>
    requires std::convertible_to<Rows, DataView>
  BackgroundView(Rows&& rows) : inside_(detail::cases::profile_for_one_call(std::forward<Rows>(rows))) {}

 private:
  friend struct detail::Access;

  explicit BackgroundView(std::shared_ptr<const detail::cases::ProfiledRows> inside) : inside_(std::move(inside)) {}

  std::shared_ptr<const detail::cases::ProfiledRows> inside_;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/cases/background_impl.hpp>
#endif
