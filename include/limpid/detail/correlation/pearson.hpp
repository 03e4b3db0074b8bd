#pragma once
#include <cassert>
#include <limpid/detail/math/column_scales.hpp>
#include <limpid/detail/math/cross_products.hpp>
#include <limpid/detail/parallel.hpp>

// How correlations are computed.
//
//   pearson.hpp           Pearson's matrix, from products of the standardised table with itself.
//   panels.hpp            The same in parts, for a table whose matrix is too large.
//   spearman.hpp          Ranks, and the correlation of a pair where values are missing.
//   categories.hpp        What stands in for a correlation where a column holds unordered categories.
//   markers.hpp           Turns values such as -999 into gaps.
//   associations.hpp      Chooses among all these for each pair.
//   correlation_impl.hpp  The entry point, and what a result can do.
//
// The table Z holds each column's standardised values, with 0 for a *gap*: a value that is missing or infinite. Without
// gaps, Z'Z is all that is needed. With gaps, each pair has its own rows, and so its own count, means and variances.
// Those come from three more products with the table P, which is 1 where a value is present. Weights take the
// same way, with each row of all three tables multiplied by the root of its weight. Empty weights are equal ones.
//
// Z never exists whole. Rows come in *blocks*, columns are cut into *strips*, and the sums between two strips are a
// *tile*. For a *wave* of blocks, the threads first share out the standardising and then the tiles. Every sum adds up
// its rows in the same order however the columns are cut, so the cut may follow the number of threads without changing
// a bit. Only the columns' means and SDs are found on one thread.
namespace limpid::detail::correlation {

/// Enough rows to repay a call of the kernel, and few enough for a narrow table's block to stay in the cache.
inline constexpr Index block_rows = 512;

/// Cuts the columns into at most one strip for each worker.
class Strips {
 public:
  Strips(Index columns, Index workers)
      : columns_(columns), width_(round_up(ceil_div(columns, workers), kernel_columns)) {}

  [[nodiscard]] Index count() const { return ceil_div(columns_, width_); }
  [[nodiscard]] Index first(Index strip) const { return strip * width_; }
  [[nodiscard]] Index size(Index strip) const { return std::min(width_, columns_ - first(strip)); }

 private:
  static constexpr Index kernel_columns = 16;  // The widest kernel takes this many at once; fewer would waste lanes.

  Index columns_;
  Index width_;
};

/// One strip of one block of Z, of its squares, and of P. The last two have no columns if the table has no gaps.
LIMPID_DEFERRED
struct StandardisedStrip {
  StandardisedStrip(Index columns, bool has_gaps)
      : values(block_rows, columns), squares(block_rows, has_gaps ? columns : 0), present(squares) {}

  /// Loads the block that begins at `first_row`.
  void load(const DataView& data, const List<double>& weights, Index first_row, Index first_column,
            const math::ColumnScales<>& scales) {
    assert(first_column + values.cols() <= data.cols());
    const DataView block = data.slice(first_row, std::min(block_rows, data.rows() - first_row));
    rows = block.rows();
    for (Index r = 0; r < block.rows(); ++r) {
      for (Index j = 0; j < values.cols(); ++j) {
        values.row(r)[j] = scales.standardised(first_column + j, block(r, first_column + j));
      }
      const double root = weights.empty() ? 1 : std::sqrt(weights[first_row + r]);
      for (Index j = 0; j < present.cols(); ++j) {
        squares.row(r)[j] = root * math::square(values(r, j));
        present.row(r)[j] = std::isfinite(block(r, first_column + j)) ? root : 0;
        values.row(r)[j] *= root;
      }
    }
  }

  math::PaddedTable values;
  math::PaddedTable squares;
  math::PaddedTable present;
  Index rows = 0;
};

/// Where a tile lies in relation to the diagonal.
enum class Side { above, on, below };

/// The sums between the columns i of one strip and j of another, over the rows where both are present.
LIMPID_DEFERRED
struct Tile {
  Tile(Index first_size, Index second_size, Side side, bool with_gaps)
      : is_below(side == Side::below),
        has_gaps(with_gaps),
        products(is_below ? 0 : first_size, second_size,
                 side == Side::on ? math::Cells::upper_triangle : math::Cells::all),
        counts(has_gaps ? products : math::CrossProducts(0, second_size)),
        sums(has_gaps ? first_size : 0, second_size),
        squares(sums) {}

