#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/csv/row_parser.hpp>
#include <limpid/detail/csv/row_queue.hpp>
#include <limpid/detail/parallel.hpp>
#include <memory>

// This engine reads a table in two stages. First it looks at the head, without consuming it, to settle the layout and
// the decimal mark. Then it streams: one thread cuts the input into rows, and all threads turn them into numbers.
//
//   records.hpp       cuts the input into records
//   splitter.hpp      knows the rules for quotes, and splits a record into cells
//   head.hpp          tells titles, the header and rows apart
//   layout.hpp        tries each separator, and matches columns to features
//   row_queue.hpp     decides which records are rows
//   numbers.hpp       reads a cell as a number
//   cell_reader.hpp   reads a cell as the value of a feature, which may have labels
//   row_parser.hpp    reads all cells of a row, and gives complaints their line and column
//   table_reader.hpp  joins those steps, and csv_impl.hpp puts io/csv.hpp on top
//
// A *record* is a line, or several where a quoted cell holds a line break. The *head* is the first records of the file.
// *Titles* are records above the header, and *rows* are the records of data below it. A *column* is a position in the
// file, and a *feature* one in the result. A row is *plain* if it has only empty cells and numbers as C++ writes them.
// The *label column* holds outcomes, whereas a feature's *labels* are the names of its categories.
namespace limpid::detail::csv {

/// Where a table comes from.
struct Input {
  std::string name{};  ///< What messages call it.
  std::istream* stream = nullptr;
  std::shared_ptr<void> file{};  ///< This keeps the stream alive, and is null if the caller does.
  std::uint64_t bytes = 0;       ///< Its length, or 0 if that is not known.
};

/// How to read it. `CsvOptions` documents the members.
struct Settings {
  std::string label{};
  char decimal_mark = no_mark;
  Execution execution{};
  bool names_optional = false;
};

/// The workings of a `CsvReader`. Its parts refer to each other, so it cannot be copied. It throws complaints.
LIMPID_DEFERRED
class TableReader {
 public:
  TableReader(const Input& input, const Schema& schema, const Settings& settings)
      : input_(input),
        execution_(settings.execution),
        stated_mark_(checked_mark(settings.decimal_mark)),
        records_(*input.stream),
        layout_(usable_layout(schema, settings.label, settings.names_optional)),
        rows_(records_, layout_),
        schema_(with_column_names(schema)),
        parser_(layout_, schema_, {.mark = decimal_mark(), .separator = layout_.separator}) {}

  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  [[nodiscard]] const std::string& name() const { return input_.name; }
  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] std::size_t bytes_read() const { return records_.bytes_consumed(); }
  [[nodiscard]] Index first_all_missing_line() const { return rows_.first_all_missing_line(); }

  /// Replaces `data` and `labels` with the next `limit` rows, or with those that remain.
  void read(Matrix& data, Vector& labels, Index limit) {
    Index count = 0;
    while (count < limit) {
      const std::span<const Record> rows = rows_.take(limit - count);
      if (rows.empty()) break;
      const Index needed = count + std::ssize(rows);
      // The first rows give the block its columns. It keeps the height that it came with, and doubles when it is full.
      if (count == 0 || data.rows() < needed) {
        resize(data, labels, std::clamp(std::max(2 * count, data.rows()), needed, limit));
      }
      parse(rows, &data(count, 0), has_labels() ? &labels[count] : nullptr);
      count = needed;
      report_progress();
    }
    if (count == 0 && !has_read_rows_) files::malformed("it has no rows of data");
    has_read_rows_ = true;
    resize(data, labels, count);
    if (count < limit) report_end();
  }

 private:
  /// A task has about this many values: enough to hide the cost of handing it out, and few enough to share a window.
  static constexpr Index values_per_task = 8192;
  /// Parsing a value takes roughly this long. It only decides whether threads are worth starting.
  static constexpr double seconds_per_value = 3e-8;
  /// So many rows may prove the decimal mark.
  static constexpr Index rows_for_decimal_mark = 1000;

