#pragma once
#include <filesystem>
#include <string>

namespace explain {

/// Returns the file that an argument names. On Windows the arguments are UTF-8, which MinGW's g++ 12 would not assume.
inline std::filesystem::path path_of(const std::string& argument) {
  return std::u8string(argument.begin(), argument.end());
}

}  // namespace explain