  /// Adds one block of both strips.
  void add(const StandardisedStrip<>& a, const StandardisedStrip<>& b) {
    if (!is_below) products.add(a.values, b.values, a.rows);
    if (!has_gaps) return;
    if (!is_below) counts.add(a.present, b.present, a.rows);
    sums.add(a.values, b.present, a.rows);
    squares.add(a.squares, b.present, a.rows);
  }

  bool is_below;
  bool has_gaps;
  math::CrossProducts products;  ///< Of z_i * z_j. It is symmetric, so tiles below the diagonal leave it empty.
  math::CrossProducts counts;    ///< Of 1, likewise. This and the next two are empty if the table has no gaps.
  math::CrossProducts sums;      ///< Of z_i.
  math::CrossProducts squares;   ///< Of z_i * z_i.
};

/// Returns the sum of squares about the mean, or 0 if there are no rows or no more than rounding error is left.
[[nodiscard]] inline double variation(double squares, double sum, double count) {
  constexpr double rounding_share = 1e-12;
  const double about_mean = squares - sum * sum / count;
  return about_mean > rounding_share * squares ? about_mean : 0;
}

[[nodiscard]] inline double normalised(double covariation, double first_variation, double second_variation) {
  const double spread = std::sqrt(first_variation * second_variation);
  return spread > 0 ? std::clamp(covariation / spread, -1.0, 1.0) : 0;
}

/// Returns the correlation of column `i` of one strip with column `j` of another, from their tile and its mirror image.
LIMPID_DEFERRED
[[nodiscard]] double correlation_with_gaps(const Tile<>& ab, const Tile<>& ba, Index i, Index j) {
  const double count = ab.counts(i, j);
  const double first_sum = ab.sums(i, j);
  const double second_sum = ba.sums(j, i);
  return normalised(ab.products(i, j) - first_sum * second_sum / count, variation(ab.squares(i, j), first_sum, count),
                    variation(ba.squares(j, i), second_sum, count));
}

/// All the tiles. Different tiles may be worked on from different threads.
LIMPID_DEFERRED
class Tiles {
 public:
  Tiles(const Strips& strips, bool has_gaps) : strips_(strips), has_gaps_(has_gaps) {
    for (Index a = 0; a < strips.count(); ++a) {
      for (Index b = 0; b < strips.count(); ++b) {
        const Side off_diagonal = a < b ? Side::above : Side::below;
        tiles_.emplace_back(strips.size(a), strips.size(b), a == b ? Side::on : off_diagonal, has_gaps);
      }
    }
  }

  [[nodiscard]] bool has_gaps() const { return has_gaps_; }

  /// Adds one block to the tile of the strips `a` and `b`. `block` points at the first of its strips.
  void add(Index a, Index b, const StandardisedStrip<>* block) {
    tiles_[a * strips_.count() + b].add(block[a], block[b]);
  }

  /// Writes the correlations between the strips `a` and `b` to both sides of the diagonal.
  void write_correlations(Index a, Index b, Matrix& out) const {
    assert(a <= b);
    const Neighbours tiles{.ab = at(a, b), .ba = at(b, a), .aa = at(a, a), .bb = at(b, b)};
    for (Index i = 0; i < strips_.size(a); ++i) {
      for (Index j = a == b ? i : 0; j < strips_.size(b); ++j) {
        const Index row = strips_.first(a) + i;
        const Index column = strips_.first(b) + j;
        const double value = row == column ? 1 : correlation_of(tiles, i, j);
        out.data()[row * out.cols() + column] = value;
        out.data()[column * out.cols() + row] = value;
      }
    }
  }

 private:
  /// The tiles that the correlations between two strips draw on.
  struct Neighbours {
    const Tile<>& ab;
    const Tile<>& ba;
    const Tile<>& aa;
    const Tile<>& bb;
  };

