// The predict command. Its result is not one of the library's, and joins them through ResultTraits.
#include "job.hpp"

namespace explain {

/// The model's answers for a block of rows. Each matrix has a row for each row and a column for each output.
struct Predictions {
  limpid::Matrix raw{};  ///< It has no columns if the model has no margin.
  limpid::Matrix prediction{};
  List<limpid::Setting> model_settings{};  ///< Only the text shows them.
  limpid::About about{};
  limpid::Players players{};
};

namespace {

limpid::Row row_of(const limpid::Matrix& values, Index row) {
  return {values.data() + row * values.cols(), static_cast<std::size_t>(values.cols())};
}

List<std::string> column_names(const Predictions& result) {
  List<std::string> names{"row"};
  for (const std::string name : {"raw", "prediction"}) {
    const Index outputs = (name == "raw" ? result.raw : result.prediction).cols();
    for (Index k = 0; k < outputs; ++k) names.push_back(outputs == 1 ? name : name + '_' + std::to_string(k));
  }
  return names;
}

/// The columns have a fixed width, since a stream cannot wait for its widest cell.
void append_column(std::string& text, const std::string& cell) {
  constexpr std::size_t width = 14;  // A space, and six digits with a sign, a point and an exponent.
  text.append(cell.size() < width ? width - cell.size() : 1, ' ');
  text += cell;
}

std::string text_header(const Predictions& result) {
  std::string text;
  for (const limpid::Setting& setting : result.model_settings) text += setting.name + ": " + setting.text + '\n';
  for (const std::string& name : column_names(result)) append_column(text, name);
  return text + '\n';
}

void append_text_line(std::string& text, const Predictions& result, Index row, Index number) {
  constexpr int digits = 6;
  append_column(text, std::to_string(number));
  for (const limpid::Row values : {row_of(result.raw, row), row_of(result.prediction, row)}) {
    for (const double value : values) append_column(text, limpid::format_number(value, digits));
  }
  text += '\n';
}

limpid::RowLayout::JsonList json_list(const char* key, const limpid::Matrix& values) {
  return {key, [&values](limpid::JsonWriter& json, Index row, Index /*number*/) { json.value(row_of(values, row)); }};
}

limpid::RowLayout layout_of(const Predictions& result) {
  const auto write_text = [&result](std::string& text, Index row, Index number) {
    append_text_line(text, result, row, number);
  };
  const auto write_csv = [&result](limpid::CsvWriter& csv, Index row, Index number) {
    csv.value(number).values(row_of(result.raw, row)).values(row_of(result.prediction, row)).end_line();
  };
  limpid::RowLayout layout{.rows = result.prediction.rows(),
                           .text_header = text_header(result),
                           .write_text = write_text,
                           .csv_header = column_names(result),
                           .write_csv = write_csv};
  if (result.raw.cols() > 0) layout.json_lists.push_back(json_list("raw", result.raw));
  layout.json_lists.push_back(json_list("prediction", result.prediction));
  return layout;
}

}  // namespace
}  // namespace explain

template <>
struct limpid::ResultTraits<explain::Predictions> {
  static constexpr std::string_view type = "predictions";
  static RowLayout by_row(const explain::Predictions& result, const RowOptions& /*options*/) {
    return explain::layout_of(result);
  }
};

void explain::predict(const Arguments& arguments) {
  Job job(arguments, Work::streams_rows);
  const limpid::ModelRef& model = job.model();
  std::optional<limpid::ModelRef> margin;
  if (limpid::has_margin(model.description())) margin = limpid::margin_of(model);
  limpid::ResultWriter writer = job.writer();
  Predictions block{.model_settings = model.description().settings};
  block.about = {.method = "Prediction", .meaning = rules_of(model).meaning(), .outputs = job.outputs()};
  job.for_each_block(2 * job.outputs(), [&](const Rows& rows) {
    block.raw = margin ? predictions_of(*margin, rows.data, rows.execution) : limpid::Matrix(rows.data.rows(), 0);
    if (const limpid::TreeEnsemble* const trees = trees_within(model); trees != nullptr) {
      block.prediction = block.raw;  // This saves a second walk through the trees.
      trees->link().apply_to_rows(block.prediction.data(), block.raw.rows(), block.raw.cols());
    } else {
      block.prediction = model.predict(rows.data, rows.execution);
    }
    writer.number_from(rows.execution.first_row);
    writer.add(block);
  });
  writer.finish();
  job.finish();
}
