#include <limpid/detail/concat.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/detail/text/numbers.hpp>
#include "job.hpp"

namespace explain {
namespace {

using limpid::detail::concat;

List<std::string> prediction_header(Index outputs) {
  List<std::string> header{"row"};
  for (const char* name : {"raw", "prediction"}) {
    for (Index k = 0; k < outputs; ++k) header.push_back(outputs == 1 ? name : concat(name, '_', k));
  }
  return header;
}

std::span<const double> row_of(const limpid::Matrix& values, Index row) {
  return {values.data() + row * values.cols(), static_cast<std::size_t>(values.cols())};
}

void append_aligned(std::string& out, const std::string& cell) {
  out.append(14 - std::min<std::size_t>(cell.size(), 13), ' ') += cell;
}

void append_text_line(std::string& out, Index number, limpid::Row raw, limpid::Row prediction) {
  append_aligned(out, concat(number));
  for (const limpid::Row values : {raw, prediction}) {
    for (const double value : values) append_aligned(out, limpid::detail::text::rounded(value, 6));
  }
  out += '\n';
}

void append_csv_line(std::string& out, Index number, limpid::Row raw, limpid::Row prediction) {
  limpid::detail::append(out, number);
  for (const limpid::Row values : {raw, prediction}) {
    for (const double value : values) limpid::detail::append(out += ',', value);
  }
  out += '\n';
}

std::string prediction_head(const Job& job) {
  std::string head;
  const List<std::string> header = prediction_header(job.model().outputs());
  if (job.wants("json")) {
    JsonWriter json(head);
    job.open_json(json, "predictions");
  } else if (job.wants("csv")) {
    head = limpid::detail::results::csv({header});
  } else {
    for (const limpid::Setting& setting : limpid::described(job.model()).description().settings) {
      head += concat(setting.name, ": ", setting.text, '\n');
    }
    for (const std::string& name : header) append_aligned(head, name);
    head += '\n';
  }
  return head;
}

}  // namespace

void predict(const Arguments& a) {
  Job job(a);
  std::string head = prediction_head(job);
  std::optional<JsonRows> raw_rows;
  std::optional<JsonRows> prediction_rows;
  if (job.wants("json")) {
    raw_rows.emplace(job, "raw", true);
    prediction_rows.emplace(job, "prediction", false);
  }
  job.for_each_block(2 * job.model().outputs(), [&](const Rows& rows) {
    const limpid::Matrix raw = job.model().margin().predict(rows.data, rows.execution);
    limpid::Matrix prediction = raw;
    job.model().link().apply_to_rows(prediction.data(), raw.rows(), raw.cols());
    job.write(std::exchange(head, ""));
    if (raw_rows) {
      raw_rows->add(raw.rows(), [&](JsonWriter& json, Index row) { json.value(row_of(raw, row)); });
      prediction_rows->add(raw.rows(), [&](JsonWriter& json, Index row) { json.value(row_of(prediction, row)); });
      return;
    }
    const auto append_line = job.wants("csv") ? append_csv_line : append_text_line;
    const auto line = [&](std::string& out, Index row) {
      append_line(out, rows.execution.first_row + row, row_of(raw, row), row_of(prediction, row));
    };
    job.format_rows(raw.rows(), line, [&](std::string_view text) { job.write(text); });
  });
  if (raw_rows) {
    raw_rows->close();
    prediction_rows->close();
    job.write("}\n");
  }
  job.finish();
}

}  // namespace explain
