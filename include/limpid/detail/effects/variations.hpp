#pragma once
#include <cassert>
#include <functional>
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/effects/blank_results.hpp>
#include <limpid/detail/effects/overview.hpp>
#include <limpid/detail/trees/block_cache.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/detail/trees/members.hpp>
#include <memory>
#include <optional>
#include <vector>

// Predicts the data's rows with some columns overwritten. overview.hpp defines variations, blocks and stripes.
namespace limpid::detail::effects {

/// A block of the data that can be predicted with some columns changed. Each call starts from the data's own values in
/// all other columns, and its answer, one row for each of the block's, is valid until the next call.
LIMPID_DEFERRED
class VariedBlock {
 public:
  using Caches = std::vector<std::unique_ptr<trees::BlockCache<>>>;

  /// It predicts the mean of what the `caches` of the model's trees give. Without any it calls the model.
  VariedBlock(const call::ModelCalls<>& model, Caches caches) : model_(model), caches_(std::move(caches)) {}

  /// Moves on to the `count` rows of `data` from `first` on.
  void load(const DataView& data, Index first, Index count) {
    assert(caches_.empty() || count <= trees::BlockCache<>::block_rows);
    source_ = data.slice(first, count);
    first_ = first;
    reload();
  }

  /// Returns the position of the block's first row in the data.
  [[nodiscard]] Index first() const { return first_; }
  [[nodiscard]] Index rows() const { return source_.rows(); }

  /// Predicts with each cell of `features` set to `value(row of the data, feature)`.
  template <class Value>
  const Matrix& with(std::span<const Index> features, const Value& value) {
    if (!cached_constants_.empty()) reload();  // The cache must hold the trees' values for the data's own rows.
    switch_to(features);
    write(features, value);
    if (caches_.empty()) return answers_of_model();
    return answers_of_caches([&](trees::BlockCache<>& cache, Matrix& out) {
      cache.recode(features, rows_);
      cache.predict(features, rows_, out);
    });
  }

  /// Predicts with `features` set to the same values in every row. The cache moves along with the values, so small
  /// steps from one call to the next cost a tree model the least.
  const Matrix& with_constants(std::span<const Index> features, Row values) {
    assert(values.size() == features.size());
    if (!caches_.empty() && !changed_.empty() && !are_the_changed_ones(features)) reload();
    switch_to(features);
    for (std::size_t i = 0; i < features.size(); ++i) {
      write(features.subspan(i, 1), [&](Index /*row*/, Index /*feature*/) { return values[i]; });
    }
    if (caches_.empty()) return answers_of_model();
    answers_of_caches([&](trees::BlockCache<>& cache, Matrix& out) {
      cache.move_to(features, cached_constants_, values, rows_, out);
    });
    cached_constants_ = {values.begin(), values.end()};
    return answers_;
  }

 private:
  /// Undoes every change, in the rows and in the cache.
  void reload() {
    rows_.resize(source_.rows(), source_.cols());
    source_.copy_to(rows_.data());
    changed_.clear();
    cached_constants_.clear();
    for (const auto& cache : caches_) cache->load(rows_);
  }

  [[nodiscard]] bool are_the_changed_ones(std::span<const Index> features) const {
    return std::equal(features.begin(), features.end(), changed_.begin(), changed_.end());
  }

  /// Restores the columns that the last call changed, unless they are the ones about to be overwritten.
  void switch_to(std::span<const Index> features) {
    if (are_the_changed_ones(features)) return;
    write(changed_,
          [source = source_, first = first_](Index row, Index feature) { return source(row - first, feature); });
    for (const auto& cache : caches_) cache->recode(changed_, rows_);
    changed_ = {features.begin(), features.end()};
  }

  template <class Value>
  void write(std::span<const Index> features, const Value& value) {
    const Index stride = rows_.cols();
    for (const Index feature : features) {
      double* cell = rows_.data() + feature;
      for (Index row = first_, end = first_ + rows(); row < end; ++row, cell += stride) *cell = value(row, feature);
    }
  }

