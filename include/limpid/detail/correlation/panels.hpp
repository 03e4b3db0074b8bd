#pragma once
#include <limpid/detail/correlation/pearson.hpp>

// Pearson's correlations of a wide table, one square *panel* of the matrix at a time, so that it never exists whole.
namespace limpid::detail::correlation {

/// Any number of threads may compute panels at once. The weights must outlive it.
LIMPID_DEFERRED
class Panels {
 public:
  /// At this width the products cost several times the standardising, and a panel's work takes about 25 MB at most.
  static constexpr Index width = 512;

  Panels(const DataView& data, const List<double>& weights)
      : data_(data), weights_(weights), scales_(data), has_gaps_(scales_.has_gaps || !weights.empty()) {}

  /// Returns the correlations of the `width` columns from `first_a` on with those from `first_b` on.
  [[nodiscard]] Matrix between(Index first_a, Index first_b) const {
    const Index size_a = std::min(width, data_.cols() - first_a);
    const Index size_b = std::min(width, data_.cols() - first_b);
    StandardisedStrip<> a(size_a, has_gaps_);
    StandardisedStrip<> b(size_b, has_gaps_);
    Tile<> ab(size_a, size_b, Side::above, has_gaps_);
    Tile<> ba(size_b, size_a, Side::below, has_gaps_);
    for (Index first_row = 0; first_row < data_.rows(); first_row += block_rows) {
      a.load(data_, weights_, first_row, first_a, scales_);
      b.load(data_, weights_, first_row, first_b, scales_);
      ab.add(a, b);
      ba.add(b, a);
    }

    const auto rows = static_cast<double>(data_.rows());  // The squares of a standardised column add up to this.
    Matrix values(size_a, size_b);
    for (Index i = 0; i < size_a; ++i) {
      for (Index j = 0; j < size_b; ++j) {
        values.data()[i * size_b + j] =
            has_gaps_ ? correlation_with_gaps(ab, ba, i, j) : normalised(ab.products(i, j), rows, rows);
      }
    }
    return values;
  }

 private:
  DataView data_;
  const List<double>& weights_;
  math::ColumnScales<> scales_;
  bool has_gaps_;
};

}  // namespace limpid::detail::correlation
