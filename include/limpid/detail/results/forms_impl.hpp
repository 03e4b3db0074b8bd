#pragma once
#include <limpid/detail/results/about.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/report/results.hpp>

namespace limpid::detail::results {

LIMPID_ENTRY
void append_presentation(std::string& text, const About& about, std::optional<Index> output,
                         Presentation presentation) {
  if (presentation.title.empty() && !is_blank(about)) presentation.title = caption(about, output);
  if (!presentation.title.empty()) text += printable(presentation.title) + '\n';
  if (!presentation.summary.empty()) text += printable(presentation.summary) + '\n';

  List<List<Cell>>& rows = presentation.sheet.rows;
  const Index hidden = std::clamp<Index>(rows.size() - presentation.rows_shown, 0, rows.size());
  rows.erase(rows.end() - hidden, rows.end());
  if (!rows.empty()) text += aligned_text(presentation.sheet);
  if (hidden > 0) text += concat("  and ", hidden, " more\n");
}

LIMPID_ENTRY
void append_text_head(std::string& text, const About& about, const RowLayout& layout) {
  if (!layout.write_text) fail("ResultTraits", "this result has no text, since its RowLayout has no write_text");
  About of_any_block = about;
  of_any_block.model_rows = 0;  // The total is not known when the head of a stream is written.
  if (!is_blank(of_any_block)) text += caption(of_any_block) + '\n';
  text += layout.text_header;
}

LIMPID_ENTRY
void append_text_rows(std::string& text, const About& about, const RowLayout& layout) {
  const std::size_t start = text.size();
  append_text_head(text, about, layout);
  for (Index row = 0; row < layout.rows; ++row) {
    if (layout.is_spaced && text.size() > start) text += '\n';
    layout.write_text(text, row, row);
  }
}

LIMPID_ENTRY
void write_csv_sheet(CsvWriter& csv, const Sheet& sheet) {
  require_rows_fit(sheet);
  csv.values(csv_columns(sheet)).end_line();
  for (const List<Cell>& row : sheet.rows) write_padded(csv, row, sheet.header.size()).end_line();
}

LIMPID_ENTRY
void write_csv_rows(CsvWriter& csv, const RowLayout& layout) {
  require_csv(layout);
  for (Index row = 0; row < layout.rows; ++row) layout.write_csv(csv, row, row);
}

LIMPID_ENTRY
List<std::string> list_header(const std::string& entry_name, List<std::string> columns) {
  columns.insert(columns.begin(), entry_name);
  return columns;
}

LIMPID_ENTRY
List<std::string> entry_columns(const Sheet& sheet) {
  List<std::string> columns = csv_columns(sheet);
  columns.emplace_back("summary");
  return columns;
}

LIMPID_ENTRY
void require_same_columns(const List<std::string>& first, const List<std::string>& columns, Index number) {
  if (columns != first) {
    fail("to_csv", "entry ", number, " has other columns than the first, so the list is no single table; save it as ",
         "JSON, or save each entry alone");
  }
}

LIMPID_ENTRY
void write_csv_entry(CsvWriter& csv, const Presentation& entry) {
  require_rows_fit(entry.sheet);
  const auto write_line = [&](const List<Cell>& row) {
    write_padded(csv, row, entry.sheet.header.size()).value(entry.summary).end_line();
  };
  if (entry.sheet.rows.empty()) write_line({});  // The summary must not get lost.
  for (const List<Cell>& row : entry.sheet.rows) write_line(row);
}

LIMPID_ENTRY
void open_document(JsonWriter& json, std::string_view type) {
  constexpr int version = 1;  // Keys are only ever added within a version.
  json.open('{').member("format", "limpid-result").member("version", version).member("type", type);
}

LIMPID_ENTRY
void write_about(JsonWriter& json, const About& about, std::optional<Index> output) {
  if (is_blank(about)) return;
  json.member("method", about.method).member("scale", scale_names(about.scale)).key("settings").open('{');
  for (const Setting& setting : about.settings) {
    if (setting.number) {
      json.member(setting.name, *setting.number);
    } else {
      json.member(setting.name, setting.text);
    }
  }
  json.close('}').member("model_rows", about.model_rows);
  if (about.seed) json.member("seed", *about.seed);
  write_meaning(json, about, output);
}

LIMPID_ENTRY
void write_json_lists(JsonWriter& json, const RowLayout& layout) {
  require_json(layout);
  for (const RowLayout::JsonList& list : layout.json_lists) {
    json.key(list.key).counted_list(layout.rows, [&](Index row) { list.write(json, row, row); });
  }
}

LIMPID_ENTRY
void write_json_tail(JsonWriter& json, const About& about, const List<RowLayout::Count>& counts) {
  write_about(json, about, std::nullopt);
  for (const RowLayout::Count& count : counts) json.member(count.key, count.value);
}

}  // namespace limpid::detail::results
