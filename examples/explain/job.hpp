#pragma once
#include <functional>
#include <limpid/io/csv.hpp>
#include <limpid/io/file.hpp>
#include <limpid/report/result_writer.hpp>

#include "arguments.hpp"
#include "model_file.hpp"
#include "progress_bar.hpp"
#include "row_selection.hpp"
#include "table_file.hpp"

namespace explain {

using limpid::DataView;
using limpid::Index;
using limpid::List;

/// A block of consecutive rows of the data file.
struct Rows {
  DataView data{};
  limpid::Execution execution{};         ///< It has their first row's number, and their part of the progress bar.
  const limpid::Table* table = nullptr;  ///< The rows are those of this table
  Index first = 0;                       ///< from this one on.

  /// The data must have labels.
  [[nodiscard]] limpid::Labels labels() const {
    if (table->label_matrix.size() > 0) throw UsageError("--label must name a single column here");
    return {table->labels.segment(first, data.rows()), table->classes};
  }
};

/// Returns a table's labels, which may be none, one column, or one for each output.
inline limpid::Labels labels_of(const limpid::Table& table) {
  return table.label_matrix.size() > 0 ? limpid::Labels(table.label_matrix)
                                       : limpid::Labels(table.labels, table.classes);
}

/// What a command does with the data.
enum class Work {
  streams_rows,    ///< It answers for each row, and needs no memory for the others.
  explains_cases,  ///< It answers for each row, and may hold them all.
  sums_up_rows,    ///< It gives one answer for all rows, in which their weights count.
};

/// What every command has: the model, the chosen rows, and a place to write.
class Job {
 public:
  /// Opens the files. The arguments must outlive the job.
  Job(const Arguments& arguments, Work work);

  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  [[nodiscard]] const KeptColumns& kept() const { return kept_; }

  /// Returns the model. With --offset, it and every table from the job have the offset as their last column.
  [[nodiscard]] const limpid::ModelRef& model() const { return model_; }
  [[nodiscard]] Index features() const { return model_.description().features; }
  [[nodiscard]] Index outputs() const { return model_.description().outputs; }

  /// Returns whether the model's last column is an offset.
  [[nodiscard]] bool has_offset() const;

  /// Returns what the data's labels are called, or "" if it has none.
  [[nodiscard]] std::string label_name() const { return reader_.has_own_labels() ? "the label" : arguments_.label; }

  /// Stops if a class's number cannot be taken at its word, because the table has other labels than the model's file.
  /// Call it once, before any rows are read. The constructor does so where an option names a class.
  void require_no_other_labels();

  /// Returns the model's schema with the changes of --schema and --sensitive, and with the data's column names if the
  /// model has none. Labels that the model knows only by their hashes have the words of all the job's tables.
  [[nodiscard]] const limpid::Schema& schema() const { return schema_; }

  /// Returns the column of the feature that a person meant by `name`, or those of the group of that name. There
  /// is none for a column that the job has dropped as unread.
  [[nodiscard]] List<Index> columns_named(const std::string& name) const;

  /// Returns the feature or the group that a person meant by `name`, or nothing if it is neither.
  [[nodiscard]] std::optional<limpid::FeatureKey> feature_or_group(const std::string& name) const;

  /// Returns the execution for a single call that makes up the whole job.
  [[nodiscard]] limpid::Execution execution();

  /// Streams the chosen rows, in blocks for which results of `values_per_row` numbers each take bounded memory.
  void for_each_block(Index values_per_row, const std::function<void(const Rows&)>& visit);

  /// Returns the chosen rows, all at once.
  [[nodiscard]] const limpid::Table& table();

  /// Returns all rows of --background, or else of --data. Call it before `for_each_block`: each file is read once,
  /// since it may be a pipe.
  [[nodiscard]] const limpid::Table& background();

  /// Returns all rows of --compare, with the codes of the data. It has the side columns that its file has.
  [[nodiscard]] const limpid::Table& later();

  /// Returns the rows of the background, repeated in proportion to any weights. The job must outlive the view.
  [[nodiscard]] DataView typical_rows();

  /// Returns the constraints of --schema, and one that fixes any offset.
  [[nodiscard]] List<limpid::Constraint> constraints() const;

  [[nodiscard]] limpid::ResultFormat format() const;

  /// Writes to --out, or else to standard output.
  void write(std::string_view text);

  /// Returns a writer to the same place, with `options` completed by --format and --threads. Its JSON also says which
  /// rows and rounds were chosen.
  [[nodiscard]] limpid::ResultWriter writer(limpid::ResultWriterOptions options = {});

  /// Makes the output final.
  void finish();

 private:
  struct Part;
  using PartVisitor = std::function<void(const Part&)>;

  [[nodiscard]] limpid::CsvOptions csv_options() const;
  [[nodiscard]] limpid::CsvOptions data_options() const;
  [[nodiscard]] TableFile open_data(Work work) const;
  [[nodiscard]] bool has_other_background() const;
  void name_hashed_labels();
  void mark_sensitive();
  bool read_data(limpid::Table& block, Index rows);
  void name_classes(Work work);
  void check_numbered_classes(const limpid::OutputRules& rules);
  void add_offset();
  const limpid::Table& all_rows();
  void scan(Index block_rows, const PartVisitor& visit);
  [[nodiscard]] List<limpid::Table> gather_ranges(Index block_rows);
  void write_selection(limpid::JsonWriter& json) const;

  const Arguments& arguments_;
  List<RowRange> ranges_;  // Without --rows this is empty, which stands for all rows.
  KeptColumns kept_;
  limpid::ModelRef model_;
  limpid::Schema columns_;  // This is `schema_` without the data's names and the offset.
  TableFile reader_;
  limpid::Schema schema_;
  std::optional<limpid::Table> all_rows_;  // Once it is set, the reader is at its end, and all rows come from here.
  std::optional<limpid::Table> chosen_rows_;
  std::optional<limpid::Table> background_;
  std::optional<limpid::Table> later_;
  std::optional<limpid::OutputFile> file_;
  ProgressBar bar_;
};

}  // namespace explain
