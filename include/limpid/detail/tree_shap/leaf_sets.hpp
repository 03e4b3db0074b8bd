#pragma once
#include <bit>
#include <limpid/detail/games/weights.hpp>
#include <limpid/detail/tree_shap/paths.hpp>
#include <limpid/detail/tree_shap/small_batches.hpp>

// Explains one row against all strata at once, where tables for each of them would not fit and walks would be slow.
//
// All that a leaf needs to know of a background row is the set of slots that the row fails. So a leaf lists the
// distinct sets, each with a *line* of the weight that has it in every stratum. A case is alive with the sets that
// share no slot with its own, and each of those is credited as in joint_walk.hpp, with the strata in the lanes.
namespace limpid::detail::tree_shap {

LIMPID_DEFERRED
class LeafSets {
 public:
  struct Scratch {
    simd::Scratch<std::uint32_t> failed;
    simd::Scratch<std::uint32_t> living;
    simd::Scratch<double> sums;
  };

  /// The game must have strata, and outlive this. It gives up unless a row is estimated to take under `most_cycles`.
  LeafSets(const TreeGame& game, double most_cycles)
      : game_(game), lanes_(round_up(game.strata->size(), widest_lanes)), weights_(most_slots, Attribution::shapley) {
    is_ready_ = add_trees(most_cycles);
    draft_lines_ = List<double>();
    if (!is_ready_) drop();
  }

  [[nodiscard]] bool is_ready() const { return is_ready_; }

  /// Works out a row's values against every stratum, and leaves them in the scratch.
  void explain(const DataView& row, Scratch& scratch) const {
    double* const sums = scratch.sums.zeros(game_.model.outputs() * game_.players.size() * lanes_);
    std::uint32_t* const failed = scratch.failed.reserve(slot_bits_.size());
    Index first = 0;
    for (const Tree& tree : game_.model.trees()) {
      route(tree, &slot_bits_[first], row, failed + first);
      first += tree.nodes.size();
    }
    simd::dispatch(simd_, Credit{*this, failed, scratch.living.reserve(leaves_ahead * game_.background_rows()), sums});
  }

  /// Writes those against one stratum.
  void copy_values(const Scratch& scratch, Index stratum, double* values) const {
    const Index count = game_.model.outputs() * game_.players.size();
    for (Index i = 0; i < count; ++i) values[i] = scratch.sums.data()[i * lanes_ + stratum];
  }

 private:
  static constexpr Index most_slots = 32;   // A set has so many bits.
  static constexpr Index leaves_ahead = 4;  // A leaf's lines are asked for so long before they are needed.
  static constexpr Index widest_lanes = doubles_in(simd::Simd::avx512);

  struct Leaf {
    const Tree* tree;
    Index node;        // Its number in its tree,
    Index position;    // and among the nodes of all trees.
    Index first_slot;  // A position in `slot_players_`.
    Index slot_count;
    Index first_set;
    Index sets;
  };

  struct Credit {
    const LeafSets& all;
    const std::uint32_t* failed;
    std::uint32_t* living;
    double* sums;

    template <std::size_t Bytes>
    LIMPID_INLINE void run() const {
      const Index leaves = all.leaves_.size();
      const Index room = all.game_.background_rows();
      std::array<Index, leaves_ahead> counts{};
      for (Index next = 0; next < leaves + leaves_ahead; ++next) {
        std::uint32_t* const listed = living + next % leaves_ahead * room;
        Index& count = counts[static_cast<std::size_t>(next % leaves_ahead)];
        for (Index lane = 0; count > 0 && lane < all.lanes_; lane += simd::Doubles<Bytes>::size) {
          credit<simd::Doubles<Bytes>>(all.leaves_[next - leaves_ahead], listed, count, lane);
        }
        if (next < leaves) count = list_living(all.leaves_[next], listed);
      }
    }

