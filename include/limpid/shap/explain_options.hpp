#pragma once
#include <limpid/core/execution.hpp>

namespace limpid {

/// The options of an explainer's `explain` and `explain_blocks`.
struct ExplainOptions {
  Execution execution{};  ///< Threads, progress and cancellation.
  /// No other call will follow, so nothing is prepared that these rows do not repay. A temporary explainer sets this
  /// itself for several rows. It can change the last bits of TreeSHAP's values for up to 128 rows.
  bool is_only_call = false;
};

namespace detail {

/// A single row keeps the path of `explain_row`, since the two are promised to agree exactly.
[[nodiscard]] inline ExplainOptions for_temporary(ExplainOptions options, Index rows) {
  options.is_only_call = options.is_only_call || rows > 1;
  return options;
}

}  // namespace detail
}  // namespace limpid
