#include "onnx_file.hpp"

#include <filesystem>

#ifdef EXPLAIN_HAS_ONNX
#include <limpid/io/names.hpp>
#include <limpid/io/schema_file.hpp>
#include <limpid/onnx.hpp>
#include <set>

#include "held_pipes.hpp"
#include "libsvm_file.hpp"
#include "model_file.hpp"
#include "paths.hpp"
#endif

namespace explain {

bool is_onnx(const Arguments& arguments) {
  return lower_case(path_of(arguments.model).extension().string()) == ".onnx";
}

#ifndef EXPLAIN_HAS_ONNX

limpid::ModelRef open_onnx(const Arguments& arguments) {
  throw std::invalid_argument(arguments.model +
                              " needs ONNX Runtime, and this program was built without it; install the runtime, as "
                              "with `micromamba create -p DIR -c conda-forge onnxruntime-cpp`, and build again with "
                              "-DCMAKE_PREFIX_PATH=DIR");
}

#else

namespace {

/// Returns how to read --data before there is a model. Where columns match by position, the others must be left out.
limpid::CsvOptions options_for_a_look(const Arguments& arguments, const limpid::OnnxFile& file) {
  limpid::CsvOptions options{.decimal_mark = arguments.decimal_mark.empty() ? '\0' : arguments.decimal_mark[0],
                             .has_header = arguments.has_header};
  if (file.has_named_columns() && file.features() > 1) return options;
  options.label = arguments.label;
  options.weight = arguments.weight;
  options.query = arguments.query;
  return options;
}

/// Returns a table's columns, with the words that they hold.
limpid::Schema columns_found(const std::string& path, const limpid::CsvOptions& options) {
  if (const auto held = open_if_held(path)) return limpid::CsvReader(*held, limpid::Schema(), options).schema();
  return limpid::CsvReader(path_of(path), limpid::Schema(), options).schema();
}

/// Adds the labels of the text columns that the table has, even if they look like numbers. `table` is its schema.
void collect_labels(const std::string& path, limpid::Schema table, limpid::CsvOptions options,
                    const limpid::List<std::string>& names, std::map<std::string, std::set<std::string>>& labels) {
  for (const std::string& name : names) {
    const limpid::Index column = table.find(name, table.size());
    if (column >= 0 && table[column].labels.empty()) options.categorical.push_back(name);
  }
  if (!options.categorical.empty()) table = columns_found(path, options);
  for (const std::string& name : names) {
    const limpid::List<std::string>& found = table[table.find(name, table.size())].labels;
    labels[name].insert(found.begin(), found.end());
  }
}

/// Adds the labels that another table than --data has in the text columns. It need not agree on letter case in its
/// header.
void add_labels_of(const std::string& path, const limpid::List<std::string>& names,
                   std::map<std::string, std::set<std::string>>& labels) {
  hold_if_pipe(path);
  const limpid::Schema table = columns_found(path, {});
  limpid::List<std::string> its_names;
  for (const std::string& name : names) {
    const std::optional<limpid::Index> column = limpid::matching_feature(table, name);
    if (!column) throw std::invalid_argument((path + ": there is no single feature named \"").append(name) + '"');
    its_names.push_back(table.name(*column));
  }
  std::map<std::string, std::set<std::string>> more;
  collect_labels(path, table, {}, its_names, more);
  for (limpid::Index i = 0; i < names.size(); ++i) labels[names[i]].merge(more[its_names[i]]);
}

/// Returns the labels of all the tables for each text column.
std::map<std::string, std::set<std::string>> labels_found(const Arguments& arguments, const limpid::OnnxFile& file,
                                                          const limpid::Schema& table) {
  const limpid::List<std::string> names = file.text_columns(table);
  std::map<std::string, std::set<std::string>> labels;
  collect_labels(arguments.data, table, options_for_a_look(arguments, file), names, labels);
  for (const std::string& path : {arguments.background, arguments.compare}) {
    if (!names.empty() && !path.empty() && !are_one_file(path, arguments.data)) add_labels_of(path, names, labels);
  }
  return labels;
}

/// Returns the model's columns as the tables show them.
limpid::Schema columns_in_tables(const Arguments& arguments, const limpid::OnnxFile& file) {
  const bool is_matrix = !file.has_named_columns() && (file.features() == 0 || file.text_columns().empty());
  if (is_matrix && file.features() > 0) return file.columns();
  const limpid::Schema table = columns_found(arguments.data, options_for_a_look(arguments, file));
  const auto labels = labels_found(arguments, file, table);

  // The words in a column of numbers are no labels: their order in training is not known.
  limpid::List<limpid::Feature> features(table.size());
  for (limpid::Index j = 0; j < table.size(); ++j) features[j].name = table[j].name;
  features = file.columns(limpid::Schema(features)).features();
  for (limpid::Index j = 0; j < features.size(); ++j) {
    const auto found = labels.find(features[j].name.empty() ? table.name(j) : features[j].name);
    if (found == labels.end()) continue;
    features[j].labels = {found->second.begin(), found->second.end()};
    // A column in which every text is missing still needs a label, which no row has.
    if (features[j].labels.empty()) features[j].labels = {"(no label)"};
  }
  return limpid::Schema(std::move(features));
}

/// Returns the first rows of --data, on which the library tries the model.
limpid::Matrix first_rows(const Arguments& arguments, const limpid::OnnxFile& file, const limpid::Schema& columns) {
  constexpr limpid::Index enough_rows = 256;  // Both classes usually occur among these.
  limpid::CsvOptions options = options_for_a_look(arguments, file);
  options.allow_all_unseen = arguments.allow_all_unseen;
  if (!options.label.empty()) options.classes = arguments.classes;
  for (const std::string& name : arguments.by) {
    if (!columns.has_names() && !limpid::matching_feature(columns, name)) options.extra.push_back(name);
  }
  const auto held = open_if_held(arguments.data);
  limpid::Table rows;
  (held ? limpid::CsvReader(*held, columns, options) : limpid::CsvReader(path_of(arguments.data), columns, options))
      .read(rows, enough_rows);
  return rows.data;
}

}  // namespace

limpid::ModelRef open_onnx(const Arguments& arguments) {
  const std::string where = "to an ONNX file, which is run as it is";
  refuse_option(!arguments.rounds.empty(), "--rounds", where);
  refuse_option(arguments.missing_value.has_value(), "--missing", where);
  refuse_option(arguments.codes, "--codes", where);
  refuse_option(!arguments.offset.empty(), "--offset", where);
  if (holds_libsvm(arguments, arguments.data) || holds_libsvm(arguments, arguments.background)) {
    throw std::invalid_argument(
        "an ONNX file does not tell whether a value that a libsvm row leaves out is 0 or missing; give a CSV file");
  }

  const limpid::OnnxFile file(path_of(arguments.model));
  hold_if_pipe(arguments.data);
  limpid::OnnxOptions options;
  options.schema = columns_in_tables(arguments, file);
  if (!arguments.schema.empty()) options.schema = limpid::load_schema(path_of(arguments.schema), options.schema);
  options.sample = first_rows(arguments, file, options.schema);
  options.output = arguments.onnx_output;
  options.missing_text = arguments.missing_text;
  options.classes = arguments.classes;
  if (!arguments.task.empty()) options.task = task_words().at(arguments.task);
  if (!arguments.unit.empty()) options.unit = unit_words().at(arguments.unit);
  return limpid::described(limpid::OnnxModel(file, options));
}

#endif

}  // namespace explain
