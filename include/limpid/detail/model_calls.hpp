#pragma once
#include <limpid/core/model.hpp>
#include <limpid/detail/parallel.hpp>

namespace limpid::detail {

inline void require_same_outputs(const char* function, Index before, Index now) {
  if (before != now) {
    fail<ModelError>(function, "the model returned ", before, " outputs for some rows and ", now, " for others");
  }
}

/// One batch's answers below another's. `outputs` is what earlier answers had, or 0.
template <class = void>
[[nodiscard]] Matrix stack_answers(const char* function, const List<Matrix>& parts, Index outputs) {
  Index rows = 0;
  for (const Matrix& part : parts) {
    require_same_outputs(function, outputs = outputs > 0 ? outputs : part.cols(), part.cols());
    rows += part.rows();
  }
  Matrix all(rows, outputs);
  double* out = all.data();
  for (const Matrix& part : parts) out = std::copy_n(part.data(), part.size(), out);
  return all;
}

/// A method's line to its model: it checks the data against the model, checks and counts every answer, and knows the
/// schema that applies. Any number of threads may predict through it.
class ModelCalls {
 public:
  /// `data` must outlive it, and so must `schema`, which stands in for the model's own unless it is empty.
  ModelCalls(const char* function, ModelRef model, DataView data, const Schema& schema)
      : function_(function),
        model_(std::move(model)),
        data_(data),
        schema_(schema.empty() && model_.known().schema != nullptr ? *model_.known().schema : schema),
        outputs_(model_.known().outputs) {
    require_columns(function, "data", data, model_.known().features > 0 ? model_.known().features : data.cols());
    require_schema_fits(function, schema_, data.cols());
  }

  [[nodiscard]] const char* function() const { return function_; }
  [[nodiscard]] DataView data() const { return data_; }
  [[nodiscard]] Index features() const { return data_.cols(); }
  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const TreeEnsemble* trees() const { return model_.trees(); }
  [[nodiscard]] Index rows_used() const { return rows_used_; }

  /// False only where the model is known never to look at the feature.
  [[nodiscard]] bool may_read(Index feature) const {
    return model_.known().is_read == nullptr || (*model_.known().is_read)[feature] != 0;
  }

  /// The most rows to send at once: few enough to stay in the cache, and enough to repay a call into a runtime.
  [[nodiscard]] Index batch_rows() const {
    return features() > 4096 ? std::max<Index>(8, (Index{1} << 20) / features())
                             : std::clamp<Index>((Index{1} << 15) / features() / 256 * 256, 256, 4096);
  }

  /// Asks the model about the data's first row, if it has not answered before.
  template <class = void>
  [[nodiscard]] Index outputs() const {
    if (outputs_ == 0) static_cast<void>(predict_all(data_.row(0)));
    return outputs_;
  }

  void predict(const Matrix& rows, Matrix& out) const {
    model_.predict(rows, out, function_);
    count(rows.rows());
    if (Index before = 0; !outputs_.compare_exchange_strong(before, out.cols())) {
      require_same_outputs(function_, before, out.cols());
    }
  }

  /// Any number of rows, in batches.
  template <class = void>
  [[nodiscard]] Matrix predict_all(DataView rows, const Execution& execution = {}) const {
    return predict_made(
        rows.rows(), [&](Index first, Matrix& batch) { rows.slice(first, batch.rows()).copy_to(batch.data()); },
        execution);
  }

  /// Predicts `rows` rows that never exist all at once: `make(first, batch)` fills a batch with those from `first` on.
  template <class = void>
  [[nodiscard]] Matrix predict_made(Index rows, const std::function<void(Index, Matrix&)>& make,
                                    const Execution& execution = {}) const {
    const Index step = batch_rows();
    List<Matrix> answers(ceil_div(rows, step));
    List<Matrix> batches(worker_count(execution, answers.size()));
    parallel_for(answers.size(), execution, [&](Index task, Index worker) {
      batches[worker].resize(std::min(step, rows - task * step), features());
      make(task * step, batches[worker]);
      predict(batches[worker], answers[task]);
    });
    return stack_answers(function_, answers, outputs_);
  }

  /// The same for one step of a search, where `write(i, row)` makes a single row.
  template <class = void>
  [[nodiscard]] Matrix predict_each(Index rows, const std::function<void(Index, double*)>& write,
                                    const Execution& execution) const {
    const auto make = [&](Index first, Matrix& batch) {
      for (Index i = 0; i < batch.rows(); ++i) write(first + i, batch.data() + i * features());
    };
    return predict_made(rows, make, without_progress(execution));
  }

  /// For rows that a fast path stood in for.
  void count(Index rows) const { rows_used_ += rows; }

  /// Call it when the work is done.
  template <class = void>
  [[nodiscard]] About about(std::string method, const List<Setting>& settings,
                            std::optional<std::uint64_t> seed = {}) const {
    return extended(model_.known().about, std::move(method), settings, seed, rows_used_);
  }

 private:
  const char* function_;
  ModelRef model_;
  DataView data_;
  const Schema& schema_;
  mutable std::atomic<Index> outputs_;
  mutable std::atomic<Index> rows_used_ = 0;
};

}  // namespace limpid::detail