  const Matrix& answers_of_model() {
    model_.predict(rows_, answers_);
    return answers_;
  }

  /// Takes the mean of what `ask(cache, answers)` gives, and checks and counts it as a call of the model would.
  template <class Ask>
  const Matrix& answers_of_caches(const Ask& ask) {
    ask(*caches_.front(), answers_);
    for (std::size_t m = 1; m < caches_.size(); ++m) {
      ask(*caches_[m], member_answers_);
      answers_ += member_answers_;
    }
    if (caches_.size() > 1) answers_ /= static_cast<double>(caches_.size());
    call::check_answers(model_.function(), answers_, rows());
    model_.count(rows());
    return answers_;
  }

  const call::ModelCalls<>& model_;
  Caches caches_;
  DataView source_;  // The block as it is in the data.
  Index first_ = 0;
  Matrix rows_;  // A copy of it, in which the columns `changed_` are overwritten.
  Matrix answers_;
  Matrix member_answers_;
  List<Index> changed_;
  List<double> cached_constants_;  // The values of those columns that the cache has moved to, if it has.
};

/// Divides rows and variations among threads in a way that does not depend on their number.
LIMPID_DEFERRED
class Variations {
 public:
  /// Does the variations `first` to `last` - 1 on a block. No two blocks of one stripe do the same variation at once,
  /// and they come in order, so sums kept per stripe and variation need no lock and have the same bits every time.
  using Visit = std::function<void(VariedBlock<>& block, Index stripe, Index first, Index last)>;

  /// `model` must outlive it. `data` is the model's data or a sample of its rows.
  Variations(const call::ModelCalls<>& model, DataView data)
      : model_(model),
        data_(std::move(data)),
        ensembles_(ensembles_of(model, data_)),
        block_rows_(ensembles_.empty() ? model.batch_rows() : trees::BlockCache<>::block_rows),
        blocks_(ceil_div(data_.rows(), block_rows_)) {
    assert(data_.rows() > 0 && data_.cols() == model.features());
    for (const TreeEnsemble& ensemble : ensembles_) splits_.emplace_back(ensemble);
  }

  [[nodiscard]] Index stripes() const {
    constexpr Index most_stripes = 64;  // More could keep more threads busy, but each has its own table of sums.
    return std::min(blocks_, most_stripes);
  }

  /// Visits every block for each of the variations 0 to `variations` - 1.
  void run(Index variations, const Visit& visit, const Execution& execution) const {
    assert(variations > 0);
    const Index parts = tasks_per_stripe(variations);
    List<std::optional<VariedBlock<>>> workspaces(worker_count(execution, stripes() * parts));
    parallel_for(stripes() * parts, execution, [&](Index task, Index worker) {
      const Index stripe = task / parts;
      const Index part = task % parts;
      std::optional<VariedBlock<>>& block = workspaces[worker];
      if (!block) block.emplace(model_, make_caches());
      for (Index b = first_block(stripe); b < first_block(stripe + 1); ++b) {
        check_cancel(execution);
        load(*block, b);
        visit(*block, stripe, part * variations / parts, (part + 1) * variations / parts);
      }
    });
  }

  /// Visits each block once, in order and on the calling thread, for a caller whose own tasks keep the threads busy.
  void for_each_block(const std::function<void(VariedBlock<>& block)>& visit) const {
    VariedBlock<> block(model_, make_caches());
    for (Index b = 0; b < blocks_; ++b) {
      load(block, b);
      visit(block);
    }
  }

 private:
  void load(VariedBlock<>& block, Index number) const {
    block.load(data_, number * block_rows_, std::min(block_rows_, data_.rows() - number * block_rows_));
  }

