#pragma once
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/tree_shap/edges.hpp>

// The kernel of path-dependent TreeSHAP by quadrature: one depth-first pass over a list of edges.
//
// The quadrature has points t with weights w, and `share`, `kept` and `value` are the members of an `Edge`. For an edge
// e, let a be the previous edge of the same player, and
//
//   o   be 1 while the row meets all of that player's conditions so far, and otherwise 0;
//   u   be 1 / (kept (1 - t) + t), at each point;
//   C   be the product of kept (1 - t) + o t over the path's players, times w / (1 - t), at each point;
//   H   be the sum of value * C over the edge and all below it, at each point.
//
// Without a previous edge, o_a and u_a are 1. Then
//
//   down:  C(e) = C(parent) * (share + o_a (kept (1 - t) u_a - share) + o_e t u_a),  from C(root) = w / (1 - t)
//   up:    H(e) = value * C(e) + the children's H;   the player gains the sum over points of H(e) (o_e u_e - o_a u_a)
//
// No factor exceeds 1 and none depends on a branch, so the result is exact at any depth and rows fit in SIMD lanes.
namespace limpid::detail::tree_shap {

/// A quadrature rule. Its arrays are padded, with points of no weight, to whole registers of any width.
struct PaddedRule {
  Index count;               ///< The number of real points.
  const double* points;      ///< t.
  const double* root;        ///< C(root), which is w / (1 - t).
  const double* pair_scale;  ///< 1 / (2 (1 - t)).
};

/// The state of one depth of the current path.
struct DirectLevel {
  const Edge* edge;
  bool has_sum;  ///< A child has written this edge's H.
};

struct DirectScratch {
  simd::Scratch<double> inputs;       ///< The block's values of `EdgeLists::features`, with the block's stride.
  simd::Scratch<std::uint8_t> codes;  ///< The block's byte codes, with the same stride.
  simd::Scratch<double> numbers;
  simd::Scratch<DirectLevel> levels;
};

/// One list of edges, for `rows` rows of a block.
struct DirectJob {
  const EdgeLists<>& lists;
  const EdgeList& list;
  const PaddedRule& rule;
  const Block& block;
  DirectScratch& scratch;
  Index first_row;
  Index rows;
};

/// What the SIMD lanes run over.
enum class Lanes {
  rows,    ///< Many rows, at one point after another.
  points,  ///< The points of a single row. Only pairs need it, since row_pass.hpp is faster but has none.
};

/// With rows in the lanes, this many registers are handled together, to share each loaded factor.
inline constexpr std::size_t registers_per_tile = 4;

/// The pass works on a *tile* of lanes at a time, and takes it through all *rounds*. With rows in the lanes, a tile is
/// several registers of rows and each round is one point. With points in the lanes, the only tile is one register, and
/// each round fills it with the next points. C and H are stored in that order: by tile, then round, then lane.
template <std::size_t Bytes, Lanes Across, bool WithPairs>
class DirectPass {
  using P = simd::Doubles<Bytes>;
  static constexpr bool rows_in_lanes = Across == Lanes::rows;
  static constexpr std::size_t packs = rows_in_lanes ? registers_per_tile : 1;
  static constexpr Index tile = Index{packs} * P::size;
  using Tile = std::array<P, packs>;

 public:
  LIMPID_INLINE explicit DirectPass(const DirectJob& job)
      : job_(job),
        points_(round_up(job.rule.count, P::size)),
        rounds_(rows_in_lanes ? job.rule.count : points_ / P::size),
        row_lanes_(round_up(job.rows, tile)),
        level_size_(points_ + lanes() + 2 * rounds_ * lanes()),
        numbers_(job.scratch.numbers.reserve(2 * points_ + (job.list.depth + 1) * level_size_)),
        levels_(job.scratch.levels.reserve(job.list.depth + 1)) {}

  LIMPID_INLINE void run() {
    start_at_root();
    const std::span<const Edge> edges = job_.lists.edges(job_.list);
    Index depth = 0;
    for (auto edge = edges.begin();; ++edge) {
      // Go up to the next edge's parent, or at the end to the root. With one call, `up` is inlined only once.
      const bool is_done = edge == edges.end();
      const Index next_depth = is_done ? 1 : edge->depth;
      for (; depth >= next_depth; --depth) up(*levels_[depth].edge);
      if (is_done) return;
      depth = edge->depth;
      levels_[depth] = {.edge = &*edge, .has_sum = false};
      if (edge->is_coded) {
        route_by_codes(*edge);
      } else {
        route_by_threshold(*edge);
      }
      if (edge->previous_depth > 0) {
        down<true>(*edge);
      } else {
        down<false>(*edge);
      }
    }
  }

 private:
  [[nodiscard]] LIMPID_INLINE Index lanes() const { return rows_in_lanes ? row_lanes_ : tile; }

