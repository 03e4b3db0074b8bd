#pragma once
#include <limpid/core/types.hpp>
#include <memory>

// How a view of a table, dense or sparse, avoids dangling.
namespace limpid::detail {

/// Spans, and Eigen's blocks and maps, only point at their values.
template <class Table>
constexpr bool owns_its_values() {
  if constexpr (EigenDense<Table> || EigenSparse<Table>) {
    return std::derived_from<Table, typename Table::PlainObject>;
  } else {
    return std::is_move_constructible_v<Table> && !requires { Table::extent; };
  }
}

/// Returns the table to point into. A temporary one that owns its values is first moved into `owner`.
template <class Table>
const std::remove_cvref_t<Table>& keep_if_temporary(Table&& table, std::shared_ptr<const void>& owner) {
  using Type = std::remove_cvref_t<Table>;
  if constexpr (!std::is_lvalue_reference_v<Table> && owns_its_values<Type>()) {
    const auto kept = std::make_shared<Type>(std::forward<Table>(table));
    owner = kept;
    return *kept;
  } else {
    return table;  // NOLINT(bugprone-return-const-ref-from-parameter): it has a name, or only points at values.
  }
}

}  // namespace limpid::detail
