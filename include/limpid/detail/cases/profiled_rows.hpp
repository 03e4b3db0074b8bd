#pragma once
#include <cassert>
#include <limpid/core/data_view.hpp>
#include <limpid/core/random.hpp>
#include <limpid/detail/columns/one_hot.hpp>
#include <limpid/detail/columns/sampled.hpp>

// What a `Background` holds: its rows, and a summary of each column.
namespace limpid::detail::cases {

/// The most rows that a search goes through. It bounds the cost of explaining a case, however long the background is.
inline constexpr Index most_representatives = 4096;

/// A table with more rows than this is long. Sorting a shorter one takes about a millisecond for each column.
inline constexpr Index most_ordinary_rows = 50'000;

/// A long table that is given for one call is summarised from this many rows. A normal column's SD is then within 1% or
/// so, which is below the noise of LIME's slopes.
inline constexpr Index sampled_rows = 8192;

/// Returns the rising numbers of `count` rows that stand for all `rows`, or all of them if there are no more. They are
/// evenly spaced, but in a long table each lies at a random place in its own stretch, so that neither a trend nor a
/// period can bias them. The seed is fixed, so that every case meets the same rows.
[[nodiscard]] inline List<Index> standing_for(Index rows, Index count) {
  List<Index> chosen = math::spread_rows(rows, count);
  if (rows <= most_ordinary_rows) return chosen;
  Random random(0, "background rows");
  for (Index i = 0; i < chosen.size(); ++i) {
    const Index end = i + 1 < chosen.size() ? chosen[i + 1] : rows;
    chosen[i] += random.below(end - chosen[i]);
  }
  return chosen;
}

/// The background's rows, with a summary of each column.
class ProfiledRows {
 public:
  /// The summaries are those of `summarised`, which is `rows` or a sample of them.
  ProfiledRows(DataView rows, DataView summarised, List<std::shared_ptr<const columns::Summary>> summaries)
      : rows_(std::move(rows)), summarised_(std::move(summarised)), summaries_(std::move(summaries)) {
    assert(summaries_.size() == rows_.cols());
  }

  [[nodiscard]] const DataView& rows() const { return rows_; }
  [[nodiscard]] Index row_count() const { return rows_.rows(); }
  [[nodiscard]] bool is_sampled() const { return summarised_.rows() < rows_.rows(); }
  [[nodiscard]] double median(Index column) const { return summaries_[column]->all.median; }

  /// Says what a column holds. `model_marker` is the `missing_value` of the model's description. Where a sample cannot
  /// speak for the column, or does not know the case's `own` value, it sorts the whole column.
  LIMPID_DEFERRED
  [[nodiscard]] columns::Contents contents(Index column, const Feature& feature, std::optional<double> model_marker,
                                           double own) const {
    columns::Contents found = columns::contents_of(summaries_[column], summarised_, column, feature, model_marker);
    if (!is_sampled() || columns::sample_suffices(found, summarised_.rows(), own)) return found;
    return columns::contents_of(rows_.column(column), feature, model_marker);
  }

  /// Does the same for the levels of a one-hot group. `own` is the case's whole row.
  LIMPID_DEFERRED
  [[nodiscard]] columns::OneHot one_hot_levels(const Group& group, const Schema& schema,
                                               const List<double>& own) const {
    columns::OneHot found = columns::one_hot_levels(group, schema, summarised_);
    if (!is_sampled() || columns::sample_suffices(found, summarised_.rows(), own)) return found;
    return columns::one_hot_levels(group, schema, rows_);
  }

  /// Returns the numbers of up to `count` rows that stand for all of them in a search.
  [[nodiscard]] List<Index> representatives(Index count = most_representatives) const {
    return standing_for(row_count(), count);
  }

 private:
  DataView rows_;
  DataView summarised_;
  List<std::shared_ptr<const columns::Summary>> summaries_;
};

}  // namespace limpid::detail::cases
