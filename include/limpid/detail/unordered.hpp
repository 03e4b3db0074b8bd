#pragma once
#include <limpid/core/schema.hpp>

namespace limpid::detail {

/// Returns whether a feature's values have no order, so that nothing can rise or fall with it.
[[nodiscard]] inline bool is_unordered(const Feature& feature) {
  return feature.kind == Kind::categorical && !feature.ordered;
}

}  // namespace limpid::detail
