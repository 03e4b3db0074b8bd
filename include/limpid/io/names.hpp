#pragma once
#include <limpid/core/errors.hpp>
#include <limpid/core/schema.hpp>
#include <optional>
#include <string_view>

namespace limpid {

/// Returns the column of the feature that a person meant by `name`, as on a command line or in a form:
///
///     const limpid::Index income = limpid::match_feature(model.schema(), "Net Income");  // finds "net_income"
///
/// Names match as the columns of a table do. An exact spelling wins; otherwise letter case, outer spaces, and `_` or
/// `.` for a space do not count. A feature without a name is called "f0", "f1" and so on. `Schema::index` and the
/// methods' options take only the exact spelling.
/// @throws InvalidArgument unless exactly one feature matches.
LIMPID_ENTRY
[[nodiscard]] Index match_feature(const Schema& schema, std::string_view name);

/// Returns the same column, or nothing unless exactly one feature matches.
LIMPID_ENTRY
[[nodiscard]] std::optional<Index> matching_feature(const Schema& schema, std::string_view name);

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/files/names_impl.hpp>
#endif
