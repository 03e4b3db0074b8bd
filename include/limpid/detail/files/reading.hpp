#pragma once
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limpid/detail/files/complaints.hpp>
#include <limpid/detail/files/system_error.hpp>
#include <optional>

// Opens a file and reads its bytes. A pipe or a device will do as well.
namespace limpid::detail::files {

/// A file that is read whole may be this long, so that an endless device cannot use up the memory.
inline constexpr std::uint64_t max_file_bytes = std::uint64_t{1} << 32U;

/// Bytes are read in steps of this many. Growing a string writes zeros, which should still be in the cache when the
/// file's bytes replace them.
inline constexpr std::size_t step_bytes = std::size_t{1} << 16U;

LIMPID_DEFERRED
void open_input(std::ifstream& in, const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) malformed("it is a directory, not a file");
  in.open(path, std::ios::binary);
  if (!in) malformed("cannot open it: ", last_system_error());
}

/// Returns the length of a regular file, and nothing for a pipe or a device.
[[nodiscard]] inline std::optional<std::uint64_t> known_size(const std::filesystem::path& path) {
  std::error_code has_none;
  const std::uint64_t size = std::filesystem::file_size(path, has_none);
  if (has_none) return std::nullopt;
  return size;
}

/// Appends up to `count` bytes. Returns false at the end of the input.
LIMPID_DEFERRED
bool read_more(std::istream& in, std::string& bytes, std::size_t count) {
  const std::size_t end = bytes.size() + count;
  bytes.reserve(end);
  while (bytes.size() < end && in.good()) {
    const std::size_t known = bytes.size();
    bytes.resize(std::min(end, known + step_bytes));
    in.read(bytes.data() + known, static_cast<std::streamsize>(bytes.size() - known));
    bytes.resize(known + static_cast<std::size_t>(in.gcount()));
  }
  if (!in.good() && !in.eof()) malformed("cannot read it: ", last_system_error());
  return !in.eof();
}

/// Returns all of the file's bytes.
LIMPID_DEFERRED
[[nodiscard]] std::string read_file(const std::filesystem::path& path) {
  std::ifstream in;
  open_input(in, path);
  // Asking for one byte more than the size meets the end at once. Without a size, each round doubles what is held.
  const std::optional<std::uint64_t> size = known_size(path);
  std::string bytes;
  for (std::uint64_t count = size ? *size + 1 : step_bytes;; count = bytes.size()) {
    if (count > max_file_bytes - bytes.size()) malformed("it is larger than the limit of 4 GiB");
    if (!read_more(in, bytes, static_cast<std::size_t>(count))) return bytes;
  }
}

}  // namespace limpid::detail::files
