#pragma once
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/simd/pack.hpp>
#include <limpid/detail/trees/ensemble_inside.hpp>
#include <limpid/models/ensemble.hpp>

namespace limpid::detail::trees {

/// For each feature, the splits on it, tree by tree.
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
        splits_[nodes[n].feature].push_back({t, n});
        List<Index>& readers = trees_[nodes[n].feature];
        if (readers.empty() || readers.back() != t) readers.push_back(t);
      }
    }
  }

  [[nodiscard]] const List<Split>& splits(Index feature) const { return splits_[feature]; }
  [[nodiscard]] const List<Index>& trees(Index feature) const { return trees_[feature]; }

 private:
  List<List<Split>> splits_;
  List<List<Index>> trees_;
};

/// Keeps what each tree says about a block of rows, so that after a change to some columns only the trees that can
/// notice it run again. The model must have no linear leaves.
LIMPID_DEFERRED
class BlockCache {
 public:
  static constexpr Index block_rows = Predictor<>::block_rows;

  BlockCache(const TreeEnsemble& model, const SplitsByFeature<>& index)
      : model_(model), index_(index), is_stale_(model.trees().size(), 0) {
    for (const Tree& tree : model.trees()) starts_.push_back(std::exchange(size_, size_ + tree.width * block_rows));
    codes_.zeros(predictor_of(model).coder().columns() * block_rows);
  }

  void load(DataView rows) {
    predictor_of(model_).coder().encode(rows, codes_.data(), block_rows);
    values_.zeros(size_);
    totals_.zeros(model_.outputs() * block_rows);
    for (Index t = 0; t < starts_.size(); ++t) {
      predictor_of(model_).add_tree(t, rows, codes_.data(), values(t));
      add(values(t), totals_.data() + first_sum(t), t, rows.rows());
    }
  }

  /// After the caller changed or restored these columns of the rows.
  void recode(std::span<const Index> features, DataView rows) {
    for (const Index feature : features) {
      predictor_of(model_).coder().encode_feature(feature, rows, codes_.data(), block_rows);
    }
  }

  /// For rows that differ from the loaded ones in `features`. It adds the trees in order, so the bits are `predict`'s.
  void predict(std::span<const Index> features, DataView rows, Matrix& out) {
    for (const Index feature : features) {
      for (const Index t : index_.trees(feature)) is_stale_[t] = 1;
    }
    double* const sums = sums_.zeros(model_.outputs() * block_rows);
    for (Index t = 0; t < starts_.size(); ++t) {
      if (std::exchange(is_stale_[t], 0) != 0) {
        predictor_of(model_).add_tree(t, rows, codes_.data(), sums + first_sum(t));
      } else {
        add(values(t), sums + first_sum(t), t, rows.rows());
      }
    }
    finish(sums, rows.rows(), out);
  }

  /// For rows whose `features` all went from the values `before` to `after`. Only trees with a split between the two
  /// run, and their new values replace the kept ones. With no `before`, all that read the features do.
  void move_to(std::span<const Index> features, Row before, Row after, DataView rows, Matrix& out) {
    const Routing routing = model_.parts().routing;
    for (std::size_t i = 0; i < features.size(); ++i) {
      for (const auto& split : index_.splits(features[i])) {
        const Tree& tree = model_.trees()[split.tree];
        const Node& node = tree.nodes[split.node];
        if (is_stale_[split.tree] == 0 &&
            (before.empty() || routing.goes_left(tree, node, before[i]) != routing.goes_left(tree, node, after[i]))) {
          is_stale_[split.tree] = 1;
          stale_.push_back(split.tree);
        }
      }
    }
    if (!stale_.empty()) recode(features, rows);
    for (const Index t : stale_) replace(t, rows);
    stale_.clear();
    finish(totals_.data(), rows.rows(), out);
  }

 private:
  using Pair = simd::Pack<double, 2>;

  [[nodiscard]] double* values(Index t) const { return values_.data() + starts_[t]; }
  [[nodiscard]] Index first_sum(Index t) const { return model_.trees()[t].output * block_rows; }
  [[nodiscard]] Index size_of(Index t) const { return model_.trees()[t].width * block_rows; }

  void add(const double* from, double* to, Index t, Index rows) const {
    for (Index first = 0, size = size_of(t); first < size; first += block_rows) {
      for (Index r = first; r < first + rows; r += 4) {
        Pair::load(from + r).add_to(to + r);
        Pair::load(from + r + 2).add_to(to + r + 2);
      }
    }
  }

  void replace(Index t, DataView rows) {
    const Index size = size_of(t);
    double* const fresh = sums_.zeros(size);
    double* const kept = values(t);
    double* const totals = totals_.data() + first_sum(t);
    predictor_of(model_).add_tree(t, rows, codes_.data(), fresh);
    for (Index i = 0; i < size; i += 2) {
      (Pair::load(fresh + i) - Pair::load(kept + i)).add_to(totals + i);
      Pair::load(fresh + i).store(kept + i);
    }
    is_stale_[t] = 0;
  }

  void finish(const double* sums, Index rows, Matrix& out) const {
    out.resize(rows, model_.outputs());
    predictor_of(model_).write_margins(sums, rows, out.data());
    model_.link().apply_to_rows(out.data(), rows, model_.outputs());
  }

  const TreeEnsemble& model_;
  const SplitsByFeature<>& index_;
  List<char> is_stale_;
  List<Index> stale_;
  List<Index> starts_;
  Index size_ = 0;
  simd::Scratch<std::uint8_t> codes_;
  simd::Scratch<double> values_;
  simd::Scratch<double> totals_;
  simd::Scratch<double> sums_;
};

}  // namespace limpid::detail::trees
