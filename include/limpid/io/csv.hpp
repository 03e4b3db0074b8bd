#pragma once
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/csv/layout.hpp>
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/parallel.hpp>
#include <limpid/models/ensemble.hpp>

namespace limpid {

struct CsvOptions {
  std::string label{};    ///< The name of a column to read as labels.
  char decimal_mark = 0;  ///< '.' or ','. By default the file's own numbers decide.
  Execution execution{};

  /// Lets a table that lacks the schema's names match as it would for a model without names: by position. Use it where
  /// the names came from another table and not from the model, such as for a background that may have no header.
  bool names_optional = false;
};

struct Table {
  Matrix data{};    ///< In the order of the schema's features.
  Vector labels{};  ///< Empty without `CsvOptions::label`.
  Schema schema{};  ///< The one given, with the file's column names where it had none.
};

/// The model's schema, or one of nameless features if it has none, for finding its columns in a table.
[[nodiscard]] inline Schema columns_of(const TreeEnsemble& model) {
  return model.schema().empty() ? Schema(List<Feature>(model.features())) : model.schema();
}

/// Reads a table block by block, as spreadsheets, R and pandas save it. docs/tables.md has the rules. Columns match the
/// schema by name, or by position if it has no names; with an empty schema, every named column is a feature.
/// Every failure is a `FileError` that names the line and column.
class CsvReader {
 public:
  CsvReader(const std::filesystem::path& path, const Schema& schema, const CsvOptions& options = {})
      : source_(path.string()),
        file_(guarded([&] { return std::make_unique<std::ifstream>(detail::files::open_input(path)); })) {
    guarded([&] { start(*file_, schema, options); });
  }

  /// The stream must outlive the reader.
  CsvReader(std::istream& in, const Schema& schema, const CsvOptions& options = {}) {
    guarded([&] { start(in, schema, options); });
  }

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] std::size_t bytes_read() const { return records_->bytes_consumed(); }

  /// The line of the first row so far that is nothing but separators and was read as all missing; 0 if there is none.
  [[nodiscard]] Index first_all_missing_line() const { return first_all_missing_line_; }

  /// Replaces `block` with the next `rows` rows, or with those that remain. Returns false if there are none.
  LIMPID_DEFERRED
  bool read(Table& block, Index rows) {
    detail::require_at_least("CsvReader", "rows", rows, 1);
    Index count = 0;
    guarded([&] {
      while (count < rows && read_some(block, count, rows)) continue;
      if (count == 0 && !has_rows_) detail::files::malformed("it has no rows of data");
    });
    has_rows_ = true;
    resize(block, count);
    if (block.schema.empty()) block.schema = schema_;
    return count > 0;
  }

 private:
  template <class Read>
  std::invoke_result_t<Read> guarded(const Read& step) const {
    return detail::files::reading("read_csv", source_, step);
  }

  void start(std::istream& in, const Schema& schema, const CsvOptions& options) {
    if (options.decimal_mark != 0 && options.decimal_mark != '.' && options.decimal_mark != ',') {
      detail::files::malformed("the decimal mark must be '.' or ',', not '", options.decimal_mark, "'");
    }
    execution_ = detail::without_progress(options.execution);
    records_.emplace(in);
    layout_ = detail::csv::find_layout(*records_, schema, options.label);
    if (options.names_optional && !layout_.problem.empty()) {
      layout_ = detail::csv::find_layout(*records_, Schema(List<Feature>(schema.size())), options.label);
    }
    if (!layout_.problem.empty()) detail::files::malformed(layout_.problem);
    for (Index left = layout_.records_before_data; left > 0;) left -= records_->take(layout_.separator, left).size();
    name_features(schema);
    const Index named = std::count_if(layout_.header.begin(), layout_.header.end(),
                                      [](const std::string& name) { return !name.empty(); });
    has_other_columns_ = named > layout_.columns.size();
    decimals_ = {options.decimal_mark != 0 ? options.decimal_mark : find_decimal_mark(), layout_.separator};
    may_be_plain_ = decimals_.point_is_safe() && layout_.separator != ' ';
    for (Index j = 0; j < schema_.size(); ++j) {
      may_be_plain_ = may_be_plain_ && schema_[j].labels.empty();
      schema_.require_known_labels(j);
      cell_readers_.emplace_back(schema_[j], decimals_);
    }
  }