    /// Lists the leaf's sets that the case is alive with, asks for their lines, and returns how many there are.
    LIMPID_INLINE Index list_living(const Leaf& leaf, std::uint32_t* listed) const {
      const std::uint32_t own = failed[leaf.position];
      Index count = 0;
      for (Index set = leaf.first_set; set < leaf.first_set + leaf.sets; ++set) {
        listed[count] = static_cast<std::uint32_t>(set);
        count += static_cast<Index>((all.sets_[set] & own) == 0);
      }
      for (Index i = 0; i < count; ++i) simd::prefetch(all.lines_.data() + listed[i] * all.lanes_, 0);
      return count;
    }

    /// The slots that a background row fails gain, and those that the case fails lose.
    template <class P>
    LIMPID_INLINE void credit(const Leaf& leaf, const std::uint32_t* listed, Index count, Index lane) const {
      const std::uint32_t own = failed[leaf.position];
      std::array<P, most_slots> gains;
      for (Index slot = 0; slot < leaf.slot_count; ++slot) gains[static_cast<std::size_t>(slot)] = P::zero();
      P loss = P::zero();
      const Index out = std::popcount(own);
      for (Index i = 0; i < count; ++i) {
        const std::uint32_t set = all.sets_[listed[i]];
        const Index in = std::popcount(set);
        const P line = P::load(all.lines_.data() + listed[i] * all.lanes_ + lane);
        loss = multiply_add(line, P::all(all.weights_.share(/*order=*/1, /*absent=*/1, in, out)), loss);
        const P gain = line * P::all(all.weights_.share(/*order=*/1, /*absent=*/0, in, out));
        for (std::uint32_t rest = set; rest != 0; rest &= rest - 1) {
          P& sum = gains[static_cast<std::size_t>(std::countr_zero(rest))];
          sum = sum + gain;
        }
      }
      const Tree& tree = *leaf.tree;
      for (Index k = 0; k < tree.width; ++k) {
        const P value = P::all(tree.values[leaf.node * tree.width + k] / all.game_.model.parts().divisor);
        double* const of_output = sums + (tree.output + k) * all.game_.players.size() * all.lanes_ + lane;
        for (Index slot = 0; slot < leaf.slot_count; ++slot) {
          const P& part = ((own >> slot) & 1U) != 0 ? loss : gains[static_cast<std::size_t>(slot)];
          (part * value).add_to(of_output + all.slot_players_[leaf.first_slot + slot] * all.lanes_);
        }
      }
    }
  };

  /// Writes the set of slots that a row fails on the way to each node. Parents come before their children.
  void route(const Tree& tree, const std::uint32_t* slot_bits, const DataView& row, std::uint32_t* failed) const {
    failed[0] = 0;
    for (Index n = 0; n < tree.nodes.size(); ++n) {
      const Node& split = tree.nodes[n];
      if (split.is_leaf()) continue;
      const bool goes_left = game_.routing().goes_left(tree, split, row(0, split.feature));
      const std::uint32_t on_right = slot_bits[n] * static_cast<std::uint32_t>(goes_left);
      failed[split.left] = failed[n] | (slot_bits[n] ^ on_right);
      failed[split.right] = failed[n] | on_right;
    }
  }

  /// Returns false as soon as a limit is passed.
  bool add_trees(double most_cycles) {
    constexpr Index most_routings = Index{1} << 26;       // They take about a second,
    constexpr Index most_tree_routings = Index{1} << 23;  // and those of one tree 32 MB for the moment.
    if (game_.node_values() * game_.background_rows() > most_routings) return false;
    Paths<> paths(game_.players);
    for (const Tree& tree : game_.model.trees()) {
      paths.trace(tree);
      if (paths.most_slots() > most_slots || paths.size() * game_.background_rows() > most_tree_routings) return false;
      add_tree(paths);
      if (bytes() > most_kept_bytes || cycles() > most_cycles) return false;
    }
    std::copy(draft_lines_.begin(), draft_lines_.end(), lines_.reserve(draft_lines_.size()));
    return true;
  }

