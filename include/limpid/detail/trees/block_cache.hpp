#pragma once
#include <cassert>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/trees/ensemble_inside.hpp>
#include <limpid/models/ensemble.hpp>

// Predicts variations of one block of rows, as importance and partial dependence need, without running every tree each
// time. predictor.hpp defines the words.
namespace limpid::detail::trees {

/// Finds the splits and the trees that read a feature.
LIMPID_DEFERRED
class SplitsByFeature {
 public:
  struct Split {
    std::int32_t tree;
    std::int32_t node;
  };

  explicit SplitsByFeature(const TreeEnsemble& model) : splits_(model.features()), trees_(model.features()) {
    for (std::int32_t t = 0; t < model.trees().size(); ++t) {
      const List<Node>& nodes = model.trees()[t].nodes;
      for (std::int32_t n = 0; n < nodes.size(); ++n) {
        if (nodes[n].is_leaf()) continue;
        splits_[nodes[n].feature].push_back({.tree = t, .node = n});
        List<Index>& readers = trees_[nodes[n].feature];
        if (readers.empty() || readers.back() != t) readers.push_back(t);
      }
    }
  }

  /// Returns the splits on the feature, tree by tree.
  [[nodiscard]] const List<Split>& splits(Index feature) const { return splits_[feature]; }

  /// Returns the trees that have such a split, in rising order.
  [[nodiscard]] const List<Index>& trees(Index feature) const { return trees_[feature]; }

 private:
  List<List<Split>> splits_;
  List<List<Index>> trees_;
};

/// Keeps what each tree says about a block of rows, so that after a change to some columns only the trees that can
/// notice it run again. Those are called stale. The caller owns the rows, changes them in place, and passes them to
/// each call.
///
/// After `load`, either call `recode` and `predict` for each variation, which leave the kept answers as they are, or
/// call `move_to` for each point of a sweep, which replaces them.
LIMPID_DEFERRED
class BlockCache {
 public:
  static constexpr Index block_rows = Predictor<>::block_rows;

  /// The model must have no linear leaves. It and the index must outlive the cache.
  BlockCache(const TreeEnsemble& model, const SplitsByFeature<>& index)
      : model_(model), predictor_(predictor_of(model)), index_(index), is_stale_(model.trees().size(), 0) {
    assert(!model.has_linear_leaves());
    for (Index t = 0; t < tree_count(); ++t) {
      starts_.push_back(kept_size_);
      kept_size_ += size_of(t);
    }
    codes_.zeros(predictor_.coder().columns() * block_rows);
  }

  /// Runs every tree on at most `block_rows` rows, and keeps the answers.
  void load(const DataView& rows) {
    assert(rows.rows() <= block_rows);
    predictor_.coder().encode(rows, codes_.data(), block_rows);
    kept_.zeros(kept_size_);
    totals_.zeros(model_.outputs() * block_rows);
    for (Index t = 0; t < tree_count(); ++t) {
      predictor_.add_tree(t, rows, codes_.data(), kept(t));
      add_kept(t, rows.rows(), totals_.data() + first_sum(t));
    }
  }

  /// Brings the codes up to date, after the caller has changed or restored these columns of the rows.
  void recode(std::span<const Index> features, const DataView& rows) {
    for (const Index feature : features) predictor_.coder().encode_feature(feature, rows, codes_.data(), block_rows);
  }

  /// Predicts rows that differ from the loaded ones in `features`, and have been recoded. It adds the trees in order,
  /// so the bits are those of `TreeEnsemble::predict`.
  void predict(std::span<const Index> features, const DataView& rows, Matrix& out) {
    for (const Index feature : features) {
      for (const Index t : index_.trees(feature)) is_stale_[t] = 1;
    }
    double* const sums = sums_.zeros(model_.outputs() * block_rows);
    for (Index t = 0; t < tree_count(); ++t) {
      if (is_stale_[t] != 0) {
        predictor_.add_tree(t, rows, codes_.data(), sums + first_sum(t));
        is_stale_[t] = 0;
      } else {
        add_kept(t, rows.rows(), sums + first_sum(t));
      }
    }
    write_predictions(sums, rows.rows(), out);
  }

