#pragma once
#include <filesystem>
#include <iosfwd>
#include <limpid/core/errors.hpp>
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/schema.hpp>
#include <memory>
#include <optional>
#include <string>

// Reads tables as spreadsheets, R and pandas save them. The separator, the line ending, the decimal mark and any titles
// above the header are found from the file. docs/tables.md has the rules. `read_csv` returns a whole table, and
// `CsvReader` reads one block by block.

namespace limpid::detail::csv {
LIMPID_DEFERRED
class TableReader;

/// Returns the columns that the model describes. `function` is the name that the user called.
LIMPID_ENTRY
[[nodiscard]] Schema described_columns(const char* function, const ModelRef& model);
}  // namespace limpid::detail::csv

namespace limpid {

/// The options of `read_csv` and `CsvReader`.
struct CsvOptions {
  /// The name of the column of true outcomes, to be read into `Table::labels`. Numbers stay as they are, true
  /// and yes are 1, false and no are 0, and words become positions in `Table::classes`. By default there is none.
  ///
  /// For a model whose outputs are questions of their own, it may name a column for each, as "a,b,c". Those are read
  /// into `Table::label_matrix`. A column whose own name has commas is found all the same.
  std::string label{};

  /// '.' or ','. By default the numbers in the first 1,000 rows decide, and one that stays ambiguous is an error.
  char decimal_mark = 0;

  /// The threads parse the rows. Progress is the share of the file's bytes; of a stream or a pipe only the end is
  /// known.
  Execution execution{};

  /// Lets a table that lacks the schema's names match as it would for a model without names: by position. Use it where
  /// the names came from another table and not from the model, such as for a background that may have no header.
  bool names_optional = false;

  std::string weight{};  ///< The name of the column for `Table::weights`. Each must be finite, and 0 or more.
  std::string offset{};  ///< The name of the column for `Table::offsets`. Each must be finite.
  std::string query{};   ///< The name of the column for `Table::queries`. It may hold numbers or words.

  /// The words of the label column, in the order of the model's outputs. By default they are the model's own classes,
  /// or else the column's distinct words in sorted order.
  List<std::string> classes{};

  /// Without a model or a schema, the names of columns that hold categories although they have numbers.
  List<std::string> categorical{};

  /// Whether the table has a header. By default the first line decides, and one that could be either is an error.
  /// Without a header, the columns match by position.
  std::optional<bool> has_header{};

  /// Where a model takes unseen labels, a column in which it knows no label at all is still an error, since
  /// that is nearly always a column of codes or of something else. Set this if all its labels really are new.
  bool allow_all_unseen = false;

  /// The names of further columns to read into `Table::extra`, such as a branch or a month by which to split results.
  /// One with any word holds categories. Where columns match by position, these are no features, unless the table has
  /// just enough columns with them.
  List<std::string> extra{};

  /// Lets the table lack the columns of `label`, `weight`, `query` and `extra`, as one of new cases may.
  bool allow_absent = false;
};

/// A table's rows, as a model takes them.
struct Table {
  /// One row for each row of the table, and one column for each feature of `schema`. A category's label has become its
  /// code, and an empty cell or a word such as NA has become `missing`.
  Matrix data{};
  Vector labels{};  ///< One true outcome for each row, not a category's label. Empty without `CsvOptions::label`.
  /// The schema that was given, with the table's column names if it had no names, and with its words for the labels
  /// that were only `hashed`. Read any further table for the same model with this schema, so that their words agree.
  Schema schema{};

  /// The words that `labels` are positions in. It is empty if the labels are the table's own numbers.
  List<std::string> classes{};
  Vector weights{};  ///< One for each row. Empty without `CsvOptions::weight`.
  Vector offsets{};  ///< One for each row. Empty without `CsvOptions::offset`.
  /// The query of each row, numbered from 0 in the order in which they first appear. Empty without `CsvOptions::query`.
  Vector queries{};

