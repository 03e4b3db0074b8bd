#pragma once
#include <limpid/detail/tree_shap/columns.hpp>
#include <limpid/detail/tree_shap/paths.hpp>
#include <limpid/detail/tree_shap/small_set.hpp>
#include <limpid/detail/tree_shap/workload.hpp>
#include <limpid/detail/trees/row_coder.hpp>

// Lays out the pieces that the cutter chose: how a row's pattern is formed, which leaves each table sums, and which
// columns it adds to.
//
// Plane 0 is all zeros, planes 1 and 2 take the bits of the splits inside the current piece, and every
// depth of the tree above has a plane of its own. Pieces thus share the steps of their common ancestors, and reuse each
// other's planes, so their steps must run in order, each piece's just before its look-up.
namespace limpid::detail::tree_shap {

/// The numbers of the two planes that hold a pattern's low and high byte.
struct Planes {
  std::int32_t low = 0;
  std::int32_t high = 0;
};

/// Sets the plane `to` to the plane `from`, with the bits added for the side of the split that each row takes.
struct PatternStep {
  trees::ByteTest test{};
  trees::RepeatedByte if_left{};
  trees::RepeatedByte if_right{};
  std::int32_t from = 0;
  std::int32_t to = 0;
};

/// A leaf's conditions on one player.
struct LeafSlot {
  std::uint32_t zeros = 0;  ///< A row meets them if its pattern has these bits at 0,
  std::uint32_t ones = 0;   ///< and these at 1.
  Index piece_player = 0;   ///< The player's number among all those of the piece. A slot counts only one path's.
  double kept = 1;          ///< The share of the cover that meets them.

  [[nodiscard]] bool is_failed_by(std::uint32_t pattern) const { return ((pattern & zeros) | (~pattern & ones)) != 0; }
};

struct PieceLeaf {
  double value;
  Index first_slot;  ///< A position in `Pieces::leaf_slots`.
  Index slot_count;
};

/// What one double of a line stands for: a pair of the piece's players, or one player, who is then named twice.
struct LineEntry {
  std::int32_t column = discard_column;
  std::int16_t first_player = 0;
  std::int16_t second_player = 0;
};

/// A subtree with a table. Each `first_` and `last_` bounds a half-open range in one of the lists of `Pieces`.
struct Piece {
  Index first_step = 0;
  Index last_step = 0;
  Planes planes{};       ///< They hold its pattern once its steps have run.
  Index bits_above = 0;  ///< The low bits of the pattern, which stand for the slots above the piece.
  Index bits = 0;
  std::uint32_t settled = 0;  ///< Those of the bits above whose players no split inside has.
  Index slot_count = 0;       ///< The most of any of its leaves.
  Index first_leaf = 0;
  Index last_leaf = 0;
  Index first_entry = 0;   ///< It has a line's worth of entries for each strip.
  Index value_strips = 0;  ///< The first strips hold single players, and the rest hold pairs.
  Index strips = 0;
  Index table = 0;   ///< Where its strips start among the plan's tables, in doubles. Each has 2^bits lines.
  Index counts = 0;  ///< Where the background's weights for its patterns start.
};

/// All the pieces of a plan. Their tables lie one after another, apart from this description.
LIMPID_DEFERRED
struct Pieces {
  List<Piece> pieces;
  List<PatternStep> steps;
  List<PieceLeaf> leaves;
  List<LeafSlot> leaf_slots;
  List<LineEntry> entries;
  trees::RowCoder<> coder;  ///< It makes the byte codes that the steps test.
  Index width = 0;          ///< The doubles in a line.
  Index planes = 0;
  Index table_size = 0;   ///< The doubles in all tables.
  Index counts_size = 0;  ///< The patterns of all pieces.
};

/// Adds to `Pieces`, one tree at a time.
LIMPID_DEFERRED
class PieceMaker {
 public:
  PieceMaker(Pieces<>& made, SumColumns<>& columns, const Workload& workload) : made_(made), columns_(columns) {
    made.width = doubles_in(workload.simd);
    made.planes = inner_planes.high + 1;
  }

