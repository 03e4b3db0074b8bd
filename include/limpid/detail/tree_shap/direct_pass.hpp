#pragma once
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/tree_shap/forks.hpp>
#include <limpid/detail/tree_shap/rules.hpp>

// The kernel of path-dependent TreeSHAP for a batch: one depth-first pass over a list of forks, with rows in the lanes.
//
// Let each player be present with the chance t. A player's value is then the integral over t of the derivative of the
// tree's mean by that player's own chance, and the quadrature has points t with weights w. For an edge,
//
//   o   is 1 while the row meets all of its player's conditions so far, and otherwise 0;
//   u   is 1 / (kept (1 - t) + t), so that t u is the chance that its player is present, given the path so far.
//
// At a fork, let o, u and kept be those of its player's last edge above, or 1 if there is none. Then
//
//   d   is o (1 - share) if the row goes to the first child, and otherwise -o share;
//   f   is share + d t u, the chance of going to the first child, whose derivative is d kept u^2;
//   C   is w times the chance of getting here, and G is the subtree's mean.
//
//   down:  C(first) = C f,  C(second) = C - C(first)
//   up:    G = G(second) + f D,  where D = G(first) - G(second);  the player gains the sum over points of C D d kept
//   u^2
//
// No factor exceeds 1 and none depends on a branch, so the result is exact at any depth and rows fit in SIMD lanes.
namespace limpid::detail::tree_shap {

/// A fork of the current path, which has yet to be passed on the way up.
struct OpenFork {
  const Fork* fork;
};

struct DirectScratch {
  simd::Scratch<double> inputs;       ///< The block's values of `ForkLists::features`, with the block's stride.
  simd::Scratch<std::uint8_t> codes;  ///< The block's byte codes, with the same stride.
  simd::Scratch<double> numbers;
  simd::Scratch<OpenFork> path;
};

/// One list of forks, for `rows` rows of a block.
struct DirectJob {
  const ForkLists<>& lists;
  const ForkList& list;
  RulePoints rule;
  const Block& block;
  DirectScratch& scratch;
  Index first_row = 0;
  Index rows = 0;
};

/// The pass takes a *tile* of `Packs` registers of rows through all the points, so that they share each loaded factor.
/// C is stored in that order: by tile, then point, then row. On the way up, G takes its room.
template <std::size_t Bytes, std::size_t Packs, bool WithPairs>
class DirectPass {
  using P = simd::Doubles<Bytes>;
  using Tile = std::array<P, Packs>;
  static constexpr Index tile = Index{Packs} * P::size;

 public:
  LIMPID_INLINE explicit DirectPass(const DirectJob& job)
      : job_(job),
        points_(job.rule.count),
        padded_points_(round_up(points_, P::size)),
        lanes_(round_up(job.rows, tile)),
        place_size_(3 * padded_points_ + (2 + points_) * lanes_),
        numbers_(job.scratch.numbers.reserve(2 * (job.list.depth + 2) * place_size_)),
        path_(job.scratch.path.reserve(job.list.depth + 1)) {}

  LIMPID_INLINE void run() const {
    start_at_root();
    const std::span<const Fork> forks = job_.lists.forks(job_.list);
    Index depth = -1;
    for (auto fork = forks.begin();; ++fork) {
      // Go up to the next fork's parent, or at the end past the root. With one call, `up` is inlined only once.
      const bool is_done = fork == forks.end();
      const Index next_depth = is_done ? 0 : fork->depth();
      for (; depth >= next_depth; --depth) up(*path_[depth].fork);
      if (is_done) return;
      depth = next_depth;
      path_[depth].fork = &*fork;
      weigh_edge_into(*fork);
      route(*fork);
      if (fork->child_forks == 1) down<1>(*fork);
      if (fork->child_forks == 2) down<2>(*fork);
    }
  }

 private:
  // Each place has u, t u and kept u^2 for each point, then o and d for each row, and then C or G for both.
  [[nodiscard]] LIMPID_INLINE double* u(Index place) const { return numbers_ + place * place_size_; }
  [[nodiscard]] LIMPID_INLINE double* presence(Index place) const { return u(place) + padded_points_; }
  [[nodiscard]] LIMPID_INLINE double* slope(Index place) const { return presence(place) + padded_points_; }
  [[nodiscard]] LIMPID_INLINE double* o(Index place) const { return slope(place) + padded_points_; }
  [[nodiscard]] LIMPID_INLINE double* d(Index place) const { return o(place) + lanes_; }
  [[nodiscard]] LIMPID_INLINE double* c(Index place) const { return d(place) + lanes_; }

