#pragma once
#include <functional>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/io/csv.hpp>

#include "arguments.hpp"
#include "progress_bar.hpp"
#include "row_selection.hpp"

namespace explain {

using limpid::DataView;
using limpid::Index;
using limpid::JsonWriter;
using limpid::List;

/// Consecutive rows of the data file.
struct Rows {
  DataView data;
  std::span<const double> labels;
  limpid::Execution execution;  ///< With their first row's number, and their part of the progress bar.
};

/// What every command has: the model, the chosen rows, and a place to write.
class Job {
 public:
  explicit Job(const Arguments& arguments);

  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  [[nodiscard]] const limpid::TreeEnsemble& model() const { return model_; }

  /// The model's, with the changes of --schema, and the data's column names if the model has none.
  [[nodiscard]] const limpid::Schema& schema() const { return reader_.schema(); }

  /// The same without the data's names.
  [[nodiscard]] const limpid::Schema& columns() const { return columns_; }

  /// For a single call that makes up the whole job.
  [[nodiscard]] limpid::Execution execution();

  /// Streams the chosen rows, in blocks for which results of `values_per_row` numbers each take bounded memory.
  void for_each_block(Index values_per_row, const std::function<void(const Rows&)>& visit);

  /// The chosen rows, all at once.
  [[nodiscard]] limpid::Table table();

  /// All rows of --background, or else of --data.
  [[nodiscard]] limpid::Matrix background() const;

  /// By its name, as loosely as a column's.
  [[nodiscard]] Index feature(const std::string& name) const;

  [[nodiscard]] bool wants(std::string_view format) const { return arguments_.format == format; }
  void write(std::string_view text);

  /// Opens the JSON object, with the chosen rows and rounds.
  void open_json(JsonWriter& json, std::string_view type) const;

  /// Formats `rows` rows on all threads, and hands the pieces over in order.
  void format_rows(Index rows, const std::function<void(std::string&, Index)>& format,
                   const std::function<void(std::string_view)>& take);

  /// Makes the output final.
  void finish();

 private:
  [[nodiscard]] limpid::CsvOptions csv_options(const std::string& label) const;
  void scan(Index block_rows, const std::function<void(const Rows&, Index range)>& visit);

  const Arguments& arguments_;
  List<RowRange> ranges_;
  limpid::TreeEnsemble model_;
  limpid::Schema columns_;
  limpid::CsvReader reader_;
  std::optional<limpid::OutputFile> file_;
  ProgressBar bar_;
  List<std::string> pieces_;
};

/// A JSON list with one entry per row. The first such list of an object goes straight out; later ones wait in a
/// temporary file, so that memory does not depend on the number of rows.
class JsonRows {
 public:
  JsonRows(Job& job, std::string_view key, bool is_first);

  void add(Index rows, const std::function<void(JsonWriter&, Index)>& write_row);
  void close();

 private:
  void emit(std::string_view text);

  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  Job& job_;
  std::string opening_;
  std::unique_ptr<std::FILE, Close> spool_;
  bool has_rows_ = false;
};

}  // namespace explain