  /// Adds the highest marked subtrees, and zeroes the `values` of their leaves so that no edge list takes them too.
  void add(const Paths<>& paths, const List<char>& is_piece, List<double>& values, Index output) {
    if (std::find(is_piece.begin(), is_piece.end(), 1) == is_piece.end()) return;
    leads_to_piece_ = is_piece;
    for (Index n = paths.size() - 1; n > 0; --n) {
      if (leads_to_piece_[n]) leads_to_piece_[paths[n].parent] = 1;
    }
    const List<std::int32_t>& order = paths.preorder();
    for (Index i = 0; i < order.size(); ++i) {
      const Index n = order[i];
      if (leads_to_piece_[n] == 0) continue;
      arrive(paths, n);
      if (is_piece[n] == 0) continue;
      const Index first = i;
      // The subtree is the run of deeper nodes that follows, and the loop goes on after it.
      while (i + 1 < order.size() && paths[order[i + 1]].depth > paths[n].depth) ++i;
      Piece piece = describe(paths, {order.data() + first, order.data() + i + 1}, values);
      lay_out_table(piece, output);
      made_.pieces.push_back(piece);
    }
  }

  /// Gives the steps their tests. Call it once, after the last tree.
  void finish(const Routing& routing) {
    made_.coder = trees::RowCoder<>(routing, splits_);
    for (Index i = 0; i < made_.steps.size(); ++i) made_.steps[i].test = made_.coder.tests()[i];
  }

 private:
  static constexpr Planes inner_planes{.low = 1, .high = 2};

  enum class Side { left, right };

  /// What is known on arriving at a piece's root, or at a node above it. The arrays have an entry for each slot.
  struct Arrival {
    Planes planes;
    std::array<std::int32_t, max_table_bits> players;
    std::array<double, max_table_bits> kept;
  };

  /// Adds a step that sets `bit` for the rows that take `side` of the split. It reads the pattern in `current` and
  /// writes to the matching one of `target`, which takes that plane's place in `current`.
  void add_step(const Tree& tree, const Node& split, Index bit, Side side, Planes& current, Planes target) {
    assert(bit < max_table_bits);
    const bool is_low = bit < plane_bits;
    std::int32_t& plane = is_low ? current.low : current.high;
    PatternStep step{.from = plane, .to = is_low ? target.low : target.high};
    const trees::RepeatedByte mark(Index{1} << (bit % plane_bits));
    if (side == Side::left) {
      step.if_left = mark;
    } else {
      step.if_right = mark;
    }
    made_.steps.push_back(step);
    splits_.push_back({.tree = &tree, .node = &split});
    plane = step.to;
  }

  /// Follows the edge into node `n`, with a step that sets its slot's bit for the rows that fail it.
  void arrive(const Paths<>& paths, Index n) {
    const PathNode& node = paths[n];
    arrivals_.resize(node.depth + 1);
    if (n == 0) return;
    assert(node.slot < max_table_bits && "the cutter marks only subtrees whose patterns fit");
    Arrival& arrival = arrivals_[node.depth];
    arrival = arrivals_[node.depth - 1];
    arrival.players[static_cast<std::size_t>(node.slot)] = node.player;
    arrival.kept[static_cast<std::size_t>(node.slot)] = node.kept;
    // A step changes only one of the pattern's two bytes, so one plane for each depth serves both.
    const std::int32_t own_plane = inner_planes.high + node.depth;
    made_.planes = std::max<Index>(made_.planes, own_plane + 1);
    const Side failing = paths.is_left(n) ? Side::right : Side::left;
    add_step(paths.tree(), paths.split_above(n), node.slot, failing, arrival.planes, {own_plane, own_plane});
  }