  void add_tree(const Paths<>& paths) {
    const Tree& tree = paths.tree();
    const Index first = slot_bits_.size();
    for (const Node& node : tree.nodes) slot_bits_.push_back(node.is_leaf() ? 0 : 1U << paths[node.left].slot);
    List<std::uint32_t> failed(game_.background_rows() * paths.size());
    const DataView background = game_.background();
    for (Index row = 0; row < background.rows(); ++row) {
      route(tree, &slot_bits_[first], background.row(row), &failed[row * paths.size()]);
    }
    List<std::int32_t> last_edges;
    for (Index n = 1; n < paths.size() && bytes() <= most_kept_bytes; ++n) {
      if (!tree.nodes[n].is_leaf()) continue;
      const Index first_set = sets_.size();
      add_sets(&failed[n], paths.size());
      leaves_.push_back({.tree = &tree,
                         .node = n,
                         .position = first + n,
                         .first_slot = slot_players_.size(),
                         .slot_count = paths[n].slot_count,
                         .first_set = first_set,
                         .sets = sets_.size() - first_set});
      paths.find_last_edges(n, last_edges);
      for (const std::int32_t edge : last_edges) slot_players_.push_back(paths[edge].player);
    }
  }

  /// Lists one leaf's distinct sets with their lines. Those of the background's rows stand `stride` apart.
  void add_sets(const std::uint32_t* failed, Index stride) {
    const Index first = sets_.size();
    for (Index row = 0; row < game_.background_rows(); ++row) sets_.push_back(failed[row * stride]);
    std::sort(sets_.begin() + first, sets_.end());
    sets_.erase(std::unique(sets_.begin() + first, sets_.end()), sets_.end());
    draft_lines_.resize(sets_.size() * lanes_);
    for (Index s = 0; s < game_.strata->size(); ++s) {
      const Stratum& stratum = (*game_.strata)[s];
      for (Index i = 0; i < stratum.rows.size(); ++i) {
        const auto set = std::lower_bound(sets_.begin() + first, sets_.end(), failed[stratum.rows[i] * stride]);
        draft_lines_[(set - sets_.begin()) * lanes_ + s] += stratum.weights[i];
      }
    }
  }

  [[nodiscard]] Index bytes() const {
    const Index words = slot_bits_.size() + slot_players_.size() + sets_.size();
    return words * Index{sizeof(std::uint32_t)} + leaves_.size() * Index{sizeof(Leaf)} +
           draft_lines_.size() * Index{sizeof(double)};
  }

  /// Returns a rough estimate of what a row takes. A wrong one costs time and never accuracy.
  [[nodiscard]] double cycles() const {
    constexpr Index per_leaf = 100;
    constexpr Index per_set = 6;  // About one in five is alive.
    const Index registers = lanes_ / widest_lanes;
    return static_cast<double>((per_leaf * leaves_.size() + per_set * sets_.size()) * registers);
  }

  void drop() {
    slot_bits_ = List<std::uint32_t>();
    sets_ = List<std::uint32_t>();
    leaves_ = List<Leaf>();
    slot_players_ = List<std::int32_t>();
  }

  const TreeGame& game_;
  Index lanes_;  // The strata, rounded up to whole registers.
  games::CoalitionWeights weights_;
  simd::Simd simd_ = simd::widest_simd();
  bool is_ready_ = false;
  List<std::uint32_t> slot_bits_;  // For each node of all trees, the slot of its split.
  List<Leaf> leaves_;
  List<std::int32_t> slot_players_;
  List<std::uint32_t> sets_;
  List<double> draft_lines_;     // The lines grow here,
  simd::Scratch<double> lines_;  // and then move to where none straddles two cache lines.
};

}  // namespace limpid::detail::tree_shap
