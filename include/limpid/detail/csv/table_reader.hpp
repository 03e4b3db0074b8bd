#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/csv/contents.hpp>
#include <limpid/detail/csv/row_parser.hpp>
#include <limpid/detail/csv/row_queue.hpp>
#include <limpid/detail/csv/scale_check.hpp>
#include <limpid/detail/parallel.hpp>
#include <memory>

// This engine reads a table in two stages. First it looks ahead, without consuming anything, to settle the layout, the
// words and the decimal mark. Then it streams: one thread cuts the input into rows, and all turn them into numbers.
//
//   settings.hpp      holds what the caller has asked for
//   records.hpp       cuts the input into records
//   splitter.hpp      knows the rules for quotes, and splits a record into cells
//   head.hpp          tells titles, the header and rows apart
//   first_row.hpp     tells a header of numbers from a row
//   scale_check.hpp   notices raw columns for a model that was fitted to scaled ones
//   layout.hpp        tries each separator, and matches columns to features
//   row_queue.hpp     decides which records are rows
//   numbers.hpp       reads a cell as a number
//   cell_reader.hpp   reads a cell as the value of a feature, which may have labels
//   side_readers.hpp  reads a cell as an outcome, a weight, an offset or a query
//   survey.hpp        looks ahead for a column's words, and contents.hpp makes categories and classes of them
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

/// The parts of a `Table` that are filled row by row.
struct Block {
  Matrix* data = nullptr;
  Sides<Vector*> sides{};
  Matrix* label_matrix = nullptr;
  Matrix* extra = nullptr;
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
        layout_(usable_layout(schema, settings)),
        rows_(records_, layout_),
        contents_(find_contents(survey(), layout_, schema, settings)),
        decimals_{.mark = decimal_mark(), .separator = layout_.separator},
        parser_(layout_, contents_, cell_readers(schema, settings), decimals_) {
    scale_check_ = ScaleCheck<>(settings.trees);
    if (schema.empty() && !settings.has_header && header_reads_as_row(layout_, contents_.schema)) {
      files::malformed(
          "its first line could be a header or a row, since its words occur again below; set the option "
          "`has_header`");
    }
  }

  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  [[nodiscard]] const std::string& name() const { return input_.name; }
  [[nodiscard]] const Schema& schema() const { return contents_.schema; }
  [[nodiscard]] const Schema& extra_schema() const { return contents_.extra; }
  [[nodiscard]] List<std::string> classes() const { return parser_.outcomes().words(); }
  [[nodiscard]] std::size_t bytes_read() const { return records_.bytes_consumed(); }
  [[nodiscard]] Index first_all_missing_line() const { return rows_.first_all_missing_line(); }
  [[nodiscard]] bool has_read_rows() const { return has_read_rows_; }
  [[nodiscard]] Survey<> survey() { return {records_, layout_, execution_}; }

