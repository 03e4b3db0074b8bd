#pragma once
#include <filesystem>
#include <limpid/core/model.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

// Runs ONNX files with ONNX Runtime, which the CMake target limpid::onnx links. No other header includes this one.
// docs/onnx.md has the rules and the limits.

namespace limpid {

/// The options of `OnnxModel`, which mostly state what a file leaves open.
struct OnnxOptions {
  /// The columns of your table, such as `read_csv("train.csv").schema`. It gives the labels of text inputs, which the
  /// file does not tell, and your own names for those that the converter changed. An input of one column is matched by
  /// name, and other columns are ignored. Inputs of several columns take all that remain, in their order.
  Schema schema{};

  /// Real rows, with the columns of `schema` if there is one. The model is tried on made-up rows to learn what its
  /// outputs are, and needs these only where those do not tell. They are not kept.
  DataView sample{};

  /// The name of the output to explain. By default it is a classifier's probabilities, or the only one of real numbers.
  std::string output{};

  Task task = Task::unknown;  ///< What it was trained to do, where the file does not say.
  /// The labels of its classes in the order of the output, where the file has none or only numbers them from 0.
  List<std::string> classes{};
  OutputUnit unit = OutputUnit::unknown;  ///< What the output measures, such as `log_odds` for a network's logit.

  /// What a text input gets for a missing value. By default it is the one spelling that the model knows, such as the ""
  /// of an imputer.
  std::optional<std::string> missing_text{};

  Index threads = 1;  ///< How many threads the runtime keeps for its own work; 0 is one for each core.

  /// The sizes that the file leaves open in a row, in the order of its inputs and their axes: `{224, 320}` for an
  /// image's height and width. Axes of one name count once, so tokens and their mask need one length. A single size
  /// also follows from `schema` or `sample`.
  List<Index> sizes{};

  /// Takes the output for the logits of rival classes, as most networks give them, and predicts their probabilities.
  bool softmax = false;
};

/// An ONNX file that the runtime has loaded, before anything is known about the data. It says which columns need
/// labels, and any number of models can share it. Copies are cheap.
class OnnxFile {
 public:
  /// Loads the file. `threads` is as in `OnnxOptions`.
  /// @throws FileError if the file cannot be read, is cut off, is refused by the runtime, or has an input that is no
  /// tensor of numbers or text.
  LIMPID_ENTRY
  explicit OnnxFile(const std::filesystem::path& path, Index threads = 1);

  /// Does the same for a file's bytes, which need not outlive the call.
  LIMPID_ENTRY
  [[nodiscard]] static OnnxFile from_memory(std::string_view bytes, Index threads = 1);

  /// Returns the columns that a model with this `OnnxOptions::schema` has, but does not insist on labels.
  /// @throws InvalidArgument if `table` does not fit the inputs.
  LIMPID_ENTRY
  [[nodiscard]] Schema columns(const Schema& table = {}) const;

  /// Returns the names of those of them that the model takes as text, as `CsvOptions::categorical` wants them.
  LIMPID_ENTRY
  [[nodiscard]] List<std::string> text_columns(const Schema& table = {}) const;

  /// Returns how many columns it takes, or 0 if the file leaves that open.
  LIMPID_ENTRY
  [[nodiscard]] Index features() const;

  /// Returns whether each input is one column, so that a table is matched by name alone.
  LIMPID_ENTRY
  [[nodiscard]] bool has_named_columns() const;

 private:
  friend struct detail::Access;

  struct Inside;

  OnnxFile() = default;

  std::shared_ptr<const Inside> inside_;
};

/// A `Model` that runs an ONNX file, and describes itself:
///
///     const limpid::OnnxModel model("credit.onnx", {.schema = limpid::read_csv("train.csv").schema});
///     const limpid::Table test = limpid::read_csv("test.csv", model);
///
/// A text column holds positions among the labels of `schema()`, so read every table with the model, as here. Of two
/// classes it predicts the second. It never changes, copies are cheap, and any number of threads may use it at once.
class OnnxModel {
 public:
  /// Loads the file, and runs it on a few rows to learn what its outputs are.
  /// @throws FileError as `OnnxFile` does, InvalidArgument if a fact is missing or an option contradicts the file, and
  /// ModelError if the runtime can run no row.
  LIMPID_ENTRY
  explicit OnnxModel(const std::filesystem::path& path, const OnnxOptions& options = {});

  /// Does the same for a file that is loaded already, perhaps from memory. That has settled the `threads`.
  LIMPID_ENTRY
  explicit OnnxModel(const OnnxFile& file, const OnnxOptions& options = {});

  /// Returns a row of outputs for each row of `data`.
  /// @throws InvalidArgument, naming the column, for a value that its input cannot hold, and ModelError with the
  /// runtime's reason if that fails.
  LIMPID_ENTRY
  [[nodiscard]] Matrix predict(DataView data) const;

  /// Returns the model for other `OnnxOptions::sizes`, such as the length of the next batch of texts. It runs nothing,
  /// and takes the outputs to be the same. If their number depends on the sizes, `predict` fails.
  /// @throws InvalidArgument if the sizes do not fit the file, or the model was made with a `schema`.
  LIMPID_ENTRY
  [[nodiscard]] OnnxModel with_sizes(const List<Index>& sizes) const;

  /// Returns how many columns the model takes, over all of its inputs.
  [[nodiscard]] Index features() const { return description_->features; }

  /// Returns how many numbers the model predicts for a row.
  [[nodiscard]] Index outputs() const { return description_->outputs; }

  /// Returns its columns. They have the order of `OnnxOptions::schema` if that has them all, and else of the inputs.
  [[nodiscard]] Schema schema() const { return description_->schema; }

  /// Returns what the outputs of `predict` mean, as far as that is known.
  [[nodiscard]] OutputMeaning meaning() const { return description_->meaning(); }

 private:
  friend struct ModelTraits<OnnxModel>;

  struct Inside;

  LIMPID_ENTRY
  void assemble(const OnnxFile& file, const OnnxOptions& options);

  std::shared_ptr<const Inside> inside_;
  std::shared_ptr<const ModelDescription> description_;
};

/// An ONNX model tells the methods its schema, its sizes and the meaning of its outputs.
template <>
struct ModelTraits<OnnxModel> {
  static ModelDescription describe(const OnnxModel& model) { return *model.description_; }
  static Matrix predict(const OnnxModel& model, const Matrix& rows) { return model.predict(rows); }
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/onnx/onnx_impl.hpp>
#endif
