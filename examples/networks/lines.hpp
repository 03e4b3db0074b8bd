#pragma once
#include <filesystem>
#include <fstream>
#include <limpid/core/types.hpp>
#include <stdexcept>
#include <string>

namespace networks {

/// Returns the lines of one of the lists that fetch.py writes.
inline limpid::List<std::string> lines_of(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string() + "; examples/networks/fetch.py writes it");
  limpid::List<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

}  // namespace networks
