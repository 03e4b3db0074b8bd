#pragma once
#include <limpid/detail/csv/table_reader.hpp>
#include <limpid/detail/files/path_text.hpp>
#include <limpid/detail/files/reading.hpp>
#include <limpid/io/csv.hpp>

namespace limpid {
namespace detail::csv {

LIMPID_ENTRY
Schema described_columns(const char* function, const ModelRef& model) {
  const ModelDescription& description = model.description();
  if (!description.schema.empty()) return description.schema;
  if (description.features == 0) {
    fail(function,
         "the model does not describe its columns; give it a schema with limpid::described, or read the table "
         "without a model");
  }
  return Schema(List<Feature>(description.features));
}

/// Joins what the model says about its outcomes with the option `classes`.
LIMPID_DEFERRED
[[nodiscard]] Outcomes expected_outcomes(const ModelDescription& model, const List<std::string>& stated) {
  const Task task = model.task;
  if (task == Task::regression || task == Task::ranking || task == Task::survival) {
    refuse_option("read_csv", !stated.empty(), "classes", "to a model without classes");
    return {.are_quantities = true};
  }
  // A multilabel model's classes name its outputs, and a label column answers one of them with yes or no.
  if (task == Task::multilabel) return {.classes = stated, .class_count = 2};

  Index count = model.classes.size();
  const bool classifies = task == Task::binary || task == Task::multiclass || task == Task::classification;
  if (count == 0 && classifies && model.outputs > 0) count = std::max<Index>(model.outputs, 2);
  if (stated.empty()) return {.classes = model.classes, .class_count = count};
  if (count > 0 && stated.size() != count) {
    fail("read_csv", "the option `classes` has ", stated.size(), " classes but the model has ", count);
  }
  if (stated != model.classes && !meaning::are_positions(model.classes)) {
    fail("read_csv", "the option `classes` differs from the model's own: ", files::some_of(model.classes));
  }
  return {.classes = stated, .class_count = count};
}

LIMPID_DEFERRED
[[nodiscard]] Settings settings_for(const ModelDescription& model, const CsvOptions& options) {
  refuse_option("read_csv", !options.categorical.empty() && !model.schema.empty(), "categorical",
                "with a model or a schema, which says itself what its features hold");
  refuse_option("read_csv", !options.classes.empty() && options.label.empty(), "classes", "without `label`");
  if (std::ssize(std::set(options.classes.begin(), options.classes.end())) != options.classes.size()) {
    fail("read_csv", "a class repeats in the option `classes`: ", files::some_of(options.classes));
  }
  Settings settings;
  settings.side_names = {options.label, options.weight, options.offset, options.query};
  if (!options.label.empty()) {
    settings.outcomes = expected_outcomes(model, options.classes);
    const bool has_rivals = model.task == Task::binary || model.task == Task::multiclass;
    settings.outcomes.questions = has_rivals ? 1 : model.outputs;
  }
  settings.extra = options.extra;
  settings.allow_absent = options.allow_absent;
  settings.decimal_mark = options.decimal_mark;
  settings.execution = options.execution;
  settings.names_optional = options.names_optional;
  settings.categorical = options.categorical;
  settings.has_header = options.has_header;
  settings.allow_all_unseen = options.allow_all_unseen;
  settings.trees = model.trees.get();
  return settings;
}

}  // namespace detail::csv

LIMPID_ENTRY
Table read_csv(const std::filesystem::path& path, const Schema& schema, const CsvOptions& options) {
  Table table;
  CsvReader(path, schema, options).read(table, std::numeric_limits<Index>::max());
  return table;
}

LIMPID_ENTRY
void CsvReader::open(const std::filesystem::path& path, const ModelDescription& model, const CsvOptions& options) {
  const detail::csv::Settings settings = detail::csv::settings_for(model, options);
  const std::string name = detail::files::path_text(path);
  detail::files::reading("read_csv", name, [&] {
    const auto file = std::make_shared<std::ifstream>();
    detail::files::open_input(*file, path);
    const detail::csv::Input input{
        .name = name, .stream = file.get(), .file = file, .bytes = detail::files::known_size(path).value_or(0)};
    inside_ = std::make_shared<detail::csv::TableReader<>>(input, model.schema, settings);
  });
  schema_ = inside_->schema();
  classes_ = inside_->classes();
}

LIMPID_ENTRY
void CsvReader::open(std::istream& in, const ModelDescription& model, const CsvOptions& options) {
  const detail::csv::Settings settings = detail::csv::settings_for(model, options);
  const detail::csv::Input input{.name = "the table", .stream = &in};
  detail::files::reading("read_csv", input.name, [&] {
    inside_ = std::make_shared<detail::csv::TableReader<>>(input, model.schema, settings);
  });
  schema_ = inside_->schema();
  classes_ = inside_->classes();
}

LIMPID_ENTRY
CsvReader::CsvReader(const std::filesystem::path& path, const Schema& schema, const CsvOptions& options) {
  open(path, {.schema = schema}, options);
}

LIMPID_ENTRY
CsvReader::CsvReader(std::istream& in, const Schema& schema, const CsvOptions& options) {
  open(in, {.schema = schema}, options);
}

LIMPID_ENTRY
bool CsvReader::read(Table& block, Index rows) {
  detail::require_at_least("CsvReader", "rows", rows, 1);
  const detail::csv::Block parts{.data = &block.data,
                                 .sides = {&block.labels, &block.weights, &block.offsets, &block.queries},
                                 .label_matrix = &block.label_matrix,
                                 .extra = &block.extra};
  detail::files::reading("read_csv", inside_->name(), [&] { inside_->read(parts, rows); });
  block.schema = schema_;
  block.classes = classes_;
  block.extra_schema = inside_->extra_schema();
  return block.data.rows() > 0;
}

LIMPID_ENTRY
List<UnusedColumn> CsvReader::peek_unused(Index rows) {
  detail::require_at_least("CsvReader", "rows", rows, 1);
  if (inside_->has_read_rows()) detail::fail("CsvReader", "peek_unused must come before the first read");
  List<UnusedColumn> columns;
  detail::files::reading("read_csv", inside_->name(), [&] {
    for (auto& [name, cells] : inside_->survey().unused_columns(rows)) columns.push_back({name, std::move(cells)});
  });
  return columns;
}

LIMPID_ENTRY
std::size_t CsvReader::bytes_read() const { return inside_->bytes_read(); }

LIMPID_ENTRY
Index CsvReader::first_all_missing_line() const { return inside_->first_all_missing_line(); }

}  // namespace limpid
