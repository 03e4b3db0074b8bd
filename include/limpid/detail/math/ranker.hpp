#pragma once
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limpid/core/types.hpp>

namespace limpid::detail::math {

/// Counts the entries of a sorted list that lie below a value, without a branch that depends on it. An even grid over
/// the list gives a start, and a binary search as long as the fullest cell needs does the rest.
LIMPID_DEFERRED
class Ranker {
 public:
  Ranker() = default;

  explicit Ranker(List<double> sorted) : entries_(std::move(sorted)), starts_(4 * entries_.size() + 2, 0) {
    // Some libraries fence off NaN with huge thresholds.
    const auto is_ordinary = [](double x) { return std::abs(x) < 1e30; };
    if (const auto first = std::find_if(entries_.begin(), entries_.end(), is_ordinary); first != entries_.end()) {
      grid_ = {*first, *std::find_if(entries_.rbegin(), entries_.rend(), is_ordinary), 0};
      if (grid_.high - grid_.low > 1e-280) {
        grid_.scale = static_cast<double>(starts_.size() - 2) / (grid_.high - grid_.low);
      }
    }
    std::uint32_t fullest = 0;
    for (const double entry : entries_) fullest = std::max(fullest, ++starts_[grid_.cell(entry) + 1]);
    for (Index cell = 1; cell < starts_.size(); ++cell) starts_[cell] += starts_[cell - 1];
    first_step_ = std::bit_floor(fullest);
    entries_.resize(entries_.size() + 2 * first_step_, infinity);
  }

  /// Calls `take(i, rank)` for each of `count` values. NaN ranks 0.
  template <class Take>
  void rank(const double* values, Index count, const Take& take) const {
    const Grid grid = grid_;
    const double* const entries = entries_.data();
    const std::uint32_t* const starts = starts_.data();
    const auto search = [&](auto first_step) {
      for (Index i = 0; i < count; ++i) {
        const double x = values[i];
        Index rank = starts[grid.cell(x)];
        for (Index step = first_step; step > 0; step /= 2) {
          rank += step * static_cast<Index>(entries[rank + step - 1] < x);
        }
        take(i, rank);
      }
    };
    if (first_step_ == 1) {
      search(std::integral_constant<Index, 1>{});
    } else {
      search(first_step_);
    }
  }

 private:
  struct Grid {
    double low = 0;
    double high = 0;
    double scale = 0;

    /// Never falls as `x` rises, which is all that exactness needs.
    [[nodiscard]] Index cell(double x) const {
      x = x > low ? x : low;
      x = x < high ? x : high;
      return static_cast<Index>((x - low) * scale);
    }
  };

  List<double> entries_;
  List<std::uint32_t> starts_;  // How many entries lie in earlier cells.
  Grid grid_;
  Index first_step_ = 0;
};

}  // namespace limpid::detail::math