  static char checked_mark(char mark) {
    if (mark != no_mark && mark != '.' && mark != ',') {
      files::malformed("the decimal mark must be '.' or ',', not '", mark, "'");
    }
    return mark;
  }

  LIMPID_COLD [[nodiscard]] Layout usable_layout(const Schema& schema, const std::string& label, bool names_optional) {
    Layout layout = find_layout(records_, schema, label);
    if (!layout.problem.empty() && names_optional) {
      layout = find_layout(records_, Schema(List<Feature>(schema.size())), label);
    }
    if (!layout.problem.empty()) files::malformed(layout.problem);
    return layout;
  }

  /// Gives a schema without names those of its columns. A name that could mean several columns is left out.
  LIMPID_COLD [[nodiscard]] Schema with_column_names(const Schema& schema) const {
    if (schema.has_names()) return schema;
    List<Feature> features = schema.empty() ? List<Feature>(layout_.columns.size()) : schema.features();
    const text::NameIndex index(layout_.header);
    for (Index j = 0; j < features.size(); ++j) {
      std::string_view column_name = text::trimmed(layout_.header[layout_.columns[j]]);
      if (index.find(std::string(column_name)) < 0) continue;
      text::take_prefix(column_name, text::numpy_header_mark);
      features[j].name = column_name;
    }
    return Schema(std::move(features), schema.groups());
  }

  /// Returns the mark that was stated, or else the first that a cell of a numeric feature proves, or `no_mark`.
  [[nodiscard]] char decimal_mark() {
    if (stated_mark_ != no_mark) return stated_mark_;
    CellSplitter<> splitter(layout_.separator);
    for (const Record& record : records_.peek(layout_.separator, rows_for_decimal_mark)) {
      const List<std::string_view>& cells = splitter.split(record.text);
      for (Index j = 0; j < schema_.size(); ++j) {
        const Index column = layout_.columns[j];
        if (column >= cells.size() || !schema_[j].labels.empty()) continue;
        if (const char mark = proven_mark(cells[column]); mark != no_mark) return mark;
      }
    }
    return no_mark;
  }

  [[nodiscard]] bool has_labels() const { return layout_.label_column >= 0; }

  void resize(Matrix& data, Vector& labels, Index rows) const {
    data.conservativeResize(rows, schema_.size());
    labels.conservativeResize(has_labels() ? rows : 0);
  }

  void parse(std::span<const Record> rows, double* values, double* labels) const {
    const Index count = std::ssize(rows);
    const Index features = schema_.size();
    const Index rows_per_task = 1 + values_per_task / features;
    const auto parse_task = [&](Index task, Index /*worker*/) {
      const Index first = task * rows_per_task;
      const auto size = static_cast<std::size_t>(std::min(rows_per_task, count - first));
      parser_.parse({rows.data() + first, size}, values + first * features,
                    labels != nullptr ? labels + first : nullptr);
    };
    parallel_for(ceil_div(count, rows_per_task), without_progress(execution_), parse_task,
                 seconds_per_value * static_cast<double>(count * features));
  }

  void report_progress() const {
    if (!execution_.progress || bytes_read() >= input_.bytes) return;
    execution_.progress(static_cast<double>(bytes_read()) / static_cast<double>(input_.bytes));
  }

  /// Reports the end once, however often the caller reads past it.
  void report_end() {
    if (execution_.progress && !std::exchange(has_ended_, true)) execution_.progress(1);
  }

  // Each of these is made from those above it.
  Input input_;
  Execution execution_;
  char stated_mark_;
  RecordReader<> records_;
  Layout layout_;
  RowQueue<> rows_;
  Schema schema_;
  RowParser<> parser_;

  bool has_read_rows_ = false;
  bool has_ended_ = false;
};

}  // namespace limpid::detail::csv