  /// Adds the steps and leaves of the subtree that consists of `nodes`, in preorder, and collects its players.
  Piece describe(const Paths<>& paths, std::span<const std::int32_t> nodes, List<double>& values) {
    const Tree& tree = paths.tree();
    const Index root = nodes[0];
    const Arrival& arrival = arrivals_.back();
    Piece piece{.first_step = made_.pieces.empty() ? 0 : made_.pieces.back().last_step,
                .planes = arrival.planes,
                .bits_above = paths[root].slot_count,
                .first_leaf = made_.leaves.size()};
    piece.settled = (1U << piece.bits_above) - 1;
    players_ = {};
    for (Index slot = 0; slot < piece.bits_above; ++slot) {
      players_.insert(arrival.players[static_cast<std::size_t>(slot)]);
    }
    SmallSet splits;
    bit_of_.resize(tree.nodes.size());
    for (const std::int32_t n : nodes) {
      if (!tree.nodes[n].is_leaf()) {
        piece.settled &= ~(1U << paths[tree.nodes[n].left].slot);
        const Index known = splits.size();
        bit_of_[n] = piece.bits_above + splits.insert(n, SameSplit{tree});
        if (splits.size() > known) add_step(tree, tree.nodes[n], bit_of_[n], Side::right, piece.planes, inner_planes);
      } else if (values[n] != 0) {
        piece.slot_count = std::max<Index>(piece.slot_count, paths[n].slot_count);
        add_leaf(paths, n, root, std::exchange(values[n], 0));
      }
    }
    piece.last_step = made_.steps.size();
    piece.bits = piece.bits_above + splits.size();
    piece.last_leaf = made_.leaves.size();
    assert(players_.size() <= piece.bits && piece.bits <= max_table_bits);
    return piece;
  }

  void add_leaf(const Paths<>& paths, Index leaf, Index root, double value) {
    const Index first_slot = made_.leaf_slots.size();
    made_.leaves.push_back({.value = value, .first_slot = first_slot, .slot_count = paths[leaf].slot_count});
    made_.leaf_slots.resize(first_slot + paths[leaf].slot_count);
    LeafSlot* const own_slots = &made_.leaf_slots[first_slot];
    for (Index slot = 0; slot < paths[root].slot_count; ++slot) {
      const double kept = arrivals_.back().kept[static_cast<std::size_t>(slot)];
      own_slots[slot] = {.zeros = 1U << slot, .piece_player = slot, .kept = kept};
    }
    for (Index n = leaf; n != root; n = paths[n].parent) {
      LeafSlot& slot = own_slots[paths[n].slot];
      const std::uint32_t went_right = 1U << bit_of_[paths[n].parent];
      if (paths.is_left(n)) {
        slot.zeros |= went_right;
      } else {
        slot.ones |= went_right;
      }
      slot.piece_player = players_.insert(paths[n].player);
      slot.kept *= paths[n].share;
    }
  }

  /// Gives the piece an entry for each of its players and wanted pairs, and a place for its table.
  void lay_out_table(Piece& piece, Index output) {
    const std::int32_t* const players = players_.begin();
    const auto count = static_cast<std::int16_t>(players_.size());
    piece.first_entry = made_.entries.size();
    assert(piece.first_entry % made_.width == 0 && "every strip starts a line of entries");
    for (std::int16_t i = 0; i < count; ++i) {
      made_.entries.push_back(
          {.column = columns_.of_player(output, players[i]), .first_player = i, .second_player = i});
    }
    piece.value_strips = pad_to_strips(piece);
    for (std::int16_t i = 0; columns_.has_pairs() && i < count; ++i) {
      for (std::int16_t j = 0; j < i; ++j) {
        const std::int32_t column = columns_.of_pair(output, players[i], players[j]);
        if (column != discard_column)
          made_.entries.push_back({.column = column, .first_player = i, .second_player = j});
      }
    }
    piece.strips = pad_to_strips(piece);
    piece.table = made_.table_size;
    made_.table_size += (piece.strips * made_.width) << piece.bits;
    piece.counts = made_.counts_size;
    made_.counts_size += Index{1} << piece.bits;
  }

  /// Fills the last line with entries that are discarded, and returns the piece's strips so far.
  Index pad_to_strips(const Piece& piece) {
    const Index padded = round_up(made_.entries.size(), made_.width);
    while (made_.entries.size() < padded) made_.entries.push_back({});
    return (made_.entries.size() - piece.first_entry) / made_.width;
  }

  Pieces<>& made_;
  SumColumns<>& columns_;
  List<trees::SplitRef> splits_;  // The split of each step.
  List<char> leads_to_piece_;     // For each node, whether it is marked or lies above a mark.
  List<Arrival> arrivals_;        // For each depth of the current path.
  List<Index> bit_of_;            // For each split inside the current piece, its bit of the pattern.
  SmallSet players_;              // The current piece's players, with those above it first.
};

}  // namespace limpid::detail::tree_shap
