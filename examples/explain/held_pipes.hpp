#pragma once
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <sstream>

#include "paths.hpp"

// A pipe can be read only once, so one that is needed several times is held in memory.
namespace explain {

/// Unlike `std::filesystem::equivalent`, it knows a pipe under two names.
inline bool are_one_file(const std::string& first, const std::string& second) {
  struct stat one{};
  struct stat other{};
  const bool are_known = stat(first.c_str(), &one) == 0 && stat(second.c_str(), &other) == 0 && one.st_ino != 0;
  return are_known ? one.st_dev == other.st_dev && one.st_ino == other.st_ino : first == second;
}

/// Returns the bytes of the pipes that are held, by their paths.
inline std::map<std::string, std::string>& held_pipes() {
  static std::map<std::string, std::string> pipes;
  return pipes;
}

/// Reads the file to its end if it is a pipe or a terminal, and has not been read yet.
inline void hold_if_pipe(const std::string& path) {
  std::error_code absent;
  if (!std::filesystem::is_other(path_of(path), absent) || held_pipes().contains(path)) return;
  std::ifstream in(path_of(path), std::ios::binary);
  if (in) held_pipes()[path].assign(std::istreambuf_iterator<char>(in), {});
}

/// Returns a stream over all of a held pipe, or null for any other file.
inline std::unique_ptr<std::istream> open_if_held(const std::string& path) {
  const auto held = held_pipes().find(path);
  return held == held_pipes().end() ? nullptr : std::make_unique<std::istringstream>(held->second);
}

}  // namespace explain
