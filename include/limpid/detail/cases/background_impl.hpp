#pragma once
#include <limpid/detail/cases/profiled_rows.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/local/background.hpp>

namespace limpid {
namespace detail::cases {

/// Summarises each column of `summarised`, which is `rows` or a sample of them.
LIMPID_DEFERRED
[[nodiscard]] std::shared_ptr<const ProfiledRows> profile_from(const DataView& rows, const DataView& summarised) {
  require_rows("Background", "background", rows);
  List<std::shared_ptr<const columns::Summary>> summaries;
  for (Index j = 0; j < rows.cols(); ++j) {
    summaries.push_back(std::make_shared<const columns::Summary>(columns::summarise(summarised.column(j))));
  }
  return std::make_shared<const ProfiledRows>(rows, summarised, std::move(summaries));
}

LIMPID_ENTRY
std::shared_ptr<const ProfiledRows> profile_in_place(const DataView& rows) { return profile_from(rows, rows); }

LIMPID_ENTRY
std::shared_ptr<const ProfiledRows> profile_for_one_call(const DataView& rows) {
  if (rows.rows() <= most_ordinary_rows) return profile_in_place(rows);
  return profile_from(rows, rows.gather(standing_for(rows.rows(), sampled_rows)));
}

LIMPID_ENTRY
std::shared_ptr<const ProfiledRows> profile_copy(const DataView& rows) {
  Matrix copy(rows.rows(), rows.cols());
  rows.copy_to(copy.data());
  return profile_in_place(std::move(copy));  // A view of a temporary matrix owns it.
}

}  // namespace detail::cases

LIMPID_ENTRY
DataView Background::rows() const { return inside_->rows(); }

LIMPID_ENTRY
Vector Background::medians() const {
  Vector row(inside_->rows().cols());
  for (Index j = 0; j < row.size(); ++j) row[j] = inside_->median(j);
  return row;
}

}  // namespace limpid
