#pragma once
#include <limpid/detail/files/path_text.hpp>
#include <limpid/detail/libsvm/reader.hpp>
#include <limpid/detail/text/spellings.hpp>
#include <limpid/io/libsvm.hpp>
#include <limpid/models/ensemble.hpp>

namespace limpid {
namespace detail::libsvm {

inline constexpr const char* function_name = "read_libsvm";

/// A library that always counts a libsvm file's indices in one way.
struct Counting {
  std::string_view library;
  Index first_index;
};

inline constexpr std::array<Counting, 3> countings{{{.library = "XGBoost", .first_index = 0},
                                                    {.library = "LightGBM", .first_index = 0},
                                                    {.library = "CatBoost", .first_index = 1}}};

/// Such a file holds a category's code, which must not pass for another category's label.
LIMPID_DEFERRED
void require_plain_codes(const Schema& schema) {
  for (Index j = 0; j < schema.size(); ++j) {
    const Feature& feature = schema[j];
    bool is_doubtful = feature.hashed;
    for (Index code = 0; code < feature.labels.size(); ++code) {
      const std::optional<double> number = signed_number(feature.labels[code]);
      if (number && *number != static_cast<double>(code)) is_doubtful = true;
    }
    if (!is_doubtful) continue;
    fail(function_name, "a number in the column '", schema.name(j),
         "' could be a category's label or its code, so the rows need a CSV file");
  }
}

LIMPID_DEFERRED
[[nodiscard]] Expectations expectations_of(const ModelDescription& model, const LibsvmOptions& options) {
  Expectations expected{.columns = model.features != 0 ? model.features : model.schema.size(),
                        .first_index = options.first_index,
                        .label_weights = options.label_weights};
  if (expected.columns < 1 || expected.columns > std::numeric_limits<std::int32_t>::max()) {
    fail(function_name, "it needs the number of columns, from 1 to 2^31 - 1, or a model that describes it; not ",
         expected.columns);
  }
  if (const Index first = options.first_index.value_or(0); first != 0 && first != 1) {
    fail(function_name, "`first_index` must be 0 or 1, not ", first);
  }
  const TreeEnsemble* const trees = model.trees.get();
  const std::string source = trees != nullptr ? trees->parts().source : "";
  expected.is_xgboost = source.starts_with("XGBoost");
  for (const Counting& counting : countings) {
    if (expected.first_index || !source.starts_with(counting.library)) continue;
    expected.first_index = counting.first_index;
    expected.first_index_origin = concat("as ", counting.library, " counts them");
  }
  if (model.task == Task::binary || model.task == Task::multiclass) {
    expected.classes = std::max<Index>(2, model.outputs);
    for (const std::string& label : model.classes) {
      const Index number = index_in(label).value_or(0);
      expected.classes = std::max(expected.classes, number);
    }
  }
  require_plain_codes(model.schema);
  return expected;
}

/// Returns whether the file's first lines are all rows, and one has an entry after its first word.
LIMPID_DEFERRED
[[nodiscard]] bool begins_with_rows(const std::filesystem::path& path) try {
  constexpr Index rows_that_show_format = 100;
  std::ifstream in;
  files::open_input(in, path);
  Lines<> lines(in);
  WrittenRow row;
  bool has_whole_row = false;
  for (Index rows = 0; rows < rows_that_show_format;) {
    const std::optional<std::string_view> line = lines.next();
    if (!line) break;
    if (!parse_row(*line, row)) continue;
    ++rows;
    if (!row.entries.empty()) has_whole_row = true;
  }
  return has_whole_row;
} catch (const files::Malformed&) {
  return false;
}

}  // namespace detail::libsvm

LIMPID_ENTRY
void LibsvmReader::open(const std::filesystem::path& path, const ModelDescription& model,
                        const LibsvmOptions& options) {
  using namespace detail::libsvm;
  const Expectations expected = expectations_of(model, options);
  detail::files::reading(function_name, detail::files::path_text(path), [&] {
    const auto file = std::make_shared<std::ifstream>();
    detail::files::open_input(*file, path);
    inside_ = std::make_shared<Reader<>>(detail::files::path_text(path), *file, file, expected);
  });
}

LIMPID_ENTRY
void LibsvmReader::open(std::istream& in, const ModelDescription& model, const LibsvmOptions& options) {
  using namespace detail::libsvm;
  const Expectations expected = expectations_of(model, options);
  const std::string name = "the table";
  detail::files::reading(function_name, name,
                         [&] { inside_ = std::make_shared<Reader<>>(name, in, nullptr, expected); });
}

LIMPID_ENTRY
LibsvmReader::LibsvmReader(const std::filesystem::path& path, Index columns, const LibsvmOptions& options) {
  open(path, {.features = columns}, options);
}

LIMPID_ENTRY
LibsvmReader::LibsvmReader(std::istream& in, Index columns, const LibsvmOptions& options) {
  open(in, {.features = columns}, options);
}

LIMPID_ENTRY
bool LibsvmReader::read(SparseTable& block, Index rows) {
  detail::require_at_least("LibsvmReader", "rows", rows, 1);
  detail::files::reading(detail::libsvm::function_name, inside_->name(), [&] { inside_->read(block, rows); });
  return block.data.rows() > 0;
}

LIMPID_ENTRY
Index LibsvmReader::first_index() const { return inside_->first_index(); }

LIMPID_ENTRY
bool LibsvmReader::has_labels() const { return inside_->has_labels(); }

LIMPID_ENTRY
std::size_t LibsvmReader::bytes_read() const { return inside_->bytes_read(); }

LIMPID_ENTRY
bool is_libsvm(const std::filesystem::path& path) {
  const std::string extension = detail::text::lower_case(detail::files::path_text(path.extension()));
  if (detail::text::is_one_of(extension, {".svm", ".libsvm", ".svmlight"})) return true;
  if (detail::text::is_one_of(extension, {".csv", ".tsv"})) return false;
  return detail::files::known_size(path).has_value() && detail::libsvm::begins_with_rows(path);
}

}  // namespace limpid