  /// The root has no sibling, so that place is free for the terms of pairs, for one tile.
  [[nodiscard]] LIMPID_INLINE double* terms() const { return c(1); }

  /// Returns register number `i` of a tile.
  LIMPID_INLINE static P part(const double* tile_start, std::size_t i) { return P::load(tile_start + i * P::size); }

  LIMPID_INLINE void start_at_root() const {
    for (Index lane = 0; lane < lanes_; lane += P::size) P::all(1).store(o(0) + lane);
    double* out = c(0);
    for (Index lane = 0; lane < lanes_; lane += tile) {
      for (Index point = 0; point < points_; ++point) {
        for (std::size_t i = 0; i < Packs; ++i, out += P::size) P::all(job_.rule.weights[point]).store(out);
      }
    }
  }

  LIMPID_INLINE void weigh_edge_into(const Fork& fork) const {
    const P kept = P::all(fork.kept);
    for (Index point = 0; point < points_; point += P::size) {
      const P t = P::load(job_.rule.points + point);
      const P inverse = P::all(1) / multiply_add(kept, P::all(1) - t, t);
      if constexpr (WithPairs) inverse.store(u(fork.place) + point);
      (t * inverse).store(presence(fork.place) + point);
      (kept * inverse * inverse).store(slope(fork.place) + point);
    }
  }

  /// Writes the fork's d, and the o of its children. A missing value is neither at most the threshold nor above it.
  LIMPID_INLINE void route(const Fork& fork) const {
    constexpr double between_sides = 0.5;
    const double* const x =
        fork.is_coded ? sides(fork) : job_.scratch.inputs.data() + fork.input * job_.block.stride + job_.first_row;
    const P threshold = P::all(fork.is_coded ? between_sides : fork.threshold);
    const P if_left = P::all(static_cast<double>(fork.is_left_first));
    const P if_right = P::all(1) - if_left;
    const P if_missing = P::all(static_cast<double>(fork.is_missing_first));
    const P share = P::all(fork.share);
    const double* const o_before = o(fork.previous);
    double* const out = d(fork.place);
    double* const o_first = o(fork.first_place());
    double* const o_second = o(fork.first_place() + 1);
    const Index child_forks = fork.child_forks;
    for (Index start = 0; start < lanes_; start += tile) {
      LIMPID_UNROLL
      for (std::size_t i = 0; i < Packs; ++i) {
        const Index lane = start + static_cast<Index>(i) * P::size;
        const P value = P::load(x + lane);
        const P is_first = if_at_most(value, threshold, if_left, if_greater(value, threshold, if_right, if_missing));
        const P before = P::load(o_before + lane);
        (before * (is_first - share)).store(out + lane);
        if (child_forks > 0) (before * is_first).store(o_first + lane);
        if (child_forks > 1) (before - before * is_first).store(o_second + lane);
      }
    }
  }

  /// Returns 1 for each row that a coded fork sends right and 0 for the others, in the room of the fork's d.
  [[nodiscard]] LIMPID_INLINE const double* sides(const Fork& fork) const {
    const trees::ByteTest test = job_.lists.coder().tests()[fork.input];
    const std::uint8_t* const codes = job_.scratch.codes.data() + test.column * job_.block.stride + job_.first_row;
    double* const out = d(fork.place);
    for (Index lane = 0; lane < lanes_; ++lane) out[lane] = static_cast<double>(test.goes_right(codes[lane]));
    return out;
  }

  /// Writes the C of the children that are forks.
  template <int ChildForks>
  LIMPID_INLINE void down(const Fork& fork) const {
    const P share = P::all(fork.share);
    const double* const presences = presence(fork.previous);
    const double* in = c(fork.place);
    double* first = c(fork.first_place());
    const Index to_second = place_size_;
    for (Index lane = 0; lane < lanes_; lane += tile) {
      const Tile lean = load_tile(d(fork.place) + lane);
      for (Index point = 0; point < points_; ++point, in += tile, first += tile) {
        const P present = P::all(presences[point]);
        LIMPID_UNROLL
        for (std::size_t i = 0; i < Packs; ++i) {
          const P whole = part(in, i);
          const P taken = whole * multiply_add(lean[i], present, share);
          taken.store(first + i * P::size);
          if constexpr (ChildForks == 2) (whole - taken).store(first + to_second + i * P::size);
        }
      }
    }
  }

  LIMPID_INLINE void up(const Fork& fork) const {
    if (fork.child_forks == 0) return up_from<0>(fork);
    if (fork.child_forks == 1) return up_from<1>(fork);
    up_from<2>(fork);
  }