  /// In place of `labels`, a column for each of the several that `CsvOptions::label` names. True and yes are 1.
  Matrix label_matrix{};
  Matrix extra{};         ///< A column for each of `CsvOptions::extra` that the table has, as numbers or as codes.
  Schema extra_schema{};  ///< The names of those columns as the table spells them, and their words in sorted order.
};

/// Returns the whole table at `path`, with the columns of `schema` in its order.
///
/// | The schema has | The features are |
/// | --- | --- |
/// | names | the columns of those names, in any order and any letter case. Other columns are ignored. |
/// | nameless features | the columns f0, f1, ...; failing that, all but an index and those in `options`, in order |
/// | no features | all columns but an index and those in `options`. Those of words are categories. |
///
/// @throws FileError if the file cannot be read, has no rows, lacks a column, or has a cell that does not fit its
/// feature. The message names the line and the column. Also throws Cancelled if `options.execution` says so.
LIMPID_ENTRY
[[nodiscard]] Table read_csv(const std::filesystem::path& path, const Schema& schema, const CsvOptions& options = {});

/// Returns the whole of a table whose header names the features. A column of words becomes a categorical feature, with
/// its distinct words as the labels, in sorted order. A stray word among numbers is an error.
/// @throws FileError as above.
LIMPID_DEFERRED
[[nodiscard]] Table read_csv(const std::filesystem::path& path, const CsvOptions& options = {}) {
  return read_csv(path, Schema(), options);
}

/// Returns the model's schema, or one of as many nameless features as it takes, for a `CsvReader` or `load_schema`.
/// @throws InvalidArgument if the model describes neither its schema nor its number of features.
template <Model M>
[[nodiscard]] Schema columns_of(M&& model) {
  return detail::csv::described_columns("columns_of", ModelRef(model));
}

/// A column that a reader passes over.
struct UnusedColumn {
  std::string name{};         ///< As the header spells it.
  List<std::string> cells{};  ///< One for each row. A missing value is "".
};

/// Reads a table as `read_csv` does, but block by block, so that memory does not depend on its length:
///
///     limpid::CsvReader reader("applicants.csv", model);
///     for (limpid::Table block; reader.read(block, 10'000);) use(block.data);
///
/// No result depends on the size of the blocks. To find classes or categories that were not given, it reads a file
/// twice, and holds a pipe in memory.
class CsvReader {
 public:
  /// Opens the file and finds its columns.
  /// @throws FileError if it cannot be read, or lacks a column.
  LIMPID_ENTRY
  CsvReader(const std::filesystem::path& path, const Schema& schema, const CsvOptions& options = {});

  /// Does the same for a stream, which must outlive the reader, and is read ahead by some megabytes.
  LIMPID_ENTRY
  CsvReader(std::istream& in, const Schema& schema, const CsvOptions& options = {});

  /// These two take the columns and the classes from a model, as `read_csv` does.
  template <Model M>
  CsvReader(const std::filesystem::path& path, M&& model, const CsvOptions& options = {}) {
    open(path, with_columns(ModelRef(model)), options);
  }

  template <Model M>
  CsvReader(std::istream& in, M&& model, const CsvOptions& options = {}) {
    open(in, with_columns(ModelRef(model)), options);
  }

  CsvReader(CsvReader&&) noexcept = default;
  CsvReader& operator=(CsvReader&&) noexcept = default;

  /// Replaces `block` with the next `rows` rows, or with those that remain, and reuses its memory. Returns false, with
  /// an empty block, if none remain.
  /// @throws FileError for a cell that does not fit or a table without any row, and InvalidArgument if `rows` is
  /// below 1.
  LIMPID_ENTRY
  bool read(Table& block, Index rows);

  /// Returns the schema that every block gets.
  [[nodiscard]] const Schema& schema() const& { return schema_; }
  [[nodiscard]] Schema schema() const&& { return schema_; }

  /// Returns the `Table::classes` that every block gets.
  [[nodiscard]] List<std::string> classes() const { return classes_; }

  /// Returns the columns that are neither features nor named by an option, with their cells in the first `rows` rows.
  /// It consumes nothing, and must come before the first `read`.
  LIMPID_ENTRY
  [[nodiscard]] List<UnusedColumn> peek_unused(Index rows);

  /// Returns how far the reader has come in the input, which may be some megabytes past the last block.
  LIMPID_ENTRY
  [[nodiscard]] std::size_t bytes_read() const;

  /// Returns the first line so far, counted from 1, that has only separators and was read as a row of missing values,
  /// or 0. A spreadsheet writes a blank row in the same way, so a program may want to mention it.
  LIMPID_ENTRY
  [[nodiscard]] Index first_all_missing_line() const;

 private:
  /// Returns the model's description, with a schema even if it only counts its features.
  LIMPID_DEFERRED
  static ModelDescription with_columns(const ModelRef& model) {
    ModelDescription description = model.description();
    description.schema = detail::csv::described_columns("read_csv", model);
    return description;
  }

  LIMPID_ENTRY
  void open(const std::filesystem::path& path, const ModelDescription& model, const CsvOptions& options);
  LIMPID_ENTRY
  void open(std::istream& in, const ModelDescription& model, const CsvOptions& options);

  std::shared_ptr<detail::csv::TableReader<>> inside_;
  Schema schema_;
  List<std::string> classes_;
};

/// Returns the whole table as `model` takes it, which may be any model that describes its schema or its number of
/// features. The model is not called. A label column of words is read as positions in the model's classes.
///
///     const limpid::Table test = limpid::read_csv("test.csv", model, {.label = "defaulted"});
///
/// @throws InvalidArgument if the model describes neither, and FileError as above.
template <Model M>
[[nodiscard]] Table read_csv(const std::filesystem::path& path, M&& model, const CsvOptions& options = {}) {
  Table table;
  CsvReader(path, model, options).read(table, std::numeric_limits<Index>::max());
  return table;
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/csv/csv_impl.hpp>
#endif