  [[nodiscard]] const Tile<>& at(Index a, Index b) const { return tiles_[a * strips_.count() + b]; }

  /// Returns the correlation of column `i` of the first strip with column `j` of the second.
  [[nodiscard]] double correlation_of(const Neighbours& tiles, Index i, Index j) const {
    if (!has_gaps_) return normalised(tiles.ab.products(i, j), tiles.aa.products(i, i), tiles.bb.products(j, j));
    return correlation_with_gaps(tiles.ab, tiles.ba, i, j);
  }

  Strips strips_;
  bool has_gaps_;
  List<Tile<>> tiles_;  // Row after row.
};

/// Returns how many blocks are standardised at once. A single worker takes them singly, and so finds each in its cache.
/// Several take enough to repay starting their threads, which is done twice for each wave.
[[nodiscard]] inline Index blocks_per_wave(Index columns, Index workers) {
  constexpr Index wave_values = Index{1} << 21;  // 16 MB, and three times that with gaps.
  constexpr Index most_blocks = 128;             // A narrow table's blocks are mostly padding.
  return workers == 1 ? 1 : std::clamp<Index>(wave_values / (block_rows * columns), 1, most_blocks);
}

/// Adds all the rows to the tiles, wave after wave.
LIMPID_DEFERRED
void add_rows(const DataView& data, const List<double>& weights, const math::ColumnScales<>& scales,
              const Strips& strips, Index workers, Tiles<>& tiles, const Execution& execution) {
  // These rough costs decide only whether a step is long enough to start threads for.
  constexpr double seconds_per_value = 2e-9;
  constexpr double seconds_per_product = 5e-11;

  const Index blocks = ceil_div(data.rows(), block_rows);
  const Index wave_size = std::min(blocks, blocks_per_wave(data.cols(), workers));
  const Index strip_count = strips.count();
  List<StandardisedStrip<>> wave;  // The strips of one block after another.
  for (Index i = 0; i < wave_size * strip_count; ++i) wave.emplace_back(strips.size(i % strip_count), tiles.has_gaps());

  const Index waves = ceil_div(blocks, wave_size);
  for (Index w = 0; w < waves; ++w) {
    const Index first_block = w * wave_size;
    const Index block_count = std::min(wave_size, blocks - first_block);
    const auto standardise = [&](Index task, Index /*worker*/) {
      const Index first_row = (first_block + task / strip_count) * block_rows;
      wave[task].load(data, weights, first_row, strips.first(task % strip_count), scales);
    };
    const auto multiply = [&](Index task, Index /*worker*/) {
      for (Index block = 0; block < block_count; ++block) {
        tiles.add(task / strip_count, task % strip_count, &wave[block * strip_count]);
      }
    };
    const Execution whole_wave = nth_stage(execution, w, waves);
    const auto values = static_cast<double>(std::min(block_count * block_rows, data.rows()) * data.cols());
    const double products = values * static_cast<double>(data.cols());
    parallel_for(block_count * strip_count, stage(whole_wave, 0, 0.5), standardise, values * seconds_per_value);
    parallel_for(strip_count * strip_count, stage(whole_wave, 0.5, 1), multiply, products * seconds_per_product);
  }
}

/// Returns the correlation of every pair of columns, over the rows where both are finite.
LIMPID_DEFERRED
[[nodiscard]] Matrix pearson_matrix(const DataView& data, const List<double>& weights, const Execution& execution) {
  const Index workers = worker_count(execution, data.cols());
  const Strips strips(data.cols(), workers);
  const math::ColumnScales<> scales(data);
  Tiles<> tiles(strips, scales.has_gaps || !weights.empty());
  add_rows(data, weights, scales, strips, workers, tiles, execution);

  Matrix values(data.cols(), data.cols());
  parallel_for(strips.count(), without_progress(execution), [&](Index a, Index /*worker*/) {
    for (Index b = a; b < strips.count(); ++b) tiles.write_correlations(a, b, values);
  });
  return values;
}

}  // namespace limpid::detail::correlation
