#pragma once
#include <limpid/core/schema.hpp>
#include <limpid/detail/text/strings.hpp>
#include <limpid/report/csv_writer.hpp>

namespace limpid {

LIMPID_ENTRY
void CsvWriter::write_text(std::string_view text) {
  const bool starts_like_formula = detail::text::trimmed(text).substr(0, 1).find_first_of("=+-@") == 0;
  const bool is_formula = starts_like_formula && !detail::text::parse_number(text);
  // Semicolons and tabs are quoted too, since some readers guess the separator.
  if (!is_formula && text.find_first_of(",;\t\"\r\n") == std::string_view::npos) {
    out_ += text;
    return;
  }
  out_ += is_formula ? "\"'" : "\"";
  for (const char c : text) out_.append(c == '"' ? 2 : 1, c);
  out_ += '"';
}

LIMPID_ENTRY
void CsvWriter::write_cell(const Cell& cell) {
  if (!cell.number) {
    write_text(cell.text);
  } else if (!std::isnan(*cell.number)) {
    out_ += Schema::number_label(*cell.number);
  }
}

}  // namespace limpid
