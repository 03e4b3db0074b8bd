#pragma once
// The contract between runner.cpp and the source that extract.cmake writes.
#include <optional>
#include <string_view>
#include <vector>

namespace docs {

#ifdef LIMPID_DOCS_ONNX
inline constexpr bool has_onnx = true;
#else
inline constexpr bool has_onnx = false;
#endif

/// The blocks of one page, or one block with a `main` of its own.
struct Program {
  std::string_view page;
  void (*run)();
};

std::vector<Program> programs();

/// Starts to collect what the block at `line` of the current page prints.
void begin_block(int line);

/// Compares what the block printed with the output that the page shows, if it shows any.
void end_block(std::optional<std::string_view> shown = std::nullopt);

}  // namespace docs
