#pragma once
#include <limpid/detail/csv/table_reader.hpp>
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

LIMPID_DEFERRED
[[nodiscard]] std::shared_ptr<TableReader<>> open_table(const Input& input, const Schema& schema,
                                                        const CsvOptions& options) {
  const Settings settings{.label = options.label,
                          .decimal_mark = options.decimal_mark,
                          .execution = options.execution,
                          .names_optional = options.names_optional};
  return std::make_shared<TableReader<>>(input, schema, settings);
}

}  // namespace detail::csv

LIMPID_ENTRY
Table read_csv(const std::filesystem::path& path, const Schema& schema, const CsvOptions& options) {
  Table table;
  CsvReader(path, schema, options).read(table, std::numeric_limits<Index>::max());
  return table;
}

LIMPID_ENTRY
CsvReader::CsvReader(const std::filesystem::path& path, const Schema& schema, const CsvOptions& options) {
  const std::string name = path.string();
  detail::files::reading("read_csv", name, [&] {
    const auto file = std::make_shared<std::ifstream>();
    detail::files::open_input(*file, path);
    const detail::csv::Input input{
        .name = name, .stream = file.get(), .file = file, .bytes = detail::files::known_size(path).value_or(0)};
    inside_ = detail::csv::open_table(input, schema, options);
  });
  schema_ = inside_->schema();
}

LIMPID_ENTRY
CsvReader::CsvReader(std::istream& in, const Schema& schema, const CsvOptions& options) {
  const detail::csv::Input input{.name = "the table", .stream = &in};
  detail::files::reading("read_csv", input.name, [&] { inside_ = detail::csv::open_table(input, schema, options); });
  schema_ = inside_->schema();
}

LIMPID_ENTRY
bool CsvReader::read(Table& block, Index rows) {
  detail::require_at_least("CsvReader", "rows", rows, 1);
  detail::files::reading("read_csv", inside_->name(), [&] { inside_->read(block.data, block.labels, rows); });
  block.schema = schema_;
  return block.data.rows() > 0;
}

LIMPID_ENTRY
std::size_t CsvReader::bytes_read() const { return inside_->bytes_read(); }

LIMPID_ENTRY
Index CsvReader::first_all_missing_line() const { return inside_->first_all_missing_line(); }

}  // namespace limpid
