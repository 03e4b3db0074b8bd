#pragma once
#include <filesystem>
#include <iosfwd>
#include <limpid/core/errors.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/sparse_view.hpp>
#include <memory>
#include <optional>

// Reads sparse rows in the text format of libsvm and SVMlight. Each line is `LABEL[:WEIGHT] [qid:N] INDEX:VALUE ...`,
// and a `#` begins a comment. docs/sparse.md has the rules. `read_libsvm` returns a whole table, and `LibsvmReader`
// reads one block by block.

namespace limpid::detail::libsvm {
LIMPID_DEFERRED
class Reader;
}  // namespace limpid::detail::libsvm

namespace limpid {

/// The options of `read_libsvm` and `LibsvmReader`, for what the format leaves open.
struct LibsvmOptions {
  /// The index, 0 or 1, that stands for the first column. By default it is as the model's library reads such a file: 0
  /// for XGBoost and LightGBM, and 1 for CatBoost. For any other model the file must show it, by holding the index 0 or
  /// the number of columns, or by scikit-learn's comment.
  std::optional<Index> first_index{};

  /// Whether a line that begins like `1:0.5` has a label and a weight there, and not an entry. By default the first
  /// 1,000 rows decide, and a file that could be either is an error.
  std::optional<bool> label_weights{};
};

/// The rows of a libsvm file, as a model takes them.
struct SparseTable {
  SparseRows data{};  ///< Its indices count from 0, and rise within each row.
  Vector labels{};    ///< One for each row. It is `missing` for a row that has none, or has a list such as `1,3`.
  Vector weights{};   ///< One for each row, or empty if the file has none.
  /// The query of each row, numbered from 0 in the order in which they first appear. Empty if the file has no `qid`.
  Vector queries{};
};

/// Reads a libsvm file block by block, so that memory does not depend on its length:
///
///     limpid::LibsvmReader reader("clicks.svm", model);
///     for (limpid::SparseTable block; reader.read(block, 10'000);) use(model.predict(block.data));
///
/// No result depends on the size of the blocks. A line may be 128 MiB long. Where the file must show its first index,
/// it is read twice as far as that takes, and a pipe is held in memory so far, up to 1 GiB.
class LibsvmReader {
 public:
  /// Opens the file, for any model that describes its schema or its number of features. The model is not called.
  /// @throws InvalidArgument if it describes neither, or has categories whose labels are numbers or hashes; and
  /// FileError if the file cannot be read, has no rows, or leaves open what an option would say.
  template <Model M>
  LibsvmReader(const std::filesystem::path& path, M&& model, const LibsvmOptions& options = {}) {
    open(path, ModelRef(model).description(), options);
  }

  /// Does the same for a stream, which must outlive the reader.
  template <Model M>
  LibsvmReader(std::istream& in, M&& model, const LibsvmOptions& options = {}) {
    open(in, ModelRef(model).description(), options);
  }

  /// These two take a number of columns in place of a model.
  LIMPID_ENTRY
  LibsvmReader(const std::filesystem::path& path, Index columns, const LibsvmOptions& options = {});
  LIMPID_ENTRY
  LibsvmReader(std::istream& in, Index columns, const LibsvmOptions& options = {});

  LibsvmReader(LibsvmReader&&) noexcept = default;
  LibsvmReader& operator=(LibsvmReader&&) noexcept = default;

  /// Replaces `block` with the next `rows` rows, or with those that remain. Returns false, with an empty block, if none
  /// remain.
  /// @throws FileError, naming the line, for a word that is no label or entry, an index that repeats or is not among
  /// the columns, or a weight or `qid` that only some rows have; and InvalidArgument if `rows` is below 1.
  LIMPID_ENTRY
  bool read(SparseTable& block, Index rows);

  /// Returns the index that stands for the first column in this file.
  LIMPID_ENTRY
  [[nodiscard]] Index first_index() const;

  /// Returns whether any of the first 1,000 rows has a single label.
  LIMPID_ENTRY
  [[nodiscard]] bool has_labels() const;

  /// Returns how far the reader has come in the input.
  LIMPID_ENTRY
  [[nodiscard]] std::size_t bytes_read() const;

 private:
  LIMPID_ENTRY
  void open(const std::filesystem::path& path, const ModelDescription& model, const LibsvmOptions& options);
  LIMPID_ENTRY
  void open(std::istream& in, const ModelDescription& model, const LibsvmOptions& options);

  std::shared_ptr<detail::libsvm::Reader<>> inside_;
};

/// Returns all the rows of a file or a stream, for a model or a number of columns. It throws as `LibsvmReader` does.
///
///     const limpid::SparseTable test = limpid::read_libsvm("test.svm", model);
template <class Source, class Columns>
  requires std::constructible_from<LibsvmReader, Source&, Columns&>
[[nodiscard]] SparseTable read_libsvm(Source&& source, Columns&& model_or_columns, const LibsvmOptions& options = {}) {
  SparseTable table;
  LibsvmReader(source, model_or_columns, options).read(table, std::numeric_limits<Index>::max());
  return table;
}

/// Returns whether a file is in this format and not a table for `read_csv`. The extensions .svm, .libsvm and .svmlight
/// say that it is, and .csv and .tsv that it is not. Any other regular file is if its first lines are all such rows,
/// and one of them has an entry after its first word. A pipe is not looked into.
LIMPID_ENTRY
[[nodiscard]] bool is_libsvm(const std::filesystem::path& path);

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/libsvm/libsvm_impl.hpp>
#endif