  /// Replaces the block with the next `limit` rows, or with those that remain.
  void read(const Block& block, Index limit) {
    const Matrix& data = *block.data;
    Index count = 0;
    while (count < limit) {
      const std::span<const Record> rows = rows_.take(limit - count);
      if (rows.empty()) break;
      const Index needed = count + std::ssize(rows);
      // The first rows give the block its columns. It keeps the height that it came with, and doubles when it is full.
      if (count == 0 || data.rows() < needed) {
        resize(block, std::clamp(std::max(2 * count, data.rows()), needed, limit));
      }
      parse(rows, destination(block, count));
      count = needed;
      report_progress();
    }
    if (count == 0 && !has_read_rows_) files::malformed("it has no rows of data");
    resize(block, count);
    if (!has_read_rows_) scale_check_.check_rows(data, schema());
    has_read_rows_ = true;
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

  LIMPID_COLD [[nodiscard]] Layout usable_layout(const Schema& schema, const Settings& settings) {
    Layout layout;
    const bool tries_names = schema.has_names() && settings.has_header != false;
    if (tries_names) layout = find_layout(records_, schema, settings);
    if (!tries_names || (!layout.problem.empty() && settings.names_optional)) {
      layout = layout_by_position(schema, settings);
    }
    if (!layout.problem.empty()) files::malformed(layout.problem);
    return layout;
  }

  LIMPID_COLD [[nodiscard]] Layout layout_by_position(const Schema& schema, Settings settings) {
    const Schema nameless{List<Feature>(schema.size())};
    Layout layout = find_layout(records_, nameless, settings);
    if (settings.has_header || !layout.problem.empty() || !header_reads_as_row(layout, schema)) return layout;
    settings.has_header = false;
    return find_layout(records_, nameless, settings);
  }

  LIMPID_COLD [[nodiscard]] List<CellReader<>> cell_readers(const Schema& given, const Settings& settings) {
    List<CellReader<>> readers;
    for (Index j = 0; j < schema().size(); ++j) {
      schema().require_known_labels(j);
      readers.emplace_back(schema()[j], decimals_, given.empty());
      const bool has_empty_label = schema().find_label(j, "") >= 0;
      if (has_empty_label && survey().quotes_empty_text(layout_.columns[j])) readers.back().require_quoted_empty();
    }
    if (!settings.allow_all_unseen) require_known_labels(given, readers);
    return readers;
  }

  /// A hashed feature is judged by the labels that it came with, since the table's own words have joined them since.
  LIMPID_COLD void require_known_labels(const Schema& given, List<CellReader<>> readers) {
    for (Index j = 0; j < given.size(); ++j) {
      if (given[j].hashed) readers[j] = CellReader<>(given[j], decimals_, /*is_from_data=*/false);
    }
    survey().require_a_known_label(schema(), readers);
  }

  /// Returns the mark that was stated, or else the first that a cell in a column of numbers proves, or `no_mark`.
  /// The extra columns have no say, so that asking for one changes no feature's values.
  [[nodiscard]] char decimal_mark() {
    if (stated_mark_ != no_mark) return stated_mark_;
    List<Index> numeric = layout_.labels;
    for (Index j = 0; j < schema().size(); ++j) {
      if (schema()[j].labels.empty()) numeric.push_back(layout_.columns[j]);
    }
    for (const std::size_t side : {label_side, weight_side, offset_side}) {
      const bool holds_classes = side == label_side && !contents_.classes.empty();
      if (layout_.sides[side] >= 0 && !holds_classes) numeric.push_back(layout_.sides[side]);
    }
    CellSplitter<> splitter(layout_.separator);
    for (const Record& record : records_.peek(layout_.separator, rows_for_decimal_mark)) {
      const List<std::string_view>& cells = splitter.split(record.text);
      for (const Index column : numeric) {
        if (column >= cells.size()) continue;
        if (const char mark = proven_mark(cells[column]); mark != no_mark) return mark;
      }
    }
    return no_mark;
  }

  void resize(const Block& block, Index rows) const {
    block.data->conservativeResize(rows, schema().size());
    for (std::size_t side = 0; side < side_count; ++side) {
      block.sides[side]->conservativeResize(layout_.sides[side] >= 0 ? rows : 0);
    }
    block.label_matrix->conservativeResize(layout_.labels.empty() ? 0 : rows, layout_.labels.size());
    block.extra->conservativeResize(layout_.extra.empty() ? 0 : rows, layout_.extra.size());
  }

  [[nodiscard]] Destination destination(const Block& block, Index first_row) const {
    Destination to{.values = block.data->data(), .labels = block.label_matrix->data(), .extra = block.extra->data()};
    for (std::size_t side = 0; side < side_count; ++side) {
      if (layout_.sides[side] >= 0) to.sides[side] = block.sides[side]->data();
    }
    to.advance(first_row, layout_);
    return to;
  }

  void parse(std::span<const Record> rows, const Destination& to) {
    const Index count = std::ssize(rows);
    const Index features = schema().size();
    const Index rows_per_task = 1 + values_per_task / features;
    const auto parse_task = [&](Index task, Index /*worker*/) {
      const Index first = task * rows_per_task;
      const auto size = static_cast<std::size_t>(std::min(rows_per_task, count - first));
      Destination part = to;
      part.advance(first, layout_);
      parser_.parse({rows.data() + first, size}, part);
    };
    parallel_for(ceil_div(count, rows_per_task), without_progress(execution_), parse_task,
                 seconds_per_value * static_cast<double>(count * features));
    if (to.sides[query_side] != nullptr) number_queries(rows, to.sides[query_side]);
  }

  void number_queries(std::span<const Record> rows, double* numbers) {
    CellSplitter<> splitter(layout_.separator);
    for (const Record& row : rows) *numbers++ = queries_.number_of(splitter.split(row.text)[layout_.sides[query_side]]);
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
  Contents contents_;
  Decimals decimals_;
  RowParser<> parser_;

  QueryNumbers<> queries_;
  ScaleCheck<> scale_check_;
  bool has_read_rows_ = false;
  bool has_ended_ = false;
};

}  // namespace limpid::detail::csv