  /// Credits the fork's player, and replaces the fork's C by its G.
  template <int ChildForks>
  LIMPID_INLINE void up_from(const Fork& fork) const {
    const P share = P::all(fork.share);
    const P second_value = P::all(fork.second_value);
    const P step = P::all(fork.first_value - fork.second_value);
    const P mean = multiply_add(share, step, second_value);
    const double* const presences = presence(fork.previous);
    const double* const slopes = slope(fork.previous);
    double* own = c(fork.place);
    const Index to_first = (fork.first_place() - fork.place) * place_size_;
    const Index to_second = to_first + place_size_;
    for (Index lane = 0; lane < lanes_; lane += tile) {
      // Between two values D is the same at every point, so it joins d outside the loop.
      Tile lean = load_tile(d(fork.place) + lane);
      Tile sum;
      LIMPID_UNROLL
      for (std::size_t i = 0; i < Packs; ++i) {
        if constexpr (ChildForks == 0) lean[i] = lean[i] * step;
        sum[i] = P::zero();
      }
      for (Index point = 0; point < points_; ++point, own += tile) {
        const P present = P::all(presences[point]);
        const P rate = P::all(slopes[point]);
        LIMPID_UNROLL
        for (std::size_t i = 0; i < Packs; ++i) {
          P term = part(own, i);
          if constexpr (ChildForks == 0) {
            multiply_add(lean[i], present, mean).store(own + i * P::size);
          } else {
            const P second = ChildForks == 2 ? part(own + to_second, i) : second_value;
            const P difference = part(own + to_first, i) - second;
            multiply_add(multiply_add(lean[i], present, share), difference, second).store(own + i * P::size);
            term = term * difference;
          }
          sum[i] = multiply_add(term, rate, sum[i]);
          if constexpr (WithPairs) (term * rate * lean[i]).store(terms() + point * tile + i * P::size);
        }
      }
      LIMPID_UNROLL
      for (std::size_t i = 0; i < Packs; ++i) credit(fork.column, lane, i, sum[i] * lean[i]);
      if constexpr (WithPairs) credit_pairs(fork, lane);
    }
  }

  /// The `terms` are what the fork's player has gained at each point. Its pair with another player of the path gains
  /// their sum times (o u - 1) / (2 (1 - t)), with the o and u of that player's last edge.
  LIMPID_INLINE void credit_pairs(const Fork& fork, Index lane) const {
    double* const scaled = terms();
    Tile total = zero_tile();
    for (Index point = 0; point < points_; ++point) {
      const P scale = P::all(0.5 / (1 - job_.rule.points[point]));
      LIMPID_UNROLL
      for (std::size_t i = 0; i < Packs; ++i) {
        const P term = part(scaled + point * tile, i) * scale;
        term.store(scaled + point * tile + i * P::size);
        total[i] = total[i] + term;
      }
    }
    for (const ForkLink* link = job_.lists.links(fork); link->column != discard_column; ++link) {
      Tile terms_times_u = zero_tile();
      for (Index point = 0; point < points_; ++point) {
        const P other = P::all(u(link->place)[point]);
        LIMPID_UNROLL
        for (std::size_t i = 0; i < Packs; ++i) {
          terms_times_u[i] = multiply_add(part(scaled + point * tile, i), other, terms_times_u[i]);
        }
      }
      LIMPID_UNROLL
      for (std::size_t i = 0; i < Packs; ++i) {
        credit(link->column, lane, i, part(o(link->place) + lane, i) * terms_times_u[i] - total[i]);
      }
    }
  }

  /// Adds register number `i` of the tile at `lane` to a column.
  LIMPID_INLINE void credit(Index column, Index lane, std::size_t i, const P& gain) const {
    gain.add_to(job_.block.sums + column * job_.block.stride + job_.first_row + lane + i * P::size);
  }

  LIMPID_INLINE static Tile load_tile(const double* from) {
    Tile loaded;
    LIMPID_UNROLL
    for (std::size_t i = 0; i < Packs; ++i) loaded[i] = part(from, i);
    return loaded;
  }

  LIMPID_INLINE static Tile zero_tile() {
    Tile zeros;
    LIMPID_UNROLL
    for (std::size_t i = 0; i < Packs; ++i) zeros[i] = P::zero();
    return zeros;
  }

  const DirectJob job_;
  const Index points_;
  const Index padded_points_;  // The points, rounded up to whole registers.
  const Index lanes_;          // The rows, rounded up to whole tiles.
  const Index place_size_;     // The numbers that one place needs.
  double* const numbers_;
  OpenFork* const path_;  // One for each depth.
};

template <std::size_t Packs, bool WithPairs>
struct DirectKernel {
  DirectJob job;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    DirectPass<Bytes, Packs, WithPairs>(job).run();
  }
};

}  // namespace limpid::detail::tree_shap