  void name_features(const Schema& schema) {
    List<Feature> features = schema.features();
    features.resize(layout_.columns.size());
    const detail::text::NameIndex index(layout_.header);
    for (Index j = 0; !schema.has_names() && j < features.size(); ++j) {
      const std::string_view name = detail::text::trimmed(layout_.header[layout_.columns[j]]);
      if (index.find(std::string(name)) >= 0) features[j].name = name.starts_with("# ") ? name.substr(2) : name;
    }
    schema_ = Schema(std::move(features), schema.groups());
  }

  [[nodiscard]] char find_decimal_mark() {
    detail::csv::CellSplitter splitter(layout_.separator);
    for (const detail::csv::Record& record : records_->peek(layout_.separator, 1000)) {
      const List<std::string_view>& cells = splitter.split(record.text);
      for (Index j = 0; j < schema_.size(); ++j) {
        if (layout_.columns[j] >= cells.size() || !schema_[j].labels.empty()) continue;
        if (const char mark = detail::csv::proven_mark(cells[layout_.columns[j]]); mark != 0) return mark;
      }
    }
    return 0;
  }

  LIMPID_DEFERRED
  void resize(Table& block, Index rows) const {
    block.data.conservativeResize(rows, schema_.size());
    block.labels.conservativeResize(layout_.label_column < 0 ? 0 : rows);
  }

  [[nodiscard]] bool is_only_separators(const detail::csv::Record& record) const {
    return std::all_of(record.text.begin(), record.text.end(),
                       [&](char c) { return c == layout_.separator || c == ' ' || c == '"'; });
  }

  /// A row of nothing but separators is how pandas writes a row of missing values, and how spreadsheets write a blank
  /// one. It counts as blank if the table has other columns, or if several end the file. Returns false at the end.
  bool queue_records() {
    queue_.clear();
    next_ = 0;
    const List<detail::csv::Record> records = records_->take(layout_.separator, Index{1} << 16);
    const auto release_held = [&] {
      if (first_all_missing_line_ == 0) first_all_missing_line_ = first_held_line_;
      queue_.resize(queue_.size() + std::exchange(held_, 0), {"", first_held_line_});
    };
    for (const detail::csv::Record& record : records) {
      if (!is_only_separators(record)) {
        if (held_ > 0) release_held();
        queue_.push_back(record);
      } else if (!has_other_columns_ && held_++ == 0) {
        first_held_line_ = record.line;
      }
    }
    if (records.empty() && held_ == 1) release_held();
    return !records.empty() || !queue_.empty();
  }

  LIMPID_DEFERRED
  bool read_some(Table& block, Index& count, Index limit) {
    if (next_ == queue_.size() && !queue_records()) return false;
    const Index rows = std::min(limit - count, queue_.size() - next_);
    if (block.data.rows() < count + rows || count == 0) {
      resize(block, std::clamp(std::max(2 * count, block.data.rows()), count + rows, limit));
    }
    const Index per_task = 1 + 8192 / schema_.size();
    const auto parse = [&](Index task, Index /*worker*/) {
      detail::csv::CellSplitter splitter(layout_.separator);
      List<double> numbers(may_be_plain_ ? layout_.header.size() : 0);
      for (Index i = task * per_task; i < std::min(rows, (task + 1) * per_task); ++i) {
        const detail::csv::Record& record = queue_[next_ + i];
        double* const values = &block.data(count + i, 0);
        double* const label = layout_.label_column < 0 ? nullptr : &block.labels[count + i];
        if (!may_be_plain_ || !parse_plain_record(record, numbers, values, label)) {
          parse_record(record, splitter, values, label);
        }
      }
    };
    detail::parallel_for(detail::ceil_div(rows, per_task), execution_, parse,
                         3e-8 * static_cast<double>(rows * schema_.size()));
    next_ += rows;
    count += rows;
    return true;
  }

