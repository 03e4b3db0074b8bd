#pragma once
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <limpid/core/errors.hpp>
#include <limpid/core/types.hpp>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/files/reading.hpp>
#include <random>
#include <system_error>

namespace limpid {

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
      if (!std::ofstream(path, std::ios::app)) refuse(detail::files::last_system_error());
    }
    if (!fs::exists(status) || fs::is_regular_file(status)) {  // A device or a pipe cannot be replaced.
      temporary_ = target_.parent_path() / detail::concat(".limpid-", std::random_device()(), ".tmp");
    }
    stream_.open(temporary_.empty() ? target_ : temporary_, std::ios::binary);
    if (!stream_) refuse(detail::files::last_system_error());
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
    if (!stream_) refuse(detail::files::last_system_error());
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
