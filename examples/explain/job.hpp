#pragma once
#include <functional>
#include <limpid/io/csv.hpp>
#include <limpid/io/file.hpp>
#include <limpid/models/ensemble.hpp>
#include <limpid/report/result_writer.hpp>

#include "arguments.hpp"
#include "progress_bar.hpp"
#include "row_selection.hpp"

namespace explain {

using limpid::DataView;
using limpid::Index;
using limpid::List;

/// A block of consecutive rows of the data file.
struct Rows {
  DataView data{};
  std::span<const double> labels{};  ///< This is empty without --label.
  limpid::Execution execution{};     ///< It has their first row's number, and their part of the progress bar.
};

/// What every command has: the model, the chosen rows, and a place to write.
class Job {
 public:
  /// Opens the files. The arguments must outlive the job.
  explicit Job(const Arguments& arguments);

  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  [[nodiscard]] const limpid::TreeEnsemble& model() const { return model_; }

  /// Returns the model's schema with the changes of --schema, and with the data's column names if the model has none.
  [[nodiscard]] const limpid::Schema& schema() const { return reader_.schema(); }

  /// Returns the execution for a single call that makes up the whole job.
  [[nodiscard]] limpid::Execution execution();

  /// Streams the chosen rows, in blocks for which results of `values_per_row` numbers each take bounded memory.
  void for_each_block(Index values_per_row, const std::function<void(const Rows&)>& visit);

  /// Returns the chosen rows, all at once.
  [[nodiscard]] limpid::Table table();

  /// Returns all rows of --background, or else of --data.
  [[nodiscard]] limpid::Matrix background() const;

  /// Returns the constraints of --schema.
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
  /// Receives some rows of the range at this position in `ranges_`.
  using RangeVisitor = std::function<void(const Rows&, Index range)>;

  [[nodiscard]] limpid::CsvOptions csv_options(const std::string& label) const;
  void scan(Index block_rows, const RangeVisitor& visit);
  void gather_then_visit(Index block_rows, const std::function<void(const Rows&)>& visit);
  void write_selection(limpid::JsonWriter& json) const;

  const Arguments& arguments_;
  List<RowRange> ranges_;  // Without --rows this is empty, which stands for all rows.
  limpid::TreeEnsemble model_;
  limpid::Schema columns_;  // This is `schema()` without the data's names.
  limpid::CsvReader reader_;
  std::optional<limpid::OutputFile> file_;
  ProgressBar bar_;
};

}  // namespace explain
