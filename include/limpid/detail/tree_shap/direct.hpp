#pragma once
#include <limpid/detail/math/quadrature.hpp>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/tree_shap/edges.hpp>
#include <limpid/detail/trees/row_coder.hpp>

// Path-dependent TreeSHAP by quadrature, in one depth-first pass. For an edge e and the previous edge a on its player,
// o is 1 while the row meets that player's conditions, and u = 1 / (kept (1 - t) + t) at each point t.
//
//   down:  C(e) = C(parent) * (share + o_a (kept (1 - t) u_a - share) + o_e t u_a),  from C(root) = w / (1 - t)
//   up:    H(e) = value * C(e) + the children's H;   the player gains the sum over points of H(e) (o_e u_e - o_a u_a)
//
// No factor exceeds 1 and none depends on a branch, so the result is exact at any depth and rows fit in SIMD lanes.

namespace limpid::detail::tree_shap {

/// A rule padded, with points of no weight, to whole registers of any width.
struct PaddedRule {
  Index count = 0;
  List<double> points;
  List<double> root;        ///< w / (1 - t).
  List<double> pair_scale;  ///< 1 / (2 (1 - t)).

  PaddedRule() = default;
  explicit PaddedRule(const math::Quadrature& rule)
      : count(rule.points.size()), points(rule.points), root(rule.weights) {
    points.resize(round_up(count, doubles_in(simd::Simd::avx512)), 0.5);
    root.resize(points.size(), 0.0);
    for (Index q = 0; q < points.size(); ++q) {
      root[q] /= 1 - points[q];
      pair_scale.push_back(0.5 / (1 - points[q]));
    }
  }
};

struct DirectScratch {
  struct Level {
    const Edge* edge;
    bool has_sum;  // Whether a child has written H yet.
  };

  simd::Scratch<double> inputs;
  simd::Scratch<std::uint8_t> codes;
  simd::Scratch<double> numbers;
  simd::Scratch<Level> levels;
};

/// One tree for some rows. The lanes hold either rows, or the points of a single row.
struct DirectJob {
  const EdgeLists<>& lists;
  const EdgeList& list;
  const PaddedRule& rule;
  const Block& block;
  DirectScratch& scratch;
  Index first_row;
  Index rows;
};

template <std::size_t Bytes, bool RowsInLanes>
class DirectPass {
  using P = simd::Doubles<Bytes>;
  static constexpr std::size_t packs = RowsInLanes ? 4 : 1;  // Handled together, to share each loaded factor.
  static constexpr Index tile = Index{packs} * P::size;
  using Tile = std::array<P, packs>;

 public:
  LIMPID_INLINE explicit DirectPass(const DirectJob& job)
      : job_(job),
        points_(round_up(job.rule.count, P::size)),
        steps_(RowsInLanes ? job.rule.count : points_ / P::size),
        row_lanes_(round_up(job.rows, tile)),
        level_size_(points_ + lanes() + 2 * steps_ * lanes()),
        factors_(job.scratch.numbers.reserve(2 * points_ + (job.list.depth + 1) * level_size_)),
        levels_(job.scratch.levels.reserve(job.list.depth + 1)) {}

  LIMPID_INLINE void run() {
    start_at_root();
    const std::span<const Edge> edges = job_.lists.edges(job_.list);
    Index depth = 0;
    for (auto edge = edges.begin();; ++edge) {
      for (const Index next = edge == edges.end() ? 1 : edge->depth; depth >= next; --depth) up(*levels_[depth].edge);
      if (edge == edges.end()) return;
      depth = edge->depth;
      levels_[depth] = {&*edge, false};
      route(*edge);
      if (edge->previous_depth > 0) {
        down<true>(*edge);
      } else {
        down<false>(*edge);
      }
    }
  }

 private:
  [[nodiscard]] LIMPID_INLINE Index lanes() const { return RowsInLanes ? row_lanes_ : tile; }
  [[nodiscard]] LIMPID_INLINE double* u(Index depth) const { return factors_ + 2 * points_ + depth * level_size_; }
  [[nodiscard]] LIMPID_INLINE double* o(Index depth) const { return u(depth) + points_; }
  [[nodiscard]] LIMPID_INLINE double* c(Index depth) const { return o(depth) + lanes(); }
  [[nodiscard]] LIMPID_INLINE double* h(Index depth) const { return c(depth) + steps_ * lanes(); }

  LIMPID_INLINE static P at_step(const double* per_point, Index step) {
    return RowsInLanes ? P::all(per_point[step]) : P::load(per_point + step * P::size);
  }
  LIMPID_INLINE static P part(const double* tile_start, std::size_t i) { return P::load(tile_start + i * P::size); }

