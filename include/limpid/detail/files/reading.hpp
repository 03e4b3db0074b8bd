#pragma once
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/concat.hpp>
#include <random>
#include <system_error>

#include <limpid/core/errors.hpp>
#include <limpid/core/types.hpp>

namespace limpid::detail::files {

/// What a reader finds wrong. The public function adds its own name and the file's.
class Malformed : public Error {
 public:
  using Error::Error;
};

template <class... Parts>
[[noreturn]] void malformed(const Parts&... parts) {
  throw Malformed(concat(parts...));
}

/// Runs `read`, and reports its complaints as a `FileError` about `source`.
template <class Read>
auto reading(const char* function, const std::string& source, const Read& read) {
  try {
    return read();
  } catch (const Malformed& error) {
    fail<FileError>(function, source, ": ", error.what());
  } catch (const InvalidArgument& error) {
    const std::string_view message = error.what();
    fail<FileError>(function, source, ": ", message.substr(message.find(": ") + 2));
  }
}

[[nodiscard]] inline std::string last_system_error() { return std::generic_category().message(errno); }

[[nodiscard]] inline std::ifstream open_input(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) malformed("it is a directory, not a file");
  std::ifstream in(path, std::ios::binary);
  if (!in) malformed("cannot open it: ", last_system_error());
  return in;
}

/// Appends up to `count` bytes. Returns false at the end of the input.
inline bool read_more(std::istream& in, std::string& bytes, std::size_t count) {
  constexpr std::size_t step = std::size_t{1}
                               << 16U;  // Growing the string writes zeros, which should stay in the cache.
  const std::size_t end = bytes.size() + count;
  bytes.reserve(end);
  while (bytes.size() < end && in.good()) {
    const std::size_t known = bytes.size();
    bytes.resize(std::min(end, known + step));
    in.read(bytes.data() + known, static_cast<std::streamsize>(bytes.size() - known));
    bytes.resize(known + static_cast<std::size_t>(in.gcount()));
  }
  if (!in.good() && !in.eof()) malformed("cannot read it: ", last_system_error());
  return !in.eof();
}

inline constexpr std::size_t max_file_bytes = std::size_t{1} << 32U;

[[nodiscard]] inline std::string read_file(const std::filesystem::path& path) {
  std::ifstream in = open_input(path);
  std::error_code no_size;  // A pipe has none.
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  std::string bytes;
  for (std::size_t count = no_size ? 1U << 16U : size + 1;; count = bytes.size()) {
    if (count > max_file_bytes - bytes.size()) malformed("it is larger than the limit of 4 GiB");
    if (!read_more(in, bytes, count)) return bytes;
  }
}

}  // namespace limpid::detail::files