  /// Predicts rows whose `features` all went from the values `before` to the values `after`. Only trees with a split
  /// between the two are stale; if `before` is empty, all that read the features are. The totals change by differences,
  /// so they agree with `TreeEnsemble::predict` to rounding error.
  void move_to(std::span<const Index> features, Row before, Row after, const DataView& rows, Matrix& out) {
    assert(after.size() == features.size() && (before.empty() || before.size() == features.size()));
    const Routing routing = model_.parts().routing;
    for (std::size_t i = 0; i < features.size(); ++i) {
      for (const auto& split : index_.splits(features[i])) {
        if (is_stale_[split.tree] != 0) continue;
        const Tree& tree = model_.trees()[split.tree];
        const Node& node = tree.nodes[split.node];
        if (before.empty() || routing.goes_left(tree, node, before[i]) != routing.goes_left(tree, node, after[i])) {
          is_stale_[split.tree] = 1;
          stale_trees_.push_back(split.tree);
        }
      }
    }
    if (!stale_trees_.empty()) recode(features, rows);
    for (const Index t : stale_trees_) refresh(t, rows);
    stale_trees_.clear();
    write_predictions(totals_.data(), rows.rows(), out);
  }

 private:
  using Pair = simd::Pack<double, 2>;

  [[nodiscard]] Index tree_count() const { return is_stale_.size(); }
  [[nodiscard]] double* kept(Index t) const { return kept_.data() + starts_[t]; }
  [[nodiscard]] Index first_sum(Index t) const { return model_.trees()[t].output * block_rows; }
  [[nodiscard]] Index size_of(Index t) const { return model_.trees()[t].width * block_rows; }

  /// Adds the kept answers of tree `t` to `sums`, four rows at a time. It may run past `rows`, within the block.
  void add_kept(Index t, Index rows, double* sums) const {
    const double* const answers = kept(t);
    const Index size = size_of(t);
    for (Index first = 0; first < size; first += block_rows) {
      for (Index r = first; r < first + rows; r += 4) {
        Pair::load(answers + r).add_to(sums + r);
        Pair::load(answers + r + 2).add_to(sums + r + 2);
      }
    }
  }

  /// Runs a stale tree again, keeps its new answers, and moves the totals by the difference.
  void refresh(Index t, const DataView& rows) {
    const Index size = size_of(t);
    double* const fresh = sums_.zeros(size);
    double* const answers = kept(t);
    double* const totals = totals_.data() + first_sum(t);
    predictor_.add_tree(t, rows, codes_.data(), fresh);
    for (Index i = 0; i < size; i += Pair::size) {
      (Pair::load(fresh + i) - Pair::load(answers + i)).add_to(totals + i);
      Pair::load(fresh + i).store(answers + i);
    }
    is_stale_[t] = 0;
  }

  void write_predictions(const double* sums, Index rows, Matrix& out) const {
    out.resize(rows, model_.outputs());
    predictor_.write_margins(sums, rows, out.data());
    model_.link().apply_to_rows(out.data(), rows, model_.outputs());
  }

  const TreeEnsemble& model_;
  const Predictor<>& predictor_;
  const SplitsByFeature<>& index_;
  List<char> is_stale_;      // There is a flag for each tree, and all are 0 between calls.
  List<Index> stale_trees_;  // These are the trees that `move_to` has flagged.
  List<Index> starts_;       // This is where each tree's answers start in `kept_`.
  Index kept_size_ = 0;
  simd::Scratch<std::uint8_t> codes_;
  simd::Scratch<double> kept_;    // It holds a block of answers for each output of each tree.
  simd::Scratch<double> totals_;  // These are the sums of the kept answers.
  simd::Scratch<double> sums_;    // This is room for the work of one call.
};

}  // namespace limpid::detail::trees
