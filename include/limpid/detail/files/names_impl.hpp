#pragma once
#include <limpid/detail/checks.hpp>
#include <limpid/detail/files/complaints.hpp>
#include <limpid/detail/text/name_index.hpp>
#include <limpid/io/names.hpp>

namespace limpid {

LIMPID_ENTRY
std::optional<Index> matching_feature(const Schema& schema, std::string_view name) {
  const Index found = detail::text::NameIndex(schema).find(std::string(name));
  return found >= 0 ? std::optional(found) : std::nullopt;
}

LIMPID_ENTRY
Index match_feature(const Schema& schema, std::string_view name) {
  if (schema.empty()) detail::fail("match_feature", "the schema is empty; columns_of(model) gives a model's");
  const std::optional<Index> found = matching_feature(schema, name);
  if (!found) {
    detail::fail("match_feature", "there is no single feature named ", detail::files::in_quotes(name),
                 "; the features begin with ", detail::files::in_quotes(schema.name(0)));
  }
  return *found;
}

}  // namespace limpid