  LIMPID_INLINE void start_at_root() {
    std::fill_n(u(0), points_ + lanes(), 1.0);
    double* out = c(0);
    for (Index lane = 0; lane < lanes(); lane += tile) {
      for (Index step = 0; step < steps_; ++step) {
        for (std::size_t i = 0; i < packs; ++i, out += P::size) at_step(job_.rule.root.data(), step).store(out);
      }
    }
    levels_[0] = {nullptr, true};
    std::fill_n(h(0), steps_ * lanes(), 0.0);
  }

  LIMPID_INLINE void route(const Edge& edge) {
    const Index start = job_.first_row;
    const double* const before = o(edge.previous_depth);
    double* const after = o(edge.depth);
    if (edge.is_coded) {
      const trees::ByteTest test = job_.lists.coder().tests()[edge.input];
      const std::uint8_t* const codes = job_.scratch.codes.data() + test.column * job_.block.stride + start;
      const std::array<double, 2> follows{static_cast<double>(edge.is_left), static_cast<double>(!edge.is_left)};
      for (Index lane = 0; lane < lanes(); ++lane) {
        after[lane] = before[lane] * follows[static_cast<std::size_t>(test.goes_right(codes[RowsInLanes ? lane : 0]))];
      }
      return;
    }
    const double* const x = job_.scratch.inputs.data() + edge.input * job_.block.stride + start;
    const bool missing_left = edge.split->missing_left;
    const P threshold = P::all(edge.split->threshold);
    const P left = P::all(static_cast<double>(edge.is_left));
    const P right = P::all(1) - left;
    const P if_missing = P::all(static_cast<double>(missing_left == edge.is_left));
    for (Index lane = 0; lane < lanes(); lane += P::size) {
      const P value = RowsInLanes ? P::load(x + lane) : P::all(*x);
      const P follows = if_at_most(value, threshold, left, if_greater(value, threshold, right, if_missing));
      (P::load(before + lane) * follows).store(after + lane);
    }
  }

  /// An edge with none below it gets its H at once. Without an earlier edge on the player, o_a is 1.
  template <bool Repeated>
  LIMPID_INLINE void down(const Edge& edge) {
    const double scale = edge.below == 0 ? edge.value : 1;
    const P share = P::all(Repeated ? edge.share * scale : 0);
    double* const if_before = factors_;
    double* const if_after = factors_ + points_;
    for (Index q = 0; q < points_; q += P::size) {
      const P t = P::load(job_.rule.points.data() + q);
      const P absent = P::all(edge.kept) * (P::all(1) - t);
      const P scaled = P::load(u(edge.previous_depth) + q) * P::all(scale);
      (P::all(1) / (absent + t)).store(u(edge.depth) + q);
      (absent * scaled - share).store(if_before + q);
      (t * scaled).store(if_after + q);
    }
    const double* in = c(edge.depth - 1);
    double* out = edge.below == 0 ? h(edge.depth) : c(edge.depth);
    for (Index lane = 0; lane < lanes(); lane += tile) {
      const Tile before = load_tile(o(edge.previous_depth) + lane);
      const Tile after = load_tile(o(edge.depth) + lane);
      for (Index step = 0; step < steps_; ++step, in += tile, out += tile) {
        const P first = at_step(if_before, step);
        const P second = at_step(if_after, step);
        LIMPID_UNROLL
        for (std::size_t i = 0; i < packs; ++i) {
          const P ratio = multiply_add(after[i], second, Repeated ? multiply_add(before[i], first, share) : first);
          (part(in, i) * ratio).store(out + i * P::size);
        }
      }
    }
  }

  /// The first child to come up also brings in its parent's own term.
  LIMPID_INLINE void up(const Edge& edge) {
    DirectScratch::Level& parent = levels_[edge.depth - 1];
    const P weight = P::all(parent.has_sum ? 1 : parent.edge->value);
    const double* so_far = parent.has_sum ? h(edge.depth - 1) : c(edge.depth - 1);
    parent.has_sum = true;
    const double* in = h(edge.depth);
    double* out = h(edge.depth - 1);
    const double* const u_after = u(edge.depth);
    const double* const u_before = u(edge.previous_depth);
    for (Index lane = 0; lane < lanes(); lane += tile) {
      Tile with_after = zero_tile();
      Tile with_before = zero_tile();
      for (Index step = 0; step < steps_; ++step, in += tile, so_far += tile, out += tile) {
        const P after = at_step(u_after, step);
        const P before = at_step(u_before, step);
        LIMPID_UNROLL
        for (std::size_t i = 0; i < packs; ++i) {
          const P sum = part(in, i);
          with_after[i] = multiply_add(sum, after, with_after[i]);
          with_before[i] = multiply_add(sum, before, with_before[i]);
          multiply_add(part(so_far, i), weight, sum).store(out + i * P::size);
        }
      }
      LIMPID_UNROLL
      for (std::size_t i = 0; i < packs; ++i) {
        const P gain =
            part(o(edge.depth) + lane, i) * with_after[i] - part(o(edge.previous_depth) + lane, i) * with_before[i];
        credit(edge.column, lane, i, gain);
      }
    }
    if (job_.lists.has_pairs()) credit_pairs(edge);
  }

