#pragma once
#include <limpid/detail/tree_shap/cutter.hpp>
#include <limpid/detail/trees/row_coder.hpp>

// Describes the pieces that the Cutter chose: how a row's pattern of bits is formed, which leaves a table sums, and
// which columns it adds to. A pattern has the players above the piece in its low bits and the piece's tests above them.

namespace limpid::detail::tree_shap {

/// Patterns live in byte planes along the rows. Plane 0 is all zeros.
struct Planes {
  std::int32_t low = 0;
  std::int32_t high = 0;
};

/// plane `to` = plane `from` | the bit for the side that the row takes.
struct PatternStep {
  trees::ByteTest test;
  trees::RepeatedByte if_left;
  trees::RepeatedByte if_right;
  std::int32_t from;
  std::int32_t to;
};

/// A row meets a leaf's conditions on one player if its pattern has these bits at 0 and at 1.
struct LeafSlot {
  std::uint32_t zeros = 0;
  std::uint32_t ones = 0;
  Index piece_slot = 0;
  double kept = 1;
};

struct PieceLeaf {
  double value;
  Index first_slot;
  Index slots;
};

/// One entry of a table line: the value of one player (the same slot twice) or of a pair.
struct TableColumn {
  std::int32_t sum_column = SumColumns::discard;
  std::int16_t first_slot = 0;
  std::int16_t second_slot = 0;
};

/// Its table is stored as strips: one register's worth of columns for every pattern.
struct Piece {
  Index first_step = 0;  ///< These steps make its pattern, after those of the earlier pieces.
  Index last_step = 0;
  Planes planes{};
  Index bits_above = 0;
  Index bits = 0;
  Index first_leaf = 0;
  Index last_leaf = 0;
  Index first_column = 0;
  Index value_strips = 0;
  Index strips = 0;  ///< Those after the value strips hold pairs.
  Index table = 0;   ///< Where it starts, in doubles.
  Index counts = 0;  ///< Where the background's weight per pattern starts.
};

LIMPID_DEFERRED
class Pieces {
 public:
  explicit Pieces(const Workload& workload)
      : width_(doubles_in(workload.simd)), keeps_patterns_(workload.single_rows) {}

  /// Adds the highest marked subtrees, and zeroes the values of their leaves.
  void add(const Paths<>& paths, const List<char>& is_piece, List<double>& values, Index output,
           SumColumns& sum_columns) {
    if (std::find(is_piece.begin(), is_piece.end(), 1) == is_piece.end()) return;
    leads_to_piece_ = is_piece;
    for (Index n = paths.size() - 1; n > 0; --n) {
      if (leads_to_piece_[n]) leads_to_piece_[paths[n].parent] = 1;
    }
    const List<std::int32_t>& order = paths.preorder();
    for (Index i = 0; i < order.size(); ++i) {
      const Index n = order[i];
      if (leads_to_piece_[n] == 0) continue;
      enter(paths, n);
      if (is_piece[n] == 0) continue;
      const Index first = i;
      while (i + 1 < order.size() && paths[order[i + 1]].depth > paths[n].depth) ++i;
      add_piece(paths, {order.data() + first, order.data() + i + 1}, values);
      add_columns(output, sum_columns);
    }
  }

  /// Call once, after the last tree.
  void finish(const Routing& routing) {
    coder = trees::RowCoder<>(routing, splits_);
    for (Index i = 0; i < steps.size(); ++i) steps[i].test = coder.tests()[i];
  }

  List<Piece> pieces;
  List<PatternStep> steps;
  List<PieceLeaf> leaves;
  List<LeafSlot> leaf_slots;
  List<TableColumn> columns;
  trees::RowCoder<> coder;
  Index planes = 3;
  Index table_size = 0;
  Index counts_size = 0;

 private:
  static constexpr Planes inner_planes{1, 2};

  /// The state on arriving at a node above or at a piece.
  struct Arrival {
    Planes planes;
    std::array<std::int32_t, max_table_bits> players;  // By slot.
    std::array<double, max_table_bits> kept;
  };

  void add_step(const Paths<>& paths, const Node& split, Index bit, bool on_left, Planes& current, Planes to) {
    std::int32_t& plane = bit < 8 ? current.low : current.high;
    const trees::RepeatedByte mark(Index{1} << (bit % 8));
    steps.push_back({{},
                     on_left ? mark : trees::RepeatedByte(),
                     on_left ? trees::RepeatedByte() : mark,
                     plane,
                     bit < 8 ? to.low : to.high});
    splits_.push_back({&paths.tree(), &split});
    if (keeps_patterns_) steps.back().to = static_cast<std::int32_t>(planes++);
    plane = steps.back().to;
  }

