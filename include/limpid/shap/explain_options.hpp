#pragma once
#include <limpid/core/execution.hpp>

namespace limpid {

/// The options of an explainer's `explain` and `explain_blocks`.
struct ExplainOptions {
  Execution execution{};
};

}  // namespace limpid