  /// Returns false, and leaves the record to `parse_record`, unless it holds nothing but plain numbers.
  bool parse_plain_record(const detail::csv::Record& record, List<double>& numbers, double* values,
                          double* label) const {
    if (!detail::csv::parse_plain_numbers(record.text, layout_.separator, numbers)) return false;
    for (Index j = 0; j < schema_.size(); ++j) values[j] = numbers[layout_.columns[j]];
    if (label != nullptr) *label = numbers[layout_.label_column];
    return label == nullptr || std::isfinite(*label);
  }

  void parse_record(const detail::csv::Record& record, detail::csv::CellSplitter& splitter, double* values,
                    double* label) const {
    std::fill_n(values, schema_.size(), missing);
    if (record.text.empty()) return;
    detail::csv::require_utf8(record);
    const List<std::string_view>& cells = splitter.split(record.text);
    const auto is_filled = [](std::string_view cell) { return !detail::text::trimmed(cell).empty(); };
    if (cells.size() < layout_.least_cells ||
        std::any_of(cells.begin() + std::min(cells.size(), layout_.header.size()), cells.end(), is_filled)) {
      detail::files::malformed("line ", record.line, " has ", cells.size(), " cells but the table has ",
                               layout_.header.size(), " columns");
    }
    Index column = 0;
    try {
      for (Index j = 0; j < schema_.size(); ++j) values[j] = cell_readers_[j].read(cells[column = layout_.columns[j]]);
      if (label == nullptr) return;
      *label = detail::csv::parse_cell(cells[column = layout_.label_column], decimals_).value_or(missing);
      if (!std::isfinite(*label)) {
        detail::files::malformed("the label ", detail::json::in_quotes(cells[column]),
                                 " is not a number; classes count from 0, in the model's order");
      }
    } catch (const detail::files::Malformed& error) {
      const std::string& name = layout_.header[column];
      detail::files::malformed("line ", record.line, ", column ", column + 1,
                               name.empty() ? "" : " (" + detail::json::in_quotes(name) + ")", ": ", error.what());
    }
  }

  std::string source_ = "the table";
  std::unique_ptr<std::ifstream> file_;
  std::optional<detail::csv::RecordReader> records_;
  Execution execution_;
  detail::csv::CsvLayout layout_;
  detail::csv::Decimals decimals_;
  Schema schema_;
  List<detail::csv::CellReader> cell_readers_;
  bool has_other_columns_ = false;
  bool may_be_plain_ = false;
  bool has_rows_ = false;
  List<detail::csv::Record> queue_;  // An empty text stands for a row of missing values.
  Index next_ = 0;
  Index held_ = 0;  // Rows of only separators since the last other one.
  Index first_held_line_ = 0;
  Index first_all_missing_line_ = 0;
};

/// The whole table, with the columns that `schema` names.
LIMPID_DEFERRED
[[nodiscard]] Table read_csv(const std::filesystem::path& path, const Schema& schema, const CsvOptions& options = {}) {
  Table table;
  CsvReader(path, schema, options).read(table, std::numeric_limits<Index>::max());
  return table;
}

/// The whole table, with the model's columns in the model's order, and its labels turned into codes.
LIMPID_DEFERRED
[[nodiscard]] Table read_csv(const std::filesystem::path& path, const TreeEnsemble& model,
                             const CsvOptions& options = {}) {
  return read_csv(path, columns_of(model), options);
}

/// The whole of a table of numbers.
LIMPID_DEFERRED
[[nodiscard]] Table read_csv(const std::filesystem::path& path, const CsvOptions& options = {}) {
  return read_csv(path, Schema(), options);
}

}  // namespace limpid