  // The numbers start with two factors for each point, which `down` uses. Then each depth has its u, o, C and H.
  [[nodiscard]] LIMPID_INLINE double* u(Index depth) const { return numbers_ + 2 * points_ + depth * level_size_; }
  [[nodiscard]] LIMPID_INLINE double* o(Index depth) const { return u(depth) + points_; }
  [[nodiscard]] LIMPID_INLINE double* c(Index depth) const { return o(depth) + lanes(); }
  [[nodiscard]] LIMPID_INLINE double* h(Index depth) const { return c(depth) + rounds_ * lanes(); }

  /// Returns a round's lanes of an array that has a number for each point.
  LIMPID_INLINE static P in_round(const double* per_point, Index round) {
    return rows_in_lanes ? P::all(per_point[round]) : P::load(per_point + round * P::size);
  }

  /// Returns register number `i` of a tile.
  LIMPID_INLINE static P part(const double* tile_start, std::size_t i) { return P::load(tile_start + i * P::size); }

  LIMPID_INLINE void start_at_root() {
    std::fill_n(u(0), points_ + lanes(), 1.0);  // This covers o(0) too.
    double* out = c(0);
    for (Index lane = 0; lane < lanes(); lane += tile) {
      for (Index round = 0; round < rounds_; ++round) {
        for (std::size_t i = 0; i < packs; ++i, out += P::size) in_round(job_.rule.root, round).store(out);
      }
    }
    levels_[0] = {.edge = nullptr, .has_sum = true};
    std::fill_n(h(0), rounds_ * lanes(), 0.0);
  }

  /// Writes the edge's o, for a split that is more than a comparison.
  LIMPID_INLINE void route_by_codes(const Edge& edge) {
    const double* const before = o(edge.previous_depth);
    double* const after = o(edge.depth);
    const trees::ByteTest test = job_.lists.coder().tests()[edge.input];
    const std::uint8_t* const codes = job_.scratch.codes.data() + test.column * job_.block.stride + job_.first_row;
    const std::array<double, 2> follows{static_cast<double>(edge.is_left), static_cast<double>(!edge.is_left)};
    for (Index lane = 0; lane < lanes(); ++lane) {
      const bool goes_right = test.goes_right(codes[rows_in_lanes ? lane : 0]);
      after[lane] = before[lane] * follows[static_cast<std::size_t>(goes_right)];
    }
  }

  /// Writes the edge's o, for a plain split. A missing value is neither at most the threshold nor above it.
  LIMPID_INLINE void route_by_threshold(const Edge& edge) {
    const double* const before = o(edge.previous_depth);
    double* const after = o(edge.depth);
    const double* const x = job_.scratch.inputs.data() + edge.input * job_.block.stride + job_.first_row;
    const P threshold = P::all(edge.split->threshold);
    const P if_left = P::all(static_cast<double>(edge.is_left));
    const P if_right = P::all(1) - if_left;
    const P if_missing = P::all(static_cast<double>(edge.split->missing_left == edge.is_left));
    for (Index lane = 0; lane < lanes(); lane += P::size) {
      const P value = rows_in_lanes ? P::load(x + lane) : P::all(*x);
      const P follows = if_at_most(value, threshold, if_left, if_greater(value, threshold, if_right, if_missing));
      (P::load(before + lane) * follows).store(after + lane);
    }
  }

  /// Writes the edge's u and C. An edge with none below it gets its H at once instead of its C. `IsRepeated` says that
  /// the player has a previous edge; without one, o_a is 1 and the shares cancel.
  template <bool IsRepeated>
  LIMPID_INLINE void down(const Edge& edge) {
    const double scale = edge.below == 0 ? edge.value : 1;
    const P share = P::all(IsRepeated ? edge.share * scale : 0);
    double* const times_o_before = numbers_;
    double* const times_o_after = numbers_ + points_;
    for (Index point = 0; point < points_; point += P::size) {
      const P t = P::load(job_.rule.points + point);
      const P absent = P::all(edge.kept) * (P::all(1) - t);
      const P scaled_u_before = P::load(u(edge.previous_depth) + point) * P::all(scale);
      (P::all(1) / (absent + t)).store(u(edge.depth) + point);
      (absent * scaled_u_before - share).store(times_o_before + point);
      (t * scaled_u_before).store(times_o_after + point);
    }
    const double* in = c(edge.depth - 1);
    double* out = edge.below == 0 ? h(edge.depth) : c(edge.depth);
    for (Index lane = 0; lane < lanes(); lane += tile) {
      const Tile o_before = load_tile(o(edge.previous_depth) + lane);
      const Tile o_after = load_tile(o(edge.depth) + lane);
      for (Index round = 0; round < rounds_; ++round, in += tile, out += tile) {
        const P if_before = in_round(times_o_before, round);
        const P if_after = in_round(times_o_after, round);
        LIMPID_UNROLL
        for (std::size_t i = 0; i < packs; ++i) {
          const P if_failed_here = IsRepeated ? multiply_add(o_before[i], if_before, share) : if_before;
          (part(in, i) * multiply_add(o_after[i], if_after, if_failed_here)).store(out + i * P::size);
        }
      }
    }
  }

