#pragma once
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <limpid/core/errors.hpp>
#include <limpid/core/types.hpp>
#include <random>
#include <system_error>

namespace limpid {
namespace detail {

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

}  // namespace detail

/// Writes beside `path`, and takes its place only on `commit`: a run that fails leaves an existing file as it was.
class OutputFile {
 public:
  /// @throws FileError if the file cannot be created.
  explicit OutputFile(const std::filesystem::path& path) : target_(path) {
    namespace fs = std::filesystem;
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (fs::is_regular_file(status)) {
      target_ = fs::canonical(path);
      if (!std::ofstream(path, std::ios::app)) refuse(detail::last_system_error());
    }
    if (!fs::exists(status) || fs::is_regular_file(status)) {  // A device or a pipe cannot be replaced.
      temporary_ = target_.parent_path() / detail::concat(".limpid-", std::random_device()(), ".tmp");
    }
    stream_.open(temporary_.empty() ? target_ : temporary_, std::ios::binary);
    if (!stream_) refuse(detail::last_system_error());
    if (fs::is_regular_file(status)) fs::permissions(temporary_, status.permissions(), error);
  }

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  ~OutputFile() {
    stream_.close();
    std::error_code ignored;
    if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
  }

  [[nodiscard]] std::ostream& stream() { return stream_; }

  /// @throws FileError if anything could not be written.
  void commit() {
    stream_.close();
    if (!stream_) refuse(detail::last_system_error());
    std::error_code error;
    if (!temporary_.empty()) std::filesystem::rename(temporary_, target_, error);
    if (error) refuse(error.message());
    temporary_.clear();
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw FileError(detail::concat("limpid: cannot write ", target_.string(), ": ", reason));
  }

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::ofstream stream_;
};

/// Replaces the file as a whole or not at all.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.stream() << bytes;
  file.commit();
}

}  // namespace limpid
