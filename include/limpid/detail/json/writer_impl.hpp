#pragma once
#include <limpid/detail/json/utf8.hpp>
#include <limpid/io/json_writer.hpp>

namespace limpid {

LIMPID_ENTRY
void JsonWriter::write_text(std::string_view text) { separate() += detail::json::json_string(text); }

LIMPID_ENTRY
JsonWriter& JsonWriter::key(std::string_view name) {
  write_text(name);
  out_ += ':';
  needs_comma_ = false;
  return *this;
}

}  // namespace limpid