  /// Credits the edge's player, and adds the edge's H to its parent's. The first child to come up also brings in the
  /// parent's own term, value * C.
  LIMPID_INLINE void up(const Edge& edge) {
    DirectLevel& parent = levels_[edge.depth - 1];
    const P weight = P::all(parent.has_sum ? 1 : parent.edge->value);
    const double* so_far = parent.has_sum ? h(edge.depth - 1) : c(edge.depth - 1);
    parent.has_sum = true;
    const double* in = h(edge.depth);
    double* out = h(edge.depth - 1);
    const double* const u_after = u(edge.depth);
    const double* const u_before = u(edge.previous_depth);
    for (Index lane = 0; lane < lanes(); lane += tile) {
      Tile h_times_u_after = zero_tile();
      Tile h_times_u_before = zero_tile();
      for (Index round = 0; round < rounds_; ++round, in += tile, so_far += tile, out += tile) {
        const P after = in_round(u_after, round);
        const P before = in_round(u_before, round);
        LIMPID_UNROLL
        for (std::size_t i = 0; i < packs; ++i) {
          const P sum = part(in, i);
          h_times_u_after[i] = multiply_add(sum, after, h_times_u_after[i]);
          h_times_u_before[i] = multiply_add(sum, before, h_times_u_before[i]);
          multiply_add(part(so_far, i), weight, sum).store(out + i * P::size);
        }
      }
      LIMPID_UNROLL
      for (std::size_t i = 0; i < packs; ++i) {
        const P gain = part(o(edge.depth) + lane, i) * h_times_u_after[i] -
                       part(o(edge.previous_depth) + lane, i) * h_times_u_before[i];
        credit(edge.column, lane, i, gain);
      }
    }
    if constexpr (WithPairs) credit_pairs(edge);
  }

  /// With each player j of the path, the pair gains the sum over points of term * (o_j u_j - 1), where the term is
  /// H (o_e u_e - o_a u_a) / (2 (1 - t)).
  LIMPID_INLINE void credit_pairs(const Edge& edge) {
    for (Index lane = 0; lane < lanes(); lane += tile) {
      double* const terms = h(edge.depth) + lane * rounds_;  // H has been passed up, so the terms can replace it.
      Tile total = zero_tile();
      for (Index round = 0; round < rounds_; ++round) {
        LIMPID_UNROLL
        for (std::size_t i = 0; i < packs; ++i) {
          const P bracket = part(o(edge.depth) + lane, i) * in_round(u(edge.depth), round) -
                            part(o(edge.previous_depth) + lane, i) * in_round(u(edge.previous_depth), round);
          const P term = part(terms + round * tile, i) * bracket * in_round(job_.rule.pair_scale, round);
          term.store(terms + round * tile + i * P::size);
          total[i] = total[i] + term;
        }
      }
      for (Index slot = 0; slot < edge.slots; ++slot) {
        const PairLink link = job_.lists.link(edge.first_link + slot);
        if (link.column == discard_column) continue;
        Tile terms_times_u = zero_tile();
        for (Index round = 0; round < rounds_; ++round) {
          const P u_other = in_round(u(link.depth), round);
          LIMPID_UNROLL
          for (std::size_t i = 0; i < packs; ++i) {
            terms_times_u[i] = multiply_add(part(terms + round * tile, i), u_other, terms_times_u[i]);
          }
        }
        LIMPID_UNROLL
        for (std::size_t i = 0; i < packs; ++i) {
          credit(link.column, lane, i, part(o(link.depth) + lane, i) * terms_times_u[i] - total[i]);
        }
      }
    }
  }

  /// Adds register number `i` of the tile at `lane` to a column.
  LIMPID_INLINE void credit(Index column, Index lane, std::size_t i, const P& gain) const {
    double* const sums = job_.block.sums + column * job_.block.stride + job_.first_row;
    if constexpr (rows_in_lanes) {
      gain.add_to(sums + lane + i * P::size);
    } else {
      *sums += gain.sum();
    }
  }

  LIMPID_INLINE static Tile load_tile(const double* from) {
    Tile loaded;
    LIMPID_UNROLL
    for (std::size_t i = 0; i < packs; ++i) loaded[i] = part(from, i);
    return loaded;
  }

  LIMPID_INLINE static Tile zero_tile() {
    Tile zeros;
    LIMPID_UNROLL
    for (std::size_t i = 0; i < packs; ++i) zeros[i] = P::zero();
    return zeros;
  }

  const DirectJob job_;
  const Index points_;  // The points, rounded up to whole registers.
  const Index rounds_;
  const Index row_lanes_;   // The rows, rounded up to whole tiles.
  const Index level_size_;  // The numbers that one depth needs.
  double* const numbers_;
  DirectLevel* const levels_;
};

template <Lanes Across, bool WithPairs>
struct DirectKernel {
  DirectJob job;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    DirectPass<Bytes, Across, WithPairs>(job).run();
  }
};

}  // namespace limpid::detail::tree_shap
