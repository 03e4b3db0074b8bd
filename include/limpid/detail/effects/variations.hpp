#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/trees/block_cache.hpp>
#include <limpid/detail/trees/fast_paths.hpp>

// Every global method predicts the same rows again and again with a few columns changed. They do so block by block: a
// block is copied once for all its variations, and for a tree model only the trees that can notice a change run again.

namespace limpid::detail::effects {

/// A block of the data that can be predicted with some columns changed. Each answer is valid until the next call.
LIMPID_DEFERRED
class VariedBlock {
 public:
  VariedBlock(const call::ModelCalls<>& model, const trees::SplitsByFeature<>* index) : model_(model) {
    if (index != nullptr) cache_ = std::make_unique<trees::BlockCache<>>(*model.description().trees.get(), *index);
  }

  void load(DataView data, Index first, Index count) {
    source_ = data.slice(first, count);
    first_ = first;
    reload();
  }

  [[nodiscard]] Index first() const { return first_; }
  [[nodiscard]] Index rows() const { return source_.rows(); }

  /// With each cell of `features` set to `value(row of the data, feature)`.
  template <class Value>
  const Matrix& with(std::span<const Index> features, const Value& value) {
    if (!constants_.empty()) reload();
    restore_all_but(features);
    write(features, value);
    if (!cache_) return predicted();
    cache_->recode(features, rows_);
    cache_->predict(features, rows_, answers_);
    return checked();
  }

  /// With `features` set to the same values in every row. Small steps from one call to the next cost trees the least.
  const Matrix& with_constants(std::span<const Index> features, Row values) {
    const bool continues = std::equal(features.begin(), features.end(), changed_.begin(), changed_.end());
    if (cache_ && !continues && !changed_.empty()) reload();
    restore_all_but(features);
    for (std::size_t i = 0; i < features.size(); ++i) {
      write(features.subspan(i, 1), [&](Index /*row*/, Index /*feature*/) { return values[i]; });
    }
    if (!cache_) return predicted();
    cache_->move_to(features, constants_, values, rows_, answers_);
    constants_ = {values.begin(), values.end()};
    return checked();
  }

 private:
  void reload() {
    rows_.resize(source_.rows(), source_.cols());
    source_.copy_to(rows_.data());
    changed_.clear();
    constants_.clear();
    if (cache_) cache_->load(rows_);
  }

  template <class Value>
  void write(std::span<const Index> features, const Value& value) {
    const Index stride = rows_.cols();
    for (const Index feature : features) {
      double* cell = rows_.data() + feature;
      for (Index row = first_, end = first_ + rows(); row < end; ++row, cell += stride) *cell = value(row, feature);
    }
  }

  void restore_all_but(std::span<const Index> features) {
    if (std::equal(features.begin(), features.end(), changed_.begin(), changed_.end())) return;
    write(changed_,
          [source = source_, first = first_](Index row, Index feature) { return source(row - first, feature); });
    if (cache_) cache_->recode(changed_, rows_);
    changed_ = {features.begin(), features.end()};
  }

  const Matrix& predicted() {
    model_.predict(rows_, answers_);
    return answers_;
  }

  const Matrix& checked() {
    call::check_answers(model_.function(), answers_, rows());
    model_.count(rows());
    return answers_;
  }

  const call::ModelCalls<>& model_;
  std::unique_ptr<trees::BlockCache<>> cache_;
  DataView source_;
  Index first_ = 0;
  Matrix rows_;
  Matrix answers_;
  List<Index> changed_;
  List<double> constants_;  // Of the changed features, if the cache holds the trees' values for them.
};

/// Divides rows and variations among threads in a way that does not depend on their number.
LIMPID_DEFERRED
class Variations {
 public:
  /// Does the variations `first` to `last` - 1 on a block. No two blocks of one stripe do the same variation at once,
  /// and they come in order, so sums kept per stripe and variation need no lock and have the same bits every time.
  using Visit = std::function<void(VariedBlock<>& block, Index stripe, Index first, Index last)>;

  Variations(const call::ModelCalls<>& model, DataView data) : model_(model), data_(data) {
    if (const TreeEnsemble* const ensemble = trees_for(trees::FastPath::splits, model.description()))
      index_.emplace(*ensemble);
    block_rows_ = index_ ? trees::BlockCache<>::block_rows : model.batch_rows();
    blocks_ = ceil_div(data.rows(), block_rows_);
  }

  [[nodiscard]] Index stripes() const { return std::min<Index>(blocks_, 64); }

  void run(Index variations, const Visit& visit, const Execution& execution) const {
    // Each run of variations loads its blocks anew, which costs a tree model about ten of them.
    const Index runs = std::clamp<Index>(16 / stripes(), 1, ceil_div(variations, index_ ? 50 : 1));
    List<std::optional<VariedBlock<>>> workspaces(worker_count(execution, stripes() * runs));
    parallel_for(stripes() * runs, execution, [&](Index task, Index worker) {
      const Index stripe = task / runs;
      const Index run = task % runs;
      std::optional<VariedBlock<>>& block = workspaces[worker];
      if (!block) block.emplace(model_, index_ ? &*index_ : nullptr);
      for (Index b = stripe * blocks_ / stripes(); b < (stripe + 1) * blocks_ / stripes(); ++b) {
        check_cancel(execution);
        block->load(data_, b * block_rows_, std::min(block_rows_, data_.rows() - b * block_rows_));
        visit(*block, stripe, run * variations / runs, (run + 1) * variations / runs);
      }
    });
  }

 private:
  const call::ModelCalls<>& model_;
  DataView data_;
  std::optional<trees::SplitsByFeature<>> index_;
  Index block_rows_ = 0;
  Index blocks_ = 0;
};

/// A table of sums for each stripe.
class StripeSums {
 public:
  StripeSums(const Variations<>& variations, Index rows, Index cols)
      : cols_(cols), sums_(variations.stripes(), List<double>(rows * cols, 0.0)) {}

  [[nodiscard]] double* row(Index stripe, Index row) { return &sums_[stripe][row * cols_]; }

  LIMPID_DEFERRED
  [[nodiscard]] Matrix total() const {
    Matrix total = Matrix::Zero(sums_[0].size() / cols_, cols_);
    for (const List<double>& stripe : sums_) {
      for (Index i = 0; i < stripe.size(); ++i) total.data()[i] += stripe[i];
    }
    return total;
  }

 private:
  Index cols_;
  List<List<double>> sums_;
};

}  // namespace limpid::detail::effects
