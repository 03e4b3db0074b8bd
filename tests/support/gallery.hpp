#pragma once
#include <limpid/io/file.hpp>

/// Saves a plot or a page for the browser test.
inline void keep_for_browser(const std::string& name, const std::string& text) {
  const std::filesystem::path folder = LIMPID_PROGRAM_DIR "/gallery";
  std::filesystem::create_directories(folder);
  limpid::write_file(folder / name, text);
}
