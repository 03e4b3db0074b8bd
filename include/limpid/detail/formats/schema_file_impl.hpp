#pragma once
#include <limpid/detail/files/path_text.hpp>
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/formats/typed_schema.hpp>
#include <limpid/io/schema_file.hpp>

namespace limpid {

LIMPID_ENTRY
Schema load_schema(const std::filesystem::path& path, const Schema& base) {
  return detail::files::reading("load_schema", detail::files::path_text(path), [&] {
    return detail::formats::TypedSchema<>(detail::files::read_file(path), base).schema();
  });
}

LIMPID_ENTRY
List<Constraint> load_constraints(const std::filesystem::path& path, const Schema& schema) {
  return detail::files::reading("load_constraints", detail::files::path_text(path), [&] {
    return detail::formats::TypedSchema<>(detail::files::read_file(path), schema).constraints();
  });
}

}  // namespace limpid
