#pragma once
#include <cassert>
#include <limpid/core/data_view.hpp>
#include <limpid/detail/columns/contents.hpp>
#include <limpid/detail/columns/one_hot.hpp>

// What a `Background` holds: its rows, and a summary of each column.
namespace limpid::detail::cases {

/// The most rows that a search goes through. It bounds the cost of explaining a case, however long the background is.
inline constexpr Index most_representatives = 4096;

/// The statistics of all the finite values of a column, the special ones included.
using ColumnProfile = columns::Spread;

/// The background's rows, with a summary of each column.
class ProfiledRows {
 public:
  ProfiledRows(DataView rows, List<std::shared_ptr<const columns::Summary>> summaries)
      : rows_(std::move(rows)), summaries_(std::move(summaries)) {
    assert(summaries_.size() == rows_.cols());
  }

  [[nodiscard]] const DataView& rows() const { return rows_; }
  [[nodiscard]] Index row_count() const { return rows_.rows(); }
  [[nodiscard]] const ColumnProfile& operator[](Index column) const { return summaries_[column]->all; }
  [[nodiscard]] const columns::Summary& summary(Index column) const { return *summaries_[column]; }

  /// Says what a column holds. `model_marker` is the `missing_value` of the model's description.
  LIMPID_DEFERRED
  [[nodiscard]] columns::Contents contents(Index column, const Feature& feature,
                                           std::optional<double> model_marker) const {
    return columns::contents_of(summaries_[column], rows_, column, feature, model_marker);
  }

  /// Returns the numbers of evenly spaced rows that stand for all of them in a search.
  [[nodiscard]] List<Index> representatives() const { return math::spread_rows(row_count(), most_representatives); }

 private:
  DataView rows_;
  List<std::shared_ptr<const columns::Summary>> summaries_;
};

}  // namespace limpid::detail::cases
