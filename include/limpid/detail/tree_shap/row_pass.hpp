#pragma once
#include <limpid/detail/tree_shap/row_splits.hpp>

// The kernel of path-dependent TreeSHAP for one row. The lanes hold the points t of the quadrature, with weights w.
//
// Let each player be present with the chance t. A player's value is then the integral over t of the derivative of the
// tree's mean by that player's own chance, and one pass down and one up give all those derivatives. At a split,
//
//   u   is 1 / (kept (1 - t) + t), so that t u is the chance that the player is present, given the path so far;
//   d   is 0 if the row has failed the player above, and otherwise 1 - share if it goes left and -share if not;
//   f   is share + d t u, the chance of going left, whose derivative is d kept u^2;
//   C   is w times the chance of getting here, and G is the subtree's mean.
//
//   down:  C(left) = C f,  C(right) = C - C(left)
//   up:    G = G(right) + f D,  where D = G(left) - G(right);  the player gains the sum over points of C d kept u^2 D
//
// Each G is kept less the value of the subtree's rightmost leaf, so a leaf's is 0 and D needs the split's `step`.
namespace limpid::detail::tree_shap {

struct RowPassScratch {
  RowInputs<>::Scratch inputs;
  simd::Scratch<std::int32_t> is_met;  ///< For each edge of a tree, 1 unless the row has failed its player by then.
  simd::Scratch<double> cells;
  simd::Scratch<double> gains;  ///< A register for each column, whose lanes are added up at the end.
};

struct RowPassJob {
  const RowSplits<>& all;
  const double* inputs;  ///< The row, as `RowInputs::read` gives it.
  double* sums;
  Index columns;
  Index stride;  ///< The distance between the columns' sums.
  RowPassScratch& scratch;
};

/// Takes the row through one tree. A *round* is one register of points, and `Rounds` is 0 unless their number
/// is known, which spares the loops over them.
///
/// A cell has two registers for each round. The first holds C and then C d kept u^2, and the second f and then G.
template <std::size_t Bytes, Index Rounds>
class RowPass {
  using P = simd::Doubles<Bytes>;

 public:
  LIMPID_INLINE RowPass(const RowPassJob& job, const RowTree& tree)
      : splits_(job.all.splits().data() + tree.first),
        points_(job.all.rule(tree).points.data()),
        lanes_(round_up(tree.points, P::size)),
        inputs_(job.inputs),
        is_met_(job.scratch.is_met.data()),
        cells_(job.scratch.cells.data()),
        gains_(job.scratch.gains.data()) {}

  LIMPID_INLINE void run(const RowSplits<>& all, const RowTree& tree) const {
    is_met_[0] = 1;
    for (Index lane = 0; lane < lanes(); lane += P::size) {
      P::load(all.rule(tree).weights.data() + lane).store(first_of(splits_[0].cell, lane));
      P::zero().store(second_of(idle_cell, lane));
    }
    const Index crown_end = tree.crown_end - tree.first;
    Index done = 0;
    Index first = crown_end;
    // The crown goes down with the first bunch and up after the last. This way, each direction is inlined only once.
    for (Index bunch = tree.first_bunch; bunch <= tree.last_bunch; ++bunch) {
      const bool is_crown = bunch == tree.last_bunch;
      const Index last = is_crown ? crown_end : all.bunch_ends()[bunch] - tree.first;
      if (is_crown) first = 0;
      for (; done < last; ++done) down(done);
      for (Index i = last - 1; i >= first; --i) up(splits_[i]);
      first = last;
    }
  }

 private:
  [[nodiscard]] LIMPID_INLINE Index lanes() const { return Rounds > 0 ? Rounds * P::size : lanes_; }
  [[nodiscard]] LIMPID_INLINE double* first_of(Index cell, Index lane) const {
    return cells_ + 2 * (cell * lanes() + lane);
  }
  [[nodiscard]] LIMPID_INLINE double* second_of(Index cell, Index lane) const { return first_of(cell, lane) + P::size; }