  /// With the player j of the path, the pair gains the sum of H (o_e u_e - o_a u_a) (o_j u_j - 1) / (2 (1 - t)).
  LIMPID_INLINE void credit_pairs(const Edge& edge) {
    for (Index lane = 0; lane < lanes(); lane += tile) {
      double* const change = h(edge.depth) + lane * steps_;  // H has been passed up, so its memory is free.
      Tile total = zero_tile();
      for (Index step = 0; step < steps_; ++step) {
        LIMPID_UNROLL
        for (std::size_t i = 0; i < packs; ++i) {
          const P bracket = part(o(edge.depth) + lane, i) * at_step(u(edge.depth), step) -
                            part(o(edge.previous_depth) + lane, i) * at_step(u(edge.previous_depth), step);
          const P term = part(change + step * tile, i) * bracket * at_step(job_.rule.pair_scale.data(), step);
          term.store(change + step * tile + i * P::size);
          total[i] = total[i] + term;
        }
      }
      for (Index slot = 0; slot < edge.slots; ++slot) {
        const PairLink link = job_.lists.link(edge, slot);
        if (link.column == SumColumns::discard) continue;
        Tile with_other = zero_tile();
        for (Index step = 0; step < steps_; ++step) {
          const P other = at_step(u(link.depth), step);
          LIMPID_UNROLL
          for (std::size_t i = 0; i < packs; ++i) {
            with_other[i] = multiply_add(part(change + step * tile, i), other, with_other[i]);
          }
        }
        LIMPID_UNROLL
        for (std::size_t i = 0; i < packs; ++i) {
          credit(link.column, lane, i, part(o(link.depth) + lane, i) * with_other[i] - total[i]);
        }
      }
    }
  }

  LIMPID_INLINE void credit(Index column, Index lane, std::size_t i, const P& gain) const {
    double* const sums = job_.block.sums + column * job_.block.stride + job_.first_row;
    if constexpr (RowsInLanes) {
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
  const Index points_;
  const Index steps_;
  const Index row_lanes_;
  const Index level_size_;
  double* const factors_;
  DirectScratch::Level* const levels_;
};

template <bool RowsInLanes>
struct DirectKernel {
  DirectJob job;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    DirectPass<Bytes, RowsInLanes>(job).run();
  }
};

/// Runs edge lists with the fewest points that are exact for each.
LIMPID_DEFERRED
class Direct {
 public:
  /// Below this many rows in a call, the lanes take points instead.
  static constexpr Index fewest_rows_in_lanes = 3;

  [[nodiscard]] static Index points_for(Index slots, Attribution attribution) {
    return attribution == Attribution::banzhaf ? 1 : ceil_div(slots, 2);  // One point is t = 1/2.
  }

  Direct() = default;

  Direct(const EdgeLists<>& lists, Attribution attribution, Index rows)
      : attribution_(attribution), rows_in_lanes_(rows >= fewest_rows_in_lanes) {
    for (const EdgeList& list : lists.lists()) {
      const Index count = points_for(list.slots, attribution);
      rules_.resize(std::max(rules_.size(), count + 1));
      if (rules_[count].count == 0) rules_[count] = PaddedRule(math::gauss_legendre(count));
    }
  }

  void add(const EdgeLists<>& lists, const Block& block, DirectScratch& scratch, simd::Simd simd) const {
    const Index rows = block.rows.rows();
    lists.coder().encode(block.rows, scratch.codes.zeros(lists.coder().columns() * block.stride), block.stride);
    double* input = scratch.inputs.reserve(lists.features().size() * block.stride);
    for (const Index feature : lists.features()) {
      block.rows.copy_column(feature, input);
      if (rows_in_lanes_) std::fill(input + rows, input + round_up(rows, Block::row_multiple), 0.0);
      input += block.stride;
    }
    for (const EdgeList& list : lists.lists()) {
      const PaddedRule& rule = rules_[points_for(list.slots, attribution_)];
      // The deepest levels should stay in the first-level cache, and a freak tree must not need gigabytes.
      const bool in_lanes = rows_in_lanes_ && list.depth * rule.count < 100'000;
      const Index at_once = !in_lanes ? 1 : rule.count <= 6 ? 64 : 32;
      for (Index first = 0; first < rows; first += at_once) {
        const DirectJob job{lists, list, rule, block, scratch, first, std::min(at_once, rows - first)};
        if (in_lanes) {
          simd::dispatch(simd, DirectKernel<true>{job});
        } else {
          simd::dispatch(rule.count <= 4 ? std::min(simd, simd::Simd::avx2) : simd, DirectKernel<false>{job});
        }
      }
    }
  }

 private:
  Attribution attribution_ = Attribution::shapley;
  bool rows_in_lanes_ = false;
  List<PaddedRule> rules_;  // By their number of points.
};

}  // namespace limpid::detail::tree_shap
