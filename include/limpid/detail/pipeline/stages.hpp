#pragma once
#include <limpid/core/model.hpp>
#include <limpid/detail/call/excluded.hpp>
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/outputs/steps.hpp>
#include <limpid/detail/pipeline/encoder.hpp>

// Runs a pipeline stage by stage. encoder.hpp defines the words.
namespace limpid::detail::pipeline {

/// All that stands before a pipeline's model.
struct Front {
  Schema schema{};
  List<ExcludedValues> excluded{};
  std::shared_ptr<const Encoder<>> encoder{};  ///< It is null if there are no input steps.
};

/// Resizes `encoded`, and fills it with the model's columns. There must be input steps.
LIMPID_DEFERRED
void encode(const char* function, const Front& front, const DataView& rows, Matrix& encoded) {
  require_columns(function, "data", rows, front.encoder->sources());
  call::require_none_excluded(function, front.excluded, front.schema, rows);
  front.encoder->encode(rows, encoded);
}

/// The input steps, the model and the output steps, as a batch function. It owns all three.
LIMPID_DEFERRED
class Stages {
 public:
  Stages(std::shared_ptr<const Front> front, ModelRef model, List<OutputStep> outputs)
      : front_(std::move(front)), model_(std::move(model)), outputs_(std::move(outputs)) {}

  void predict(const Matrix& rows, Matrix& out) const {
    if (front_->encoder) {
      predict_encoded(rows, out);
    } else {
      ask(rows, out);
    }
    outputs::require_steps_fit(class_name, outputs_, out.cols());
    outputs::apply_steps(outputs_, out.data(), out.rows(), out.cols());
  }

 private:
  void ask(const Matrix& rows, Matrix& out) const {
    call::ModelCalls<>(class_name, model_, rows, Schema()).predict(rows, out);
  }

  void predict_encoded(const Matrix& rows, Matrix& out) const {
    constexpr Index most_values = Index{1} << 20;  // A one-hot encoding can be wide, so it is made 8 MB at a time.
    const Index step = ceil_div(most_values, front_->encoder->columns());
    List<Matrix> answers(ceil_div(rows.rows(), step));
    Matrix encoded;
    for (Index part = 0; part < answers.size(); ++part) {
      const DataView sources = DataView(rows).slice(part * step, std::min(step, rows.rows() - part * step));
      encode(class_name, *front_, sources, encoded);
      try {
        ask(encoded, answers[part]);
      } catch (const Error&) {
        blame_a_source(sources, encoded);
        throw;
      }
    }
    out = answers.size() == 1 ? std::move(answers[0]) : call::stack_answers(class_name, answers, 0);
  }

  [[nodiscard]] bool answers(const Matrix& row) const {
    try {
      Matrix out;
      ask(row, out);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  /// The model has failed. If a value that is not finite proves to be the cause, this throws an error in the user's
  /// words, where the model's own would name a column that they have never seen.
  LIMPID_COLD void blame_a_source(const DataView& sources, const Matrix& encoded) const {
    constexpr double stand_in = 1;  // It is a category's code, and within the domain of a logarithm.
    for (Index r = 0; r < encoded.rows(); ++r) {
      Matrix row = encoded.row(r);
      if (row.allFinite() || answers(row)) continue;
      for (Index c = 0; c < row.cols(); ++c) {
        if (!std::isfinite(row(0, c))) row(0, c) = stand_in;
      }
      if (!answers(row)) return;
      for (Index c = 0; c < row.cols(); ++c) {
        if (std::isfinite(encoded(r, c))) continue;
        row(0, c) = encoded(r, c);
        if (!answers(row)) refuse(sources.row(r), c, encoded(r, c));
      }
    }
  }

  [[noreturn]] void refuse(const DataView& row, Index column, double value) const {
    constexpr Index most_named = 4;  // A principal component has every source.
    const List<Index> sources = front_->encoder->sources_behind({front_->encoder->slot_of(column)});
    std::string values;
    for (Index i = 0; i < sources.size(); ++i) {
      const std::string name = front_->schema.name(sources[i]);
      if (std::isnan(row(0, sources[i]))) {
        fail(class_name, "'", name,
             "' is missing in a row, and the model has no answer for that; fill it in, or add a step with "
             "ValueMap::impute");
      }
      if (i < most_named) values += concat(i == 0 ? " where '" : " and '", name, "' is ", row(0, sources[i]));
    }
    fail(class_name, "the input steps give ", value, values, ", and the model has no answer for that");
  }

  std::shared_ptr<const Front> front_;
  ModelRef model_;
  List<OutputStep> outputs_;
};

}  // namespace limpid::detail::pipeline