  void enter(const Paths<>& paths, Index n) {
    const PathNode& node = paths[n];
    arrivals_.resize(node.depth + 1);
    if (n == 0) return;
    Arrival& arrival = arrivals_[node.depth] = arrivals_[node.depth - 1];
    arrival.players[static_cast<std::size_t>(node.slot)] = node.player;
    arrival.kept[static_cast<std::size_t>(node.slot)] = node.kept;
    const std::int32_t own_plane = inner_planes.high + node.depth;
    planes = std::max<Index>(planes, own_plane + 1);
    add_step(paths, paths.split_above(n), node.slot, !paths.is_left(n), arrival.planes, {own_plane, own_plane});
  }

  void add_piece(const Paths<>& paths, std::span<const std::int32_t> nodes, List<double>& values) {
    const Tree& tree = paths.tree();
    const Index root = nodes[0];
    const Arrival& arrival = arrivals_.back();
    Piece piece{.planes = arrival.planes, .bits_above = paths[root].slots, .first_leaf = leaves.size()};
    players_ = {};
    for (Index slot = 0; slot < piece.bits_above; ++slot) {
      players_.insert(arrival.players[static_cast<std::size_t>(slot)]);
    }
    SmallSet tests;
    bit_of_.resize(tree.nodes.size());
    for (const std::int32_t n : nodes) {
      if (!tree.nodes[n].is_leaf()) {
        const Index known = tests.size();
        bit_of_[n] = piece.bits_above + tests.insert(n, SameTest{tree});
        if (tests.size() > known) add_step(paths, tree.nodes[n], bit_of_[n], false, piece.planes, inner_planes);
      } else if (values[n] != 0) {
        add_leaf(paths, n, root, std::exchange(values[n], 0));
      }
    }
    piece.first_step = pieces.empty() ? 0 : pieces.back().last_step;
    piece.last_step = steps.size();
    piece.bits = piece.bits_above + tests.size();
    piece.last_leaf = leaves.size();
    pieces.push_back(piece);
  }

  void add_leaf(const Paths<>& paths, Index leaf, Index root, double value) {
    leaves.push_back({value, leaf_slots.size(), paths[leaf].slots});
    leaf_slots.resize(leaf_slots.size() + paths[leaf].slots);
    LeafSlot* const slots = &leaf_slots[leaves.back().first_slot];
    for (Index slot = 0; slot < paths[root].slots; ++slot) {
      slots[slot] = {1U << slot, 0, slot, arrivals_.back().kept[static_cast<std::size_t>(slot)]};
    }
    for (Index n = leaf; n != root; n = paths[n].parent) {
      LeafSlot& slot = slots[paths[n].slot];
      (paths.is_left(n) ? slot.zeros : slot.ones) |= 1U << bit_of_[paths[n].parent];
      slot.piece_slot = players_.insert(paths[n].player);
      slot.kept *= paths[n].share;
    }
  }

  void add_columns(Index output, SumColumns& sum_columns) {
    Piece& piece = pieces.back();
    piece.first_column = columns.size();
    const auto strips_so_far = [&] {
      columns.resize(round_up(columns.size(), width_));
      return (columns.size() - piece.first_column) / width_;
    };
    const std::int32_t* const players = players_.begin();
    const auto count = static_cast<std::int16_t>(players_.size());
    for (std::int16_t i = 0; i < count; ++i) columns.push_back({sum_columns.of(output, players[i]), i, i});
    piece.value_strips = strips_so_far();
    for (std::int16_t i = 0; sum_columns.has_pairs() && i < count; ++i) {
      for (std::int16_t j = 0; j < i; ++j) {
        const std::int32_t column = sum_columns.of(output, players[i], players[j]);
        if (column != SumColumns::discard) columns.push_back({column, i, j});
      }
    }
    piece.strips = strips_so_far();
    piece.table = std::exchange(table_size, table_size + ((piece.strips * width_) << piece.bits));
    piece.counts = std::exchange(counts_size, counts_size + (Index{1} << piece.bits));
  }

  Index width_;
  bool keeps_patterns_;  // Whether every step has a plane of its own, so that all can run before the first look-up.
  List<trees::SplitRef> splits_;  // One per step.
  List<char> leads_to_piece_;
  List<Arrival> arrivals_;  // By depth.
  List<Index> bit_of_;
  SmallSet players_;
};

}  // namespace limpid::detail::tree_shap