  /// Trees as deep as a forest's read nearly every column, so few of their values can be reused. A mean of them is
  /// faster in the model's own larger batches.
  [[nodiscard]] static bool has_deep_trees(const TreeEnsemble& ensemble) {
    constexpr Index most_shallow_nodes = 255;  // This is for each tree on average.
    Index nodes = 0;
    for (const Tree& tree : ensemble.trees()) nodes += tree.nodes.size();
    return nodes > most_shallow_nodes * ensemble.trees().size();
  }

  /// Returns the model's trees, or those of each model that it is the mean of, or nothing if it has to be called.
  [[nodiscard]] static List<TreeEnsemble> ensembles_of(const call::ModelCalls<>& calls, const DataView& data) {
    const ModelDescription& model = calls.description();
    if (const TreeEnsemble* const own = trees::trees_for(trees::FastPath::reordered_sums, model)) return {*own};
    // Making the members may fold their trees anew, which fewer rows do not repay.
    constexpr Index rows_to_repay_members = 128;
    if (!model.members || data.rows() < rows_to_repay_members) return {};
    const List<ModelRef> members = trees::members_of(model);
    List<TreeEnsemble> ensembles;
    for (const ModelRef& member : members) {
      const TreeEnsemble* const own = trees::trees_for(trees::FastPath::reordered_sums, member.description());
      if (own == nullptr || has_deep_trees(*own)) return {};
      ensembles.push_back(*own);
    }
    if (!members.empty()) trees::require_members_agree(calls.function(), calls.erased(), members, data);
    return ensembles;
  }

  [[nodiscard]] Index first_block(Index stripe) const { return stripe * blocks_ / stripes(); }

  /// A small table has too few stripes to share among threads, so its variations are divided too.
  [[nodiscard]] Index tasks_per_stripe(Index variations) const {
    constexpr Index enough_tasks = 16;
    // Each task loads its blocks anew, which costs a tree model about as much as ten variations.
    constexpr Index variations_to_repay_a_load = 50;
    const Index most = ensembles_.empty() ? variations : ceil_div(variations, variations_to_repay_a_load);
    return std::clamp<Index>(enough_tasks / stripes(), 1, most);
  }

  [[nodiscard]] VariedBlock<>::Caches make_caches() const {
    VariedBlock<>::Caches caches;
    for (Index m = 0; m < ensembles_.size(); ++m) {
      caches.push_back(std::make_unique<trees::BlockCache<>>(ensembles_[m], splits_[m]));
    }
    return caches;
  }

  const call::ModelCalls<>& model_;
  DataView data_;
  List<TreeEnsemble> ensembles_;
  List<trees::SplitsByFeature<>> splits_;  // These are by ensemble.
  Index block_rows_;
  Index blocks_;
};

/// Returns the sum of `weights[i] * values[i * stride]`. It keeps two sums, which do not wait for each other.
[[nodiscard]] inline double weighted_sum(const double* weights, const double* values, Index stride, Index count) {
  double even = 0;
  double odd = 0;
  for (Index i = 0; i + 1 < count; i += 2) {
    even += weights[i] * values[i * stride];
    odd += weights[i + 1] * values[(i + 1) * stride];
  }
  const double unpaired = count % 2 == 1 ? weights[count - 1] * values[(count - 1) * stride] : 0;
  return even + odd + unpaired;
}

/// A table of sums for each stripe.
LIMPID_DEFERRED
class StripeSums {
 public:
  StripeSums(const Variations<>& variations, Index rows, Index cols)
      : rows_(rows), cols_(cols), sums_(variations.stripes(), List<double>(rows * cols, 0.0)) {}

  [[nodiscard]] double* row(Index stripe, Index row) { return &sums_[stripe][row * cols_]; }

  /// Adds up the stripes' tables, in order.
  [[nodiscard]] Matrix total() const {
    Matrix total = zero_matrix(rows_, cols_);
    for (const List<double>& stripe : sums_) {
      for (Index i = 0; i < stripe.size(); ++i) total.data()[i] += stripe[i];
    }
    return total;
  }

 private:
  Index rows_;
  Index cols_;
  List<List<double>> sums_;
};

}  // namespace limpid::detail::effects
