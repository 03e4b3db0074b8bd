#pragma once
#include <limpid/detail/files/output_paths.hpp>

#ifndef LIMPID_POSIX_FILES
#include <fstream>
#include <limpid/detail/files/system_error.hpp>

namespace limpid::detail::files {

/// The workings of an `OutputFile` on a system without POSIX. It writes to a named file in the target's folder, since
/// only there a rename replaces the target in one step.
LIMPID_DEFERRED
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& path) : path_(path) {
    std::error_code ignored;
    const std::filesystem::file_status status = std::filesystem::status(path, ignored);
    const bool replaces_a_file = std::filesystem::is_regular_file(status);
    if (replaces_a_file && !std::ofstream(path, std::ios::app)) refuse_output(path, last_system_error());
    // A device or a pipe cannot be replaced, so it is written directly.
    if (replaces_a_file || status.type() == std::filesystem::file_type::not_found) {
      try {
        target_ = follow_links(path);
      } catch (const std::system_error& error) {
        refuse_output(path, error.code().message());
      }
      temporary_ = target_.parent_path() / temporary_name(this);
    }
    stream_.open(temporary_.empty() ? path : temporary_, std::ios::binary);
    if (!stream_) refuse_output(path, last_system_error());
    if (replaces_a_file) std::filesystem::permissions(temporary_, status.permissions(), ignored);
  }

  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  ~Replacement() {
    stream_.close();
    std::error_code ignored;
    if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
  }

  [[nodiscard]] std::ostream& stream() { return stream_; }

  void commit() {
    stream_.close();
    if (!stream_) refuse_output(path_, last_system_error());
    std::error_code error;
    if (!temporary_.empty()) std::filesystem::rename(temporary_, target_, error);
    if (error) refuse_output(path_, error.message());
    temporary_.clear();
  }

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  // It is empty if the target is written directly, and after `commit`.
  std::ofstream stream_;
};

}  // namespace limpid::detail::files
#endif
