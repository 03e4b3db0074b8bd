#pragma once
#include <algorithm>
#include <atomic>
#include <limpid/core/players.hpp>
#include <limpid/detail/call/agreement.hpp>
#include <limpid/detail/call/descriptions.hpp>
#include <limpid/detail/call/erased.hpp>
#include <limpid/detail/call/excluded.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/keys.hpp>
#include <limpid/detail/parallel.hpp>

namespace limpid::detail::call {

inline void require_same_outputs(const char* function, Index before, Index now) {
  if (before != now) {
    fail<ModelError>(function, "the model returned ", before, " outputs for some rows and ", now, " for others");
  }
}

/// Puts one batch's answers below another's. `outputs` is what earlier answers had, or 0.
LIMPID_DEFERRED
[[nodiscard]] Matrix stack_answers(const char* function, const List<Matrix>& parts, Index outputs) {
  if (outputs == 0 && !parts.empty()) outputs = parts[0].cols();
  Index rows = 0;
  for (const Matrix& part : parts) {
    require_same_outputs(function, outputs, part.cols());
    rows += part.rows();
  }
  Matrix all(rows, outputs);
  double* out = all.data();
  for (const Matrix& part : parts) out = std::copy_n(part.data(), part.size(), out);
  return all;
}

/// Returns what every result about this model starts from.
LIMPID_DEFERRED
[[nodiscard]] About about_model(const ModelDescription& description) {
  return {.settings = description.settings,
          .scale = description.scale,
          .meaning = description.meaning(),
          .outputs = description.outputs};
}

/// Returns what a model or a game says of itself, with a method's own account in front.
LIMPID_DEFERRED
[[nodiscard]] About extended(About about, std::string method, List<Setting> settings, std::optional<std::uint64_t> seed,
                             Index model_rows) {
  for (const Setting& setting : about.settings) settings.push_back(setting);
  about.method = std::move(method);
  about.settings = std::move(settings);
  about.seed = seed;
  about.model_rows = model_rows;
  return about;
}

/// A method's line to its model. It checks the data against the model, checks and counts every answer, and knows the
/// schema that applies. Any number of threads may predict through it.
LIMPID_DEFERRED
class ModelCalls {
 public:
  /// `model` and `data` must outlive it. `schema` stands in for the model's own unless it is empty.
  ModelCalls(const char* function, const ErasedModel& model, DataView data, const Schema& schema)
      : function_(function),
        model_(model),
        data_(std::move(data)),
        schema_(schema.empty() ? description().schema : schema),
        outputs_(description().outputs) {
    require_columns(function, "data", data_, description().features > 0 ? description().features : data_.cols());
    require_schema_fits(function, schema_, features());
    require_schema_fits(function, description().schema, features());
    require_none_excluded(function, description().excluded, schema_, data_);
    require_trees_agree(function, model, data_);
  }

  /// The same for a `ModelRef`.
  template <class Ref>
  ModelCalls(const char* function, const Ref& model, DataView data, const Schema& schema)
      : ModelCalls(function, Access::inside(model), std::move(data), schema) {}

  [[nodiscard]] const char* function() const { return function_; }
  [[nodiscard]] const DataView& data() const { return data_; }
  [[nodiscard]] Index features() const { return data_.cols(); }
  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const ErasedModel& erased() const { return model_; }
  [[nodiscard]] const ModelDescription& description() const { return model_.description; }
  [[nodiscard]] Index rows_used() const { return rows_used_; }

  // These turn the caller's numbers and names into checked column numbers.
  [[nodiscard]] Index column(const FeatureKey& key) const { return find_column(function_, key, schema_, features()); }
  [[nodiscard]] List<Index> columns(const FeatureList& keys) const {
    return find_columns(function_, keys, schema_, features());
  }

  /// Returns, for each feature, 0 if the model is known never to look at it and otherwise 1.
  [[nodiscard]] List<char> may_read() const {
    const bool is_known = !description().reads.empty() || description().trees.get() != nullptr;
    List<char> flags(features(), static_cast<char>(!is_known));
    const Schema& names = description().schema.empty() ? schema_ : description().schema;
    for (const Index feature : find_columns(function_, description().reads, names, features())) flags[feature] = 1;
    return flags;
  }

