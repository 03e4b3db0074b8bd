#pragma once
#include <array>
#include <limpid/detail/onnx/feed.hpp>
#include <limpid/detail/outputs/steps.hpp>

// Chooses the output to explain, and gives its numbers for any number of rows.
namespace limpid::detail::onnx {

/// The texts that may stand for a missing value in a converted model: what its imputers are usually given, how its
/// encoders write the categories NaN and None, and R's word.
inline constexpr std::array missing_spellings{"", "nan", "None", "NA"};

/// The outputs that matter. The names below are those that skl2onnx, onnxmltools and CatBoost write.
struct Outputs {
  List<Port> explained{};  ///< Their numbers stand side by side.
  bool is_classifiers = false;
  std::optional<Port> label{};    ///< The class that the model gives each row.
  std::optional<Port> classes{};  ///< The list of all classes, which skl2onnx adds on request.
};

[[nodiscard]] inline bool has_a_number_for_each_class(const Port& port) {
  const bool is_so_named = port.name == "probabilities" || port.name == "output_probability";
  return port.form == Form::maps || (is_so_named && is_real(port.element));
}

[[nodiscard]] inline std::string listed_names(const List<Port>& ports) {
  List<std::string> names;
  for (const Port& port : ports) names.push_back(port.name);
  return files::some_of(names);
}

/// Returns whether these are skl2onnx's outputs of one class each, whose names start with the type of the labels.
[[nodiscard]] inline bool are_class_columns(const List<Port>& ports, const Outputs& outputs, const Session& session) {
  if (session.producer() != "skl2onnx" || !outputs.label || ports.size() < 2) return false;
  const char type = is_text(outputs.label->element) ? 's' : 'i';
  return std::all_of(ports.begin(), ports.end(),
                     [&](const Port& port) { return port.name.starts_with(type) && port.shape.size() == 1; });
}

/// @throws InvalidArgument unless `asked`, or else the file, settles on an output of numbers.
[[nodiscard]] inline Outputs choose_outputs(const Session& session, const std::string& asked) {
  Outputs outputs;
  for (const Port& port : session.outputs()) {
    const bool holds_labels = port.form == Form::tensor && (is_text(port.element) || whole_range(port.element));
    if (holds_labels && (port.name == "label" || port.name == "output_label")) outputs.label = port;
    if (holds_labels && port.name == "class_labels") outputs.classes = port;
    if (asked.empty() ? is_real(port.element) : port.name == asked) outputs.explained.push_back(port);
  }
  List<Port>& chosen = outputs.explained;
  if (std::any_of(chosen.begin(), chosen.end(), has_a_number_for_each_class)) {
    std::erase_if(chosen, std::not_fn(has_a_number_for_each_class));
    outputs.is_classifiers = true;
  } else if (are_class_columns(chosen, outputs, session)) {
    outputs.is_classifiers = true;
    return outputs;
  }
  const std::string all = listed_names(session.outputs());
  if (chosen.empty() && !asked.empty()) {
    fail(function, "there is no output ", files::in_quotes(asked), "; the file has ", all);
  }
  if (chosen.size() != 1) {
    fail(function, "the file has ", chosen.empty() ? "no output" : "several outputs", " of real numbers; say with ",
         "`output` which of ", all, " is meant");
  }
  if (!is_number(chosen[0].element)) fail(function, "the output ", files::in_quotes(asked), " does not hold numbers");
  if (!outputs.is_classifiers) outputs.label = outputs.classes = std::nullopt;
  return outputs;
}

[[nodiscard]] inline Matrix softmax_of(Matrix logits) {
  for (Index i = 0; i < logits.rows(); ++i) detail::outputs::apply_softmax(&logits(i, 0), logits.cols());
  return logits;
}

/// Runs a model. Once it is set up, any number of threads may use it.
struct Runner {
  std::shared_ptr<const Session> session;
  Feed feed;
  Outputs outputs;
  Index width = 0;                ///< How many numbers a row gets, or 0 until the probes have shown it.
  Index rows_per_run = 1;         ///< It stays 1 for a model that lets the rows of a batch affect each other.
  List<Index> unsettled_texts{};  ///< The text columns for which no spelling of a missing value is settled.
  bool applies_softmax = false;

