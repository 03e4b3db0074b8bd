#pragma once
#include <limpid/detail/games/estimate.hpp>
#include <limpid/detail/games/table_masker.hpp>
#include <mutex>

namespace limpid::detail::games {

/// Gathers the results of a table's games into one. They may arrive in any order, from any thread.
LIMPID_DEFERRED
class RowCollector {
 public:
  RowCollector(const char* function, Index rows) : function_(function), rows_(rows) {}

  void add(Index row, Explanation one) {
    const std::lock_guard lock(mutex_);
    place(row, one.shap.values, all_.shap.values);
    place(row, one.shap.standard_errors, all_.shap.standard_errors);
    place(row, one.pair_values, all_.pair_values);
    has_sizes_ = true;
    model_rows_ += one.shap.about.model_rows;
    all_.shap.clipped += one.shap.clipped;
    if (row == 0) {  // The rest is the same for every row.
      all_.shap.base_values = std::move(one.shap.base_values);
      all_.shap.players = std::move(one.shap.players);
      all_.shap.about = std::move(one.shap.about);
    }
  }

  /// Call it once, when every row has been added.
  [[nodiscard]] Explanation take() {
    all_.shap.about.model_rows = model_rows_;
    return std::move(all_);
  }

 private:
  /// The first result to arrive tells the number of outputs, and which of the matrices the estimator fills.
  void place(Index row, const Matrix& one, Matrix& all) const {
    if (!has_sizes_) all.resize(one.size() > 0 ? rows_ : 0, one.cols());
    call::require_same_outputs(function_, all.cols(), one.cols());
    std::copy_n(one.data(), one.size(), all.data() + row * all.cols());
  }

  const char* function_;
  Index rows_;
  std::mutex mutex_;
  Explanation all_;
  bool has_sizes_ = false;
  Index model_rows_ = 0;
};

/// Runs the estimator on the game of each row. The threads take whole rows if there are enough for all of them, and
/// otherwise share the coalitions of one row after another.
LIMPID_DEFERRED
[[nodiscard]] Explanation explain_rows(const std::shared_ptr<const TableMasker<>>& masker, const DataView& data,
                                       const Estimator& estimator, const Execution& execution) {
  require_columns(masker->function(), "data", data, masker->features());
  require_other_background(masker->function(), data, masker->background().table, BackgroundUse::baseline);
  RowCollector<> results(masker->function(), data.rows());
  const auto explain = [&](Index row, Execution own) {
    own.first_row += row;
    results.add(row, estimator(TableMasker<>::game(masker, data.row(row)), own));
  };
  const Index threads = worker_count(execution, std::numeric_limits<Index>::max());
  if (data.rows() >= threads) {
    // A single row reports its own progress, since the loop could only report 0 and 1.
    parallel_for(data.rows(), execution,
                 [&](Index row, Index /*worker*/) { explain(row, data.rows() > 1 ? serial(execution) : execution); });
  } else {
    for (Index row = 0; row < data.rows(); ++row) explain(row, nth_stage(execution, row, data.rows()));
  }
  return results.take();
}

}  // namespace limpid::detail::games
