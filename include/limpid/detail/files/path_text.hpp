#pragma once
#include <filesystem>
#include <string>

namespace limpid::detail::files {

/// Returns the path in UTF-8. On Windows, `path.string()` would use the code page, and throw for a letter outside it.
[[nodiscard]] inline std::string path_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {reinterpret_cast<const char*>(text.data()), text.size()};
}

}  // namespace limpid::detail::files