  /// Routes the row at one split, and returns d.
  [[nodiscard]] LIMPID_INLINE double route(const RowSplit& split, Index position) const {
    const std::int32_t above = is_met_[split.previous];
    const std::int32_t left = above & static_cast<std::int32_t>(inputs_[split.input] <= split.threshold);
    const std::int32_t right = above - left;
    is_met_[RowSplits<>::edge_number(position, false)] = left;
    is_met_[RowSplits<>::edge_number(position, true)] = right;
    static constexpr std::array<double, 2> as_double{0, 1};  // A load is cheaper than a conversion.
    return as_double[static_cast<std::size_t>(left)] - as_double[static_cast<std::size_t>(above)] * split.share;
  }

  LIMPID_INLINE void down(Index position) const {
    constexpr std::size_t bytes_ahead = 2048;  // The splits of a large forest come from main memory.
    const RowSplit& split = splits_[position];
    simd::prefetch(&split, bytes_ahead);
    const P d = P::all(route(split, position));
    const P share = P::all(split.share);
    const P kept = P::all(split.kept);
    double* const own = first_of(split.cell, 0);
    double* const left = first_of(split.left_cell, 0);
    double* const right = first_of(split.right_cell, 0);
    const P lost = P::all(1) - kept;
    for (Index lane = 0; lane < lanes(); lane += P::size) {
      const P t = P::load(points_ + lane);
      const P u = P::all(1) / multiply_add(lost, t, kept);
      const P d_u = d * u;
      const P f = multiply_add(d_u, t, share);
      const P c = P::load(own + 2 * lane);
      const P c_left = c * f;
      c_left.store(left + 2 * lane);
      (c - c_left).store(right + 2 * lane);
      (c * (d_u * (kept * u))).store(own + 2 * lane);
      f.store(own + 2 * lane + P::size);
    }
  }

  LIMPID_INLINE void up(const RowSplit& split) const {
    const P step = P::all(split.step);
    double* const own = first_of(split.cell, 0);
    const double* const left = second_of(split.left_cell, 0);
    const double* const right = second_of(split.right_cell, 0);
    double* const gains = gains_ + split.column * P::size;
    P gain = P::load(gains);
    for (Index lane = 0; lane < lanes(); lane += P::size) {
      const P g_right = P::load(right + 2 * lane);
      const P difference = P::load(left + 2 * lane) - g_right + step;
      gain = multiply_add(P::load(own + 2 * lane), difference, gain);
      double* const second = own + 2 * lane + P::size;
      multiply_add(P::load(second), difference, g_right).store(second);
    }
    gain.store(gains);
  }

  const RowSplit* const splits_;
  const double* const points_;
  const Index lanes_;  // The points, rounded up to whole registers.
  const double* const inputs_;
  std::int32_t* const is_met_;
  double* const cells_;
  double* const gains_;
};

struct RowKernel {
  const RowPassJob& job;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    const double* gains = job.scratch.gains.zeros(job.columns * P::size);
    for (const RowTree& tree : job.all.trees()) {
      if (tree.points <= P::size) {
        RowPass<Bytes, 1>(job, tree).run(job.all, tree);
      } else if (tree.points <= 2 * P::size) {
        RowPass<Bytes, 2>(job, tree).run(job.all, tree);
      } else {
        RowPass<Bytes, 0>(job, tree).run(job.all, tree);
      }
    }
    for (Index column = 0; column < job.columns; ++column) {
      job.sums[column * job.stride] += P::load(gains + column * P::size).sum();
    }
  }
};

/// Adds the values of all the listed splits to the row's sums.
LIMPID_DEFERRED
void follow_splits(const RowPassJob& job, simd::Simd simd) {
  const RowSplits<>& all = job.all;
  job.scratch.is_met.reserve(all.most_edges());
  job.scratch.cells.reserve(2 * all.most_cell_points());
  // Points that fit an AVX2 register gain nothing from a wider one.
  const bool is_narrow = all.most_points() <= doubles_in(simd::Simd::avx2);
  simd::dispatch(is_narrow ? std::min(simd, simd::Simd::avx2) : simd, RowKernel{job});
}

}  // namespace limpid::detail::tree_shap
