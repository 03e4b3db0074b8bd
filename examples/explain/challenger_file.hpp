#pragma once
#include "job.hpp"

// The model of --compare-model. The library matches its columns, categories and classes to the first model's.
namespace explain {

/// Returns it, or nothing without the option. Call it before the job is made, since an ONNX file looks at --data, which
/// may be a pipe. The options that state what a file cannot are about --model alone.
inline std::optional<limpid::ModelRef> open_challenger(const Arguments& arguments) {
  if (arguments.compare_model.empty()) return std::nullopt;
  Arguments own = arguments;
  own.model = arguments.compare_model;
  for (std::string* const text : {&own.schema, &own.rounds, &own.task, &own.unit, &own.onnx_output}) text->clear();
  own.classes.clear();
  own.missing_value.reset();
  own.missing_text.reset();
  own.codes = false;
  return open_model(own);
}

/// Returns the challenger for the rows as the job holds them: with any offset, and with few of very many columns.
inline limpid::ModelRef on_columns_of(const Job& job, limpid::ModelRef challenger) {
  const Arguments& arguments = job.arguments();
  if (holds_libsvm(arguments, arguments.data) &&
      std::isnan(absent_value(challenger)) != std::isnan(absent_value(job.kept().opened()))) {
    throw std::invalid_argument(
        "a value that a libsvm file leaves out is 0 to one of the two models and missing to the other; give the rows "
        "as "
        "a CSV file");
  }
  const limpid::TreeEnsemble* const trees = challenger.description().trees.get();
  if (job.kept().narrow() && trees != nullptr) return limpid::described(limpid::NarrowModel(*trees).trees());
  if (arguments.offset.empty()) return challenger;

  // The offset's name would make the columns of a nameless challenger match by name, so they get the table's.
  List<limpid::Feature> columns = limpid::columns_of(challenger).features();
  if (!challenger.description().schema.has_names() && columns.size() == job.features() - 1) {
    for (Index j = 0; j < columns.size(); ++j) columns[j].name = job.schema()[j].name;
    challenger = limpid::described(challenger, {.schema = limpid::Schema(std::move(columns))});
  }
  return with_offset_column(challenger, job.schema().name(job.features() - 1));
}

}  // namespace explain
