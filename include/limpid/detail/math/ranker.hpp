#pragma once
#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <limpid/core/types.hpp>
#include <limpid/detail/compiler.hpp>

namespace limpid::detail::math {

/// Counts the entries of a sorted list that lie below a value, without a branch that depends on it. An even grid over
/// the list gives a start, and a binary search as long as the fullest cell needs does the rest.
LIMPID_DEFERRED
class Ranker {
 public:
  Ranker() = default;

  /// The entries must be in rising order, without NaN.
  explicit Ranker(const List<double>& ordered) {
    assert(std::is_sorted(ordered.begin(), ordered.end()));
    const Index last_cell = cells_per_entry * ordered.size();
    grid_ = grid_over(ordered, last_cell);

    // Each cell's entries are counted one place later, so that the running totals become the starts.
    starts_ = List<std::uint32_t>(last_cell + 2);
    std::uint32_t fullest = 0;
    for (const double entry : ordered) {
      std::uint32_t& count = starts_[grid_.cell(entry) + 1];
      ++count;
      fullest = std::max(fullest, count);
    }
    for (Index cell = 1; cell < starts_.size(); ++cell) starts_[cell] += starts_[cell - 1];

    // The steps of a search add up to less than twice the first, so this padding spares it a check of its bounds.
    first_step_ = std::bit_floor(fullest);
    entries_ = List<double>(ordered.size() + 2 * first_step_, infinity);
    std::copy(ordered.begin(), ordered.end(), entries_.begin());
  }

  /// Calls `take(i, rank)` for each of `count` values. NaN has the rank 0.
  template <class Take>
  void rank(const double* values, Index count, const Take& take) const {
    // With local copies, the compiler need not load these again after each store of `take`.
    const Grid grid = grid_;
    const double* const entries = entries_.data();
    const std::uint32_t* const starts = starts_.data();
    const auto search = [&](auto first_step) {
      for (Index i = 0; i < count; ++i) {
        const double x = values[i];
        Index rank = starts[grid.cell(x)];
        LIMPID_UNROLL
        for (Index step = first_step; step > 0; step /= 2) {
          rank += step * static_cast<Index>(entries[rank + step - 1] < x);
        }
        take(i, rank);
      }
    };
    if (first_step_ == 1) {
      search(std::integral_constant<Index, 1>{});  // No cell holds two entries, so one comparison settles it.
    } else if (first_step_ == 2) {
      search(std::integral_constant<Index, 2>{});  // Quantiles of real data are a little more crowded.
    } else if (first_step_ == 4) {
      search(std::integral_constant<Index, 4>{});
    } else {
      search(first_step_);
    }
  }

 private:
  /// A finer grid shortens the searches, but takes more of the cache.
  static constexpr Index cells_per_entry = 4;

  struct Grid {
    double low = 0;
    double high = 0;
    double scale = 0;  ///< The cells in one unit of the values.

    /// The cell never falls as `x` rises, which is all that exactness needs. These comparisons send NaN to cell 0.
    [[nodiscard]] Index cell(double x) const {
      x = x > low ? x : low;
      x = x < high ? x : high;
      return static_cast<Index>((x - low) * scale);
    }
  };

  /// Returns a grid with the cells 0 to `last_cell` over the entries of ordinary size. Some libraries fence off NaN
  /// with huge thresholds, which would crowd all others into one cell.
  [[nodiscard]] static Grid grid_over(const List<double>& ordered, Index last_cell) {
    constexpr double huge = 1e30;              // This lies above real data, and below the largest float.
    constexpr double narrowest_span = 1e-280;  // Dividing by less could overflow.
    Index first = 0;
    Index last = ordered.size() - 1;
    while (first <= last && ordered[first] <= -huge) ++first;
    while (first <= last && ordered[last] >= huge) --last;
    if (first > last) return {};
    const double span = ordered[last] - ordered[first];
    return {.low = ordered[first],
            .high = ordered[last],
            .scale = span > narrowest_span ? static_cast<double>(last_cell) / span : 0};
  }

  List<double> entries_;
  List<std::uint32_t> starts_;  // For each cell, the number of entries in earlier cells.
  Grid grid_;
  Index first_step_ = 0;
};

}  // namespace limpid::detail::math