  /// Returns the most rows to send at once: few enough to stay in the cache, and enough to repay a call into a runtime.
  [[nodiscard]] Index batch_rows() const {
    constexpr Index cached_values = Index{1} << 15;  // 256 KB, half of a usual L2 cache.
    constexpr Index row_step = 256;                  // Trees predict in blocks of this many rows.
    constexpr Index most_rows = 4096;                // The manual promises no larger batch.
    constexpr Index most_values = Index{1} << 20;    // Very wide rows come in batches of 8 MB,
    constexpr Index fewest_rows = 8;                 // but never fewer than this.
    if (features() * row_step > most_values) return std::max(fewest_rows, most_values / features());
    return std::clamp(cached_values / features() / row_step * row_step, row_step, most_rows);
  }

  /// Does the same for work whose result cannot depend on where a batch ends. A model that states its `batch_rows` gets
  /// full batches then, also of rows as wide as an image.
  [[nodiscard]] Index full_batch_rows() const {
    constexpr Index most_wide_rows = 256;
    const Index stated = description().batch_rows;
    return stated > 0 ? std::min(stated, std::max(batch_rows(), most_wide_rows)) : batch_rows();
  }

  /// Returns the number of outputs. It asks the model about the data's first row if that is not known yet.
  [[nodiscard]] Index outputs() const {
    if (outputs_ == 0) static_cast<void>(predict_all(data_.row(0)));
    return outputs_;
  }

  /// Predicts one batch. A model that has trees answers through them, so that every path gives the same bits.
  void predict(const Matrix& rows, Matrix& out) const {
    require_none_excluded(function_, description().excluded, schema_, rows);
    if (description().trees.get() != nullptr) {
      const auto& held = Access::inside(description().trees);
      out = held.predict(*held.trees, rows);
    } else {
      model_.predict(rows, out);
    }
    check_answers(function_, out, rows.rows());
    count(rows.rows());
    if (description().outputs > 0 && description().outputs != out.cols()) {
      fail<ModelError>(function_, "the model is described with ", description().outputs, " outputs but returned ",
                       out.cols());
    }
    require_classes_fit(function_, description(), out.cols());
    if (Index before = 0; !outputs_.compare_exchange_strong(before, out.cols())) {
      require_same_outputs(function_, before, out.cols());
    }
  }

  /// Predicts any number of rows, in batches.
  [[nodiscard]] Matrix predict_all(const DataView& rows, const Execution& execution = {}) const {
    const auto copy = [&](Index first, Matrix& batch) { rows.slice(first, batch.rows()).copy_to(batch.data()); };
    return predict_made(rows.rows(), copy, execution);
  }

  /// Predicts `rows` rows that never exist all at once: `make(first, batch)` fills a batch with those from `first` on.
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

  /// Does the same for one step of a search, where `write(i, row)` makes a single row. It reports no progress.
  [[nodiscard]] Matrix predict_each(Index rows, const std::function<void(Index, double*)>& write,
                                    const Execution& execution) const {
    const auto make = [&](Index first, Matrix& batch) {
      for (Index i = 0; i < batch.rows(); ++i) write(first + i, batch.data() + i * features());
    };
    return predict_made(rows, make, without_progress(execution));
  }

  /// Counts rows as predicted. A fast path calls it for the rows that it stood in for.
  void count(Index rows) const { rows_used_ += rows; }

  /// Returns the result's account of itself. Call it when the work is done, so that all rows are counted.
  [[nodiscard]] About about(std::string method, const List<Setting>& settings,
                            std::optional<std::uint64_t> seed = {}) const {
    About about = extended(about_model(description()), std::move(method), settings, seed, rows_used_);
    about.outputs = outputs_;
    return about;
  }

 private:
  const char* function_;
  const ErasedModel& model_;
  DataView data_;
  Schema schema_;
  mutable std::atomic<Index> outputs_;
  mutable std::atomic<Index> rows_used_ = 0;
};

}  // namespace limpid::detail::call