  /// Runs the rows at once, with copies of the last if the size of a batch is fixed.
  /// @throws ModelError if the runtime fails.
  [[nodiscard]] std::vector<Ort::Value> run(const DataView& rows, const List<Port>& wanted,
                                            const char* spelling = "") const try {
    return session->run(feed.tensors(rows, batch_for(rows), spelling), wanted);
  } catch (const Ort::Exception& error) {
    fail<ModelError>(function, "ONNX Runtime could not run the rows: ", reason_of(error));
  }

  [[nodiscard]] Index batch_for(const DataView& rows) const { return std::max(rows.rows(), feed.layout().fixed_batch); }

  /// Returns the explained numbers of one run.
  [[nodiscard]] Matrix run_once(const DataView& rows, const char* spelling = "") const {
    const std::vector<Ort::Value> values = run(rows, outputs.explained, spelling);
    List<List<double>> parts;
    for (Index k = 0; k < outputs.explained.size(); ++k) {
      append_parts(values[static_cast<std::size_t>(k)], outputs.explained[k].form, parts);
    }
    const Index batch = batch_for(rows);
    Index count = 0;
    bool divides = true;
    for (const List<double>& part : parts) {
      count += part.size();
      divides = divides && part.size() % batch == 0;
    }
    if (count == 0 || !divides || (width != 0 && count != batch * width)) {
      fail<ModelError>(function, "the output ", listed_names(outputs.explained), " has ", count, " numbers for ", batch,
                       " rows, but must have equally many for every row");
    }
    Matrix answers(rows.rows(), count / batch);
    Index first = 0;
    for (const List<double>& part : parts) {
      const Index columns = part.size() / batch;
      answers.middleCols(first, columns) = Matrix::Map(part.data(), rows.rows(), columns);
      first += columns;
    }
    if (applies_softmax) return softmax_of(std::move(answers));
    return answers;
  }

  /// Returns the explained numbers for any number of rows, with one spelling for the missing texts that have none.
  [[nodiscard]] Matrix run_all(const DataView& rows, const char* spelling) const {
    Matrix answers(rows.rows(), width);
    for (Index first = 0; first < rows.rows(); first += rows_per_run) {
      const Index count = std::min(rows_per_run, rows.rows() - first);
      answers.middleRows(first, count) = run_once(rows.slice(first, count), spelling);
    }
    return answers;
  }

  /// Does the same without being told a spelling. An unsettled missing text passes only if all of them give one answer.
  [[nodiscard]] Matrix answer(const DataView& rows) const {
    List<std::string> lacking;
    for (const Index j : unsettled_texts) {
      const List<double> codes = rows.column(j);
      const bool has_missing = std::any_of(codes.begin(), codes.end(), [](double code) { return std::isnan(code); });
      if (has_missing) lacking.push_back(feed.layout().schema.name(j));
    }
    if (lacking.empty()) return run_all(rows, "");

    std::string doubt = "its answer depends on how that is spelled";
    try {
      Matrix answers = run_all(rows, missing_spellings[0]);
      const auto agrees = [&](const char* spelling) { return run_all(rows, spelling) == answers; };
      if (std::all_of(missing_spellings.begin() + 1, missing_spellings.end(), agrees)) return answers;
    } catch (const ModelError& error) {
      doubt = concat("it fails (", reason_of(error), ")");
    }
    fail(function, "the model takes ", files::some_of(lacking), " as text, and with a missing value there ", doubt,
         "; fill the value in, or give the text that stood for it in training as `missing_text`");
  }
};

}  // namespace limpid::detail::onnx
